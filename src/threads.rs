//! Spreads the work on a large plan over two cores. The result never depends on the timing.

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
