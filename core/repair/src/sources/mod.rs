//! The sources of a design, as a patch sees them.

mod diff;
mod edit;
mod fence;
mod flow;
mod gate;
mod literal;
mod module;
mod roots;

use cairn_frontend::{Extent, Recipe, Source, decode};
use cairn_model::Design;
use cairn_model::syntax::{Kind, Syntax};
use cairn_sva::token::{join, tokens};

pub use diff::Diff;
pub use edit::{Edit, LineEdit, apply};
pub use fence::Fence;
pub use flow::{Flow, assigned, is_clocked, mentions, mentions_around};
pub use gate::same_problem;
pub use literal::Literal;
pub use module::{Module, is_test};

/// Some sources, with their design and their index.
pub struct Subject {
    pub sources: Vec<Source>,
    pub texts: Vec<String>,
    pub design: Design,
    pub syntax: Syntax,
}

impl Subject {
    pub fn new(sources: Vec<Source>, design: Design, recipe: &Recipe) -> Subject {
        let syntax = cairn_frontend::index(&sources, recipe, Extent::WithPackages(&design.symbols));
        Subject { texts: sources.iter().map(|it| decode(&it.bytes)).collect(), sources, design, syntax }
    }

    /// The modules, interfaces and packages that are indexed.
    pub fn modules(&self) -> Vec<Module<'_>> {
        let files = self.sources.iter().enumerate();
        let roots = files.flat_map(|(file, it)| self.syntax.file(&it.path).roots().map(move |it| (file, it)));
        roots.filter(|it| it.1.kind == Kind::Unit).map(|(file, unit)| Module::new(self, file, unit)).collect()
    }
}

/// A text on one line, without its comments.
pub fn flat(text: &str) -> String {
    if text.contains(['\n', '/', '\\']) { join(&Vec::from_iter(tokens(text, 0))) } else { text.into() }
}
