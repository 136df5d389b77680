//! Turns the phrases of expressions into nodes, with the precedence of IEEE 1800, table 11-2.

use std::collections::VecDeque;
use std::ops::Range;

use cairn_model::syntax::Kind;

use crate::Draft;
use crate::grammar::{Phrase, Tag};
use crate::words::{LITERAL, NAME, Words};

/// A part of an expression as it is written.
enum Part {
    Operand(Draft),
    /// An operator, with its first token.
    Operator(String, usize),
}

impl Words<'_> {
    pub fn expression(&mut self, phrase: &Phrase) -> Draft {
        if phrase.tag == Tag::Operand {
            return self.operand(phrase);
        }
        let mut operands = Vec::new();
        outermost(phrase, &phrase.words, &|it| it.tag != Tag::Operation, &mut operands);
        let (mut parts, mut at) = (VecDeque::new(), phrase.words.start);
        while at < phrase.words.end {
            let found = operands.binary_search_by_key(&at, |it| it.words.start).ok().map(|it| operands[it]);
            if let Some(operand) = found {
                parts.extend(self.drafts(std::slice::from_ref(operand)).into_iter().map(Part::Operand));
                at = operand.words.end;
            } else if self.words[at].nesting() > 0 {
                let (set, members) = self.bracket(phrase, at);
                parts.push_back(Part::Operand(self.draft(Kind::Expression, "", set.clone(), members)));
                at = set.end;
            } else {
                parts.push_back(Part::Operator(self.text(at), self.words[at].tokens.start));
                at += 1;
            }
        }
        let whole = associate(&mut parts, 0).filter(|_| parts.is_empty());
        whole.unwrap_or_else(|| self.draft(Kind::Expression, "", phrase.words.clone(), Vec::new()))
    }

    /// A name, literal or bracket, with the selects, fields and arguments that follow it.
    fn operand(&mut self, phrase: &Phrase) -> Draft {
        let first = phrase.words.start;
        let (mut draft, mut at) = self.head(phrase);
        while at < phrase.words.end {
            let is_marked = self.spelling(at) == "'" && at + 1 < phrase.words.end;
            let open = at + usize::from(is_marked);
            let (kind, text, children, end) = if self.words[open].nesting() > 0 {
                let (bracket, mut inner) = self.bracket(phrase, open);
                let (kind, text) = match (is_marked, self.spelling(open)) {
                    (true, "(") => (Kind::Cast, String::new()),
                    (false, "(") => (Kind::Call, draft.text),
                    (false, "[") => {
                        let colon = inner.get(1).map(|second| &self.tokens[second.tokens.start - 1]);
                        inner.insert(0, draft);
                        (Kind::Select, colon.map(|it| it.text.to_string()).unwrap_or_default())
                    }
                    _ => (Kind::Expression, String::new()),
                };
                (kind, text, inner, bracket.end)
            } else if self.spelling(at) == "." {
                (Kind::Field, self.text(at + 1), vec![draft], at + 2)
            } else if self.spelling(at) == "::" {
                (Kind::Name, format!("{}::{}", draft.text, self.text(at + 1)), Vec::new(), at + 2)
            } else {
                (Kind::Expression, String::new(), vec![draft], at + 1)
            };
            at = end.min(phrase.words.end);
            draft = self.draft(kind, &text, first..at, children);
        }
        draft
    }

    /// The beginning of an operand, and the word after that.
    fn head(&mut self, phrase: &Phrase) -> (Draft, usize) {
        let first = phrase.words.start;
        if let Some(hole) = self.words[first].hole.take() {
            return (hole, first + 1);
        }
        let kind = match self.spelling(first) {
            NAME => Kind::Name,
            LITERAL => Kind::Literal,
            "(" => Kind::Parentheses,
            "{" if !["<<", ">>"].contains(&self.spelling(first + 1)) => Kind::Concatenation,
            system if system.starts_with('$') => Kind::Call,
            _ => Kind::Expression,
        };
        let open = first + usize::from(self.spelling(first) == "'");
        if self.words.get(open).is_none_or(|word| word.nesting() <= 0) {
            return (self.draft(kind, &self.text(first), first..first + 1, Vec::new()), first + 1);
        }
        let (bracket, mut inner) = self.bracket(phrase, open);
        let count_ends = inner.first().map_or(0, |count| count.tokens.end);
        let copied = bracket.clone().find(|&at| self.words[at].tokens.start == count_ends);
        let draft = match copied.filter(|&at| kind == Kind::Concatenation && self.spelling(at) == "{") {
            Some(copied) => {
                let parts = inner.split_off(1);
                inner.push(self.draft(Kind::Concatenation, "", copied..bracket.end - 1, parts));
                self.draft(Kind::Replication, "", bracket.clone(), inner)
            }
            None => self.draft(kind, "", first..bracket.end, inner),
        };
        (draft, bracket.end)
    }

    /// The words of a pair of brackets in a phrase, and the expressions between them.
    fn bracket(&mut self, phrase: &Phrase, open: usize) -> (Range<usize>, Vec<Draft>) {
        let (words, mut inner) = (open..self.past_bracket(open), Vec::new());
        let is_expression = |it: &Phrase| matches!(it.tag, Tag::Operation | Tag::Operand);
        outermost(phrase, &(open + 1..words.end), &is_expression, &mut inner);
        (words, inner.into_iter().map(|it| self.expression(it)).collect())
    }
}

