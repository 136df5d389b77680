//! A `case` that is `unique`, `priority` or `full_case`, has no default, and may match nothing.
//!
//! In a combinational block a simulator then keeps the old values, and synthesis gives any. An `x`
//! stands for both, where there would otherwise be a latch.

use std::collections::HashSet;

use super::process::last_resort;
use super::{Bit, Branch, Decision, Netlist};

pub fn open(netlist: &mut Netlist) {
    let flops = netlist.cells.iter().filter(|cell| cell.kind.contains("dff"));
    let stored: HashSet<_> = flops.flat_map(|cell| cell.output()).filter_map(|bit| bit.net()).collect();
    let mut processes = std::mem::take(&mut netlist.processes);
    // The reader calls the versions of a variable `$name$1`, `$name[3:0]$2` and so on.
    let is_old_value = |target: usize, source: usize| {
        let (version, variable) = (netlist.wire_of(target), netlist.wire_of(source));
        let rest = version.name.strip_prefix('$').and_then(|name| name.strip_prefix(&variable.name));
        !stored.contains(&source) && rest.is_some_and(|rest| rest.starts_with(['$', '[']))
    };
    for process in &mut processes {
        let replaced = replaced(process);
        forget(process, &|target, source| replaced.contains(&target) && is_old_value(target, source));
    }

    // The reader makes a latch in spite of the attribute. Its data is `x` while it is closed.
    let latches: Vec<_> = netlist.cells.iter_mut().filter(|cell| cell.kind == "$dlatch").collect();
    if !latches.is_empty() {
        let set = processes.iter().flat_map(|process| always_set(process, &|bit| bit == Bit::One));
        let enabled: HashSet<_> = set.collect();
        for latch in latches {
            if matches!(latch.port("EN"), [Bit::Net(net)] if enabled.contains(net))
                && latch.flag("EN_POLARITY")
            {
                latch.kind = "$buf".into();
                latch.ports =
                    [("A".into(), latch.port("D").into()), ("Y".into(), latch.port("Q").into())].into();
            }
        }
    }
    netlist.processes = processes;
}

/// The nets that every branch of some full decision sets.
fn replaced(branch: &Branch) -> HashSet<usize> {
    let full = branch.decisions.iter().filter(|decision| decision.is_full);
    let inner = branch.decisions.iter().flat_map(|decision| &decision.branches).flat_map(replaced);
    full.flat_map(|decision| set_by_each(decision, &|_| true)).chain(inner).collect()
}

/// Puts `x` for each source that `is_lost` picks by target and source.
fn forget(branch: &mut Branch, is_lost: &dyn Fn(usize, usize) -> bool) {
    for assignment in &mut branch.assignments {
        for (target, source) in assignment.target.iter().zip(&mut assignment.source) {
            if target.net().zip(source.net()).is_some_and(|(target, source)| is_lost(target, source)) {
                *source = Bit::X;
            }
        }
    }
    let inner = branch.decisions.iter_mut().flat_map(|decision| &mut decision.branches);
    inner.for_each(|branch| forget(branch, is_lost));
}

/// The nets that get a wanted value on every path, if each full decision matches.
fn always_set(branch: &Branch, is_wanted: &dyn Fn(Bit) -> bool) -> HashSet<usize> {
    let pairs =
        branch.assignments.iter().flat_map(|assignment| assignment.target.iter().zip(&assignment.source));
    let here = pairs.filter(|(_, source)| is_wanted(**source)).filter_map(|(target, _)| target.net());
    let complete =
        branch.decisions.iter().filter(|decision| decision.is_full || last_resort(decision).is_some());
    here.chain(complete.flat_map(|decision| set_by_each(decision, is_wanted))).collect()
}

fn set_by_each(decision: &Decision, is_wanted: &dyn Fn(Bit) -> bool) -> HashSet<usize> {
    let sets = decision.branches.iter().map(|branch| always_set(branch, is_wanted));
    sets.reduce(|a, b| &a & &b).unwrap_or_default()
}
