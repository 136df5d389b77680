//! `stimulus.csv` and `initial.csv`, as a hunt writes them and as a spreadsheet gives them back.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::rc::Rc;

use cairn_model::symbols::{Interface, Port};
use cairn_model::{Bv, Design};
use cairn_sva::nearest;
use csv::StringRecord;

use crate::align::{self, End, Outline};
use crate::names::{Names, Role, Sample, SignalPart, clocks};
use crate::replay::{MAX_SAMPLES, Row, replay};
use crate::words::{clip, count, list, missing};
use crate::{Fault, Imported, MAX_CYCLES, Observation, REPEATS};

const MAX_LINE: usize = 4 << 20;
/// Ports that stay the same give the model the same inputs, but for the first and the last of so many cycles.
const SETTLING: usize = 4;

pub fn import(design: &Design, observation: &Observation, at: Option<usize>) -> Result<Imported, Fault> {
    let Interface::Rtl { ports, .. } = &design.symbols.interface else {
        return Err(Fault::Misfit("a stimulus is for RTL; give a witness for this model".into()));
    };
    let text = decode(observation.bytes)?;
    let (columns, is_counted) = header(design, ports, &text)?;
    let periods = design.symbols.steps.iter().flat_map(|it| &it.clocks).filter_map(|it| it.1);
    let longest = periods.chain(design.symbols.reset().map(|it| it.cycles)).max().unwrap_or(0) as usize;
    let table = Table { text: &text, columns, kept: is_counted.then_some(longest + SETTLING) };
    let column = |name: &str| table.columns.iter().position(|place| place.name == name);
    let resets = design.symbols.resets().iter().map(|reset| {
        Ok((column(&reset.name).ok_or_else(|| Fault::NoReset(reset.name.clone()))?, reset.active_high))
    });
    let resets: Vec<_> = resets.collect::<Result<_, Fault>>()?;
    if let Some((name, _)) = clocks(design).iter().find(|(name, _)| column(name).is_none()) {
        return Err(Fault::Misfit(format!("it has no column for the clock `{name}`")));
    }
    let clocks: Vec<_> = align::periodic(design).iter().filter_map(|port| column(&port.name)).collect();

    if at.is_none()
        && text.lines().filter(|line| line.contains(char::is_alphanumeric)).nth(MAX_CYCLES + 1).is_some()
    {
        return Err(Fault::TooLong);
    }
    let (mut outline, mut lines, mut left_out) = (Outline::new(design), Vec::new(), Vec::new());
    let mut rows = table.rows();
    for row in rows.by_ref().take(MAX_CYCLES) {
        let TableRow { line, values, more } = row?;
        left_out.push(more);
        for (active, &(column, level)) in outline.active.iter_mut().zip(&resets) {
            active.push(values[column].bit(0) == level);
        }
        outline.levels.push(align::mask(clocks.iter().map(|&column| values[column].bit(0))));
        lines.push(line);
    }
    (outline.rows, outline.is_cut) = (lines.len(), rows.next().is_some());
    let when = |row: usize| format!("on line {}", lines[row]);
    // The model's own reset is as long as it is, however long the file's.
    let reset = design.symbols.reset().map_or(0, |it| it.cycles as usize);
    let end = match at {
        Some(cycle)
            if is_counted
                && cycle > reset.max(1)
                && let Ok(opening) = align::plan(design, &outline, End::Cycle(reset.max(1)), &when) =>
        {
            let mut ends =
                left_out[opening.rows[opening.cycles()]..].iter().scan(opening.cycles(), |end, &more| {
                    *end = end.saturating_add(1).saturating_add(more);
                    Some(*end)
                });
            ends.position(|end| end >= cycle)
                .map_or(End::File, |last| End::Cycle(opening.cycles() + last + 1))
        }
        _ => at.map_or(End::File, End::Cycle),
    };
    let plan = align::plan(design, &outline, end, &when)?;

    let first = observation.initial.map(|bytes| initial(design, bytes)).transpose();
    let first = first.map_err(|fault| Fault::Initial(Box::new(fault)))?.unwrap_or_default();
    let fills = first.fills.into_iter().chain(plan.phases.clone()).collect();
    let mut replayed = replay(design, plan.cycles(), fills, |take| {
        let mut cycles = plan.rows.iter().enumerate().peekable();
        for (number, row) in table.rows().enumerate().take(plan.rows[plan.cycles()] + 1) {
            let values = table.columns.iter().zip(row?.values);
            let ports: Vec<_> =
                values.map(|(place, value)| Sample { place: place.clone(), value: value.into() }).collect();
            while let Some((cycle, _)) = cycles.next_if(|(_, row)| **row == number) {
                let initial = first.samples.iter().take_while(|_| cycle == 0);
                let samples = ports.iter().chain(initial).cloned().collect();
                let when = (number < lines.len()).then(|| when(number));
                take(Row { samples, when, is_stand_in: cycle < plan.stand_ins });
            }
        }
        Ok(())
    })?;
    if is_counted {
        let more = plan.rows[..plan.cycles()].iter().enumerate();
        let more = more.map(|(cycle, &row)| if cycle < reset { 0 } else { left_out[row] });
        replayed.lengthen(design, &Vec::from_iter(more), at, observation.is_snapshot)?;
    }
    let absent: Vec<_> =
        ports.iter().map(|port| port.name.as_str()).filter(|name| column(name).is_none()).collect();
    let mut notes = plan.notes;
    notes.extend(missing(&absent));
    notes.extend(
        observation.initial.map(|_| "First values come from the initial.csv beside the stimulus.".into()),
    );
    Ok(replayed.imported(design, notes, observation.is_snapshot))
}

fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Fault> {
    match bytes.split(|byte| b"\r\n".contains(byte)).any(|line| line.len() > MAX_LINE) {
        true => Err(Fault::Limit(format!("{} MB in one line", MAX_LINE >> 20))),
        false => Ok(encoding_rs::UTF_8.decode(bytes).0),
    }
}

/// The rows that are not blank, each with its line.
fn records(text: &str) -> impl Iterator<Item = Result<(usize, StringRecord), Fault>> {
    // A spreadsheet may save with semicolons or tabs.
    let header =
        text.split(['\r', '\n']).find(|line| line.contains(char::is_alphanumeric)).unwrap_or_default();
    let delimiter = b",;\t".iter().find(|byte| header.trim().as_bytes().contains(byte));
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(*delimiter.unwrap_or(&b','));
    let reader = builder.has_headers(false).flexible(true).trim(csv::Trim::All).from_reader(text.as_bytes());
    // A record's position lies before any empty lines that lead up to it.
    let line = |at: &csv::Position| {
        let before = text.bytes().skip(at.byte() as usize).take_while(|byte| b"\r\n".contains(byte));
        at.line() as usize + before.filter(|&byte| byte == b'\n').count()
    };
    reader.into_records().filter_map(move |record| match record {
        Ok(record) if record.iter().all(str::is_empty) => None,
        Ok(record) => Some(Ok((record.position().map_or(0, line), record))),
        Err(error) => Some(Err(Fault::Damaged(error.to_string()))),
    })
}

/// `name` itself if it is among `names`, or else the only one that differs from it in letter case.
fn spelt<'n>(name: &str, names: impl Iterator<Item = &'n str>) -> Option<&'n str> {
    match &names.filter(|known| known.eq_ignore_ascii_case(name)).collect::<Vec<_>>()[..] {
        [only] => Some(only),
        several => several.iter().copied().find(|known| *known == name),
    }
}

/// The ports' columns, and whether a column of counts follows them.
fn header(design: &Design, ports: &[Port], text: &str) -> Result<(Vec<Rc<SignalPart>>, bool), Fault> {
    let Some((line, record)) = records(text).next().transpose()? else {
        return if ports.is_empty() {
            Ok((Vec::new(), false))
        } else {
            Err(Fault::Damaged("it is empty".into()))
        };
    };
    let names = || ports.iter().map(|port| port.name.as_str());
    let mut columns: Vec<Rc<SignalPart>> = Vec::new();
    let is_counted = record.iter().next_back().is_some_and(|last| last.eq_ignore_ascii_case(REPEATS));
    for field in record.iter().take(record.len() - usize::from(is_counted)) {
        let Some(port) = spelt(field, names()).and_then(|name| ports.iter().find(|port| port.name == name))
        else {
            let advice = match nearest(&clip(field), names()) {
                Some(name) => format!("did you mean `{name}`?"),
                None => format!("its columns are {}", list(names())),
            };
            let what = format!("a stimulus of this design has no column `{}`; {advice}", clip(field));
            return Err(Fault::Line(line, what));
        };
        if columns.iter().any(|column| column.name == port.name) {
            return Err(Fault::Line(line, format!("`{}` has two columns", port.name)));
        }
        columns.push(Rc::new(SignalPart::whole(&design.model, port.name.clone(), Role::Port, port.node)));
    }
    Ok((columns, is_counted))
}

fn hexadecimal(line: usize, name: &str, width: u32, digits: &str) -> Result<Bv, Fault> {
    let short = digits.trim_start_matches('0');
    let value = (short.len() <= width.div_ceil(4) as usize).then(|| Bv::parse(width, digits, 16)).flatten();
    value.ok_or_else(|| {
        let bits = count(width as usize, "bit");
        let what = format!("`{}` takes {bits} in bare hexadecimal, not `{}`", clip(name), clip(digits));
        Fault::Line(line, what)
    })
}

struct Table<'t> {
    text: &'t str,
    columns: Vec<Rc<SignalPart>>,
    /// Where lines have counts, the most rows that one line gives.
    kept: Option<usize>,
}

#[derive(Clone)]
struct TableRow {
    line: usize,
    values: Vec<Bv>,
    /// How many more cycles the row stands for.
    more: usize,
}

