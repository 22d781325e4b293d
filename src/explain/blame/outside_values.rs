//! Tells for each value that an update or a replacement changes whether the base differs from the state there too.

use foldhash::HashSet;

use super::model::{NotTraced, Outside};
use super::outside::Inquiry;
use super::suspects::{Suspect, named};
use super::trial::Baseline;
use crate::base::address::{Instance, Step, overlap};
use crate::base::compare::{Comparison, Standard, Storage, Verdict, scalar_text};
use crate::base::providers::conventions::{LABELS, default_map, holds_defaults, is_digest};
use crate::base::value::{ChangeId, Mark, Value};
use crate::explain::causes::{Cause, LinkKind, Note, OwnCause};
use crate::input::config::edits::RENAME;
use crate::redact::{MASK, Path};

/// How the value that the base gives with the objects of the state stands to the old value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    /// It is the same, or just spelled as providers often do.
    Agrees,
    Differs,
    /// It differs, unless the provider takes the two documents for one.
    LikelyDiffers,
    /// The base leaves it to the provider.
    Unwritten,
    /// It cannot be worked out, or the state has only its hash.
    Unread,
}

impl Standing {
    /// `head` is what we make of the head, which must not contradict the plan.
    pub fn new(comparison: Comparison, [applied, head]: [&Value; 2], [before, after]: [&Value; 2]) -> Standing {
        if comparison.compare(head, after) == Verdict::Different {
            return Standing::Unread;
        }
        let likely = Comparison { standard: Standard::Likelihood, ..comparison };
        match comparison.compare(applied, before) {
            Verdict::Same => Standing::Agrees,
            // A trial has only a digest in the place of a file that is no text.
            _ if applied.deep_mark() == Some(Mark::CompareOnly) => Standing::Unread,
            Verdict::Different => Standing::Differs,
            Verdict::Open if applied.is_null() => Standing::Unwritten,
            Verdict::Open if applied.has_hole() || before.unmarked().as_str().is_some_and(|it| is_digest(it)) => {
                Standing::Unread
            }
            Verdict::Open if likely.compare(applied, before) == Verdict::Different => Standing::LikelyDiffers,
            Verdict::Open => Standing::Agrees,
        }
    }
}

/// One value of a change.
struct ValueAt<'a> {
    id: ChangeId,
    path: &'a [Step],
    /// The head would change it even if all that it refers to stayed.
    is_own: bool,
    is_drift: bool,
    /// An edit alters some part of the change.
    is_in_edited: bool,
}

impl Inquiry<'_, '_> {
    /// The causes outside the edits of each value that changes, with its path.
    pub(super) fn values(&mut self, id: ChangeId, cause: &Cause, is_edited: bool) -> Vec<(Vec<Suspect>, Vec<Step>)> {
        let own = cause.edits.iter().filter_map(|edit| match edit {
            OwnCause::Value { value, .. } => Some(&value.path),
            OwnCause::Sensitivity { path, .. } => Some(path),
            _ => None,
        });
        let passes_value = |kind| matches!(kind, LinkKind::UnknownValue | LinkKind::ChangedValue);
        let linked = cause.links.iter().filter(|link| passes_value(link.kind)).map(|link| (&link.attribute, false));
        let mut seen = HashSet::default();
        let mut found = Vec::new();
        for (path, is_own) in own.chain(drifted(cause)).map(|path| (path, true)).chain(linked) {
            let path = unmasked(path);
            if seen.insert(path) {
                let is_drift = drifted(cause).any(|drifted| overlap(drifted, path));
                let value = ValueAt { id, path, is_own, is_drift, is_in_edited: is_edited };
                found.push((self.suspects_at(&value), path.to_vec()));
            }
        }
        for edit in &cause.edits {
            if let OwnCause::Impure { path, .. } = edit
                && self.is_new_in_every_plan(&written(self.base, id, unmasked(path)))
            {
                found.push((vec![Suspect::Outside(Outside::Always)], path.to_vec()));
            }
        }
        found.extend(self.inherited_defaults(id, cause));
        found.retain(|(suspects, _)| !suspects.is_empty());
        found
    }

    /// Whether it calls a function such as `timestamp`.
    pub(super) fn is_new_in_every_plan(&mut self, value: &Value) -> bool {
        !self.walker.walk(value).functions.is_empty()
    }

