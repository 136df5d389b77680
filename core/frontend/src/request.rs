//! What the engineer asked for: `INPUT...` and flags. Flags override the project file.

use std::path::PathBuf;

use crate::{AutoCheck, Fence, Python};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Request {
    pub inputs: Vec<PathBuf>,
    /// The file lists of `-f`, which are read before `inputs`.
    pub file_lists: Vec<PathBuf>,
    /// Library files, whose modules yield to those of the other files.
    pub libraries: Vec<PathBuf>,
    /// The task of a SymbiYosys file.
    pub task: Option<String>,
    /// What runs the Python blocks of a SymbiYosys file. Without it they are refused.
    pub python: Option<Python>,
    pub top: Option<String>,
    /// The resets, each as `[!]SIGNAL[:CYCLES][:free]`, or a single `none`.
    pub resets: Vec<String>,
    /// The clocks, each as `SIGNAL[=PERIOD[@PHASE]]`.
    pub clocks: Vec<String>,
    pub ties: Vec<(String, String)>,
    pub parameters: Vec<(String, String)>,
    pub defines: Vec<(String, Option<String>)>,
    pub include_dirs: Vec<PathBuf>,
    pub cuts: Vec<String>,
    pub blackboxes: Vec<String>,
    pub liveness_bound: Option<u32>,
    pub auto_checks: Vec<AutoCheck>,
    pub selection: TargetRequest,
    pub fence: Fence,
}

/// The selection of targets and assumptions. No name in it has been looked up in the design.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TargetRequest {
    pub assertion: Option<String>,
    /// A cover's label, or else a property to cover.
    pub cover: Option<String>,
    /// Properties to assert, which the sources do not have.
    pub asserted: Vec<String>,
    /// Where the hunt stops. `None` is at no depth.
    pub depth: Option<Depth>,
    /// Whether, with no label, the targets are all the covers and not all the assertions.
    pub is_for_covers: bool,
    /// Whether each target gets a verdict of its own.
    pub is_for_all: bool,
    /// Assertions that are known to fail.
    pub waived: Vec<String>,
    /// The predicates and properties to assume, and the labels of assertions to assume.
    pub assumed: Vec<String>,
    /// Assumptions of the sources that are left out.
    pub skipped: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Depth {
    Cycles(u32),
    /// The `depth` of the SymbiYosys file.
    OfFile,
}
