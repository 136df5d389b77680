//! A VCD or FST as a stream of changes, by way of wellen.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::io::Cursor;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use wellen::stream::{Filter, StreamError, StreamingWaveform};
use wellen::{Hierarchy, LoadOptions, SignalRef, SignalValueRef, WellenError};

use crate::logic::Logic;
use crate::words::clip;
use crate::{Fault, at};

pub struct File<'b> {
    bytes: &'b [u8],
    pub hierarchy: Hierarchy,
    /// The last time in the file.
    pub end: u64,
}

/// The signals that change at one time, by their indices among those asked for.
pub type Changes = Vec<(usize, Logic)>;

thread_local! {
    static IN_WELLEN: Cell<bool> = const { Cell::new(false) };
}

/// Turns a panic in wellen, which many a damaged file causes, into an error. A panic of ours stays one.
fn contained<T>(read: impl FnOnce() -> T) -> Result<T, Fault> {
    static QUIET: Once = Once::new();
    QUIET.call_once(|| {
        let hook = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !IN_WELLEN.get() {
                hook(info);
            }
        }));
    });
    IN_WELLEN.set(true);
    match (panic::catch_unwind(AssertUnwindSafe(read)), IN_WELLEN.replace(false)) {
        (Ok(result), _) => Ok(result),
        (Err(_), true) => Err(Fault::Damaged("it is cut off or damaged".into())),
        (Err(panic), false) => panic::resume_unwind(panic),
    }
}

fn damaged(error: WellenError) -> Fault {
    Fault::Damaged(match error {
        WellenError::FailedToLoad(_, why) => clip(why.trim_start_matches("[vcd] ")),
        _ => "it is not in the format that its name says".into(),
    })
}

impl<'b> File<'b> {
    /// Opens a file that has passed the checks of `screen`, which found its last time, `end`.
    pub fn open(bytes: &'b [u8], end: u64) -> Result<File<'b>, Fault> {
        Ok(File { bytes, hierarchy: header(bytes)?.hierarchy, end })
    }

    /// The file's unit of time in femtoseconds.
    pub fn tick(&self) -> Option<u128> {
        let scale = self.hierarchy.timescale()?;
        let power = u32::try_from(scale.unit.to_exponent()? + 15).ok()?;
        Some(u128::from(scale.factor) * 10u128.pow(power)).filter(|&tick| tick > 0)
    }

    pub fn show(&self, time: u64) -> String {
        match self.tick() {
            Some(tick) => at::show(tick.saturating_mul(time.into()), tick),
            None => format!("time {time}"),
        }
    }

    /// Passes the changes at each time to a callback, for as long as that returns true.
    pub fn scan(
        &self,
        signals: &[SignalRef],
        mut take: impl FnMut(u64, &mut Changes) -> bool,
    ) -> Result<(), Fault> {
        // A stream that was stopped cannot be begun again, so each scan has its own.
        let mut stream = StreamingWaveform::from(header(self.bytes)?);
        let places: BTreeMap<_, _> =
            signals.iter().enumerate().map(|(place, signal)| (*signal, place)).collect();
        let (mut now, mut changes) = (0, Changes::new());
        let change = |time: u64, signal, value: SignalValueRef| {
            if time > now && !changes.is_empty() {
                IN_WELLEN.set(false);
                let goes_on = take(now, &mut changes);
                IN_WELLEN.set(true);
                changes.clear();
                goes_on.then_some(()).ok_or(())?;
            }
            now = now.max(time);
            if let (Some(&place), SignalValueRef::BitVec(bits)) = (places.get(&signal), value) {
                let bit = |index| match bits.get_bit(index).as_ascii() {
                    '0' | 'l' => Some(false),
                    '1' | 'h' => Some(true),
                    _ => None,
                };
                changes.push((place, Logic::from_bits((0..bits.width()).map(bit))));
            }
            Ok(())
        };
        match contained(|| stream.stream_changes(Filter::include_signals(signals), change))? {
            Err(StreamError::Wellen(error)) => return Err(damaged(error)),
            Ok(()) if !changes.is_empty() => _ = take(now, &mut changes),
            Ok(()) | Err(StreamError::Callback(())) => {}
        }
        Ok(())
    }
}

fn header(bytes: &[u8]) -> Result<wellen::viewers::HeaderResult<Cursor<&[u8]>>, Fault> {
    let options = LoadOptions { multi_thread: false, remove_scopes_with_empty_name: true };
    contained(|| wellen::viewers::read_header(Cursor::new(bytes), &options))?.map_err(damaged)
}
