//! Leaves out the code that cannot be modelled, and as little else as is sound.
//!
//! Each check in that code is left out by name. Each variable that it may assign loses its driver, and a check that
//! depends on such a variable is left out in turn, once the design is translated.

use std::collections::{BTreeMap, BTreeSet};

use cairn_sva::token::Token;

use super::actions::Subroutines;
use super::idioms::only_prints;
use super::restate::GATES;
use super::rewrite::{Context, Rewriter, code};
use super::site::{Site, declared_name, inside, outside, parts};
use super::skeleton::{Kind, Node, is_declaration};
use super::{Origin, Program, Role, Unmodelled};
use crate::Refusal;

/// The checks, statements and items that are left out, by their first tokens, each with its cause.
pub type LeftOut = BTreeMap<Origin, Refusal>;

/// The words after which the rest of a block may run at another time, or not at all.
const CONTROLS: [&str; 8] = ["break", "continue", "return", "disable", "wait", "fork", "forever", "->"];
const SWITCHES: [&str; 15] = [
    "tran", "rtran", "tranif0", "tranif1", "rtranif0", "rtranif1", "nmos", "pmos", "rnmos", "rpmos", "cmos",
    "rcmos", "alias", "pullup", "pulldown",
];

fn is_check(site: &Site) -> bool {
    matches!(site.node.kind, Kind::Check { .. }) || site.first().is_any(&["$error", "$fatal"])
}

impl<'t> Program<'t> {
    /// The module item that has a token.
    pub fn item_at(&self, origin: Origin) -> Option<Site<'_, 't>> {
        self.around(origin).into_iter().find(|site| site.is_leaf_item())
    }

    /// Leaves out the code at a token, or more if that is left out already. Says whether such code can be left out.
    pub fn leave_out(&self, origin: Origin, cause: &Refusal, left_out: &mut LeftOut) -> bool {
        let (around, Some(item)) = (self.around(origin), self.item_at(origin)) else { return false };
        let is_in_module = around[0].first().is_any(&["module", "macromodule", "interface", "checker"]);
        let statement =
            *around.iter().find(|site| is_check(site)).or(around.last()).expect("it has the item");
        let lost = match item.node.kind {
            Kind::Subroutine => {
                // A function may give a parameter its value, so it stays as it is.
                let is_procedure = item.own().iter().take(3).any(|word| word.is_any(&["task", "void"]));
                if is_procedure && statement.node.kind == Kind::Simple && !is_declaration(statement.own()) {
                    left_out.entry(statement.origin()).or_insert(cause.clone());
                }
                return self.leave_out_users(item, cause, left_out);
            }
            Kind::Opaque if item.first().is("covergroup") => vec![item],
            _ if !is_in_module => return false,
            Kind::Process if left_out.contains_key(&statement.origin()) => vec![item],
            Kind::Process if !is_check(&statement) => self.slice(item, statement),
            Kind::Process | Kind::Check { .. } => vec![statement],
            Kind::Simple if self.driven_by(item).is_some() => vec![item],
            _ => return false,
        };
        let checks = lost.iter().flat_map(|site| site.descendants()).filter(is_check);
        for site in checks.chain(lost.iter().copied()) {
            left_out.entry(site.origin()).or_insert(cause.clone());
        }
        true
    }

    /// Leaves out each call of a subroutine in C, which Yosys would take for one that does nothing.
    pub fn leave_out_imports(&self, left_out: &mut LeftOut) {
        for import in self.imports() {
            let Some(name) = import.subroutine_name() else { continue };
            let what = format!("`{}`, which is imported from C", import.tokens[name].text);
            self.leave_out_users(
                import,
                &Refusal { at: Some(self.texts.location(import.place())), what },
                left_out,
            );
        }
    }

