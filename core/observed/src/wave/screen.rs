//! Checks before wellen reads a file. It would allocate any size that an FST claims, which ends the
//! process, and would pass over a VCD's times that go back with a line on standard output.

use std::borrow::Cow;
use std::io::Read;

use crate::{Fault, MAX_BYTES};

/// The most signals of an FST, and the most times in one of its blocks.
const MAX_ITEMS: u64 = 1 << 25;

/// Checks a VCD, and returns its last time.
pub fn vcd(bytes: &[u8]) -> Result<u64, Fault> {
    let (mut last, mut is_body) = (0, false);
    for (line, text) in (1..).zip(bytes.split(|&byte| byte == b'\n')) {
        let text = text.trim_ascii_start();
        if !is_body {
            is_body = text.split(u8::is_ascii_whitespace).any(|word| word == b"$enddefinitions");
        } else if let Some(rest) = text.strip_prefix(b"#") {
            let digits = rest.split(u8::is_ascii_whitespace).next().unwrap_or_default();
            match str::from_utf8(digits).ok().and_then(|digits| digits.parse().ok()) {
                Some(time) if time < last => {
                    return Err(Fault::Line(line, format!("time goes back from {last} to {time}")));
                }
                time => last = time.unwrap_or(last),
            }
        }
    }
    if is_body {
        Ok(last)
    } else {
        Err(Fault::Damaged("a VCD has `$enddefinitions`, and this has none".into()))
    }
}

/// Checks an FST, and returns it without any compression around the whole, and its last time.
pub fn fst(bytes: &[u8]) -> Result<(Cow<'_, [u8]>, u64), Fault> {
    let damaged = || Fault::Damaged("it is no FST, or it is cut off or damaged".into());
    let mut whole = Cow::Borrowed(bytes);
    if bytes.first() == Some(&254) {
        let size = number(bytes, 9).ok_or_else(damaged)?;
        if size > MAX_BYTES {
            return Err(Fault::TooLarge);
        }
        let mut inner = Vec::new();
        flate2::read::GzDecoder::new(&bytes[17..])
            .take(size)
            .read_to_end(&mut inner)
            .map_err(|_| damaged())?;
        whole = Cow::Owned(inner);
    }
    let last =
        number(&whole, 17).filter(|_| whole[0] == 0 && blocks(&whole).is_some()).ok_or_else(damaged)?;
    Ok((whole, last))
}

fn number(bytes: &[u8], at: usize) -> Option<u64> {
    Some(u64::from_be_bytes(*bytes.get(at..)?.first_chunk()?))
}

fn varint(bytes: &mut &[u8]) -> Option<u64> {
    let length = bytes.iter().take(10).position(|byte| byte & 0x80 == 0)? + 1;
    Some(bytes.split_off(..length)?.iter().rev().fold(0, |value, byte| value << 7 | u64::from(byte & 0x7f)))
}

fn at_most(value: Option<u64>, most: u64) -> Option<usize> {
    value.filter(|&value| value <= most).map(|value| value as usize)
}

/// Checks the blocks of an FST. Each is a kind, a length and a body.
fn blocks(mut rest: &[u8]) -> Option<()> {
    while let Some((&kind, after)) = rest.split_first() {
        let length = at_most(number(after, 0), after.len() as u64)?;
        if (kind, length) == (255, 0) {
            break;
        }
        let body = after.get(8..length)?;
        match kind {
            0 | 255 => {}
            1 | 5 | 8 => changes(body)?,
            2 => _ = at_most(varint(&mut &body[..]), body.len() as u64)?,
            3 => _ = (at_most(number(body, 0), MAX_BYTES)?, at_most(number(body, 8), MAX_ITEMS)?),
            4 | 6 => _ = at_most(number(body, 0), MAX_BYTES)?,
            7 => _ = (at_most(number(body, 0), MAX_BYTES)?, at_most(varint(&mut &body[8..]), MAX_BYTES)?),
            _ => return None,
        }
        rest = &after[length..];
    }
    Some(())
}

/// Checks a block of changes: first values, then changes, an index of them, and a table of times.
fn changes(body: &[u8]) -> Option<()> {
    let (mut front, size) = (body.get(24..)?, body.len() as u64);
    at_most(varint(&mut front), MAX_BYTES)?;
    let first_values = at_most(varint(&mut front), size)?;
    at_most(varint(&mut front), MAX_ITEMS)?;
    at_most(varint(&mut front.get(first_values..)?), MAX_ITEMS)?;
    let tail = body.len() - 24;
    at_most(number(body, tail), MAX_BYTES)?;
    let times = at_most(number(body, tail + 8), size)?;
    at_most(number(body, tail + 16), MAX_ITEMS)?;
    let index = tail.checked_sub(times + 8)?;
    at_most(number(body, index), index as u64).map(drop)
}
