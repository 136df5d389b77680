//! Reads BTOR2.
//!
//! A model's inputs are bit-vectors and all its states have a `next`. So an array input becomes one
//! input for each word, and a state with no `next` gets a fresh input as its next value.

use std::collections::BTreeMap;
use std::str::SplitAsciiWhitespace;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{BINARY, Error, UNARY, derived, significant_lines};
use crate::symbols::Declared;
use crate::{Bv, MAX_WIDTH, Model, NodeId, Op, Sort, UnaryOp, Value, cone};

/// The widest index of an array that takes any value in each cycle.
const MAX_FREE_INDEX: u32 = 12;

#[derive(Debug, Default)]
pub struct Parsed {
    pub model: Model,
    /// The inputs and states as the file declares them, in its order.
    pub inputs: Vec<Declared>,
    pub states: Vec<Declared>,
    /// The line of each of the model's bads and constraints.
    pub bads: Vec<Line>,
    pub constraints: Vec<Line>,
    /// Every line that has a value, `output`s included, by its id.
    pub lines: BTreeMap<u32, Line>,
}

#[derive(Clone, Debug)]
pub struct Line {
    pub number: usize,
    pub node: NodeId,
    pub symbol: Option<String>,
}

impl Parsed {
    pub fn node(&self, id: u32) -> Option<NodeId> {
        self.lines.get(&id).map(|line| line.node)
    }
}

pub fn parse(text: &str) -> Result<Parsed, Error> {
    let mut parser = Parser::default();
    for (line, text) in significant_lines(text) {
        let mut words = Words(text.split_ascii_whitespace());
        parser.line(line, &mut words).map_err(|message| Error { line, message })?;
    }
    let Parser { mut parsed, declared, .. } = parser;
    for index in 0..parsed.states.len() {
        let Declared { node, free_later, .. } = parsed.states[index];
        if free_later {
            let sort = parsed.model.sort(node);
            let next = free_value(&mut parsed.model, sort);
            parsed.model.set_next(node, next.map_err(|message| Error { line: declared[&node].1, message })?);
        }
    }
    Ok(parsed)
}

#[derive(Default)]
struct Parser {
    parsed: Parsed,
    ids: FxHashSet<u32>,
    sorts: FxHashMap<u32, Sort>,
    /// Each state's index in `parsed.states`, and its line.
    declared: FxHashMap<NodeId, (usize, usize)>,
}

struct Words<'t>(SplitAsciiWhitespace<'t>);

impl<'t> Words<'t> {
    fn word(&mut self, what: &str) -> Result<&'t str, String> {
        self.0.next().ok_or_else(|| format!("the line ends where {what} is needed"))
    }

    fn number<T: std::str::FromStr>(&mut self, what: &str) -> Result<T, String> {
        let word = self.word(what)?;
        word.parse().map_err(|_| format!("`{word}` is not {what}"))
    }

    fn symbol(&mut self) -> Result<Option<String>, String> {
        match (self.0.next(), self.0.next()) {
            (Some(symbol), Some(extra)) => Err(format!("`{extra}` follows the symbol `{symbol}`")),
            (symbol, _) => Ok(symbol.map(String::from)),
        }
    }
}

