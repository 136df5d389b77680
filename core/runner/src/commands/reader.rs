//! What an LLM or an agent may read of a hunt: its prompts, and the values on its traces.

use std::cell::RefCell;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context as _, Result, anyhow, bail, ensure};
use cairn_context::{Material, TEMPLATE, instructions, retrieve, tokens};
use cairn_exchange::Context;
use cairn_hunt::{Event, FEWEST_TOKENS, Origin, Proposal};
use cairn_kernel::ValidatedTrace;
use cairn_ledger::Reader;
use cairn_model::symbols::Type;
use cairn_model::{Interpreter, PackedTrace};
use serde::Serialize;
use serde_json::Value;

use crate::checking::{KernelResults, Record};
use crate::storage::{self, Store, ledger_of};
use crate::tasks::llm::Documents;

/// The most values that one question gets.
const MOST_VALUES: usize = 4096;
/// How many of a trace's last cycles are shown, unless others are asked for.
const LAST_CYCLES: usize = 8;

pub struct HuntReader {
    record: Record,
    reader: Reader,
    /// The kernel's results, which hold only the traces that have been asked for.
    results: RefCell<KernelResults>,
}

/// A prompt for an LLM. Programs rely on its JSON.
#[derive(Serialize)]
pub struct Prompt {
    pub template: String,
    pub instructions: String,
    pub text: String,
    /// The prompt's tokens, by cairn's own estimate.
    pub tokens: u32,
    /// Each call with its request and its result, if the prompt was sent.
    pub calls: Vec<Value>,
}

#[derive(Serialize)]
pub struct Values {
    /// The length of the trace.
    pub cycles: usize,
    pub first: usize,
    /// Each expression, with its values from cycle `first` on.
    pub values: Vec<(String, Vec<String>)>,
}

impl Prompt {
    fn new(template: String, instructions: String, text: String, calls: Vec<Value>) -> Prompt {
        Prompt { template, tokens: tokens(&instructions) + tokens(&text), instructions, text, calls }
    }
}

impl HuntReader {
    pub fn open(path: &Path) -> Result<HuntReader> {
        let (record, reader) = (Record::open(path)?, Reader::open(&ledger_of(path)?)?);
        Ok(HuntReader { record, reader, results: RefCell::default() })
    }

    /// The prompt that an LLM would be sent now. It also shows the logic of the signals in `inspect`.
    pub fn prompt(&self, most_tokens: Option<u32>, inspect: &[String]) -> Result<Prompt> {
        let (hunt, problem) = (&self.record.hunt, &self.record.loaded.problem);
        let budget = most_tokens.unwrap_or(hunt.context_tokens().max(FEWEST_TOKENS));
        ensure!(budget >= FEWEST_TOKENS, "a prompt needs at least {FEWEST_TOKENS} tokens");
        let signals = &problem.design.symbols.signals;
        if let Some(name) = inspect.iter().find(|name| !signals.contains_key(*name)) {
            let names: Vec<&str> = signals.keys().map(String::as_str).collect();
            bail!("the design has no signal `{name}`; {}", crate::design::selection::advice(name, &names));
        }
        let (Documents { sources, notes }, fault) =
            (&Documents::read(hunt, &self.reader)?, RefCell::new(None));
        let trace =
            &|origin| self.trace(origin).map_err(|it| fault.replace(Some(it))).ok()?.whole().unpacked();
        let syntax = self.record.loaded.syntax(&self.record.project()?);
        let text = retrieve(&Material { hunt, problem, sources, syntax, notes, trace, inspect }, budget);
        fault.take().map_or(Ok(Prompt::new(TEMPLATE.into(), instructions(), text, Vec::new())), Err)
    }

