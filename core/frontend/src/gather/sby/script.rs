//! Reads a script against the commands that are allowed, for the design that it would make.

use std::path::{Path, PathBuf};

use cairn_sva::is_identifier;

use super::macros::Macros;
use super::{Line, commands};
use crate::gather::included::Seen;
use crate::gather::limits::MAX_DEFINES;
use crate::gather::stage::Stage;
use crate::gather::{MOST_REFUSALS, fault, refuse};
use crate::project::Settings;
use crate::{Error, Flavor, Reading, Refusal, Request, Script};

/// Passes that keep behaviour, or at most settle an `x`, and commands that only print.
const NO_CHANGE: &str = "proc proc_arst proc_clean proc_dff proc_dlatch proc_init proc_memwr proc_mux \
    proc_prune proc_rmdead proc_rom opt opt_clean opt_demorgan opt_dff opt_expr opt_mem opt_mem_feedback \
    opt_mem_priority opt_mem_widen opt_merge opt_muxtree opt_reduce opt_share clean wreduce peepopt share \
    memory memory_collect memory_dff memory_map memory_narrow memory_nordff memory_share \
    memory_unpack async2sync dffunmap simplemap aigmap pmuxtree bmuxmap demuxmap splitnets tribuf uniquify \
    autoname check stat ls log echo";

/// Why a command does not count.
pub enum Stop {
    /// cairn cannot do what the command does.
    Refused(String),
    /// Yosys would not take the command either.
    Wrong(String),
}

pub type Outcome<T = ()> = Result<T, Stop>;
pub type Files = Vec<(Seen, Option<Reading>)>;

pub struct Flow<'f> {
    pub stage: &'f Stage,
    request: &'f Request,
    pub flags_dirs: Vec<PathBuf>,
    pub keeps_liveness: bool,
    pub script: Script,
    pub files: Files,
    pub macros: Macros,
    /// The options of `verilog_defaults`, and those that it has pushed.
    pub defaults: Vec<String>,
    pub pushed: Vec<Vec<String>>,
    pub uses_verific: bool,
    /// Whether a file has been read whose modules do not exist until the hierarchy is built.
    pub is_deferred: bool,
    /// Whether a command has changed the modules read so far, and would miss any that came later.
    pub is_changed: bool,
    is_flat: bool,
    settings: Settings,
    line: u32,
    /// Modules that must turn out to be the top, each with its line and what is refused otherwise.
    as_top: Vec<(String, u32, String)>,
}

