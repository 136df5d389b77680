//! A document as HTML.

use super::{Block, Column, Document, Inline, Text};

impl Document {
    pub fn html(&self) -> String {
        self.blocks.iter().map(|it| block(it) + "\n").collect()
    }
}

fn block(block: &Block) -> String {
    match block {
        Block::Heading(level, title) => elements(&format!("h{level}"), [title]),
        Block::Paragraph(text) => elements("p", [text]),
        Block::List(items) => format!("<ul>{}</ul>", elements("li", items)),
        Block::NumberedList(items) => format!("<ol>{}</ol>", elements("li", items)),
        Block::Diff(diff) => {
            let line = |line: String| match (line.chars().next(), escape(&line.replace('\t', "    "))) {
                (Some('+'), text) => format!("<ins>{text}</ins>\n"),
                (Some('-'), text) => format!("<del>{text}</del>\n"),
                (_, text) => text + "\n",
            };
            format!("<pre class=\"diff\">{}</pre>", super::diff_lines(diff).map(line).collect::<String>())
        }
        Block::Table(columns, rows) => {
            let titles: Vec<Text> = columns.iter().map(Column::title).collect();
            let rows: String = rows.iter().map(|row| format!("<tr>{}</tr>\n", elements("td", row))).collect();
            table(&format!("<tr>{}</tr>\n", elements("th", &titles)), &rows)
        }
    }
}

fn elements<'t>(tag: &str, texts: impl IntoIterator<Item = &'t Text>) -> String {
    texts.into_iter().map(|text| format!("<{tag}>{}</{tag}>", inlines(text))).collect()
}

/// A table around rows that are HTML already.
pub fn table(header: &str, rows: &str) -> String {
    format!("<div class=\"table\"><table>\n<thead>{header}</thead>\n<tbody>\n{rows}</tbody></table></div>")
}

pub fn inlines(text: &Text) -> String {
    let one = |inline| match inline {
        Inline::Words(words) => escape(&words),
        Inline::Strong(words) => format!("<b>{}</b>", escape(&words)),
        Inline::Code(source) if source.is_empty() => source,
        Inline::Code(source) => format!("<code>{}</code>", escape(&source)),
        Inline::Command(before, after) => {
            let (before, after) = (escape(&before), escape(&after));
            format!("<code class=\"command\">{before}<span class=\"folder\">.</span>{after}</code>")
        }
        Inline::LineBreak => "<br>".into(),
    };
    text.printable().map(one).collect()
}

pub fn escape(text: &str) -> String {
    let entities = [("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ("\"", "&quot;"), ("'", "&#39;")];
    entities.iter().fold(text.replace(char::is_control, " "), |text, (raw, entity)| text.replace(raw, entity))
}
