//! The Markdown that `markup` writes, as HTML, so that both reports say the same in the same words.

use super::escape;

pub fn blocks(blocks: &[String]) -> String {
    blocks.iter().flat_map(|block| block.split("\n\n")).map(|it| block(it) + "\n").collect()
}

fn block(text: &str) -> String {
    let row = |line: &str, tag: &str| {
        // Within a cell, a bar has a backslash before it.
        let cells = line.get(2..line.len().saturating_sub(2)).unwrap_or_default().split(" | ");
        format!(
            "<tr>{}</tr>\n",
            cells.map(|cell| format!("<{tag}>{}</{tag}>", inline(cell, true))).collect::<String>()
        )
    };
    match text.split_once('\n') {
        Some((header, rest)) if text.starts_with("| ") && rest.starts_with("| ---") => {
            let rows: String = rest.lines().skip(1).map(|line| row(line, "td")).collect();
            table(&row(header, "th"), &rows)
        }
        _ if let Some(items) = text.strip_prefix("- ") => {
            format!(
                "<ul>{}</ul>",
                items.split("\n- ").map(|it| format!("<li>{}</li>", inline(it, false))).collect::<String>()
            )
        }
        _ => format!("<p>{}</p>", inline(text, false)),
    }
}

pub fn table(header: &str, rows: &str) -> String {
    format!("<div class=\"table\"><table>\n<thead>{header}</thead>\n<tbody>\n{rows}</tbody></table></div>")
}

pub fn inline(mut text: &str, is_cell: bool) -> String {
    let mut html = String::new();
    while let Some(first) = text.chars().next() {
        let (fence, inside) = text.split_at(text.len() - text.trim_start_matches('`').len());
        text = match (first, text[first.len_utf8()..].chars().next()) {
            ('`', _) if let Some((code, rest)) = inside.split_once(fence) => {
                let code = if fence.len() > 1 { code.trim_matches(' ') } else { code };
                html += &format!(
                    "<code>{}</code>",
                    escape(&if is_cell { code.replace("\\|", "|") } else { code.into() })
                );
                rest
            }
            ('\\', Some(second)) => {
                html += &escape(second.encode_utf8(&mut [0; 4]));
                &text[1 + second.len_utf8()..]
            }
            ('<', _) if let Some(rest) = text.strip_prefix("<br>") => {
                html += "<br>";
                rest
            }
            _ => {
                let end = text[first.len_utf8()..]
                    .find(['`', '\\', '<'])
                    .map_or(text.len(), |end| end + first.len_utf8());
                html += &escape(&text[..end]);
                &text[end..]
            }
        };
    }
    html
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::markup::{self, cell, code, text};

    /// Every short text over the characters that mean something in either language.
    #[test]
    fn words_and_code_come_through_as_they_are() {
        let alphabet = ["a", " ", "`", "\\", "|", "<br>", "*", "&", "é"];
        for number in 0..alphabet.len().pow(4) {
            let part = |place: u32| alphabet[number / alphabet.len().pow(place) % alphabet.len()];
            let given = crate::plain(&(0..4).map(part).collect::<String>());
            let (words, source) = (escape(&given), format!("<code>{}</code>", escape(&given)));
            if !given.is_empty() {
                assert_eq!(
                    inline(&format!("{} {}", text(&given), code(&given)), false),
                    format!("{words} {source}")
                );
                let table = markup::table(["x", "y"], [[text(&given), cell(&given)]].into_iter()).unwrap();
                assert!(
                    block(&table).contains(&format!("<tr><td>{words}</td><td>{source}</td></tr>")),
                    "{table}"
                );
            }
        }
    }
}
