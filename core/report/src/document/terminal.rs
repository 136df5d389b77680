//! A document as lines for a terminal. Lists and tables are indented, and a table has no header.

use super::{Block, Column, Document, Inline, Text};

impl Document {
    pub fn terminal(&self) -> String {
        self.terminal_for(".")
    }

    /// The lines, with commands that name the hunt's folder.
    pub fn terminal_for(&self, folder: &str) -> String {
        let folder =
            if folder.is_empty() || folder.starts_with('-') { format!("./{folder}") } else { folder.into() };
        let word = shlex::try_quote(&folder).expect("a path has no NUL");
        self.blocks.iter().flat_map(|block| lines(block, &word)).map(|line| line + "\n").collect()
    }
}

fn lines(block: &Block, folder: &str) -> Vec<String> {
    let inlines = |text: &Text, indent| inlines(text, indent, folder);
    match block {
        Block::Heading(_, title) => vec![inlines(title, 0) + ":"],
        Block::Paragraph(text) => vec![inlines(text, 0)],
        Block::List(items) => items.iter().map(|item| format!("  {}", inlines(item, 4))).collect(),
        Block::NumberedList(items) => {
            (1..).zip(items).map(|(number, item)| format!("  {number}. {}", inlines(item, 5))).collect()
        }
        Block::Diff(diff) => super::diff_lines(diff).collect(),
        Block::Table(columns, rows) => {
            let mut lines = vec![String::new(); rows.len()];
            for (index, column) in columns.iter().enumerate() {
                let cells: Vec<String> = rows.iter().map(|row| inlines(&row[index], 2)).collect();
                let widest = cells.iter().map(|cell| cell.chars().count()).max().unwrap_or(0);
                for (line, cell) in lines.iter_mut().zip(cells) {
                    *line += &match *column {
                        Column::Left(..) if index + 1 == columns.len() => format!("  {cell}"),
                        Column::Left(_, least) => format!("  {cell:<0$}", widest.max(least)),
                        Column::Right(_, least) => format!("  {cell:>0$}", widest.max(least)),
                    };
                }
            }
            lines
        }
    }
}

/// `indent` is the number of spaces after a line break.
fn inlines(text: &Text, indent: usize, folder: &str) -> String {
    let one = |inline| match inline {
        Inline::Words(words) | Inline::Strong(words) | Inline::Code(words) => words,
        Inline::Command(before, after) => format!("{before}{folder}{after}"),
        Inline::LineBreak => format!("\n{}", " ".repeat(indent)),
    };
    text.printable().map(one).collect()
}
