//! The text of a paragraph, a list item or a table cell.

use cairn_hunt::words::plain;

/// The most names that a sentence of the report lists.
pub const MOST_NAMES: usize = 40;

#[derive(Clone)]
pub enum Inline {
    Words(String),
    Strong(String),
    Code(String),
    /// A shell command: its text before the hunt's folder, and after it.
    ///
    /// A report follows from its ledger alone, and so cannot hold the folder. A terminal is told it, the page's script
    /// takes it from the page's address, and Markdown has `.`.
    Command(String, String),
    LineBreak,
}

#[derive(Clone, Default)]
pub struct Text(Vec<Inline>);

/// The cells of a table's row. Each is a [`Text`], or anything that can be displayed.
macro_rules! row {
    ($($cell:expr),* $(,)?) => { [$($crate::document::Text::from($cell)),*] };
}

/// One [`Text`] of several parts.
macro_rules! text {
    ($($part:expr),* $(,)?) => { $crate::document::join($crate::document::row![$($part),*], "") };
}

pub(crate) use {row, text};

impl<T: std::fmt::Display> From<T> for Text {
    fn from(words: T) -> Text {
        Inline::Words(words.to_string()).into()
    }
}

impl From<Inline> for Text {
    fn from(inline: Inline) -> Text {
        Text(vec![inline])
    }
}

impl Text {
    /// The inlines for a renderer: without control characters, and without spaces at the text's two ends.
    pub(super) fn printable(&self) -> impl Iterator<Item = Inline> {
        self.0.iter().enumerate().map(|(index, inline)| match inline {
            Inline::Words(words) => {
                let body = words.trim_start_matches(' ');
                let before = if index > 0 { words.len() - body.len() } else { 0 };
                let after =
                    if index + 1 < self.0.len() { body.len() - body.trim_end_matches(' ').len() } else { 0 };
                Inline::Words(" ".repeat(before) + &plain(body) + &" ".repeat(after))
            }
            Inline::Strong(words) => Inline::Strong(plain(words)),
            Inline::Code(source) => Inline::Code(plain(source)),
            Inline::Command(..) | Inline::LineBreak => inline.clone(),
        })
    }
}

pub fn code(source: impl AsRef<str>) -> Text {
    Inline::Code(source.as_ref().into()).into()
}

/// The command `cairn VERB FOLDER ARGUMENTS`.
pub fn command(verb: &str, arguments: &[&str]) -> Text {
    Inline::Command(format!("cairn {verb} "), shell_words(arguments)).into()
}

/// Quotes each text as one word for a POSIX shell, with a space before it.
pub fn shell_words(texts: &[&str]) -> String {
    let word = |text: &&str| format!(" {}", shlex::try_quote(&plain(text)).expect("it has no NUL"));
    texts.iter().map(word).collect()
}

/// Names as code, with commas between them.
pub fn codes(names: impl IntoIterator<Item: AsRef<str>>) -> Text {
    let mut names = names.into_iter();
    let listed = join(names.by_ref().take(MOST_NAMES).map(code), ", ");
    match names.count() {
        0 => listed,
        more => text![listed, " and ", more, " more"],
    }
}

pub fn optional(text: Option<impl Into<Text>>) -> Text {
    text.map(Into::into).unwrap_or_default()
}

/// Joins texts, and merges the words that meet.
pub fn join(parts: impl IntoIterator<Item = Text>, separator: impl Into<Text>) -> Text {
    let (separator, mut joined) = (separator.into().0, Vec::new());
    for (index, part) in parts.into_iter().enumerate() {
        for inline in separator.iter().filter(|_| index > 0).cloned().chain(part.0) {
            match (joined.last_mut(), inline) {
                (Some(Inline::Words(words)), Inline::Words(more)) => *words += &more,
                (_, inline) => joined.push(inline),
            }
        }
    }
    Text(joined)
}
