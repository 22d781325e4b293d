//! The value that each unknown got, and the values that are not what the plan or the configuration says.

use foldhash::HashSet;

use super::limits::MAX_SEARCHED_MEMBERS;
use super::marks::{MarkedState, marked_as};
use super::steps::is_unchanged;
use crate::base::address::{Step, Str};
use crate::base::compare::{Comparison, Storage, Verdict};
use crate::base::providers::Knowledge;
use crate::base::value::{Hole, UnknownId, Value};
use crate::eval::{Evaluator, Hypothesis, Input, Inventory, ObjectId};
use crate::explain::analysis::Analysis;
use crate::explain::trace::{self, Assignment, Assignments, conflicts};
use crate::input::plan::{Action, Owner, Plan, withheld};

pub struct SettledValue {
    pub owner: Owner,
    pub unknown: UnknownId,
    /// How many steps of its path lead to `value`.
    pub depth: usize,
    /// False where those end at a list, since it cannot be told which member the unknown has become.
    pub is_whole: bool,
    pub value: Value,
    /// How it compares with the old value. None if there was none.
    pub verdict: Option<Verdict>,
}

pub struct Deviation {
    pub owner: Owner,
    pub path: Vec<Step>,
    /// False where the plan has it as unknown, and the configuration gives another value from the new state.
    pub was_known: bool,
    pub expected: Value,
    pub actual: Value,
    pub is_old: bool,
    /// A new object has nothing where a known value is planned, as when the service does not report it back.
    pub is_not_stored: bool,
}

/// A reference reads the new state.
impl Hypothesis for MarkedState {
    fn object<'a>(&self, _: &mut Evaluator<'a>, member: ObjectId, planned: Option<Value>) -> Option<Value> {
        let (ObjectId::Change(id), Some(planned @ Value::Object(_))) = (member, &planned) else {
            return planned;
        };
        let Some(new) = self.of(Owner::Change(id)) else { return Some(planned.clone()) };
        // What was known stays as planned, since Terraform computed the dependent values from that.
        let attribute =
            |step, value: &Value| new.within(&[step]).filter(|_| value.has_hole()).unwrap_or_else(|| value.clone());
        Some(planned.map_steps(attribute))
    }

    fn input(&self, _: Input) -> Option<Value> {
        None
    }
}

pub struct Expectations<'a> {
    analysis: &'a Analysis,
    state: &'a MarkedState,
    evaluator: Evaluator<'a>,
    contradicted: HashSet<(Owner, &'a str)>,
}

impl<'a> Expectations<'a> {
    pub fn new(analysis: &'a Analysis, inventory: &'a Inventory<'a>, state: &'a MarkedState) -> Self {
        let contradicted = analysis.assignments.contradicted.iter().map(|(owner, name)| (*owner, &**name)).collect();
        let evaluator = Evaluator::supposing(analysis.configuration.context(inventory), state);
        Expectations { analysis, state, evaluator, contradicted }
    }

    /// At most one for each attribute.
    pub fn deviations(&mut self, owner: Owner) -> Vec<Deviation> {
        let Analysis { plan, assignments, configuration, .. } = self.analysis;
        let ((old, planned), change) = (plan.sides(owner), plan.resource(owner));
        let Some(new) = self.state.of(owner).filter(|_| !planned.is_null()) else { return Vec::new() };
        let is_output = change.is_none();
        let is_written = |name: &str| {
            let planned = if is_output { planned } else { planned.unmarked().field(name) };
            configuration.is_trusted()
                && !self.contradicted.contains(&(owner, name))
                && has_written_unknown(planned, assignments)
        };
        let arguments = trace::write(&mut self.evaluator, plan, owner, &|_| true)
            .map(|written| written.value())
            .unwrap_or_default();
        let is_update = change.is_some_and(|change| change.action == Action::Update);
        let (known, written) = match is_output {
            true => (planned.clone(), if is_written("") { arguments } else { Value::NULL }),
            false => {
                // Providers on the legacy SDK change their own values without planning it, as with a version number.
                let is_undone = |name: &Str| is_update && is_unchanged(old.field(name), new.field(name));
                let known = |(name, value): &(Str, Value)| {
                    (
                        name.clone(),
                        if is_undone(name) { value.clone() } else { written_part(value, arguments.field(name)) },
                    )
                };
                let written = arguments.entries().iter().filter(|(name, _)| is_written(name)).cloned();
                (Value::object(planned.entries().iter().map(known)), Value::object(written))
            }
        };
        let knowledge = change.map(|change| change.knowledge).unwrap_or_default();
        let deviation = |path: Vec<Step>| {
            let sources = [(&known, true), (&written, false)].into_iter().filter(|(all, _)| !all.is_null());
            let mut differences =
                sources.map(|(all, was_known)| (all, was_known, first_difference(&knowledge, all, new, path.clone())));
            let (all, was_known, path) =
                differences.find_map(|(all, was_known, path)| Some((all, was_known, path?)))?;
            let [expected, actual, old] = [all, new, old].map(|side| side.within(&path).unwrap_or_default());
            let expected = if was_known { expected } else { withheld::unprinted(&expected) };
            let is_not_stored =
                was_known && actual.unmarked().is_empty() && change.is_some_and(|change| change.action.creates());
            let is_old = !old.is_null() && is_unchanged(&old, &actual);
            Some(Deviation {
                owner,
                path,
                was_known,
                is_old,
                is_not_stored,
                expected: marked_as(&expected, &actual),
                actual: marked_as(&actual, &expected),
            })
        };
        match is_output {
            true => Vec::from_iter(deviation(Vec::new())),
            false => planned
                .unmarked()
                .entries()
                .iter()
                .filter_map(|(name, _)| deviation(vec![Step::Key(name.clone())]))
                .collect(),
        }
    }
}

