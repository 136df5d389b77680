//! The command `read_slang`, which takes the options and the file lists of slang.

use std::path::Path;

use super::readers::{Read, Reader, unquoted, value};
use super::script::{Flow, Outcome, Stop, argument, refused};
use crate::gather::limits::{MAX_NESTING, MAX_PROJECT_BYTES};
use crate::gather::{definition, variables, words};

/// The options that only choose a dialect, set a limit or word a message: those with a value, and the starts of others.
const WITH_VALUE: [&str; 8] = [
    "-j",
    "--threads",
    "--unroll-limit",
    "--std",
    "--compat",
    "--timescale",
    "--error-limit",
    "--suppress-warnings",
];
const SWITCHES: [&str; 11] = [
    "-W",
    "--allow-",
    "--relax-",
    "--diag-",
    "--color-diagnostics",
    "--single-unit",
    "--libraries-inherit-macros",
    "--no-implicit-memories",
    "--no-proc",
    "--compat-mode",
    "--extern-modules",
];
/// The most words of one command, with those of its lists.
const MOST_WORDS: usize = 1 << 16;

#[derive(Default)]
struct Slang {
    read: Read,
    top: Option<String>,
    parameters: Vec<(String, Option<String>)>,
    keeps_hierarchy: bool,
    words: usize,
}

impl Flow<'_> {
    pub fn read_slang(&mut self, words: &[&str]) -> Outcome {
        let mut slang = Slang::default();
        self.slang_options(&mut slang, words, Path::new(""), 0)?;
        slang.top.iter().for_each(|top| self.set_top(top));
        for (name, value) in slang.parameters {
            let value = value.ok_or_else(|| Stop::Wrong("`-G` takes NAME=VALUE".into()))?;
            self.set_parameter(slang.top.as_deref().unwrap_or_default(), &name, &value);
        }
        self.is_read_flat |= !slang.keeps_hierarchy;
        self.add(slang.read, Reader::Slang)
    }

    /// Takes options whose paths start from `folder`, and that are inside `depth` lists.
    fn slang_options(
        &mut self,
        slang: &mut Slang,
        mut words: &[&str],
        folder: &Path,
        depth: usize,
    ) -> Outcome {
        slang.words += words.len();
        if depth > MAX_NESTING || slang.words > MOST_WORDS {
            return Err(Stop::Wrong(format!(
                "its lists are over the limit of {MAX_NESTING} levels or {MOST_WORDS} words"
            )));
        }
        while let Some(&word) = words.split_off_first() {
            let (option, attached) = match word.split_once('=').filter(|_| word.starts_with("--")) {
                Some((option, value)) => (option, Some(value)),
                None => (word, None),
            };
            let mut own = || attached.map_or_else(|| argument(option, &mut words), Ok);
            let (read, path) = (&mut slang.read, |name: &str| folder.join(unquoted(name)));
            match option {
                "--top" => slang.top = Some(own()?.into()),
                "--no-synthesis-define" => read.lacks_synthesis = true,
                "--no-default-translate-off-format" => read.reads_translate_off = true,
                "--keep-hierarchy" | "--best-effort-hierarchy" => slang.keeps_hierarchy = true,
                "--define-macro" => read.define(own()?, "1")?,
                "--include-directory" => read.include_dirs.extend(own()?.split(',').map(path)),
                "--blackboxed-module" => self.settings.blackboxes.push(own()?.into()),
                "-f" | "-F" => {
                    let list = path(own()?);
                    let start = if option == "-F" { list.parent().unwrap_or(folder) } else { Path::new("") };
                    let words = self.list(&list)?;
                    self.slang_options(
                        slang,
                        &Vec::from_iter(words.iter().map(String::as_str)),
                        start,
                        depth + 1,
                    )?;
                }
                _ if WITH_VALUE.contains(&option) || option.starts_with("--max-") => drop(own()?),
                _ if SWITCHES.iter().any(|start| option.starts_with(start)) => {}
                _ if let Some(dirs) = word.strip_prefix("+incdir+") => {
                    read.include_dirs.extend(plus_parts(dirs).map(path))
                }
                _ if let Some(all) = word.strip_prefix("+define+") => {
                    plus_parts(all).try_for_each(|it| read.define(it, "1"))?
                }
                _ if word.starts_with("-I") => {
                    read.include_dirs.extend(value(word, &mut words)?.split(',').map(path))
                }
                _ if word.starts_with("-D") => read.define(value(word, &mut words)?, "1")?,
                _ if word.starts_with("-G") => slang.parameters.push(definition(value(word, &mut words)?)),
                _ if word.starts_with(['-', '+', '<']) => return refused("read_slang", word),
                _ => read.files.push(path(word).to_string_lossy().into()),
            }
        }
        Ok(())
    }

    /// The words of a file list. A variable may only be part of a path, since the ledger has the script's macros.
    fn list(&mut self, path: &Path) -> Outcome<Vec<String>> {
        let wrong = |line, why: String| Stop::Wrong(format!("{}:{line}: {why}", path.display()));
        let words =
            words::split(&self.text_of(path, MAX_PROJECT_BYTES)?).map_err(|(line, why)| wrong(line, why))?;
        for word in words.iter().filter(|word| !word.variables.is_empty()) {
            variables::check(word, &[Path::new("")], &self.disk.fence)
                .map_err(|why| wrong(word.line, why))?;
            if word.text().contains('=') {
                return Err(wrong(
                    word.line,
                    "in a script's list, a variable can only be part of a path".into(),
                ));
            }
        }
        Ok(words.iter().map(words::Word::text).collect())
    }
}

fn plus_parts(text: &str) -> impl Iterator<Item = &str> {
    text.split('+').filter(|part| !part.is_empty())
}
