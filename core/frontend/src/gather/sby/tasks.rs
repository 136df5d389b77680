//! The `[tasks]` section, and the lines of the other sections that one task has.

use std::collections::BTreeSet;
use std::path::Path;

use regex_lite::Regex;

use super::python::{Block, Python};
use super::{Line, advice, header, without_comment};
use crate::Error;
use crate::error::list;
use crate::gather::fault;

/// The characters that make a name a regular expression to SymbiYosys.
const PATTERN: [char; 8] = ['(', '?', '*', '.', '[', ']', '|', ')'];
/// The most Python blocks and regular expressions of a file, each of which takes time.
const MOST_BLOCKS: usize = 256;
const MOST_PATTERNS: usize = 1024;

pub struct File<'f> {
    pub path: &'f Path,
    pub text: &'f str,
    pub python: Option<&'f Python>,
}

/// A file as one task sees it, with the output of each Python block in that block's place.
#[derive(Default)]
pub struct Expanded {
    /// The lines of all sections but `[tasks]`, still with their tags.
    lines: Vec<(u32, String)>,
    pub generated: Vec<(u32, String)>,
    /// The tasks in order, and those of them that are marked `default`.
    tasks: Vec<String>,
    defaults: BTreeSet<String>,
    /// All tasks and tags, and those that hold for the chosen task.
    known: BTreeSet<String>,
    active: BTreeSet<String>,
    /// Whether a line of `[tasks]` is for the chosen task.
    is_matched: bool,
    is_in_tasks: bool,
    patterns: usize,
}

impl File<'_> {
    /// Chooses the task, or returns `None` for a file without tasks.
    pub fn choose(&self, asked: Option<&str>) -> Result<Option<String>, Error> {
        if asked.is_some() {
            return Ok(asked.map(Into::into));
        }
        let Expanded { tasks, defaults, .. } = self.read(None, true)?;
        match (&tasks[..], &Vec::from_iter(defaults)[..]) {
            ([], _) => Ok(None),
            ([task], _) | (_, [task]) => Ok(Some(task.clone())),
            _ => Err(self.wrong(format!(
                "has several tasks; run them with --all-tasks, or choose one with --task: {}",
                list(&tasks)
            ))),
        }
    }

    pub fn matching(&self, pattern: Option<&str>) -> Result<Vec<String>, Error> {
        let all = self.read(None, true)?.tasks;
        let Some(pattern) = pattern else { return Ok(all) };
        let wanted = whole(pattern).map_err(Error::Input)?;
        let tasks: Vec<_> = all.iter().filter(|task| wanted.is_match(task)).cloned().collect();
        match tasks.is_empty() {
            true => {
                Err(self
                    .wrong(format!("has no task that matches `{pattern}`; {}", advice(pattern, &strs(&all)))))
            }
            false => Ok(tasks),
        }
    }

    pub fn expand(&self, task: Option<&str>) -> Result<Expanded, Error> {
        let expanded = self.read(task, false)?;
        match task.filter(|_| !expanded.is_matched) {
            Some(task) => {
                Err(self.wrong(format!("has no task `{task}`; {}", advice(task, &strs(&expanded.tasks)))))
            }
            None => Ok(expanded),
        }
    }

    /// Reads the file for a task. If only the tasks are wanted, no block after `[tasks]` is run.
    fn read(&self, task: Option<&str>, is_for_tasks: bool) -> Result<Expanded, Error> {
        let (mut all, mut lines, mut blocks) = (Expanded::default(), (1..).zip(self.text.lines()), 0);
        while let Some((number, line)) = lines.next() {
            if line.trim() != "--pycode-begin--" {
                all.add(number, line, task).map_err(|why| fault(self.path, number, why))?;
                continue;
            }
            blocks += 1;
            let (python, code) =
                self.block(&mut lines, blocks).map_err(|why| fault(self.path, number, why))?;
            if is_for_tasks && !all.is_in_tasks && !all.tasks.is_empty() {
                continue;
            }
            for text in python.run(self.path, &Block { line: number, code, task, tags: &all.active })? {
                for line in all.split(&text) {
                    all.add(number, &line, task).map_err(|why| fault(self.path, number, why))?;
                    all.generated.push((number, line));
                }
            }
        }
        Ok(all)
    }

    /// Takes the code of the Python block with this number from `lines`, if it may be run.
    fn block<'t>(
        &self,
        lines: impl Iterator<Item = Line<'t>>,
        number: usize,
    ) -> Result<(&Python, String), String> {
        let python =
            self.python.ok_or("a pycode block is a program; if you trust this file, give --run-pycode")?;
        if number > MOST_BLOCKS {
            return Err(format!("the pycode blocks are over the limit of {MOST_BLOCKS}"));
        }
        let mut code = String::new();
        for (_, line) in lines {
            if line.trim() == "--pycode-end--" {
                return Ok((python, code));
            }
            code.extend([line, "\n"]);
        }
        Err("this block has no `--pycode-end--`".into())
    }

    fn wrong(&self, why: String) -> Error {
        Error::Input(format!("{} {why}", self.path.display()))
    }
}

