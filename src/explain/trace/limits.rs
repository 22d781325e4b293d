//! The limits of tracing, and what happens past each.

/// The holes that one value may always visit, and the further ones that the values in one part of a plan share. 5,000
/// values that each depend on 5,000 others would otherwise list 25 million sources. Past them, the value is `Unresolved`.
pub const FREE_VISITS: usize = 400;
pub const SHARED_VISITS: usize = 1_000_000;
/// The candidates for the source of one value, without source code. Past it, the value is `Unresolved`.
pub const MAX_CANDIDATES: usize = 100;
/// The steps into an unknown value. Past it, the source is the part that holds the one that is read.
pub const MAX_PART_STEPS: usize = 128;
/// The comparisons that pair the members of one set with what is written. Past it, the other members are `Unresolved`.
pub const MAX_PAIRING_COMPARISONS: usize = 200_000;
/// The length of a sequence in which a member is looked for at other positions. In a longer one, a member that is not
/// at its own position is not held against the source.
pub const MAX_SEARCHED_MEMBERS: usize = 32;
/// The instances of one resource whose known arguments are held against the plan to find stale source. Of the others,
/// only the arguments with unknown values are.
pub const CHECKED_INSTANCES: usize = 64;

/// The nodes of one preview, those that it may always have, and the further ones that the previews in one part of a plan
/// share. The instances of one argument get equal shares of those. Past them, the value has no preview.
pub const MAX_PREVIEW_SIZE: usize = 100_000;
pub const FREE_PREVIEW_SIZE: usize = 500;
pub const SHARED_PREVIEW_SIZE: usize = 500_000;
/// The resources that a preview is carried through. Past it, the next one shows a hole in its place.
pub const MAX_PREVIEW_HOPS: usize = 16;
/// The pieces that `replace` puts into one text. Past it, the result is a hole.
pub const MAX_REPLACEMENTS: usize = 64;

/// Of one value, so many places of secrets are looked for in its old text. The lines that it loses are masked all the same.
pub const MAX_SECRET_PLACES: usize = 50;
