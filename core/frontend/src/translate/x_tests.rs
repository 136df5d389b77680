//! `$isunknown`, and `===` or `!==` with `x`, with `z`, or in one check with both 0 and 1.
//!
//! Each state that can carry an unknown to such a test gets a twin, which says which of its bits are unknown.
//! A design with no test gets none.

use std::collections::{BTreeMap, BTreeSet};

use cairn_model::symbols::Location;
use cairn_model::{Design, Model, NodeId, Substitution, UnaryOp, cone};
use cairn_sva::temporal::Directive;

use super::draft::Draft;
use super::ternary::{Masks, repeated};
use super::words::{Value, Words};
use crate::CUT;
use crate::netlist::{Bit, Cell, Netlist};
use crate::source::{Hook, Role};

pub struct XTest {
    /// The input that holds the place of the operand's mask, which is 1 in each unknown bit.
    pub hole: NodeId,
    pub operand: NodeId,
    pub at: Option<Location>,
}

/// The comparisons by which an assertion or cover asks whether a bit is 0 or 1, as in `a === 0 || a === 1`.
pub fn of_both_levels<'n>(netlist: &'n Netlist, hooks: &[Hook]) -> BTreeSet<&'n str> {
    let mut by_bit: BTreeMap<(usize, Bit), [Vec<&str>; 2]> = BTreeMap::new();
    for cell in netlist.cells.iter().filter(|cell| matches!(cell.kind.as_str(), "$eqx" | "$nex")) {
        let is_checked =
            |hook: &usize| matches!(&hooks[*hook].role, Role::Check(it) if it.directive != Directive::Assume);
        let mut open = cell.port("A").iter().zip(cell.port("B")).filter(|(a, b)| a != b);
        if let (Some(hook), Some((&a, &b)), None) = (cell.hook().filter(is_checked), open.next(), open.next())
            && let (Some(level), bit @ Bit::Net(_)) =
                if a.net().is_some() { (b.value(), a) } else { (a.value(), b) }
        {
            by_bit.entry((hook, bit)).or_default()[usize::from(level)].push(&cell.id);
        }
    }
    by_bit.into_values().filter(|levels| levels.iter().all(|it| !it.is_empty())).flatten().flatten().collect()
}

/// Translates a comparison with a literal `x` or `z`, or one from [`of_both_levels`]. `None` for any other cell.
pub fn compare(
    words: &mut Words,
    draft: &mut Draft,
    cell: &Cell,
    of_levels: &BTreeSet<&str>,
) -> Option<NodeId> {
    let is_literal = |bit: &Bit| matches!(bit, Bit::X | Bit::Z);
    let kind = Some(cell.kind.as_str()).filter(|kind| matches!(*kind, "$eqx" | "$nex"))?;
    let pairs: Vec<[Bit; 2]> = cell.port("A").iter().zip(cell.port("B")).map(|(a, b)| [*a, *b]).collect();
    (pairs.iter().flatten().any(is_literal) || of_levels.contains(cell.id.as_str())).then_some(())?;

    let (mut terms, mut unknown, mut sides) = (Vec::new(), Vec::new(), [Vec::new(), Vec::new()]);
    for pair in pairs {
        match if is_literal(&pair[0]) { pair } else { [pair[1], pair[0]] } {
            [Bit::X, other @ Bit::Net(_)] => unknown.push(other),
            // Only a net with no driver is `z`. A gate or a register makes an `x` of it.
            [Bit::Z, other @ Bit::Net(_)] => {
                let value = words.values(&[other])[0];
                let is_open = |node| words.unknowns.iter().any(|it| it.node == node && is_x(it));
                let floats = matches!(value, Value::Of(node, _) if is_open(node));
                terms.push(words.model.boolean(floats));
            }
            [literal, other] if is_literal(&literal) => terms.push(words.model.boolean(literal == other)),
            _ => sides.iter_mut().zip(pair).for_each(|(side, bit)| side.push(bit)),
        }
    }
    let mut mask = |words: &mut Words, bits: &[Bit]| {
        let operand = words.word(bits);
        let hole = words.model.add_input(words.model.width(operand));
        draft.x_tests.push(XTest { hole, operand, at: words.at.clone() });
        hole
    };
    if !unknown.is_empty() {
        let mask = mask(words, &unknown);
        terms.push(words.model.unary(UnaryOp::RedAnd, mask));
    }
    if !sides[0].is_empty() {
        let (mask, [a, b]) = (mask(words, &sides.concat()), sides.map(|side| words.values(&side)));
        let (same, any) = (words.equal(&a, &b, false), words.model.unary(UnaryOp::RedOr, mask));
        terms.push(words.model.and_not(same, any));
    }
    let same = words.model.all(terms);
    let node = if kind == "$nex" { words.model.not(same) } else { same };
    words.drive(cell.output(), node);
    Some(node)
}

