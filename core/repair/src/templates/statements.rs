//! Candidates that add, guard or remove an assignment.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use cairn_model::symbols::Type;
use cairn_model::syntax::{Item, Kind};

use super::relevance::SUSPECTED;
use super::scope::{Operand, Usable};
use super::site::{Fit, asynchronous_reset};
use super::terms::{bits, term};
use super::{Change, Offers, Reads, Scope, Site, Switch, Wrap, by_rank, is_plain};
use crate::sources::{assigned, flat, is_clocked, mentions};

/// The most assignments that are tried in one branch, on a suspect's line and elsewhere.
const MOST_MISSING: (usize, usize) = (150, 50);
const LIKE_NAMED: usize = 4;

/// An assignment that a branch may lack.
struct Missing<'s> {
    cost: f64,
    text: String,
    targets: Vec<&'s str>,
    reads: Vec<&'s str>,
}

pub fn offer_for_assignment<'s>(site: &Site<'s>, operands: &[Usable<'s>], offers: &mut Offers) {
    let (scope, statement) = (site.scope, site.statement);
    if !site.is_procedural() || site.is_constant {
        return;
    }
    let old = scope.module.source(statement);
    let swaps = [("++", "--"), ("--", "++"), ("+=", "-="), ("-=", "+="), ("|=", "&="), ("&=", "|=")];
    if let Some((own, other)) = swaps.iter().find(|it| it.0 == statement.text) {
        offers.add(
            "operator",
            site.cost + 1.0,
            vec![site.replace(statement, old.replacen(own, other, 1), Fit::Any, &Reads::default())],
        );
    }
    let has_default = |name: &&str| scope.has_default(name, statement, statement.start);
    if !is_clocked(statement) && !assigned(statement).iter().all(has_default) {
        return;
    }
    let is_in_block = statement.parent().is_some_and(|it| it.kind == Kind::Block);
    let removal = site.switch(statement, Wrap::Statement, ";".into());
    let (span, rest) =
        if is_in_block { (with_its_line(scope, statement), "") } else { (statement.span(), ";") };
    offers.add(
        "extra-assignment",
        site.cost + 3.5,
        vec![site.with_switch(span, rest.into(), Some(removal), &Reads::default())],
    );
    for (cost, (operand, reads)) in bits(site, operands) {
        for is_negated in [false, true] {
            let guarded =
                format!("if ({}) {old}", if is_negated { term("!", operand) } else { operand.text.clone() });
            let text = if is_in_block { guarded } else { format!("begin {guarded} end") };
            let switch = Switch { is_negated, ..site.switch(statement, Wrap::Guard, term("", operand)) };
            offers.add(
                "guard",
                site.cost + 4.0 + cost,
                vec![site.with_switch(statement.span(), text, Some(switch), reads)],
            );
        }
    }
}

/// Offers the assignments that each branch of a statement may lack.
pub fn offer_missing<'s>(site: &Site<'s>, operands: &[Usable<'s>], offers: &mut Offers) {
    let (scope, statement) = (site.scope, site.statement);
    let reset = asynchronous_reset(statement);
    let bodies = match statement.kind {
        _ if statement.within(Kind::Process).is_none() => Vec::new(),
        Kind::If => statement
            .children()
            .skip(1)
            .filter(|it| it.kind != Kind::If || statement.child(1) == Some(*it))
            .collect(),
        Kind::Process if reset.is_some() => Vec::new(),
        Kind::Process | Kind::Branch | Kind::Loop => Vec::from_iter(statement.children().last()),
        _ => Vec::new(),
    };
    for body in bodies.into_iter().filter(|&it| scope.is_open(it)) {
        let mut missing = missing(scope, body, operands);
        missing.sort_by(|a, b| a.cost.total_cmp(&b.cost));
        let is_in_reset = reset.and_then(|it| it.child(1)).is_some_and(|it| it.contains(body));
        missing.retain(|it| !is_in_reset || !it.reads.iter().any(|name| scope.is_signal(name)));
        let most = if site.cost <= SUSPECTED { MOST_MISSING.0 } else { MOST_MISSING.1 };
        for it in missing.into_iter().take(most) {
            if let Some(mut change) = insertion(site, body, &it) {
                // A switch would make a register or a latch of a variable that nothing drives.
                let is_driven = it.targets.iter().all(|name| scope.assignments.contains_key(name));
                change.switch = change.switch.filter(|_| is_driven && !is_in_reset);
                offers.add("missing-assignment", it.cost, vec![change]);
            }
        }
    }
}

