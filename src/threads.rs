//! Spreads the work on a large plan, or on many, over the cores. The result never depends on the timing.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;

/// Values, expressions and chains of references are walked by recursion. Untouched pages cost nothing.
pub const STACK_BYTES: usize = 512 << 20;

/// Runs `here` on this thread and `beside` on another, at the same time.
pub fn both<A, B: Send>(here: impl FnOnce() -> A, beside: impl FnOnce() -> B + Send) -> (A, B) {
    thread::scope(|scope| {
        let builder = thread::Builder::new().stack_size(STACK_BYTES);
        let other =
            builder.spawn_scoped(scope, beside).expect("the system starts a second thread, as it did the first");
        (here(), other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

/// Maps the items on as many threads as there are cores, and keeps their order.
pub fn each<T: Send, R: Send>(items: Vec<T>, map: impl Fn(T) -> R + Sync) -> Vec<R> {
    let helpers = thread::available_parallelism().map_or(1, usize::from).min(items.len()).saturating_sub(1);
    let queue = Mutex::new(items.into_iter().enumerate());
    let work = || Vec::from_iter(std::iter::from_fn(|| locked(&queue).next()).map(|(at, item)| (at, map(item))));
    let mut results = thread::scope(|scope| {
        // This thread does the share of any that cannot be started.
        let start = |_| thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).ok();
        let others: Vec<_> = (0..helpers).filter_map(start).collect();
        let mut results = work();
        for other in others {
            results.extend(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    });
    results.sort_by_key(|(at, _)| *at);
    results.into_iter().map(|(_, result)| result).collect()
}

/// A lock is poisoned only by a panic, which ends the run.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
