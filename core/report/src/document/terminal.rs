//! A document as lines for a terminal. Lists and tables are indented, and a table has no header.

use super::{Block, Column, Document, Inline, Text};

impl Document {
    pub fn terminal(&self) -> String {
        self.blocks.iter().flat_map(lines).map(|line| line + "\n").collect()
    }
}

fn lines(block: &Block) -> Vec<String> {
    match block {
        Block::Heading(_, title) => vec![inlines(title, 0) + ":"],
        Block::Paragraph(text) => vec![inlines(text, 0)],
        Block::List(items) => items.iter().map(|item| format!("  {}", inlines(item, 2))).collect(),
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
fn inlines(text: &Text, indent: usize) -> String {
    let one = |inline| match inline {
        Inline::Words(words) | Inline::Strong(words) | Inline::Code(words) => words,
        Inline::LineBreak => format!("\n{}", " ".repeat(indent)),
    };
    text.printable().map(one).collect()
}
