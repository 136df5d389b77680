//! Runs Yosys on a copy of the sources.

pub mod abc;
pub mod copy;
pub mod log;
mod provision;
mod run;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use sha2::{Digest, Sha256};
use wasmtime::{Config, Engine, Module};

use crate::{Error, Yosys};
use copy::{ARGUMENTS, Workspace};
pub use run::Stop;

/// What simulators take, and slang takes only when it is asked to. The last line asks for widths that do not match.
const LENIENCE: &str = "--allow-hierarchical-const --allow-use-before-declare --relax-enum-conversions \
    --relax-string-conversions --allow-recursive-implicit-call --allow-bare-value-param-assigment \
    --allow-self-determined-stream-concat --allow-merging-ansi-ports --allow-array-concat-assign-pattern \
    --allow-genblk-reference -Wno-misplaced-trailing-separator -Wno-literal-leading-underscore \
    -Wno-nonstandard-inside -Wno-nonstandard-string-concat -Wno-package-import-in-class -Wno-format-empty-arg \
    -Wno-format-too-many-args -Wno-error=index-oob -Wno-error=range-oob -Wno-error=range-width-oob \
    -Wno-error=implicit-port-type-mismatch \
    -Wwidth-expand -Wport-width-expand -Wwidth-trunc -Wport-width-trunc";
/// The steps in which slang evaluates constant functions, for the whole design. Past them Yosys unrolls the calls.
const CONSTANT_STEPS: u32 = 10_000_000;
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
    /// Nothing is lowered, and Yosys gives only the errors of its compilation.
    Errors,
    Everything,
    /// Everything, with a low limit on loops. This serves only to find one that nests until the stack overflows.
    ShortLoops,
}

#[derive(Default)]
pub struct Output {
    /// slang's elaborated syntax tree as JSON, or the source line at which the reader gave up.
    pub printed: Vec<u8>,
    /// The netlist as RTLIL, if Yosys succeeded.
    pub netlist: Option<String>,
    /// The diagnostics, unless Yosys stopped before it wrote them.
    pub diagnostics: Vec<log::Written>,
    stderr: String,
}

impl Output {
    /// What Yosys said as it stopped.
    pub fn last_words(&self) -> &str {
        let mut lines = self
            .stderr
            .lines()
            .rev()
            .filter(|line| !line.trim().is_empty() && !line.contains("see full log"));
        lines.next().unwrap_or("it gave no reason").trim_start_matches("ERROR: ")
    }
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
                    let output = Command::new(&path).args(arguments).stdin(Stdio::null()).output();
                    let output = output.map_err(Error::file("run", &path))?;
                    Ok::<_, Error>(String::from_utf8_lossy(&output.stdout).into_owned())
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
    /// A run that is stopped gives an empty output.
    pub fn read(&self, workspace: &Workspace, scope: Scope, stop: &Stop) -> Result<Output, Error> {
        let (name, options) = match scope {
            Scope::Syntax => ("syntax", "--dump-ast --ast-compilation-only".into()),
            Scope::Errors => ("errors", "--ast-compilation-only".into()),
            Scope::Everything => ("all", format!("--unroll-limit {MAX_ROUNDS}")),
            Scope::ShortLoops => ("short", "--unroll-limit 1000".into()),
        };
        let [printed, netlist, diagnostics] =
            ["out", "rtlil", "json"].map(|kind| format!(".cairn-{name}.{kind}"));
        let readable = if self.has_readable { "-readable" } else { "" };
        let script = format!(
            "read_slang -j 1 --single-unit --no-proc {options} --no-synthesis-define {LENIENCE} \
             --no-default-translate-off-format --max-constexpr-steps {CONSTANT_STEPS} --error-limit 0 \
             --diag-json {diagnostics} --diag-column-unit byte -f {ARGUMENTS}; write_rtlil {readable} {netlist}"
        );
        let (arguments, folder) = (["-q", "-p", &script], workspace.folder());
        let stdout = workspace.create(&printed)?;
        let exit = match &self.program {
            Program::Wasm(module) => run::wasm(module, &arguments, folder, stdout, stop)
                .map_err(|error| Error::Yosys(format!("cannot run Yosys: {error:#}"))),
            Program::Native(path) => {
                run::native(path, &arguments, folder, stdout).map_err(Error::file("run", path))
            }
        };
        // A stop may come at any moment: before Yosys has started, or halfway through a file that it writes.
        if stop.is_requested() && !exit.as_ref().is_ok_and(|exit| exit.success) {
            return Ok(Output::default());
        }
        let exit = exit?;
        let read = |name: &str| fs::read(folder.join(name)).map_err(Error::file("read", &folder.join(name)));
        let text = |name| read(name).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        let diagnostics = text(&diagnostics).ok().map(|json| serde_json::from_str(&json)).transpose();
        Ok(Output {
            printed: read(&printed)?,
            netlist: exit.success.then(|| text(&netlist)).transpose()?,
            diagnostics: diagnostics
                .map_err(|error| Error::Yosys(format!("cannot read Yosys's diagnostics: {error}")))?
                .unwrap_or_default(),
            stderr: exit.stderr,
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

fn sha256(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Recipe;
    use crate::source::Texts;

    #[test]
    fn a_stop_that_comes_before_the_run_is_no_error() {
        // A module with one page of memory, which it asks for as it is instantiated.
        let module = Module::new(&engine().unwrap(), b"\0asm\x01\0\0\0\x05\x03\x01\0\x01").unwrap();
        let tool = Tool {
            program: Program::Wasm(module),
            build: String::new(),
            has_readable: true,
            loses_reset_values: false,
        };
        let texts = Texts::new(&[]);
        let read =
            |stop| tool.read(&Workspace::new(&texts, &Recipe::default(), Vec::new())?, Scope::Syntax, stop);
        let (never, early) = (Stop::default(), Stop::default());
        early.request();
        assert!(read(&early).unwrap().netlist.is_none());
        assert!(read(&never).is_err_and(|error| error.to_string().contains("cannot run Yosys")));
    }
}
