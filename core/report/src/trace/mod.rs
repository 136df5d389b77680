//! The failing trace in the forms that other tools read.

mod aiger;
mod btor2;
mod fst;
mod initial;
mod origins;
mod reliance;
#[cfg(test)]
mod tests;
mod vcd;
pub mod waves;

use std::collections::BTreeSet;

use cairn_kernel::Failure;
use cairn_model::symbols::{Interface, Port, Reset};
use cairn_model::{Bv, Design, Interpreter, PackedTrace};
use cairn_observed::REPEATS;

use origins::Origin;
use reliance::Reliance;
pub use waves::{WAVEFORMS, file as waveform_file, name as waveform_name};

/// The files that give a trace to other tools. All but the first two have only its inputs.
pub const TRACES: [&str; 5] = [WAVEFORMS[0], WAVEFORMS[1], "stimulus.csv", "trace.wit", "trace.aiw"];
pub const INITIAL: &str = "initial.csv";

pub struct RenderedTrace {
    /// All files but the waveform.
    pub files: Vec<(&'static str, String)>,
    /// The uninitialised state that the trace relies on: names, and values in hexadecimal.
    pub initial: Vec<(String, String)>,
    /// The `x` values, undriven nets and cut signals that the trace relies on.
    pub unknowns: Vec<String>,
    /// The values that the trace relies on and that the sources leave free on purpose.
    pub free: Vec<String>,
    /// Other origins of an `x` that the assertion tests for.
    pub tested: Vec<String>,
    /// The first inferred reset that comes again, and the cycle in which it does.
    pub second_reset: Option<(String, usize)>,
    /// For RTL: the ports' values in hexadecimal, for each cycle and the one after the last.
    pub rows: Vec<Vec<String>>,
    /// A long trace has one row for all cycles in a row that are alike. These are the cycles of each but the last.
    pub repeats: Vec<usize>,
}

impl RenderedTrace {
    /// Each file, with the waveform.
    pub fn all_files(&self, waveform: File) -> Vec<File> {
        self.files.iter().map(|(name, text)| (*name, text.clone().into())).chain([waveform]).collect()
    }
}

/// A file's name and contents.
type File = (&'static str, Vec<u8>);

pub fn waveform(design: &Design, failure: &Failure) -> File {
    (waves::name(failure.trace()), waves::file(design, failure.trace()))
}

pub fn render(design: &Design, failure: &Failure) -> RenderedTrace {
    render_run(design, failure.trace(), failure.assertion())
}

/// `trace` ends where the model's bad number `bad` holds: an assertion fails, or a cover is covered.
fn render_run(design: &Design, trace: &PackedTrace, bad: usize) -> RenderedTrace {
    let (model, symbols) = (&design.model, &design.symbols);
    let (mut reliance, mut repeats, mut last) = (Reliance::new(design, bad), Vec::new(), Vec::<Bv>::new());
    let (mut rows, mut frames, mut vectors) = (Vec::new(), btor2::Frames::default(), String::new());
    let (mut run, mut second_reset) = (Interpreter::new(model, &trace.initial), None);
    for (cycle, inputs) in trace.inputs.iter().enumerate() {
        run.evaluate(&inputs);
        reliance.cycle(&run);
        second_reset = second_reset.or_else(|| Some((returning_reset(design, &run)?, cycle)));
        match &symbols.interface {
            Interface::Rtl { ports, .. } if trace.inputs.is_long() => {
                let values = ports.iter().map(|port| run.value(port.node).bv());
                match repeats.last_mut() {
                    Some(cycles) if values.clone().eq(&last) => *cycles += 1,
                    _ => {
                        last = values.cloned().collect();
                        rows.push(row(ports, &run));
                        repeats.push(1);
                    }
                }
            }
            Interface::Rtl { ports, .. } => rows.push(row(ports, &run)),
            Interface::Btor2 { inputs, is_aiger: true, .. } => vectors += &aiger::vector(&run, inputs),
            Interface::Btor2 { inputs, states, .. } => frames.cycle(cycle, &run, inputs, states),
        }
        run.advance();
    }
    // A clock's level after the last step is part of that step's choices.
    run.evaluate(&trace.inputs.row(trace.inputs.len() - 1));
    let relied = reliance.origins();
    let mut first = Interpreter::new(model, &trace.initial);
    first.evaluate(&trace.inputs.row(0));
    let initial = initial::values(design, &first, &relied);
    let [unknowns, free] = [false, true].map(|is_intended| {
        let is_wanted = |it: &&Origin| matches!(it, Origin::Unknown(at) if symbols.unknowns[*at].is_intended == is_intended);
        described(design, relied.iter().filter(is_wanted))
    });
    let is_x = |it: &&Origin| !matches!(it, Origin::Unknown(at) if symbols.unknowns[*at].is_intended || relied.contains(it));
    let tested = described(design, reliance.tested().iter().filter(is_x));

    let mut files = Vec::new();
    match &symbols.interface {
        Interface::Rtl { ports, .. } => {
            files.push(("stimulus.csv", stimulus(ports, &rows, &repeats)));
            rows.push(row(ports, &run));
            if !initial.is_empty() {
                let rows: Vec<_> = initial.iter().cloned().map(|(name, value)| vec![name, value]).collect();
                files.push((INITIAL, csv(vec!["signal".into(), "value".into()], &rows)));
            }
        }
        Interface::Btor2 { states, is_aiger: true, .. } => {
            files.push(("trace.aiw", aiger::witness(bad, &first, states, &vectors)))
        }
        Interface::Btor2 { states, .. } => {
            files.push(("trace.wit", frames.finish(bad, &first, states, &relied)))
        }
    }
    RenderedTrace { files, initial, rows, repeats, unknowns, free, tested, second_reset }
}

/// An inferred reset that is active after its first cycles.
fn returning_reset(Design { symbols, .. }: &Design, run: &Interpreter) -> Option<String> {
    let Interface::Rtl { ports, resets, .. } = &symbols.interface else { return None };
    let is_back = |reset: &&Reset| {
        let is_active = |port: &Port| port.name == reset.name && run.holds(port.node) == reset.active_high;
        reset.is_inferred && !run.holds(reset.phase) && ports.iter().any(is_active)
    };
    resets.iter().find(is_back).map(|reset| reset.name.clone())
}

/// Describes each origin once, with its source line.
fn described<'s>(Design { symbols, .. }: &Design, origins: impl Iterator<Item = &'s Origin>) -> Vec<String> {
    let names = std::cell::LazyCell::new(|| symbols.names());
    let describe = |origin: &Origin| {
        let (what, at) = match origin {
            Origin::Unknown(place) => (symbols.unknowns[*place].what.clone(), &symbols.unknowns[*place].at),
            Origin::Evidence(node) | Origin::Word(node, _) => {
                let (name, signal) = symbols.signals.get_key_value(*names.get(node)?)?;
                (format!("the `x` that `{}` starts with", initial::source_name(name, signal)), &signal.at)
            }
        };
        Some(what + &at.as_ref().map(|at| format!(" at {at}")).unwrap_or_default())
    };
    let mut seen = BTreeSet::new();
    origins.filter_map(describe).filter(|it| seen.insert(it.clone())).collect()
}

fn row(ports: &[Port], run: &Interpreter) -> Vec<String> {
    ports.iter().map(|port| format!("{:x}", run.value(port.node).bv())).collect()
}

fn stimulus(ports: &[Port], rows: &[Vec<String>], repeats: &[usize]) -> String {
    let names = ports.iter().map(|port| port.name.clone());
    if repeats.is_empty() {
        return csv(names.collect(), rows);
    }
    let rows = rows.iter().zip(repeats).map(|(row, cycles)| [&row[..], &[cycles.to_string()]].concat());
    csv(names.chain([REPEATS.into()]).collect(), &Vec::from_iter(rows))
}

fn csv(header: Vec<String>, rows: &[Vec<String>]) -> String {
    // A CSV writer would make one empty field of each.
    if header.is_empty() {
        return "\n".repeat(1 + rows.len());
    }
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in [&header].into_iter().chain(rows) {
        writer.write_record(row).expect("rows of one length");
    }
    String::from_utf8(writer.into_inner().expect("memory takes any text")).expect("it was text")
}
