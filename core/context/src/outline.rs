//! Finds the lines of a source that drive a signal, and those that a reader needs around them.
//!
//! The outline goes by tokens and indentation, and parses nothing. A wrong guess shows a line too many or too few.

use std::collections::{BTreeMap, BTreeSet};

use cairn_sva::token::tokens;

/// How far a statement and a comment are followed.
const STATEMENT_LINES: usize = 10;
const COMMENT_LINES: usize = 6;

const UNITS: [&str; 5] = ["module", "interface", "checker", "program", "package"];
const ASSIGNING: [&str; 9] = ["=", "<=", "+=", "-=", "|=", "&=", "^=", "++", "--"];
/// A line that starts with one of these words is whole, whatever it ends in.
const ALONE: [&str; 12] = [
    "input",
    "output",
    "inout",
    "parameter",
    ".",
    "module",
    "case",
    "casez",
    "casex",
    "unique",
    "priority",
    "generate",
];

/// The modules, assignments and tokens of one source file. Lines count from 0.
pub struct Outline {
    lines: Vec<Line>,
    /// The first line of each module and the like.
    units: Vec<usize>,
    assignments: BTreeMap<String, Vec<usize>>,
}

struct Line {
    indent: usize,
    /// The line's tokens, without comments.
    words: Vec<String>,
    has_text: bool,
}

impl Line {
    fn starts(&self, with: &[&str]) -> bool {
        self.words.first().is_some_and(|word| with.contains(&word.as_str()))
    }

    fn has(&self, word: &str) -> bool {
        self.words.iter().any(|own| own == word)
    }

    fn is_directive(&self) -> bool {
        self.words.first().is_some_and(|word| word.starts_with('`'))
    }

    fn ends_statement(&self) -> bool {
        let Some(last) = self.words.last() else { return !self.has_text };
        let is_whole_directive = self.is_directive() && (last == ")" || !self.has("("));
        last == ";"
            || last.starts_with("end")
            || self.has("begin")
            || self.starts(&ALONE)
            || is_whole_directive
    }
}

impl Outline {
    pub fn new(text: &str) -> Outline {
        let width = |c| if c == '\t' { 8 } else { 1 };
        let line = |text: &str| Line {
            indent: text.chars().take_while(|c| c.is_whitespace()).map(width).sum(),
            words: Vec::new(),
            has_text: text.contains(char::is_alphanumeric),
        };
        let starts: Vec<usize> = text.match_indices('\n').map(|(at, _)| at + 1).collect();
        let lines = text.split('\n').map(line).collect();
        let mut this = Outline { lines, units: Vec::new(), assignments: BTreeMap::new() };
        // The names since the statement began, until it is known to be an assignment.
        let (mut names, mut depth) = (Some(Vec::new()), 0usize);
        for token in tokens(text, 0) {
            let number = starts.partition_point(|&start| start <= token.place.offset as usize);
            match &*token.text {
                word if UNITS.contains(&word) && this.lines[number].words.is_empty() => {
                    this.units.push(number);
                    depth = 0;
                }
                "(" | "[" => depth += 1,
                ")" | "]" => depth = depth.saturating_sub(1),
                _ if depth > 0 => {}
                ";" | "begin" | "end" | "else" => names = Some(Vec::new()),
                ":" => names.iter_mut().for_each(Vec::clear),
                word if ASSIGNING.contains(&word) => {
                    for name in names.take().into_iter().flatten() {
                        this.assignments.entry(name).or_default().push(number);
                    }
                }
                word => names.iter_mut().for_each(|names| names.push(word.to_string())),
            }
            this.lines[number].words.push(token.text.into());
        }
        this
    }

    /// The number of the module or the like that a line is in.
    pub fn unit(&self, line: usize) -> usize {
        self.units.partition_point(|&first| first <= line)
    }

    /// The lines that assign a variable, in the module of its declaration.
    pub fn assignments(&self, name: &str, declared: usize) -> impl Iterator<Item = usize> {
        let all = self.assignments.get(name).into_iter().flatten().copied();
        all.filter(move |&it| self.unit(it) == self.unit(declared))
    }

    /// The words of a line, except fields and those of a module's first line.
    pub fn words(&self, line: usize) -> impl Iterator<Item = &str> {
        let words = if self.lines[line].starts(&UNITS) { &[][..] } else { &self.lines[line].words };
        (0..words.len()).filter(|&at| at == 0 || words[at - 1] != ".").map(|at| words[at].as_str())
    }

    /// A line's statement, the conditions that it is under and its module's first line, with their comments.
    pub fn around(&self, line: usize) -> BTreeSet<usize> {
        let mut found = BTreeSet::new();
        if line >= self.lines.len() {
            return found;
        }
        let unit = self.units.iter().rfind(|&&first| first <= line).copied();
        found.extend(unit.into_iter().flat_map(|unit| self.comment(unit)..=unit));
        let mut inner = self.statement(line, &mut found);
        for number in (unit.map_or(0, |unit| unit + 1)..inner).rev() {
            let (it, own) = (&self.lines[number], &self.lines[inner]);
            // An `else` means nothing without the conditions before it.
            let is_earlier_branch = own.has("else") && it.indent == own.indent && it.has("if");
            let is_code = !it.words.is_empty() && !it.is_directive() && !it.starts(&[")"]);
            if number < inner && is_code && (it.indent < own.indent || is_earlier_branch) {
                inner = self.statement(number, &mut found);
            }
        }
        found
    }

    /// Adds the statement at `line` and its comment to `found`. Gives the statement's first line.
    fn statement(&self, line: usize, found: &mut BTreeSet<usize>) -> usize {
        let is_open = |number: &usize| !self.lines[*number].ends_statement();
        let first = (0..line).rev().take(STATEMENT_LINES).take_while(is_open).last().unwrap_or(line);
        let first = (first..line).find(|&it| !self.lines[it].words.is_empty()).unwrap_or(line);
        let more = (line..self.lines.len() - 1).take(STATEMENT_LINES).take_while(is_open).count();
        found.extend(self.comment(first)..=line + more);
        first
    }

    /// The first line of the comment above `line`, or else `line` itself.
    fn comment(&self, line: usize) -> usize {
        // A comment that is indented further goes on from the end of an earlier line.
        let is_comment = |&number: &usize| {
            let it = &self.lines[number];
            it.words.is_empty() && it.has_text && it.indent <= self.lines[line].indent + 1
        };
        (0..line).rev().take(COMMENT_LINES).take_while(is_comment).last().unwrap_or(line)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SOURCE: &str = "\
// A unit.
module a (
  input x
);
  always_comb begin
    other = 0;
    unique case (state)
      IDLE: other = n <= 1;
      BUSY: begin
        if (x &&
            y) begin
          other = 1;
        end else begin
          // Count on.
          {m[n], n} = n +
              1;
        end
      end
    endcase
  end
endmodule
module b; assign n = 0; endmodule
";

    #[test]
    fn an_assignment_comes_with_its_conditions_and_comments_and_no_more() {
        for text in [SOURCE.into(), SOURCE.replace('\n', "\r\n").replace("  ", "\t")] {
            let outline = Outline::new(&text);
            assert_eq!(outline.assignments("n", 2).collect::<Vec<_>>(), [14]);
            assert_eq!(Vec::from_iter(outline.around(14)), [0, 1, 4, 6, 8, 9, 10, 12, 13, 14, 15]);
            assert!(outline.around(99).is_empty());
        }
    }
}
