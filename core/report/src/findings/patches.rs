//! The patches that `cairn fix` has tried, and how they reorder the suspects.

use cairn_exchange::{Explanation, Suspect};
use cairn_hunt::words::{count, seconds};
use cairn_hunt::{Evidence, Patch, PatchOrigin, PatchStatus};

use super::Report;

pub const PATCHES: &str = "patches";

/// Whether a path in a report is that of a patch.
pub fn is_patch(path: &str) -> bool {
    let number = path.strip_prefix(PATCHES).and_then(|it| it.strip_prefix('/')?.strip_suffix(".patch"));
    number.is_some_and(|it| it.parse::<usize>().is_ok())
}

/// The path of a patch's file. One that has failed a test gets none.
pub fn patch_path(number: usize, patch: &Patch) -> Option<String> {
    (patch.status <= PatchStatus::Inconclusive).then(|| format!("{PATCHES}/{number}.patch"))
}

/// The first explanation of a counterexample that has a story, with the lines of surviving patches as its first
/// suspects. `None` if no patch survives.
pub fn with_patched_lines_first(hunt: &Evidence, cex: usize) -> Option<Explanation> {
    let survivors = Vec::from_iter(hunt.patches.ranked(cex).into_iter().filter(|it| it.1.status.survives()));
    survivors.first()?;
    let mut explanation = hunt.explanations(cex).map(|it| it.1).find(|it| !it.story.is_empty())?.clone();
    let (rest, mut first) = (&mut explanation.suspects, Vec::<Suspect>::new());
    for (number, patch) in survivors {
        let listed = rest.iter().position(|it| patch.lines.contains(&it.at));
        let Some(at) = patch.lines.first().filter(|_| first.iter().all(|it| !patch.lines.contains(&it.at)))
        else {
            continue;
        };
        let (cycle, fact) =
            (hunt.counterexamples[cex].failure.cycles - 1, "A patch changes this line.".into());
        let unlisted = Suspect { at: at.clone(), cycle, fact, test: String::new(), signals: Vec::new() };
        let test = format!("Patch {number} changes it, and survives all its tests.");
        first.push(Suspect { test, ..listed.map_or(unlisted, |place| rest.remove(place)) });
    }
    rest.splice(0..0, first);
    rest.truncate(Explanation::MOST_SUSPECTS);
    Some(explanation)
}

impl Report<'_> {
    pub(crate) fn diff_of(&self, number: usize) -> String {
        String::from_utf8_lossy(&self.artefacts.patches[number - 1]).into()
    }

    /// Who wrote a patch.
    pub(crate) fn author_of(&self, patch: &Patch) -> String {
        match (&patch.origin, self.hunt.patches.reply_of(patch)) {
            (PatchOrigin::Templates { names }, _) => {
                format!("from the template {}", names.join(", and then "))
            }
            (_, reply) => format!("model-written, by {}", reply.map_or("", |it| &it.author)),
        }
    }

    /// What the searches for patches have come to, if there was any.
    pub(crate) fn patch_outcome(&self, cex: usize) -> Option<String> {
        let patches = &self.hunt.patches;
        let last = patches.searches.iter().rfind(|it| it.counterexample == cex)?;
        let (ranked, candidates) = (patches.ranked(cex), count(last.candidates, "candidate"));
        let outcome = match ranked.iter().filter(|it| it.1.status.survives()).count() {
            0 => "No patch survives".into(),
            1 => "One patch survives".into(),
            several => format!("{several} patches survive"),
        };
        let (modules, time) = (last.modules.join(", "), seconds(last.millis));
        Some(format!(
            "{outcome}, of {} tried. The search simulated {candidates} in {modules}, and took {time}.",
            ranked.len()
        ))
    }

    pub(crate) fn patch_files(&self) -> impl Iterator<Item = (String, Vec<u8>)> {
        let patches = (1..).zip(&self.hunt.patches.tried).zip(&self.artefacts.patches);
        patches.filter_map(|((number, patch), diff)| Some((patch_path(number, patch)?, diff.clone())))
    }
}
