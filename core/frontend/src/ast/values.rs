//! Reads constants as slang prints them, such as `-8'sd3` or `'{4,5}`.

use cairn_model::symbols::Type;
use cairn_model::{BinaryOp, Bv, MAX_WIDTH, semantics};

/// Parses a constant of type `ty`, or returns `None` for one that has an `x` or `z` or is not made of bits.
pub fn parse(text: &str, ty: &Type) -> Option<Bv> {
    let width = u32::try_from(ty.width()).ok().filter(|width| (1..=MAX_WIDTH).contains(width))?;
    // Each number states its width, and the first is the most significant.
    let mut bits = Vec::new();
    for part in text.rsplit(',') {
        bits.extend(number(part.trim_start_matches(['\'', '{']).trim_end_matches('}'))?.bits());
    }
    (bits.len() == width as usize).then(|| Bv::from_bits(bits.into_iter()))
}

fn number(text: &str) -> Option<Bv> {
    let magnitude = text.strip_prefix('-').unwrap_or(text);
    let value = match magnitude.split_once('\'') {
        None => Bv::parse(32, magnitude, 10)?,
        Some((width, digits)) => {
            let width = width.parse().ok().filter(|width| (1..=MAX_WIDTH).contains(width))?;
            based(width, digits.trim_start_matches('s'))?
        }
    };
    let zero = Bv::zero(value.width());
    Some(if magnitude == text { value } else { semantics::binary(BinaryOp::Sub, &zero, &value) })
}

/// Parses a base and its digits, such as `hff`, if they fit in `width` bits.
pub fn based(width: u32, text: &str) -> Option<Bv> {
    let mut radixes = [('b', 2), ('o', 8), ('d', 10), ('h', 16)].into_iter();
    radixes.find_map(|(base, radix)| Bv::parse(width, text.strip_prefix(base)?, radix))
}