    /// Whether the base's value is one that no state could agree with: it is new in every plan, or it stands for
    /// something that the edits take away, such as the result of an edited read.
    fn has_no_old_value(&mut self, value: &Value) -> bool {
        let traced = self.walker.walk(value);
        value.has_hole() && (traced.upstream.is_empty() || !traced.functions.is_empty() || !traced.supposed.is_empty())
    }

    fn suspects_at(&mut self, value: &ValueAt) -> Vec<Suspect> {
        let &ValueAt { id, path, is_own, is_drift, is_in_edited } = value;
        let change = self.plan.change(id);
        let lifecycle = self.source.root.resource(&change.instance).and_then(|resource| resource.lifecycle.as_ref());
        if lifecycle.iter().flat_map(|lifecycle| &lifecycle.ignore_changes).any(|ignored| overlap(ignored, path)) {
            return Vec::new();
        }
        let [applied, base, head] = [self.applied, self.base, self.head].map(|side| written(side, id, path));
        let [before, after] = [&change.before, &change.after].map(|side| side.within(path).unwrap_or_default());
        let knowledge = change.knowledge();
        let comparison = Comparison { resource: &change.before, ..Comparison::new(Storage::Written, &knowledge, path) };
        let standing = Standing::new(comparison, [&applied, &head], [&before, &after]);

        // A replacement also shows the differences that the provider would overlook in the old object.
        let attribute = path.first().and_then(Step::as_key);
        let is_kept_as_written = attribute.is_some_and(|it| knowledge.takes_any_type(it) || LABELS.contains(&&**it));
        let may_be_overlooked =
            is_in_edited && change.action.replaces() && !change.is_forced_by(path) && !is_kept_as_written;
        let is_unedited = is_own && self.formulas.compare(&base, &head) == Verdict::Same;
        if is_unedited && self.formulas.of(&applied).is_blind {
            return vec![Suspect::Unnamed(NotTraced::NoCause)];
        }
        let fits_plan = !after.has_hole() && comparison.compare(&head, &after) != Verdict::Different;
        // The base gives the provider what the head does, and the plan shows what the provider makes of that.
        let is_planned_alike = is_unedited && (!is_in_edited || !may_be_overlooked && fits_plan);
        let upgrades = self.upgrades(change);
        if is_drift && (standing == Standing::Differs || is_planned_alike) {
            return vec![Suspect::Outside(Outside::Drift { certain: !may_be_overlooked })];
        }
        if is_drift && standing != Standing::Agrees {
            return vec![Suspect::Unnamed(NotTraced::Drift)];
        }
        if !upgrades.is_empty() {
            return match standing {
                Standing::Differs | Standing::LikelyDiffers => upgrades,
                _ if is_planned_alike || is_unedited && fits_plan => upgrades,
                Standing::Unread => vec![Suspect::Unnamed(NotTraced::Upgrade)],
                Standing::Agrees | Standing::Unwritten => Vec::new(),
            };
        }
        if !is_planned_alike && matches!(standing, Standing::Agrees | Standing::Unwritten) {
            return Vec::new();
        }

        let body = self.inputs.1.resource(&change.instance, &|name| attribute.is_some_and(|own| **own == *name));
        let body = body.map(|body| body.value()).unwrap_or_default();
        let inputs = self.inputs(&body.within(path).unwrap_or(body), [&before, &after]);
        if !(is_planned_alike || is_own && standing == Standing::Differs) {
            return match standing {
                Standing::Unread if is_own && inputs.is_empty() && !self.has_no_old_value(&applied) => {
                    vec![Suspect::Unnamed(NotTraced::Uncompared)]
                }
                Standing::Unread => doubt_of(&inputs),
                Standing::LikelyDiffers if is_own && inputs.is_empty() => vec![Suspect::Unnamed(NotTraced::Spelling)],
                _ => inputs,
            };
        }
        let is_shown_to_differ = standing == Standing::Differs && !head.is_null();
        let provider = if is_shown_to_differ { Vec::new() } else { self.provider_edits(change) };
        let suspects = self.first_of([self.refactored.behind(id, change), self.moves_onto(id), inputs, provider]);
        match suspects[..] {
            [Suspect::Outside(Outside::Unapplied)] if is_in_edited && self.was_default(id, path) => Vec::new(),
            // The provider may clear an attribute that nobody writes because another one is edited.
            [Suspect::Outside(Outside::Unapplied)]
                if may_be_overlooked || is_in_edited && standing == Standing::Unwritten =>
            {
                vec![Suspect::Unnamed(NotTraced::Spelling)]
            }
            _ => suspects,
        }
    }

