//! Decodes the objects that have masks: resource changes, outputs and provider actions.

use std::fmt;

use serde::de::{self, Deserialize, Deserializer, SeqAccess, Visitor};
use serde_json::Result;

use super::fields::{instance, path, string, text};
use super::mask::Masks;
use super::unmasked::{mark_by_name, mark_forgotten, mark_mirrors};
use super::{Action, ActionReason, Importing, Owner, PlannedInvocation, ResourceChange, UnknownSite, marking, wire};
use crate::base::address::{Instance, Str};
use crate::base::threads::both_if_long;
use crate::base::value::{ChangeId, Value};

const BATCH: usize = 256;
const MALFORMED: &str = "a malformed mask";

/// `resource_changes`, decoded as it is read: it is most of a plan.
#[derive(Default)]
pub struct Changes<'a> {
    pub changes: Vec<ResourceChange>,
    pub decoder: Decoder<'a>,
}

#[derive(Default)]
pub struct Decoder<'a> {
    pub sites: Vec<UnknownSite>,
    masks: Masks<'a>,
}

impl<'a> Decoder<'a> {
    pub fn resource_change(&mut self, wire: wire::WireResourceChange<'a>, owner: Owner) -> Result<ResourceChange> {
        let change = wire.change.unwrap_or_default();
        let has_masks = change.before_sensitive.is_some() || change.after_sensitive.is_some();
        let (mut before, mut after) = self.sides(&change, owner)?;
        if !has_masks {
            (before, after) = (mark_by_name(&before), mark_by_name(&after));
        }
        let instance = match wire.address.as_deref().and_then(Instance::parse) {
            Some((instance, path)) if path.is_empty() => instance,
            _ => {
                let module = wire.module_address.as_ref().map(|address| &*address.0);
                instance(module, wire.mode, wire.type_name, wire.name, &wire.index)
            }
        };
        let id = change.importing.get("id").filter(|id| !id.is_empty()).cloned();
        let importing = (!change.importing.is_null()).then(|| id.map_or(Importing::Other, Importing::Id));
        Ok(ResourceChange {
            address: wire.address.unwrap_or_else(|| instance.to_string().into()),
            before: mark_mirrors(&instance.resource, before),
            after: mark_mirrors(&instance.resource, after),
            instance,
            provider: text(wire.provider_name),
            deposed: wire.deposed.filter(|key| !key.is_empty()),
            previous_address: wire.previous_address.filter(|address| !address.is_empty()),
            action: action(&change),
            reason: wire.action_reason.filter(|name| !name.0.is_empty()).map(|name| ActionReason::from(&*name.0)),
            identity: change.before_identity.clone(),
            replace_paths: change.replace_paths.items().iter().map(path).collect(),
            importing,
            generated_config: change.generated_config.is_some(),
        })
    }

    /// The values before and after.
    pub fn sides(&mut self, change: &wire::WireChange<'a>, owner: Owner) -> Result<(Value, Value)> {
        let old_mask = self.masks.parse(change.before_sensitive)?;
        let new_mask = self.masks.parse(change.after_sensitive)?;
        let unknown = self.masks.parse(change.after_unknown)?;
        let after = marking::punch(&change.after, &unknown, &new_mask, owner, &mut self.sites);
        Ok((
            mark_forgotten(&marking::mark(&change.before, Some(&old_mask), &[(&after, &new_mask)])),
            mark_forgotten(&marking::mark(&after, Some(&new_mask), &[(&change.before, &old_mask)])),
        ))
    }

    pub fn invocation(
        &mut self,
        wire: wire::WireInvocation<'a>,
        deferred: Option<Str>,
        owner: Owner,
    ) -> Result<PlannedInvocation> {
        let (unknown, sensitive) = (self.masks.parse(wire.config_unknown)?, self.masks.parse(wire.config_sensitive)?);
        let config = marking::punch(&wire.config_values, &unknown, &sensitive, owner, &mut self.sites);
        let trigger = |name| string(&wire.lifecycle_action_trigger, name);
        Ok(PlannedInvocation {
            address: wire.address.unwrap_or_default(),
            type_name: wire.type_name.unwrap_or_default(),
            name: wire.name.unwrap_or_default(),
            config: mark_forgotten(&marking::mark(&config, Some(&sensitive), &[])),
            trigger: trigger("triggering_resource_address").zip(trigger("action_trigger_event")),
            deferred,
        })
    }
}

pub fn action(change: &wire::WireChange) -> Action {
    let names: Vec<&str> = change.actions.iter().flatten().map(|name| &*name.0).collect();
    Action::from(&*names.join(","))
}

impl<'de: 'a, 'a> Deserialize<'de> for Changes<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        deserializer.deserialize_seq(Changes::default())
    }
}

impl<'de: 'a, 'a> Visitor<'de> for Changes<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of changes")
    }

    /// Reading the JSON and applying the masks take about as long as each other. So on a large plan, a second thread
    /// applies the masks of one batch while this one reads the next.
    fn visit_seq<A: SeqAccess<'de>>(mut self, mut seq: A) -> std::result::Result<Self, A::Error> {
        let mut read_batch = || {
            std::iter::from_fn(|| seq.next_element().transpose())
                .take(BATCH)
                .collect::<std::result::Result<Vec<_>, _>>()
        };
        let mut batch = read_batch()?;
        while batch.len() == BATCH {
            let (next, added) = both_if_long(self.changes.len(), &mut read_batch, || self.add(batch));
            added.map_err(|_| de::Error::custom(MALFORMED))?;
            batch = next?;
        }
        self.add(batch).map_err(|_| de::Error::custom(MALFORMED))?;
        Ok(self)
    }
}

impl<'a> Changes<'a> {
    fn add(&mut self, batch: Vec<wire::WireResourceChange<'a>>) -> Result<()> {
        for wire in batch {
            self.changes.push(self.decoder.resource_change(wire, Owner::Change(ChangeId(self.changes.len())))?);
        }
        Ok(())
    }
}
