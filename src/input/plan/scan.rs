//! The first pass over plan JSON. It hands on the resource changes as it meets them, so that other threads can decode
//! those while it goes on.

use std::fmt;

use serde::de::value::MapAccessDeserializer;
use serde::de::{Deserialize, DeserializeSeed, Deserializer, IntoDeserializer, MapAccess, SeqAccess, Visitor};

use super::wire::{WirePlan, WireResourceChange};
use crate::base::threads;

/// Takes the next few resource changes.
pub type TakeChanges<'t, 'a> = &'t mut dyn FnMut(Vec<WireResourceChange<'a>>);

/// Reads all of a plan but its `resource_changes` into a [`WirePlan`].
pub struct PlanScan<'t, 'a>(pub TakeChanges<'t, 'a>);

/// The fields of a plan, with a flag in the place of the resource changes.
struct PlanFields<'t, 'a, Fields> {
    fields: Fields,
    take: TakeChanges<'t, 'a>,
    key: String,
}

/// Reads the list of resource changes, and says whether there is one.
struct ChangeScan<'t, 'a>(TakeChanges<'t, 'a>);

impl<'a> DeserializeSeed<'a> for PlanScan<'_, 'a> {
    type Value = WirePlan<'a>;

    fn deserialize<D: Deserializer<'a>>(self, deserializer: D) -> Result<WirePlan<'a>, D::Error> {
        deserializer.deserialize_map(self)
    }
}

impl<'a> Visitor<'a> for PlanScan<'_, 'a> {
    type Value = WirePlan<'a>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a plan")
    }

    fn visit_map<A: MapAccess<'a>>(self, fields: A) -> Result<WirePlan<'a>, A::Error> {
        WirePlan::deserialize(MapAccessDeserializer::new(PlanFields { fields, take: self.0, key: String::new() }))
    }
}

impl<'a, Fields: MapAccess<'a>> MapAccess<'a> for PlanFields<'_, 'a, Fields> {
    type Error = Fields::Error;

    fn next_key_seed<K: DeserializeSeed<'a>>(&mut self, seed: K) -> Result<Option<K::Value>, Self::Error> {
        let Some(key) = self.fields.next_key()? else { return Ok(None) };
        self.key = key;
        seed.deserialize(self.key.as_str().into_deserializer()).map(Some)
    }

    fn next_value_seed<V: DeserializeSeed<'a>>(&mut self, seed: V) -> Result<V::Value, Self::Error> {
        match &*self.key {
            "resource_changes" => {
                seed.deserialize(self.fields.next_value_seed(ChangeScan(self.take))?.into_deserializer())
            }
            _ => self.fields.next_value_seed(seed),
        }
    }
}

impl<'a> DeserializeSeed<'a> for ChangeScan<'_, 'a> {
    type Value = bool;

    fn deserialize<D: Deserializer<'a>>(self, deserializer: D) -> Result<bool, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'a> Visitor<'a> for ChangeScan<'_, 'a> {
    type Value = bool;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of changes")
    }

    fn visit_unit<E>(self) -> Result<bool, E> {
        Ok(false)
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut list: A) -> Result<bool, A::Error> {
        let mut part = Vec::new();
        while let Some(change) = list.next_element()? {
            part.push(change);
            if part.len() == threads::PART {
                self.0(std::mem::replace(&mut part, Vec::with_capacity(threads::PART)));
            }
        }
        self.0(part);
        Ok(true)
    }
}
