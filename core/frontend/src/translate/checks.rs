//! Assertions, assumptions and covers: their operands from the netlist, and then their logic.

use std::collections::HashMap;

use cairn_model::symbols::{Check, Location, Omission};
use cairn_model::{Design, Model, NodeId, Sort, Substitution, cone};
use cairn_sva::temporal::{self, Directive, Obstacle, Setting, Spec};

use super::Circuit;
use super::draft::{Draft, may_hold};
use super::words::Words;
use crate::netlist::{Bit, Cell, clock};
use crate::source::{Form, Hook, Role, Statement};
use crate::{Flavor, Recipe};

pub struct Pending {
    check: Check,
    hook: Option<usize>,
    directive: Directive,
    pub is_immediate: bool,
    /// Its place among the domains. With none it is sampled in each cycle or step.
    pub domain: Option<usize>,
    /// The code around it runs it.
    pub enable: NodeId,
    /// The leaves of a property. For an immediate check, that it is enabled and fails, or is covered.
    pub parts: Vec<NodeId>,
    variables: Vec<NodeId>,
    is_on_own_clock: bool,
}

/// A `$past` that Yosys has not lowered.
pub struct Past {
    /// The input that holds its place.
    pub hole: NodeId,
    pub value: NodeId,
    pub gate: NodeId,
    pub depth: NodeId,
    pub at: Location,
    hook: Option<usize>,
    scope: String,
    domain: Option<usize>,
    starts_known: bool,
}

fn statement<'h>(hooks: &'h [Hook], hook: Option<usize>) -> Option<&'h Statement<'h>> {
    if let Role::Check(statement) = &hooks[hook?].role { Some(statement) } else { None }
}

pub fn gather(words: &mut Words, draft: &mut Draft, circuit: &Circuit, hooks: &[Hook]) {
    let uses: HashMap<_, _> = circuit.uses.iter().map(|it| (it.id(), it)).collect();
    for cell in circuit.netlist.cells.iter().filter(|cell| matches!(cell.kind.as_str(), "$check" | "$probe"))
    {
        words.at = cell.at();
        let domain = circuit.time.domains().iter().position(|domain| cell.port("TICK") == [domain.tick]);
        let wire = |words: &mut Words, part: &str| {
            words.word(&circuit.netlist.wires[uses[&cell.id].parts[part]].bits())
        };
        if let Some(Hook { at, role: Role::Past { starts_known, .. } }) =
            cell.hook().filter(|_| cell.kind == "$probe").map(|hook| &hooks[hook])
        {
            let [value, gate, depth] = ["value", "gate", "depth"].map(|port| words.word(cell.port(port)));
            let (hole, scope) = (wire(words, ""), uses[&cell.id].scope.clone());
            draft.pasts.push(Past {
                hole,
                value,
                gate,
                depth,
                at: at.clone(),
                hook: cell.hook(),
                scope,
                domain,
                starts_known: *starts_known,
            });
            continue;
        }
        let (check, hook, enable) =
            (circuit.checks[&cell.id].clone(), cell.hook(), words.word(cell.port("EN")));
        let directive = match cell.text("FLAVOR") {
            _ if let Some(statement) = statement(hooks, hook) => statement.directive,
            "assume" => Directive::Assume,
            "cover" => Directive::Cover,
            _ => Directive::Assert,
        };
        let (parts, variables) = match statement(hooks, hook).map(|it| &it.form) {
            Some(Form::Concurrent { spec, .. }) => {
                let leaves =
                    (0..spec.leaves.len()).map(|leaf| words.word(cell.port(&leaf.to_string()))).collect();
                (
                    leaves,
                    (0..spec.variables.len()).map(|variable| wire(words, &format!("v{variable}"))).collect(),
                )
            }
            _ => {
                let holds = words.word(cell.port("A"));
                let hit = if directive == Directive::Cover {
                    words.model.and(enable, holds)
                } else {
                    words.model.and_not(enable, holds)
                };
                (vec![hit], Vec::new())
            }
        };
        let check = Check { is_cover: directive == Directive::Cover, ..check };
        draft.checks.push(Pending {
            check,
            hook,
            directive,
            is_immediate: cell.kind == "$check",
            domain,
            enable,
            parts,
            variables,
            is_on_own_clock: cell.kind == "$check" || is_on_own_clock(cell),
        });
    }
    // The checks keep the order of the sources, whatever order the logic needed.
    draft.checks.sort_by(|a, b| (&a.check.at, &a.check.name).cmp(&(&b.check.at, &b.check.name)));
}

