//! Fields, elements, parts and memory words (IEEE 1800, 7.4 and 11.5).

use std::borrow::Cow;

use cairn_model::symbols::{Range, Type};
use cairn_model::{BinaryOp, Bv, MAX_WIDTH, Model, NodeId, Sort};

use crate::error::{Error, ErrorKind, Result, Span, clip};
use crate::expr::Part;
use crate::operand::{Circuit, Number, Operand, checked_width};
use crate::suggest::nearest;

/// A select whose expressions are lowered.
pub(crate) enum Pick<'e> {
    Field(&'e str),
    Index(Number, &'e Span),
    /// A part-select, whose second expression is always constant.
    Part(Number, Part, i128, Span),
}

/// Something with a declared type, from which more can be selected.
pub(crate) struct Selection<'s> {
    node: NodeId,
    pub ty: Cow<'s, Type>,
    /// The row selected so far, and whether it exists, in a memory with several dimensions.
    row: Option<(NodeId, NodeId)>,
}

impl<'s> Selection<'s> {
    pub fn declared(model: &Model, node: NodeId, ty: &'s Type) -> Self {
        let fits = model.sort(node).is_array() || ty.width() == u64::from(model.width(node));
        if fits { Self { node, ty: Cow::Borrowed(ty), row: None } } else { Self::vector(model, node) }
    }

    pub fn vector(model: &Model, node: NodeId) -> Self {
        Self { node, ty: Cow::Owned(Type::unsigned(model.width(node))), row: None }
    }
}