impl Expanded {
    /// The lines that apply to the task, without their tags.
    pub fn lines(&self, path: &Path) -> Result<Vec<Line<'_>>, Error> {
        let lines = self.lines.iter().map(|(number, line)| (*number, line.as_str())).collect();
        let [known, active] =
            [&self.known, &self.active].map(|tags| tags.iter().map(String::as_str).collect());
        select(path, lines, &known, &active)
    }

    /// The lines of one output of a block. A tag at its start is for all of them.
    fn split(&self, text: &str) -> Vec<String> {
        let is_tag = |(tag, _): &(&str, &str)| self.known.contains(tag.trim_start_matches('~'));
        match text
            .split_once(':')
            .filter(is_tag)
            .filter(|(_, rest)| !self.is_in_tasks && rest.trim().contains('\n'))
        {
            Some((tag, rest)) => rest
                .lines()
                .filter(|line| !line.trim().is_empty())
                .map(|line| format!("{tag}:{line}"))
                .collect(),
            None => text.lines().map(Into::into).collect(),
        }
    }

    fn add(&mut self, number: u32, line: &str, task: Option<&str>) -> Result<(), String> {
        if let Some(section) = header(without_comment(line)) {
            self.is_in_tasks = section.eq_ignore_ascii_case("tasks");
        } else if self.is_in_tasks {
            return self.add_row(line, task);
        }
        self.lines.extend((!self.is_in_tasks).then(|| (number, line.into())));
        Ok(())
    }

    /// Reads a line of `[tasks]`, in which the tasks on the left have the tags on the right.
    fn add_row(&mut self, line: &str, task: Option<&str>) -> Result<(), String> {
        let (names, mut tags) =
            match without_comment(line).split(':').map(words).collect::<Vec<_>>().as_slice() {
                [all] => all
                    .split_first()
                    .map_or_else(Default::default, |(name, tags)| (vec![*name], tags.to_vec())),
                [names, tags] => (names.clone(), tags.clone()),
                _ => return Err("a line of [tasks] has one `:` at most".into()),
            };
        let is_default = tags.contains(&"default");
        tags.retain(|tag| *tag != "default");
        self.known.extend(tags.iter().filter(|tag| !tag.contains(PATTERN)).map(|tag| tag.to_string()));
        for name in names {
            let is_meant = if name.contains(PATTERN) {
                let pattern = self.pattern(name)?;
                task.is_some_and(|task| pattern.is_match(task))
            } else {
                self.add_task(name, is_default);
                task == Some(name)
            };
            if is_meant {
                self.is_matched = true;
                self.active.insert(name.into());
                tags.iter().try_for_each(|tag| self.activate(tag))?;
            }
        }
        Ok(())
    }

    fn add_task(&mut self, name: &str, is_default: bool) {
        if self.known.insert(name.into()) || !self.tasks.iter().any(|task| task == name) {
            self.tasks.push(name.into());
        }
        self.defaults.extend(is_default.then(|| name.into()));
    }

    /// Makes a tag hold. A pattern stands for those of the tags so far that match it.
    fn activate(&mut self, tag: &str) -> Result<(), String> {
        if tag.contains(PATTERN) {
            let pattern = self.pattern(tag)?;
            self.active.extend(self.known.iter().filter(|known| pattern.is_match(known)).cloned());
        } else {
            self.active.insert(tag.into());
        }
        Ok(())
    }

    fn pattern(&mut self, text: &str) -> Result<Regex, String> {
        self.patterns += 1;
        if self.patterns > MOST_PATTERNS {
            return Err(format!("the regular expressions are over the limit of {MOST_PATTERNS}"));
        }
        whole(text)
    }
}

/// A regular expression that must match the whole of a name.
fn whole(pattern: &str) -> Result<Regex, String> {
    let regex = Regex::new(pattern).and_then(|_| Regex::new(&format!("^(?:{pattern})$")));
    regex.map_err(|why| format!("cannot use the regular expression `{pattern}`: {why}; list the names"))
}

fn words(text: &str) -> Vec<&str> {
    text.split_whitespace().collect()
}

fn strs(names: &[String]) -> Vec<&str> {
    names.iter().map(String::as_str).collect()
}

/// Keeps the lines whose tags are active. A tag alone on its line starts a block, up to the next block or `--`.
fn select<'t>(
    path: &Path,
    lines: Vec<Line<'t>>,
    known: &BTreeSet<&str>,
    active: &BTreeSet<&str>,
) -> Result<Vec<Line<'t>>, Error> {
    let (mut kept, mut block) = (Vec::new(), None);
    for (number, line) in lines {
        let (is_negated, plain) = line.strip_prefix('~').map_or((false, line), |plain| (true, plain));
        let first = plain.split(char::is_whitespace).next().unwrap_or_default();
        let (holds, line) = match (plain.split_once(':'), first.strip_suffix(':')) {
            _ if line.trim() == "--" && block.take().is_some() => continue,
            (Some((tag, rest)), _) if known.contains(tag) => {
                let holds = active.contains(tag) != is_negated;
                if rest.trim().is_empty() {
                    block = Some(holds);
                    continue;
                }
                (holds, rest.trim_start())
            }
            (_, Some(tag)) if !known.is_empty() && !line.starts_with('#') => {
                let known: Vec<_> = known.iter().copied().collect();
                return Err(fault(path, number, format!("[tasks] has no `{tag}`; {}", advice(tag, &known))));
            }
            _ => (true, line),
        };
        kept.extend((holds && block != Some(false)).then_some((number, line)));
    }
    Ok(kept)
}
