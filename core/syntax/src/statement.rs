//! Turns the phrases of statements and declarations into nodes.

use cairn_model::syntax::Kind;

use crate::Draft;
use crate::grammar::{Phrase, Tag};
use crate::words::Words;

impl Words<'_> {
    pub fn drafts(&mut self, phrases: &[Phrase]) -> Vec<Draft> {
        let mut drafts = Vec::new();
        for phrase in phrases {
            let first = phrase.words.start;
            match phrase.tag {
                Tag::Node(kind) => drafts.push(self.node(kind, phrase)),
                Tag::Operation | Tag::Operand => drafts.push(self.expression(phrase)),
                Tag::DataType | Tag::Whole => drafts.extend(self.drafts(&phrase.children)),
                Tag::Break => drafts.extend(self.words[first].hole.take()),
                Tag::Subroutine => {
                    drafts.push(self.draft(Kind::Subroutine, &self.text(first), first..first + 1, Vec::new()))
                }
                Tag::Declared | Tag::Delay => {}
            }
        }
        drafts
    }

    fn node(&mut self, kind: Kind, phrase: &Phrase) -> Draft {
        let (words, first) = (phrase.words.clone(), phrase.words.start);
        let mut children = match kind {
            Kind::Declaration | Kind::Parameter => self.declarators(phrase),
            _ => self.drafts(&phrase.children),
        };
        let keyword = |among: &[&str]| {
            words
                .clone()
                .take(2)
                .map(|at| self.text(at))
                .find(|it| among.contains(&&**it))
                .unwrap_or_default()
        };
        let text = match kind {
            Kind::If => return self.conditional(phrase, children),
            Kind::Parameter if self.spelling(first) == "localparam" => self.text(first),
            Kind::Parameter => "parameter".into(),
            Kind::Declaration => keyword(&["input", "output", "inout", "ref", "typedef", "genvar"]),
            Kind::Event => keyword(&["posedge", "negedge", "edge"]),
            Kind::Case => keyword(&["case", "casez", "casex"]),
            Kind::Branch => keyword(&["default"]),
            Kind::Override | Kind::Connection if self.spelling(first) == "." => self.text(first + 1),
            Kind::Override | Kind::Connection | Kind::Range | Kind::Bind => String::new(),
            Kind::Assignment => {
                let target = phrase.children.first().map_or(0..0, |it| it.words.clone());
                self.text(if target.start > first { first } else { target.end })
            }
            _ => self.text(first),
        };
        if kind == Kind::Connection && words.len() == 2 && !["", "*"].contains(&&*text) {
            children.push(self.draft(Kind::Name, &text, first + 1..first + 2, Vec::new()));
        }
        self.draft(kind, &text, words, children)
    }

    /// The children of a declaration. The ranges and the value after a name are its declarator's.
    fn declarators(&mut self, phrase: &Phrase) -> Vec<Draft> {
        let mut drafts: Vec<Draft> = Vec::new();
        for child in &phrase.children {
            if child.tag == Tag::Declared {
                let name = self.text(child.words.start);
                let name = name.split('[').next().unwrap_or_default();
                drafts.push(self.draft(Kind::Declarator, name, child.words.clone(), Vec::new()));
            }
            for part in self.drafts(std::slice::from_ref(child)) {
                match drafts.last_mut() {
                    Some(last) if last.kind == Kind::Declarator && part.kind != Kind::Parameter => {
                        last.tokens.end = part.tokens.end;
                        last.children.push(part);
                    }
                    _ => drafts.push(part),
                }
            }
        }
        drafts
    }

    /// An `if`, from its conditions and statements in turn. Each `else if` is an `if` of its own.
    fn conditional(&self, phrase: &Phrase, mut parts: Vec<Draft>) -> Draft {
        let mut starts: Vec<usize> = phrase.words.clone().filter(|&at| self.spelling(at) == "if").collect();
        let mut otherwise = if parts.len() > 2 * starts.len() { parts.pop() } else { None };
        while let Some(start) = starts.pop().filter(|_| !starts.is_empty()) {
            let mut own = parts.split_off(parts.len().saturating_sub(2));
            own.extend(otherwise);
            otherwise = Some(self.draft(Kind::If, "", start..phrase.words.end, own));
        }
        parts.extend(otherwise);
        self.draft(Kind::If, "", phrase.words.clone(), parts)
    }
}
