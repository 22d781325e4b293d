//! Tokens stand for secrets where those must be compared.

use std::hash::{BuildHasher, DefaultHasher, Hash, Hasher, RandomState};
use std::sync::Mutex;

use foldhash::HashMap;
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use crate::base::stack;
use crate::base::threads::locked;
use crate::base::value::{CacheKey, Hole, Value};

/// Equal for equal content, and nothing more. It has no order, so output cannot come to depend on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Token {
    /// Of all that is known. Each run has other tokens.
    pub known: u64,
    /// Tells its holes from any others.
    holes: u64,
}

/// The user's key for digests that cover secrets.
#[derive(Clone, Debug)]
pub struct DigestKey(Hmac<Sha256>);

#[derive(Default)]
pub(super) struct Tokens {
    seed: RandomState,
    /// Each hole that has gone into a token has a number of its own.
    hole_numbers: Mutex<HashMap<CacheKey, usize>>,
}

impl DigestKey {
    pub fn new(text: &str) -> DigestKey {
        DigestKey(Hmac::new_from_slice(text.as_bytes()).expect("HMAC takes a key of any length"))
    }

    pub fn sign(&self, bytes: &[u8]) -> [u8; 32] {
        self.0.clone().chain_update(bytes).finalize().into_bytes().into()
    }
}

impl Tokens {
    pub fn of(&self, value: &Value) -> Token {
        let (mut known, mut holes) = (self.seed.build_hasher(), 0);
        self.feed(value, &mut known, &mut holes);
        Token { known: known.finish(), holes }
    }

    fn feed(&self, value: &Value, known: &mut DefaultHasher, holes: &mut u64) {
        stack::grow_if_low!(self.feed(value, known, holes));
        let mut inner: &[Value] = &[];
        match value.unmarked() {
            Value::Sequence(items) => ('[', items.len()).hash(known),
            Value::Object(entries) => ('{', Vec::from_iter(entries.iter().map(|(key, _)| key))).hash(known),
            Value::Hole(hole) => {
                let mut numbers = locked(&self.hole_numbers);
                let next = numbers.len() + 1;
                *holes = self.seed.hash_one((*holes, numbers.entry(CacheKey::of_core(hole)).or_insert(next)));
                inner = match hole.core() {
                    Hole::Template(parts) => parts,
                    Hole::Encoded(_, content) | Hole::Block(content) => std::slice::from_ref(content),
                    _ => &[],
                };
                ('?', inner.len()).hash(known);
            }
            scalar => scalar.hash(known),
        }
        value.unmarked().children().chain(inner).for_each(|child| self.feed(child, known, holes));
    }
}
