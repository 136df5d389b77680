//! Reads the sections of an AIGER file, in either encoding. Nothing is allocated until it has been read.

use std::collections::BTreeMap;

use super::{Error, MAX_GATES, MAX_ITEMS, Parsed, build};

/// How many inputs a binary file, which lists none, may have for free. It must have a byte for each further one.
const SPARE_INPUTS: usize = 1 << 16;

/// A line's number and its literals, with those that the encoding leaves out.
pub(super) type Row<const N: usize> = (usize, [u32; N]);

#[derive(Default)]
pub(super) struct Sections {
    pub inputs: Vec<Row<1>>,
    /// The literals of each latch: its own, its next value and its initial value.
    pub latches: Vec<Row<3>>,
    pub outputs: Vec<Row<1>>,
    pub bads: Vec<Row<1>>,
    pub constraints: Vec<Row<1>>,
    pub gates: Vec<Row<3>>,
    /// The symbols, by the letter of a section and an index in that section.
    pub symbols: BTreeMap<(u8, usize), String>,
}

pub fn parse(bytes: &[u8]) -> Result<Parsed, Error> {
    let mut reader = Reader { rest: bytes, line: 0, is_binary: bytes.starts_with(b"aig"), variables: 0 };
    let sections = reader.sections().map_err(|message| Error { line: reader.line.max(1), message })?;
    build::model(sections)
}

struct Reader<'b> {
    rest: &'b [u8],
    line: usize,
    is_binary: bool,
    variables: u32,
}

impl<'b> Reader<'b> {
    fn sections(&mut self) -> Result<Sections, String> {
        let [inputs, latches, outputs, gates, bads, constraints] = self.header()?;
        let (header, mut all) = (self.line, Sections::default());
        if !self.is_binary {
            all.inputs = self.literals(inputs, "an input")?;
        }
        for index in 0..latches {
            let row = if self.is_binary {
                let (line, [next, first]) = self.row(1, "a latch")?;
                (line, [2 * (1 + inputs + index), next, first])
            } else {
                self.row(2, "a latch")?
            };
            all.latches.push(row);
        }
        all.outputs = self.literals(outputs, "an output")?;
        all.bads = self.literals(bads, "a bad state")?;
        all.constraints = self.literals(constraints, "a constraint")?;
        self.line += usize::from(self.is_binary);
        for index in 0..gates {
            let literal = 2 * (1 + inputs + latches + index);
            all.gates.push(if self.is_binary { self.packed_gate(literal)? } else { self.row(3, "a gate")? });
        }
        self.line -= usize::from(self.is_binary);
        let counts = [(b'i', inputs), (b'l', latches), (b'o', outputs), (b'b', bads), (b'c', constraints)];
        all.symbols = self.symbols(&counts)?;
        if self.is_binary {
            all.inputs = (1..=inputs).map(|variable| (header, [2 * variable])).collect();
        }
        Ok(all)
    }

    /// The numbers of inputs, latches, outputs, gates, bads and constraints.
    fn header(&mut self) -> Result<[u32; 6], String> {
        let line = self.next_line().unwrap_or_default();
        let Some(counts) = line.trim_ascii_start().strip_prefix(if self.is_binary { b"aig" } else { b"aag" })
        else {
            return Err("an AIGER file starts with `aag` or `aig`".into());
        };
        if self.is_binary && line.ends_with(b"\r") {
            return Err("this binary file has had its line ends converted, which damages it".into());
        }
        let [variables, inputs, latches, outputs, gates, bads, constraints, justice, fair] =
            numbers(counts, 5, "the header")?;
        if justice > 0 || fair > 0 {
            return Err("justice and fairness are about liveness, which cairn does not check".into());
        }
        for (count, limit, what) in [
            (inputs, MAX_ITEMS, "inputs"),
            (latches, MAX_ITEMS, "latches"),
            (outputs, MAX_ITEMS, "outputs"),
            (bads, MAX_ITEMS, "bad states"),
            (constraints, MAX_ITEMS, "constraints"),
            (gates, MAX_GATES, "gates"),
        ] {
            if count > limit {
                return Err(format!("{count} {what} are over the limit of {limit}"));
            }
        }
        if inputs as usize > SPARE_INPUTS + self.rest.len() {
            return Err(format!("the header claims {inputs} inputs, far more than the file could use"));
        }
        let defined = inputs + latches + gates;
        if variables < defined || self.is_binary && variables != defined {
            return Err(format!(
                "the header has {variables} variables for {defined} inputs, latches and gates"
            ));
        }
        self.variables = variables;
        Ok([inputs, latches, outputs, gates, bads, constraints])
    }

