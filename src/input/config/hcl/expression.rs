//! Lowers hcl-edit's expressions. `text` is always what their spans point into.

use hcl_edit::Decorated;
use hcl_edit::expr::{
    BinaryOperator, Expression, ForExpr, FuncCall, Object, ObjectKey, ObjectValue, Traversal, TraversalOperator,
    UnaryOperator,
};

use super::template::{self, TemplateForm};
use crate::base::names;
use crate::base::stack;
use crate::base::value::{Number, Value, normalised};
use crate::input::config::limits::MAX_SPLATS;
use crate::input::config::{Accessor, Call, Expr, For, Operator};

/// None for an expression that is past our limits.
pub fn lower(expression: &Expression, text: &str) -> Option<Expr> {
    stack::grow_if_low!(lower(expression, text));
    let lower = |inner| lower(inner, text);
    Some(match expression {
        Expression::Null(_) => Expr::Literal(Value::NULL),
        Expression::Bool(flag) => Expr::Literal(Value::Bool(*flag.value())),
        // The parsed number is rounded to 64 bits.
        Expression::Number(number) => number_literal(&number.as_repr()?.replace([' ', '\t'], ""))?,
        Expression::String(string) => string_literal(string),
        Expression::Array(items) => Expr::Tuple(items.iter().map(lower).collect::<Option<_>>()?),
        Expression::Object(object) => {
            let entries = entries(object).map(|(key, value)| Some((object_key(key, text)?, lower(value.expr())?)));
            Expr::Object(entries.collect::<Option<_>>()?)
        }
        Expression::StringTemplate(quoted) => template::lower(quoted, TemplateForm::Quoted, text)?,
        Expression::HeredocTemplate(heredoc) => {
            let indented = text.get(hcl_edit::Span::span(expression)?)?.starts_with("<<-");
            let form = if indented { TemplateForm::Indented } else { TemplateForm::Bare };
            template::lower(&heredoc.template, form, text)?
        }
        Expression::Parenthesis(inner) => lower(inner.inner())?,
        Expression::Variable(name) => Expr::Name(names::shared(name)),
        Expression::Conditional(it) => {
            Expr::Conditional(Box::new([lower(&it.cond_expr)?, lower(&it.true_expr)?, lower(&it.false_expr)?]))
        }
        Expression::FuncCall(it) => call(it, text)?,
        Expression::Traversal(it) => traversal(it, text)?,
        Expression::UnaryOp(it) => match it.operator.value() {
            UnaryOperator::Neg => Expr::Negate(Box::new(lower(&it.expr)?)),
            UnaryOperator::Not => Expr::Not(Box::new(lower(&it.expr)?)),
        },
        Expression::BinaryOp(it) => {
            Expr::Binary(operator(*it.operator.value()), Box::new([lower(&it.lhs_expr)?, lower(&it.rhs_expr)?]))
        }
        Expression::ForExpr(it) => for_expression(it, text)?,
    })
}

pub fn string_literal(text: &str) -> Expr {
    Expr::Literal(Value::String(names::shared(&normalised(text))))
}

pub fn number_literal(digits: &str) -> Option<Expr> {
    Number::parse(digits).map(|number| Expr::Literal(Value::Number(number)))
}

/// The entries as they were written, without the parts into which `prepare` splits a large object.
pub fn entries(object: &Object) -> impl Iterator<Item = (&ObjectKey, &ObjectValue)> {
    object.iter().flat_map(|(key, value)| {
        // No valid key starts with `0 &&`.
        let is_part = matches!(key, ObjectKey::Expression(Expression::BinaryOp(it))
            if *it.operator.value() == BinaryOperator::And && it.lhs_expr.is_number());
        let part = value.expr().as_object().filter(|_| is_part);
        part.into_iter().flat_map(Object::iter).chain(part.is_none().then_some((key, value)))
    })
}

