//! Gates and their values in the design's own words.

use std::cell::RefCell;

use cairn_sdk::explainer::Source;
use cairn_sdk::model::code::bare_name;
use cairn_sdk::model::semantics::{self, signed};
use cairn_sdk::model::symbols::{self, Signal, Symbols, Type};
use cairn_sdk::model::{BinaryOp, Bv, NodeId, UnaryOp};
use cairn_sdk::sva::spell;
use rustc_hash::FxHashMap;

use crate::circuit::{Circuit, Kind, Piece};
use crate::sources::{Line, Sources};

/// The value and the width beyond which a signal is seldom a count, and reads better in hexadecimal.
const DECIMAL: (u64, u32) = (1 << 16, 24);
/// The most digits of a value, and the most operators of an expression, that a sentence has room for.
const DIGITS: usize = 32;
const OPERATORS: u32 = 5;
/// The most fields of a struct whose value is given field by field.
const FIELDS: usize = 4;

/// Each node's names, the best first.
pub struct Names(FxHashMap<NodeId, Vec<(&'static str, &'static Signal)>>);

impl Names {
    pub fn new(symbols: &'static Symbols) -> Names {
        let mut signals: Vec<_> =
            symbols.signals.iter().filter(|it| it.1.kind != symbols::Kind::Clock).collect();
        signals.sort_by_key(|(name, signal)| (signal.kind, name.len()));
        let mut names: FxHashMap<_, Vec<_>> = FxHashMap::default();
        signals
            .into_iter()
            .for_each(|(name, it)| names.entry(it.node).or_default().push((name.as_str(), it)));
        Names(names)
    }

    pub fn of(&self, node: NodeId) -> &[(&'static str, &'static Signal)] {
        self.0.get(&node).map_or(&[], Vec::as_slice)
    }
}

#[derive(Clone)]
pub struct Name {
    /// The name as SystemVerilog.
    pub text: String,
    pub ty: Option<&'static Type>,
}

pub struct Words {
    pub symbols: &'static Symbols,
    pub names: Names,
    pub sources: Sources,
    /// The type in which each signal is told, once that is known.
    types: RefCell<FxHashMap<&'static str, &'static Type>>,
}

impl Words {
    pub fn new(symbols: &'static Symbols, sources: &'static [Source]) -> Words {
        Words {
            symbols,
            names: Names::new(symbols),
            sources: Sources::new(symbols, sources),
            types: RefCell::default(),
        }
    }

    /// The name of the signal that a gate is. A mere node has the name that a line reads, or else its best one.
    pub fn name(&self, circuit: &Circuit, gate: usize, line: Option<Line>) -> Option<Name> {
        let gate = &circuit[gate];
        match (gate.signal.or(gate.target.filter(|_| gate.is_leaf())), gate.sort.is_array()) {
            (Some(piece), true) => return Some(self.whole(piece.name)),
            (Some(piece), false) => return self.part(piece, gate.width()),
            _ if gate.original.is_some() || gate.item.is_some() || matches!(gate.kind, Kind::Constant(_)) => {
                return None;
            }
            _ => {}
        }
        // The front end's own names have a `$`.
        let mut names = self.names.of(gate.node?).iter().filter(|(name, _)| !name.contains('$'));
        let read = names
            .clone()
            .find(|(name, _)| line.is_some_and(|it| self.sources.position(it, bare_name(name)).is_some()));
        read.or_else(|| names.next()).map(|(name, _)| self.whole(name))
    }

    /// A variable's name, with its type if it is a signal. Parameters that name its values make it an enum.
    pub fn whole(&self, name: &'static str) -> Name {
        let ty = self.symbols.signals.get(name).map(|signal| {
            *self.types.borrow_mut().entry(name).or_insert_with(|| {
                match (&signal.ty, self.sources.labels(name)) {
                    (&Type::Vector { range, signed }, members) if !members.is_empty() => {
                        Box::leak(Box::new(Type::Enum { range, signed, members }))
                    }
                    (ty, _) => ty,
                }
            })
        });
        Name { text: spell(name), ty }
    }

    /// Bits of a signal as the sources would select them.
    pub fn part(&self, piece: Piece, width: u32) -> Option<Name> {
        let Name { text, ty } = self.whole(piece.name);
        let (select, ty) = ty?.part(piece.low.into(), width.into())?;
        Some(Name { text: text + &select, ty })
    }

