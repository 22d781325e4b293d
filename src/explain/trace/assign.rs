//! Finds, for each unknown of the plan, the value that the configuration writes there.
//!
//! The plan is the authority. Where an argument's value contradicts it, that argument is explained
//! from plan JSON alone.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashSet};

use super::conflicts::conflicts;
use super::derived_secrets::{SecretFollower, UnfollowedSecrets};
use super::descend::{Descent, Set, WrittenAt, write};
use super::limits::CHECKED_INSTANCES;
use crate::base::address::{ResourceName, Step, Str};
use crate::base::threads;
use crate::base::value::{ChangeId, Gap, Hole, Location, UnknownId, Value};
use crate::eval::{Context, Evaluator, Pass, Written};
use crate::input::config::graph::call_names;
use crate::input::config::{Module, Resource};
use crate::input::plan::{Owner, Plan};

#[derive(Clone, Debug)]
pub enum Assignment {
    /// The configuration writes nothing here, or null.
    Provider {
        certain: bool,
    },
    Written(Arc<Expression>),
    /// The plan does not hold the configuration of this object.
    Undeclared,
}

impl Assignment {
    fn location(&self) -> Option<&Location> {
        match self {
            Assignment::Written(expression) => expression.location.as_ref(),
            Assignment::Provider { .. } | Assignment::Undeclared => None,
        }
    }
}

#[derive(Debug)]
pub struct Expression {
    pub value: Value,
    pub location: Option<Location>,
    /// The expression also writes other unknown values, and we cannot tell its parts apart.
    pub shared: bool,
    /// Where we know `value` in full: the holes that keep Terraform from knowing it.
    pub obscured_by: Option<Value>,
}

#[derive(Default)]
pub struct Assignments {
    /// By [`UnknownId`].
    pub unknowns: Vec<Assignment>,
    /// The unknowns that stand in what is or may be a set.
    pub sets: HashMap<UnknownId, Arc<Set>>,
    /// The unknowns in a `dynamic` block whose `for_each` is unknown. The plan has one such block for any number.
    pub uncounted: HashSet<UnknownId>,
    /// Values that derive from a secret, and that the plan does not mark.
    pub unmarked: Vec<(Owner, Vec<Step>)>,
    /// The values that the configuration marked.
    pub secrets: Vec<Value>,
    /// The objects in which to look for signs of stale source.
    pub sampled: Vec<Owner>,
    /// Attributes whose source contradicts the plan.
    pub contradicted: Vec<(Owner, Str)>,
    /// For how many objects each line writes an unknown. Only a very large preview asks.
    instance_counts: OnceLock<HashMap<Location, usize>>,
}

impl Assignments {
    /// For each object or output, a list of what the configuration writes for its unknown values.
    pub fn written_by_owner(&self, plan: &Plan) -> Vec<(Owner, Value)> {
        let mut by_owner: BTreeMap<Owner, Vec<Value>> = BTreeMap::new();
        for (site, assignment) in plan.unknowns.iter().zip(&self.unknowns) {
            if let Assignment::Written(expression) = assignment {
                by_owner.entry(site.owner).or_default().push(expression.value.clone());
            }
        }
        by_owner.into_iter().map(|(owner, values)| (owner, Value::tuple(values))).collect()
    }

    /// For how many instances of its block the line that writes this unknown writes one. At least 1.
    pub fn instance_count(&self, plan: &Plan, id: UnknownId) -> usize {
        let count = || {
            let lines =
                self.unknowns.iter().zip(&plan.unknowns).filter_map(|(it, site)| Some((it.location()?, site.owner)));
            let mut counts = HashMap::default();
            HashSet::from_iter(lines).into_iter().for_each(|(line, _)| *counts.entry(line.clone()).or_default() += 1);
            counts
        };
        self.unknowns[id.0].location().map_or(1, |line| self.instance_counts.get_or_init(count)[line])
    }

    /// For an unknown in a set of no declared type: any member, since the apply sorts them anew.
    /// A provider's sets are not read by position, so there each member keeps its own source.
    pub fn any_member(&self, plan: &Plan, id: UnknownId) -> Option<&Value> {
        let any_member = self.sets.get(&id)?.any_member.as_ref()?;
        plan.takes_any_type(id).then_some(any_member)
    }

