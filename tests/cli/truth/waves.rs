//! The values of a hunt's trace: the signals from `trace.vcd`, and the memories, which it lacks, from the interpreter.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::path::Path;

use cairn_model::symbols::{Range, Signal, Symbols, Type};
use cairn_model::{Bv, Interpreter, Value, semantics};
use cairn_runner::Record;

const PERIOD: usize = 10;

pub struct Waves {
    pub record: Record,
    /// The code of each signal, and the times and the values of each code's changes.
    codes: HashMap<String, String>,
    changes: HashMap<String, Vec<(usize, Bv)>>,
    states: OnceCell<Vec<Vec<Value>>>,
}

/// Bits of a signal, or of a word of a memory.
#[derive(Clone)]
pub struct Place {
    pub signal: String,
    index: Option<u64>,
    low: u32,
    pub ty: Type,
}

fn position(range: &Range, index: &str) -> Result<u64, String> {
    let index: i64 = index.parse().map_err(|_| format!("`{index}` is no index"))?;
    let is_inside = index >= range.low() && index.abs_diff(range.low()) < range.count();
    is_inside.then(|| index.abs_diff(range.right)).ok_or(format!("{index} is out of range"))
}

impl Waves {
    pub fn read(hunt: &Path) -> Waves {
        let (mut codes, mut changes) = (HashMap::new(), HashMap::<_, Vec<_>>::new());
        let (mut scopes, mut time) = (Vec::new(), 0);
        let text = std::fs::read_to_string(hunt.join("trace.vcd")).unwrap();
        let mut change = |code: &str, time, digits: &str| {
            let value = Bv::parse(digits.len() as u32, digits, 2).unwrap();
            changes.entry(code.to_string()).or_default().push((time, value));
        };
        for line in text.lines() {
            match line.split(' ').collect::<Vec<_>>()[..] {
                ["$scope", _, name, _] => scopes.push(name),
                ["$upscope", _] => _ = scopes.pop(),
                ["$var", _, _, code, name, ..] => {
                    _ = codes.insert([&scopes[1..], &[name]].concat().join("."), code.to_string())
                }
                _ if line.starts_with('$') => {}
                [word] if let Some(now) = word.strip_prefix('#') => time = now.parse().unwrap(),
                [word] => change(&word[1..], time, &word[..1]),
                [digits, code] => change(code, time, &digits[1..]),
                _ => panic!("{line}"),
            }
        }
        Waves { record: Record::open(hunt).unwrap(), codes, changes, states: OnceCell::new() }
    }

    pub fn symbols(&self) -> &Symbols {
        &self.record.problem().design.symbols
    }

    pub fn cycles(&self) -> usize {
        self.record.failures[0].trace().inputs.len()
    }

    pub fn signal(&self, place: &Place) -> &Signal {
        &self.symbols().signals[&place.signal]
    }

    /// Finds a signal with any selections after it.
    pub fn place(&self, name: &str) -> Result<Place, String> {
        let mut ends = name.match_indices(['.', '[']).map(|it| it.0).chain([name.len()]);
        let end = ends.find(|&end| self.symbols().signals.contains_key(&name[..end]));
        let (signal, rest) = name.split_at(end.ok_or(format!("there is no signal `{name}`"))?);
        let own = &self.symbols().signals[signal];
        let is_memory = self.record.problem().design.model.sort(own.node).is_array();
        let mut place =
            Place { signal: signal.into(), index: is_memory.then_some(0), low: 0, ty: own.ty.clone() };
        for select in rest.split(['.', '[']).skip(1) {
            let (low, ty) = match (&place.ty, select.strip_suffix(']'), &mut place.index) {
                (Type::Array { range, element, packed: false, .. }, Some(at), Some(index))
                    if place.low == 0 =>
                {
                    let at = position(&Range { left: range.left.max(range.right), right: range.low() }, at)?;
                    *index = *index * range.count() + at;
                    (0, (**element).clone())
                }
                (Type::Struct { fields, .. }, None, _) => {
                    let field =
                        fields.iter().find(|it| it.name == select).ok_or(format!("no field `{select}`"))?;
                    (field.offset.into(), field.ty.clone())
                }
                (ty, Some(indices), _) => selection(ty, indices)?,
                _ => return Err(format!("cannot select `{select}`")),
            };
            (place.low, place.ty) = (place.low + low as u32, ty);
        }
        Ok(place)
    }

