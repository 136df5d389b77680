//! Walks the skeleton, and knows for each statement what is around it.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use cairn_sva::token::{Gap, Place, Token, split, tokens};

use super::actions::Subroutines;
use super::print::{Edit, Piece, Side, print};
pub use super::procedures::{Context, Runs};
use super::restate::GATES;
use super::scope::{Scope, Scopes};
use super::site::Site;
use super::skeleton::{Kind, Node};
use super::{Bind, HOOK, Hook, Indices, LeftOut, Program, Rewritten, Role};
use crate::{Reading, Recipe};

/// The attribute by which the syntax tree tells an item: its value is the item's origin, the file in the upper half.
pub const ITEM: &str = "cairn$item";

pub struct Rewriter<'p, 't> {
    pub program: &'p Program<'t>,
    pub recipe: &'p Recipe,
    pub left_out: &'p LeftOut,
    /// The black boxes that no source declares.
    pub missing: HashSet<&'p str>,
    /// Whether the sources have a global clocking block, with which `$global_clock` means something else.
    pub has_global_clocking: bool,
    /// How often the sources have each name.
    pub mentions: HashMap<&'p str, u32>,
    pub subroutines: Subroutines<'p, 't>,
    pub scopes: Scopes<'p, 't>,
    pub hooks: Vec<Hook<'t>>,
    pub warnings: Vec<String>,
    pub binds: Vec<Bind>,
    /// The file at hand.
    pub file: usize,
    pub tokens: &'p [Token<'t>],
    pub reading: Option<&'p Reading>,
    pub edits: Vec<Edit<'t>>,
    /// Items that go before the one at hand.
    pub hoisted: Vec<Piece<'t>>,
}

/// Makes the copy for Yosys.
pub fn rewrite<'t>(
    program: &Program<'t>,
    recipe: &Recipe,
    left_out: &LeftOut,
    indices: &Indices,
) -> Rewritten<'t> {
    let (modules, mut scopes, mut outermost) = (program.modules(), Scopes::default(), Scope::default());
    program.files.iter().for_each(|file| outermost.add(&file.tokens, &file.items));
    scopes.open.push(outermost);
    for (name, package) in program.units().filter(|(_, unit)| unit.first().is("package")) {
        scopes.packages.insert(name, Scope::new(package.tokens, &[], &package.node.children, false));
    }
    let mut pairs = program.files.iter().flat_map(|file| file.tokens.windows(2));
    let mut mentions = HashMap::new();
    for token in program.files.iter().flat_map(|file| &file.tokens) {
        *mentions.entry(&*token.text).or_default() += 1;
    }
    let missing = recipe.blackboxes.iter().map(String::as_str).filter(|name| !modules.contains(name));
    let mut rewriter = Rewriter {
        program,
        recipe,
        left_out,
        missing: missing.collect(),
        has_global_clocking: pairs.any(|pair| pair[0].is("global") && pair[1].is("clocking")),
        mentions,
        subroutines: Subroutines::new(program),
        scopes,
        hooks: Vec::new(),
        warnings: program.warnings.clone(),
        binds: Vec::new(),
        file: 0,
        tokens: &[],
        reading: None,
        edits: Vec::new(),
        hoisted: Vec::new(),
    };
    let mut files = Vec::new();
    for (place, file) in program.files.iter().enumerate() {
        (rewriter.file, rewriter.tokens) = (place, &file.tokens);
        rewriter.reading = recipe.script.as_ref().and_then(|script| script.readings.get(file.path));
        file.items.iter().for_each(|item| rewriter.item(item, Context::default(), false));
        let own = program.units().filter(|(_, unit)| unit.file == place && !indices.is_empty());
        let own: Vec<_> =
            own.filter_map(|(name, unit)| Some((unit.node.range.clone(), indices.get(name)?))).collect();
        files.push(print(program, place, std::mem::take(&mut rewriter.edits), &own));
    }
    Rewritten { files, hooks: rewriter.hooks, warnings: rewriter.warnings, binds: rewriter.binds }
}

/// Tokens of cairn's own, with each of `parts` in the place of a `%`.
pub fn code<'t>(place: Place, pattern: &str, parts: &[&[Token<'t>]]) -> Vec<Token<'t>> {
    let mut result = Vec::new();
    for (at, text) in pattern.split('%').enumerate() {
        result.extend(tokens_at(text, place));
        let first = result.len();
        result.extend_from_slice(parts.get(at).copied().unwrap_or_default());
        result[first..].iter_mut().take(1).for_each(|first| first.gap = first.gap.max(Gap::Space));
    }
    result
}

/// The tokens of made-up text, all at `place`.
pub fn tokens_at<'t>(text: &str, place: Place) -> impl Iterator<Item = Token<'t>> {
    tokens(text, 0).map(move |token| Token { text: token.text.into_owned().into(), gap: token.gap, place })
}

impl<'p, 't> Rewriter<'p, 't> {
    /// Adds a hook, and returns its number and the name of its wire.
    pub fn hook(&mut self, place: Place, role: Role<'t>) -> (usize, String) {
        self.hooks.push(Hook { at: self.program.texts.location(place), role });
        (self.hooks.len() - 1, format!("{HOOK}{}", self.hooks.len() - 1))
    }

