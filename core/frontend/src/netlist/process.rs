//! Turns processes into multiplexers.
//!
//! Yosys's own `proc` passes would do it for synthesis: they trust `unique` and `priority`, and put
//! `x` wherever a value cannot be seen. That `x` looks like the user's, and would become an unknown.
//! Here the first matching branch wins, as in a simulator, and no `x` is added.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use cairn_model::code::Site;

use super::written::{self, Chooses, LinkKind};
use super::{Bit, Branch, Connection, Decision, Netlist, Signal, Span};

/// The most steps spent on showing that a decision's patterns match every value.
const COVER_STEPS: u32 = 1 << 18;

pub fn lower(netlist: &mut Netlist) {
    written::find_versions(netlist);
    let processes = std::mem::take(&mut netlist.processes);
    for process in &processes {
        let cuts = cuts(netlist, process);
        let mut lowering = Lowering { netlist, cuts, values: BTreeMap::new(), undo: Vec::new() };
        lowering.branch(process);
        for (first, Piece { written: source, .. }) in lowering.values {
            let target = (first..first + source.len()).map(Bit::Net).collect();
            netlist.connections.push(Connection { target, source });
        }
    }
}

/// The nets at which a piece starts. Every assignment sets whole pieces.
fn cuts(netlist: &Netlist, body: &Branch) -> BTreeSet<usize> {
    let mut cuts = BTreeSet::new();
    let mut branches = vec![body];
    while let Some(branch) = branches.pop() {
        for assignment in &branch.assignments {
            let nets: Vec<_> = assignment.target.iter().filter_map(|bit| bit.net()).collect();
            for run in nets.chunk_by(|a, b| a + 1 == *b && netlist.wire_of(*b).nets.start != *b) {
                cuts.extend([run[0], run[0] + run.len()]);
            }
        }
        branches.extend(branch.decisions.iter().flat_map(|decision| &decision.branches));
    }
    cuts
}

/// The value of some bits at one point of a block.
#[derive(Clone)]
struct Piece {
    bits: Signal,
    /// The same value, through the assignments that have given it.
    written: Signal,
    /// Those assignments among the netlist's links, if the piece comes straight from them.
    links: Range<usize>,
}

struct Lowering<'n> {
    netlist: &'n mut Netlist,
    cuts: BTreeSet<usize>,
    /// The value of each piece on the current path, by its first net. slang reads a piece only on
    /// paths that have set it, so on the others any value will do.
    values: BTreeMap<usize, Piece>,
    undo: Vec<(usize, Option<Piece>)>,
}

