//! The tests' own syntax tree of properties, and its text. It shares nothing with the compiler's.

use std::fmt::{Display, Formatter, Result};

/// The one-bit signals. There is also `d`, which has two bits, as do the local variables.
pub const SIGNALS: [&str; 3] = ["a", "b", "c"];
pub const VARIABLES: [&str; 2] = ["v", "w"];

#[derive(Clone, Copy, Debug)]
pub enum Bool {
    Constant(bool),
    /// A signal has this value.
    Is(usize, bool),
    Either(usize, usize),
    Both(usize, usize),
    /// Whether a variable equals `d`.
    Saved(usize, bool),
}

#[derive(Clone, Copy, Debug)]
pub enum Value {
    Data,
    /// One more than a variable.
    Next(usize),
}

/// `None` is `$`.
#[derive(Clone, Copy, Debug)]
pub struct Range(pub usize, pub Option<usize>);

#[derive(Clone, Debug)]
pub enum Seq {
    Bool(Bool),
    Delay(Option<Box<Seq>>, Range, Box<Seq>),
    Repeat(Box<Seq>, Range),
    Goto(Bool, Range),
    Scatter(Bool, Range),
    Throughout(Bool, Box<Seq>),
    Pair(Box<Seq>, Pairing, Box<Seq>),
    FirstMatch(Box<Seq>),
    Assign(Box<Seq>, usize, Value),
    /// On the clock that ticks when this signal is 1.
    Clocked(usize, Box<Seq>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pairing {
    Or,
    And,
    Intersect,
    Within,
}

#[derive(Clone, Debug)]
pub enum Prop {
    /// With the word before it: none, `weak` or `strong`.
    Seq(&'static str, Seq),
    Not(Box<Prop>),
    Logic(Box<Prop>, Logic, Box<Prop>),
    If(Bool, Box<Prop>, Option<Box<Prop>>),
    /// A `case` on `d`, with the labels of each branch, and the default.
    Case(Vec<(Vec<u8>, Prop)>, Option<Box<Prop>>),
    /// `sync_accept_on` or `sync_reject_on`.
    Abort {
        accepts: bool,
        condition: Bool,
        inner: Box<Prop>,
    },
    /// `|->`, `|=>`, `#-#` or `#=#`.
    Suffix {
        first: Seq,
        for_all: bool,
        is_next: bool,
        then: Box<Prop>,
    },
    Next(usize, Box<Prop>),
    Always(Range, Box<Prop>),
    Eventually(Range, Box<Prop>),
    Until {
        holds: Box<Prop>,
        is_strong: bool,
        overlaps: bool,
        end: Box<Prop>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Logic {
    Implies,
    Iff,
    Or,
    And,
}

impl Display for Bool {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match *self {
            Bool::Constant(value) => write!(f, "1'b{}", u8::from(value)),
            Bool::Is(signal, value) => write!(f, "{}{}", if value { "" } else { "!" }, SIGNALS[signal]),
            Bool::Either(one, other) => write!(f, "({} || {})", SIGNALS[one], SIGNALS[other]),
            Bool::Both(one, other) => write!(f, "({} && {})", SIGNALS[one], SIGNALS[other]),
            Bool::Saved(name, equal) => {
                write!(f, "{} {} d", VARIABLES[name], if equal { "==" } else { "!=" })
            }
        }
    }
}

impl Display for Range {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match *self {
            Range(min, Some(max)) if min == max => write!(f, "{min}"),
            Range(min, Some(max)) => write!(f, "{min}:{max}"),
            Range(min, None) => write!(f, "{min}:$"),
        }
    }
}

/// Above every operator of IEEE 1800's table 16-3. A text has only the brackets that the table asks for.
const PRIMARY: u8 = 12;

fn bracketed((own, text): (u8, String), level: u8) -> String {
    if own < level { format!("({text})") } else { text }
}

impl Seq {
    pub fn at(&self, level: u8) -> String {
        bracketed(self.text(), level)
    }

    fn text(&self) -> (u8, String) {
        match self {
            Seq::Bool(condition) => (PRIMARY, condition.to_string()),
            Seq::Delay(first, range, second) => {
                let first = first.as_ref().map_or(String::new(), |first| first.at(10) + " ");
                let range = if range.1 == Some(range.0) { range.to_string() } else { format!("[{range}]") };
                (10, format!("{first}##{range} {}", second.at(11)))
            }
            Seq::Repeat(inner, range) => (11, format!("{}[*{range}]", inner.at(PRIMARY))),
            Seq::Goto(condition, range) => (11, format!("{condition}[->{range}]")),
            Seq::Scatter(condition, range) => (11, format!("{condition}[={range}]")),
            Seq::Throughout(condition, inner) => (9, format!("{condition} throughout {}", inner.at(9))),
            Seq::Pair(left, pairing, right) => {
                let (level, word) = match pairing {
                    Pairing::Or => (4, "or"),
                    Pairing::And => (5, "and"),
                    Pairing::Intersect => (7, "intersect"),
                    Pairing::Within => (8, "within"),
                };
                (level, format!("{} {word} {}", left.at(level), right.at(level + 1)))
            }
            Seq::FirstMatch(inner) => (11, format!("first_match({})", inner.at(0))),
            Seq::Clocked(clock, inner) => {
                (PRIMARY, format!("(@(posedge {}) {})", SIGNALS[*clock], inner.at(0)))
            }
            Seq::Assign(inner, name, value) => {
                let value = match value {
                    Value::Data => "d".into(),
                    Value::Next(other) => format!("{} + 2'd1", VARIABLES[*other]),
                };
                (PRIMARY, format!("({}, {} = {value})", inner.at(0), VARIABLES[*name]))
            }
        }
    }
}

impl Prop {
    fn at(&self, level: u8) -> String {
        bracketed(self.text(), level)
    }

    fn text(&self) -> (u8, String) {
        let window =
            |Range(min, max): Range| format!("[{min}:{}]", max.map_or("$".into(), |max| max.to_string()));
        match self {
            Prop::Seq("", seq) => seq.text(),
            Prop::Seq(word, seq) => (PRIMARY, format!("{word}({})", seq.at(0))),
            Prop::Not(inner) => (6, format!("not {}", inner.at(6))),
            Prop::Next(count, inner) => (6, format!("nexttime[{count}] {}", inner.at(6))),
            Prop::Logic(left, logic, right) => match logic {
                Logic::Implies => (2, format!("{} implies {}", left.at(3), right.at(2))),
                Logic::Iff => (3, format!("{} iff {}", left.at(4), right.at(3))),
                Logic::Or => (4, format!("{} or {}", left.at(4), right.at(5))),
                Logic::And => (5, format!("{} and {}", left.at(5), right.at(6))),
            },
            Prop::If(condition, then, None) => (0, format!("if ({condition}) {}", then.at(0))),
            Prop::If(condition, then, Some(other)) => {
                (0, format!("if ({condition}) {} else {}", then.at(1), other.at(0)))
            }
            Prop::Case(arms, default) => {
                let arm = |(labels, then): &(Vec<u8>, Prop)| {
                    format!("{}: {then}; ", Vec::from_iter(labels.iter().map(u8::to_string)).join(", "))
                };
                let default = default.as_ref().map_or(String::new(), |then| format!("default: {then}; "));
                (PRIMARY, format!("case (d) {default}{}endcase", String::from_iter(arms.iter().map(arm))))
            }
            Prop::Abort { accepts, condition, inner } => {
                (0, format!("sync_{}_on ({condition}) {inner}", if *accepts { "accept" } else { "reject" }))
            }
            Prop::Suffix { first, for_all, is_next, then } => {
                let arrow = [["#-#", "#=#"], ["|->", "|=>"]][usize::from(*for_all)][usize::from(*is_next)];
                (1, format!("{} {arrow} {}", first.at(2), then.at(1)))
            }
            Prop::Always(Range(0, None), inner) => (0, format!("always {}", inner.at(0))),
            Prop::Always(range, inner) => (0, format!("always {} {}", window(*range), inner.at(0))),
            Prop::Eventually(Range(0, None), inner) => (0, format!("s_eventually {}", inner.at(0))),
            Prop::Eventually(range, inner) => (0, format!("s_eventually {} {}", window(*range), inner.at(0))),
            Prop::Until { holds, is_strong, overlaps, end } => {
                let (strong, with) =
                    (if *is_strong { "s_" } else { "" }, if *overlaps { "_with" } else { "" });
                (2, format!("{} {strong}until{with} {}", holds.at(3), end.at(2)))
            }
        }
    }
}

impl Display for Prop {
    fn fmt(&self, f: &mut Formatter) -> Result {
        f.write_str(&self.at(0))
    }
}