    /// The next line that is not blank.
    fn next_line(&mut self) -> Option<&'b [u8]> {
        while !self.rest.is_empty() {
            let line = self.rest.split(|byte| *byte == b'\n').next()?;
            self.rest = self.rest.get(line.len() + 1..).unwrap_or_default();
            self.line += 1;
            if !line.trim_ascii().is_empty() {
                return Some(line);
            }
        }
        None
    }

    fn row<const N: usize>(&mut self, least: usize, what: &str) -> Result<Row<N>, String> {
        let line = self.next_line().ok_or_else(|| format!("the file ends where {what} is needed"))?;
        let literals: [u32; N] = numbers(line, least, what)?;
        match literals.iter().find(|literal| **literal / 2 > self.variables) {
            Some(literal) => Err(format!("literal {literal} is past the last variable, {}", self.variables)),
            None => Ok((self.line, literals)),
        }
    }

    fn literals(&mut self, count: u32, what: &str) -> Result<Vec<Row<1>>, String> {
        (0..count).map(|_| self.row(1, what)).collect()
    }

    fn packed_gate(&mut self, literal: u32) -> Result<Row<3>, String> {
        let first = self.step_down(literal).filter(|first| *first < literal);
        match first.and_then(|first| Some([literal, first, self.step_down(first)?])) {
            Some(literals) => Ok((self.line, literals)),
            None => Err(format!("the gate of literal {literal} is damaged or cut off")),
        }
    }

    /// Reads a delta, which comes seven bits at a time, and subtracts it from `from`.
    fn step_down(&mut self, from: u32) -> Option<u32> {
        let length = 1 + self.rest.iter().take(5).position(|byte| byte & 0x80 == 0)?;
        let delta = self.rest[..length].iter().rfold(0, |sum, byte| sum << 7 | u64::from(byte & 0x7f));
        self.rest = &self.rest[length..];
        from.checked_sub(delta.try_into().ok()?)
    }

    fn symbols(&mut self, counts: &[(u8, u32)]) -> Result<BTreeMap<(u8, usize), String>, String> {
        let mut symbols = BTreeMap::new();
        while let Some([letter, rest @ ..]) = self.next_line().map(<[u8]>::trim_ascii) {
            let (place, name) = rest.split_at(rest.iter().take_while(|byte| byte.is_ascii_digit()).count());
            // ABC puts its own data straight after the `c` that starts the comments.
            if *letter == b'c' && place.is_empty() {
                break;
            }
            let count = counts.iter().find(|(known, _)| known == letter).map(|(_, count)| *count);
            let (Some(count), Some(place), Some(b' ' | b'\t')) = (count, number(place), name.first()) else {
                return Err(
                    "this is no symbol such as `i0 name`, and the header announces nothing more".into()
                );
            };
            let name = String::from_utf8_lossy(name.trim_ascii()).into_owned();
            let item = || format!("{}{place}", char::from(*letter));
            if place >= count {
                return Err(format!("the file has no `{}` to name", item()));
            } else if symbols.insert((*letter, place as usize), name).is_some() {
                return Err(format!("`{}` has a symbol already", item()));
            }
        }
        Ok(symbols)
    }
}

/// Parses a line of `least` to `N` numbers. Those that are left out are 0.
fn numbers<const N: usize>(line: &[u8], least: usize, what: &str) -> Result<[u32; N], String> {
    let (mut numbers, mut count) = ([0; N], 0);
    for word in line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()) {
        let place = numbers.get_mut(count).ok_or_else(|| format!("{what} has too many numbers"))?;
        *place = number(word).ok_or_else(|| {
            format!("`{}` in {what} is not a number below 2^32", word[..word.len().min(24)].escape_ascii())
        })?;
        count += 1;
    }
    if count < least { Err(format!("{what} has too few numbers")) } else { Ok(numbers) }
}

fn number(word: &[u8]) -> Option<u32> {
    str::from_utf8(word).ok()?.parse().ok()
}
