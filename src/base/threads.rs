//! Work that is shared among threads.

/// Does the first job on this thread, and each other on one of its own. Gives the results in order.
pub fn side_by_side<T: Send, R: Send>(
    mut jobs: impl Iterator<Item = T>,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    let own = jobs.next();
    let work = &work;
    std::thread::scope(|scope| {
        let others = Vec::from_iter(jobs.map(|job| scope.spawn(move || work(job))));
        let others = others.into_iter().map(|other| joined(other.join()));
        own.map(work).into_iter().chain(others).collect()
    })
}

/// What a thread gave. Its panic goes on in this one.
pub fn joined<R>(outcome: std::thread::Result<R>) -> R {
    outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
