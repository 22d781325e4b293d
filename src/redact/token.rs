//! Tokens stand for secrets where those must be compared.

use std::hash::{BuildHasher, Hasher, RandomState};

use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use crate::base::stack;
use crate::base::value::{Hole, Value};

/// Equal for equal content, and nothing more. It has no order, so output cannot come to depend on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Token {
    /// Of all that is known. Each run has other tokens.
    pub known: u64,
    /// Tells its holes from any others.
    holes: usize,
}

/// The user's key for digests that cover secrets.
#[derive(Clone, Debug)]
pub struct DigestKey(Hmac<Sha256>);

#[derive(Default)]
pub(super) struct Tokens(RandomState);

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
        let (mut hasher, mut holes) = (self.0.build_hasher(), 0);
        feed(value, &mut |bytes| hasher.write(bytes), &mut holes);
        Token { known: hasher.finish(), holes }
    }
}

fn feed(value: &Value, write: &mut dyn FnMut(&[u8]), holes: &mut usize) {
    stack::grow_if_low!(feed(value, write, holes));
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
