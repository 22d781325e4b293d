//! Tokens stand for secrets where those must be compared.

use std::hash::{BuildHasher, Hasher, RandomState};

use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use crate::value::{Hole, Value};

/// Equal for equal content, and nothing more. It has no order, so output cannot come to depend on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Token {
    /// Of all that is known. It is the same in another run only if both have the same [`DigestKey`].
    pub known: u64,
    /// Tells its holes from any others.
    holes: usize,
}

/// The user's key for digests that cover secrets.
#[derive(Clone, Debug)]
pub struct DigestKey(Hmac<Sha256>);

pub(super) struct Tokens {
    key: Option<DigestKey>,
    random: RandomState,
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
    pub fn new(key: Option<&DigestKey>) -> Tokens {
        Tokens { key: key.cloned(), random: RandomState::new() }
    }

    pub fn of(&self, value: &Value) -> Token {
        let mut holes = 0;
        let known = match self.key.clone() {
            Some(DigestKey(mut mac)) => {
                feed(value, &mut |bytes| mac.update(bytes), &mut holes);
                mac.finalize().into_bytes()[..8].iter().fold(0, |all, byte| all << 8 | u64::from(*byte))
            }
            None => {
                let mut hasher = self.random.build_hasher();
                feed(value, &mut |bytes| hasher.write(bytes), &mut holes);
                hasher.finish()
            }
        };
        Token { known, holes }
    }
}

/// Stored digests rest on these bytes, so they never change.
fn feed(value: &Value, write: &mut dyn FnMut(&[u8]), holes: &mut usize) {
    let mut part = |tag: u8, length: usize, text: &str| {
        [&[tag], &(length as u64).to_be_bytes()[..], text.as_bytes()].into_iter().for_each(&mut *write);
    };
    let value = value.unmarked();
    let mut inner: &[Value] = &[];
    match value {
        Value::Null(_) | Value::Secret(_) => part(b'n', 0, ""),
        Value::Bool(flag) => part(b'b', usize::from(*flag), ""),
        Value::Number(number) => part(b'#', number.text().len(), number.text()),
        Value::String(text) => part(b's', text.len(), text),
        Value::Sequence(items) => part(b'[', items.len(), ""),
        Value::Object(entries) => {
            part(b'{', entries.len(), "");
            entries.iter().for_each(|(key, _)| part(b's', key.len(), key));
        }
        Value::Hole(hole) => {
            *holes = holes.wrapping_mul(31).wrapping_add(std::ptr::from_ref(hole.core()).addr());
            inner = match hole.core() {
                Hole::Template(parts) => parts,
                Hole::Encoded(_, content) | Hole::Block(content) => std::slice::from_ref(content),
                _ => &[],
            };
            part(b'?', inner.len(), "");
        }
    }
    value.children().chain(inner).for_each(|child| feed(child, write, holes));
}
