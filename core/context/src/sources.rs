//! The sources by line. A file is split and outlined only when something is asked of it.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use cairn_model::symbols::Location;

use crate::Text;
use crate::outline::Outline;

/// A file's place among the sources, and a line from 0.
pub type Place = (usize, usize);

pub struct Sources<'t> {
    pub texts: &'t [Text],
    /// The sources are RTL. Otherwise each line stands alone.
    pub is_rtl: bool,
    places: BTreeMap<&'t str, usize>,
    lines: Vec<OnceCell<Vec<&'t str>>>,
    outlines: Vec<OnceCell<Outline>>,
}

impl<'t> Sources<'t> {
    pub fn new(texts: &'t [Text], is_rtl: bool) -> Sources<'t> {
        Sources {
            texts,
            is_rtl,
            places: texts.iter().enumerate().map(|(place, source)| (source.name.as_str(), place)).collect(),
            lines: texts.iter().map(|_| OnceCell::new()).collect(),
            outlines: texts.iter().map(|_| OnceCell::new()).collect(),
        }
    }

    pub fn place(&self, at: &Location) -> Option<Place> {
        Some((*self.places.get(at.file.as_str())?, (at.line as usize).checked_sub(1)?))
    }

    pub fn lines(&self, file: usize) -> &[&'t str] {
        self.lines[file].get_or_init(|| self.texts[file].text.lines().collect())
    }

    /// Where a variable that is declared at this place is assigned.
    pub fn assignments(&self, name: &str, (file, line): Place) -> Vec<Place> {
        let lines = self.outline(file).into_iter().flat_map(|it| it.assignments(name, line));
        lines.map(|line| (file, line)).collect()
    }

    /// Whether two places are in one module or the like.
    pub fn is_one_unit(&self, a: Place, b: Place) -> bool {
        a.0 == b.0 && self.outline(a.0).is_some_and(|it| it.unit(a.1) == it.unit(b.1))
    }

    /// A line with the lines needed to read it.
    pub fn around(&self, (file, line): Place) -> BTreeSet<usize> {
        self.outline(file).map_or([line].into(), |it| it.around(line))
    }

    /// The identifiers of a statement and of the conditions that it is under.
    pub fn words_around(&self, (file, line): Place) -> impl Iterator<Item = &str> {
        self.outline(file)
            .into_iter()
            .flat_map(move |it| it.around(line).into_iter().flat_map(|line| it.words(line)))
    }

    fn outline(&self, file: usize) -> Option<&Outline> {
        self.is_rtl.then(|| self.outlines[file].get_or_init(|| Outline::new(&self.texts[file].text)))
    }
}
