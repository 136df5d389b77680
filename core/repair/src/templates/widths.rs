//! Candidates that change the range of a declaration.

use std::collections::BTreeSet;

use cairn_model::symbols::Type;
use cairn_model::syntax::{Item, Kind};

use super::{Change, Offers, Reads, Scope, by_rank, is_plain};
use crate::sources::{Edit, Literal, Module};

/// The cost of a type's range, which the flow of names does not place.
const IN_TYPE: f64 = 4.0;
const OTHER_RANGES: usize = 2;

pub fn offer(scope: &Scope, modules: &[Module], offers: &mut Offers) {
    let module = scope.module;
    let ranges =
        Vec::from_iter(module.items(Kind::Range).filter(|&it| scope.is_open(it) && is_plain(module, it)));
    for &range in &ranges {
        let Some(owner) = range.parent().filter(|it| matches!(it.kind, Kind::Declaration | Kind::Declarator))
        else {
            continue;
        };
        let declarators = Vec::from_iter(owner.descendants().filter(|it| it.kind == Kind::Declarator));
        let names = Vec::from_iter(declarators.iter().map(|it| &*it.node().text));
        let numbers = scope.flow.numbers(scope.place, &names);
        let is_type = owner.ancestors().chain([owner]).any(|it| it.text == "typedef");
        let cost = scope
            .relevance
            .cost(module.path, range.first_line..=owner.last_line, &numbers)
            .or(is_type.then_some(IN_TYPE));
        let Some((cost, top)) = cost.zip(top(module, range)) else { continue };
        if declarators.iter().any(|&it| !scope.is_open(it)) {
            continue;
        }
        let change = |item: Item, text: String| {
            let edit = Edit { file: module.file, start: item.start as usize, end: item.end as usize, text };
            Change { edit, switch: None, targets: [].into(), reads: Reads::default() }
        };
        let wider = moved(module, top, true);
        let cost = cost + 4.0 - signs_of_loss(scope, modules, range, top, &declarators);
        offers.add("width", cost, vec![change(top, wider.clone())]);
        // What is assigned may be cut to the old width.
        let assignments = names.iter().filter_map(|name| scope.assignments.get(name)).flatten();
        let selects = assignments
            .flat_map(|it| it.0.descendants())
            .filter(|it| it.kind == Kind::Select && it.text == ":");
        let cuts = selects
            .filter_map(|it| it.child(1))
            .filter(|&it| !it.is_from_macro && module.source(it) == module.source(top));
        offers.add(
            "width",
            cost + 0.3,
            [top].into_iter().chain(cuts).map(|it| change(it, wider.clone())).collect(),
        );
        if module.number(top) != Some(0) {
            offers.add("width", cost.max(IN_TYPE) + 4.0, vec![change(top, moved(module, top, false))]);
        }
        let others =
            ranges.iter().filter(|it| it.reads().iter().any(|name| scope.is_visible(&name.text, range)));
        let others =
            BTreeSet::from_iter(others.map(|&it| module.source(it)).filter(|it| *it != module.source(range)));
        for (rank, other) in others.into_iter().take(OTHER_RANGES).enumerate() {
            offers.add("width", cost + 3.5 + by_rank(rank), vec![change(range, other.into())]);
        }
    }
}

/// The greater bound of a range, or its size.
fn top<'s>(module: &Module, range: Item<'s>) -> Option<Item<'s>> {
    let (left, right) = (range.child(0)?, range.child(1));
    let top = right
        .filter(|&right| module.number(left) == Some(0) && module.number(right) != Some(0))
        .unwrap_or(left);
    (!top.is_from_macro).then_some(top)
}

/// A bound that is one more or one less, in the plainest words.
fn moved(module: &Module, bound: Item, is_up: bool) -> String {
    let step = |item: Item, is_up: bool| {
        let literal = Literal::parse(&item.text).filter(|_| item.kind == Kind::Literal)?;
        literal.with(if is_up { literal.value.checked_add(1) } else { literal.value.checked_sub(1) }?)
    };
    let (text, sign) = (module.source(bound), if is_up { "+" } else { "-" });
    let is_sum = bound.kind == Kind::Binary && ["+", "-"].contains(&&*bound.text);
    let shortened = bound.child(0).zip(bound.child(1)).filter(|it| is_sum && !it.1.is_from_macro).and_then(
        |(rest, last)| {
            let stepped = step(last, is_up == (bound.text == "+"))?;
            let before = &text[..(last.start - bound.start) as usize];
            Some(if stepped == "0" { module.source(rest).into() } else { format!("{before}{stepped}") })
        },
    );
    let is_loose =
        bound.kind == Kind::Conditional || bound.kind == Kind::Binary && !is_sum && bound.text != "*";
    let appended = || if is_loose { format!("({text}){sign}1") } else { format!("{text}{sign}1") };
    step(bound, is_up).or(shortened).unwrap_or_else(appended)
}

/// How strongly the code suggests that a range is too narrow: by wider neighbours, by selects past its end, and by the
/// wider range being the more usual one.
fn signs_of_loss(scope: &Scope, modules: &[Module], range: Item, top: Item, declarators: &[Item]) -> f64 {
    let (module, flow) = (scope.module, scope.flow);
    let word = |ty: &Type| match ty {
        Type::Array { element, packed: false, .. } => element.width(),
        ty => ty.width(),
    };
    let width = |name: usize| Some(word(&modules[flow.names[name].0].signals.get(flow.names[name].1)?.1.ty));
    let names = Vec::from_iter(declarators.iter().map(|it| &*it.node().text));
    let has_wider_neighbour = flow.numbers(scope.place, &names).into_iter().any(|own| {
        let mut neighbours =
            (0..flow.names.len()).filter(|it| flow.reads[own].contains(it) || flow.reads[*it].contains(&own));
        neighbours.any(|it| width(it).is_some() && width(it) == width(own).map(|it| it + 1))
    });
    let is_own = |select: &Item| {
        select.child(0).is_some_and(|base| base.kind == Kind::Name && names.contains(&&*base.text))
    };
    let mut indices = module.items(Kind::Select).filter(is_own).filter_map(|it| module.number(it.child(1)?));
    let is_overrun = module.number(top).is_some_and(|top| indices.any(|index| index == top + 1));
    let bare = |text: &str| text.replace(' ', "");
    let (own, wider) = (bare(module.source(top)), bare(&moved(module, top, true)));
    let tops = || {
        modules
            .iter()
            .flat_map(|it| it.items(Kind::Range).filter_map(|range| Some(bare(it.source(range.child(0)?)))))
    };
    let is_unusual = tops().filter(|it| *it == wider).count() >= tops().filter(|it| *it == own).count();
    let is_odd = range.child(1).is_some() && (own.ends_with("-2") || own.ends_with("-1-1"));
    let signs = [(has_wider_neighbour, 1.8), (is_overrun, 3.0), (is_unusual, 1.5), (is_odd, 2.0)];
    signs.iter().filter(|it| it.0).map(|it| it.1).sum::<f64>().min(4.5)
}
