//! Reads a file that the RTL includes or loads, and puts it where elaboration will look.
//!
//! Elaboration sees only the sources. It looks for an include in the including file's folder and then
//! in the include folders. It looks for a memory's file in the root and then beside the listed file, even
//! if the call is in a header. A file that is missed here is an error there, and so is a name that would
//! lead it to the wrong file.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::disk::{Disk, without_dots};
use super::stage::Stage;
use crate::Error;

/// A file as its reader sees it: under a path of the stage, and with the folders that it searches.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Seen {
    pub path: PathBuf,
    pub include_dirs: Rc<[PathBuf]>,
}

/// A file of RTL that has been read.
#[derive(Clone)]
pub struct Opened {
    pub seen: Seen,
    /// The absolute path of the source that stands for the file.
    pub source: PathBuf,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Use {
    Include,
    Load,
}

/// A requirement that, in a source of `folder`, `name` leads to the contents of `target`. Both paths are absolute.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Link {
    usage: Use,
    folder: PathBuf,
    name: PathBuf,
    target: PathBuf,
    /// Whether the file was found from the folder in which the reader runs.
    is_from_base: bool,
}

pub struct Search<'s> {
    pub disk: &'s mut Disk,
    stage: &'s Stage,
    /// The include folders, as absolute paths. More are added for files that the reader finds by rules of its own.
    include_dirs: &'s mut Vec<PathBuf>,
    links: BTreeSet<Link>,
    /// The folders of the listed files that are or include each source.
    listed_in: BTreeMap<PathBuf, BTreeSet<PathBuf>>,
    /// The folder of the listed file that is being read.
    current: PathBuf,
}

