//! BTOR2 and AIGER witnesses, which number inputs and states as the model's own file does.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use cairn_model::symbols::{Declared, Interface};
use cairn_model::{Bv, Design, Model, NodeId, Sort};

use crate::align::past_end;
use crate::logic::Logic;
use crate::names::{Role, Sample, SignalPart};
use crate::replay::{MAX_SAMPLES, Row, check_length, most_cycles, replay};
use crate::words::{clip, count};
use crate::{Fault, Imported, Observation};

pub struct Numbering<'d> {
    model: &'d Model,
    inputs: Vec<Rc<SignalPart>>,
    states: Vec<Rc<SignalPart>>,
}

/// First values of whole memories, by the state's index in the model.
type Fills = BTreeMap<usize, Bv>;

/// A parser of witnesses, which passes each frame to a callback for as long as that returns true.
type Reader = fn(&Numbering, &str, &mut dyn FnMut(Row) -> bool) -> Result<Fills, Fault>;

pub fn import(
    design: &Design,
    observation: &Observation,
    at: Option<usize>,
    read: Reader,
) -> Result<Imported, Fault> {
    let Interface::Btor2 { inputs, states, .. } = &design.symbols.interface else {
        return Err(Fault::Misfit(
            "a witness is for a BTOR2 or AIGER model; give a waveform or a stimulus for RTL".into(),
        ));
    };
    let model = &design.model;
    let places = |all: &[Declared], kind: &str| {
        let place = |(number, declared): (usize, &Declared)| {
            let name = declared.symbol.clone().unwrap_or_else(|| format!("{kind} {number}"));
            let role = if declared.free_later || kind == "input" { Role::Port } else { Role::Register };
            Rc::new(SignalPart::whole(model, name, role, declared.node))
        };
        all.iter().enumerate().map(place).collect()
    };
    let numbering = Numbering { model, inputs: places(inputs, "input"), states: places(states, "state") };
    let text = encoding_rs::UTF_8.decode(observation.bytes).0;

    let mut frames = 0;
    let most = at.unwrap_or(usize::MAX);
    let limit = most_cycles(design);
    let fills = read(&numbering, &text, &mut |_| {
        frames += 1;
        frames < most && frames <= limit
    })?;
    check_length(design, frames)?;
    match at {
        _ if frames == 0 => return Err(Fault::At("it has no whole cycle to replay".into())),
        Some(0) => return Err(Fault::At("--at leaves no cycle to replay".into())),
        Some(cycle) if cycle > frames => return Err(past_end(cycle, frames)),
        _ => {}
    }
    let replayed = replay(design, frames, fills, |take| {
        let mut given = 0;
        let each = &mut |row| {
            take(row);
            given += 1;
            given <= frames
        };
        read(&numbering, &text, each).map(drop)
    })?;
    Ok(replayed.imported(design, Vec::new(), observation.is_snapshot))
}

fn cut_off() -> Fault {
    Fault::Damaged("the witness is cut off: it does not end with `.`".into())
}

fn binary(digits: &str, width: u32) -> Result<Logic, String> {
    if digits.len() != width as usize || !digits.bytes().all(|digit| b"01xX".contains(&digit)) {
        return Err(format!("`{}` is not {}", clip(digits), count(width as usize, "binary digit")));
    }
    Ok(Logic::from_bits(digits.bytes().rev().map(|digit| digit.is_ascii_digit().then_some(digit == b'1'))))
}

/// Reads the first BTOR2 witness of a file (Niemetz, Preiner, Wolf and Biere, CAV 2018).
pub fn btor2(numbering: &Numbering, text: &str, take: &mut dyn FnMut(Row) -> bool) -> Result<Fills, Fault> {
    let lines = text.lines().map(|line| line.split(';').next().unwrap_or_default().trim());
    let mut lines = (1..).zip(lines).filter(|(_, line)| !line.is_empty());
    let (line, first) = lines.next().unwrap_or((1, ""));
    if first != "sat" {
        return Err(Fault::Line(line, "a BTOR2 witness starts with `sat`".into()));
    }
    let (mut frame, mut fills) = (Frame::default(), Fills::new());
    // The frame being read, and the mark of the part.
    let (mut cycle, mut part) = (0, None);
    for (line, text) in lines {
        let mark = text.chars().next().filter(|mark| "#@.".contains(*mark));
        if mark.is_some() && part == Some('@') {
            if !take(std::mem::take(&mut frame).row()) {
                return Ok(fills);
            }
            (cycle, part) = (cycle + 1, None);
        }
        let result = match (mark, part) {
            _ if text == "." => return Ok(fills),
            (Some(mark @ ('#' | '@')), _) if text[1..].parse() == Ok(cycle) && part != Some(mark) => {
                part = Some(mark);
                Ok(())
            }
            (Some(_), _) => Err(format!("`{}` stands where frame {cycle} is next", clip(text))),
            (None, None) if text.starts_with(['b', 'j']) => Ok(()),
            (None, None) => Err("a witness names a bad, then has frames".into()),
            (None, Some('#')) => frame.assign(numbering, true, text, (cycle == 0).then_some(&mut fills)),
            (None, Some(_)) => frame.assign(numbering, false, text, None),
        };
        result.map_err(|what| Fault::Line(line, what))?;
        if frame.samples.len() > MAX_SAMPLES {
            return Err(Fault::Limit(format!("{MAX_SAMPLES} values in one frame")));
        }
    }
    Err(cut_off())
}

