//! The limits on reading a plan, each with what happens past it.

/// Module calls in one address. With more, the plan is refused, as it is for JSON that is nested deeper than this.
pub const MAX_MODULES_IN_ADDRESS: usize = 128;
/// Members of a list among which a secret is followed to the other side of a change. In a longer list it is looked for
/// at the same position. A member that may be any of more sensitive ones than this is masked as a whole.
pub const MAX_FOLLOWED: usize = 100;
/// The size of a collection that is named like a secret. A larger one is withheld as a whole, and not text by text.
pub const MAX_SEARCHED_SIZE: u32 = 2_000;
