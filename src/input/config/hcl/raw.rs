//! What parsing a file gives, in either syntax: its body, or a fault.

use std::collections::BTreeMap;
use std::fmt;

use crate::base::address::Str;
use crate::base::names;
use crate::base::value::Location;
use crate::input::config::Argument;

/// A body in either syntax, before its names have a meaning.
#[derive(Clone, Default)]
pub struct RawBody {
    pub arguments: BTreeMap<Str, Argument>,
    pub blocks: Vec<LabelledBlock>,
}

#[derive(Clone)]
pub struct LabelledBlock {
    pub name: Str,
    pub labels: Vec<Str>,
    pub section: RawBody,
    pub location: Location,
    pub last_line: usize,
}

/// Why a file or a declaration was left out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub file: Str,
    pub line: Option<usize>,
    pub kind: FaultKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultKind {
    Syntax,
    TooComplex,
    TooLarge,
    Unreadable,
    Duplicate,
    EditedSincePlan,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.file)?;
        self.line.iter().try_for_each(|line| write!(f, ":{line}"))?;
        f.write_str(match self.kind {
            FaultKind::Syntax => " does not parse",
            FaultKind::TooComplex => " is too complex to parse",
            FaultKind::TooLarge => " is too large",
            FaultKind::Unreadable => " is not a readable file",
            FaultKind::Duplicate => " repeats a declaration",
            FaultKind::EditedSincePlan => " was edited after the plan was made",
        })
    }
}

/// A fault and the line that it is on.
pub type Rejection = (FaultKind, usize);

/// Turns offsets into locations.
pub struct LineIndex {
    file: Str,
    ends: Vec<usize>,
}

impl LineIndex {
    pub fn new(file: &Str, text: &str) -> LineIndex {
        LineIndex { file: names::shared(file), ends: text.match_indices('\n').map(|(offset, _)| offset).collect() }
    }

    pub fn locate(&self, offset: usize) -> Location {
        Location { file: self.file.clone(), line: self.line(offset) }
    }

    pub fn line(&self, offset: usize) -> usize {
        self.ends.partition_point(|end| *end < offset) + 1
    }
}
