//! One run of Yosys, as a native program or in wasmtime.

use std::fs::File;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use wasmtime::{Linker, Module, ResourceLimiter, Store};
use wasmtime_wasi::cli::OutputFile;
use wasmtime_wasi::p2::pipe::MemoryOutputPipe;
use wasmtime_wasi::{FsPerms, I32Exit, WasiCtxBuilder, p1};

pub struct Exit {
    pub success: bool,
    pub stderr: String,
}

/// A request to end a run in wasmtime. It acts when the run next asks for memory, which a long run does all the time.
#[derive(Clone, Default)]
pub struct Stop(Arc<AtomicBool>);

impl Stop {
    pub fn request(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_requested(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

impl ResourceLimiter for Stop {
    fn memory_growing(&mut self, _: usize, _: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        if self.is_requested() { Err(wasmtime::Error::msg("it was stopped")) } else { Ok(true) }
    }

    fn table_growing(&mut self, _: usize, _: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        Ok(true)
    }
}

pub fn native(program: &Path, arguments: &[&str], folder: &Path, stdout: File) -> std::io::Result<Exit> {
    let mut command = Command::new(program);
    let output = command.args(arguments).current_dir(folder).stdin(Stdio::null()).stdout(stdout).output()?;
    // Unlike a crash, these say nothing about the sources, so no code may be blamed for them.
    if let Some(libc::SIGHUP | libc::SIGINT | libc::SIGQUIT | libc::SIGKILL | libc::SIGTERM) =
        output.status.signal()
    {
        return Err(std::io::Error::other(format!("it was ended from outside, by {}", output.status)));
    }
    Ok(Exit {
        success: output.status.success(),
        stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
    })
}

pub fn wasm(
    module: &Module,
    arguments: &[&str],
    folder: &Path,
    stdout: File,
    stop: &Stop,
) -> wasmtime::Result<Exit> {
    let stderr = MemoryOutputPipe::new(usize::MAX);
    let mut wasi = WasiCtxBuilder::new();
    wasi.allow_blocking_current_thread(true).arg("yosys").args(arguments);
    wasi.stdout(OutputFile::new(stdout)).stderr(stderr.clone()).preopened_dir(
        folder,
        ".",
        FsPerms::ReadWrite,
    )?;
    let mut store = Store::new(module.engine(), (wasi.build_p1(), stop.clone()));
    store.limiter(|(_, stop)| stop);
    // Yosys writes the tree of a large design, hundreds of megabytes, in one call.
    store.set_hostcall_fuel(usize::MAX);
    let mut linker = Linker::new(module.engine());
    p1::add_to_linker_sync(&mut linker, |(wasi, _)| wasi)?;
    let start = linker.instantiate(&mut store, module)?.get_typed_func::<(), ()>(&mut store, "_start")?;
    let result = start.call(&mut store, ());
    let mut stderr = String::from_utf8_lossy(&stderr.contents()).into_owned();
    let success = match result {
        Ok(()) => true,
        Err(error) => match error.downcast_ref::<I32Exit>() {
            Some(I32Exit(code)) => *code == 0,
            None => {
                stderr += &error.root_cause().to_string();
                false
            }
        },
    };
    Ok(Exit { success, stderr })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kill_is_an_error_and_a_crash_is_a_failed_run() {
        let folder = tempfile::tempdir().unwrap();
        let run =
            |script| native(Path::new("sh"), &["-c", script], folder.path(), tempfile::tempfile().unwrap());
        assert!(run("kill -KILL $$").is_err_and(|error| error.to_string().contains("SIGKILL")));
        assert!(run("ulimit -c 0; kill -ABRT $$").is_ok_and(|exit| !exit.success));
    }
}
