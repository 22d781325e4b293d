//! The limits of `applied`, each with what happens past it.

/// In a longer list no member is looked for, and the whole list is given as the value.
pub const MAX_SEARCHED_MEMBERS: usize = 200;
