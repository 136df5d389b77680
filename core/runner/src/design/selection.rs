//! Resolves the engineer's labels to the names of the target, the waivers and the skipped assumptions.

use anyhow::{Result, bail, ensure};
use cairn_frontend::{Depth, Script, labelled};
use cairn_hunt::words::omission;
use cairn_hunt::{TargetSelection, Vacuity};
use cairn_kernel::MAX_DEPTH;
use cairn_model::Design;
use cairn_model::symbols::{Check, Omission, Symbols};

use super::typed;
use crate::checking::revision::unskipped;

/// How many names a message about an unknown one lists.
const LISTED: usize = 12;

/// Resolves the names of the target, and the target selection that goes with them.
pub fn resolve(
    design: &Design,
    asked: &cairn_frontend::TargetRequest,
    script: Option<&Script>,
) -> Result<(Vec<String>, TargetSelection)> {
    let (symbols, typed) = (&design.symbols, typed::texts(design, asked));
    let is_for_covers = asked.cover.is_some() || asked.is_for_covers && asked.assertion.is_none();
    let label = if is_for_covers {
        asked.cover.as_ref().filter(|_| typed.is_empty())
    } else {
        asked.assertion.as_ref()
    };
    let omitted =
        |is_assumption| symbols.omissions.iter().filter(move |it| it.is_assumption == is_assumption);
    let checks: Vec<&Check> = symbols.assertions.iter().chain(omitted(false).map(|it| &it.check)).collect();
    let assumptions: Vec<&Check> =
        symbols.assumptions.iter().chain(omitted(true).map(|it| &it.check)).collect();
    let skipped = all_meant(symbols, &assumptions, "assumption", &asked.skipped)?;
    let mut waived = all_meant(symbols, &checks, "assertion or cover", &asked.waived)?;

    let (own, others): (Vec<&Check>, Vec<&Check>) =
        checks.iter().partition(|it| it.is_cover == is_for_covers);
    let [(kind, _), (other, flag)] = match is_for_covers {
        true => [("cover", ""), ("assertion", "--assertion")],
        false => [("assertion", ""), ("cover", "--cover")],
    };
    let mut names = match label {
        Some(label) => meant(symbols, &own, kind, label).or_else(|unknown| {
            match meant(symbols, &others, other, label) {
                Ok(_) => bail!("`{}` is no {kind}; give it to {flag}", label.trim()),
                Err(_) => Err(unknown),
            }
        })?,
        None if !typed.is_empty() => Vec::new(),
        None if own.is_empty() && !others.is_empty() && !is_for_covers => {
            bail!(
                "the design has no assertion, only covers; hunt for those with --covers or --cover LABEL, or give --assert PROPERTY"
            )
        }
        None if own.is_empty() => bail!(
            "the design has no {kind}, so there is nothing to hunt for; give one with --assert PROPERTY or --cover PROPERTY"
        ),
        None => own.iter().map(|check| check.name.clone()).collect(),
    };
    let has_cover_assert = is_for_covers && script.is_some_and(|script| script.has_cover_assert);
    let on_the_way = others.iter().filter(|_| has_cover_assert).map(|check| check.name.clone());
    let on_the_way: Vec<String> = on_the_way.collect();
    // To name a waived check is to ask for it after all.
    let is_asked_for = label.is_some() && names.iter().all(|name| waived.contains(name));
    waived.retain(|name| names.contains(name) && !is_asked_for || on_the_way.contains(name));
    names.retain(|name| !waived.contains(name));
    ensure!(
        names.len() + typed.len() > 0,
        "every {kind} of the target is waived, so there is nothing to hunt for"
    );

    let is_modelled =
        |name: &String| symbols.assertions.iter().any(|it| it.name == *name && it.is_cover == is_for_covers);
    let (mut target, missing): (Vec<String>, Vec<String>) = names.into_iter().partition(is_modelled);
    target.extend((1..=typed.len()).map(|number| typed::name(is_for_covers, number)));
    let is_missed = |it: &&Omission| missing.contains(&it.check.name) && (!it.is_wanted || target.is_empty());
    let mut unmodelled: Vec<String> =
        omitted(false).filter(is_missed).map(|it| it.check.name.clone()).collect();
    let mut troubles = Vec::new();
    if target.is_empty() || label.is_some() && !unmodelled.is_empty() {
        troubles
            .push(format!("cannot hunt for `{}`, which the model does not have", unmodelled.join("`, `")));
    }
    troubles.extend(unskipped(symbols, &skipped));
    if !troubles.is_empty() {
        let list: String = symbols.omissions.iter().map(|it| format!("\n  {}", omission(it))).collect();
        bail!("{}{list}", troubles.join(", and "));
    }
    let is_for_all = asked.is_for_all || is_for_covers && asked.cover.is_none();
    let (lost, on_the_way): (Vec<String>, _) = on_the_way
        .into_iter()
        .filter(|name| !waived.contains(name))
        .partition(|name| omitted(false).any(|it| it.check.name == *name));
    unmodelled.extend(lost);
    let vacuity = if script.is_some() { Vacuity::Counted } else { Vacuity::Refused };
    let depth = asked.depth.map(|depth| cycles(depth, script)).transpose()?;
    let selection = TargetSelection {
        is_for_covers,
        is_for_all,
        waived,
        unmodelled,
        skipped,
        on_the_way,
        vacuity,
        typed,
        depth,
    };
    Ok((target, selection))
}

fn cycles(depth: Depth, script: Option<&Script>) -> Result<u32> {
    let cycles = match depth {
        Depth::Cycles(cycles) => cycles,
        Depth::OfFile => script.and_then(|script| script.depth).unwrap_or_default(),
    };
    ensure!(
        (1..=MAX_DEPTH).contains(&cycles),
        "a depth is from 1 to {MAX_DEPTH} cycles, and this is {cycles}"
    );
    Ok(cycles)
}

fn all_meant(symbols: &Symbols, checks: &[&Check], kind: &str, labels: &[String]) -> Result<Vec<String>> {
    let each: Vec<_> =
        labels.iter().map(|label| meant(symbols, checks, kind, label)).collect::<Result<_>>()?;
    let names = checks.iter().map(|check| check.name.clone());
    Ok(names.filter(|name| each.iter().any(|meant| meant.contains(name))).collect())
}

/// The names of the checks that a label means, of which there must be one.
fn meant(symbols: &Symbols, checks: &[&Check], kind: &str, label: &str) -> Result<Vec<String>> {
    let (label, all) = (label.trim(), Vec::from_iter(checks.iter().map(|check| check.name.as_str())));
    let meant: Vec<String> = labelled(symbols, &all, label).into_iter().map(Into::into).collect();
    ensure!(!meant.is_empty(), "the design has no {kind} `{label}`; {}", advice(label, &all));
    Ok(meant)
}

/// The end of a message about an unknown name.
pub fn advice(name: &str, known: &[&str]) -> String {
    match cairn_sva::nearest(name, known.iter().copied()) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None if known.is_empty() => "it has none".into(),
        None if known.len() > LISTED => {
            format!("it has `{}` and {} more", known[..LISTED].join("`, `"), known.len() - LISTED)
        }
        None => format!("it has `{}`", known.join("`, `")),
    }
}