    /// The prompt that was sent for the LLM reply in this event.
    pub fn sent(&self, number: usize) -> Result<Prompt> {
        let event = self.reader.chain()?.get(number).map(storage::event).transpose()?;
        let (context, calls) = match event {
            Some(Event::Proposed(Proposal {
                turn: Some(turn),
                context: Some(context),
                llm_reply: Some(_),
                ..
            })) => (context, turn.calls),
            Some(Event::PatchesAsked(request)) => (request.context, request.calls),
            _ => {
                let hunt = &self.record.hunt;
                let asked = hunt.llm_replies.iter().filter(|reply| reply.task.is_some()).map(|it| it.event);
                let events = Vec::from_iter(asked.chain(hunt.patches.requests.iter().map(|it| it.0)));
                bail!("event {number} is no model's reply; those are {events:?}");
            }
        };
        let context: Context = serde_json::from_str(&self.reader.text(&context)?)?;
        let briefing = context.briefing.context("its context has no briefing")?;
        let calls = calls.map(|blob| self.reader.text(&blob)).transpose()?.unwrap_or_default();
        let calls = calls.lines().map(serde_json::from_str).collect::<Result<_, _>>()?;
        Ok(Prompt::new(briefing.template, briefing.instructions, briefing.text, calls))
    }

    /// Values on the trace that came nearest to `waypoint`. With no waypoint: on the failing trace, or the longest.
    pub fn values(
        &self,
        texts: &[String],
        waypoint: Option<&str>,
        cycles: [Option<usize>; 2],
    ) -> Result<Values> {
        let (trace, design) = (self.way(waypoint)?, &self.record.loaded.problem.design);
        let (mut model, length) = (design.model.clone(), trace.inputs.len());
        let first = cycles[0]
            .unwrap_or(cycles[1].map_or(length, |last| last.saturating_add(1)).saturating_sub(LAST_CYCLES));
        let last = cycles[1].unwrap_or(first.saturating_add(LAST_CYCLES - 1)).min(length - 1);
        ensure!(first <= last, "the trace has the cycles 0 to {}", length - 1);
        let count = texts.len() * (last - first + 1);
        ensure!(count <= MOST_VALUES, "that is over the limit of {MOST_VALUES} values");
        let mut compile = |text: &String| {
            let node = cairn_sva::parse(text).and_then(|expr| expr.value(&mut model, &design.symbols));
            node.map_err(|error| anyhow!(error.render(text)))
        };
        let nodes: Vec<_> = texts.iter().map(&mut compile).collect::<Result<_>>()?;
        let mut values: Vec<_> = texts.iter().map(|text| (text.clone(), Vec::new())).collect();
        let (mut run, plain) = (Interpreter::new(&model, &trace.initial), Type::unsigned(1));
        for (cycle, inputs) in trace.inputs.iter().take(last + 1).enumerate() {
            run.evaluate(&inputs);
            for ((text, row), &node) in values.iter_mut().zip(&nodes).filter(|_| cycle >= first) {
                let ty = design.symbols.signals.get(text.trim()).map_or(&plain, |signal| &signal.ty);
                row.push(cairn_context::value(&design.symbols, run.value(node).bv(), ty));
            }
            run.advance();
        }
        Ok(Values { cycles: length, first, values })
    }

    fn way(&self, waypoint: Option<&str>) -> Result<PackedTrace> {
        let hunt = &self.record.hunt;
        if let (None, Some(failure)) = (waypoint, self.record.failures.first()) {
            return Ok(failure.trace().clone());
        }
        let aims = |origin: &Origin| {
            let goal = origin.job().and_then(|job| hunt.job(job).goal());
            waypoint.is_none() || goal.map(|goal| &*hunt.graph[goal].candidate().id) == waypoint
        };
        let origins = hunt.graph.starts().filter_map(|(_, start)| start.origin).filter(aims);
        let best = origins.max_by_key(|&origin| {
            let it = hunt.validation(origin);
            (it.reaches_goal && waypoint.is_some(), it.cycles)
        });
        let towards = waypoint.map(|id| format!(" towards `{id}`")).unwrap_or_default();
        Ok(self.trace(best.with_context(|| format!("the hunt has no trace{towards} yet"))?)?.whole())
    }

    fn trace(&self, origin: Origin) -> Result<Arc<ValidatedTrace>> {
        self.results.borrow_mut().recall(&self.reader, &self.record.hunt, &self.record.loaded.problem, origin)
    }
}
