//! Finds the text of an operation in the index of the sources.

mod selects;
mod statements;

use cairn_sdk::exchange::SourceLine;
use cairn_sdk::explainer::Source;
use cairn_sdk::model::code::{Operation, Operator, Place, Position, bare_name};
use cairn_sdk::model::symbols::{Location, Symbols};
use cairn_sdk::model::syntax::{Item, Kind};
use cairn_sdk::model::{BinaryOp, UnaryOp};
use rustc_hash::{FxHashMap, FxHashSet};

use statements::Assigning;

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

/// A line, and the statement or the expression there if the index has it.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Text {
    pub line: Option<Line>,
    pub item: Option<Item<'static>>,
}

impl Text {
    fn of(file: &'static str, item: Item<'static>) -> Text {
        Text { line: Some(Line { file, number: item.first_line }), item: Some(item) }
    }
}

pub struct Sources {
    symbols: &'static Symbols,
    /// Each file's text, and the offsets of its lines.
    files: FxHashMap<&'static str, (&'static str, Vec<u32>)>,
    /// The assignments by each name in their targets, and the instances by their names.
    assignments: FxHashMap<&'static str, Vec<Assigning>>,
    instances: FxHashMap<&'static str, Vec<(&'static str, Item<'static>)>>,
    /// The names that signals have in their own scopes, and the full names of the output ports.
    signals: FxHashSet<&'static str>,
    outputs: FxHashSet<&'static str>,
}

/// The instance or the block that a name is declared in: `dut.slot[2]` for `dut.slot[2].count`.
pub fn scope_of(name: &str) -> &str {
    name.rsplit_once('.').map_or("", |(scope, _)| scope)
}

impl Sources {
    pub fn new(symbols: &'static Symbols, sources: &'static [Source]) -> Sources {
        let file = |source: &'static Source| {
            let starts = source.text.match_indices('\n').map(|(at, _)| at as u32 + 1);
            (source.path.as_str(), (source.text.as_str(), [0].into_iter().chain(starts).collect()))
        };
        let mut this = Sources {
            symbols,
            files: sources.iter().map(file).collect(),
            assignments: FxHashMap::default(),
            instances: FxHashMap::default(),
            signals: symbols.signals.keys().map(|name| bare_name(name)).collect(),
            outputs: symbols.code.outputs.iter().map(String::as_str).collect(),
        };
        for (file, tree) in &symbols.syntax.0 {
            tree.items().for_each(|item| this.index(file, item));
        }
        this
    }

    /// The text of an operation other than an assignment. An operator is on the line that has its sign.
    pub fn locate(&self, operation: &Operation) -> Text {
        let Some(at) = operation.at else { return Text::default() };
        let (file, item) = (self.file(at), self.item_at(at));
        let is_label =
            matches!(operation.operator, Operator::Binary(BinaryOp::Eq) | Operator::Unary(UnaryOp::RedOr));
        let Some(item) = item else { return Text { line: Some(Line { file, number: at.start.0 }), item } };
        let number = match item.kind {
            Kind::Binary => self.line_of_sign(file, item),
            Kind::Conditional => item.child(0).map(|condition| condition.last_line),
            // A choice at the start of a block is its asynchronous reset.
            Kind::Process => {
                return Text::of(file, item.descendants().find(|it| it.kind == Kind::If).unwrap_or(item));
            }
            _ if let Some(branch) = item.parent().filter(|it| it.kind == Kind::Branch)
                && is_label
                && item.is_statement() =>
            {
                return Text::of(file, branch);
            }
            _ => None,
        };
        Text { line: Some(Line { file, number: number.unwrap_or(item.first_line) }), item: Some(item) }
    }

    /// The line on which a text reads a variable, if that is not the text's own line.
    pub fn line_of_operand(&self, text: Text, variable: &str) -> Option<Line> {
        let (line, item) = (text.line?, text.item.filter(|it| it.first_line < it.last_line)?);
        let whole = if item.kind.is_expression() { item } else { item.value()? };
        let is_operator = |it: Item| matches!(it.kind, Kind::Unary | Kind::Binary | Kind::Conditional);
        let is_own = |name: &Item| !name.ancestors().take_while(|it| *it != item).any(is_operator);
        let names =
            whole.descendants().filter(|it| it.text == bare_name(variable) && it.kind.is_expression());
        let lines: Vec<_> = names.filter(is_own).map(|name| name.last_line).collect();
        lines.first().filter(|_| !lines.contains(&line.number)).map(|&number| Line { number, ..line })
    }

    /// How many names come before a name on a line.
    pub fn position(&self, line: Line, name: &str) -> Option<usize> {
        self.symbols.syntax.file(line.file).names_on(line.number).iter().position(|it| it.text == name)
    }

    fn file(&self, at: Place) -> &'static str {
        &self.symbols.code.files[at.file as usize]
    }

    fn offset(&self, file: &str, (line, column): Position) -> Option<u32> {
        Some(self.files.get(file)?.1.get(line.checked_sub(1)? as usize)? + column.saturating_sub(1))
    }

    /// The item that has just this place, or else the outermost that begins there.
    fn item_at(&self, at: Place) -> Option<Item<'static>> {
        let file = self.file(at);
        let (start, end) = (self.offset(file, at.start)?, self.offset(file, at.end)?);
        let items = self.symbols.syntax.file(file).items_on(at.start.0);
        let items: Vec<_> = items.filter(|it| it.start == start && it.kind != Kind::Branch).collect();
        let item = *items.iter().find(|it| it.end == end).or(items.first())?;
        std::iter::successors(Some(item), |it| it.child(0).filter(|_| it.kind == Kind::Parentheses)).last()
    }

    fn line_of_sign(&self, file: &str, operator: Item) -> Option<u32> {
        let (left, right) = (operator.child(0)?, operator.child(1)?);
        let between = self.files[file].0.get(left.end as usize..right.start as usize)?;
        let code = |line: &str| line.split("//").next().is_some_and(|code| code.contains(&operator.text));
        Some(left.last_line + between.lines().position(code)? as u32)
    }
}
