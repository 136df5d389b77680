//! Property-directed reachability (Eén, Mishchenko and Brayton, FMCAD 2011) by ABC's `pdr`, with its invariant.

use cairn_engines::{Course, Engine, Invariant, Netlist, abc};
use cairn_sdk::Backend;
use cairn_sdk::backend::{Answer, Certificate, Claim, Job, Strategy, Turn};
use cairn_sdk::tool::Run;

/// The heading of a proved invariant. ABC writes its clauses also when it has decided nothing, under another heading.
const PROVED: &str = "# Inductive invariant";

pub struct Abc(Course<Pdr>);

cairn_sdk::backend!(Abc);

impl Backend for Abc {
    const STRATEGY: Strategy = Strategy::Proving;

    fn start(job: Job) -> Abc {
        Abc(Course::new(job, Pdr))
    }

    fn step(&mut self, work: u32) -> Turn {
        self.0.step(work)
    }

    fn stop(&mut self) -> Answer {
        self.0.stop()
    }
}

struct Pdr;

impl Engine for Pdr {
    fn start(&self, _: &Job, aiger: Vec<u8>) -> Run {
        abc::start("pdr -y -d -I invariant.pla", aiger)
    }

    fn claim(&mut self, _: &Job, run: &Run, netlist: &Netlist) -> Claim {
        if let Some(trace) = abc::trace(run, netlist) {
            return Claim::Reached(trace);
        }
        let clauses = run.read("invariant.pla").unwrap_or_else(|| run.abandon("gives no answer"));
        let clauses = String::from_utf8_lossy(&clauses);
        if !clauses.starts_with(PROVED) {
            return Claim::Unknown;
        }
        let certificate = certificate(&clauses, netlist);
        Claim::Unreachable(Some(
            certificate.unwrap_or_else(|| run.abandon("gives an invariant that does not fit")),
        ))
    }
}

/// Parses ABC's invariant. Each row is a cube of states that are never reached, and each column a latch such as `lo07`.
fn certificate(table: &str, netlist: &Netlist) -> Option<Certificate> {
    let mut invariant = Invariant::over(netlist);
    let names = table.lines().find_map(|line| line.strip_prefix(".ilb"))?.split_whitespace();
    let latch = |name: &str| invariant.latch(name.strip_prefix("lo")?.parse().ok()?);
    let latches = names.map(latch).collect::<Option<Vec<_>>>()?;
    let (model, mut clauses) = (&mut invariant.model, Vec::new());
    for row in table.lines().filter(|line| line.starts_with(['0', '1', '-'])) {
        let literals: Vec<_> = (latches.iter().zip(row.bytes()).filter(|(_, value)| *value != b'-'))
            .map(|(&latch, value)| if value == b'1' { model.not(latch) } else { latch })
            .collect();
        clauses.push(model.any(literals));
    }
    Some(invariant.certificate(clauses))
}
