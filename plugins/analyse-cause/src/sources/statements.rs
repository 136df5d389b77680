//! Finds the statements behind an assignment, of which Yosys tells only the value and the place where it is used.

use std::ops::Range;

use cairn_sdk::model::code::{self, Operation, Operator, Part, Site, Source, Target, bare_name};
use cairn_sdk::model::syntax::{Item, Kind};

use super::selects::Selected;
use super::{Line, Sources, Text, scope_of};

/// A statement, and a name in its target.
#[derive(Clone, Copy)]
pub struct Assigning {
    file: &'static str,
    statement: Item<'static>,
    name: Item<'static>,
}

impl Assigning {
    fn value(&self) -> Option<Item<'static>> {
        self.statement.value().or(self.statement.child(0).filter(|_| self.statement.kind == Kind::Statement))
    }
}

/// How well a statement's right side goes with a value.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    No,
    Maybe,
    Yes,
}

/// An assignment whose statements are looked for.
struct Wanted {
    variable: &'static str,
    site: Site,
    /// The file and the offset of its place.
    at: Option<(&'static str, u32)>,
    /// The module or the like that declares the variable.
    unit: Option<Item<'static>>,
}

fn has(item: Item, offset: u32) -> bool {
    (item.start..=item.end).contains(&offset)
}

fn mentions(item: Item, variable: &str) -> bool {
    item.descendants().any(|it| matches!(it.kind, Kind::Name | Kind::Field) && it.text == bare_name(variable))
}

impl Sources {
    pub(super) fn index(&mut self, file: &'static str, statement: Item<'static>) {
        let mut add = |key: &'static str, name| {
            self.assignments.entry(key).or_default().push(Assigning { file, statement, name })
        };
        match statement.kind {
            Kind::Instance => {
                self.instances.entry(&statement.node().text).or_default().push((file, statement))
            }
            Kind::Statement if statement.text == "return" => {
                statement.within(Kind::Subroutine).into_iter().for_each(|it| add(&it.node().text, statement))
            }
            _ if statement.within(Kind::Parameter).is_some() => {}
            // A name after a dot may be a signal of an interface.
            _ => {
                for root in statement.targets() {
                    let path =
                        root.ancestors().take_while(|it| matches!(it.kind, Kind::Select | Kind::Field));
                    let names = [root].into_iter().chain(path.filter(|it| it.kind == Kind::Field));
                    names.for_each(|name| add(&name.node().text, name));
                }
            }
        }
    }

    /// The text of each stretch of an assignment's value. `target` is where that value goes.
    pub fn statements(
        &self,
        operation: &Operation,
        target: Target,
        site: Site,
        value: &[Part],
    ) -> Vec<(Range<u32>, Text)> {
        let (variable, width) = (self.variable(target.variable), code::width(value));
        let at = operation.at.and_then(|at| Some((self.file(at), self.offset(self.file(at), at.start)?)));
        let wanted = Wanted { variable, site, at, unit: self.unit_of(variable) };
        let candidates = self.candidates(&wanted);
        let is_own = candidates.iter().any(|(it, _)| self.is_own(&wanted, it));
        let whole = match site {
            Site::Here => Some(self.locate(operation)),
            Site::Anywhere => {
                self.output(variable, value).or_else(|| self.input(variable, value).filter(|_| !is_own))
            }
            _ => None,
        };
        if let Some(text) = whole {
            return vec![(0..width, text)];
        }
        let ends = candidates.iter().flat_map(|(_, it)| [it.bits.start, it.bits.end]);
        let mut cuts: Vec<_> =
            ends.map(|bit| bit.saturating_sub(target.low).min(width)).chain([0, width]).collect();
        if candidates.iter().any(|(_, it)| !it.is_exact) {
            cuts.extend(
                value.iter().scan(0, |start, part| Some(std::mem::replace(start, *start + part.width))),
            );
        }
        cuts.sort_unstable();
        cuts.dedup();
        let mut stretches: Vec<(Range<u32>, Text)> = Vec::new();
        for (&low, &end) in cuts.iter().zip(&cuts[1..]) {
            let (first, parts) = (target.low + low, code::bits(value, low, end - low));
            let able = candidates.iter().filter(|(_, it)| it.bits.contains(&first));
            let best = able.max_by_key(|(it, selected)| self.rank(&wanted, it, selected, first, &parts));
            let near = operation.at.map(|at| Line { file: self.file(at), number: at.start.0 });
            let text =
                best.map_or(Text { line: near, item: None }, |(it, _)| Text::of(it.file, it.statement));
            match stretches.last_mut() {
                Some((bits, last)) if *last == text => bits.end = end,
                _ => stretches.push((low..end, text)),
            }
        }
        stretches
    }

