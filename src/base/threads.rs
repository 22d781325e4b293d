//! Spreads the work on a large plan, or on many plans, over the cores.
//!
//! No result depends on the timing or on the number of cores. The pool starts when it is first needed, so a small plan
//! starts no thread. Without a pool, the calling thread does all the work.
//!
//! A thread that waits in one of these functions takes on other work meanwhile. So do not call them while you hold a
//! lock that other work may need.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::ops::Range;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError, mpsc};

use rayon::prelude::*;
use rayon::{ScopeFifo, ThreadPool, ThreadPoolBuilder};

use super::stack::{self, STACK_BYTES};

/// Fewer changes than this are not worth a second thread.
const MIN_SHARED: usize = 2_000;
/// The changes that are worth handing to a thread. What a stage works out for so few stays in the processor's cache.
pub const PART: usize = 500;
/// Each part works out anew what all have in common, on a budget of its own.
const MAX_PARTS: usize = 40;
const FEW_PARTS: usize = 4;
/// How many items `stream` starts for each thread, ahead of the one whose result it waits for.
const STREAMED_PER_THREAD: usize = 6;
/// The system hands over memory in pages of at least the first size. One thread asks for the second size at a time.
const PAGE_BYTES: usize = 4 << 10;
const BUFFER_PART_BYTES: usize = 4 << 20;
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

/// Like [`each`] if the work comes to `length` changes and that is many, and else on this thread.
pub fn each_if_long<T: Send, R: Send>(length: usize, items: Vec<T>, map: impl Fn(T) -> R + Sync) -> Vec<R> {
    if length < MIN_SHARED { items.into_iter().map(map).collect() } else { each(items, map) }
}

/// Maps the parts of a long list on all cores, or all of a short one. What a part works out is freed when it is done.
pub fn in_parts<R: Send>(length: usize, map: impl Fn(Range<usize>) -> R + Sync) -> Vec<R> {
    each(parts(length, MAX_PARTS), map)
}

/// The same, [`joined`], for a large list of `count` results. The parts are added as they are done, so that it does not
/// take twice its memory.
pub fn joined_in_parts<R: Send>(length: usize, count: usize, map: impl Fn(Range<usize>) -> Vec<R> + Sync) -> Vec<R> {
    if length < MIN_SHARED || pool_to_wait_for().is_none() {
        return joined(in_parts(length, map));
    }
    let (mut all, parts) = (Vec::with_capacity(count), parts(length, MAX_PARTS));
    let Ok(()) = stream(
        &parts,
        |part| map(part.clone()),
        |mut part| {
            all.append(&mut part);
            Ok::<_, Infallible>(())
        },
    );
    all
}

/// Like [`in_parts`], for work that every part would repeat much of, such as evaluating a large local.
pub fn in_few_parts<R: Send>(length: usize, map: impl Fn(Range<usize>) -> R + Sync) -> Vec<R> {
    each(parts(length, FEW_PARTS), map)
}

/// The same for so many `items`, if the work on them comes to many `changes` and is worth repeating only once.
pub fn in_halves_if_long<R: Send>(changes: usize, items: usize, map: impl Fn(Range<usize>) -> R + Sync) -> Vec<R> {
    if changes < MIN_SHARED { vec![map(0..items)] } else { each(vec![0..items / 2, items / 2..items], map) }
}

/// Where a long list is cut depends on its length alone, and not on the machine.
fn parts(length: usize, most: usize) -> Vec<Range<usize>> {
    let count = if length < MIN_SHARED { 1 } else { most.min(length / PART) };
    (0..count).map(|at| length * at / count..length * (at + 1) / count).collect()
}

/// The results of a long list, from all cores and in order. Each item gives any number of them.
pub fn flat_map<'a, T: Sync, R: IntoIterator<Item: Send>>(
    items: &'a [T],
    map: impl Fn(&'a T) -> R + Sync,
) -> Vec<R::Item> {
    joined(in_parts(items.len(), |part| items[part].iter().flat_map(&map).collect()))
}

