//! What the engineer asked for: `INPUT...` and flags. Flags override the project file.

use std::path::PathBuf;

use crate::Fence;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Request {
    pub inputs: Vec<PathBuf>,
    /// Those of `-f`, which are read before `inputs`.
    pub file_lists: Vec<PathBuf>,
    /// Of a SymbiYosys file.
    pub task: Option<String>,
    pub top: Option<String>,
    /// Each is `[!]SIGNAL[:CYCLES][:free]`, or there is one `none`.
    pub resets: Vec<String>,
    /// Each is `SIGNAL[=PERIOD[@PHASE]]`.
    pub clocks: Vec<String>,
    pub ties: Vec<(String, String)>,
    pub parameters: Vec<(String, String)>,
    pub defines: Vec<(String, Option<String>)>,
    pub include_dirs: Vec<PathBuf>,
    pub cuts: Vec<String>,
    pub blackboxes: Vec<String>,
    pub liveness_bound: Option<u32>,
    pub aim: Aim,
    pub fence: Fence,
}

/// What to hunt for, and under what. No name in it has been looked up in the design.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Aim {
    pub assertion: Option<String>,
    pub cover: Option<String>,
    /// With no label, the targets are all the covers and not all the assertions.
    pub is_for_covers: bool,
    /// Each target gets a verdict of its own.
    pub is_for_all: bool,
    /// Assertions that are known to fail.
    pub waived: Vec<String>,
    /// Predicates and properties.
    pub assumed: Vec<String>,
    /// Assumptions of the sources that are left out.
    pub skipped: Vec<String>,
}
