//! What the analysers and the LLM say of a counterexample.

use cairn_exchange::{Explanation, SourceLine};
use cairn_hunt::words::{miscited, plain};

use super::Report;

/// The most characters of a source line that are quoted.
const QUOTED: usize = 160;

impl Report<'_> {
    /// The first explanation of a counterexample that has a story, with its analyser's name.
    pub(crate) fn explanation(&self, cex: usize) -> Option<(&str, &Explanation)> {
        self.explanations(cex).find(|(_, explanation)| !explanation.story.is_empty())
    }

    /// All the explanations of a counterexample. In the first with a story, lines with a surviving patch come first.
    pub(crate) fn explanations(&self, cex: usize) -> impl Iterator<Item = (&str, &Explanation)> {
        let mut reordered = self.reordered.get(cex).and_then(Option::as_ref);
        self.hunt.explanations(cex).map(move |(plugin, own)| {
            (plugin.name.as_str(), reordered.take_if(|_| !own.story.is_empty()).unwrap_or(own))
        })
    }

    /// The analysers' and the LLM's summaries of a counterexample, each after its attribution.
    pub(crate) fn summaries(&self, cex: usize) -> impl Iterator<Item = (String, String)> {
        let plugins = self.hunt.explanations(cex);
        let plugins = plugins.filter_map(|(plugin, it)| Some((plugin.name.clone(), it.summary.clone()?)));
        let llms = self.hunt.summaries(cex).filter(|it| !it.remarks.critique.is_empty());
        let llms = llms.map(|it| {
            (format!("the model {}", it.author), it.remarks.critique.clone() + &miscited(it, None))
        });
        let attribute = |whose| format!("In the words of {whose}, which nothing has checked");
        plugins.chain(llms).map(move |(whose, words)| (attribute(whose), words))
    }

    pub(crate) fn quote(&self, at: &SourceLine) -> Option<String> {
        let (_, source) = self.artefacts.texts.iter().find(|(path, _)| *path == at.file)?;
        let line = plain(source.lines().nth(at.line.checked_sub(1)? as usize)?);
        Some(if line.chars().count() > QUOTED { format!("{line:.QUOTED$}…") } else { line })
    }
}
