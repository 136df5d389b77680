//! The output folder, and standard output.

use std::cell::OnceCell;
use std::fs::{DirBuilder, Permissions};
use std::io::{ErrorKind, Write};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use cairn_report::{BUNDLE, Report, SCRIPT};
use cairn_runner::{CHECKPOINT, LEDGER, Record};

use crate::report_files;

/// A folder in which a hunt overwrites nothing.
pub struct Folder {
    path: OnceCell<PathBuf>,
    stem: &'static str,
    is_given: bool,
}

impl Folder {
    /// The given folder, or else the first free one named after `stem`.
    pub fn new(given: Option<PathBuf>, stem: &'static str) -> Result<Folder> {
        let path = given.map(vacant).transpose()?.map_or(OnceCell::new(), OnceCell::from);
        Ok(Folder { is_given: path.get().is_some(), path, stem })
    }

    /// The folder's path. The first call takes a free name by making the folder, which only one hunt can do.
    pub fn claim(&self) -> Result<&Path> {
        if let Some(path) = self.path.get() {
            return Ok(path);
        }
        let mut names =
            [self.stem.to_string()].into_iter().chain((2..).map(|n| format!("{}-{n}", self.stem)));
        loop {
            let name = names.next().expect("the names have no end");
            match std::fs::create_dir(&name) {
                Ok(()) => return Ok(self.path.get_or_init(|| name.into())),
                Err(cause) if cause.kind() == ErrorKind::AlreadyExists => {}
                Err(cause) => return Err(cause).with_context(|| format!("cannot make the folder {name}")),
            }
        }
    }
}

/// A hunt that never began gives its name back. A folder with anything in it stays.
impl Drop for Folder {
    fn drop(&mut self) {
        if let Some(path) = self.path.get().filter(|_| !self.is_given) {
            std::fs::remove_dir(path).ok();
        }
    }
}

/// Gives `folder` back, unless a hunt would overwrite something in it.
pub fn vacant(folder: PathBuf) -> Result<PathBuf> {
    let report = report_files::list(&folder.join(LEDGER));
    let mut names = [LEDGER, CHECKPOINT].into_iter().chain(report.iter().map(String::as_str)).chain([BUNDLE]);
    match names.find(|name| folder.join(name).symlink_metadata().is_ok()) {
        Some(LEDGER) => bail!(
            "{} already holds a hunt, and evidence is never overwritten; give another --out",
            folder.display()
        ),
        Some(name) => bail!(
            "{} already holds {name}, which a hunt would overwrite; give another --out",
            folder.display()
        ),
        None => Ok(folder),
    }
}

/// The folder of a hunt that the user has named by its folder or by its ledger.
pub fn folder_of(hunt: &Path) -> &Path {
    hunt.parent().filter(|_| hunt.is_file()).unwrap_or(hunt)
}

pub fn report(record: &Record) -> Report<'_> {
    Report::new(&record.hunt, record.problem(), &record.failures, &record.artefacts)
        .indexed(|| record.syntax().ok())
}

/// Writes the report's files, and prints the result.
pub fn publish(record: &Record, folder: &Path, json: bool) -> Result<()> {
    let report = write(record, folder)?;
    print(&match json {
        true => report.json(),
        false => {
            let (advice, page) = (report.advice(&folder.to_string_lossy()), folder.join("report.html"));
            format!("{}{advice}The report is {}\n", report.summary(), page.display())
        }
    })
}

pub fn write<'r>(record: &'r Record, folder: &Path) -> Result<Report<'r>> {
    let report = report(record);
    let files = report.files();
    let old = report_files::list(&folder.join(LEDGER));
    for name in old.iter().filter(|name| files.iter().all(|(due, _)| due != *name)) {
        std::fs::remove_file(folder.join(name)).ok();
        name.rsplit_once('/').and_then(|(parent, _)| std::fs::remove_dir(folder.join(parent)).ok());
    }
    let allowed = allowed(&record.ledger)?;
    for (name, bytes) in files {
        // A folder from someone else may have a link under this name, and a rename does not follow it.
        let path = folder.join(&name);
        let write = || -> std::io::Result<()> {
            make_folders(folder, &name, allowed)?;
            let mode = Permissions::from_mode(allowed & if name == SCRIPT { 0o777 } else { 0o666 });
            let mut draft = tempfile::Builder::new().permissions(mode).tempfile_in(folder)?;
            draft.as_file_mut().write_all(&bytes)?;
            Ok(draft.into_temp_path().persist(&path)?)
        };
        write().with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(report)
}

/// The permissions for a report. It shows the sources, so those who cannot read its ledger get none.
fn allowed(ledger: &Path) -> Result<u32> {
    let mode =
        ledger.metadata().with_context(|| format!("cannot read {}", ledger.display()))?.permissions().mode();
    Ok([0o070, 0o007]
        .into_iter()
        .filter(|class| mode & class & 0o444 != 0)
        .fold(0o700, |all, class| all | class))
}

/// Makes the folders on the way from `folder` to a file. A link in the place of one is an error.
fn make_folders(folder: &Path, file: &str, mode: u32) -> std::io::Result<()> {
    let paths = file.match_indices('/').map(|(end, _)| folder.join(&file[..end]));
    paths
        .filter(|path| !path.symlink_metadata().is_ok_and(|it| it.is_dir()))
        .try_for_each(|path| DirBuilder::new().mode(mode).create(path))
}

/// Writes a file in `folder`, which it makes if need be. A file that is there already is an error.
pub fn create(folder: &Path, name: &str, text: &str) -> Result<()> {
    let path = folder.join(name);
    std::fs::create_dir_all(folder)
        .and_then(|()| std::fs::File::create_new(&path)?.write_all(text.as_bytes()))
        .with_context(|| format!("cannot write {}", path.display()))
}

/// Prints to standard output. A reader that has gone, such as `head`, is no error.
pub fn print(text: &str) -> Result<()> {
    match std::io::stdout().write_all(text.as_bytes()) {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => Err(cause).context("cannot print"),
        _ => Ok(()),
    }
}
