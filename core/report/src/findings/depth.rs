//! The answer to a bounded question, in words.

use cairn_hunt::words::count;
use cairn_hunt::{DepthCheck, Verdict};

use super::{Report, listed};

/// What the kernel made of a bounded search's claim.
pub fn describe_depth(check: &DepthCheck) -> String {
    match check {
        DepthCheck::Holds { cycles, .. } => {
            format!("no run reaches the goal in its first {}", count(*cycles, "cycle"))
        }
        DepthCheck::Vacuous { .. } => "the assumptions allow no run of that length".into(),
        DepthCheck::Rejected { reason } => {
            format!("the kernel did not accept a bounded search's result, since {reason}")
        }
    }
}

impl Report<'_> {
    /// How far a bounded hunt looks, as in "the first 20 cycles".
    pub(super) fn depth_scope(&self) -> Option<String> {
        let depth = self.hunt.design.selection.depth?;
        Some(match self.hunt.design.recipe["script"]["stops_at_depth"] == true {
            true => format!("the first {}, as SymbiYosys counts them", count(depth, "step")),
            false => format!("the first {}", count(depth, "cycle")),
        })
    }

    /// The verdict of a bounded hunt whose whole target is one property, once that has no counterexample.
    pub(super) fn depth_finding(&self, target: &str) -> Option<String> {
        let (hunt, scope) = (self.hunt, self.depth_scope()?);
        let title =
            if hunt.conclusion().verdict == Verdict::BoundedPass { "Bounded pass" } else { "Inconclusive" };
        let verb = if hunt.design.selection.is_for_covers { "is not met" } else { "holds" };
        Some(match hunt.depth_check(hunt.properties.first()?)? {
            DepthCheck::Holds { .. } => {
                format!("{title}: {target} {verb} under the assumptions in {scope}. The kernel checked that.")
            }
            _ => "Inconclusive: the hunt is vacuous.".into(),
        })
    }

    /// The names of the assertions that no run within the depth puts to the test.
    pub(crate) fn untested(&self) -> Vec<String> {
        let places = self.hunt.depth_checks.iter().flat_map(|(_, check)| match check {
            DepthCheck::Holds { untested, .. } => &untested[..],
            _ => &[],
        });
        places.map(|&place| self.hunt.design.target[place].clone()).collect()
    }

    pub(super) fn depth_caveats(&self) -> Vec<String> {
        let (hunt, Some(scope)) = (self.hunt, self.depth_scope()) else { return Vec::new() };
        let sentence = |(_, check): &(_, DepthCheck)| match check {
            DepthCheck::Holds { .. } if hunt.design.selection.is_for_all => {
                format!("The search stopped after {scope}, and says nothing of later ones.")
            }
            DepthCheck::Holds { .. } => "It says nothing of later cycles.".into(),
            DepthCheck::Vacuous { .. } => format!("The assumptions let no run last for {scope}."),
            DepthCheck::Rejected { reason } => {
                format!("The kernel did not accept a bounded search's result, since {reason}.")
            }
        };
        let mut caveats: Vec<String> = hunt.depth_checks.iter().map(sentence).collect();
        caveats.dedup();
        let untested = Some(self.untested()).filter(|names| !names.is_empty());
        caveats.extend(
            untested.map(|names| format!("Never put to the test within that depth: {}.", listed(&names))),
        );
        caveats
    }
}
