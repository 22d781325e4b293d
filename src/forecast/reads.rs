//! Tells whether a deferred read waits for the very thing that it reads. Its old result then says nothing.

use std::collections::BTreeMap;

use foldhash::HashSet;

use crate::address::{Mode, Str};
use crate::plan::{Plan, ResourceChange};
use crate::providers::conventions::{NAMES, PLACES, is_identifier};
use crate::value::Value;

/// With more pending changes of a related type than this, one of them is taken to be what is read.
const MAX_COMPARED: usize = 200;

/// The managed resources that the plan changes.
pub struct Writers<'a> {
    by_type: BTreeMap<&'a str, Vec<&'a ResourceChange>>,
    /// The names and identifiers of their objects.
    names: HashSet<&'a Str>,
    /// One of them runs a command, or writes a file.
    has_side_effects: bool,
}

impl<'a> Writers<'a> {
    pub fn new(plan: &'a Plan) -> Self {
        let mut writers = Writers { by_type: BTreeMap::new(), names: HashSet::default(), has_side_effects: false };
        let is_writer =
            |change: &&ResourceChange| change.action.is_pending() && change.instance.resource.mode == Mode::Managed;
        for change in plan.changes.iter().filter(is_writer) {
            writers.by_type.entry(&change.instance.resource.type_name).or_default().push(change);
            let entries = change.before.entries().iter().chain(change.after.entries());
            let names =
                entries.filter(|(name, _)| is_identifier(name) && is_own_name(name) || NAMES.contains(&&**name));
            writers
                .names
                .extend(names.filter_map(|(_, value)| value.unmarked().as_str()).filter(|name| !name.is_empty()));
            writers.has_side_effects |= change.action != crate::plan::Action::Update && has_provisioner(plan, change);
        }
        writers
    }

    pub fn may_write(&self, read: &ResourceChange, arguments: &Value) -> bool {
        let read_type = stem(&read.instance.resource.type_name);
        let mut related = self.by_type.iter().filter(|(written_type, _)| are_related(read_type, stem(written_type)));
        related
            .any(|(_, changes)| changes.len() > MAX_COMPARED || changes.iter().any(|one| !is_another(one, arguments)))
            || self.is_named_in(arguments)
            || self.has_side_effects && read.knowledge().reads_anything()
    }

    fn is_named_in(&self, arguments: &Value) -> bool {
        match arguments.unmarked() {
            Value::String(text) => self.names.contains(text),
            other => other.children().any(|child| self.is_named_in(child)),
        }
    }
}

/// `id` or `arn`, but not `vpc_id` or `region`, which name something else.
fn is_own_name(attribute: &str) -> bool {
    !attribute.contains('_') && !PLACES.contains(&attribute)
}

/// A data source in the plural lists resources in the singular.
fn stem(type_name: &str) -> &str {
    let bare = type_name.strip_suffix("_ids").unwrap_or(type_name);
    bare.strip_suffix("ies").or(bare.strip_suffix(['s', 'y'])).unwrap_or(bare)
}

/// As a bucket is to its policy.
fn are_related(one: &str, other: &str) -> bool {
    one.starts_with(other) || other.starts_with(one)
}

/// Whether the read asks for an object by a name that `change` has neither before nor after.
fn is_another(change: &ResourceChange, arguments: &Value) -> bool {
    let is_name = |name: &str| NAMES.contains(&name) || is_identifier(name) && is_own_name(name);
    arguments.entries().iter().filter(|(name, _)| is_name(name)).any(|(name, wanted)| {
        let differs = |side: &Value| {
            let own = side.field(name).unmarked().as_str();
            side.is_null() || own.zip(wanted.unmarked().as_str()).is_some_and(|(own, wanted)| own != wanted)
        };
        differs(&change.before) && differs(&change.after)
    })
}

fn has_provisioner(plan: &Plan, change: &ResourceChange) -> bool {
    let root = plan.configuration.field("root_module");
    let steps = change.instance.module.iter();
    let module = steps.fold(root, |module, step| module.field("module_calls").field(&step.call).field("module"));
    let is_declaration = |resource: &&Value| {
        resource.field("type").as_str() == Some(&change.instance.resource.type_name)
            && resource.field("name").as_str() == Some(&change.instance.resource.name)
    };
    module.field("resources").items().iter().filter(is_declaration).any(|one| !one.field("provisioners").is_empty())
}
