//! Reads the top module from RTLIL, Yosys's text format, with the instances that the reader keeps for their `inout`s.
//!
//! Unlike Yosys's JSON it holds processes, and says which side of a connection drives the other.

use std::collections::{BTreeMap, HashMap};

use cairn_model::symbols::Location;

use super::{
    Bit, Branch, Cell, Connection, Constant, Decision, Direction, Memory, Netlist, Signal, Span, Wire,
};

type Locate<'l> = &'l dyn Fn(&str, u32) -> (Location, Option<usize>);
type Attributes = BTreeMap<String, Constant>;

/// Parses RTLIL. `locate` turns a path and a line in Yosys's copy into a location in the user's sources, and a hook.
pub fn parse(text: &str, locate: Locate) -> Result<Netlist, String> {
    let mut parser = Parser {
        lines: text.lines(),
        line: "",
        keyword: "",
        rest: "",
        attributes: Attributes::new(),
        wires: HashMap::new(),
        inouts: HashMap::new(),
        prefix: String::new(),
        ports: BTreeMap::new(),
        netlist: Netlist::default(),
        locate,
    };
    match parser.design() {
        Some(()) => Ok(parser.netlist),
        None => Err(format!("cannot read this line of Yosys's netlist: {}", parser.line.trim())),
    }
}

struct Parser<'t> {
    lines: std::str::Lines<'t>,
    /// The current statement, its first word, what is left of it, and the attributes before it.
    line: &'t str,
    keyword: &'t str,
    rest: &'t str,
    attributes: Attributes,
    wires: HashMap<&'t str, std::ops::Range<usize>>,
    /// The nets outside of each `inout` port of the instance at hand.
    inouts: HashMap<&'t str, Signal>,
    /// The path of the instance at hand with a dot, and its connections.
    prefix: String,
    ports: BTreeMap<String, Signal>,
    netlist: Netlist,
    locate: Locate<'t>,
}

impl<'t> Parser<'t> {
    fn advance(&mut self) -> Option<()> {
        self.attributes.clear();
        loop {
            self.line = self.lines.next()?;
            self.rest = self.line;
            match self.word() {
                None | Some("#") => {}
                Some("attribute") => {
                    let (name, value) = (self.name()?, self.constant()?);
                    self.attributes.insert(name, value);
                }
                Some(keyword) => {
                    self.keyword = keyword;
                    return Some(());
                }
            }
        }
    }

