//! Runs the preprocessor over the RTL, so that a file is read only when an active `include` names it.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::PathBuf;

use super::disk::without_dots;
use super::included::{Opened, Search, Seen};
use super::libraries::Shelf;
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

/// Gives `files`, those that they need from `shelf`, and all that they include. A mistake in the RTL ends the scan and is no error here:
/// elaboration meets it too, and reports it under the sources' final paths.
pub fn run(
    search: &mut Search,
    files: &[(Opened, Option<Reading>)],
    recipe: &Recipe,
    shelf: &mut Shelf,
) -> Result<Vec<Opened>, Error> {
    let texts = Texts::new(&[]);
    let mut scan =
        Scan { search, texts: &texts, opened: Vec::new(), numbers: BTreeMap::new(), failure: None };
    let numbers: Vec<_> = files.iter().map(|(file, _)| scan.open(file.clone())).collect();
    let scan = RefCell::new(scan);
    if let Ok(mut preprocessor) =
        Preprocessor::with_finder(&texts, recipe, |from, name| scan.borrow_mut().include(from, name))
    {
        let listed = numbers.into_iter().zip(files);
        let mut listed = listed.map(|(number, (file, reading))| (number, file.clone(), reading.as_ref()));
        loop {
            let next = match listed.next() {
                None => scan.borrow_mut().take_from(shelf)?.map(|(number, file)| (number, file, None)),
                next => next,
            };
            let Some((number, file, reading)) = next else { break };
            scan.borrow_mut().search.begin(&file);
            let Ok(tokens) = preprocessor.read(number, reading) else { break };
            shelf.note(&file, &tokens);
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

    /// Opens the next library file that the design needs.
    fn take_from(&mut self, shelf: &mut Shelf) -> Result<Option<(u32, Opened)>, Error> {
        Ok(shelf.take(self.search)?.map(|file| (self.open(file.clone()), file)))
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