    pub fn replace(&mut self, range: Range<usize>, tokens: Vec<Token<'t>>, hook: Option<usize>) {
        self.edits.push(Edit { range, side: Side::Instead, pieces: vec![(tokens, hook)] });
    }

    pub fn insert(&mut self, at: usize, side: Side, pieces: Vec<Piece<'t>>) {
        self.edits.push(Edit { range: at..at, side, pieces });
    }

    /// The tokens before the first of a node's children.
    pub fn header(&self, node: &Node) -> &'p [Token<'t>] {
        &self.tokens[node.head
            ..node.children.first().map_or(node.range.end, |first| first.range.start).max(node.head)]
    }

    pub fn in_scope(&mut self, node: &Node, is_procedural: bool, walk: impl FnOnce(&mut Self)) {
        let mut scope = Scope::new(self.tokens, self.header(node), &node.children, is_procedural);
        if self.tokens[node.head].is("foreach") {
            scope.add_indices(self.header(node));
        } else if self.tokens[node.head].is("for") && is_procedural {
            scope.add_counters(self.header(node));
        }
        self.scopes.open.push(scope);
        walk(self);
        self.scopes.open.pop();
    }

    /// Rewrites one item. `is_alone` says that no other item may stand beside it.
    fn item(&mut self, node: &Node, context: Context<'p, 't>, is_alone: bool) {
        let (first, first_edit) = (&self.tokens[node.head], self.edits.len());
        let inside = |this: &mut Self, context, is_alone| {
            node.children.iter().for_each(|item| this.item(item, context, is_alone))
        };
        match node.kind {
            Kind::Unit { .. } if first.is("program") || first.is("checker") && !self.checker(node) => {}
            Kind::Unit { name } if self.lift_binds(node, name) => {}
            Kind::Unit { name } => {
                let text = |at: usize| self.tokens.get(at).map_or("", |it| it.text.trim_start_matches('\\'));
                for bind in node.descendants().into_iter().filter(|it| self.tokens[it.head].is("bind")) {
                    let at = self.program.texts.location(self.tokens[bind.head].place);
                    let (holder, target) = (text(name).into(), text(bind.head + 1).into());
                    self.binds.push(Bind { holder, target, at });
                }
                let context = Context { is_in_module: !first.is("package"), ..context };
                self.in_scope(node, false, |this| inside(this, context, false));
                if let Some(item) = node.children.first().filter(|_| context.is_in_module) {
                    self.class_effects(node);
                    let hooks = std::mem::take(&mut self.hoisted);
                    self.insert(item.range.start, Side::First, hooks);
                }
            }
            Kind::Block => self.in_scope(node, false, |this| inside(this, context, false)),
            Kind::Loop => self.in_scope(node, false, |this| inside(this, context, true)),
            Kind::Region | Kind::Choice => inside(self, context, node.kind == Kind::Choice),
            Kind::Process => self.process(node, context),
            Kind::Subroutine => self.statement(node, Context { runs: Runs::Always, ..context }),
            Kind::Check { open, close } => self.check(node, open, close, context),
            Kind::Opaque | Kind::Simple if self.named(node) => {}
            Kind::Opaque | Kind::Simple => self.declaration(node, context),
            Kind::Timed => {}
        }
        if (Site { file: self.file, tokens: self.tokens, node }).is_leaf_item() {
            self.remove_unmodelled(node, context, first_edit);
        }
        let mut pieces = std::mem::take(&mut self.hoisted);
        if is_alone && !pieces.is_empty() {
            pieces.insert(0, (code(first.place, "begin", &[]), None));
            self.insert(node.range.end, Side::After, vec![(code(first.place, "end", &[]), None)]);
        }
        if !pieces.is_empty() {
            self.insert(node.range.start, Side::Before, pieces);
        }
        self.tag(node, first_edit);
    }

    /// Gives the attribute [`ITEM`] to an item that has code, unless it has been replaced.
    fn tag(&mut self, node: &Node, first_edit: usize) {
        let own = &self.tokens[node.head..node.range.end];
        let has_code = match node.kind {
            Kind::Process | Kind::Subroutine => true,
            Kind::Simple
                if own[0].is_any(&[
                    "parameter",
                    "localparam",
                    "typedef",
                    "defparam",
                    "specparam",
                    "let",
                    "bind",
                ]) =>
            {
                false
            }
            Kind::Simple => own[0].is_any(&GATES) || own[0].is("assign") || split(own, "=").len() > 1,
            _ => false,
        };
        if has_code
            && node.label.is_none()
            && !self.edits[first_edit..]
                .iter()
                .any(|edit| edit.range == node.range && edit.pieces.iter().all(|it| it.0.len() < 2))
        {
            let attribute = format!("(* {ITEM} = 64'd{} *)", self.file << 32 | node.head);
            self.insert(node.range.start, Side::Before, vec![(code(own[0].place, &attribute, &[]), None)]);
        }
    }
}
