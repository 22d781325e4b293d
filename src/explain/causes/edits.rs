//! Tells, attribute by attribute, whether a difference is an edit or follows from another change.

use super::inputs::OutsideInput;
use super::model::{CauseLink, OwnCause};
use super::note::ValueChange;
use super::search::{CauseSearch, keys_of_either};
use crate::base::address::Step;
use crate::base::compare::{Comparison, Standard, Storage, Verdict};
use crate::base::value::{ChangeId, Gap, Hole, Location, Value};
use crate::eval::{Written, access};
use crate::explain::trace::{Traced, Upstream, WalkTarget};
use crate::input::plan::Action;

#[derive(Default)]
pub struct ChangeReasons {
    pub edits: Vec<OwnCause>,
    pub links: Vec<CauseLink>,
    /// A known value changes, and what it is made from lies behind something that we cannot see.
    pub blind_spot: Option<Gap>,
}

/// One place in a changed resource.
struct ChangedPath<'a> {
    change: ChangeId,
    path: Vec<Step>,
    before: &'a Value,
    after: &'a Value,
    /// What the configuration writes there, given the planned objects.
    now: Value,
    /// What it would write there, given the prior objects with a hole for each value that changes.
    prior: Value,
    /// The same without those holes.
    exact_prior: Value,
    location: Option<&'a Location>,
}

