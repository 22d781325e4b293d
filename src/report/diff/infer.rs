//! Likely shapes where there are no schemas: from the values of all resources of a type, from how
//! the configuration writes them, and from the conventions by which providers name things.
//!
//! A wrong guess changes the layout, and whether an empty array is shown. It hides no other value.

use foldhash::HashMap;

use super::limits::ENOUGH_CREATES;
use super::{CollectionKind, Shape, Style};
use crate::base::address::{Mode, Str, is_identifier};
use crate::base::providers::conventions::{is_named_like_a_block, is_named_like_a_map};
use crate::base::providers::{self, Knowledge};
use crate::base::threads;
use crate::base::value::{Hole, Value};
use crate::input::config;
use crate::input::plan::{self, Plan, ResourceChange};

/// What a plan shows of each resource type.
pub struct Guesses(HashMap<(Mode, Str), ShapeEvidence>);

/// What has been seen at one place in the values of a type.
#[derive(Default)]
struct ShapeEvidence {
    null: bool,
    unknown: bool,
    text: bool,
    other_primitive: bool,
    array: bool,
    object: bool,
    /// It was an empty array in a new object, where an unset attribute would be null.
    starts_empty: bool,
    /// The most members of any array.
    longest: usize,
    /// An array was not in the order of a set.
    unsorted: bool,
    objects: usize,
    /// How many objects had this place as a key.
    occurrences: usize,
    written: Option<Syntax>,
    /// It belongs to a data source whose block does not have it.
    is_never_written: bool,
    /// Of an object, or of the objects in an array.
    fields: HashMap<Str, ShapeEvidence>,
    /// Of the members of an array, apart from their fields.
    items: Option<Box<ShapeEvidence>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Syntax {
    Attribute,
    Block,
}

impl Guesses {
    pub fn new(plan: &Plan) -> Guesses {
        let mut by_type: HashMap<(Mode, &Str), Vec<&ResourceChange>> = HashMap::default();
        for change in plan.all_changes() {
            let resource = &change.instance.resource;
            by_type.entry((resource.mode, &resource.type_name)).or_default().push(change);
        }
        let types = threads::each_if_long(plan.changes.len(), Vec::from_iter(by_type), |((mode, name), changes)| {
            ((mode, name.clone()), ShapeEvidence::of_changes(&changes, plan))
        });
        let mut guesses = Guesses(types.into_iter().collect());
        guesses.read_module(plan.configuration.field("root_module"));
        guesses
    }

    pub fn shape(&self, mode: Mode, type_name: &Str) -> Shape {
        let Some(evidence) = self.0.get(&(mode, type_name.clone())) else { return Shape::Dynamic };
        let knowledge = providers::about_type(mode, type_name);
        let mut fields = evidence.field_shapes(Style::Block, &knowledge);
        for (_, shape) in fields.iter_mut().filter(|(name, _)| knowledge.takes_any_type(name)) {
            *shape = Shape::Dynamic;
        }
        Shape::Object(Style::Block, fields.into_iter().collect())
    }

    /// The shape of a block of which there is only this one example.
    pub fn of_block(values: &Value, plan: &Plan) -> Shape {
        let mut evidence = ShapeEvidence::default();
        evidence.observe(values, plan);
        evidence.object_shape(Style::Block, &Knowledge::default())
    }

    fn read_module(&mut self, module: &Value) {
        for resource in module.field("resources").items() {
            let text = |name| resource.field(name).as_str().cloned().unwrap_or_default();
            let mode = if &*text("mode") == "data" { Mode::Data } else { Mode::Managed };
            if let Some((evidence, body)) = self.0.get_mut(&(mode, text("type"))).zip(resource.get("expressions")) {
                evidence.read_body(body);
                evidence.fields.values_mut().for_each(|field| field.is_never_written = mode == Mode::Data);
            }
        }
        let calls = module.field("module_calls").children();
        calls.filter_map(|call| call.get("module")).for_each(|child| self.read_module(child));
    }
}

impl ShapeEvidence {
    fn of_changes(changes: &[&ResourceChange], plan: &Plan) -> ShapeEvidence {
        let mut evidence = ShapeEvidence::default();
        for change in changes {
            // A create shows the same whether a sequence is a list or a set, so a sample of them will do.
            if change.action == plan::Action::Create && evidence.objects >= ENOUGH_CREATES {
                continue;
            }
            evidence.observe(&change.before, plan);
            if change.action.is_pending() {
                evidence.observe(&change.after, plan);
            }
            if change.before.is_null() || change.action.replaces() {
                evidence.observe_new(&change.after, change.instance.resource.mode);
            }
        }
        evidence
    }

