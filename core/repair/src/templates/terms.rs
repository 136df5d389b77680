//! Candidates that add a term to a condition or to a value.

use cairn_model::symbols::Type;
use cairn_model::syntax::{Item, Kind};
use cairn_syntax::precedence;

use super::relevance::SUSPECTED;
use super::scope::{Operand, Usable};
use super::site::Fit;
use super::{Offers, Site, Switch, Wrap, by_rank};

/// The most terms for a condition and for a value, on a suspect's line and elsewhere.
const MOST_BITS: (usize, usize) = (120, 40);
const MOST_WORDS: (usize, usize) = (12, 4);

/// The operands of one bit that a site gets, each with its cost.
pub fn bits<'u, 's>(site: &Site, operands: &'u [Usable<'s>]) -> impl Iterator<Item = (f64, &'u Usable<'s>)> {
    let most = if site.cost <= SUSPECTED { MOST_BITS.0 } else { MOST_BITS.1 };
    let bits = operands.iter().filter(|it| matches!(it.0.ty, Type::Vector { .. }) && it.0.ty.width() == 1);
    bits.take(most)
        .enumerate()
        .map(|(rank, it)| (0.8 * by_rank(rank) + if it.0.is_compound { 0.6 } else { 0.0 }, it))
}

/// An operand as a term, after a sign that may be empty.
pub fn term(sign: &str, operand: &Operand) -> String {
    if operand.is_compound { format!("{sign}({})", operand.text) } else { format!("{sign}{}", operand.text) }
}

pub fn offer<'s>(site: &Site<'s>, root: Item<'s>, operands: &[Usable<'s>], offers: &mut Offers) {
    if site.is_constant || site.target() == Some(root) {
        return;
    }
    for item in root.descendants().filter(|&it| !it.is_from_macro && it.kind != Kind::Parentheses) {
        let parent = item.parent().expect("it is in a statement");
        if site.fixed_around(item).is_some() || parent.kind == Kind::Unary {
            continue;
        } else if site.is_condition(item) {
            offer_for_condition(site, item, operands, offers);
        } else if site.statement.value() == Some(item)
            || matches!(parent.kind, Kind::Parentheses | Kind::Conditional)
        {
            offer_for_value(site, item, operands, offers);
        }
    }
}

/// Whether an expression is in parentheses that hold no operator, as if one had been lost.
fn is_left_alone(item: Item) -> bool {
    !matches!(item.kind, Kind::Binary | Kind::Conditional)
        && item.parent().is_some_and(|it| it.kind == Kind::Parentheses)
}

fn offer_for_condition<'s>(site: &Site<'s>, item: Item<'s>, operands: &[Usable<'s>], offers: &mut Offers) {
    let (module, parent) = (site.scope.module, item.parent().expect("it is in a statement"));
    let operator = |it: Item<'s>| (it.kind == Kind::Binary).then_some(&*it.node().text);
    let is_bitwise = [item, parent].into_iter().filter_map(operator).any(|it| it == "&" || it == "|")
        && module.width(item) == Some(1);
    let (joins, not) = if is_bitwise { (["&", "|"], "~") } else { (["&&", "||"], "!") };
    let depth = match parent.kind {
        _ if is_left_alone(item) => -0.7,
        Kind::Binary => 1.2,
        Kind::Parentheses | Kind::Conditional => 0.4,
        _ => 0.0,
    };
    let own = Vec::from_iter(item.descendants().map(|it| module.source(it)));
    for (is_or, join) in [false, true].into_iter().zip(joins).filter(|it| operator(parent) != Some(it.1)) {
        let cost = site.cost + 2.8 + depth + if is_or && operator(item) != Some(join) { 0.5 } else { 0.0 };
        for (more, (operand, reads)) in bits(site, operands).filter(|it| !own.contains(&&*it.1.0.text)) {
            for is_negated in [false, true] {
                let text = joined(site, item, join, &term(if is_negated { not } else { "" }, operand));
                let switch = Switch { is_or, is_negated, ..site.switch(item, Wrap::Term, term("", operand)) };
                offers.add(
                    "missing-term",
                    cost + more,
                    vec![site.with_switch(item.span(), text, Some(switch), reads)],
                );
            }
        }
    }
}

fn offer_for_value<'s>(
    site: &Site<'s>,
    item: Item<'s>,
    operands: &[Usable<'s>],
    offers: &mut Offers,
) -> Option<()> {
    let module = site.scope.module;
    let ty = module.type_of(item).or_else(|| module.type_of(site.target()?));
    let ty = ty.filter(|it| matches!(it, Type::Vector { .. }) && site.scope.reads_signals(item))?;
    let most = if site.cost <= SUSPECTED || is_left_alone(item) { MOST_WORDS.0 } else { MOST_WORDS.1 };
    let cost = site.cost + if is_left_alone(item) { 2.5 } else { 4.2 };
    let vectors = || {
        operands
            .iter()
            .filter(|it| matches!(it.0.ty, Type::Vector { .. }) && it.0.text != module.source(item))
    };
    let words = vectors()
        .filter(|it| it.0.ty.width() == ty.width())
        .map(|it| (it, &["+", "-", "&", "|", "^", "& ~"][..]));
    let narrower = vectors().filter(|it| it.0.ty.width() < ty.width()).map(|it| (it, &["+", "-"][..]));
    for (rank, ((operand, reads), joins)) in
        words.take(most).enumerate().chain(narrower.take(most).enumerate())
    {
        for (join, sign) in joins.iter().map(|it| it.split_once(' ').unwrap_or((it, ""))) {
            let change = site.replace(item, joined(site, item, join, &term(sign, operand)), Fit::Any, reads);
            offers.add("missing-term", cost + by_rank(rank), vec![change]);
        }
    }
    Some(())
}

/// An expression with one more term, and the parentheses that it then needs.
fn joined(site: &Site, item: Item, join: &str, term: &str) -> String {
    let level = |it: Item| match it.kind {
        Kind::Binary => precedence(&it.text),
        Kind::Conditional => precedence("?"),
        _ => None,
    };
    let (old, own) = (site.scope.module.source(item), precedence(join));
    let text = match level(item).is_some_and(|it| Some(it) < own) {
        true => format!("({old}) {join} {term}"),
        false => format!("{old} {join} {term}"),
    };
    let is_mixed = item.parent().is_some_and(|it| it.kind == Kind::Binary);
    if is_mixed { format!("({text})") } else { text }
}