/// Maps a long list on all cores, straight into the list of results. `start` makes what neighbouring items share, such as a
/// cache. Where the list is cut depends on the timing, so no result may depend on that.
pub fn map_mut<T: Send, Shared, R: Send>(
    items: &mut [T],
    start: impl Fn() -> Shared + Sync,
    map: impl Fn(&mut Shared, &mut T) -> R + Sync,
) -> Vec<R> {
    if items.len() >= MIN_SHARED
        && let Some(pool) = &*POOL
    {
        return pool.install(|| items.par_iter_mut().with_max_len(PART).map_init(&start, &map).collect());
    }
    let mut shared = start();
    items.iter_mut().map(|item| map(&mut shared, item)).collect()
}

/// Frees what the work on `length` changes has left, on another thread if that is many.
pub fn free_if_long(length: usize, garbage: impl Send + 'static) {
    if length >= MIN_SHARED
        && let Some(pool) = &*POOL
    {
        pool.spawn(|| drop(garbage));
    }
}

/// Room for this many bytes. The system takes longer to hand over new memory than to read a file into it, so all cores ask
/// for a large buffer's pages.
pub fn buffer(capacity: usize) -> Vec<u8> {
    let mut buffer = vec![0; capacity];
    each(buffer.chunks_mut(BUFFER_PART_BYTES).collect(), |part| part.chunks_mut(PAGE_BYTES).for_each(|it| it[0] = 1));
    buffer.clear();
    buffer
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

/// Maps the items that `produce` hands on while it is still making more, if the work comes to about `length` changes and
/// that is many. Then hands on the results in order.
pub fn as_they_come<T: Send, R: Send, Made>(
    length: usize,
    produce: impl FnOnce(&mut dyn FnMut(T)) -> Made,
    map: impl Fn(T) -> R + Sync,
    mut take: impl FnMut(R),
) -> Made {
    let Some(pool) = (length >= MIN_SHARED).then(|| POOL.as_ref()).flatten() else {
        return produce(&mut |item| take(map(item)));
    };
    let mut started = Vec::new();
    let made = pool.in_place_scope_fifo(|scope| {
        let made = produce(&mut |item| started.push(start(scope, &map, item)));
        if pool_to_wait_for().is_some() {
            started.drain(..).map(wait_for).for_each(&mut take);
        }
        made
    });
    started.into_iter().map(wait_for).for_each(take);
    made
}

fn start<'s, T: Send + 's, R: Send + 's>(
    scope: &ScopeFifo<'s>,
    map: &'s (impl Fn(T) -> R + Sync),
    item: T,
) -> mpsc::Receiver<R> {
    let (sender, result) = mpsc::sync_channel(1);
    scope.spawn_fifo(move |_| drop(sender.send(stack::with_room(STACK_BYTES / 2, || map(item)))));
    result
}

fn wait_for<R>(result: mpsc::Receiver<R>) -> R {
    result.recv().expect("a job ends with its result or with the run")
}

/// Maps the items on other threads, and hands on the results in order. Only a few are in memory at any time.
pub fn stream<T: Sync, R: Send, E>(
    items: &[T],
    map: impl Fn(&T) -> R + Sync,
    mut take: impl FnMut(R) -> Result<(), E>,
) -> Result<(), E> {
    let pool = if items.len() > 1 { pool_to_wait_for() } else { None };
    let Some(pool) = pool else { return items.iter().map(map).try_for_each(take) };
    pool.in_place_scope_fifo(|scope| {
        let mut started = items.iter().map(|item| start(scope, &map, item));
        let mut waiting = VecDeque::from_iter(started.by_ref().take(STREAMED_PER_THREAD * pool.current_num_threads()));
        while !waiting.is_empty() {
            // To wake this thread stops one that works, so it sleeps until the last of several results is there.
            let results = Vec::from_iter(waiting.drain(..waiting.len().div_ceil(2)).rev().map(wait_for));
            for result in results.into_iter().rev() {
                waiting.extend(started.next());
                take(result)?;
            }
        }
        Ok(())
    })
}

/// None on a thread of the pool. It must not wait for a result, since it may be the one that has to work that out.
fn pool_to_wait_for() -> Option<&'static ThreadPool> {
    POOL.as_ref().filter(|pool| pool.current_thread_index().is_none())
}

/// A lock is poisoned only by a panic, which ends the run.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
