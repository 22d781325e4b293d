//! Type constraints, as a variable declares them.

use super::{ObjectKind, Sample, SequenceKind, Value};
use crate::base::address::Str;

#[derive(Clone, Debug, Default)]
pub enum Type {
    #[default]
    Any,
    String,
    Number,
    Bool,
    List(Box<Type>),
    Set(Box<Type>),
    Map(Box<Type>),
    Tuple(Vec<Type>),
    Object(Vec<AttributeType>),
}

#[derive(Clone, Debug)]
pub struct AttributeType {
    pub name: Str,
    pub constraint: Type,
    /// What `optional()` fills in: null where it names no default. None if the attribute is required.
    pub default: Option<Value>,
}

impl Type {
    /// None for `any`.
    pub fn sample(&self) -> Sample {
        let of = |part: &Type| part.sample().map(|sample| (*sample).clone()).unwrap_or_default();
        let sample = match self {
            Type::Any => return None,
            Type::String => "".into(),
            Type::Number => 0.into(),
            Type::Bool => false.into(),
            Type::List(member) => Value::sequence(SequenceKind::List, []).or_members_like(|| member.sample()),
            Type::Set(member) => Value::sequence(SequenceKind::Set, []).or_members_like(|| member.sample()),
            Type::Map(member) => Value::keyed(ObjectKind::Map, []).or_members_like(|| member.sample()),
            Type::Tuple(members) => Value::tuple(members.iter().map(of)),
            Type::Object(attributes) => {
                Value::object(attributes.iter().map(|one| (one.name.clone(), of(&one.constraint))))
            }
        };
        Some(sample.into())
    }
}
