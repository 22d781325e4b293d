//! Tells which parts of an update or a replacement are edits and which are knock-on changes.

use super::fit::fits;
use super::{Analysis, Cause, LinkKind, Note, NoteKind, Standing, words};
use crate::address::{Mode, Step};
use crate::eval::{Written, access};
use crate::plan::{Action, Reason, ResourceChange};
use crate::trace::Target;
use crate::trace::{Kind, Origin, Stop};
use crate::value::{ChangeId, Gap, Hole, Location, Value};
use crate::wording::Sentence;

/// Providers whose results come out differently every time that they are made anew.
const ALWAYS_NEW: [&str; 3] = ["random_", "time_", "tls_"];

/// One place in a resource, as it was and will be, and as the two lenses see its configuration.
struct Place<'a> {
    path: Vec<Step>,
    before: &'a Value,
    after: &'a Value,
    now: Value,
    prior: Value,
    location: Option<&'a Location>,
}

/// What comparing the attributes has found.
#[derive(Default)]
struct Differences {
    /// Each with whether it forces the replacement.
    edits: Vec<(bool, Sentence)>,
    /// A known value changes, and what it is made from lies behind something that we cannot see.
    blind_spot: Option<Gap>,
}

impl<'a> Analysis<'a> {
    pub(super) fn explain_update(&mut self, id: ChangeId, cause: &mut Cause) {
        let change = self.plan.change(id);
        cause.links = self.unknown_links(id);
        let mut found = self.compare_attributes(id, cause);
        match change.reason {
            Some(Reason::Requested) => found.edits.push((true, Sentence::of("requested with ").code("-replace"))),
            Some(Reason::Tainted) => found.edits.push((true, Sentence::of("tainted"))),
            Some(Reason::Triggered) => cause.links.extend(self.trigger_links(change)),
            _ => {}
        }
        for (_, unknown) in self.unknowns_of(id) {
            let calls = unknown
                .origin
                .functions
                .iter()
                .map(|name| Sentence::of_code(&unknown.path).words(" <- ").code(format!("{name}()")));
            found.edits.extend(calls.map(|call| (false, call)));
        }

        let trigger_is_hidden = change.reason == Some(Reason::Triggered)
            && !cause.links.iter().any(|link| link.kind == LinkKind::ReplaceTriggeredBy);
        let stop = self.unknowns_of(id).find_map(|(_, unknown)| unknown.origin.stop.as_ref());
        let untraced = match (stop, &found.blind_spot) {
            _ if trigger_is_hidden => Some(words::not_in_plan_json(Sentence::of_code("replace_triggered_by"))),
            (Some(Stop { at, reason }), _) => Some(words::not_traced(Sentence::of_code(at), reason)),
            (None, Some(Gap::Local(name) | Gap::Stale(name))) => {
                Some(words::not_in_plan_json(Sentence::of_code(self.secrets.label(name))))
            }
            _ => None,
        };
        cause.standing = match (found.edits.is_empty(), cause.links.is_empty()) {
            (true, false) => Standing::KnockOn,
            (true, true) if untraced.is_some() => Standing::Untraced,
            _ => Standing::Edit,
        };
        found.edits.sort_by_key(|(forces, _)| !forces);
        cause.edit = Sentence::list(found.edits.into_iter().map(|(_, edit)| edit));
        cause.notes.extend(self.replaced_only_by_unknown(id));
        cause.notes.extend(self.forced_create_before_destroy(change));
        cause.notes.extend(untraced);
    }

    fn compare_attributes(&mut self, id: ChangeId, cause: &mut Cause) -> Differences {
        let change = self.plan.change(id);
        let differs = |name: &str| change.before.field(name).differs(change.after.field(name));
        let now = self.changed_after.resource(&change.instance, &differs);
        let prior = self.changed_before.resource(&change.instance, &differs);
        let mut found = Differences::default();
        for (name, after) in change.after.entries().iter().filter(|(name, _)| differs(name)) {
            let written = now.as_ref().and_then(|body| body.member(name));
            let value = |written: Option<&Written>| written.map(Written::value).unwrap_or_default();
            let place = Place {
                path: vec![Step::Key(name.clone())],
                before: change.before.field(name),
                after,
                now: value(written),
                prior: value(prior.as_ref().and_then(|body| body.member(name))),
                location: written.and_then(Written::location),
            };
            // What nobody wrote is the provider's doing, unless the argument has just been removed.
            let is_removed = after.is_empty() && change.action == Action::Update;
            let is_echo = &**name == "tags_all" && differs("tags");
            let may_be_dynamic = matches!(now, None | Some(Written::Body { complete: false, .. })) && !after.has_hole();
            if !is_echo
                && (!place.now.is_null()
                    || is_removed
                    || may_be_dynamic && !after.is_empty() && change.action == Action::Update)
            {
                self.compare(id, place, cause, &mut found);
            }
        }
        found
    }

