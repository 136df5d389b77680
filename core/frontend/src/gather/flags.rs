//! Puts the flags over what the project says. A flag replaces one value, and adds to a list.

use std::collections::{BTreeMap, BTreeSet};

use cairn_sva::token::{Token, tokens};

use crate::project::{Pace, Settings};
use crate::{DeclaredReset, Depth, Error, Language, Recipe, Request, TargetRequest};

/// Merges the flags with the project's settings. The recipe then lacks only its paths.
pub fn apply(
    request: &Request,
    project: &Settings,
    language: Language,
) -> Result<(Recipe, TargetRequest), Error> {
    let resets = resets(&request.resets, project.resets.as_deref())?;
    let flagged = request.clocks.iter().map(|flag| clock(flag)).collect::<Result<Vec<_>, _>>()?;
    let clocks = overridden(&project.clocks, &flagged);
    let selection = selection(&request.selection, &project.selection);
    let mut recipe = Recipe {
        libraries: Vec::new(),
        language,
        files: Vec::new(),
        top: request.top.clone().or(project.top.clone()),
        infers_reset: resets.is_none() && language == Language::Rtl && project.script.is_none(),
        resets: resets.unwrap_or_default(),
        phases: clocks.iter().filter_map(|(name, pace)| Some((name.clone(), (*pace)?.phase?))).collect(),
        clocks: clocks.into_iter().map(|(name, pace)| (name, pace.map(|it| it.period.get()))).collect(),
        ties: overridden(&project.ties, &request.ties),
        parameters: overridden(&project.parameters, &request.parameters),
        defines: overridden(&project.defines, &request.defines),
        include_dirs: Vec::new(),
        cuts: joined(&project.cuts, &request.cuts),
        blackboxes: joined(&project.blackboxes, &request.blackboxes),
        liveness_bound: request.liveness_bound.or(project.liveness_bound),
        auto_checks: project.auto_checks.iter().chain(&request.auto_checks).copied().collect(),
        assumed_assertions: Vec::new(),
        watched: watched(&selection),
        script: project.script.clone(),
    };
    if request.selection.depth == Some(Depth::OfFile) {
        let script = recipe.script.as_mut().filter(|script| script.depth.is_some_and(|depth| depth > 0));
        let why = "`--depth file` needs a SymbiYosys file with a depth of at least 1, and not in `mode live`; give a number";
        script.ok_or(Error::Input(why.into()))?.stops_at_depth = true;
    }
    let is_tied = |cut: &&String| recipe.ties.binary_search_by_key(cut, |(signal, _)| signal).is_ok();
    if let Some(signal) = recipe.cuts.iter().find(is_tied) {
        return Err(Error::Input(format!("`{signal}` cannot be both tied and cut")));
    } else if recipe.liveness_bound == Some(0) {
        return Err(Error::Input("a liveness bound is at least 1 cycle".into()));
    }
    let for_rtl = [
        ("--top", recipe.top.is_some()),
        ("--reset", !recipe.resets.is_empty()),
        ("--clock", !recipe.clocks.is_empty()),
        ("--liveness-bound", recipe.liveness_bound.is_some()),
        ("--auto-checks", !recipe.auto_checks.is_empty()),
        ("-P", !recipe.parameters.is_empty()),
        ("-D", !recipe.defines.is_empty()),
        ("-I", !request.include_dirs.is_empty() || !project.include_dirs.is_empty()),
    ];
    match for_rtl.iter().find(|(_, is_given)| *is_given && language != Language::Rtl) {
        Some((flag, _)) => Err(Error::Input(format!("{flag} applies to RTL, and the input is {language}"))),
        None => Ok((recipe, selection)),
    }
}

/// The names in what may be typed properties.
fn watched(selection: &TargetRequest) -> BTreeSet<String> {
    let tokens = selection.asserted.iter().chain(&selection.cover).flat_map(|text| tokens(text, 0));
    tokens.filter(Token::is_name).map(|name| name.text.trim_start_matches('\\').trim_end().into()).collect()
}