fn is_on_own_clock(probe: &Cell) -> bool {
    let block = (probe.port("TRG"), probe.bits("TRG_POLARITY").first() == Some(&Bit::One));
    block.0.is_empty() || clock::edge(probe).is_some_and(|(bit, rising)| (&[bit][..], rising) == block)
}

pub fn finish(draft: &mut Draft, hooks: &[Hook], recipe: &Recipe) {
    delays(draft);
    let named = draft.design.symbols.signals.values().map(|signal| signal.node);
    if let Some((past, why)) = unbuilt(draft, named) {
        draft.refuse(Some(past.at.clone()), why.clone());
    }
    for pending in std::mem::take(&mut draft.checks) {
        let (statement, mut check) = (statement(hooks, pending.hook), pending.check.clone());
        let is_initial = statement.is_some_and(|it| it.is_initial);
        let obstacle = match pending.is_on_own_clock {
            true => unbuilt(draft, pending.parts.iter().copied().chain([pending.enable]))
                .map(|(_, why)| why.clone()),
            false => Some("a property in a block with another clock".into()),
        };
        if let Some(why) = obstacle {
            let is_assumption = pending.directive == Directive::Assume;
            draft.design.symbols.omissions.push(Omission { check, is_assumption, why, is_wanted: false });
            continue;
        }
        let (hit, guard) = match statement.map(|it| &it.form) {
            Some(Form::Concurrent { spec, .. }) => {
                match property(draft, &pending, &mut check, spec, is_initial, recipe.liveness_bound) {
                    Ok(bits) => bits,
                    Err(obstacle) => {
                        let is_removed =
                            recipe.script.as_ref().is_some_and(|it| it.removed.contains(&Flavor::Liveness));
                        let (is_assumption, is_wanted) = (
                            pending.directive == Directive::Assume,
                            is_removed && obstacle == Obstacle::Liveness && spec.only_waits(),
                        );
                        draft.design.symbols.omissions.push(Omission {
                            check,
                            is_assumption,
                            why: obstacle.to_string(),
                            is_wanted,
                        });
                        continue;
                    }
                }
            }
            // Such as a test of the parameters.
            _ if is_initial && !check.is_cover && !may_hold(&draft.design.model, pending.parts[0]) => {
                continue;
            }
            _ => (pending.parts[0], pending.enable),
        };
        let Design { model, symbols } = &mut draft.design;
        if pending.directive == Directive::Assume {
            let kept = model.not(hit);
            model.constraints.push(kept);
            symbols.assumptions.push(check);
            continue;
        }
        // A stimulus must show the edge at which a clocked check fails, so in steps it counts after that.
        let mut after_edge = |bit, word| {
            let Some(_) = pending.domain else { return bit };
            let state = model.add_cleared_state(Sort::Bv(1));
            model.set_next(state, bit);
            draft.additions.push((format!("{}${word}", check.name), state, check.at.clone()));
            state
        };
        let (hit, guard) = (after_edge(hit, "hit"), after_edge(guard, "ran"));
        model.bads.push(hit);
        symbols.assertions.push(Check { guard: Some(guard), ..check });
    }
    draft
        .design
        .symbols
        .omissions
        .sort_by(|a, b| (&a.check.at, &a.check.name).cmp(&(&b.check.at, &b.check.name)));
}

/// A `$past` that could not be built, and that some nodes depend on.
fn unbuilt(draft: &Draft, nodes: impl IntoIterator<Item = NodeId>) -> Option<&(Past, String)> {
    draft.unbuilt.first()?;
    let cone = cone::influence(&draft.design.model, nodes);
    draft.unbuilt.iter().find(|(past, _)| cone.iter().any(|(node, _)| *node == past.hole))
}

