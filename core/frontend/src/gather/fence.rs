//! The files that must not be read, whatever names them.

use std::fs::{self, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::without_dots;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fence {
    /// `CAIRN_HOME`, which has the user's keys and settings. Nothing in it is read.
    pub home: Option<PathBuf>,
    /// The folder of an MCP server. Nothing outside it is read.
    pub served: Option<PathBuf>,
}

impl Fence {
    /// Where a path really leads, if that is allowed. The path need not exist.
    pub fn admit(&self, path: &Path) -> io::Result<PathBuf> {
        let spelt = std::path::absolute(path)?;
        let real = resolved(&spelt)?;
        if let Some(served) = &self.served
            && !real.starts_with(served.canonicalize()?)
        {
            let why = format!("it leads outside {}, where the MCP server runs", served.display());
            return Err(io::Error::other(why));
        }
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
}

/// Whether the bytes are those of a private key's file, as OpenSSH, OpenSSL and cairn write them.
pub fn is_private_key(bytes: &[u8]) -> bool {
    let first = bytes.trim_ascii_start().split(|byte| *byte == b'\n').next().unwrap_or_default();
    first.starts_with(b"-----BEGIN ") && first.trim_ascii_end().ends_with(b"PRIVATE KEY-----")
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
