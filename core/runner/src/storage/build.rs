//! What a ledger says of the program that wrote it.

use std::num::NonZeroU64;
use std::time::Duration;

use cairn_hunt::Run;
use cairn_hunt::words::plain;
use cairn_sat::Cadical;
use sysinfo::{MemoryRefreshKind, RefreshKind, System};

/// A hash of the source code that this program was built from.
pub const BUILD: &str = env!("CAIRN_BUILD");

/// The settings of a run of this build, with no launcher and no LLM.
pub fn this_run(
    budget: Duration,
    necessity: Option<Duration>,
    jobs: usize,
    memory_mb: Option<NonZeroU64>,
) -> Run {
    Run {
        cairn: env!("CARGO_PKG_VERSION").into(),
        build: BUILD.into(),
        commit: option_env!("CAIRN_COMMIT").map(String::from),
        compiler: option_env!("CAIRN_COMPILER").map(String::from),
        solver: Cadical::signature(),
        budget_ms: budget.as_millis() as u64,
        jobs,
        memory_mb: memory_mb.map(NonZeroU64::get).or_else(spare_memory_mb),
        necessity_ms: necessity.map(|it| it.as_millis() as u64),
        ..Run::default()
    }
}

/// Three quarters of the memory that the machine, or the program's control group, has.
fn spare_memory_mb() -> Option<u64> {
    let memory = RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram());
    let system = System::new_with_specifics(memory).ok()?;
    let bytes = system.cgroup_limits().map_or(system.total_memory(), |it| it.total_memory);
    Some((bytes >> 20) / 4 * 3).filter(|&megabytes| megabytes > 0)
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
