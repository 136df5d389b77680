//! Tokens and edits to text. A token keeps its column where it can, so that slang's carets stay true.

use std::ops::Range;

use cairn_sva::token::{Gap, Place, Token};

use super::indices::InModule;
use super::skeleton::Node;
use super::{Origin, Program, Texts};

/// The last column that a token keeps. Further right, it is not worth the spaces.
const LAST_COLUMN: usize = 240;

#[derive(Clone, Copy, PartialEq)]
pub struct Line {
    /// Where the line of the source begins.
    pub start: Place,
    /// A token of the innermost statement or item that the line belongs to. Each of those starts a line.
    pub origin: Origin,
    pub hook: Option<usize>,
}

/// New tokens, and the hook that their lines belong to.
pub type Piece<'t> = (Vec<Token<'t>>, Option<usize>);

pub struct Edit<'t> {
    /// The tokens that the edit replaces.
    pub range: Range<usize>,
    pub side: Side,
    pub pieces: Vec<Piece<'t>>,
}

/// The order of edits at one place.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Side {
    First,
    After,
    Before,
    Instead,
}

/// Prints the tokens with the edits. `indices` has the tokens of each module whose indices are rewritten.
pub fn print(
    program: &Program,
    file: usize,
    mut edits: Vec<Edit>,
    indices: &[(Range<usize>, &InModule)],
) -> (String, Vec<Line>) {
    let (texts, tokens) = (program.texts, &program.files[file].tokens);
    let nodes = program.files[file].items.iter().flat_map(Node::descendants);
    let borders = nodes.flat_map(|node| [node.range.start, node.range.end]);
    edits.extend(borders.map(|at| Edit { range: at..at, side: Side::After, pieces: Vec::new() }));
    edits.sort_by_key(|edit| (edit.range.start, edit.side));
    let mut printer = Printer { texts, text: String::new(), lines: Vec::new(), line_start: 0 };
    let mut run = |at: usize, tokens: &[Token], hook| match indices.iter().find(|it| it.0.contains(&at)) {
        Some((_, module)) => printer.run(&module.rewrite(tokens), (file, at), hook),
        None => printer.run(tokens, (file, at), hook),
    };
    let mut at = 0;
    for Edit { range, pieces, .. } in &edits {
        run(at, &tokens[at..range.start.max(at)], None);
        pieces.iter().for_each(|(tokens, hook)| run(range.start, tokens, *hook));
        at = at.max(range.end);
    }
    run(at, &tokens[at..], None);
    (printer.text + "\n", printer.lines)
}

struct Printer<'p> {
    texts: &'p Texts,
    text: String,
    lines: Vec<Line>,
    line_start: usize,
}

impl Printer<'_> {
    fn run(&mut self, tokens: &[Token], origin: Origin, hook: Option<usize>) {
        for (at, token) in tokens.iter().enumerate() {
            let is_apart = at == 0 || token.gap > Gap::None || tokens[at - 1].text.starts_with('\\');
            let line = Line { start: self.texts.line(token.place).1, origin, hook };
            let column = (token.place.offset - line.start.offset) as usize;
            let is_placed = column <= LAST_COLUMN && self.texts.from(token.place).starts_with(&*token.text);
            let is_late = is_placed && is_apart && self.text.len() - self.line_start >= column;
            if is_apart && (self.lines.last() != Some(&line) || is_late) {
                self.text.extend(self.lines.first().map(|_| '\n'));
                self.line_start = self.text.len();
                self.lines.push(line);
            }
            let cursor = self.text.len() - self.line_start;
            let spaces = if is_placed { column.saturating_sub(cursor) } else { 1 };
            self.text.extend(std::iter::repeat_n(' ', if is_apart { spaces } else { 0 }));
            self.text += &token.text;
            self.lines.extend(token.text.matches('\n').map(|_| line));
        }
    }
}
