//! Ends the command tidily when it is told to: no draft of a file stays behind.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag::register;

use crate::io::atomic;

pub const INTERRUPTED: u8 = 130;
/// How long the command has to tidy up and end by itself.
const GRACE: Duration = Duration::from_secs(2);
const LOOK_EVERY: Duration = Duration::from_millis(250);

/// Gives the flag that Ctrl-C sets. At a prompt that only stops an evaluation; elsewhere it ends the command.
pub fn catch(is_prompt: bool) -> Arc<AtomicBool> {
    let interrupt = Arc::new(AtomicBool::new(false));
    let must_end = Arc::new(AtomicBool::new(false));
    let _ = register(SIGINT, interrupt.clone());
    for signal in [SIGTERM].into_iter().chain(hangup()).chain((!is_prompt).then_some(SIGINT)) {
        let _ = register(signal, interrupt.clone());
        let _ = register(signal, must_end.clone());
    }
    // Once this is caught, a write past `ulimit -f` fails as any other does.
    #[cfg(unix)]
    let _ = register(signal_hook::consts::SIGXFSZ, Arc::default());
    // A command that waits for input never looks at the flag, and a prompt would only ask again.
    let _ = std::thread::Builder::new().spawn(move || {
        while !must_end.load(Ordering::Relaxed) {
            std::thread::sleep(LOOK_EVERY);
        }
        std::thread::sleep(if is_prompt { LOOK_EVERY } else { GRACE });
        atomic::remove_drafts();
        std::process::exit(INTERRUPTED.into());
    });
    interrupt
}

/// `None` under `nohup`, whose promise a handler would undo.
#[cfg(unix)]
fn hangup() -> Option<i32> {
    use std::io::IsTerminal;

    use signal_hook::consts::SIGHUP;

    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    let is_ignored = match ignored.and_then(|mask| u64::from_str_radix(mask.trim(), 16).ok()) {
        Some(mask) => mask & 1 << (SIGHUP - 1) != 0,
        // Only Linux tells. `nohup` also takes the terminal away.
        None => !std::io::stderr().is_terminal(),
    };
    (!is_ignored).then_some(SIGHUP)
}

#[cfg(not(unix))]
fn hangup() -> Option<i32> {
    None
}
