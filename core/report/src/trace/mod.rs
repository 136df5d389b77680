//! The failing trace in the forms that other tools read.

mod aiger;
mod initial;
mod reliance;
mod sources;
#[cfg(test)]
mod tests;
pub mod vcd;
mod witness;

use std::collections::BTreeSet;

use cairn_kernel::Failure;
use cairn_model::symbols::{Interface, Port};
use cairn_model::{Design, Interpreter, Trace};

use reliance::Reliance;
use sources::Source;

pub struct Rendered {
    pub files: Vec<(&'static str, String)>,
    /// The uninitialised state that it relies on: names, and values in hexadecimal.
    pub initial: Vec<(String, String)>,
    /// The `x` values and undriven nets that it relies on.
    pub unknowns: Vec<String>,
    /// For RTL: the ports' values in hexadecimal, for each cycle and the one after the last.
    pub rows: Vec<Vec<String>>,
}

pub fn render(design: &Design, failure: &Failure) -> Rendered {
    render_run(design, failure.trace(), failure.assertion())
}

/// `trace` ends where the model's bad number `bad` holds: an assertion fails, or a cover is covered.
fn render_run(design: &Design, trace: &Trace, bad: usize) -> Rendered {
    let (model, symbols) = (&design.model, &design.symbols);
    let (mut waves, mut reliance) = (vcd::Waves::new(design), Reliance::new(design, bad));
    let (mut rows, mut frames, mut vectors) = (Vec::new(), witness::Frames::default(), String::new());
    let mut run = Interpreter::new(model, &trace.initial);
    for (cycle, inputs) in trace.inputs.iter().enumerate() {
        run.evaluate(inputs);
        waves.cycle(cycle, &run);
        reliance.cycle(&run);
        match &symbols.interface {
            Interface::Rtl { ports, .. } => rows.push(row(ports, &run)),
            Interface::Btor2 { inputs, is_aiger: true, .. } => vectors += &aiger::vector(&run, inputs),
            Interface::Btor2 { inputs, states, .. } => frames.cycle(cycle, &run, inputs, states),
        }
        run.advance();
    }
    // A clock's level after the last step is part of that step's choices.
    run.evaluate(&trace.inputs[trace.inputs.len() - 1]);
    let relied = reliance.sources();
    let mut first = Interpreter::new(model, &trace.initial);
    first.evaluate(&trace.inputs[0]);
    let initial = initial::values(design, &first, &relied);
    let unknowns = relied.iter().filter_map(|source| {
        let Source::Unknown(place) = source else { return None };
        let unknown = &symbols.unknowns[*place];
        Some(format!(
            "{}{}",
            unknown.what,
            unknown.at.as_ref().map(|at| format!(" at {at}")).unwrap_or_default()
        ))
    });

    let mut files = Vec::new();
    match &symbols.interface {
        Interface::Rtl { ports, .. } => {
            files.push(("stimulus.csv", csv(ports.iter().map(|port| port.name.clone()).collect(), &rows)));
            rows.push(row(ports, &run));
            if !initial.is_empty() {
                let rows: Vec<_> =
                    initial.iter().map(|(name, value)| vec![name.clone(), value.clone()]).collect();
                files.push((crate::INITIAL, csv(vec!["signal".into(), "value".into()], &rows)));
            }
        }
        Interface::Btor2 { states, is_aiger: true, .. } => {
            files.push(("trace.aiw", aiger::witness(bad, &first, states, &vectors)))
        }
        Interface::Btor2 { states, .. } => {
            files.push(("trace.wit", frames.finish(bad, &first, states, &relied)))
        }
    }
    files.push(("trace.vcd", waves.finish(trace.inputs.len(), &run)));
    let mut told = BTreeSet::new();
    Rendered { files, initial, rows, unknowns: unknowns.filter(|it| told.insert(it.clone())).collect() }
}

fn row(ports: &[Port], run: &Interpreter) -> Vec<String> {
    ports.iter().map(|port| format!("{:x}", run.value(port.node).bv())).collect()
}

fn csv(header: Vec<String>, rows: &[Vec<String>]) -> String {
    // A CSV writer would make one empty field of each.
    if header.is_empty() {
        return "\n".repeat(1 + rows.len());
    }
    let mut writer = csv::Writer::from_writer(Vec::new());
    [&header]
        .into_iter()
        .chain(rows)
        .try_for_each(|row| writer.write_record(row))
        .expect("rows of one length");
    String::from_utf8(writer.into_inner().expect("memory takes any text")).expect("it was text")
}
