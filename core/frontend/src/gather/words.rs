//! Splits a file list, or a line of `[files]`, into words.

/// The stand-in, within a word, for a `+` that no quote, backslash or variable made literal.
const PLUS: char = '\0';

pub struct Word {
    pub line: u32,
    /// The name and value of each environment variable that was expanded in the word.
    pub variables: Vec<(String, String)>,
    marked: String,
}

impl Word {
    pub fn text(&self) -> String {
        self.marked.replace(PLUS, "+")
    }

    /// The parts of a word such as `+incdir+a+b`.
    pub fn plus_parts(&self) -> Option<impl Iterator<Item = &str>> {
        Some(self.marked.strip_prefix(PLUS)?.split(PLUS).filter(|part| !part.is_empty()))
    }
}

/// Splits a text into words. A comment starts only where a word could, as paths have `//` and `/*`. Errors have a line.
pub fn split(text: &str) -> Result<Vec<Word>, (u32, String)> {
    let mut splitter = Splitter { rest: text, line: 1, expanded: 0 };
    splitter.words().map_err(|message| (splitter.line, message))
}

struct Splitter<'t> {
    rest: &'t str,
    line: u32,
    /// The bytes that variables have added.
    expanded: u64,
}

impl Splitter<'_> {
    fn words(&mut self) -> Result<Vec<Word>, String> {
        let mut words = Vec::new();
        while let Some(first) = self.rest.chars().next() {
            if first.is_whitespace() || self.rest.starts_with("\\\n") {
                self.skip(first.len_utf8());
            } else if first == '#' || self.rest.starts_with("//") {
                self.skip(self.rest.find('\n').unwrap_or(self.rest.len()));
            } else if let Some(comment) = self.rest.strip_prefix("/*") {
                self.skip(4 + comment.find("*/").ok_or("this `/*` is never closed")?);
            } else {
                words.push(self.word()?);
            }
        }
        Ok(words)
    }

    fn skip(&mut self, length: usize) {
        self.line += self.rest[..length].matches('\n').count() as u32;
        self.rest = &self.rest[length..];
    }

    fn word(&mut self) -> Result<Word, String> {
        let (mut word, mut quote, mut variables) = (String::new(), None, Vec::new());
        while let Some(next) = self.rest.chars().next() {
            let ends = next == '\n' || self.rest.starts_with("\\\n");
            if ends || quote.is_none() && next.is_whitespace() {
                break;
            }
            self.skip(next.len_utf8());
            match (next, quote) {
                (PLUS, _) => return Err("this is not text".into()),
                _ if Some(next) == quote => quote = None,
                (_, Some('\'')) => word.push(next),
                ('"', None) => quote = Some(next),
                // Elsewhere it is that of a number such as 8'hff.
                ('\'', None) if word.is_empty() || self.rest.starts_with('"') => quote = Some(next),
                ('\\', _) if self.rest.starts_with(['"', '\'', ' ', '\\', '$', '+', '#']) => {
                    word += &self.rest[..1];
                    self.skip(1);
                }
                ('$', _) => word += &self.variable(&mut variables)?,
                ('+', None) => word.push(PLUS),
                _ => word.push(next),
            }
        }
        let word = Word { line: self.line, variables, marked: word };
        quote.map_or(Ok(word), |quote| Err(format!("a {quote} is not closed on this line")))
    }

    /// Reads the variable that follows a `$`, adds it to `variables`, and returns its value.
    fn variable(&mut self, variables: &mut Vec<(String, String)>) -> Result<String, String> {
        let closer = [('{', '}'), ('(', ')')].into_iter().find(|(opener, _)| self.rest.starts_with(*opener));
        let start = &self.rest[usize::from(closer.is_some())..];
        let end = start.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(start.len());
        let (name, after) = start.split_at(end);
        self.rest = match closer {
            None if name.is_empty() => return Ok("$".into()),
            None => after,
            Some((opener, closer)) => {
                let after = after.strip_prefix(closer).filter(|_| !name.is_empty());
                after
                    .ok_or_else(|| format!("`${opener}` needs the name of a variable, and then `{closer}`"))?
            }
        };
        let value =
            std::env::var(name).map_err(|_| format!("the environment variable `{name}` is not set"))?;
        self.expanded += value.len() as u64;
        if self.expanded > super::limits::MAX_PROJECT_BYTES {
            return Err("with its variables' values, the file is over the limit on its size".into());
        }
        variables.push((name.into(), value.clone()));
        Ok(value)
    }
}
