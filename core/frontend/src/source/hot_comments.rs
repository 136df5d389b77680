//! The comments that mean something to the readers that a SymbiYosys script names, such as `// synopsys full_case`.

use cairn_sva::token::{Gap, Place, Token, tokens};

use crate::Reading;

/// The tokens that stand for such comments. Each is a comment itself, and so does no harm if it is left over.
pub const OFF: &str = "/*translate_off*/";
pub const ON: &str = "/*translate_on*/";
pub const CASE_ATTRIBUTES: [&str; 2] = ["/*full_case*/", "/*parallel_case*/"];

/// A file's tokens, with one for each comment that its reader obeys.
pub fn with_marks<'t>(
    text: &'t str,
    file: u32,
    reading: Option<&'t Reading>,
) -> impl Iterator<Item = Token<'t>> {
    let mut end = 0;
    tokens(text, file).map(Some).chain([None]).flat_map(move |token| {
        let next = token.as_ref().map_or(text.len(), |it| it.place.offset as usize);
        let (blank, place) = (&text[end..next], Place { file, offset: end as u32 });
        end = next + token.as_ref().map_or(0, |it| it.text.len());
        let marks =
            reading.into_iter().flat_map(move |it| comments(blank).flat_map(move |text| marks(text, it)));
        marks.map(move |mark| Token { text: mark.into(), gap: Gap::Line, place }).chain(token)
    })
}

/// The text of each comment between two tokens.
fn comments(mut blank: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let (opening, rest) = blank[blank.find('/')?..].split_at(2);
        let comment;
        (comment, blank) = rest.split_once(if opening == "//" { "\n" } else { "*/" }).unwrap_or((rest, ""));
        Some(comment)
    })
}

fn marks(comment: &str, reading: &Reading) -> Vec<&'static str> {
    let words: Vec<&str> = comment.split_whitespace().collect();
    match (&words[..], reading.is_by_yosys) {
        _ if !reading.obeys_translate_off => Vec::new(),
        (["synopsys" | "synthesis", "translate_off"], true) => vec![OFF],
        (["synopsys" | "synthesis", "translate_on"], true) => vec![ON],
        (["synopsys" | "synthesis", ..], true) => {
            CASE_ATTRIBUTES.into_iter().filter(|mark| comment.contains(name(mark))).collect()
        }
        (["synopsys" | "synthesis" | "pragma" | "xilinx", word, ..], false) => match *word {
            "translate_off" | "synthesis_off" => vec![OFF],
            "translate_on" | "synthesis_on" => vec![ON],
            _ => Vec::new(),
        },
        _ => Vec::new(),
    }
}

pub fn name(mark: &str) -> &str {
    mark.trim_matches(['/', '*'])
}