fn selection(flags: &TargetRequest, project: &TargetRequest) -> TargetRequest {
    let has_label = flags.assertion.is_some() || flags.cover.is_some() || !flags.asserted.is_empty();
    let chosen = if has_label || flags.is_for_covers { flags } else { project };
    TargetRequest {
        is_for_all: flags.is_for_all || project.is_for_all && !has_label,
        depth: flags.depth,
        waived: joined(&project.waived, &flags.waived),
        assumed: joined(&project.assumed, &flags.assumed),
        skipped: joined(&project.skipped, &flags.skipped),
        ..chosen.clone()
    }
}

/// The declared resets, if any. The flags replace the project's, as a flag may be there to correct it.
fn resets(flags: &[String], project: Option<&[DeclaredReset]>) -> Result<Option<Vec<DeclaredReset>>, Error> {
    let declared = project.unwrap_or_default();
    let cycles = |signal: &str| match (declared.iter().find(|it| it.signal == signal), flags) {
        (Some(same), _) => same.cycles,
        (None, [_]) => declared.iter().map(|it| it.cycles).max().unwrap_or(1),
        (None, _) => 1,
    };
    let resets = match flags {
        [] => return project.map(|resets| distinct(resets.to_vec())).transpose(),
        [flag] if flag == "none" => Vec::new(),
        _ if flags.iter().any(|flag| flag == "none") => {
            return Err(Error::Input("`--reset none` cannot go with another --reset".into()));
        }
        _ => flags.iter().map(|flag| reset(flag, cycles)).collect::<Result<_, _>>()?,
    };
    distinct(resets).map(Some)
}

fn distinct(resets: Vec<DeclaredReset>) -> Result<Vec<DeclaredReset>, Error> {
    let mut seen = BTreeSet::new();
    match resets.iter().find(|reset| !seen.insert(reset.signal.clone())) {
        Some(reset) => Err(Error::Input(format!("the reset `{}` is declared twice", reset.signal))),
        None => Ok(resets),
    }
}

fn reset(flag: &str, usual_cycles: impl Fn(&str) -> u32) -> Result<DeclaredReset, Error> {
    let parts: Vec<_> = flag.split(':').map(str::trim).collect();
    let (parts, returns) = match parts.split_last() {
        Some((last, rest @ [_, ..])) if last.eq_ignore_ascii_case("free") => (rest, true),
        _ => (&parts[..], false),
    };
    let signal = parts[0].strip_prefix('!').unwrap_or(parts[0]).trim_start();
    let active_high = !parts[0].starts_with('!');
    let cycles = match parts {
        [_] => Some(usual_cycles(signal)),
        [_, cycles] => cycles.parse().ok().filter(|cycles| *cycles > 0),
        _ => None,
    };
    match cycles.filter(|_| !signal.is_empty()) {
        Some(cycles) => Ok(DeclaredReset { signal: signal.into(), active_high, cycles, returns }),
        None => Err(Error::Input(format!(
            "`--reset {flag}` is not [!]SIGNAL[:CYCLES][:free], with at least 1 cycle, such as `!rst_n:2`"
        ))),
    }
}

fn clock(flag: &str) -> Result<(String, Option<Pace>), Error> {
    let (signal, pace) = super::definition(flag);
    match (signal.trim(), pace.map(|text| Pace::parse(&text))) {
        ("", _) | (_, Some(None)) => Err(Error::Input(format!(
            "`--clock {flag}` is not SIGNAL[=PERIOD[@PHASE]], with a whole period of at least 1 and a phase below \
             it, such as `clk=2` or `clk=4@1`"
        ))),
        (signal, pace) => Ok((signal.into(), pace.flatten())),
    }
}

/// The last value given for each name, in the order of the names.
fn overridden<V: Clone>(project: &[(String, V)], flags: &[(String, V)]) -> Vec<(String, V)> {
    let mut values = BTreeMap::new();
    values.extend(project.iter().chain(flags).cloned());
    values.into_iter().collect()
}

/// The project's items and then those of the flags, each once.
fn joined(project: &[String], flags: &[String]) -> Vec<String> {
    let mut seen = BTreeSet::new();
    project.iter().chain(flags).filter(|item| seen.insert(*item)).cloned().collect()
}
