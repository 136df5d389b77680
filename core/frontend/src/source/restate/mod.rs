//! What simulators or Yosys's own reader take and its slang reader does not, said in other words.
//!
//! Each pass reads the whole program and edits its tokens. What a pass does not recognise, it leaves as it is.

mod asynchronous;
mod auto_checks;
mod expressions;
mod hierarchy;
mod mixed;
mod names;
mod nets;
mod simulation;
mod subroutines;
mod unique_checks;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use cairn_sva::token::{Gap, Token};

use super::print::Side;
use super::rewrite::code;
use super::site::Site;
use super::{Program, skeleton, too_deep};
use crate::{Error, Recipe};
pub use auto_checks::is_auto_check;
pub use hierarchy::TOP_PORT;
pub use names::escape;
pub use nets::{GATES, WEAK};

type Pass = for<'t> fn(&Program<'t>, &Recipe, &mut Edits<'t>);

const PASSES: [Pass; 20] = [
    simulation::unknown_macros,
    hierarchy::libraries,
    hierarchy::black_boxes,
    hierarchy::top_interfaces,
    hierarchy::bind_parameters,
    simulation::uvm_imports,
    simulation::plusargs,
    simulation::delays,
    simulation::errors_on_success,
    nets::assigned_nets,
    nets::pulls,
    subroutines::redeclared_ports,
    subroutines::inout_arguments,
    expressions::enum_steps,
    expressions::trailing_commas,
    expressions::free_values_and_loops,
    asynchronous::normalise,
    mixed::separate,
    auto_checks::add,
    unique_checks::add,
];

pub fn apply(program: &mut Program, recipe: &Recipe) -> Result<(), Error> {
    for pass in PASSES {
        let mut edits = Edits::default();
        pass(program, recipe, &mut edits);
        program.warnings.append(&mut edits.warnings);
        for (file, own) in edits.by_file {
            let file = &mut program.files[file];
            file.tokens = edited(&file.tokens, own);
            file.items = skeleton::items(&file.tokens).map_err(|place| too_deep(program.texts, place))?;
        }
    }
    simulation::check_macros(program)
}

/// Whether an expression may be evaluated once more with no effect. `impure` has the subroutines that have one.
fn is_pure(expression: &[Token], impure: &BTreeSet<&str>) -> bool {
    let acts = |it: &Token| {
        it.is_any(&["++", "--", "=", "+=", "-="]) || it.text.starts_with("$any") || impure.contains(&*it.text)
    };
    !expression.iter().any(acts)
}

type Edit<'t> = (Range<usize>, Side, Vec<Token<'t>>);

#[derive(Default)]
struct Edits<'t> {
    by_file: BTreeMap<usize, Vec<Edit<'t>>>,
    warnings: Vec<String>,
}

impl<'t> Edits<'t> {
    /// Replaces tokens. Edits inside them have no effect.
    fn replace(&mut self, file: usize, range: Range<usize>, tokens: Vec<Token<'t>>) {
        self.by_file.entry(file).or_default().push((range, Side::Instead, tokens));
    }

    fn insert(&mut self, file: usize, at: usize, side: Side, tokens: Vec<Token<'t>>) {
        self.by_file.entry(file).or_default().push((at..at, side, tokens));
    }

    /// Makes one block of a statement and of what is to come before and after it.
    fn wrap(&mut self, site: Site<'_, 't>, before: &[Token<'t>], after: &[Token<'t>]) {
        self.insert(site.file, site.node.range.start, Side::Before, code(site.place(), "begin %", &[before]));
        self.insert(site.file, site.node.range.end, Side::After, code(site.place(), "% end", &[after]));
    }

    /// Puts module items before another, which may be all of a branch of a generate construct.
    fn add_items(&mut self, site: Site<'_, 't>, items: Vec<Token<'t>>) {
        let start = site.node.range.start;
        match site.tokens[..start].last().is_some_and(|last| last.is_any(&[")", "else", ":", "default"])) {
            true => self.wrap(site, &items, &[]),
            false => self.insert(site.file, start, Side::Before, items),
        }
    }
}

fn edited<'t>(tokens: &[Token<'t>], mut edits: Vec<Edit<'t>>) -> Vec<Token<'t>> {
    edits.sort_by_key(|(range, side, _)| (range.start, *side));
    let (mut result, mut at) = (Vec::<Token>::with_capacity(tokens.len()), 0);
    let mut append = |more: &[Token<'t>]| {
        let first = result.len();
        result.extend_from_slice(more);
        result[first..].iter_mut().take(1).for_each(|first| first.gap = first.gap.max(Gap::Seam));
    };
    for (range, _, new) in edits {
        if range.start >= at {
            append(&tokens[at..range.start]);
            append(&new);
            at = range.end;
        }
    }
    append(&tokens[at..]);
    result
}
