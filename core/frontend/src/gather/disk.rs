//! The files that have been read, within the limits, and the folder that holds them all.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use super::fence::Fence;
use super::limits::{MAX_FILES, MAX_TOTAL_BYTES};
use super::private_key::is_private_key;
use crate::Error;

pub struct Disk {
    pub cwd: PathBuf,
    /// The contents of each file, by absolute path.
    pub files: BTreeMap<PathBuf, Vec<u8>>,
    /// The paths among `files` whose contents were not read from that path.
    pub copies: BTreeSet<PathBuf>,
    /// Folders that must lie under the root, besides those of the files.
    pub folders: BTreeSet<PathBuf>,
    /// The paths that were read, as they were spelt.
    spellings: BTreeSet<PathBuf>,
    bytes: u64,
    pub fence: Fence,
}

impl Disk {
    pub fn new(fence: Fence) -> Result<Disk, Error> {
        let cwd = std::env::current_dir().map_err(Error::file("read", Path::new("the current folder")))?;
        let (files, copies, folders, spellings) = Default::default();
        Ok(Disk { cwd, files, copies, folders, spellings, bytes: 0, fence })
    }

    pub fn absolute(&self, path: &Path) -> PathBuf {
        without_dots(&self.cwd.join(path))
    }

    pub fn read(&mut self, path: &Path, limit: u64) -> Result<&[u8], Error> {
        let key = self.absolute(path);
        if !self.copies.contains(&key) && self.spellings.insert(self.cwd.join(path)) {
            let real = self.fence.admit(path).map_err(Error::file("read", path))?;
            let size = size(path, limit)?;
            let is_new = !self.files.contains_key(&key);
            if is_new {
                self.admit(path, size)?;
            }
            // No more than the size that was checked, which is 0 for the endless files of /proc.
            let mut bytes = Vec::with_capacity(size as usize);
            let read = File::open(real).and_then(|file| file.take(size).read_to_end(&mut bytes));
            read.map_err(Error::file("read", path))?;
            if is_private_key(&bytes) {
                return Err(Error::file("read", path)(io::Error::other("it has a private key in it")));
            } else if is_new {
                self.files.insert(key.clone(), bytes);
            } else if self.files[&key] != bytes {
                let (path, key) = (path.display(), key.display());
                return Err(Error::Input(format!(
                    "{path} is another file than {key}, as `..` follows a link; give its real path"
                )));
            }
        }
        Ok(&self.files[&key])
    }

    /// Adds a file that is not on disk, unless there is a file at `path` already.
    pub fn add_copy(&mut self, path: &Path, bytes: Vec<u8>) -> Result<(), Error> {
        let key = self.absolute(path);
        if !self.files.contains_key(&key) {
            self.admit(path, bytes.len() as u64)?;
            self.copies.insert(key.clone());
            self.files.insert(key, bytes);
        }
        Ok(())
    }

    fn admit(&mut self, path: &Path, size: u64) -> Result<(), Error> {
        self.bytes += size;
        let limit = if self.files.len() >= MAX_FILES {
            format!("{MAX_FILES} files")
        } else if self.bytes > MAX_TOTAL_BYTES {
            format!("{} MiB in all", MAX_TOTAL_BYTES >> 20)
        } else {
            return Ok(());
        };
        Err(Error::Input(format!("with {}, the sources are over the limit of {limit}", path.display())))
    }

    /// The deepest folder that holds everything, so that no path needs `..`.
    pub fn root(&self) -> PathBuf {
        let folders = self.files.keys().filter_map(|file| file.parent());
        let folders = folders.chain(self.folders.iter().map(PathBuf::as_path));
        let common =
            folders.reduce(|a, b| a.ancestors().find(|above| b.starts_with(above)).unwrap_or(Path::new("")));
        common.map(Into::into).unwrap_or_default()
    }
}

/// A regular file's size, within `limit`. It comes from the metadata, because to open a pipe is to wait for its writer.
fn size(path: &Path, limit: u64) -> Result<u64, Error> {
    let metadata = fs::metadata(path).map_err(Error::file("read", path))?;
    let why = match metadata.len() {
        _ if metadata.is_dir() => "it is a folder".into(),
        _ if !metadata.is_file() => "it is a pipe or a device, and not a regular file".into(),
        size if size > limit => format!("its {size} bytes are over the limit of {} MiB", limit >> 20),
        size => return Ok(size),
    };
    Err(Error::file("read", path)(io::Error::other::<String>(why)))
}

pub fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(plain.pop()),
            _ => plain.push(component),
        }
    }
    plain
}

pub fn relative(path: &Path, root: &Path) -> String {
    let parts: Vec<_> = path.iter().skip(root.iter().count()).map(|part| part.to_string_lossy()).collect();
    if parts.is_empty() { ".".into() } else { parts.join("/") }
}
