//! The sources as tokens, and a copy of them that Yosys can read.
//!
//! Yosys's reader knows no concurrent assertion and few idioms of formal tools. The copy has a *hook*
//! in the place of each: wires named `cairn$N...` that carry its operands or stand for its value. Yosys
//! elaborates them with the rest, so each instance has its own, and the netlist's passes finish the job.

mod actions;
mod checkers;
mod checks;
mod classes;
mod clocking;
mod dialect;
mod full_cases;
mod hook;
mod hot_comments;
mod idioms;
mod immediate;
mod index;
mod indices;
mod initial;
mod macros;
mod named;
mod operands;
mod passes;
mod preprocess;
mod print;
mod procedures;
mod restate;
mod rewrite;
mod sampling;
mod scope;
mod site;
mod skeleton;
mod texts;
mod unmodelled;

use cairn_model::symbols::Location;
use cairn_sva::token::{Place, Token};

use crate::{Error, Recipe};
pub use hook::{Edge, EndPoint, Form, Hook, Role, Statement, Unmodelled};
pub use index::{Extent, index};
pub use indices::Indices;
pub use passes::{COUNTER_BITS, PASS};
pub use preprocess::Preprocessor;
pub use print::Line;
pub use restate::{TOP_PORT, WEAK, is_auto_check};
pub use rewrite::{ITEM, rewrite};
use skeleton::Node;
pub use texts::Texts;
pub use unmodelled::LeftOut;

/// How the name of every hook's wire and label begins.
pub const HOOK: &str = "cairn$";
/// The most tokens of all files, with includes and macros put in.
pub const MAX_TOKENS: usize = 3_000_000;
/// The deepest brackets, blocks, includes and macros.
pub const MAX_NESTING: usize = 500;

pub struct Program<'t> {
    texts: &'t Texts,
    files: Vec<File<'t>>,
    warnings: Vec<String>,
    /// The parts of a script that are not followed: see [`departures`](cairn_model::symbols::Symbols::departures).
    pub departures: Vec<String>,
}

struct File<'t> {
    path: &'t str,
    tokens: Vec<Token<'t>>,
    items: Vec<Node>,
}

/// A statement, by the index of its file in the recipe and that of its first token.
pub type Origin = (usize, usize);

pub struct Rewritten<'t> {
    /// The text of each of the recipe's files, and where each line is from.
    pub files: Vec<(String, Vec<Line>)>,
    pub hooks: Vec<Hook<'t>>,
    pub warnings: Vec<String>,
    pub binds: Vec<Bind>,
}

/// A `bind` inside a module.
pub struct Bind {
    pub holder: String,
    /// The module that the `bind` names as its target, or the start of a path.
    pub target: String,
    pub at: Location,
}

impl<'t> Program<'t> {
    /// The sources after preprocessing, with nothing said in other words.
    fn as_written(texts: &'t Texts, recipe: &'t Recipe) -> Result<Program<'t>, Error> {
        let mut preprocessor = preprocess::Preprocessor::new(texts, recipe)?;
        let file = |path: &'t String| {
            let mut tokens = preprocessor.file(path)?;
            restate::escape(path, &mut tokens);
            let items = skeleton::items(&tokens).map_err(|place| too_deep(texts, place))?;
            Ok(File { path, tokens, items })
        };
        let files = recipe.files.iter().map(file).collect::<Result<_, Error>>()?;
        Ok(Program { texts, files, warnings: Vec::new(), departures: Vec::new() })
    }

    pub fn read(texts: &'t Texts, recipe: &'t Recipe) -> Result<Program<'t>, Error> {
        let mut program = Program::as_written(texts, recipe)?;
        restate::apply(&mut program, recipe)?;

        let mut departures = Vec::new();
        let is_by_yosys = |path| {
            recipe.script.as_ref().and_then(|it| it.readings.get(path)).is_some_and(|it| it.is_by_yosys)
        };
        for file in program.files.iter_mut().filter(|file| is_by_yosys(file.path)) {
            file.tokens = dialect::standardise(std::mem::take(&mut file.tokens), &mut departures);
            file.items = skeleton::items(&file.tokens).map_err(|place| too_deep(texts, place))?;
        }
        program
            .departures
            .extend(departures.iter().map(|(place, what)| format!("{what} at {}", texts.location(*place))));
        Ok(program)
    }

    pub fn has_assumptions(&self) -> bool {
        self.files.iter().flat_map(|file| &file.tokens).any(|token| token.is_any(&["assume", "restrict"]))
    }

    pub fn modules(&self) -> Vec<&str> {
        self.units().filter(|(_, unit)| !unit.first().is("package")).map(|(name, _)| name).collect()
    }

    /// The first line of a module that has some tokens in a row, or else the line where it starts. No
    /// name stands for all that is outside modules.
    pub fn find(&self, module: &str, wanted: &str) -> Option<Location> {
        let place = match self.units().find(|(name, _)| *name == module) {
            Some((_, unit)) => search(unit.own(), wanted).or(Some(unit.place())),
            None => self.files.iter().find_map(|file| search(&file.tokens, wanted)),
        };
        place.map(|place| self.texts.location(place))
    }

    /// Like [`Program::find`], within the item that starts at a token.
    pub fn find_in(&self, item: Origin, wanted: &str) -> Location {
        let found = self.item_at(item).and_then(|item| search(item.own(), wanted));
        self.texts.location(found.unwrap_or(self.files[item.0].tokens[item.1].place))
    }
}

fn search(tokens: &[Token], wanted: &str) -> Option<Place> {
    let wanted: Vec<_> = cairn_sva::token::tokens(wanted, 0).map(|token| token.text).collect();
    let mut runs = tokens.windows(wanted.len().max(1));
    runs.find(|run| run.iter().map(|token| &token.text).eq(&wanted)).map(|run| run[0].place)
}

fn too_deep(texts: &Texts, place: Place) -> Error {
    texts.fault(place, format!("this is nested deeper than the limit of {MAX_NESTING} levels"))
}
