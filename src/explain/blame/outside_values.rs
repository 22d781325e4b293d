//! Finds the causes that no trial shows, for each value that changes in an update, a replacement or an output. They are
//! causes outside the edits, or edits such as a module's new version.
//!
//! For a resource's value it gathers the facts that `outside_rules` decides on, and turns the verdict into suspects.

use foldhash::HashSet;

use super::model::{NotTraced, Outside};
use super::outside_rules::{BaseVsHead, BaseVsState, RestOfChange, ValueFacts, ValueVerdict, decide};
use super::outside_search::OutsideSearch;
use super::suspects::{Suspect, as_suspects};
use crate::base::address::Step;
use crate::base::compare::{Comparison, Storage, Verdict, scalar_text};
use crate::base::paths::PathSet;
use crate::base::providers::Knowledge;
use crate::base::providers::conventions::{LABELS, default_map, holds_defaults};
use crate::base::value::{ChangeId, Value};
use crate::eval::trial::ignored_paths;
use crate::explain::causes::{Cause, LinkKind, Note, OwnCause};
use crate::input::config::edits::RENAME;
use crate::input::plan::ResourceChange;
use crate::redact::{MASK, Path};

/// A path in a change, and the causes that start there.
pub type CausesAt = (Vec<Step>, Vec<Suspect>);

/// One value that a change alters.
struct ChangedValue<'a> {
    id: ChangeId,
    change: &'a ResourceChange,
    path: &'a [Step],
    /// It would stay if the changes that it refers to did not happen.
    follows_change: bool,
    has_drifted: bool,
    rest: RestOfChange,
}

