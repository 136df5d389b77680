//! What the engineer states when a hunt starts: the design, the target, assumptions and hints.

use anyhow::{Result, anyhow, bail};
use cairn_frontend::Elaborated;
use cairn_hunt::{Elaboration, Gate, Objection, Offer, Problem, Ruling, SourceRecord};
use cairn_model::Design;
use cairn_model::symbols::{Check, Interface, Symbols};

use crate::journal::Journal;

/// How many assertions a message about an unknown one lists.
const LISTED: usize = 12;
const MOST_HINTS: usize = 500;

pub struct Statement {
    pub problem: Problem,
    /// The design as the ledger and the plugins have it.
    pub texts: cairn_host::Design,
    target: Vec<String>,
    assumed: Vec<String>,
}

impl Statement {
    pub fn new(elaborated: &Elaborated, assume: &[String]) -> Result<Statement> {
        let mut design = elaborated.design.clone();
        let target = target(&design.symbols, elaborated.assertion.as_deref())?;
        for (number, text) in (1..).zip(assume) {
            let node =
                cairn_sva::parse(text).and_then(|expr| expr.condition(&mut design.model, &design.symbols));
            design
                .model
                .constraints
                .push(node.map_err(|error| anyhow!("in --assume, {}", error.render(text)))?);
            design.symbols.assumptions.push(Check {
                name: format!("--assume #{number}"),
                text: Some(text.clone()),
                ..Check::default()
            });
        }
        // The hunt runs on the design as it is stored, so every reader numbers its parts alike.
        let (model, symbols) = design.to_texts();
        let design = Design::from_texts(&model, &symbols)
            .map_err(|cause| anyhow!("cannot store the design: {cause}"))?;
        let problem = Problem::new(design, &target).expect("the target is among the assertions");
        Ok(Statement {
            problem,
            texts: cairn_host::Design { model, symbols },
            target,
            assumed: assume.to_vec(),
        })
    }

    /// Puts each hint behind those that it comes after, and refuses any that is plainly a slip. The
    /// gate rules on them again in the hunt, where a hint that is merely useless costs nothing.
    pub fn vet(&self, hints: &[Offer]) -> Result<Vec<Offer>> {
        if hints.len() > MOST_HINTS {
            bail!("{} hints are over the limit of {MOST_HINTS}", hints.len());
        }
        let (mut gate, mut left, mut ordered) = (Gate::new(&self.problem), hints.to_vec(), Vec::new());
        while !left.is_empty() {
            let waits =
                |hint: &Offer| left.iter().any(|other| hint.candidate.after.contains(&other.candidate.id));
            let Some(ready) = left.iter().position(|hint| !waits(hint)) else {
                bail!("the hint `{}` waits on a circle of `after`s", left[0].candidate.id);
            };
            let hint = left.remove(ready);
            if let Ruling::Refused(refusal) = gate.rule(&hint)
                && matches!(
                    refusal.objection,
                    Objection::Malformed | Objection::Unresolved | Objection::IllTyped
                )
            {
                let name = match hint.candidate.id.as_str() {
                    "" => format!("number {}", 1 + hints.iter().take_while(|other| **other != hint).count()),
                    id => format!("`{}`", id.escape_debug()),
                };
                bail!("the hint {name} is {refusal:#}");
            }
            ordered.push(hint);
        }
        Ok(ordered)
    }

    pub fn record(&self, elaborated: &Elaborated, journal: &mut Journal) -> Result<Elaboration> {
        let source = |source: &cairn_frontend::Source| {
            Ok(SourceRecord { path: source.path.clone(), bytes: journal.put(&source.bytes)? })
        };
        Ok(Elaboration {
            sources: elaborated.sources.iter().map(source).collect::<Result<_>>()?,
            recipe: serde_json::to_value(&elaborated.recipe)?,
            yosys: elaborated.yosys.clone(),
            assumed: self.assumed.clone(),
            revision: journal.put(self.texts.model.as_bytes())?,
            symbols: journal.put(self.texts.symbols.as_bytes())?,
            target: self.target.clone(),
            reset_cycles: self.problem.design.symbols.reset().map_or(0, |reset| reset.cycles),
            warnings: elaborated.warnings.clone(),
        })
    }
}

/// A label with no path, or with the end of one, means every assertion that has it. A path may start
/// with the top module.
fn target(symbols: &Symbols, label: Option<&str>) -> Result<Vec<String>> {
    let all: Vec<String> = symbols.assertions.iter().map(|check| check.name.clone()).collect();
    let label = match label.map(str::trim) {
        _ if all.is_empty() => bail!("the design has no assertion, so there is nothing to hunt for"),
        None => return Ok(all),
        Some(label) => label,
    };
    let top = if let Interface::Rtl { top, .. } = &symbols.interface { top.as_str() } else { "" };
    let ending = format!(".{label}");
    let is_meant = |name: &&String| {
        let path = format!(".{top}.{name}");
        path.ends_with(&ending) || path.rsplit_once('#').is_some_and(|(path, _)| path.ends_with(&ending))
    };
    let meant: Vec<String> = all.iter().filter(is_meant).cloned().collect();
    if !meant.is_empty() {
        return Ok(meant);
    }
    let advice = match cairn_sva::nearest(label, all.iter().map(String::as_str)) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None if all.len() > LISTED => {
            format!("it has `{}` and {} more", all[..LISTED].join("`, `"), all.len() - LISTED)
        }
        None => format!("it has `{}`", all.join("`, `")),
    };
    bail!("the design has no assertion `{label}`; {advice}")
}
