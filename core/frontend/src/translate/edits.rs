//! Changes the roles and the timing of single checks, as a script's edits say, and assumes assertions by name.

use std::collections::BTreeMap;

use cairn_model::symbols::{Check, Omission};
use cairn_model::{NodeId, Sort};
use cairn_sva::temporal::Directive;

use super::draft::Draft;
use super::inputs::countdown;
use crate::ast::Ast;
use crate::edit::Object;
use crate::{Action, Edit, Flavor, Recipe};

/// A change to when a check counts, in cairn's cycles.
#[derive(Clone, Copy)]
enum Shift {
    /// The check does not count in so many cycles from the start.
    Skip(u32),
    Delay(u32),
    /// The check counts only in so many cycles from the start.
    Stop(u32),
}

/// The shifts of each check, by its name.
pub struct Timing(BTreeMap<String, Vec<Shift>>);

/// What the edits have made of one check so far.
struct Fate {
    /// `None` once the check is removed.
    flavor: Option<Flavor>,
    /// Whether Yosys still has the check on its clock's edge, with no register of its own.
    is_on_edge: bool,
    /// Whether the check has such a register, and so counts in the step after its cycle.
    is_sampled: bool,
    /// Whether the check has a clock domain, in which cairn counts a target a step late too.
    has_domain: bool,
    shifts: Vec<Shift>,
}

struct Editor<'e> {
    ast: &'e Ast,
    top: &'e str,
    recipe: &'e Recipe,
    edits: &'e [Edit],
    /// For each edit, whether it has selected a check.
    is_used: Vec<bool>,
}

/// Gives each check its role, before any monitor is built.
pub fn cast(draft: &mut Draft, ast: &Ast, top: &str, recipe: &Recipe) -> Timing {
    let edits = recipe.script.as_ref().map_or(&[][..], |script| &script.edits);
    let mut editor = Editor { ast, top, recipe, edits, is_used: vec![false; edits.len()] };
    let (omissions, mut shifts) = (&mut draft.design.symbols.omissions, BTreeMap::new());
    for Omission { check, is_assumption, is_wanted, .. } in omissions.iter_mut() {
        match editor.fate(check, *is_assumption, false, false).flavor {
            Some(flavor) => *is_assumption = flavor == Flavor::Assume,
            None => *is_wanted = true,
        }
    }
    draft.checks.retain_mut(|pending| {
        let is_assumption = pending.directive == Directive::Assume;
        let fate = editor.fate(&pending.check, is_assumption, pending.is_clocked, pending.domain.is_some());
        match fate.flavor {
            Some(Flavor::Assert) => pending.directive = Directive::Assert,
            Some(Flavor::Assume) => pending.directive = Directive::Assume,
            Some(Flavor::Cover | Flavor::Liveness) => {}
            None => {
                let check = Check { tested_for_x: Vec::new(), ..pending.check.clone() };
                let why = "the script leaves it out".into();
                omissions.push(Omission { check, is_assumption, why, is_wanted: true });
            }
        }
        shifts.insert(pending.check.name.clone(), fate.shifts);
        fate.flavor.is_some()
    });
    editor.report(draft);
    Timing(shifts)
}

impl Editor<'_> {
    fn fate(&mut self, check: &Check, is_assumption: bool, is_clocked: bool, has_domain: bool) -> Fate {
        let flavor = Some(match (is_assumption, check.is_cover) {
            (true, _) => Flavor::Assume,
            (_, true) => Flavor::Cover,
            _ => Flavor::Assert,
        });
        let mut fate =
            Fate { flavor, is_on_edge: is_clocked, is_sampled: false, has_domain, shifts: Vec::new() };
        for (place, edit) in self.edits.iter().enumerate() {
            let (module, label) = self.locate(&check.name, edit.is_flat);
            // Yosys's own reader leaves the blocks around a check out of its name.
            let in_instance = self.locate(&check.name, false).1;
            let blocks =
                in_instance.rfind('.').filter(|_| self.recipe.is_read_by_yosys()).map_or(0, |dot| dot + 1);
            let label = [&label[..label.len() - in_instance.len()], &in_instance[blocks..]].concat();
            let object = Object { module, name: &cell_name(check, &label), flavor: fate.flavor };
            if fate.flavor.is_some_and(|it| edit.flavors.contains(&it)) && edit.selection.has(&object) {
                self.is_used[place] = true;
                fate.follow(edit.action);
            }
        }
        if fate.flavor == Some(Flavor::Assert) && self.recipe.assumed_assertions.contains(&check.name) {
            fate.flavor = Some(Flavor::Assume);
        }
        let depth = self.recipe.script.as_ref().and_then(|it| it.depth.filter(|_| it.stops_at_depth));
        // SymbiYosys samples every check that is still on its edge.
        fate.follow(Action::Sample);
        if let Some(depth) =
            depth.filter(|_| fate.flavor != Some(Flavor::Assume) && fate.is_sampled && !has_domain)
        {
            fate.shifts.push(Shift::Stop(depth.saturating_sub(1)));
        }
        fate
    }

    /// The module that the object at a path is in, and its name there.
    fn locate<'p>(&self, path: &'p str, is_flat: bool) -> (&str, &'p str) {
        let mut dots = path.rmatch_indices('.').filter(|_| !is_flat);
        let inner = dots.find_map(|(at, _)| Some((self.ast.instances.get(&path[..at])?, &path[at + 1..])));
        inner.map_or((self.top, path), |(instance, name)| (&instance.module, name))
    }

    /// Warns of each edit that selects no check, and refuses a `delete` that selects an instance.
    fn report(&self, draft: &mut Draft) {
        for (edit, is_used) in self.edits.iter().zip(&self.is_used) {
            let is_deleted = |path: &&String| {
                let (module, name) = self.locate(path, false);
                edit.action == Action::Delete
                    && !edit.is_flat
                    && edit.selection.has(&Object { module, name, flavor: None })
            };
            if let Some(path) = self.ast.instances.keys().find(is_deleted) {
                let what = format!("{} selects the instance `{path}`; use --blackbox", edit.command);
                draft.refuse(None, what);
            } else if !is_used && !matches!(edit.action, Action::Sample | Action::Early) {
                draft.warnings.push(format!("{} selects no check", edit.command));
            }
        }
    }
}

