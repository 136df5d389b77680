//! Waveforms, stimuli and witnesses as runs of a design.
//!
//! Nothing here is trusted: a run is a claim until the kernel has replayed it. The crate does no I/O,
//! and the same bytes always give the same result.

mod align;
mod at;
mod clock_sim;
mod error;
mod logic;
mod names;
mod open;
mod origin;
mod phases;
mod predicate;
mod replay;
mod run_up;
mod snapshot;
mod stimulus;
mod wave;
mod witness;
mod words;

use cairn_model::{Design, LONG, PackedTrace, Value};

use at::At;
pub use error::{Error, Fault};
pub use predicate::predicate;

/// The largest file that is read.
pub const MAX_BYTES: u64 = 256 << 20;
/// The most cycles that are replayed one by one.
pub const MAX_CYCLES: usize = LONG;
/// The last column that a stimulus may have: for how many cycles its row lasts. No port has this name.
pub const REPEATS: &str = "* cycles";
/// The most input values of a run: cycles times inputs, each counted once for every 64 bits.
pub const MAX_VALUES: usize = 1 << 24;

pub struct Observation<'a> {
    /// The file's name, for messages and for its extension.
    pub name: &'a str,
    pub bytes: &'a [u8],
    /// The `initial.csv` beside a stimulus.
    pub initial: Option<&'a [u8]>,
    pub at: Option<&'a str>,
    pub scope: Option<&'a str>,
    pub is_snapshot: bool,
}

#[derive(Debug, PartialEq)]
pub enum Start {
    /// Inputs from reset, up to the time asked for. The kernel has yet to validate the trace.
    Run(PackedTrace),
    /// Values of states, by their index in the model. The other states are open.
    Snapshot(Vec<(usize, Value)>),
}

#[derive(Debug, PartialEq)]
pub struct Imported {
    pub start: Start,
    /// Sentences on how the file was read.
    pub notes: Vec<String>,
    /// The first signal and cycle in which the replay differs from the file.
    pub disagreement: Option<String>,
}

pub fn import(design: &Design, observation: &Observation) -> Result<Imported, Error> {
    read(design, observation).map_err(|fault| Error { file: observation.name.into(), fault })
}

fn read(design: &Design, observation: &Observation) -> Result<Imported, Fault> {
    if observation.bytes.len().max(observation.initial.map_or(0, <[u8]>::len)) as u64 > MAX_BYTES {
        return Err(Fault::TooLarge);
    }
    let at = At::parse(observation.at)?;
    let extension = observation.name.rsplit_once('.').unwrap_or_default().1.to_ascii_lowercase();
    let mut imported = match extension.as_str() {
        "vcd" => wave::vcd(design, observation, at),
        "fst" => wave::fst(design, observation, at),
        "csv" | "wit" | "aiw" if observation.scope.is_some() => {
            Err(Fault::Scope("it has no scopes, so --scope does not apply".into()))
        }
        "csv" => stimulus::import(design, observation, at.cycle()?),
        "wit" => witness::import(design, observation, at.cycle()?, witness::btor2),
        "aiw" => witness::import(design, observation, at.cycle()?, witness::aiger),
        _ => Err(Fault::Format),
    }?;
    if !design.symbols.unknowns.is_empty() && !["vcd", "fst"].contains(&&*extension) {
        let note = "The file has no `anyseq`, cut or `x` values, so the replay takes them as 0.";
        imported.notes.push(note.into());
    }
    Ok(imported)
}