impl<'f> Flow<'f> {
    pub fn new(stage: &'f Stage, request: &'f Request, flags_dirs: Vec<PathBuf>) -> Flow<'f> {
        Flow {
            stage,
            request,
            flags_dirs,
            keeps_liveness: false,
            script: Script::default(),
            files: Vec::new(),
            macros: Macros::new(&request.defines),
            defaults: Vec::new(),
            pushed: Vec::new(),
            uses_verific: false,
            is_deferred: false,
            is_changed: false,
            is_flat: false,
            settings: Settings::default(),
            line: 0,
            as_top: Vec::new(),
        }
    }

    /// Reads the script. `refusals` are those of the other sections, so that one message has all.
    pub fn follow(
        mut self,
        path: &Path,
        lines: &[Line],
        mut refusals: Vec<Refusal>,
    ) -> Result<(Settings, Files), Error> {
        let mut mistakes = 0;
        for command in commands::split(lines) {
            self.line = command.line;
            // Each command may go through them all, at a fraction of a macro's cost.
            self.macros.count += self.defaults.len() / 16;
            let words: Vec<_> = command.words.iter().map(String::as_str).collect();
            match self.command(words[0], &words[1..]) {
                Ok(()) => {}
                Err(Stop::Refused(what)) => refuse(&mut refusals, path, command.line, what),
                Err(Stop::Wrong(why)) if refusals.is_empty() => return Err(fault(path, command.line, why)),
                // It may only follow from what was refused.
                Err(Stop::Wrong(_)) => mistakes += 1,
            }
            if self.macros.count > MAX_DEFINES {
                let why = format!("the macros, counted for each file, are over the limit of {MAX_DEFINES}");
                return Err(fault(path, command.line, why));
            } else if mistakes + refusals.len() >= MOST_REFUSALS {
                return Err(Error::refused(refusals));
            }
        }
        let top = self.request.top.as_ref().or(self.settings.top.as_ref());
        for (_, line, what) in self.as_top.into_iter().filter(|(module, ..)| Some(module) != top) {
            refuse(&mut refusals, path, line, what);
        }
        if !refusals.is_empty() {
            return Err(Error::refused(refusals));
        } else if self.files.is_empty() {
            return Err(Error::Input(format!("{}: [script] reads no file", path.display())));
        }
        Ok((Settings { script: Some(self.script), ..self.settings }, self.files))
    }

    fn command(&mut self, name: &str, words: &[&str]) -> Outcome {
        match (name, words) {
            ("read", _) => self.read(words)?,
            ("read_verilog", _) => self.read_verilog(name, words)?,
            ("read_slang", _) => self.read_slang(words)?,
            ("verific", ["-import", rest @ ..]) => self.hierarchy("verific -import", rest)?,
            ("verific", _) => self.verific(name, words)?,
            ("verilog_defines", _) => self.verilog_defines(words)?,
            ("verilog_defaults", _) => self.verilog_defaults(words)?,
            ("prep" | "hierarchy", _) => self.hierarchy(name, words)?,
            ("chparam", _) => self.chparam(words)?,
            ("chformal", _) => self.chformal(words)?,
            ("cutpoint" | "blackbox", _) => self.cut(name, words)?,
            ("flatten", _) => self.is_flat = true,
            ("memory_memx", _) => self.script.ignored.push(format!("`{name}`")),
            // It has no effect unless the clocks are modelled one by one.
            ("async2sync", _) if self.script.is_multiclock => self.script.ignored.push(format!("`{name}`")),
            ("clk2fflogic", []) => self.script.is_multiclock = true,
            ("plugin", ["-i", "slang"]) | ("techmap", []) => {}
            // This is how cairn treats `x` and undriven nets anyway.
            ("setundef", ["-anyseq"] | ["-anyseq", "-undriven"] | ["-undriven", "-anyseq"]) => {}
            ("plugin" | "techmap" | "setundef" | "clk2fflogic", _) => return refused(name, &words.join(" ")),
            _ if NO_CHANGE.split(' ').any(|known| known == name) => {}
            _ => return Err(Stop::Refused(format!("the command `{name}`"))),
        }
        Ok(())
    }

    fn hierarchy(&mut self, command: &str, mut words: &[&str]) -> Outcome {
        let mut parameters = Vec::new();
        while let Some(&word) = words.split_off_first() {
            match word {
                "-top" => self.set_top(argument(word, &mut words)?),
                "-chparam" => parameters.push((argument(word, &mut words)?, argument(word, &mut words)?)),
                "-flatten" => self.is_flat = true,
                "-ifx" | "-memx" => self.script.ignored.push(format!("`{command} {word}`")),
                "-check" | "-simcheck" | "-smtcheck" | "-purge_lib" | "-auto-top" | "-nordff" | "-rdff"
                | "-nomem" | "-nokeepdc" | "-keep_positionals" | "-keep_portwidths" | "-nokeep_prints"
                | "-extnets" | "-v" | "-vv" => {}
                _ if command == "verific -import" && !word.starts_with('-') && words.is_empty() => {
                    self.set_top(word)
                }
                _ => return refused(command, word),
            }
        }
        self.is_deferred = false;
        let top = self.settings.top.clone().unwrap_or_default();
        parameters.into_iter().for_each(|(name, value)| self.set_parameter(&top, name, value));
        Ok(())
    }

    pub fn set_top(&mut self, module: &str) {
        self.settings.top = Some(plain(module).into());
    }

    pub fn set_parameter(&mut self, module: &str, name: &str, value: &str) {
        let what = format!("the parameter `{name}` of a module that is not named as the top");
        self.as_top.push((plain(module).into(), self.line, what));
        self.settings.parameters.push((plain(name).into(), value.into()));
    }

    fn chparam(&mut self, mut words: &[&str]) -> Outcome {
        let mut parameters = Vec::new();
        while let ["-set", name, value, rest @ ..] = words {
            parameters.push((name, value));
            words = rest;
        }
        match words {
            ["-list", ..] => {}
            [module] if parameters.is_empty() && !module.starts_with('-') => {}
            [] => return Err(Stop::Refused("`chparam` of every module; name the top".into())),
            ["-set", ..] => return Err(Stop::Wrong("`-set` needs a name and a value".into())),
            [module] if is_identifier(plain(module)) => {
                parameters.into_iter().for_each(|(name, value)| self.set_parameter(module, name, value));
            }
            _ => return refused("chparam", &words.join(" ")),
        }
        Ok(())
    }

    fn chformal(&mut self, words: &[&str]) -> Outcome {
        let kinds = [
            ("-assert", Flavor::Assert),
            ("-assume", Flavor::Assume),
            ("-cover", Flavor::Cover),
            ("-live", Flavor::Liveness),
            ("-fair", Flavor::Liveness),
        ];
        let rest: Vec<_> =
            words.iter().copied().filter(|word| kinds.iter().all(|it| it.0 != *word)).collect();
        let is_meant = |kind: &str| rest.len() == words.len() || words.contains(&kind);
        match rest[..] {
            ["-early"] if self.script.skip > 0 => {
                self.script.ignored.push("`chformal -early`, beside `skip`".into());
                return Ok(());
            }
            // A check counts in its own cycle anyway.
            ["-early" | "-lower"] => return Ok(()),
            ["-remove"] if self.is_deferred => {
                return Err(Stop::Refused("`chformal -remove` before `prep` or `hierarchy`".into()));
            }
            ["-remove"] if self.keeps_liveness && is_meant("-live") != is_meant("-fair") => {
                return Err(Stop::Refused("`chformal -remove` with only one of `-live` and `-fair`".into()));
            }
            ["-remove"] => self.is_changed = true,
            _ => return refused("chformal", &words.join(" ")),
        }
        for (_, flavor) in kinds.into_iter().filter(|(kind, _)| is_meant(kind)) {
            if !self.script.removed.contains(&flavor) {
                self.script.removed.push(flavor);
            }
        }
        Ok(())
    }

    /// Follows a command that cuts modules, or for `cutpoint` also signals of the top, as in `top/count`.
    fn cut(&mut self, command: &str, words: &[&str]) -> Outcome {
        if words.is_empty() {
            return Err(Stop::Refused(format!("`{command}` of the whole design")));
        }
        for &word in words {
            let (module, inside) =
                word.split_once('/').map_or((word, None), |(module, it)| (module, Some(it)));
            let signal = inside.map(|inside| plain(inside.strip_prefix("w:").unwrap_or(inside)));
            let is_path = |signal: &str| !signal.is_empty() && !signal.contains(['*', '?', ':', '%', '/']);
            match (plain(module), signal) {
                // The outputs of a black box are cut already.
                ("-blackbox" | "-undef" | "-noscopeinfo", None) if command == "cutpoint" => {}
                (module, None) if is_identifier(module) && self.is_flat => {
                    return Err(Stop::Refused(format!("`{command} {word}` after the design is flattened")));
                }
                (module, None) if is_identifier(module) => self.settings.blackboxes.push(module.into()),
                (module, Some(signal)) if command == "cutpoint" && is_path(signal) => {
                    let what =
                        format!("`cutpoint {word}`, in a module that is not named as the top; use --cut");
                    self.as_top.push((module.into(), self.line, what));
                    self.settings.cuts.push(signal.into());
                }
                _ => return refused(command, &words.join(" ")),
            }
        }
        Ok(())
    }
}

pub fn refused<T>(command: &str, arguments: &str) -> Outcome<T> {
    Err(Stop::Refused(format!("`{command} {arguments}`")))
}

pub fn argument<'w>(option: &str, words: &mut &[&'w str]) -> Outcome<&'w str> {
    words.split_off_first().copied().ok_or_else(|| Stop::Wrong(format!("`{option}` lacks a value")))
}

/// A name without the marks that Yosys puts before names from the sources.
fn plain(name: &str) -> &str {
    name.strip_prefix("$abstract").unwrap_or(name).trim_start_matches('\\')
}
