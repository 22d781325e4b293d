//! Exact shapes, from the output of `terraform providers schema -json`.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::{CollectionKind, Shape, Style};
use crate::base::address::{Mode, ResourceName};
use crate::base::value::Value;

/// The output of `terraform providers schema -json`.
#[derive(Debug, Deserialize)]
pub struct Schemas {
    provider_schemas: BTreeMap<String, Provider>,
}

/// A provider has thousands of types and a plan uses a few, so each is parsed on demand.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Provider {
    resource_schemas: BTreeMap<String, Box<RawValue>>,
    data_source_schemas: BTreeMap<String, Box<RawValue>>,
}

impl Schemas {
    /// None if `text` is not such output.
    pub fn parse(text: &str) -> Option<Schemas> {
        serde_json::from_str(text).ok()
    }

    /// Another provider with this type will do: old plans and other registries spell the name differently.
    pub fn shape(&self, provider: &str, resource: &ResourceName) -> Option<Shape> {
        let mut providers = self.provider_schemas.get(provider).into_iter().chain(self.provider_schemas.values());
        let schema = providers.find_map(|provider| match resource.mode {
            Mode::Data => provider.data_source_schemas.get(&*resource.type_name),
            _ => provider.resource_schemas.get(&*resource.type_name),
        })?;
        Some(object(Style::Block, Value::from_json(schema.get())?.get("block")?))
    }
}

fn object(style: Style, schema: &Value) -> Shape {
    let entries = |name| schema.field(name).entries().iter();
    let attributes = entries("attributes").map(|(name, schema)| (name.clone(), attribute(schema)));
    let blocks =
        entries("block_types").map(|(name, it)| (name.clone(), nested(it, object(Style::Block, it.field("block")))));
    Shape::Object(style, attributes.chain(blocks).collect())
}

fn attribute(schema: &Value) -> Shape {
    match schema.get("nested_type") {
        _ if matches!(schema.get("write_only"), Some(Value::Bool(true))) => Shape::WriteOnly,
        Some(schema) => nested(schema, object(Style::NestedAttribute, schema)),
        None => schema.get("type").map_or(Shape::Dynamic, of_type),
    }
}

fn nested(schema: &Value, object: Shape) -> Shape {
    match schema.get("nesting_mode").and_then(collection_kind) {
        Some(kind) => Shape::Collection(kind, Box::new(object)),
        None => object,
    }
}

fn of_type(spelling: &Value) -> Shape {
    match spelling.items() {
        [name, member] if let Some(kind) = collection_kind(name) => Shape::Collection(kind, Box::new(of_type(member))),
        [_, Value::Object(fields), ..] => {
            Shape::Object(Style::Value, fields.iter().map(|(name, field)| (name.clone(), of_type(field))).collect())
        }
        _ if spelling.as_str().is_some_and(|name| &**name != "dynamic") => Shape::Primitive,
        _ => Shape::Dynamic,
    }
}

fn collection_kind(name: &Value) -> Option<CollectionKind> {
    match &**name.as_str()? {
        "list" => Some(CollectionKind::List),
        "set" => Some(CollectionKind::Set),
        "map" => Some(CollectionKind::Map),
        _ => None,
    }
}
