//! Spreads the work on a large plan, or on many plans, over the cores.
//!
//! No result depends on the timing or on the number of cores. The pool starts when it is first needed, so a small plan
//! starts no thread. Without a pool, the calling thread does all the work.
//!
//! A thread that waits in one of these functions takes on other work meanwhile. So do not call them while you hold a
//! lock that other work may need.

use std::ops::Range;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::stack::{self, STACK_BYTES};

/// Fewer changes than this are not worth a second thread.
const MIN_SHARED: usize = 2_000;
/// The changes that are worth handing to a thread. What a stage works out for so few stays in the processor's cache.
pub const PART: usize = 500;
/// Each part works out anew what all have in common, on a budget of its own.
const MAX_PARTS: usize = 40;
/// How many items `stream` maps while it hands on the results of as many others.
const STREAMED_AT_ONCE: usize = 8;
/// The address space that the allocator reserves as the process starts.
const ALLOCATOR_BYTES: u64 = 1 << 30;
/// Under `ulimit -v`, one thread is started for each this many bytes beyond that. Besides its stack, the C library
/// reserves up to 128 MiB for it.
const BYTES_PER_THREAD: u64 = 256 << 20;

static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
    let mut builder = ThreadPoolBuilder::new().stack_size(STACK_BYTES);
    if let Some(bytes) = address_space_limit() {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        match cores.min((bytes.saturating_sub(ALLOCATOR_BYTES) / BYTES_PER_THREAD) as usize) {
            0 | 1 => return None,
            threads => builder = builder.num_threads(threads),
        }
    }
    builder.build().ok()
});

fn address_space_limit() -> Option<u64> {
    cfg_select! {
        target_os = "linux" => rlimit::Resource::AS.get_soft().ok().filter(|bytes| *bytes != rlimit::INFINITY),
        _ => None,
    }
}

/// Runs `here` on this thread and `beside` on another, if the work comes to `length` changes and that is many.
pub fn both_if_long<A, B: Send>(length: usize, here: impl FnOnce() -> A, beside: impl FnOnce() -> B + Send) -> (A, B) {
    if length < MIN_SHARED { (here(), beside()) } else { both(here, beside) }
}

fn both<A, B: Send>(here: impl FnOnce() -> A, beside: impl FnOnce() -> B + Send) -> (A, B) {
    let Some(pool) = &*POOL else { return (here(), beside()) };
    let mut second = None;
    let first = pool.in_place_scope(|scope| {
        scope.spawn(|_| second = Some(beside()));
        here()
    });
    (first, second.expect("a scope ends only after its jobs"))
}

/// Maps the items on all cores, and keeps their order.
pub fn each<T: Send, R: Send>(items: Vec<T>, map: impl Fn(T) -> R + Sync) -> Vec<R> {
    if items.len() > 1
        && let Some(pool) = &*POOL
    {
        // A waiting thread runs an item on top of the one that waits, so the stack may be low.
        let run = |item| stack::with_room(STACK_BYTES / 2, || map(item));
        return pool.install(|| items.into_par_iter().with_max_len(1).map(run).collect());
    }
    items.into_iter().map(map).collect()
}

/// Maps the items in two halves at once, if the work comes to `length` changes and that is many. Keeps their order.
pub fn each_if_long<T: Sync, R: Send>(length: usize, items: &[T], map: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let (first, second) = items.split_at(items.len() / 2);
    let half = |items: &[T]| Vec::from_iter(items.iter().map(&map));
    let (first, second) = both_if_long(length, || half(first), || half(second));
    joined(vec![first, second])
}

/// Maps the two halves of a long list at the same time, or all of a short one.
pub fn halves<R: Send>(length: usize, map: impl Fn(Range<usize>) -> R + Sync) -> Vec<R> {
    each(parts(length, 2), map)
}

/// The same in more parts, for work whose memory is freed when a part is done.
pub fn in_parts<R: Send>(length: usize, map: impl Fn(Range<usize>) -> R + Sync) -> Vec<R> {
    each(parts(length, (length / PART).clamp(2, MAX_PARTS)), map)
}

/// How many items of a list make a part, if it is shared out at all.
pub fn part_length(length: usize) -> usize {
    if length < MIN_SHARED { MIN_SHARED } else { PART }
}

/// One list again, in the memory of the first part.
pub fn joined<T>(parts: Vec<Vec<T>>) -> Vec<T> {
    let length: usize = parts.iter().map(Vec::len).sum();
    let mut parts = parts.into_iter();
    let mut all = parts.next().unwrap_or_default();
    all.reserve_exact(length - all.len());
    for mut part in parts {
        all.append(&mut part);
    }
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
    mut take: impl FnMut(R) -> Result<(), E>,
) -> Result<(), E> {
    let mut batches = items.chunks(STREAMED_AT_ONCE);
    let map_all = |batch: &[T]| each(batch.iter().collect(), &map);
    let mut ready = batches.next().map(map_all).unwrap_or_default();
    for batch in batches {
        let (taken, next) = both(|| ready.into_iter().try_for_each(&mut take), || map_all(batch));
        taken?;
        ready = next;
    }
    ready.into_iter().try_for_each(take)
}

/// A lock is poisoned only by a panic, which ends the run.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
