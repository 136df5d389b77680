//! Reads a script against the commands that are allowed, for the design that it would make.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::Line;
use super::commands::{self, Command};
use super::macros::Macros;
use super::readers::unquoted;
use crate::gather::disk::Disk;
use crate::gather::included::Seen;
use crate::gather::limits::{MAX_DEFINES, MAX_PROJECT_BYTES};
use crate::gather::stage::Stage;
use crate::gather::{MOST_REFUSALS, fault, refuse};
use crate::project::Settings;
use crate::{Error, Reading, Refusal, Request, Script, Selection, decode};

/// Passes that keep behaviour, or at most settle an `x`, and commands that only print.
const NO_CHANGE: &str = "proc proc_arst proc_clean proc_dff proc_dlatch proc_init proc_memwr proc_mux \
    proc_prune proc_rmdead proc_rom opt opt_clean opt_demorgan opt_dff opt_expr opt_mem opt_mem_feedback \
    opt_mem_priority opt_mem_widen opt_merge opt_muxtree opt_reduce opt_share clean wreduce peepopt share opt_ffinv \
    memory_bmux2rom bwmuxmap sort memory memory_collect memory_dff memory_map memory_narrow memory_nordff memory_share \
    memory_unpack dffunmap simplemap aigmap pmuxtree bmuxmap demuxmap splitnets tribuf uniquify \
    autoname check stat ls log echo dump show viz printattrs portlist ltp torder help logger";
/// The attributes that bear on no behaviour.
const NOTES: [&str; 4] = ["keep", "src", "hdlname", "unused_bits"];
/// The most files that `script` reads.
const MOST_SCRIPTS: usize = 64;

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
    path: &'f Path,
    pub stage: &'f Stage,
    pub disk: &'f mut Disk,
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
    /// The last command that has changed the modules read so far, and would miss any that came later.
    pub changed_by: Option<String>,
    pub is_flat: bool,
    /// Whether the reader itself has flattened the design.
    pub is_read_flat: bool,
    /// Whether each check is a cell of its own type, such as `$assert`, and no longer a `$check`.
    pub is_lowered: bool,
    /// What `select` has selected, and what it has given a name.
    pub selected: Selection,
    pub named: BTreeMap<String, Selection>,
    /// How many files `script` has read.
    scripts: usize,
    pub settings: Settings,
    pub line: u32,
    /// Modules that must turn out to be the top, each with its line and what is refused otherwise.
    pub as_top: Vec<(String, u32, String)>,
}

