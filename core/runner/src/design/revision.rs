//! Builds a revision from the sources and all that was stated about them, and the diff between two revisions.

use std::sync::Arc;

use anyhow::{Result, anyhow, bail, ensure};
use cairn_frontend::{Built, Recipe, Yosys};
use cairn_hunt::{Change, ChangeRequest, Elaboration, Hash};
use cairn_model::Design;
use cairn_model::symbols::{Check, Kind, Omission, Signal, Symbols, Type};
use cairn_model::unmodelled::Dependents;
use cairn_sva::temporal::{self, Directive, Stated};

use crate::checking::{LoadedRevision, Project};
use crate::storage::Store;

/// What it takes to run the front end.
pub struct FrontEnd<'f> {
    pub yosys: Yosys,
    /// Hears of slow steps.
    pub progress: &'f dyn Fn(&str),
}

impl FrontEnd<'_> {
    /// A front end that tells nothing of its progress. With no `yosys` it has the pinned build.
    pub(crate) fn quiet(yosys: &Option<Yosys>, home: &std::path::Path) -> FrontEnd<'static> {
        FrontEnd { yosys: yosys.clone().unwrap_or(Yosys::Wasm { home: home.into() }), progress: &|_| {} }
    }
}

/// This Yosys is not the one that the hunt used, and could give another model from the same sources.
#[derive(Debug, thiserror::Error)]
#[error("the hunt used {recorded}, and this is {found}; name that build with --yosys, or leave --yosys out")]
pub(crate) struct OtherYosys {
    recorded: String,
    found: String,
}

/// Makes a design again from the ledger. Of `stated`, it takes only what the engineer chose.
pub(crate) fn rebuild(
    store: &dyn Store,
    stated: &Elaboration,
    tool: &FrontEnd,
) -> Result<(Elaboration, Arc<LoadedRevision>)> {
    let Project { sources, mut recipe } = Project::read(store, stated)?;
    add_cuts(&mut recipe, &stated.changes);
    let built = cairn_frontend::rebuild(&sources, &recipe, &tool.yosys, &mut |news| (tool.progress)(news))?;
    if let (Some(recorded), Some(found)) = (stated.yosys.clone(), built.yosys.clone())
        && recorded != found
    {
        bail!(OtherYosys { recorded, found });
    }
    finish(built, stated.clone(), store)
}

/// Adds those of some changes to a recipe that the front end makes.
pub(crate) fn add_cuts(recipe: &mut Recipe, changes: &[Change]) {
    for change in changes {
        match change {
            Change::Cut { signal } => recipe.cuts.push(signal.clone()),
            Change::Blackbox { module } => recipe.blackboxes.push(module.clone()),
            _ => {}
        }
    }
}

/// Adds the assumptions, the typed properties and the other changes of `stated` to a design.
pub(crate) fn amend(design: &mut Design, stated: &Elaboration) -> Result<()> {
    let bound = stated.recipe["liveness_bound"].as_u64().map(|it| it as u32);
    stated.selection.skipped.iter().for_each(|name| skip(design, name));
    for (number, text) in (1..).zip(&stated.assumed) {
        assume(design, format!("--assume #{number}"), text, bound)?;
    }
    for (number, text) in (1..).zip(&stated.selection.typed) {
        super::typed::add(design, stated.selection.is_for_covers, number, text, bound)?;
    }
    for (number, change) in (1..).zip(&stated.changes) {
        apply(design, number, change, bound)?;
    }
    Ok(())
}

