//! What a resource takes from its provider's `default_tags` or `default_labels`.

use super::settings::ProviderBlock;
use crate::base::address::Str;
use crate::base::providers::conventions::{default_map, holds_defaults};
use crate::base::value::Value;
use crate::eval::Evaluator;
use crate::input::plan::ResourceChange;

/// By the attribute that they are merged into, the defaults that the resource does not override.
pub fn inherited(evaluator: &mut Evaluator, change: &ResourceChange, (module, key): &ProviderBlock) -> Value {
    let settings = evaluator.provider(module, key, &holds_defaults).unwrap_or_default();
    let mut maps = Vec::new();
    for mirror in change.knowledge().mirrors().filter(|mirror| mirror.merged) {
        let written = evaluator.resource(&change.instance, &|name| name == mirror.argument);
        let written = written.map(|body| body.value()).unwrap_or_default();
        let own = written.field(mirror.argument).unmarked();
        let defaults = default_map(&settings, mirror.argument);
        let kept = match defaults.unmarked() {
            Value::Object(all) => Value::object(all.iter().filter(|(key, _)| own.field(key).is_null()).cloned()),
            Value::Null(_) => Value::object([]),
            _ => defaults.clone(),
        };
        maps.push((Str::from(mirror.copy), kept));
    }
    Value::object(maps)
}
