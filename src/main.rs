/// A large plan is millions of small values, and the system allocator took a third of the time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const ARENA_KIB: std::ffi::c_long = 128 << 10;

fn main() -> std::process::ExitCode {
    // The allocator would reserve 1 GiB at a time, which under `ulimit -v` may leave no room for a stack.
    mimalloc::option_set(mimalloc::sys::mi_option_arena_reserve, ARENA_KIB);
    tfplan_explain::run()
}
