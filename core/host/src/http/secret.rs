//! A key for an API, and how it is kept out of all that comes back.

use std::collections::BTreeSet;
use std::ops::Range;

use serde_json::Value;

use super::decoded::{Decoded, Digits};

/// The length from which a part of a key counts as the key, since servers quote keys cut short.
const PART: usize = 12;
/// The length of the shortest key. A shorter one would be found all over an honest reply.
const SHORTEST: usize = 4;
/// The most escapes and encodings, one inside another, that are undone.
const LAYERS: usize = 8;
const REDACTED: &str = "[key]";

/// An API key. It has no `Debug` or `Display`, so that no message can show it.
#[derive(Clone)]
pub struct Secret(String);

impl Secret {
    /// Accepts a key, or says what is wrong with it.
    pub fn new(key: &str) -> Result<Secret, &'static str> {
        match key.trim() {
            key if key.len() < SHORTEST => Err("is too short for a key"),
            key if !key.bytes().all(|byte| byte.is_ascii_graphic()) => Err("has characters that no key has"),
            key => Ok(Secret(key.into())),
        }
    }

    /// Whether this is a JSON Web Token, such as Microsoft Entra gives out in place of a key.
    pub fn is_web_token(&self) -> bool {
        self.expose().starts_with("eyJ") && self.expose().matches('.').count() == 2
    }

    pub(super) fn expose(&self) -> &str {
        &self.0
    }

    /// The values in a URL's query that are long enough to be keys.
    pub(super) fn in_query(query: &str) -> impl Iterator<Item = Secret> {
        let values = query.split('&').map(|field| field.split_once('=').map_or(field, |(_, value)| value));
        values.filter(|value| value.len() >= PART).filter_map(|value| Secret::new(value).ok())
    }

    /// The segments of a URL's path that are long enough to be keys.
    pub(super) fn in_path(path: &str) -> impl Iterator<Item = Secret> {
        path.split('/')
            .filter(|segment| segment.len() >= PART)
            .filter_map(|segment| Secret::new(segment).ok())
    }

    /// Redacts the key from a text, whether it is in the clear or behind escapes and encodings.
    pub(super) fn redact(&self, text: &str) -> String {
        let mut found = Vec::new();
        Parts::of(&self.0).find(&Decoded::new(text), LAYERS, &mut found);
        found.sort_by_key(|part| part.start);
        let (mut clean, mut done) = (String::new(), 0);
        for part in found {
            if part.start >= done {
                let before = &text[done..text.floor_char_boundary(part.start).max(done)];
                // Half an escape would spoil the JSON around it.
                let half = before.bytes().rev().take_while(|&byte| byte == b'\\').count() % 2;
                clean = clean + &before[..before.len() - half] + REDACTED;
            }
            done = done.max(text.ceil_char_boundary(part.end));
        }
        clean + &text[done..]
    }

    /// Redacts an honest reply to `request`, in which a short key such as `EMPTY` or `1234` may turn up by chance. If
    /// the request has that key too, the ledger has it anyway. Otherwise only JSON's strings are redacted.
    pub(super) fn redact_reply(&self, text: &str, request: &str) -> String {
        if self.0.len() >= PART {
            return self.redact(text);
        } else if request.contains(&self.0) {
            return text.into();
        }
        let Ok(mut json) = serde_json::from_str::<Value>(text) else { return self.redact(text) };
        let (before, mut values) = (json.clone(), vec![&mut json]);
        while let Some(value) = values.pop() {
            match value {
                Value::String(string) => *string = self.redact(string),
                Value::Array(items) => values.extend(items),
                Value::Object(fields) => values.extend(fields.values_mut()),
                _ => {}
            }
        }
        if json == before { text.into() } else { json.to_string() }
    }
}

/// The pieces of a key that count as the key.
struct Parts {
    all: BTreeSet<Vec<u8>>,
    length: usize,
}

impl Parts {
    /// The pieces of a key, also unescaped: what looks like an escape in it is undone with the real ones around it.
    fn of(key: &str) -> Parts {
        let (mut all, length) = (BTreeSet::new(), PART.min(key.len()));
        for form in std::iter::successors(Some(Decoded::new(key)), Decoded::unescaped) {
            all.extend(folded(&form.bytes, length).windows(length).map(Vec::from));
        }
        Parts { all, length }
    }

    /// Adds to `found` the ranges of the original text that hold a piece of the key.
    fn find(&self, text: &Decoded, layers: usize, found: &mut Vec<Range<usize>>) {
        let bytes = folded(&text.bytes, self.length);
        let hits = bytes.windows(self.length).enumerate().filter(|(_, part)| self.all.contains(*part));
        found.extend(hits.map(|(at, _)| text.origin(at..at + self.length)));
        if layers == 0 || text.bytes.len() <= self.length {
            return;
        }
        if let Some(plain) = text.unescaped() {
            self.find(&plain, layers - 1, found);
        }
        // Each of these counts as two layers, which bounds the work that a reply can cause.
        for (digits, skipped) in Digits::ALIGNED {
            self.find(&text.of_digits(digits, skipped, self.length), layers.saturating_sub(2), found);
        }
        for radix in [10, 16] {
            self.find(&text.of_numbers(radix, self.length), layers.saturating_sub(2), found);
        }
    }
}

