//! Calls the importer, and Icarus.

use std::process::Command;

use cairn_model::{Design, Interpreter, Trace, Value};
use cairn_observed::{Imported, Observation, Start, import};

pub fn file<'a>(name: &'a str, bytes: &'a (impl AsRef<[u8]> + ?Sized)) -> Observation<'a> {
    Observation { name, bytes: bytes.as_ref(), initial: None, at: None, scope: None, is_snapshot: false }
}

#[track_caller]
pub fn read(design: &Design, observation: Observation) -> Imported {
    import(design, &observation).unwrap_or_else(|error| panic!("{error}"))
}

/// Of a file with which the replay agrees.
#[track_caller]
pub fn agreed(design: &Design, observation: Observation) -> (Trace, String) {
    let Imported { start, notes, disagreement } = read(design, observation);
    assert_eq!(disagreement, None, "{notes:#?}");
    let Start::Run(trace) = start else { panic!("a snapshot") };
    (trace.unpacked().unwrap(), notes.join("\n"))
}

#[track_caller]
pub fn refused(design: &Design, observation: Observation, part: &str) {
    says(&import(design, &observation).expect_err("it is refused").to_string(), part);
}

#[track_caller]
pub fn says(text: &str, part: &str) {
    assert!(text.contains(part), "no `{part}` in: {text}");
}

/// A signal in each cycle.
pub fn values(design: &Design, trace: &Trace, name: &str) -> Vec<u64> {
    let mut run = Interpreter::new(&design.model, &trace.initial);
    let cycle = |inputs: &Vec<_>| {
        run.evaluate(inputs);
        let value = run.value(design.symbols.signals[name].node).bv().to_u64().unwrap();
        run.advance();
        value
    };
    trace.inputs.iter().map(cycle).collect()
}

pub fn state_of<'v>(design: &Design, values: &'v [(usize, Value)], name: &str) -> Option<&'v Value> {
    let state = design.model.as_state(design.symbols.signals[name].node).unwrap();
    values.iter().find(|(index, _)| *index == state).map(|(_, value)| value)
}

pub struct Simulation {
    pub bytes: Vec<u8>,
    /// The lines that the bench prints as `= name value ...`.
    lines: Vec<String>,
}

impl Simulation {
    /// Each hexadecimal value that the bench printed after this name.
    pub fn printed(&self, name: &str) -> Vec<u64> {
        let value =
            |line: &String| line.split(' ').skip_while(|word| *word != name).nth(1).map(str::to_string);
        self.lines
            .iter()
            .filter_map(value)
            .map(|value| u64::from_str_radix(&value, 16).unwrap_or(0))
            .collect()
    }
}

/// The source dumps to `dump.out`. `format` is a flag of `vvp`.
pub fn simulate(source: &str, defines: &[&str], format: &str) -> Simulation {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("bench.sv"), source).unwrap();
    let run = |command: &mut Command| {
        let output = command.current_dir(folder.path()).output().expect("Icarus is on the PATH");
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    };
    let defines = defines.iter().map(|define| format!("-D{define}"));
    run(Command::new("iverilog").args(["-g2012", "-o", "bench", "bench.sv"]).args(defines));
    let output = run(Command::new("vvp").args(["-n", "bench", format]));
    let lines = output.lines().filter(|line| line.starts_with('=')).map(String::from).collect();
    Simulation { bytes: std::fs::read(folder.path().join("dump.out")).unwrap(), lines }
}
