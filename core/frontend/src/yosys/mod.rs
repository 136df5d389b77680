//! Runs Yosys on a copy of the sources.

pub mod abc;
pub mod copy;
pub mod log;
mod provision;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use sha2::{Digest, Sha256};
use wasmtime::{Config, Engine, Linker, Module, Store};
use wasmtime_wasi::p2::pipe::MemoryOutputPipe;
use wasmtime_wasi::{FsPerms, I32Exit, WasiCtxBuilder, p1};

use crate::{Error, Yosys};
use copy::{ARGUMENTS, Workspace};

const LOG: &str = ".cairn-log";
const NETLIST: &str = ".cairn-netlist";
/// The most rounds of one nest of loops.
pub const MAX_ROUNDS: u32 = 100_000;
/// The stack size of the WebAssembly build. slang recurses over expressions and statements.
const WASM_STACK: usize = 64 << 20;

pub struct Tool {
    program: Program,
    /// The version and SHA-256 of this build.
    pub build: String,
    /// Whether this Yosys knows `-readable`. Versions that do write names only as comments without it.
    has_readable: bool,
    /// Whether this Yosys is before 0.71, which gives no flip-flop to bits that only an asynchronous reset assigns.
    pub loses_reset_values: bool,
}

enum Program {
    Wasm(Module),
    Native(PathBuf),
}

/// How much of the sources Yosys lowers.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    /// Nothing is lowered: Yosys gives the syntax tree alone.
    Syntax,
    Everything,
    /// Everything, with a low limit on loops. This serves only to find one that nests until the stack overflows.
    ShortLoops,
    /// All but assertions, delays and `initial` blocks. This serves only to find more to refuse.
    Hardware,
}

pub struct Output {
    /// slang's elaborated syntax tree as JSON, or the source line at which the reader gave up.
    pub ast: Vec<u8>,
    /// The netlist as RTLIL, if Yosys succeeded.
    pub netlist: Option<String>,
    pub log: String,
    /// What Yosys said as it stopped.
    pub last_words: String,
}

struct Exit {
    success: bool,
    stdout: Vec<u8>,
    stderr: String,
}

impl Tool {
    pub fn prepare(yosys: &Yosys, progress: &mut dyn FnMut(&str)) -> Result<Tool, Error> {
        match yosys {
            Yosys::Wasm { home } => Ok(Tool {
                program: Program::Wasm(provision::module(&engine()?, home, progress)?),
                build: format!("{} sha256:{}", provision::PACKAGE, provision::WHEEL_SHA256),
                has_readable: true,
                loses_reset_values: false,
            }),
            Yosys::Native(program) => {
                let path = locate(program).map_err(Error::file("run", program))?;
                let hash = sha256(&fs::read(&path).map_err(Error::file("read", &path))?);
                let ask = |arguments: &[&str]| {
                    let exit = run_native(&path, arguments, Path::new("."))?;
                    Ok::<_, Error>(String::from_utf8_lossy(&exit.stdout).into_owned())
                };
                if !ask(&["-h", "read_slang"])?.contains("--no-proc") {
                    return Err(Error::Yosys(format!("{} is not a Yosys with `read_slang`", path.display())));
                }
                let version: Vec<_> = ask(&["-V"])?.split_whitespace().take(2).map(String::from).collect();
                let numbers = version.last().into_iter().flat_map(|text| text.split(['.', '+', '-']));
                let numbers: Vec<u32> = numbers.map_while(|number| number.parse().ok()).collect();
                Ok(Tool {
                    loses_reset_values: numbers < vec![0, 71],
                    build: format!("{} sha256:{hash}", version.join(" ")),
                    has_readable: ask(&["-h", "write_rtlil"])?.contains("-readable"),
                    program: Program::Native(path),
                })
            }
        }
    }

    /// Whether Yosys is a native program, which can open any file. The WebAssembly build sees only its workspace.
    pub fn is_native(&self) -> bool {
        matches!(self.program, Program::Native(_))
    }

    /// Runs Yosys on a workspace. No text of the user's is in the script: it is all in the file of arguments.
    pub fn read(&self, workspace: &Workspace, scope: Scope) -> Result<Output, Error> {
        let options = match scope {
            Scope::Syntax => "--dump-ast --ast-compilation-only",
            Scope::Everything => &format!("--unroll-limit {MAX_ROUNDS}"),
            Scope::ShortLoops => "--unroll-limit 1000",
            Scope::Hardware => {
                &format!("--unroll-limit {MAX_ROUNDS} --ignore-assertions --ignore-timing --ignore-initial")
            }
        };
        let readable = if self.has_readable { "-readable" } else { "" };
        let script = format!(
            "read_slang -j 1 --single-unit --no-proc {options} --no-synthesis-define \
             --no-default-translate-off-format --allow-hierarchical-const --allow-use-before-declare \
             --error-limit 0 -f {ARGUMENTS}; write_rtlil {readable} {NETLIST}"
        );
        let arguments = ["-q", "-l", LOG, "-p", &script];
        let folder = workspace.folder();
        let exit = match &self.program {
            Program::Wasm(module) => run_wasm(module, &arguments, folder)
                .map_err(|error| Error::Yosys(format!("cannot run Yosys: {error:#}")))?,
            Program::Native(path) => run_native(path, &arguments, folder)?,
        };
        let read =
            |name| fs::read(folder.join(name)).ok().map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Ok(Output {
            ast: exit.stdout,
            netlist: read(NETLIST).filter(|_| exit.success),
            log: read(LOG).unwrap_or_default(),
            last_words: exit.stderr,
        })
    }
}

fn engine() -> Result<Engine, Error> {
    let mut config = Config::new();
    config.wasm_exceptions(true).max_wasm_stack(WASM_STACK).async_stack_size(WASM_STACK);
    Engine::new(&config).map_err(|error| Error::Yosys(format!("{error:#}")))
}

/// The absolute path of a program, which may be a bare name on `PATH`.
fn locate(program: &Path) -> std::io::Result<PathBuf> {
    if program.components().count() > 1 {
        return std::path::absolute(program);
    }
    let folders = std::env::var_os("PATH").unwrap_or_default();
    let found =
        std::env::split_paths(&folders).map(|folder| folder.join(program)).find(|path| path.is_file());
    std::path::absolute(found.ok_or(std::io::ErrorKind::NotFound)?)
}

fn run_native(program: &Path, arguments: &[&str], folder: &Path) -> Result<Exit, Error> {
    let output = Command::new(program).args(arguments).current_dir(folder).stdin(Stdio::null()).output();
    let output = output.map_err(Error::file("run", program))?;
    let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
    Ok(Exit { success: output.status.success(), stdout: output.stdout, stderr })
}

fn run_wasm(module: &Module, arguments: &[&str], folder: &Path) -> wasmtime::Result<Exit> {
    let (stdout, stderr) = (MemoryOutputPipe::new(usize::MAX), MemoryOutputPipe::new(usize::MAX));
    let mut wasi = WasiCtxBuilder::new();
    wasi.allow_blocking_current_thread(true).arg("yosys").args(arguments);
    wasi.stdout(stdout.clone()).stderr(stderr.clone()).preopened_dir(folder, ".", FsPerms::ReadWrite)?;
    let mut store = Store::new(module.engine(), wasi.build_p1());
    let mut linker = Linker::new(module.engine());
    p1::add_to_linker_sync(&mut linker, |wasi| wasi)?;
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
    Ok(Exit { success, stdout: stdout.contents().into(), stderr })
}

fn sha256(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}
