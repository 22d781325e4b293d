//! The one expression tree. HCL lowers to all of it; plan JSON only to `Literal` and `Opaque`.

use crate::base::address::{Step, Str};
use crate::base::value::Value;

/// A name and the constant steps after it, such as `var.rules["a"].port`. The root is step 0.
pub type Reference = Vec<Step>;

#[derive(Clone, Debug, Hash)]
pub enum Expr {
    Literal(Value),
    /// Some expression that holds these references, which is all that plan JSON tells.
    Opaque(Vec<Reference>),
    /// A root name: `var`, `aws_vpc`, or a name that a `for` or a `dynamic` block binds.
    Name(Str),
    Traversal(Box<Expr>, Vec<Accessor>),
    /// Always yields a string. `"${x}"` alone is not a template: it lowers to `x`.
    Template(Vec<TemplatePart>),
    Tuple(Vec<Expr>),
    /// Keys and values. A bare name as a key lowers to a literal.
    Object(Vec<(Expr, Expr)>),
    Call(Box<Call>),
    Not(Box<Expr>),
    Negate(Box<Expr>),
    Binary(Operator, Box<[Expr; 2]>),
    /// The condition, then the results for true and for false.
    Conditional(Box<[Expr; 3]>),
    For(Box<For>),
}

#[derive(Clone, Debug, Hash)]
pub enum Accessor {
    Attribute(Str),
    Index(Expr),
    /// Holds the accesses that apply to each element: all that follow `[*]`, but only the
    /// attributes that follow `.*`.
    Splat(Vec<Accessor>),
}

impl Accessor {
    /// The step that it takes, if that is a constant.
    pub fn as_step(&self) -> Option<Step> {
        match self {
            Accessor::Attribute(key) | Accessor::Index(Expr::Literal(Value::String(key))) => {
                Some(Step::Key(key.clone()))
            }
            Accessor::Index(Expr::Literal(Value::Number(index))) => index.as_index().map(Step::Index),
            _ => None,
        }
    }
}

/// `%{ if }` lowers to a conditional between two templates, inside `Interpolation`.
#[derive(Clone, Debug, Hash)]
pub enum TemplatePart {
    /// With escapes resolved, and `~` and heredoc indents stripped.
    Text(Str),
    Interpolation(Expr),
    /// `%{ for }`: a `for` expression over templates, whose results are joined.
    Join(Expr),
}

#[derive(Clone, Debug, Hash)]
pub struct Call {
    /// With its namespace, as in `provider::aws::arn_parse`.
    pub name: Str,
    pub arguments: Vec<Expr>,
    /// The last argument is followed by `...`.
    pub expand: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Or,
    And,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
}

#[derive(Clone, Debug, Hash)]
pub struct For {
    pub key_name: Option<Str>,
    pub value_name: Str,
    pub collection: Expr,
    /// Present when the result is an object.
    pub key: Option<Expr>,
    pub value: Expr,
    pub condition: Option<Expr>,
    /// The value is followed by `...`.
    pub group: bool,
}