/// The assignments that a branch does not have, to what its process assigns elsewhere and to what nothing assigns.
fn missing<'s>(scope: &Scope<'s>, body: Item<'s>, operands: &[Usable<'s>]) -> Vec<Missing<'s>> {
    let (module, parent) = (scope.module, body.parent().expect("it is a branch"));
    let process = body.within(Kind::Process).expect("it is in one");
    let key = |it: Item| module.source(it).replace(char::is_whitespace, "");
    let mut by_target: BTreeMap<String, Vec<Item>> = BTreeMap::new();
    for item in process.descendants().filter(|&it| {
        it.kind == Kind::Assignment && it.value().is_some() && scope.is_open(it) && is_plain(module, it)
    }) {
        by_target.entry(item.child(0).map(key).unwrap_or_default()).or_default().push(item);
    }
    let choice = if parent.kind == Kind::Branch { parent.parent().unwrap_or(parent) } else { parent };
    let is_empty = body.children().next().is_none() && body.kind != Kind::Assignment;
    let lines =
        parent.first_line.max(body.first_line.saturating_sub(1)).min(body.first_line)..=body.first_line;
    let place_cost = |targets: &[&'s str]| {
        let cost =
            scope.relevance.cost(module.path, lines.clone(), &scope.flow.numbers(scope.place, targets))?;
        Some(cost + if is_empty { 0.0 } else { 1.5 })
    };
    let mut found = Vec::new();
    for others in by_target
        .values()
        .filter(|all| all.iter().all(|&it| it != body && it.parent() != Some(body) || body.kind == Kind::If))
    {
        let (first, targets) = (others[0], assigned(others[0]));
        let (Some(target), Some(cost)) = (first.child(0), place_cost(&targets)) else { continue };
        let cost = cost + if others.iter().any(|&it| choice.contains(it)) { 0.7 } else { 1.7 };
        let (operator, name) = (if first.text == "<=" { "<=" } else { "=" }, flat(module.source(target)));
        let indices = Vec::from_iter(mentions(target).into_iter().filter(|it| !targets.contains(it)));
        for (rank, (value, mut reads)) in values(scope, target, others, operands).into_iter().enumerate() {
            reads.extend(&indices);
            let text = format!("{name} {operator} {value};");
            found.push(Missing { cost: cost + 0.8 * by_rank(rank), text, targets: targets.clone(), reads });
        }
    }
    for (operand, _) in
        operands.iter().filter(|it| it.0.text == it.0.names[0] && is_undriven(scope, it.0.names[0]))
    {
        let (name, operator) = (operand.names[0], if is_clocked(body) { "<=" } else { "=" });
        let Some(cost) = place_cost(&[name]) else { continue };
        let depth = 0.5 * body.conditions().len() as f64;
        found.extend(like_named(name, &operand.ty, operands).into_iter().enumerate().map(
            |(rank, (value, reads))| Missing {
                cost: cost + depth + by_rank(rank),
                text: format!("{name} {operator} {value};"),
                targets: vec![name],
                reads,
            },
        ));
    }
    found.retain(|it| {
        it.reads.iter().chain(&it.targets).all(|name| scope.is_visible(name, body))
            && it.targets.iter().all(|name| scope.is_signal(name))
    });
    found
}

fn is_undriven(scope: &Scope, name: &str) -> bool {
    let number = scope.flow.numbers(scope.place, &[name]);
    let is_input = scope.module.ports.iter().any(|port| port.name == name && port.is_input);
    let is_connected =
        number.iter().flat_map(|&it| &scope.flow.reads[it]).any(|&it| scope.flow.names[it].0 != scope.place);
    !scope.assignments.contains_key(name) && !is_input && !is_connected
}

