//! A tree as one line of SystemVerilog, with the parentheses that it needs and no others.

use std::fmt::{Display, Formatter, Result};

use crate::expr::{Expr, Form, Member, Part, Select};
use crate::identifier;
use crate::operator::{self, Level};

/// An expression in a place that needs at least this level.
struct At<'e>(Level, &'e Expr);

impl Display for At<'_> {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let At(level, expr) = *self;
        if expr.level() < level { write!(f, "({expr})") } else { expr.fmt(f) }
    }
}

struct Commas<'e, T>(&'e [T]);

impl<T: Display> Display for Commas<'_, T> {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let mut items = self.0.iter().enumerate();
        items.try_for_each(|(i, item)| write!(f, "{}{item}", if i > 0 { ", " } else { "" }))
    }
}

impl Display for Expr {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match &*self.form {
            Form::Literal(literal) => f.write_str(&literal.text),
            Form::Path(root, selects) => {
                f.write_str(&identifier::root(root))?;
                selects.iter().try_for_each(|select| select.fmt(f))
            }
            Form::Select(whole, select) => write!(f, "{whole}{select}"),
            // Two prefixes side by side could read as one, as in `~&a` and `--a`.
            Form::Prefix(op, arg) => write!(f, "{}{}", op.text(), At(operator::PRIMARY, arg)),
            Form::Chain(first, rest) => {
                let (left, right) = rest[0].0.operand_levels();
                At(left, first).fmt(f)?;
                rest.iter().try_for_each(|(op, operand)| write!(f, " {} {}", op.text(), At(right, operand)))
            }
            Form::Conditional(condition, then, otherwise) => {
                let level = operator::CONDITIONAL;
                write!(f, "{} ? {} : {}", At(level + 1, condition), At(level, then), At(level, otherwise))
            }
            Form::Inside(arg, set) => {
                write!(f, "{} inside {{{}}}", At(operator::RELATIONAL, arg), Commas(set))
            }
            Form::Concat { times: None, parts } => write!(f, "{{{}}}", Commas(parts)),
            Form::Concat { times: Some(times), parts } => {
                write!(f, "{{{}{{{}}}}}", At(operator::PRIMARY, times), Commas(parts))
            }
            Form::Resize { width, arg } => match *width.form {
                Form::Literal(_) | Form::Path(..) | Form::Call(..) => write!(f, "{width}'({arg})"),
                _ => write!(f, "({width})'({arg})"),
            },
            Form::Cast(cast, arg) => write!(f, "{}'({arg})", cast.text()),
            Form::Call(function, arg) => write!(f, "{}({arg})", function.text()),
            Form::Sampled(function, args) => write!(f, "{}({})", function.text(), Commas(args)),
        }
    }
}

impl Display for Select {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Select::Field(name) => write!(f, ".{}", identifier::member(name)),
            Select::Index(index) => write!(f, "[{index}]"),
            Select::Part(left, Part::Between, right) => write!(f, "[{left}:{right}]"),
            Select::Part(start, Part::Up, count) => write!(f, "[{start} +: {count}]"),
            Select::Part(start, Part::Down, count) => write!(f, "[{start} -: {count}]"),
        }
    }
}

impl Display for Member {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let bound = |bound: &Option<Expr>| bound.as_ref().map_or("$".to_string(), Expr::to_string);
        match self {
            Member::Value(value) => value.fmt(f),
            Member::Range(low, high) => write!(f, "[{}:{}]", bound(low), bound(high)),
        }
    }
}