/// A planned value with null wherever the configuration writes nothing. The blocks of a set are in no order, so each is
/// taken to have the arguments that all of them have.
fn written_part(planned: &Value, written: &Value) -> Value {
    match (planned, written.unmarked()) {
        (_, written) if written.is_empty() => Value::NULL,
        (Value::Object(_), Value::Sequence(blocks)) if blocks.len() == 1 => written_part(planned, &blocks[0]),
        (Value::Object(_), written @ Value::Object(_)) => {
            planned.map_steps(|step, child| written_part(child, written.child(&step).unwrap_or(&Value::NULL)))
        }
        (Value::Sequence(members), Value::Sequence(blocks))
            if members.len() * blocks.len() <= MAX_SEARCHED_MEMBERS.pow(2) =>
        {
            planned.map_children(|member| {
                blocks.iter().fold(member.clone(), |member, block| {
                    if member.entries().is_empty() { member } else { written_part(&member, block) }
                })
            })
        }
        _ => planned.clone(),
    }
}

fn has_written_unknown(planned: &Value, assignments: &Assignments) -> bool {
    match planned.as_hole() {
        Some(Hole::Unknown { id, .. }) => matches!(assignments.unknowns[id.0], Assignment::Written(_)),
        _ => planned.has_hole() && planned.unmarked().children().any(|child| has_written_unknown(child, assignments)),
    }
}

/// Providers on the legacy SDK complete and respell even what they have planned, so that is no difference.
fn compare(knowledge: &Knowledge, path: &[Step], expected: &Value, actual: &Value) -> Verdict {
    let is_typed = path.first().and_then(Step::as_key).is_some_and(|name| !knowledge.takes_any_type(name));
    if expected.same(actual) || is_typed && is_unchanged(expected, actual) {
        return Verdict::Same;
    }
    Comparison::new(if path.is_empty() { Storage::Exact } else { Storage::Written }, knowledge, path)
        .compare(expected, actual)
}

/// The longest path from `path` on at which the two are certain to differ.
fn first_difference(knowledge: &Knowledge, expected: &Value, actual: &Value, path: Vec<Step>) -> Option<Vec<Step>> {
    let (own, its) = (expected.within(&path).filter(|own| !own.is_null())?, actual.within(&path).unwrap_or_default());
    if compare(knowledge, &path, &own, &its) != Verdict::Different {
        return None;
    }
    let steps: Vec<Step> = match (&own, &its) {
        (Value::Object(entries), Value::Object(_)) => entries.iter().map(|(key, _)| Step::Key(key.clone())).collect(),
        (Value::Sequence(one), Value::Sequence(other)) if one.len() == 1 && other.len() == 1 => vec![Step::Index(0)],
        _ => Vec::new(),
    };
    let below = |step| first_difference(knowledge, expected, actual, [&path[..], &[step]].concat());
    steps.into_iter().find_map(below).or(Some(path))
}

/// What the unknown values of one change or output have become.
pub fn settled(plan: &Plan, assignments: &Assignments, owner: Owner, new: &Value) -> Vec<SettledValue> {
    let (old, planned) = plan.sides(owner);
    let knowledge = plan.resource(owner).map(|change| change.knowledge).unwrap_or_default();
    let ids = plan.unknowns.partition_point(|site| site.owner < owner)
        ..plan.unknowns.partition_point(|site| site.owner <= owner);
    let value = |id: UnknownId| {
        let site = plan.site(id);
        let keeps_order = plan.takes_any_type(id) && !assignments.sets.contains_key(&id);
        let (value, depth) = located(planned, new, &site.path, keeps_order);
        let path = &site.path[..depth];
        let old = old.within(path).filter(|old| !old.is_null());
        let verdict = old.map(|old| {
            if value.is_null() && !old.is_empty() {
                Verdict::Different
            } else {
                compare(&knowledge, path, &value, &old)
            }
        });
        SettledValue { owner, unknown: id, depth, is_whole: depth == site.path.len(), value, verdict }
    };
    let mut values: Vec<SettledValue> = Vec::new();
    for id in ids.map(UnknownId) {
        if values.last().is_none_or(|last| {
            last.is_whole || !plan.site(id).path.starts_with(&plan.site(last.unknown).path[..last.depth])
        }) {
            values.push(value(id));
        }
    }
    values
}

/// The new value for a planned path, and how many of its steps could be followed. The apply sorts a set anew, so a
/// member is found by its known parts.
fn located(planned: &Value, new: &Value, path: &[Step], keeps_order: bool) -> (Value, usize) {
    let (mut planned, mut new) = (planned.unmarked(), new.clone());
    for (depth, step) in path.iter().enumerate() {
        let (member, members) = (planned.child(step).unwrap_or(&Value::NULL), new.unmarked().items());
        let step = match step {
            Step::Index(_) if !keeps_order && members.len() > 1 => {
                let mut fitting = (0..members.len())
                    .filter(|at| members.len() <= MAX_SEARCHED_MEMBERS && conflicts(member, &members[*at]) == 0);
                let (Some(only), None) = (fitting.next(), fitting.next()) else { return (new, depth) };
                Step::Index(only)
            }
            step => step.clone(),
        };
        (planned, new) = (member.unmarked(), new.within(&[step]).unwrap_or_default());
    }
    (new, path.len())
}
