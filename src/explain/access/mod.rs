//! Gathers what a report lacks to work out who may do what. `report/policies/` does the comparing.
//!
//! If a plan only attaches `aws_iam_policy.deploy` to a role, the report has the values of the attachment alone. This
//! hands on those of the unchanged policy and role too, redacted. It also says which provider configuration each object
//! belongs to, and which replaced objects a policy may follow to their new identifiers (`successors.rs`).

mod successors;

use foldhash::{HashMap, HashSet};

use super::objects::{RunObject, StackObjects};
use crate::base::address::Step;
use crate::base::providers::access_hints::only_describes;
use crate::base::providers::access_table;
use crate::base::value::{ChangeId, Hole, UnknownId, Value};
use crate::input::config::{Expr, planned_providers};
use crate::input::plan::Action;
use crate::redact::{Redacted, Secrets};

#[derive(Debug, Default)]
pub struct Access {
    /// The values of the objects that give access, and that the plan leaves alone.
    pub unchanged: HashMap<ChangeId, Redacted>,
    /// A number for each configuration of a provider that has several, since a name may be another object in each. The
    /// objects whose block is gone share one more number. Any other object has none.
    pub configurations: HashMap<ChangeId, usize>,
    /// The replaced objects whose new identifiers stand for the same thing as their old ones.
    pub successors: HashSet<ChangeId>,
    /// The unknown arguments that are written as nothing but a reference.
    pub references: HashSet<UnknownId>,
}

pub fn find<'a>(objects: &'a StackObjects<'a>, secrets: &Secrets) -> Access {
    let mut access = Access { successors: successors::find(objects), ..Access::default() };
    let providers = planned_providers(&objects.plan().configuration);
    let (mut has_rows, mut has_several, mut numbers) = (HashMap::default(), HashMap::default(), HashMap::default());
    for object in objects.managed() {
        let (change, type_name) = (object.change, object.type_name());
        let count = || providers.iter().filter(|one| one.may_be(&change.provider)).count();
        if *has_several.entry(&change.provider).or_insert_with(|| count() > 1) {
            let (key, next) = (object.declaration().map(|it| &it.provider), numbers.len());
            access.configurations.insert(object.id, *numbers.entry(key).or_insert(next));
        }
        if change.action != Action::NoOp {
            add_references(object, &mut access.references);
        } else if *has_rows.entry(type_name).or_insert_with(|| !access_table::rows(type_name).is_empty()) {
            let values = change.before.map_steps(|step, value| match step {
                Step::Key(name) if only_describes(&name) => Value::NULL,
                _ => value.clone(),
            });
            access.unchanged.insert(object.id, secrets.value(&values));
        }
    }
    access
}

/// An origin names the source of a value, but not whether a function stands between the two.
fn add_references(object: RunObject, references: &mut HashSet<UnknownId>) {
    let is_plain = |expr: &Expr| match expr {
        Expr::Traversal(start, _) => matches!(**start, Expr::Name(_)),
        other => matches!(other, Expr::Literal(_)),
    };
    let Some(declaration) = object.declaration().filter(|_| object.change.after.has_hole()) else { return };
    for (name, argument) in &declaration.body.arguments {
        let value = object.change.after.field(name);
        let values = match &argument.expr {
            Expr::Tuple(items) if items.iter().all(is_plain) => value.items(),
            expr if is_plain(expr) => std::slice::from_ref(value),
            _ => &[],
        };
        for value in values {
            if let Some(Hole::Unknown { id, .. }) = value.as_hole() {
                references.insert(*id);
            }
        }
    }
}
