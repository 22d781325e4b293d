//! Hashes that mean the same in another plan and in another release, with and without secrets.

use std::cell::RefCell;
use std::fmt::{self, Write};

use by_address::ByAddress;
use foldhash::HashMap;
use sha2::{Digest, Sha256};

use crate::base::address::{Step, Str, Traversal};
use crate::base::compare::Hashing;
use crate::base::providers::conventions::is_write_only;
use crate::base::providers::is_named_a_secret;
use crate::base::value::{Gap, Hole, Operation, Type, UnknownId, Value};
use crate::input::plan::Plan;
use crate::redact::{DigestKey, Redacted, Secrets, Text, TextPart};

type Sha = [u8; 32];

/// Two hashes of one thing, which are equal if it holds no secret.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(align(8))]
pub struct Hashes {
    /// With every secret left out, so that anyone may see it.
    pub public: Sha,
    /// A guess at a secret could be tested against this, so it leaves here only when signed.
    private: Sha,
}

/// The start of both. It tells in which of its parts a thing differs, once the whole hashes have shown that it does.
#[derive(Clone, Copy, PartialEq, Eq, derive_more::Debug)]
pub struct ShortHashes {
    pub public: [u8; SHORT_BYTES],
    #[debug(skip)]
    private: [u8; SHORT_BYTES],
}

/// Enough that nobody can craft two parts which seem the same.
const SHORT_BYTES: usize = 16;

impl Hashes {
    pub fn short(&self) -> ShortHashes {
        let [public, private] = [self.public, self.private].map(|sha| std::array::from_fn(|at| sha[at]));
        ShortHashes { public, private }
    }

    pub fn has_secret(&self) -> bool {
        self.public != self.private
    }

    pub fn signed(&self, key: &DigestKey) -> Sha {
        key.sign(&self.private)
    }

    /// For text that holds no secret.
    pub fn of(tag: &str, text: &str, parts: &[Hashes]) -> Hashes {
        let private = sha(tag, text, parts.iter().map(|part| &part.private));
        let has_secret = parts.iter().any(Hashes::has_secret);
        let public = if has_secret { sha(tag, text, parts.iter().map(|part| &part.public)) } else { private };
        Hashes { public, private }
    }

    /// For parts whose order does not count. Each hash is sorted by itself, so that the order tells nothing of a secret.
    pub fn unordered(tag: &str, parts: &[Hashes]) -> Hashes {
        let of = |side: fn(&Hashes) -> &Sha| {
            let mut sorted: Vec<&Sha> = parts.iter().map(side).collect();
            sorted.sort_unstable();
            sha(tag, "", sorted.into_iter())
        };
        Hashes { public: of(|part| &part.public), private: of(|part| &part.private) }
    }

    fn hidden(self) -> Hashes {
        Hashes { public: sha("secret", "", [].into_iter()), ..self }
    }
}

impl fmt::Debug for Hashes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Hashes").field("public", &self.public).finish_non_exhaustive()
    }
}

fn sha<'a>(tag: &str, text: &str, parts: impl Iterator<Item = &'a Sha>) -> Sha {
    let mut hasher = Sha256::new();
    for piece in [tag, text] {
        hasher.update((piece.len() as u64).to_be_bytes());
        // Copying nothing from an empty string's address, which is in no page, takes some processors very long.
        if !piece.is_empty() {
            hasher.update(piece);
        }
    }
    parts.for_each(|part| hasher.update(part));
    hasher.finalize().into()
}

pub struct BetweenPlans<'a> {
    plan: &'a Plan,
    secrets: &'a Secrets,
    /// By the tag and the text. Most of a plan is the same few keys, nulls and short values.
    texts: RefCell<HashMap<(&'static str, Str), Hashes>>,
    /// The unknown values of all instances of a resource share their paths.
    paths: RefCell<HashMap<ByAddress<&'a [Step]>, Hashes>>,
    null: Hashes,
}

impl<'a> BetweenPlans<'a> {
    pub fn new(plan: &'a Plan, secrets: &'a Secrets) -> Self {
        BetweenPlans {
            plan,
            secrets,
            texts: RefCell::default(),
            paths: RefCell::default(),
            null: Hashes::of("null", "", &[]),
        }
    }

    fn hash_text(&self, tag: &str, text: &Str) -> Hashes {
        // `plantimestamp()` gives every plan another value.
        let time = self.plan.timestamp.as_deref().filter(|time| !time.is_empty() && text.contains(time));
        let text = time.map_or_else(|| text.clone(), |time| text.replace(time, "\0plantimestamp()").into());
        let exact = Hashes::of(tag, &text, &[]);
        let redacted = self.secrets.value(&Value::String(text));
        if !redacted.has_mask() {
            return exact;
        }
        let mut shown = String::new();
        spell_without_secrets(&redacted, &mut shown);
        Hashes { public: sha("masked", &shown, [].into_iter()), ..exact }
    }
}

