//! Small files that people mail and paste.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::Error;

/// Reads a text of at most `largest` bytes, and returns it with LF line ends and no BOM.
pub(crate) fn read(path: &Path, largest: u64) -> Result<String, Error> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(largest + 1).read_to_end(&mut bytes))
        .map_err(Error::io(path))?;
    if bytes.len() as u64 > largest {
        return Err(Error::io(path)(io::Error::other(format!("it is over the limit of {largest} bytes"))));
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.replace("\r\n", "\n"))
}
