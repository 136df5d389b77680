//! `initial` blocks. Their assignments give initial values, and their checks run in the first cycle.
//!
//! A block that has both, or has delays, is split: its checks move to a block of their own.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use cairn_sva::token::{Token, closing, join};

use super::Role;
use super::idioms::only_prints;
use super::immediate::outside_actions;
use super::print::Piece;
use super::rewrite::{Context, Rewriter, Runs, code};
use super::skeleton::{Kind, Node, is_declaration};

const AFTER_WAIT: &str = "it is in an `initial` block, after a wait for an event or a delay in a loop";
const UNSETTLED: &str = "it reads a variable that its `initial` block declares or has yet to assign";

/// The statements of an `initial` block, less those in action blocks.
struct Initial<'n> {
    all: Vec<&'n Node>,
    assignments: Vec<&'n Node>,
    checks: Vec<&'n Node>,
    waits: Vec<&'n Node>,
}

impl<'n> Initial<'n> {
    fn new(tokens: &[Token], block: &'n Node) -> Initial<'n> {
        let is_check = |node: &Node| {
            matches!(node.kind, Kind::Check { .. }) || tokens[node.head].is_any(&["$error", "$fatal"])
        };
        let is_idle = |node: &Node| {
            tokens[node.head].is(";")
                || only_prints(&tokens[node.head..node.range.end])
                || tokens[node.head].is_any(&["int", "integer"])
                    && tokens[node.range.clone()].iter().all(|it| !it.is("="))
        };
        let all = outside_actions(block);
        let such = |test: &dyn Fn(&Node) -> bool| Vec::from_iter(all.iter().copied().filter(|it| test(it)));
        Initial {
            assignments: such(&|it| it.kind == Kind::Simple && !is_check(it) && !is_idle(it)),
            checks: such(&is_check),
            waits: such(&|it| it.kind == Kind::Timed),
            all,
        }
    }

    /// The decisions and the loops around a statement, the outermost first.
    fn around(&self, node: &Node) -> impl Iterator<Item = &'n Node> {
        let controls = self.all.iter().copied().filter(|it| matches!(it.kind, Kind::Choice | Kind::Loop));
        controls.filter(|it| it.range.contains(&node.head))
    }

    /// The outermost loop around a statement, or else the statement itself.
    fn with_loops(&self, node: &'n Node) -> &'n Node {
        self.around(node).find(|it| it.kind == Kind::Loop).unwrap_or(node)
    }

    /// The waits that may run before a statement.
    fn waits_before(&self, node: &Node) -> impl Iterator<Item = &'n Node> {
        self.waits.iter().copied().filter(|wait| self.with_loops(wait).head < node.head)
    }
}

/// The checks of a process that does nothing else, or `None` if it may assign.
pub fn only_checks<'n>(tokens: &[Token], process: &'n Node) -> Option<Vec<&'n Node>> {
    let Initial { assignments, checks, .. } = Initial::new(tokens, process);
    assignments.is_empty().then_some(checks)
}

/// The length of a delay that is a number, in time units, of which a nanosecond counts as one.
fn length(delay: &[Token]) -> Option<f64> {
    let text = join(&delay[1..]).replace([' ', '(', ')'], "");
    let units = [("step", 0.0), ("fs", 1e-6), ("ps", 1e-3), ("ns", 1.0), ("", 1.0)];
    let (number, unit) = units.into_iter().find_map(|(word, unit)| Some((text.strip_suffix(word)?, unit)))?;
    number.parse::<f64>().ok().map(|number| number * unit)
}

/// The `<=` of a nonblocking assignment.
fn arrow(tokens: &[Token], node: &Node) -> Option<usize> {
    let mut depth = 0;
    let is_operator = |&at: &usize| {
        depth += tokens[at].nesting();
        depth == 0 && tokens[at].is_any(&["<=", "="])
    };
    let is_target = tokens[node.head].is_name() || tokens[node.head].is("{");
    (node.head..node.range.end).find(is_operator).filter(|&at| tokens[at].is("<=") && is_target)
}

