//! Assertion statements become hooks.

use std::collections::BTreeSet;

use cairn_sva::temporal::{self, Directive, Obstacle, Purpose};
use cairn_sva::token::{Token, join};

use super::print::Piece;
use super::rewrite::{Context, Rewriter, Runs, code};
use super::sampling::Sampling;
use super::skeleton::{Kind, Node};
use super::{Form, HOOK, Role, Statement};
use crate::Flavor;

/// A form, and the statement that stands for it in a block.
type Lowered<'t> = (Form<'t>, Vec<Token<'t>>);

impl<'p, 't> Rewriter<'p, 't> {
    pub fn check(&mut self, node: &Node, open: usize, close: usize, context: Context<'p, 't>) {
        let (tokens, keyword) = (self.tokens, &*self.tokens[node.head].text);
        let (reading, condition) = (self.reading.cloned().unwrap_or_default(), &tokens[open + 1..close]);
        let (directive, flavor) = match keyword {
            "cover" => (Directive::Cover, Flavor::Cover),
            "assert" if !reading.assumes_asserts => (Directive::Assert, Flavor::Assert),
            "assume" if reading.asserts_assumes => (Directive::Assert, Flavor::Assert),
            _ => (Directive::Assume, Flavor::Assume),
        };
        let is_removed = self.recipe.script.as_ref().is_some_and(|script| script.removed.contains(&flavor));
        let is_unwanted = is_removed || keyword == "restrict" && reading.ignores_restrict;
        let is_concurrent = tokens[node.head + 1].is_any(&["property", "sequence"])
            || condition.first().is_some_and(|first| first.is("s_eventually"));
        // An immediate one keeps an action that does more than report, for the syntax tree to refuse.
        let mut actions =
            node.children.iter().flat_map(Node::descendants).filter(|it| it.kind == Kind::Simple);
        let acts = actions.any(|action| !tokens[action.head].text.starts_with(['$', ';']));
        if is_concurrent || !acts {
            let on_success = node.children.first().filter(|action| action.range.start == close + 1);
            for action in on_success.into_iter().flat_map(Node::descendants) {
                self.error_on_success(action, context);
            }
        }
        let action = if acts { &tokens[close + 1..node.range.end] } else { &[] };
        let text = join(&tokens[node.head..=close]);
        let lower = |this: &mut Self, hook| match is_concurrent {
            true => this.concurrent(condition, hook, context),
            false => this.immediate(node, directive, condition, action, hook, context),
        };
        self.statement_hook(node, context, (directive, keyword, text), is_unwanted, lower);
    }

    /// Lists as left out an `$error` or `$fatal` that runs when a check passes, which is a check of its own.
    fn error_on_success(&mut self, node: &Node, context: Context<'p, 't>) {
        let task = &self.tokens[node.head];
        if node.kind != Kind::Simple || !task.is_any(&["$error", "$fatal"]) || !context.is_in_module {
            return;
        }
        let statement = Statement {
            origin: (self.file, node.head),
            directive: Directive::Assert,
            keyword: task.text[1..].into(),
            label: None,
            text: join(&self.tokens[node.head..node.range.end - 1]),
            is_initial: false,
            is_in_package: false,
            assigned: BTreeSet::new(),
            form: Form::Omitted {
                why: "it is in the action that runs when a check passes".into(),
                is_wanted: false,
            },
        };
        let (hook, wire) = self.hook(task.place, Role::Check(Box::new(statement)));
        self.hoisted.push((code(task.place, &format!("wire {wire};"), &[]), Some(hook)));
    }

    /// Makes an assertion of an `$error` or `$fatal`, which fails when it runs.
    pub fn error(&mut self, node: &Node, context: Context<'p, 't>) {
        let (task, last) = (&self.tokens[node.head], node.range.end - 1);
        let described = (Directive::Assert, &task.text[1..], join(&self.tokens[node.head..last]));
        let never = code(task.place, "1'b0", &[]);
        self.statement_hook(node, context, described, false, |this, hook| {
            this.immediate(node, Directive::Assert, &never, &[], hook, context)
        });
    }

