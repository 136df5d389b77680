//! A node of the skeleton together with its tokens.

use std::ops::Range;

use cairn_sva::token::{Place, Token, closing};

use super::skeleton::{Kind, Node};
use super::{Origin, Program};

#[derive(Clone, Copy)]
pub struct Site<'p, 't> {
    pub file: usize,
    /// The tokens of the whole file.
    pub tokens: &'p [Token<'t>],
    pub node: &'p Node,
}

impl<'t> Program<'t> {
    /// The items outside all modules, and the modules themselves.
    pub fn outermost(&self) -> impl Iterator<Item = Site<'_, 't>> {
        let files = self.files.iter().enumerate();
        files.flat_map(|(file, it)| it.items.iter().map(move |node| Site { file, tokens: &it.tokens, node }))
    }

    pub fn sites(&self, kind: Kind) -> impl Iterator<Item = Site<'_, 't>> {
        self.outermost().flat_map(Site::descendants).filter(move |site| site.node.kind == kind)
    }

    /// The imports of subroutines from C.
    pub fn imports(&self) -> impl Iterator<Item = Site<'_, 't>> {
        self.sites(Kind::Simple).filter(
            |it| matches!(it.own(), [word, from, ..] if word.is("import") && from.text.starts_with('"')),
        )
    }

    /// The modules, interfaces, packages and the like, each with its name.
    pub fn units(&self) -> impl Iterator<Item = (&str, Site<'_, 't>)> {
        self.outermost().filter_map(|site| Some((site.unit_name()?, site)))
    }

    /// The nodes around a token, the outermost first.
    pub fn around(&self, (file, at): Origin) -> Vec<Site<'_, 't>> {
        let (tokens, mut nodes, mut path) = (&self.files[file].tokens, &self.files[file].items, Vec::new());
        while let Some(node) = nodes.iter().find(|node| node.range.contains(&at)) {
            path.push(Site { file, tokens, node });
            nodes = &node.children;
        }
        path
    }
}

impl<'p, 't> Site<'p, 't> {
    /// The node's tokens, without its attributes and its label.
    pub fn own(self) -> &'p [Token<'t>] {
        &self.tokens[self.node.head..self.node.range.end]
    }

    pub fn whole(self) -> &'p [Token<'t>] {
        &self.tokens[self.node.range.clone()]
    }

    pub fn first(self) -> &'p Token<'t> {
        &self.tokens[self.node.head]
    }

    pub fn place(self) -> Place {
        self.first().place
    }

    pub fn origin(self) -> Origin {
        (self.file, self.node.head)
    }

    pub fn children(self) -> impl Iterator<Item = Site<'p, 't>> {
        self.node.children.iter().map(move |node| Site { node, ..self })
    }

    /// This node and all that are inside it.
    pub fn descendants(self) -> impl Iterator<Item = Site<'p, 't>> {
        self.node.descendants().into_iter().map(move |node| Site { node, ..self })
    }

    /// Whether the node is a module item with no other items inside it.
    pub fn is_leaf_item(self) -> bool {
        !matches!(self.node.kind, Kind::Unit { .. } | Kind::Block | Kind::Region | Kind::Choice | Kind::Loop)
    }

    /// The leaf items of a module, in all its generate blocks.
    pub fn items(self) -> Vec<Site<'p, 't>> {
        self.children().flat_map(|it| if it.is_leaf_item() { vec![it] } else { it.items() }).collect()
    }

    pub fn unit_name(self) -> Option<&'p str> {
        let Kind::Unit { name } = self.node.kind else { return None };
        Some(self.tokens.get(name)?.text.trim_start_matches('\\'))
    }

    /// The index of the word that closes a module or a subroutine.
    pub fn closing_word(self) -> Option<usize> {
        self.node
            .range
            .clone()
            .rev()
            .take(3)
            .find(|&at| !self.tokens[at].is_name() && self.tokens[at].text.starts_with("end"))
    }

    /// The index of the name that a subroutine, or its import from C, declares.
    pub fn subroutine_name(self) -> Option<usize> {
        let is_name = |pair: &[Token]| pair[0].is_name() && pair[1].is_any(&["(", ";"]);
        Some(self.node.head + self.own().windows(2).position(is_name)?)
    }

    /// The tokens between the brackets of a module's list of ports.
    pub fn port_list(self) -> Option<Range<usize>> {
        let Kind::Unit { name } = self.node.kind else { return None };
        let (tokens, mut at) = (self.tokens, name + 1);
        while tokens.get(at)?.is("import") {
            at += tokens[at..].iter().position(|token| token.is(";"))? + 1;
        }
        if tokens[at].is("#") {
            at = closing(tokens, at + 1)? + 1;
        }
        inside(tokens, at)
    }

    /// The parts of a statement that commas separate, without the closing `;`.
    pub fn declarators(self) -> Vec<Range<usize>> {
        parts(self.tokens, self.node.head..self.node.range.end - 1, ",")
    }
}

/// The tokens between the round bracket at `open` and its match.
pub fn inside(tokens: &[Token], open: usize) -> Option<Range<usize>> {
    tokens.get(open).filter(|token| token.is("("))?;
    Some(open + 1..closing(tokens, open)?)
}

/// The indices of the tokens in a range that are outside all brackets. The outermost brackets count as outside.
pub fn outside<'a>(tokens: &'a [Token], range: Range<usize>) -> impl Iterator<Item = usize> + 'a {
    let mut depth = 0;
    range.filter(move |&at| {
        depth += tokens[at].nesting();
        depth <= tokens[at].nesting().max(0)
    })
}

/// The stretches of a range between separators that are outside all brackets.
pub fn parts(tokens: &[Token], range: Range<usize>, separator: &str) -> Vec<Range<usize>> {
    let ends = outside(tokens, range.clone()).filter(|&at| tokens[at].is(separator)).chain([range.end]);
    let mut start = range.start;
    ends.map(|end| std::mem::replace(&mut start, end + 1)..end).collect()
}

/// The index of the name that one part of a declaration declares.
pub fn declared_name(tokens: &[Token], part: Range<usize>) -> Option<usize> {
    outside(tokens, part).take_while(|&at| !tokens[at].is("=")).filter(|&at| tokens[at].is_name()).last()
}

/// Where the variable starts that ends before `end`, with its path and its selects, as in `lane[2].u.words[i]`.
pub fn variable_start(tokens: &[Token], mut end: usize) -> Option<usize> {
    loop {
        let last = end.checked_sub(1)?;
        if tokens[last].is("]") {
            let mut depth = 0;
            end = (0..end).rev().find(|&at| {
                depth += tokens[at].nesting();
                depth == 0
            })?;
        } else if !tokens[last].is_name() {
            return None;
        } else if last > 1 && tokens[last - 1].is_any(&[".", "::"]) {
            end = last - 1;
        } else {
            return Some(last);
        }
    }
}
