//! The properties of `--assert` and `--cover`, which the sources do not have.

use anyhow::{Result, anyhow};
use cairn_frontend::{TargetRequest, labelled};
use cairn_model::symbols::{Check, Interface};
use cairn_model::{Design, NodeId, Substitution};
use cairn_sva::temporal::{self, Directive, Stated};

use super::revision::property;

/// The properties that the engineer typed. The text of `--cover` is one unless it is a label, or is meant as one.
pub fn texts(Design { model, symbols }: &Design, asked: &TargetRequest) -> Vec<String> {
    let Some(text) = &asked.cover else { return asked.asserted.clone() };
    let checks = symbols.assertions.iter().chain(symbols.omissions.iter().map(|it| &it.check));
    let names: Vec<&str> = checks.map(|check| check.name.as_str()).collect();
    let looks_like_label = text.trim().chars().all(|c| c.is_alphanumeric() || "_.$#*?[]".contains(c));
    let compiles = || temporal::state(text, Directive::Cover, None, &mut model.clone(), symbols).is_ok();
    let is_property = labelled(symbols, &names, text).is_empty() && (!looks_like_label || compiles());
    Vec::from_iter(is_property.then(|| text.clone()))
}

fn flag(is_cover: bool) -> &'static str {
    if is_cover { "--cover" } else { "--assert" }
}

/// The name of the typed property with this number, from 1.
pub fn name(is_cover: bool, number: usize) -> String {
    format!("{} #{number}", flag(is_cover))
}

/// Adds a typed property to the design's checks.
pub fn add(design: &mut Design, is_cover: bool, number: usize, text: &str, bound: Option<u32>) -> Result<()> {
    let (directive, flag) = (if is_cover { Directive::Cover } else { Directive::Assert }, flag(is_cover));
    let (bare, _) = property(&mut design.clone(), flag, text, directive, bound)?;
    let whole = cairn_hunt::in_full(&design.symbols, &bare);
    let compile = |design: &mut Design| {
        property(design, flag, &whole, directive, bound)
            .map_err(|error| anyhow!("{error}, with its clock and reset"))
    };
    let (older, (Stated { node, asks, .. }, bound)) = (design.model.states().len(), compile(design)?);
    let mut results = vec![node];
    if design.symbols.reset().is_some() {
        let (first, (twin, _)) = (design.model.states().len(), compile(design)?);
        results.push(with_reset_values(design, older, first, twin.node));
    }
    let Design { model, symbols } = design;

    // It counts only if it does not hang on what the registers held before reset acted.
    let hits = Vec::from_iter(results.into_iter().map(|node| if is_cover { node } else { model.not(node) }));
    let (always, bad) = (model.boolean(true), model.all(hits));
    model.bads.push(bad);
    symbols.assertions.push(Check {
        name: name(is_cover, number),
        text: Some(format!("{} property ({whole});", flag.trim_start_matches('-'))),
        guard: Some(always),
        checked: (!is_cover).then_some(asks.unwrap_or(always)),
        antecedent: asks.filter(|&asks| asks != always),
        is_cover,
        bound,
        ..Check::default()
    });
    Ok(())
}

/// The result of a monitor that sees a register's reset value in place of what it held before reset acted. The design
/// has the `older` states, and the monitor those from `first` on.
fn with_reset_values(
    Design { model, symbols }: &mut Design,
    older: usize,
    first: usize,
    result: NodeId,
) -> NodeId {
    let (Interface::Rtl { ports, .. }, Some(reset)) = (&symbols.interface, symbols.reset()) else {
        return result;
    };
    let level = model.boolean(reset.active_high);
    let mut in_reset: Substitution =
        ports.iter().filter(|it| it.name == reset.name).map(|it| (it.node, level)).collect();
    let (states, mut values) = (model.states().to_vec(), Vec::<(NodeId, NodeId)>::new());
    for state in states[..older].iter().filter(|state| state.init.is_none()) {
        let next = in_reset.apply(model, state.next);
        values.extend(model.as_const(next).map(|_| (state.node, next)));
    }
    let mut cleared: Substitution = values.into_iter().collect();
    for state in &states[first..] {
        let early = cleared.apply(model, state.next);
        let next = model.ite(reset.phase, early, state.next);
        model.set_next(state.node, next);
    }
    let early = cleared.apply(model, result);
    model.ite(reset.phase, early, result)
}