impl<'f> Flow<'f> {
    pub fn new(
        path: &'f Path,
        stage: &'f Stage,
        disk: &'f mut Disk,
        request: &'f Request,
        flags_dirs: Vec<PathBuf>,
    ) -> Flow<'f> {
        Flow {
            path,
            stage,
            disk,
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
            changed_by: None,
            is_read_flat: false,
            is_lowered: false,
            selected: Selection::All,
            named: BTreeMap::new(),
            scripts: 0,
            is_flat: false,
            settings: Settings::default(),
            line: 0,
            as_top: Vec::new(),
        }
    }

    /// Reads the script. `refusals` are those of the other sections, so that one message has all.
    pub fn follow(mut self, lines: &[Line], mut refusals: Vec<Refusal>) -> Result<(Settings, Files), Error> {
        let (path, mut mistakes) = (self.path, 0);
        for command in commands::split(lines) {
            self.line = command.line;
            match self.run(&command) {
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

    pub fn top(&self) -> Option<&str> {
        self.request.top.as_deref().or(self.settings.top.as_deref())
    }

    /// Whether each check is in the top module by now, under its whole path.
    pub fn has_flat_names(&self) -> bool {
        self.is_flat || self.is_read_flat
    }

    /// Whether properties that wait without a bound are in the model. To Yosys they are checks of other kinds.
    pub fn has_liveness(&self) -> bool {
        self.request.liveness_bound.is_some()
    }

    pub fn file_name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into()
    }

    /// Reads a file that a command names.
    pub fn text_of(&mut self, path: &Path, limit: u64) -> Outcome<String> {
        let source = self.stage.fetch(path, self.disk).map_err(|error| Stop::Wrong(error.to_string()))?;
        match &self.disk.files[&source] {
            bytes if bytes.len() as u64 <= limit => Ok(decode(bytes)),
            _ => Err(Stop::Wrong(format!("{} is over the limit of {} MiB", path.display(), limit >> 20))),
        }
    }

    fn run(&mut self, command: &Command) -> Outcome {
        // Each command may go through them all, at a fraction of a macro's cost.
        self.macros.count += self.defaults.len() / 16;
        let words: Vec<_> = command.words.iter().map(String::as_str).collect();
        self.command(words[0], &words[1..])
    }

    /// Follows the commands of another file.
    fn include(&mut self, name: &str) -> Outcome {
        self.scripts += 1;
        if self.scripts > MOST_SCRIPTS {
            return Err(Stop::Wrong(format!("the files of `script` are over the limit of {MOST_SCRIPTS}")));
        }
        let text = self.text_of(Path::new(name), MAX_PROJECT_BYTES)?;
        for command in commands::split(&Vec::from_iter((1..).zip(text.lines()))) {
            self.run(&command).map_err(|stop| match stop {
                Stop::Refused(what) => Stop::Refused(format!("{name}:{}: {what}", command.line)),
                Stop::Wrong(why) => Stop::Wrong(format!("{name}:{}: {why}", command.line)),
            })?;
            if self.macros.count > MAX_DEFINES {
                break;
            }
        }
        Ok(())
    }

    fn command(&mut self, name: &str, words: &[&str]) -> Outcome {
        match (name, words) {
            ("flatten" | "prep" | "async2sync" | "clk2fflogic", _) if self.selected != Selection::All => {
                return Err(Stop::Refused(format!("`{name}` of a part of the design; add `select -clear`")));
            }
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
            ("script", [file]) => self.include(unquoted(file))?,
            ("select", _) => self.select(words)?,
            ("delete", _) => self.delete(words)?,
            ("expose", _) => self.expose(words)?,
            ("flatten", _) => self.is_flat = true,
            ("memory_memx", _) => self.script.ignored.push(format!("`{name}`")),
            ("async2sync", _) => {
                // It has no other effect unless the clocks are modelled one by one.
                self.script.ignored.extend(self.script.is_multiclock.then(|| format!("`{name}`")));
                self.sample(name, words)?;
            }
            ("clk2fflogic", [] | ["-nolower"]) => {
                self.script.is_multiclock = true;
                self.sample(name, words)?;
            }
            ("plugin", ["-i", file])
                if Path::new(unquoted(file)).file_stem().is_some_and(|it| it == "slang") => {}
            ("plugin", ["-l"]) | ("techmap" | "scc", []) => {}
            ("setattr", _) if sets_only_notes(words) => {}
            // These change only the names that Yosys has made up.
            ("rename", ["-witness" | "-enumerate" | "-wire" | "-src"]) => {}
            ("connect", _) => {
                return Err(Stop::Refused(format!(
                    "`connect {}`; for a constant, use --tie",
                    words.join(" ")
                )));
            }
            _ if name.starts_with("write_") => {}
            // This is how cairn treats `x` and undriven nets anyway.
            ("setundef", ["-anyseq"] | ["-anyseq", "-undriven"] | ["-undriven", "-anyseq"]) => {}
            ("plugin" | "techmap" | "setundef" | "clk2fflogic" | "setattr" | "rename" | "script", _) => {
                return refused(name, &words.join(" "));
            }
            _ if NO_CHANGE.split(' ').any(|known| known == name) => {}
            _ => return Err(Stop::Refused(format!("the command `{name}`"))),
        }
        Ok(())
    }
}

/// Whether a `setattr` touches only attributes that bear on no behaviour.
fn sets_only_notes(words: &[&str]) -> bool {
    let mut pairs = words.windows(2);
    pairs.all(|pair| match pair[0] {
        "-set" => NOTES.contains(&pair[1]),
        "-unset" => NOTES.contains(&pair[1]) || pair[1] == "keep_hierarchy",
        _ => true,
    })
}

pub fn refused<T>(command: &str, arguments: &str) -> Outcome<T> {
    Err(Stop::Refused(format!("`{command} {arguments}`")))
}

pub fn argument<'w>(option: &str, words: &mut &[&'w str]) -> Outcome<&'w str> {
    words.split_off_first().copied().ok_or_else(|| Stop::Wrong(format!("`{option}` lacks a value")))
}

/// A name without the marks that Yosys puts before names from the sources.
pub fn plain(name: &str) -> &str {
    name.strip_prefix("$abstract").unwrap_or(name).trim_start_matches('\\')
}
