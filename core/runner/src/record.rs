//! A hunt as its ledger tells it.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use cairn_hunt::{Blob, Event, Problem, Stamp, State};
use cairn_kernel::Failure;
use cairn_ledger::{Entry, Reader};
use cairn_model::Design;
use cairn_model::btor2::witness;

use crate::LEDGER;

pub struct Record {
    pub state: State,
    pub problem: Problem,
    pub failure: Option<Failure>,
}

impl Record {
    /// Reads a hunt, which may still be running, from its folder or its ledger. The kernel replays
    /// its failing trace again.
    pub fn open(path: &Path) -> Result<Record> {
        let reader = reader(path)?;
        let state = fold(&reader, &mut |_, _, _| Ok(()))?;
        if state.events < 2 {
            bail!(
                "the ledger in {} has no design: its hunt stopped early, or was killed and then copied without {LEDGER}-wal",
                path.display()
            );
        }
        let text = |blob: &Blob| anyhow::Ok(String::from_utf8(reader.get(&blob.parse()?)?)?);
        let design = Design::from_texts(&text(&state.design.revision)?, &text(&state.design.symbols)?);
        let design = design.map_err(|cause| anyhow!("the ledger's design cannot be read: {cause}"))?;
        let problem =
            Problem::new(design, &state.design.target).context("the ledger's design lacks its target")?;
        let replay = |confirmed: &cairn_hunt::Confirmation| {
            let failure =
                problem.kernel.confirm(witness::parse(&text(&confirmed.witness)?, &problem.design.model)?)?;
            if (failure.trace().inputs.len(), failure.assertion())
                != (confirmed.cycles as usize, confirmed.assertion)
            {
                bail!("it fails otherwise than recorded");
            }
            Ok(failure)
        };
        let failure = state
            .failure
            .as_ref()
            .map(replay)
            .transpose()
            .context("the ledger's failing trace does not hold")?;
        Ok(Record { state, problem, failure })
    }
}

/// Hears of each event, with the state that has it folded in.
pub type Visitor<'v> = dyn FnMut(&Entry, &Event, &State) -> Result<()> + 'v;

/// Goes through a hunt's events in order.
pub fn read_log(path: &Path, visit: &mut Visitor) -> Result<()> {
    fold(&reader(path)?, visit).map(drop)
}

fn reader(path: &Path) -> Result<Reader> {
    let ledger = if path.is_file() { path.to_path_buf() } else { path.join(LEDGER) };
    if !ledger.exists() {
        bail!("there is no hunt in {}: it has no {LEDGER}", path.display());
    }
    Ok(Reader::open(&ledger)?)
}

fn fold(reader: &Reader, visit: &mut Visitor) -> Result<State> {
    let mut state = State::default();
    for entry in reader.entries()? {
        let event: Event =
            serde_json::from_value(serde_json::json!({"kind": entry.kind, "payload": entry.payload}))
                .with_context(|| format!("event {} is not one that this cairn knows", entry.number))?;
        state.apply(stamp(&entry), event.clone())?;
        visit(&entry, &event, &state)?;
    }
    Ok(state)
}

pub(crate) fn stamp(entry: &Entry) -> Stamp {
    Stamp { time_ms: entry.time_ms, hash: entry.hash.to_string(), actor: entry.actor.clone() }
}