    pub fn value(&self, place: &Place, cycle: usize) -> Result<Bv, String> {
        if cycle >= self.cycles() {
            return Err(format!("the trace has no cycle {cycle}"));
        }
        let whole = match place.index {
            Some(index) => self.word(place, index, cycle),
            None => {
                let changes =
                    &self.changes[self.codes.get(&place.signal).ok_or("it is not in the waveform")?];
                changes[changes.partition_point(|(time, _)| *time <= cycle * PERIOD) - 1].1.clone()
            }
        };
        Ok(semantics::slice(&whole, place.low + place.ty.width() as u32 - 1, place.low))
    }

    fn word(&self, place: &Place, index: u64, cycle: usize) -> Bv {
        let (model, trace) = (&self.record.problem().design.model, self.record.failures[0].trace());
        let states = self.states.get_or_init(|| {
            let mut run = Interpreter::new(model, &trace.initial);
            let step = |inputs: std::rc::Rc<[Bv]>| {
                let state = run.state();
                run.evaluate(&inputs);
                run.advance();
                state
            };
            trace.inputs.iter().map(step).collect()
        });
        let node = self.signal(place).node;
        let cairn_model::Sort::Array { index: width, .. } = model.sort(node) else { unreachable!() };
        states[cycle][model.as_state(node).unwrap()].array().read(&Bv::new(width, index)).clone()
    }

    /// Whether some words stand for a value.
    pub fn means(&self, words: &str, ty: &Type, value: &Bv, scope: &str) -> bool {
        let digits = format!("{value:x}");
        match (words.strip_prefix("'h"), words.strip_prefix("'{"), ty) {
            (Some(hex), ..) => hex
                .split_once('…')
                .map_or(hex == digits, |it| digits.starts_with(it.0) && digits.ends_with(it.1)),
            (_, Some(pattern), Type::Struct { fields, .. }) => {
                let given: Vec<_> = pattern.trim_end_matches('}').split(", ").collect();
                let agrees = |(field, given): (&cairn_model::symbols::Field, &&str)| {
                    let value =
                        semantics::slice(value, field.offset + field.ty.width() as u32 - 1, field.offset);
                    given
                        .split_once(": ")
                        .is_some_and(|it| it.0 == field.name && self.means(it.1, &field.ty, &value, scope))
                };
                given.len() == fields.len() && fields.iter().zip(&given).all(agrees)
            }
            _ if let Ok(given) = words.parse::<i128>() => number(ty, value) == Some(given),
            (.., Type::Enum { members, .. }) => members.iter().any(|member| {
                member.rsplit(['.', ':']).next() == Some(words)
                    && self.symbols().constants[member].value == *value
            }),
            _ => self.constant(words, scope).is_some_and(|it| it.value.to_big() == value.to_big()),
        }
    }

    fn constant(&self, name: &str, scope: &str) -> Option<&cairn_model::symbols::Constant> {
        let outer = scope.match_indices('.').rev().map(|(end, _)| &scope[..=end]).chain([""]);
        outer.into_iter().find_map(|prefix| self.symbols().constants.get(&format!("{prefix}{name}")))
    }
}

pub fn number(ty: &Type, value: &Bv) -> Option<i128> {
    let is_signed = ty.is_signed() && (2..=64).contains(&value.width());
    Some(if is_signed {
        semantics::signed(value.to_u64()?, value.width()).into()
    } else {
        value.to_u64()?.into()
    })
}

/// The lowest bit and the type of `[indices]` in a value.
fn selection(ty: &Type, indices: &str) -> Result<(u64, Type), String> {
    let (range, element) = match ty {
        Type::Array { range, element, .. } => (*range, (**element).clone()),
        Type::Vector { range, .. } | Type::Enum { range, .. } => (*range, Type::unsigned(1)),
        Type::Struct { width, .. } => (Range { left: i64::from(*width) - 1, right: 0 }, Type::unsigned(1)),
    };
    let Some((left, right)) = indices.split_once(':') else {
        return Ok((position(&range, indices)? * element.width(), element));
    };
    let (high, low) = (position(&range, left)?, position(&range, right)?);
    let count = high.checked_sub(low).ok_or("the range is reversed")? + 1;
    Ok((low * element.width(), Type::unsigned((count * element.width()) as u32)))
}
