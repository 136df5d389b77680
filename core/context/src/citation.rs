//! Checks that what an LLM cites exists. Whether it bears the LLM out is for the reader.

use cairn_exchange::Evidence;
use cairn_hunt::{LlmReply, Miscitation, Offer};

use crate::Text;
use crate::page::clip;

const MOST: usize = 64;
/// Markup and punctuation around a citation.
const MARKS: [char; 10] = ['[', ']', '{', '}', '<', '>', '*', ':', '!', '?'];

pub struct Citable {
    /// Each file's name, with its number of lines.
    files: Vec<(String, usize)>,
    events: u32,
}

impl Citable {
    pub fn new<'t>(texts: impl IntoIterator<Item = &'t Text>, events: u32) -> Citable {
        Citable {
            files: texts.into_iter().map(|it| (it.name.clone(), it.text.lines().count())).collect(),
            events,
        }
    }

    /// Takes false citations out of the candidates, and lists them in `llm_reply` with those in its prose.
    pub fn check(&self, offers: &mut [Offer], llm_reply: &mut LlmReply) {
        let remarks = &llm_reply.remarks;
        let prose = remarks.wishes.iter().map(|wish| &wish.reason).chain([&remarks.critique]);
        let mut found: Vec<_> =
            prose.flat_map(|text| self.false_in(text)).map(|cited| (None, cited)).collect();
        for Offer { candidate, .. } in offers {
            let mut cited = self.false_in(&candidate.rationale);
            candidate.evidence.retain_mut(|evidence| {
                if let Evidence::Source(text) = evidence
                    && let Ok(number) = text.to_lowercase().trim_start_matches("event").trim().parse()
                {
                    *evidence = Evidence::Event(number);
                }
                let (exists, text) = match evidence {
                    Evidence::Event(number) => (*number < self.events, format!("event {number}")),
                    Evidence::Source(text) => (self.has_span(text.trim()) == Some(true), text.clone()),
                };
                cited.extend((!exists).then_some(text));
                exists
            });
            found.extend(cited.into_iter().map(|cited| (Some(candidate.id.clone()), cited)));
        }
        let one = |(candidate, cited): (_, String)| Miscitation { candidate, cited: clip(&cited, 200) };
        llm_reply.miscited = found.into_iter().take(MOST).map(one).collect();
    }

    fn false_in(&self, prose: &str) -> Vec<String> {
        let words = prose.split(|c: char| c.is_whitespace() || "()`\"',;".contains(c));
        let words: Vec<&str> = words
            .map(|word| word.trim_start_matches(MARKS).trim_end_matches(|c| c == '.' || MARKS.contains(&c)))
            .collect();
        // A select such as `a.b[3:0]` is no span, and nor is a time of day.
        let is_span = |word: &str| {
            word.split_once(':').is_some_and(|(file, _)| file.contains('.') && !file.contains('['))
        };
        let spans = words.iter().filter(|word| is_span(word) && self.has_span(word) == Some(false));
        let events = words.windows(2).filter(|pair| {
            pair[0].eq_ignore_ascii_case("event")
                && pair[1].parse::<u64>().is_ok_and(|it| it >= self.events.into())
        });
        spans.map(|span| span.to_string()).chain(events.map(|pair| pair.join(" "))).collect()
    }

    /// Whether a span exists. `None` unless it is `FILE:LINE` or `FILE:LINE-LINE`. The file may lack its folders.
    fn has_span(&self, span: &str) -> Option<bool> {
        let (file, lines) = span.rsplit_once(':')?;
        let (first, last) = lines.split_once('-').unwrap_or((lines, lines));
        let (first, last): (usize, usize) = (first.trim().parse().ok()?, last.trim().parse().ok()?);
        let is_named =
            |path: &str| path.strip_suffix(file).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'));
        let is_range = 1 <= first && first <= last;
        Some(is_range && self.files.iter().any(|(path, count)| is_named(path) && last <= *count))
    }
}
