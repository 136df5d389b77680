//! Finds the top module in a waveform, and pairs the variables there with the design's signals.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use cairn_model::symbols::{Clock, Interface, Port};
use cairn_model::{Design, MAX_WIDTH};
use wellen::{Hierarchy, Item, ItemRef, Scope, SignalRef, Var};

use crate::Fault;
use crate::names::{Names, Role, SignalPart, is_within, ports};
use crate::words::{clip, count, list};

/// The longest name that is looked up, which also bounds how deep a search goes.
const MAX_NAME: usize = 1024;

const MAX_PATHS: usize = 128 << 20;

/// Some bits of a variable, and what they are in the design.
#[derive(Clone)]
pub struct Column {
    pub signal: SignalRef,
    pub low: u32,
    pub place: Rc<SignalPart>,
}

/// What one scope has of the design.
#[derive(Default)]
pub struct Found<'d> {
    pub path: String,
    /// The columns, in the order of their roles and then of their names.
    pub columns: Vec<Column>,
    /// The clock's variable, for a design with one clock.
    pub clock: Option<SignalRef>,
    /// The inputs that the scope lacks in whole or in part, the clock among them.
    pub missing: Vec<&'d str>,
    /// Names whose widths differ, with the file's and the design's.
    pub misfits: BTreeMap<String, (u32, u32)>,
}

pub fn clock(design: &Design) -> Option<&Clock> {
    if let Interface::Rtl { clock, .. } = &design.symbols.interface { clock.as_ref() } else { None }
}

/// Adds a part to a path as the design would spell it: `\a.b ` is `a.b`, and `slot(2)` is `slot[2]`.
fn join(path: &str, part: &str) -> String {
    let part = part.strip_prefix('\\').unwrap_or(part).trim_end();
    let is_indexed = part.ends_with(')')
        && part.split('(').skip(1).all(|rest| rest.trim_end_matches(')').parse::<i64>().is_ok());
    let part = if is_indexed { part.replace('(', "[").replace(')', "]") } else { part.into() };
    if path.is_empty() || part.starts_with('[') { format!("{path}{part}") } else { format!("{path}.{part}") }
}

struct Search<'d, 'h> {
    design: &'d Design,
    names: Names<'d>,
    hierarchy: &'h Hierarchy,
}

pub fn find<'d>(
    design: &'d Design,
    hierarchy: &Hierarchy,
    wanted: Option<&str>,
    is_snapshot: bool,
) -> Result<Found<'d>, Fault> {
    let search = Search { design, names: Names::new(design), hierarchy };
    let scopes = search.scopes()?;
    if let Some(wanted) = wanted {
        let wanted = wanted.trim().split('/').fold(String::new(), |path, part| join(&path, part));
        let suffix = format!(".{wanted}");
        let is_exact = scopes.iter().any(|(path, _)| *path == wanted);
        let (named, others): (Vec<_>, Vec<_>) = scopes
            .into_iter()
            .partition(|(path, _)| if is_exact { *path == wanted } else { path.ends_with(&suffix) });
        return match &named[..] {
            [(path, scope)] => Ok(search.pair(path, *scope)),
            [] => {
                let likely = search.best(&others, true);
                let advice = match likely.is_empty() {
                    true => format!("it has {}", list(others.iter().skip(1).map(|(path, _)| path))),
                    false => format!("the design fits {}", list(likely.iter().map(|found| &found.path))),
                };
                Err(Fault::Scope(format!("it has no scope `{}`; {advice}", clip(&wanted))))
            }
            _ => Err(several(named.iter().map(|(path, _)| path))),
        };
    }
    let mut best = search.best(&scopes, is_snapshot);
    match &best[..] {
        [] => Err(Fault::Scope("none of its scopes has a signal of the design".into())),
        [found, ..] if !is_snapshot && !found.missing.is_empty() => Err(found.misfit(design).unwrap_or_else(|| {
            Fault::Scope(format!(
                "no scope has all the design's inputs; the closest, `{}`, lacks {}. Name a scope with --scope to take \
                 its missing inputs as 0, or start from its bare state with --snapshot",
                clip(&found.path),
                list(&found.missing)
            ))
        })),
        [_] => Ok(best.remove(0)),
        _ => Err(several(best.iter().map(|found| &found.path))),
    }
}

