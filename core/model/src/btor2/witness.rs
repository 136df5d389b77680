//! BTOR2 witnesses: the form in which traces leave a backend and lie in the ledger.
//!
//! A value that a witness does not give is zero. Beyond BTOR2, a line `*N` makes its frame last for N cycles. cairn
//! writes that only in a long trace.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::{Error, significant_lines};
use crate::{Bv, Model, PackedTrace, Sort, Trace, Value};

/// The most cycles of a witness.
pub const MAX_CYCLES: usize = 1 << 28;
/// The most values, cycles times inputs, of a witness that is read as a [`Trace`].
pub const MAX_VALUES: usize = 1 << 26;
/// The most bits, frames times the bits of all inputs, that one witness may stand for.
const MAX_BITS: u64 = 1 << 33;

/// The trace as a witness for bad number `bad` of its model.
pub fn write(trace: &Trace, bad: usize) -> String {
    written(&trace.initial, trace.inputs.iter().map(|row| (row, 1)), bad)
}

/// Like [`write()`], for a packed trace.
pub fn write_packed(trace: &PackedTrace, bad: usize) -> String {
    match trace.inputs.is_long() {
        true => written(&trace.initial, trace.inputs.stretches(), bad),
        false => written(&trace.initial, trace.inputs.iter().map(|row| (row, 1)), bad),
    }
}

fn written(
    initial: &BTreeMap<usize, Value>,
    frames: impl Iterator<Item = (impl AsRef<[Bv]>, usize)>,
    bad: usize,
) -> String {
    let (mut text, mut cycle) = (format!("sat\nb{bad}\n#0\n"), 0);
    for (&index, value) in initial {
        assign(&mut text, index, value, "");
    }
    for (inputs, cycles) in frames {
        writeln!(text, "@{cycle}").expect("a string takes any text");
        for (index, value) in inputs.as_ref().iter().enumerate().filter(|(_, value)| !value.is_zero()) {
            writeln!(text, "{index} {value:b}").expect("a string takes any text");
        }
        if cycles > 1 {
            writeln!(text, "*{cycles}").expect("a string takes any text");
        }
        cycle += cycles;
    }
    text + ".\n"
}

/// Appends the lines that give `value` to the input or state numbered `index`, each ending in `tail`.
pub fn assign(text: &mut String, index: usize, value: &Value, tail: &str) {
    match value {
        Value::Bv(bv) => *text += &format!("{index} {bv:b}{tail}\n"),
        Value::Array(array) => {
            if !array.fill().is_zero() {
                *text += &format!("{index} [*] {:b}{tail}\n", array.fill());
            }
            array.words().for_each(|(at, word)| *text += &format!("{index} [{at:b}] {word:b}{tail}\n"));
        }
    }
}

/// Reads a witness for `model`. Values that it gives to states which the model determines are left
/// out: a replay computes those.
pub fn parse(text: &str, model: &Model) -> Result<Trace, Error> {
    let PackedTrace { initial, inputs } = read(text, model, MAX_VALUES / model.inputs().len().max(1))?;
    Ok(Trace { initial, inputs: inputs.iter().map(|row| row.to_vec()).collect() })
}

/// Like [`parse`], for a witness that may be long.
pub fn parse_packed(text: &str, model: &Model) -> Result<PackedTrace, Error> {
    read(text, model, MAX_CYCLES)
}

fn read(text: &str, model: &Model, most_cycles: usize) -> Result<PackedTrace, Error> {
    let mut lines = significant_lines(text);
    let (mut last, first) = lines.next().unwrap_or((1, ""));
    if first != "sat" {
        return Err(Error { line: last, message: "a witness starts with `sat`".into() });
    }
    let zeros = Vec::from_iter(model.inputs().iter().map(|&input| Bv::zero(model.width(input))));
    let frames_left = MAX_BITS / zeros.iter().map(|it| u64::from(it.width())).sum::<u64>().max(1);
    let (trace, part) = (PackedTrace::default(), Part::Header);
    let mut reader = Reader { model, zeros, trace, part, most_cycles, frames_left };
    for (line, text) in lines {
        if text == "." {
            reader.end_frame(1, Part::Repeated).map_err(|message| Error { line, message })?;
            return Ok(reader.trace);
        }
        reader.line(text).map_err(|message| Error { line, message })?;
        last = line;
    }
    Err(Error { line: last, message: "the witness is cut off: it does not end with `.`".into() })
}

