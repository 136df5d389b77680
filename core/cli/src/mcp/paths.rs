//! The paths that an agent may name: none leads out of the folder in which the server runs.

use std::path::{Component, Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use cairn_runner::{CHECKPOINT, Record, ledger_of};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::machine;

// A doc comment on these two would become part of the tools' schemas.
#[derive(Deserialize, JsonSchema)]
#[serde(try_from = "PathBuf")]
pub struct Inside(pub PathBuf);

// The folder of a hunt whose own files are inside the server's folder too.
#[derive(Deserialize, JsonSchema)]
#[serde(try_from = "PathBuf")]
pub struct HuntDir(pub PathBuf);

impl TryFrom<PathBuf> for Inside {
    type Error = anyhow::Error;

    fn try_from(path: PathBuf) -> Result<Inside> {
        let folder = std::env::current_dir()?;
        let is_inside =
            folder.join(&path).starts_with(&folder) && path.components().all(|it| it != Component::ParentDir);
        if !is_inside {
            bail!("{} is not plainly inside {}, where the server runs", path.display(), folder.display());
        }
        check(&folder.join(&path)).map(|()| Inside(path))
    }
}

impl TryFrom<PathBuf> for HuntDir {
    type Error = anyhow::Error;

    fn try_from(path: PathBuf) -> Result<HuntDir> {
        let Inside(dir) = path.try_into()?;
        // The tool itself says that there is no hunt.
        let Ok(ledger) = ledger_of(&dir) else { return Ok(HuntDir(dir)) };
        let ledger = std::path::absolute(ledger)?;
        // The ledger's journal, lock and inbox are named after it.
        let is_own = |path: &PathBuf| {
            path.ends_with(CHECKPOINT)
                || path.as_os_str().as_encoded_bytes().starts_with(ledger.as_os_str().as_encoded_bytes())
        };
        for own in entries(&ledger.with_file_name("")).filter(is_own) {
            check(&own)?;
            entries(&own).try_for_each(|letter| check(&letter))?;
        }
        Ok(HuntDir(dir))
    }
}

pub fn check(path: &Path) -> Result<()> {
    let admitted = machine::fence(Some(std::env::current_dir()?))?.admit(path);
    admitted.map(drop).map_err(|why| anyhow!("cannot use {}: {why}", path.display()))
}

/// Checks the paths of a hunt's sources, since resuming it reads the files that its ledger names.
pub fn check_sources(dir: &Path) -> Result<()> {
    let Record { hunt, .. } = Record::open(dir)?;
    let folder = ledger_of(dir)?.with_file_name(&hunt.design.folder);
    hunt.design.sources.iter().try_for_each(|source| check(&folder.join(&source.path)))
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path())
}