impl Parser {
    fn line(&mut self, number: usize, words: &mut Words) -> Result<(), String> {
        let id = words.number::<std::num::NonZeroU32>("an id")?.get();
        if !self.ids.insert(id) {
            return Err(format!("id {id} is defined twice"));
        }
        let keyword = words.word("an operator")?;
        let node = match keyword {
            "sort" => {
                let sort = self.new_sort(words)?;
                self.sorts.insert(id, sort);
                return words.symbol().map(drop);
            }
            "init" | "next" => {
                return self.assignment(keyword, words).and_then(|()| words.symbol().map(drop));
            }
            "justice" | "fair" => {
                return Err(format!("`{keyword}` is about liveness, which cairn does not check"));
            }
            "bad" | "constraint" | "output" => self.operand(words)?,
            _ => self.expression(keyword, words)?,
        };
        let line = Line { number, node, symbol: words.symbol()? };
        let declared = Declared { node, symbol: line.symbol.clone(), free_at_first: true, free_later: true };
        match keyword {
            "bad" | "constraint" if self.parsed.model.sort(node) != Sort::Bv(1) => {
                return Err(format!("`{keyword}` takes one bit"));
            }
            "bad" => {
                self.parsed.model.bads.push(node);
                self.parsed.bads.push(line);
                return Ok(());
            }
            "constraint" => {
                self.parsed.model.constraints.push(node);
                self.parsed.constraints.push(line);
                return Ok(());
            }
            "input" => self.parsed.inputs.push(declared),
            "state" => {
                self.declared.insert(node, (self.parsed.states.len(), number));
                self.parsed.states.push(declared);
            }
            _ => {}
        }
        self.parsed.lines.insert(id, line);
        Ok(())
    }

    fn new_sort(&self, words: &mut Words) -> Result<Sort, String> {
        match words.word("`bitvec` or `array`")? {
            "bitvec" => match words.number::<u64>("a width")? {
                0 => Err("a bit-vector has at least one bit".into()),
                width if width > MAX_WIDTH.into() => {
                    Err(format!("{width} bits is over the limit of {MAX_WIDTH}"))
                }
                width => Ok(Sort::Bv(width as u32)),
            },
            "array" => match (self.sort(words)?, self.sort(words)?) {
                (Sort::Bv(index), Sort::Bv(word)) => Ok(Sort::Array { index, word }),
                _ => Err("arrays of arrays, and arrays indexed by arrays, are not supported".into()),
            },
            other => Err(format!("`{other}` is neither `bitvec` nor `array`")),
        }
    }

    fn sort(&self, words: &mut Words) -> Result<Sort, String> {
        let id = words.number("a sort's id")?;
        self.sorts.get(&id).copied().ok_or_else(|| format!("{id} is not a sort defined above"))
    }

    fn operand(&mut self, words: &mut Words) -> Result<NodeId, String> {
        let id: i64 = words.number("a node's id")?;
        let node = u32::try_from(id.unsigned_abs()).ok().and_then(|id| self.parsed.node(id));
        let node = node.ok_or_else(|| format!("{} is not a node defined above", id.unsigned_abs()))?;
        if id < 0 { self.parsed.model.add(Op::Unary(UnaryOp::Not, node)) } else { Ok(node) }
    }

    fn assignment(&mut self, keyword: &str, words: &mut Words) -> Result<(), String> {
        let (sort, state, value) = (self.sort(words)?, self.operand(words)?, self.operand(words)?);
        let &(index, _) = self.declared.get(&state).ok_or_else(|| format!("`{keyword}` needs a state"))?;
        let (model, declared) = (&mut self.parsed.model, &mut self.parsed.states[index]);
        let (given, needed) = (model.sort(value), model.sort(state));
        let fills = keyword == "init" && given == Sort::Bv(sort.word_width());
        if needed != sort || !(fills || given == sort) {
            return Err(format!("`{keyword}` of {sort} gives {given} to {needed}"));
        }
        let open = if keyword == "init" { &mut declared.free_at_first } else { &mut declared.free_later };
        if !std::mem::replace(open, false) {
            return Err(format!("this state has its `{keyword}` already"));
        }
        if keyword == "next" {
            model.set_next(state, value);
            return Ok(());
        }
        for node in cone::at_start(model, [value]) {
            if node == state {
                return Err("this state's initial value depends on itself".into());
            } else if let Op::Input(_) = model.op(node) {
                return Err("an initial value cannot depend on an input".into());
            }
        }
        model.set_init(state, value);
        Ok(())
    }

    fn expression(&mut self, keyword: &str, words: &mut Words) -> Result<NodeId, String> {
        let sort = self.sort(words);
        // An unknown operator is the better message, so a fault in the sort waits until it is known.
        let node = self.operator(keyword, sort.clone(), words)?;
        match (self.parsed.model.sort(node), sort?) {
            (found, sort) if found == sort => Ok(node),
            (found, sort) => Err(format!("`{keyword}` gives {found} here, not {sort}")),
        }
    }

