//! Walks procedural code, and knows for each statement when it runs.

use std::collections::BTreeSet;

use cairn_sva::token::{Token, split};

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
    /// Whether the action blocks of immediate checks run, and whether the statement is in one that reports a failure.
    pub runs_actions: bool,
    pub has_failed: bool,
    /// Whether the statement is in an `initial` block whose checks and delays have moved out.
    pub is_split: bool,
    /// Whether the statement follows a delay that may outlast the first cycle.
    pub is_late: bool,
    /// Why a check is left out.
    pub obstacle: Option<&'static str>,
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
        if self.leave_out_with_clocking(node, context) {
            return;
        }
        context.runs_actions = !self.tokens[node.head].is("final") && self.sees_actions(node);
        context.runs = match &*self.tokens[node.head].text {
            "initial" => return self.initial(node, context),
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
        let runs_actions = context.runs_actions || node.kind == Kind::Subroutine && self.sees_actions(node);
        let walk = |this: &mut Self| {
            let mut at = node.head;
            for child in &node.children {
                this.expressions(at..child.range.start, Context { repeats, ..context });
                this.statement(child, Context { repeats, is_named, runs_actions, ..context });
                at = child.range.end;
            }
            this.expressions(at..node.range.end, context);
        };
        let own = &self.tokens[node.head..node.range.end];
        let is_error = node.kind == Kind::Simple && own[0].is_any(&["$error", "$fatal"]);
        let is_gone = match node.kind {
            Kind::Check { .. } | Kind::Choice | Kind::Loop => self.has_moved(node, context),
            Kind::Simple if is_error => context.has_failed || self.has_moved(node, context),
            Kind::Simple => only_prints(own),
            Kind::Timed => context.is_split,
            Kind::Subroutine => self.is_idle_with_clocking(node),
            _ => false,
        };
        match node.kind {
            _ if is_gone => {
                let nothing = if context.runs == Runs::Finally { "begin end" } else { ";" };
                self.replace(node.range.clone(), code(own[0].place, nothing, &[]), None)
            }
            Kind::Check { open, close } => self.check(node, open, close, context),
            Kind::Simple if is_error => self.error(node, context),
            Kind::Opaque | Kind::Unit { .. } => {}
            _ => self.within(node, walk),
        }
    }

    /// Walks a statement in the scope that it opens, if it opens one.
    pub fn within(&mut self, node: &Node, walk: impl FnOnce(&mut Self)) {
        match node.kind {
            Kind::Block => self.in_scope(node, true, walk),
            Kind::Loop | Kind::Subroutine => self.in_scope(node, true, |this| {
                let has_property = this.tokens[node.range.clone()]
                    .iter()
                    .any(|it| it.is_any(&["property", "sequence", "s_eventually"]));
                let assigned = if has_property {
                    this.subroutines.assigned(this.tokens, &node.children)
                } else {
                    BTreeSet::new()
                };
                this.scopes.repeat(this.header(node), &assigned);
                walk(this)
            }),
            _ => walk(self),
        }
    }
}
