//! The files that must not be read, whatever names them.

use std::collections::BTreeSet;
use std::fs::{self, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};

use super::without_dots;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fence {
    /// `CAIRN_HOME`, which has the user's keys and settings. Nothing in it is read.
    pub home: Option<PathBuf>,
    /// The only folder that may be read, when somebody else names the files: an MCP client, or a stranger's ledger.
    /// Nothing shows what exists outside it.
    pub within: Option<PathBuf>,
    /// The root of an earlier hunt's sources and the real path of each, for `--like` with no input. A ledger does not
    /// say which folder its hunt started in, so a memory is loaded from one of these or not at all.
    pub earlier: Option<(PathBuf, BTreeSet<PathBuf>)>,
}

impl Fence {
    /// The real path that `path` leads to, if reading that is allowed. The path need not exist.
    pub fn admit(&self, path: &Path) -> io::Result<PathBuf> {
        self.check_inside(path)?;
        let spelt = std::path::absolute(path)?;
        let real = resolved(&spelt)?;
        // A home that does not exist has nothing in it.
        let Some(home) = self.home.as_ref().and_then(|home| home.canonicalize().ok()) else {
            return Ok(real);
        };
        // What a link in the home leads to is in the home too.
        let is_home = |folder: &Path| folder.canonicalize().is_ok_and(|it| it == home);
        let is_linked = |file: Metadata| file.is_file() && file.nlink() > 1 && holds(&home, &file);
        if real.starts_with(&home)
            || without_dots(&spelt).ancestors().any(is_home)
            || real.metadata().is_ok_and(is_linked)
        {
            let why = format!("it is in CAIRN_HOME, {}, which is only for cairn's own files", home.display());
            return Err(io::Error::other(why));
        }
        Ok(real)
    }

    pub(super) fn check_inside(&self, path: &Path) -> io::Result<()> {
        let Some(folder) = self.within.as_ref().filter(|_| self.is_outside(path)) else { return Ok(()) };
        Err(io::Error::other(format!(
            "it leads outside {}; `cairn mcp`, and `--like` of somebody else's hunt with no input, read only \
             under the folder that they start in",
            folder.display()
        )))
    }

    pub(super) fn is_outside(&self, path: &Path) -> bool {
        let Some(folder) = &self.within else { return false };
        let is_inside = || -> io::Result<bool> {
            let (folder, spelt) = (folder.canonicalize()?, std::env::current_dir()?.join(path));
            // A path that goes out and comes back would show whether the folders on its way exist.
            for turn in spelt.ancestors().filter(|it| it.ends_with(Component::ParentDir)) {
                let before = without_dots(&resolved(turn.parent().unwrap_or(turn))?);
                if !before.starts_with(&folder) && !folder.starts_with(&before) {
                    return Ok(false);
                }
            }
            Ok(without_dots(&resolved(&spelt)?).starts_with(&folder))
        };
        !is_inside().unwrap_or(false)
    }

    /// The first path that is inside and `is_there`. Failing that, one outside, which it is an error to read.
    pub(super) fn choose(
        &self,
        mut paths: impl Iterator<Item = PathBuf> + Clone,
        is_there: impl Fn(&Path) -> bool,
    ) -> Option<PathBuf> {
        let inside = paths.clone().find(|path| !self.is_outside(path) && is_there(path));
        inside.or_else(|| paths.find(|path| self.is_outside(path)))
    }
}

/// An absolute path with the links resolved in the part of it that exists.
fn resolved(path: &Path) -> io::Result<PathBuf> {
    let existing = path.ancestors().find(|part| part.symlink_metadata().is_ok()).unwrap_or(path);
    let mut real = existing.canonicalize()?;
    real.extend(path.iter().skip(existing.iter().count()));
    Ok(real)
}

/// Whether the file has a name somewhere under the folder.
fn holds(folder: &Path, file: &Metadata) -> bool {
    fs::read_dir(folder).into_iter().flatten().flatten().any(|entry| match entry.metadata() {
        Ok(found) if found.is_dir() => holds(&entry.path(), file),
        found => found.is_ok_and(|found| (found.dev(), found.ino()) == (file.dev(), file.ino())),
    })
}
