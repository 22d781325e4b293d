//! For [`Pass::Shapes`]: the results that Terraform works out from the [`Bounds`] of unknown
//! values alone, such as that `"logs-${x}" == ""` is false.

use super::bounds::{Bounds, is_collection};
use super::limits::MAX_RESOURCES_FOR_BOUNDS;
use super::{Evaluator, Pass, access};
use crate::base::value::convert::is_unsettled_set;
use crate::base::value::{Number, Operation, SequenceKind, Type, UnknownId, Value};
use crate::input::plan::{Action, Engine};

impl Evaluator<'_> {
    /// The known value that a hole must be, or else the hole.
    pub(super) fn refined(&mut self, value: Value) -> Value {
        let (Pass::Shapes, Some(formula)) = (self.pass, value.formula()) else { return value };
        let known = match (&formula.operation, &*formula.operands) {
            (Operation::Operator("=="), [left, right]) => self.differ(left, right).then(|| false.into()),
            (Operation::Operator("!="), [left, right]) => self.differ(left, right).then(|| true.into()),
            (Operation::Operator("<" | "<="), [left, right]) => self.is_less(left, right).map(Value::from),
            (Operation::Function(name), [text, start]) if &**name == "startswith" => {
                self.starts_with(text, start).map(Value::from)
            }
            (Operation::Function(name), [list, wanted]) if &**name == "contains" => {
                let is_known = list.as_hole().is_none() && !wanted.has_hole();
                (is_known && list.unmarked().children().all(|one| self.differ(one, wanted))).then(|| false.into())
            }
            (Operation::Conditional, [_, if_true, if_false]) if if_true.is_null() && if_false.is_null() => {
                Some(Value::NULL)
            }
            (Operation::Conditional, [_, branch, _]) if branch.as_hole().is_none() && is_collection(branch) => {
                self.with_exact_length(&value, branch)
            }
            (Operation::Function(name), [list]) if &**name == "sort" => self.with_exact_length(&value, list),
            _ => self.exact_number(&value),
        };
        known.map_or_else(|| value.clone(), |known| known.marked(value.mark()))
    }

    /// Whether `false && x` and `true || x` are known whatever `x` is.
    pub(super) fn short_circuits(&self) -> bool {
        let plan = self.context.inventory.plan;
        let since = if plan.engine == Engine::OpenTofu { (1, 10) } else { (1, 12) };
        self.pass != Pass::Shapes || !plan.is_older_than(since)
    }

    fn bounds(&mut self, value: &Value) -> Bounds {
        Bounds::of(value, &mut |id| self.bounds_of_unknown(id))
    }

    /// Nearly all providers drop the bounds of what they are given, and tell none of what they set.
    fn bounds_of_unknown(&mut self, id: UnknownId) -> Bounds {
        let plan = self.context.inventory.plan;
        let site = plan.site(id);
        let (Some(change), Some(name)) = (plan.resource(site.owner), site.path.first().and_then(|it| it.as_key()))
        else {
            return Bounds::default();
        };
        let knowledge = change.knowledge;
        if site.path.len() == 1 && knowledge.is_refined(name) {
            return Bounds::never_null();
        }
        // No provider has seen the arguments of a deferred read.
        let keeps_bounds = change.action == Action::Read || knowledge.keeps_bounds(name);
        if !keeps_bounds || self.resources_followed == MAX_RESOURCES_FOR_BOUNDS {
            return Bounds::default();
        }
        self.resources_followed += 1;
        let written = self.resource(&change.instance, &|wanted| wanted == &**name);
        let written = written.and_then(|body| body.value().within(&site.path)).filter(Value::has_hole);
        let bounds = written.map(|value| self.bounds(&value)).unwrap_or_default();
        self.resources_followed -= 1;
        bounds
    }

    /// Whether two values are unequal, whatever fills their holes.
    fn differ(&mut self, left: &Value, right: &Value) -> bool {
        match (left.unmarked(), right.unmarked()) {
            (Value::Hole(_), Value::Hole(_)) => false,
            (hole @ Value::Hole(_), known) | (known, hole @ Value::Hole(_)) => {
                has_another_type(hole, known) || self.bounds(hole).exclude(known)
            }
            (left, right) if !left.has_hole() && !right.has_hole() => !left.same(right),
            (left, right) if is_unsettled_set(left) || is_unsettled_set(right) => false,
            (left, right) => left.children().zip(right.children()).any(|(a, b)| self.differ(a, b)),
        }
    }

    /// Terraform answers only where the two ranges do not even touch, so `<` and `<=` come out alike.
    fn is_less(&mut self, left: &Value, right: &Value) -> Option<bool> {
        let ((least, most), (other_least, other_most)) = (self.bounds(left).number?, self.bounds(right).number?);
        if most < other_least {
            Some(true)
        } else if least > other_most {
            Some(false)
        } else {
            None
        }
    }

    fn starts_with(&mut self, text: &Value, start: &Value) -> Option<bool> {
        let (start, prefix) = (start.unmarked().as_str()?, self.bounds(text).prefix);
        (prefix.len() >= start.len()).then(|| prefix.starts_with(&**start))
    }

    fn exact_number(&mut self, value: &Value) -> Option<Value> {
        let bounds = self.bounds(value);
        let (least, most) = bounds.number?;
        if bounds.is_never_null && least == most { Number::from_float(least).map(Value::Number) } else { None }
    }

    /// A collection whose length is known is a known list of unknown members, or is simply empty. It is of the kind
    /// of `model`.
    fn with_exact_length(&mut self, hole: &Value, model: &Value) -> Option<Value> {
        match (self.bounds(hole).length?, model.unmarked()) {
            ((0, 0), empty) => Some(empty.clone()),
            ((least, most), Value::Sequence(items)) if least == most && items.kind() != SequenceKind::Set => {
                let members = (0..most).map(|at| access::index(hole, &at.into()).ok());
                Some(Value::sequence(SequenceKind::List, members.collect::<Option<Vec<_>>>()?))
            }
            _ => None,
        }
    }
}

fn has_another_type(hole: &Value, known: &Value) -> bool {
    let may_be_equal = matches!(
        (hole.primitive_type(), known),
        (None, _)
            | (_, Value::Null(_))
            | (Some(Type::String), Value::String(_))
            | (Some(Type::Number), Value::Number(_))
            | (Some(Type::Bool), Value::Bool(_))
    );
    !may_be_equal
}
