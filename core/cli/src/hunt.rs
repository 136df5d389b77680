//! `cairn hunt`.

use std::path::{Path, PathBuf};
use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result};
use cairn_frontend::{Request, Yosys};
use cairn_hunt::Verdict;
use cairn_runner::{Choice, Options, Record};

use crate::arguments::Hunt;
use crate::screen::Screen;
use crate::{hints, output};

/// As a shell reports a program that Ctrl-C has killed.
const KILLED: i32 = 130;

static STOP: AtomicBool = AtomicBool::new(false);

pub fn run(arguments: Hunt) -> Result<u8> {
    let out = output::folder(arguments.out.clone(), "cairn-out")?;
    let record = search(&arguments, &out)?;
    output::publish(&record, &out, arguments.json)?;
    Ok(match record.state.conclusion().verdict {
        Verdict::Proved => 0,
        Verdict::FailureConfirmed => 1,
        Verdict::Inconclusive => 3,
    })
}

pub fn search(arguments: &Hunt, out: &Path) -> Result<Record> {
    let home = home()?;
    let options = Options {
        home: home.clone(),
        assume: arguments.assume.clone(),
        hints: hints::gather(arguments.waypoints.as_deref(), &arguments.via)?,
        plugins: Choice {
            backends: arguments.backends.clone(),
            analysers: arguments.analysers.clone(),
            proposers: arguments.proposers.clone(),
            settings: arguments.settings.clone(),
            grants: arguments.grants.clone(),
        },
        baseline: arguments.baseline,
        budget: arguments.budget,
        seed: arguments.seed,
        jobs: arguments.jobs.map_or_else(
            || std::thread::available_parallelism().map_or(1, usize::from),
            |jobs| jobs.get().into(),
        ),
    };
    let define = |text: &String| match text.split_once('=') {
        Some((name, value)) => (name.trim().into(), Some(value.into())),
        None => (text.trim().into(), None),
    };
    let request = Request {
        inputs: arguments.inputs.clone(),
        top: arguments.top.clone(),
        reset: arguments.reset.clone(),
        assertion: arguments.assertion.clone(),
        parameters: arguments.parameters.clone(),
        defines: arguments.defines.iter().map(define).collect(),
        include_dirs: arguments.include_dirs.clone(),
    };
    let yosys = arguments.yosys.clone().map_or(Yosys::Wasm { home }, Yosys::Native);
    let design = cairn_frontend::elaborate(&request, &yosys, &mut |news| eprintln!("{news}"))?;
    catch_signals();
    cairn_runner::hunt(&design, &options, out, &STOP, &mut Screen::new())
}

fn home() -> Result<PathBuf> {
    let given = std::env::var_os("CAIRN_HOME").filter(|home| !home.is_empty()).map(PathBuf::from);
    given
        .or_else(|| Some(std::env::home_dir()?.join(".cairn")))
        .context("there is no home folder; set CAIRN_HOME")
}

/// The first Ctrl-C ends the hunt in order, and the second ends the program.
fn catch_signals() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        let handler = || {
            if STOP.swap(true, Ordering::Relaxed) {
                std::process::exit(KILLED);
            }
        };
        ctrlc::set_handler(handler).expect("there is no other handler");
    });
}
