//! Assertions, assumptions and covers: their operands from the netlist, and then their logic.

use std::collections::HashMap;

use cairn_model::symbols::{Check, Omission};
use cairn_model::{Design, NodeId, Op, Sort, cone};
use cairn_sva::temporal::{self, Antecedent, Directive, Obstacle, Setting, Spec};

use super::Circuit;
use super::draft::Draft;
use super::pasts::Past;
use super::probes::{self, Probes};
use super::startup::Startup;
use super::words::Words;
use crate::netlist::hooks::IS_FURTHER_EDGE;
use crate::netlist::{Bit, Cell, clock};
use crate::source::{Edge, Form, Hook, Role, Statement};
use crate::{Flavor, Recipe};

/// A check that has yet to be built, or the end point of a sequence that one reads.
pub struct Pending {
    pub check: Check,
    pub hook: Option<usize>,
    /// For an end point, its place holder and its place.
    pub end_point: Option<Past>,
    pub directive: Directive,
    pub is_immediate: bool,
    /// The index of the check's first clock domain. With none it is sampled in each cycle or step.
    pub domain: Option<usize>,
    /// The domain of each edge of its clocks.
    pub domains: Vec<Option<usize>>,
    /// One bit that is 1 when the code around the check runs it.
    pub enable: NodeId,
    /// The leaves of a property, then its edges' conditions. For an immediate check, that it is enabled and fails,
    /// or is covered.
    pub parts: Vec<NodeId>,
    /// The condition of an immediate check.
    condition: Option<NodeId>,
    variables: Vec<NodeId>,
    pub is_clocked: bool,
    /// Why its clocks cannot be modelled.
    pub obstacle: Option<&'static str>,
}

impl Pending {
    fn new(
        cell: &Cell,
        probes: &Probes,
        directive: Directive,
        enable: NodeId,
        parts: Vec<NodeId>,
    ) -> Pending {
        let domains = probes.domains(cell);
        Pending {
            check: Check::default(),
            hook: cell.hook(),
            end_point: None,
            directive,
            is_immediate: cell.kind == "$check",
            domain: domains.iter().find_map(|domain| *domain),
            domains,
            enable,
            parts,
            condition: None,
            variables: Vec::new(),
            is_clocked: clock::edge(cell).is_some(),
            obstacle: probes.obstacle(cell),
        }
    }

    pub fn reads(&self, draft: &Draft) -> Vec<NodeId> {
        let ticks = self.domains.iter().flatten().map(|&domain| draft.design.symbols.domains()[domain].tick);
        self.parts.iter().chain(&self.check.tested_for_x).copied().chain([self.enable]).chain(ticks).collect()
    }

    pub fn nodes_mut(&mut self) -> impl Iterator<Item = &mut NodeId> {
        let own = self.parts.iter_mut().chain([&mut self.enable]);
        own.chain(&mut self.condition).chain(&mut self.check.tested_for_x)
    }
}

/// The results of a check, one bit each.
struct Bits {
    /// The check fails, or is covered.
    hit: NodeId,
    /// An attempt starts.
    guard: NodeId,
    /// The check is put to the test: see [`Check::checked`].
    checked: NodeId,
}

