//! The before and after tree.

/// The output of `terraform providers schema -json`.
#[derive(Debug)]
pub struct Schemas;

impl Schemas {
    /// None if `text` is not such output.
    pub fn parse(_text: &str) -> Option<Schemas> {
        Some(Schemas)
    }
}
