//! Takes some blocks out of a file that has very many, so that comparing them need not read the others.

use std::collections::BTreeSet;

use foldhash::HashMap;

use crate::base::address::Str;
use crate::input::config::hcl::{self, Fault, LabelledBlock, RawBody};

/// A parsed file, in which the blocks of some types can be found by their label.
pub struct IndexedFile {
    lines: Vec<Str>,
    by_label: HashMap<Str, Vec<LabelledBlock>>,
    rest: RawBody,
}

/// A file without some of its blocks.
#[derive(Default)]
pub struct Excerpt {
    pub(super) body: RawBody,
    /// The lines of its blocks, each with its number.
    pub(super) lines: Vec<(usize, Str)>,
}

impl IndexedFile {
    pub fn new(file: &Str, text: &str, types: &[&str]) -> Result<IndexedFile, Fault> {
        let (mut rest, mut by_label) = (hcl::parse_file(file, text)?, HashMap::<_, Vec<_>>::default());
        for block in rest.blocks.extract_if(.., |block| types.contains(&&*block.name) && !block.labels.is_empty()) {
            by_label.entry(block.labels[0].clone()).or_default().push(block);
        }
        Ok(IndexedFile { lines: text.lines().map(Str::from).collect(), by_label, rest })
    }

    /// Of the indexed blocks it has only those with these labels.
    pub fn excerpt(&self, labels: &BTreeSet<Str>) -> Excerpt {
        let mut body = self.rest.clone();
        body.blocks.extend(labels.iter().filter_map(|label| self.by_label.get(label)).flatten().cloned());
        let numbers = body.blocks.iter().flat_map(|block| block.location.line..=block.last_line);
        let lines = numbers.filter_map(|number| Some((number, self.lines.get(number.checked_sub(1)?)?.clone())));
        Excerpt { lines: lines.collect(), body }
    }
}
