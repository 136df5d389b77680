//! A document as GitHub-flavoured Markdown.

use super::{Block, Column, Document, Inline, Text};

impl Document {
    pub fn markdown(&self) -> String {
        self.blocks.iter().map(block).collect::<Vec<_>>().join("\n")
    }
}

fn block(block: &Block) -> String {
    let list =
        |marker, items: &[Text]| items.iter().map(|it| format!("{marker} {}\n", inlines(it, "|"))).collect();
    match block {
        Block::Heading(level, title) => format!("{} {}\n", "#".repeat(*level), inlines(title, "|")),
        Block::Paragraph(text) => inlines(text, "|") + "\n",
        Block::List(items) => list("-", items),
        Block::NumberedList(items) => list("1.", items),
        Block::Diff(diff) => {
            let fence = "`".repeat(diff.split(|c| c != '`').map(str::len).max().unwrap_or(0).max(2) + 1);
            format!(
                "{fence}diff\n{}{fence}\n",
                super::diff_lines(diff).map(|line| line + "\n").collect::<String>()
            )
        }
        Block::Table(columns, rows) => {
            let line = |cells: &Vec<Text>| {
                cells.iter().map(|cell| format!("| {} ", inlines(cell, "\\|"))).collect::<String>() + "|\n"
            };
            let header = line(&columns.iter().map(Column::title).collect());
            header + &"| --- ".repeat(columns.len()) + "|\n" + &rows.iter().map(line).collect::<String>()
        }
    }
}

/// `bar` is how code spells `|`, which would end a table's cell.
fn inlines(text: &Text, bar: &str) -> String {
    let code = |source: String| match source.split(|c| c != '`').map(str::len).max() {
        _ if source.is_empty() => source,
        Some(run @ 1..) => format!("{0} {1} {0}", "`".repeat(run + 1), source.replace('|', bar)),
        _ => format!("`{}`", source.replace('|', bar)),
    };
    let one = |inline| match inline {
        Inline::Words(words) => escape(&words),
        Inline::Strong(words) => format!("**{}**", escape(&words)),
        Inline::Code(source) => code(source),
        Inline::Command(before, after) => code(format!("{before}.{after}")),
        Inline::LineBreak => "<br>".into(),
    };
    text.printable().map(one).collect()
}

/// Puts a backslash before each character that marks up. An underscore within a word does not.
fn escape(words: &str) -> String {
    let chars: Vec<char> = words.chars().collect();
    let is_letter = |at: usize| chars.get(at).is_some_and(|c| c.is_alphanumeric());
    let in_word = |at: usize| at > 0 && is_letter(at - 1) && is_letter(at + 1);
    let marks_up = |at: usize| "\\`*[]<>|&~#$".contains(chars[at]) || chars[at] == '_' && !in_word(at);
    (0..chars.len()).flat_map(|at| marks_up(at).then_some('\\').into_iter().chain([chars[at]])).collect()
}
