//! Who may read a ledger. It holds the sources, so it is open to nobody who could not read those.

use std::fs::{File, Metadata, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

const READ: u32 = 0o4;
const SEARCH: u32 = 0o1;
const GROUP: u32 = 0o070;
const OTHERS: u32 = 0o007;

/// The permission bits to withhold from a file that belongs to `group` and holds copies of `sources`.
pub(crate) fn withheld(sources: &[PathBuf], group: u32) -> u32 {
    let closed = |path: &Path, right: u32| {
        let Ok(file) = path.metadata() else { return 0 };
        let (to_group, to_others) = (file.mode() & (right << 3) != 0, file.mode() & right != 0);
        match (to_group, to_others) {
            (true, true) => 0,
            (true, false) if file.gid() == group => OTHERS,
            _ => GROUP | OTHERS,
        }
    };
    let of_source = |path: PathBuf| {
        let right = if path.is_dir() { SEARCH } else { READ };
        path.ancestors().skip(1).fold(closed(&path, right), |all, folder| all | closed(folder, SEARCH))
    };
    sources.iter().filter_map(|path| path.canonicalize().ok()).map(of_source).fold(0, |all, own| all | own)
}

/// Gives a file the group and permissions of `original`, whatever this user's umask and group are.
pub(crate) fn share_like(file: &File, original: &Metadata) -> io::Result<()> {
    let has_group = std::os::unix::fs::fchown(file, None, Some(original.gid())).is_ok();
    let mode = original.mode();
    // Another group gets what everybody does.
    let mode = if has_group { mode } else { (mode & !GROUP) | ((mode & OTHERS) << 3) };
    file.set_permissions(Permissions::from_mode(mode))
}
