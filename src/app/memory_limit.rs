//! Turns running out of memory into an error, while there is still enough left to report it.
//! It counts the whole process, so only the command turns it on, and never a program that embeds `anim`.
//! Only Linux tells how much is in use; elsewhere nothing is checked.

use std::path::Path;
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
    let groups = std::fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    let confined = cgroup_limit(Path::new("/sys/fs/cgroup"), &groups);
    let resident = confined.into_iter().chain(installed).min();
    let capped = ["Max address space", "Max data size"].into_iter();
    let mapped = capped.filter_map(|name| figure("/proc/self/limits", name)).min();
    Allowance {
        resident: resident.map_or(u64::MAX, |bytes| bytes / 2),
        mapped: mapped.map_or(u64::MAX, |bytes| bytes / 5 * 3),
    }
});

/// The addresses that a thread takes: its stack, and a heap of its own in glibc.
const THREAD_BYTES: u64 = 68 << 20;

/// Fails if the process is over its allowance, or would be with `more` bytes and so many more
/// threads. It takes some microseconds.
pub fn check(more: u64, threads: usize) -> Fallible<()> {
    let Allowance { resident, mapped } = *ALLOWANCE;
    // Work whose size is known needs less of a margin.
    let more = more / 3 * 2;
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let is_over = |name, allowed| {
        figure_in(&status, name)
            .is_some_and(|kilobytes| (kilobytes << 10).saturating_add(more) > allowed)
    };
    let over = [("VmRSS:", resident, 0), ("VmSize:", mapped, threads as u64 * THREAD_BYTES)]
        .into_iter()
        .find(|(name, allowed, taken)| is_over(name, allowed.saturating_sub(*taken)));
    let Some((_, allowed, _)) = over else { return Ok(()) };
    let limit = number::grouped(allowed >> 20);
    Err(Diagnostic::error(format!("this is over the limit of {limit} MB of memory"))
        .caused_by(Cause::OutOfMemory)
        .help("that is about half of what this machine lets `anim` have; look for something that grows without end"))
}

/// The lowest limit on the control groups in `groups`, which is as `/proc/self/cgroup` lists them.
/// Slurm and systemd put it on a group above the process's own, and a container on the top one.
fn cgroup_limit(mount: &Path, groups: &str) -> Option<u64> {
    let own = |is_wanted: fn(&str) -> bool| {
        let mut lines = groups.lines().filter_map(|line| line.split_once(':')?.1.split_once(':'));
        let found = lines.find(|(controllers, _)| is_wanted(controllers));
        Path::new(found.map_or("", |(_, group)| group.trim_start_matches('/'))).ancestors()
    };
    let version_2 = own(str::is_empty).map(|group| mount.join(group).join("memory.max"));
    let version_1 = own(|controllers| controllers.split(',').any(|name| name == "memory"))
        .map(|group| mount.join("memory").join(group).join("memory.limit_in_bytes"));
    version_2.chain(version_1).filter_map(|file| figure(file, "")).min()
}

fn figure(path: impl AsRef<Path>, name: &str) -> Option<u64> {
    figure_in(&std::fs::read_to_string(path).ok()?, name)
}

/// The number after `name` at the start of a line.
fn figure_in(text: &str, name: &str) -> Option<u64> {
    text.lines().find_map(|line| line.strip_prefix(name))?.split_whitespace().next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::cgroup_limit;

    #[test]
    fn the_lowest_limit_from_the_own_cgroup_up_counts() {
        let mount = tempfile::tempdir().unwrap();
        for (file, limit) in [
            ("user.slice/memory.max", "900"),
            ("user.slice/run.scope/memory.max", "500"),
            ("user.slice/run.scope/task/memory.max", "max"),
            ("other.slice/memory.max", "7"),
            ("memory/memory.limit_in_bytes", "9223372036854771712"),
            ("memory/slurm/job_1/memory.limit_in_bytes", "300"),
        ] {
            let file = mount.path().join(file);
            std::fs::create_dir_all(file.parent().unwrap()).unwrap();
            std::fs::write(file, format!("{limit}\n")).unwrap();
        }
        let limit = |groups| cgroup_limit(mount.path(), groups);
        assert_eq!(limit("0::/user.slice/run.scope/task\n"), Some(500));
        assert_eq!(limit("0::/user.slice/another.scope\n"), Some(900));
        assert_eq!(
            limit("5:cpu:/other.slice\n4:blkio,memory:/slurm/job_1/step_0\n0::/\n"),
            Some(300)
        );
        assert_eq!(limit(""), Some(9223372036854771712));
    }
}
