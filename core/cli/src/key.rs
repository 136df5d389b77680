//! `cairn key`: shows a public key, or makes a key for an approver.

use anyhow::{Result, ensure};

use crate::arguments::Key;
use crate::{machine, print};

pub fn run(command: Key) -> Result<u8> {
    let public = match command {
        Key::Show { file: None } => cairn_runner::runner_key(&machine::home()?)?.public(),
        Key::Show { file: Some(file) } => cairn_ledger::Key::public_of(&file)?,
        Key::New { file } => {
            for half in [&file, &file.with_added_extension("pub")] {
                ensure!(!half.exists(), "{} already exists; name another file", half.display());
            }
            cairn_ledger::Key::create(&file)?.public()
        }
    };
    print(&(public + "\n")).map(|()| 0)
}
