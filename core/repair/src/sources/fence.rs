//! The fence between the design, which a patch may change, and the checks with all that only they need.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, bail, ensure};
use cairn_model::symbols::Interface;
use cairn_model::syntax::{Item, Kind};
use cairn_sva::token::tokens;

use super::roots::{below, children, roots};
use super::{Flow, Module, Subject, assigned, mentions_around};

pub struct Fence {
    /// The modules of the design, each with those of its names that only checks need.
    pub modules: BTreeMap<String, BTreeSet<String>>,
    /// The outermost modules of the design.
    pub roots: BTreeSet<String>,
    /// The modules that are no part of the design.
    checkers: BTreeSet<String>,
    /// The words of the checks that were typed, and so are in no module.
    pub(super) typed: BTreeSet<String>,
    /// Whether a root has no outputs, by which the helpers of its checks could be told from the design.
    pub is_blind: bool,
}

impl Fence {
    /// `given` are the outermost modules of the design, if the engineer has named them.
    pub fn new(subject: &Subject, given: &[String]) -> Result<Fence> {
        let Interface::Rtl { top, .. } = &subject.design.symbols.interface else {
            bail!("a patch needs RTL, and this hunt is on a BTOR2 or AIGER model");
        };
        let modules = &subject.modules()[..];
        let find = |name: &String| {
            let known = || Vec::from_iter(modules.iter().map(|it| it.name)).join(", ");
            let place = modules.iter().position(|it| it.name == name);
            place.with_context(|| format!("the design has no module `{name}`; it has {}", known()))
        };
        let flow = Flow::new(modules);
        let roots = match given {
            [] => roots(modules, &flow, find(top)?),
            given => given.iter().map(find).collect::<Result<_>>()?,
        };
        ensure!(
            !roots.is_empty(),
            "`{top}` has no outputs and no instance with any, so its design cannot be told from its checker; \
             name the module that may be patched with --module"
        );
        let (design, live) = design(modules, &flow, &roots);
        let name = |module: usize| modules[module].name.to_string();
        let mut fence = Fence {
            modules: design.iter().map(|&it| (name(it), BTreeSet::new())).collect(),
            roots: roots.iter().map(|&it| name(it)).collect(),
            checkers: (0..modules.len()).filter(|it| !design.contains(it)).map(name).collect(),
            typed: typed_words(subject),
            is_blind: roots.iter().any(|&it| !modules[it].has_outputs()),
        };
        let checked = design.iter().flat_map(|&place| {
            let checks = modules[place].unit.descendants().filter(|&it| fence.protects(&modules[place], it));
            let typed = assigned(modules[place].unit).into_iter().filter(|&it| fence.typed.contains(it));
            flow.numbers(place, &Vec::from_iter(checks.flat_map(mentions_around).chain(typed)))
        });
        let checked = flow.cone(checked.collect(), |it| design.contains(&it));
        for (module, own) in checked.keys().filter(|it| !live.contains(it)).map(|&it| flow.names[it]) {
            fence.modules.entry(name(module)).or_default().insert(own.into());
        }
        Ok(fence)
    }

    pub fn is_for_checks(&self, module: &Module, name: &str) -> bool {
        self.modules.get(module.name).is_none_or(|names| names.contains(name))
    }

    /// Whether a node of a design's module is a check, or is there for checks alone.
    pub fn protects(&self, module: &Module, item: Item) -> bool {
        match item.kind {
            Kind::Check | Kind::Bind => true,
            Kind::Instantiation => self.checkers.contains(&item.text),
            Kind::Assignment | Kind::Declarator | Kind::Subroutine => {
                assigned(item).iter().any(|name| self.is_for_checks(module, name))
            }
            _ => false,
        }
    }
}

/// The modules of the design, and the names in them that bear on the outputs of its roots.
fn design(modules: &[Module], flow: &Flow, roots: &[usize]) -> (BTreeSet<usize>, BTreeSet<usize>) {
    let inside = below(modules, roots.to_vec(), |_| true);
    let outputs = roots.iter().flat_map(|&root| {
        let module = &modules[root];
        let ports = module.ports.iter().filter(|port| port.is_output).map(|port| port.name);
        flow.numbers(root, &if module.has_outputs() { ports.collect() } else { outside_formal_code(module) })
    });
    let live = BTreeSet::from_iter(flow.cone(outputs.collect(), |it| inside.contains(&it)).into_keys());
    let mut design = BTreeSet::from_iter(live.iter().map(|&name| flow.names[name].0));
    // A module that a checker has too would change the checker.
    let checkers = Vec::from_iter((0..modules.len()).filter(|it| !design.contains(it)));
    let borrowed = checkers.into_iter().flat_map(|it| children(modules, it)).map(|it| it.0);
    let borrowed = below(modules, borrowed.collect(), |it| !roots.contains(&it));
    design.retain(|it| !borrowed.contains(it));
    (design, live)
}

fn typed_words(Subject { design, syntax, .. }: &Subject) -> BTreeSet<String> {
    let checks = design.symbols.assertions.iter().chain(&design.symbols.assumptions);
    let typed = checks.filter(|it| it.at.as_ref().is_none_or(|at| syntax.statement_at(at).is_none()));
    typed.flat_map(|it| &it.text).flat_map(|text| tokens(text, 0)).map(|it| it.text.to_string()).collect()
}

/// The names that a module declares other than under `` `ifdef FORMAL ``.
fn outside_formal_code<'s>(module: &Module<'s>) -> Vec<&'s str> {
    let (mut open, mut changes) = (Vec::new(), Vec::new());
    for pair in Vec::from_iter(tokens(module.text, 0)).windows(2) {
        match &*pair[0].text {
            word @ ("`ifdef" | "`ifndef") => open.push(word == "`ifdef" && pair[1].is("FORMAL")),
            "`else" | "`elsif" => open.last_mut().into_iter().for_each(|it| *it = false),
            "`endif" => _ = open.pop(),
            _ => continue,
        }
        changes.push((pair[0].place.offset, open.contains(&true)));
    }
    let is_formal = |item: &Item| changes.iter().rfind(|it| it.0 < item.start).is_some_and(|it| it.1);
    module.items(Kind::Declarator).filter(|it| !is_formal(it)).map(|it| &*it.node().text).collect()
}
