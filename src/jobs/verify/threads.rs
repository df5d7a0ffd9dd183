//! Sharing a batch of like tasks among threads.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;

/// Gives `work(0)`, `work(1)` and so on up to `tasks`, made on `threads` threads at most.
pub fn in_parallel<T: Send + Sync>(
    tasks: usize,
    threads: usize,
    work: impl Fn(usize) -> T + Sync,
) -> Vec<T> {
    let results: Vec<OnceLock<T>> = (0..tasks).map(|_| OnceLock::new()).collect();
    let next = AtomicUsize::new(0);
    let take_tasks = || {
        while let task = next.fetch_add(1, Relaxed)
            && task < tasks
        {
            results[task].get_or_init(|| work(task));
        }
    };
    thread::scope(|scope| {
        for _ in 1..threads.min(tasks) {
            // If a thread cannot be started, the others do its share.
            let _may_fail = thread::Builder::new().spawn_scoped(scope, take_tasks);
        }
        take_tasks();
    });
    results
        .into_iter()
        .filter_map(OnceLock::into_inner)
        .collect()
}
