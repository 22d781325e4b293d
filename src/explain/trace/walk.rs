//! Follows the holes in a value to what they are made from.

use triomphe::Arc;

use by_address::ByAddress;
use foldhash::{HashMap, HashSet};

use super::limits::{FREE_VISITS, MAX_CANDIDATES, MAX_PART_STEPS, SHARED_VISITS};
use super::origin::{RouteStep, SourceRole};
use crate::base::address::{Step, Str};
use crate::base::value::{ChangeId, Gap, Hole, Hop, Mark, UnknownId, Value};
use crate::eval::Inventory;
use crate::input::plan::Plan;
use crate::redact::Secrets;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum WalkTarget {
    /// An unknown value, or the part of it at a path.
    Unknown(UnknownId, Vec<Step>),
    /// Some unknown attribute of this instance.
    Instance(ChangeId),
    /// A known attribute that changes.
    Changed(ChangeId, Str),
}

impl WalkTarget {
    /// The change that it is a part of. None for an unknown value of an output or a deferred change.
    pub fn change(&self, plan: &Plan) -> Option<ChangeId> {
        match self {
            WalkTarget::Unknown(id, _) => plan.site(*id).owner.as_change(),
            WalkTarget::Instance(id) | WalkTarget::Changed(id, _) => Some(*id),
        }
    }
}

#[derive(Debug)]
pub struct Upstream {
    pub target: WalkTarget,
    pub role: SourceRole,
    /// From the use to the target.
    pub via: Vec<Arc<Hop>>,
}

impl Upstream {
    /// `via`, as a report may hold it.
    pub fn route(&self, secrets: &Secrets) -> Vec<RouteStep> {
        let redact = |hop: &Arc<Hop>| RouteStep {
            name: secrets.address(&hop.name),
            location: secrets.location(hop.location.as_ref()),
        };
        self.via.iter().map(redact).collect()
    }
}

#[derive(Debug, Default)]
pub struct Traced {
    /// In the order in which the expression names them.
    pub upstream: Vec<Upstream>,
    pub functions: Vec<&'static str>,
    /// The first gap that may hide a source.
    pub stop: Option<Gap>,
    /// What Terraform knows and we do not, by name.
    pub unseen: Vec<Str>,
    /// The values that a hypothesis supposes, by their numbers.
    pub supposed: Vec<u64>,
    /// The entries of `upstream` are only candidates.
    pub in_doubt: bool,
    /// Some expression on the way is known only by its references.
    pub opaque: bool,
    /// One of those references is null or empty.
    pub meets_null: bool,
}

impl Traced {
    /// Whether one of our limits ended the walk, so that `upstream` may lack sources.
    pub fn is_past_limit(&self) -> bool {
        matches!(self.stop, Some(Gap::Budget(_)))
    }
}

pub struct Walker<'a> {
    inventory: &'a Inventory<'a>,
    shared_visits: usize,
}

struct HoleWalk<'a> {
    inventory: &'a Inventory<'a>,
    traced: Traced,
    visits_left: usize,
    route: Vec<Arc<Hop>>,
    /// Many parts of a value may share one hole, which is visited once.
    seen: HashSet<(ByAddress<&'a Hole>, SourceRole)>,
    positions: HashMap<WalkTarget, usize>,
    /// A choice on the way is decided by something that is no source.
    undecidable: bool,
    /// How often the walk has met something that we do not evaluate.
    unseen_met: usize,
}

impl<'a> Walker<'a> {
    pub fn new(inventory: &'a Inventory<'a>) -> Self {
        Walker { inventory, shared_visits: SHARED_VISITS }
    }

    pub fn walk(&mut self, value: &Value) -> Traced {
        let allowed = FREE_VISITS + self.shared_visits;
        let (traced, route, seen, positions) = Default::default();
        let mut walk = HoleWalk {
            inventory: self.inventory,
            traced,
            visits_left: allowed,
            route,
            seen,
            positions,
            undecidable: false,
            unseen_met: 0,
        };
        walk.visit(value, SourceRole::Value, &[]);
        self.shared_visits = self.shared_visits.min(walk.visits_left);

        let mut traced = walk.traced;
        traced.in_doubt |= walk.undecidable && traced.upstream.iter().any(|input| input.role == SourceRole::Branch);
        if walk.visits_left == 0 {
            traced.stop.get_or_insert(Gap::Budget("sources"));
        }
        if traced.stop.is_some() || traced.opaque && traced.upstream.len() > MAX_CANDIDATES {
            traced.stop.get_or_insert(Gap::Budget("candidates"));
            traced.upstream.truncate(MAX_CANDIDATES);
        }
        traced
    }
}

impl<'a> HoleWalk<'a> {
    fn is_past_limit(&self) -> bool {
        self.visits_left == 0 || self.traced.opaque && self.traced.upstream.len() > MAX_CANDIDATES
    }

    /// `part` holds the steps that were taken into `value`, innermost last.
    fn visit(&mut self, value: &'a Value, role: SourceRole, part: &[&Step]) {
        if self.is_past_limit() {
            return;
        }
        match value {
            Value::Hole(hole) => self.visit_hole(hole, role, part),
            Value::Secret(secret) if secret.mark() == Mark::CompareOnly && !value.has_hole() => {
                self.note_unseen(&"a value that is not shown".into())
            }
            Value::Secret(secret) => self.visit(secret.reveal(), role, part),
            _ => self.visit_all(value.children().filter(|child| child.has_hole()), role),
        }
    }

