//! Splits a script into commands, as Yosys does.

use super::Line;

pub struct Command {
    pub line: u32,
    /// The command's words, at least one. A word in quotes keeps the quotes.
    pub words: Vec<String>,
}

pub fn split(lines: &[Line]) -> Vec<Command> {
    let (mut commands, mut lines) = (Vec::new(), lines.iter());
    while let Some(&(line, first)) = lines.next() {
        let mut text = first.trim().to_string();
        while text.ends_with('\\') {
            text.pop();
            text += lines.next().map_or("", |(_, next)| next.trim_end());
        }
        let mut words = Vec::new();
        for word in tokens(&text).take_while(|word| !word.starts_with('#')) {
            let bare = word.trim_end_matches(';');
            words.extend((!bare.is_empty()).then(|| bare.to_string()));
            if bare != word && !words.is_empty() {
                commands.push(Command { line, words: std::mem::take(&mut words) });
            }
        }
        commands.extend((!words.is_empty()).then_some(Command { line, words }));
    }
    commands
}

fn tokens(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        rest = rest.trim_start();
        let quoted = rest.strip_prefix('"').and_then(|inside| inside.find('"')).map_or(0, |at| at + 2);
        let end = rest[quoted..].find(char::is_whitespace).map_or(rest.len(), |at| quoted + at);
        let token;
        (token, rest) = rest.split_at(end);
        (!token.is_empty()).then_some(token)
    })
}