impl Lowering<'_> {
    fn set(&mut self, piece: usize, value: Piece) {
        self.undo.push((piece, self.values.insert(piece, value)));
    }

    fn branch(&mut self, branch: &Branch) {
        for Connection { target, source } in &branch.assignments {
            let bits =
                target.iter().zip(source).filter_map(|(target, source)| Some((target.net()?, *source)));
            let bits: Vec<_> = bits.collect();
            let pieces: Vec<_> = bits.chunk_by(|_, (net, _)| !self.cuts.contains(net)).collect();
            for piece in pieces {
                let (target, bits): (Signal, Signal) =
                    piece.iter().map(|(net, bit)| (Bit::Net(*net), *bit)).unzip();
                // A decision's pieces are first set to what they were before it.
                let (is_first, links) = (!self.values.contains_key(&piece[0].0), self.netlist.links.len());
                let written = self.netlist.assign(&target, &bits, is_first, Site::Before, &None);
                self.set(piece[0].0, Piece { bits, written, links: links..self.netlist.links.len() });
            }
        }
        for decision in &branch.decisions {
            match decision.branches.as_slice() {
                [only] if only.patterns.is_empty() => self.branch(only),
                _ => self.decision(decision),
            }
        }
    }

    /// The values that a branch would set, by piece.
    fn changes(&mut self, branch: &Branch) -> BTreeMap<usize, Piece> {
        let mark = self.undo.len();
        self.branch(branch);
        let mut changes = BTreeMap::new();
        for (piece, before) in self.undo.drain(mark..).rev() {
            let after = match before {
                Some(before) => self.values.insert(piece, before),
                None => self.values.remove(&piece),
            };
            changes.entry(piece).or_insert(after.expect("the piece was set"));
        }
        changes.values().for_each(|piece| self.place(piece, &branch.span, 1));
        changes
    }

    /// Tells a piece's assignments that they come before one end of a span.
    fn place(&mut self, piece: &Piece, span: &Option<Span>, end: usize) {
        let Some(span) = span else { return };
        for link in self.netlist.links[piece.links.clone()].iter_mut().filter(|link| link.span.is_none()) {
            link.span = Some(Span { range: span.range.map(|range| [range[end]; 2]), ..span.clone() });
        }
    }

    fn decision(&mut self, decision: &Decision) {
        let Decision { branches, span, .. } = decision;
        let last = last_resort(decision);
        let mut fallback = last.map(|last| self.changes(&branches[last])).unwrap_or_default();
        let tested = &branches[..last.unwrap_or(branches.len())];
        let arms: Vec<_> =
            tested.iter().map(|branch| (self.matches(decision, branch), self.changes(branch))).collect();
        let exclusive = is_exclusive(decision);

        let changed = arms.iter().flat_map(|(_, changes)| changes.keys()).chain(fallback.keys());
        for piece in changed.copied().collect::<BTreeSet<_>>() {
            let before = self.values.get(&piece).cloned();
            before.iter().for_each(|before| self.place(before, span, 0));
            let otherwise = fallback.remove(&piece).or(before.clone());
            let mut result = otherwise.clone();
            for (index, (taken, changes)) in arms.iter().enumerate().rev() {
                let Some(value) = changes.get(&piece).or(before.as_ref()) else { continue };
                let chooses = Chooses::Branch(self.netlist.target(Bit::Net(piece)), index);
                let like = otherwise.as_ref().filter(|_| exclusive);
                result = Some(match result {
                    None => value.clone(),
                    Some(rest) => self.choose(*taken, value, rest, like, chooses, span),
                });
            }
            self.set(piece, result.expect("a branch set the piece"));
        }
    }

    /// Chooses between a branch's value and the rest. `like` is what the rest is whenever the branch is taken.
    fn choose(
        &mut self,
        taken: Bit,
        value: &Piece,
        rest: Piece,
        like: Option<&Piece>,
        chooses: Chooses,
        span: &Option<Span>,
    ) -> Piece {
        let others = || [&rest].into_iter().chain(like);
        if others().all(|other| other.bits != value.bits) {
            let bits = self.netlist.add_mux(taken, &value.written, &rest.written, span);
            self.netlist.cells.last_mut().expect("it was added").chooses = Some(chooses);
            return Piece { written: bits.clone(), bits, links: 0..0 };
        }
        let is_open = |piece: &Piece| piece.bits.iter().any(|bit| matches!(bit, Bit::X | Bit::Z));
        if is_open(value) || is_open(&rest) || others().any(|other| other.written == value.written) {
            return rest;
        }
        let choice = LinkKind::Choice(chooses, [vec![taken], value.written.clone(), rest.written]);
        Piece { written: self.netlist.link(&rest.bits, choice, span), bits: rest.bits, links: 0..0 }
    }

    fn matches(&mut self, decision: &Decision, branch: &Branch) -> Bit {
        // The comparison with a label is where that label's statement is.
        let range = branch.span.as_ref().and_then(|span| span.range);
        let span = decision.span.clone().map(|span| Span { range: range.or(span.range), ..span });
        let mut hits = Vec::new();
        for pattern in &branch.patterns {
            let cared = decision.subject.iter().zip(pattern).filter(|(_, bit)| **bit != Bit::Any);
            let (a, b): (Signal, Signal) = cared.unzip();
            hits.push(match (a.as_slice(), b.as_slice()) {
                ([], []) => Bit::One,
                ([bit], [Bit::One]) => *bit,
                _ => self.test("$eqx", &[("A", &a), ("B", &b)], &span),
            });
        }
        if let [hit] = hits[..] { hit } else { self.test("$reduce_or", &[("A", &hits)], &span) }
    }

    fn test(&mut self, kind: &str, inputs: &[(&str, &[Bit])], span: &Option<Span>) -> Bit {
        let output = self.netlist.add_wire(1);
        self.netlist.add_cell(kind, inputs, &output, span);
        output[0]
    }
}

/// Whether a decision's patterns are different constants, so that at most one matches.
pub fn is_exclusive(decision: &Decision) -> bool {
    let mut seen = BTreeSet::new();
    let mut patterns = decision.branches.iter().flat_map(|branch| &branch.patterns);
    patterns.all(|pattern| pattern.iter().all(|bit| bit.value().is_some()) && seen.insert(pattern))
}

/// The branch that is taken whenever no earlier one is. Without it, a complete `case` that has no
/// default would seem to keep its old values: a latch.
pub fn last_resort(decision: &Decision) -> Option<usize> {
    let Decision { subject, branches, .. } = decision;
    let patterns: Vec<_> = branches.iter().flat_map(|branch| &branch.patterns).map(Vec::as_slice).collect();
    let default = branches.iter().position(|branch| branch.patterns.is_empty());
    default.or_else(|| covers(subject, &patterns).then(|| branches.len() - 1))
}

/// Whether some pattern matches, whatever the subject's value. It may say no when in doubt.
fn covers(subject: &[Bit], patterns: &[&[Bit]]) -> bool {
    let mut open = vec![(0, patterns.to_vec())];
    for _ in 0..COVER_STEPS {
        let Some((index, alive)) = open.pop() else { return true };
        if alive.is_empty() {
            return false;
        } else if alive.iter().any(|pattern| pattern[index..].iter().all(|bit| *bit == Bit::Any)) {
            continue;
        }
        let values: &[Bit] = match subject[index] {
            Bit::Zero | Bit::One => &subject[index..=index],
            _ if alive.iter().all(|pattern| pattern[index] == Bit::Any) => &[Bit::Zero],
            _ => &[Bit::Zero, Bit::One],
        };
        for value in values {
            let matching = alive.iter().filter(|pattern| [Bit::Any, *value].contains(&pattern[index]));
            open.push((index + 1, matching.copied().collect()));
        }
    }
    false
}
