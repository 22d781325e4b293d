//! Type constraints, as a variable declares them.

use super::Value;
use crate::address::Str;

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
