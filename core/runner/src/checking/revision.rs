//! One revision of the problem, loaded from its stored texts.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, anyhow, bail, ensure};
use cairn_frontend::{Extent, Recipe, Source};
use cairn_host::Design as DesignTexts;
use cairn_hunt::{Confirmation, Elaboration, Problem, SourceRecord};
use cairn_kernel::Failure;
use cairn_model::btor2::witness;
use cairn_model::symbols::Symbols;
use cairn_model::syntax::Syntax;
use cairn_model::{Design, Equalities};

use crate::storage::Store;

/// A longer source is generated, and nobody reads its lines.
const LONGEST_SOURCE: usize = 4 << 20;

pub struct LoadedRevision {
    pub problem: Problem,
    /// The design as the ledger and the plugins have it.
    pub texts: DesignTexts,
    quiet_texts: OnceLock<DesignTexts>,
    syntax: OnceLock<Syntax>,
    equalities: OnceLock<Equalities>,
}

/// What the front end makes a design from.
#[derive(Clone)]
pub struct Project {
    pub sources: Vec<Source>,
    pub recipe: Recipe,
}

impl Project {
    pub(crate) fn read(store: &dyn Store, design: &Elaboration) -> Result<Project> {
        let source = |it: &SourceRecord| Ok(Source { path: it.path.clone(), bytes: store.bytes(&it.bytes)? });
        Project::new(design.sources.iter().map(source).collect::<Result<_>>()?, design)
    }

    pub(crate) fn new(sources: Vec<Source>, design: &Elaboration) -> Result<Project> {
        let recipe = serde_json::from_value(design.recipe.clone()).context("its recipe is malformed")?;
        Ok(Project { sources, recipe })
    }
}

impl LoadedRevision {
    /// Loads a revision from its texts. A hunt runs on the stored design, so every reader numbers its parts alike.
    pub(crate) fn new(texts: DesignTexts, stated: &Elaboration) -> Result<Arc<LoadedRevision>> {
        let design = Design::from_texts(&texts.model, &texts.symbols)
            .map_err(|cause| anyhow!("the stored design cannot be read: {cause}"))?;
        if let Some(trouble) = unskipped(&design.symbols, &stated.selection.skipped) {
            bail!(trouble);
        }
        let problem =
            Problem::new(design, &stated.target, &stated.selection).filter(|_| !stated.target.is_empty());
        let problem = problem.context("the stored design lacks its target")?;
        let (quiet_texts, syntax, equalities) = Default::default();
        Ok(Arc::new(LoadedRevision { problem, texts, quiet_texts, syntax, equalities }))
    }

    /// The registers that the jobs of backends do without.
    pub(crate) fn equalities(&self) -> &Equalities {
        self.equalities.get_or_init(|| Equalities::find(&self.problem.design.model))
    }

    /// The index of the units that the design has lines of. `project` is the revision's own.
    pub(crate) fn syntax(&self, Project { sources, recipe }: &Project) -> &Syntax {
        let extent = Extent::Modelled(&self.problem.design.symbols);
        self.syntax.get_or_init(|| cairn_frontend::index(sources, recipe, extent))
    }

    /// The texts of `design`, which is this revision's or has more signals, with the index of the sources.
    pub(crate) fn indexed_texts(&self, mut design: Design, project: &Project) -> DesignTexts {
        design.symbols.syntax = self.syntax(project).clone();
        let (model, symbols) = design.to_texts();
        DesignTexts { model, symbols }
    }

    /// The design in which no inferred reset comes again.
    pub(crate) fn quiet_texts(&self) -> &DesignTexts {
        self.quiet_texts.get_or_init(|| {
            let mut design = self.problem.design.clone();
            self.problem.quieten(&mut design);
            let (model, symbols) = design.to_texts();
            DesignTexts { model, symbols }
        })
    }

    pub(crate) fn load(store: &dyn Store, design: &Elaboration) -> Result<Arc<LoadedRevision>> {
        let (model, symbols) = (store.text(&design.revision)?, store.text(&design.symbols)?);
        let loaded = LoadedRevision::new(DesignTexts { model, symbols }, design)?;
        ensure!(loaded.reset_cycles() == design.reset_cycles, "the stored design has another reset");
        Ok(loaded)
    }

    pub(crate) fn reset_cycles(&self) -> u32 {
        self.problem.design.symbols.reset().map_or(0, |reset| reset.cycles)
    }

    /// The paths and texts of the files that the symbols have lines of.
    pub(crate) fn sources(&self, store: &dyn Store, design: &Elaboration) -> Result<Vec<(String, String)>> {
        let symbols = &self.problem.design.symbols;
        let checks = symbols.assertions.iter().chain(&symbols.assumptions).map(|check| &check.at);
        let places = symbols.signals.values().map(|signal| &signal.at).chain(checks).flatten();
        let files: BTreeSet<_> =
            places.chain(symbols.origins.iter().map(|it| &it.1)).map(|at| &at.file).collect();
        let mut sources = Vec::new();
        for source in design.sources.iter().filter(|source| files.contains(&source.path)) {
            let bytes = Some(store.bytes(&source.bytes)?).filter(|bytes| bytes.len() <= LONGEST_SOURCE);
            sources.extend(bytes.map(|bytes| (source.path.clone(), cairn_frontend::decode(&bytes))));
        }
        Ok(sources)
    }

    /// Has the kernel replay a recorded failure.
    pub(crate) fn confirm(&self, store: &dyn Store, recorded: &Confirmation) -> Result<Failure> {
        let replay = || {
            let trace = witness::parse_packed(&store.text(&recorded.witness)?, &self.problem.design.model)?;
            let kernel = match recorded.is_on_the_way {
                true => self.problem.kernel_on_the_way(),
                false => self.problem.kernel_for(self.problem.property_of(recorded.assertion).as_slice()),
            };
            let failure = kernel.confirm(trace)?;
            let mut found = self.problem.confirmation(&failure, recorded.job, recorded.witness);
            found.target = if found.is_on_the_way { recorded.target } else { found.target };
            ensure!(found == *recorded, "it fails otherwise than recorded");
            Ok(failure)
        };
        replay().context("the failing trace does not hold")
    }
}

/// Why no hunt may run, if the model lacks an assumption that nobody has agreed to do without.
pub fn unskipped(symbols: &Symbols, skipped: &[String]) -> Option<String> {
    let lost = symbols.omissions.iter().filter(|it| it.is_assumption && !it.is_wanted);
    let flags = lost
        .filter(|it| !skipped.contains(&it.check.name))
        .map(|it| format!("--skip-assumption {}", it.check.name));
    let flags = flags.reduce(|a, b| format!("{a} {b}"))?;
    Some(format!("the model lacks an assumption of the sources; to hunt without it, add {flags}"))
}
