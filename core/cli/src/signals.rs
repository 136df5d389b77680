//! What Ctrl-C and the other signals that end a program do.

use std::sync::atomic::{AtomicBool, Ordering};

use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

/// The exit code that a shell reports for a program that Ctrl-C has killed.
const KILLED: i32 = 130;

/// The signals that end the program at once: Ctrl-\, and what batch systems send to a job that is out of time.
const ABRUPT: [i32; 4] = [SIGQUIT, SIGUSR1, SIGUSR2, SIGXCPU];

static STOP: AtomicBool = AtomicBool::new(false);
/// Something looks at `STOP`, and ends in order once it is set.
static IS_HEEDED: AtomicBool = AtomicBool::new(false);

/// Starts to watch for signals. From then on, one that ends the program removes its temporary folders first.
pub fn watch() -> std::io::Result<()> {
    // SAFETY: it installs no handler.
    #[allow(unsafe_code)]
    let was_ignored = |signal| unsafe { libc::signal(signal, libc::SIG_IGN) } == libc::SIG_IGN;
    // A signal that is ignored, as a hang-up is under `nohup`, stays so.
    let others = [SIGHUP, SIGUSR1, SIGUSR2, SIGXCPU].into_iter().filter(|&signal| !was_ignored(signal));
    let mut signals = Signals::new([SIGINT, SIGTERM, SIGQUIT].into_iter().chain(others))?;
    std::thread::Builder::new().spawn(move || signals.forever().for_each(receive)).map(drop)
}

/// The flag that the first signal sets from now on, to end the hunt in order. A second signal ends the program.
pub fn stop_signal() -> &'static AtomicBool {
    IS_HEEDED.store(true, Ordering::Relaxed);
    &STOP
}

fn receive(signal: i32) {
    if ABRUPT.contains(&signal) || !IS_HEEDED.load(Ordering::Relaxed) {
        cairn_scratch::remove_all_and(|| drop(emulate_default_handler(signal)));
    } else if STOP.swap(true, Ordering::Relaxed) {
        cairn_scratch::remove_all_and(|| std::process::exit(KILLED));
    }
}
