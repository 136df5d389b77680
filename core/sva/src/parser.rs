//! Tokens to a tree, by precedence climbing.

use crate::error::{Error, ErrorKind, Result, Span, clip};
use crate::expr::{Expr, Form, Member, Part, Select, too_deep};
use crate::lexer::{self, Token};
use crate::operator::{self, Cast, Function, Infix, Level, Prefix};
use crate::{MAX_DEPTH, MAX_LENGTH};

pub fn parse(text: &str) -> Result<Expr, Error> {
    let too_long =
        || ErrorKind::Malformed.at(&(0..text.len()), format!("longer than the limit of {MAX_LENGTH} bytes"));
    if text.len() > MAX_LENGTH {
        return Err(too_long());
    }
    let mut parser = Parser { text, tokens: lexer::tokens(text)?, next: 0, nesting: 0 };
    let expr = parser.expression()?;
    match (parser.peek(), &*expr.form) {
        // Whatever is accepted must be accepted again as printed.
        (Token::End, _) if expr.to_string().len() > MAX_LENGTH => Err(too_long()),
        (Token::End, _) => Ok(expr),
        (Token::Symbol(";"), Form::Chain(_, rest)) if rest[0].0 == Infix::Le => {
            let message = "this is a nonblocking assignment; to compare, leave out the `;`";
            Err(ErrorKind::Assumption.at(&expr.span, message))
        }
        _ => Err(parser.expected("an operator or the end")),
    }
}

struct Parser<'t> {
    text: &'t str,
    tokens: Vec<(Token<'t>, Span)>,
    next: usize,
    nesting: usize,
}

impl<'t> Parser<'t> {
    fn expression(&mut self) -> Result<Expr> {
        self.binding(operator::IMPLICATION)
    }

    /// An expression whose operators bind at least as tightly as `level`. All recursion passes here.
    fn binding(&mut self, level: Level) -> Result<Expr> {
        // A level of the tree takes at most two calls when printed: its own, and its parentheses'.
        if self.nesting == 2 * MAX_DEPTH {
            return Err(too_deep(self.span()));
        }
        self.nesting += 1;
        let mut left = self.operand()?;
        loop {
            left = match (self.symbol().and_then(Infix::from_text), self.peek()) {
                (Some(op), _) if op.level() >= level => {
                    self.next += 1;
                    left.join(op, self.binding(op.operand_levels().1)?)?
                }
                (_, Token::Symbol("?")) if operator::CONDITIONAL >= level => self.conditional(left)?,
                (_, Token::Word("inside")) if operator::RELATIONAL >= level => self.inside(left)?,
                _ => break,
            };
        }
        self.nesting -= 1;
        Ok(left)
    }

    fn conditional(&mut self, condition: Expr) -> Result<Expr> {
        self.next += 1;
        let then = self.expression()?;
        self.expect(":")?;
        let otherwise = self.binding(operator::CONDITIONAL)?;
        self.finish(condition.span.start, Form::Conditional(condition, then, otherwise))
    }

    fn inside(&mut self, arg: Expr) -> Result<Expr> {
        self.next += 1;
        self.expect("{")?;
        let mut set = vec![self.member()?];
        while self.eat(",") {
            set.push(self.member()?);
        }
        self.expect("}")?;
        self.finish(arg.span.start, Form::Inside(arg, set))
    }

    fn member(&mut self) -> Result<Member> {
        if !self.eat("[") {
            return self.expression().map(Member::Value);
        }
        let low = self.bound(":")?;
        Ok(Member::Range(low, self.bound("]")?))
    }

    fn bound(&mut self, close: &str) -> Result<Option<Expr>> {
        let bound = if self.eat("$") { None } else { Some(self.expression()?) };
        self.expect(close).map(|()| bound)
    }

    fn operand(&mut self) -> Result<Expr> {
        let start = self.span().start;
        if let Some(op) = self.symbol().and_then(Prefix::from_text) {
            self.next += 1;
            let arg = self.binding(operator::PREFIX)?;
            return self.finish(start, Form::Prefix(op, arg));
        }
        let primary = self.primary(start)?;
        if !self.eat("'") {
            return Ok(primary);
        }
        let arg = self.parenthesised()?;
        self.finish(start, Form::Resize { width: primary, arg })
    }