pub fn gather(words: &mut Words, draft: &mut Draft, circuit: &Circuit, hooks: &[Hook]) {
    let probes = Probes::new(circuit);
    let is_read =
        |cell: &&Cell| matches!(cell.kind.as_str(), "$check" | "$probe") && !cell.flag(IS_FURTHER_EDGE);
    for cell in circuit.netlist.cells.iter().filter(is_read) {
        words.at = cell.at();
        let hook = cell.hook().map(|hook| &hooks[hook]);
        match hook.filter(|_| cell.kind == "$probe") {
            Some(Hook { at, role: Role::Past { is_concurrent, .. } }) => {
                let [value, gate, iff, depth] =
                    ["value", "gate", "gate0", "depth"].map(|it| words.word(cell.port(it)));
                let gate = words.model.and(gate, iff);
                let past = Past {
                    value,
                    gate,
                    depth,
                    is_concurrent: *is_concurrent,
                    ..probes.past(words, cell, at)
                };
                match probes.obstacle(cell) {
                    Some(why) => draft.unbuilt.push((past, why.into())),
                    None => draft.pasts.push(past),
                }
            }
            Some(Hook { at, role: Role::EndPoint(end_point) }) => {
                let past = probes.past(words, cell, at);
                // Before the first cycle, no match has ended.
                draft.two_state.insert(past.hole);
                let (parts, enable) = (
                    probes::parts(words, cell, &end_point.spec, &end_point.edges),
                    words.model.boolean(true),
                );
                let pending = Pending::new(cell, &probes, Directive::Assume, enable, parts);
                draft.checks.push(Pending { end_point: Some(past), ..pending });
            }
            _ => {
                let pending = check(words, cell, &probes, hook.and_then(Hook::statement));
                let is_cover = pending.directive == Directive::Cover;
                draft.checks.push(Pending {
                    check: Check { is_cover, ..circuit.checks[&cell.id].clone() },
                    ..pending
                });
            }
        }
    }
    // The checks keep the order of the sources, whatever order the logic needed.
    draft.checks.sort_by(|a, b| (&a.check.at, &a.check.name).cmp(&(&b.check.at, &b.check.name)));
}

/// The operands of a check. It has no statement if cairn has added it.
fn check(words: &mut Words, cell: &Cell, probes: &Probes, statement: Option<&Statement>) -> Pending {
    let enable = words.word(cell.port("EN"));
    let directive = match cell.text("FLAVOR") {
        _ if let Some(statement) = statement => statement.directive,
        "assume" => Directive::Assume,
        "cover" => Directive::Cover,
        _ => Directive::Assert,
    };
    if let Some(Form::Concurrent { spec, edges, .. }) = statement.map(|it| &it.form) {
        let parts = probes::parts(words, cell, spec, edges);
        let variables =
            (0..spec.variables.len()).map(|it| probes.wire(words, cell, &format!("v{it}"))).collect();
        let pending = Pending::new(cell, probes, directive, enable, parts);
        let foreign = (!is_on_own_clock(cell)).then_some("a property in a block with another clock");
        return Pending { variables, obstacle: pending.obstacle.or(foreign), ..pending };
    }
    let holds = words.word(cell.port("A"));
    let hit = match directive {
        Directive::Cover => words.model.and(enable, holds),
        _ => words.model.and_not(enable, holds),
    };
    Pending { condition: Some(holds), ..Pending::new(cell, probes, directive, enable, vec![hit]) }
}

fn is_on_own_clock(probe: &Cell) -> bool {
    let block = (probe.port("TRG"), probe.bits("TRG_POLARITY").first() == Some(&Bit::One));
    block.0.is_empty() || clock::edge(probe).is_some_and(|(bit, rising)| (&[bit][..], rising) == block)
}

pub fn finish(draft: &mut Draft, hooks: &[Hook], recipe: &Recipe) {
    let named = draft.design.symbols.signals.values().map(|signal| signal.node);
    if let Some((past, why)) = unbuilt(draft, named) {
        draft.refuse(Some(past.at.clone()), why.clone());
    }
    let mut startup = Startup::new(draft);
    for pending in std::mem::take(&mut draft.checks) {
        let statement = pending.hook.and_then(|hook| hooks[hook].statement());
        let mut check = pending.check.clone();
        let is_initial = statement.is_some_and(|it| it.is_initial);
        let built = match (obstacle(draft, &pending, statement), statement.map(|it| &it.form)) {
            (Some(why), _) => Err((why, false)),
            (_, Some(Form::Concurrent { spec, edges, .. })) => {
                let is_removed =
                    recipe.script.as_ref().is_some_and(|it| it.removed.contains(&Flavor::Liveness));
                let built =
                    property(draft, &mut startup, &pending, &mut check, (spec, edges), is_initial, recipe);
                built.map_err(|it| {
                    (it.to_string(), is_removed && it == Obstacle::Liveness && spec.only_waits())
                })
            }
            _ => {
                // One with a constant condition is always true, or claims just that it never runs.
                let is_fixed = pending.condition.is_some_and(|it| draft.design.model.as_const(it).is_some());
                let checked = if is_fixed { draft.design.model.boolean(true) } else { pending.enable };
                Ok(Bits { hit: pending.parts[0], guard: pending.enable, checked })
            }
        };
        let (is_assumption, Design { model, symbols }) =
            (pending.directive == Directive::Assume, &mut draft.design);
        match built {
            Err((why, is_wanted)) => {
                let check = Check { tested_for_x: Vec::new(), ..check };
                symbols.omissions.push(Omission { check, is_assumption, why, is_wanted });
            }
            Ok(Bits { hit, .. }) if is_assumption => {
                let kept = model.not(hit);
                model.constraints.push(kept);
                symbols.assumptions.push(Check { tested_for_x: Vec::new(), ..check });
            }
            Ok(bits) => {
                // An `initial` check is about the state before any reset.
                let bits = if is_initial { bits } else { meaningful(draft, &mut startup, bits) };
                add_target(draft, &mut startup, &pending, check, bits, recipe)
            }
        }
    }
    let omissions = &mut draft.design.symbols.omissions;
    omissions.sort_by(|a, b| (&a.check.at, &a.check.name).cmp(&(&b.check.at, &b.check.name)));
}

