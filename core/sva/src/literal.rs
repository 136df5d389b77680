//! Integer literals (IEEE 1800, 5.7.1).

use cairn_model::Bv;
use num_bigint::BigUint;

use crate::MAX_BITS;
use crate::error::clip;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Literal {
    /// The literal's text in lower case, without spaces or underscores.
    pub text: String,
    /// The value, with zeros where a digit is a wildcard.
    pub value: Bv,
    /// A mask with ones where a digit is `x`, `z` or `?`.
    pub wild: Bv,
    pub signed: bool,
    pub size: Size,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Size {
    Stated,
    /// 32 bits, or as many more as keep the value.
    Unstated,
    /// `'0`, `'1`, `'x` or `'z`: one bit, repeated to the width of its context.
    Fill,
}

/// The literal at the start of `text` and its length. An error has the length that it concerns.
pub(crate) fn scan(text: &str) -> (Result<Literal, String>, usize) {
    let (size, after_size) = split(text, |c| c.is_ascii_digit() || c == '_');
    let based = after_size.trim_start().strip_prefix('\'').filter(|rest| !rest.trim_start().starts_with('('));
    let Some(after_tick) = based else {
        let (junk, rest) = split(after_size, |c| c.is_ascii_alphanumeric() || c == '.');
        let length = text.len() - rest.len();
        let refusal = || format!("`{}` is not an integer such as 12 or 8'hff", clip(&text[..length]));
        return (if junk.is_empty() { decimal(&tidy(size)) } else { Err(refusal()) }, length);
    };
    let after_sign = after_tick.strip_prefix(['s', 'S']).unwrap_or(after_tick);
    let signed = after_sign.len() < after_tick.len();
    let Some(after_base) = after_sign.strip_prefix(['b', 'o', 'd', 'h', 'B', 'O', 'D', 'H']) else {
        let (digit, rest) = split(after_tick, |c| c.is_ascii_alphanumeric());
        let literal = fill(&tidy(digit)).filter(|_| size.is_empty());
        return (literal.ok_or("expected a base (b, o, d or h) after `'`".into()), text.len() - rest.len());
    };
    let base = after_sign.as_bytes()[0].to_ascii_lowercase().into();
    let after_base = after_base.trim_start();
    // In decimal a `?` is a digit only on its own, so in `4'd1?a:b` it is the operator.
    let wildcards = base != 'd' || after_base.starts_with('?');
    let (digits, rest) =
        split(after_base, |c| c.is_ascii_alphanumeric() || c == '_' || c == '?' && wildcards);
    (based_literal(&tidy(size), signed, base, &tidy(digits)), text.len() - rest.len())
}

fn split(text: &str, keep: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|c| !keep(c)).unwrap_or(text.len()))
}

fn tidy(digits: &str) -> String {
    digits.replace('_', "").to_ascii_lowercase()
}

fn is_wild(digit: char) -> bool {
    matches!(digit, 'x' | 'z' | '?')
}

fn fill(digit: &str) -> Option<Literal> {
    matches!(digit, "0" | "1" | "x" | "z").then(|| Literal {
        text: format!("'{digit}"),
        value: (digit == "1").into(),
        wild: digit.starts_with(is_wild).into(),
        signed: false,
        size: Size::Fill,
    })
}

fn decimal(digits: &str) -> Result<Literal, String> {
    let value = number(digits, 10)?;
    let width = checked_width((value.bits() + 1).max(32))?;
    let text = value.to_string();
    let value = Bv::from_big(width, value);
    Ok(Literal { text, value, wild: Bv::zero(width), signed: true, size: Size::Unstated })
}

fn based_literal(size: &str, signed: bool, base: char, digits: &str) -> Result<Literal, String> {
    let text = format!("{size}'{}{base}{digits}", if signed { "s" } else { "" });
    let radix: u32 = match base {
        'b' => 2,
        'o' => 8,
        'd' if digits.len() > 1 || !digits.starts_with(is_wild) => 10,
        _ => 16,
    };
    let value = match radix {
        10 => number(digits, radix)?,
        _ => number(&digits.replace(is_wild, "0"), radix)?,
    };
    let digit_bits = radix.ilog2() as usize;
    let width = match size {
        "" if digits.contains(is_wild) => checked_width((digits.len() * digit_bits).max(32) as u64)?,
        "" => checked_width((value.bits() + u64::from(signed && value.bits() > 32)).max(32))?,
        _ => checked_width(size.parse().unwrap_or(u64::MAX))?,
    };
    // A simulator would warn and drop the high bits. Nobody means that, and here nobody would see a warning.
    if value.bits() > width.into() {
        return Err(format!("`{}` does not fit in {width} bits", clip(&text)));
    }
    let wild = if digits.contains(is_wild) {
        // The leftmost digit, if it is a wildcard, also pads the literal.
        let digit = |bit: usize| digits.as_bytes()[digits.len().saturating_sub(bit / digit_bits + 1)];
        Bv::from_bits((0..width as usize).map(|bit| is_wild(digit(bit).into())))
    } else {
        Bv::zero(width)
    };
    let size = if size.is_empty() { Size::Unstated } else { Size::Stated };
    Ok(Literal { text, value: Bv::from_big(width, value), wild, signed, size })
}

fn number(digits: &str, radix: u32) -> Result<BigUint, String> {
    BigUint::parse_bytes(digits.as_bytes(), radix).ok_or_else(|| match digits {
        "" => "expected digits after the base".to_string(),
        _ => format!("`{}` is not a number in base {radix}", clip(digits)),
    })
}

fn checked_width(width: u64) -> Result<u32, String> {
    let width = u32::try_from(width).ok().filter(|width| (1..=MAX_BITS).contains(width));
    width.ok_or_else(|| format!("a literal has from 1 bit to the limit of {MAX_BITS} bits"))
}

/// Gives a size to a decimal number that needs one, since an unsized number has 32 bits.
pub fn sized(value: &str) -> String {
    let digits = value.strip_prefix('-').unwrap_or(value);
    let is_number = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    match value.parse::<i64>() {
        Ok(number) if number.unsigned_abs() >= 1 << 31 => format!("64'sh{number:x}"),
        Err(_) if is_number => value.replace(digits, &format!("{}'sd{digits}", 4 * digits.len())),
        _ => value.into(),
    }
}