#[derive(Default)]
struct Frame {
    samples: Vec<Sample>,
    /// Free arrays' values for the words that are not listed, by node.
    rest: BTreeMap<NodeId, (Rc<SignalPart>, u32, Logic)>,
}

fn word(place: &SignalPart, address: Bv, value: Logic) -> Sample {
    let name = format!("{}[{}]", place.name, address.to_big());
    Sample { place: Rc::new(SignalPart { name, word: Some(address), ..*place }), value }
}

impl Frame {
    fn assign(
        &mut self,
        numbering: &Numbering,
        is_state: bool,
        text: &str,
        fills: Option<&mut Fills>,
    ) -> Result<(), String> {
        let (model, mut words) = (numbering.model, text.split_ascii_whitespace());
        let (places, kind) =
            if is_state { (&numbering.states, "state") } else { (&numbering.inputs, "input") };
        let mut next = || words.next().unwrap_or_default();
        let number = next();
        let place = number.parse::<usize>().ok().and_then(|number| places.get(number));
        let place = place.ok_or_else(|| format!("the model has no {kind} `{}`", clip(number)))?;
        let Sort::Array { index, .. } = model.sort(place.node) else {
            self.samples.push(Sample { place: place.clone(), value: binary(next(), place.width)? });
            return Ok(());
        };
        let address = next().strip_prefix('[').and_then(|text| text.strip_suffix(']'));
        let address = address.ok_or("an array's value needs an index in brackets")?;
        let value = binary(next(), place.width)?;
        let open = model.as_state(place.node).filter(|&state| model.states()[state].init.is_none());
        match (address, open.zip(fills)) {
            ("*", Some((state, fills))) => drop(fills.insert(state, value.or_zero().clone())),
            ("*", None) if place.role == Role::Port => {
                drop(self.rest.insert(place.node, (place.clone(), index, value)))
            }
            ("*", None) => {}
            _ => self.samples.push(word(place, binary(address, index)?.or_zero().clone(), value)),
        }
        Ok(())
    }

    /// The frame as a row. An array that is free in every cycle is made of one input for each word, so it is small.
    fn row(mut self) -> Row {
        for (place, index, value) in self.rest.into_values() {
            let of_place = self.samples.iter().filter(|sample| sample.place.node == place.node);
            let listed: BTreeSet<_> = of_place.filter_map(|sample| sample.place.word.clone()).collect();
            let others = (0..1 << index.min(16))
                .map(|address| Bv::new(index, address))
                .filter(|at| !listed.contains(at));
            self.samples.extend(others.map(|address| word(&place, address, value.clone())));
        }
        Row { samples: self.samples, ..Row::default() }
    }
}

/// Reads an AIGER 1.9 witness: `1`, the bads, the latches' first values, and then a line of inputs for each cycle.
pub fn aiger(numbering: &Numbering, text: &str, take: &mut dyn FnMut(Row) -> bool) -> Result<Fills, Fault> {
    let Numbering { model, inputs, states } = numbering;
    if inputs.iter().chain(states).any(|place| model.sort(place.node) != Sort::Bv(1)) {
        return Err(Fault::Misfit(
            "an AIGER witness is for a model of single bits; give a BTOR2 witness".into(),
        ));
    }
    let mut lines = (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.starts_with('c'));
    // An empty line is a vector only where the model has no such bits.
    let mut next =
        |may_be_empty: bool| lines.find(|(_, line)| may_be_empty || !line.is_empty()).ok_or_else(cut_off);
    match (next(false)?, next(false)) {
        ((_, "1"), Ok((_, bads))) if bads.starts_with(['b', 'j']) => {}
        ((line, _), _) => {
            return Err(Fault::Line(line, "an AIGER witness starts with `1` and a line such as `b0`".into()));
        }
    }
    let vector = |(line, digits): (usize, &str), places: &[Rc<SignalPart>], kind: &str| {
        if digits.len() != places.len() || !digits.is_ascii() {
            let (given, wanted) = (count(digits.chars().count(), "digit"), places.len());
            return Err(Fault::Line(line, format!("it has {given}, and the model's {kind} need {wanted}")));
        }
        let sample = |(at, place): (usize, &Rc<SignalPart>)| {
            let value = binary(&digits[at..=at], 1).map_err(|what| Fault::Line(line, what))?;
            Ok(Sample { place: place.clone(), value })
        };
        places.iter().enumerate().map(sample).collect::<Result<Vec<_>, _>>()
    };
    let mut latches = vector(next(states.is_empty())?, states, "latches")?;
    loop {
        let line = next(inputs.is_empty())?;
        if line.1 == "." {
            return Ok(Fills::new());
        }
        let mut samples = vector(line, inputs, "inputs")?;
        samples.append(&mut latches);
        if !take(Row { samples, ..Row::default() }) {
            return Ok(Fills::new());
        }
    }
}
