//! The JSON of a `google_iam_policy`, from its arguments.

use std::collections::BTreeMap;

use crate::base::address::Str;
use crate::base::providers::blocks::{blocks, object, sorted, sorted_list, string_set, unless_empty};
use crate::base::providers::go;
use crate::base::value::{SequenceKind, Value};

/// A role, and the expression, title and description of its condition. The provider sorts bindings in this order.
type Grant = (Str, Option<[Str; 3]>);
const CONDITION_FIELDS: [&str; 3] = ["expression", "title", "description"];

pub fn policy_data(arguments: &Value) -> Option<Value> {
    let audit_configs =
        blocks(arguments.field("audit_config"))?.iter().map(audit_config).collect::<Option<Vec<_>>>()?;
    let policy = object([
        ("auditConfigs", unless_empty(&in_hash_order(audit_configs))),
        ("bindings", unless_empty(&bindings(blocks(arguments.field("binding"))?)?)),
    ]);
    Some(go::json(&policy, &[], false))
}

pub fn id(arguments: &Value) -> Option<Value> {
    go::hashcode(&policy_data(arguments)?)
}

/// Blocks with the same role and condition become one binding. None if those are not known.
fn bindings(written: &[Value]) -> Option<Value> {
    let mut by_grant: BTreeMap<Grant, Vec<&Value>> = BTreeMap::new();
    for block in written {
        let condition = match blocks(block.field("condition"))? {
            [] => None,
            [condition, ..] => {
                let [expression, title, description] = CONDITION_FIELDS.map(|name| match condition.field(name) {
                    Value::Null(_) => Some("".into()),
                    text => text.as_str().cloned(),
                });
                Some([expression?, title?, description?])
            }
        };
        let lists = by_grant.entry((block.field("role").as_str()?.clone(), condition)).or_default();
        if !lists.iter().any(|list| list.same(block.field("members"))) {
            lists.push(block.field("members"));
        }
    }
    Some(Value::tuple(by_grant.into_iter().map(|((role, condition), lists)| {
        let members = match lists.iter().map(|list| string_set(list)).collect::<Option<Vec<_>>>() {
            Some(lists) => unless_empty(&sorted_list(sorted(lists.concat()))),
            None => Value::derived(lists),
        };
        let condition = condition.map(|texts| texts.map(|text| unless_empty(&Value::String(text))));
        let condition = condition.map(|texts| object(CONDITION_FIELDS.into_iter().zip(texts)));
        object([("condition", condition.unwrap_or_default()), ("members", members), ("role", Value::String(role))])
    })))
}

fn audit_config(block: &Value) -> Option<Value> {
    let log_config = |block: &Value| {
        let exempted = in_hash_order(string_set(block.field("exempted_members"))?);
        Some(object([("exemptedMembers", unless_empty(&exempted)), ("logType", block.field("log_type").clone())]))
    };
    let log_configs = blocks(block.field("audit_log_configs"))?.iter().map(log_config).collect::<Option<_>>()?;
    Some(object([("auditLogConfigs", in_hash_order(log_configs)), ("service", block.field("service").clone())]))
}

/// The provider lists these in the order of their hashes, which we do not compute.
fn in_hash_order(members: Vec<Value>) -> Value {
    Value::sequence(SequenceKind::Set, members)
}
