//! Lists the changes that would undo the mistakes which people make, each with how unlikely it is.
//!
//! A mistake has a cost of its own, and that is shared among the ways to undo it at one site. So one operator out of
//! three that mends all runs counts for more than one signal out of a hundred.

use std::collections::BTreeSet;
use std::rc::Rc;

use cairn_sdk::model::BinaryOp::{self, *};
use cairn_sdk::model::UnaryOp;
use cairn_sdk::model::semantics::mask;
use cairn_sdk::model::syntax::Item;
use rustc_hash::FxHashMap;

use super::Study;
use super::change::{Action, Change, Mistake};
use super::sites::{Found, Shape};
use super::spectrum::Opening;
use super::terms::{Choice, Form, Likeness, TermId};
use crate::circuit::Kind;

/// The cost of taking a signal for one with the same words in its name, and for one of another width.
const ALIKE: f64 = -3.0;
const OTHER_WIDTH: f64 = 3.0;
/// A signal with few rivals is no likelier to be wrong, so each has this many more.
const UNSEEN: f64 = 8.0;
const UNSEEN_GUARDS: f64 = 30.0;
/// The cost of a missing term being an alternative, which is rarer than a condition, and that of a missing assignment to
/// a variable that has hardly any.
const ALTERNATIVE: f64 = 2.0;
const STUCK: f64 = -2.5;
/// The cost of a missing summand being a signal, where there are many more of those than of constants.
const SUMMED_SIGNAL: f64 = 1.0;
/// The most signals that a missing assignment may have copied, and the widest constant whose bits are each tried.
const COPIED: usize = 4;
const SMALL: u32 = 8;
/// The ways to undo one mistake that all sites together have room for, and those that any site has.
const WAYS: (usize, usize) = (500_000, 8);

impl Mistake {
    fn cost(self) -> f64 {
        match self {
            Mistake::MissingTerm => 0.0,
            Mistake::Width | Mistake::MissingAssignment => 1.0,
            Mistake::Operator | Mistake::MissingSummand => 2.0,
            Mistake::Negation | Mistake::MissingGuard | Mistake::Signal => 2.5,
            Mistake::OffByOne | Mistake::Constant | Mistake::Index | Mistake::SpecialCase => 3.0,
            Mistake::ExtraTerm => 4.0,
        }
    }
}

#[derive(Default)]
pub struct Catalogue {
    pub openings: Vec<Opening>,
    /// The tests and the branches among each list of terms.
    guards: FxHashMap<*const [TermId], [Choice; 2]>,
}

/// A catalogue at one site.
struct Lister<'l> {
    catalogue: &'l mut Catalogue,
    study: &'l Study,
    number: usize,
    found: &'l Found,
}

impl Catalogue {
    pub fn list(&mut self, study: &Study, number: usize, found: &Found) {
        let mut lister = Lister { catalogue: self, study, number, found };
        match found.shape {
            Shape::Operator => lister.operator(),
            Shape::Value { is_assigned } => lister.value(is_assigned),
            Shape::Label => lister.guarded(Mistake::MissingGuard, &[Action::Set(0), Action::Set(1)]),
            Shape::Repeated => lister.signals(),
            Shape::Guard => lister.guarded(Mistake::MissingGuard, &[Action::Set(0), Action::Set(1)]),
            Shape::Variable(name) => lister.variable(name),
            Shape::Declaration => {
                let narrower = (found.width > 1).then_some((Action::ClearTop, 4.0));
                lister.share(Mistake::Width, narrower.into_iter().chain([(Action::Widen, 0.0)]))
            }
        }
    }
}