    fn observe(&mut self, value: &Value, plan: &Plan) {
        self.observe_kind(value, plan);
        self.observe_fields(value, plan);
        let Value::Sequence(items) = value.unmarked() else { return };
        self.longest = self.longest.max(items.len());
        self.unsorted |= !items.iter().filter_map(|item| item.unmarked().as_str()).is_sorted_by(|a, b| a < b);
        self.unsorted = self.unsorted || items.array_windows().any(|[a, b]| is_out_of_set_order(a, b));
        for item in items.iter() {
            self.observe_fields(item, plan);
            let members = self.items.get_or_insert_default();
            match item.unmarked() {
                Value::Sequence(_) => members.observe(item, plan),
                _ => members.observe_kind(item, plan),
            }
        }
    }

    fn observe_kind(&mut self, value: &Value, plan: &Plan) {
        match value.unmarked() {
            Value::Null(_) => self.null = true,
            Value::String(_) => self.text = true,
            Value::Sequence(_) => self.array = true,
            Value::Object(_) => self.object = true,
            Value::Hole(hole) if let Hole::Unknown { id, .. } = hole.core() => {
                self.unknown = true;
                self.array |= plan.site(*id).shape == Some(plan::UnknownShape::Sequence);
                self.object |= plan.site(*id).shape == Some(plan::UnknownShape::Object);
            }
            _ => self.other_primitive = true,
        }
    }

    fn observe_fields(&mut self, value: &Value, plan: &Plan) {
        let Value::Object(object) = value.unmarked() else { return };
        self.objects += 1;
        for (name, child) in object.iter() {
            let field = self.fields.entry(name.clone()).or_default();
            field.occurrences += 1;
            field.observe(child, plan);
        }
    }

    /// The legacy SDK fills the blocks of a managed resource with empty attributes, so those tell nothing.
    fn observe_new(&mut self, block: &Value, mode: Mode) {
        for (name, value) in block.entries().iter().filter(|(_, value)| matches!(value, Value::Sequence(_))) {
            let Some(field) = self.fields.get_mut(name) else { continue };
            field.starts_empty |= value.is_empty();
            if mode == Mode::Data {
                value.items().iter().for_each(|inner| field.observe_new(inner, mode));
            }
        }
    }

    /// Plan JSON writes a block as its arguments, and an attribute as one expression.
    fn read_body(&mut self, body: &Value) {
        for (name, written) in body.entries() {
            let Some(field) = self.fields.get_mut(name) else { continue };
            let is_expression = matches!(written, Value::Object(_)) && config::is_expression(written);
            field.written = Some(if is_expression { Syntax::Attribute } else { Syntax::Block });
            if !is_expression {
                written.items().iter().chain([written]).for_each(|block| field.read_body(block));
            }
        }
    }

    /// `parent` is the style of the object that has this field.
    fn shape(&self, name: &str, parent: Style, knowledge: &Knowledge) -> Shape {
        match (self.text || self.other_primitive, self.array, self.object) {
            (false, false, false) if name.ends_with("_wo") && parent != Style::Value => Shape::WriteOnly,
            (_, false, false) => Shape::Primitive,
            (false, true, false) => self.array_shape(name, parent, knowledge),
            (false, false, true) => self.keyed_shape(name, parent, knowledge),
            _ => Shape::Dynamic,
        }
    }