impl Hashing for BetweenPlans<'_> {
    type Hash = Hashes;

    fn node(&self, tag: &str, text: &str, parts: &[Hashes]) -> Hashes {
        if tag == "null" { self.null } else { Hashes::of(tag, text, parts) }
    }

    fn unordered(&self, tag: &str, parts: &mut [Hashes]) -> Hashes {
        Hashes::unordered(tag, parts)
    }

    /// By its address and its path. The keys within a sensitive value are secrets too.
    fn unknown(&self, id: UnknownId) -> Hashes {
        let site = self.plan.site(id);
        let address = self.plan.resource(site.owner).map(|change| change.address.clone()).unwrap_or_default();
        let hash_path = || self.text("path", &Traversal(&site.path).to_string().into());
        let path = *self.paths.borrow_mut().entry(ByAddress(&*site.path)).or_insert_with(hash_path);
        let after = self.plan.sides(site.owner).1;
        let is_marked = |depth| after.at(&site.path[..depth]).is_some_and(|value| value.mark().is_some());
        let is_within_secret = after.has_secret() && (0..site.path.len()).any(is_marked);
        let path = if is_within_secret { path.hidden() } else { path };
        Hashes::of("unknown", "", &[self.text("address", &address), path])
    }

    fn text(&self, tag: &'static str, text: &Str) -> Hashes {
        *self.texts.borrow_mut().entry((tag, text.clone())).or_insert_with(|| self.hash_text(tag, text))
    }

    fn guarded(&self, key: Option<&str>, value: &Value, hash: Hashes) -> Hashes {
        let is_secret = key.is_none_or(|key| is_write_only(key) || is_named_a_secret(key) && !is_switch(value));
        if is_secret && holds_known_data(value) { hash.hidden() } else { hash }
    }

    /// The `output` of a `terraform_data` has the type of its `input`.
    fn has_type(&self, id: UnknownId, path: &[Step], constraint: &Type) -> bool {
        let site = self.plan.site(id);
        let change = self.plan.resource(site.owner).filter(|it| &*it.instance.resource.type_name == "terraform_data");
        let input = change.filter(|_| *site.path == [Step::key("output")]).and_then(|it| it.after.get("input"));
        matches!(
            (input.and_then(|input| input.within(path)).as_ref().map(Value::unmarked), constraint),
            (Some(Value::String(_)), Type::String)
                | (Some(Value::Number(_)), Type::Number)
                | (Some(Value::Bool(_)), Type::Bool)
        )
    }
}

fn is_switch(value: &Value) -> bool {
    matches!(value, Value::Bool(_))
}

/// False for a plain reference such as `random_password.db.result` or an ephemeral variable, whose name is no secret.
fn holds_known_data(value: &Value) -> bool {
    crate::base::stack::grow_if_low!(holds_known_data(value));
    match (value.formula(), value.unmarked()) {
        (Some(formula), _) => match formula.operation {
            Operation::Convert(_) => formula.operands.iter().any(holds_known_data),
            // Its operands are an address, and arguments that have marks of their own.
            _ => !matches!(value.as_hole(), Some(Hole::Gap(Gap::External(_)))),
        },
        (None, Value::Hole(hole)) => match hole.core() {
            Hole::Unknown { .. } | Hole::Gap(Gap::External(_)) => false,
            Hole::Part(inner, _) | Hole::Converted(inner, _) => holds_known_data(inner),
            _ => true,
        },
        (None, Value::Null(_)) => false,
        (None, _) => true,
    }
}

/// All that the diff would show of text that holds a secret.
fn spell_without_secrets(value: &Redacted, out: &mut String) {
    let _ = match value {
        Redacted::Bool(flag) => write!(out, "{flag},"),
        Redacted::Number(text) | Redacted::String(Text::Plain(text)) => write!(out, "{}:{text}", text.len()),
        Redacted::String(Text::Parts(parts)) => parts.iter().try_for_each(|part| match part {
            TextPart::Literal(text) => write!(out, "{}:{text}", text.len()),
            _ => write!(out, "*"),
        }),
        Redacted::Encoded(encoded) => return spell_without_secrets(&encoded.content, out),
        _ => {
            out.push('(');
            value.items().iter().for_each(|item| spell_without_secrets(item, out));
            for (key, child) in value.entries() {
                let _ = write!(out, "{}={key}", key.len());
                spell_without_secrets(child, out);
            }
            write!(out, ")")
        }
    };
}
