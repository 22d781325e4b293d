//! Decodes the objects that have masks: resource changes, outputs and provider actions.

use std::cell::Cell;
use std::sync::Arc;

use super::error::{DecodeError, parse_or_default};
use super::fields::{instance, path, string, text};
use super::marking::{self, Sites};
use super::mask::{Mask, Masks};
use super::scan::TakeChanges;
use super::unmasked::{mark_by_name, mark_forgotten, mark_mirrors};
use super::unparsed::Unparsed;
use super::{Action, ActionReason, Importing, Owner, PlannedInvocation, ResourceChange, UnknownSite, wire};
use crate::base::address::{Instance, Str};
use crate::base::providers;
use crate::base::threads;
use crate::base::value::Value;

type Result<T> = std::result::Result<T, DecodeError>;

pub struct Decoder<'a> {
    document: &'a str,
    sites: Sites,
    masks: Masks<'a>,
}

impl<'a> Decoder<'a> {
    pub fn new(document: &'a str) -> Self {
        Decoder { document, sites: Sites::default(), masks: Masks::default() }
    }

    pub fn into_sites(self) -> Vec<UnknownSite> {
        self.sites.found
    }

    /// Decodes the parts of a list on all cores, as `read` hands them on. `length` is about that of the list.
    pub fn resource_changes<Read>(
        &mut self,
        length: usize,
        owner_at: impl Fn(usize) -> Owner + Sync,
        read: impl FnOnce(TakeChanges<'_, 'a>) -> Read,
    ) -> (Read, Result<Vec<ResourceChange>>) {
        // How many changes and unknown values have been handed on.
        let (document, counts) = (self.document, Cell::new((0, self.sites.count())));
        let hand_on = |start: &mut dyn FnMut(_)| {
            read(&mut |part| {
                // The unknown values of a plan are numbered in order, so those of each part are counted first. A mask
                // that cannot be read fails again when its change is decoded.
                let (mut decoder, (first, earlier)) = (Decoder::new(document), counts.get());
                let masks = part.iter().map(|one| one.change.as_ref().and_then(|change| change.after_unknown));
                let count = masks.map_while(|mask| decoder.mask(mask).ok()).map(|mask| mask.count()).sum();
                decoder.sites = Sites { earlier, found: Vec::with_capacity(count) };
                counts.set((first + part.len(), earlier + count));
                start((first, part, decoder));
            })
        };
        let decode = |(first, part, mut decoder): (usize, Vec<wire::WireResourceChange<'a>>, Decoder<'a>)| {
            let mut changes = Vec::with_capacity(part.len());
            for (at, wire) in (first..).zip(part) {
                changes.push(decoder.resource_change(wire, owner_at(at))?);
            }
            Ok((changes, decoder.into_sites()))
        };
        let (mut all, sites) = (Ok(Vec::new()), &mut self.sites.found);
        let read =
            threads::as_they_come(length, hand_on, decode, |part: Result<(Vec<_>, Vec<_>)>| match (&mut all, part) {
                (Ok(all), Ok((mut changes, mut own_sites))) => {
                    all.reserve(counts.get().0 - all.len());
                    all.append(&mut changes);
                    sites.reserve(counts.get().1.saturating_sub(sites.len()));
                    sites.append(&mut own_sites);
                }
                (Ok(_), Err(error)) => all = Err(error),
                (Err(_), _) => {}
            });
        (read, all)
    }

    fn mask(&mut self, text: Option<Unparsed<'a>>) -> Result<Arc<Mask>> {
        text.map_or_else(|| Ok(Arc::default()), |text| self.masks.parse(text.get(), self.document))
    }

    pub fn resource_change(&mut self, wire: wire::WireResourceChange<'a>, owner: Owner) -> Result<ResourceChange> {
        let change = wire.change.unwrap_or_default();
        let has_masks = change.before_sensitive.is_some() || change.after_sensitive.is_some();
        let first_unknown = self.sites.count();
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
            unknowns: first_unknown..self.sites.count(),
            knowledge: providers::about(&instance.resource),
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
        let (old_mask, new_mask) = (self.mask(change.before_sensitive)?, self.mask(change.after_sensitive)?);
        let unknown = self.mask(change.after_unknown)?;
        let before: Value = parse_or_default(change.before, self.document)?;
        // Most objects of most plans stay as they are.
        let stays = change.before.map(Unparsed::get) == change.after.map(Unparsed::get);
        let after =
            if stays { before.clone() } else { sharing(&before, parse_or_default(change.after, self.document)?) };
        let after = marking::punch(&after, &unknown, &new_mask, owner, &mut self.sites);
        let old = mark_forgotten(&marking::mark(&before, Some(&old_mask), &[(&after, &new_mask)]));
        if stays && !unknown.any() && !old_mask.any() && !new_mask.any() {
            return Ok((old.clone(), old));
        }
        Ok((old, mark_forgotten(&marking::mark(&after, Some(&new_mask), &[(&before, &old_mask)]))))
    }

    pub fn invocation(
        &mut self,
        wire: wire::WireInvocation<'a>,
        deferred: Option<Str>,
        owner: Owner,
    ) -> Result<PlannedInvocation> {
        let (unknown, sensitive) = (self.mask(wire.config_unknown)?, self.mask(wire.config_sensitive)?);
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

/// `after`, sharing the attributes that equal those of `before`, so that they are stored once and compare by address.
fn sharing(before: &Value, after: Value) -> Value {
    match (before, &after) {
        (Value::Object(old), Value::Object(new)) => {
            new.map(new.kind(), |name, value| old.get(name).filter(|old| old.same(value)).unwrap_or(value).clone())
        }
        _ => after,
    }
}
