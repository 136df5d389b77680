//! The design's part of a briefing: its signals, constants and sources, the nearest to the target first.

use std::collections::{BTreeMap, BTreeSet};

use cairn_model::symbols::{Kind, Type};
use cairn_model::{BinaryOp, Bv, Design, Model, NodeId, Op, Sort};
use cairn_sva::{leaf, spell};

use crate::excerpt::Excerpts;
use crate::graph::{Ranked, split};
use crate::page::{Page, clip, tokens};
use crate::sources::{Place, Sources};

const SIGNALS: &str = "\n# Signals\nBy scope: a signal's path is its scope and its name. `@n` says that it needs n cycles to affect \
                       the target. `=` gives other names for it. `<-` lists what it reads, for a register in the cycle before, once for each loop.";
const WHOLE: &str = "\n# Sources";
const PARTS: &str = "\n# Sources\nOnly the lines that drive those signals, with their conditions. Line numbers show the gaps.";

/// How many of a signal's operands, and of an enum's members, are listed.
const LISTED: usize = 16;
/// After so many signals in a row that do not fit, the page is full.
const MISFITS: usize = 8;

pub struct Survey<'s> {
    pub design: &'s Design,
    pub sources: &'s Sources<'s>,
    pub ranked: &'s [Ranked<'s>],
    /// Where the checks are written.
    pub checks: Vec<Place>,
}

impl Survey<'_> {
    /// Writes the design's part. `mentioned` is the rest of the briefing, whose constants are wanted too.
    pub fn text(&self, mentioned: &str, room: u32) -> String {
        let (mut excerpts, mut page) = (Excerpts::new(self.sources), Page::new(room));
        if !page.reserve(tokens(SIGNALS) + tokens(PARTS) + 2) {
            return String::new();
        }
        let for_constants = page.room / 16;
        page.room -= for_constants;

        let places = self.checks.iter().chain(self.ranked.iter().flat_map(|it| &it.logic.lines));
        let (mut files, mut seen): (Vec<usize>, _) = (places.map(|place| place.0).collect(), BTreeSet::new());
        files.retain(|&file| seen.insert(file));
        // The sources say more than the list of signals does.
        let is_whole = spend(&mut page, room / 5 * 4, |share| excerpts.show_all(&files, share));
        spend(&mut page, room / 8, |share| self.checks.iter().all(|&place| excerpts.show(place, share)));

        let (mut scopes, mut misfits) = (Vec::<(&str, String)>::new(), 0);
        let (mut patterns, shared) = (BTreeSet::new(), self.shared_short_names());
        for ranked in self.ranked {
            let (scope, own) = split(ranked.name);
            let pattern = (without_indices(scope), own);
            let line = self.entry(ranked, patterns.contains(&pattern), &shared);
            let known = scopes.iter().position(|(known, _)| *known == scope);
            let heading =
                if scope.is_empty() { "## (top)\n".into() } else { format!("## {}.\n", clip(scope, 300)) };
            let lines = if known.is_some() { line } else { heading + &line };
            if misfits == MISFITS || !page.reserve(tokens(&lines)) {
                misfits = MISFITS.min(misfits + 1);
                continue;
            }
            patterns.insert(pattern);
            match known {
                Some(known) => scopes[known].1 += &lines,
                None => scopes.push((scope, lines)),
            }
            let mut places = ranked.logic.lines.iter().filter(|_| !is_whole);
            let fits = spend(&mut page, room / 3, |share| places.all(|&it| excerpts.show(it, share)));
            misfits = if fits { 0 } else { misfits + 1 };
        }
        let (scopes, signals): (Vec<&str>, String) = scopes.into_iter().unzip();
        let sources = excerpts.text();
        page.room += for_constants;
        let constants = constants(self.design, &scopes, &[mentioned, &signals, &sources]);
        page.list("\n# Constants, as elaborated", constants.into_iter(), u32::MAX);
        format!("{SIGNALS}\n{signals}{}{}\n{sources}", page.text, if is_whole { WHOLE } else { PARTS })
    }

    /// The short names that would stand for more than one signal.
    fn shared_short_names(&self) -> BTreeSet<String> {
        let names = self.ranked.iter().flat_map(|it| it.logic.reads.values().chain(&it.aliases));
        let mut seen = BTreeSet::new();
        let shorts = BTreeSet::from_iter(names).into_iter().map(|name| short(name));
        shorts.filter(|name| !seen.insert(name.clone())).collect()
    }

    /// A copy is the namesake of a listed signal in another pass of a loop, whose logic it most likely has.
    fn entry(&self, ranked: &Ranked, is_copy: bool, shared: &BTreeSet<String>) -> String {
        let Ranked { node, name, signal, aliases, logic, cycles } = ranked;
        let (model, (scope, own)) = (&self.design.model, split(name));
        let own = if spell(name) == *name { own.into() } else { format!("(in full `{}`)", spell(name)) };
        let mut line = clip(&own, 300);
        line += &match (model.sort(*node), &signal.ty) {
            (Sort::Array { word, .. }, ty) => {
                format!(" memory of {} x {word} bits", ty.width() / u64::from(word))
            }
            (Sort::Bv(1), _) => String::new(),
            (Sort::Bv(width), ty) => format!(" {width} bits{}", if ty.is_signed() { " signed" } else { "" }),
        };
        line += &match (signal.kind, &signal.ty) {
            (Kind::Input, _) => " input".into(),
            (Kind::Register, Type::Enum { members, .. }) => {
                format!(" state machine {{{}}}", listed(members.iter().map(|member| leaf(member))))
            }
            (Kind::Register, _) => role(model, *node).into(),
            _ => String::new(),
        };
        line += &cycles.map(|cycles| format!(" @{cycles}")).unwrap_or_default();
        let is_path = |name: &str| self.design.symbols.signals.contains_key(name);
        let short = |other: &&'_ str| match split(other) {
            (theirs, own) if theirs == scope => own.into(),
            ("", own) if is_path(&format!("{scope}.{own}")) => format!("(top).{own}"),
            _ if shared.contains(&short(other)) => other.to_string(),
            _ => short(other),
        };
        if !aliases.is_empty() {
            line += &format!(" = {}", listed(aliases.iter().take(3).map(short)));
        }
        if !logic.reads.is_empty() && !is_copy {
            line += &format!(" <- {}", listed(logic.reads.values().map(short)));
        }
        line + "\n"
    }
}

