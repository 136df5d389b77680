//! The sections of a SymbiYosys file, as one task has them.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use super::{Line, advice, header, without_comment};
use crate::Error;
use crate::gather::limits::MAX_FILES;
use crate::gather::stage::Entry;
use crate::gather::{Fence, fault, variables, without_dots, words};

const SECTIONS: [&str; 8] =
    ["tasks", "options", "engines", "script", "files", "file", "autotune", "cancelledby"];

#[derive(Default)]
pub struct Sections<'t> {
    pub options: Vec<Line<'t>>,
    pub engines: Vec<Line<'t>>,
    pub script: Vec<Line<'t>>,
    files: Vec<Line<'t>>,
    /// Each `[file]` section's header, with only the name left of it, and its lines.
    inline: Vec<(Line<'t>, Vec<Line<'t>>)>,
}

impl<'t> Sections<'t> {
    pub fn new(path: &Path, lines: Vec<Line<'t>>) -> Result<Sections<'t>, Error> {
        let (mut all, mut section) = (Sections::default(), None);
        for (number, line) in lines {
            let plain = without_comment(line);
            if let Some(words) = header(if section == Some("file") { line } else { plain }) {
                let (name, argument) = words.split_once(char::is_whitespace).unwrap_or((words, ""));
                section = SECTIONS.into_iter().find(|known| known.eq_ignore_ascii_case(name));
                let why = match (section, argument.trim()) {
                    (None, _) => format!("SymbiYosys has no section [{name}]; {}", advice(name, &SECTIONS)),
                    (Some("file"), "") => "[file] needs a name".into(),
                    (Some("file"), name) => {
                        all.inline.push(((number, name), Vec::new()));
                        continue;
                    }
                    (Some("engines"), _)
                    | (Some("options" | "script" | "files" | "autotune" | "cancelledby"), "") => continue,
                    _ => format!("[{words}] is not expected here"),
                };
                return Err(fault(path, number, why));
            }
            match (section, all.inline.last_mut()) {
                (Some("file"), Some((_, lines))) => lines.push((number, line)),
                (Some("script"), _) => all.script.push((number, line)),
                _ if plain.is_empty() => {}
                (Some("options"), _) => all.options.push((number, plain)),
                (Some("engines"), _) => all.engines.push((number, plain)),
                (Some("files"), _) => all.files.push((number, line)),
                (Some(_), _) => {}
                (None, _) => return Err(fault(path, number, "this line is in no section")),
            }
        }
        Ok(all)
    }

    /// The files of `[files]` and `[file]`, by the names that the script knows them under.
    pub fn entries(&self, path: &Path, fence: &Fence) -> Result<BTreeMap<PathBuf, Entry>, Error> {
        if self.files.len() + self.inline.len() > MAX_FILES {
            return Err(Error::Input(format!("{} is over the limit of {MAX_FILES} files", path.display())));
        }
        let mut entries = BTreeMap::new();
        for &((number, name), ref lines) in &self.inline {
            let lines = lines.iter().map(|&(number, line)| (number, line.into())).collect();
            let name = inside(name.trim_matches('"')).map_err(|why| fault(path, number, why))?;
            if entries.insert(name.clone(), Entry::Inline(lines)).is_some() {
                return Err(fault(path, number, format!("there is a [file {}] already", name.display())));
            }
        }
        // SymbiYosys starts from where it is run, which is mostly the file's own folder.
        let own = path.parent().unwrap_or(Path::new(""));
        let starts = [own, Path::new("")];
        let row = |&(number, line): &Line| {
            row(line, &starts, fence).map(|row| (number, row)).map_err(|it| fault(path, number, it))
        };
        let rows = self.files.iter().map(row).collect::<Result<Vec<_>, _>>()?;
        let is_there = |real: PathBuf| !fence.is_outside(&real) && real.exists();
        let has_all = |start: &&Path| rows.iter().all(|(_, (_, real))| is_there(start.join(real)));
        let start = starts.into_iter().find(has_all).unwrap_or(own);
        for (number, (name, real)) in rows {
            let real = start.join(real);
            fence.check_inside(&real).map_err(|why| fault(path, number, why))?;
            real.metadata().map_err(|cause| fault(path, number, Error::file("read", &real)(cause)))?;
            if let Some(Entry::OnDisk(other)) = entries.insert(name.clone(), Entry::OnDisk(real.clone()))
                && other != real
                && other.is_dir()
            {
                let why = format!("[files] has a folder `{}` already", name.display());
                return Err(fault(path, number, why));
            }
        }
        Ok(entries)
    }
}

/// Parses a line of `[files]` into a name and the path on disk that it stands for.
fn row(line: &str, starts: &[&Path], fence: &Fence) -> Result<(PathBuf, PathBuf), String> {
    let words = words::split(line).map_err(|(_, why)| why)?;
    words.iter().try_for_each(|word| variables::check(word, starts, fence))?;
    let words: Vec<_> = words.iter().map(words::Word::text).collect();
    let (name, real) = match &words[..] {
        [real] => (Path::new(real).file_name().unwrap_or_default().to_string_lossy(), real),
        [name, real] => (name.into(), real),
        _ => {
            let why = "a line of [files] is a path, or a name and a path; put one with spaces in quotes";
            return Err(why.into());
        }
    };
    let home = real.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest)));
    Ok((inside(&name)?, home.unwrap_or(real.into())))
}

fn inside(name: &str) -> Result<PathBuf, String> {
    match Path::new(name).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
        true => Ok(without_dots(Path::new(name))),
        false => Err(format!("the name `{name}` must be a relative path without `..`")),
    }
}
