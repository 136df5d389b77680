//! What a ledger says of the program that wrote it.

use std::time::Duration;

use cairn_hunt::Run;
use cairn_hunt::words::plain;
use cairn_sat::Cadical;

/// A hash of the source code that this program was built from.
pub const BUILD: &str = env!("CAIRN_BUILD");

/// The settings of a run of this build, with no launcher and no LLM.
pub fn this_run(budget: Duration, necessity: Option<Duration>, jobs: usize) -> Run {
    Run {
        cairn: env!("CARGO_PKG_VERSION").into(),
        build: BUILD.into(),
        commit: option_env!("CAIRN_COMMIT").map(String::from),
        compiler: option_env!("CAIRN_COMPILER").map(String::from),
        solver: Cadical::signature(),
        budget_ms: budget.as_millis() as u64,
        jobs,
        necessity_ms: necessity.map(|it| it.as_millis() as u64),
        ..Run::default()
    }
}

/// Says which build to install for a run, unless that is this one.
pub fn other_build(run: &Run) -> Option<String> {
    let sources = match run.commit.as_deref().map(|it| (it, it.strip_suffix('+'))) {
        Some((_, Some(commit))) => format!("changed sources of commit {commit}"),
        Some((commit, None)) => format!("commit {commit}"),
        None => "the sources that have that hash".into(),
    };
    let compiler = run.compiler.as_ref().map(|it| format!(" with {it}")).unwrap_or_default();
    let (ran, advice) = (format!("cairn {}, build {}", run.cairn, run.build), format!("{sources}{compiler}"));
    (run.build != BUILD).then(|| {
        plain(&format!(
            "the hunt ran on {ran}, and this is build {BUILD}. Install the cairn built from {advice}"
        ))
    })
}
