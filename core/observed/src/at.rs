//! The point in a file from which a hunt goes on.

use crate::Fault;
use crate::words::clip;

/// The units of time, each with its power of ten in femtoseconds.
const UNITS: [(&str, u32); 6] = [("fs", 0), ("ps", 3), ("ns", 6), ("us", 9), ("ms", 12), ("s", 15)];

#[derive(Clone, Copy)]
pub enum At {
    End,
    Cycle(usize),
    Femtoseconds(u128),
}

impl At {
    pub fn parse(text: Option<&str>) -> Result<At, Fault> {
        let Some(text) = text else { return Ok(At::End) };
        let bare = text.trim().to_lowercase().replace('µ', "u");
        let (number, unit) = bare.split_at(bare.find(char::is_alphabetic).unwrap_or(bare.len()));
        let at = match UNITS.iter().find(|(name, _)| *name == unit) {
            Some(&(_, power)) => scaled(number.trim_end(), power).map(At::Femtoseconds),
            None => bare.parse().ok().map(At::Cycle),
        };
        let advice = "--at takes a cycle such as 120 or a time such as 1200ns";
        at.ok_or_else(|| Fault::At(format!("{advice}, not `{}`", clip(text))))
    }

    /// The cycle that is meant, or `None` for the end, in a file that has no times.
    pub fn cycle(self) -> Result<Option<usize>, Fault> {
        match self {
            At::End => Ok(None),
            At::Cycle(cycle) => Ok(Some(cycle)),
            At::Femtoseconds(_) => Err(Fault::At("it has no times, so --at takes a cycle number".into())),
        }
    }
}

/// A decimal number times a power of ten.
fn scaled(number: &str, power: u32) -> Option<u128> {
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let power = power.checked_sub(fraction.len().try_into().ok()?)?;
    format!("{whole}{fraction}").parse::<u128>().ok()?.checked_mul(10u128.pow(power))
}

/// Prints a time in nanoseconds if they are whole, as simulators do, but in no smaller unit than the file's.
pub fn show(femtoseconds: u128, tick: u128) -> String {
    let fits = |power: u32| {
        femtoseconds.is_multiple_of(10u128.pow(power)) && 10u128.pow(power) <= tick.max(1_000_000)
    };
    let (unit, power) = UNITS.into_iter().rfind(|&(_, power)| fits(power)).unwrap_or(UNITS[0]);
    format!("{}{unit}", femtoseconds / 10u128.pow(power))
}