fn tick(design: &mut Design, domain: Option<usize>) -> NodeId {
    domain.map_or(design.model.boolean(true), |domain| design.symbols.domains()[domain].tick)
}

/// When it fails or is covered, and when an attempt starts. What else the monitor shows goes into `check`.
fn property(
    draft: &mut Draft,
    pending: &Pending,
    check: &mut Check,
    spec: &Spec,
    is_initial: bool,
    bound: Option<u32>,
) -> Result<(NodeId, NodeId), Obstacle> {
    let (directive, tick) = (pending.directive, tick(&mut draft.design, pending.domain));
    let (model, mut enable, mut states) = (&mut draft.design.model, pending.enable, Vec::new());
    if is_initial && pending.domain.is_some() {
        let waits = model.add_cleared_state(Sort::Bv(1));
        enable = model.or(enable, waits);
        let next = model.and_not(enable, tick);
        model.set_next(waits, next);
        states.push(("waits".to_string(), waits));
    }
    let setting = Setting {
        directive,
        leaves: pending.parts.clone(),
        variables: pending.variables.clone(),
        tick,
        enable,
        bound,
    };
    let monitor = temporal::monitor(model, spec, &setting)?;
    let antecedent =
        (directive == Directive::Assert).then(|| temporal::antecedent(model, spec, &setting)).flatten();
    states.extend(
        antecedent.iter().flat_map(|it| &it.states).map(|(word, state)| (format!("if${word}"), *state)),
    );
    if monitor.is_inert {
        let place = check.at.as_ref().map(|at| format!("{at}: ")).unwrap_or_default();
        let what = match directive {
            Directive::Assert => "can never fail",
            Directive::Assume => "can never fail, so it constrains nothing",
            Directive::Cover => "can never be covered",
        };
        draft.warnings.push(format!("{place}`{}` {what}", check.name));
    }
    let named = states
        .into_iter()
        .chain(monitor.states)
        .map(|(word, state)| (format!("{}${word}", check.name), state, check.at.clone()));
    draft.additions.extend(named);
    draft.design.symbols.choices.extend(monitor.choices);
    check.underway = monitor.underway.filter(|_| directive == Directive::Assert);
    check.hides_antecedent = directive == Directive::Assert && antecedent.is_none() && spec.has_implication();
    (check.antecedent, check.bound) = (antecedent.map(|it| it.hit), bound.filter(|_| monitor.is_bounded));
    Ok((monitor.hit, monitor.guard))
}

/// Builds each `$past`. Equal ones share their registers, and so agree on what came before the first cycle.
fn delays(draft: &mut Draft) {
    let (mut holes, mut built) = (Vec::new(), HashMap::new());
    let model = &draft.design.model;
    let is_word =
        |init: &NodeId, state| model.as_const(*init).is_some() && model.sort(*init) == model.sort(state);
    let mut at_start: Substitution = model
        .states()
        .iter()
        .filter_map(|it| Some((it.node, it.init.filter(|init| is_word(init, it.node))?)))
        .collect();
    // An inner one has the earlier hook.
    let mut pasts = std::mem::take(&mut draft.pasts);
    pasts.sort_by_key(|past| past.hook);
    let mut inner = Substitution::default();
    for past in pasts {
        let tick = tick(&mut draft.design, past.domain);
        let model: &mut Model = &mut draft.design.model;
        let (value, tick) = (inner.apply(model, past.value), model.and(tick, past.gate));
        let first = Some(at_start.apply(model, past.value))
            .filter(|first| past.starts_known && model.as_const(*first).is_some());
        first.into_iter().for_each(|first| at_start.insert(past.hole, first));
        match built
            .entry((value, past.depth, tick, first))
            .or_insert_with(|| temporal::past(model, value, past.depth, tick, first))
        {
            Ok((node, states)) => {
                holes.push((past.hole, *node));
                inner.insert(past.hole, *node);
                draft.additions.extend(
                    states
                        .drain(..)
                        .map(|state| (format!("{}$past", past.scope), state, Some(past.at.clone()))),
                );
            }
            Err(obstacle) => draft.unbuilt.push((past, obstacle.to_string())),
        }
    }
    draft.substitute(holes.into_iter().collect());
}
