//! Which references one field of a value needs. Terraform does not ask this: to it an object is one node.
//!
//! Whatever is not followed here needs all of its operands, so a cycle is never wrongly explained away.

use std::borrow::Cow;

use super::limits::MAX_PATH;
use crate::base::address::{Step, Str};
use crate::input::config::references::{constant, references};
use crate::input::config::{Accessor, Expr, Reference, TemplatePart};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum FieldStep {
    One(Step),
    /// Whichever member.
    Any,
    /// Whichever member of a list, or else the value itself.
    Splat,
    /// Only the length or the keys. It ends a path.
    Shape,
    /// Stands for the steps past [`MAX_PATH`], where only what is surely needed counts. It ends a path.
    PastLimit,
}

pub type FieldPath = Vec<FieldStep>;

/// A reference, and the part of its value that is needed.
pub type Need = (Reference, FieldPath);

/// What one field of the result needs of a function that we do not follow, such as `flatten`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unfollowed {
    AllArguments,
    /// A cycle that remains even so is certain to be real.
    Nothing,
}

/// What the part of `expr` at `path` needs. `each` is the `for_each` of its block.
pub fn needs(expr: &Expr, path: &[FieldStep], each: Option<&Expr>, unfollowed: Unfollowed) -> Vec<Need> {
    let mut walk = FieldWalk { each, unfollowed, bound: Vec::new(), found: Vec::new() };
    walk.expr(expr, path);
    walk.found
}

/// The entries of an object that is written out, or merged from such, by their keys.
pub fn entries(expr: &Expr) -> Vec<(Str, &Expr)> {
    match expr {
        Expr::Object(entries) => entries.iter().filter_map(|(key, value)| Some((constant_key(key)?, value))).collect(),
        Expr::Call(call) if passes_on(&call.name) => call.arguments.iter().flat_map(entries).collect(),
        Expr::Conditional(parts) => parts[1..].iter().flat_map(entries).collect(),
        _ => Vec::new(),
    }
}

fn constant_key(key: &Expr) -> Option<Str> {
    constant(key)?.as_str().cloned()
}

/// Whether each field of a function's result is that field of one of its arguments.
fn passes_on(function: &str) -> bool {
    ["merge", "tomap", "tolist", "sensitive", "nonsensitive", "try"].contains(&function)
}

struct FieldWalk<'a> {
    each: Option<&'a Expr>,
    unfollowed: Unfollowed,
    /// The names that enclosing `for` expressions bind, each with its collection and the part of that which it is.
    bound: Vec<(&'a Str, &'a Expr, FieldStep)>,
    found: Vec<Need>,
}

impl<'a> FieldWalk<'a> {
    fn expr(&mut self, expr: &'a Expr, path: &[FieldStep]) {
        let shortened = match self.unfollowed {
            _ if path.len() <= MAX_PATH => Cow::Borrowed(path),
            Unfollowed::AllArguments => Cow::Borrowed(&path[..MAX_PATH]),
            Unfollowed::Nothing => Cow::Owned([&path[..MAX_PATH], &[FieldStep::PastLimit]].concat()),
        };
        let path = &*shortened;
        match (expr, path) {
            (Expr::Name(_), _) => self.traversal(expr, &[], path),
            (Expr::Traversal(root, accesses), _) => self.traversal(root, accesses, path),
            (Expr::Object(entries), _) => {
                for (key, value) in entries {
                    self.expr(key, &[]);
                    self.member(constant_key(key).map(Step::Key), value, path);
                }
            }
            (Expr::Tuple(items), _) => {
                for (at, item) in items.iter().enumerate() {
                    self.member(Some(Step::Index(at)), item, path);
                }
            }
            (Expr::Conditional(parts), _) => {
                self.expr(&parts[0], &[]);
                self.all(&parts[1..], path);
            }
            (Expr::Call(call), _) => match (&*call.name, &call.arguments[..]) {
                (name, arguments) if passes_on(name) && !call.expand => self.all(arguments, path),
                ("length" | "keys", [collection]) => self.expr(collection, &[FieldStep::Shape]),
                ("lookup", [map, key, default @ ..]) => {
                    self.expr(key, &[]);
                    let field = constant_key(key).map_or(FieldStep::Any, |key| FieldStep::One(Step::Key(key)));
                    self.expr(map, &[&[field], path].concat());
                    self.all(default, path);
                }
                _ if !path.is_empty() && self.unfollowed == Unfollowed::Nothing => {}
                (_, arguments) => self.all(arguments, &[]),
            },
            (Expr::For(it), _) => {
                self.expr(&it.collection, &[FieldStep::Shape]);
                let outer = self.bound.len();
                self.bound.extend(it.key_name.iter().map(|name| (name, &it.collection, FieldStep::Shape)));
                self.bound.push((&it.value_name, &it.collection, FieldStep::Any));
                self.all(it.key.iter().chain(&it.condition), &[]);
                self.member(None, &it.value, if it.group { &[] } else { path });
                self.bound.truncate(outer);
            }
            (Expr::Template(parts), _) => {
                for part in parts {
                    if let TemplatePart::Interpolation(inner) | TemplatePart::Join(inner) = part {
                        self.expr(inner, &[]);
                    }
                }
            }
            (Expr::Not(operand) | Expr::Negate(operand), _) => self.expr(operand, &[]),
            (Expr::Binary(_, operands), _) => self.all(&**operands, &[]),
            (Expr::Literal(_) | Expr::Opaque(_), _) => {
                self.found.extend(references(expr).into_iter().map(|one| (one, Vec::new())))
            }
        }
    }

