//! The branches of the sources, and how likely each is to lack an assignment to a variable.

use cairn_sdk::model::syntax::{Item, Kind};
use cairn_sdk::model::{BinaryOp, Model, NodeId, Op, UnaryOp};

/// The costs of a reset's branch, of one that is empty, of one with a variable that is elsewhere assigned along with
/// the missing one, and for each factor of e in its assignments.
pub const RESET: f64 = -3.0;
const EMPTY: f64 = -3.0;
const ALONG: f64 = -1.0;
const LONG: f64 = -0.3;

/// The arms of a choice that an `if` or a `case` makes, each with its statement. `label` is the line of a case's label.
pub fn arms(item: Item<'static>, label: Option<u32>) -> Vec<(usize, Item<'static>)> {
    match item.kind {
        Kind::If => {
            item.children().skip(1).enumerate().filter(|(arm, it)| *arm == 0 || it.kind != Kind::If).collect()
        }
        Kind::Case => {
            let branch = item.children().find(|it| it.kind == Kind::Branch && Some(it.first_line) == label);
            Vec::from_iter(branch.and_then(|it| it.children().last()).map(|it| (0, it)))
        }
        _ => Vec::new(),
    }
}

/// Whether a bit is 1 whenever a signal has a level, as far as one operator shows.
pub fn follows(model: &Model, bit: NodeId, signal: NodeId, level: bool) -> bool {
    let is_inverse = |a, b| *model.op(a) == Op::Unary(UnaryOp::Not, b);
    let is_active = |it| if level { it == signal } else { is_inverse(it, signal) || is_inverse(signal, it) };
    is_active(bit) || matches!(*model.op(bit), Op::Binary(BinaryOp::Or, a, b) if is_active(a) || is_active(b))
}

pub fn is_empty(branch: Item) -> bool {
    branch.kind != Kind::Assignment && branch.size == 0
}

/// The names that a branch assigns in its own statements.
pub fn assigned(branch: Item<'static>) -> Vec<Item<'static>> {
    let statements = if branch.kind == Kind::Block { branch.children().collect() } else { vec![branch] };
    statements.into_iter().flat_map(Item::targets).collect()
}

/// The cost of a branch lacking an assignment to a variable, which has `own` assignments. It is `None` if another
/// process assigns the variable, or the branch itself does.
pub fn cost(branch: Item<'static>, variable: &str, own: &[Item<'static>]) -> Option<f64> {
    let (process, targets) = (branch.within(Kind::Process), assigned(branch));
    let is_whole = |it: &Item| it.parent().is_some_and(|it| !matches!(it.kind, Kind::Select | Kind::Field));
    let is_foreign = !own.is_empty() && own.iter().all(|it| it.within(Kind::Process) != process);
    if is_foreign || targets.iter().any(|it| it.text == variable && is_whole(it)) {
        return None;
    }
    let mut others =
        own.iter().filter_map(|it| it.parent().filter(|it| it.kind == Kind::Block)).flat_map(assigned);
    let is_along = others.any(|other| targets.iter().any(|it| it.text == other.text));
    Some(
        f64::from(is_empty(branch)) * EMPTY
            + f64::from(is_along) * ALONG
            + LONG * (targets.len() as f64).ln_1p(),
    )
}
