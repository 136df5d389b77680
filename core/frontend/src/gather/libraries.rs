//! Library folders, in which a module's file is named after it. Only the files that the design needs are read.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::rc::Rc;

use cairn_sva::is_identifier;
use cairn_sva::token::Token;

use super::included::{Opened, Search, Seen};
use crate::Error;
use crate::project::Libraries;

const UNITS: [&str; 7] = ["module", "macromodule", "interface", "program", "package", "checker", "primitive"];
const ENDS: [&str; 6] =
    ["endmodule", "endinterface", "endprogram", "endpackage", "endchecker", "endprimitive"];
/// The endings of a module's file if the lists name none.
const USUAL_EXTENSIONS: [&str; 3] = [".v", ".sv", ""];

pub struct Shelf<'s> {
    libraries: &'s Libraries,
    /// How many of the files that are yet to be noted are the user's own. They come first.
    own_files: usize,
    include_dirs: Rc<[PathBuf]>,
    has_top: bool,
    /// Each module, interface or package that has been read, with the names of those that it may use.
    units: BTreeMap<String, Vec<String>>,
    /// The names that the design needs and that have not been followed, and those that have.
    wanted: Vec<String>,
    followed: BTreeSet<String>,
    noted: BTreeSet<PathBuf>,
    /// The files that were read from the folders, in order.
    pub taken: Vec<Opened>,
}

impl<'s> Shelf<'s> {
    pub fn new(
        libraries: &'s Libraries,
        own_files: usize,
        include_dirs: Rc<[PathBuf]>,
        top: Option<&str>,
    ) -> Shelf<'s> {
        let (units, followed, noted, taken) = Default::default();
        let wanted = top.into_iter().map(Into::into).collect();
        Shelf {
            libraries,
            own_files,
            include_dirs,
            has_top: top.is_some(),
            units,
            wanted,
            followed,
            noted,
            taken,
        }
    }

    /// Notes what a file defines and uses. The first definition of a name counts.
    pub fn note(&mut self, file: &Opened, tokens: &[Token]) {
        if self.libraries.folders.is_empty() {
            return;
        }
        let may_be_top = self.own_files > 0 && !self.has_top;
        self.own_files = self.own_files.saturating_sub(1);
        self.noted.insert(file.source.clone());
        let mut open: Vec<(String, Vec<String>)> = Vec::new();
        for at in 0..tokens.len() {
            if let Some(name) = defined(tokens, at) {
                self.wanted.extend(may_be_top.then(|| name.to_string()));
                open.push((name.into(), Vec::new()));
            } else if let Some((name, uses)) = open.pop_if(|_| tokens[at].is_any(&ENDS)) {
                self.units.entry(name).or_insert(uses);
            } else if is_use(tokens, at) {
                let uses = open.last_mut().map_or(&mut self.wanted, |(_, uses)| uses);
                uses.push(tokens[at].text.to_string());
            }
        }
    }

    /// Reads the next file that may define a unit which the design needs and lacks. It must then be noted.
    pub fn take(&mut self, search: &mut Search) -> Result<Option<Opened>, Error> {
        while let Some(name) = self.wanted.pop() {
            if self.followed.contains(&name) {
                continue;
            } else if let Some(uses) = self.units.get(&name) {
                self.wanted.extend(uses.iter().cloned());
            } else if let Some(file) = self.find(&name, search)? {
                self.wanted.push(name);
                self.taken.push(file.clone());
                return Ok(Some(file));
            }
            self.followed.insert(name);
        }
        Ok(None)
    }

    /// The first file that is named after a unit, unless it has been read before.
    fn find(&self, name: &str, search: &mut Search) -> Result<Option<Opened>, Error> {
        let Libraries { folders, extensions, .. } = self.libraries;
        let usual = USUAL_EXTENSIONS.into_iter().filter(|_| extensions.is_empty());
        let extensions = extensions.iter().map(String::as_str).chain(usual);
        for folder in folders.iter().filter(|_| is_identifier(name)) {
            for extension in extensions.clone() {
                let path = folder.join(format!("{name}{extension}"));
                if let Some(file) = search.library(Seen { path, include_dirs: self.include_dirs.clone() })? {
                    return Ok(Some(file).filter(|file| !self.noted.contains(&file.source)));
                }
            }
        }
        Ok(None)
    }
}

/// The name of the unit whose definition starts at a token.
fn defined<'t>(tokens: &'t [Token], at: usize) -> Option<&'t str> {
    let is_reference = at > 0 && tokens[at - 1].is_any(&["virtual", "extern", "(", ","]);
    let keyword = tokens.get(at).filter(|it| it.is_any(&UNITS) && !is_reference);
    let name = keyword.and(tokens[at + 1..].iter().find(|it| !it.is_any(&["static", "automatic"])))?;
    (!name.is("class")).then_some(&*name.text)
}

/// Whether a token stands where the name of a unit would: before an instance, a port, parameters or `::`.
fn is_use(tokens: &[Token], at: usize) -> bool {
    let is_label_or_member = at > 0 && tokens[at - 1].is(".");
    let is_before_use = match &tokens[at + 1..] {
        [dot, modport, port, ..] if dot.is(".") => modport.is_name() && port.is_name(),
        [next, ..] => {
            next.is_any(&["#", "::"]) || next.is_name() && !next.is_any(&ENDS) && !next.is_any(&UNITS)
        }
        [] => false,
    };
    tokens[at].is_name() && is_before_use && !is_label_or_member
}