/// The first name of each part of a target, which may be a concatenation.
fn targets(tokens: &[Token], target: Range<usize>) -> Vec<usize> {
    let (mut found, mut at) = (Vec::new(), target.start);
    while at < target.end {
        found.extend((tokens[at].is_name() && !tokens[at - 1].is(".")).then_some(at));
        at = if tokens[at].is("[") { closing(tokens, at).unwrap_or(at) } else { at } + 1;
    }
    found
}

impl<'p, 't> Rewriter<'p, 't> {
    pub fn initial(&mut self, node: &Node, context: Context<'p, 't>) {
        let (block, place) = (Initial::new(self.tokens, node), self.tokens[node.head].place);
        let mut context = Context { runs: Runs::Initially, ..context };
        if block.assignments.is_empty() && !block.checks.is_empty() && block.waits.is_empty() {
            let wire = self.wire(place, Role::Initially, "", None);
            self.replace(node.head..node.head + 1, code(place, "always_comb if (%)", &[&wire]), None);
            context.runs = Runs::InFirstCycle;
        } else if !block.checks.is_empty()
            && context.is_in_module
            && !context.runs_actions
            && block.assignments.iter().all(|it| block.waits_before(it).next().is_none())
        {
            self.move_checks(node, &block, context);
            if block.assignments.is_empty() {
                return self.replace(node.range.clone(), code(place, ";", &[]), None);
            }
            context.is_split = true;
        }
        self.assign_at_once(node, &block, context);
        node.children.iter().for_each(|child| self.statement(child, context));
    }

    /// Whether a statement of a block that is split has checks that have moved, and nothing else to do.
    pub fn has_moved(&self, node: &Node, context: Context) -> bool {
        let has_hook = |check: &&Node| {
            let mut statements = self.hooks.iter().rev().filter_map(|hook| hook.statement());
            statements.any(|statement| statement.origin == (self.file, check.head))
        };
        context.is_split && {
            let Initial { assignments, checks, .. } = Initial::new(self.tokens, node);
            assignments.is_empty() && !checks.is_empty() && checks.iter().all(has_hook)
        }
    }

    /// Makes `=` of each `<=` where nothing else in the block reads or sets the variable.
    fn assign_at_once(&mut self, node: &Node, block: &Initial, context: Context) {
        let tokens = self.tokens;
        let arrows = block.assignments.iter().filter_map(|it| Some(it.head..arrow(tokens, it)?));
        let delayed = Vec::from_iter(arrows.map(|target| (target.end, targets(tokens, target))));
        let moved =
            block.checks.iter().filter(|it| self.has_moved(it, context)).flat_map(|it| it.range.clone());
        let apart: HashSet<usize> =
            delayed.iter().flat_map(|(_, names)| names.clone()).chain(moved).collect();
        let others: HashSet<&str> =
            node.range.clone().filter(|at| !apart.contains(at)).map(|at| &*tokens[at].text).collect();
        for (arrow, names) in delayed {
            if names.iter().all(|&name| !others.contains(&*tokens[name].text)) {
                self.replace(arrow..arrow + 1, code(tokens[arrow].place, "=", &[]), None);
            }
        }
    }

    /// Hoists a block with the checks that can run in the first cycle, and leaves out the others. An immediate
    /// assertion that reads what the block computes stays, for Yosys to evaluate with the initial values.
    fn move_checks(&mut self, node: &Node, block: &Initial, context: Context<'p, 't>) {
        let mut moved = BTreeMap::new();
        for &check in &block.checks {
            let context = Context { runs: Runs::InFirstCycle, ..context };
            let waits = Vec::from_iter(block.waits_before(check));
            let is_delay =
                |it: &&Node| self.tokens[it.head].is("#") && block.with_loops(it).kind != Kind::Loop;
            let is_assertion = !self.tokens[check.head].is_any(&["assume", "restrict", "cover"]);
            let obstacle = match waits.iter().all(is_delay) {
                false => AFTER_WAIT,
                true if self.reads_settled_values(block, check, !waits.is_empty()) => {
                    let time = waits.iter().map(|wait| length(self.header(wait))).sum::<Option<f64>>();
                    moved.insert(check.head, Context { is_late: time.is_none_or(|it| it > 1.0), ..context });
                    continue;
                }
                true if waits.is_empty() && is_assertion && !self.is_concurrent(check) => continue,
                true => UNSETTLED,
            };
            self.detached(check, Context { obstacle: Some(obstacle), ..context });
        }
        if !moved.is_empty() {
            let place = self.tokens[node.head].place;
            let wire = self.wire(place, Role::Initially, "", None);
            let mut pieces = vec![(code(place, "always_comb if (%)", &[&wire]), None)];
            self.copy_checks(&node.children[0], &moved, block.assignments.is_empty(), &mut pieces);
            self.hoisted.extend(pieces);
        }
    }

