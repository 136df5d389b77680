//! Random stimulus through the model and through Icarus Verilog. Every named signal must agree in
//! every cycle, and so must the assertions and assumptions that fail.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::Path;
use std::process::Command;

use cairn_frontend::{Elaborated, Request};
use cairn_model::symbols::{Interface, Kind, Signal, Type};
use cairn_model::{Bv, Design, Sort, Value};

use crate::run::Run;
use crate::seeded;
use crate::sources::{Folder, attempt, built, check_cases, elaborate, flags_of};

/// A signal, or one element of an unpacked array: what a simulator can print.
struct Probe<'d> {
    name: String,
    signal: &'d Signal,
    /// Its index, in a node of array sort.
    word: Option<u64>,
    low: u64,
    ty: &'d Type,
}

impl<'d> Probe<'d> {
    fn all(design: &'d Design) -> Vec<Probe<'d>> {
        let signals = design.symbols.signals.iter();
        let visible = signals.filter(|(name, signal)| signal.kind != Kind::Clock && !name.contains('$'));
        let whole = |(name, signal): (&String, &'d Signal)| {
            let is_memory = matches!(design.model.sort(signal.node), Sort::Array { .. });
            Probe { name: name.clone(), signal, word: None, low: 0, ty: &signal.ty }.elements(is_memory)
        };
        visible.flat_map(whole).collect()
    }

    fn elements(self, is_memory: bool) -> Vec<Probe<'d>> {
        let Type::Array { range, element, packed: false, .. } = self.ty else { return vec![self] };
        let at = |place: u64| {
            let index = range.low() + place as i64;
            let (word, low) = match is_memory {
                true => (Some(place), 0),
                false => (self.word, self.low + index.abs_diff(range.right) * element.width()),
            };
            Probe { name: format!("{}[{index}]", self.name), signal: self.signal, word, low, ty: element }
        };
        (0..range.count()).flat_map(|place| at(place).elements(false)).collect()
    }

    fn bits(&self, run: &Run) -> String {
        let value = run.value(self.signal.node);
        let word = match (value, value.sort()) {
            (Value::Array(array), Sort::Array { index, .. }) => {
                array.read(&Bv::new(index, self.word.unwrap()))
            }
            _ => value.bv(),
        };
        let places = (self.low..self.low + self.ty.width()).rev();
        places.map(|place| if word.bit(place as u32) { '1' } else { '0' }).collect()
    }

    /// Gives the simulator's register the model's first value, unless the sources give it one.
    fn deposit(&self, run: &Run) -> String {
        let (name, value) = (&self.name, format!("{}'b{}", self.ty.width(), self.bits(run)));
        match self.ty {
            Type::Enum { .. } => format!("if (^dut.{name} === 1'bx) $deposit(dut.{name}, {value});\n"),
            _ => format!("if (^dut.{name} === 1'bx) dut.{name} = {value};\n"),
        }
    }
}

/// What the model shows in one cycle.
struct Cycle {
    values: Vec<String>,
    broken: BTreeSet<String>,
}

/// A test bench that repeats a random run of the model, and that run. A design with checks for `x` keeps its own.
fn bench(design: &Design, probes: &[Probe], seed: u64, length: usize) -> (String, Vec<Cycle>) {
    let Interface::Rtl { top, clock, ports, .. } = &design.symbols.interface else { panic!("not RTL") };
    let idle = u8::from(clock.as_ref().is_some_and(|clock| !clock.rising));
    let mut text = format!("module bench;\nreg tick = {idle};\n");
    let mut connections: Vec<_> = clock.iter().map(|clock| format!(".{}(tick)", clock.name)).collect();
    for port in ports {
        writeln!(text, "reg [{}:0] {};", design.model.width(port.node) - 1, port.name).unwrap();
        connections.push(format!(".{0}({0})", port.name));
    }
    writeln!(text, "{top} dut({});\ntask show;", connections.join(", ")).unwrap();
    probes.iter().for_each(|probe| writeln!(text, "$display(\"=%b\", dut.{});", probe.name).unwrap());
    text += "endtask\ninitial begin #1;\n";
    let keeps_x = design.symbols.signals.keys().any(|name| name.ends_with("$x"));
    let mut run = Run::new(design, seed);
    let mut cycles = Vec::new();
    for cycle in 0..length {
        run.cycle(&[]);
        let registers =
            probes.iter().filter(|probe| cycle == 0 && !keeps_x && probe.signal.kind == Kind::Register);
        text.extend(registers.map(|probe| probe.deposit(&run)));
        ports
            .iter()
            .for_each(|port| write!(text, "{} = {}; ", port.name, run.value(port.node).bv()).unwrap());
        text += "#1 $display(\"cycle\"); show; tick = !tick; #1 tick = !tick; #1;\n";
        cycles.push(Cycle {
            values: probes.iter().map(|probe| probe.bits(&run)).collect(),
            broken: run.broken().iter().map(|check| check.at.as_ref().unwrap().to_string()).collect(),
        });
    }
    (text + "end\nendmodule\n", cycles)
}

