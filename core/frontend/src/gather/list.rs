//! File lists, as simulators take them with `-f`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use cairn_sva::is_identifier;

use super::disk::Disk;
use super::limits::{MAX_FILES, MAX_INCLUDE_DIRS, MAX_NESTING, MAX_PROJECT_BYTES};
use super::words::{self, Word};
use super::{Defines, Fence, Input, classify, definition, fault, refuse, variables};
use crate::project::Settings;
use crate::{Error, Language, Refusal, decode};

/// Options that say nothing about the design, in lower case. Those that end in `*` are prefixes.
const IGNORED: [&str; 23] = [
    "-sv",
    "--sv",
    "-sverilog",
    "+sv",
    "+v2k",
    "-g2005*",
    "-g2009",
    "-g2012",
    "-full64",
    "-64bit",
    "--assert",
    "-mfcu",
    "--single-unit",
    "-wall",
    "-wno-*",
    "-wwarn-*",
    "-werror-*",
    "-timescale=*",
    "+timescale+*",
    "+libext+*",
    "+systemverilogext+*",
    "+verilog2001ext+*",
    "+librescan",
];
/// The most spaces that a path may have without quotes.
const SPACES: usize = 8;

pub struct Lists<'l> {
    disk: &'l mut Disk,
    settings: &'l mut Settings,
    /// The library files, which `-v` names.
    libraries: Vec<PathBuf>,
    /// The lists that are being read, the outermost first.
    open: Vec<PathBuf>,
    done: BTreeSet<(PathBuf, bool)>,
    refusals: Vec<Refusal>,
    /// The macros that have the value of an environment variable in them.
    expanded: Defines,
}

struct List<'p> {
    path: &'p Path,
    base: &'p Path,
    /// The folders that the list's paths may start from, in the order in which they are tried.
    starts: Vec<&'p Path>,
    /// The words that are still to be read.
    words: &'p [Word],
    line: u32,
    /// The environment variables in the word that was read last.
    variables: &'p [(String, String)],
    fence: &'p Fence,
}

impl<'l> Lists<'l> {
    pub fn new(disk: &'l mut Disk, settings: &'l mut Settings) -> Lists<'l> {
        let (libraries, open, done, refusals, expanded) = Default::default();
        Lists { disk, settings, libraries, open, done, refusals, expanded }
    }

    /// Adds what the list says to the settings. `base` is where a simulator would run.
    pub fn read(&mut self, path: &Path, base: &Path) -> Result<(), Error> {
        self.nested(path, base, false)
    }

    pub fn add_file(&mut self, path: &Path) {
        self.settings.files.push(path.into());
    }

    /// Adds the files of `-v` after all others, and returns the macros that have a variable's value in them.
    pub fn finish(self) -> Result<Defines, Error> {
        self.settings.files.extend(self.libraries);
        if self.refusals.is_empty() { Ok(self.expanded) } else { Err(Error::refused(self.refusals)) }
    }

    fn nested(&mut self, path: &Path, base: &Path, starts_from_itself: bool) -> Result<(), Error> {
        let text = decode(self.disk.read(path, MAX_PROJECT_BYTES)?);
        let real = path.canonicalize().map_err(Error::file("read", path))?;
        if !self.done.insert((real.clone(), starts_from_itself)) {
            return Ok(());
        }
        let own = path.parent().unwrap_or(base);
        let starts = if starts_from_itself { vec![own] } else { vec![base, own] };
        let words = words::split(&text).map_err(|(line, why)| fault(path, line, why))?;
        let fence = &self.disk.fence.clone();
        for word in &words {
            variables::check(word, &starts, fence).map_err(|why| fault(path, word.line, why))?;
        }
        let mut list = List { path, base, starts, words: &words, line: 1, variables: &[], fence };
        self.open.push(real);
        while let Some(word) = list.take() {
            list.line = word.line;
            self.entry(word, &mut list)?;
            if self.settings.files.len() + self.libraries.len() > MAX_FILES {
                return Err(list.fault(format!("the lists are over the limit of {MAX_FILES} files")));
            } else if self.settings.include_dirs.len() > MAX_INCLUDE_DIRS {
                return Err(
                    list.fault(format!("the lists are over the limit of {MAX_INCLUDE_DIRS} include folders"))
                );
            }
        }
        self.open.pop();
        Ok(())
    }

    fn entry(&mut self, word: &Word, list: &mut List) -> Result<(), Error> {
        let text = word.text();
        let mut parts = word.plus_parts().into_iter().flatten();
        let option = parts.next().map_or(text.clone(), |name| format!("+{}", name.to_lowercase()));
        let (option, attached) = match option.split_at_checked(2) {
            Some((short @ ("-I" | "-D" | "-G"), value)) => (short, Some(value).filter(|it| !it.is_empty())),
            _ => (option.as_str(), None),
        };
        let mut value = || match attached {
            Some(value) => Ok(value.to_string()),
            None => list.argument(option),
        };
        match option {
            "+incdir" => parts.for_each(|dir| self.add_include_dir(list.resolve(dir))),
            "+define" => parts.try_for_each(|text| self.define(text, list))?,
            "-I" | "-incdir" => {
                let dir = value()?;
                self.add_include_dir(list.resolve(&dir));
            }
            "-D" | "-define" => self.define(&value()?, list)?,
            "-G" => match definition(&value()?) {
                (name, Some(value)) => self.settings.parameters.push((name, value)),
                _ => return Err(list.fault("`-G` takes NAME=VALUE")),
            },
            "-top" | "--top" | "--top-module" => self.settings.top = Some(value()?),
            "-v" => {
                let name = value()?;
                self.libraries.push(list.source(&name)?);
            }
            "-f" | "-F" => {
                let name = value()?;
                let path = list.existing(&name)?;
                if path.canonicalize().is_ok_and(|real| self.open.contains(&real)) {
                    return Err(list.fault(format!("the lists go round in a circle, through {name}")));
                } else if self.open.len() >= MAX_NESTING {
                    return Err(list.fault(format!("the lists nest deeper than the limit of {MAX_NESTING}")));
                }
                self.nested(&path, list.base, option == "-F")?;
            }
            "-y" => {
                let what = format!("`-y {}`, which searches a folder for modules; list its files", value()?);
                refuse(&mut self.refusals, list.path, list.line, what);
            }
            _ if is_ignored(&text) => {}
            _ if text.starts_with('-') || word.plus_parts().is_some() => {
                refuse(&mut self.refusals, list.path, list.line, format!("the option `{text}`"));
                // These may be its arguments.
                let is_argument =
                    |next: &Word| next.line == word.line && !next.text().starts_with(['-', '+']);
                list.words = &list.words[list.words.iter().take_while(|next| is_argument(next)).count()..];
            }
            _ => self.settings.files.push(list.source(&text)?),
        }
        Ok(())
    }

    /// Adds an include folder if it exists. Simulators pass over a missing one, and so real lists have them. A folder
    /// outside the fence is kept, to be refused.
    fn add_include_dir(&mut self, dir: PathBuf) {
        if (self.disk.fence.is_outside(&dir) || dir.is_dir()) && !self.settings.include_dirs.contains(&dir) {
            self.settings.include_dirs.push(dir);
        }
    }

    fn define(&mut self, text: &str, list: &List) -> Result<(), Error> {
        let (name, value) = definition(text);
        if !is_identifier(&name) {
            return Err(list.fault(format!("`{name}` is not the name of a macro")));
        }
        if list.variables.iter().any(|(_, expansion)| text.contains(expansion)) && value.is_some() {
            self.expanded.push((name.clone(), value.clone()));
        }
        self.settings.defines.push((name, value));
        Ok(())
    }
}