    fn visit_all(&mut self, values: impl IntoIterator<Item = &'a Value>, role: SourceRole) {
        for value in values {
            if self.is_past_limit() {
                return;
            }
            self.visit(value, role, &[]);
        }
    }

    fn visit_hole(&mut self, hole: &'a Hole, role: SourceRole, part: &[&Step]) {
        crate::base::stack::grow_if_low!(self.visit_hole(hole, role, part));
        self.visits_left =
            self.visits_left.saturating_sub(usize::from(!matches!(hole, Hole::Computed(..) | Hole::Beside(..))));
        let passes_part_on = matches!(
            hole,
            Hole::Unknown { .. }
                | Hole::Routed(..)
                | Hole::Computed(..)
                | Hole::Beside(..)
                | Hole::Part(..)
                | Hole::Converted(..)
        );
        if !passes_part_on && !self.seen.insert((ByAddress(hole), role)) {
            return;
        }
        match hole {
            Hole::Unknown { id, .. } => {
                self.add(WalkTarget::Unknown(*id, part.iter().rev().copied().cloned().collect()), role)
            }
            Hole::Changed(id, attribute) => self.add(WalkTarget::Changed(*id, attribute.clone()), role),
            Hole::Impure(name) if !self.traced.functions.contains(name) => self.traced.functions.push(name),
            Hole::Impure(_) => {}
            Hole::Computed(_, inner) | Hole::Beside(_, inner) => self.visit_hole(inner, role, part),
            Hole::Gap(Gap::Supposed(number)) => self.traced.supposed.push(*number),
            Hole::Gap(Gap::Unevaluated(name) | Gap::External(name)) => {
                self.undecidable |= role == SourceRole::Decides;
                self.unseen_met += 1;
                self.note_unseen(name);
            }
            Hole::Gap(gap) => drop(self.traced.stop.get_or_insert_with(|| gap.clone())),
            Hole::Routed(hop, inner) => {
                self.route.push(hop.clone());
                self.visit_hole(inner, role, part);
                self.route.pop();
            }
            Hole::Part(whole, _) if part.len() == MAX_PART_STEPS => self.visit(whole, role, &[]),
            Hole::Part(whole, step) => self.visit(whole, role, &[part, &[step]].concat()),
            Hole::Converted(inner, _) => self.visit(inner, role, part),
            Hole::Encoded(_, inner) | Hole::Block(inner) => self.visit(inner, role, &[]),
            Hole::Derived(inputs) => {
                let is_collection = |input: &Value| input.as_hole().is_none();
                let mut lost_structure = false;
                for input in inputs {
                    let met = self.unseen_met;
                    self.visit(input, role, &[]);
                    lost_structure |= self.unseen_met > met
                        && !is_collection(input)
                        && !matches!(input.as_hole(), Some(Hole::Gap(_) | Hole::Template(_)));
                }
                // Terraform sees what we do not, and so may keep the parts of a collection apart.
                self.traced.in_doubt |= lost_structure && inputs.iter().any(is_collection);
            }
            Hole::Replaced(inputs) | Hole::Template(inputs) | Hole::Unordered(inputs) => self.visit_all(inputs, role),
            Hole::Keyed(inputs) => self.visit_all(&**inputs, role),
            Hole::Choice { decider, candidates } => {
                self.undecidable |= !decider.has_hole();
                self.visit(decider, SourceRole::Decides, &[]);
                self.visit_all(candidates, role.max(SourceRole::Branch));
            }
            Hole::Opaque { inputs, guessed } => {
                self.traced.opaque = true;
                // One reference to one unknown value is all that plan JSON can vouch for.
                self.traced.in_doubt |=
                    *guessed || !part.is_empty() || !matches!(&**inputs, [only] if only.as_hole().is_some());
                self.traced.meets_null |= inputs.iter().any(Value::is_empty);
                for input in inputs {
                    self.visit_reference(input, role);
                }
            }
        }
    }

    /// For a reference from plan JSON. If it names whole instances, the JSON does not say which attribute is read.
    fn visit_reference(&mut self, value: &'a Value, role: SourceRole) {
        match self.inventory.owner_of(value) {
            _ if !value.has_hole() => {}
            Some(id) if value.children().filter(|child| child.has_hole()).nth(1).is_some() => {
                self.visits_left = self.visits_left.saturating_sub(1);
                self.add(WalkTarget::Instance(id), role);
            }
            None if value.children().next().is_some() => {
                let mut children = value.children().filter(|child| child.has_hole());
                for child in children.by_ref().take(MAX_CANDIDATES + 1) {
                    self.visit_reference(child, role);
                }
                if children.next().is_some() {
                    self.traced.stop.get_or_insert(Gap::Budget("candidates"));
                }
            }
            _ => self.visit(value, role, &[]),
        }
    }

    fn add(&mut self, target: WalkTarget, role: SourceRole) {
        let upstream = &mut self.traced.upstream;
        let position = *self.positions.entry(target.clone()).or_insert(upstream.len());
        match upstream.get_mut(position) {
            None => upstream.push(Upstream { target, role, via: self.route.clone() }),
            // A source that decides is needed whichever branch is taken.
            Some(input) if role == SourceRole::Value || input.role == SourceRole::Branch => input.role = role,
            Some(_) => {}
        }
    }

    fn note_unseen(&mut self, name: &Str) {
        if !self.traced.unseen.contains(name) {
            self.traced.unseen.push(name.clone());
        }
    }
}