    fn array_shape(&self, name: &str, parent: Style, knowledge: &Knowledge) -> Shape {
        let holds_objects = self.items.as_ref().map(|items| items.object);
        let is_block = match self.written {
            _ if parent != Style::Block || holds_objects == Some(false) => false,
            Some(syntax) => syntax == Syntax::Block,
            // An absent block is an empty array, never null.
            None if self.null || knowledge.is_attribute_as_blocks(name) => false,
            // A provider's own result, since a block would have been written.
            None if self.is_never_written && !self.starts_empty && !is_named_like_a_block(name) => false,
            None => self.starts_empty || is_named_like_a_block(name) || holds_objects.is_some() && !self.unknown,
        };
        let member = match &self.items {
            _ if is_block => self.object_shape(Style::Block, knowledge),
            Some(items) if items.object && !self.has_fixed_keys() => self.map_shape(),
            Some(items) if items.object && parent == Style::NestedAttribute => self.object_shape(parent, knowledge),
            Some(items) if items.object => self.object_shape(Style::Value, knowledge),
            Some(items) => items.shape("", Style::Value, knowledge),
            None => Shape::Primitive,
        };
        if knowledge.is_ordered(name) == Some(false) && (!self.unsorted || holds_objects == Some(true)) {
            return Shape::Collection(CollectionKind::Set, Box::new(member));
        }
        // Most blocks that never repeat are lists of at most one.
        if self.unsorted || knowledge.is_ordered(name) == Some(true) || is_block && self.longest <= 1 {
            return Shape::Collection(CollectionKind::List, Box::new(member));
        }
        Shape::Sequence(Box::new(member))
    }

    fn keyed_shape(&self, name: &str, parent: Style, knowledge: &Knowledge) -> Shape {
        if parent == Style::Block && (self.written == Some(Syntax::Block) || name == "timeouts") {
            return self.object_shape(Style::Block, knowledge);
        }
        let kinds = |field: &ShapeEvidence| [field.text, field.other_primitive, field.array, field.object];
        let mut seen = self.fields.values().map(kinds).filter(|kinds| kinds.contains(&true));
        let is_uniform = seen.next().is_none_or(|first| seen.all(|other| other == first));
        let has_null = self.fields.values().any(|field| field.null);
        match (is_uniform, self.has_fixed_keys()) {
            (true, fixed) if !fixed || !has_null || is_named_like_a_map(name) => self.map_shape(),
            (_, true) if parent == Style::Value => self.object_shape(Style::Value, knowledge),
            (_, true) => self.object_shape(Style::NestedAttribute, knowledge),
            _ => Shape::Dynamic,
        }
    }

    fn has_fixed_keys(&self) -> bool {
        let is_attribute_name = |name: &str| is_identifier(name) && !name.contains(char::is_uppercase);
        self.fields.iter().all(|(name, field)| field.occurrences == self.objects && is_attribute_name(name))
    }

    fn map_shape(&self) -> Shape {
        let is_flat = self.fields.values().all(|field| !field.array && !field.object);
        Shape::Collection(CollectionKind::Map, Box::new(if is_flat { Shape::Primitive } else { Shape::Dynamic }))
    }

    fn object_shape(&self, style: Style, knowledge: &Knowledge) -> Shape {
        Shape::Object(style, self.field_shapes(style, knowledge).into_iter().collect())
    }

    fn field_shapes(&self, style: Style, knowledge: &Knowledge) -> HashMap<Str, Shape> {
        self.fields.iter().map(|(name, field)| (name.clone(), field.shape(name, style, knowledge))).collect()
    }
}

/// Terraform sorts the objects in a set by their attributes, in the order of the names. This goes by the first
/// that differs, and only if it is plain text.
fn is_out_of_set_order(a: &Value, b: &Value) -> bool {
    fn first_difference<'v>(a: &'v Value, b: &'v Value) -> Option<(&'v Value, &'v Value)> {
        let (a, b) = (a.unmarked(), b.unmarked());
        let same_keys = a.entries().iter().map(|(key, _)| key).eq(b.entries().iter().map(|(key, _)| key));
        if same_keys && a.items().len() == b.items().len() && a.children().next().is_some() {
            return a.children().zip(b.children()).find_map(|(a, b)| first_difference(a, b));
        }
        (a.has_hole() || !a.same(b)).then_some((a, b))
    }
    let is_plain = |text: &&Str| text.bytes().all(|byte| (b' '..=b'~').contains(&byte) && !b"\"\\".contains(&byte));
    let quoted = |value: &Value| value.as_str().filter(is_plain).map(|text| format!("{text}\""));
    matches!(a.unmarked(), Value::Object(_))
        && first_difference(a, b).and_then(|(a, b)| quoted(a).zip(quoted(b))).is_some_and(|(a, b)| a > b)
}
