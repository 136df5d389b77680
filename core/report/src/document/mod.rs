//! The document tree. It holds text as it was given, and only its renderers escape it.

pub mod html;
mod markdown;
mod terminal;
#[cfg(test)]
mod tests;
mod text;

pub use text::{Inline, MOST_NAMES, Text, code, codes, command, join, optional, shell_words};
pub(crate) use text::{row, text};

#[derive(Default)]
pub struct Document {
    pub blocks: Vec<Block>,
}

pub enum Block {
    /// A level from 1, and a title.
    Heading(usize, Text),
    Paragraph(Text),
    List(Vec<Text>),
    NumberedList(Vec<Text>),
    Table(Vec<Column>, Vec<Vec<Text>>),
    /// A unified diff, whose lines and spaces stay.
    Diff(String),
}

/// The lines of a diff, without control characters other than tabs.
fn diff_lines(diff: &str) -> impl Iterator<Item = String> {
    diff.lines().map(|line| line.replace(|c: char| c.is_control() && c != '\t', " "))
}

/// A column's title, and its alignment and least width in a terminal.
pub enum Column {
    Left(&'static str, usize),
    Right(&'static str, usize),
}

impl Column {
    fn title(&self) -> Text {
        let (Column::Left(title, _) | Column::Right(title, _)) = self;
        title.into()
    }
}

impl From<&'static str> for Column {
    fn from(title: &'static str) -> Column {
        Column::Left(title, 0)
    }
}

impl Document {
    /// The document that `write` fills.
    pub fn build(write: impl FnOnce(&mut Document)) -> Document {
        let mut doc = Document::default();
        write(&mut doc);
        doc
    }

    pub fn heading(&mut self, level: usize, title: &str) {
        self.blocks.push(Block::Heading(level, title.into()));
    }

    pub fn paragraph(&mut self, text: impl Into<Text>) {
        self.paragraphs([text]);
    }

    pub fn paragraphs(&mut self, texts: impl IntoIterator<Item: Into<Text>>) {
        self.blocks.extend(texts.into_iter().map(|text| Block::Paragraph(text.into())));
    }

    /// Adds a list, unless it has no items.
    pub fn list(&mut self, items: impl IntoIterator<Item: Into<Text>>) {
        let items: Vec<Text> = items.into_iter().map(Into::into).collect();
        self.blocks.extend((!items.is_empty()).then_some(Block::List(items)));
    }

    /// Adds a table, unless it has no rows. Returns whether it did.
    pub fn table<const N: usize>(
        &mut self,
        columns: [impl Into<Column>; N],
        rows: impl IntoIterator<Item = [Text; N]>,
    ) -> bool {
        let rows: Vec<_> = rows.into_iter().map(Vec::from).collect();
        let has_rows = !rows.is_empty();
        self.blocks.extend(has_rows.then(|| Block::Table(columns.map(Into::into).into(), rows)));
        has_rows
    }
}
