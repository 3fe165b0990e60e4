//! Turns running out of memory into an error, while there is still enough left to report it.
//! It counts the whole process, so only the command turns it on, and never a program that embeds `anim`.
//! Only Linux tells how much is in use; elsewhere nothing is checked.

use std::sync::LazyLock;

use crate::base::diagnostic::{Cause, Diagnostic, Fallible};
use crate::base::number;

/// The most that the process may use, in bytes.
#[derive(Clone, Copy)]
struct Allowance {
    resident: u64,
    mapped: u64,
}

/// A share only: one step, such as a sequence that doubles, can take much at once.
static ALLOWANCE: LazyLock<Allowance> = LazyLock::new(|| {
    let installed = figure("/proc/meminfo", "MemTotal:").map(|kilobytes| kilobytes << 10);
    let confined = ["/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"];
    let resident = confined.into_iter().filter_map(|path| figure(path, "")).chain(installed).min();
    let capped = ["Max address space", "Max data size"].into_iter();
    let mapped = capped.filter_map(|name| figure("/proc/self/limits", name)).min();
    Allowance {
        resident: resident.map_or(u64::MAX, |bytes| bytes / 2),
        mapped: mapped.map_or(u64::MAX, |bytes| bytes / 5 * 3),
    }
});

/// Fails if the process is over its allowance, or would be with `more` bytes. It takes some microseconds.
pub fn check(more: u64) -> Fallible<()> {
    let Allowance { resident, mapped } = *ALLOWANCE;
    // Work whose size is known needs less of a margin.
    let more = more / 3 * 2;
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let is_over = |name, allowed| {
        figure_in(&status, name)
            .is_some_and(|kilobytes| (kilobytes << 10).saturating_add(more) > allowed)
    };
    let over = [("VmRSS:", resident), ("VmSize:", mapped)]
        .into_iter()
        .find(|(name, allowed)| is_over(name, *allowed));
    let Some((_, allowed)) = over else { return Ok(()) };
    let limit = number::grouped(allowed >> 20);
    Err(Diagnostic::error(format!("this is over the limit of {limit} MB of memory"))
        .caused_by(Cause::OutOfMemory)
        .help("that is about half of what this machine lets `anim` have; look for something that grows without end"))
}

fn figure(path: &str, name: &str) -> Option<u64> {
    figure_in(&std::fs::read_to_string(path).ok()?, name)
}

/// The number after `name` at the start of a line.
fn figure_in(text: &str, name: &str) -> Option<u64> {
    text.lines().find_map(|line| line.strip_prefix(name))?.split_whitespace().next()?.parse().ok()
}