fn tool(folder: &Path, program: &str, arguments: &[&str]) -> Result<String, String> {
    let output = Command::new(program).args(arguments).current_dir(folder).output();
    let output = output.unwrap_or_else(|cause| panic!("this test needs `{program}` on PATH: {cause}"));
    match output.status.success() {
        true => Ok(String::from_utf8(output.stdout).unwrap()),
        false => Err(format!("{program}: {}", String::from_utf8_lossy(&output.stderr))),
    }
}

fn simulate(elaborated: &Elaborated, bench: &str) -> Result<String, String> {
    let sources = elaborated.sources.iter().map(|source| (source.path.as_str(), source.bytes.as_slice()));
    let folder = Folder::with(&sources.chain([("bench.sv", bench.as_bytes())]).collect::<Vec<_>>());
    // By default Icarus widens an expression with an unsized literal until it cannot overflow.
    let mut arguments = vec!["-g2012", "-gstrict-expr-width", "-s", "bench", "-o", "bench.vvp"];
    arguments.extend(elaborated.recipe.files.iter().map(String::as_str).chain(["bench.sv"]));
    tool(&folder.path(""), "iverilog", &arguments)?;
    tool(&folder.path(""), "vvp", &["-n", "bench.vvp"])
}

/// Where Icarus has an `x`, the model may have either value. Most bits must be known.
pub fn compare(elaborated: &Elaborated, seed: u64, length: usize) -> Result<(), String> {
    let probes = Probe::all(&elaborated.design);
    let (bench, cycles) = bench(&elaborated.design, &probes, seed, length);
    let output = simulate(elaborated, &bench)?;
    let shown: Vec<_> = output.split("cycle\n").skip(1).collect();
    assert_eq!(shown.len(), length, "{output}");
    let (mut known, mut all) = (0, 0);
    for (number, (cycle, shown)) in cycles.iter().zip(shown).enumerate() {
        let values: Vec<_> = shown.lines().filter_map(|line| line.strip_prefix('=')).collect();
        assert_eq!(values.len(), probes.len(), "{shown}");
        let (mut faults, mut inputs) = (String::new(), String::new());
        for ((probe, ours), theirs) in probes.iter().zip(&cycle.values).zip(values) {
            let agree = ours.chars().zip(theirs.chars()).all(|(a, b)| a == b || "xz".contains(b));
            if !agree || ours.len() != theirs.len() {
                writeln!(faults, "{}\n  cairn  {ours}\n  Icarus {theirs}", probe.name).unwrap();
            }
            if probe.signal.kind == Kind::Input {
                write!(inputs, " {}={ours}", probe.name).unwrap();
            } else {
                (known, all) = (known + theirs.matches(['0', '1']).count(), all + theirs.len());
            }
        }
        let errors = shown.lines().filter_map(|line| line.strip_prefix("ERROR: "));
        let broken: BTreeSet<_> = errors.map(|line| line.trim_end_matches([':', ' ']).to_string()).collect();
        if broken != cycle.broken {
            writeln!(faults, "failed checks\n  cairn  {:?}\n  Icarus {broken:?}", cycle.broken).unwrap();
        }
        if !faults.is_empty() {
            return Err(format!("seed {seed}, cycle {number},{inputs}:\n{faults}"));
        }
    }
    if 2 * known > all { Ok(()) } else { Err(format!("Icarus knew only {known} bits of {all}")) }
}

#[test]
fn the_fixtures_agree_with_icarus() {
    let fixtures = std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures")).unwrap();
    let projects = fixtures.map(|entry| entry.unwrap().path().join("cairn.toml"));
    let projects: Vec<_> = projects.filter(|project| project.is_file()).collect();
    assert!(projects.len() >= 8, "{projects:?}");
    for project in projects {
        let elaborated = built(elaborate(&Request { inputs: vec![project.clone()], ..Request::default() }));
        let mut assertions = elaborated.design.symbols.assertions.iter();
        assert!(
            assertions.any(|check| Some(&check.name) == elaborated.selection.assertion.as_ref()),
            "{project:?}"
        );
        for (seed, _) in seeded(2) {
            compare(&elaborated, seed, 300).unwrap_or_else(|fault| panic!("{project:?}: {fault}"));
        }
    }
}

#[test]
fn procedural_code_and_storage_agree_with_icarus() {
    check_cases("simulated.sv", |case| {
        let text = case.trim_end().strip_suffix("endmodule").unwrap().to_string();
        let elaborated = attempt(&(text + "always_comb assert (1);\nendmodule\n"), flags_of(case));
        let elaborated = elaborated.map_err(|error| error.to_string())?;
        seeded(2).try_for_each(|(seed, _)| compare(&elaborated, seed, 200))
    });
}
