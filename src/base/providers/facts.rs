//! The form of the tables: what can be said of one attribute of a resource type.

use super::value_rule::ValueRule;
use crate::base::value::{TextBounds, Value};

/// Resource types and facts about their attributes. Several types or attributes are separated by spaces.
/// A data source is written `data.TYPE`. A type may end in `*`, and an attribute may be `*`. A fact about the whole object
/// stands under `id`, and `metadata.name` is an argument in a block. Of two facts of
/// one kind, that of the longer type counts.
pub type FactRow = (&'static str, &'static [(&'static str, Fact)]);

/// Computes an attribute from a resource's arguments, which may hold holes. None if those leave it open.
/// What the configuration does not set must be null, even where the plan has it as unknown.
pub type Compute = fn(&Value) -> Option<Value>;

/// Rewrites a parsed JSON document, which may hold holes, so that all spellings that the provider takes for
/// one document come out equal. A sequence whose order means nothing becomes a set.
pub type Respell = fn(&Value) -> Value;

/// What happens when a parent is deleted and its child stays in the configuration.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Deleted,
    /// The same, by the documentation alone.
    MayBeDeleted,
    /// The child stays, but loses what it had from the parent.
    Altered,
    /// The same, unless the new parent has its settings by default.
    MayBeAltered,
    /// The child is deleted, or the parent's delete is refused. No row says which.
    DeletedOrBlocks,
    BlocksDelete,
    /// The same, but it depends on something that no plan shows.
    MayBlockDelete,
}

impl Fate {
    pub fn is_certain(self) -> bool {
        matches!(self, Fate::Deleted | Fate::Altered | Fate::BlocksDelete)
    }

    pub fn blocks(self) -> bool {
        matches!(self, Fate::BlocksDelete | Fate::MayBlockDelete)
    }
}

/// A child and its parent, as they are before the apply.
pub struct Family<'a> {
    pub child: &'a Value,
    pub child_type: &'a str,
    pub parent: &'a Value,
    pub parent_type: &'a str,
    /// The text by which the child names the parent.
    pub name: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Duplicate {
    Refused,
    /// The create succeeds if the object has the same settings.
    RefusedUnlessEqual,
    /// The create succeeds, and two resources then manage one object.
    TakenOver,
}

#[derive(Clone, Copy, Debug)]
pub enum Fact {
    // What an attribute holds.
    /// It takes any value as it is, with no conversion to a declared type.
    AnyType,
    /// It is a list whose order matters, even if it looks sorted like a set.
    Ordered,
    /// It is a set, or the provider ignores its order. This holds for that name at any depth.
    Unordered,
    /// It may be written as blocks, and Terraform shows it as an attribute.
    AttributeAsBlocks,
    /// It is JSON that the provider rewrites.
    Respelled(Respell),
    /// The same, in a resource that passes this test.
    RespelledIf(fn(&Value) -> bool, Respell),
    /// It is JSON that the provider stores with other members and in another order. This keeps what surely stays.
    StoredFrom(Respell),
    /// It is a DNS name, which the provider stores in lower case and without a final dot.
    DnsName,
    /// It means nothing in a resource that passes this test, and the provider reads back another value.
    IgnoredIf(fn(&Value) -> bool),
    /// The provider repeats this attribute in it, with other things, in a way that we cannot compute.
    Repeats(&'static str),
    /// While it is unknown, the provider tells Terraform that it will not be null.
    Refined,
    /// While it is unknown, the provider keeps what Terraform knows of it, such as how it starts.
    KeepsBounds,
    /// It is a whole document, which a configuration passes on unchanged if it uses it at all.
    Document,
    /// The provider marks it as sensitive, but it is no secret in a resource that passes this test.
    PlainTextIf(fn(&Value) -> bool),
    /// A data source's result that may hold secrets, and has no marks. Terraform does not print it, so neither does a preview.
    LacksMarks,
    /// It is not marked, but if something else holds it as a secret, it is one.
    MayBeSecret,
    /// It is a hash of one of these arguments, with which anyone can test a guess at a secret in them. It has no mark.
    HashOf(&'static [&'static str]),
    /// It is a document that has the arguments in it and loses their marks. This gives its text before any encoding.
    Renders(Compute),
    /// It is the time at which the provider drops the object from the state, as if someone had deleted it.
    Expiry,
    /// It names a file or a directory, or lists arguments that may, and the result depends on what is there.
    NamesFiles,
    /// It lists patterns for the files that are left out of the directory that is named.
    ExcludesFiles,
    /// It names a program, which may read further files.
    RunsProgram,
    /// It names the directory in which that program runs.
    WorkingDirectory,
    /// It names a file that the provider writes.
    WritesFile,
    /// It is the SHA-1 of the file that this argument names.
    Sha1Of(&'static str),
    /// The provider works it out by itself, in no account or region.
    Local,
    /// The object exists nowhere but in the state.
    OnlyInState,
    /// It repeats this part of where the provider works, such as `region`, under another name.
    ShowsSetting(&'static str),
    /// Resources of these types manage members of it too. Each has an argument that holds an attribute of this resource.
    AlsoManagedBy { types: &'static str, argument: &'static str, attribute: &'static str },
    /// No two objects of the type can have the same value here, unless they differ in one of these arguments.
    UniqueWithin(&'static [&'static str]),
    /// It is a range or a path that is unique, and must not lie within another either.
    MustNotNest,
    /// What a create does if the object exists already. Without this fact it is refused.
    OnDuplicate(Duplicate),
    /// An object that passes this test keeps its name for a time after it is deleted.
    KeepsNameIf(fn(&Value) -> bool),
    /// It names an object of one of these types, in which this one lives or which it uses. A type may hold one `*`.
    Inside(&'static str, Fate),
    /// The same, where the fate depends on the two objects. None if they are not tied after all.
    InsideIf(&'static str, fn(&Family) -> Option<Fate>),
    /// It names an object of one of these types, whose delete does nothing to this one.
    Outlives(&'static str),
    /// It is a path, of which any start may be the name of the parent.
    StartsWithParent,
    /// The resource is no object of its own. It writes this argument into one that exists.
    Patches,
    /// While it is true, nothing can be written into the object.
    Freezes,
    /// While it is true, the object's delete is refused.
    Protects,
    /// The delete of an object that passes this test is refused, for lack of this argument.
    NeededToDelete(fn(&Value) -> bool),
    /// Whether the object stores data that is gone with it. This overrides what its type's name suggests.
    StoresData(bool),
    /// The object is deleted with all that anyone has put into it.
    HoldsContents,
    /// The same, if it has `force_destroy` or the like.
    HoldsContentsIfForced,
    /// Another value of it makes a new object.
    Replaces,
    /// Another value of it is an update in place.
    InPlace,

    // Which values an attribute may have.
    /// Any value that breaks this rule is refused.
    Accepts(ValueRule),
    /// The same for parts of it, each by the names that lead there, as in `labels.*`.
    AcceptsWithin(&'static [(&'static str, ValueRule)]),
    /// What the provider puts in it fits this pattern, which is written as for [`TextBounds::parse`].
    Looks(&'static str),
    /// The same, where that depends on the arguments. This is given those and the attribute's name.
    LooksAs(fn(&Value, &str) -> Option<TextBounds>),
    /// It is a number from that in the one argument to that in the other.
    Between(&'static str, &'static str),

    // Where the provider gets a value from, if the configuration does not set it.
    /// It repeats this argument.
    Copies(&'static str),
    /// It is this map together with the provider's defaults.
    Merges(&'static str),
    /// It follows from the arguments alone.
    Computed(Compute),
    /// It is made of arguments, as in `*:role{path}{name}`. A `*` is text that depends on the provider's
    /// settings alone, such as the account and the region. An argument such as `region` overrides a setting.
    Built(&'static str),
    /// It stays if these arguments do. This predicts no change, since other arguments may give the same value.
    DecidedBy(&'static [&'static str]),
    /// Another value in one of these arguments gives it another value, as with a hash.
    ChangesWith(&'static [&'static str]),
    /// None of these facts holds for it if the old or the new object passes this test.
    ExceptIf(fn(&Value) -> bool),
    /// Every new object gets a value that no other had.
    Generated,
    /// A new object picks it anew, and might pick the old value.
    Picked,
    /// An update of anything but labels gives it a new value, as with a version number.
    NewOnUpdate,
    /// A data source's result that only describes the provider's settings, such as the account.
    Setting,
    /// A data source's result that a command or a file decides, so that a provisioner may change it.
    ReadsAnything,
}
