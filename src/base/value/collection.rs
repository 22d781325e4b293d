//! Sequences and objects. Each sums up its contents once, so that no later question needs a walk.

use std::ops::Deref;

use smallvec::SmallVec;
use triomphe::{Arc, ThinArc};

use super::{Mark, Sample, Value};
use crate::base::address::Str;
use crate::base::names;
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ObjectKind {
    Object,
    Map,
    /// From plan JSON, where the two look alike.
    Untyped,
}

pub type Sequence = Collection<SequenceKind, Value>;

/// Entries are sorted bytewise by key, which is Terraform's order.
pub type Object = Collection<ObjectKind, (Str, Value)>;

/// The members and what is known of them are one allocation, since a large plan makes millions of these.
#[derive(Clone, Debug)]
pub struct Collection<Kind, Member>(ThinArc<CollectionHeader<Kind>, Member>);

#[derive(Debug)]
struct CollectionHeader<Kind> {
    kind: Kind,
    extent: Extent,
    sample: Sample,
}

/// The depth of a value is limited, but not that of the samples in it, of which each may hold another.
impl<Kind> Drop for CollectionHeader<Kind> {
    fn drop(&mut self) {
        if self.sample.is_some() {
            stack::grow_if_low!(drop(self.sample.take()));
        }
    }
}

/// Members on their way into a collection. Most collections are small enough for these to stay on the stack.
type Gathered<Member> = SmallVec<[Member; 32]>;

impl<Kind: Copy, Member> Collection<Kind, Member> {
    fn of(kind: Kind, members: impl ExactSizeIterator<Item = Member>, value_of: fn(&Member) -> &Value) -> Self {
        let mut all =
            ThinArc::from_header_and_iter(CollectionHeader { kind, extent: Extent::LEAF, sample: None }, members);
        let extent = Extent::around(all.slice.iter().map(value_of));
        all.with_arc_mut(|all| Arc::get_mut(all).expect("it is new").header_mut().extent = extent);
        Collection(all)
    }

    pub(super) fn empty(kind: Kind, sample: Sample) -> Self {
        Collection(ThinArc::from_header_and_iter(
            CollectionHeader { kind, extent: Extent::LEAF, sample },
            std::iter::empty(),
        ))
    }

    pub fn kind(&self) -> Kind {
        self.0.header.header.kind
    }

    pub(super) fn extent(&self) -> Extent {
        self.0.header.header.extent
    }

    pub(super) fn sample(&self) -> Option<&Value> {
        self.0.header.header.sample.as_deref()
    }

    /// Equal for its clones, and for no other collection that exists at the same time.
    pub(super) fn address(&self) -> usize {
        self.0.heap_ptr().addr()
    }

    pub fn is_clone_of(&self, other: &Self) -> bool {
        self.address() == other.address()
    }

    pub fn has_clones(&self) -> bool {
        ThinArc::strong_count(&self.0) > 1
    }
}

impl<Kind, Member> Deref for Collection<Kind, Member> {
    type Target = [Member];

    fn deref(&self) -> &[Member] {
        &self.0.slice
    }
}

impl Sequence {
    pub(super) fn new(kind: SequenceKind, items: impl IntoIterator<Item = Value>) -> Self {
        Sequence::of(kind, Gathered::from_iter(items).drain(..), |item| item)
    }

    pub(super) fn map(&self, map: impl FnMut(&Value) -> Value) -> Self {
        Sequence::of(self.kind(), self.iter().map(map), |item| item)
    }
}

impl Object {
    pub(super) fn new(kind: ObjectKind, entries: impl IntoIterator<Item = (Str, Value)>) -> Self {
        let mut entries = Gathered::from_iter(entries);
        if !are_in_order(&entries) {
            entries.reverse();
            entries.sort_by(|a, b| a.0.cmp(&b.0));
            entries.dedup_by(|a, b| a.0 == b.0);
        }
        Object::of_sorted(kind, entries.drain(..))
    }

    /// Each key must come before the next, bytewise.
    pub fn of_sorted(kind: ObjectKind, entries: impl ExactSizeIterator<Item = (Str, Value)>) -> Self {
        Object::of(kind, entries, |(_, value)| value)
    }

    /// The same keys with other values.
    pub fn map(&self, kind: ObjectKind, mut map: impl FnMut(&Str, &Value) -> Value) -> Value {
        Value::Object(Object::of_sorted(kind, self.iter().map(|(key, value)| (key.clone(), map(key, value)))))
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        names::find(self, key)
    }
}

/// Whether each key comes before the next, bytewise. Most differ in their first byte, which spares a call to `memcmp`.
pub(super) fn are_in_order(entries: &[(Str, Value)]) -> bool {
    entries.is_sorted_by(|(a, _), (b, _)| a.bytes().next().cmp(&b.bytes().next()).then_with(|| a.cmp(b)).is_lt())
}