    /// The lowest bit and the width of the innermost field or element that has some bits.
    pub fn member(&self, ty: &Type, low: u32, width: u32) -> (u32, u32) {
        let inner = match ty {
            Type::Struct { fields, .. } => fields
                .iter()
                .map(|it| (it.offset, &it.ty))
                .find(|(offset, ty)| (*offset..offset + ty.width() as u32).contains(&low)),
            Type::Array { element, .. } if element.width() > 1 => {
                Some((low - low % element.width() as u32, &**element))
            }
            _ => None,
        };
        match inner.filter(|(offset, ty)| low + width <= offset + ty.width() as u32) {
            Some((offset, ty)) => {
                let (low, width) = self.member(ty, low - offset, width);
                (offset + low, width)
            }
            None => (0, ty.width() as u32),
        }
    }

    /// The innermost field or element of a struct or an array that has some bits, with its lowest bit and its width.
    pub fn narrowed(&self, whole: &Name, bits: std::ops::Range<u32>) -> Option<(Name, u32, u32)> {
        let ty = whole.ty.filter(|it| matches!(it, Type::Struct { .. } | Type::Array { .. }))?;
        let (low, width) = self.member(ty, bits.start, bits.len() as u32);
        let (select, ty) = ty.part(low.into(), width.into())?;
        Some((Name { text: format!("{}{select}", whole.text), ty }, low, width))
    }

    /// One word of a memory, unless the index is past its end. A word of this width may be a whole row of an array.
    pub fn word(&self, memory: &Name, width: u32, index: &Bv) -> Option<Name> {
        let (mut ranges, mut ty) = (Vec::new(), memory.ty);
        while let Some(Type::Array { range, element, packed: false, .. }) =
            ty.filter(|it| ranges.is_empty() || it.width() > width.into())
        {
            ranges.push(*range);
            ty = Some(element);
        }
        let (mut rest, mut indices) = (index.to_u64()?, String::new());
        for range in ranges.iter().rev() {
            indices = format!("[{}]{indices}", range.low() + (rest % range.count()) as i64);
            rest /= range.count();
        }
        (rest == 0 && !ranges.is_empty()).then(|| Name { text: format!("{}{indices}", memory.text), ty })
    }

    /// Words such as `cycle 7`. A design with several clocks goes in steps.
    pub fn moment(&self, cycle: usize) -> String {
        format!("{} {cycle}", if self.symbols.steps.is_some() { "step" } else { "cycle" })
    }

    /// A value as a number, or `None` for one that is an enum member or a pattern of bits.
    pub fn number(&self, ty: Option<&Type>, value: &Bv) -> Option<i128> {
        let word = value
            .narrow()
            .filter(|_| value.width() > 1 && !matches!(ty, Some(Type::Enum { .. } | Type::Struct { .. })))?;
        Some(if ty.is_some_and(Type::is_signed) { signed(word, value.width()).into() } else { word.into() })
    }

    pub fn value(&self, ty: Option<&Type>, value: &Bv) -> String {
        let has_value = |member: &&String| {
            self.symbols.constants.get(*member).is_some_and(|it| it.value.to_big() == value.to_big())
        };
        match (ty, value.to_u64()) {
            (Some(Type::Enum { members, .. }), _) if let Some(member) = members.iter().find(has_value) => {
                member.rsplit(['.', ':']).next().unwrap_or(member).into()
            }
            (Some(Type::Struct { fields, .. }), _)
                if fields.len() <= FIELDS
                    && fields.iter().all(|it| !matches!(it.ty, Type::Struct { .. })) =>
            {
                let field = |it: &symbols::Field| {
                    let value = semantics::slice(value, it.offset + it.ty.width() as u32 - 1, it.offset);
                    format!("{}: {}", it.name, self.value(Some(&it.ty), &value))
                };
                format!("'{{{}}}", fields.iter().map(field).collect::<Vec<_>>().join(", "))
            }
            (Some(ty), _) if let Some(number) = self.number(Some(ty), value).filter(|_| ty.is_signed()) => {
                number.to_string()
            }
            (_, Some(number)) if number < DECIMAL.0 || value.width() <= DECIMAL.1 => number.to_string(),
            _ => match format!("{value:x}") {
                long if long.len() > DIGITS => {
                    format!("'h{}…{}", &long[..DIGITS / 2], &long[long.len() - DIGITS / 2..])
                }
                digits => format!("'h{digits}"),
            },
        }
    }

