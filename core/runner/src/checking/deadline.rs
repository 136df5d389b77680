//! How long the kernel may take over a certificate. One from a stranger may be made never to end.

use std::sync::Arc;
use std::time::{Duration, Instant};

use cairn_sat::Interrupt;

/// The hunt checked a certificate within one turn. Another machine gets so many times as long, and this much more.
const SLOWER: u32 = 20;
const MARGIN: Duration = Duration::from_secs(30);
/// The recorded length of a turn is not believed beyond this.
const LONGEST: Duration = Duration::from_secs(3600);

/// The time for each certificate.
#[derive(Clone, Copy)]
pub(crate) enum Allowance {
    /// A time in proportion to what the hunt took, and at least this.
    AtLeast(Duration),
    Exactly(Duration),
}

/// The kernel ran out of time, which shows nothing about the certificate.
#[derive(Debug, thiserror::Error)]
#[error(
    "the certificate of event {event} is not verified: the kernel has not finished with it in {}. \
     `cairn verify --certificate-budget SECONDS` and `cairn resume --budget SECONDS` give it longer",
    cairn_hunt::words::seconds(time.as_millis() as u64)
)]
pub(crate) struct OutOfTime {
    pub event: u32,
    pub time: Duration,
}

impl Allowance {
    /// The time for a certificate that came at the end of a turn of this length.
    pub fn after(self, turn_ms: u64) -> Duration {
        match self {
            Allowance::AtLeast(least) => {
                (MARGIN + Duration::from_millis(turn_ms).min(LONGEST) * SLOWER).min(LONGEST).max(least)
            }
            Allowance::Exactly(time) => time,
        }
    }
}

pub(crate) fn interrupt(time: Duration) -> Interrupt {
    let began = Instant::now();
    Arc::new(move || began.elapsed() >= time)
}

#[test]
fn no_record_buys_more_than_an_hour() {
    let after = |turn_ms| Allowance::AtLeast(Duration::ZERO).after(turn_ms).as_secs();
    assert_eq!([0, 10_000, u64::MAX].map(after), [30, 230, 3600]);
    assert_eq!(Allowance::AtLeast(2 * LONGEST).after(0), 2 * LONGEST);
}