    fn word(&mut self) -> Option<&'t str> {
        let rest = self.rest.trim_ascii_start();
        let word;
        (word, self.rest) = rest.split_once(' ').unwrap_or((rest, ""));
        Some(word).filter(|word| !word.is_empty())
    }

    fn name(&mut self) -> Option<String> {
        self.word().map(unescaped)
    }

    fn design(&mut self) -> Option<()> {
        let (mut modules, mut top, mut lines) = (HashMap::new(), None, self.lines.clone());
        let (mut is_top, mut is_box) = (false, false);
        while let Some(line) = lines.next() {
            is_top |= line.starts_with("attribute \\top ");
            is_box |= line.starts_with("attribute \\blackbox ");
            if let Some(name) = line.strip_prefix("module ") {
                top = top.or(std::mem::take(&mut is_top).then(|| lines.clone()));
                modules.extend((!std::mem::take(&mut is_box)).then(|| (unescaped(name), lines.clone())));
            }
        }
        self.lines = top?;
        self.module()?;
        let mut next = 0;
        while let Some(found) =
            self.netlist.cells[next..].iter().position(|cell| modules.contains_key(&cell.kind))
        {
            next += found;
            let instance = self.netlist.cells.remove(next);
            (self.prefix, self.ports, self.lines) =
                (instance.id + ".", instance.ports, modules[&instance.kind].clone());
            (self.wires, self.inouts) = Default::default();
            self.module()?;
        }
        Some(())
    }

    /// An id with the path of the instance at hand.
    fn qualified(&self, id: &str) -> String {
        match id.strip_prefix('$') {
            Some(rest) => format!("${}{rest}", self.prefix),
            None => format!("{}{}", self.prefix, id.strip_prefix('\\').unwrap_or(id)),
        }
    }

    /// Joins the last wire, which is a port of the instance at hand, to the nets outside.
    fn connect_port(&mut self, id: &'t str) {
        let wire = self.netlist.wires.last_mut().expect("a wire was declared");
        let (direction, inner) = (wire.direction.take(), wire.bits());
        let Some(outer) = self.ports.remove(&unescaped(id)).filter(|outer| outer.len() == inner.len()) else {
            return;
        };
        if direction == Some(Direction::Inout) && outer.iter().all(|bit| bit.net().is_some()) {
            wire.outer.clone_from(&outer);
            self.inouts.insert(id, outer.clone());
        }
        self.netlist.connections.push(match direction {
            Some(Direction::Output) => Connection { target: outer, source: inner },
            _ => Connection { target: inner, source: outer },
        });
    }

    fn module(&mut self) -> Option<()> {
        loop {
            self.advance()?;
            match self.keyword {
                "end" => return Some(()),
                "parameter" => {}
                "wire" | "memory" => self.declaration()?,
                "cell" => self.cell()?,
                "connect" => {
                    let connection = self.connection()?;
                    self.netlist.connections.push(connection);
                }
                "process" => {
                    let body = self.branch(Vec::new()).filter(|_| self.keyword == "end")?;
                    self.netlist.processes.push(body);
                }
                _ => return None,
            }
        }
    }

    fn declaration(&mut self) -> Option<()> {
        let (mut width, mut size, mut start, mut direction) = (1, 0, 0, None);
        let id = loop {
            match self.word()? {
                "upto" | "signed" => {}
                "width" => width = self.word()?.parse().ok()?,
                "size" => size = self.word()?.parse().ok()?,
                "offset" => start = self.word()?.parse().ok()?,
                "input" => direction = self.word().and(Some(Direction::Input)),
                "output" => direction = self.word().and(Some(Direction::Output)),
                "inout" => direction = self.word().and(Some(Direction::Inout)),
                id if id.starts_with(['\\', '$']) => break id,
                _ => return None,
            }
        };
        let (name, at) = (super::source_name(&self.qualified(id)), self.span().map(|span| span.at));
        if self.keyword == "memory" {
            let memory = Memory { id: self.qualified(id), name, width, start, size, is_registers: false, at };
            self.netlist.memories.push(memory);
        } else {
            let first = self.netlist.net_count();
            let nets = first..first + width as usize;
            self.wires.insert(id, nets.clone());
            let attributes = std::mem::take(&mut self.attributes);
            self.netlist.wires.push(Wire { name, nets, direction, attributes, at, ..Wire::default() });
            if direction.is_some() && !self.prefix.is_empty() {
                self.connect_port(id);
            }
        }
        Some(())
    }

    fn cell(&mut self) -> Option<()> {
        let (kind, id) = (self.name()?, self.word()?);
        let mut cell = Cell { kind, id: self.qualified(id), span: self.span(), ..Cell::default() };
        if let Some(Constant::Text(extent)) = self.attributes.remove("src") {
            cell.extent = Some(extent);
        }
        loop {
            self.advance()?;
            match self.keyword {
                "parameter" => {
                    let name =
                        std::iter::from_fn(|| self.word()).find(|word| word.starts_with(['\\', '$']))?;
                    cell.parameters.insert(unescaped(name), self.constant()?);
                }
                "connect" => drop(cell.ports.insert(self.name()?, self.signal()?)),
                "end" => break,
                _ => return None,
            }
        }
        if let Some(Constant::Text(memory)) = cell.parameters.get_mut("MEMID") {
            *memory = self.qualified(memory);
        }
        self.netlist.cells.push(cell);
        Some(())
    }

    /// Reads a branch, up to the first statement that is not its own.
    fn branch(&mut self, patterns: Vec<Signal>) -> Option<Branch> {
        let mut branch = Branch { patterns, span: self.span(), ..Branch::default() };
        loop {
            self.advance()?;
            match self.keyword {
                "assign" if branch.decisions.is_empty() => branch.assignments.push(self.connection()?),
                "switch" => branch.decisions.push(self.decision()?),
                _ => return Some(branch),
            }
        }
    }

    fn decision(&mut self) -> Option<Decision> {
        let [is_full, is_parallel] =
            ["full_case", "parallel_case"].map(|it| self.attributes.contains_key(it));
        let (subject, span) = (self.signal()?, self.span());
        let mut decision = Decision { subject, branches: Vec::new(), is_full, is_parallel, span };
        self.advance()?;
        while self.keyword == "case" {
            let mut patterns = Vec::new();
            while !self.rest.trim().is_empty() {
                patterns.push(self.signal().filter(|pattern| pattern.len() == decision.subject.len())?);
                self.rest = self.rest.trim_start().trim_start_matches(',');
            }
            decision.branches.push(self.branch(patterns)?);
        }
        (self.keyword == "end").then_some(decision)
    }

    fn connection(&mut self) -> Option<Connection> {
        let (target, source) = (self.signal()?, self.signal()?);
        (target.len() == source.len()).then_some(Connection { target, source })
    }

    fn signal(&mut self) -> Option<Signal> {
        let word = self.word()?;
        if word == "{" {
            let mut parts = Vec::new();
            while !self.rest.trim_start().starts_with('}') {
                parts.push(self.signal()?);
            }
            self.word();
            return Some(parts.into_iter().rev().flatten().collect());
        }
        let Some(mut nets) = self.wires.get(word).cloned() else { return literal(word) };
        let first = nets.start;
        if self.rest.starts_with('[') {
            let select = self.word()?.trim_matches(['[', ']']);
            let (high, low) = select.split_once(':').unwrap_or((select, select));
            nets = nets.start + low.parse::<usize>().ok()?..nets.start + high.parse::<usize>().ok()? + 1;
        }
        Some(match self.inouts.get(word) {
            Some(outer) => outer.get(nets.start - first..nets.end - first)?.to_vec(),
            None => nets.map(Bit::Net).collect(),
        })
    }

    fn constant(&mut self) -> Option<Constant> {
        let Some(quoted) = self.rest.trim().strip_prefix('"') else {
            return literal(self.word()?).map(Constant::Bits);
        };
        let mut bytes = quoted.strip_suffix('"')?.bytes();
        let mut text = Vec::new();
        while let Some(byte) = bytes.next() {
            text.push(match (byte == b'\\').then(|| bytes.next()).flatten() {
                None => byte,
                Some(b'n') => b'\n',
                Some(b't') => b'\t',
                Some(high @ b'0'..=b'3') => (high & 3) << 6 | (bytes.next()? & 7) << 3 | bytes.next()? & 7,
                Some(other) => other,
            });
        }
        Some(Constant::Text(String::from_utf8_lossy(&text).into_owned()))
    }

    /// Reads the `src` attribute: `file:line.column` or `file:line.column-line.column`.
    fn span(&self) -> Option<Span> {
        let Constant::Text(source) = self.attributes.get("src")? else { return None };
        let (file, range) = source.rsplit_once(':')?;
        let position = |text: &str| {
            let (line, column) = text.split_once('.').unwrap_or((text, "1"));
            Some(((self.locate)(file, line.parse().ok()?), column.parse().ok()?))
        };
        let ((at, hook), column) = position(range.split('-').next()?)?;
        let end = range
            .split_once('-')
            .and_then(|(_, end)| position(end))
            .filter(|((end, _), _)| end.file == at.file);
        let end = end.map_or((at.line, column), |((end, _), column)| (end.line, column));
        Some(Span { range: Some([(at.line, column), end]), at, hook })
    }
}

fn unescaped(id: &str) -> String {
    id.strip_prefix('\\').unwrap_or(id).into()
}

/// Parses a 32-bit integer, or `4'01xz`, where a lone `x` stands for all the bits.
fn literal(word: &str) -> Option<Signal> {
    let Some((width, digits)) = word.split_once('\'') else {
        let number: i64 = word.parse().ok()?;
        return Some((0..32).map(|index| Bit::from(number >> index & 1 == 1)).collect());
    };
    let bit = |digit| match digit {
        '0' => Some(Bit::Zero),
        '1' => Some(Bit::One),
        'x' => Some(Bit::X),
        'z' => Some(Bit::Z),
        '-' => Some(Bit::Any),
        _ => None,
    };
    let width = width.parse().ok()?;
    match digits.trim_start_matches('s') {
        "x" => Some(vec![Bit::X; width]),
        digits => {
            digits.chars().rev().map(bit).collect::<Option<Signal>>().filter(|bits| bits.len() == width)
        }
    }
}
