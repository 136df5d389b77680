//! `cairn why`: asks an analyser about a value on a hunt's trace. It adds nothing to the ledger.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use cairn_exchange::Explanation;
use cairn_host::Analyser;
use cairn_host::analysis::Subject;
use cairn_hunt::PluginKind;
use cairn_hunt::words::plain;
use cairn_model::symbols::{Kind, Signal, Type};
use cairn_model::{Design, LONG};
use cairn_sat::Interrupt;

use crate::checking::Record;
use crate::plugins::registry::PluginRegistry;
use crate::tasks::explain;
use crate::tasks::turns::WORK;

#[derive(Default)]
pub struct Why {
    /// The assertion or cover whose trace is meant, where each has a verdict of its own.
    pub target: Option<String>,
    /// The signal or expression to explain. `None` asks why the trace ends as it does.
    pub expression: Option<String>,
    /// The cycle to ask about. `None` is the last.
    pub cycle: Option<u32>,
    /// A built-in or installed analyser's name, or the path of a component.
    pub analyser: String,
}

impl Record {
    pub fn why(&self, asked: &Why, home: &Path) -> Result<Explanation> {
        let (failure, mut design) = (
            &self.failures[self.counterexample_of(asked.target.as_ref())?],
            self.loaded.problem.design.clone(),
        );
        let mut trace = failure.trace().clone();
        let last = trace.inputs.len() as u32 - 1;
        let cycle = asked.cycle.unwrap_or(last);
        ensure!(cycle <= last, "there is no cycle {cycle}: the trace has cycles 0 to {last}");
        trace.inputs.truncate(cycle as usize + 1);
        ensure!(
            !trace.inputs.is_long(),
            "cycle {cycle} is past the limit of {LONG} cycles that can be explained"
        );
        let subject = match &asked.expression {
            Some(text) => Subject::Signal(name(&mut design, text)?),
            None => Subject::Check(failure.assertion() as u32),
        };
        let texts = self.loaded.indexed_texts(design, &self.project()?);
        let question = explain::question(texts, &self.artefacts.texts, &trace, subject, &[]);

        let (registry, name) = (PluginRegistry::open(home)?, &asked.analyser);
        let (loaded, _) = registry.find(name, "analyse-")?;
        ensure!(loaded.kind() == PluginKind::Explainer, "{name} explains no values");
        if let Some(missing) = registry.ungranted(&loaded).first() {
            bail!("cannot use {name} before `cairn plugin grant {name} {missing}`");
        }
        let (plugin, never): (_, Interrupt) = (loaded.plugin, Arc::new(|| false));
        let ask = || {
            let mut analyser = Analyser::start(&plugin, &question, never.into())?;
            while analyser.step(WORK)? {}
            explain::read(&analyser.stop()?, cycle + 1)
        };
        ask().map_err(|cause| anyhow!("{}: {}", plugin.name, plain(&cause.to_string())))
    }

    pub(super) fn counterexample_of(&self, target: Option<&String>) -> Result<usize> {
        let checks = &self.loaded.problem.design.symbols.assertions;
        let names: Vec<&str> = self.failures.iter().map(|it| checks[it.assertion()].name.as_str()).collect();
        ensure!(
            !names.is_empty(),
            "the hunt has no trace to ask about; `cairn status` tells how far it came"
        );
        let Some(target) = target else { return Ok(0) };
        let known = plain(&names.join(", "));
        let meant = cairn_frontend::labelled(&self.loaded.problem.design.symbols, &names, target);
        let exact = names.iter().position(|name| name == target);
        ensure!(
            exact.is_some() || meant.len() < 2,
            "`{target}` means several traces: {}",
            plain(&meant.join(", "))
        );
        let place = exact.or(names.iter().position(|name| meant.contains(name)));
        place.with_context(|| format!("the hunt has no trace for `{target}`, only for {known}"))
    }
}

/// Adds an expression to the design as a signal, unless it is one, and gives its name.
fn name(Design { model, symbols }: &mut Design, text: &str) -> Result<String> {
    let lower = |expr: cairn_sva::Expr| Ok((expr.value(model, symbols)?, expr.to_string()));
    let (node, name) = cairn_sva::parse(text).and_then(lower).map_err(|it| anyhow!(it.render(text)))?;
    let ty = Type::unsigned(model.width(node));
    let signal =
        symbols.signals.entry(name.clone()).or_insert(Signal { node, kind: Kind::Wire, ty, at: None });
    signal.node = node;
    Ok(name)
}
