//! The logic as the sources write it, with the line of each assignment. The page's script follows a bit through it.

use std::collections::{BTreeMap, BTreeSet};

use cairn_model::code::{self, Operation, Operator, Part, Place, Site, Source, Target, bare_name};
use cairn_model::symbols::{Location, Symbols, Type};
use cairn_model::syntax::{Item, Kind, Syntax};

use super::names::Numbered;
use crate::findings::Report;

/// A statement or a port's connection that may give a variable its value.
#[derive(Clone, Copy)]
struct Statement<'s> {
    file: &'s str,
    item: Item<'s>,
    /// The field that it selects from the variable.
    field: Option<&'s str>,
}

struct Finder<'s> {
    symbols: &'s Symbols,
    syntax: &'s Syntax,
    /// The offset of each line of each file.
    offsets: BTreeMap<&'s str, Vec<usize>>,
    /// The statements by the name of what they assign, and the connections by the names on both their sides.
    statements: BTreeMap<&'s str, Vec<Statement<'s>>>,
    /// The names that signals have in their own scopes.
    signals: BTreeSet<&'s str>,
}

impl Report<'_> {
    /// JSON as text, which the script reads only once a question is asked.
    pub(super) fn lines_json(&self, files: &mut Numbered) -> String {
        let (symbols, none) = (&self.problem.design.symbols, Syntax::default());
        let (code, syntax) = (&symbols.code, self.syntax.as_ref().and_then(|it| it()).unwrap_or(&none));
        let finder = Finder::new(symbols, syntax, &self.artefacts.texts);
        let operations = code.operations.iter().map(|it| {
            let lines = finder.lines(it).into_iter().map(|(low, at)| (low, files.location(at.as_ref())));
            (it.operator, &it.operands, Vec::from_iter(lines))
        });
        let operations: Vec<_> = operations.collect();
        let variables = Vec::from_iter(code.variables.iter().map(|it| (&it.name, &it.value)));
        let stores = Vec::from_iter(code.stores.iter().map(|it| (it.state, &it.value)));
        let origins =
            Vec::from_iter(symbols.origins.iter().map(|(node, at)| (node, files.location(Some(at)))));
        serde_json::to_string(&(operations, variables, stores, origins)).expect("it is plain data")
    }
}