/// A name with the last part of its scope.
fn short(name: &str) -> String {
    match split(name) {
        ("", own) => own.into(),
        (scope, own) => format!("{}.{own}", split(scope).1),
    }
}

fn without_indices(scope: &str) -> String {
    scope.split(['[', ']']).step_by(2).collect()
}

/// Lets `work` spend at most so many of the page's tokens.
fn spend(page: &mut Page, most: u32, work: impl FnOnce(&mut u32) -> bool) -> bool {
    let mut share = most.min(page.room);
    page.room -= share;
    let done = work(&mut share);
    page.room += share;
    done
}

fn listed(names: impl ExactSizeIterator<Item: AsRef<str>>) -> String {
    let more = if names.len() > LISTED { " ..." } else { "" };
    names.take(LISTED).map(|name| clip(name.as_ref(), 80)).collect::<Vec<_>>().join(" ") + more
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// The widest value that is written out in full.
const WIDEST: u32 = 128;

/// A value as the sources would write it, but with no width.
pub fn number(value: &Bv, ty: &Type) -> String {
    match value.to_u64() {
        Some(small) if ty.is_signed() && value.width() <= 64 => {
            cairn_model::semantics::signed(small, value.width()).to_string()
        }
        Some(small) if small >> 24 == 0 => small.to_string(),
        _ if value.width() <= WIDEST => format!("'h{value:x}"),
        _ => {
            let ones = || value.bits().enumerate().filter(|it| it.1).map(|it| it.0);
            let ends =
                ones().min().zip(ones().max()).map(|(low, high)| format!(" between bits {high} and {low}"));
            format!("({} of {} bits set{})", ones().count(), value.width(), ends.unwrap_or_default())
        }
    }
}

/// Says whether a register is a counter: one whose next value adds to or subtracts from its own.
fn role(model: &Model, register: NodeId) -> &'static str {
    let (mut found, mut seen) = ((false, false), BTreeSet::new());
    let next = |node| model.as_state(node).map(|state| model.states()[state].next);
    let mut stack = Vec::from_iter(next(register).map(|next| (next, false, false)));
    while let Some((node, up, down)) = stack.pop() {
        match *model.op(node) {
            _ if model.width(node) == 1 || !seen.insert((node, up, down)) => {}
            _ if node == register => found = (found.0 || up, found.1 || down),
            Op::Ite(_, a, b) | Op::Binary(BinaryOp::And | BinaryOp::Or | BinaryOp::Concat, a, b) => {
                stack.extend([(a, up, down), (b, up, down)]);
            }
            Op::Extend { arg, .. } | Op::Slice { arg, .. } | Op::Binary(BinaryOp::Urem, arg, _) => {
                stack.push((arg, up, down));
            }
            Op::Binary(BinaryOp::Add, a, b) => stack.extend([(a, true, down), (b, true, down)]),
            Op::Binary(BinaryOp::Sub, a, _) => stack.push((a, up, true)),
            _ => {}
        }
    }
    match found {
        (true, true) => " counter up and down",
        (true, false) => " counter up",
        (false, true) => " counter down",
        (false, false) => " register",
    }
}

