//! `cairn why`: asks an analyser about a value on a hunt's trace. It adds nothing to the ledger.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use cairn_exchange::Explanation;
use cairn_host::analysis::Subject;
use cairn_host::{Analyser, Design};
use cairn_hunt::Calling;
use cairn_model::symbols::{Kind, Signal, Type};
use cairn_sat::Interrupt;

use crate::task::explain;
use crate::task::turns::WORK;
use crate::{Record, Shelf};

#[derive(Default)]
pub struct Why {
    /// Picks the trace, where each target has a verdict of its own.
    pub target: Option<String>,
    /// `None` asks why the trace ends as it does.
    pub expression: Option<String>,
    /// `None` is the last.
    pub cycle: Option<u32>,
    /// A built-in one's name, or the path of a component.
    pub analyser: String,
}

impl Record {
    pub fn why(&self, asked: &Why, home: &Path) -> Result<Explanation> {
        let (failure, mut design) =
            (&self.failures[self.catch_of(asked)?], self.stage.problem.design.clone());
        let mut trace = failure.trace().clone();
        let last = trace.inputs.len() as u32 - 1;
        let cycle = asked.cycle.unwrap_or(last);
        ensure!(cycle <= last, "there is no cycle {cycle}: the trace has cycles 0 to {last}");
        trace.inputs.truncate(cycle as usize + 1);
        let subject = match &asked.expression {
            Some(text) => Subject::Signal(name(&mut design, text)?),
            None => Subject::Check(failure.assertion() as u32),
        };
        let (model, symbols) = design.to_texts();
        let question =
            explain::question(Design { model, symbols }, &self.exhibits.texts, &trace, subject, &[]);

        let (shelf, name) = (Shelf::open(home)?, &asked.analyser);
        let (loaded, _) = shelf.find(name, "analyse-")?;
        ensure!(loaded.calling() == Calling::Explainer, "{name} explains no values");
        if let Some(missing) = shelf.ungranted(&loaded).first() {
            bail!("cannot use {name} before `cairn plugin grant {name} {missing}`");
        }
        let (plugin, never): (_, Interrupt) = (loaded.plugin, Arc::new(|| false));
        let ask = || {
            let mut analyser = Analyser::start(&plugin, &question, never.into())?;
            while analyser.step(WORK)? {}
            explain::read(&analyser.stop()?, cycle + 1).map_err(|cause| anyhow!(cause))
        };
        ask().map_err(|cause| anyhow!("{}: {}", plugin.name, cairn_report::plain(&cause.to_string())))
    }

    fn catch_of(&self, asked: &Why) -> Result<usize> {
        let checks = &self.stage.problem.design.symbols.assertions;
        let names: Vec<&str> = self.failures.iter().map(|it| checks[it.assertion()].name.as_str()).collect();
        ensure!(
            !names.is_empty(),
            "the hunt has no trace to ask about; `cairn status` tells how far it came"
        );
        let Some(target) = &asked.target else { return Ok(0) };
        let known = cairn_report::plain(&names.join(", "));
        let place = names.iter().position(|name| name == target);
        place.with_context(|| format!("the hunt has no trace for `{target}`, only for {known}"))
    }
}

/// Adds an expression to the design as a signal, unless it is one, and gives its name.
fn name(cairn_model::Design { model, symbols }: &mut cairn_model::Design, text: &str) -> Result<String> {
    let lower = |expr: cairn_sva::Expr| Ok((expr.value(model, symbols)?, expr.to_string()));
    let (node, name) = cairn_sva::parse(text).and_then(lower).map_err(|it| anyhow!(it.render(text)))?;
    let ty = Type::unsigned(model.width(node));
    let signal =
        symbols.signals.entry(name.clone()).or_insert(Signal { node, kind: Kind::Wire, ty, at: None });
    signal.node = node;
    Ok(name)
}
