//! Reads the `type` of a variable, which is written as an expression.

use crate::base::value::{AttributeType, Type, Value};
use crate::input::config::Expr;
use crate::input::config::references::constant;

/// None if it is no type, or if a default in it needs evaluating.
pub fn lower(expr: &Expr) -> Option<Type> {
    let element = |expr| lower(expr).map(Box::new);
    Some(match expr {
        Expr::Name(name) => match &**name {
            "any" => Type::Any,
            "string" => Type::String,
            "number" => Type::Number,
            "bool" => Type::Bool,
            "list" => Type::List(Box::default()),
            "map" => Type::Map(Box::default()),
            _ => return None,
        },
        Expr::Call(call) => match (&*call.name, &call.arguments[..]) {
            ("list", [inner]) => Type::List(element(inner)?),
            ("set", [inner]) => Type::Set(element(inner)?),
            ("map", [inner]) => Type::Map(element(inner)?),
            ("tuple", [Expr::Tuple(items)]) => Type::Tuple(items.iter().map(lower).collect::<Option<_>>()?),
            ("object", [Expr::Object(entries)]) => Type::Object(entries.iter().map(attribute).collect::<Option<_>>()?),
            _ => return None,
        },
        _ => return None,
    })
}

fn attribute((name, expr): &(Expr, Expr)) -> Option<AttributeType> {
    let (constraint, default) = match expr {
        Expr::Call(call) if &*call.name == "optional" => {
            (call.arguments.first()?, Some(call.arguments.get(1).map_or(Some(Value::NULL), constant)?))
        }
        _ => (expr, None),
    };
    Some(AttributeType { name: constant(name)?.as_str()?.clone(), constraint: lower(constraint)?, default })
}