/// The name of a check's cell in Yosys: its label, or one that is made of its keyword and its place.
fn cell_name(check: &Check, label: &str) -> String {
    let label = label.split('#').next().unwrap_or(label);
    let made_up = check.at.as_ref().and_then(|at| {
        let keyword = label.rsplit('.').next()?.strip_suffix(&format!("_{}", at.line))?;
        check
            .text
            .as_ref()?
            .trim_start_matches('$')
            .starts_with(keyword)
            .then(|| format!("${keyword}${at}$0"))
    });
    made_up.unwrap_or(label.into())
}

impl Fate {
    fn follow(&mut self, action: Action) {
        match action {
            Action::Remove | Action::Delete => self.flavor = None,
            Action::Swap if self.flavor == Some(Flavor::Assert) => self.flavor = Some(Flavor::Assume),
            Action::Swap => self.flavor = Some(Flavor::Assert),
            Action::Skip(steps) => {
                let is_late = self.has_domain && self.flavor != Some(Flavor::Assume);
                let cycles = steps.saturating_add(is_late.into()).saturating_sub(self.is_sampled.into());
                self.shifts.push(Shift::Skip(cycles));
            }
            Action::Delay(steps) => self.shifts.push(Shift::Delay(steps)),
            Action::Sample => self.is_sampled |= std::mem::take(&mut self.is_on_edge),
            Action::Early => (self.is_on_edge, self.is_sampled) = (false, false),
        }
    }
}

impl Timing {
    /// Shifts the finished checks.
    pub fn apply(&self, draft: &mut Draft) {
        let mut shifter = Shifter { draft, firsts: BTreeMap::new() };
        let shifts = |check: &Check| self.0.get(&check.name).map_or(&[][..], Vec::as_slice);
        for place in 0..shifter.draft.design.model.bads.len() {
            let design = &shifter.draft.design;
            let (mut check, bad) = (design.symbols.assertions[place].clone(), design.model.bads[place]);
            let own = shifts(&check);
            shifter.draft.design.model.bads[place] = shifter.shifted(bad, own);
            for bit in [&mut check.guard, &mut check.checked].into_iter().flatten() {
                *bit = shifter.shifted(*bit, own);
            }
            shifter.draft.design.symbols.assertions[place] = check;
        }
        for place in 0..shifter.draft.design.model.constraints.len() {
            let design = &mut shifter.draft.design;
            let own = shifts(&design.symbols.assumptions[place]);
            if !own.is_empty() {
                let broken = design.model.not(design.model.constraints[place]);
                let (broken, model) = (shifter.shifted(broken, own), &mut shifter.draft.design.model);
                model.constraints[place] = model.not(broken);
            }
        }
    }
}

struct Shifter<'d> {
    draft: &'d mut Draft,
    /// The bit that is 1 in the first `n` cycles, by `n`.
    firsts: BTreeMap<u32, NodeId>,
}

impl Shifter<'_> {
    fn shifted(&mut self, bit: NodeId, shifts: &[Shift]) -> NodeId {
        shifts.iter().fold(bit, |bit, shift| match *shift {
            Shift::Skip(cycles) => {
                let is_early = self.is_among_first(cycles);
                self.draft.design.model.and_not(bit, is_early)
            }
            Shift::Stop(cycles) => {
                let is_early = self.is_among_first(cycles);
                self.draft.design.model.and(bit, is_early)
            }
            Shift::Delay(cycles) => (0..cycles).fold(bit, |bit, _| self.delayed(bit)),
        })
    }

    fn delayed(&mut self, bit: NodeId) -> NodeId {
        let state = self.draft.design.model.add_cleared_state(Sort::Bv(1));
        self.draft.design.model.set_next(state, bit);
        self.draft.additions.push(("$delay".into(), state, None));
        state
    }

    fn is_among_first(&mut self, cycles: u32) -> NodeId {
        let Draft { design, additions, .. } = self.draft;
        if cycles == 0 {
            return design.model.boolean(false);
        }
        *self.firsts.entry(cycles).or_insert_with(|| {
            let (left, holds) = countdown(&mut design.model, cycles);
            additions.push(("$steps".into(), left, None));
            holds
        })
    }
}
