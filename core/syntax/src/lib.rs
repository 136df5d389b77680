//! Parses statements and expressions with `sv-parser`, and gives them as nodes of the index of the sources.
//!
//! `sv-parser` is slow, takes exponential time on nested brackets, and gives up on a whole file for one fault. So it
//! gets one small piece at a time: a statement without the statements in it, or an expression without those in its
//! brackets. Names and numbers are all spelt alike, and pieces that then have the same text are parsed once.

mod expression;
mod grammar;
mod statement;
mod words;

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use cairn_model::syntax::Kind;
use cairn_sva::token::Token;

pub use expression::precedence;
use grammar::Phrase;
use words::{Word, Words};

/// A piece is not parsed if it has more words, in all or with no comma or statement between them.
const MOST_WORDS: usize = 20_000;
const LONGEST_RUN: usize = 1000;

/// A node of the index that has its tokens, and no place in a file yet.
#[derive(Clone, Debug)]
pub struct Draft {
    pub kind: Kind,
    pub text: String,
    pub tokens: Range<usize>,
    pub children: Vec<Draft>,
}

/// What a piece is.
#[derive(Clone, Copy)]
pub enum Piece<'p> {
    /// An item of a module.
    Item,
    /// A statement, a declaration in a block, or a generate construct.
    Statement,
    /// A unit or a subroutine without its items. It has the keyword that ends it, unless that is given here.
    Header(&'p str),
}

#[derive(Default)]
pub struct Parser {
    /// What `sv-parser` made of each text.
    known: HashMap<String, Option<Rc<Phrase>>>,
}

impl Parser {
    /// The outermost nodes of a piece, or `None` if it cannot be parsed. `inner` are the statements in it, which are
    /// taken if it can.
    pub fn parse(
        &mut self,
        piece: Piece,
        tokens: &[Token],
        range: Range<usize>,
        inner: &mut Vec<Draft>,
    ) -> Option<Vec<Draft>> {
        let statements: Vec<Range<usize>> = inner.iter().map(|it| it.tokens.clone()).collect();
        let words = self.fold_brackets(tokens, words::split(tokens, range, &statements));
        let phrase = match piece {
            Piece::Item => self.phrase("module a(a);", &words, "endmodule"),
            // After a statement, an assignment cannot be taken for a declaration.
            Piece::Statement => self
                .phrase("task a; ;", &words, "endtask")
                .or_else(|| self.phrase("task a;", &words, "endtask")),
            Piece::Header(end) => self.phrase("", &words, end),
        }?;
        let mut words = Words { tokens, words };
        let holes = words.words.iter_mut().filter(|word| word.spelling == words::STATEMENT);
        holes.zip(inner.drain(..)).for_each(|(word, statement)| word.hole = Some(statement));
        Some(words.drafts(&phrase.children))
    }

    /// Puts one word in the place of each expression that stands in brackets.
    fn fold_brackets(&mut self, tokens: &[Token], words: Vec<Word>) -> Vec<Word> {
        // Each open bracket has the start of its last part, and the number of `?` there that lack their `:`.
        let (mut folded, mut open) = (Vec::<Word>::new(), Vec::<(usize, u32)>::new());
        for word in words {
            if let Some((start, questions)) = open.last_mut() {
                match &*word.spelling {
                    "?" => *questions += 1,
                    ":" if *questions > 0 => *questions -= 1,
                    "," | ":" | "+:" | "-:" | ")" | "]" | "}" => {
                        let part = folded.split_off(*start);
                        folded.extend(self.fold(tokens, part));
                        *start = folded.len() + 1;
                    }
                    _ => {}
                }
            }
            match word.nesting() {
                1 => open.push((folded.len() + 1, 0)),
                -1 => drop(open.pop()),
                _ => {}
            }
            folded.push(word);
        }
        folded
    }

    /// One word for some words if they are an expression, and otherwise those words.
    fn fold(&mut self, tokens: &[Token], words: Vec<Word>) -> Vec<Word> {
        let is_no_expression = |word: &Word| [";", "=", "posedge", "negedge"].contains(&&*word.spelling);
        if words.len() < 2 || words[0].spelling == "." || words.iter().any(is_no_expression) {
            return words;
        }
        let Some(phrase) = self.phrase("task a; return", &words, "; endtask") else { return words };
        let range = words[0].tokens.start..words[words.len() - 1].tokens.end;
        let hole = Words { tokens, words }.drafts(&phrase.children).pop();
        vec![Word { tokens: range, spelling: words::NAME.into(), hole }]
    }

    fn phrase(&mut self, before: &str, words: &[Word], after: &str) -> Option<Rc<Phrase>> {
        let mut runs = words.split(|word| [",", ";", words::STATEMENT].contains(&&*word.spelling));
        let is_long = words.len() > MOST_WORDS || runs.any(|run| run.len() > LONGEST_RUN);
        if is_long || words.iter().any(|word| word.spelling.starts_with('`')) {
            return None;
        }
        let (mut text, mut starts) = (before.to_string(), Vec::new());
        for word in words {
            text.extend((!word.clings_to(&text)).then_some(' '));
            starts.push(text.len());
            text += &word.spelling;
        }
        starts.push(text.len());
        let parse = |text: &String| grammar::parse(text, &starts).map(Rc::new);
        self.known.entry(format!("{text} {after}")).or_insert_with_key(parse).clone()
    }
}
