//! `--like`: what a hunt on changed sources takes from an earlier one. None of it is taken to be true.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use cairn_exchange::{Candidate, Status};
use cairn_frontend::{Depth, Fence, Language, Recipe, Request, TargetRequest};
use cairn_hunt::{Elaboration, Evidence, LlmReply, Offer, Proposal, Waypoint};
use cairn_model::symbols::Check;

use crate::checking::{LoadedRevision, Record};
use crate::storage::runner_key;

/// The most waypoints of the earlier hunt that are tried again.
const MOST: usize = 64;

pub struct EarlierHunt {
    pub ledger: PathBuf,
    hunt: Evidence,
    loaded: Arc<LoadedRevision>,
}

impl EarlierHunt {
    pub fn open(path: &Path) -> Result<EarlierHunt> {
        let Record { ledger, hunt, loaded, .. } =
            Record::open(path).with_context(|| format!("cannot hunt like {}", path.display()))?;
        Ok(EarlierHunt { ledger, hunt, loaded })
    }

    /// The problem as it was stated when the earlier hunt started.
    fn stated(&self) -> &Elaboration {
        &self.hunt.revisions().next().expect("there is the original").design
    }

    /// Whether the hunt has a counterexample that starts at reset.
    pub fn has_run(&self) -> bool {
        self.hunt.failure().is_some() && !self.hunt.is_from_snapshot()
    }

    pub(crate) fn proposals(&self) -> Vec<Proposal> {
        proposals(&self.hunt)
    }

    /// The front end's request for the earlier hunt's files where they are now, with the same settings and target.
    pub fn request(&self, home: &Path) -> Result<Request> {
        let Elaboration { folder, recipe, sources, target, selection, assumed, .. } = self.stated();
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
        let is_own = self.hunt.first.actor == runner_key(home)?.public();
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
        // The typed properties come last in the target.
        let own = &target[..target.len().saturating_sub(selection.typed.len())];
        ensure!(
            own.len() < 2 || own.len() == target.len(),
            "the earlier hunt's target cannot be named again; give its inputs too"
        );
        let only = if let [only] = own { Some(only.clone()) } else { None };
        let (asserted, covered) = match selection.is_for_covers {
            true => (Vec::new(), selection.typed.first().cloned()),
            false => (selection.typed.clone(), None),
        };
        let files = Vec::from_iter(recipe.files.iter().filter(|it| !recipe.libraries.contains(it)).cloned());
        Ok(Request {
            inputs: paths(&files),
            libraries: paths(&recipe.libraries),
            auto_checks: recipe.auto_checks.into_iter().collect(),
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
            selection: TargetRequest {
                assertion: only.clone().filter(|_| !selection.is_for_covers),
                cover: covered.or(only.filter(|_| selection.is_for_covers)),
                asserted,
                depth: selection.depth.map(Depth::Cycles),
                is_for_covers: selection.is_for_covers,
                is_for_all: selection.is_for_all,
                waived: selection.waived.clone(),
                assumed: [&assumed[..], &recipe.assumed_assertions].concat(),
                skipped: selection.skipped.clone(),
            },
            fence: Fence { home: None, within, earlier: Some((root.clone(), known)) },
            ..Request::default()
        })
    }

    /// Notes in `now` what the user must hear before they take a new verdict for an answer to the old one.
    pub(crate) fn compare(&self, now: &mut Elaboration, loaded: &LoadedRevision) {
        let then = &self.hunt.design;
        let differs = |fields: &[&str]| fields.iter().any(|&field| then.recipe[field] != now.recipe[field]);
        let [old, new] = [&*self.loaded, loaded].map(|loaded| {
            let symbols = &loaded.problem.design.symbols;
            let target = loaded.problem.target.iter().map(|&place| &symbols.assertions[place]);
            (wording(target), wording(symbols.assumptions.iter()))
        });
        let parts = [
            ("target", old.0 != new.0),
            ("assumptions", old.1 != new.1),
            ("parameters or macros", differs(&["parameters", "defines"])),
            ("resets or clocks", differs(&["resets", "clocks", "phases"])),
            ("ties, cut points or black boxes", differs(&["ties", "cuts", "blackboxes"])),
            ("depth", then.selection.depth != now.selection.depth),
            ("liveness bound", differs(&["liveness_bound"])),
        ];
        now.unlike = parts.iter().filter(|part| part.1).map(|part| part.0.into()).collect();
        now.is_unchanged = then.revision == now.revision;
    }
}

