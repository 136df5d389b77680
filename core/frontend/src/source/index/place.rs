//! Gives the nodes of the index their bytes and lines in the files as they are written.

use std::collections::BTreeMap;

use cairn_model::syntax::{Node, Syntax, Tree};
use cairn_sva::token::{Place, Token, tokens};
use cairn_syntax::Draft;

use crate::source::Texts;

/// The outermost nodes of each file, each followed by its descendants.
#[derive(Default)]
pub struct Roots(BTreeMap<u32, Vec<Vec<Node>>>);

impl Roots {
    /// Adds a node to the file of its first token. What it includes from another file goes to that one.
    pub fn add(&mut self, texts: &Texts, tokens: &[Token], draft: Draft) {
        let (file, mut nodes) = (tokens[draft.tokens.start].place.file, Vec::new());
        self.flatten(texts, tokens, draft, 0, &mut nodes);
        self.0.entry(file).or_default().push(nodes);
    }

    fn flatten(
        &mut self,
        texts: &Texts,
        tokens: &[Token],
        draft: Draft,
        parent: usize,
        nodes: &mut Vec<Node>,
    ) {
        let (first, index) = (draft.tokens.start, nodes.len());
        let from = tokens[first].place;
        let is_own =
            |&at: &usize| tokens[at].place.file == from.file && tokens[at].place.offset >= from.offset;
        let last = draft.tokens.clone().rfind(is_own).unwrap_or(first);
        let (to, end) = (tokens[last].place, end_of(texts, &tokens[last..]));
        // All the tokens of a macro have the place of its call.
        let has_place =
            |at: Option<usize>, place| at.and_then(|at| tokens.get(at)).is_some_and(|it| it.place == place);
        let is_cut = has_place(first.checked_sub(1), from) || has_place(Some(last + 1), to);
        nodes.push(Node {
            kind: draft.kind,
            text: draft.text,
            start: from.offset,
            end,
            first_line: texts.line(from).0,
            last_line: texts.line(Place { offset: end.saturating_sub(1).max(to.offset), ..to }).0,
            up: (index - parent) as u32,
            size: 0,
            is_from_macro: is_cut || from == to && texts.from(from).starts_with('`'),
        });
        for child in draft.children {
            match tokens[child.tokens.start].place.file == from.file {
                true => self.flatten(texts, tokens, child, index, nodes),
                false => self.add(texts, tokens, child),
            }
        }
        nodes[index].size = (nodes.len() - index - 1) as u32;
    }

    pub fn syntax(self, texts: &Texts) -> Syntax {
        let tree = |(file, mut roots): (u32, Vec<Vec<Node>>)| {
            // A file may be included more than once.
            roots.sort_by_key(|nodes| nodes[0].start);
            roots.dedup();
            (texts.path(file).to_string(), Tree(roots.concat()))
        };
        Syntax(self.0.into_iter().map(tree).collect())
    }
}

/// The byte after the first of some tokens, or after the call of the macro that it comes from.
fn end_of(texts: &Texts, rest: &[Token]) -> u32 {
    let place = rest[0].place;
    let mut written = tokens(texts.from(place), place.file);
    let past = |token: &Token| place.offset + token.place.offset + token.text.len() as u32;
    let Some(own) = written.next() else { return place.offset };
    let Some(open) = written.next().filter(|open| own.text.starts_with('`') && open.is("(")) else {
        return past(&own);
    };
    let next = rest.iter().map(|it| it.place).find(|&it| it != place);
    if next == Some(Place { offset: place.offset + open.place.offset, ..place }) {
        return past(&own);
    }
    let mut depth = 1;
    let close = written.find(|token| {
        depth += token.nesting();
        depth == 0
    });
    past(&close.unwrap_or(own))
}
