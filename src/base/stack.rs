//! Grows the stack for deep recursion, such as the evaluation of 10,000 locals of which each names the next.
//!
//! A recursive function needs [`grow_if_low`] as its first line if its depth follows a chain: of references, of holes
//! within holes, or of changes that cause each other. One that only walks a collection, an expression or the tree of
//! modules needs none, unless its frames are large: the depth of those is limited, and fits into `RESERVE_BYTES`.

/// The stack that a thread starts with, and by which it grows. This is the usual size on Linux.
pub const STACK_BYTES: usize = 8 << 20;

/// What is kept free for the calls between two checks.
const RESERVE_BYTES: usize = 2 << 20;

/// If little stack is left, makes `$call` on a new one and returns its result from the enclosing function. `$call` is
/// that function again, with the same arguments.
macro_rules! grow_if_low {
    ($call:expr) => {
        if $crate::base::stack::is_low() {
            return $crate::base::stack::grown(|| $call);
        }
    };
}
pub(crate) use grow_if_low;

#[inline]
pub fn is_low() -> bool {
    stacker::remaining_stack().is_some_and(|left| left < RESERVE_BYTES)
}

/// Runs `work` on a new stack, which is freed afterwards.
#[cold]
pub fn grown<T>(work: impl FnOnce() -> T) -> T {
    stacker::grow(STACK_BYTES, work)
}

/// Runs `work` with at least this much stack. It is for a library's parser, in which we cannot check at each level.
pub fn with_room<T>(bytes: usize, work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(bytes, bytes.max(STACK_BYTES), work)
}
