//! What can be read off an expression without evaluating it: its references, and its value if it
//! is written out.

use super::{Accessor, Body, Expr, Reference, TemplatePart};
use crate::base::address::{Step, Str};
use crate::base::value::{Gap, Value, digest};

/// The references in `expr` as plan JSON lists them: in source order, each up to its first step
/// that is not a constant.
pub fn references(expr: &Expr) -> Vec<Reference> {
    let mut walk = ReferenceWalk::default();
    walk.expr(expr);
    walk.found
}

/// The references in all the arguments and blocks of `body`.
pub fn body_references(body: &Body) -> Vec<Reference> {
    let mut walk = ReferenceWalk::default();
    walk.body(body);
    walk.found
}

/// The name that `expr` starts with, and the constant steps after it.
pub fn as_reference(expr: &Expr) -> Option<Reference> {
    let (root, accesses) = match expr {
        Expr::Traversal(root, accesses) => (&**root, &accesses[..]),
        _ => (expr, &[][..]),
    };
    let Expr::Name(name) = root else { return None };
    let steps = accesses.iter().map_while(Accessor::as_step);
    Some([Step::Key(name.clone())].into_iter().chain(steps).collect())
}

/// The value of an expression that is made of literals alone.
pub fn constant(expr: &Expr) -> Option<Value> {
    let key = |key| match constant(key)? {
        Value::String(text) => Some(text),
        Value::Number(number) => Some(number.to_string().into()),
        _ => None,
    };
    match expr {
        Expr::Literal(value) => Some(value.clone()),
        Expr::Tuple(items) => items.iter().map(constant).collect::<Option<Vec<_>>>().map(Value::tuple),
        Expr::Object(entries) => {
            let entries = entries.iter().map(|(name, value)| Some((key(name)?, constant(value)?)));
            entries.collect::<Option<Vec<_>>>().map(Value::object)
        }
        _ => None,
    }
}

/// The value of a default, or of an entry in a file of variables. One that takes computing is a hole, which is
/// the same for the same expression.
pub fn written_value(expr: &Expr) -> Value {
    constant(expr).unwrap_or_else(|| Gap::Supposed(digest::hash(expr)).into())
}

#[derive(Default)]
struct ReferenceWalk<'a> {
    /// The names that enclosing `for` expressions and `dynamic` blocks bind.
    bound: Vec<&'a Str>,
    found: Vec<Reference>,
}

impl<'a> ReferenceWalk<'a> {
    fn body(&mut self, body: &'a Body) {
        body.arguments.values().for_each(|argument| self.expr(&argument.expr));
        for block in &body.blocks {
            let outer = self.bound.len();
            if let Some(dynamic) = &block.dynamic {
                self.expr(&dynamic.for_each);
                self.bound.push(&dynamic.iterator);
            }
            self.body(&block.body);
            self.bound.truncate(outer);
        }
    }

    fn expr(&mut self, expr: &'a Expr) {
        match expr {
            Expr::Literal(_) => {}
            Expr::Opaque(references) => self.found.extend_from_slice(references),
            Expr::Name(_) => self.reference(expr),
            Expr::Traversal(root, accesses) => {
                match **root {
                    Expr::Name(_) => self.reference(expr),
                    _ => self.expr(root),
                }
                self.accesses(accesses);
            }
            Expr::Template(parts) => self.all(parts.iter().filter_map(|part| match part {
                TemplatePart::Text(_) => None,
                TemplatePart::Interpolation(inner) | TemplatePart::Join(inner) => Some(inner),
            })),
            Expr::Tuple(items) => self.all(items),
            Expr::Object(entries) => self.all(entries.iter().flat_map(|(key, value)| [key, value])),
            // Its second argument is a type, in which `string` is no reference.
            Expr::Call(call) if &*call.name == "convert" => self.all(call.arguments.first()),
            Expr::Call(call) => self.all(&call.arguments),
            Expr::Not(operand) | Expr::Negate(operand) => self.expr(operand),
            Expr::Binary(_, operands) => self.all(&**operands),
            Expr::Conditional(parts) => self.all(&**parts),
            Expr::For(it) => {
                self.expr(&it.collection);
                let outer = self.bound.len();
                self.bound.extend(it.key_name.iter().chain([&it.value_name]));
                self.all(it.key.iter().chain([&it.value]).chain(&it.condition));
                self.bound.truncate(outer);
            }
        }
    }

    fn all(&mut self, exprs: impl IntoIterator<Item = &'a Expr>) {
        exprs.into_iter().for_each(|expr| self.expr(expr));
    }

    fn accesses(&mut self, accesses: &'a [Accessor]) {
        for access in accesses {
            match access {
                Accessor::Attribute(_) => {}
                Accessor::Index(key) => self.expr(key),
                Accessor::Splat(each) => self.accesses(each),
            }
        }
    }

    fn reference(&mut self, expr: &Expr) {
        let is_free = |reference: &Reference| reference[0].as_key().is_some_and(|root| !self.bound.contains(&root));
        if let Some(mut reference) = as_reference(expr).filter(is_free) {
            // `resource.TYPE.NAME` is the long form of `TYPE.NAME`.
            if reference.len() > 2 && reference[0].as_key().is_some_and(|root| &**root == "resource") {
                reference.remove(0);
            }
            self.found.push(reference);
        }
    }
}