    /// The expression that a gate computes, if that is short. It need not be spelt as the line has it.
    pub fn expression(&self, circuit: &Circuit, gate: usize) -> Option<String> {
        let mut printer = Printer { words: self, circuit, line: circuit[gate].line, room: OPERATORS };
        printer.operation(gate)
    }
}

struct Printer<'p> {
    words: &'p Words,
    circuit: &'p Circuit,
    line: Option<Line>,
    room: u32,
}

impl Printer<'_> {
    /// Prints an operand. `beside` is the other operand, which gives a constant its type.
    fn operand(&mut self, gate: usize, beside: usize) -> Option<String> {
        let (circuit, bare) = (self.circuit, self.circuit.bare(gate));
        let term = |gate| self.words.name(circuit, gate, self.line);
        match &circuit[bare].kind {
            Kind::Constant(value) => {
                Some(self.words.value(term(circuit.bare(beside)).and_then(|it| it.ty), value))
            }
            _ if let Some(name) = term(bare) => Some(name.text),
            Kind::Binary(BinaryOp::Eq | BinaryOp::Ult | BinaryOp::Slt)
                if gate != beside && circuit[beside].width() == 1 =>
            {
                self.operation(bare)
            }
            _ => self.operation(bare).map(|text| if text.contains(' ') { format!("({text})") } else { text }),
        }
    }

    fn operation(&mut self, gate: usize) -> Option<String> {
        use BinaryOp::*;
        let circuit = self.circuit;
        self.room = self.room.checked_sub(1)?;
        let (sign, a, b) = match (&circuit[gate].kind, &circuit[gate].operands[..]) {
            (Kind::Condition | Kind::Assignment, &[a])
                if circuit[a].signal.is_none() && !circuit[a].is_leaf() =>
            {
                return self.operation(a);
            }
            (Kind::Condition | Kind::Assignment, &[a]) => return self.operand(a, a),
            (Kind::Unary(UnaryOp::Not), &[a]) => match (&circuit[a].kind, &circuit[a].operands[..]) {
                (Kind::Binary(Eq), &[x, y]) if circuit[a].line == self.line => ("!=", x, y),
                (Kind::Binary(Ult | Slt), &[x, y]) if circuit[a].line == self.line => (">=", x, y),
                _ => {
                    let sign = if circuit[a].width() == 1 { "!" } else { "~" };
                    return Some(format!("{sign}{}", self.operand(a, a)?));
                }
            },
            (Kind::Unary(UnaryOp::RedOr), &[a]) => return Some(format!("{} != 0", self.operand(a, a)?)),
            (Kind::Read, &[memory, at]) => {
                return Some(format!("{}[{}]", self.operand(memory, at)?, self.operand(at, at)?));
            }
            (Kind::Binary(op), &[a, b]) => match op {
                And if circuit[gate].width() == 1 => ("&&", a, b),
                Or if circuit[gate].width() == 1 => ("||", a, b),
                And => ("&", a, b),
                Or => ("|", a, b),
                Xor => ("^", a, b),
                Eq => ("==", a, b),
                Ult | Slt => ("<", a, b),
                Add => ("+", a, b),
                Sub => ("-", a, b),
                Mul => ("*", a, b),
                Shl => ("<<", a, b),
                Lshr => (">>", a, b),
                Ashr => (">>>", a, b),
                Udiv | Urem | Concat => return None,
            },
            _ => return self.words.name(circuit, gate, self.line).map(|name| name.text),
        };
        Some(match (sign, &circuit[a].kind) {
            ("<", Kind::Constant(_)) => format!("{} > {}", self.operand(b, a)?, self.operand(a, b)?),
            (">=", Kind::Constant(_)) => format!("{} <= {}", self.operand(b, a)?, self.operand(a, b)?),
            _ => format!("{} {sign} {}", self.operand(a, b)?, self.operand(b, a)?),
        })
    }
}

pub fn times(number: usize) -> String {
    match number {
        1 => "once".into(),
        2 => "twice".into(),
        number => format!("{number} times"),
    }
}

/// Joins items as `a`, `a and b` or `a, b and c`.
pub fn listed(items: &[String]) -> String {
    match items {
        [most @ .., last] if !most.is_empty() => format!("{} and {last}", most.join(", ")),
        _ => items.concat(),
    }
}
