//! Assertion statements become hooks.

use std::collections::BTreeSet;

use cairn_sva::temporal::{self, Directive, Obstacle};
use cairn_sva::token::{Token, join};

use super::immediate::outside_actions;
use super::rewrite::{Context, Rewriter, Runs, code};
use super::sampling::{Sampling, unsupported};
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
        let described = (directive, keyword, join(&tokens[node.head..=close]));
        if context.runs_actions && self.acts_at_once(node) {
            // If the condition cannot be lowered, the check stays, and the syntax tree refuses it.
            let Some(result) = self.run_action(node, close, context) else { return };
            let bare = &Node { range: node.range.start..close + 1, children: Vec::new(), ..*node };
            return self.statement_hook(bare, context, described, is_unwanted, |this, hook| {
                this.immediate(bare, directive, &result, hook, context)
            });
        }
        for action in node.children.iter().filter(|_| context.is_in_module) {
            let is_on_success = action.range.start == close + 1;
            outside_actions(action).into_iter().for_each(|it| self.check_in_action(it, is_on_success));
        }
        let lower = |this: &mut Self, hook| match this.is_concurrent(node) {
            true => this.concurrent(condition, hook, context),
            false => this.immediate(node, directive, condition, hook, context),
        };
        self.statement_hook(node, context, described, is_unwanted, lower);
    }

    pub fn is_concurrent(&self, node: &Node) -> bool {
        let Kind::Check { open, .. } = node.kind else { return false };
        self.tokens[node.head + 1].is_any(&["property", "sequence"])
            || self.tokens[open + 1].is("s_eventually")
    }

    /// Lists as left out a check in an action block that does not run. So is an `$error` when a check passes.
    fn check_in_action(&mut self, node: &Node, is_on_success: bool) {
        let word = &self.tokens[node.head];
        let (last, why) = match node.kind {
            Kind::Check { close, .. } => (close, "it is in the action block of another check"),
            Kind::Simple if is_on_success && word.is_any(&["$error", "$fatal"]) => {
                (node.range.end - 2, "it is in the action that runs when a check passes")
            }
            _ => return,
        };
        let directive = match &*word.text {
            "cover" => Directive::Cover,
            "assume" | "restrict" => Directive::Assume,
            _ => Directive::Assert,
        };
        let (keyword, text) =
            (word.text.trim_start_matches('$').into(), join(&self.tokens[node.head..=last]));
        let form = Form::Omitted { why: why.into(), is_wanted: false };
        self.marker(
            node,
            Statement { directive, keyword, text, label: self.label(node), ..self.blank(node, form) },
        );
    }

    /// A statement with no text, label or surroundings.
    fn blank(&self, node: &Node, form: Form<'t>) -> Statement<'t> {
        Statement {
            origin: (self.file, node.head),
            directive: Directive::Assert,
            keyword: "action".into(),
            label: None,
            text: String::new(),
            is_initial: false,
            is_late: false,
            assigned: BTreeSet::new(),
            form,
        }
    }

    /// Adds a hook whose wire only shows the instances of a statement.
    fn marker(&mut self, node: &Node, statement: Statement<'t>) {
        let place = self.tokens[node.head].place;
        let (hook, wire) = self.hook(place, Role::Check(Box::new(statement)));
        self.hoisted.push((code(place, &format!("wire {wire};"), &[]), Some(hook)));
    }

    fn label(&self, node: &Node) -> Option<String> {
        node.label.map(|label| self.tokens[label].text.trim_start_matches('\\').to_string())
    }

    /// Makes an assertion of an `$error` or `$fatal`, which fails when it runs.
    pub fn error(&mut self, node: &Node, context: Context<'p, 't>) {
        let (task, last) = (&self.tokens[node.head], node.range.end - 1);
        let described = (Directive::Assert, &task.text[1..], join(&self.tokens[node.head..last]));
        let never = code(task.place, "1'b0", &[]);
        self.statement_hook(node, context, described, false, |this, hook| {
            this.immediate(node, Directive::Assert, &never, hook, context)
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
            _ if let Some(why) = context.obstacle => Ok(omitted(why.into(), false)),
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
        let mut assigned = self.subroutines.assigned(self.tokens, &node.children);
        if matches!(form, Form::Omitted { .. }) {
            self.hoisted.push((code(place, &format!("wire {wire};"), &[]), Some(hook)));
        }
        // An immediate check has no wire to show where its action block stands.
        if matches!(form, Form::Immediate) && !assigned.is_empty() {
            let assigned = std::mem::take(&mut assigned);
            self.marker(node, Statement { assigned, ..self.blank(node, Form::Action) });
        }
        if context.runs != Runs::AsItem {
            statement = code(place, "begin % end", &[&statement]);
        } else if matches!(form, Form::Immediate) {
            statement = code(place, "always_comb %", &[&statement]);
        }
        self.replace(node.range.clone(), statement, Some(hook));
        let label = self.label(node);
        self.hooks[hook].role = Role::Check(Box::new(Statement {
            origin,
            directive,
            keyword: keyword.into(),
            label: label
                .or((context.is_named && !context.repeats && matches!(form, Form::Immediate))
                    .then(String::new)),
            text,
            is_initial: matches!(context.runs, Runs::Initially | Runs::InFirstCycle),
            is_late: context.is_late,
            assigned,
            form,
        }));
    }

    /// Lowers an immediate check. Yosys keeps a label only under an `if`, and stops at one that comes twice.
    fn immediate(
        &mut self,
        node: &Node,
        directive: Directive,
        condition: &[Token<'t>],
        hook: usize,
        context: Context<'p, 't>,
    ) -> Result<Lowered<'t>, Obstacle> {
        let condition = self.lower(condition, &Sampling::of(context, Some(hook)))?;
        let label = if context.repeats { String::new() } else { format!("{HOOK}{hook}:") };
        let keyword = format!("{directive:?}").to_lowercase();
        let pattern = format!("if (1) {label} {keyword} (%);");
        Ok((Form::Immediate, code(self.tokens[node.head].place, &pattern, &[&condition])))
    }

    fn concurrent(
        &mut self,
        written: &[Token<'t>],
        hook: usize,
        context: Context<'p, 't>,
    ) -> Result<Lowered<'t>, Obstacle> {
        let (wire, place) =
            (format!("{HOOK}{hook}"), written.first().map(|first| first.place).unwrap_or_default());
        if context.runs == Runs::Initially {
            return unsupported(
                "a property in an `initial` block that assigns after a wait or in an action block",
            );
        }
        let counters = self.counters()?;
        let mut tokens = self.without_const_casts(self.scopes.with_events(written)?)?;
        let mut spec = temporal::parse(&tokens, &self.scopes, &format!("{wire}$"))?;
        if spec.disable.is_none()
            && let Some(condition) = self.scopes.default_disable()?
        {
            tokens = code(place, "disable iff (%) %", &[condition, &tokens]);
            spec = temporal::parse(&tokens, &self.scopes, &format!("{wire}$"))?;
        }
        let (sampling, first) = (Sampling::of(context, Some(hook)), self.hoisted.len());
        let clocks = self.clocks(&spec, &sampling)?;
        let gates = |event: &temporal::Event| {
            BTreeSet::from_iter(event.edges.iter().map(|edge| join(&edge.gate).replace(' ', "")))
        };
        if context.clock.is_some()
            && let Some(own) =
                clocks.get(spec.leading_clock()).map(gates).filter(|own| own.iter().any(|it| !it.is_empty()))
            && self.clock(&sampling)?.as_ref().map(gates) != Some(own)
        {
            return unsupported("a property in a block with another clock");
        }
        self.hoisted.push((code(place, &format!("wire {wire};"), &[]), Some(hook)));
        self.scopes.is_unrolled = true;
        let edges = self.operands((hook, place), &spec, &clocks, &sampling);
        self.scopes.is_unrolled = false;
        let (edges, is_procedural) = (edges?, context.runs != Runs::AsItem);
        let (pass, carried) =
            (!counters.is_empty()).then(|| self.for_each_pass((hook, place), &counters, first)).unzip();
        let carried = carried.unwrap_or_else(|| code(place, &wire, &[]));
        // Without the `if`, Yosys would name it for the block around it, in each pass of a loop alike.
        let carrier = if is_procedural { code(place, "if (1) assert (%);", &[&carried]) } else { Vec::new() };
        Ok((Form::Concurrent { spec, edges, is_procedural, pass }, carrier))
    }
}