impl OutsideSearch<'_> {
    /// Leaves out the values that have no such cause. If the change `is_edited`, an edit alters some part of it.
    pub fn causes_of_values(&mut self, id: ChangeId, cause: &Cause, is_edited: bool) -> Vec<CausesAt> {
        let change = self.runner.setup.plan.change(id);
        let own = cause.edits.iter().filter_map(|edit| match edit {
            OwnCause::Value { value, .. } => Some(&value.path),
            OwnCause::Sensitivity { path, .. } => Some(path),
            _ => None,
        });
        let links =
            cause.links.iter().filter(|link| matches!(link.kind, LinkKind::UnknownValue | LinkKind::ChangedValue));
        let paths =
            own.chain(drifted(cause)).map(|path| (path, false)).chain(links.map(|link| (&link.attribute, true)));
        let ignored =
            PathSet::from_iter(ignored_paths(&self.runner.source.base, &change.instance).iter().map(|it| &it[..]));
        let drifted = PathSet::from_iter(drifted(cause).map(|it| &it[..]));
        let (mut seen, mut found) = (HashSet::default(), Vec::new());
        for (path, follows_change) in paths {
            let path = up_to_secret_key(path);
            if seen.insert(path) && !ignored.overlaps(path) {
                let has_drifted = drifted.overlaps(path);
                let rest = rest_of_change(change, path, is_edited);
                let value = ChangedValue { id, change, path, follows_change, has_drifted, rest };
                found.push((path.to_vec(), self.causes_of_value(&value)));
            }
        }
        let [_, base, _] = self.versions_of(id);
        for edit in &cause.edits {
            if let OwnCause::Impure { path, .. } = edit
                && self.is_new_in_every_plan(&written_at(&base.written, up_to_secret_key(path)))
            {
                found.push((path.to_vec(), vec![Suspect::Outside(Outside::Always)]));
            }
        }
        found.extend(self.causes_of_default_tags(id, cause));
        found.retain(|(_, suspects)| !suspects.is_empty());
        found
    }

    fn facts(&mut self, value: &ChangedValue) -> ValueFacts {
        let ChangedValue { id, change, path, rest, .. } = *value;
        let [base_on_state, base, head] = self.versions_of(id).map(|inputs| written_at(&inputs.written, path));
        let [before, after] = sides_at(change, path);
        let knowledge = change.knowledge;
        let comparison = Comparison { resource: &change.before, ..Comparison::new(Storage::Written, &knowledge, path) };
        let plan_shows_head = || !after.has_hole() && comparison.compare(&head, &after) != Verdict::Different;
        let base_vs_head = match rest {
            _ if value.follows_change => BaseVsHead::FollowsChange,
            _ if self.formulas.compare(&base, &head) != Verdict::Same => BaseVsHead::MayDiffer,
            _ if self.formulas.of(&base_on_state).is_blind => BaseVsHead::SameButUnreadable,
            RestOfChange::Unedited => BaseVsHead::Same,
            // The provider may have derived the planned value from another argument, which is edited.
            _ if !plan_shows_head() => BaseVsHead::MayDiffer,
            RestOfChange::Edited => BaseVsHead::Same,
            RestOfChange::ReplacedAnyway => BaseVsHead::SameInReplacement,
        };
        ValueFacts {
            state: BaseVsState::new(comparison, &base_on_state, &head, [&before, &after]),
            head: base_vs_head,
            has_drifted: value.has_drifted,
            is_upgraded: !self.settings.of_modules(&change.instance).is_empty(),
        }
    }

    fn causes_of_value(&mut self, value: &ChangedValue) -> Vec<Suspect> {
        let facts = self.facts(value);
        let or_doubt = |found: Vec<Suspect>, doubt| if found.is_empty() { vec![Suspect::Doubt(doubt)] } else { found };
        match decide(facts) {
            ValueVerdict::NoOtherCause => Vec::new(),
            ValueVerdict::Drift => {
                vec![Suspect::Outside(Outside::Drift { certain: value.rest != RestOfChange::ReplacedAnyway })]
            }
            ValueVerdict::Upgrade => as_suspects(self.settings.of_modules(&value.change.instance)),
            ValueVerdict::BaseChangesIt => self.why_base_changes(value, facts.state),
            ValueVerdict::OutsideInputs => self.inputs_of(value),
            ValueVerdict::OutsideInputsOrSpelling => or_doubt(self.inputs_of(value), NotTraced::Spelling),
            ValueVerdict::DoubtIfBaseHasValue if self.base_may_match_state(value) => {
                or_doubt(doubt_about(&self.inputs_of(value)), NotTraced::Uncompared)
            }
            ValueVerdict::DoubtIfBaseHasValue | ValueVerdict::DoubtIfOutsideInputs => {
                doubt_about(&self.inputs_of(value))
            }
            ValueVerdict::Doubt(doubt) => vec![Suspect::Doubt(doubt)],
        }
    }

    fn why_base_changes(&mut self, value: &ChangedValue, state: BaseVsState) -> Vec<Suspect> {
        let ChangedValue { id, change, path, rest, .. } = *value;
        let inputs = self.inputs_of(value);
        // Where the source itself differs from the state, the provider is not what changes the value.
        let [_, _, head] = self.versions_of(id);
        let source_differs = state == BaseVsState::Differs && !written_at(&head.written, path).is_null();
        let of_provider = if source_differs { Vec::new() } else { self.provider_edits(change) };
        let suspects =
            self.first_explanation([self.refactorings.behind(id, change), self.moves_onto(id), inputs, of_provider]);
        if suspects != [Suspect::Outside(Outside::Unapplied)] {
            return suspects;
        }
        // Nothing explains it. Where the value is edited too, we cannot conclude that an earlier commit was never applied.
        match (rest, state) {
            (RestOfChange::Unedited, _) => suspects,
            // Once a default tag is edited, a refresh counts its old value among the resource's own tags.
            _ if self.is_default_tag_in_base(value) => Vec::new(),
            // The provider may overlook the difference, or clear an unwritten attribute because another is edited.
            (RestOfChange::ReplacedAnyway, _) | (_, BaseVsState::Unwritten) => {
                vec![Suspect::Doubt(NotTraced::Spelling)]
            }
            (RestOfChange::Edited, _) => suspects,
        }
    }

    /// What goes into the value from outside the edits.
    fn inputs_of(&mut self, value: &ChangedValue) -> Vec<Suspect> {
        let attribute = value.path.first().and_then(Step::as_key);
        let body = self.evaluator.resource(&value.change.instance, &|name| attribute.is_some_and(|own| **own == *name));
        let body = body.map(|body| body.value()).unwrap_or_default();
        self.inputs_behind(&body.within(value.path).unwrap_or(body), sides_at(value.change, value.path).each_ref())
    }

    /// False if no state could agree with the base's value: it is new in every plan, or it comes from something that
    /// the edits take away, such as the old result of an edited data source.
    fn base_may_match_state(&mut self, value: &ChangedValue) -> bool {
        let [base_on_state, _, _] = self.versions_of(value.id);
        let written = written_at(&base_on_state.written, value.path);
        let traced = self.walker.walk(&written);
        !written.has_hole() || !traced.upstream.is_empty() && traced.functions.is_empty() && traced.supposed.is_empty()
    }

    /// The edits that move an object onto a block that the base has too. The base would create a new object there, so
    /// without the move there would be no old value to change.
    fn moves_onto(&self, id: ChangeId) -> Vec<Suspect> {
        let instance = &self.runner.setup.plan.change(id).instance;
        let previous = self.runner.setup.focus.get(id).and_then(|focus| focus.previous.as_ref());
        let [_, base, _] = self.versions_of(id);
        let is_moved_onto = previous.is_some_and(|old| old.resource != instance.resource)
            && !base.details.uses_old_block
            && self.runner.source.edits_around(instance, RENAME).is_empty();
        match self.refactorings.requesting.get(&id) {
            Some(edits) if is_moved_onto => as_suspects(edits.iter().copied()),
            _ => Vec::new(),
        }
    }

    fn is_default_tag_in_base(&self, value: &ChangedValue) -> bool {
        let [Step::Key(argument), rest @ ..] = value.path else { return false };
        let [base_on_state, _, _] = self.versions_of(value.id);
        let is_default =
            |copy: &str| base_on_state.details.defaults.field(copy).within(rest).is_some_and(|it| !it.is_empty());
        value.change.knowledge.mirrors().any(|it| it.merged && it.argument == &**argument && is_default(it.copy))
    }

    /// The causes of each tag that comes from the provider's defaults, and that the base would change too.
    fn causes_of_default_tags(&mut self, id: ChangeId, cause: &Cause) -> Vec<CausesAt> {
        let (change, mut found) = (self.runner.setup.plan.change(id), Vec::new());
        let Some(focus) = self.runner.setup.focus.get(id).filter(|focus| focus.takes_defaults) else { return found };
        for mirror in change.knowledge.mirrors().filter(|mirror| mirror.merged) {
            let [base_on_state, _, head] =
                self.versions_of(id).map(|inputs| inputs.details.defaults.field(mirror.copy));
            for (key, in_base) in base_on_state.entries() {
                let path = vec![Step::key(mirror.copy), Step::Key(key.clone())];
                let [before, after] = sides_at(change, &path);
                let has_drifted = drifted(cause).any(|drifted| drifted.get(1).is_none_or(|own| *own == path[1]));
                // A provider stores the number or the flag in a tag as text.
                let plan_shows_head = scalar_text(head.field(key)) == scalar_text(&after);
                let base_differs = !in_base.has_hole() && scalar_text(in_base) != scalar_text(&before);
                if before.differs(&after) && plan_shows_head && base_differs && !has_drifted {
                    let settings =
                        self.evaluator.provider(&focus.provider.module, &focus.provider.name, &holds_defaults);
                    let defaults = default_map(&settings.unwrap_or_default(), mirror.argument);
                    let inputs = self.inputs_behind(defaults.get(key).unwrap_or(&defaults), [&before, &after]);
                    let of_provider = as_suspects(self.settings.of_provider_settings(&change.instance));
                    found.push((path, self.first_explanation([inputs, of_provider])));
                }
            }
        }
        found
    }

    /// `position` is that of the output among the subjects. If it `is_unexplained`, no edit or change is behind it.
    pub fn causes_of_output(&mut self, output: usize, position: usize, is_unexplained: bool) -> Vec<Suspect> {
        let [base_on_state, base, head] =
            [self.base_on_state, &self.main.base, &self.main.head].map(|it| &it.measurements[position]);
        let output = &self.runner.setup.plan.outputs[output];
        let (sides, knowledge) = ([&output.before, &output.after], Knowledge::default());
        let state = BaseVsState::new(
            Comparison::new(Storage::Exact, &knowledge, &[]),
            &base_on_state.value,
            &head.value,
            sides,
        );
        let has_same_formula = is_unexplained
            && base.fingerprint.compare(&head.fingerprint) == Verdict::Same
            && !base_on_state.fingerprint.is_blind
            && !output.after.has_hole();
        let mut suspects = Vec::new();
        if self.is_new_in_every_plan(&base.value) {
            suspects.push(Suspect::Outside(Outside::Always));
        } else if has_same_formula || state != BaseVsState::Agrees {
            let written = self.evaluator.root_output(&output.name).map(|written| written.value()).unwrap_or_default();
            let inputs = self.inputs_behind(&written, sides);
            suspects = if has_same_formula || state == BaseVsState::Differs {
                self.first_explanation([as_suspects(self.settings.of_root_module()), inputs])
            } else {
                doubt_about(&inputs)
            };
        }
        if self.differ_by_workspace(&base.value, &head.value) {
            suspects.push(Suspect::Doubt(NotTraced::Workspace));
        }
        suspects
    }
}