fn object_key(key: &ObjectKey, text: &str) -> Option<Expr> {
    let key = match key {
        ObjectKey::Ident(name) => return Some(string_literal(name)),
        // No valid key starts with `1 ||`: that is how `prepare` marks a repeated one.
        ObjectKey::Expression(Expression::BinaryOp(it))
            if *it.operator.value() == BinaryOperator::Or && it.lhs_expr.is_number() =>
        {
            &it.rhs_expr
        }
        ObjectKey::Expression(key) => key,
    };
    match key {
        Expression::Variable(name) => Some(string_literal(name)),
        Expression::Null(_) => Some(Expr::Literal("null".into())),
        Expression::Bool(flag) => Some(Expr::Literal(flag.value().to_string().into())),
        _ => lower(key, text),
    }
}

fn call(call: &FuncCall, text: &str) -> Option<Expr> {
    let parts: Vec<&str> = call.name.namespace.iter().chain([&call.name.name]).map(|name| name.as_str()).collect();
    Some(Expr::Call(Box::new(Call {
        name: names::shared(&parts.join("::")),
        arguments: call.args.iter().map(|argument| lower(argument, text)).collect::<Option<_>>()?,
        expand: call.args.expand_final(),
    })))
}

fn traversal(traversal: &Traversal, text: &str) -> Option<Expr> {
    Some(Expr::Traversal(Box::new(lower(&traversal.expr, text)?), accesses(&traversal.operators, text, 0)?))
}

fn accesses(mut operators: &[Decorated<TraversalOperator>], text: &str, splats: usize) -> Option<Vec<Accessor>> {
    use TraversalOperator::{AttrSplat, FullSplat, GetAttr, Index, LegacyIndex};
    let mut lowered = Vec::new();
    while let Some(operator) = operators.split_off_first() {
        let mut splat = |covers: &dyn Fn(&TraversalOperator) -> bool| {
            let length = operators.iter().take_while(|next| covers(next.value())).count();
            accesses(operators.split_off(..length)?, text, splats + 1).map(Accessor::Splat)
        };
        lowered.push(match operator.value() {
            GetAttr(name) => Accessor::Attribute(names::shared(name)),
            Index(key) => Accessor::Index(index(key, text)?),
            LegacyIndex(index) => Accessor::Index(number_literal(&index.value().to_string())?),
            FullSplat(_) | AttrSplat(_) if splats == MAX_SPLATS => return None,
            FullSplat(_) => splat(&|_| true)?,
            AttrSplat(_) => splat(&|next| matches!(next, GetAttr(_) | LegacyIndex(_)))?,
        });
    }
    Some(lowered)
}

/// Terraform ends a reference at `[(0)]` but not at `[0]`, so the first must not lower to a literal.
fn index(key: &Expression, text: &str) -> Option<Expr> {
    let is_computed = matches!(key, Expression::Parenthesis(_) | Expression::StringTemplate(_));
    Some(match lower(key, text)? {
        literal @ Expr::Literal(_) if is_computed => Expr::Traversal(Box::new(literal), Vec::new()),
        other => other,
    })
}

fn for_expression(it: &ForExpr, text: &str) -> Option<Expr> {
    let optional = |part: Option<&Expression>| part.map_or(Some(None), |part| lower(part, text).map(Some));
    Some(Expr::For(Box::new(For {
        key_name: it.intro.key_var.as_ref().map(|name| names::shared(name)),
        value_name: names::shared(&it.intro.value_var),
        collection: lower(&it.intro.collection_expr, text)?,
        key: optional(it.key_expr.as_ref())?,
        value: lower(&it.value_expr, text)?,
        condition: optional(it.cond.as_ref().map(|condition| &condition.expr))?,
        group: it.grouping,
    })))
}

fn operator(operator: BinaryOperator) -> Operator {
    match operator {
        BinaryOperator::Or => Operator::Or,
        BinaryOperator::And => Operator::And,
        BinaryOperator::Eq => Operator::Equal,
        BinaryOperator::NotEq => Operator::NotEqual,
        BinaryOperator::Less => Operator::Less,
        BinaryOperator::LessEq => Operator::LessOrEqual,
        BinaryOperator::Greater => Operator::Greater,
        BinaryOperator::GreaterEq => Operator::GreaterOrEqual,
        BinaryOperator::Plus => Operator::Add,
        BinaryOperator::Minus => Operator::Subtract,
        BinaryOperator::Mul => Operator::Multiply,
        BinaryOperator::Div => Operator::Divide,
        BinaryOperator::Mod => Operator::Modulo,
    }
}
