//! When a property asks for anything: the part of an implication that must match first.

use cairn_model::{Model, Substitution, cone};

use super::tree::{Binary, Tree, Unary};
use super::{Directive, Monitor, Result, Setting, Spec, monitor};

pub enum Antecedent {
    /// The consequent is constant. So the property is always true, or claims just that its antecedent never matches.
    Needless,
    /// Every attempt asks for something at once.
    Absent,
    /// A monitor whose hit is that a consequent starts, and is not disabled. Of nested ones, the innermost counts.
    Watched(Monitor),
}

pub fn antecedent(model: &mut Model, spec: &Spec, setting: &Setting) -> Result<Antecedent> {
    if asks_for_constants(&spec.body, &|leaf| model.as_const(setting.leaves[leaf]).is_some()) {
        return Ok(Antecedent::Needless);
    }
    let Some(body) = trigger(&spec.body) else { return Ok(Antecedent::Absent) };
    let is_plain = |leaf: usize| {
        let read = cone::combinational(model, [setting.leaves[leaf]]);
        !read.iter().any(|node| setting.variables.contains(node))
    };
    let (mut spec, mut leaves, mut variables) = (spec.clone(), setting.leaves.clone(), Vec::new());
    if setting.variables.is_empty() || all_conditions(&body, &is_plain) {
        (spec.body, spec.variables) = (unassigned(&body), Vec::new());
    } else {
        // It follows attempts of its own, and so needs its own copy of each local variable.
        variables.extend(setting.variables.iter().map(|&it| model.add_cleared_state(model.sort(it))));
        let mut copies: Substitution = setting.variables.iter().copied().zip(variables.clone()).collect();
        leaves.iter_mut().for_each(|leaf| *leaf = copies.apply(model, *leaf));
        spec.body = body;
    }
    let setting =
        Setting { directive: Directive::Assert, leaves, variables, ticks: setting.ticks.clone(), ..*setting };
    monitor(model, &spec, &setting).map(Antecedent::Watched)
}

/// A property that fails where this one starts to ask for something. `None` if it does so at once.
fn trigger(tree: &Tree) -> Option<Tree> {
    let part = |tree: &Tree| Box::new(trigger(tree).unwrap_or(Tree::Unary(Unary::Not, Tree::True.into())));
    match tree {
        _ if !tree.has_implication() => None,
        Tree::Binary(op @ (Binary::Suffix { .. } | Binary::Implies), first, then) => {
            Some(Tree::Binary(*op, first.clone(), part(then)))
        }
        Tree::If(condition, then, otherwise) => {
            Some(Tree::If(*condition, part(then), otherwise.as_deref().map(part)))
        }
        Tree::Unary(op @ Unary::Always(..), inner) => Some(Tree::Unary(op.clone(), part(inner))),
        &Tree::Unary(Unary::Abort { leaf, is_synchronous, .. }, ref inner) => {
            Some(Tree::Unary(Unary::Abort { leaf, accepts: true, is_synchronous }, part(inner)))
        }
        Tree::Binary(Binary::And | Binary::Or, a, b) => Some(Tree::Binary(Binary::And, part(a), part(b))),
        Tree::Binary(Binary::Until { overlaps, clock, .. }, held, end) if end.is_sequence() => {
            let weak = Binary::Until { is_strong: false, overlaps: *overlaps, clock: *clock };
            Some(Tree::Binary(weak, part(held), end.clone()))
        }
        _ => None,
    }
}

fn asks_for_constants(tree: &Tree, is_constant: &dyn Fn(usize) -> bool) -> bool {
    let asks = |tree: &Tree| asks_for_constants(tree, is_constant);
    match tree {
        Tree::Binary(Binary::Suffix { .. } | Binary::Implies, _, then) => asks(then),
        Tree::If(_, then, otherwise) => asks(then) && otherwise.as_deref().is_none_or(asks),
        Tree::Unary(Unary::Always(..) | Unary::Abort { accepts: true, .. }, inner) => asks(inner),
        Tree::Binary(Binary::And, a, b) => asks(a) && asks(b),
        _ => all_conditions(tree, is_constant),
    }
}

fn all_conditions(tree: &Tree, test: &dyn Fn(usize) -> bool) -> bool {
    let all = |tree: &Tree| all_conditions(tree, test);
    match tree {
        Tree::True | Tree::Tick(_) => true,
        Tree::Unary(Unary::Abort { leaf, .. }, inner) => test(*leaf) && all(inner),
        Tree::Condition(leaf) => test(*leaf),
        Tree::Unary(_, inner) => all(inner),
        Tree::Binary(_, a, b) => all(a) && all(b),
        Tree::If(leaf, then, otherwise) => test(*leaf) && all(then) && otherwise.as_deref().is_none_or(all),
    }
}

/// A copy of a property with no assignments to local variables.
fn unassigned(tree: &Tree) -> Tree {
    let part = |tree: &Tree| Box::new(unassigned(tree));
    match tree {
        Tree::True | Tree::Tick(_) | Tree::Condition(_) => tree.clone(),
        Tree::Unary(Unary::Assign(_), inner) => unassigned(inner),
        Tree::Unary(op, inner) => Tree::Unary(op.clone(), part(inner)),
        Tree::Binary(op, a, b) => Tree::Binary(*op, part(a), part(b)),
        Tree::If(leaf, then, otherwise) => Tree::If(*leaf, part(then), otherwise.as_deref().map(part)),
    }
}
