//! The limits of the search for causes, and what happens past each. Those of [`trace`](crate::explain::trace) hold
//! here too: a value that is past one of them gets a `NotTraced` note.

/// The locals, variables and outputs that are followed from one argument to the resources whose instances it depends
/// on. Past it, the change gets a `NotTraced` note.
pub const MAX_FOLLOWED_NAMES: usize = 500;
/// The comparisons of members that drifted with the other members of their sequence. Past it, a `NotTraced` note says
/// that we cannot tell whether the drift is undone.
pub const MAX_DRIFT_COMPARISONS: usize = 200_000;
/// The destroyed objects that one new object is compared with. Past it, none of them is called renamed, so each is
/// shown as the plain destroy that the plan says it is.
pub const MAX_RENAME_CANDIDATES: usize = 100;
/// The groups of new objects of one type, by which attributes they know. Each takes a pass over the destroys of that
/// type. Past it, no object of the type is called renamed.
pub const MAX_RENAME_GROUPS: usize = 100;
/// The changes that the unknown arguments of one new object may come from. Past it, it is not called renamed.
pub const MAX_RENAME_SOURCES: usize = 2_000;
/// The sources of one unknown value that each get a link. Past it, one link leads to all of them.
pub const MAX_SEPARATE_LINKS: usize = 16;
/// The files that are named as the inputs of one value. Past it, their common folder is named, if they have one.
pub const MAX_NAMED_FILES: usize = 3;
/// The root causes that a change may always list, and the further ones that all changes share. In a chain of 5,000 edited
/// resources they would otherwise come to 12 million. Past them, a change has only its first ones, and is not fully traced.
pub const FREE_ROOTS: usize = 200;
pub const SHARED_ROOTS: usize = 1_000_000;
