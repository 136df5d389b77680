//! The files as their reader sees them. SymbiYosys copies some to a folder, under names of their own,
//! and runs Yosys there. cairn copies nothing, and keeps that folder as a table.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Component, Path, PathBuf};

use wildmatch::WildMatch;

use super::disk::{Disk, without_dots};
use super::fence::Fence;
use super::limits::MAX_SOURCE_BYTES;
use crate::{Error, Source, decode};

pub enum Entry {
    /// A file or a folder.
    OnDisk(PathBuf),
    /// The lines of a `[file]` section, each with its number.
    Inline(Vec<(u32, String)>),
}

pub struct Stage {
    /// The folder in which the reader runs.
    pub base: PathBuf,
    /// The SymbiYosys file. With one, a relative path is a name among `entries`. Without, every path is on disk.
    script: Option<PathBuf>,
    entries: BTreeMap<PathBuf, Entry>,
    /// The limit on what may be read. Nothing shows what lies beyond it.
    fence: Fence,
}

enum Found<'s> {
    OnDisk(PathBuf),
    Inline(&'s [(u32, String)]),
}

impl Stage {
    pub fn on_disk(base: &Path, fence: Fence) -> Stage {
        Stage { base: base.into(), script: None, entries: BTreeMap::new(), fence }
    }

    pub fn of_script(script: &Path, entries: BTreeMap<PathBuf, Entry>, fence: Fence) -> Stage {
        Stage { base: PathBuf::new(), script: Some(script.into()), entries, fence }
    }

    pub fn is_scripted(&self) -> bool {
        self.script.is_some()
    }

    /// Whether a file is at `path`. Every path outside the fence counts as a file, and to fetch it is an error.
    pub fn has_file(&self, path: &Path) -> bool {
        match self.find(path) {
            Some(Found::OnDisk(path)) => self.fence.is_outside(&path) || path.is_file(),
            found => found.is_some(),
        }
    }

    /// The first of the paths that has a file. Those outside the fence come last.
    pub fn first_file(&self, paths: impl Iterator<Item = PathBuf> + Clone) -> Option<PathBuf> {
        let is_outside = |path: &Path| matches!(self.find(path), Some(Found::OnDisk(real)) if self.fence.is_outside(&real));
        let mut files = paths.filter(|path| self.has_file(path));
        files.clone().find(|path| !is_outside(path)).or_else(|| files.next())
    }

    /// Reads the file, and gives the absolute path of the source that stands for it.
    pub fn fetch(&self, path: &Path, disk: &mut Disk) -> Result<PathBuf, Error> {
        let source = match self.find(path) {
            Some(Found::OnDisk(path)) => disk.read(&path, MAX_SOURCE_BYTES).map(drop).and(Ok(path))?,
            Some(Found::Inline(lines)) => {
                let copy = self.made_up_folder("[file]").join(without_dots(path));
                if !disk.files.contains_key(&disk.absolute(&copy)) {
                    disk.add_copy(&copy, at_their_numbers(lines).into())?;
                }
                copy
            }
            None => return Err(Error::Input(format!("{} is not in [files]", path.display()))),
        };
        Ok(disk.absolute(&source))
    }

    /// The made-up folder for files that are included under another name than they have on disk.
    pub fn folder_of_renamed(&self, disk: &Disk) -> PathBuf {
        disk.absolute(&self.made_up_folder("[files]"))
    }

