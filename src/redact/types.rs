//! Values and text without their secrets. Only this module can make a [`Label`] or a [`Path`].

use std::fmt;
use std::sync::Arc;

use derive_more::{Deref, Display};

use super::Token;
use crate::base::address::{Step, Str, Traversal};
use crate::base::names;
use crate::base::value::{ChangeId, Encoding, Hole, SequenceKind, UnknownId, Value};

/// What stands in the place of a secret.
pub const MASK: &str = "(sensitive value)";

/// A value without its secrets. It is either one side of a change or a preview.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Redacted {
    Null,
    Bool(bool),
    Number(Label),
    String(Text),
    /// A string that holds another value, such as a JSON object, or text in base64.
    Encoded(Arc<Encoded>),
    /// From a plan, any of list, tuple and set.
    List(Arc<[Redacted]>),
    /// Only in a preview: these members, in an order that we cannot tell.
    Set(Arc<[Redacted]>),
    /// A map or object, sorted by key.
    Object(Arc<[(Label, Redacted)]>),
    /// Only in a preview: the arguments of a block, to which the provider may add others.
    Block(Arc<[(Label, Redacted)]>),
    Sensitive(Arc<Sensitive>),
    /// Only in a change: `(known after apply)`.
    Unknown(UnknownId),
    /// Only in a preview: a whole value that is not known yet.
    Hole(Arc<Placeholder>),
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Encoded {
    pub encoding: Encoding,
    pub content: Redacted,
    /// The string itself, where it may be printed in the place of its content. It is masked as a whole
    /// if the content holds a secret. A preview has none, nor has JSON unless it is indented.
    pub text: Option<Text>,
    /// Tells two spellings of the same content apart. A preview has none.
    pub spelling: Option<Token>,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Sensitive {
    pub token: Token,
    /// Terraform marks this side. False where only the other side is marked, or we mask a copy.
    pub marked: bool,
    /// A token for each member, if it is a sequence.
    pub members: Option<Vec<Token>>,
    /// The unknown values in it. Their sources are no secret.
    pub unknowns: Vec<UnknownId>,
    /// If it is a document or a collection: each path to a leaf, with a token for what stands there. Sorted.
    pub outline: Vec<(Label, Token)>,
    /// It is one unknown value as a whole.
    pub is_unknown: bool,
}

/// A string value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Text {
    Plain(Label),
    /// At least one part is no literal, and no two literals are neighbours.
    Parts(Arc<[TextPart]>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TextPart {
    Literal(Label),
    Masked(Token),
    /// Only in a preview.
    Hole(Arc<Placeholder>),
}

/// Names a hole in a preview.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Placeholder {
    /// The unknown attributes that fill it.
    pub sources: Vec<Attribute>,
    /// What else goes into it, such as `timestamp()` or `path.cwd`.
    pub others: Vec<Label>,
    /// It is its one source as it stands, not something computed from it.
    pub verbatim: bool,
    /// False where the sources are only candidates.
    pub certain: bool,
}

/// An attribute of a resource instance. An empty path stands for some attribute of it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Display)]
#[display("{address}{}", Traversal(path))]
pub struct Attribute {
    pub address: Label,
    pub path: Path,
    pub change: ChangeId,
    /// The unknown value that this is, or is a part of.
    pub unknown: Option<UnknownId>,
}

/// An address, a name or a message, with [`MASK`] in the place of any secret.
#[derive(
    Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize, schemars::JsonSchema, Deref, Display,
)]
#[deref(forward)]
#[schemars(with = "String", inline, description = "")]
pub struct Label(pub(super) Str);

/// A path into a value, with [`MASK`] in the place of any secret key. It prints as `ingress[0].cidr_blocks`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, serde::Serialize, schemars::JsonSchema, Deref, Display)]
#[deref(forward)]
#[display("{}", Traversal(_0).to_string().trim_start_matches('.'))]
#[schemars(description = "Keys and positions that lead into a value.")]
pub struct Path(pub(super) Arc<[Step]>);

