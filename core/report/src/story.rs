//! What the analysers say of a failure: its story and its suspects.

use cairn_exchange::{Explanation, Passage, SourceLine};
use serde_json::{Value, json};

use crate::Report;
use crate::counsel::miscited;
use crate::markup::{cell, table, text};
use crate::words::plain;

pub const HYPOTHESES: &str = "These are hypotheses. A change to each line's effect was tried on this one trace, \
                              which shows neither that the line is wrong nor that the change is a fix.";
pub const LEGEND: &str =
    "A register shows its new value one cycle later. Only the changes that the outcome depends on are told.";
pub const PARTIAL: &str =
    "The analyser ran out of time, so this may lack the earlier steps and some suspects.";
/// How many suspects the summary of a hunt has, and how much of a source line is quoted.
const SUMMARISED: usize = 3;
const QUOTED: usize = 160;

pub fn cycles(step: &Passage) -> String {
    if step.first == step.last { step.first.to_string() } else { format!("{} to {}", step.first, step.last) }
}

impl Report<'_> {
    /// Of the catch at this place: the first that has a story, with the name of its analyser.
    pub(crate) fn explanation(&self, catch: usize) -> Option<(&str, &Explanation)> {
        let told = self.state.explanations(catch).find(|(_, said)| !said.story.is_empty());
        told.map(|(plugin, said)| (plugin.name.as_str(), said))
    }

    /// Each with the words that say whose it is.
    pub(crate) fn summaries(&self, catch: usize) -> impl Iterator<Item = (String, String)> {
        let plugins = self
            .state
            .explanations(catch)
            .filter_map(|(plugin, said)| Some((plugin.name.clone(), said.summary.clone()?)));
        let models = self.state.summaries(catch).filter(|it| !it.remarks.critique.is_empty());
        let models = models.map(|it| {
            (format!("the model {}", it.author), it.remarks.critique.clone() + &miscited(it, None))
        });
        plugins
            .chain(models)
            .map(|(whose, words)| (format!("In the words of {whose}, which nothing has checked"), words))
    }

    pub(crate) fn quote(&self, at: &SourceLine) -> Option<String> {
        let (_, source) = self.exhibits.texts.iter().find(|(path, _)| *path == at.file)?;
        let line = plain(source.lines().nth(at.line.checked_sub(1)? as usize)?);
        Some(if line.chars().count() > QUOTED { format!("{line:.QUOTED$}…") } else { line })
    }

    /// An explanation in full, for a terminal.
    pub fn account(&self, said: &Explanation) -> String {
        let summary = said.summary.iter().map(|words| format!("In the analyser's words: {}", plain(words)));
        let lines = self.lines(said, usize::MAX).into_iter().chain(summary);
        lines.map(|line| line + "\n").collect()
    }

    /// For the summary of a hunt with one trace.
    pub(crate) fn story_lines(&self) -> Vec<String> {
        let told = self.explanation(0).map(|(_, said)| self.lines(said, SUMMARISED)).unwrap_or_default();
        told.into_iter()
            .chain(self.summaries(0).map(|(whose, words)| plain(&format!("{whose}: {words}"))))
            .collect()
    }

    fn lines(&self, said: &Explanation, suspects: usize) -> Vec<String> {
        let width = said.story.iter().map(|step| cycles(step).len()).max().unwrap_or(0);
        let mut lines = vec!["The story, by cycle:".to_string()];
        for step in &said.story {
            let at = step.at.as_ref().map(|at| format!(" ({at})")).unwrap_or_default();
            lines.push(format!("  {:>width$}  {}", cycles(step), plain(&format!("{}{at}", step.text))));
        }
        lines.push(format!("  {LEGEND}"));
        lines.extend((!said.suspects.is_empty()).then(|| "Suspects, which are hypotheses:".into()));
        for (rank, suspect) in (1..).zip(said.suspects.iter().take(suspects)) {
            let source = self.quote(&suspect.at).unwrap_or_default();
            lines.push(format!("  {rank}. {}  {source}", plain(&suspect.at.to_string())));
            lines.push(format!("     Cycle {}: {}", suspect.cycle, plain(&suspect.fact)));
            lines.push(format!("     {}", plain(&suspect.test)));
        }
        lines.extend(said.is_partial.then(|| PARTIAL.into()));
        lines
    }

    pub(crate) fn story(&self) -> Vec<String> {
        let said = self.explanation(0).map(|(_, said)| said);
        let rows = said.iter().flat_map(|said| &said.story).map(|step| {
            [
                cycles(step),
                text(&step.text),
                step.at.as_ref().map(|at| text(&at.to_string())).unwrap_or_default(),
            ]
        });
        let summaries = self.summaries(0).map(|(whose, words)| text(&format!("{whose}: {words}")));
        let partial = said.filter(|said| said.is_partial).map(|_| PARTIAL.into());
        let steps = table(["Cycle", "What happens", "Source"], rows).map(|table| [table, LEGEND.into()]);
        steps.into_iter().flatten().chain(partial).chain(summaries).collect()
    }

    pub(crate) fn suspects(&self) -> Vec<String> {
        let suspects = self.explanation(0).into_iter().flat_map(|(_, said)| &said.suspects);
        let rows = (1..).zip(suspects).map(|(rank, it): (u32, _)| {
            let line =
                format!("{} {}", text(&it.at.to_string()), cell(&self.quote(&it.at).unwrap_or_default()));
            [rank.to_string(), line, it.cycle.to_string(), text(&it.fact), text(&it.test)]
        });
        let listed = table(["Rank", "Line", "Cycle", "What it does", "Test"], rows);
        listed.map_or(Vec::new(), |table| vec![HYPOTHESES.into(), table])
    }

    pub(crate) fn explanations_json(&self, catch: usize) -> Vec<Value> {
        let one = |(plugin, said): (&cairn_hunt::PluginRecord, &Explanation)| {
            let mut json = json!(said);
            json["analyser"] = json!(plugin.name);
            json
        };
        self.state.explanations(catch).map(one).collect()
    }
}
