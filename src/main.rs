/// A large plan is millions of small values, and the system allocator took a third of the time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// A freed block of this size goes back to the system at once. The allocator would keep it for seconds, and could not use
/// it for small values. It is above the size of a view's buffers, which come and go all the time.
const RETURNED_KIB: std::ffi::c_long = 576;

fn main() -> std::process::ExitCode {
    mimalloc::option_set(mimalloc::sys::mi_option_arena_purge_immediate_size, RETURNED_KIB);
    tfplan_explain::run()
}
