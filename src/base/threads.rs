//! Spreads the work on a large plan, or on many, over the cores. The result never depends on the timing.

use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError, mpsc};
use std::thread;

/// Values, expressions and chains of references are walked by recursion. Untouched pages cost nothing.
pub const STACK_BYTES: usize = 512 << 20;

/// Fewer changes than this are not worth a second thread.
const MIN_SHARED: usize = 2_000;
/// The changes that are worth handing to a thread.
pub const PART: usize = 1_000;
/// Each part works out anew what all have in common, on a budget of its own.
const MAX_PARTS: usize = 12;
/// More threads than this would only wait for the one that writes.
const MAX_STREAMS: usize = 4;
/// How many results each of them may hold ready.
const AHEAD: usize = 6;

/// Runs `here` on this thread and `beside` on another, at the same time.
pub fn both<A, B: Send>(here: impl FnOnce() -> A, beside: impl FnOnce() -> B + Send) -> (A, B) {
    thread::scope(|scope| {
        let builder = thread::Builder::new().stack_size(STACK_BYTES);
        let other =
            builder.spawn_scoped(scope, beside).expect("the system starts a second thread, as it did the first");
        (here(), other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

/// The same for work on a list of this length. A short one starts no thread.
pub fn both_if_long<A, B: Send>(length: usize, here: impl FnOnce() -> A, beside: impl FnOnce() -> B + Send) -> (A, B) {
    if length < MIN_SHARED { (here(), beside()) } else { both(here, beside) }
}

/// Maps the items on this thread and one other, if the work comes to `length` changes, and keeps their order.
pub fn each_if_long<T: Sync, R: Send>(length: usize, items: &[T], map: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let (first, second) = items.split_at(items.len() / 2);
    let half = |items: &[T]| Vec::from_iter(items.iter().map(&map));
    joined(<[_; 2]>::from(both_if_long(length, || half(first), || half(second))).into())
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

/// Maps the two halves of a long list at the same time, or all of a short one.
pub fn halves<R: Send>(length: usize, map: impl Fn(Range<usize>) -> R + Sync) -> Vec<R> {
    each(parts(length, 2), map)
}

/// The same in more parts, for work whose memory is freed when a part is done.
pub fn in_parts<R: Send>(length: usize, map: impl Fn(Range<usize>) -> R + Sync) -> Vec<R> {
    each(parts(length, (length / PART).clamp(2, MAX_PARTS)), map)
}

/// One list again, in the memory of the first part.
pub fn joined<T>(parts: Vec<Vec<T>>) -> Vec<T> {
    let mut parts = parts.into_iter();
    let mut all = parts.next().unwrap_or_default();
    parts.for_each(|mut part| all.append(&mut part));
    all
}

/// Where a long list is cut depends on its length alone, and not on the machine.
fn parts(length: usize, count: usize) -> Vec<Range<usize>> {
    let count = if length < MIN_SHARED { 1 } else { count };
    (0..count).map(|at| length * at / count..length * (at + 1) / count).collect()
}

/// Maps the items on other threads, and hands on the results in order. Only a few are in memory at any time.
pub fn stream<T: Sync, R: Send, E>(
    items: &[T],
    map: impl Fn(&T) -> R + Sync,
    take: impl FnMut(R) -> Result<(), E>,
) -> Result<(), E> {
    if items.len() < 2 {
        return items.iter().map(map).try_for_each(take);
    }
    let threads = thread::available_parallelism().map_or(1, usize::from).min(MAX_STREAMS);
    thread::scope(|scope| {
        let start = |first| {
            let ((sender, receiver), map) = (mpsc::sync_channel(AHEAD), &map);
            let work = move || items.iter().skip(first).step_by(threads).all(|item| sender.send(map(item)).is_ok());
            let builder = thread::Builder::new().stack_size(STACK_BYTES);
            builder.spawn_scoped(scope, work).expect("the system starts a further thread, as it did the first");
            receiver
        };
        let receivers: Vec<_> = (0..threads).map(start).collect();
        receivers.iter().cycle().map_while(|receiver| receiver.recv().ok()).try_for_each(take)
    })
}

/// A lock is poisoned only by a panic, which ends the run.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
