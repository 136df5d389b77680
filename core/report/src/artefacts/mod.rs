//! The paths of certificates and detours in a report's folder, and a certificate's text.

mod obligation;

use cairn_hunt::{Necessity, TaskId};
pub use obligation::smtlib;

pub const CERTIFICATES: &str = "certificates";
/// The folder that has a folder of trace files for each trace that avoids a waypoint.
pub const DETOURS: &str = "without";
/// The folder that has a folder of trace files for each target with a verdict of its own.
pub const TARGETS: &str = "targets";

/// Whether a report could have a certificate at this path.
pub fn is_certificate(path: &str) -> bool {
    let task = path.strip_suffix(".smt2").and_then(|rest| rest.rsplit_once('-')?.1.parse().ok());
    task.is_some_and(|task| certificate_path(TaskId(task)) == path)
}

pub fn certificate_path(job: TaskId) -> String {
    format!("{CERTIFICATES}/task-{job}.smt2")
}

pub fn detour_path(job: TaskId) -> String {
    format!("{DETOURS}/task-{job}")
}

/// The certificate or trace folder that shows a waypoint to be necessary or avoidable.
pub fn necessity_path(necessity: Necessity) -> Option<String> {
    match necessity {
        Necessity::Necessary(job) => Some(certificate_path(job)),
        Necessity::Avoidable(job) => Some(detour_path(job)),
        Necessity::Unknown => None,
    }
}
