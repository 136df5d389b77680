//! Tells the design from the harness that stands around it.

use std::collections::BTreeSet;

use cairn_model::syntax::{Item, Kind};

use super::{Flow, Module};

/// What verification engineers call the instance of the design.
const UNDER_TEST: [&str; 3] = ["dut", "duv", "uut"];

/// The modules that a module instantiates, other than by `bind`, each with the instance.
pub fn children<'s>(modules: &[Module<'s>], parent: usize) -> Vec<(usize, Item<'s>)> {
    let instances = modules[parent].items(Kind::Instance).filter(|it| it.within(Kind::Bind).is_none());
    let module =
        |instance: Item| modules.iter().position(|it| instance.parent().is_some_and(|of| of.text == it.name));
    instances.filter_map(|instance| Some((module(instance)?, instance))).collect()
}

/// Some modules with all that are in them, as far as `enters` allows.
pub fn below(modules: &[Module], mut open: Vec<usize>, enters: impl Fn(usize) -> bool) -> BTreeSet<usize> {
    let mut found = BTreeSet::new();
    while let Some(module) = open.pop() {
        if enters(module) && found.insert(module) {
            open.extend(children(modules, module).into_iter().map(|it| it.0));
        }
    }
    found
}

/// The outermost modules of the design.
///
/// A top with outputs is the design, unless it has an instance that is named as the one under test, or has checks and
/// less code than its instances. In a harness with no outputs and no such name, the design is
/// the largest module with outputs, and those without checks that drive it or that it drives.
pub fn roots(modules: &[Module], flow: &Flow, top: usize) -> Vec<usize> {
    let harness = below(modules, vec![top], |it| it == top || !modules[it].has_outputs());
    let mut parts: Vec<_> = harness.iter().flat_map(|&it| children(modules, it)).collect();
    parts.retain(|it| modules[it.0].has_outputs());
    let words = |instance: Item| {
        Vec::from_iter(
            instance
                .text
                .to_lowercase()
                .split(|c: char| !c.is_alphabetic())
                .filter(|it| it.len() > 1)
                .map(String::from),
        )
    };
    let mut named = Vec::from_iter(parts.iter().map(|it| (words(it.1), it.0)));
    named.retain(|(words, _)| words.iter().any(|word| UNDER_TEST.contains(&word.as_str())));
    // Beside a plain `dut`, a `dut_model` or a `dut_monitor` is something else.
    let fewest = named.iter().map(|it| it.0.len()).min();
    let whole = |part: usize| below(modules, vec![part], |_| true).into_iter().map(|it| &modules[it]);
    let assignments = |module: &Module| module.items(Kind::Assignment).count();
    let inner: usize = parts.iter().flat_map(|it| whole(it.0)).map(assignments).sum();
    if fewest.is_some() {
        return named.into_iter().filter(|it| fewest != Some(1) || it.0.len() == 1).map(|it| it.1).collect();
    } else if modules[top].has_outputs() {
        let is_wrapper =
            modules[top].items(Kind::Check).next().is_some() && inner >= assignments(&modules[top]).max(1);
        return if is_wrapper { parts.iter().map(|it| it.0).collect() } else { vec![top] };
    }
    let has_checks = |part: usize| whole(part).any(|it| it.items(Kind::Check).next().is_some());
    let is_apart = |part: usize| modules[part].file != modules[top].file;
    let rank = |part: usize| (is_apart(part), whole(part).map(|it| it.unit.size).sum::<u32>());
    let Some(main) = parts.iter().map(|it| it.0).max_by_key(|&it| rank(it)) else { return Vec::new() };
    let reads = |reader: usize, other: usize| {
        let ports = Vec::from_iter(modules[reader].ports.iter().map(|port| port.name));
        flow.cone(flow.numbers(reader, &ports), |_| true).keys().any(|&it| flow.names[it].0 == other)
    };
    let is_beside = |part: usize| {
        (reads(main, part) || reads(part, main)) && !has_checks(part) && is_apart(part) == is_apart(main)
    };
    parts.iter().map(|it| it.0).filter(|&part| part == main || is_beside(part)).collect()
}
