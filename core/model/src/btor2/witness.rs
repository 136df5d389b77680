//! BTOR2 witnesses: the form in which traces leave a backend and lie in the ledger.
//!
//! A value that a witness does not give is zero.

use std::fmt::Write;

use super::{Error, significant_lines};
use crate::{Bv, Model, Sort, Trace, Value};

/// The most values, cycles times inputs, that one witness may stand for.
pub const MAX_VALUES: usize = 1 << 26;

/// The trace as a witness for bad number `bad` of its model.
pub fn write(trace: &Trace, bad: usize) -> String {
    let mut text = format!("sat\nb{bad}\n#0\n");
    for (&index, value) in &trace.initial {
        assign(&mut text, index, value, "");
    }
    for (cycle, inputs) in trace.inputs.iter().enumerate() {
        writeln!(text, "@{cycle}").expect("a string takes any text");
        for (index, value) in inputs.iter().enumerate().filter(|(_, value)| !value.is_zero()) {
            writeln!(text, "{index} {value:b}").expect("a string takes any text");
        }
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
    let mut lines = significant_lines(text);
    let (mut last, first) = lines.next().unwrap_or((1, ""));
    if first != "sat" {
        return Err(Error { line: last, message: "a witness starts with `sat`".into() });
    }
    let zeros = model.inputs().iter().map(|&input| Bv::zero(model.width(input))).collect();
    let mut reader = Reader { model, zeros, trace: Trace::default(), part: Part::Header };
    for (line, text) in lines {
        if text == "." {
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
    Inputs,
}

struct Reader<'m> {
    model: &'m Model,
    zeros: Vec<Bv>,
    trace: Trace,
    part: Part,
}

impl Reader<'_> {
    fn line(&mut self, text: &str) -> Result<(), String> {
        let cycle = self.trace.inputs.len();
        if let Some(number) = text.strip_prefix(['#', '@']) {
            if number.parse() != Ok(cycle) {
                return Err(format!("`{text}` where frame {cycle} is next"));
            } else if (cycle + 1).saturating_mul(self.zeros.len().max(1)) > MAX_VALUES {
                return Err(format!("the witness is over the limit of {MAX_VALUES} values"));
            }
            self.part = Part::States;
            if text.starts_with('@') {
                self.part = Part::Inputs;
                self.trace.inputs.push(self.zeros.clone());
            }
            return Ok(());
        }
        let mut words = text.split_ascii_whitespace();
        let index = words.next().and_then(|word| word.parse::<usize>().ok());
        match self.part {
            Part::Header if text.starts_with('b') => {}
            Part::Header => return Err("a witness names a bad, then has frames".into()),
            Part::Inputs => {
                let input = index.and_then(|index| self.trace.inputs[cycle - 1].get_mut(index));
                let input = input.ok_or("the model has no such input")?;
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
