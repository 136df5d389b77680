//! Clocking blocks. Yosys reads none, so each goes that only checks use, and the checks get what it stands for.

use std::collections::HashSet;

use cairn_sva::temporal::{self, Event, Obstacle};
use cairn_sva::token::{Token, closing, split};

use super::initial::only_checks;
use super::rewrite::{Context, Rewriter, Runs, code};
use super::sampling::unsupported;
use super::scope::{Scopes, free, subroutine_name};
use super::site::Site;
use super::skeleton::{Kind, Node};
use super::{Program, Role};

#[derive(Clone, Copy)]
pub struct Clocking<'p, 't> {
    pub name: Option<&'p str>,
    pub event: &'p [Token<'t>],
    /// The declarations inside the block.
    items: &'p [Token<'t>],
}

impl<'p, 't> Clocking<'p, 't> {
    /// Parses an item, if it is a clocking block.
    pub fn parse(item: &'p [Token<'t>]) -> Option<Self> {
        let tokens = &item[item.iter().take(2).position(|word| word.is("clocking"))? + 1..];
        let at = tokens.iter().take(2).position(|token| token.is("@"))?;
        let (event, last) = match closing(tokens, at + 1)? {
            last if last == at + 1 => (&tokens[last..=last], last),
            last => (&tokens[at + 2..last], last),
        };
        Some(Clocking {
            name: tokens[..at].first().map(|name| &*name.text),
            event,
            items: &tokens[last + 1..],
        })
    }

    /// What an input stands for, if it is sampled just before the edge, as a property's own expressions are.
    fn input(&self, name: &'p Token<'t>) -> Option<&'p [Token<'t>]> {
        let is_skew = |tokens: &[Token]| tokens[0].is_any(&["#", "posedge", "negedge", "edge"]);
        let is_skewed = |run: &[Token]| run[0].is("input") && is_skew(&run[1..]) && !run[2].is("1step");
        let statements = split(self.items, ";");
        let has = |word: &str, statement: &[Token]| statement.first().is_some_and(|first| first.is(word));
        if statements.iter().any(|it| has("default", it) && it.windows(3).any(is_skewed)) {
            return None;
        }
        let inputs = statements.into_iter().filter(|it| has("input", it) || has("inout", it));
        let mut signals = inputs.filter(|it| !it.windows(3).any(is_skewed)).flat_map(|it| split(it, ","));
        signals.find_map(|signal| match split(signal, "=")[..] {
            [[.., own]] if own.text == name.text => Some(std::slice::from_ref(own)),
            [[.., own], value] if own.text == name.text => Some(value),
            _ => None,
        })
    }
}

/// What the whole program does with its clocking blocks.
#[derive(Default)]
pub struct ClockingUses<'p> {
    names: HashSet<&'p str>,
    /// The blocks that code outside checks uses, each by its unit's name and its own.
    needed: HashSet<(&'p str, &'p str)>,
    /// The blocks that a modport lists.
    exported: HashSet<&'p str>,
}

impl<'p> ClockingUses<'p> {
    fn new(program: &'p Program, is_called: &dyn Fn(&[Token]) -> bool) -> Self {
        let blocks = |unit: Site<'p, '_>| {
            let items = unit.descendants().filter(|it| it.node.kind == Kind::Opaque);
            Vec::from_iter(items.filter_map(|it| Clocking::parse(it.own())?.name))
        };
        let names: HashSet<_> = program.units().flat_map(|(_, unit)| blocks(unit)).collect();
        let mut uses = ClockingUses { names, ..ClockingUses::default() };
        let mut members = HashSet::new();
        for file in program.files.iter().filter(|_| !uses.names.is_empty()) {
            let code = file.items.iter().flat_map(|item| outside_checks(&file.tokens, item, is_called));
            members.extend(code.flat_map(members_of).filter(|name| uses.names.contains(name)));
            let listed =
                file.tokens.windows(3).filter(|run| run[0].is_any(&["(", ","]) && run[1].is("clocking"));
            uses.exported.extend(listed.map(|run| &*run[2].text));
        }
        for (unit, site) in program.units() {
            for name in blocks(site) {
                let mut code = outside_checks(site.tokens, site.node, is_called).into_iter();
                if members.contains(name) || code.any(|run| free(run).any(|at| run[at].is(name))) {
                    uses.needed.insert((unit, name));
                }
            }
        }
        uses
    }
}

/// The names that follow a dot and are no port of a connection.
fn members_of<'a>(tokens: &'a [Token]) -> impl Iterator<Item = &'a str> {
    tokens.windows(3).filter(|run| run[1].is(".") && !run[0].is_any(&["(", ","])).map(|run| &*run[2].text)
}

/// The runs of a node's tokens that reach Yosys, if no clocking block does.
fn outside_checks<'a, 't>(
    tokens: &'a [Token<'t>],
    node: &Node,
    is_called: &dyn Fn(&[Token]) -> bool,
) -> Vec<&'a [Token<'t>]> {
    let own = &tokens[node.head..node.range.end];
    let is_taken_out = match node.kind {
        Kind::Check { .. } => true,
        Kind::Subroutine => !is_called(own),
        Kind::Process => only_checks(tokens, node).is_some(),
        _ => own[0].is_any(&["property", "sequence", "clocking", "default", "global", "modport"]),
    };
    let (mut runs, mut at) = (Vec::new(), node.head);
    for child in node.children.iter().filter(|_| !is_taken_out) {
        runs.push(&tokens[at..child.range.start]);
        runs.extend(outside_checks(tokens, child, is_called));
        at = child.range.end;
    }
    runs.extend((!is_taken_out).then(|| &tokens[at..node.range.end]));
    runs
}

