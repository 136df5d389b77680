//! What only the text of the sources says: on which lines a variable is assigned.

use std::collections::BTreeMap;

use cairn_sdk::exchange::SourceLine;
use cairn_sdk::explainer::Source;
use cairn_sdk::model::symbols::Location;
use cairn_sdk::sva::token::tokens;

const ASSIGNS: [&str; 15] =
    ["=", "<=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", ">>>=", "++", "--"];
/// The tokens after which a statement may begin.
const OPENERS: [&str; 7] = [";", "begin", "end", "else", "endcase", ")", ":"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Line {
    pub file: &'static str,
    pub number: u32,
}

impl From<&'static Location> for Line {
    fn from(at: &'static Location) -> Line {
        Line { file: &at.file, number: at.line }
    }
}

impl From<Line> for SourceLine {
    fn from(line: Line) -> SourceLine {
        SourceLine { file: line.file.into(), line: line.number }
    }
}

pub struct Text(BTreeMap<&'static str, File>);

struct File {
    lines: Vec<&'static str>,
    /// The lines that assign each variable, by its name, with one entry for each statement.
    assignments: BTreeMap<String, Vec<u32>>,
}

impl Text {
    pub fn new(sources: &'static [Source]) -> Text {
        let file =
            |text: &'static str| File { lines: text.lines().collect(), assignments: assignments(text) };
        Text(sources.iter().map(|source| (source.path.as_str(), file(&source.text))).collect())
    }

    /// The lines of a file that assign a variable, in ascending order.
    pub fn assignments(&self, file: &str, variable: &str) -> &[u32] {
        self.0.get(file).and_then(|file| file.assignments.get(variable)).map_or(&[], Vec::as_slice)
    }

    pub fn assigns(&self, line: Line, variable: &str) -> bool {
        self.assignments(line.file, variable).contains(&line.number)
    }

    /// The line that makes a variable a mere copy of another, if nothing else assigns it, and that other.
    pub fn copy(&self, file: &'static str, variable: &str) -> Option<(Line, String)> {
        let &[number] = self.assignments(file, variable) else { return None };
        let words: Vec<_> = tokens(self.0[file].lines[number as usize - 1], 0).map(|it| it.text).collect();
        let statement = words.windows(4).find(|it| it[0] == variable && it[1] == "=" && it[3] == ";")?;
        Some((Line { file, number }, statement[2].to_string()))
    }

    /// How many tokens come before a word on a line, and whether a bracket follows it.
    pub fn find(&self, line: Line, word: &str) -> Option<(usize, bool)> {
        let text = self.0.get(line.file)?.lines.get(line.number.checked_sub(1)? as usize)?;
        let mut tokens = tokens(text, 0);
        let position = tokens.position(|token| token.text.trim_start_matches('\\') == word)?;
        Some((position, tokens.next().is_some_and(|token| token.text == "[")))
    }
}

/// Finds the lines that assign each variable: a word outside brackets before a statement's first `=` or `<=`.
fn assignments(text: &str) -> BTreeMap<String, Vec<u32>> {
    let mut found: BTreeMap<String, Vec<u32>> = BTreeMap::new();
    let (mut targets, mut depth, mut is_value) = (Vec::new(), 0u32, false);
    let (mut line, mut counted) = (1, 0);
    for token in tokens(text, 0) {
        let offset = token.place.offset as usize;
        (line, counted) = (line + text[counted..offset].matches('\n').count() as u32, offset);
        match &*token.text {
            "(" | "[" => depth += 1,
            ")" | "]" => depth = depth.saturating_sub(1),
            _ => {}
        }
        match &*token.text {
            _ if depth > 0 => {}
            word if is_value => is_value = word != ";",
            word if OPENERS.contains(&word) => targets.clear(),
            word if ASSIGNS.contains(&word) => {
                targets.drain(..).for_each(|(name, line)| found.entry(name).or_default().push(line));
                is_value = true;
            }
            word => targets.push((word.trim_start_matches('\\').to_string(), line)),
        }
    }
    found
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_comparison_or_an_index_is_no_target() {
        let found = super::assignments(
            "if (a <= b) q[i] <= a <= b; else {q, r} <= 0; // q = 1;\r\ncase (s)\n  A: r = s ? q : b;\nendcase i++;",
        );
        let lines = |name: &str| found.get(name).cloned().unwrap_or_default();
        assert_eq!(["q", "r", "i", "a", "A"].map(lines), [vec![1, 1], vec![1, 3], vec![4], vec![], vec![]]);
    }
}