/// Amends a design by `stated`, and fills in all that follows.
pub(crate) fn finish(
    built: Built,
    mut stated: Elaboration,
    store: &dyn Store,
) -> Result<(Elaboration, Arc<LoadedRevision>)> {
    let mut design = built.design;
    amend(&mut design, &stated)?;
    for names in [&mut stated.target, &mut stated.selection.on_the_way] {
        names.retain(|name| design.symbols.assertions.iter().any(|check| check.name == *name));
    }
    stated.has_inferred_reset = design.symbols.resets().iter().any(|reset| reset.again.is_some());
    ensure!(!stated.target.is_empty(), "no assertion of the target is left");
    let omissions = &design.symbols.omissions;
    let is_unmodelled = |name: &String| omissions.iter().any(|it| it.check.name == *name && !it.is_wanted);
    stated.selection.unmodelled.retain(is_unmodelled);
    if let Some(recording) = &mut stated.recording {
        crate::checking::imported::settle(store, recording, &mut design)?;
    }
    let (model, symbols) = design.to_texts();
    let [revision, names] = [&model, &symbols].map(|text| Hash::of(text.as_bytes()));
    let loaded = LoadedRevision::new(cairn_host::Design { model, symbols }, &stated)?;
    let (yosys, warnings, reset_cycles) = (built.yosys, built.warnings, loaded.reset_cycles());
    Ok((Elaboration { revision, symbols: names, yosys, warnings, reset_cycles, ..stated }, loaded))
}

/// The request for more changes to `parent`, and the revision that it asks for.
pub(crate) fn request(
    store: &dyn Store,
    parent: &Elaboration,
    changes: &[Change],
    reason: &str,
    tool: &FrontEnd,
) -> Result<(ChangeRequest, Arc<LoadedRevision>)> {
    let stated = Elaboration { changes: [&parent.changes[..], changes].concat(), ..parent.clone() };
    let (design, loaded) = rebuild(store, &stated, tool)?;
    let before = LoadedRevision::load(store, parent)?;
    let diff = diff(&before.problem.design.symbols, &loaded.problem.design.symbols, changes);
    Ok((ChangeRequest { parent: parent.revision, design, diff, reason: reason.into() }, loaded))
}

fn apply(design: &mut Design, number: usize, change: &Change, bound: Option<u32>) -> Result<()> {
    match change {
        Change::Assume { predicate } => assume(design, format!("change #{number}"), predicate, bound)?,
        Change::Drop { assumption } => {
            for place in find(&design.symbols, false, assumption)?.into_iter().rev() {
                design.model.constraints.remove(place);
                design.symbols.assumptions.remove(place);
            }
        }
        Change::Weaken { assumption, unless } => {
            for place in find(&design.symbols, false, assumption)? {
                weaken(design, place, unless)?;
            }
        }
        Change::Assert { assertion, predicate } => {
            for place in find(&design.symbols, true, assertion)? {
                replace_condition(design, place, predicate, bound)?;
            }
        }
        Change::Cut { .. } | Change::Blackbox { .. } => {}
    }
    Ok(())
}

fn weaken(design: &mut Design, place: usize, unless: &str) -> Result<()> {
    let waived = property(design, "--weaken", unless, Directive::Cover, None)?.0.node;
    design.model.constraints[place] = design.model.any([design.model.constraints[place], waived]);
    let text = &mut design.symbols.assumptions[place].text;
    *text = Some(format!("{} unless {unless}", text.as_deref().unwrap_or("as in the sources")));
    Ok(())
}

fn replace_condition(design: &mut Design, place: usize, predicate: &str, bound: Option<u32>) -> Result<()> {
    let Check { name, at, guard, is_cover, .. } = design.symbols.assertions[place].clone();
    ensure!(!is_cover, "`{name}` is a cover, and no assertion");
    let (Stated { node, asks, .. }, bound) =
        property(design, "--assert", predicate, Directive::Assert, bound)?;
    let fails = design.model.not(node);
    design.model.bads[place] = design.model.all(guard.into_iter().chain([fails]));
    let checked = Some(design.model.all(asks.into_iter().flat_map(|asks| guard.into_iter().chain([asks]))));
    let text = Some(format!("assert ({predicate});"));
    design.symbols.assertions[place] = Check { name, text, at, guard, checked, bound, ..Check::default() };
    Ok(())
}

/// Skips an assumption. One that the model has becomes an omission, like those that it lacks.
fn skip(Design { model, symbols }: &mut Design, name: &str) {
    if let Some(place) = symbols.assumptions.iter().position(|check| check.name == name) {
        model.constraints.remove(place);
        let (check, why) =
            (Check { guard: None, ..symbols.assumptions.remove(place) }, "it is skipped".into());
        symbols.omissions.push(Omission { check, is_assumption: true, why, is_wanted: false });
    }
}

