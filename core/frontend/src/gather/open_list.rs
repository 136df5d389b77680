//! A file list that is being read: its next words, and where its paths lead.

use std::path::{Path, PathBuf};

use super::words::Word;
use super::{Fence, Input, classify, fault};
use crate::{Error, Language};

/// The most spaces that a path may have without quotes.
const SPACES: usize = 8;

pub struct List<'p> {
    pub path: &'p Path,
    pub base: &'p Path,
    /// The folders that the list's paths may start from, in the order in which they are tried.
    pub starts: Vec<&'p Path>,
    /// The words that are still to be read.
    pub words: &'p [Word],
    pub line: u32,
    /// The environment variables in the word that was read last.
    pub variables: &'p [(String, String)],
    pub fence: &'p Fence,
}

impl<'p> List<'p> {
    pub fn take(&mut self) -> Option<&'p Word> {
        self.words.split_off_first().inspect(|word| self.variables = &word.variables)
    }

    pub fn fault(&self, why: impl std::fmt::Display) -> Error {
        fault(self.path, self.line, why)
    }

    pub fn argument(&mut self, option: &str) -> Result<String, Error> {
        let word = self.take().map(Word::text);
        word.ok_or_else(|| self.fault(format!("`{option}` needs a value")))
    }

    /// Resolves a path. A name that leads nowhere takes in the next words of its line, if it then leads somewhere.
    pub fn resolve(&mut self, name: &str) -> PathBuf {
        let mut longer = name.to_string();
        for taken in 0..=SPACES {
            let paths = self.starts.iter().map(|start| start.join(&longer));
            if let Some(path) = self.fence.choose(paths, Path::exists) {
                self.words = &self.words[taken..];
                return path;
            }
            let Some(next) = self.words.get(taken).filter(|next| next.line == self.line) else { break };
            longer = format!("{longer} {}", next.text());
        }
        self.starts[0].join(name)
    }

    pub fn existing(&mut self, name: &str) -> Result<PathBuf, Error> {
        let path = self.resolve(name);
        match self.fence.check_inside(&path).and_then(|()| path.metadata()) {
            Ok(_) => Ok(path),
            Err(_) if name.contains(['*', '?']) => {
                Err(self.fault(format!("{name}: a list has no wildcards")))
            }
            Err(cause) => Err(self.fault(Error::file("read", &path)(cause))),
        }
    }

    /// Resolves the name of a source. A file that is not known to be something else is RTL. Gives `None` for a file
    /// that only a simulator reads.
    pub fn source(&mut self, name: &str) -> Result<Option<PathBuf>, Error> {
        if matches!(classify(Path::new(name)), Input::ForSimulator(_)) {
            return Ok(None);
        }
        let path = self.existing(name)?;
        match classify(&path) {
            Input::Design(Language::Rtl) | Input::Unknown => Ok(Some(path)),
            Input::ForSimulator(_) => Ok(None),
            Input::List => Err(self.fault(format!("{name} is a list, and needs `-f` or `-F` before it"))),
            Input::Foreign(language) => Err(self.fault(format!("{name}: {language} is not supported"))),
            _ => Err(self.fault(format!("{name} is not a file of RTL"))),
        }
    }
}
