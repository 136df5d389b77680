//! Reads types as slang prints them, such as `logic signed[7:0]$[0:3]`.

use std::collections::{HashMap, HashSet};

use cairn_model::symbols::{Field, Range, Type};

/// The named types seen so far. slang prints one as its address and its name.
#[derive(Default)]
pub struct Types {
    by_address: HashMap<u64, Type>,
    /// Type parameters by `module.name`, since the dump does not give their addresses.
    parameters: HashMap<String, Type>,
    two_state: HashSet<u64>,
}

impl Types {
    /// Records a named type. `text` is the type that it is made of.
    pub fn define(&mut self, address: u64, ty: Type, text: &str) {
        self.by_address.insert(address, ty);
        self.two_state.extend(self.is_two_state(text).then_some(address));
    }

    /// Whether no bit of a type can be `x`. In doubt it says no.
    pub fn is_two_state(&self, text: &str) -> bool {
        let parts = text.split(|c: char| !c.is_alphanumeric() && c != '_').filter_map(|word| match word {
            "bit" | "byte" | "shortint" | "int" | "longint" => Some(true),
            "logic" | "reg" | "integer" | "time" => Some(false),
            _ => {
                let address = word.parse().ok()?;
                self.by_address.contains_key(&address).then(|| self.two_state.contains(&address))
            }
        });
        parts.min() == Some(true)
    }

    pub fn define_parameter(&mut self, name: String, ty: Option<Type>) {
        match ty {
            Some(ty) => self.parameters.insert(name, ty),
            None => self.parameters.remove(&name),
        };
    }

    /// Parses a type, or returns `None` for one that is not made of bits, such as `real` or a queue.
    pub fn parse(&self, text: &str) -> Option<Type> {
        let mut reader = Reader { types: self, rest: text };
        reader.whole().filter(|_| reader.rest.is_empty())
    }
}

struct Reader<'t> {
    types: &'t Types,
    rest: &'t str,
}

impl<'t> Reader<'t> {
    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    /// Reads a name, up to a space or a dimension. The index of a generate block is part of a name.
    fn name(&mut self) -> &'t str {
        let ends = |rest: &str| {
            let bracket = rest.strip_prefix('$').unwrap_or(rest).strip_prefix('[');
            let inside = bracket.and_then(|rest| rest.split_once(']'));
            rest.starts_with([' ', '{']) || inside.is_some_and(|(_, after)| !after.starts_with('.'))
        };
        let end = self.rest.char_indices().map(|(at, _)| at).find(|at| ends(&self.rest[*at..]));
        let name;
        (name, self.rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        name
    }

    fn dimensions(&mut self) -> Option<Vec<Range>> {
        let mut ranges = Vec::new();
        while self.eat("[") {
            let inside;
            (inside, self.rest) = self.rest.split_once(']')?;
            let (left, right) = inside.split_once(':')?;
            ranges.push(Range { left: left.parse().ok()?, right: right.parse().ok()? });
        }
        Some(ranges)
    }

    fn whole(&mut self) -> Option<Type> {
        let (mut ty, is_scalar) = self.element()?;
        let mut packed = self.dimensions()?;
        if is_scalar && let Some(range) = packed.pop() {
            ty = Type::Vector { range, signed: ty.is_signed() };
        }
        for range in packed.into_iter().rev() {
            // slang prints a signed array and an array of a signed type alike.
            let signed = ty.is_signed() && matches!(ty, Type::Vector { .. });
            ty = Type::Array { range, element: Box::new(ty), packed: true, signed };
        }
        if self.eat("$") {
            for range in self.dimensions()?.into_iter().rev() {
                ty = Type::Array { range, element: Box::new(ty), packed: false, signed: false };
            }
        }
        Some(ty)
    }

    /// Reads the type that comes before the dimensions, and says whether it is a single bit.
    fn element(&mut self) -> Option<(Type, bool)> {
        let word = self.name();
        let (width, signed) = match word {
            "logic" | "bit" | "reg" => (1, false),
            "byte" => (8, true),
            "shortint" => (16, true),
            "int" | "integer" => (32, true),
            "longint" => (64, true),
            "time" => (64, false),
            "struct" | "union" => return Some((self.members(word == "union")?, false)),
            _ => {
                let address = word.parse().ok().filter(|_| self.eat(" "))?;
                let name = self.name();
                let ty = self.types.by_address.get(&address).or(self.types.parameters.get(name))?;
                return Some((ty.clone(), false));
            }
        };
        let signed = self.keyword(" signed") || (!self.keyword(" unsigned") && signed);
        Some((Type::Vector { range: Range { left: width - 1, right: 0 }, signed }, width == 1))
    }

    /// Takes a keyword if it comes next. Unlike `eat`, this leaves a field whose name only starts with the word.
    fn keyword(&mut self, word: &str) -> bool {
        let after = self.rest.strip_prefix(word);
        after.is_some_and(|after| {
            after.is_empty() || after.starts_with([' ', '[', '{']) || after.starts_with("$[")
        }) && self.eat(word)
    }

    fn members(&mut self, overlaid: bool) -> Option<Type> {
        self.keyword(" packed");
        let signed = self.keyword(" signed");
        self.eat("{").then_some(())?;
        let mut fields = Vec::new();
        while !self.eat("}") {
            let ty = self.whole()?;
            let name;
            (name, self.rest) = self.rest.split_once(';')?;
            fields.push(Field { name: name.trim().into(), offset: 0, ty });
        }
        self.name();
        let mut width = 0u32;
        for field in fields.iter_mut().rev() {
            field.offset = if overlaid { 0 } else { width };
            width = width.max(field.offset.checked_add(field.ty.width().try_into().ok()?)?);
        }
        Some(Type::Struct { width, signed, fields })
    }
}
