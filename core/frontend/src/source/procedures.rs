//! Walks procedural code, and knows for each statement when it runs.

use std::collections::HashSet;

use cairn_sva::token::{Token, split};

use super::Role;
use super::idioms::only_prints;
use super::rewrite::{Rewriter, code};
use super::skeleton::{Kind, Node};

#[derive(Clone, Copy, Default)]
pub struct Context<'p, 't> {
    pub runs: Runs,
    /// The edge and the signal of a clocked block.
    pub clock: Option<&'p [Token<'t>]>,
    /// Whether the block has other events besides its clock.
    pub has_reset: bool,
    /// Whether the statement is in a loop or a subroutine.
    pub repeats: bool,
    /// Whether the statement is all of a named block.
    pub is_named: bool,
    /// Whether the statement is in a module, so that wires can be declared.
    pub is_in_module: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Runs {
    /// The code is a module item, and not procedural.
    #[default]
    AsItem,
    Always,
    /// The code is in an `initial` block that has been rewritten to run in the first cycle.
    InFirstCycle,
    Initially,
    Finally,
}

impl<'p, 't> Rewriter<'p, 't> {
    pub fn process(&mut self, node: &Node, mut context: Context<'p, 't>) {
        context.runs = match &*self.tokens[node.head].text {
            "initial" => self.initial(node),
            "final" => Runs::Finally,
            _ => Runs::Always,
        };
        if let [timed] = &node.children[..]
            && let [at, open, events @ .., _] = self.header(timed)
            && (timed.kind, at.is("@"), open.is("(")) == (Kind::Timed, true, true)
        {
            // The clock is the one edge whose signal the block does not read (IEEE 1800, 16.14.6).
            let events: Vec<_> = split(events, ",").into_iter().flat_map(|part| split(part, "or")).collect();
            let body = &self.tokens[timed.head + self.header(timed).len()..timed.range.end];
            let is_unread = |signal: &[Token]| {
                let runs =
                    self.tokens[timed.range.end - body.len() - 1..timed.range.end].windows(signal.len() + 1);
                let mut reads = runs.filter(|run| !run[0].is_any(&["posedge", "negedge"]));
                !reads.any(|run| run[1..].iter().zip(signal).all(|(a, b)| a.text == b.text))
            };
            let mut clocks = events.iter().filter(|event| match event {
                [edge, signal @ ..] if edge.is_any(&["posedge", "negedge"]) && !signal.is_empty() => {
                    events.len() == 1 || is_unread(signal)
                }
                _ => event.len() == 1 && event[0].is("$global_clock"),
            });
            context.clock = clocks.next().filter(|_| clocks.next().is_none()).copied();
            context.has_reset = events.len() > 1;
        }
        node.children.iter().for_each(|child| self.statement(child, context));
    }

    pub fn statement(&mut self, node: &Node, context: Context<'p, 't>) {
        let is_named = node.kind == Kind::Block
            && node.children.len() == 1
            && (node.label.is_some() || self.header(node).len() > 1);
        let repeats = context.repeats || matches!(node.kind, Kind::Loop | Kind::Subroutine);
        let walk = |this: &mut Self| {
            let mut at = node.head;
            for child in &node.children {
                this.expressions(at..child.range.start, Context { repeats, ..context });
                this.statement(child, Context { repeats, is_named, ..context });
                at = child.range.end;
            }
            this.expressions(at..node.range.end, context);
        };
        match node.kind {
            Kind::Check { open, close } => self.check(node, open, close, context),
            Kind::Simple if self.tokens[node.head].is_any(&["$error", "$fatal"]) => self.error(node, context),
            Kind::Simple if only_prints(&self.tokens[node.head..node.range.end]) => {
                let nothing = if context.runs == Runs::Finally { "begin end" } else { ";" };
                self.replace(node.range.clone(), code(self.tokens[node.head].place, nothing, &[]), None)
            }
            Kind::Block | Kind::Loop | Kind::Subroutine => self.in_scope(node, true, walk),
            Kind::Opaque | Kind::Unit { .. } => {}
            _ => walk(self),
        }
    }

    /// Says when an `initial` block runs. One that only checks runs in the first cycle; any other gives initial values.
    fn initial(&mut self, node: &Node) -> Runs {
        let (tokens, all, place) = (self.tokens, node.descendants(), self.tokens[node.head].place);
        let is_check = |node: &&Node| {
            matches!(node.kind, Kind::Check { .. }) || tokens[node.head].is_any(&["$error", "$fatal"])
        };
        let is_idle = |node: &&Node| {
            tokens[node.head].is(";")
                || only_prints(&tokens[node.head..node.range.end])
                || tokens[node.head].is_any(&["int", "integer"])
                    && tokens[node.range.clone()].iter().all(|it| !it.is("="))
        };
        let is_assignment = |it: &&Node| it.kind == Kind::Simple && !is_check(it) && !is_idle(it);
        let assignments: Vec<&Node> = all.iter().copied().filter(is_assignment).collect();
        let checks: Vec<&Node> = all.iter().copied().filter(is_check).collect();
        if assignments.is_empty() && !checks.is_empty() && all.iter().all(|it| it.kind != Kind::Timed) {
            let wire = self.wire(place, Role::Initially, "", None);
            self.replace(node.head..node.head + 1, code(place, "always_comb if (%)", &[&wire]), None);
            return Runs::InFirstCycle;
        }

        // `<=` is `=` where nothing else in the block reads or sets the variable.
        let arrow = |node: &Node| {
            let mut depth = 0;
            let is_operator = |&at: &usize| {
                depth += tokens[at].nesting();
                depth == 0 && tokens[at].is_any(&["<=", "="])
            };
            (node.head..node.range.end)
                .find(is_operator)
                .filter(|&at| tokens[at].is("<=") && tokens[node.head].is_name())
        };
        let delayed: Vec<_> = assignments.iter().filter_map(|it| Some((it.head, arrow(it)?))).collect();
        let targets: HashSet<usize> = delayed.iter().map(|(target, _)| *target).collect();
        let others: HashSet<&str> =
            node.range.clone().filter(|at| !targets.contains(at)).map(|at| &*tokens[at].text).collect();
        for (_, arrow) in delayed.into_iter().filter(|(target, _)| !others.contains(&*tokens[*target].text)) {
            self.replace(arrow..arrow + 1, code(tokens[arrow].place, "=", &[]), None);
        }
        Runs::Initially
    }
}