fn several<'p>(paths: impl Iterator<Item = &'p String>) -> Fault {
    Fault::Scope(format!("{} could each be the top module; choose one with --scope", list(paths)))
}

impl Found<'_> {
    /// The fault for an input of another width, which means another design or other parameters.
    pub fn misfit(&self, design: &Design) -> Option<Fault> {
        let lacking = || ports(design).iter().filter(|port| self.missing.contains(&&*port.name));
        let is_input = |name: &str| lacking().any(|port| is_within(name, &port.name));
        let (name, (file, model)) = self.misfits.iter().find(|(name, _)| is_input(name))?;
        let bits = count(*file as usize, "bit");
        Some(Fault::Misfit(format!(
            "the input `{name}` has {bits} in `{}`, and {model} in the design",
            clip(&self.path)
        )))
    }
}

impl<'d, 'h> Search<'d, 'h> {
    fn items(&self, scope: Option<&'h Scope>) -> Vec<ItemRef> {
        scope.map_or_else(|| self.hierarchy.items().collect(), |scope| scope.items(self.hierarchy).collect())
    }

    /// All scopes with their paths, starting with the level above them all.
    fn scopes(&self) -> Result<Vec<(String, Option<&'h Scope>)>, Fault> {
        let (mut scopes, mut done, mut room) = (vec![(String::new(), None)], 0, MAX_PATHS);
        let too_many = || Fault::Limit(format!("{} MB for the paths of all its scopes", MAX_PATHS >> 20));
        while let Some((path, scope)) = scopes.get(done).cloned() {
            for item in self.items(scope) {
                if let Item::Scope(inner) = item.deref(self.hierarchy) {
                    let path = join(&path, inner.name(self.hierarchy));
                    room = room.checked_sub(path.len()).ok_or_else(too_many)?;
                    scopes.extend((path.len() <= MAX_NAME).then_some((path, Some(inner))));
                }
            }
            done += 1;
        }
        Ok(scopes)
    }