fn rest_of_change(change: &ResourceChange, path: &[Step], is_edited: bool) -> RestOfChange {
    // No provider overlooks a difference in such an attribute.
    let is_kept_as_written = |name: &str| change.knowledge.takes_any_type(name) || LABELS.contains(&name);
    match path.first().and_then(Step::as_key) {
        _ if !is_edited => RestOfChange::Unedited,
        Some(attribute) if is_kept_as_written(attribute) => RestOfChange::Edited,
        _ if change.action.replaces() && !change.is_forced_by(path) => RestOfChange::ReplacedAnyway,
        _ => RestOfChange::Edited,
    }
}

/// Why a value is not traced that cannot be compared with the state and takes these inputs. Empty without any input.
fn doubt_about(inputs: &[Suspect]) -> Vec<Suspect> {
    let doubt = |input: &Suspect| if let Suspect::Doubt(doubt) = input { *doubt } else { NotTraced::Uncompared };
    Vec::from_iter(inputs.iter().map(doubt).min().map(Suspect::Doubt))
}

/// What the plan has at a path, before and after.
fn sides_at(change: &ResourceChange, path: &[Step]) -> [Value; 2] {
    [&change.before, &change.after].map(|side| side.within(path).unwrap_or_default())
}

/// What is written at a path of the plan, or the hole within which that path ends.
fn written_at(written: &Value, path: &[Step]) -> Value {
    path.iter().fold(written.clone(), |value, step| {
        let step = std::slice::from_ref(step);
        match value.unmarked().items() {
            _ if value.as_hole().is_some() => value,
            // A single block is an object in some plans, and JSON syntax writes a map like a block.
            [block] if step[0].as_key().is_some() => block.within(step).unwrap_or_default(),
            _ => value.within(step).unwrap_or_default(),
        }
    })
}

fn up_to_secret_key(path: &Path) -> &[Step] {
    let is_masked = |step: &Step| step.as_key().is_some_and(|key| key.contains(MASK));
    &path[..path.iter().position(is_masked).unwrap_or(path.len())]
}

/// The paths at which a change undoes what was done outside Terraform.
fn drifted(cause: &Cause) -> impl Iterator<Item = &Path> {
    let values =
        cause.notes.iter().flat_map(|note| if let Note::UndoesDrift { values, .. } = note { &values[..] } else { &[] });
    values.map(|value| &value.path)
}
