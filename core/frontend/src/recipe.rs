//! All that is needed, besides the sources and Yosys, to elaborate again. A ledger stores it.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::Edit;

/// How to elaborate the sources. Paths are as in [`Source`](crate::Source).
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Recipe {
    pub language: Language,
    /// The files in the order in which they are read. Included files are not listed.
    pub files: Vec<String>,
    /// Those of the files that are libraries. Their modules yield to any other of the same name, and are no tops.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub libraries: Vec<String>,
    /// The top module. `None` stands for the only module that no other instantiates.
    pub top: Option<String>,
    #[serde(alias = "reset", deserialize_with = "cairn_model::symbols::one_or_more")]
    pub resets: Vec<DeclaredReset>,
    /// Whether no reset is declared, and one is inferred if the design leaves no doubt about it.
    pub infers_reset: bool,
    /// Inputs that are clocks, each with its period if it has one. Only the ratios of periods matter.
    pub clocks: Vec<(String, Option<u32>)>,
    /// The clocks whose phase is pinned, each with its delay in the units of the periods. Others have any phase.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub phases: Vec<(String, u32)>,
    /// Signals that have a constant value, whatever drives them.
    pub ties: Vec<(String, String)>,
    pub parameters: Vec<(String, String)>,
    pub defines: Vec<(String, Option<String>)>,
    /// The include folders. `.` is the folder that the sources' paths start from.
    pub include_dirs: Vec<String>,
    /// Signals that take any value in each cycle, whatever drives them.
    pub cuts: Vec<String>,
    /// Modules whose outputs are cut, and whose assertions and assumptions are left out. They may be missing.
    pub blackboxes: Vec<String>,
    /// The cycles within which anything must happen that a property waits for without a bound.
    pub liveness_bound: Option<u32>,
    /// The kinds of check that cairn adds to those of the sources.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub auto_checks: BTreeSet<AutoCheck>,
    /// The full names of the assertions that are assumed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub assumed_assertions: Vec<String>,
    /// The names in the properties that the engineer typed. A signal whose path is made of them stays in the model.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub watched: BTreeSet<String>,
    pub script: Option<Script>,
}

impl Recipe {
    /// Whether a script has Yosys's own Verilog reader read the design, which departs from the standard in places.
    pub(crate) fn is_read_by_yosys(&self) -> bool {
        self.script.iter().flat_map(|script| script.readings.values()).any(|reading| reading.is_by_yosys)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum AutoCheck {
    Case,
    Index,
    Divide,
    Enum,
}

/// The kinds of automatic check that one word stands for: the name of a kind, or `all`.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct AutoChecks(pub Vec<AutoCheck>);

impl FromStr for AutoChecks {
    type Err = String;

    fn from_str(word: &str) -> Result<AutoChecks, String> {
        use AutoCheck::*;
        Ok(AutoChecks(match word.trim().to_lowercase().as_str() {
            "case" => vec![Case],
            "index" => vec![Index],
            "divide" => vec![Divide],
            "enum" => vec![Enum],
            "all" => vec![Case, Index, Divide, Enum],
            _ => {
                return Err(format!(
                    "`{word}` is no automatic check; give `case`, `index`, `divide`, `enum` or `all`"
                ));
            }
        }))
    }
}

impl TryFrom<String> for AutoChecks {
    type Error = String;

    fn try_from(word: String) -> Result<AutoChecks, String> {
        word.parse()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Language {
    #[default]
    Rtl,
    Btor2,
    Aiger,
}

impl fmt::Display for Language {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Language::Rtl => "RTL",
            Language::Btor2 => "BTOR2",
            Language::Aiger => "AIGER",
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DeclaredReset {
    pub signal: String,
    pub active_high: bool,
    pub cycles: u32,
    /// Whether the reset is a free input after those cycles.
    #[serde(default)]
    pub returns: bool,
}

/// What a SymbiYosys file says beyond the rest of a recipe.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Script {
    /// How the script reads each of the recipe's files.
    pub readings: BTreeMap<String, Reading>,
    /// Kinds of checks that are left out.
    pub removed: Vec<Flavor>,
    /// Whether every input is free in each global step, a lone clock too.
    pub is_multiclock: bool,
    /// The steps from the start in which no assertion fails and no cover is met.
    pub skip: u32,
    /// The steps that SymbiYosys would search.
    pub depth: Option<u32>,
    /// Whether the mode is `prove`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_for_proof: bool,
    /// Whether the assertions are checked on the way to each cover.
    pub has_cover_assert: bool,
    /// Whether every engine works on words, and so reads 0 past the end of a vector.
    pub has_word_engines: bool,
    /// The options and commands that cairn ignores, and that could change the answer.
    pub ignored: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task: Option<String>,
    /// The results that the option `expect` lists, in lower case.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub expected: Vec<String>,
    /// What the script does to single checks, in order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub edits: Vec<Edit>,
    /// Whether a check counts only in the `depth` steps that SymbiYosys would search.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub stops_at_depth: bool,
    /// The lines that the Python blocks gave, each with the line on which its block starts.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub generated: Vec<(u32, String)>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Reading {
    /// Whether the script reads the file with Yosys's own Verilog reader, and not with Verific or slang.
    pub is_by_yosys: bool,
    /// Whether code between `translate_off` and `translate_on` is left out.
    pub obeys_translate_off: bool,
    /// Whether `FORMAL` is defined in the file. Otherwise `SYNTHESIS` is.
    pub is_formal: bool,
    /// Macros that are defined, or with `None` undefined, just before the file.
    pub defines: Vec<(String, Option<String>)>,
    pub ignores_restrict: bool,
    pub assumes_asserts: bool,
    pub asserts_assumes: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Flavor {
    Assert,
    Assume,
    Cover,
    /// An assertion or assumption that only an endless run can break.
    Liveness,
}
