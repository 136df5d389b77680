//! `--like`: what a hunt on changed sources takes from an earlier one. None of it is taken to be true.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use cairn_exchange::{Candidate, Status};
use cairn_frontend::{Aim, Fence, Language, Recipe, Request};
use cairn_hunt::{Counsel, Elaboration, Offer, Proposal, State, Usage, Waypoint};
use cairn_model::symbols::Check;

use crate::stage::Stage;
use crate::{Outset, Record, ledger_of};

/// So many of its waypoints are tried again.
const MOST: usize = 64;

pub struct Earlier {
    ledger: PathBuf,
    state: State,
    stage: Arc<Stage>,
}

impl Earlier {
    pub fn open(path: &Path) -> Result<Earlier> {
        let open = || {
            let Record { state, stage, .. } = Record::open(path)?;
            Ok(Earlier { ledger: ledger_of(path)?, state, stage })
        };
        let opened: Result<Earlier> = open();
        opened.with_context(|| format!("cannot hunt like {}", path.display()))
    }

    pub(crate) fn ledger(&self) -> PathBuf {
        self.ledger.clone()
    }

    /// As it was stated when that hunt started.
    fn stated(&self) -> &Elaboration {
        &self.state.revisions().next().expect("there is the original").design
    }

    /// Its first trace, if that starts at reset.
    pub(crate) fn outset(&self) -> Option<Outset> {
        let has_run = self.state.failure().is_some() && !self.state.is_from_snapshot();
        has_run.then(|| Outset { path: self.ledger.clone(), at: None, scope: None, usage: Usage::Like })
    }

    /// The waypoints that its searches reached on the way, each after the one before it on the trace, and the
    /// helpers that it proved. With no trace, they are all that it reached. What a model wrote stays marked.
    pub(crate) fn proposals(&self) -> Vec<Proposal> {
        let state = &self.state;
        let is_of_use = |status, is_helper: bool| match status {
            Status::ConfirmedUnderAssumptions => !is_helper,
            Status::Checked => !is_helper && state.catches.is_empty(),
            Status::Refuted => is_helper,
            Status::Proposed | Status::Inconclusive => false,
        };
        let all = state.graph.waypoints().map(|(_, waypoint)| waypoint);
        let kept: Vec<_> =
            all.filter(|it| is_of_use(state.status(it), it.candidate().unreachable)).take(MOST).collect();
        let id =
            |old: &str| Some(format!("like-{}", 1 + kept.iter().position(|it| it.candidate().id == old)?));
        let offer = |waypoint: &&Waypoint| {
            let old = waypoint.candidate();
            let author = match (state.counsel_of(waypoint), waypoint.source) {
                (Some(counsel), _) => format!("model-written, by {}", counsel.author),
                (_, Some(task)) => format!("proposed by {}", state.plugin_of(&state[task].task).name),
                _ => "a hint".into(),
            };
            Offer::from(Candidate {
                id: id(&old.id).expect("it is kept"),
                after: old.after.iter().filter_map(|before| id(before)).collect(),
                within: None,
                rank: None,
                rationale: format!(
                    "It was {} in the earlier hunt, where it was {author}.",
                    state.status(waypoint)
                ),
                evidence: Vec::new(),
                ..old.clone()
            })
        };
        let model = |waypoint: &Waypoint| state.counsel_of(waypoint).map(|counsel| counsel.author.clone());
        let proposal = |group: &[&Waypoint]| Proposal {
            offers: group.iter().map(offer).collect(),
            counsel: model(group[0]).map(|author| Counsel { author, ..Counsel::default() }.into()),
            is_inherited: true,
            ..Proposal::default()
        };
        kept.chunk_by(|a, b| model(a) == model(b)).map(proposal).collect()
    }