    fn primary(&mut self, start: usize) -> Result<Expr> {
        let form = match *self.peek() {
            Token::Symbol("(") => return self.parenthesised(),
            Token::Symbol("{") => return self.concatenation(start),
            Token::Literal(ref literal) => {
                let form = Form::Literal((**literal).clone());
                self.next += 1;
                form
            }
            Token::Function(function) if function.is_sampled() => {
                self.next += 1;
                self.expect("(")?;
                let mut args = vec![self.expression()?];
                while function == Function::Past && args.len() < 3 && self.eat(",") {
                    let is_left_out = args.len() == 1 && self.symbol() == Some(",");
                    args.push(if is_left_out { self.one()? } else { self.expression()? });
                }
                self.expect(")")?;
                Form::Sampled(function, args)
            }
            Token::Function(function) => {
                self.next += 1;
                Form::Call(function, self.parenthesised()?)
            }
            Token::Word(word) => match Cast::from_text(word) {
                Some(cast) if self.tokens[self.next + 1].0 == Token::Symbol("'") => {
                    self.next += 2;
                    Form::Cast(cast, self.parenthesised()?)
                }
                _ => self.path()?,
            },
            Token::Escaped(_) => self.path()?,
            _ => return Err(self.expected("an expression")),
        };
        self.finish(start, form)
    }

    /// The depth that `$past(a, , gate)` leaves out.
    fn one(&self) -> Result<Expr> {
        Expr::new(Form::Literal(crate::literal::scan("1").0.expect("a literal")), self.span().clone())
    }

    fn parenthesised(&mut self) -> Result<Expr> {
        let start = self.span().start;
        self.expect("(")?;
        let mut inner = self.expression()?;
        self.expect(")")?;
        inner.span = self.since(start);
        Ok(inner)
    }

    fn concatenation(&mut self, start: usize) -> Result<Expr> {
        self.next += 1;
        let first = self.expression()?;
        let (times, mut parts) =
            if self.eat("{") { (Some(first), vec![self.expression()?]) } else { (None, vec![first]) };
        while self.eat(",") {
            parts.push(self.expression()?);
        }
        if times.is_some() {
            self.expect("}")?;
        }
        self.expect("}")?;
        let whole = self.finish(start, Form::Concat { times, parts })?;
        if !self.eat("[") {
            return Ok(whole);
        }
        let select = self.brackets()?;
        self.finish(start, Form::Select(whole, select))
    }

    fn path(&mut self) -> Result<Form> {
        let mut root = self.name()?;
        while self.eat("::") {
            root += "::";
            root += &self.name()?;
        }
        let mut selects = Vec::new();
        // Nothing can be selected from a part-select.
        while !matches!(selects.last(), Some(Select::Part(..))) {
            if self.eat(".") {
                selects.push(Select::Field(self.name()?));
            } else if self.eat("[") {
                selects.push(self.brackets()?);
            } else {
                break;
            }
            if selects.len() > MAX_DEPTH {
                return Err(too_deep(self.span()));
            }
        }
        Ok(Form::Path(root, selects))
    }

    fn name(&mut self) -> Result<String> {
        let name = match self.peek() {
            Token::Word(word) => word.to_string(),
            Token::Escaped(name) => name.clone(),
            _ => return Err(self.expected("a name")),
        };
        self.next += 1;
        Ok(name)
    }

    /// Parses the select that follows a `[`.
    fn brackets(&mut self) -> Result<Select> {
        let first = self.expression()?;
        let part = match self.symbol() {
            Some(":") => Part::Between,
            Some("+:") => Part::Up,
            Some("-:") => Part::Down,
            _ => return self.expect("]").map(|()| Select::Index(first)),
        };
        self.next += 1;
        let second = self.expression()?;
        self.expect("]").map(|()| Select::Part(first, part, second))
    }

    fn finish(&self, start: usize, form: Form) -> Result<Expr> {
        Expr::new(form, self.since(start))
    }

    fn since(&self, start: usize) -> Span {
        start..self.tokens[self.next - 1].1.end
    }

    fn peek(&self) -> &Token<'t> {
        &self.tokens[self.next].0
    }

    fn span(&self) -> &Span {
        &self.tokens[self.next].1
    }

    fn symbol(&self) -> Option<&'t str> {
        match self.peek() {
            Token::Symbol(symbol) => Some(symbol),
            _ => None,
        }
    }

    fn eat(&mut self, symbol: &str) -> bool {
        let found = self.symbol() == Some(symbol);
        self.next += usize::from(found);
        found
    }

    fn expect(&mut self, symbol: &str) -> Result<()> {
        if self.eat(symbol) { Ok(()) } else { Err(self.expected(&format!("`{symbol}`"))) }
    }

    #[cold]
    fn expected(&self, what: &str) -> Error {
        let found = match self.peek() {
            Token::End => "the end".to_string(),
            _ => format!("`{}`", clip(&self.text[self.span().clone()])),
        };
        ErrorKind::Malformed.at(self.span(), format!("expected {what}, found {found}"))
    }
}
