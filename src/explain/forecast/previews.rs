//! Previews in which holes show what they are expected to be.

use super::forecaster::Forecaster;
use super::level::Level;
use super::model::ExpectedPreview;
use crate::base::address::Step;
use crate::base::value::{Encoding, Hole, UnknownId, Value};
use crate::eval::Context;
use crate::explain::trace::{Assignment, Claims, Previews, as_written};
use crate::input::plan::{Action, Owner};
use crate::redact::Secrets;

impl Forecaster<'_> {
    pub fn add_previews(&mut self, context: Context, secrets: &Secrets) {
        let (plan, assignments) = (self.inputs.plan, self.inputs.assignments);
        let mut previews = Previews::new(plan, assignments);
        let mut claims = Claims::new(context.inventory, secrets, context.root.has_source_code);
        for index in self.unknown_range.clone() {
            let site = &plan.unknowns[index];
            let (id, plain_preview) = (UnknownId(index), self.unknowns[index].origin.preview.as_ref());
            let is_shown = matches!(site.owner, Owner::Change(_) | Owner::Output(_));
            if !is_shown || !matches!(assignments.unknowns[index], Assignment::Written(_)) {
                continue;
            }
            if plain_preview.is_some()
                && let Some(sides) = self.respelled(id, || previews.of(id))
            {
                self.forecasts.respelled.insert(id, sides.each_ref().map(|side| claims.preview(side)));
            }
            let Some(value) = self.written(Level::Likely, id) else { continue };
            let Some(shape) = previews.of_expected(id, &value) else { continue };
            let shown = claims.preview(&shape);
            if Some(&shown) == plain_preview {
                continue;
            }
            let shows_the_same = |surely: Value| {
                surely.has_cache_key_of(&value) && surely.same(&value) && surely.mark() == value.mark()
                    || previews.of_expected(id, &surely).is_some_and(|shape| claims.preview(&shape) == shown)
            };
            let certain = self.trusts_source && self.written(Level::Certain, id).is_some_and(shows_the_same);
            let expected = match self.respelled(id, || Some(shape)) {
                Some([old, new]) => {
                    ExpectedPreview { value: claims.preview(&new), certain, old: Some(claims.preview(&old)) }
                }
                None => ExpectedPreview { value: shown, certain, old: None },
            };
            self.forecasts.expected.insert(id, expected);
        }
    }

    /// What the configuration is expected to write for an unknown value, at one level.
    fn written(&mut self, level: Level, id: UnknownId) -> Option<Value> {
        let site = self.inputs.plan.site(id);
        let object = self.object(level, site.owner)?;
        // The apply sorts a set anew, so another member may come to stand at this place.
        let is_set =
            |depth| object.arguments.within(&site.path[..depth]).is_some_and(|it| it.unmarked().is_set_of_several());
        let may_move = self.inputs.plan.takes_any_type(id) && (0..site.path.len()).any(is_set);
        if may_move { None } else { object.filled.written.get(&id).cloned() }
    }

    /// The old value and a preview, if both are JSON that the provider rewrites.
    fn respelled(&self, id: UnknownId, preview: impl FnOnce() -> Option<Value>) -> Option<[Value; 2]> {
        let site = self.inputs.plan.site(id);
        let change = self.inputs.plan.resource(site.owner).filter(|change| change.action != Action::Create)?;
        let respell = change.knowledge.respelling(&change.before, site.path.last().and_then(Step::as_key)?)?;
        let respelled = |text: &Value| {
            let document = match (text, text.as_hole()) {
                (Value::String(text), _) => Value::from_recurring_json(text)?,
                (Value::Hole(_), Some(Hole::Encoded(Encoding::Json, document))) => as_written(document),
                _ => return None,
            };
            Some(Value::from(Hole::Encoded(Encoding::Json, respell(&document))))
        };
        Some([respelled(change.before.at(&site.path)?)?, respelled(&preview()?)?])
    }
}