    /// The arguments of `owner` as the provider gets them: null wherever the plan has an unknown value
    /// because nothing is written.
    pub fn without_unset(&self, plan: &Plan, owner: Owner, arguments: &Value) -> Value {
        self.with_unset_as_null(plan, owner, arguments).unwrap_or_else(|| arguments.clone())
    }

    /// None if nothing in it is unset.
    fn with_unset_as_null(&self, plan: &Plan, owner: Owner, value: &Value) -> Option<Value> {
        match value {
            Value::Hole(hole) if let Hole::Unknown { id, .. } = **hole => {
                (plan.site(id).owner == owner && self.is_left_to_provider(plan, id)).then_some(Value::NULL)
            }
            _ if value.has_hole() => value.with_changed_children(|_, it| self.with_unset_as_null(plan, owner, it)),
            _ => None,
        }
    }

    /// Whether the configuration surely writes nothing there. Only a collection can be made of `dynamic` blocks.
    pub fn is_left_to_provider(&self, plan: &Plan, id: UnknownId) -> bool {
        let site = plan.site(id);
        let after = plan.sides(site.owner).1;
        // A sensitive value shows no shape, whatever it is.
        let is_open = || !after.has_secret() || after.at(&site.path).is_some_and(|value| value.mark().is_none());
        matches!(self.unknowns[id.0], Assignment::Provider { certain } if certain || site.shape.is_none() && is_open())
    }
}

/// `outline` is the configuration from plan JSON alone, to fall back on. It is None if `context` has only that.
pub fn assign<'a>(
    context: Context<'a>,
    outline: Option<&'a Module>,
    unfollowed: Option<&UnfollowedSecrets>,
) -> Assignments {
    let plan = context.inventory.plan;
    let may_leak = unfollowed.is_some() || plan.has_unfollowed_secret();
    let checked = checked_changes(plan);
    let run = |part: Range<usize>, mut follower: Option<&mut SecretFollower>| {
        let mut assigner = Assigner {
            plan,
            root: context.root,
            precise: Evaluator::new(context, Pass::Planned),
            coarse: Evaluator::new(context, Pass::AsTerraform),
            prior: Evaluator::new(context, Pass::Prior),
            fallback: outline.map(|root| Evaluator::new(Context { root, ..context }, Pass::Planned)),
            checked: &checked,
            may_leak,
            result: Assignments::default(),
        };
        let mut owners: Vec<Owner> = part.clone().map(ChangeId).map(Owner::Change).collect();
        if part.end == plan.changes.len() {
            owners.extend((0..plan.outputs.len()).map(Owner::Output));
            owners.extend((0..plan.deferred.len()).map(Owner::Deferred));
            owners.extend((0..plan.invocations.len()).map(Owner::Invocation));
            owners.extend((0..plan.drift.len()).map(Owner::Drift));
        }
        let own = plan.unknowns_of(&part);
        let mut unknowns = vec![Assignment::Undeclared; own.len()];
        for owner in owners {
            let withheld = assigner.object(owner, &mut |id, assignment| unknowns[id.0 - own.start] = assignment);
            let exposed = follower.as_mut().map(|follower| follower.exposed(owner, &withheld));
            assigner.result.unmarked.extend(exposed.into_iter().flatten().map(|path| (owner, path)));
        }
        Assignments { unknowns, secrets: assigner.precise.take_secrets(), ..assigner.result }
    };
    let join = |mut all: Assignments, more: Assignments| {
        all.unknowns.extend(more.unknowns);
        all.sets.extend(more.sets);
        all.uncounted.extend(more.uncounted);
        all.unmarked.extend(more.unmarked);
        all.secrets.extend(more.secrets);
        all.sampled.extend(more.sampled);
        all.contradicted.extend(more.contradicted);
        all
    };
    let of_part = |part| match unfollowed {
        Some(secrets) => secrets.with_follower(context, |follower| run(part, Some(follower))),
        None => run(part, None),
    };
    threads::in_few_parts(plan.changes.len(), of_part).into_iter().reduce(join).unwrap_or_default()
}

