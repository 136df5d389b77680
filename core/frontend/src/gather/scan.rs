//! Runs the preprocessor over the RTL, so that a file is read only when an active `include` names it.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::PathBuf;

use super::disk::without_dots;
use super::included::{Opened, Search, Seen};
use crate::source::{Preprocessor, Texts};
use crate::{Error, Reading, Recipe};

struct Scan<'s, 'd> {
    search: &'s mut Search<'d>,
    texts: &'s Texts,
    /// The files that have been opened, in the order of `texts`.
    opened: Vec<Opened>,
    numbers: BTreeMap<(Seen, PathBuf), u32>,
    /// Why an included file could not be read.
    failure: Option<Error>,
}

/// Gives `files` and all that they include. A mistake in the RTL ends the scan and is no error here:
/// elaboration meets it too, and reports it under the sources' final paths.
pub fn run(
    search: &mut Search,
    files: &[(Opened, Option<Reading>)],
    recipe: &Recipe,
) -> Result<Vec<Opened>, Error> {
    let texts = Texts::new(&[]);
    let mut scan =
        Scan { search, texts: &texts, opened: Vec::new(), numbers: BTreeMap::new(), failure: None };
    let numbers: Vec<_> = files.iter().map(|(file, _)| scan.open(file.clone())).collect();
    let scan = RefCell::new(scan);
    if let Ok(mut preprocessor) =
        Preprocessor::with_finder(&texts, recipe, |from, name| scan.borrow_mut().include(from, name))
    {
        for (number, (file, reading)) in numbers.into_iter().zip(files) {
            scan.borrow_mut().search.begin(file);
            if preprocessor.read(number, reading.as_ref()).is_err() {
                break;
            }
        }
    }
    let scan = scan.into_inner();
    scan.failure.map_or(Ok(scan.opened), Err)
}

impl Scan<'_, '_> {
    fn include(&mut self, from: u32, name: &str) -> Option<u32> {
        match self.search.include(&self.opened[from as usize], name) {
            Ok(found) => Some(self.open(found?)),
            Err(error) => {
                self.failure = Some(error);
                None
            }
        }
    }

    /// Opens a file, and returns the number of its text.
    fn open(&mut self, file: Opened) -> u32 {
        let key = (Seen { path: without_dots(&file.seen.path), ..file.seen.clone() }, file.source.clone());
        *self.numbers.entry(key).or_insert_with(|| {
            let number =
                self.texts.add(&file.source.to_string_lossy(), &self.search.disk.files[&file.source]);
            self.opened.push(file);
            number
        })
    }
}
