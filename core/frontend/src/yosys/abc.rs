//! The ABC that is linked into the WebAssembly build of Yosys, as a program of its own.

use std::path::Path;

use wasmtime::{Caller, Linker, Module, Store};
use wasmtime_wasi::{FsPerms, I32Exit, WasiCtxBuilder, p1};

use super::{engine, provision};
use crate::Error;

/// A design with one gate, since Yosys starts ABC only for a design that has any.
const DESIGN: &str = "module \\m\nwire input 1 \\a\nwire output 2 \\y\n\
                      cell $_NOT_ \\g\nconnect \\A \\a\nconnect \\Y \\y\nend\nend\n";
const SCRIPT: &str = "read_rtlil .design; abc -script +source,script.abc;quit";
/// The descriptor moves before ABC runs: Yosys moves two aside and two into their place, and moves them back after.
const MOVES_BEFORE: u32 = 4;

pub struct Abc(Module);

impl Abc {
    pub fn version() -> String {
        format!("the ABC of {} sha256:{}", provision::PACKAGE, provision::WHEEL_SHA256)
    }

    /// The ABC in the cache, if Yosys has been compiled for this machine.
    pub fn cached(home: &Path) -> Option<Abc> {
        provision::cached(&engine().ok()?, home).map(Abc)
    }

    pub fn prepare(home: &Path, progress: &mut dyn FnMut(&str)) -> Result<Abc, Error> {
        provision::module(&engine()?, home, progress).map(Abc)
    }

    /// Runs ABC as `abc -s -f script.abc` would, in a folder that is all it can reach, and returns the exit code. ABC
    /// prints to this process's output.
    pub fn run(&self, folder: &Path) -> Result<u8, Error> {
        let design = folder.join(".design");
        std::fs::write(&design, DESIGN).map_err(Error::file("write", &design))?;
        let Err(end) = self.start(folder) else { return Ok(0) };
        match end.downcast_ref::<I32Exit>() {
            Some(&I32Exit(code)) => Ok(code as u8),
            None => Err(Error::Yosys(format!("ABC failed: {}", end.root_cause()))),
        }
    }

    fn start(&self, folder: &Path) -> wasmtime::Result<()> {
        let mut wasi = WasiCtxBuilder::new();
        wasi.allow_blocking_current_thread(true).args(&["yosys", "-q", "-p", SCRIPT]);
        wasi.inherit_stdout().inherit_stderr();
        for name in [".", "/tmp"] {
            wasi.preopened_dir(folder, name, FsPerms::ReadWrite)?;
        }
        let mut store = Store::new(self.0.engine(), (wasi.build_p1(), 0));
        let mut linker = Linker::<(p1::WasiP1Ctx, u32)>::new(self.0.engine());
        p1::add_to_linker_sync(&mut linker, |(wasi, _)| wasi)?;
        // Yosys would keep ABC's output in a file until the end, and then look for a netlist. So no
        // descriptor moves, and the first move back ends the run.
        let renumber = |mut caller: Caller<(p1::WasiP1Ctx, u32)>, _: i32, _: i32| -> wasmtime::Result<i32> {
            caller.data_mut().1 += 1;
            if caller.data().1 > MOVES_BEFORE { Err(I32Exit(0).into()) } else { Ok(0) }
        };
        linker.allow_shadowing(true).func_wrap("wasi_snapshot_preview1", "fd_renumber", renumber)?;
        linker
            .instantiate(&mut store, &self.0)?
            .get_typed_func::<(), ()>(&mut store, "_start")?
            .call(&mut store, ())
    }
}
