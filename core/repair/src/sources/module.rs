//! One module of the sources, with the types that its names and expressions have in the design.

use std::collections::BTreeMap;

use cairn_model::symbols::{Constant, Signal, Type};
use cairn_model::syntax::{Item, Kind};
use cairn_sva::token::tokens;

use super::{Literal, Subject};

pub struct Module<'s> {
    pub name: &'s str,
    pub file: usize,
    pub path: &'s str,
    pub text: &'s str,
    pub unit: Item<'s>,
    /// The byte after the header.
    pub body: usize,
    pub ports: Vec<Port<'s>>,
    /// The signals of one instance by their own names, each with its full name.
    pub signals: BTreeMap<&'s str, (&'s str, &'s Signal)>,
    pub constants: BTreeMap<&'s str, &'s Constant>,
}

pub struct Port<'s> {
    pub name: &'s str,
    pub is_input: bool,
    pub is_output: bool,
}

/// Whether an expression gives one bit, whatever its operands are.
pub fn is_test(item: Item) -> bool {
    let operators = match item.kind {
        Kind::Unary => "! & | ^ ~& ~| ~^ ^~",
        Kind::Binary => "&& || == != === !== ==? !=? < <= > >=",
        Kind::Expression => "inside",
        _ => return false,
    };
    operators.split(' ').any(|it| it == item.text)
}

fn split(name: &str) -> (&str, &str) {
    name.rsplit_once('.').unwrap_or(("", name))
}

impl<'s> Module<'s> {
    pub fn new(subject: &'s Subject, file: usize, unit: Item<'s>) -> Module<'s> {
        let (symbols, path, text) =
            (&subject.design.symbols, &*subject.sources[file].path, &*subject.texts[file]);
        let own = symbols.signals.iter().filter(|(name, signal)| {
            !name.contains('$')
                && signal.at.as_ref().is_some_and(|at| unit.has_line(at.line) && at.file == path)
        });
        let signals: BTreeMap<_, _> =
            own.rev().map(|(name, it)| (split(name).1, (name.as_str(), it))).collect();
        let scope = signals.values().map(|it| split(it.0).0).min_by_key(|it| it.len());
        let all = symbols.constants.iter();
        let shared = all.clone().filter_map(|(name, it)| Some((name.rsplit_once("::")?.1, it)));
        let local = all.filter(|it| Some(split(it.0).0) == scope).map(|(name, it)| (split(name).1, it));
        let (name, body) = (&*unit.node().text, unit.start as usize + header_length(&text[unit.span()]));
        let constants = shared.chain(local).collect();
        let mut this = Module { name, file, path, text, unit, body, ports: Vec::new(), signals, constants };
        this.ports = this.find_ports();
        this
    }

    fn find_ports(&self) -> Vec<Port<'s>> {
        let (mut ports, mut direction) = (Vec::new(), "");
        for declaration in self.unit.children().filter(|it| it.kind == Kind::Declaration) {
            match &*declaration.node().text {
                own @ ("input" | "output" | "inout") => direction = own,
                _ if (declaration.start as usize) < self.body => {}
                _ => continue,
            }
            for name in
                declaration.children().filter(|it| it.kind == Kind::Declarator).map(|it| &*it.node().text)
            {
                let is_interface = declaration.text.is_empty() && !self.signals.contains_key(name);
                let is_driven = || self.unit.descendants().flat_map(Item::targets).any(|it| it.text == name);
                let is_output = if is_interface { is_driven() } else { direction != "input" };
                ports.push(Port { name, is_input: is_interface || direction != "output", is_output });
            }
        }
        ports
    }

    pub fn source(&self, item: Item) -> &'s str {
        &self.text[item.span()]
    }

    pub fn is_package(&self) -> bool {
        self.source(self.unit).starts_with("package")
    }

    pub fn has_outputs(&self) -> bool {
        self.ports.iter().any(|port| port.is_output)
    }

    pub fn items(&self, kind: Kind) -> impl Iterator<Item = Item<'s>> + use<'s> {
        self.unit.descendants().filter(move |it| it.kind == kind)
    }

    pub fn type_of(&self, item: Item) -> Option<Type> {
        let width = |number: usize| self.width(item.child(number)?);
        let bits = match (item.kind, &*item.text) {
            _ if is_test(item) => 1,
            (Kind::Name | Kind::Declarator, name) => {
                let constant = || self.constants.get(name.rsplit("::").next()?).map(|it| &it.ty);
                return self.signals.get(name).map(|it| &it.1.ty).or_else(constant).cloned();
            }
            (Kind::Field, name) => {
                let Type::Struct { fields, .. } = self.type_of(item.child(0)?)? else { return None };
                return fields.into_iter().find(|it| it.name == name).map(|it| it.ty);
            }
            (Kind::Select, form) => {
                let element = match self.type_of(item.child(0)?)? {
                    Type::Array { element, .. } => *element,
                    _ => Type::unsigned(1),
                };
                let count = match form {
                    "" => return Some(element),
                    ":" => {
                        self.number(item.child(1)?)?.abs_diff(self.number(item.child(2)?)?).checked_add(1)?
                    }
                    _ => self.number(item.child(2)?)?.try_into().ok()?,
                };
                element.width().checked_mul(count)?
            }
            (Kind::Parentheses, _) => return self.type_of(item.child(0)?),
            (Kind::Literal, text) => Literal::parse(text)?.size?.into(),
            (Kind::Unary, _) | (Kind::Binary, "<<" | ">>" | "<<<" | ">>>" | "**") => width(0)?,
            (Kind::Binary, _) => width(0)?.max(width(1)?),
            (Kind::Conditional, _) => width(1)?.max(width(2)?),
            (Kind::Concatenation, _) => item.children().map(|it| self.width(it)).sum::<Option<u64>>()?,
            _ => return None,
        };
        u32::try_from(bits).ok().filter(|&bits| bits > 0).map(Type::unsigned)
    }

    pub fn width(&self, item: Item) -> Option<u64> {
        self.type_of(item).map(|it| it.width())
    }

    /// The value of a plain constant expression.
    pub fn number(&self, item: Item) -> Option<i64> {
        let operand = |number: usize| self.number(item.child(number)?);
        match (item.kind, &*item.text) {
            (Kind::Literal, text) => Literal::parse(text)?.value.try_into().ok(),
            (Kind::Name, name) => {
                self.constants.get(name.rsplit("::").next()?)?.value.to_u64()?.try_into().ok()
            }
            (Kind::Parentheses, _) => operand(0),
            (Kind::Binary, "+") => operand(0)?.checked_add(operand(1)?),
            (Kind::Binary, "-") => operand(0)?.checked_sub(operand(1)?),
            (Kind::Binary, "*") => operand(0)?.checked_mul(operand(1)?),
            _ => None,
        }
    }
}

/// The bytes of a unit's text up to the `;` that ends its header.
fn header_length(text: &str) -> usize {
    let (mut depth, mut is_import) = (0, false);
    let end = tokens(text, 0).find(|token| {
        depth += token.nesting();
        is_import |= token.is("import");
        depth == 0 && token.is(";") && !std::mem::take(&mut is_import)
    });
    end.map_or(0, |token| token.place.offset as usize + 1)
}
