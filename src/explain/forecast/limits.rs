//! The limits of forecasts, and what happens past each.

/// The resources through which one value is followed in one go. Past it, the value stays unknown.
pub const MAX_HOPS: usize = 512;
/// How deep identifiers are built from each other, as an ARN is from a generated name. Past it, the part stays unknown.
pub const MAX_ID_NESTING: usize = 3;
/// The length of an id in which arguments are looked for. A longer one is not guessed to be built from them.
pub const MAX_ID_LENGTH: usize = 2_048;
/// The comparisons that pair the members of a set with what is written. Past it, the set is compared as a whole, and
/// the unknown values in it get no forecast.
pub const MAX_PAIRING_COMPARISONS: usize = 200_000;
/// The pending changes of a related type that are told apart from what a data source reads. Past it, one of them is
/// taken to be that object, so the read gets no forecast.
pub const MAX_RELATED_CHANGES: usize = 200;
/// The files of a directory that are compared with the base. Past it, what reads the directory gets no forecast.
pub const MAX_COMPARED_FILES: usize = 2_000;
/// The existing objects that must agree on the account and region in the id of a new object. Others are not asked, and
/// a forecast that rests on these is never certain.
pub const SIBLINGS_ASKED: usize = 8;
/// The sources of a value from which the reason of its forecast is taken. The outcome rests on all of them. A value with
/// more is also evaluated anew at each level.
pub const SOURCES_ASKED: usize = 16;
