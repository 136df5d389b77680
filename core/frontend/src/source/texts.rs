//! The sources as text, and the line of each token.

use std::fmt::Display;
use std::path::Path;

use cairn_model::symbols::Location;
use cairn_sva::token::Place;

use crate::gather::without_dots;
use crate::{Error, Source, decode};

/// The text of each source. A token's [`Place::file`] is an index into these.
pub struct Texts(boxcar::Vec<Text>);

struct Text {
    path: String,
    text: String,
    /// The first byte of each line.
    lines: Vec<u32>,
}

impl Texts {
    pub fn new(sources: &[Source]) -> Texts {
        let texts = Texts(boxcar::Vec::new());
        for source in sources {
            texts.add(&source.path, &source.bytes);
        }
        texts
    }

    /// Adds a text, and returns its number. Tokens of the others may be in use meanwhile.
    pub fn add(&self, path: &str, bytes: &[u8]) -> u32 {
        let text = decode(bytes);
        let ends = text.match_indices('\n').map(|(end, _)| end as u32 + 1);
        self.0.push(Text { path: path.into(), lines: [0].into_iter().chain(ends).collect(), text }) as u32
    }

    /// Each text with its path.
    pub fn all(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(_, text)| (text.path.as_str(), text.text.as_str()))
    }

    pub fn find(&self, path: &Path) -> Option<u32> {
        let path = without_dots(path);
        self.0.iter().position(|(_, text)| Path::new(&text.path) == path).map(|file| file as u32)
    }

    pub fn path(&self, file: u32) -> &str {
        &self.0[file as usize].path
    }

    /// The text from a place to the end of its file.
    pub fn from(&self, place: Place) -> &str {
        &self.0[place.file as usize].text[place.offset as usize..]
    }

    /// The number of a place's line, and the place where that line begins.
    pub fn line(&self, place: Place) -> (u32, Place) {
        let lines = &self.0[place.file as usize].lines;
        let line = lines.partition_point(|start| *start <= place.offset);
        (line as u32, Place { offset: lines[line - 1], ..place })
    }

    pub fn location(&self, place: Place) -> Location {
        Location { file: self.path(place.file).into(), line: self.line(place).0 }
    }

    pub fn fault(&self, place: Place, what: impl Display) -> Error {
        Error::Input(format!("{}: {what}", self.location(place)))
    }
}
