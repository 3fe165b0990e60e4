//! Work that is shared among threads.

use std::sync::Mutex;
use std::thread::Builder;

use super::locked;

/// Does the first job on this thread, and each other on one of its own, or here too if that cannot
/// be started. Gives the results in order.
pub fn side_by_side<T: Send, R: Send>(
    mut jobs: impl Iterator<Item = T>,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    let own = jobs.next();
    let others = Vec::from_iter(jobs.map(|job| Mutex::new(Some(job))));
    let take = &|job: &Mutex<Option<T>>| locked(job).take().map(&work);
    std::thread::scope(|scope| {
        let start = |job| (job, Builder::new().spawn_scoped(scope, move || take(job)));
        let others = Vec::from_iter(others.iter().map(start)).into_iter();
        let others = others
            .filter_map(|(job, thread)| thread.map_or_else(|_| take(job), |it| joined(it.join())));
        own.map(&work).into_iter().chain(others).collect()
    })
}

/// What a thread gave. Its panic goes on in this one.
pub fn joined<R>(outcome: std::thread::Result<R>) -> R {
    outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