/// Finds the outermost phrases in a phrase that are wanted, and lie within some words.
fn outermost<'p>(
    phrase: &'p Phrase,
    words: &Range<usize>,
    is_wanted: &dyn Fn(&Phrase) -> bool,
    found: &mut Vec<&'p Phrase>,
) {
    for child in phrase.children.iter().filter(|it| it.words.end > words.start && it.words.start < words.end)
    {
        if is_wanted(child) && words.start <= child.words.start && child.words.end <= words.end {
            found.push(child);
        } else {
            outermost(child, words, is_wanted, found);
        }
    }
}

/// Takes the longest expression whose operators have at least some precedence.
fn associate(parts: &mut VecDeque<Part>, least: u8) -> Option<Draft> {
    let mut left = match parts.pop_front()? {
        Part::Operand(operand) => operand,
        Part::Operator(text, start) => {
            let operand = associate(parts, u8::MAX)?;
            Draft { kind: Kind::Unary, text, tokens: start..operand.tokens.end, children: vec![operand] }
        }
    };
    while let Some(Part::Operator(text, _)) = parts.front()
        && let Some(own) = precedence(text).filter(|&own| own >= least)
    {
        let (text, start, mut children) = (text.clone(), left.tokens.start, vec![left]);
        parts.pop_front();
        if text == "?" {
            children.push(associate(parts, 0)?);
            parts.pop_front().filter(|it| matches!(it, Part::Operator(colon, _) if colon == ":"))?;
        }
        let right = associate(parts, own + u8::from(!["?", "->", "<->"].contains(&&*text)))?;
        let tokens = start..right.tokens.end;
        let (kind, text, last) = match &*text {
            "?" => (Kind::Conditional, String::new(), vec![right]),
            "inside" => (Kind::Expression, text, right.children),
            _ => (Kind::Binary, text, vec![right]),
        };
        children.extend(last);
        left = Draft { kind, text, tokens, children };
    }
    Some(left)
}

/// How tightly an operator between two operands binds. `?` stands for the conditional operator.
pub fn precedence(operator: &str) -> Option<u8> {
    const LEVELS: [&str; 13] = [
        "-> <->",
        "?",
        "||",
        "&&",
        "|",
        "^ ~^ ^~",
        "&",
        "== != === !== ==? !=?",
        "< <= > >= inside",
        "<< >> <<< >>>",
        "+ -",
        "* / %",
        "**",
    ];
    (1..).zip(LEVELS).find(|(_, level)| level.split(' ').any(|it| it == operator)).map(|(own, _)| own)
}
