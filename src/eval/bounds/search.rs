//! What Terraform knows of a value that it calls unknown, read from the value's formula. Terraform 1.6 and OpenTofu
//! call these refinements.
//!
//! This knows as little as they do. `"a-${x}"` starts with `a-`, but nothing is known of how `upper("a-${x}")`
//! starts, and a number loses its bounds in a sum. `testdata/bounds` holds what each engine makes of such cases.

use unicode_segmentation::UnicodeSegmentation;

use crate::base::compare::scalar_text;
use crate::base::value::convert::is_unsettled_set;
use crate::base::value::{Formula, Hole, ObjectKind, Operation, SequenceKind, TextBounds, Type, UnknownId, Value};
use crate::eval::functions::assumed_lengths;
use crate::eval::limits::MAX_BOUNDS_VISITS;
use crate::eval::prefix::sure_prefix;

/// Terraform keeps no more of the start of a template.
const MAX_PREFIX_BYTES: usize = 128;
/// The result of any other function is never null.
const MAY_GIVE_NULL: [&str; 14] = [
    "lookup",
    "element",
    "one",
    "try",
    "jsondecode",
    "yamldecode",
    "tostring",
    "tonumber",
    "tobool",
    "tolist",
    "tomap",
    "toset",
    "templatefile",
    "ephemeralasnull",
];

/// The default knows nothing.
#[derive(Clone, Debug, Default)]
pub struct Bounds {
    pub is_never_null: bool,
    /// How a string starts.
    pub prefix: String,
    /// The least and the greatest number of members of a collection.
    pub length: Option<(usize, usize)>,
    /// The least and the greatest value of a number.
    pub number: Option<(f64, f64)>,
    /// Only from [`Bounds::in_full`]: a string, or the text of a number or a bool.
    pub text: Option<TextBounds>,
    /// Only from [`Bounds::in_full`]: how a condition comes out.
    pub truth: Option<bool>,
}

/// Gives closer bounds than Terraform has, where there are any.
type Closer = fn(&mut BoundsSearch, &Value) -> Option<Bounds>;

pub(super) struct BoundsSearch<'s> {
    of_unknown: &'s mut dyn FnMut(UnknownId) -> Bounds,
    visits_left: usize,
    closer: Option<Closer>,
    pub has_seen_mark: bool,
}

impl Bounds {
    /// `of_unknown` says what is known of an unknown value of the plan.
    pub fn of(value: &Value, of_unknown: &mut dyn FnMut(UnknownId) -> Bounds) -> Bounds {
        BoundsSearch::new(of_unknown, MAX_BOUNDS_VISITS, None).value(value)
    }

    pub fn never_null() -> Bounds {
        Bounds { is_never_null: true, ..Bounds::default() }
    }

    fn starting_with(prefix: &str) -> Bounds {
        Bounds { prefix: prefix.into(), ..Bounds::never_null() }
    }

    /// Whether a value with these bounds cannot be `known`.
    pub fn exclude(&self, known: &Value) -> bool {
        match known.unmarked() {
            Value::Null(_) => self.is_never_null,
            Value::String(text) => !text.starts_with(&self.prefix),
            Value::Number(number) => {
                self.number.is_some_and(|(least, most)| !(least..=most).contains(&number.as_float()))
            }
            Value::Sequence(_) | Value::Object(_) if !is_unsettled_set(known.unmarked()) => {
                self.length.is_some_and(|(least, most)| !(least..=most).contains(&known.unmarked().children().count()))
            }
            _ => false,
        }
    }
}

impl<'s> BoundsSearch<'s> {
    pub fn new(of_unknown: &'s mut dyn FnMut(UnknownId) -> Bounds, visits: usize, closer: Option<Closer>) -> Self {
        BoundsSearch { of_unknown, visits_left: visits, closer, has_seen_mark: false }
    }

    pub fn value(&mut self, value: &Value) -> Bounds {
        crate::base::stack::grow_if_low!(self.value(value));
        let Some(visits_left) = self.visits_left.checked_sub(1) else { return Bounds::default() };
        self.visits_left = visits_left;
        self.has_seen_mark |= value.has_secret();
        if let Some(bounds) = self.closer.and_then(|closer| closer(self, value)) {
            return bounds;
        }
        let count = value.unmarked().items().len() + value.unmarked().entries().len();
        match value.unmarked() {
            Value::Null(_) => Bounds::default(),
            Value::String(text) => Bounds::starting_with(text),
            Value::Number(number) => {
                Bounds { number: Some((number.as_float(), number.as_float())), ..Bounds::never_null() }
            }
            // Unknown members of a set may turn out to be one.
            set if is_unsettled_set(set) => Bounds { length: Some((1, count)), ..Bounds::never_null() },
            Value::Sequence(_) | Value::Object(_) => Bounds { length: Some((count, count)), ..Bounds::never_null() },
            Value::Hole(_) if let Some(formula) = value.formula() => self.formula(formula),
            Value::Hole(hole) => self.hole(hole.core()),
            _ => Bounds::never_null(),
        }
    }