/// Normalises what a server may change: the case of a letter, and a `+` that it takes for a form's space.
/// A short key such as `EMPTY` keeps its case, since in another it is an ordinary word.
fn folded(bytes: &[u8], length: usize) -> Vec<u8> {
    let fold = |&byte: &u8| match byte {
        b'+' => b' ',
        _ if length < PART => byte,
        _ => byte.to_ascii_lowercase(),
    };
    bytes.iter().map(fold).collect()
}

#[cfg(test)]
mod tests {
    use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};

    use super::*;

    #[test]
    fn a_key_is_redacted_whole_cut_short_or_escaped_and_nothing_else_changes() {
        let secret = Secret::new(" sk-made/up/0123/456789abcdef\n").unwrap();
        for (text, clean) in [
            ("é sk-made/up/0123/456789abcdef é", "é [key] é"),
            ("bad key sk-made/up/0123/45...", "bad key [key]..."),
            (r#"{"error": ["sk\u002dmade\/up\/0123\/456789abcdef"]}"#, r#"{"error": ["[key]"]}"#),
            (r#"{"z": 1,  "a": "sk-made %41 &amp; \n"}"#, r#"{"z": 1,  "a": "sk-made %41 &amp; \n"}"#),
            ("<p>sk&hyphen;made&sol;up&#47;0123&#x2F;456789abcdef</p>", "<p>[key]</p>"),
        ] {
            assert_eq!(secret.redact(text), clean);
        }
        assert!(Secret::new("x").is_err() && Secret::new("two\nlines").is_err());
    }

    #[test]
    fn a_key_is_redacted_in_another_case_as_a_form_s_value_and_as_a_list_of_numbers() {
        let key = "Made+Up00/1234+Ijkl+5678Mnop+Qr";
        let (secret, bytes) = (Secret::new(key).unwrap(), key.as_bytes());
        for echo in [key.replace('+', " "), key.replace('+', "%20"), key.to_uppercase(), key.to_lowercase()] {
            assert_eq!(secret.redact(&format!("<{echo}>")), "<[key]>");
        }
        for echo in
            [format!("{bytes:?}"), format!("{bytes:#?}"), format!("{bytes:x?}"), format!("{bytes:#x?}")]
        {
            assert_eq!(secret.redact(&echo).replace([' ', '\n', ','], ""), "[[key]]", "{echo}");
        }
        assert_eq!(Secret::new("EMPTY").unwrap().redact("EMPTY empty"), "[key] empty");
    }

    #[test]
    fn a_key_is_redacted_in_any_two_encodings() {
        fn each(text: &str, escape: fn(u8) -> String) -> String {
            text.bytes().map(escape).collect()
        }
        let encodings: [fn(&str) -> String; 14] = [
            |text| text.into(),
            |text| text.replace('\\', "\\\\").replace('"', "\\\"").replace('/', "\\/").replace('\n', "\\n"),
            |text| text.replace('%', "%25").replace('/', "%2f").replace('+', "%2B"),
            |text| text.replace('&', "&amp;").replace('"', "&quot;").replace('/', "&#x2F;"),
            |text| each(text, |byte| format!("\\u{byte:04X}")),
            |text| each(text, |byte| format!("\\x{byte:02x}")),
            |text| each(text, |byte| format!("\\{byte:03o}")),
            |text| each(text, |byte| format!("%{byte:02X}")),
            |text| each(text, |byte| format!("&#{byte};")),
            |text| hex::encode(text),
            |text| BASE64_STANDARD.encode(text),
            |text| BASE64_STANDARD.encode(format!("x{text}")),
            |text| BASE64_URL_SAFE_NO_PAD.encode(format!("xy{text}")),
            |text| {
                BASE64_STANDARD
                    .encode(text)
                    .as_bytes()
                    .chunks(10)
                    .map(|it| format!("{}\n", it.escape_ascii()))
                    .collect()
            },
        ];
        for key in ["sk-made/up+0123/456789/abcdef", r#"made"up\0%41/1&lt;2345/6789~?"#] {
            let secret = Secret::new(key).unwrap();
            for (inner, outer) in
                encodings.iter().flat_map(|inner| encodings.iter().map(move |outer| (inner, outer)))
            {
                let echo = outer(&inner(key));
                let clean = secret.redact(&format!("<{echo}>"));
                // Padding and what came before the key may stay.
                let left = clean.replace(REDACTED, "").len() - 2;
                let is_whole = clean.starts_with('<') && clean.ends_with('>');
                assert!(is_whole && left * 6 <= echo.len(), "{echo} became {clean}");
                let other = format!("<{}>", outer(&inner("another/text+of&the%same/length")));
                assert_eq!(secret.redact(&other), other);
            }
        }
    }

    #[test]
    fn a_short_key_is_redacted_in_a_reply_s_strings_unless_the_request_has_it() {
        let (secret, reply) = (Secret::new("123456").unwrap(), r#"{"created":9123456,"text":"pin 123456"}"#);
        assert_eq!(secret.redact_reply(reply, "{}"), r#"{"created":9123456,"text":"pin [key]"}"#);
        assert_eq!(secret.redact_reply(reply, "count == 123456"), reply);
    }
}