impl<'p> List<'p> {
    fn take(&mut self) -> Option<&'p Word> {
        self.words.split_off_first().inspect(|word| self.variables = &word.variables)
    }

    fn fault(&self, why: impl std::fmt::Display) -> Error {
        fault(self.path, self.line, why)
    }

    fn argument(&mut self, option: &str) -> Result<String, Error> {
        let word = self.take().map(Word::text);
        word.ok_or_else(|| self.fault(format!("`{option}` needs a value")))
    }

    /// Resolves a path. A name that leads nowhere takes in the next words of its line, if it then leads somewhere.
    fn resolve(&mut self, name: &str) -> PathBuf {
        let mut longer = name.to_string();
        for taken in 0..=SPACES {
            let paths = self.starts.iter().map(|start| start.join(&longer));
            if let Some(path) = self.fence.choose(paths, Path::exists) {
                self.words = &self.words[taken..];
                return path;
            }
            let Some(next) = self.words.get(taken).filter(|next| next.line == self.line) else { break };
            longer = format!("{longer} {}", next.text());
        }
        self.starts[0].join(name)
    }

    fn existing(&mut self, name: &str) -> Result<PathBuf, Error> {
        let path = self.resolve(name);
        match self.fence.check_inside(&path).and_then(|()| path.metadata()) {
            Ok(_) => Ok(path),
            Err(_) if name.contains(['*', '?']) => {
                Err(self.fault(format!("{name}: a list has no wildcards")))
            }
            Err(cause) => Err(self.fault(Error::file("read", &path)(cause))),
        }
    }

    /// Resolves the name of a source. A file that is not known to be something else is RTL.
    fn source(&mut self, name: &str) -> Result<PathBuf, Error> {
        let path = self.existing(name)?;
        match classify(&path) {
            Input::Design(Language::Rtl) | Input::Unknown => Ok(path),
            Input::List => Err(self.fault(format!("{name} is a list, and needs `-f` or `-F` before it"))),
            Input::Foreign(language) => Err(self.fault(format!("{name}: {language} is not supported"))),
            _ => Err(self.fault(format!("{name} is not a file of RTL"))),
        }
    }
}

fn is_ignored(option: &str) -> bool {
    let option = option.to_lowercase();
    IGNORED.iter().any(|known| known.strip_suffix('*').map_or(option == *known, |it| option.starts_with(it)))
}