    /// The scopes that have most of the inputs, and then most of the other signals. A bench often has variables named
    /// as the inputs, so a scope gives way to an equal one inside it.
    fn best(&self, scopes: &[(String, Option<&'h Scope>)], signals_first: bool) -> Vec<Found<'d>> {
        let score = |found: &Found| {
            let (inputs, signals) =
                (usize::MAX - found.missing.len(), found.columns.len() + usize::from(found.clock.is_some()));
            if signals_first { (signals, inputs) } else { (inputs, signals) }
        };
        let mut best: Vec<Found> = Vec::new();
        for found in scopes.iter().map(|(path, scope)| self.pair(path, *scope)) {
            if found.columns.is_empty() && found.clock.is_none() && found.misfits.is_empty() {
                continue;
            }
            match best.first().map(|first| score(&found).cmp(&score(first))) {
                Some(std::cmp::Ordering::Less) => {}
                Some(std::cmp::Ordering::Equal) => best.push(found),
                _ => best = vec![found],
            }
        }
        let outer = |path: &str| {
            let ends = path.match_indices('.').map(|(at, _)| at).chain([0]);
            ends.map(|at| path[..at].to_string()).collect::<Vec<_>>()
        };
        let outer: BTreeSet<_> =
            best.iter().filter(|found| !found.path.is_empty()).flat_map(|found| outer(&found.path)).collect();
        best.retain(|found| !outer.contains(&found.path));
        best
    }

    fn pair(&self, path: &str, scope: Option<&'h Scope>) -> Found<'d> {
        let (hierarchy, clock) = (self.hierarchy, clock(self.design));
        let mut found = Found { path: path.into(), ..Found::default() };
        let mut stack = vec![(String::new(), scope)];
        while let Some((path, scope)) = stack.pop() {
            for item in self.items(scope) {
                let name = join(&path, item.name(hierarchy));
                match item.deref(hierarchy) {
                    _ if name.len() > MAX_NAME || name.len() == path.len() => {}
                    Item::Var(var)
                        if clock.is_some_and(|clock| clock.name == name) && var.is_1bit(hierarchy) =>
                    {
                        found.clock.get_or_insert(var.signal_ref());
                    }
                    Item::Scope(inner) if let Some((name, var)) = self.diagonal(&path, inner) => {
                        self.add(&mut found, name, var);
                    }
                    _ if !self.names.may_lead_on(&name) => {}
                    Item::Scope(inner) => stack.push((name, Some(inner))),
                    Item::Var(var) => self.add(&mut found, name, var),
                }
            }
        }
        found.columns.sort_by(|a, b| (a.place.role, &a.place.name).cmp(&(b.place.role, &b.place.name)));
        found.columns.dedup_by(|a, b| a.place.name == b.place.name);
        let inputs = found.columns.iter().take_while(|column| column.place.role == Role::Port);
        let is_whole = |Port { name, node }: &Port| {
            let parts = inputs.clone().filter(|column| is_within(&column.place.name, name));
            parts.map(|column| u64::from(column.place.width)).sum::<u64>()
                >= self.design.model.width(*node).into()
        };
        let ports = ports(self.design).iter().filter(|port| !is_whole(port)).map(|port| port.name.as_str());
        let clock = clock.filter(|_| found.clock.is_none()).map(|clock| clock.name.as_str());
        found.missing = clock.into_iter().chain(ports).collect();
        found
    }

    /// Finds an element such as `grid[1][1]`. Verilator repeats an array's name in each element, and wellen takes that
    /// off again. If the last two indices are equal it takes too much, and leaves no name in `grid[1].grid[1]`.
    fn diagonal(&self, path: &str, inner: &'h Scope) -> Option<(String, &'h Var)> {
        let index = &path[path.strip_suffix(']')?.rfind('[')?..];
        let stem = path.rsplit('.').next()?.split('[').next()?;
        let var = inner.all_vars(self.hierarchy).next().filter(|_| inner.name(self.hierarchy) == stem)?;
        let var = &self.hierarchy[var];
        var.name(self.hierarchy).is_empty().then(|| (format!("{path}{index}"), var))
    }

    /// Pairs a variable with a signal of its width, or else its bits with signals or elements of one.
    fn add(&self, found: &mut Found, name: String, var: &Var) {
        let signal = var.signal_ref();
        let Some(width) = var.length(self.hierarchy).filter(|width| (1..=MAX_WIDTH).contains(width)) else {
            return;
        };
        let bits = || {
            let index = var.index().filter(|index| index.width() == width)?;
            let step = if index.msb() < index.lsb() { -1 } else { 1 };
            let bit = |low: u32| {
                let number = index.lsb().wrapping_add(step * i64::from(low));
                let place = self.names.find(&format!("{name}[{number}]"))?;
                (place.width == 1).then(|| Column { signal, low, place: Rc::new(place) })
            };
            (0..width).map(bit).collect::<Option<Vec<_>>>()
        };
        // wellen joins `a[0]` and `a[1]` as if they were a vector's bits, which an array's need not be.
        let is_joined = self.hierarchy.is_derived_signal(signal);
        match self.names.find(&name) {
            Some(place) if place.width == width => {
                let whole = || vec![Column { signal, low: 0, place: Rc::new(place) }];
                found.columns.extend(is_joined.then(bits).flatten().unwrap_or_else(whole));
            }
            place => {
                found.columns.extend(bits().unwrap_or_default());
                if let Some(place) = place.filter(|_| width > 1 || var.index().is_none()) {
                    found.misfits.insert(name, (width, place.width));
                }
            }
        }
    }
}
