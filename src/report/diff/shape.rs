//! What plan JSON leaves out of a value: whether it is a block or an attribute, a list or a set, a
//! map or an object. A shape steers pairing and layout, and is never printed.

use foldhash::HashMap;

use crate::base::address::Str;
use crate::base::providers::PolicyPart;

#[derive(Debug)]
pub enum Shape {
    /// Only the value tells: arrays are lists, and objects are objects.
    Dynamic,
    /// Within the statements of a policy, where some arrays are sets, and a set of one may stand bare.
    Policy(PolicyPart),
    Primitive,
    WriteOnly,
    Object(Style, Fields),
    Collection(CollectionKind, Box<Shape>),
    /// A list or a set, with nothing to tell which.
    Sequence(Box<Shape>),
}

#[derive(Debug)]
pub struct Fields {
    by_name: HashMap<Str, Shape>,
    /// As those of a block, they [rule out the legacy SDK](Shape::rules_out_legacy_sdk).
    are_beyond_legacy_sdk: bool,
    has_write_only: bool,
}

impl FromIterator<(Str, Shape)> for Fields {
    fn from_iter<I: IntoIterator<Item = (Str, Shape)>>(fields: I) -> Fields {
        let by_name = HashMap::from_iter(fields);
        let has_write_only = by_name.values().any(|field| matches!(field, Shape::WriteOnly));
        Fields { are_beyond_legacy_sdk: by_name.values().any(Shape::is_beyond_legacy_sdk), has_write_only, by_name }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CollectionKind {
    Object,
    Map,
    List,
    Set,
}

/// How a provider declares an object. Terraform lays out each a little differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Value,
    NestedAttribute,
    Block,
}

impl Shape {
    pub(super) fn is_dynamic(&self) -> bool {
        matches!(self, Shape::Dynamic | Shape::Policy(_))
    }

    /// The style of an object, or of the objects in a collection.
    pub(super) fn style(&self) -> Style {
        match self {
            Shape::Object(style, _) => *style,
            Shape::Collection(_, member) | Shape::Sequence(member) => match **member {
                Shape::Object(style, _) => style,
                _ => Style::Value,
            },
            _ => Style::Value,
        }
    }

    /// The shape of any member of a collection.
    pub(super) fn member(&self) -> &Shape {
        match self {
            Shape::Collection(_, member) | Shape::Sequence(member) => member,
            Shape::Policy(part) => Shape::of_policy(part.member()),
            _ => &Shape::Dynamic,
        }
    }

    pub(super) fn field(&self, name: &str) -> &Shape {
        match self {
            Shape::Object(_, fields) => fields.by_name.get(name).unwrap_or(&Shape::Dynamic),
            Shape::Policy(part) => Shape::of_policy(part.field(name)),
            _ => self.member(),
        }
    }

    pub(super) fn of_policy(part: Option<PolicyPart>) -> &'static Shape {
        match part {
            None => &Shape::Dynamic,
            Some(PolicyPart::Statements) => &Shape::Policy(PolicyPart::Statements),
            Some(PolicyPart::Statement) => &Shape::Policy(PolicyPart::Statement),
            Some(PolicyPart::Principals) => &Shape::Policy(PolicyPart::Principals),
            Some(PolicyPart::Conditions) => &Shape::Policy(PolicyPart::Conditions),
            Some(PolicyPart::Tests) => &Shape::Policy(PolicyPart::Tests),
            Some(PolicyPart::Values) => &Shape::Policy(PolicyPart::Values),
        }
    }

    /// Whether a diff leaves out each of its fields that is null on both sides.
    pub(super) fn hides_null_fields(&self) -> bool {
        matches!(self, Shape::Object(_, fields) if !fields.has_write_only)
    }

    pub(super) fn is_policy_set(&self) -> bool {
        matches!(self, Shape::Policy(part) if part.is_set())
    }

    /// Whether a block has a field that the legacy SDK cannot declare. That SDK confuses `""` with
    /// null, and Terraform hides the confusion wherever it cannot rule the SDK out.
    pub(super) fn rules_out_legacy_sdk(&self) -> bool {
        matches!(self, Shape::Object(Style::Block, fields) if fields.are_beyond_legacy_sdk)
    }

    fn is_beyond_legacy_sdk(&self) -> bool {
        match (self, self.style()) {
            (Shape::Collection(CollectionKind::Map, _), Style::Block) | (_, Style::NestedAttribute) => true,
            (_, Style::Block) => false,
            (Shape::Object(..), _) => true,
            (Shape::Collection(_, member), _) if let Shape::Collection(_, inner) = &**member => {
                !matches!(**inner, Shape::Primitive)
            }
            _ => self.has_dynamic(),
        }
    }

    fn has_dynamic(&self) -> bool {
        match self {
            Shape::Object(_, fields) => fields.by_name.values().any(Shape::has_dynamic),
            Shape::Collection(_, member) | Shape::Sequence(member) => member.has_dynamic(),
            _ => self.is_dynamic(),
        }
    }
}
