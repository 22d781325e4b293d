//! One self-contained page.

use std::io::{self, Write};

use super::View;
use crate::report::Report;

pub fn html(reports: &[Report], view: &View, out: &mut impl Write) -> io::Result<()> {
    super::text(reports, view, out)
}
