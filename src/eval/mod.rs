//! Partial evaluation of the configuration against a plan.

pub mod access;
pub mod functions;
pub mod operators;

/// The files that `file()` and `templatefile()` name.
pub trait Files {
    /// The text at `path`, which is relative to the root module. None if it is missing, too large,
    /// not text, or outside both the repository and `module_dir`, the module that names it.
    fn read(&self, path: &str, module_dir: &str) -> Option<String>;
}
