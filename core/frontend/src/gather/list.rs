//! File lists, as simulators take them with `-f`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use cairn_model::symbols::Location;
use cairn_sva::is_identifier;

use super::disk::Disk;
use super::limits::{MAX_FILES, MAX_INCLUDE_DIRS, MAX_NESTING, MAX_PROJECT_BYTES};
use super::open_list::List;
use super::words::{self, Word};
use super::{Defines, Input, classify, definition, fault, list_options, refuse, variables};
use crate::project::Settings;
use crate::{Error, Language, Refusal, decode};

const MOST_EXTENSIONS: usize = 32;

pub struct Lists<'l> {
    disk: &'l mut Disk,
    settings: &'l mut Settings,
    /// The modules whose parameters are set by path. Each must be the top, or the refusal beside it stands.
    as_top: Vec<(String, Refusal)>,
    /// The lists that are being read, the outermost first.
    open: Vec<PathBuf>,
    done: BTreeSet<(PathBuf, bool)>,
    refusals: Vec<Refusal>,
    /// The macros that have the value of an environment variable in them.
    expanded: Defines,
}

impl<'l> Lists<'l> {
    pub fn new(disk: &'l mut Disk, settings: &'l mut Settings) -> Lists<'l> {
        let (as_top, open, done, refusals, expanded) = Default::default();
        Lists { disk, settings, as_top, open, done, refusals, expanded }
    }

    /// Adds what the list says to the settings. `base` is where a simulator would run.
    pub fn read(&mut self, path: &Path, base: &Path) -> Result<(), Error> {
        self.nested(path, base, false)
    }

    pub fn add_file(&mut self, path: &Path) {
        self.settings.files.push(path.into());
    }

    /// Returns the macros that have a variable's value in them. `top` is the top module if anything but a list names it.
    pub fn finish(mut self, top: Option<&String>) -> Result<Defines, Error> {
        if self.settings.top.is_none() {
            self.settings.top = self.as_top.first().map(|(module, _)| module.clone());
        }
        let top = top.or(self.settings.top.as_ref());
        self.refusals
            .extend(self.as_top.into_iter().filter(|(module, _)| Some(module) != top).map(|it| it.1));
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
            if self.settings.files.len() + self.settings.libraries.files.len() > MAX_FILES {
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
        let is_known = match word.plus_parts() {
            Some(parts) => self.plus_option(parts, list)?,
            None if text.starts_with('-') => self.dash_option(&text, list)?,
            None => {
                self.settings.files.extend(list.source(&text)?);
                true
            }
        };
        match list_options::ignored(&text) {
            _ if is_known => {}
            Some(0) => {}
            Some(_)
                if list.words.first().is_some_and(|next| !list_options::is_value(&text, &next.text())) => {}
            Some(_) if list.words.is_empty() && list_options::may_stand_alone(&text) => {}
            Some(_) => drop(list.argument(&text)?),
            None => {
                refuse(&mut self.refusals, list.path, list.line, format!("the option `{text}`"));
                // These may be its arguments.
                let is_argument =
                    |next: &Word| next.line == word.line && !next.text().starts_with(['-', '+']);
                list.words = &list.words[list.words.iter().take_while(|next| is_argument(next)).count()..];
            }
        }
        Ok(())
    }

    /// Follows an option such as `+incdir+a+b`, and says whether it is one that bears on the design.
    fn plus_option<'w>(
        &mut self,
        mut parts: impl Iterator<Item = &'w str>,
        list: &mut List,
    ) -> Result<bool, Error> {
        match parts.next().unwrap_or_default().to_lowercase().as_str() {
            "incdir" => parts.for_each(|dir| self.add_include_dir(list.resolve(dir))),
            "define" => parts.try_for_each(|text| self.define(text, list))?,
            "libdir" => parts.try_for_each(|dir| self.add_library_dir(dir, list))?,
            "libext" => parts.try_for_each(|extension| self.add_extension(extension, list))?,
            "parameter" => self.set_parameter(&parts.collect::<Vec<_>>().join("+"), list)?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Follows an option such as `-I DIR`, and says whether it is one that bears on the design.
    fn dash_option(&mut self, text: &str, list: &mut List) -> Result<bool, Error> {
        let (option, attached) = match text.split_at_checked(2) {
            _ if let Some(value) = text.strip_prefix("-pvalue+") => ("-G", Some(value)),
            _ if let Some(value) = text.strip_prefix("-libext+") => ("-libext", Some(value)),
            Some((short @ ("-I" | "-D" | "-G"), value)) => (short, Some(value).filter(|it| !it.is_empty())),
            Some(("-g", value)) if value.contains('=') => ("-G", Some(value)),
            _ => (text, None),
        };
        let mut value = || attached.map_or_else(|| list.argument(option), |value| Ok(value.to_string()));
        match option {
            "-I" | "-incdir" => {
                let dir = value()?;
                self.add_include_dir(list.resolve(&dir));
            }
            "-D" | "-define" => self.define(&value()?, list)?,
            "-G" | "-defparam" => self.set_parameter(&value()?, list)?,
            "-top" | "--top" | "--top-module" => self.settings.top = Some(value()?),
            "-y" => self.add_library_dir(&value()?, list)?,
            "-libext" => value()?.split([',', '+']).try_for_each(|it| self.add_extension(it, list))?,
            "-v" | "-l" => {
                let name = value()?;
                // `-l` names a library to Icarus, and a log to the others.
                if option == "-v" || classify(Path::new(&name)) == Input::Design(Language::Rtl) {
                    self.settings.libraries.files.extend(list.source(&name)?);
                }
            }
            "-f" | "-F" | "-file" | "-c" => self.descend(&value()?, option == "-F", list)?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn descend(&mut self, name: &str, starts_from_itself: bool, list: &mut List) -> Result<(), Error> {
        let path = list.existing(name)?;
        if path.canonicalize().is_ok_and(|real| self.open.contains(&real)) {
            return Err(list.fault(format!("the lists go round in a circle, through {name}")));
        } else if self.open.len() >= MAX_NESTING {
            return Err(list.fault(format!("the lists nest deeper than the limit of {MAX_NESTING}")));
        }
        self.nested(&path, list.base, starts_from_itself)
    }

    /// Sets a parameter, given as `NAME=VALUE` or with a path such as `top.NAME` or `/top/NAME`.
    fn set_parameter(&mut self, text: &str, list: &List) -> Result<(), Error> {
        let (path, Some(value)) = definition(text) else {
            return Err(list.fault(format!("`{text}` sets no parameter; write NAME=VALUE")));
        };
        let name = match path.trim_start_matches('/').rsplit_once(['.', '/']) {
            Some((module, name)) => {
                let what = format!(
                    "the parameter `{path}`, which is not one of the top module; set it in the sources"
                );
                let refusal = Refusal {
                    at: Some(Location { file: list.path.display().to_string(), line: list.line }),
                    what,
                };
                match is_identifier(module) {
                    true => self.as_top.push((module.into(), refusal)),
                    false => self.refusals.push(refusal),
                }
                name
            }
            None => &path,
        };
        self.settings.parameters.push((name.into(), value));
        Ok(())
    }

    /// Adds a library folder if it exists, as simulators pass over a missing one.
    fn add_library_dir(&mut self, name: &str, list: &mut List) -> Result<(), Error> {
        let (dir, folders) = (list.resolve(name), &mut self.settings.libraries.folders);
        list.fence.check_inside(&dir).map_err(|cause| list.fault(Error::file("read", &dir)(cause)))?;
        if folders.len() >= MAX_INCLUDE_DIRS {
            return Err(
                list.fault(format!("the lists are over the limit of {MAX_INCLUDE_DIRS} library folders"))
            );
        } else if dir.is_dir() && !folders.contains(&dir) {
            folders.push(dir);
        }
        Ok(())
    }

    fn add_extension(&mut self, extension: &str, list: &List) -> Result<(), Error> {
        let extensions = &mut self.settings.libraries.extensions;
        if extension.contains('/') || extensions.len() >= MOST_EXTENSIONS {
            let why = format!("a library has at most {MOST_EXTENSIONS} extensions, and none with a `/`");
            return Err(list.fault(why));
        } else if !extension.is_empty() && !extensions.iter().any(|known| known == extension) {
            extensions.push(extension.into());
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
