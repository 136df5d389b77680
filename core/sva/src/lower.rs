//! A tree to nodes of a model, with the language's rules for width and sign (IEEE 1800, table 11-21).

use cairn_model::symbols::Symbols;
use cairn_model::{BinaryOp, Bv, Model, NodeId, UnaryOp, semantics};

use crate::error::{Error, ErrorKind, Result, Span};
use crate::expr::{Expr, Form, Member, Select};
use crate::literal::{Literal, Size};
use crate::operand::{Circuit, Number, Operand, Step, checked_width};
use crate::operator::{Function, Infix, Prefix};
use crate::resolve::{Named, Resolver};
use crate::select::{Pick, Selection};
use crate::temporal::MAX_STATES;

/// These methods add nodes to the model, even when they fail, and change nothing else in it.
impl Expr {
    /// A bit-vector of the expression's self-determined width.
    pub fn value(&self, model: &mut Model, symbols: &Symbols) -> Result<NodeId, Error> {
        Ok(self.lower(model, symbols, None, &mut 0)?.0.node)
    }

    /// Like [`Expr::value`], but ordered as an unsigned number: a signed one has its top bit flipped.
    pub fn measure(&self, model: &mut Model, symbols: &Symbols) -> Result<NodeId, Error> {
        let (Number { node, signed }, _) = self.lower(model, symbols, None, &mut 0)?;
        if !signed {
            return Ok(node);
        }
        let width = model.width(node);
        let top = model.constant(Bv::from_big(width, num_bigint::BigUint::from(1u8) << (width - 1)));
        Ok(model.binary(BinaryOp::Xor, node, top))
    }

    /// A bit that is 1 when the expression's value is not zero.
    pub fn condition(&self, model: &mut Model, symbols: &Symbols) -> Result<NodeId, Error> {
        let value = self.value(model, symbols)?;
        Ok(model.unary(UnaryOp::RedOr, value))
    }

    /// The expression's value, and the signals that it names. With a `tick`, `$past` and the like may be used, and add
    /// states. The expressions of one property share their `work`.
    pub(crate) fn lower(
        &self,
        model: &mut Model,
        symbols: &Symbols,
        tick: Option<NodeId>,
        work: &mut u64,
    ) -> Result<(Number, Vec<NodeId>)> {
        let (circuit, names) = (Circuit { model, work: *work }, Resolver::new(symbols));
        let mut lowering = Lowering { circuit, names, around: Vec::new(), tick, named: Vec::new() };
        let number = match lowering.number(self) {
            // The signal whose type settles an enum member may stand anywhere, also after it.
            Err(_) if lowering.names.met_ambiguity => {
                lowering.note_types(self)?;
                lowering.number(self)
            }
            result => result,
        };
        *work = lowering.circuit.work;
        Ok((number?, lowering.named))
    }
}

struct Lowering<'m, 's> {
    circuit: Circuit<'m>,
    names: Resolver<'s>,
    /// The spans of the expressions being lowered, the innermost last.
    around: Vec<Span>,
    /// The clock tick that `$past` counts, where it may be used.
    tick: Option<NodeId>,
    named: Vec<NodeId>,
}