/// Why a check cannot be built, whatever its form.
fn obstacle(draft: &Draft, pending: &Pending, statement: Option<&Statement>) -> Option<String> {
    let tested = cone::combinational(&draft.design.model, pending.check.tested_for_x.iter().copied());
    if let Some(why) = pending.obstacle {
        Some(why.into())
    } else if statement.is_some_and(|it| it.is_late) && varies(draft, pending) {
        Some("it reads a signal after a delay of more than one time unit, which may end in any cycle".into())
    } else if pending.variables.iter().any(|variable| tested.contains(variable)) {
        Some("a test of a local variable for `x`".into())
    } else {
        unbuilt(draft, pending.reads(draft)).map(|(_, why)| why.clone())
    }
}

/// Whether a check in an `initial` block reads anything that may change.
fn varies(draft: &Draft, pending: &Pending) -> bool {
    let model = &draft.design.model;
    let mut read = cone::combinational(model, pending.reads(draft)).into_iter();
    read.any(|node| matches!(model.op(node), Op::Input(_) | Op::State(_)) && Some(node) != draft.is_first)
}

/// A check's results, without the cycles in which they depend on what has no meaning yet.
fn meaningful(draft: &mut Draft, startup: &mut Startup, Bits { hit, guard, checked }: Bits) -> Bits {
    let [is_open, is_untold] = [hit, checked].map(|bit| startup.is_meaningless(draft, bit));
    let model = &mut draft.design.model;
    let is_void = model.any([is_open, is_untold, startup.is_inverted]);
    Bits {
        hit: model.and_not(hit, is_open),
        guard: model.and_not(guard, is_open),
        checked: model.and_not(checked, is_void),
    }
}

fn add_target(
    draft: &mut Draft,
    startup: &mut Startup,
    pending: &Pending,
    check: Check,
    bits: Bits,
    recipe: &Recipe,
) {
    // SymbiYosys sees a clocked check in the step after its cycle.
    let skip = recipe.script.as_ref().map_or(0, |script| script.skip);
    let is_late = pending.is_clocked && pending.domain.is_none();
    let is_skipped = startup.is_among_first(draft, skip.saturating_sub(is_late.into()));
    let (Design { model, symbols }, mut delayed) = (&mut draft.design, HashMap::new());
    // A stimulus must show the edge at which a clocked check fails, so in steps it counts after that.
    let mut after_edge = |bit, word| {
        let Some(_) = pending.domain else { return model.and_not(bit, is_skipped) };
        let state = *delayed.entry(bit).or_insert_with(|| {
            let state = model.add_cleared_state(Sort::Bv(1));
            model.set_next(state, bit);
            draft.additions.push((format!("{}${word}", check.name), state, check.at.clone()));
            state
        });
        model.and_not(state, is_skipped)
    };
    let (hit, guard) = (after_edge(bits.hit, "hit"), Some(after_edge(bits.guard, "ran")));
    let checked = (!check.is_cover).then(|| after_edge(bits.checked, "checked"));
    model.bads.push(hit);
    symbols.assertions.push(Check { guard, checked, ..check });
}

