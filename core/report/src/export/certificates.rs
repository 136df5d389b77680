//! The files of the certificates, and of the traces that avoid a waypoint or break a helper.

use cairn_hunt::{Artefacts, Obligation};

use crate::artefacts::{breach_path, certificate_path, detour_path, smtlib};
use crate::findings::Report;
use crate::trace;

impl Report<'_> {
    pub(crate) fn proof_files(&self) -> Vec<(String, Vec<u8>)> {
        let Artefacts { certificates, detours, breaches, .. } = self.artefacts;
        let file =
            |id, it: &Obligation| (certificate_path(id), smtlib(it, &self.certificate_header(id)).into());
        let detours = detours.iter().flat_map(|(id, failure)| {
            let files = trace::render(&self.problem.design, failure)
                .all_files(trace::waveform(&self.problem.design, failure));
            files.into_iter().map(move |(name, text)| (format!("{}/{name}", detour_path(*id)), text))
        });
        let breaches = breaches
            .iter()
            .map(|(id, it)| (breach_path(*id, it), trace::waveform_file(&self.problem.design, it)));
        certificates.iter().map(|(id, it)| file(*id, it)).chain(detours).chain(breaches).collect()
    }
}