    fn operator(
        &mut self,
        keyword: &str,
        sort: Result<Sort, String>,
        words: &mut Words,
    ) -> Result<NodeId, String> {
        let op = match keyword {
            "input" => return free_value(&mut self.parsed.model, sort?),
            "state" => return Ok(self.parsed.model.add_state(sort?)),
            "zero" => Op::Const(Bv::zero(sort?.word_width())),
            "one" => Op::Const(Bv::new(sort?.word_width(), 1)),
            "ones" => Op::Const(Bv::ones(sort?.word_width())),
            "const" | "constd" | "consth" => {
                return constant(&mut self.parsed.model, keyword, sort?.word_width(), words.word("a value")?);
            }
            "slice" => Op::Slice {
                arg: self.operand(words)?,
                high: words.number("a bit's index")?,
                low: words.number("a bit's index")?,
            },
            "uext" | "sext" => Op::Extend {
                arg: self.operand(words)?,
                by: words.number("a width")?,
                signed: keyword == "sext",
            },
            "ite" => Op::Ite(self.operand(words)?, self.operand(words)?, self.operand(words)?),
            "read" => Op::Read(self.operand(words)?, self.operand(words)?),
            "write" => Op::Write(self.operand(words)?, self.operand(words)?, self.operand(words)?),
            _ if derived::UNARY.contains(&keyword) => {
                let a = self.operand(words)?;
                return derived::unary(&mut self.parsed.model, keyword, a);
            }
            _ if derived::BINARY.contains(&keyword) => {
                let (a, b) = (self.operand(words)?, self.operand(words)?);
                return derived::binary(&mut self.parsed.model, keyword, a, b);
            }
            _ => match (UNARY.iter().find(|op| op.0 == keyword), BINARY.iter().find(|op| op.0 == keyword)) {
                (Some(&(_, op)), _) => Op::Unary(op, self.operand(words)?),
                (_, Some(&(_, op))) => Op::Binary(op, self.operand(words)?, self.operand(words)?),
                _ => return Err(format!("`{keyword}` is not a BTOR2 operator")),
            },
        };
        match op {
            // Yosys names a wire with an extension by no bits.
            Op::Extend { arg, by: 0, .. } => self.parsed.model.sort_of(&op).map(|_| arg),
            _ => self.parsed.model.add(op),
        }
    }
}

fn constant(model: &mut Model, keyword: &str, width: u32, word: &str) -> Result<NodeId, String> {
    let (negative, digits, radix) = match (keyword, word.strip_prefix('-')) {
        ("constd", Some(digits)) => (true, digits, 10),
        ("constd", None) => (false, word, 10),
        ("consth", _) => (false, word, 16),
        _ => (false, word, 2),
    };
    let value = Bv::parse(width, digits, radix).filter(|_| radix != 2 || digits.len() == width as usize);
    let value = value.ok_or_else(|| format!("`{word}` is not a number of {width} bits in base {radix}"))?;
    let node = model.constant(value);
    Ok(if negative { model.negate(node) } else { node })
}

/// A node that takes any value of the sort, afresh in each cycle.
fn free_value(model: &mut Model, sort: Sort) -> Result<NodeId, String> {
    match sort {
        Sort::Bv(width) => Ok(model.add_input(width)),
        Sort::Array { index, .. } if index > MAX_FREE_INDEX => Err(format!(
            "an array that is an input or has no `next` may have an index of {MAX_FREE_INDEX} bits at most, not {index}"
        )),
        Sort::Array { index, word } => {
            let base = model.literal(&Value::zero(sort));
            Ok((0..1 << index).fold(base, |array, at| {
                let (at, word) = (model.constant(Bv::new(index, at)), model.add_input(word));
                model.write(array, at, word)
            }))
        }
    }
}
