//! The values that each key of a project file takes.

use std::collections::BTreeMap;
use std::fmt;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, MapAccess, SeqAccess, Unexpected, Visitor};
use serde::{Deserialize, Deserializer};

use super::{Pace, Settings};
use crate::{AutoChecks, DeclaredReset, TargetRequest};

#[derive(Deserialize)]
pub struct Project {
    design: Design,
    #[serde(default)]
    target: Target,
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "the table [design]")]
struct Design {
    files: Vec<PathBuf>,
    file_lists: Vec<PathBuf>,
    top: Option<String>,
    reset: Option<Resets>,
    clocks: Option<Clocks>,
    parameters: BTreeMap<String, Text>,
    defines: BTreeMap<String, Text>,
    include_dirs: Vec<PathBuf>,
    ties: BTreeMap<String, Tie>,
    cuts: Vec<String>,
    blackboxes: Vec<String>,
    auto_checks: Vec<AutoChecks>,
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "the table [target]")]
struct Target {
    assertion: Option<String>,
    assert: Vec<String>,
    cover: Option<Cover>,
    all: bool,
    waive: Vec<String>,
    assume: Vec<String>,
    skip_assumptions: Vec<String>,
    liveness_bound: Option<NonZeroU32>,
}

struct Resets(Vec<Reset>);

#[derive(Deserialize)]
#[serde(expecting = "a table such as { signal = \"rst\", active = \"high\" }")]
struct Reset {
    signal: String,
    active: Level,
    cycles: Option<NonZeroU32>,
    #[serde(default)]
    returns: bool,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Level {
    High,
    Low,
}

#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "expected a list of names, or a table of whole periods of at least 1 such as { fast = 2, slow = 3 }, or with a pinned phase below the period, \"4@1\""
)]
enum Clocks {
    Free(Vec<String>),
    Periods(BTreeMap<String, Period>),
}

#[derive(Deserialize)]
#[serde(try_from = "Text")]
struct Period(Pace);

impl TryFrom<Text> for Period {
    type Error = &'static str;

    fn try_from(text: Text) -> Result<Period, Self::Error> {
        let pace = match text {
            Text::Number(period) => Pace::parse(&period.to_string()),
            Text::Verbatim(text) => Pace::parse(&text),
            Text::Flag(_) => None,
        };
        pace.map(Period).ok_or("no period")
    }
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a label, a property, or `true` for every cover")]
enum Cover {
    Every(bool),
    Label(String),
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected an integer, a boolean, or SystemVerilog in a string")]
enum Text {
    Flag(bool),
    Number(i64),
    Verbatim(String),
}

/// A tie's value, or a table of more ties: to TOML, `dut.mode = 1` is a table in a table.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected an integer, a boolean, or SystemVerilog in a string")]
enum Tie {
    Value(Text),
    Scope(BTreeMap<String, Tie>),
}

impl Project {
    /// The project's settings, with paths from `base`, the project file's folder.
    pub fn settings(self, base: &Path) -> Settings {
        let Project { design, target } = self;
        let paths = |paths: Vec<PathBuf>| paths.iter().map(|path| base.join(path)).collect();
        let reset = |Reset { signal, active, cycles, returns }| DeclaredReset {
            signal,
            active_high: active == Level::High,
            cycles: cycles.map_or(1, Into::into),
            returns,
        };
        let mut settings = Settings {
            files: paths(design.files),
            file_lists: paths(design.file_lists),
            include_dirs: paths(design.include_dirs),
            top: design.top,
            resets: design.reset.map(|resets| resets.0.into_iter().map(reset).collect()),
            clocks: match design.clocks {
                None => Vec::new(),
                Some(Clocks::Free(names)) => names.into_iter().map(|name| (name, None)).collect(),
                Some(Clocks::Periods(all)) => all.into_iter().map(|(name, it)| (name, Some(it.0))).collect(),
            },
            parameters: design.parameters.into_iter().map(|(name, it)| (name, it.into_verilog())).collect(),
            cuts: design.cuts,
            blackboxes: design.blackboxes,
            auto_checks: design.auto_checks.into_iter().flat_map(|kinds| kinds.0).collect(),
            liveness_bound: target.liveness_bound.map(Into::into),
            selection: TargetRequest {
                assertion: target.assertion,
                is_for_covers: matches!(target.cover, Some(Cover::Every(true))),
                cover: if let Some(Cover::Label(label)) = target.cover { Some(label) } else { None },
                asserted: target.assert,
                depth: None,
                is_for_all: target.all,
                waived: target.waive,
                assumed: target.assume,
                skipped: target.skip_assumptions,
            },
            ..Settings::default()
        };
        for (name, value) in design.defines {
            match value {
                Text::Flag(true) => settings.defines.push((name, None)),
                Text::Flag(false) => drop(settings.undefined.insert(name)),
                _ => settings.defines.push((name, Some(value.into_verilog()))),
            }
        }
        design.ties.into_iter().for_each(|(name, tie)| tie.flatten(name, &mut settings.ties));
        settings
    }
}

impl Text {
    fn into_verilog(self) -> String {
        match self {
            Text::Flag(flag) => u8::from(flag).to_string(),
            Text::Number(number) => number.to_string(),
            Text::Verbatim(text) => text,
        }
    }
}

impl Tie {
    fn flatten(self, path: String, ties: &mut Vec<(String, String)>) {
        match self {
            Tie::Value(value) => ties.push((path, value.into_verilog())),
            Tie::Scope(all) => {
                all.into_iter().for_each(|(name, it)| it.flatten(format!("{path}.{name}"), ties))
            }
        }
    }
}

/// Reads the resets by hand, because an untagged enum would not say what is wrong inside a table.
impl<'de> Deserialize<'de> for Resets {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Resets, D::Error> {
        deserializer.deserialize_any(Resets(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Resets {
    type Value = Resets;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a table such as { signal = \"rst\", active = \"high\" }, a list of them, or \"none\"")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Resets, E> {
        if text == "none" { Ok(self) } else { Err(E::invalid_value(Unexpected::Str(text), &self)) }
    }

    fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Resets, A::Error> {
        Ok(Resets(vec![Reset::deserialize(MapAccessDeserializer::new(table))?]))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Resets, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(list)).map(Resets)
    }
}