    /// The same files where they are now, with the same settings and target.
    pub fn request(&self, home: &Path) -> Result<Request> {
        let Elaboration { folder, recipe, sources, target, aim, assumed, .. } = self.stated();
        let recipe: Recipe = serde_json::from_value(recipe.clone()).context("its recipe is malformed")?;
        let is_plain = recipe.script.is_none() && sources.iter().all(|source| !source.is_copy);
        ensure!(
            is_plain,
            "the earlier hunt's files cannot be found again by their names; give its inputs too"
        );
        let root = self.ledger.with_file_name(folder);
        let root = root.canonicalize().with_context(|| {
            format!("cannot find the earlier hunt's sources in {root:?}; give its inputs too")
        })?;
        let names = recipe.files.iter().chain(&recipe.include_dirs);
        let is_own = self.state.first.actor == crate::runner_key(home)?.public();
        let within = (!is_own).then(|| confine(names.map(|name| root.join(name)))).transpose()?;
        let known = sources.iter().map(|source| root.join(&source.path)).collect();
        let paths = |names: &[String]| names.iter().map(|name| root.join(name)).collect();
        let resets = recipe.resets.iter().map(|it| {
            let (level, returns) =
                (if it.active_high { "" } else { "!" }, if it.returns { ":free" } else { "" });
            format!("{level}{}:{}{returns}", it.signal, it.cycles)
        });
        let has_none = recipe.resets.is_empty() && !recipe.infers_reset && recipe.language == Language::Rtl;
        let clocks = recipe.clocks.iter().map(|(name, period)| {
            let phase = recipe.phases.iter().find(|it| it.0 == *name).map(|it| format!("@{}", it.1));
            period.map_or(name.clone(), |it| format!("{name}={it}{}", phase.unwrap_or_default()))
        });
        let only = if let [only] = &target[..] { Some(only.clone()) } else { None };
        Ok(Request {
            inputs: paths(&recipe.files),
            include_dirs: paths(&recipe.include_dirs),
            resets: resets.chain(has_none.then(|| "none".into())).collect(),
            clocks: clocks.collect(),
            top: recipe.top,
            ties: recipe.ties,
            parameters: recipe.parameters,
            defines: recipe.defines,
            cuts: recipe.cuts,
            blackboxes: recipe.blackboxes,
            liveness_bound: recipe.liveness_bound,
            aim: Aim {
                assertion: only.clone().filter(|_| !aim.is_for_covers),
                cover: only.filter(|_| aim.is_for_covers),
                is_for_covers: aim.is_for_covers,
                is_for_all: aim.is_for_all,
                waived: aim.waived.clone(),
                assumed: assumed.clone(),
                skipped: aim.skipped.clone(),
            },
            fence: Fence { home: None, within, earlier: Some((root.clone(), known)) },
            ..Request::default()
        })
    }

    /// Notes in `now` what the user must hear before they take a new verdict for an answer to the old one.
    pub(crate) fn compare(&self, now: &mut Elaboration, stage: &Stage) {
        let then = &self.state.design;
        let differs = |fields: &[&str]| fields.iter().any(|&field| then.recipe[field] != now.recipe[field]);
        let [old, new] = [&*self.stage, stage].map(|stage| {
            let symbols = &stage.problem.design.symbols;
            let target = stage.problem.target.iter().map(|&place| &symbols.assertions[place]);
            (wording(target), wording(symbols.assumptions.iter()))
        });
        let parts = [
            ("target", old.0 != new.0),
            ("assumptions", old.1 != new.1),
            ("parameters or macros", differs(&["parameters", "defines"])),
            ("resets or clocks", differs(&["resets", "clocks", "phases"])),
            ("ties, cut points or black boxes", differs(&["ties", "cuts", "blackboxes"])),
            ("liveness bound", differs(&["liveness_bound"])),
        ];
        now.unlike = parts.iter().filter(|part| part.1).map(|part| part.0.into()).collect();
        now.is_unchanged = then.revision == now.revision;
    }
}

/// Somebody else's ledger may name any of this user's files, and the new ledger would hold them. Gives the
/// folder that the files which these include or load must lie in too.
fn confine(paths: impl Iterator<Item = PathBuf>) -> Result<PathBuf> {
    let here = std::env::current_dir()?.canonicalize()?;
    let mut found = paths.filter_map(|path| path.canonicalize().ok());
    match found.find(|path| !path.starts_with(&here)) {
        Some(path) => bail!(
            "the earlier hunt is somebody else's, and names {}, which is outside this folder; give its inputs too",
            cairn_report::plain(&path.to_string_lossy())
        ),
        None => Ok(here),
    }
}

/// Neither their layout nor their lines count. A check with no label has its line in its name.
fn wording<'c>(checks: impl Iterator<Item = &'c Check>) -> Vec<String> {
    let words = |check: &Check| check.text.as_ref().unwrap_or(&check.name).split_whitespace().collect();
    let mut all: Vec<String> = checks.map(words).collect();
    all.sort();
    all
}
