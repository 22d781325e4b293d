//! Whether a configuration asks for an instance.

use crate::base::address::{Instance, ModuleStep, Step};
use crate::base::compare::{Fingerprint, scalar_text};
use crate::base::value::Value;
use crate::eval::Evaluator;
use crate::input::config::Repetition;

/// None if a hole decides. The fingerprint is that of the answer, or of those holes.
pub fn existence(
    evaluator: &mut Evaluator,
    instance: &Instance,
    fingerprint: &dyn Fn(&Value) -> Fingerprint,
) -> (Option<bool>, Fingerprint) {
    let mut module = evaluator.context().root;
    let mut holes = None::<Fingerprint>;
    let mut asks = |repetition: Option<&Repetition>, value: Option<Value>, key: &Option<Step>| {
        let value = value.unwrap_or_default();
        asks_for(repetition, &value, key).unwrap_or_else(|| {
            holes = Some(holes.unwrap_or_default().and(fingerprint(&value)));
            true
        })
    };
    let mut exists = 'declared: {
        for (at, ModuleStep { call, key }) in instance.module.iter().enumerate() {
            let Some(call) = module.calls.get(call) else { break 'declared false };
            let value = call.repetition.as_ref().and_then(|_| evaluator.call_repetition(&instance.module[..=at]));
            if !asks(call.repetition.as_ref(), value, key) {
                break 'declared false;
            }
            module = &call.module;
        }
        match module.resources.get(&instance.resource) {
            Some(resource) => {
                let value = resource.repetition.as_ref().and_then(|_| evaluator.repetition(instance));
                asks(resource.repetition.as_ref(), value, &instance.key)
            }
            None => false,
        }
    };
    // A call that only the base has comes without its module, which is taken to have declared what the state holds.
    exists |= !instance.module.is_empty() && module.is_unread();
    match holes.filter(|_| exists) {
        Some(fingerprint) => (None, fingerprint),
        None => (Some(exists), Fingerprint::of(&exists)),
    }
}

/// Whether a `count`, `for_each` or `enabled` of this value makes the instance with this key. None if a hole decides.
fn asks_for(repetition: Option<&Repetition>, value: &Value, key: &Option<Step>) -> Option<bool> {
    match (repetition, value.unmarked(), key) {
        (None, _, key) => Some(key.is_none()),
        (Some(Repetition::Enabled(_)), Value::Bool(flag), key) => Some(*flag && key.is_none()),
        (Some(Repetition::Count(_)), count, Some(Step::Index(index))) => {
            Some(*index < scalar_text(count)?.parse().ok()?)
        }
        (Some(Repetition::ForEach(_)), Value::Object(map), Some(Step::Key(key))) => Some(map.get(key).is_some()),
        (Some(Repetition::ForEach(_)), Value::Sequence(set), Some(Step::Key(key))) => {
            Some(set.iter().any(|one| one.unmarked().as_str() == Some(key))).filter(|has| *has || !value.has_hole())
        }
        (Some(Repetition::Enabled(_)), _, None) | (Some(Repetition::ForEach(_)), _, Some(Step::Key(_))) => None,
        _ => Some(false),
    }
}
