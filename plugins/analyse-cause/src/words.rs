//! Gates and their values in the design's own words.

use cairn_sdk::model::code::bare_name;
use cairn_sdk::model::semantics::signed;
use cairn_sdk::model::symbols::{self, Signal, Symbols, Type};
use cairn_sdk::model::{BinaryOp, Bv, NodeId, UnaryOp};
use cairn_sdk::sva::spell;
use rustc_hash::FxHashMap;

use crate::circuit::{Circuit, Kind};
use crate::text::{Line, Text};

/// The value and the width beyond which a signal is seldom a count, and reads better in hexadecimal.
const DECIMAL: (u64, u32) = (1 << 16, 24);
/// The most digits of a value, and the most operators of an expression, that a sentence has room for.
const DIGITS: usize = 16;
const OPERATORS: u32 = 5;
/// The front end's name for what lies behind an asynchronous reset.
const STORED: &str = "$stored";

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
    pub text: Text,
}

impl Words {
    /// The name that a line has for a gate, or else its best name. `None` if the sources have none.
    pub fn name(&self, circuit: &Circuit, gate: usize, line: Option<Line>) -> Option<Name> {
        let names =
            self.names.of(circuit[gate].node.filter(|_| !matches!(circuit[gate].kind, Kind::Constant(_)))?);
        let copy = circuit[gate].variable.filter(|_| circuit[gate].kind == Kind::Assignment);
        let names = names.iter().filter(|it| copy.is_none_or(|copy| bare_name(it.0) == copy));
        // The front end's own names have a `$`, and stand in no declaration.
        let mut names = names.filter(|(name, signal)| {
            let (name, line) = (name.replace(STORED, ""), signal.at.as_ref().map(Line::from));
            let own = name.rsplit('.').next().unwrap_or_default();
            !own.contains('$') || line.is_some_and(|line| self.text.find(line, own).is_some())
        });
        let distance = |(name, signal): &&(&str, &Signal)| {
            let (line, at) = line.zip(signal.at.as_ref())?;
            let is_used = at.file == line.file && self.text.find(line, bare_name(name)).is_some();
            // What a line reads is called by the name on its right side.
            let is_target = circuit[gate].line != Some(line) && self.text.assigns(line, bare_name(name));
            Some((is_target, line.number.checked_sub(at.line).filter(|_| is_used)?))
        };
        let near = names.clone().filter_map(|it| Some((distance(&it)?, it))).min_by_key(|it| it.0);
        let (name, signal) = near.map(|it| it.1).or_else(|| names.next())?;
        Some(Name { text: spell(&name.replace(STORED, "")), ty: Some(&signal.ty) })
    }

    /// Like [`Words::name`], but also for bits of a vector that the line selects from, and for a `$past`'s register.
    pub fn term(&self, circuit: &Circuit, place: usize, line: Option<Line>) -> Option<Name> {
        let gate = &circuit[place];
        self.name(circuit, place, line).or_else(|| match gate.kind {
            Kind::Slice { low } => {
                let Name { text, ty } = self.name(circuit, gate.operands[0], line)?;
                let (Type::Vector { range, .. }, (_, true)) = (ty?, self.text.find(line?, bare_name(&text))?)
                else {
                    return None;
                };
                let index = |bit: u32| range.right + i64::from(bit) * (range.left - range.right).signum();
                let text = match gate.width() {
                    ..=1 => format!("{text}[{}]", index(low)),
                    width => format!("{text}[{}:{}]", index(low + width - 1), index(low)),
                };
                Some(Name { text, ty: None })
            }
            Kind::Register(register) if self.names.of(gate.node?).iter().any(|it| it.0.contains("$past")) => {
                let name = self.name(circuit, circuit.registers[register].next, line)?;
                Some(Name { text: format!("$past({})", name.text), ..name })
            }
            _ => None,
        })
    }

    /// One word of a memory.
    pub fn word(&self, memory: &Name, index: &Bv) -> Name {
        let (mut ranges, mut ty) = (Vec::new(), memory.ty);
        while let Some(Type::Array { range, element, packed: false, .. }) = ty {
            ranges.push(*range);
            ty = Some(element);
        }
        let (mut rest, mut indices) = (index.window(0), String::new());
        for range in ranges.iter().rev() {
            indices = format!("[{}]{indices}", range.low() + (rest % range.count()) as i64);
            rest /= range.count();
        }
        Name { text: format!("{}{indices}", memory.text), ty }
    }

    /// A value as a number, or `None` for one that is an enum member or a pattern of bits.
    pub fn number(&self, ty: Option<&Type>, value: &Bv) -> Option<i128> {
        let word = value.narrow().filter(|_| value.width() > 1 && !matches!(ty, Some(Type::Enum { .. })))?;
        Some(if ty.is_some_and(Type::is_signed) { signed(word, value.width()).into() } else { word.into() })
    }

    pub fn value(&self, ty: Option<&Type>, value: &Bv) -> String {
        let has_value =
            |member: &&String| self.symbols.constants.get(*member).is_some_and(|it| it.value == *value);
        match (ty, value.to_u64()) {
            (Some(Type::Enum { members, .. }), _) if let Some(member) = members.iter().find(has_value) => {
                member.rsplit(['.', ':']).next().unwrap_or(member).into()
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
        let term = |gate| self.words.term(circuit, gate, self.line);
        match &circuit[bare].kind {
            Kind::Constant(value) => {
                Some(self.words.value(term(circuit.bare(beside)).and_then(|it| it.ty), value))
            }
            _ if let Some(name) = term(bare).filter(|_| circuit[bare].line != self.line) => Some(name.text),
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
            (Kind::Condition | Kind::Assignment, &[a]) if circuit[a].line == self.line => {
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
            _ => return self.words.term(circuit, gate, self.line).map(|name| name.text),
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
