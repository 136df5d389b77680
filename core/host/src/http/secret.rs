//! A key for an API, and how it is kept out of all that comes back.

use serde_json::Value;

/// So long a part of a key counts as the key, since servers quote it cut short.
const PART: usize = 12;
/// A shorter one would be found all over an honest reply.
const SHORTEST: usize = 4;
const BLOT: &str = "[key]";

/// It has no `Debug` or `Display`, so that no message can show it.
#[derive(Clone)]
pub struct Secret(String);

impl Secret {
    /// Otherwise, what is wrong with it.
    pub fn new(key: &str) -> Result<Secret, &'static str> {
        match key.trim() {
            key if key.len() < SHORTEST => Err("is too short for a key"),
            key if !key.bytes().all(|byte| byte.is_ascii_graphic()) => Err("has characters that no key has"),
            key => Ok(Secret(key.into())),
        }
    }

    pub(super) fn expose(&self) -> &str {
        &self.0
    }

    /// Such as `EMPTY`, which an honest reply may well have in it.
    pub(super) fn is_placeholder(&self) -> bool {
        self.0.len() < PART
    }

    /// The text as it is, unless it has the key, in the clear or behind JSON's escapes.
    pub(super) fn blot(&self, text: &str) -> String {
        let Ok(mut json) = serde_json::from_str::<Value>(text) else { return self.blot_plain(text) };
        let (before, mut values) = (json.clone(), vec![&mut json]);
        while let Some(value) = values.pop() {
            match value {
                Value::String(string) => *string = self.blot_plain(string),
                Value::Array(items) => values.extend(items),
                Value::Object(fields) => values.extend(fields.values_mut()),
                _ => {}
            }
        }
        if json == before { self.blot_plain(text) } else { self.blot_plain(&json.to_string()) }
    }

    fn blot_plain(&self, text: &str) -> String {
        let length = PART.min(self.0.len());
        let parts: std::collections::BTreeSet<&[u8]> = self.0.as_bytes().windows(length).collect();
        let (mut clean, mut done) = (String::new(), 0);
        for (at, _) in text.as_bytes().windows(length).enumerate().filter(|(_, part)| parts.contains(part)) {
            if at >= done {
                clean = clean + &text[done..at] + BLOT;
            }
            done = at + length;
        }
        clean + &text[done..]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_blotted_whole_cut_short_or_escaped_and_nothing_else_changes() {
        let secret = Secret::new(" sk-made/up/0123/456789abcdef\n").unwrap();
        for (text, clean) in [
            ("é sk-made/up/0123/456789abcdef é", "é [key] é"),
            ("bad key sk-made/up/0123/45...", "bad key [key]..."),
            (r#"{"error": ["sk\u002dmade\/up\/0123\/456789abcdef"]}"#, r#"{"error":["[key]"]}"#),
            (r#"{"z": 1,  "a": "sk-made"}"#, r#"{"z": 1,  "a": "sk-made"}"#),
        ] {
            assert_eq!(secret.blot(text), clean);
        }
        assert!(Secret::new("x").is_err() && Secret::new("two\nlines").is_err());
    }
}
