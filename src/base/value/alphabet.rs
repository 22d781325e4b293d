//! A set of characters. It lists those of ASCII one by one, and has either all others or none.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Alphabet {
    /// One bit for each character.
    ascii: u128,
    pub has_others: bool,
}

impl Alphabet {
    pub const ANY: Alphabet = Alphabet { ascii: u128::MAX, has_others: true };
    pub const DIGITS: Alphabet = Alphabet::parse("0-9");

    /// Reads ASCII characters and ranges, as in `a-z0-9.-`. A `^` at the start gives all but those.
    pub const fn parse(class: &str) -> Alphabet {
        let class = class.as_bytes();
        let is_negated = !class.is_empty() && class[0] == b'^';
        let (mut ascii, mut at) = (0, is_negated as usize);
        while at < class.len() {
            let is_range = at + 2 < class.len() && class[at + 1] == b'-';
            let last = if is_range { class[at + 2] } else { class[at] };
            ascii |= (u128::MAX << class[at]) & (u128::MAX >> (127 - last));
            at += if is_range { 3 } else { 1 };
        }
        Alphabet { ascii: if is_negated { !ascii } else { ascii }, has_others: is_negated }
    }

    /// The characters of this text.
    pub fn of(text: &str) -> Alphabet {
        text.chars().map(Alphabet::from).fold(Alphabet::default(), Alphabet::with)
    }

    pub fn with(self, other: Alphabet) -> Alphabet {
        Alphabet { ascii: self.ascii | other.ascii, has_others: self.has_others || other.has_others }
    }

    pub fn without(self, other: Alphabet) -> Alphabet {
        Alphabet { ascii: self.ascii & !other.ascii, ..self }
    }

    pub fn overlaps(self, other: Alphabet) -> bool {
        self.ascii & other.ascii != 0 || self.has_others && other.has_others
    }

    pub fn contains(self, character: char) -> bool {
        self.overlaps(character.into())
    }

    pub fn is_empty(self) -> bool {
        self == Alphabet::default()
    }

    pub fn ascii(self) -> impl Iterator<Item = u8> {
        (0..128).filter(move |byte| self.ascii >> byte & 1 == 1)
    }

    /// Its character, if it has just one.
    pub fn only(self) -> Option<char> {
        (self.ascii.count_ones() == 1 && !self.has_others).then(|| char::from(self.ascii.trailing_zeros() as u8))
    }

    /// What its characters become in upper or in lower case. A few beyond ASCII become a letter of ASCII.
    pub fn in_case(self, is_upper: bool) -> Alphabet {
        let change = |byte: u8| if is_upper { byte.to_ascii_uppercase() } else { byte.to_ascii_lowercase() };
        let from_others = if self.has_others { "iks" } else { "" };
        let ascii = self.ascii().chain(from_others.bytes()).fold(0, |all, byte| all | 1 << change(byte));
        Alphabet { ascii, ..self }
    }
}

impl From<char> for Alphabet {
    fn from(character: char) -> Self {
        Alphabet { ascii: 1_u128.checked_shl(character.into()).unwrap_or(0), has_others: !character.is_ascii() }
    }
}