impl AsRef<str> for Label {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

impl From<&Label> for Str {
    fn from(label: &Label) -> Str {
        label.0.clone()
    }
}

impl Label {
    /// Words of our own.
    pub fn fixed(text: &'static str) -> Label {
        Label(names::shared(text))
    }
}

/// `${aws_vpc.main.id}`, or `${from a.b.id, timestamp()}` where the hole is computed.
impl fmt::Display for Placeholder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const NAMED: usize = 3;
        let count = self.sources.len() + self.others.len();
        f.write_str(match (count, self.verbatim, self.certain) {
            (0, ..) => "${unknown",
            (_, true, _) => "${",
            (_, false, true) => "${from ",
            (_, false, false) => "${perhaps from ",
        })?;
        let sources = self.sources.iter().map(|source| source as &dyn fmt::Display);
        let names = sources.chain(self.others.iter().map(|other| other as &dyn fmt::Display));
        for (at, name) in names.take(NAMED).enumerate() {
            f.write_str(if at > 0 { ", " } else { "" })?;
            name.fmt(f)?;
        }
        match count.saturating_sub(NAMED) {
            0 => f.write_str("}"),
            more => write!(f, " and {more} more}}"),
        }
    }
}

impl Redacted {
    /// The entries of an object or block; nothing for any other value.
    pub fn entries(&self) -> &[(Label, Redacted)] {
        match self {
            Redacted::Object(entries) | Redacted::Block(entries) => entries,
            _ => &[],
        }
    }

    /// The members of a list or set; nothing for any other value.
    pub fn items(&self) -> &[Redacted] {
        match self {
            Redacted::List(items) | Redacted::Set(items) => items,
            _ => &[],
        }
    }

    /// The members of a list or set, the values of an object or block, or the content of an encoded string.
    pub fn children(&self) -> impl Iterator<Item = &Redacted> {
        self.items().iter().chain(self.entries().iter().map(|(_, value)| value)).chain(self.content())
    }

    /// What an encoded string holds.
    pub fn content(&self) -> Option<&Redacted> {
        if let Redacted::Encoded(encoded) = self { Some(&encoded.content) } else { None }
    }

    pub fn encoding(&self) -> Option<Encoding> {
        if let Redacted::Encoded(encoded) = self { Some(encoded.encoding) } else { None }
    }

    /// A value for `compare`. Equal secrets become equal strings, and what is not known becomes a hole.
    pub fn comparable(&self) -> Value {
        let masked = |token: &Token| Value::from(format!("\u{fdd0}{token:?}"));
        let hole = || Value::unseen("a hole", &[]);
        let entries = || Value::object(self.entries().iter().map(|(key, child)| (key.0.clone(), child.comparable())));
        match self {
            Redacted::Null => Value::NULL,
            Redacted::Bool(flag) => Value::Bool(*flag),
            Redacted::Number(digits) => Value::from_json(digits).unwrap_or_else(hole),
            Redacted::String(Text::Plain(text)) => Value::String(text.0.clone()),
            Redacted::String(Text::Parts(parts)) => Value::template(parts.iter().map(|part| match part {
                TextPart::Literal(text) => Value::String(text.0.clone()),
                TextPart::Masked(token) => masked(token),
                TextPart::Hole(_) => hole(),
            })),
            Redacted::Encoded(encoded) => match (&encoded.spelling, &encoded.text) {
                (Some(spelling), _) => masked(spelling),
                (_, Some(text)) => Redacted::String(text.clone()).comparable(),
                _ => Hole::Encoded(encoded.encoding, encoded.content.comparable()).into(),
            },
            Redacted::List(items) => Value::tuple(items.iter().map(Redacted::comparable)),
            Redacted::Set(items) => Value::sequence(SequenceKind::Set, items.iter().map(Redacted::comparable)),
            Redacted::Object(_) => entries(),
            Redacted::Block(_) => Hole::Block(entries()).into(),
            Redacted::Sensitive(secret) if secret.unknowns.is_empty() => masked(&secret.token),
            Redacted::Sensitive(_) | Redacted::Unknown(_) | Redacted::Hole(_) => hole(),
        }
    }

    /// Whether anything in it is masked.
    pub fn has_mask(&self) -> bool {
        match self {
            Redacted::Sensitive(_) => true,
            Redacted::String(Text::Parts(parts)) => parts.iter().any(|part| matches!(part, TextPart::Masked(_))),
            _ => self.children().any(Redacted::has_mask),
        }
    }
}
