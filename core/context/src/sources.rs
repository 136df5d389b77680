//! The sources by line, and the lines that a reader needs around one. A file is split only when it is asked about.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use cairn_model::symbols::Location;
use cairn_model::syntax::{Item, Kind, Syntax, Tree};

use crate::Text;

/// How far a statement and a comment are followed.
const STATEMENT_LINES: u32 = 10;
const COMMENT_LINES: usize = 6;

/// A file's place among the sources, and a line from 0.
pub type Place = (usize, usize);

pub struct Sources<'t> {
    pub texts: &'t [Text],
    /// The sources are RTL. Otherwise each line stands alone.
    pub is_rtl: bool,
    syntax: &'t Syntax,
    places: BTreeMap<&'t str, usize>,
    lines: Vec<OnceCell<Vec<&'t str>>>,
    /// What each file assigns, by the variable's name.
    targets: Vec<OnceCell<BTreeMap<&'t str, Vec<Item<'t>>>>>,
}

impl<'t> Sources<'t> {
    pub fn new(texts: &'t [Text], syntax: &'t Syntax, is_rtl: bool) -> Sources<'t> {
        Sources {
            texts,
            is_rtl,
            syntax,
            places: texts.iter().enumerate().map(|(place, source)| (source.name.as_str(), place)).collect(),
            lines: texts.iter().map(|_| OnceCell::new()).collect(),
            targets: texts.iter().map(|_| OnceCell::new()).collect(),
        }
    }

    pub fn place(&self, at: &Location) -> Option<Place> {
        Some((*self.places.get(at.file.as_str())?, (at.line as usize).checked_sub(1)?))
    }

    pub fn lines(&self, file: usize) -> &[&'t str] {
        self.lines[file].get_or_init(|| self.texts[file].text.lines().collect())
    }

    /// Where a variable that is declared at this place is assigned.
    pub fn assignments(&self, name: &str, declared: Place) -> Vec<Place> {
        let targets = self.targets[declared.0].get_or_init(|| {
            let mut targets: BTreeMap<_, Vec<_>> = BTreeMap::new();
            for target in self.tree(declared.0).items().flat_map(Item::targets) {
                targets.entry(target.node().text.as_str()).or_default().push(target);
            }
            targets
        });
        let places =
            targets.get(name).into_iter().flatten().map(|it| (declared.0, it.first_line as usize - 1));
        places.filter(|&place| self.is_one_unit(place, declared)).collect()
    }

    /// Whether two places are in one module or the like.
    pub fn is_one_unit(&self, a: Place, b: Place) -> bool {
        let unit = |(file, line): Place| self.tree(file).unit_at(line as u32 + 1);
        self.is_rtl && a.0 == b.0 && unit(a) == unit(b)
    }

    pub fn is_in_function(&self, (file, line): Place) -> bool {
        self.tree(file).items_on(line as u32 + 1).any(|it| it.kind == Kind::Subroutine)
    }

    /// A line's statement, the conditions that it is under and its module's first line, with their comments.
    pub fn around(&self, (file, line): Place) -> BTreeSet<usize> {
        let mut found = BTreeSet::from_iter((line < self.lines(file).len()).then_some(line));
        let Some(statement) = self.tree(file).statement_at(line as u32 + 1) else { return found };
        let heads = statement.ancestors().chain([statement]).map(head);
        // An `else` means nothing without the line that has it.
        let branches = statement.ancestors().chain([statement]).filter_map(|it| {
            let parent =
                it.parent().filter(|parent| parent.kind == Kind::If && parent.child(2) == Some(it))?;
            let has_else = |line: &u32| self.line(file, *line).contains("else");
            (parent.child(1)?.last_line..=it.first_line).rfind(has_else).map(|line| line..=line)
        });
        for lines in heads.chain(branches) {
            let first = self.comment(file, *lines.start() as usize - 1);
            found.extend(first..*lines.end() as usize);
        }
        found
    }

    /// The names in a line's statement and in the conditions that it is under.
    pub fn words_around(&self, (file, line): Place) -> impl Iterator<Item = &'t str> {
        let line = line as u32 + 1;
        let mut read = Vec::new();
        for statement in self.tree(file).items_on(line).filter(|it| it.is_statement()) {
            let is_part = |it: &Item| !it.is_statement() && it.kind != Kind::Event;
            read.extend(statement.children().filter(is_part).flat_map(Item::descendants));
        }
        read.into_iter().filter(|it| it.kind == Kind::Name).map(|it| it.node().text.as_str())
    }

    fn tree(&self, file: usize) -> &'t Tree {
        self.syntax.file(&self.texts[file].name)
    }

    /// The text of a line that counts from 1.
    fn line(&self, file: usize, line: u32) -> &str {
        self.lines(file).get(line as usize - 1).copied().unwrap_or_default()
    }

    /// The first line of the comment above `line`, or else `line` itself.
    fn comment(&self, file: usize, line: usize) -> usize {
        let indent = |text: &str| text.len() - text.trim_start().len();
        // A comment that is indented further goes on from the end of an earlier line.
        let is_comment = |&number: &usize| {
            let text = self.line(file, number as u32 + 1);
            let has_code = self.tree(file).items_on(number as u32 + 1).any(|it| it.size == 0);
            ["//", "/*", "*"].iter().any(|start| text.trim_start().starts_with(start))
                && !has_code
                && text.contains(char::is_alphanumeric)
                && indent(text) <= indent(self.line(file, line as u32 + 1)) + 1
        };
        (0..line).rev().take(COMMENT_LINES).take_while(is_comment).last().unwrap_or(line)
    }
}

/// The lines of a statement up to the first statement in it.
fn head(statement: Item) -> RangeInclusive<u32> {
    let has_statements = statement.children().any(Item::is_statement);
    let parts = statement.children().take_while(|it| !it.is_statement()).map(|it| it.last_line);
    let last =
        if has_statements { parts.last().unwrap_or(statement.first_line) } else { statement.last_line };
    statement.first_line..=last.min(statement.first_line + STATEMENT_LINES)
}
