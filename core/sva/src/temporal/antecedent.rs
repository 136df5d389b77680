//! The part of an implication that must match before it asks for anything.

use cairn_model::{Model, cone};

use super::tree::{Binary, Count, Range, Tree, Unary};
use super::{Directive, Monitor, Setting, Spec, monitor};

/// A monitor whose hit is that the antecedent matches, or the innermost one of several. `None` for another
/// kind of property, and for an antecedent that reads a local variable or may be empty.
pub fn antecedent(model: &mut Model, spec: &Spec, setting: &Setting) -> Option<Monitor> {
    let is_plain = |leaf: usize| {
        !cone::combinational(model, [setting.leaves[leaf]])
            .iter()
            .any(|node| setting.variables.contains(node))
    };
    let body = unassigned(&trigger(&spec.body)?, &is_plain)?;
    let (leaves, variables) = (setting.leaves.clone(), Vec::new());
    let setting = Setting { directive: Directive::Cover, leaves, variables, ..*setting };
    monitor(model, &Spec { body, variables: Vec::new(), ..spec.clone() }, &setting).ok()
}

/// As a sequence.
fn trigger(tree: &Tree) -> Option<Tree> {
    let delay = |first: Tree, range, then| Tree::Binary(Binary::Delay(range), first.into(), Box::new(then));
    let (first, cycles, then) = match tree {
        Tree::Binary(Binary::Suffix { is_next }, first, then) => {
            (Tree::clone(first), u32::from(*is_next), then)
        }
        Tree::If(condition, then, None) => (Tree::Condition(*condition), 0, then),
        Tree::Binary(Binary::Implies, first, _) if first.is_sequence() => return Some(Tree::clone(first)),
        Tree::Unary(Unary::Always(range), inner) => return Some(delay(Tree::True, *range, trigger(inner)?)),
        _ => return None,
    };
    Some(match trigger(then) {
        Some(inner) => delay(first, Range::exactly(Count::Fixed(cycles)), inner),
        None => first,
    })
}

/// The same sequence with no assignments, if all its conditions are plain.
fn unassigned(tree: &Tree, is_plain: &impl Fn(usize) -> bool) -> Option<Tree> {
    let part = |tree| unassigned(tree, is_plain).map(Box::new);
    match tree {
        Tree::True => Some(Tree::True),
        Tree::Condition(leaf) => is_plain(*leaf).then(|| tree.clone()),
        Tree::Unary(Unary::Assign(_), inner) => unassigned(inner, is_plain),
        Tree::Unary(op, inner) => Some(Tree::Unary(op.clone(), part(inner)?)),
        Tree::Binary(op, a, b) => Some(Tree::Binary(*op, part(a)?, part(b)?)),
        Tree::If(..) => None,
    }
}