    /// Leaves out all code that calls a subroutine, directly or through others and through named properties.
    fn leave_out_users(&self, subroutine: Site<'_, 't>, cause: &Refusal, left_out: &mut LeftOut) -> bool {
        let (mut open, mut seen, mut uses) =
            (vec![subroutine], BTreeSet::from([subroutine.origin()]), Vec::new());
        while let Some(callee) = open.pop() {
            let name = if callee.node.kind == Kind::Subroutine || callee.first().is("import") {
                callee.subroutine_name()
            } else {
                Some(callee.node.head + 1)
            };
            let (Some(name), holder) = (name, self.around(callee.origin())[0]) else { return false };
            let is_private = holder.first().is_any(&["module", "interface"]);
            for scope in self.outermost() {
                let is_use = |&at: &usize| {
                    scope.tokens[at].text == callee.tokens[name].text
                        && (!is_private
                            || scope.origin() == holder.origin()
                            || at > 0 && scope.tokens[at - 1].is("."))
                };
                for at in scope.node.range.clone().filter(is_use) {
                    let Some(user) = self.item_at((scope.file, at)) else { continue };
                    if user.node.kind == Kind::Subroutine
                        || user.first().is_any(&["property", "sequence", "let"])
                    {
                        open.extend(seen.insert(user.origin()).then_some(user));
                    } else if user.node.kind != Kind::Opaque
                        && !user.first().is_any(&["parameter", "localparam", "import", "typedef"])
                    {
                        uses.push((scope.file, at));
                    }
                }
            }
        }
        let is_gone = |at: &Origin, left_out: &LeftOut| {
            self.around(*at).iter().any(|it| left_out.contains_key(&it.origin()))
        };
        // A use that cannot be left out makes Yosys complain again.
        for at in uses {
            if !is_gone(&at, left_out) {
                self.leave_out(at, cause, left_out);
            }
        }
        true
    }

    /// The statements of a process that go with one of them: all that may see what it assigns in the same run.
    fn slice<'p>(&'p self, process: Site<'p, 't>, first: Site<'p, 't>) -> Vec<Site<'p, 't>> {
        let (subroutines, holder) = (Subroutines::new(self), self.around(process.origin())[0]);
        let own = holder.descendants().filter(|it| it.node.kind == Kind::Subroutine);
        let callees: BTreeSet<&str> =
            own.filter_map(|it| Some(&*it.tokens[it.subroutine_name()?].text)).collect();
        let (mut lost, mut names, mut next) = (vec![first], BTreeSet::<String>::new(), 0);
        while let Some(&statement) = lost.get(next) {
            next += 1;
            let steers = |it: Site| it.node.kind == Kind::Timed || it.first().is_any(&CONTROLS);
            if statement.origin() == process.origin() || statement.descendants().any(steers) {
                return vec![process];
            } else if is_check(&statement) || is_delayed(statement) {
                continue;
            }
            let assigned = subroutines.assigned(process.tokens, std::slice::from_ref(statement.node));
            names.extend(assigned.iter().flat_map(|path| path.split('.')).map(String::from));
            if is_declaration(statement.own()) {
                names.extend(declared_names(statement));
            }
            let is_seen = |token: &Token| {
                names.contains(token.text.trim_start_matches('\\')) || callees.contains(&*token.text)
            };
            for other in process.descendants().filter(|it| !names.is_empty() && !only_prints(it.own())) {
                let is_gone = lost.iter().any(|it| it.node.range.contains(&other.node.head));
                if !is_gone && other.node.gaps().flatten().any(|at| is_seen(&other.tokens[at])) {
                    lost.push(other);
                }
            }
        }
        lost
    }

    /// The variables that an item with no statements drives, or `None` if that is not plain or it has checks.
    fn driven_by(&self, item: Site<'_, 't>) -> Option<Vec<String>> {
        let (tokens, first) = (item.tokens, item.first());
        let terminals = || {
            let lists = item
                .declarators()
                .into_iter()
                .filter_map(|it| outside(tokens, it).filter_map(|at| inside(tokens, at)).last());
            lists.map(|list| parts(tokens, list, ","))
        };
        let is_primitive = |it: Site| matches!(it.own(), [word, name, ..] if word.is("primitive") && name.text == first.text);
        let ranges: Vec<_> = match &*first.text {
            "assign" => {
                item.declarators().into_iter().map(|it| parts(tokens, it, "=").swap_remove(0)).collect()
            }
            "alias" => item.declarators(),
            "buf" | "not" => terminals().flatten().collect(),
            _ if first.is_any(&SWITCHES) => terminals().flatten().collect(),
            _ if first.is_any(&GATES) || self.outermost().any(is_primitive) => {
                terminals().map(|mut it| it.swap_remove(0)).collect()
            }
            "parameter" | "localparam" | "typedef" | "bind" | "defparam" | "let" => return None,
            _ => {
                let has_value =
                    outside(tokens, item.node.head..item.node.range.end).any(|at| tokens[at].is("="));
                return (has_value || first.is_any(&["triand", "trior", "trireg"]))
                    .then(|| declared_names(item));
            }
        };
        let without_strength = |range: std::ops::Range<usize>| {
            outside(tokens, range.clone())
                .filter_map(|at| inside(tokens, at))
                .last()
                .map_or(range.clone(), |it| it.end + 1..range.end)
        };
        let ranges =
            ranges.into_iter().map(|range| if first.is("assign") { without_strength(range) } else { range });
        Some(ranges.flat_map(|range| super::actions::variables(&tokens[range])).collect())
    }
}