    fn hole(&mut self, hole: &Hole) -> Bounds {
        match hole {
            Hole::Unknown { id, .. } => (self.of_unknown)(*id),
            Hole::Converted(inner, to) => self.converted(inner, to),
            Hole::Template(parts) => {
                let start: String = parts.iter().map_while(|part| Some(scalar_text(part)?.to_string())).collect();
                Bounds::starting_with(sure_prefix(&start[..start.floor_char_boundary(MAX_PREFIX_BYTES)]))
            }
            Hole::Impure(_) | Hole::Encoded(..) | Hole::Unordered(_) => Bounds::never_null(),
            _ => Bounds::default(),
        }
    }

    fn formula(&mut self, formula: &Formula) -> Bounds {
        match (&formula.operation, &*formula.operands) {
            (Operation::Conditional, [_, if_true, if_false]) => self.either(if_true, if_false),
            (Operation::Convert(to), [inner]) => self.converted(inner, to),
            (Operation::Function(name), [first, rest @ ..]) => self.call(name, first, rest),
            (Operation::Operator("[*]"), [source, ..]) => {
                Bounds { length: self.value(source).length, ..Bounds::never_null() }
            }
            (Operation::Operator("!" | "&&" | "||" | "==" | "!=" | "<" | "<=" | "+" | "-" | "*" | "/" | "%"), _) => {
                Bounds::never_null()
            }
            _ => Bounds::default(),
        }
    }

    pub fn converted(&mut self, value: &Value, to: &Type) -> Bounds {
        let inner = self.value(value);
        match to {
            Type::Set(_) => Bounds { length: inner.length.map(|(least, most)| (least.min(1), most)), ..inner },
            Type::String => Bounds { number: None, ..inner },
            _ => inner,
        }
    }

    /// Of two strings, not even a prefix that they share is kept.
    fn either(&mut self, one: &Value, other: &Value) -> Bounds {
        let (a, b) = (self.value(one), self.value(other));
        let keeps_length = is_collection(one) && is_collection(other) || have_one_structure(one, other);
        let lengths = if keeps_length { a.length.zip(b.length) } else { None };
        Bounds {
            is_never_null: a.is_never_null && b.is_never_null,
            length: lengths.map(|(a, b)| (a.0.min(b.0), a.1.max(b.1))),
            number: a.number.zip(b.number).map(|(a, b)| (a.0.min(b.0), a.1.max(b.1))),
            ..Bounds::default()
        }
    }

    fn call(&mut self, name: &str, first: &Value, rest: &[Value]) -> Bounds {
        let limits: Vec<usize> = rest.iter().filter_map(|limit| scalar_text(limit)?.parse().ok()).collect();
        match name {
            "sensitive" | "nonsensitive" => self.value(first),
            "length" => {
                let inner = self.value(first);
                let (least, most) = inner.length.unwrap_or((inner.prefix.graphemes(true).count(), usize::MAX));
                Bounds { number: Some((least as f64, most as f64)), ..Bounds::never_null() }
            }
            "sort" if !is_unsettled_set(first) => Bounds { length: self.value(first).length, ..Bounds::never_null() },
            "format" if let Some(format) = first.unmarked().as_str() => {
                Bounds::starting_with(sure_prefix(format.split('%').next().unwrap_or_default()))
            }
            "jsonencode" | "provider::terraform::encode_expr" => Bounds::starting_with(match first.unmarked() {
                Value::Object(_) => "{",
                Value::Sequence(_) => "[",
                _ if matches!(first.primitive_type(), Some(Type::String)) && self.value(first).is_never_null => "\"",
                _ => "",
            }),
            "assumenotnull" => Bounds { is_never_null: true, ..self.value(first) },
            "assumestringprefix" => {
                let inner = self.value(first);
                let assumed = rest.first().and_then(scalar_text).map(|text| sure_prefix(&text).to_owned());
                Bounds { prefix: assumed.filter(|it| it.len() > inner.prefix.len()).unwrap_or(inner.prefix), ..inner }
            }
            _ if let Some((least, most)) = assumed_lengths(name, &limits) => {
                let inner = self.value(first);
                let (own_least, own_most) = inner.length.unwrap_or((least, most));
                Bounds { length: Some((least.max(own_least), most.min(own_most))), ..inner }
            }
            _ if MAY_GIVE_NULL.contains(&name) || name.starts_with("provider::") => Bounds::default(),
            _ => Bounds::never_null(),
        }
    }
}

/// Whether it is a list, a set or a map, and no tuple or object. A value of the plan is taken for one.
pub fn is_collection(value: &Value) -> bool {
    match value.unmarked() {
        Value::Sequence(items) => items.kind() != SequenceKind::Tuple,
        Value::Object(object) => object.kind() != ObjectKind::Object,
        other => other.as_hole().is_some(),
    }
}

/// Two tuples of one length, or two objects with the same keys, have a type that gives their length.
fn have_one_structure(one: &Value, other: &Value) -> bool {
    match (one.unmarked(), other.unmarked()) {
        (Value::Sequence(a), Value::Sequence(b)) => a.len() == b.len() && !is_collection(one) && !is_collection(other),
        (Value::Object(a), Value::Object(b)) => a.iter().map(|(key, _)| key).eq(b.iter().map(|(key, _)| key)),
        _ => false,
    }
}