/// Whether an unknown stands for an `x`. A cut signal does not: like an input, it has some value of 0s and 1s.
fn is_x(unknown: &cairn_model::symbols::Unknown) -> bool {
    !unknown.is_intended && !unknown.what.ends_with(CUT)
}

/// Puts each operand's mask in its place holder. Every state but those of the monitors must have its next value.
pub fn resolve(draft: &mut Draft) {
    if draft.x_tests.is_empty() {
        return;
    }
    let (tests, model) = (std::mem::take(&mut draft.x_tests), &draft.design.model);
    let operands: BTreeMap<NodeId, NodeId> = tests.iter().map(|test| (test.hole, test.operand)).collect();
    for check in &mut draft.checks {
        let read = cone::combinational(model, check.parts.iter().copied().chain([check.enable]));
        check.check.tested_for_x = read.iter().filter_map(|node| operands.get(node).copied()).collect();
    }
    let (mut masks, twins) = declare_twins(draft, operands.into_values());
    let model = &mut draft.design.model;
    for (state, twin) in twins {
        let unknown = model.boolean(true);
        let first = match state.init {
            Some(init) => masks.of(model, init),
            None if draft.chosen.contains(&state.node) => model.number(model.width(twin), 0),
            None => repeated(model, unknown, model.width(twin)),
        };
        let next = masks.of(model, state.next);
        model.set_init(twin, first);
        model.set_next(twin, next);
    }
    // A test may read an earlier one.
    let (mut earlier, mut holes) = (Substitution::default(), Vec::new());
    for test in tests {
        let mask = masks.of(model, test.operand);
        let mask = earlier.apply(model, mask);
        earlier.insert(test.hole, mask);
        holes.push((test.hole, mask));
    }
    draft.substitute(holes.into_iter().collect());
}

/// Adds the twins. Returns the masks of the unknowns and states, and each state with its twin.
fn declare_twins(
    draft: &mut Draft,
    operands: impl Iterator<Item = NodeId>,
) -> (Masks, Vec<(cairn_model::State, NodeId)>) {
    let Design { model, symbols } = &mut draft.design;
    let cone: BTreeSet<NodeId> = cone::influence(model, operands).into_iter().map(|it| it.0).collect();
    let unknowns = symbols.unknowns.iter().filter(|it| is_x(it) && cone.contains(&it.node));
    // What is not modelled may be `x` or not, so it serves as its own mask.
    let unmodelled: BTreeSet<NodeId> =
        unknowns.clone().filter(|it| it.is_unmodelled).map(|it| it.node).collect();
    let unknowns: Vec<NodeId> = unknowns.map(|it| it.node).collect();
    let forgotten = model.states().iter().filter(|it| it.init.is_none() && !draft.chosen.contains(&it.node));
    let sources = forgotten.map(|state| state.node).chain(unknowns.iter().copied()).collect();
    let reached = reached(model, &cone, sources, &draft.two_state);

    let (names, always) = (symbols.names(), model.boolean(true));
    let mut masks: Vec<_> = unknowns
        .into_iter()
        .map(|it| (it, if unmodelled.contains(&it) { it } else { repeated(model, always, model.width(it)) }))
        .collect();
    let mut twins = Vec::new();
    for state in model.states().to_vec().into_iter().filter(|state| reached.contains(&state.node)) {
        let twin = model.add_state(model.sort(state.node));
        let name =
            names.get(&state.node).map_or("$x".into(), |name| format!("{}$x", name.replace("$stored", "")));
        draft.additions.push((name, twin, None));
        let domain = symbols.domains().iter().position(|domain| domain.states.contains(&state.node));
        let domain = draft.unfounded.get(&state.node).copied().unwrap_or(domain);
        draft.unfounded.extend(state.init.is_none().then_some((twin, domain)));
        draft.samples.extend(draft.samples.contains(&state.node).then_some(twin));
        masks.push((state.node, twin));
        twins.push((state, twin));
    }
    (masks.into_iter().collect(), twins)
}

/// The nodes of a cone that depend on `stack`, by some way that passes none of `known`.
fn reached(
    model: &Model,
    cone: &BTreeSet<NodeId>,
    mut stack: Vec<NodeId>,
    known: &BTreeSet<NodeId>,
) -> BTreeSet<NodeId> {
    let mut readers: BTreeMap<NodeId, Vec<NodeId>> = BTreeMap::new();
    for &node in cone {
        let state = model.as_state(node).map(|at| model.states()[at]);
        let sources = state.into_iter().flat_map(|it| it.init.into_iter().chain([it.next]));
        let needs = model.op(node).operands().chain(sources);
        needs.for_each(|need| readers.entry(need).or_default().push(node));
    }
    let mut reached = BTreeSet::new();
    while let Some(node) = stack.pop() {
        if cone.contains(&node) && !known.contains(&node) && reached.insert(node) {
            stack.extend(readers.get(&node).into_iter().flatten());
        }
    }
    reached
}
