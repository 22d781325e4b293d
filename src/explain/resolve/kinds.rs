//! Whether a hole may be given as text. A placeholder is a string, and a rule would misread one in the place of a
//! number, a list or a null.

use super::limits::MAX_STEPS;
use crate::base::address::Step;
use crate::base::providers::value_kinds::{is_named_like_a_number_or_bool, is_named_like_json};
use crate::base::value::{Hole, Operation, Type, UnknownId, Value};
use crate::explain::trace::{Assignment, Assignments};
use crate::input::plan::Plan;

/// From the most to the least fit for a placeholder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum HoleKind {
    /// Also where nothing speaks against it.
    Text,
    /// Text that rules parse.
    Json,
    /// A number or a bool, or text that may turn out null or empty.
    Other,
    Collection,
}

#[derive(Clone, Copy)]
pub struct Kinds<'a> {
    pub plan: &'a Plan,
    pub assignments: &'a Assignments,
}

impl Kinds<'_> {
    /// What the plan shows of the place where an unknown value stands.
    pub fn of_site(self, id: UnknownId) -> HoleKind {
        let site = self.plan.site(id);
        let name = site.path.iter().rev().find_map(Step::as_key).map_or("", |name| name);
        // Keys in a value of any type, and in a map, are free words.
        let is_attribute = !self.plan.takes_any_type(id);
        match self.plan.sides(site.owner).0.within(&site.path).as_ref().map(Value::unmarked) {
            _ if site.shape.is_some() => HoleKind::Collection,
            _ if !is_attribute => HoleKind::Text,
            Some(Value::Sequence(_) | Value::Object(_)) => HoleKind::Collection,
            Some(Value::Number(_) | Value::Bool(_)) => HoleKind::Other,
            Some(Value::String(old)) if old.trim_start().starts_with('{') => HoleKind::Json,
            _ if is_named_like_json(name) => HoleKind::Json,
            Some(Value::String(_)) => HoleKind::Text,
            _ if is_named_like_a_number_or_bool(name) => HoleKind::Other,
            _ => HoleKind::Text,
        }
    }

    pub fn of(self, hole: &Value) -> HoleKind {
        self.within(hole, &mut { MAX_STEPS })
    }

    fn within(self, value: &Value, steps: &mut usize) -> HoleKind {
        let Some(left) = steps.checked_sub(1) else { return HoleKind::Collection };
        *steps = left;
        let hole = match value.unmarked() {
            Value::Hole(hole) => hole.core(),
            Value::Sequence(_) | Value::Object(_) => return HoleKind::Collection,
            Value::String(text) if !text.is_empty() => return HoleKind::Text,
            _ => return HoleKind::Other,
        };
        let mut worst =
            |values: &[Value]| values.iter().map(|one| self.within(one, steps)).max().unwrap_or(HoleKind::Other);
        match (hole, value.primitive_type(), value.formula().map(|formula| (&formula.operation, &*formula.operands))) {
            (Hole::Choice { candidates, .. }, ..) => worst(candidates),
            (_, Some(Type::Number | Type::Bool), _) => HoleKind::Other,
            (Hole::Converted(inner, _), Some(_), _) if worst(std::slice::from_ref(inner)) == HoleKind::Json => {
                HoleKind::Json
            }
            (Hole::Unknown { present: false, .. }, ..) | (_, None, _) if let Hole::Unknown { id, .. } = hole => {
                match &self.assignments.unknowns[id.0] {
                    Assignment::Written(it) if self.plan.takes_any_type(*id) => worst(std::slice::from_ref(&it.value)),
                    _ => self.of_site(*id),
                }
            }
            (_, Some(_), _) => HoleKind::Text,
            (Hole::Unordered(_) | Hole::Keyed(_) | Hole::Block(_), ..) => HoleKind::Collection,
            (Hole::Converted(inner, to), ..) if matches!(**to, Type::Any) => worst(std::slice::from_ref(inner)),
            (Hole::Converted(..), ..) | (.., Some((Operation::Convert(_), _))) => HoleKind::Collection,
            (Hole::Part(_, Step::Key(name)), ..) if is_named_like_a_number_or_bool(name) => HoleKind::Other,
            (Hole::Gap(_), ..) => HoleKind::Other,
            (.., Some((Operation::Function(name), operands))) => match &**name {
                "try" | "coalesce" => worst(operands.get(..1).unwrap_or_default()),
                name if GIVE_COLLECTIONS.split(' ').any(|one| one == name) => HoleKind::Collection,
                _ => HoleKind::Text,
            },
            (.., Some((Operation::Operator(symbol), _))) if is_loop(symbol) => HoleKind::Collection,
            (Hole::Opaque { inputs, .. }, ..) if inputs.iter().any(Value::is_empty) || inputs.is_empty() => {
                HoleKind::Other
            }
            _ => HoleKind::Text,
        }
    }
}

const GIVE_COLLECTIONS: &str = "chunklist cidrsubnets coalescelist compact concat csvdecode distinct flatten formatlist \
    jsondecode keys matchkeys merge range regexall reverse setintersection setproduct setsubtract setunion slice sort \
    split tolist tomap toset transpose values yamldecode zipmap";

fn is_loop(symbol: &str) -> bool {
    symbol.starts_with("[for") || symbol.starts_with("{for") || ["[*]", "{}", "dynamic", "instances"].contains(&symbol)
}
