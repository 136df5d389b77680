//! The syntax tree. It is never deeper than [`MAX_DEPTH`], so a walk over it may recurse.

use crate::MAX_DEPTH;
use crate::error::{Error, ErrorKind, Result, Span};
use crate::literal::Literal;
use crate::operator::{self, Cast, Function, Infix, Level, Prefix};

/// An expression whose names are not resolved yet. It prints as one line of canonical
/// SystemVerilog. Equality ignores layout, comments and needless parentheses.
#[derive(Clone, Debug)]
pub struct Expr {
    pub(crate) form: Box<Form>,
    pub(crate) span: Span,
    depth: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    Literal(Literal),
    /// A name with its selects. Only the design can tell where the hierarchical name ends and the selects begin.
    Path(String, Vec<Select>),
    /// A select from a concatenation.
    Select(Expr, Select),
    Prefix(Prefix, Expr),
    /// Operators of one level, applied from the left. Flat, so that a long one is not deep.
    Chain(Expr, Vec<(Infix, Expr)>),
    Conditional(Expr, Expr, Expr),
    Inside(Expr, Vec<Member>),
    Concat {
        times: Option<Expr>,
        parts: Vec<Expr>,
    },
    Resize {
        width: Expr,
        arg: Expr,
    },
    Cast(Cast, Expr),
    Call(Function, Expr),
    /// A function that looks back, with its value and for `$past` perhaps a depth and a gate.
    Sampled(Function, Vec<Expr>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Select {
    Field(String),
    Index(Expr),
    Part(Expr, Part, Expr),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    /// `[left:right]`
    Between,
    /// `[start +: count]`
    Up,
    /// `[start -: count]`
    Down,
}

/// A member of the set after `inside`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Member {
    Value(Expr),
    /// A range, in which `None` is the open end `$`.
    Range(Option<Expr>, Option<Expr>),
}

impl PartialEq for Expr {
    fn eq(&self, other: &Expr) -> bool {
        self.form == other.form
    }
}

impl Eq for Expr {}

impl Expr {
    pub(crate) fn new(form: Form, span: Span) -> Result<Expr> {
        let depth = 1 + form.children().iter().map(|child| child.depth).max().unwrap_or(0);
        Expr { form: Box::new(form), span, depth }.within_depth()
    }

    /// `self op right`, which lengthens `self` if that is a chain of the same level.
    pub(crate) fn join(mut self, op: Infix, right: Expr) -> Result<Expr> {
        let span = self.span.start..right.span.end;
        let same_level = self.level() == op.level() && op.level() != operator::IMPLICATION;
        match &mut *self.form {
            Form::Chain(_, rest) if same_level => {
                let depth = self.depth.max(right.depth + 1);
                rest.push((op, right));
                Expr { form: self.form, span, depth }.within_depth()
            }
            _ => Expr::new(Form::Chain(self, vec![(op, right)]), span),
        }
    }

    pub(crate) fn is_sampled(&self) -> bool {
        matches!(*self.form, Form::Sampled(..)) || self.form.children().into_iter().any(Expr::is_sampled)
    }

    pub(crate) fn level(&self) -> Level {
        match &*self.form {
            Form::Chain(_, rest) => rest[0].0.level(),
            Form::Conditional(..) => operator::CONDITIONAL,
            Form::Inside(..) => operator::RELATIONAL,
            Form::Prefix(..) => operator::PREFIX,
            _ => operator::PRIMARY,
        }
    }

    fn within_depth(self) -> Result<Expr> {
        if self.depth > MAX_DEPTH { Err(too_deep(&self.span)) } else { Ok(self) }
    }
}

pub(crate) fn too_deep(span: &Span) -> Error {
    ErrorKind::Malformed.at(span, format!("nested deeper than the limit of {MAX_DEPTH} levels"))
}

impl Form {
    pub fn children(&self) -> Vec<&Expr> {
        match self {
            Form::Literal(_) => Vec::new(),
            Form::Path(_, selects) => selects.iter().flat_map(Select::children).collect(),
            Form::Select(whole, select) => [whole].into_iter().chain(select.children()).collect(),
            Form::Prefix(_, arg) | Form::Cast(_, arg) | Form::Call(_, arg) => vec![arg],
            Form::Chain(first, rest) => [first].into_iter().chain(rest.iter().map(|(_, e)| e)).collect(),
            Form::Conditional(condition, then, otherwise) => vec![condition, then, otherwise],
            Form::Inside(arg, set) => {
                [arg].into_iter().chain(set.iter().flat_map(Member::children)).collect()
            }
            Form::Concat { times, parts } => times.iter().chain(parts).collect(),
            Form::Resize { width, arg } => vec![width, arg],
            Form::Sampled(_, args) => args.iter().collect(),
        }
    }
}

impl Select {
    fn children(&self) -> Vec<&Expr> {
        match self {
            Select::Field(_) => Vec::new(),
            Select::Index(index) => vec![index],
            Select::Part(first, _, second) => vec![first, second],
        }
    }
}

impl Member {
    fn children(&self) -> Vec<&Expr> {
        match self {
            Member::Value(value) => vec![value],
            Member::Range(low, high) => low.iter().chain(high).collect(),
        }
    }
}
