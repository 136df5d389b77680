//! The paths of certificates and detours in a report's folder, and a certificate's text.

mod obligation;

use cairn_hunt::{Necessity, TaskId};
use cairn_model::PackedTrace;
pub use obligation::smtlib;

use crate::trace::{WAVEFORMS, waveform_name};

pub const CERTIFICATES: &str = "certificates";
/// The folder that has a folder of trace files for each trace that avoids a waypoint.
pub const DETOURS: &str = "without";
/// The folder that has a folder with a waveform for each helper that is false.
pub const HELPERS: &str = "helpers";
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

/// Whether a report could have the waveform of a false helper at this path.
pub fn is_breach(path: &str) -> bool {
    let parts = path.strip_prefix(HELPERS).and_then(|rest| rest.strip_prefix("/task-")?.split_once('/'));
    parts.is_some_and(|(task, name)| task.parse::<usize>().is_ok() && WAVEFORMS.contains(&name))
}

pub fn breach_path(job: TaskId, trace: &PackedTrace) -> String {
    format!("{HELPERS}/task-{job}/{}", waveform_name(trace))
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