impl CauseSearch<'_> {
    pub(super) fn compare_attributes(&mut self, id: ChangeId) -> ChangeReasons {
        let change = self.plan.change(id);
        let differs = |name: &str| change.before.field(name).differs(change.after.field(name));
        let now = self.changed_after.resource(&change.instance, &differs);
        let prior = self.changed_before.resource(&change.instance, &differs);
        let exact_prior = self.prior.resource(&change.instance, &differs);
        let may_hide_blocks = matches!(now, None | Some(Written::Body { complete: false, .. }));
        let knowledge = change.knowledge();
        let mut found = ChangeReasons::default();
        for (name, after) in change.after.entries().iter().filter(|(name, _)| differs(name)) {
            let [now, prior, exact_prior] =
                [&now, &prior, &exact_prior].map(|body| body.as_ref().and_then(|body| body.member(name)));
            let place = ChangedPath {
                change: id,
                path: vec![Step::Key(name.clone())],
                before: change.before.field(name),
                after,
                now: now.map(Written::value).unwrap_or_default(),
                prior: prior.map(Written::value).unwrap_or_default(),
                exact_prior: exact_prior.map(Written::value).unwrap_or_default(),
                location: now.and_then(Written::location),
            };
            // What nobody wrote is the provider's doing, unless the argument has just been removed,
            // or stands in a `dynamic` block that we cannot see.
            let may_be_edited =
                change.action == Action::Update && (after.is_empty() || may_hide_blocks && !after.has_hole());
            let is_mirror = knowledge.mirrored_by(name).is_some_and(differs);
            let is_ignored = knowledge.ignores(name, [&change.before, &change.after]);
            if !is_mirror && !is_ignored && (!place.now.is_null() || may_be_edited) {
                self.compare(&place, &mut found);
            }
        }
        found
    }

    fn compare(&mut self, place: &ChangedPath, found: &mut ChangeReasons) {
        if [place.before, place.after, &place.now].iter().all(|value| matches!(value, Value::Object(_))) {
            return self.compare_entries(place, found);
        }
        let traced = self.walker.walk(&place.now);
        let links = self.links_at(place, &traced);
        let is_edit = if links.is_empty() && !place.after.has_hole() {
            found.blind_spot = found.blind_spot.take().or(traced.stop);
            true
        } else {
            let is_new_key = place.prior.is_null() && place.before.is_empty();
            // With no hole left in it, a document may differ only by the provider's spelling.
            let would_differ_anyway = !is_new_key
                && (self.differs(place, &place.prior, Standard::Likelihood)
                    || self.differs(place, &place.exact_prior, Standard::Proof));
            would_differ_anyway || links.is_empty() && self.known_parts_differ(place)
        };
        if is_edit {
            found.edits.push(OwnCause::Value {
                value: ValueChange::new(self.secrets, &place.path, place.before, place.after),
                forces_replacement: self.plan.change(place.change).is_forced_by(&place.path),
                inputs: self.inputs_at(place),
            });
        }
        found.links.extend(links);
    }

    fn inputs_at(&mut self, place: &ChangedPath) -> Vec<OutsideInput> {
        let (inputs, evaluator) = &mut self.inputs;
        let [Step::Key(name), rest @ ..] = &place.path[..] else { return Vec::new() };
        let body = evaluator.resource(&self.plan.change(place.change).instance, &|own| own == &**name);
        let whole = body.as_ref().and_then(|body| body.member(name)).map(Written::value).unwrap_or_default();
        let written = whole.within(rest).unwrap_or(whole);
        inputs.by_folder(inputs.behind(&written, [place.before, place.after], &mut self.walker))
    }

    fn compare_entries(&mut self, place: &ChangedPath, found: &mut ChangeReasons) {
        for key in keys_of_either(place.before, place.after) {
            let (before, after) = (place.before.field(key), place.after.field(key));
            // A key that is not written is the provider's, if it is there at all.
            if before.differs(after) && (after.is_null() || place.now.get(key).is_some()) {
                let [now, prior, exact_prior] = [&place.now, &place.prior, &place.exact_prior]
                    .map(|value| access::attribute(value, key).unwrap_or_default());
                let path = [&place.path[..], &[Step::Key(key.clone())]].concat();
                self.compare(&ChangedPath { path, before, after, now, prior, exact_prior, ..*place }, found);
            }
        }
    }

    /// The links by known values and by instances. `traced` are those of `place.now`.
    fn links_at(&mut self, place: &ChangedPath, traced: &Traced) -> Vec<CauseLink> {
        let ChangedPath { change: id, ref path, location, .. } = *place;
        let mut links = self.changed_links(id, path, traced, location);
        // What is gone from the plan can only be seen from the other side.
        let mut lost = self.walker.walk(&place.prior);
        lost.upstream.retain(
            |input| matches!(input.target, WalkTarget::Changed(from, _) if self.plan.change(from).action.removes()),
        );
        links.extend(self.changed_links(id, path, &lost, location));
        // Without source, a candidate explains nothing that the unknown values already do.
        if traced.opaque && place.after.has_hole() {
            links.retain(|link| link.certain);
        }
        if links.is_empty()
            && !place.now.has_hole()
            && !place.now.same(&place.prior)
            && let Some(resource) = self.declared(&self.plan.change(id).instance)
            && let Some(argument) = path[0].as_key().and_then(|name| resource.body.arguments.get(name))
        {
            return self.instance_links(id, path, argument);
        }
        links
    }

    /// An edit to the arguments of a deferred data source shows only where its result is used.
    fn known_parts_differ(&mut self, place: &ChangedPath) -> bool {
        let Some(Hole::Unknown { id, .. }) = place.after.as_hole() else {
            return matches!(place.now.as_hole(), Some(Hole::Opaque { .. }))
                && self.differs(place, place.after, Standard::Proof);
        };
        let sources = &self.unknowns[id.0].origin.sources;
        !sources.is_empty()
            && sources.iter().all(|source| self.differs_only_by_edit(source.attribute.change))
            && self.previews.of(*id).is_some_and(|preview| self.differs(place, &preview, Standard::Proof))
    }

    /// Whether writing `value` there would change the old value.
    fn differs(&self, place: &ChangedPath, value: &Value, standard: Standard) -> bool {
        let change = self.plan.change(place.change);
        let knowledge = change.knowledge();
        let comparison = Comparison {
            resource: &change.before,
            standard,
            ..Comparison::new(Storage::Written, &knowledge, &place.path)
        };
        comparison.compare(value, place.before) == Verdict::Different
    }

    /// Whether it is a read in which only an edit can change what is known. It takes nothing from other changes but
    /// unknown values of existing objects, or else it has surely been edited.
    fn differs_only_by_edit(&mut self, id: ChangeId) -> bool {
        let plan = self.plan;
        let change = plan.change(id);
        if change.action != Action::Read {
            return false;
        }
        // Someone has just written the reference to a resource that is itself just written.
        let is_new_reference = |input: &Upstream| {
            let source = match input.target {
                WalkTarget::Changed(id, _) | WalkTarget::Instance(id) => Some(plan.change(id)),
                WalkTarget::Unknown(source, _) => plan.resource(plan.site(source).owner),
            };
            source.is_some_and(|source| {
                let has_key =
                    source.instance.key.is_some() || source.instance.module.iter().any(|step| step.key.is_some());
                source.action == Action::Create
                    && !has_key
                    && plan.drift.iter().all(|drift| drift.address != source.address)
            })
        };
        let is_steady = |input: &Upstream| {
            let WalkTarget::Unknown(source, _) = input.target else { return false };
            plan.resource(plan.site(source).owner).is_some_and(|owner| owner.action != Action::Create)
        };
        let arguments = self.changed_after.arguments(&change.instance).unwrap_or_default();
        let upstream = self.walker.walk(&arguments).upstream;
        upstream.iter().all(is_steady) || upstream.iter().any(is_new_reference)
    }
}
