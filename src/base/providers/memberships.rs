//! The resources that put members into something, such as a policy on a role or a user in a group.
//!
//! Several types can manage one member. `aws_iam_role_policy_attachment` manages one pair of a role and a policy, and
//! `aws_iam_role_policy_attachments_exclusive` all pairs of one role. Both are of one kind, so they can be compared.

use super::conventions::{is_on, text_of};
use crate::base::address::Str;
use crate::base::names;
use crate::base::value::Value;

/// What one resource type manages of one kind of pair.
#[derive(Clone)]
pub struct Membership {
    pub kind: Str,
    /// Set if it manages all pairs that have its value on one side.
    pub authority: Option<Authority>,
    /// Its destroy takes its pairs away.
    pub deletes_members: bool,
    /// It manages a list, so it is altered and not deleted when it loses one pair.
    pub lists_several: bool,
    spelling: PairSpelling,
}

#[derive(Clone, Copy)]
pub struct Authority {
    /// 0 for the holder, 1 for the member.
    pub side: usize,
    /// Its create already removes the pairs that it does not list. Otherwise the next apply does.
    pub from_the_start: bool,
}

#[derive(Clone, Copy)]
enum PairSpelling {
    /// The holder and the member, each as one text or a list.
    Arguments([&'static str; 2]),
    /// PostgreSQL's: a role with the objects that a grant is on, and a privilege.
    Privileges,
    /// Google's: the object with a role, and a member.
    ByRole,
    /// Google's: the object, and a role with a member.
    ByObject,
}

const ALL_OF_HOLDER: Option<Authority> = Some(Authority { side: 0, from_the_start: true });
const LATER_ALL_OF_HOLDER: Option<Authority> = Some(Authority { side: 0, from_the_start: false });
const LATER_ALL_OF_MEMBER: Option<Authority> = Some(Authority { side: 1, from_the_start: false });

const ALL_PRIVILEGES: &str =
    "CONNECT CREATE DELETE EXECUTE INSERT REFERENCES SELECT TEMPORARY TRIGGER TRUNCATE UPDATE USAGE";

/// The type, the kind, the arguments, and its authority.
#[rustfmt::skip]
const TABLE: &[(&str, &str, [&str; 2], Option<Authority>)] = &[
    ("aws_iam_role_policy_attachment", "role policy", ["role", "policy_arn"], None),
    ("aws_iam_user_policy_attachment", "user policy", ["user", "policy_arn"], None),
    ("aws_iam_group_policy_attachment", "group policy", ["group", "policy_arn"], None),
    ("aws_iam_policy_attachment", "role policy", ["roles", "policy_arn"], LATER_ALL_OF_MEMBER),
    ("aws_iam_policy_attachment", "user policy", ["users", "policy_arn"], LATER_ALL_OF_MEMBER),
    ("aws_iam_policy_attachment", "group policy", ["groups", "policy_arn"], LATER_ALL_OF_MEMBER),
    ("aws_iam_role_policy_attachments_exclusive", "role policy", ["role_name", "policy_arns"], ALL_OF_HOLDER),
    ("aws_iam_user_policy_attachments_exclusive", "user policy", ["user_name", "policy_arns"], ALL_OF_HOLDER),
    ("aws_iam_group_policy_attachments_exclusive", "group policy", ["group_name", "policy_arns"], ALL_OF_HOLDER),
    ("aws_iam_role_policy", "role inline policy", ["role", "name"], None),
    ("aws_iam_user_policy", "user inline policy", ["user", "name"], None),
    ("aws_iam_group_policy", "group inline policy", ["group", "name"], None),
    ("aws_iam_role_policies_exclusive", "role inline policy", ["role_name", "policy_names"], ALL_OF_HOLDER),
    ("aws_iam_user_policies_exclusive", "user inline policy", ["user_name", "policy_names"], ALL_OF_HOLDER),
    ("aws_iam_group_policies_exclusive", "group inline policy", ["group_name", "policy_names"], ALL_OF_HOLDER),
    ("aws_iam_user_group_membership", "group user", ["groups", "user"], None),
    ("aws_iam_group_membership", "group user", ["group", "users"], LATER_ALL_OF_HOLDER),
    ("vault_identity_entity", "entity policy", ["id", "policies"], LATER_ALL_OF_HOLDER),
    ("vault_identity_group", "Vault group policy", ["id", "policies"], LATER_ALL_OF_HOLDER),
    ("vault_identity_group", "Vault group member", ["id", "member_entity_ids"], LATER_ALL_OF_HOLDER),
    ("vault_identity_entity_policies", "entity policy", ["entity_id", "policies"], ALL_OF_HOLDER),
    ("vault_identity_group_policies", "Vault group policy", ["group_id", "policies"], ALL_OF_HOLDER),
    ("vault_identity_group_member_entity_ids", "Vault group member", ["group_id", "member_entity_ids"], ALL_OF_HOLDER),
    ("postgresql_grant_role", "role membership", ["role", "grant_role"], None),
    ("postgresql_role", "role membership", ["name", "roles"], LATER_ALL_OF_HOLDER),
];

pub fn of_type(type_name: &str) -> Vec<Membership> {
    if let Some((object, form)) = type_name.strip_prefix("google_").and_then(|rest| rest.rsplit_once("_iam_")) {
        let of = |spelling, kind: &str, authority| Membership {
            kind: format!("{object} {kind}").into(),
            authority,
            deletes_members: true,
            lists_several: form != "member",
            spelling,
        };
        return match form {
            "member" => vec![of(PairSpelling::ByRole, "role", None), of(PairSpelling::ByObject, "all", None)],
            "binding" => vec![of(PairSpelling::ByRole, "role", ALL_OF_HOLDER), of(PairSpelling::ByObject, "all", None)],
            "policy" => vec![of(PairSpelling::ByObject, "all", ALL_OF_HOLDER)],
            _ => Vec::new(),
        };
    }
    if ["postgresql_grant", "postgresql_default_privileges"].contains(&type_name) {
        let (kind, spelling) = (type_name.into(), PairSpelling::Privileges);
        return vec![Membership {
            kind,
            authority: ALL_OF_HOLDER,
            deletes_members: true,
            lists_several: true,
            spelling,
        }];
    }
    let rows = TABLE.iter().filter(|(name, ..)| *name == type_name);
    let of_row = |&(_, kind, arguments, authority): &(&str, &str, [&'static str; 2], _)| Membership {
        kind: names::shared(kind),
        authority,
        deletes_members: !type_name.ends_with("_exclusive"),
        lists_several: arguments.iter().any(|argument| argument.ends_with('s')),
        spelling: PairSpelling::Arguments(arguments),
    };
    rows.map(of_row).collect()
}

impl Membership {
    /// Vault's lists can be told to leave other members alone, or to leave all to other resources. None in that case.
    pub fn for_object(self, values: &Value) -> Option<Membership> {
        let is_shared = matches!(values.field("exclusive").unmarked(), Value::Bool(false));
        match self.spelling {
            PairSpelling::Arguments([_, members]) if is_on(values, &format!("external_{members}")) => None,
            _ => Some(Membership { authority: self.authority.filter(|_| !is_shared), ..self }),
        }
    }

    /// Whether the pairs depend on this argument.
    pub fn reads(&self, argument: &str) -> bool {
        match self.spelling {
            PairSpelling::Arguments(arguments) => arguments.contains(&argument),
            PairSpelling::Privileges | PairSpelling::ByRole | PairSpelling::ByObject => {
                !["id", "etag"].contains(&argument)
            }
        }
    }

    /// The holders and the members. The resource manages each pair of the two.
    pub fn sides(&self, object: &Value) -> [Vec<Str>; 2] {
        match self.spelling {
            PairSpelling::Arguments(arguments) => arguments.map(|argument| texts(object.field(argument)).collect()),
            PairSpelling::Privileges => {
                let naming = ["role", "database", "schema", "object_type", "owner", "objects", "columns"];
                let holder = naming.map(|argument| Vec::from_iter(texts(object.field(argument))).join(",")).join(" ");
                let mut privileges = Vec::from_iter(texts(object.field("privileges")));
                if privileges.iter().any(|privilege| privilege == "ALL") {
                    privileges.extend(ALL_PRIVILEGES.split(' ').map(Str::from));
                }
                [vec![holder.into()], privileges]
            }
            PairSpelling::ByRole => [
                vec![format!("{} {}", google_object(object), google_role(object)).into()],
                google_members(object).collect(),
            ],
            PairSpelling::ByObject => {
                let policy = text_of(object.field("policy_data")).and_then(Value::from_json).unwrap_or_default();
                let with_role = |binding: &Value| -> Vec<Str> {
                    google_members(binding).map(|member| format!("{} {member}", google_role(binding)).into()).collect()
                };
                let bindings = policy.field("bindings").items().iter().chain([object]);
                [vec![google_object(object).into()], bindings.flat_map(with_role).collect()]
            }
        }
    }
}

fn texts(value: &Value) -> impl Iterator<Item = Str> {
    value.unmarked().items().iter().chain([value]).filter_map(text_of).map(Str::from)
}

/// The other arguments name the object. Its project may be left out, and so may the path to a name that has no other parent.
pub fn google_object(resource: &Value) -> String {
    const OTHERS: [&str; 6] = ["id", "etag", "role", "member", "policy_data", "project"];
    let naming =
        resource.entries().iter().filter(|(name, _)| !OTHERS.contains(&&**name)).filter_map(|(_, it)| text_of(it));
    let short = |name: &'_ str| {
        if name.contains("/keyRings/") { name.into() } else { name.rsplit('/').next().unwrap_or(name).to_owned() }
    };
    let names: Vec<String> = naming.map(short).collect();
    if names.is_empty() { text_of(resource.field("project")).unwrap_or_default().into() } else { names.join("/") }
}

/// A role under a condition is a binding of its own.
fn google_role(binding: &Value) -> String {
    let condition = binding.field("condition").unmarked();
    let title = text_of(condition.items().first().unwrap_or(condition).field("title"));
    format!("{} {}", text_of(binding.field("role")).unwrap_or_default(), title.unwrap_or_default())
}

fn google_members(binding: &Value) -> impl Iterator<Item = Str> {
    texts(binding.field("member")).chain(texts(binding.field("members")))
}

/// Whether a separate resource adds to this inline list of its owner. A group has one list for each direction.
pub fn belongs_in(list: &str, member_type: &str, member: &Value) -> bool {
    let is_egress = member_type.contains("egress")
        || text_of(member.field("type")) == Some("egress")
        || matches!(member.field("egress").unmarked(), Value::Bool(true));
    match list {
        "ingress" => !is_egress,
        "egress" => is_egress,
        _ => true,
    }
}