impl Lister<'_> {
    fn change(&self, mistake: Mistake, action: Action, cost: f64) -> Change {
        let site = &self.study.sites[self.number];
        let cost = site.cost + mistake.cost() + cost;
        Change {
            site: self.number,
            action,
            guard: None,
            mistake,
            line: site.line,
            cost,
            hope: cost + site.delay,
            often: 0.0,
        }
    }

    /// Lists the ways to undo one mistake, each with a cost by which it gets a smaller share.
    fn share(&mut self, mistake: Mistake, ways: impl IntoIterator<Item = (Action, f64)>) {
        let mut ways: Vec<_> = ways.into_iter().collect();
        let more = if matches!(mistake, Mistake::Signal | Mistake::MissingSummand) { UNSEEN } else { 0.0 };
        let total = (more + ways.iter().map(|it| (-it.1).exp()).sum::<f64>()).ln().max(0.0);
        let room = (WAYS.0 / self.study.sites.len()).max(WAYS.1);
        if ways.len() > room {
            ways.sort_by(|a, b| a.1.total_cmp(&b.1));
            ways.truncate(room);
        }
        for (action, cost) in ways {
            let unread = if let Action::Take(term) | Action::Bits(term, 0) = action {
                self.study.terms[term].cost / 2.0
            } else {
                0.0
            };
            let change = self.change(mistake, action, cost + total + unread);
            self.catalogue.openings.push(Opening { change, guards: None });
        }
    }

    fn evenly(&mut self, mistake: Mistake, actions: impl IntoIterator<Item = Action>) {
        self.share(mistake, actions.into_iter().map(|action| (action, 0.0)));
    }

    /// Lists actions that need a guard: a branch for a missing assignment, and otherwise a test or its inverse.
    fn guarded(&mut self, mistake: Mistake, actions: &[Action]) {
        let list = usize::from(mistake == Mistake::MissingAssignment);
        let (terms, visible) = (&self.study.terms, &self.found.visible);
        let lists = self.catalogue.guards.entry(Rc::as_ptr(visible)).or_insert_with(|| {
            let bits = visible
                .iter()
                .copied()
                .filter(|&it| terms[it].width == 1 && terms[it].form != Form::Assigned);
            let (place, mut seen) = (self.study.sites[self.number].uses[0].place, BTreeSet::new());
            let bits = bits.filter(|&it| {
                seen.insert((terms.node(it, place), (terms[it].form == Form::Branch).then_some(it)))
            });
            let (branches, tests): (Vec<_>, Vec<_>) = bits.partition(|&it| terms[it].form == Form::Branch);
            [tests.into(), branches.into()]
        });
        let guards = lists[list].clone();
        let weight: f64 = guards.iter().map(|&it| (-terms[it].cost.max(0.0)).exp()).sum();
        let cost = ((actions.len() * (2 - list)) as f64 * (weight + UNSEEN_GUARDS)).max(1.0).ln();
        for action in actions {
            let own = match *action {
                Action::Set(1) if list == 0 => ALTERNATIVE,
                Action::Take(term) if terms[term].form == Form::Signal => self.copying(term),
                _ => 0.0,
            };
            let change =
                self.change(mistake, action.clone(), cost + own + f64::from(self.is_stuck()) * STUCK);
            self.catalogue.openings.push(Opening { change, guards: Some(guards.clone()) });
        }
    }

    fn operator(&mut self) {
        let (circuit, first) = (&self.study.logic.circuit, self.study.sites[self.number].uses[0].gate);
        let (gate, plain) =
            (&circuit[first], |op| Action::Binary { op, is_swapped: false, is_negated: false });
        let others = |ops: &[BinaryOp]| {
            Vec::from_iter(ops.iter().filter(|&&it| gate.kind != Kind::Binary(it)).map(|&it| plain(it)))
        };
        match gate.kind {
            Kind::Binary(And | Or | Xor) => {
                self.share(Mistake::Operator, others(&[And, Or, Xor]).into_iter().zip([0.0, 1.5]));
                self.evenly(Mistake::ExtraTerm, [Action::Only(0), Action::Only(1)]);
            }
            Kind::Binary(Add | Sub | Mul) => {
                self.evenly(Mistake::Operator, others(&[Add, Sub]));
                self.evenly(Mistake::ExtraTerm, [Action::Only(0), Action::Only(1)]);
                self.summands();
            }
            Kind::Binary(Shl | Lshr | Ashr) => self.evenly(Mistake::Operator, others(&[Shl, Lshr, Ashr])),
            Kind::Binary(op @ (Eq | Ult | Slt)) if !circuit[gate.operands[0]].sort.is_array() => {
                let widths = gate.operands.iter().map(|&it| &circuit[circuit.bare(it)]);
                let width =
                    widths.filter(|it| !matches!(it.kind, Kind::Constant(_))).map(|it| it.width()).max();
                self.comparison(op, width.unwrap_or(1));
            }
            Kind::Unary(UnaryOp::Not) => self.evenly(Mistake::Negation, [Action::Only(0)]),
            Kind::Unary(own) => {
                let all = [UnaryOp::RedAnd, UnaryOp::RedOr, UnaryOp::RedXor];
                self.evenly(Mistake::Operator, all.into_iter().filter(|&it| it != own).map(Action::Unary));
            }
            Kind::Slice { .. } => {
                let (width, mut steps) = (gate.width() as i32, BTreeSet::from([-1, 1]));
                steps.extend([-width, width]);
                self.evenly(Mistake::Index, steps.into_iter().map(Action::Reselect));
            }
            Kind::Extend { signed } => {
                self.share(Mistake::Operator, [(Action::Extend { signed: !signed }, 3.0)])
            }
            Kind::Choice => self.evenly(Mistake::ExtraTerm, [Action::Only(1), Action::Only(2)]),
            _ => {}
        }
    }

    /// The constants and the signals of the module that a sum may lack.
    fn summands(&mut self) {
        let (terms, found) = (&self.study.terms, self.found);
        let constants = found.constants.iter().filter_map(|&it| i64::try_from(it).ok()).filter(|&it| it > 1);
        let is_summand = |&it: &TermId| {
            terms[it].form == Form::Signal
                && terms[it].width <= found.width
                && !self.study.feeds(self.number, it)
        };
        let signals = found.visible.iter().copied().filter(is_summand);
        let signals = signals
            .flat_map(|it| [Add, Sub].map(|op| (Action::Summand(op, it), terms[it].cost + SUMMED_SIGNAL)));
        let ways = constants.flat_map(|it| [it, -it].map(|by| (Action::Step(by), 0.0))).chain(signals);
        self.share(Mistake::MissingSummand, Vec::from_iter(ways));
    }

    fn comparison(&mut self, own: BinaryOp, width: u32) {
        let (order, other) = if own == Slt { (Slt, Ult) } else { (Ult, Slt) };
        let way = |op, is_swapped, is_negated, cost| (Action::Binary { op, is_swapped, is_negated }, cost);
        let mut ways = vec![
            way(order, true, true, if own == Eq { 1.0 } else { -1.0 }),
            way(order, true, false, 1.0),
            way(order, false, true, 1.0),
        ];
        match own {
            Eq => ways.extend([way(Ult, false, false, 1.0), way(Eq, false, true, 0.5)]),
            _ => ways.extend([
                way(Eq, false, true, 1.0),
                way(Eq, false, false, 1.0),
                way(other, false, false, 1.5),
            ]),
        }
        ways.extend((own != Eq && width > 2).then_some((Action::Behind(width), 1.0)));
        self.share(Mistake::Operator, ways);
    }

    fn value(&mut self, is_assigned: bool) {
        let Found { width, ref constant, term, reader, .. } = *self.found;
        if let Some(value) = constant {
            self.constant(value.window(0));
            // What a reset assigns depends on nothing.
            if self.is_reset_value() {
                return;
            }
        } else if width == 1 {
            self.evenly(Mistake::Negation, [Action::Invert]);
            // A term that is added to an operand of the same operator is added to the whole.
            let actions = match reader {
                Some(And) => &[Action::Set(1)][..],
                Some(Or) => &[Action::Set(0)],
                _ => &[Action::Set(0), Action::Set(1)],
            };
            self.guarded(Mistake::MissingTerm, actions);
        } else {
            self.share(Mistake::Negation, [(Action::Invert, 1.5)]);
            self.share(Mistake::OffByOne, [-1, 1].map(|by| (Action::Step(by), 1.5)));
        }
        let gate = &self.study.logic.circuit[self.study.sites[self.number].uses[0].gate];
        let is_shift = |it: Item| it.text.starts_with("<<") || it.text.starts_with(">>");
        if width > 1 && gate.item.is_some_and(|it| it.children().any(is_shift)) {
            self.evenly(Mistake::OffByOne, [true, false].map(Action::Shift));
        }
        if is_assigned && constant.is_none() {
            self.share(Mistake::Constant, [0, u64::MAX].map(|it| (Action::Set(it), 2.0)));
        }
        if is_assigned && (width > 1 || constant.is_some()) {
            let actions = if width > 1 {
                &[Action::Step(-1), Action::Step(1), Action::Set(0)][..]
            } else {
                &[Action::Invert]
            };
            self.guarded(Mistake::SpecialCase, actions);
        }
        if let Some(whole) = self.found.whole {
            let steps = BTreeSet::from([-1, 1, -(width as i32), width as i32]);
            self.evenly(Mistake::Index, steps.into_iter().map(|by| Action::Bits(whole, by)));
        }
        if term.or(self.found.whole).is_some() || constant.is_some() {
            self.signals();
        }
    }

    fn is_reset_value(&self) -> bool {
        let gate = self.study.sites[self.number].uses[0].gate;
        let (tally, reset) = (self.study.tallies[gate], self.study.symbols.reset());
        self.study.logic.circuit[gate].kind == Kind::Assignment
            && tally.critical > 0
            && reset.is_some_and(|reset| tally.last < reset.cycles)
    }

    fn constant(&mut self, value: u64) {
        let width = self.found.width;
        if width == 1 {
            return self.evenly(Mistake::Constant, [Action::Invert]);
        }
        self.evenly(Mistake::OffByOne, [Action::Step(-1), Action::Step(1)]);
        let digits = (u64::BITS + 1 - value.leading_zeros()).max(width.min(4)).min(width);
        let bits = (0..digits).filter(|&bit| digits <= SMALL || bit + 3 > digits).map(Action::FlipBit);
        let near =
            [0, 1, u64::MAX, value / 2, value.wrapping_mul(2), value.wrapping_add(2), value.wrapping_sub(2)];
        let is_new = |it: &u64| (it ^ value) & mask(width.min(64)) != 0 && it.abs_diff(value) != 1;
        let others: BTreeSet<u64> =
            near.iter().chain(&*self.found.constants).copied().filter(is_new).collect();
        let others = others.into_iter().filter(|_| self.found.is_uniform).map(Action::Set);
        self.evenly(Mistake::Constant, bits.chain(others));
    }

    /// Other signals in place of the site's signal or constant.
    fn signals(&mut self) {
        let (terms, found) = (&self.study.terms, self.found);
        let own = Likeness::of(
            found.term.or(found.whole).map(|it| terms[it].name).or(found.variable).unwrap_or_default(),
        );
        let way = |&term: &TermId| {
            let it = &terms[term];
            let is_signal = matches!(it.form, Form::Signal | Form::Field(_) | Form::Element);
            if found.whole.is_some_and(|whole| whole != term && terms[whole].width == it.width)
                && it.form == Form::Signal
            {
                return Some((Action::Bits(term, 0), it.cost + ALIKE * own.to(it.likeness)));
            }
            let is_alike = own.to(it.likeness) >= 0.5 && (it.width > 1) == (found.width > 1);
            let cost = it.cost + ALIKE * own.to(it.likeness) + f64::from(found.constant.is_some());
            let cost = if it.width == found.width { cost } else { cost + OTHER_WIDTH };
            (is_signal
                && Some(term) != found.term
                && (it.width == found.width || is_alike)
                && !self.study.feeds(self.number, term))
            .then_some((Action::Take(term), cost))
        };
        self.share(Mistake::Signal, Vec::from_iter(found.visible.iter().filter_map(way)));
    }

    /// The assignments that a branch may lack.
    fn variable(&mut self, name: &str) {
        let (terms, width) = (&self.study.terms, self.found.width);
        let fitting = self.found.visible.iter().copied().filter(|&it| terms[it].width == width);
        let is_other =
            |&it: &TermId| matches!(terms[it].form, Form::Signal | Form::Element) && terms[it].name != name;
        let mut signals: Vec<_> = fitting.clone().filter(is_other).collect();
        signals.sort_by(|&a, &b| self.copying(a).total_cmp(&self.copying(b)));
        signals.retain(|&it| width > 1 || self.copying(it) < 0.0);
        let assigned = fitting.filter(|&it| terms[it].form == Form::Assigned && terms[it].name == name);
        let copies = assigned.take(2 * COPIED).chain(signals.into_iter().take(COPIED)).map(Action::Take);
        let steps = if width > 1 { vec![Action::Step(1), Action::Step(-1)] } else { vec![Action::Invert] };
        let actions: Vec<_> =
            [Action::Set(0), Action::Set(1)].into_iter().chain(steps).chain(copies).collect();
        self.guarded(Mistake::MissingAssignment, &actions);
    }

    /// The cost of a signal as the value of a missing assignment.
    fn copying(&self, term: TermId) -> f64 {
        let (Shape::Variable(name), term) = (self.found.shape, &self.study.terms[term]) else { return 0.0 };
        1.0 + term.cost + ALIKE * Likeness::of(name).to(term.likeness)
    }

    /// Whether the site is a variable that is assigned once at most, and then a literal.
    fn is_stuck(&self) -> bool {
        let is_literal = |it: &Item| it.reads().is_empty();
        matches!(self.found.shape, Shape::Variable(_))
            && self.found.assignments.len() < 2
            && self.found.assignments.iter().all(is_literal)
    }
}
