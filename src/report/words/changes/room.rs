//! How much of the changes the first screen lists.

/// How much is listed. What holds data or is edited is named beyond that.
#[derive(Clone, Copy)]
pub struct Room {
    /// The lines for replacements that only follow from others.
    pub followers: usize,
    /// The lines for the updates that show their values.
    pub edits: usize,
    /// The addresses that a list names before it counts the rest.
    pub named: usize,
}

impl Room {
    pub const USUAL: Room = Room { followers: 10, edits: 6, named: 3 };
    pub const ALL: Room = Room { followers: usize::MAX, edits: usize::MAX, named: usize::MAX };

    pub fn is_all(&self) -> bool {
        self.named == usize::MAX
    }

    pub fn of(is_full: bool) -> Room {
        if is_full { Room::ALL } else { Room::USUAL }
    }
}