    fn statement_hook(
        &mut self,
        node: &Node,
        context: Context<'p, 't>,
        (directive, keyword, text): (Directive, &str, String),
        is_unwanted: bool,
        lower: impl FnOnce(&mut Self, usize) -> Result<Lowered<'t>, Obstacle>,
    ) {
        let (origin, place) = ((self.file, node.head), self.tokens[node.head].place);
        let (hook, wire) = self.hook(place, Role::Floating);
        let hoisted = self.hoisted.len();
        let omitted = |why: String, is_wanted| (Form::Omitted { why, is_wanted }, Vec::new());
        let lowered = match self.left_out.get(&origin) {
            _ if is_unwanted && context.is_in_module => Ok(omitted("the script leaves it out".into(), true)),
            _ if context.runs == Runs::Finally => Ok(omitted("it is in a `final` block".into(), false)),
            Some(cause) => Ok(omitted(format!("it is not modelled because of {cause}"), false)),
            None => lower(self, hook),
        };
        let (form, mut statement) = match lowered {
            Ok(lowered) => lowered,
            Err(obstacle) if context.is_in_module => {
                self.hoisted.truncate(hoisted);
                omitted(obstacle.to_string(), false)
            }
            // It stays, and Yosys refuses it.
            Err(_) => return self.hoisted.truncate(hoisted),
        };
        if !matches!(form, Form::Immediate) {
            self.hoisted.insert(hoisted, (code(place, &format!("wire {wire};"), &[]), Some(hook)));
        }
        if context.runs != Runs::AsItem {
            statement = code(place, "begin % end", &[&statement]);
        } else if matches!(form, Form::Immediate) {
            statement = code(place, "always_comb %", &[&statement]);
        }
        self.replace(node.range.clone(), statement, Some(hook));
        let label = node.label.map(|label| self.tokens[label].text.trim_start_matches('\\').to_string());
        self.hooks[hook].role = Role::Check(Box::new(Statement {
            origin,
            directive,
            keyword: keyword.into(),
            label: label
                .or((context.is_named && !context.repeats && matches!(form, Form::Immediate))
                    .then(String::new)),
            text,
            is_initial: matches!(context.runs, Runs::Initially | Runs::InFirstCycle),
            is_in_package: !context.is_in_module,
            assigned: match form {
                Form::Immediate => BTreeSet::new(),
                _ => self.subroutines.assigned(self.tokens, &node.children),
            },
            form,
        }));
    }

    /// Lowers an immediate check. Yosys keeps a label only under an `if`, and stops at one that comes twice.
    fn immediate(
        &mut self,
        node: &Node,
        directive: Directive,
        condition: &[Token<'t>],
        action: &[Token<'t>],
        hook: usize,
        context: Context<'p, 't>,
    ) -> Result<Lowered<'t>, Obstacle> {
        let condition = self.lower(condition, &Sampling::of(context, Some(hook)))?;
        let label = if context.repeats { String::new() } else { format!("{HOOK}{hook}:") };
        let keyword = format!("{directive:?}").to_lowercase();
        let pattern = format!("if (1) {label} {keyword} (%) % {}", if action.is_empty() { ";" } else { "" });
        Ok((Form::Immediate, code(self.tokens[node.head].place, &pattern, &[&condition, action])))
    }

    fn concurrent(
        &mut self,
        written: &[Token<'t>],
        hook: usize,
        context: Context<'p, 't>,
    ) -> Result<Lowered<'t>, Obstacle> {
        let (wire, place) =
            (format!("{HOOK}{hook}"), written.first().map(|first| first.place).unwrap_or_default());
        let unsupported = |what: &str| Err(Obstacle::Unsupported(what.into()));
        if context.repeats || context.runs == Runs::Initially {
            return unsupported("a property in a procedural loop, or in an `initial` block that assigns");
        }
        let mut tokens = self.scopes.with_events(written)?;
        let mut spec = temporal::parse(&tokens, &self.scopes, &format!("{wire}$"))?;
        if spec.disable.is_none()
            && let Some(condition) = self.scopes.default_disable()?
        {
            tokens = code(place, "disable iff (%) %", &[condition, &tokens]);
            spec = temporal::parse(&tokens, &self.scopes, &format!("{wire}$"))?;
        }
        let sampling =
            Sampling { clock: spec.clock.clone(), is_concurrent: true, ..Sampling::of(context, Some(hook)) };
        let clock = self.clock(&sampling)?;
        let key = |event: &temporal::Event| (event.rising, join(&event.signal).replace(' ', ""));
        if spec.inherits_clock
            && self.clock(&Sampling::of(context, None))?.as_ref().map(key) != clock.as_ref().map(key)
        {
            return unsupported("several clocks in one property, or a part with none");
        }
        let mut wires: Vec<Piece> = Vec::new();
        let mut declare =
            |pattern: String, parts: &[&[Token<'t>]]| wires.push((code(place, &pattern, parts), Some(hook)));
        match &clock {
            Some(clock) => {
                declare(format!("wire {wire}$clock = %;"), &[&self.probed(&clock.signal, &sampling)?])
            }
            None if spec.is_instant() => {}
            None => return unsupported("it has no clock; give it one, or a `default clocking`"),
        }
        for variable in &spec.variables {
            declare(format!("var % {};", &variable.alias[1..]), &[&variable.ty]);
        }
        for (number, leaf) in spec.leaves.iter().enumerate() {
            let (name, value) = (format!("{wire}${number}"), self.probed(&leaf.tokens, &sampling)?);
            match leaf.purpose {
                Purpose::Condition => declare(format!("wire {name} = !(!(%));"), &[&value]),
                Purpose::Count => declare(format!("wire [63:0] {name} = %;"), &[&value]),
                Purpose::Value(to) => {
                    declare(format!("var % {name}; assign {name} = %;"), &[&spec.variables[to].ty, &value])
                }
            }
        }
        self.hoisted.extend(wires);
        let is_procedural = context.runs != Runs::AsItem;
        let carrier = if is_procedural { code(place, &format!("assert ({wire});"), &[]) } else { Vec::new() };
        Ok((Form::Concurrent { spec, rising: clock.map(|clock| clock.rising), is_procedural }, carrier))
    }
}
