//! Any engine that follows the conventions of the hardware model checking competition. The files that the
//! tool's arguments name say which format it reads, and where it leaves its answer.

mod circuit;

use cairn_engines::{Course, Engine, Netlist, reached};
use cairn_sdk::backend::{Answer, Claim, Job, Progress, Strategy, Turn};
use cairn_sdk::model::btor2::{self, witness};
use cairn_sdk::tool::{self, Run};
use cairn_sdk::{Backend, Setting, note, setting};

const BTOR2: &str = "model.btor2";
const AIGER: &str = "model.aig";
const WITNESS: &str = "witness.txt";
const CERTIFICATES: [&str; 2] = ["certificate.aig", "certificate.aag"];
/// The exit codes for a trace, and for a proof.
const UNSAFE: u32 = 10;
const SAFE: u32 = 20;

pub enum Command {
    Words(Job, Run),
    Bits(Course<External>),
}

cairn_sdk::backend!(Command);

impl Backend for Command {
    const STRATEGY: Strategy = Strategy::Proving;
    const SETTINGS: &[Setting] = &[("tool", &[])];

    fn start(job: Job) -> Command {
        let tool = setting("tool").unwrap_or("command".into());
        // If the tool cannot be used, starting it tells the user why.
        let arguments = tool::arguments(&tool).unwrap_or_default();
        let names = |file| arguments.iter().any(|argument| argument.contains(file));
        if names(AIGER) {
            return Command::Bits(Course::new(job, External { tool, heard: 0 }));
        }
        let run = Run::start(&tool, vec![(BTOR2, btor2::write(job.model, []).text.into())]);
        if !names(BTOR2) {
            run.abandon(&format!("has neither {BTOR2} nor {AIGER} among its arguments"));
        }
        run.close();
        Command::Words(job, run)
    }

    fn step(&mut self, work: u32) -> Turn {
        let (job, run) = match self {
            Command::Words(job, run) => (job, run),
            Command::Bits(course) => return course.step(work),
        };
        if !run.step() {
            return Turn::Progress(Progress { depth: 0, reach: 0, advanced: false });
        }
        let claim = match verdict(run) {
            Verdict::Unsafe(lines) => {
                match witness::parse(&format!("sat\n{}", lines.join("\n")), job.model) {
                    Ok(trace) => reached(job, trace),
                    Err(error) => {
                        run.abandon(&format!("gives no BTOR2 witness for its failure ({})", error.message))
                    }
                }
            }
            Verdict::Safe => Claim::Unreachable(None),
            Verdict::Unknown => Claim::Unknown,
        };
        Turn::Answer(claim.into())
    }

    fn stop(&mut self) -> Answer {
        match self {
            Command::Words(..) => Claim::Unknown.into(),
            Command::Bits(course) => course.stop(),
        }
    }
}

pub struct External {
    tool: String,
    /// How much of the engine's output has been searched for bounds.
    heard: usize,
}

impl Engine for External {
    fn start(&self, _: &Job, aiger: Vec<u8>) -> Run {
        let run = Run::start(&self.tool, vec![(AIGER, aiger)]);
        run.close();
        run
    }

    /// The depth from the engine's output, in which a line `u7` says that nothing fails in cycles 0 to 7.
    fn depth(&mut self, run: &mut Run) -> u32 {
        let fresh = &run.output[self.heard..];
        let lines = &fresh[..fresh.rfind('\n').unwrap_or(0)];
        self.heard = if run.exit.is_some() { 0 } else { self.heard + lines.len() };
        let bounds = lines.lines().filter_map(|line| line.trim().strip_prefix('u')?.parse::<u32>().ok());
        bounds.max().map_or(0, |cycle| cycle.saturating_add(1))
    }

    fn claim(&mut self, _: &Job, run: &Run, netlist: &Netlist) -> Claim {
        match verdict(run) {
            Verdict::Unsafe(lines) => match netlist.trace(lines.iter().map(String::as_str)) {
                Some(trace) => Claim::Reached(trace),
                None => run.abandon("gives no AIGER witness for its failure"),
            },
            Verdict::Safe => {
                let file = CERTIFICATES.into_iter().find_map(|name| run.read(name));
                let certificate = file.map(|file| circuit::certificate(&file, netlist)).transpose();
                Claim::Unreachable(certificate.inspect_err(|reason| note(reason)).ok().flatten())
            }
            Verdict::Unknown => Claim::Unknown,
        }
    }
}

enum Verdict {
    /// A failure, with the lines of its witness from the one that names the bad.
    Unsafe(Vec<String>),
    Safe,
    Unknown,
}

/// The engine's verdict: a line `sat`, `unsat` or `unknown`, or AIGER's `1`, `0` or `2`, or else the exit code.
fn verdict(run: &Run) -> Verdict {
    let file = String::from_utf8_lossy(&run.read(WITNESS).unwrap_or_default()).into_owned();
    let lines = || file.lines().chain(run.output.lines()).map(str::trim);
    let said = lines().find_map(|line| match line.to_ascii_lowercase().as_str() {
        "sat" | "1" => Some(UNSAFE),
        "unsat" | "0" => Some(SAFE),
        "unknown" | "2" => Some(0),
        _ => None,
    });
    match said.or(run.exit) {
        Some(UNSAFE) => {
            let mut witness: Vec<_> =
                lines().skip_while(|line| !line.starts_with("b0")).map(String::from).collect();
            witness.truncate(witness.iter().position(|line| line == ".").map_or(usize::MAX, |end| end + 1));
            Verdict::Unsafe(witness)
        }
        Some(SAFE) => Verdict::Safe,
        Some(0) => Verdict::Unknown,
        _ => run.abandon("gives no answer"),
    }
}