/// The constants that the texts mention, with the signals that never change, and enum members last. A constant needs
/// its scope only where scopes disagree on its value, or on whether it is one.
fn constants(Design { model, symbols }: &Design, scopes: &[&str], texts: &[&str]) -> Vec<String> {
    // A constant of an outer scope is seen from those within it.
    let is_seen =
        |name: &str, scope: &str| format!("{scope}.").starts_with(&name[..name.len() - split(name).1.len()]);
    let stated = symbols.constants.iter().map(|(name, it)| (name, &it.value, &it.ty));
    let near =
        symbols.signals.iter().filter(|(name, it)| it.kind != Kind::Clock && scopes.contains(&split(name).0));
    let mut by_name: BTreeMap<&str, Vec<_>> = BTreeMap::new();
    for constant in stated.chain(near.filter_map(|(name, it)| Some((name, model.as_const(it.node)?, &it.ty))))
    {
        by_name.entry(leaf(constant.0)).or_default().push(constant);
    }
    let varying = symbols.signals.iter().filter(|(_, it)| model.as_const(it.node).is_none());
    let (varying, mut lines) = (BTreeSet::from_iter(varying.map(|(name, _)| leaf(name))), Vec::new());
    for all in texts.iter().flat_map(|text| words(text)).filter_map(|word| by_name.remove(word)) {
        let line = |name: &str, (_, value, ty): (_, _, &Type)| {
            (matches!(ty, Type::Enum { .. }), format!("{} = {}", clip(name, 300), number(value, ty)))
        };
        if all.iter().all(|other| other.1 == all[0].1) && !varying.contains(leaf(all[0].0)) {
            lines.push(line(leaf(all[0].0), all[0]));
        } else {
            // A scope with an index may be one pass of a loop, whose variable says nothing.
            let place = |name: &str| scopes.iter().position(|scope| is_seen(name, scope));
            let near = all.iter().filter(|it| !split(it.0).0.ends_with(']'));
            let near: BTreeSet<_> = near.filter_map(|it| Some((place(it.0)?, line(it.0, *it)))).collect();
            lines.extend(near.into_iter().take(LISTED / 2).map(|it| it.1));
        }
    }
    lines.sort_by_key(|line| line.0);
    lines.into_iter().map(|line| line.1).collect()
}
