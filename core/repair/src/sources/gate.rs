//! The gate for patches: it refuses any that changes a check, an assumption, or what only those need.
//!
//! It compares the preprocessed sources and the two models, so a macro or a parameter is no way round it.

use std::collections::BTreeSet;

use cairn_frontend::{Source, decode};
use cairn_model::symbols::{Check, Interface};
use cairn_model::syntax::{Item, Kind};
use cairn_model::{Design, NodeId};
use cairn_sva::leaf;
use cairn_sva::token::{Gap, tokens};

use super::{Diff, Fence, Module, Subject, flat, mentions};

/// What reaches beyond the statement that has it. A patch adds and removes none of these.
const DIRECTIVES: [&str; 9] =
    ["`define", "`undef", "`undefineall", "`include", "`ifdef", "`ifndef", "`elsif", "`else", "`endif"];
const FAR_REACHING: [&str; 12] = [
    "defparam",
    "force",
    "rand",
    "anyconst",
    "anyseq",
    "$anyconst",
    "$anyseq",
    "$initstate",
    "$root",
    "module",
    "import",
    "disable",
];

impl Fence {
    /// Checks the text of a patch, before anything reads it.
    pub fn admit_text(&self, old: &Subject, new: &[Source], diff: &Diff) -> Result<(), String> {
        let modules = old.modules();
        let is_open = |it: &&Module| self.modules.contains_key(it.name) || it.is_package();
        for at in &diff.lines {
            if !modules.iter().filter(is_open).any(|it| it.path == at.file && it.unit.has_line(at.line)) {
                return Err(format!("it changes {at}, which is outside the design's modules"));
            }
        }
        for (before, after) in old.sources.iter().zip(new).filter(|(before, after)| before != after) {
            if far_reaching(&decode(&before.bytes)) != far_reaching(&decode(&after.bytes)) {
                return Err(format!("it changes a directive, a free value or the like in {}", before.path));
            }
        }
        if diff.lines.is_empty() { Err("it changes nothing".into()) } else { Ok(()) }
    }

    /// Checks what a patch makes of the sources.
    pub fn admit(&self, old: &Subject, new: &Subject) -> Result<(), String> {
        let (modules, patched) = (old.modules(), new.modules());
        let (words, members) = self.words_of_checks(&modules);
        let (before, after) = (self.protected(old, &modules, &words), self.protected(new, &patched, &words));
        let differing = before.iter().zip(&after).find(|(a, b)| a.1 != b.1).map(|it| it.0);
        if let Some((at, _)) = differing.or(before.get(after.len())).or(after.get(before.len())) {
            return Err(format!("it changes a check, or code that only checks need, at {at}"));
        }
        for (name, constant) in &old.design.symbols.constants {
            let is_read = if name.contains("::") { &words } else { &members }.contains(leaf(name));
            if is_read && new.design.symbols.constants.get(name).is_none_or(|it| it.value != constant.value) {
                return Err(format!("it changes `{name}`, which a check reads"));
            }
        }
        for (module, known) in
            patched.iter().filter_map(|it| Some((it, modules.iter().find(|own| own.name == it.name)?)))
        {
            if let Some(name) = foreign_paths(module).difference(&foreign_paths(known)).next() {
                return Err(format!("it reaches out of its module, to `{name}`"));
            }
        }
        same_problem(&old.design, &new.design)
    }

    /// The words of all checks and checkers, and those of them that may name a constant of the design's modules.
    fn words_of_checks(&self, modules: &[Module]) -> (BTreeSet<String>, BTreeSet<String>) {
        let (mut words, mut members) = (self.typed.clone(), self.typed.clone());
        for module in modules.iter().filter(|it| !it.is_package()) {
            let is_design = self.modules.contains_key(module.name);
            let items = module.unit.descendants().filter(|&it| is_design && self.protects(module, it));
            for item in items
                .flat_map(|it| it.conditions().into_iter().chain([it]))
                .chain((!is_design).then_some(module.unit))
            {
                let written = Vec::from_iter(tokens(module.source(item), 0).map(|it| it.text.to_string()));
                let own =
                    written.windows(2).filter(|pair| is_design || pair[0] == ".").map(|pair| pair[1].clone());
                let expanded = Vec::from_iter(mentions(item).into_iter().map(|name| leaf(name).to_string()));
                members.extend(own.chain(expanded.iter().filter(|_| is_design).cloned()));
                words.extend(written.into_iter().chain(expanded));
            }
        }
        (words, members)
    }

