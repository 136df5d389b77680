//! The assumptions that over-constrain the design.

use cairn_hunt::words::conflict;

use super::Report;

impl Report<'_> {
    pub(crate) fn over_constraints(&self) -> Vec<String> {
        let checks = self.hunt.overconstraints.iter();
        checks.filter_map(|(check, found)| Some(conflict(self.hunt, *check, found.as_ref()?))).collect()
    }
}