    /// Whether a check and the conditions around it read only what the block has finished with.
    fn reads_settled_values(&self, block: &Initial, check: &Node, is_delayed: bool) -> bool {
        if block.assignments.is_empty() {
            return true;
        }
        let (tokens, start) = (self.tokens, block.around(check).next().unwrap_or(check).head);
        let is_pending = |it: &&&Node| it.head > start || !is_delayed && arrow(tokens, it).is_some();
        let assigned = |it: &&Node| self.subroutines.assigned(tokens, std::slice::from_ref(it));
        let pending = Vec::from_iter(block.assignments.iter().filter(is_pending).flat_map(assigned));
        let simple =
            block.all.iter().filter(|it| it.kind == Kind::Simple).map(|it| &tokens[it.head..it.range.end]);
        let locals = Vec::from_iter(simple.filter(|it| is_declaration(it)).flat_map(super::scope::declared));
        let condition = check.gaps().next().filter(|_| matches!(check.kind, Kind::Check { .. }));
        let controls = block.around(check).flat_map(Node::gaps).map(|part| (part, true));
        // A property samples its expressions later, at its clock.
        let mut parts = controls.chain(condition.map(|part| (part, !self.is_concurrent(check))));
        parts.all(|(part, is_read_now)| {
            let is_pending = |pair: &[Token]| {
                pending.iter().any(|path| pair[1].is("(") || path.split('.').any(|name| pair[0].is(name)))
            };
            let is_outer_counter =
                matches!(&tokens[part.clone()], [word, _, _, is, ..] if word.is("for") && is.is("="));
            let mut names = tokens[part].windows(2).filter(|pair| pair[0].is_name());
            !is_outer_counter
                && !names.any(|it| locals.contains(&&*it[0].text) || is_read_now && is_pending(it))
        })
    }

    /// Copies a statement with nothing in it but the `moved` checks. If the copy `replaces` the statement, its blocks
    /// keep their names and declarations.
    fn copy_checks(
        &mut self,
        node: &Node,
        moved: &BTreeMap<usize, Context<'p, 't>>,
        replaces: bool,
        pieces: &mut Vec<Piece<'t>>,
    ) {
        let (tokens, place) = (self.tokens, self.tokens[node.head].place);
        let own = &tokens[node.head..node.range.end];
        match node.kind {
            Kind::Simple if replaces && is_declaration(own) => pieces.push((own.to_vec(), None)),
            _ if moved.range(node.range.clone()).next().is_none() => {
                pieces.push((code(place, ";", &[]), None))
            }
            _ if let Some(&context) = moved.get(&node.head) => {
                let repeats = self.scopes.repetitions().next().is_some();
                pieces.extend(self.detached(node, Context { repeats, ..context }))
            }
            Kind::Timed => self.copy_checks(&node.children[0], moved, replaces, pieces),
            Kind::Block => self.in_scope(node, true, |this| {
                let name = if replaces { &this.header(node)[1..] } else { &[] };
                pieces.push((code(place, "begin %", &[name]), None));
                node.children.iter().for_each(|child| this.copy_checks(child, moved, replaces, pieces));
                pieces.push((code(place, "end", &[]), None));
            }),
            _ => self.within(node, |this| {
                for (part, at) in node.gaps().zip(0..) {
                    pieces.push((tokens[part].to_vec(), None));
                    node.children.get(at).inspect(|child| this.copy_checks(child, moved, replaces, pieces));
                }
            }),
        }
    }

    /// Lowers a check, and returns what stands for it, in place of editing it where it is.
    pub fn detached(&mut self, check: &Node, context: Context<'p, 't>) -> Vec<Piece<'t>> {
        let first = self.edits.len();
        self.statement(check, context);
        self.edits.split_off(first).into_iter().flat_map(|edit| edit.pieces).collect()
    }
}
