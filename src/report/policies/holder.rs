//! What access is worked out for, such as a role or a bucket, and what one resource gives it.

use by_address::ByAddress;
use smallvec::SmallVec;

use super::statement::{Statement, StatementField};
use super::term::Term;
use crate::base::address::Str;
use crate::base::hashed::Hashed;
use crate::base::providers::access_rows::HolderKind;
use crate::base::value::ChangeId;
use crate::redact::Label;

pub type AccessHolder = Hashed<HolderName>;

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct HolderName {
    pub kind: ByAddress<&'static HolderKind>,
    /// The type of its object. For a grantee: the family of the types that grant to it.
    pub(super) type_name: Str,
    /// The argument that names a grantee, since a user and a group can have the same name.
    pub(super) named_by: Option<&'static str>,
    pub name: Term,
    /// Where it is, or what a grantee is given roles on.
    pub scope: Vec<StatementField>,
    pub(super) configuration: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum HeldItem {
    Statement(Hashed<Statement>),
    /// A policy that is attached to it, or a group that it is in.
    Attached(AccessHolder),
    Boundary(AccessHolder),
    /// A part of a policy that we cannot read.
    Unreadable(Term),
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Holding {
    pub holder: AccessHolder,
    pub item: HeldItem,
    /// The name of the document that it stands in. The holder has one document of each name, whoever writes it.
    pub document: Option<Term>,
}

/// One statement or binding as it is written, and what it gives to whom.
#[derive(Default)]
pub struct Clause {
    /// None for a part that we cannot read.
    pub written: Option<Hashed<Statement>>,
    pub name: Option<Term>,
    pub holdings: SmallVec<[Holding; 1]>,
}

/// One attribute of a resource that holds a policy, or a resource that is a binding, before or after the apply.
#[derive(Default)]
pub struct PolicySide {
    pub attribute: Option<Label>,
    pub clauses: Vec<Clause>,
    /// Whose document it is. None for a binding.
    pub holder: Option<AccessHolder>,
    /// The policy or group that the resource makes.
    pub declares: Option<AccessHolder>,
    pub exclusive: Option<ExclusiveList>,
    /// The provider fills it in with what other resources write.
    pub is_left_to_provider: bool,
    pub notes: ReadingNotes,
}

/// What the holder keeps, besides what the resource itself gives it.
#[derive(PartialEq, Eq)]
pub enum ExclusiveList {
    NoOtherPolicies(AccessHolder),
    OnlyDocuments(AccessHolder, Vec<Term>),
}

/// What reading the values took.
#[derive(Default)]
pub struct ReadingNotes {
    pub has_unknown: bool,
    pub is_previewed: bool,
    /// It rests on something that is only likely.
    pub is_assumed: bool,
    pub followed: Option<ChangeId>,
}

impl ExclusiveList {
    pub fn holder(&self) -> &AccessHolder {
        let (ExclusiveList::NoOtherPolicies(holder) | ExclusiveList::OnlyDocuments(holder, _)) = self;
        holder
    }
}

impl PolicySide {
    pub fn holdings(&self) -> impl Iterator<Item = &Holding> {
        self.clauses.iter().flat_map(|clause| &clause.holdings)
    }

    pub fn is_partial(&self) -> bool {
        self.clauses.iter().any(|clause| clause.written.is_none())
    }
}
