//! Tells, for each attribute of an update that differs, whether it was edited or only follows from another change.
//!
//! It was edited if the configuration would give it a new value even with every other resource unchanged.

use std::cell::OnceCell;

use super::links::FoundLinks;
use super::model::OwnCause;
use super::note::ValueChange;
use super::outside_inputs::OutsideInput;
use super::search::CauseSearch;
use crate::base::address::Step;
use crate::base::compare::{Comparison, PartAction, Standard, Storage, ValuesAt, Verdict, differing_parts};
use crate::base::value::{ChangeId, Gap, Hole, Location, Value};
use crate::eval::{Written, access};
use crate::explain::trace::{Traced, Upstream, WalkTarget};
use crate::input::plan::Action;

#[derive(Default)]
pub struct AttributeCauses {
    pub edits: Vec<OwnCause>,
    pub found: FoundLinks,
    /// What hides the sources of a known value that changes, such as a local without source.
    pub gap: Option<Gap>,
}

/// One path at which a resource changes.
struct ChangedPath<'a> {
    change: ChangeId,
    path: Vec<Step>,
    before: &'a Value,
    after: &'a Value,
    /// What the configuration writes there, with a hole for each value that it takes from another change.
    written: Value,
    /// What it would write if the other resources stayed as they are, with the same holes.
    written_before: Value,
    /// The same with the old values in those holes.
    written_from_old_values: Value,
    location: Option<&'a Location>,
    /// All attributes that differ, with a hole for each input from outside, once a path has needed them.
    with_input_holes: &'a OnceCell<Value>,
}

