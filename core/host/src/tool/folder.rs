//! The folder of one run of a tool.

use std::fs::{self, OpenOptions};
use std::io::{self, Read};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::Path;

use cairn_scratch::Scratch;

use super::Trouble;
use super::process::{MOST_OUTPUT, MOST_STORED};
use crate::bindings::backend::cairn::plugin::tool::File;

/// The size that even an empty file is counted as.
const SMALLEST_FILE: u64 = 64 << 10;

pub struct Folder(Scratch);

impl Folder {
    /// A new folder that holds `files`, whose names must be plain.
    pub fn new(files: &[File]) -> io::Result<Folder> {
        let folder = Scratch::new("cairn-tool-")?;
        files.iter().try_for_each(|file| folder.write(Path::new(&file.name), &file.contents))?;
        Ok(Folder(folder))
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// Reads a file of the folder. A link or a pipe counts as no file, since cairn itself is not confined.
    pub fn read(&self, name: &str) -> Result<Option<Vec<u8>>, Trouble> {
        let flags = libc::O_NOFOLLOW | libc::O_NONBLOCK;
        let file = OpenOptions::new().read(true).custom_flags(flags).open(self.path().join(name)).ok();
        let is_plain = |file: &fs::File| file.metadata().is_ok_and(|it| it.is_file() && it.nlink() == 1);
        let Some(file) = file.filter(is_plain) else { return Ok(None) };
        let mut bytes = Vec::new();
        file.take(MOST_OUTPUT as u64 + 1).read_to_end(&mut bytes)?;
        if bytes.len() > MOST_OUTPUT { Err(Trouble::TooMuchOutput) } else { Ok(Some(bytes)) }
    }

    pub fn check_size(&self) -> Result<(), Trouble> {
        let (mut folders, mut size) = (vec![self.path().to_path_buf()], 0);
        while let Some(folder) = folders.pop() {
            for entry in folder.read_dir().into_iter().flatten().flatten() {
                let Ok(facts) = entry.metadata() else { continue };
                size += facts.len().max(SMALLEST_FILE);
                if size > MOST_STORED {
                    return Err(Trouble::TooManyFiles);
                }
                folders.extend(facts.is_dir().then(|| entry.path()));
            }
        }
        Ok(())
    }
}