/// For each change, whether it is among the first instances of its resource that the configuration writes.
fn checked_changes(plan: &Plan) -> Vec<bool> {
    let mut counts: HashMap<Vec<Str>, HashMap<&ResourceName, usize>> = HashMap::default();
    let mut checked = Vec::with_capacity(plan.changes.len());
    for of_module in plan.changes.chunk_by(|one, next| one.instance.module == next.instance.module) {
        let counts = counts.entry(call_names(&of_module[0].instance.module)).or_default();
        for change in of_module {
            let count = counts.entry(&change.instance.resource).or_default();
            *count += usize::from(!change.after.is_null());
            checked.push(*count <= CHECKED_INSTANCES);
        }
    }
    checked
}

struct Assigner<'a> {
    plan: &'a Plan,
    root: &'a Module,
    precise: Evaluator<'a>,
    /// Gives up on a value wherever Terraform does.
    coarse: Evaluator<'a>,
    prior: Evaluator<'a>,
    /// Evaluates the outline, if `precise` evaluates source.
    fallback: Option<Evaluator<'a>>,
    /// By [`ChangeId`]: whether it is held against the plan in full.
    checked: &'a [bool],
    /// The plan holds a secret that Terraform does not follow, so any known value may derive from it.
    may_leak: bool,
    result: Assignments,
}

