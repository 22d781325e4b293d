//! Sequences and objects. Each sums up its contents once, so that no later question needs a walk.

use super::{Mark, Sample, Value};
use crate::base::address::Str;
use crate::base::stack;

/// What a value holds at any depth.
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    /// Roughly the number of nodes a full walk would visit, shared parts counted each time.
    pub size: u32,
    pub depth: u16,
    pub has_hole: bool,
    /// The greatest mark.
    pub mark: Option<Mark>,
}

impl Extent {
    pub const LEAF: Extent = Extent { size: 1, depth: 0, has_hole: false, mark: None };

    /// Text counts by the memory it takes, about one node for 32 bytes.
    pub fn text(bytes: usize) -> Extent {
        Extent { size: u32::try_from(1 + bytes / 32).unwrap_or(u32::MAX), ..Extent::LEAF }
    }

    pub fn around<'a>(children: impl IntoIterator<Item = &'a Value>) -> Extent {
        children.into_iter().map(Value::extent).fold(Extent::LEAF, |sum, child| Extent {
            size: sum.size.saturating_add(child.size),
            depth: sum.depth.max(child.depth.saturating_add(1)),
            has_hole: sum.has_hole || child.has_hole,
            mark: sum.mark.max(child.mark),
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SequenceKind {
    Tuple,
    List,
    /// In Terraform's order and without duplicates, as far as the members are known.
    Set,
    /// A list or a tuple, such as a slice of an untyped sequence.
    Ordered,
    /// From plan JSON, where the three look alike.
    Untyped,
}

impl SequenceKind {
    /// Whether we do not know which type Terraform gives it.
    pub fn is_open(self) -> bool {
        matches!(self, SequenceKind::Ordered | SequenceKind::Untyped)
    }

    /// For what a function makes of such a sequence, which is no set.
    pub fn ordered(self) -> SequenceKind {
        if self == SequenceKind::Untyped { SequenceKind::Ordered } else { self }
    }
}

#[derive(Debug, derive_more::Deref)]
pub struct Sequence {
    pub kind: SequenceKind,
    pub(super) extent: Extent,
    pub(super) sample: Sample,
    #[deref(forward)]
    items: Box<[Value]>,
}

impl Sequence {
    pub(super) fn new(kind: SequenceKind, items: Box<[Value]>) -> Self {
        Sequence { kind, extent: Extent::around(&items), sample: None, items }
    }

    pub(super) fn empty(kind: SequenceKind, sample: Sample) -> Self {
        Sequence { kind, extent: Extent::LEAF, sample, items: Box::default() }
    }
}

/// The depth of a value is limited, but not that of the samples in it, of which each may hold another.
impl Drop for Sequence {
    fn drop(&mut self) {
        stack::grow_if_low!(drop((std::mem::take(&mut self.items), self.sample.take())));
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ObjectKind {
    Object,
    Map,
    /// From plan JSON, where the two look alike.
    Untyped,
}

/// Entries are sorted bytewise by key, which is Terraform's order.
#[derive(Debug, derive_more::Deref)]
pub struct Object {
    pub kind: ObjectKind,
    pub(super) extent: Extent,
    pub(super) sample: Sample,
    #[deref(forward)]
    entries: Box<[(Str, Value)]>,
}

impl Object {
    pub(super) fn new(kind: ObjectKind, mut entries: Vec<(Str, Value)>) -> Self {
        if !entries.is_sorted_by(|a, b| order(&a.0, &b.0).is_lt()) {
            entries.reverse();
            entries.sort_by(|a, b| a.0.cmp(&b.0));
            entries.dedup_by(|a, b| a.0 == b.0);
        }
        let extent = Extent::around(entries.iter().map(|(_, value)| value));
        Object { kind, extent, sample: None, entries: entries.into() }
    }

    pub(super) fn empty(kind: ObjectKind, sample: Sample) -> Self {
        Object { kind, extent: Extent::LEAF, sample, entries: Box::default() }
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        let index = self.entries.binary_search_by(|(name, _)| order(name, key)).ok()?;
        Some(&self.entries[index].1)
    }
}

impl Drop for Object {
    fn drop(&mut self) {
        stack::grow_if_low!(drop((std::mem::take(&mut self.entries), self.sample.take())));
    }
}

/// Bytewise. Most keys differ in their first byte, which spares a call to `memcmp`.
fn order(a: &str, b: &str) -> std::cmp::Ordering {
    a.bytes().next().cmp(&b.bytes().next()).then_with(|| a.cmp(b))
}