/// The waypoints that an earlier hunt reached on the way, each after the one before it on the trace, and the
/// helpers that it proved. With no trace, they are all that it reached. What an LLM wrote stays marked.
pub(super) fn proposals(hunt: &Evidence) -> Vec<Proposal> {
    let is_of_use = |status, is_helper: bool| match status {
        Status::ConfirmedUnderAssumptions => !is_helper,
        Status::Checked => !is_helper && hunt.counterexamples.is_empty(),
        Status::Refuted => is_helper,
        Status::Proposed | Status::Inconclusive => false,
    };
    let all = hunt.graph.waypoints().map(|(_, waypoint)| waypoint);
    let kept: Vec<_> =
        all.filter(|it| is_of_use(hunt.status(it), it.candidate().unreachable)).take(MOST).collect();
    let id = |old: &str| Some(format!("like-{}", 1 + kept.iter().position(|it| it.candidate().id == old)?));
    let offer = |waypoint: &&Waypoint| {
        let old = waypoint.candidate();
        let status = hunt.status(waypoint);
        let author = match (hunt.llm_reply_of(waypoint), waypoint.source) {
            (Some(llm_reply), _) => format!("model-written, by {}", llm_reply.author),
            (_, Some(task)) => format!("proposed by {}", hunt.plugin_of(&hunt[task]).name),
            _ => "a hint".into(),
        };
        Offer::from(Candidate {
            id: id(&old.id).expect("it is kept"),
            after: old.after.iter().filter_map(|before| id(before)).collect(),
            within: None,
            rank: None,
            rationale: format!("It was {status} in the earlier hunt, where it was {author}."),
            evidence: Vec::new(),
            ..old.clone()
        })
    };
    let llm = |waypoint: &Waypoint| hunt.llm_reply_of(waypoint).map(|llm_reply| llm_reply.author.clone());
    let proposal = |group: &[&Waypoint]| Proposal {
        offers: group.iter().map(offer).collect(),
        llm_reply: llm(group[0]).map(|author| LlmReply { author, ..LlmReply::default() }.into()),
        is_inherited: true,
        ..Proposal::default()
    };
    kept.chunk_by(|a, b| llm(a) == llm(b)).map(proposal).collect()
}

/// Refuses paths outside the current folder: somebody else's ledger may name any of this user's files, and the new
/// ledger would hold them. Gives that folder, in which the files that these include or load must lie too.
fn confine(paths: impl Iterator<Item = PathBuf>) -> Result<PathBuf> {
    let here = std::env::current_dir()?.canonicalize()?;
    let mut found = paths.filter_map(|path| path.canonicalize().ok());
    match found.find(|path| !path.starts_with(&here)) {
        Some(path) => bail!(
            "the earlier hunt is somebody else's, and names {}, which is outside this folder; give its inputs too",
            cairn_hunt::words::plain(&path.to_string_lossy())
        ),
        None => Ok(here),
    }
}

/// The sorted texts of checks, whatever their layout or lines. A check with no label has its line in its name.
fn wording<'c>(checks: impl Iterator<Item = &'c Check>) -> Vec<String> {
    let words = |check: &Check| check.text.as_ref().unwrap_or(&check.name).split_whitespace().collect();
    let mut all: Vec<String> = checks.map(words).collect();
    all.sort();
    all
}
