/// A large plan is millions of small values, and the system allocator took a third of the time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// A freed block of this size goes back to the system at once. The allocator would keep it, and could not use it for
/// small values. The size is above the size of a view's buffers, which come and go all the time.
const RETURNED_KIB: std::ffi::c_long = 576;
/// Smaller ones go back after this time. The allocator's default of a second raises the peak for a large page by up to a tenth.
const RETURNED_AFTER_MILLISECONDS: std::ffi::c_long = 20;
/// This value of `destroy_on_exit` keeps the allocator from tidying its pages as the process ends, which only takes time.
const NO_WORK_AT_EXIT: std::ffi::c_long = 2;

fn main() -> std::process::ExitCode {
    mimalloc::option_set(mimalloc::sys::mi_option_arena_purge_immediate_size, RETURNED_KIB);
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, RETURNED_AFTER_MILLISECONDS);
    mimalloc::option_set(mimalloc::sys::mi_option_destroy_on_exit, NO_WORK_AT_EXIT);
    tfplan_explain::run()
}