impl<'p, 't> Rewriter<'p, 't> {
    fn clocking_uses(&self) -> &ClockingUses<'p> {
        self.scopes.clocking_uses.get_or_init(|| ClockingUses::new(self.program, &|it| self.is_called(it)))
    }

    /// Whether anything but a subroutine's own text has its name.
    fn is_called(&self, subroutine: &[Token]) -> bool {
        subroutine_name(subroutine).is_none_or(|name| {
            self.mentions[name] as usize > subroutine.iter().filter(|token| token.is(name)).count()
        })
    }

    /// The name of a clocking block that the tokens use.
    pub fn clocking_in<'a>(&self, tokens: &'a [Token]) -> Option<&'a str> {
        let names = &self.clocking_uses().names;
        if names.is_empty() {
            return None;
        }
        let near =
            free(tokens).map(|at| &*tokens[at].text).filter(|name| self.scopes.clocking(name).is_some());
        near.chain(members_of(tokens).filter(|name| names.contains(name))).next()
    }

    /// Whether a subroutine uses a clocking block and is never called, so that it goes with the block.
    pub fn is_idle_with_clocking(&self, node: &Node) -> bool {
        let own = &self.tokens[node.head..node.range.end];
        self.clocking_in(own).is_some() && !self.is_called(own)
    }

    /// Takes out a process that only checks, if it waits for a clocking block or decides by one. Says whether it did.
    pub fn leave_out_with_clocking(&mut self, node: &Node, context: Context<'p, 't>) -> bool {
        let code_around = || node.children.iter().flat_map(|it| outside_checks(self.tokens, it, &|_| true));
        let is_used =
            !self.clocking_uses().names.is_empty() && code_around().any(|it| self.clocking_in(it).is_some());
        let Some(checks) = is_used.then(|| only_checks(self.tokens, node)).flatten() else { return false };
        let obstacle = Some("the code around it uses a clocking block");
        for check in checks {
            self.detached(check, Context { runs: Runs::Always, obstacle, ..context });
        }
        self.replace(node.range.clone(), code(self.tokens[node.head].place, ";", &[]), None);
        true
    }

    /// Whether code outside checks uses the clocking block of this name in the unit around the token `at`.
    fn is_needed(&self, name: &str, at: usize) -> bool {
        let unit =
            self.program.units().find(|(_, unit)| unit.file == self.file && unit.node.range.contains(&at));
        unit.is_none_or(|(unit, ..)| self.clocking_uses().needed.iter().any(|it| *it == (unit, name)))
    }

    /// Takes out a clocking block, unless code outside checks uses it. Yosys then refuses it.
    pub fn clocking_block(&mut self, node: &Node, block: Clocking<'p, 't>) {
        let first = &self.tokens[node.head];
        if first.is("global") {
            self.global_clocking(first, block);
        }
        let stand_in = match block.name {
            Some(name) if self.is_needed(name, node.head) => return,
            Some(name) if self.clocking_uses().exported.contains(name) => format!("wire {name} = 1'b0;"),
            _ => ";".into(),
        };
        self.replace(node.range.clone(), code(first.place, &stand_in, &[]), None);
    }

    /// Makes a modport list the wire that stands in for each clocking block that is taken out.
    pub fn modport(&mut self, node: &Node) {
        for at in (node.head..node.range.end - 1).filter(|&at| self.tokens[at].is("clocking")) {
            if !self.is_needed(&self.tokens[at + 1].text, at) {
                self.replace(at..at + 1, code(self.tokens[at].place, "input", &[]), None);
            }
        }
    }

    /// Gives the modules below a `global clocking` a wire that rises with it, if its event is one plain edge.
    fn global_clocking(&mut self, first: &Token, block: Clocking<'p, 't>) {
        let (_, wire) = self.hook(first.place, Role::GlobalClocking);
        self.hoisted.push((code(first.place, &format!("wire {wire};"), &[]), None));
        if let Some(edge) = temporal::event(block.event).ok().as_ref().and_then(Event::plain_edge) {
            let pattern = format!("wire {wire}$level = {}(%);", if edge.rising { "" } else { "~" });
            self.hoisted.push((code(first.place, &pattern, &[&edge.signal]), None));
        }
    }
}

impl<'t> Scopes<'_, 't> {
    /// An expression on `clock`, with the signal in the place of each input of a clocking block, such as `cb.a`.
    pub fn with_clocking_inputs(
        &self,
        tokens: &[Token<'t>],
        clock: Option<&Event<'t>>,
    ) -> Result<Vec<Token<'t>>, Obstacle> {
        let mut result = tokens.to_vec();
        for at in Vec::from_iter(free(tokens)).into_iter().rev() {
            let [name, dot, member, ..] = &tokens[at..] else { continue };
            let Some((depth, block)) = self.clocking(&name.text).filter(|_| dot.is(".")) else { continue };
            let event = temporal::event(&self.event(std::slice::from_ref(name))?)?;
            let Some(signal) = block.input(member).filter(|_| clock == Some(&event)) else {
                let (name, member) = (&name.text, &member.text);
                return unsupported(format!(
                    "`{name}.{member}`, which is no input sampled just before its clock"
                ));
            };
            self.unhidden(depth, free(signal).map(|at| &*signal[at].text))?;
            let is_path = signal.iter().all(|token| token.is_name() || token.is("."));
            result.splice(at..at + 3, code(name.place, if is_path { "%" } else { "(%)" }, &[signal]));
        }
        Ok(result)
    }
}
