//! Finds the steps that keep the target and the helpers from being inductive, and the signals that matter in each.

use std::collections::{BTreeMap, BTreeSet};

use cairn_exchange::Candidate;
use cairn_model::blast::{Answer, Assignment, Lit, Solver, Start, Unrolling, estimate};
use cairn_model::symbols::{Symbols, Type};
use cairn_model::{BinaryOp, Bv, NodeId, Op, cone, semantics};
use cairn_sat::{Cadical, Interrupt};

use crate::evidence::Evidence;
use crate::problem::Problem;
use crate::stored::{FailedStep, InductionCheck, StepValue, WaypointId};

/// The conflicts of the search for one step, and for how many helpers one is sought, the latest first.
const CONFLICTS: u32 = 10_000;
const MOST_HELPERS: usize = 32;
/// No failure is confirmed while the check runs, so it ends once so many searches have run out, or with so many gates.
const MOST_OPEN: usize = 3;
const MOST_GATES: usize = 1 << 20;
const MOST_SIGNALS: usize = 40;

pub struct Induction {
    check: InductionCheck,
    candidates: BTreeMap<WaypointId, Candidate>,
    proved_properties: Vec<usize>,
}

impl Induction {
    pub fn new(hunt: &Evidence) -> Induction {
        let candidates = hunt.helpers().map(|(id, it)| (id, it.candidate().clone())).collect();
        let proved_properties =
            (0..hunt.properties.len()).filter(|&it| hunt.properties[it].proof.is_some()).collect();
        Induction { check: hunt.induction_question(), candidates, proved_properties }
    }

    pub fn run(mut self, problem: &Problem, interrupt: &Interrupt) -> InductionCheck {
        let (mut model, symbols) = (problem.design.model.clone(), &problem.design.symbols);
        let mut breach = |id: &WaypointId| {
            problem.compile(&mut model, &self.candidates[id]).expect("it has passed the gate").goal
        };
        let [proved, open] =
            [&self.check.proved, &self.check.open].map(|all| Vec::from_iter(all.iter().map(&mut breach)));
        let bads = problem.bads(&self.check.properties);
        let (failure, in_reset) =
            (model.any(bads.iter().map(|&it| problem.design.model.bads[it])), problem.in_reset(&mut model));
        let settled = model
            .any(problem.bads(&self.proved_properties).into_iter().map(|it| problem.design.model.bads[it]));
        let returns = model.any(problem.returns());

        let roots = proved.iter().chain(&open).chain(&model.constraints).chain([&failure, &settled]);
        let gates = cone::influence(&model, roots.copied()).into_iter().map(|it| estimate(&model, it.0));
        if gates.sum::<u64>() > MOST_GATES as u64 {
            return self.check;
        }
        let mut unrolling = Unrolling::new(&model, Start::Anywhere, 0);
        for cycle in [0, 1] {
            let earlier = open.iter().chain([&failure]).filter(|_| cycle == 0);
            let mut wanted = Vec::from_iter(
                proved
                    .iter()
                    .chain([&in_reset, &settled])
                    .chain(earlier)
                    .map(|&it| !unrolling.bit(cycle, it)),
            );
            wanted.push(unrolling.legal(cycle));
            wanted.into_iter().for_each(|lit| unrolling.circuit.require(lit));
        }
        let is_quiet = [0, 1].map(|cycle| !unrolling.bit(cycle, returns));
        let mut solver = Solver::new(Box::new(Cadical::with_interrupt(interrupt.clone())));
        let mut open_questions = 0;
        let helpers = self.check.open.iter().copied().map(Some).zip(open).rev().take(MOST_HELPERS);
        for (helper, broken) in [(None, failure)].into_iter().chain(helpers) {
            let goal = unrolling.bit(1, broken);
            if open_questions >= MOST_OPEN || unrolling.size() > MOST_GATES || interrupt() {
                break;
            }
            // A step with no second reset is the easier to follow.
            let mut questions = [[&is_quiet[..], &[goal]].concat(), vec![goal]].into_iter();
            let solution = questions.find_map(|it| match solver.solve(&unrolling.circuit, &it, CONFLICTS) {
                Answer::Sat(solution) => Some(solution),
                Answer::Unsat => None,
                Answer::Open => {
                    open_questions += 1;
                    None
                }
            });
            let Some(solution) = solution else { continue };
            let mut step = Step { unrolling: &mut unrolling, solution };
            let bad = bads
                .iter()
                .copied()
                .filter(|_| helper.is_none())
                .find(|&it| step.is(1, model.bads[it], true));
            let signals = step.deciding(bad.map_or(broken, |it| model.bads[it]), in_reset, symbols);
            self.check.failures.push(FailedStep {
                helper,
                assertion: bad.map(|it| symbols.assertions[it].name.clone()),
                signals,
            });
        }
        self.check
    }
}

