//! The views. Each reads reports and writes one format.

use std::io::{self, Write};

use crate::report::Report;

#[derive(Clone, Copy, Debug, Default)]
pub struct View {
    pub color: bool,
    /// Unfold everything, and show each source's route.
    pub full: bool,
}

pub fn text(_reports: &[Report], _view: &View, _out: &mut impl Write) -> io::Result<()> {
    Ok(())
}

pub fn json(_reports: &[Report], _out: &mut impl Write) -> io::Result<()> {
    Ok(())
}