/// A `$past` that could not be built, and that some nodes depend on.
fn unbuilt(draft: &Draft, nodes: impl IntoIterator<Item = NodeId>) -> Option<&(Past, String)> {
    draft.unbuilt.first()?;
    let cone = cone::influence(&draft.design.model, nodes);
    draft.unbuilt.iter().find(|(past, _)| cone.iter().any(|(node, _)| *node == past.hole))
}

/// Builds the monitor of a property. Its other outputs go into `check`.
fn property(
    draft: &mut Draft,
    startup: &mut Startup,
    pending: &Pending,
    check: &mut Check,
    (spec, edges): (&Spec, &[Edge]),
    is_initial: bool,
    recipe: &Recipe,
) -> Result<Bits, Obstacle> {
    let (leaves, gates) = pending.parts.split_at(spec.leaves.len());
    let ticks = probes::ticks(draft, spec.clocks.len(), edges, &pending.domains, gates);
    let (directive, tick, bound) = (pending.directive, ticks[spec.leading_clock()], recipe.liveness_bound);
    let (model, mut enable, mut states) = (&mut draft.design.model, pending.enable, Vec::new());
    if is_initial && model.as_const(tick).is_none() {
        let waits = model.add_cleared_state(Sort::Bv(1));
        enable = model.or(enable, waits);
        let next = model.and_not(enable, tick);
        model.set_next(waits, next);
        states.push(("waits".to_string(), waits));
    }
    let (leaves, variables) = (leaves.to_vec(), pending.variables.clone());
    let mut setting = Setting { directive, leaves, variables, ticks, enable, may_guess: true, bound };
    let mut monitor = temporal::monitor(model, spec, &setting)?;
    if directive != Directive::Assume && !is_initial {
        let own = monitor.states.iter().map(|it| it.1).chain(setting.variables.iter().copied());
        let is_false_start = startup.is_false_start(draft, own);
        setting.enable = draft.design.model.and_not(enable, is_false_start);
        if setting.enable != enable {
            monitor = temporal::monitor(&mut draft.design.model, spec, &setting)?;
        }
    }
    let model = &mut draft.design.model;
    let disable = spec.disable.map_or(model.boolean(false), |leaf| setting.leaves[leaf]);
    let antecedent = (directive == Directive::Assert).then(|| temporal::antecedent(model, spec, &setting));
    let asks = match antecedent.transpose()? {
        Some(Antecedent::Needless) => model.and_not(tick, disable),
        Some(Antecedent::Watched(antecedent)) => {
            states.extend(antecedent.states.into_iter().map(|(word, state)| (format!("if${word}"), state)));
            draft.design.symbols.choices.extend(antecedent.choices);
            *check.antecedent.insert(antecedent.hit)
        }
        Some(Antecedent::Absent) | None => monitor.guard,
    };
    // A `disable iff` that lets it run in reset alone has the wrong level.
    let is_off = startup.out_of_reset(draft, disable);
    let checked = draft.design.model.and_not(asks, is_off);
    if monitor.is_inert {
        let place = check.at.as_ref().map(|at| format!("{at}: ")).unwrap_or_default();
        let what = match directive {
            Directive::Assert => "can never fail",
            Directive::Assume => "can never fail, so it constrains nothing",
            Directive::Cover => "can never be covered",
        };
        draft.warnings.push(format!("{place}`{}` {what}", check.name));
    }
    let states = states.into_iter().chain(monitor.states);
    let named = states.map(|(word, state)| (format!("{}${word}", check.name), state, check.at.clone()));
    draft.additions.extend(named);
    draft.design.symbols.choices.extend(monitor.choices);
    check.underway = monitor.underway.filter(|_| directive == Directive::Assert);
    check.bound = bound.filter(|_| monitor.is_bounded);
    Ok(Bits { hit: monitor.hit, guard: monitor.guard, checked })
}