impl<'s> Finder<'s> {
    fn new(symbols: &'s Symbols, syntax: &'s Syntax, texts: &'s [(String, String)]) -> Finder<'s> {
        let starts =
            |text: &str| [0].into_iter().chain(text.match_indices('\n').map(|it| it.0 + 1)).collect();
        let mut statements: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (file, item) in syntax.0.iter().flat_map(|(file, tree)| tree.items().map(move |it| (file, it))) {
            let names = if item.kind == Kind::Connection {
                [vec![item], item.reads()].concat()
            } else {
                item.targets()
            };
            for name in names {
                let field =
                    name.parent().filter(|it| it.kind == Kind::Field).map(|it| it.node().text.as_str());
                // A name after a dot may also be a signal of an interface.
                let keys = [(name.node().text.as_str(), field)].into_iter().chain(field.map(|it| (it, None)));
                keys.for_each(|(key, field)| {
                    statements.entry(key).or_default().push(Statement { file, item, field })
                });
            }
        }
        let offsets = texts.iter().map(|(file, text)| (file.as_str(), starts(text))).collect();
        Finder {
            symbols,
            syntax,
            offsets,
            statements,
            signals: symbols.signals.keys().map(|it| bare_name(it)).collect(),
        }
    }

    /// The line of a write, or of each stretch of an assignment after its lowest bit.
    fn lines(&self, operation: &Operation) -> Vec<(u32, Option<Location>)> {
        let code = &self.symbols.code;
        let own =
            operation.at.map(|at| Location { file: code.files[at.file as usize].clone(), line: at.start.0 });
        match operation.operator {
            Operator::Write(_) | Operator::Assignment(_, Site::Here) => vec![(0, own)],
            Operator::Assignment(target, site) => {
                let mut lines = Vec::from_iter(self.stretches(target, &operation.operands[0]).map(
                    |(low, field, part)| {
                        let found = self.statement(operation, target, site, field, &part);
                        (
                            low,
                            found
                                .map(|it| Location { file: it.file.into(), line: it.item.first_line })
                                .or(own.clone()),
                        )
                    },
                ));
                lines.dedup_by(|a, b| a.1 == b.1);
                lines
            }
            _ => Vec::new(),
        }
    }

    /// Cuts an assigned value where its parts or the variable's fields begin. Each stretch has its field, if any.
    fn stretches(
        &self,
        target: Target,
        value: &[Part],
    ) -> impl Iterator<Item = (u32, Option<&'s str>, Part)> {
        let signal = self.symbols.signals.get(&self.symbols.code.variables[target.variable as usize].name);
        let fields =
            if let Some(Type::Struct { fields, .. }) = signal.map(|it| &it.ty) { &fields[..] } else { &[] };
        let parts = value.iter().scan(0, |start, part| Some(std::mem::replace(start, *start + part.width)));
        let cuts: BTreeSet<u32> =
            parts.chain(fields.iter().filter_map(|it| it.offset.checked_sub(target.low))).collect();
        cuts.into_iter().filter_map(move |low| {
            let field = fields.iter().filter(|it| it.offset <= target.low + low).max_by_key(|it| it.offset);
            Some((low, field.map(|it| it.name.as_str()), code::bits(value, low, 1).pop()?))
        })
    }

    /// The statement that has most likely given a bit its value. Yosys tells only where that value is used.
    fn statement(
        &self,
        operation: &Operation,
        target: Target,
        site: Site,
        field: Option<&str>,
        bit: &Part,
    ) -> Option<Statement<'s>> {
        let name = &self.symbols.code.variables[target.variable as usize].name;
        let declared = self.symbols.signals.get(name).and_then(|it| it.at.as_ref());
        let unit = declared.and_then(|at| self.syntax.file(&at.file).unit_at(at.line));
        let instance = name.rsplit_once('.').map(|(scope, _)| bare_name(scope));
        let is_own = |it: &Statement| it.item.within(Kind::Unit) == unit;
        let is_possible = |it: &&Statement| match (operation.at, it.item.within(Kind::Process)) {
            _ if it.field.zip(field).is_some_and(|(own, wanted)| own != wanted) => false,
            (_, Some(process)) if process.text == "initial" => false,
            (Some(at), process) => process.is_some_and(|process| self.has(it.file, process, at)),
            _ if it.item.kind != Kind::Connection => is_own(it) || self.fit(it, bit) == Some(true),
            _ => is_own(it) || it.item.parent().is_some_and(|it| Some(it.text.as_str()) == instance),
        };
        let rank = |it: &&Statement| {
            let (fit, start) = (self.fit(it, bit), i64::from(it.item.start));
            let is_likely = match operation.at.filter(|_| site == Site::Before) {
                Some(at) => self.has_run(it, at),
                None => it.item.kind != Kind::Connection,
            };
            (fit != Some(false), is_likely, fit.is_some(), if site == Site::Reset { -start } else { start })
        };
        self.statements.get(bare_name(name))?.iter().filter(is_possible).max_by_key(rank).copied()
    }

    fn offset(&self, file: &str, at: Place) -> Option<usize> {
        let lines = self.offsets.get(file).filter(|_| self.symbols.code.files[at.file as usize] == file)?;
        Some(lines.get(at.start.0.checked_sub(1)? as usize)? + at.start.1.saturating_sub(1) as usize)
    }

    fn has(&self, file: &str, item: Item, at: Place) -> bool {
        self.offset(file, at)
            .is_some_and(|offset| (item.start as usize..=item.end as usize).contains(&offset))
    }

    /// Whether a statement comes before a place, and is in no branch that the place is not in.
    fn has_run(&self, it: &Statement, at: Place) -> bool {
        let is_arm = |item: &Item| item.parent().is_some_and(|it| matches!(it.kind, Kind::If | Kind::Case));
        let mut arms = [it.item].into_iter().chain(it.item.ancestors()).filter(is_arm);
        self.offset(it.file, at) > Some(it.item.start as usize) && arms.all(|arm| self.has(it.file, arm, at))
    }

    /// Whether a statement's right side gives a bit, if that can be told.
    fn fit(&self, it: &Statement, bit: &Part) -> Option<bool> {
        let (code, right) = (&self.symbols.code, it.item.value()?);
        let names = || right.descendants().filter(|it| matches!(it.kind, Kind::Name | Kind::Field));
        let mentions =
            |variable: u32| names().any(|it| it.text == bare_name(&code.variables[variable as usize].name));
        let is_constant = ["=", "<="].contains(&it.item.text.as_str())
            && !names().any(|it| self.signals.contains(it.text.as_str()));
        let is_given = match bit.source {
            Source::Constant(_) => is_constant,
            Source::Variable(variable) => mentions(variable),
            Source::Operation(number) => match &code.operations[number as usize] {
                Operation {
                    operator: Operator::Choice(Some(own)) | Operator::Assignment(own, _), ..
                } => mentions(own.variable),
                Operation { at, .. } => at.is_some_and(|at| self.has(it.file, it.item, at)),
            },
            Source::Node(_) => false,
        };
        (is_given || is_constant).then_some(is_given)
    }
}