impl Table<'_> {
    /// A design with no input but its clock has empty lines for rows.
    fn rows(&self) -> impl Iterator<Item = Result<TableRow, Fault>> {
        let is_empty = self.columns.is_empty() && self.kept.is_none();
        let empty = (1..).zip(self.text.lines()).take_while(move |_| is_empty).skip(1);
        let lines = records(self.text).skip(1).map(|record| self.line(record?));
        let rows = lines.flat_map(|line| {
            line.map_or_else(|fault| vec![Err(fault)], |it| it.into_iter().map(Ok).collect())
        });
        empty.map(|(line, _)| Ok(TableRow { line, values: Vec::new(), more: 0 })).chain(rows)
    }

    fn line(&self, (line, record): (usize, StringRecord)) -> Result<Vec<TableRow>, Fault> {
        let columns = self.columns.len() + usize::from(self.kept.is_some());
        if record.len() != columns {
            let (values, columns) = (count(record.len(), "value"), count(columns, "column"));
            return Err(Fault::Line(line, format!("it has {values}, and the header has {columns}")));
        }
        let fields = self.columns.iter().zip(&record);
        let values = fields.map(|(place, digits)| hexadecimal(line, &place.name, place.width, digits));
        let row = TableRow { line, values: values.collect::<Result<_, _>>()?, more: 0 };
        let Some(kept) = self.kept else { return Ok(vec![row]) };
        let digits = &record[columns - 1];
        let Ok(cycles @ 1..) = digits.parse::<usize>() else {
            return Err(Fault::Line(
                line,
                format!("`{REPEATS}` takes a decimal number from 1 on, not `{}`", clip(digits)),
            ));
        };
        let mut rows = vec![row; cycles.min(kept)];
        if cycles > kept {
            rows[kept - 2].more = cycles - kept;
        }
        Ok(rows)
    }
}

#[derive(Default)]
struct Initial {
    samples: Vec<Sample>,
    fills: BTreeMap<usize, Bv>,
}

fn initial(design: &Design, bytes: &[u8]) -> Result<Initial, Fault> {
    let (text, names) = (decode(bytes)?, Names::new(design));
    let mut initial = Initial::default();
    for (number, record) in records(&text).enumerate() {
        let (line, record) = record?;
        let [name, digits] = record.iter().take(3).collect::<Vec<_>>()[..] else {
            return Err(Fault::Line(line, "a row has a signal and its value".into()));
        };
        if number == 0 && name.eq_ignore_ascii_case("signal") && digits.eq_ignore_ascii_case("value") {
            continue;
        } else if number > MAX_SAMPLES {
            return Err(Fault::Limit(format!("{MAX_SAMPLES} rows")));
        }
        let unknown = || Fault::Line(line, format!("the design has no state `{}`", clip(name)));
        if let Some(memory) = name.strip_suffix("[*]") {
            let state =
                open_memory(design, spelt(memory, names.all()).unwrap_or(memory)).ok_or_else(unknown)?;
            let width = design.model.width(design.model.states()[state].node);
            initial.fills.insert(state, hexadecimal(line, name, width, digits)?);
        } else {
            let place = state(design, &names, name).ok_or_else(unknown)?;
            let value = hexadecimal(line, name, place.width, digits)?.into();
            initial.samples.push(Sample { place: Rc::new(place), value });
        }
    }
    Ok(initial)
}

/// The state that holds the words of a memory that have no initial value.
fn open_memory(Design { model, symbols }: &Design, name: &str) -> Option<usize> {
    let signal = symbols.signals.get(&format!("{name}$start")).or(symbols.signals.get(name))?;
    let is_open = |&index: &usize| model.sort(signal.node).is_array() && model.states()[index].init.is_none();
    model.as_state(signal.node).filter(is_open)
}

/// Finds a state by name. One that the sources do not name is `(unnamed state 12)` or `($past at top.sv:3)`.
fn state(design: &Design, names: &Names, name: &str) -> Option<SignalPart> {
    let inside = name.strip_prefix('(').and_then(|name| name.strip_suffix(')'));
    if let Some(number) = inside.and_then(|inside| inside.strip_prefix("unnamed state ")) {
        let (model, number) = (&design.model, number.parse::<usize>().ok()?);
        let mut nodes = model.states().iter().map(|state| state.node);
        let node = nodes.find(|&node| node.index() == number && !model.sort(node).is_array())?;
        return Some(SignalPart::whole(model, name.into(), Role::Register, node));
    }
    let name = inside.and_then(|inside| inside.split_once(" at ")).map_or(name, |(name, _)| name);
    names.find(name).or_else(|| {
        let mut cuts = [name.len()].into_iter().chain(name.rmatch_indices('[').map(|(at, _)| at)).take(8);
        cuts.find_map(|cut| names.find(&format!("{}{}", spelt(&name[..cut], names.all())?, &name[cut..])))
    })
}