    fn all(&mut self, exprs: impl IntoIterator<Item = &'a Expr>, path: &[FieldStep]) {
        for expr in exprs {
            self.expr(expr, path);
        }
    }

    /// One member of a collection, whose key may not be known.
    fn member(&mut self, key: Option<Step>, value: &'a Expr, path: &[FieldStep]) {
        let spelled =
            |step: &Step| step.as_key().map_or_else(|| step.to_string().trim_matches(['[', ']']).into(), Clone::clone);
        match path.split_first() {
            Some((FieldStep::Shape | FieldStep::PastLimit, _)) => {}
            Some((FieldStep::Splat, rest)) => {
                self.expr(value, rest);
                self.member(key, value, rest);
            }
            Some((FieldStep::One(wanted), _)) if key.is_some_and(|key| spelled(&key) != spelled(wanted)) => {}
            Some((_, rest)) => self.expr(value, rest),
            None => self.expr(value, &[]),
        }
    }

    fn traversal(&mut self, root: &'a Expr, accesses: &'a [Accessor], path: &[FieldStep]) {
        let (mut fields, is_plain) = (Vec::new(), !accesses.iter().any(|access| matches!(access, Accessor::Splat(_))));
        self.accesses(accesses, &mut fields);
        if is_plain {
            fields.extend_from_slice(path);
        }
        let Expr::Name(name) = root else { return self.expr(root, &fields) };
        let member = |field: FieldStep, rest: &[FieldStep]| {
            if field == FieldStep::Shape { vec![field] } else { [&[field], rest].concat() }
        };
        if let Some(at) = self.bound.iter().rposition(|(bound, ..)| *bound == name) {
            // Its collection stands outside of the `for` that binds it.
            let inner = self.bound.split_off(at);
            self.expr(inner[0].1, &member(inner[0].2.clone(), &fields));
            return self.bound.extend(inner);
        }
        if let ("each", [FieldStep::One(part), rest @ ..]) = (&**name, &fields[..])
            && let Some(each) = self.each
        {
            let field = if *part == Step::key("value") { FieldStep::Any } else { FieldStep::Shape };
            return self.found.extend(needs(each, &member(field, rest), None, self.unfollowed));
        }
        let step = |field: &FieldStep| if let FieldStep::One(step) = field { Some(step.clone()) } else { None };
        let reference: Reference = [Step::Key(name.clone())].into_iter().chain(fields.iter().map_while(step)).collect();
        let rest = fields.split_off(reference.len() - 1);
        self.found.push((reference, rest));
    }

    fn accesses(&mut self, accesses: &'a [Accessor], fields: &mut FieldPath) {
        for (at, access) in accesses.iter().enumerate() {
            let open = if let Accessor::Splat(_) = access { FieldStep::Splat } else { FieldStep::Any };
            fields.push(access.as_step().map_or(open, FieldStep::One));
            match access {
                Accessor::Attribute(_) => {}
                Accessor::Index(key) => self.expr(key, &[]),
                Accessor::Splat(each) => {
                    self.accesses(each, fields);
                    // What follows picks among the results, and not within them.
                    return self.accesses(&accesses[at + 1..], &mut Vec::new());
                }
            }
        }
    }
}
