//! Files that appear whole or not at all.

use std::io::{self, Write};
use std::path::Path;

use tempfile::NamedTempFile;

use crate::Error;

pub(crate) const OWNER_ONLY: u32 = 0o600;
/// The usual mode of a new file, which the umask narrows.
pub(crate) const ORDINARY: u32 = 0o666;

/// A file beside `path` that holds `bytes`, and vanishes unless it is published.
pub(crate) fn draft(path: &Path, bytes: &[u8], mode: u32) -> Result<NamedTempFile, Error> {
    let mut file = empty_draft(path, mode)?;
    file.write_all(bytes).and_then(|()| file.as_file().sync_all()).map_err(Error::io(path))?;
    Ok(file)
}

pub(crate) fn empty_draft(path: &Path, mode: u32) -> Result<NamedTempFile, Error> {
    let mode = std::os::unix::fs::PermissionsExt::from_mode(mode);
    tempfile::Builder::new().permissions(mode).tempfile_in(folder(path)).map_err(Error::io(path))
}

/// Renames a draft to `path`, unless that path exists.
pub(crate) fn publish(draft: NamedTempFile, path: &Path) -> Result<(), Error> {
    draft.persist_noclobber(path).map(drop).map_err(|failure| match failure.error.kind() {
        io::ErrorKind::AlreadyExists => Error::Exists(path.to_path_buf()),
        _ => Error::io(path)(failure.error),
    })
}

pub(crate) fn replace(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    draft(path, bytes, ORDINARY)?.persist(path).map(drop).map_err(|failure| Error::io(path)(failure.error))
}

pub(crate) fn folder(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
