//! What a reference sees of an object when a trial has undone some edits.
//!
//! A trial is no second plan, since we cannot ask the provider. An argument that the trial writes otherwise gets that
//! value, and an attribute that the provider might then make anew becomes a hole.

use super::focus::{Aspect, BlameSubject};
use super::measure::Measurement;
use super::trial_setup::{BlameRules, ChangeDetails, ChangeInputs, ObjectView};
use crate::base::address::{Mode, Str};
use crate::base::compare::Fingerprint;
use crate::base::value::{Hole, Value};
use crate::eval::trial::{Referenced, Trial, TrialRules};
use crate::eval::{Evaluator, ObjectId};
use crate::input::plan::{Action, ResourceChange};

impl TrialRules for BlameRules<'_> {
    type Aspect = Aspect;
    type Measurement = Measurement;
    type Details = ChangeDetails;

    fn measure(trial: &Trial<Self>, evaluator: &mut Evaluator, subject: &BlameSubject) -> Measurement {
        trial.measure(evaluator, subject)
    }

    fn inputs(trial: &Trial<Self>, evaluator: &mut Evaluator, id: ObjectId) -> Option<ChangeInputs> {
        match id {
            ObjectId::Change(id) => trial.inputs_of_change(evaluator, id),
            ObjectId::State(_) => Some(trial.inputs_of_read(evaluator, id.instance(trial.rules.setup.plan))),
        }
    }

    fn referenced(trial: &Trial<Self>, id: ObjectId, planned: Option<Value>) -> Referenced {
        let plan = trial.rules.setup.plan;
        let change = match id {
            ObjectId::Change(id) => plan.change(id),
            _ if id.instance(plan).resource.mode == Mode::Data => return Referenced::UnlessAltered(planned),
            _ => return Referenced::Fixed(planned),
        };
        Referenced::Fixed(match (trial.rules.setup.view, &change.action) {
            (ObjectView::State, Action::Create) => None,
            (ObjectView::State, Action::Read) => {
                let unknown = || change.after.map_children(|_| Fingerprint::of("an earlier read").hole());
                Some(plan.previous_read(&change.instance).cloned().unwrap_or_else(unknown))
            }
            (ObjectView::State, _) => Some(change.before.clone()),
            (ObjectView::Declarations, action) if *action != Action::Read => planned,
            _ if trial.baseline.is_none_or(|baseline| baseline.get(id).is_none()) => planned,
            _ => return Referenced::UnlessAltered(planned),
        })
    }

    fn altered(
        trial: &Trial<Self>,
        id: ObjectId,
        planned: Option<Value>,
        head: &ChangeInputs,
        now: &ChangeInputs,
    ) -> Option<Value> {
        let ObjectId::Change(change) = id else { return Some(trial.altered_read(id, &planned?, now)) };
        let change = trial.rules.setup.plan.change(change);
        match (planned, now.details.exists) {
            // The head destroys it. This source either does so too, or keeps it as it is.
            (None, Some(false)) => None,
            (None, _) => Some(change.before.clone()),
            (Some(_), Some(false)) if change.action == Action::Create => None,
            (Some(planned), _) => Some(trial.altered_object(change, &planned, head, now)),
        }
    }

    /// An instance that the base asks for may have been moved away, and must not pass for one that never was.
    fn follows_repetitions(&self) -> bool {
        self.setup.view == ObjectView::State
    }

    fn sees_as_terraform(&self) -> bool {
        self.setup.view == ObjectView::AsTerraform
    }
}

impl Trial<'_, BlameRules<'_>> {
    /// A data source with other arguments has another result, but for the attributes that its last two results share.
    fn altered_read(&self, id: ObjectId, result: &Value, now: &ChangeInputs) -> Value {
        let plan = self.rules.setup.plan;
        let old = plan.previous_read(id.instance(plan));
        if let (ObjectView::State, Some(old)) = (self.rules.setup.view, old) {
            return old.clone();
        }
        Value::object(result.entries().iter().map(|(name, value)| {
            let stays = old.is_some_and(|old| !old.field(name).differs(value));
            (name.clone(), if stays { value.clone() } else { now.fingerprint.hole() })
        }))
    }

    fn altered_object(
        &self,
        change: &ResourceChange,
        planned: &Value,
        head: &ChangeInputs,
        now: &ChangeInputs,
    ) -> Value {
        let knowledge = change.knowledge;
        let is_new_object = change.action.replaces() || change.action == Action::Create;
        let attribute = |name: &Str, value: &Value| {
            let [in_head, in_trial] = [head, now].map(|inputs| inputs.written.field(name));
            let [head_source, trial_source] = match knowledge.mirrored_by(name) {
                _ if self.is_forecast_to_stay(value) => return value.clone(),
                _ if !in_head.is_null() || !in_trial.is_null() => {
                    return self.formulas().overlay(value, in_head, in_trial);
                }
                _ if !value.has_hole() && value.same(change.before.field(name)) => return value.clone(),
                // What the provider makes for a new object, such as its id, comes from whatever makes the object new.
                None if is_new_object => [head.details.forcing, now.details.forcing],
                _ => [head.fingerprint, now.fingerprint],
            };
            if head_source.hash == trial_source.hash { value.clone() } else { trial_source.hole() }
        };
        Value::object(planned.entries().iter().map(|(name, value)| (name.clone(), attribute(name, value))))
    }

    fn is_forecast_to_stay(&self, value: &Value) -> bool {
        let (Some(forecasts), Some(Hole::Unknown { id, .. })) = (self.rules.setup.forecasts, value.as_hole()) else {
            return false;
        };
        forecasts.unknowns.get(id).is_some_and(|forecast| forecast.is_same())
    }
}