/// Whether a statement is an assignment with `<=` that calls nothing, so that the rest of its block cannot see it.
fn is_delayed(statement: Site) -> bool {
    let (tokens, own) = (statement.tokens, statement.node.head..statement.node.range.end);
    let operator = outside(tokens, own).find(|&at| tokens[at].is_any(&["=", "<="]));
    statement.node.kind == Kind::Simple
        && operator.is_some_and(|at| tokens[at].is("<="))
        && !statement
            .own()
            .windows(2)
            .any(|pair| pair[1].is("(") && (pair[0].is_name() || pair[0].text.starts_with('$')))
}

fn declared_names(declaration: Site) -> Vec<String> {
    let names =
        declaration.declarators().into_iter().filter_map(|part| declared_name(declaration.tokens, part));
    names.map(|at| declaration.tokens[at].text.trim_start_matches('\\').into()).collect()
}

impl<'p, 't> Rewriter<'p, 't> {
    /// Removes what is left out of an item. The item's other edits start at `first_edit`.
    pub fn remove_unmodelled(&mut self, node: &Node, context: Context<'p, 't>, first_edit: usize) {
        let (file, left_out, mut end) = (self.file, self.left_out, 0);
        for (origin, cause) in left_out.range((file, node.range.start)..(file, node.range.end)) {
            let site = self.program.around(*origin).into_iter().find(|site| site.origin() == *origin);
            let Some(site) = site.filter(|site| !is_check(site) && site.node.head >= end) else { continue };
            let range = site.node.range.clone();
            let is_within = |at: &std::ops::Range<usize>| {
                range.start <= at.start
                    && at.end <= range.end
                    && (site.node.head == node.head || at.start < range.end && at.end > range.start)
            };
            let kept: Vec<_> =
                self.edits.split_off(first_edit).into_iter().filter(|edit| !is_within(&edit.range)).collect();
            self.edits.extend(kept);
            let is_item = site.node.head == node.head;
            self.replace(
                range.clone(),
                if is_item { remainder(site) } else { code(site.place(), "begin end", &[]) },
                None,
            );
            end = range.end;
            if node.kind == Kind::Subroutine || !context.is_in_module {
                continue;
            }
            let mut effects = self.subroutines.effects(site.tokens, std::slice::from_ref(site.node));
            if node.kind == Kind::Simple {
                effects.assigned.extend(self.program.driven_by(site).unwrap_or_default());
            }
            let lost = |check: &Token| (self.program.texts.location(check.place), check.text.to_string());
            let checks = effects.checks.into_iter().map(lost).collect();
            self.unmodelled(
                site.first(),
                Unmodelled {
                    cause: cause.clone(),
                    assigned: effects.assigned,
                    checks,
                    switches_checks: effects.switches_checks,
                },
            );
        }
    }

    pub fn unmodelled(&mut self, at: &Token, what: Unmodelled) {
        self.wire(at.place, Role::Unmodelled(what), "", None);
    }
}

/// What stays of an item that is left out: the names that it declares.
fn remainder<'t>(item: Site<'_, 't>) -> Vec<Token<'t>> {
    let (tokens, first, place) = (item.tokens, item.first(), item.place());
    let is_driver = first.is("assign") || first.is_any(&GATES) || first.is_any(&SWITCHES);
    let has_value = outside(tokens, item.node.head..item.node.range.end).any(|at| tokens[at].is("="));
    match item.node.kind {
        Kind::Opaque => code(place, "%; endgroup", &[super::actions::before(item.own(), ";")]),
        Kind::Simple if first.is_any(&["triand", "trior", "trireg"]) => {
            code(place, "wire %", &[&item.own()[1..]])
        }
        Kind::Simple if has_value && !is_driver => {
            let bare = |part| code(place, ", %", &[&tokens[parts(tokens, part, "=").swap_remove(0)]]);
            let names =
                item.declarators().into_iter().flat_map(bare).skip(1).filter(|token| !token.is("const"));
            code(place, "%;", &[&names.collect::<Vec<_>>()])
        }
        _ => Vec::new(),
    }
}
