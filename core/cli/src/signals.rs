//! What Ctrl-C, SIGTERM and a hang-up do.

use std::sync::atomic::{AtomicBool, Ordering};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

/// As a shell reports a program that Ctrl-C has killed.
const KILLED: i32 = 130;

static STOP: AtomicBool = AtomicBool::new(false);
/// Something looks at `STOP`, and ends in order once it is set.
static IS_HEEDED: AtomicBool = AtomicBool::new(false);

/// From now on, a signal that ends the program removes its temporary folders first.
pub fn watch() -> std::io::Result<()> {
    // SAFETY: it installs no handler.
    #[allow(unsafe_code)]
    let is_under_nohup = unsafe { libc::signal(SIGHUP, libc::SIG_IGN) } == libc::SIG_IGN;
    let mut signals = Signals::new([SIGINT, SIGTERM].into_iter().chain((!is_under_nohup).then_some(SIGHUP)))?;
    std::thread::Builder::new().spawn(move || signals.forever().for_each(receive)).map(drop)
}

/// From now on, the first signal sets this to end the hunt in order, and the second ends the program.
pub fn stop_signal() -> &'static AtomicBool {
    IS_HEEDED.store(true, Ordering::Relaxed);
    &STOP
}

fn receive(signal: i32) {
    if !IS_HEEDED.load(Ordering::Relaxed) {
        cairn_scratch::remove_all_and(|| drop(emulate_default_handler(signal)));
    } else if STOP.swap(true, Ordering::Relaxed) {
        cairn_scratch::remove_all_and(|| std::process::exit(KILLED));
    }
}