    fn compare(&mut self, id: ChangeId, place: Place<'a>, cause: &mut Cause, found: &mut Differences) {
        if let (Value::Object(_), Value::Object(_), Value::Object(_)) = (place.before, place.after, &place.now) {
            let keys: std::collections::BTreeSet<_> =
                place.before.entries().iter().chain(place.after.entries()).map(|(key, _)| key).collect();
            for key in keys {
                let [before, after] = [place.before, place.after].map(|side| side.field(key));
                // A key that is not written is the provider's, if it is there at all.
                if before.differs(after) && (after.is_null() || place.now.get(key).is_some()) {
                    let [now, prior] =
                        [&place.now, &place.prior].map(|value| access::attribute(value, key).unwrap_or_default());
                    let path = [&place.path[..], &[Step::Key(key.clone())]].concat();
                    self.compare(id, Place { path, before, after, now, prior, ..place }, cause, found);
                }
            }
            return;
        }

        let findings = self.walker.walk(&place.now);
        let mut links = self.changed_links(id, &place.path, &findings, place.location);
        // What is gone from the plan can only be seen from the other side.
        let mut lost = self.walker.walk(&place.prior);
        lost.leads
            .retain(|lead| matches!(lead.target, Target::Changed(from, _) if self.plan.change(from).action.removes()));
        links.extend(self.changed_links(id, &place.path, &lost, place.location));
        // Without source, a candidate explains nothing that the unknown values already do.
        links.retain(|link| link.certain || !findings.opaque || !place.after.has_hole());

        if links.is_empty() && !place.now.has_hole() && !place.now.same(&place.prior) {
            let instance = &self.plan.change(id).instance;
            let argument =
                self.declared(instance).and_then(|resource| resource.body.arguments.get(place.path[0].as_key()?));
            links = argument.map(|argument| self.instance_links(id, &place.path, argument)).unwrap_or_default();
        }

        let is_edit = if links.is_empty() && !place.after.has_hole() {
            found.blind_spot = found.blind_spot.take().or(findings.stop);
            true
        } else {
            let is_new_key = place.prior.is_null() && place.before.is_empty();
            !is_new_key && !fits(&place.prior, place.before) || links.is_empty() && self.known_parts_differ(&place)
        };
        if is_edit {
            let forces = self.plan.change(id).is_forced_by(&place.path);
            found.edits.push((forces, words::edit(self.secrets, &place.path, place.before, place.after)));
        }
        cause.links.append(&mut links);
    }

    /// An edit to the arguments of a deferred data source shows only where its result is used.
    fn known_parts_differ(&mut self, place: &Place) -> bool {
        let Some(Hole::Unknown { id, .. }) = place.after.as_hole() else {
            return matches!(place.now.as_hole(), Some(Hole::Opaque { .. })) && !fits(place.after, place.before);
        };
        let sources = &self.unknowns[id.0].origin.sources;
        let is_steady_read = |change: &ResourceChange| {
            let arguments = self.changed_after.resource(&change.instance, &|_| true).map(|written| written.value());
            let leads = self.walker.walk(&arguments.unwrap_or_default()).leads;
            change.action == Action::Read
                && leads.iter().all(|lead| match lead.target {
                    Target::Unknown(source, _) => {
                        self.plan.resource(self.plan.site(source).owner).is_some_and(|one| one.action != Action::Create)
                    }
                    _ => false,
                })
        };
        let all_steady = !sources.is_empty()
            && sources.iter().map(|source| self.plan.change(source.attribute.change)).all(is_steady_read);
        all_steady && self.previews.of(*id).is_some_and(|preview| !fits(&preview, place.before))
    }

    fn replaced_only_by_unknown(&mut self, id: ChangeId) -> Option<Note> {
        let change = self.plan.change(id);
        if change.replace_paths.is_empty() || !matches!(change.reason, None | Some(Reason::CannotUpdate)) {
            return None;
        }
        let stays = |path: &Vec<Step>| {
            change
                .after
                .at(path)
                .zip(change.before.at(path))
                .is_some_and(|(after, before)| after.has_hole() && fits(after, before))
        };
        if !change.replace_paths.iter().all(stays) {
            return None;
        }
        let mut forcing = Vec::new();
        for (unknown_id, unknown) in self.unknowns_of(id) {
            let path = &self.plan.site(unknown_id).path;
            if change.is_forced_by(path) {
                let old = change.before.at(path).filter(|old| !old.is_empty() && self.may_stay(&unknown.origin))?;
                if self.previews.of(unknown_id).is_some_and(|preview| !fits(&preview, old)) {
                    return None;
                }
                forcing.push((&unknown.path, old));
            }
        }
        let ((path, old), others) = forcing.split_first()?;
        let more = if others.is_empty() { String::new() } else { format!(", like {} more", others.len()) };
        let text = Sentence::of("replaced only because ").code(path).words(format!(" is unknown{more}; it was "));
        Some(Note {
            kind: NoteKind::ReplacedOnlyByUnknown,
            text: text.code(words::brief(&self.secrets.value(old))).words(" and may stay so"),
            remedy: Some(Sentence::of(
                "Apply what it follows from first, or give it a value that is known when planning.",
            )),
        })
    }

    /// A new object has a new identity, and a random value is new by design.
    fn may_stay(&self, origin: &Origin) -> bool {
        let is_new = |source: &crate::trace::Source| {
            let change = self.plan.change(source.attribute.change);
            let is_identity = matches!(
                source.attribute.path.first().and_then(Step::as_key).map(|name| &**name),
                None | Some("id" | "arn")
            );
            let always_new = ALWAYS_NEW.iter().any(|prefix| change.instance.resource.type_name.starts_with(prefix));
            let is_made = change.instance.resource.mode == Mode::Managed && change.action != Action::Update;
            is_made && (is_identity || always_new)
        };
        origin.kind == Kind::Reference && origin.functions.is_empty() && !origin.sources.iter().any(is_new)
    }
}