impl<'s> Lowering<'_, 's> {
    fn note_types(&mut self, root: &Expr) -> Result<()> {
        let (mut pending, mut types) = (vec![root], Vec::new());
        while let Some(expr) = pending.pop() {
            pending.extend(expr.form.children().into_iter().rev());
            let Form::Path(root, selects) = &*expr.form else { continue };
            self.names.met_ambiguity = false;
            match self.path(root, selects, &expr.span) {
                Ok(_) if self.names.has_several_scopes(root) => {}
                Ok(place) => types.push((place.ty, &expr.span)),
                Err(_) if self.names.met_ambiguity => {}
                // No type can mend it, and each unknown name costs a search through all the real ones.
                Err(error) => return Err(error),
            }
        }
        types.iter().for_each(|(ty, span)| self.names.note_type(ty, span));
        Ok(())
    }

    fn operand(&mut self, expr: &Expr) -> Result<Operand> {
        let span = &expr.span;
        self.circuit.charge(1, span)?;
        self.around.push(span.clone());
        let operand = match &*expr.form {
            Form::Literal(literal) => self.literal(literal, span),
            Form::Path(root, selects) => {
                self.path(root, selects, span).and_then(|place| self.circuit.value_of(&place, span))
            }
            Form::Select(whole, select) => self.select(whole, select, span),
            Form::Prefix(op, arg) => self.prefix(*op, arg),
            Form::Chain(first, rest) => self.chain(first, rest),
            Form::Conditional(condition, then, otherwise) => self.conditional(condition, then, otherwise),
            Form::Inside(arg, set) => self.inside(arg, set),
            Form::Concat { times, parts } => self
                .concat(times.as_ref(), parts, span)
                .and_then(|node| Ok(self.circuit.operand(node.ok_or_else(|| no_bits(span))?, false))),
            Form::Resize { width, arg } => self.resize(width, arg, span),
            Form::Cast(cast, arg) => self.operand(arg).and_then(|arg| self.circuit.cast(*cast, &arg, span)),
            Form::Call(function, arg) => self.call(*function, arg, span),
            Form::Sampled(function, args) => self.sampled(*function, args, span),
        };
        self.around.pop();
        operand
    }

    /// A self-determined operand.
    fn number(&mut self, expr: &Expr) -> Result<Number> {
        let operand = self.operand(expr)?;
        self.circuit.settle(&operand, &expr.span)
    }

    fn truth(&mut self, expr: &Expr) -> Result<NodeId> {
        let operand = self.operand(expr)?;
        self.circuit.truth(&operand, &expr.span)
    }

    fn constant(&mut self, expr: &Expr, what: &str) -> Result<i128> {
        let number = self.number(expr)?;
        let not_constant = || ErrorKind::IllTyped.at(&expr.span, format!("{what} must be constant"));
        self.circuit.integer(number).ok_or_else(not_constant)
    }

    fn literal(&mut self, literal: &Literal, span: &Span) -> Result<Operand> {
        if !literal.wild.is_zero() {
            let message = "values are two-valued: x, z and ? may stand only in a literal after `==?` or `!=?`, \
                or in the set of `inside`";
            return Err(ErrorKind::IllTyped.at(span, message));
        }
        Ok(self.known_digits(literal))
    }

    fn known_digits(&mut self, literal: &Literal) -> Operand {
        let node = self.circuit.model.constant(literal.value.clone());
        let step = if literal.size == Size::Fill { Step::Fill(node) } else { Step::Push(node) };
        Operand::new(literal.value.width(), literal.signed, step)
    }

    fn path(&mut self, root: &str, selects: &[Select], span: &Span) -> Result<Selection<'s>> {
        let mut picks = Vec::new();
        for select in selects {
            picks.push(self.pick(select)?);
        }
        let mut keys = vec![root.to_string()];
        for pick in &picks {
            let key = &keys[keys.len() - 1];
            keys.push(match *pick {
                Pick::Field(name) => format!("{key}.{name}"),
                Pick::Index(index, _) if let Some(index) = self.circuit.integer(index) => {
                    format!("{key}[{index}]")
                }
                _ => break,
            });
        }
        let (used, named) = self.names.resolve(&keys, span, &self.around)?;
        let (node, ty) = match named {
            Named::Signal(signal) => (*self.named.push_mut(signal.node), &signal.ty),
            Named::Constant(constant) => (self.circuit.model.constant(constant.value.clone()), &constant.ty),
        };
        let place = Selection::declared(self.circuit.model, node, ty);
        picks[used..].iter().try_fold(place, |place, pick| self.circuit.pick(place, pick, span))
    }

    fn pick<'e>(&mut self, select: &'e Select) -> Result<Pick<'e>> {
        Ok(match select {
            Select::Field(name) => Pick::Field(name),
            Select::Index(index) => Pick::Index(self.number(index)?, &index.span),
            Select::Part(first, part, second) => {
                let (start, extent) =
                    (self.number(first)?, self.constant(second, "the extent of a part-select")?);
                Pick::Part(start, *part, extent, first.span.start..second.span.end)
            }
        })
    }

    fn select(&mut self, whole: &Expr, select: &Select, span: &Span) -> Result<Operand> {
        let (whole, pick) = (self.number(whole)?, self.pick(select)?);
        let place = self.circuit.pick(Selection::vector(self.circuit.model, whole.node), &pick, span)?;
        self.circuit.value_of(&place, span)
    }

    fn prefix(&mut self, op: Prefix, arg: &Expr) -> Result<Operand> {
        let operand = self.operand(arg)?;
        let reduction = match op {
            Prefix::Plus => return Ok(operand),
            Prefix::Minus => return Ok(operand.then(Step::Negate)),
            Prefix::Invert => return Ok(operand.then(Step::Invert)),
            Prefix::And | Prefix::Nand => UnaryOp::RedAnd,
            Prefix::Or | Prefix::Nor | Prefix::Not => UnaryOp::RedOr,
            Prefix::Xor | Prefix::Xnor => UnaryOp::RedXor,
        };
        let value = self.circuit.settle(&operand, &arg.span)?;
        let bit = self.circuit.model.unary(reduction, value.node);
        Ok(self.bit(bit, matches!(op, Prefix::Nand | Prefix::Nor | Prefix::Xnor | Prefix::Not)))
    }

    fn bit(&mut self, bit: NodeId, inverted: bool) -> Operand {
        let bit = if inverted { self.circuit.model.not(bit) } else { bit };
        self.circuit.operand(bit, false)
    }

    fn chain(&mut self, first: &Expr, rest: &[(Infix, Expr)]) -> Result<Operand> {
        let mut left = self.operand(first)?;
        for (op, right) in rest {
            left = self.infix(left, *op, right, &(first.span.start..right.span.end))?;
        }
        Ok(left)
    }

    fn infix(&mut self, left: Operand, op: Infix, right: &Expr, span: &Span) -> Result<Operand> {
        use Infix::*;
        let step = match op {
            Add => Step::Apply(BinaryOp::Add),
            Sub => Step::Apply(BinaryOp::Sub),
            Mul => Step::Apply(BinaryOp::Mul),
            And => Step::Apply(BinaryOp::And),
            Or => Step::Apply(BinaryOp::Or),
            Xor | Xnor => Step::Apply(BinaryOp::Xor),
            Div => Step::Divide,
            Rem => Step::Remainder,
            Power => return Ok(left.then(Step::Power(self.number(right)?))),
            Shl | Ashl => return Ok(left.then(Step::Shift(BinaryOp::Shl, self.number(right)?.node))),
            Shr => return Ok(left.then(Step::Shift(BinaryOp::Lshr, self.number(right)?.node))),
            Ashr => return Ok(left.then(Step::Shift(BinaryOp::Ashr, self.number(right)?.node))),
            Both | Either | Implies | Equivalent => return self.logical(&left, op, right, span),
            WildEq | WildNe => {
                return self.matches(&left, right, span).map(|bit| self.bit(bit, op == WildNe));
            }
            Lt | Le | Gt | Ge | Eq | Ne | CaseEq | CaseNe => {
                return self.compare(&left, op, right, span).map(|bit| self.bit(bit, false));
            }
        };
        let result = left.with(self.operand(right)?, step);
        Ok(if op == Xnor { result.then(Step::Invert) } else { result })
    }

    fn logical(&mut self, left: &Operand, op: Infix, right: &Expr, span: &Span) -> Result<Operand> {
        let (left, right) = (self.circuit.truth(left, span)?, self.truth(right)?);
        let model = &mut *self.circuit.model;
        let bit = match op {
            Infix::Both => model.and(left, right),
            Infix::Either => model.or(left, right),
            Infix::Equivalent => model.equal(left, right),
            _ => {
                let unmet = model.not(left);
                model.or(unmet, right)
            }
        };
        Ok(self.bit(bit, false))
    }

    fn compare(&mut self, left: &Operand, op: Infix, right: &Expr, span: &Span) -> Result<NodeId> {
        use Infix::*;
        let right = self.operand(right)?;
        let context @ (_, signed) = left.common(&right);
        let (a, b) = (self.circuit.run(left, context, span)?, self.circuit.run(&right, context, span)?);
        let model = &mut *self.circuit.model;
        let less = if signed { BinaryOp::Slt } else { BinaryOp::Ult };
        let bit = match op {
            Lt | Ge => model.binary(less, a, b),
            Gt | Le => model.binary(less, b, a),
            _ => model.equal(a, b),
        };
        Ok(if matches!(op, Ge | Le | Ne | CaseNe) { model.not(bit) } else { bit })
    }

    /// Lowers `left ==? pattern`.
    fn matches(&mut self, left: &Operand, pattern: &Expr, span: &Span) -> Result<NodeId> {
        let literal = match &*pattern.form {
            Form::Literal(literal) if !literal.wild.is_zero() => literal,
            _ => return self.compare(left, Infix::Eq, pattern, span),
        };
        let digits = self.known_digits(literal);
        let context @ (width, signed) = left.common(&digits);
        let (value, digits) =
            (self.circuit.run(left, context, span)?, self.circuit.run(&digits, context, span)?);
        // A leading wildcard spreads as a sign does, and in a literal with no size it always spreads.
        let spreads = signed || literal.size != Size::Stated;
        let wild = semantics::extend(&literal.wild, width - literal.wild.width(), spreads);
        let model = &mut *self.circuit.model;
        let cared_for = model.constant(semantics::unary(UnaryOp::Not, &wild));
        let value = model.and(value, cared_for);
        Ok(model.equal(value, digits))
    }

    fn inside(&mut self, arg: &Expr, set: &[Member]) -> Result<Operand> {
        let value = self.operand(arg)?;
        let mut hits = Vec::new();
        for member in set {
            hits.push(match member {
                Member::Value(pattern) => self.matches(&value, pattern, &pattern.span)?,
                Member::Range(low, high) => {
                    let mut within = Vec::new();
                    for (op, bound) in [(Infix::Ge, low), (Infix::Le, high)] {
                        let Some(bound) = bound else { continue };
                        within.push(self.compare(&value, op, bound, &bound.span)?);
                    }
                    self.circuit.model.all(within)
                }
            });
        }
        let hit = self.circuit.model.any(hits);
        Ok(self.bit(hit, false))
    }

    fn conditional(&mut self, condition: &Expr, then: &Expr, otherwise: &Expr) -> Result<Operand> {
        let condition = self.truth(condition)?;
        Ok(self.operand(then)?.with(self.operand(otherwise)?, Step::Choose(condition)))
    }

    /// Lowers a concatenation. `None` is a replication by zero, which is allowed beside a part that has bits.
    fn concat(&mut self, times: Option<&Expr>, parts: &[Expr], span: &Span) -> Result<Option<NodeId>> {
        let times = times.map_or(Ok(1), |times| self.constant(times, "the count of a replication"))?;
        let mut whole: Option<NodeId> = None;
        for part in parts {
            let node = match &*part.form {
                Form::Literal(literal) if literal.size != Size::Stated => {
                    let message = "a literal in a concatenation needs a size";
                    return Err(ErrorKind::IllTyped.at(&part.span, message));
                }
                Form::Concat { times, parts } => self.concat(times.as_ref(), parts, &part.span)?,
                _ => Some(self.number(part)?.node),
            };
            whole = self.append(whole, node, span)?;
        }
        let once = whole.ok_or_else(|| no_bits(span))?;
        if times == 0 {
            return Ok(None);
        }
        checked_width(times * i128::from(self.circuit.model.width(once)), span)?;
        // By doubling, so that the nodes are few.
        for place in (0..times.ilog2()).rev() {
            whole = self.append(whole, whole, span)?;
            whole = self.append(whole, (times >> place & 1 == 1).then_some(once), span)?;
        }
        Ok(whole)
    }

    fn append(&mut self, high: Option<NodeId>, low: Option<NodeId>, span: &Span) -> Result<Option<NodeId>> {
        let (Some(high), Some(low)) = (high, low) else { return Ok(high.or(low)) };
        let width =
            checked_width((self.circuit.model.width(high) + self.circuit.model.width(low)).into(), span)?;
        self.circuit.charge(width.into(), span)?;
        Ok(Some(self.circuit.model.concat(high, low)))
    }

    fn resize(&mut self, width: &Expr, arg: &Expr, span: &Span) -> Result<Operand> {
        let width = checked_width(self.constant(width, "the size of a cast")?, &width.span)?;
        let arg = self.operand(arg)?;
        self.circuit.resize(&arg, width, arg.signed, span)
    }

    /// Lowers `$past` or another sampled-value function. Before the first tick, the past is zero.
    fn sampled(&mut self, function: Function, args: &[Expr], span: &Span) -> Result<Operand> {
        let tick = self.tick.ok_or_else(|| crate::lexer::temporal(function.text(), span))?;
        let Number { node: now, signed } = self.number(&args[0])?;
        let depth = args.get(1).map(|depth| self.number(depth)).transpose()?;
        let gate = args.get(2).map(|gate| self.truth(gate)).transpose()?;
        // A depth that is no good is refused below.
        let cycles = depth.and_then(|depth| self.circuit.integer(depth));
        let cycles = cycles.filter(|it| (64..MAX_STATES as i128).contains(it));
        self.circuit.charge(cycles.unwrap_or(64) as u64 * u64::from(self.circuit.model.width(now)), span)?;
        let model = &mut *self.circuit.model;
        let now =
            if matches!(function, Function::Rose | Function::Fell) { model.slice(now, 0, 0) } else { now };
        let (depth, zero) =
            (depth.map_or(model.number(1, 1), |depth| depth.node), model.number(model.width(now), 0));
        let tick = model.all([tick].into_iter().chain(gate));
        let (before, _) = crate::temporal::past(model, now, depth, tick, Some(zero))
            .map_err(|obstacle| ErrorKind::IllTyped.at(span, obstacle.to_string()))?;
        let bit = match function {
            Function::Past => return Ok(self.circuit.operand(before, signed)),
            Function::Rose => model.and_not(now, before),
            Function::Fell => model.and_not(before, now),
            _ => model.equal(now, before),
        };
        Ok(self.bit(bit, function == Function::Changed))
    }

    fn call(&mut self, function: Function, arg: &Expr, span: &Span) -> Result<Operand> {
        // A memory has a size, though it has no value.
        if let (Function::Bits, Form::Path(root, selects)) = (function, &*arg.form) {
            let bits = self.path(root, selects, &arg.span)?.ty.width();
            return match i32::try_from(bits) {
                Ok(_) => Ok(self.circuit.int(bits)),
                Err(_) => Err(ErrorKind::IllTyped.at(span, "this has more bits than an `int` can count")),
            };
        }
        let arg = self.operand(arg)?;
        self.circuit.call(function, &arg, span)
    }
}

fn no_bits(span: &Span) -> Error {
    ErrorKind::IllTyped.at(span, "a replication by zero may stand only beside a part that has bits")
}