/// The values that a target may lack, the likeliest first, each with the names that it reads.
fn values<'s>(
    scope: &Scope<'s>,
    target: Item<'s>,
    others: &[Item<'s>],
    operands: &[Usable<'s>],
) -> Vec<(String, Vec<&'s str>)> {
    let (module, own) = (scope.module, mentions(target));
    let (name, ty) = (flat(module.source(target)), module.type_of(target));
    let constants = match &ty {
        Some(Type::Enum { members, .. }) => members.iter().map(|it| scope.spelling(it)).collect(),
        Some(ty) if ty.width() == 1 => vec!["1'b0".to_string(), "1'b1".into()],
        Some(Type::Array { packed: false, .. }) => Vec::new(),
        _ => vec![if module.path.ends_with(".v") { "0" } else { "'0" }.to_string()],
    };
    let plain = others.iter().filter(|it| ["=", "<="].contains(&&*it.text)).filter_map(|it| it.value());
    let mut written = Vec::from_iter(plain.map(|it| (flat(module.source(it)), mentions(it))));
    let alike =
        ty.as_ref().zip(own.first()).map(|(ty, name)| like_named(name, ty, operands)).unwrap_or_default();
    let is_counter = ty.as_ref().is_some_and(|it| matches!(it, Type::Vector { .. }) && it.width() > 1);
    // The value of the next cycle is often counted from a register of a like name.
    let bases = if is_clocked(target) { vec![(name, own)] } else { alike.iter().take(1).cloned().collect() };
    let steps = bases
        .iter()
        .filter(|_| is_counter)
        .flat_map(|(base, reads)| ["+", "-"].map(|it| (format!("{base} {it} 1'b1"), reads.clone())));
    let mut values = Vec::from_iter(constants.into_iter().map(|it| (it, Vec::new())));
    written.splice(0..0, alike.iter().take(1).cloned());
    values.splice(values.len().min(2)..values.len().min(2), written);
    values.extend(steps.chain(alike.iter().cloned()));
    let mut seen = BTreeSet::new();
    values.retain(|it| seen.insert(it.0.clone()));
    values
}

/// The operands of a type whose names are most like a name.
fn like_named<'s>(name: &str, ty: &Type, operands: &[Usable<'s>]) -> Vec<(String, Vec<&'s str>)> {
    let mut alike = Vec::from_iter(
        operands.iter().map(|it| it.0).filter(|it| it.ty == *ty && !it.is_compound && it.names[0] != name),
    );
    let likeness = |it: &Operand| strsim::normalized_levenshtein(name, it.names[0]);
    alike.sort_by_cached_key(|it| -(100.0 * likeness(it)) as i32);
    alike.into_iter().take(LIKE_NAMED).map(|it| (it.text.clone(), it.names.clone())).collect()
}

/// Puts an assignment into a branch: first if the branch overrides or reads it, and otherwise last.
fn insertion<'s>(site: &Site<'s>, body: Item<'s>, missing: &Missing<'s>) -> Option<Change> {
    let (scope, source, new) = (site.scope, site.scope.module.text, &missing.text);
    let is_first = body.descendants().any(|it| it.kind == Kind::Name && missing.targets.contains(&&*it.text));
    let mut names = Vec::from_iter(body.conditions().into_iter().flat_map(mentions));
    names.extend(&missing.reads);
    let statements =
        Vec::from_iter(body.children().filter(|it| !matches!(it.kind, Kind::Declaration | Kind::Parameter)));
    let neighbour =
        if is_first { statements.first() } else { statements.last() }.filter(|it| !it.is_from_macro);
    let (span, text) = match (body.kind, neighbour) {
        (Kind::Block, Some(&neighbour)) => {
            let (line, (start, end)) =
                (with_its_line(scope, neighbour), (neighbour.start as usize, neighbour.end as usize));
            let margin = &source[line.start..start];
            match (line == neighbour.span(), is_first) {
                (true, true) => (start..start, format!("{new} ")),
                (true, false) => (end..end, format!(" {new}")),
                (false, true) => (line.start..line.start, format!("{margin}{new}\n")),
                (false, false) => (line.end..line.end, format!("{margin}{new}\n")),
            }
        }
        (Kind::Block, None) => {
            let end = body.start as usize
                + scope.module.source(body).rfind("end").filter(|_| statements.is_empty())?;
            let margin = &source[source[..end].rfind('\n').map_or(0, |it| it + 1)..end];
            (
                end..end,
                if margin.trim().is_empty() { format!("  {new}\n{margin}") } else { format!("{new} ") },
            )
        }
        _ if scope.module.source(body) == ";" => (body.span(), new.clone()),
        _ if is_first => (body.span(), format!("begin {new} {} end", scope.module.source(body))),
        _ => (body.span(), format!("begin {} {new} end", scope.module.source(body))),
    };
    let switch = site.switch(body, if is_first { Wrap::Before } else { Wrap::After }, new.clone());
    let mut reads = scope.reads_at_once(&names, body, if is_first { body.start } else { body.end })?;
    let choices = body.ancestors().filter_map(|it| scope.flow.choice(scope.place, it));
    reads.settled.extend(choices.filter(|_| !is_clocked(body)));
    let change = site.with_switch(span, text, Some(switch), &reads);
    Some(Change { targets: scope.flow.numbers(scope.place, &missing.targets).into(), ..change })
}

/// The whole lines of a statement if it has them to itself, and otherwise just its own bytes.
fn with_its_line(scope: &Scope, statement: Item) -> Range<usize> {
    let (text, span) = (scope.module.text, statement.span());
    let start = text[..span.start].rfind('\n').map_or(0, |it| it + 1);
    let end = text[span.end..].find('\n').map_or(text.len(), |it| span.end + it + 1);
    let rest = text[span.end..end].trim();
    if text[start..span.start].trim().is_empty() && (rest.is_empty() || rest.starts_with("//")) {
        start..end
    } else {
        span
    }
}