enum Part {
    Header,
    States,
    Inputs(Vec<Bv>),
    /// The frame has ended with its count.
    Repeated,
}

struct Reader<'m> {
    model: &'m Model,
    zeros: Vec<Bv>,
    trace: PackedTrace,
    part: Part,
    most_cycles: usize,
    frames_left: u64,
}

impl Reader<'_> {
    /// Goes on to `next`. If a frame of inputs ends with that, it lasts for `cycles`.
    fn end_frame(&mut self, cycles: usize, next: Part) -> Result<(), String> {
        let Part::Inputs(row) = std::mem::replace(&mut self.part, next) else { return Ok(()) };
        if cycles > self.most_cycles - self.trace.inputs.len() {
            return Err(format!("the witness is over the limit of {} cycles", self.most_cycles));
        }
        let too_large = || format!("the witness is over the limit of {MAX_BITS} bits");
        self.frames_left = self.frames_left.checked_sub(1).ok_or_else(too_large)?;
        self.trace.inputs.push(&row, cycles);
        Ok(())
    }

    fn line(&mut self, text: &str) -> Result<(), String> {
        if let Some(number) = text.strip_prefix(['#', '@']) {
            self.end_frame(
                1,
                if text.starts_with('@') { Part::Inputs(self.zeros.clone()) } else { Part::States },
            )?;
            let cycle = self.trace.inputs.len();
            let is_next = number.parse() == Ok(cycle);
            return if is_next { Ok(()) } else { Err(format!("`{text}` where frame {cycle} is next")) };
        }
        let (mut words, cycle) = (text.split_ascii_whitespace(), self.trace.inputs.len());
        let index = words.next().and_then(|word| word.parse::<usize>().ok());
        match &mut self.part {
            Part::Header if text.starts_with('b') => {}
            Part::Header => return Err("a witness names a bad, then has frames".into()),
            Part::Repeated => return Err("a frame ends with its count".into()),
            Part::Inputs(_) if let Some(count) = text.strip_prefix('*') => {
                let cycles = count.parse().ok().filter(|&cycles| cycles > 0);
                self.end_frame(cycles.ok_or("a count of cycles is needed after `*`")?, Part::Repeated)?;
            }
            Part::Inputs(row) => {
                let input =
                    index.and_then(|index| row.get_mut(index)).ok_or("the model has no such input")?;
                *input = bits(words.next(), input.width())?;
            }
            Part::States => {
                let index = index.filter(|&index| index < self.model.states().len());
                let index = index.ok_or("the model has no such state")?;
                let state = self.model.states()[index];
                if cycle == 0 && state.init.is_none() {
                    let sort = self.model.sort(state.node);
                    let value = self.trace.initial.entry(index).or_insert_with(|| Value::zero(sort));
                    update(value, words.next(), words.next())?;
                }
            }
        }
        Ok(())
    }
}

fn update(value: &mut Value, first: Option<&str>, second: Option<&str>) -> Result<(), String> {
    let at = first.and_then(|word| word.strip_prefix('[')?.strip_suffix(']'));
    match (value.sort(), value, at) {
        (Sort::Bv(width), value, _) => *value = Value::Bv(bits(first, width)?),
        (sort, value, Some("*")) => *value = Value::filled(sort, bits(second, sort.word_width())?),
        (Sort::Array { index, word }, Value::Array(array), Some(_)) => {
            array.write(bits(at, index)?, bits(second, word)?)
        }
        _ => return Err("an array's value needs an index in brackets".into()),
    }
    Ok(())
}

fn bits(word: Option<&str>, width: u32) -> Result<Bv, String> {
    let value = word.filter(|word| word.len() == width as usize).and_then(|word| Bv::parse(width, word, 2));
    value.ok_or_else(|| format!("{width} binary digits are needed"))
}