    /// The files whose last part matches that of `pattern`, in which `*` and `?` are wildcards.
    pub fn matching(&self, pattern: &Path) -> Vec<PathBuf> {
        let (Some(folder), Some(last)) = (pattern.parent(), pattern.file_name()) else { return Vec::new() };
        let wanted = WildMatch::new(&last.to_string_lossy());
        let plain = without_dots(folder);
        let staged = self.entries.keys().filter(|name| name.parent() == Some(&plain));
        let mut names: Vec<_> = staged.filter_map(|name| name.file_name().map(Into::into)).collect();
        if let Some(Found::OnDisk(real)) = self.find(folder)
            && let Ok(real) = self.fence.admit(&real)
        {
            names.extend(fs::read_dir(real).into_iter().flatten().flatten().map(|entry| entry.file_name()));
        }
        names.retain(|name| name.to_str().is_some_and(|name| !name.starts_with('.') && wanted.matches(name)));
        names.sort();
        names.dedup();
        names.iter().map(|name| folder.join(name)).filter(|path| self.has_file(path)).collect()
    }

    fn made_up_folder(&self, section: &str) -> PathBuf {
        let mut folder = self.script.clone().unwrap_or_default().into_os_string();
        folder.push(section);
        folder.into()
    }

    /// Where a path leads that leaves the folder. SymbiYosys runs Yosys in `WORK/src`, and puts `WORK` beside the
    /// SymbiYosys file. Failing that, `WORK` may be one folder deeper, as with `-d build/task`, if that leaves no doubt.
    fn above(&self, path: &Path) -> Option<PathBuf> {
        let own = std::path::absolute(self.script.as_ref()?).ok()?.parent()?.to_path_buf();
        let from = |folder: &Path| without_dots(&folder.join("[work]/src").join(path));
        let usual = from(&own);
        if self.fence.is_outside(&usual) || usual.exists() {
            return Some(usual);
        }
        let folders =
            fs::read_dir(self.fence.admit(&own).ok()?).ok()?.flatten().map(|entry| entry.file_name());
        let deeper = folders.chain(["[build]".into()]).map(|name| from(&own.join(name)));
        let mut found: BTreeSet<_> = deeper.filter(|it| !self.fence.is_outside(it) && it.exists()).collect();
        found.pop_first().filter(|_| found.is_empty())
    }

    fn find(&self, path: &Path) -> Option<Found<'_>> {
        if !self.is_scripted() || path.is_absolute() {
            return Some(Found::OnDisk(path.into()));
        }
        let depth = path.components().try_fold(0usize, |depth, part| match part {
            Component::ParentDir => depth.checked_sub(1),
            _ => Some(depth + usize::from(part != Component::CurDir)),
        });
        if depth.is_none() {
            return self.above(path).map(Found::OnDisk);
        }
        let path = without_dots(path);
        path.ancestors().find_map(|name| match (self.entries.get(name)?, path.strip_prefix(name).ok()?) {
            (Entry::Inline(lines), _) => (name == path).then_some(Found::Inline(lines)),
            (Entry::OnDisk(real), _) if name == path => Some(Found::OnDisk(real.clone())),
            (Entry::OnDisk(real), rest) => {
                Some(real.join(rest)).filter(|it| self.fence.is_outside(it) || it.exists()).map(Found::OnDisk)
            }
        })
    }
}

/// Joins lines so that each keeps its number in the SymbiYosys file. A line that a backslash continues stays whole.
fn at_their_numbers(lines: &[(u32, String)]) -> String {
    let (mut text, mut count) = (String::new(), 0);
    for (number, line) in lines {
        if !text.ends_with("\\\n") {
            text.extend((count + 1..*number).map(|_| '\n'));
            count = number - 1;
        }
        text.extend([line, "\n"]);
        count += 1;
    }
    text
}

/// Whether one of [`Gathered::copies`](super::Gathered::copies) says nothing that `original` does not:
/// it has the same bytes, or is made of lines of that SymbiYosys file.
pub fn is_copy_of(copy: &Source, original: &Source) -> bool {
    let is_section = || {
        let (copy, original) = (decode(&copy.bytes), decode(&original.bytes));
        let mut lines = original.lines();
        // A task's tag may come first.
        copy.lines().filter(|line| !line.is_empty()).all(|line| lines.any(|it| it.ends_with(line)))
    };
    copy.bytes == original.bytes || original.path.to_lowercase().ends_with(".sby") && is_section()
}