fn assume(design: &mut Design, name: String, text: &str, bound: Option<u32>) -> Result<()> {
    let older = design.model.states().len();
    let (stated, bound) = property(design, "--assume", text, Directive::Assume, bound)?;
    // With a name, the first value of its past goes with a trace to another revision.
    let Design { model, symbols } = design;
    let pasts =
        model.states()[older..].iter().filter(|it| it.init.is_none() && !model.sort(it.node).is_array());
    for (place, past) in pasts.enumerate() {
        let owner: String = name.chars().filter(char::is_ascii_alphanumeric).collect();
        let ty = Type::unsigned(model.width(past.node));
        let signal = Signal { node: past.node, kind: Kind::Register, ty, at: None };
        symbols.signals.insert(format!("$past${owner}${place}"), signal);
    }
    design.model.constraints.push(stated.node);
    design.symbols.assumptions.push(Check { name, text: Some(text.into()), bound, ..Check::default() });
    Ok(())
}

/// Compiles an SVA property. Also gives the liveness bound, if the property needs it.
pub(super) fn property(
    design: &mut Design,
    flag: &str,
    text: &str,
    directive: Directive,
    bound: Option<u32>,
) -> Result<(Stated, Option<u32>)> {
    let Design { model, symbols } = design;
    let bound =
        bound.filter(|_| temporal::state(text, directive, None, &mut model.clone(), symbols).is_err());
    let stated = temporal::state(text, directive, bound, model, symbols);
    let stated = stated.map_err(|error| anyhow!("in {flag}, {}", error.render(text)))?;
    match Dependents::new(design).explain([stated.node]) {
        Some(why) => Err(anyhow!("{flag} '{text}' cannot be modelled: {why}")),
        None => Ok((stated, bound)),
    }
}

/// The place of the assertion or assumption with a name, or the places of those that a label with wildcards means.
fn find(symbols: &Symbols, is_assertion: bool, name: &str) -> Result<Vec<usize>> {
    let (kind, checks) =
        if is_assertion { ("assertion", &symbols.assertions) } else { ("assumption", &symbols.assumptions) };
    let names: Vec<&str> = checks.iter().map(|check| check.name.as_str()).collect();
    let meant = match names.iter().position(|known| *known == name) {
        Some(place) => return Ok(vec![place]),
        None if name.contains(['*', '?']) => cairn_frontend::labelled(symbols, &names, name),
        None => Vec::new(),
    };
    let places =
        Vec::from_iter((0..names.len()).filter(|&at| meant.contains(&names[at]) && !checks[at].is_cover));
    ensure!(
        !places.is_empty(),
        "the design has no {kind} `{name}`; {}",
        super::selection::advice(name, &names)
    );
    Ok(places)
}

fn diff(old: &Symbols, new: &Symbols, changes: &[Change]) -> Vec<String> {
    let lines = |symbols: &Symbols| {
        let line = |kind, check: &Check| {
            let at = check.at.as_ref().map(|at| format!(" ({at})")).unwrap_or_default();
            format!("{kind} {}{at}: {}", check.name, check.text.as_deref().unwrap_or("as in the sources"))
        };
        let assumptions = symbols.assumptions.iter().map(|check| line("assumption", check));
        let assertions = symbols.assertions.iter().map(|check| line("assertion", check));
        let unknowns = symbols.unknowns.iter().filter(|unknown| unknown.what.ends_with(cairn_frontend::CUT));
        let cuts = unknowns.map(|it| format!("any value for {}", it.what));
        assumptions.chain(assertions).chain(cuts).collect::<Vec<_>>()
    };
    let (old, new) = (lines(old), lines(new));
    let only = |sign, of: &[String], not: &[String]| {
        of.iter().filter(|line| !not.contains(line)).map(|line| format!("{sign} {line}")).collect::<Vec<_>>()
    };
    let boxes = changes.iter().filter(|change| matches!(change, Change::Blackbox { .. }));
    [boxes.map(|change| format!("+ {change}")).collect(), only('-', &old, &new), only('+', &new, &old)]
        .concat()
}