impl Circuit<'_> {
    pub fn value_of(&self, place: &Selection, span: &Span) -> Result<Operand> {
        if self.model.sort(place.node).is_array() || matches!(*place.ty, Type::Array { packed: false, .. }) {
            return Err(whole_memory(span));
        }
        Ok(self.operand(place.node, place.ty.is_signed()))
    }

    /// Applies one select. `span` is that of the whole path.
    pub fn pick<'s>(&mut self, place: Selection<'s>, pick: &Pick, span: &Span) -> Result<Selection<'s>> {
        let declared = match place.ty {
            Cow::Borrowed(ty) => Some(ty),
            Cow::Owned(_) => None,
        };
        let element = match declared {
            Some(Type::Array { element, .. }) => Some(&**element),
            _ => None,
        };
        let range = match *place.ty {
            Type::Vector { range, .. } | Type::Enum { range, .. } | Type::Array { range, .. } => range,
            Type::Struct { width, .. } => Range { left: i64::from(width) - 1, right: 0 },
        };
        match (pick, self.model.sort(place.node)) {
            (&Pick::Index(index, at), Sort::Array { index: width, .. }) => {
                let element = element.ok_or_else(|| whole_memory(span))?;
                self.word(&place, width, (range, element), index, at)
            }
            (_, Sort::Array { .. }) => Err(whole_memory(span)),
            (Pick::Field(name), _) => self.field(place.node, declared, name, span),
            (&Pick::Index(index, at), _) => {
                let node = self.elements(place.node, range, (index, 0), 1, at)?;
                let vector = Selection::vector(self.model, node);
                Ok(element.map_or(vector, |ty| Selection::declared(self.model, node, ty)))
            }
            (&Pick::Part(first, part, second, ref at), _) => {
                self.value_of(&place, span)?;
                let node = self.part(place.node, range, (first, part, second), at)?;
                Ok(Selection::vector(self.model, node))
            }
        }
    }

    fn field<'s>(
        &mut self,
        node: NodeId,
        ty: Option<&'s Type>,
        name: &str,
        span: &Span,
    ) -> Result<Selection<'s>> {
        let Some(Type::Struct { fields, .. }) = ty else {
            let message = format!("only a struct has a field such as `{}`", clip(name));
            return Err(ErrorKind::IllTyped.at(span, message));
        };
        let width = self.model.width(node);
        let found = fields.iter().find(|field| field.name == name).and_then(|field| {
            let high = field.offset.checked_add(u32::try_from(field.ty.width()).ok()?.checked_sub(1)?)?;
            (high < width).then_some((field, high))
        });
        let Some((field, high)) = found else {
            let names = || fields.iter().map(|field| field.name.as_str());
            let hint = match nearest(name, names()) {
                Some(real) => format!("did you mean `{real}`?"),
                None => format!("it has {}", clip(&names().collect::<Vec<_>>().join(", "))),
            };
            let message = format!("the struct has no field `{}`; {hint}", clip(name));
            return Err(ErrorKind::Unresolved.at(span, message));
        };
        let node = self.model.slice(node, high, field.offset);
        Ok(Selection::declared(self.model, node, &field.ty))
    }

    fn part(
        &mut self,
        node: NodeId,
        range: Range,
        select: (Number, Part, i128),
        span: &Span,
    ) -> Result<NodeId> {
        let (first, part, second) = select;
        let descending = range.left >= range.right;
        let (upwards, count) = match (part, self.integer(first)) {
            (Part::Between, None) => {
                let message = "the bounds of a part-select must be constant; write `[start +: width]`";
                return Err(ErrorKind::IllTyped.at(span, message));
            }
            (Part::Between, Some(left)) if left != second && (left > second) != descending => {
                let message = format!("[{left}:{second}] runs against the declared {}", show(range));
                return Err(ErrorKind::IllTyped.at(span, message));
            }
            (Part::Between, Some(left)) => (!descending, (left - second).abs() + 1),
            _ => (part == Part::Up, second),
        };
        let count = checked_width(count, span)?;
        let last = i128::from(count) - 1;
        let to_least = match (upwards, descending) {
            (true, false) => last,
            (false, true) => -last,
            _ => 0,
        };
        self.elements(node, range, (first, to_least), count, span)
    }

    /// `count` elements of a bit-vector, the least significant of which has the index `index + plus`.
    fn elements(
        &mut self,
        node: NodeId,
        range: Range,
        (index, plus): (Number, i128),
        count: u32,
        span: &Span,
    ) -> Result<NodeId> {
        let whole = self.model.width(node);
        let size = (u64::from(whole) / range.count()) as u32;
        let ascending = range.left < range.right;
        let origin = i128::from(range.right) - plus;
        if let Some(value) = self.integer(index) {
            let place = if ascending { origin - value } else { value - origin };
            if place < 0 || place + i128::from(count) > range.count().into() {
                return Err(out_of_range(range, span));
            }
            let low = place as u32 * size;
            return Ok(self.model.slice(node, low + count * size - 1, low));
        }
        // A part may hang over the low end. Zeros below the vector give it something to read there.
        let overhang = if index.signed || ascending || origin > 0 { count - 1 } else { 0 };
        let width = u64::from(count) * u64::from(size);
        let padded_width = u64::from(whole) + u64::from(overhang) * u64::from(size);
        if padded_width.max(width) > MAX_WIDTH.into() {
            return Err(ErrorKind::IllTyped.at(span, format!("wider than the limit of {MAX_WIDTH} bits")));
        }
        self.charge(padded_width, span)?;
        let mut padded = node;
        if overhang > 0 {
            let zeros = self.model.number(overhang * size, 0);
            padded = self.model.concat(node, zeros);
        }
        let origin = origin + if ascending { i128::from(overhang) } else { -i128::from(overhang) };
        let (place, exists) = self.distance(index, origin, ascending, range.count() + u64::from(overhang));
        let place = self.model.resize(place, padded_width.ilog2() + 1, false);
        let low = self.scale(place, size.into());
        let shifted = self.shift(BinaryOp::Lshr, padded, low);
        let value = self.model.resize(shifted, width as u32, false);
        Ok(self.or_zero(exists, value))
    }

    /// Indexes one dimension of a memory whose address has `width` bits.
    fn word<'s>(
        &mut self,
        memory: &Selection,
        width: u32,
        (range, element): (Range, &'s Type),
        index: Number,
        span: &Span,
    ) -> Result<Selection<'s>> {
        let (place, mut exists) = self.distance(index, range.low().into(), false, range.count());
        if self.model.as_const(exists).is_some_and(|exists| exists.is_zero()) {
            return Err(out_of_range(range, span));
        }
        let mut address = self.model.resize(place, width, false);
        if let Some((row, row_exists)) = memory.row {
            let first = self.scale(row, range.count());
            address = self.model.binary(BinaryOp::Add, first, address);
            exists = self.model.and(row_exists, exists);
        }
        if element.width() > self.model.width(memory.node).into() {
            let row = Some((address, exists));
            return Ok(Selection { node: memory.node, ty: Cow::Borrowed(element), row });
        }
        let word = self.model.read(memory.node, address);
        let word = self.or_zero(exists, word);
        Ok(Selection::declared(self.model, word, element))
    }

    /// `index - origin`, or the reverse, and whether that is in `0..count`.
    fn distance(&mut self, index: Number, origin: i128, reverse: bool, count: u64) -> (NodeId, NodeId) {
        let mut distance = index.node;
        if index.signed || reverse || origin != 0 {
            // Wide enough that a negative distance, read as unsigned, is at least `count`.
            let reach = (origin.unsigned_abs() + u128::from(count)).ilog2() + 1;
            let width = self.model.width(index.node).max(reach) + 2;
            let index = self.model.resize(index.node, width, index.signed);
            let magnitude = self.model.constant(Bv::from_big(width, origin.unsigned_abs().into()));
            let origin = if origin < 0 { self.model.negate(magnitude) } else { magnitude };
            let (from, to) = if reverse { (index, origin) } else { (origin, index) };
            distance = self.model.binary(BinaryOp::Sub, to, from);
        }
        let width = self.model.width(distance);
        if width <= count.ilog2() {
            return (distance, self.model.boolean(true));
        }
        let count = self.model.number(width, count);
        (distance, self.model.binary(BinaryOp::Ult, distance, count))
    }

    fn scale(&mut self, node: NodeId, factor: u64) -> NodeId {
        let (op, by) = match factor.is_power_of_two() {
            true => (BinaryOp::Shl, factor.ilog2().into()),
            false => (BinaryOp::Mul, factor),
        };
        let by = self.model.number(self.model.width(node), by);
        self.model.binary(op, node, by)
    }
}

fn show(range: Range) -> String {
    format!("[{}:{}]", range.left, range.right)
}

fn out_of_range(range: Range, span: &Span) -> Error {
    ErrorKind::IllTyped.at(span, format!("this select is outside the declared range {}", show(range)))
}

fn whole_memory(span: &Span) -> Error {
    ErrorKind::IllTyped.at(span, "a memory or unpacked array has no value as a whole; select one word of it")
}