impl<'s> Search<'s> {
    pub fn new(disk: &'s mut Disk, stage: &'s Stage, include_dirs: &'s mut Vec<PathBuf>) -> Search<'s> {
        let (links, listed_in, current) = Default::default();
        Search { disk, stage, include_dirs, links, listed_in, current }
    }

    /// Starts on a listed file. The includes from now on are part of it.
    pub fn begin(&mut self, file: &Opened) {
        self.current = parent(&file.source);
        self.note(file);
    }

    /// Reads a library's file, if there is one at that path.
    pub fn library(&mut self, seen: Seen) -> Result<Option<Opened>, Error> {
        if !self.stage.has_file(&seen.path) {
            return Ok(None);
        }
        Ok(Some(Opened { source: self.stage.fetch(&seen.path, self.disk)?, seen }))
    }

    fn note(&mut self, file: &Opened) {
        self.listed_in.entry(file.source.clone()).or_default().insert(self.current.clone());
    }

    pub fn include(&mut self, from: &Opened, name: &str) -> Result<Option<Opened>, Error> {
        let found = self.follow(Use::Include, from, Path::new(name))?;
        let found = found
            .or_else(|| Some(Opened { seen: from.seen.clone(), source: self.among_sources(from, name)? }));
        Ok(found.inspect(|file| self.note(file)))
    }

    /// Reads a file that a memory is loaded from. Does nothing if there is no such file.
    pub fn load(&mut self, from: &Opened, name: &str) -> Result<(), Error> {
        self.follow(Use::Load, from, Path::new(name)).map(drop)
    }

    /// Looks for a file among the sources, where elaboration finds it even if the reader would not.
    fn among_sources(&self, from: &Opened, name: &str) -> Option<PathBuf> {
        let (own, root) = (parent(&from.source), self.disk.root());
        let folders = [&own].into_iter().chain(&*self.include_dirs).chain([&root]);
        folders.map(|folder| without_dots(&folder.join(name))).find(|path| self.disk.files.contains_key(path))
    }

    fn follow(&mut self, usage: Use, from: &Opened, name: &Path) -> Result<Option<Opened>, Error> {
        let (own, include_dirs, base) = (&parent(&from.seen.path), &from.seen.include_dirs, &self.stage.base);
        let earlier = &self.disk.fence.earlier;
        let folders: Vec<_> = match usage {
            _ if name.is_absolute() => return Ok(None),
            Use::Load => vec![base, own],
            Use::Include if self.stage.is_scripted() => {
                [base, own].into_iter().chain(&include_dirs[..]).collect()
            }
            // If the earlier hunt found a header from its base, that is among its include folders.
            Use::Include if earlier.is_some() => [own].into_iter().chain(&include_dirs[..]).collect(),
            Use::Include => [own].into_iter().chain(&include_dirs[..]).chain([base]).collect(),
        };
        let mut paths = folders.iter().map(|folder| folder.join(name));
        let found = match (usage, earlier) {
            (Use::Load, Some((_, sources))) => {
                let why = || format!("the earlier hunt did not load {name:?}; give its inputs too");
                let loaded = paths.find(|it| sources.contains(&without_dots(it)));
                Some(loaded.ok_or_else(|| Error::Input(why()))?)
            }
            _ => self.stage.first_file(paths),
        };
        let Some(path) = found else { return Ok(None) };
        let (folder, is_from_base) = (parent(&from.source), path == base.join(name));
        let mut target = self.stage.fetch(&path, self.disk)?;
        let folders = match usage {
            Use::Include => {
                target = self.make_includable(&folder, name, target)?;
                [folder].into()
            }
            Use::Load => self.listed_in.get(&from.source).cloned().unwrap_or([folder].into()),
        };
        let link = |folder| Link { usage, folder, name: name.into(), target: target.clone(), is_from_base };
        self.links.extend(folders.into_iter().map(link));
        Ok(Some(Opened { seen: Seen { path, include_dirs: include_dirs.clone() }, source: target }))
    }

    /// The source that elaboration is to find: `target` itself if that can be, so that locations name it.
    fn make_includable(&mut self, folder: &Path, name: &Path, target: PathBuf) -> Result<PathBuf, Error> {
        let leads_there = |folder: &&Path| without_dots(&folder.join(name)) == target;
        let known = [folder].into_iter().chain(self.include_dirs.iter().map(PathBuf::as_path));
        let base = self.disk.absolute(&self.stage.base);
        let others = [base.as_path()].into_iter().chain(target.ancestors());
        let start = known.chain(others).find(leads_there).map(Path::to_path_buf);
        let (start, target) = match start {
            Some(start) => (start, target),
            None => {
                let start =
                    if goes_up(name) { folder.into() } else { self.stage.folder_of_renamed(self.disk) };
                let copy = without_dots(&start.join(name));
                self.copy(&target, &copy, name)?;
                (start, copy)
            }
        };
        self.pass_through(&start, name);
        if start != folder && !self.include_dirs.contains(&start) {
            self.include_dirs.push(start);
        }
        Ok(target)
    }

    /// Records the folder above both files that a name such as `../rtl/x.svh` passes through.
    fn pass_through(&mut self, start: &Path, name: &Path) {
        self.disk.folders.extend(name.ancestors().skip(1).map(|part| without_dots(&start.join(part))));
    }

    fn copy(&mut self, original: &Path, copy: &Path, name: &Path) -> Result<(), Error> {
        if !self.disk.files.contains_key(copy) {
            self.disk.add_copy(copy, self.disk.files[original].clone())?;
        }
        self.check(Some(copy.into()), original, name)
    }

    fn check(&self, found: Option<PathBuf>, target: &Path, name: &Path) -> Result<(), Error> {
        let Some(found) = found.filter(|found| self.disk.files[found] != self.disk.files[target]) else {
            return Ok(());
        };
        let (name, target, found) = (name.display(), target.display(), found.display());
        Err(Error::Input(format!("`{name}` could mean {target} or {found}; rename one")))
    }

    /// Copies the memories' files to where they are looked for, and checks where every name leads.
    pub fn settle(mut self) -> Result<(), Error> {
        let links = &std::mem::take(&mut self.links);
        let loads = links.iter().filter(|link| link.usage == Use::Load);
        for Link { folder, name, target, .. } in loads.clone().filter(|link| goes_up(&link.name)) {
            self.pass_through(folder, name);
            self.copy(target, &without_dots(&folder.join(name)), name)?;
        }
        self.disk.folders.extend(self.include_dirs.iter().cloned());
        let root = self.disk.root();
        for Link { folder, name, target, is_from_base, .. } in loads.filter(|link| !goes_up(&link.name)) {
            if *is_from_base || without_dots(&folder.join(name)) != *target {
                self.copy(target, &without_dots(&root.join(name)), name)?;
            }
        }
        for Link { usage, folder, name, target, .. } in links {
            let folders: Vec<_> = match usage {
                Use::Include => [folder].into_iter().chain(&*self.include_dirs).collect(),
                Use::Load => vec![&root, folder],
            };
            let mut paths = folders.iter().map(|folder| without_dots(&folder.join(name)));
            self.check(paths.find(|path| self.disk.files.contains_key(path)), target, name)?;
        }
        Ok(())
    }
}

fn parent(path: &Path) -> PathBuf {
    path.parent().unwrap_or(path).into()
}

fn goes_up(name: &Path) -> bool {
    name.iter().any(|part| part == "..")
}