    fn variable(&self, index: u32) -> &'static str {
        &self.symbols.code.variables[index as usize].name
    }

    fn unit_of(&self, variable: &str) -> Option<Item<'static>> {
        let at = self.symbols.signals.get(variable)?.at.as_ref()?;
        self.symbols.syntax.file(&at.file).unit_at(at.line)
    }

    fn is_own(&self, wanted: &Wanted, it: &Assigning) -> bool {
        it.name.kind != Kind::Field && it.statement.within(Kind::Unit) == wanted.unit
    }

    /// The statements that may assign the variable, each with the bits that it selects.
    fn candidates(&self, wanted: &Wanted) -> Vec<(Assigning, Selected)> {
        let is_possible = |it: &&Assigning| {
            let process = it.statement.within(Kind::Process);
            let is_local = process.is_some() || it.statement.within(Kind::Subroutine).is_some();
            // A signal of an interface is assigned in other units too, and so is one by its hierarchical name.
            let is_near = match (wanted.unit, it.statement.within(Kind::Unit)) {
                (Some(own), Some(unit)) => (own == unit) != (it.name.kind == Kind::Field),
                _ => true,
            };
            let is_in_block = wanted.at.is_none_or(|(file, at)| {
                file == it.file && is_local && process.is_none_or(|process| has(process, at))
            });
            is_near && is_in_block && process.is_none_or(|process| process.text != "initial")
        };
        let all = self.assignments.get(bare_name(wanted.variable)).into_iter().flatten();
        all.filter(is_possible).map(|it| (*it, self.selected(it.name, wanted.variable))).collect()
    }

    /// The likelier a statement is to have given these bits, the greater this is.
    fn rank(
        &self,
        wanted: &Wanted,
        it: &Assigning,
        selected: &Selected,
        first: u32,
        value: &[Part],
    ) -> (bool, bool, Fit, i64) {
        let (fit, start) = (self.fit(wanted, it, selected, first, value), i64::from(it.statement.start));
        let is_likely = match (wanted.site, wanted.at) {
            (Site::Before, Some((_, at))) => self.has_run(it.statement, at),
            (Site::Anywhere, _) => self.is_own(wanted, it),
            _ => it.statement.within(Kind::Process).is_some(),
        };
        (fit > Fit::No, is_likely, fit, if wanted.site == Site::Reset { -start } else { start })
    }

    /// Whether a statement has run whenever its block comes to an offset, as far as signals decide that.
    fn has_run(&self, statement: Item, at: u32) -> bool {
        let is_skipped = |arm: Item| {
            let decision = arm.parent().filter(|it| matches!(it.kind, Kind::If | Kind::Case));
            !has(arm, at)
                && decision
                    .and_then(|it| it.child(0))
                    .is_some_and(|head| arm.kind == Kind::Branch || self.reads_signal(head))
        };
        statement.start < at && ![statement].into_iter().chain(statement.ancestors()).any(is_skipped)
    }

    fn reads_signal(&self, item: Item) -> bool {
        item.descendants()
            .any(|it| matches!(it.kind, Kind::Name | Kind::Field) && self.signals.contains(&*it.text))
    }

    fn fit(&self, wanted: &Wanted, it: &Assigning, selected: &Selected, first: u32, value: &[Part]) -> Fit {
        let is_in = |part: &Part| match part.source {
            Source::Variable(index) => it.value().is_some_and(|right| mentions(right, self.variable(index))),
            Source::Operation(number) => match &self.symbols.code.operations[number as usize] {
                Operation {
                    operator:
                        Operator::Choice(Some(own))
                        | Operator::IdleChoice(Some(own))
                        | Operator::Assignment(own, _),
                    ..
                } => it.value().is_some_and(|right| mentions(right, self.variable(own.variable))),
                Operation { at, .. } => at.is_some_and(|at| {
                    self.file(at) == it.file
                        && self.offset(it.file, at.start).is_some_and(|at| has(it.statement, at))
                }),
            },
            _ => false,
        };
        let is_plain = matches!(&*it.statement.text, "=" | "<=") || it.statement.kind != Kind::Assignment;
        let right = it.value().filter(|right| {
            is_plain && !self.reads_signal(*right) && !right.descendants().any(|it| it.kind == Kind::Call)
        });
        match (value, right) {
            _ if value.iter().any(is_in) => Fit::Yes,
            (_, None) => Fit::Maybe,
            ([Part { source: Source::Constant(constant), low, width, .. }], Some(right)) => {
                let is_alone = selected.is_exact && it.statement.targets().len() <= 1;
                let number = self.evaluate(right, scope_of(wanted.variable)).filter(|_| is_alone);
                let agrees = |number: i64| {
                    let shift = first - selected.bits.start;
                    (0..*width)
                        .all(|bit| constant.bit(low + bit) == (number >> (shift + bit).min(63) & 1 == 1))
                };
                if number.is_none_or(agrees) { Fit::Yes } else { Fit::No }
            }
            // The local of a function is no signal.
            (_, Some(right)) if self.evaluate(right, scope_of(wanted.variable)).is_none() => Fit::Maybe,
            _ => Fit::No,
        }
    }

    /// The variables that a value is made of.
    fn variables_of(&self, value: &[Part]) -> Vec<&'static str> {
        let name = |part: &Part| {
            if let Source::Variable(index) = part.source { Some(self.variable(index)) } else { None }
        };
        value.iter().filter_map(name).collect()
    }

    /// The connection through which an output port gives a variable its value.
    fn output(&self, variable: &str, value: &[Part]) -> Option<Text> {
        let ports = self.variables_of(value).into_iter();
        let port = ports
            .into_iter()
            .find(|port| self.outputs.contains(port) && scope_of(port) != scope_of(variable))?;
        let is_its = |text: &Text| text.item.is_some_and(|it| it.text == "*" || mentions(it, variable));
        self.connection(port, &[variable]).filter(is_its)
    }

    fn input(&self, variable: &str, value: &[Part]) -> Option<Text> {
        self.connection(variable, &self.variables_of(value))
    }

    /// The connection of a port to some of these variables.
    fn connection(&self, port: &str, outside: &[&str]) -> Option<Text> {
        let (unit, name) = (self.unit_of(port), bare_name(port));
        let instances = self.instances.get(bare_name(scope_of(port)))?.iter().filter(|(_, instance)| {
            unit.zip(instance.parent()).is_none_or(|(unit, instantiation)| unit.text == instantiation.text)
        });
        let connections = instances.flat_map(|&(file, it)| it.children().map(move |child| (file, child)));
        let ranked = connections.filter(|(_, it)| it.kind == Kind::Connection).filter_map(|(file, it)| {
            let is_named = outside.iter().any(|variable| mentions(it, variable));
            let is_possible = it.text == name || it.text == "*" || it.text.is_empty() && is_named;
            is_possible.then_some(((it.text == name, is_named), Text::of(file, it)))
        });
        ranked.max_by_key(|it| it.0).map(|it| it.1)
    }
}