impl Assigner<'_> {
    /// Returns the paths of its known values that are made from something that no preview shows.
    fn object(&mut self, owner: Owner, assign: &mut dyn FnMut(UnknownId, Assignment)) -> Vec<Vec<Step>> {
        let (plan, after) = (self.plan, self.plan.sides(owner).1);
        let has_source_code = self.fallback.is_some();
        let change = plan.resource(owner);
        if plan.has_only_old_values(owner) || change.is_some_and(|it| it.deposed.is_some()) {
            return Vec::new();
        }
        let declared = change.and_then(|change| self.root.resource(&change.instance));
        let is_sampled = declared.is_none() || owner.as_change().is_none_or(|id| self.checked[id.0]);
        // Known arguments are evaluated too, for they show stale source and unmarked secrets.
        let wants_known = has_source_code && (is_sampled || self.may_leak);
        if !wants_known && !after.has_hole() {
            return Vec::new();
        }
        // What only an action reads is not among the plan's `relevant_attributes`.
        if is_sampled && !matches!(owner, Owner::Invocation(_)) {
            self.result.sampled.push(owner);
        }
        let is_unknown = |name: &str| after.unmarked().get(name).is_none_or(Value::has_hole);
        let Some(written) = write(&mut self.precise, plan, owner, &|name| wants_known || is_unknown(name)) else {
            return Vec::new();
        };
        let descent = Descent::run(after, &written);
        self.result.unmarked.extend(descent.unmarked.into_iter().map(|path| (owner, path)));

        // Where the new value is unknown, only the old objects show that the old one derives from a secret.
        let before = plan.sides(owner).0;
        if self.may_leak
            && has_source_code
            && after.has_hole()
            && !before.is_null()
            && let Some(written) = write(&mut self.prior, plan, owner, &is_unknown)
        {
            let old = Descent::run(before, &written);
            self.result.unmarked.extend(old.unmarked.into_iter().map(|path| (owner, path)));
        }
        self.result.sets.extend(descent.sets);
        self.result.uncounted.extend(descent.uncounted);

        let contradicted = if has_source_code { self.contradictions(owner, declared, &written) } else { Vec::new() };
        let (mut coarse, mut fallback) = (None, None);
        for (id, found) in descent.unknowns {
            let attribute = attribute_of(plan, id);
            let is_contradicted = contradicted.iter().any(|(name, is_argument)| *is_argument && **name == *attribute);
            let assignment = match found {
                _ if is_contradicted => None,
                // We know the value and Terraform does not, so its sources are what Terraform gives up on.
                WrittenAt::Value { value, location, shared }
                    if !value.has_hole() && !value.is_empty() && has_source_code =>
                {
                    let coarse = coarse.get_or_insert_with(|| written_by_unknown(&mut self.coarse, plan, owner));
                    match coarse.get(&id) {
                        Some(WrittenAt::Value { value: holes, .. }) if holes.has_hole() => {
                            let (location, obscured_by) = (location.cloned(), Some(holes.clone()));
                            Some(Assignment::Written(Arc::new(Expression { value, location, shared, obscured_by })))
                        }
                        // The provider overrides what is written, or else the source is stale.
                        _ => None,
                    }
                }
                found => Some(found.into()),
            };
            let assignment = assignment.unwrap_or_else(|| {
                let outline = self
                    .fallback
                    .as_mut()
                    .map(|outline| fallback.get_or_insert_with(|| written_by_unknown(outline, plan, owner)));
                outline.and_then(|found| found.remove(&id)).map_or(Assignment::Undeclared, Assignment::from)
            });
            assign(id, assignment);
        }
        self.result.contradicted.extend(contradicted.into_iter().map(|(name, _)| (owner, name)));
        descent.withheld
    }

    /// The attributes that contradict the plan, and whether each is an argument. Nested blocks are
    /// paired by what they do agree on, so one odd field need not cost the others their sources.
    fn contradictions(&self, owner: Owner, declared: Option<&Resource>, written: &Written) -> Vec<(Str, bool)> {
        let after = self.plan.sides(owner).1;
        let Written::Body { members, .. } = written else {
            return Vec::from_iter((conflicts(&written.value(), after) > 0).then(|| (Str::default(), true)));
        };
        let ignored =
            declared.and_then(|resource| resource.lifecycle.as_ref()).map(|lifecycle| &lifecycle.ignore_changes);
        let is_ignored = |name: &Str| {
            ignored.into_iter().flatten().any(|path| path.first().is_none_or(|step| step.as_key() == Some(name)))
        };
        // A write-only argument is null in the plan, whatever is written.
        let planned = |name: &Str| after.get(name).filter(|value| !value.is_null() && !is_ignored(name));
        let before = self.plan.sides(owner).0;
        let contradicts = |(name, member): &&(&Str, Written)| {
            let written = member.value();
            // Some providers keep the old value of an attribute whose argument is unknown.
            let is_kept = |value: &Value| written.has_hole() && before.get(name).is_some_and(|old| old.same(value));
            planned(name).is_some_and(|value| !is_kept(value) && conflicts(&written, value) > 0)
        };
        members
            .iter()
            .filter(contradicts)
            .map(|(name, member)| ((*name).clone(), matches!(member, Written::Argument(..))))
            .collect()
    }
}

/// The top-level attribute that an unknown is in. An output has only one, whose name is empty.
pub fn attribute_of(plan: &Plan, id: UnknownId) -> &str {
    let site = plan.site(id);
    match site.path.first() {
        Some(Step::Key(name)) if !matches!(site.owner, Owner::Output(_)) => name,
        _ => "",
    }
}

fn written_by_unknown<'a>(
    evaluator: &mut Evaluator<'a>,
    plan: &Plan,
    owner: Owner,
) -> HashMap<UnknownId, WrittenAt<'a>> {
    let after = plan.sides(owner).1;
    let written = write(evaluator, plan, owner, &|name| after.get(name).is_none_or(Value::has_hole));
    written.into_iter().flat_map(|written| Descent::run(after, &written).unknowns).collect()
}

impl From<WrittenAt<'_>> for Assignment {
    fn from(found: WrittenAt) -> Self {
        let (value, location, shared) = match found {
            WrittenAt::Nothing { certain } => return Assignment::Provider { certain },
            WrittenAt::Value { value, .. } if !value.has_hole() => return Assignment::Provider { certain: true },
            WrittenAt::Value { value, location, shared } => (value, location.cloned(), shared),
            WrittenAt::Stop(gap) => (Gap::into(gap), None, false),
        };
        Assignment::Written(Arc::new(Expression { value, location, shared, obscured_by: None }))
    }
}
