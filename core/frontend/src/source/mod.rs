//! The sources as tokens, and a copy of them that Yosys can read.
//!
//! Yosys's reader knows no concurrent assertion and few idioms of formal tools. The copy has a *hook*
//! in the place of each: wires named `cairn$N...` that carry its operands or stand for its value. Yosys
//! elaborates them with the rest, so each instance has its own, and the netlist's passes finish the job.

mod actions;
mod checkers;
mod checks;
mod clocking;
mod dialect;
mod full_cases;
mod hook;
mod hot_comments;
mod idioms;
mod immediate;
mod indices;
mod initial;
mod macros;
mod named;
mod operands;
mod passes;
mod preprocess;
mod print;
mod procedures;
mod rewrite;
mod sampling;
mod scope;
mod skeleton;
mod texts;

use cairn_model::symbols::Location;
use cairn_sva::token::{Place, Token};

use crate::{Error, Recipe};
pub use hook::{Edge, EndPoint, Form, Hook, Role, Statement};
pub use indices::Indices;
pub use passes::{COUNTER_BITS, PASS};
pub use preprocess::Preprocessor;
pub use print::Line;
pub use rewrite::rewrite;
use skeleton::{Kind, Node};
pub use texts::Texts;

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
    pub fn read(texts: &'t Texts, recipe: &'t Recipe) -> Result<Program<'t>, Error> {
        let mut preprocessor = preprocess::Preprocessor::new(texts, recipe)?;
        let (mut delay, mut departures) = (None, Vec::new());
        let file = |path: &'t String| {
            let mut tokens = preprocessor.file(path)?;
            idioms::escape_later_keywords(path, &mut tokens);
            if recipe.script.as_ref().and_then(|it| it.readings.get(path)).is_some_and(|it| it.is_by_yosys) {
                tokens = dialect::standardise(tokens, &mut departures);
            }
            delay = delay.or(idioms::drop_assignment_delays(&mut tokens));
            let items = skeleton::items(&tokens).map_err(|place| too_deep(texts, place))?;
            Ok(File { path, tokens, items })
        };
        let files = recipe.files.iter().map(file).collect::<Result<_, Error>>()?;
        let warning =
            |place| format!("{}: this delay after `<=` is ignored, as are all such", texts.location(place));
        let departures =
            departures.iter().map(|(place, what)| format!("{what} at {}", texts.location(*place)));
        Ok(Program {
            texts,
            files,
            departures: departures.collect(),
            warnings: delay.into_iter().map(warning).collect(),
        })
    }

    /// Modules, interfaces and the like, each with its tokens.
    fn units(&self) -> impl Iterator<Item = (&str, &File<'t>, &Node)> {
        self.files.iter().flat_map(|file| {
            file.items.iter().filter_map(move |node| match node.kind {
                Kind::Unit { name } => {
                    Some((file.tokens.get(name)?.text.trim_start_matches('\\'), file, node))
                }
                _ => None,
            })
        })
    }

    pub fn modules(&self) -> Vec<&str> {
        let modules = self.units().filter(|(_, file, node)| !file.tokens[node.head].is("package"));
        modules.map(|(name, ..)| name).collect()
    }

    /// The first line of a module that has some tokens in a row, or else the line where it starts. No
    /// name stands for all that is outside modules.
    pub fn find(&self, module: &str, wanted: &str) -> Option<Location> {
        let wanted: Vec<_> = cairn_sva::token::tokens(wanted, 0).map(|token| token.text).collect();
        let search = |tokens: &[Token]| {
            let mut runs = tokens.windows(wanted.len().max(1));
            runs.find(|run| run.iter().map(|token| &token.text).eq(&wanted)).map(|run| run[0].place)
        };
        let place = match self.units().find(|(name, ..)| *name == module) {
            Some((_, file, node)) => {
                search(&file.tokens[node.range.clone()]).or(Some(file.tokens[node.head].place))
            }
            None => self.files.iter().find_map(|file| search(&file.tokens)),
        };
        place.map(|place| self.texts.location(place))
    }
}

fn too_deep(texts: &Texts, place: Place) -> Error {
    texts.fault(place, format!("this is nested deeper than the limit of {MAX_NESTING} levels"))
}