    /// The edits that move an object to an address for which the base creates a new one, and so has no value to change.
    fn moves_onto(&self, id: ChangeId) -> Vec<Suspect> {
        let is_renamed = || !self.source.edits_around(&self.plan.change(id).instance, RENAME).is_empty();
        let has_other_name = |old: &Instance| old.resource != self.plan.change(id).instance.resource;
        match (self.focus.previous(id), self.refactored.asked.get(&id)) {
            (Some(old), Some(edits))
                if has_other_name(old) && self.base.changes[&id].has_own_block && !is_renamed() =>
            {
                named(edits.iter().copied())
            }
            _ => Vec::new(),
        }
    }

    /// Once a default tag is edited, a refresh counts its old value among the resource's own tags.
    fn was_default(&self, id: ChangeId, path: &[Step]) -> bool {
        let [Step::Key(argument), rest @ ..] = path else { return false };
        let change = self.plan.change(id);
        let is_inherited = |copy: &str| match self.applied.changes[&id].defaults.field(copy).within(rest) {
            Some(default) => !default.is_empty(),
            None => false,
        };
        change.knowledge().mirrors().any(|it| it.merged && it.argument == &**argument && is_inherited(it.copy))
    }

    /// The same as `values`, for the tags that come from the provider's settings.
    fn inherited_defaults(&mut self, id: ChangeId, cause: &Cause) -> Vec<(Vec<Suspect>, Vec<Step>)> {
        let (change, mut found) = (self.plan.change(id), Vec::new());
        let Some((module, provider)) = self.focus.defaults(id) else { return found };
        for mirror in change.knowledge().mirrors().filter(|mirror| mirror.merged) {
            let [applied, head] = [self.applied, self.head].map(|side| side.changes[&id].defaults.field(mirror.copy));
            for (key, default) in applied.entries() {
                let path = vec![Step::key(mirror.copy), Step::Key(key.clone())];
                let [before, after] = [&change.before, &change.after].map(|it| it.within(&path).unwrap_or_default());
                let is_drift = drifted(cause).any(|drifted| drifted.get(1).is_none_or(|own| *own == path[1]));
                let agrees_with_plan = has_text_of(head.field(key), &after);
                if is_drift
                    || default.has_hole()
                    || !agrees_with_plan
                    || has_text_of(default, &before)
                    || !before.differs(&after)
                {
                    continue;
                }
                let settings = self.inputs.1.provider(module, provider, &holds_defaults).unwrap_or_default();
                let defaults = default_map(&settings, mirror.argument);
                let inputs = self.inputs(defaults.get(key).unwrap_or(&defaults), [&before, &after]);
                found.push((self.first_of([inputs, named(self.settings.of_whereabouts(&change.instance))]), path));
            }
        }
        found
    }
}

/// For a value that takes these inputs and cannot be compared with the state.
pub fn doubt_of(inputs: &[Suspect]) -> Vec<Suspect> {
    let doubt = |input: &Suspect| match input {
        Suspect::Unnamed(doubt) => *doubt,
        Suspect::Edit(_) | Suspect::Outside(_) => NotTraced::Uncompared,
    };
    inputs.iter().map(doubt).min().map(Suspect::Unnamed).into_iter().collect()
}

/// A provider stores the number or the flag in a tag as text.
fn has_text_of(written: &Value, stored: &Value) -> bool {
    scalar_text(written) == scalar_text(stored)
}

/// What one trial writes at a path, or as near to it as that is known.
fn written(side: &Baseline, id: ChangeId, path: &[Step]) -> Value {
    path.iter().fold(side.changes[&id].written.clone(), |value, step| {
        let step = std::slice::from_ref(step);
        match value.unmarked().items() {
            _ if value.as_hole().is_some() => value,
            // A single block is an object in some plans, and JSON syntax writes a map like a block.
            [block] if step[0].as_key().is_some() => block.within(step).unwrap_or_default(),
            _ => value.within(step).unwrap_or_default(),
        }
    })
}

/// A path up to its first key that is a secret.
fn unmasked(path: &Path) -> &[Step] {
    let is_masked = |step: &Step| step.as_key().is_some_and(|key| key.contains(MASK));
    &path[..path.iter().position(is_masked).unwrap_or(path.len())]
}

fn drifted(cause: &Cause) -> impl Iterator<Item = &Path> {
    let values =
        cause.notes.iter().flat_map(|note| if let Note::UndoesDrift { values, .. } = note { &values[..] } else { &[] });
    values.map(|value| &value.path)
}