impl CauseSearch<'_> {
    pub(super) fn explain_attributes(&mut self, id: ChangeId) -> AttributeCauses {
        let change = self.plan.change(id);
        let differs = |name: &str| change.before.field(name).differs(change.after.field(name));
        let bodies = [&mut self.changed_after, &mut self.changed_before, &mut self.prior]
            .map(|evaluator| evaluator.resource(&change.instance, &differs));
        let may_hide_blocks = matches!(bodies[0], None | Some(Written::Body { complete: false, .. }));
        let knowledge = change.knowledge;
        let (mut causes, with_input_holes) = (AttributeCauses::default(), &OnceCell::new());
        for (name, after) in
            change.after.entries().iter().filter(|(name, after)| change.before.field(name).differs(after))
        {
            let members = bodies.each_ref().map(|body| body.as_ref()?.member(name));
            let values = members.map(|member| member.map(Written::value).unwrap_or_default());
            // What nobody wrote is the provider's doing, unless the argument has just been removed,
            // or stands in a `dynamic` block that we cannot see.
            let may_be_edited = !values[0].is_null()
                || change.action == Action::Update && (after.is_empty() || may_hide_blocks && !after.has_hole());
            let is_mirror = knowledge.mirrored_by(name).is_some_and(differs);
            if !may_be_edited || is_mirror || knowledge.ignores(name, [&change.before, &change.after]) {
                continue;
            }
            for part in differing_parts([change.before.field(name), after, &values[0]], written_entries) {
                let [before, after, _] = part.values();
                let entry = |value: Value, key| access::attribute(&value, key).unwrap_or_default();
                let [written, written_before, written_from_old_values] =
                    values.clone().map(|whole| part.path.iter().filter_map(Step::as_key).fold(whole, entry));
                let path = [&[Step::Key(name.clone())], &part.path[..]].concat();
                let location = members[0].and_then(Written::location);
                let changed = ChangedPath {
                    change: id,
                    path,
                    before,
                    after,
                    written,
                    written_before,
                    written_from_old_values,
                    location,
                    with_input_holes,
                };
                self.explain_path(&changed, &mut causes);
            }
        }
        causes
    }

    fn explain_path(&mut self, changed: &ChangedPath, causes: &mut AttributeCauses) {
        let traced = self.walker.walk(&changed.written);
        let found = self.links_at(changed, &traced);
        let is_edit = if found.links.is_empty() && !changed.after.has_hole() {
            causes.gap = causes.gap.take().or(traced.stop);
            true
        } else {
            let is_new_key = changed.written_before.is_null() && changed.before.is_empty();
            // With no hole left in it, a document may differ only by the provider's spelling, so that takes proof.
            let would_differ_anyway = !is_new_key
                && (self.would_change(changed, &changed.written_before, Standard::Likelihood)
                    || self.would_change(changed, &changed.written_from_old_values, Standard::Proof));
            would_differ_anyway || found.links.is_empty() && self.known_parts_are_edited(changed)
        };
        if is_edit {
            causes.edits.push(OwnCause::Value {
                value: ValueChange::new(self.secrets, &changed.path, changed.before, changed.after),
                forces_replacement: self.plan.change(changed.change).is_forced_by(&changed.path),
                inputs: self.outside_inputs_at(changed),
            });
        }
        causes.found.add(found);
    }

    fn outside_inputs_at(&mut self, changed: &ChangedPath) -> Vec<OutsideInput> {
        let [Step::Key(name), rest @ ..] = &changed.path[..] else { return Vec::new() };
        let change = self.plan.change(changed.change);
        let differs = |name: &str| change.before.field(name).differs(change.after.field(name));
        let evaluate =
            || self.with_input_holes.resource(&change.instance, &differs).map(|it| it.value()).unwrap_or_default();
        let whole = changed.with_input_holes.get_or_init(evaluate).field(name);
        let written = whole.within(rest).unwrap_or_else(|| whole.clone());
        self.inputs.grouped_by_folder(self.inputs.behind(&written, [changed.before, changed.after], &mut self.walker))
    }

    /// The links by known values and by instances. `traced` is what `changed.written` is made from.
    fn links_at(&mut self, changed: &ChangedPath, traced: &Traced) -> FoundLinks {
        let ChangedPath { change: id, ref path, location, .. } = *changed;
        let mut found = self.known_value_links(id, path, traced, location);
        // A reference to an object that is destroyed shows only on the old side.
        let mut removed = self.walker.walk(&changed.written_before);
        removed.upstream.retain(
            |input| matches!(input.target, WalkTarget::Changed(from, _) if self.plan.change(from).action.removes()),
        );
        found.add(self.known_value_links(id, path, &removed, location));
        // Without source, a candidate explains nothing that the unknown values do not explain already.
        if traced.opaque && changed.after.has_hole() {
            found.links.retain(|link| link.certain);
        }
        // No value that it reads changes, and yet it differs, so the instances of some resource must.
        if found.links.is_empty()
            && !changed.written.has_hole()
            && !changed.written.same(&changed.written_before)
            && let Some(resource) = self.context.root.resource(&self.plan.change(id).instance)
            && let Some(argument) = path[0].as_key().and_then(|name| resource.body.arguments.get(name))
        {
            found.add(self.instance_links(id, path, argument));
        }
        found
    }

    /// Whether the known parts of a value with holes show an edit. An edit to the arguments of a data source that is
    /// read during the apply shows only here, where its result is used.
    fn known_parts_are_edited(&mut self, changed: &ChangedPath) -> bool {
        let Some(Hole::Unknown { id, .. }) = changed.after.as_hole() else {
            return matches!(changed.written.as_hole(), Some(Hole::Opaque { .. }))
                && self.would_change(changed, changed.after, Standard::Proof);
        };
        let sources = &self.unknowns[id.0].origin.sources;
        // A forecast compares all that the preview has, so there is no edit in what it calls the same.
        !self.forecasts.unknowns.get(id).is_some_and(|forecast| forecast.is_same())
            && !sources.is_empty()
            && sources.iter().all(|source| self.is_read_that_only_an_edit_changes(source.attribute.change))
            && self.previews.of(*id).is_some_and(|preview| self.would_change(changed, &preview, Standard::Proof))
    }

    /// Whether writing `value` there would change the old value.
    fn would_change(&self, changed: &ChangedPath, value: &Value, standard: Standard) -> bool {
        let change = self.plan.change(changed.change);
        let knowledge = change.knowledge;
        let comparison = Comparison::new(Storage::Written, &knowledge, &changed.path);
        Comparison { resource: &change.before, standard, ..comparison }.compare(value, changed.before)
            == Verdict::Different
    }

    /// Whether only an edit can change the known parts of this read: it takes nothing from other changes but unknown
    /// values of existing objects, or it has surely been edited.
    fn is_read_that_only_an_edit_changes(&mut self, id: ChangeId) -> bool {
        let (plan, read) = (self.plan, self.plan.change(id));
        if read.action != Action::Read {
            return false;
        }
        let arguments = self.changed_after.arguments(&read.instance).unwrap_or_default();
        let traced = self.walker.walk(&arguments);
        let source_of = |input: &Upstream| input.target.change(plan).map(|id| plan.change(id));
        let is_unknown_of_existing_object = |input: &Upstream| {
            matches!(input.target, WalkTarget::Unknown(..))
                && source_of(input).is_some_and(|it| it.action != Action::Create)
        };
        // A reference to a resource that has just been written has itself just been written.
        let refers_to_new_resource = traced.upstream.iter().filter_map(source_of).any(|source| {
            let has_key = source.instance.key.is_some() || source.instance.module.iter().any(|step| step.key.is_some());
            source.action == Action::Create && !has_key && !self.index.drift.contains_key(&source.address)
        });
        refers_to_new_resource || !traced.is_past_limit() && traced.upstream.iter().all(is_unknown_of_existing_object)
    }
}

/// Takes a map or an object apart entry by entry, as far as the configuration writes it so. The sides are the old value,
/// the planned one and the written one.
fn written_entries(at: &ValuesAt<3>) -> PartAction {
    let [before, after, _] = at.values();
    let is_set_by_provider = at.sides[2].is_none() && !after.is_null();
    if !before.differs(after) || is_set_by_provider {
        PartAction::Skip
    } else if at.values().iter().all(|value| matches!(value, Value::Object(_))) {
        PartAction::Descend
    } else {
        PartAction::Report
    }
}
