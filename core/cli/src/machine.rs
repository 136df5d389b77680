//! What a command takes from the machine that it runs on.

use std::num::NonZeroU16;
use std::path::PathBuf;

use anyhow::{Context, Result};
use cairn_frontend::{Fence, Yosys};
use cairn_runner::{Clock, FrontEnd, Launch};

use crate::arguments;
pub use crate::signals::stop_signal;

pub fn home() -> Result<PathBuf> {
    let given = std::env::var_os("CAIRN_HOME").filter(|home| !home.is_empty()).map(PathBuf::from);
    given
        .or_else(|| Some(std::env::home_dir()?.join(".cairn")))
        .context("there is no home folder; set CAIRN_HOME")
}

/// `CAIRN_CLOCK=steps` counts time in steps of the plugins, so that a hunt does not depend on the machine's speed.
pub fn clock() -> Result<Clock> {
    match std::env::var_os("CAIRN_CLOCK").unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("" | "wall") => Ok(Clock::Wall),
        Some("steps") => Ok(Clock::Steps),
        _ => anyhow::bail!("CAIRN_CLOCK is `wall` or `steps`"),
    }
}

pub fn launch(given: &arguments::Launcher) -> Result<Option<Launch>> {
    Launch::choose(&home()?, given.command.as_deref().map(Vec::from))
}

pub fn jobs(given: Option<NonZeroU16>, launch: &Option<Launch>) -> usize {
    given
        .or(launch.as_ref().and_then(|launch| launch.jobs))
        .map_or_else(|| std::thread::available_parallelism().map_or(1, usize::from), |jobs| jobs.get().into())
}

pub fn front_end(given: &arguments::Yosys) -> Result<FrontEnd<'static>> {
    let yosys = given.program.clone().map_or(Yosys::Wasm { home: home()? }, Yosys::Native);
    Ok(FrontEnd { yosys, progress: &|news| eprintln!("{news}") })
}

/// The limits on which files may be read. Nothing in cairn's home folder is a source.
pub fn fence(within: Option<PathBuf>) -> Result<Fence> {
    Ok(Fence { home: Some(home()?), within, earlier: None })
}

/// Gives back to the system what has been freed. The allocator would keep that for threads that have ended.
pub fn release_free_memory() {
    // SAFETY: the call has no precondition.
    #[cfg(target_env = "gnu")]
    #[allow(unsafe_code)]
    unsafe {
        libc::malloc_trim(0);
    }
}