struct Step<'s, 'm> {
    unrolling: &'s mut Unrolling<'m>,
    solution: Assignment,
}

impl Step<'_, '_> {
    /// `None` if nothing that was asked depends on the node.
    fn value(&mut self, cycle: usize, node: NodeId) -> Option<Bv> {
        let word = self.unrolling.word(cycle, node);
        word.iter().all(|&it: &Lit| self.solution.covers(it)).then(|| self.solution.word(&word))
    }

    fn is(&mut self, cycle: usize, node: NodeId, level: bool) -> bool {
        self.value(cycle, node).is_some_and(|it| if level { it.is_ones() } else { it.is_zero() })
    }

    /// The named values that give `root` its value in the second cycle, the nearest first. The walk follows only the
    /// branch of a choice that is taken, and an operand that decides a gate alone.
    fn deciding(&mut self, root: NodeId, in_reset: NodeId, symbols: &Symbols) -> Vec<StepValue> {
        let (model, names) = (self.unrolling.model(), symbols.names());
        // Each entry is a cycle, a node, and for a memory the read whose word is wanted.
        let mut queue = std::collections::VecDeque::from([(1, root, None::<(usize, NodeId)>)]);
        let (mut seen, mut signals) = (BTreeSet::new(), Vec::<StepValue>::new());
        while let Some(entry @ (cycle, node, read)) = queue.pop_front() {
            if !seen.insert(entry) || node == in_reset {
                continue;
            }
            let index = read.and_then(|(cycle, read)| self.value(cycle, model.op(read).operands().nth(1)?));
            let mut follow =
                |node: NodeId| queue.push_back((cycle, node, read.filter(|_| model.sort(node).is_array())));
            match *model.op(node) {
                Op::Ite(c, t, e) => {
                    [c, if self.is(cycle, c, true) { t } else { e }].into_iter().for_each(follow)
                }
                Op::Binary(op @ (BinaryOp::And | BinaryOp::Or), a, b) => {
                    match [a, b].into_iter().find(|&it| self.is(cycle, it, op == BinaryOp::Or)) {
                        Some(alone) => follow(alone),
                        None => [a, b].into_iter().for_each(follow),
                    }
                }
                Op::Read(array, at) => queue.extend([(cycle, at, None), (cycle, array, Some((cycle, node)))]),
                Op::Write(before, at, word) => {
                    [at, if self.value(cycle, at) == index { word } else { before }]
                        .into_iter()
                        .for_each(follow)
                }
                Op::State(_) | Op::Input(_) => {
                    let state = model.as_state(node).filter(|_| cycle == 1);
                    queue.extend(state.map(|it| (0, model.states()[it].next, read)));
                    let (at, shown) = read.unwrap_or((cycle, node));
                    let value = if model.sort(shown).is_array() { None } else { self.value(at, shown) };
                    if let (Some(&name), Some(value)) = (names.get(&node), value) {
                        note(&mut signals, spelt(symbols, name, index, &value), cycle);
                    }
                }
                ref op => op.operands().for_each(follow),
            }
        }
        signals
    }
}

fn note(signals: &mut Vec<StepValue>, (signal, value): (String, String), cycle: usize) {
    if signals.len() < MOST_SIGNALS && signals.iter().all(|it| it.signal != signal) {
        signals.push(StepValue { signal: signal.clone(), before: None, after: None });
    }
    if let Some(known) = signals.iter_mut().find(|it| it.signal == signal) {
        *(if cycle == 0 { &mut known.before } else { &mut known.after }) = Some(value);
    }
}

/// The name and the value of a signal, or of a memory's word at the model's `index`.
fn spelt(symbols: &Symbols, name: &str, index: Option<Bv>, value: &Bv) -> (String, String) {
    let (mut ty, mut selects) = (&symbols.signals[name].ty, String::new());
    let mut rest = index.and_then(|it| it.to_u64());
    while let (Type::Array { range, element, .. }, Some(words)) = (ty, rest)
        && ty.width() > u64::from(value.width())
    {
        let each = (element.width() / u64::from(value.width())).max(1);
        selects += &format!("[{}]", range.low().wrapping_add((words / each) as i64));
        (ty, rest) = (element, Some(words % each));
    }
    let members = if let Type::Enum { members, .. } = ty { &members[..] } else { &[] };
    let member = members.iter().find(|it| symbols.constants.get(*it).is_some_and(|it| it.value == *value));
    let text = match (member, value.narrow()) {
        (Some(member), _) => cairn_sva::leaf(member).into(),
        (_, Some(number)) if ty.is_signed() => semantics::signed(number, value.width()).to_string(),
        (_, Some(number @ ..0x100_0000)) => number.to_string(),
        _ => format!("{}'h{value:x}", value.width()),
    };
    (format!("{name}{selects}"), text)
}