    /// Each piece of code that must stay, as its place and all that it says.
    fn protected(
        &self,
        subject: &Subject,
        modules: &[Module],
        words: &BTreeSet<String>,
    ) -> Vec<(String, String)> {
        let mut found = Vec::new();
        for module in modules {
            let is_named = |it: Item| it.kind == Kind::Declarator && words.contains(&it.text);
            // The design may begin to read a constant that only checks have read so far.
            let constants = module.items(Kind::Parameter).flat_map(|it| it.descendants());
            let constants = BTreeSet::from_iter(
                constants.filter(|it| it.kind == Kind::Declarator).map(|it| &*it.node().text),
            );
            let stays = |item: Item| match item.kind {
                Kind::Subroutine if module.is_package() => words.contains(&item.text),
                Kind::Declaration if module.is_package() => item.children().any(is_named),
                _ if module.is_package() => false,
                _ if !self.modules.contains_key(module.name) => item == module.unit,
                Kind::Name => self.is_for_checks(module, &item.text) && !constants.contains(&*item.text),
                _ => self.protects(module, item),
            };
            found.extend(module.unit.descendants().filter(|&it| stays(it)).map(|item| {
                let said = format!("{item:?} {} {}", flat(module.source(item)), surroundings(item));
                (format!("{}:{}", module.path, item.first_line), said)
            }));
        }
        let outside = subject.syntax.0.iter().flat_map(|(path, tree)| tree.roots().map(move |it| (path, it)));
        let outside = outside.filter(|(_, item)| item.kind != Kind::Unit);
        found.extend(outside.map(|(path, it)| (format!("{path}:{}", it.first_line), format!("{it:?}"))));
        found
    }
}

/// All that decides when a node runs, and its ranges if it is declared.
fn surroundings(item: Item) -> String {
    let mut said = String::new();
    for (inner, outer) in std::iter::once(item).chain(item.ancestors()).zip(item.ancestors()) {
        let is_head = |it: &Item| {
            *it != inner && (it.kind.is_expression() || matches!(it.kind, Kind::Event | Kind::Range))
        };
        let heads = Vec::from_iter(outer.children().filter(is_head));
        let is_else = outer.child(2) == Some(inner) && (outer.kind == Kind::If || outer.text == "if");
        said += &format!("{:?} {is_else} {heads:?}", outer.kind);
    }
    said
}

/// The directives of a text with their lines, its far-reaching words, and the comments that tools obey.
fn far_reaching(text: &str) -> Vec<String> {
    let mut is_in_directive = false;
    let words = tokens(text, 0).filter(|token| {
        is_in_directive = is_in_directive && token.gap < Gap::Line || token.is_any(&DIRECTIVES);
        is_in_directive || token.is_any(&FAR_REACHING)
    });
    words.map(|token| token.text.into()).chain(text.matches("translate_o").map(String::from)).collect()
}

/// The names before a dot that a module does not declare.
fn foreign_paths<'s>(module: &Module<'s>) -> BTreeSet<&'s str> {
    let declared = BTreeSet::from_iter(module.items(Kind::Declarator).map(|it| &*it.node().text));
    let roots = module.items(Kind::Field).filter_map(Item::root).map(|it| &*it.node().text);
    roots.filter(|name| !declared.contains(name) && !module.constants.contains_key(leaf(name))).collect()
}

/// Checks that two designs have the same checks, the same reset and the same inputs.
pub fn same_problem(old: &Design, new: &Design) -> Result<(), String> {
    if let Some(lost) =
        new.symbols.omissions.iter().find(|it| old.symbols.omissions.iter().all(|own| own.why != it.why))
        && new.symbols.omissions.len() > old.symbols.omissions.len()
    {
        return Err(format!("it leaves `{}` out of the model, since {}", lost.check.name, lost.why));
    }
    let checks = |design: &Design| {
        let worded = |check: &Check| (check.is_cover, check.text.clone());
        [&design.symbols.assertions, &design.symbols.assumptions]
            .map(|it| Vec::from_iter(it.iter().map(worded)))
    };
    let inputs = |Design { model, symbols }: &Design| {
        let Interface::Rtl { ports, resets, .. } = &symbols.interface else { return Vec::new() };
        let sized = |name: &String, node: NodeId| (name.clone(), model.width(node));
        let resets = resets.iter().map(|it| (it.name.clone(), it.cycles));
        Vec::from_iter(ports.iter().map(|it| sized(&it.name, it.node)).chain(resets))
    };
    let (before, after) = (inputs(old), inputs(new));
    if checks(old) != checks(new) {
        Err("it changes which checks the model has".into())
    } else if before.len() != after.len() || before.iter().zip(&after).any(|(a, b)| a.0 != b.0 || a.1 > b.1) {
        Err("it changes the inputs or the reset".into())
    } else {
        Ok(())
    }
}
