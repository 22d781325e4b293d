//! Tells what someone changed outside Terraform from what only looks like drift.
//!
//! The first refresh after an apply turns `tags = null` into `{}`. It also shows a security group with the rules that
//! separate resources have put into it, and a bucket with the policy of its policy resource. Nobody changed any of these.
//! A child that really has drifted is listed as drift by itself, so its parent need not be.

use std::borrow::Cow;
use std::cell::LazyCell;

use foldhash::{HashMap, HashSet};

use super::limits::MAX_CHILD_COMPARISONS;
use crate::base::address::{Mode, Step};
use crate::base::compare::{Comparison, Storage, Verdict, members_not_in, scalar_text};
use crate::base::providers::conventions::text_of;
use crate::base::value::Value;
use crate::input::plan::{Action, Plan, ResourceChange};

/// The objects that exist, by each text among their arguments.
type ByText<'a> = HashMap<&'a str, Vec<&'a ResourceChange>>;

/// For each entry of the plan's drift, whether the object was changed, or cannot be shown not to have been.
pub(super) fn changed_outside(plan: &Plan) -> Vec<bool> {
    let by_text = LazyCell::new(|| index(plan));
    let planned = LazyCell::new(|| HashMap::from_iter(plan.changes.iter().map(|it| ((&it.address, &it.deposed), it))));
    let is_changed = |drift: &ResourceChange| {
        let (before, after, knowledge) = (drift.before.unmarked(), drift.after.unmarked(), drift.knowledge);
        let differs = |name: &str, new: &Value, old: &Value| {
            let path = [Step::Key(name.into())];
            let comparison = Comparison { resource: before, ..Comparison::new(Storage::Planned, &knowledge, &path) };
            !new.same(old) && (comparison.compare(new, old) != Verdict::Same || has_other_keys(new, old))
        };
        let mirrors_children = |name: &str| {
            // The plan takes it back, so the configuration has a say in this attribute.
            let update = planned.get(&(&drift.address, &drift.deposed)).filter(|it| it.action == Action::Update);
            let is_undone = update.is_some_and(|it| differs(name, it.after.unmarked().field(name), after.field(name)));
            mirrors(drift, name, &children(drift, name, &by_text), is_undone)
                || !is_undone && only_gains_attached(drift, name, &by_text)
        };
        let mut names = before.entries().iter().chain(after.entries()).map(|(name, _)| name);
        match drift.action {
            Action::NoOp => false,
            Action::Update => names.any(|it| differs(it, after.field(it), before.field(it)) && !mirrors_children(it)),
            _ => true,
        }
    };
    plan.drift.iter().map(is_changed).collect()
}

/// A new tag is a change even if its value is empty.
fn has_other_keys(new: &Value, old: &Value) -> bool {
    let (new, old) = (new.unmarked(), old.unmarked());
    let adds_key = |one: &Value, other: &Value| {
        one.entries().iter().any(|(key, value)| value.unmarked().as_str().is_some() && other.get(key).is_none())
    };
    adds_key(new, old) || adds_key(old, new) || new.children().zip(old.children()).any(|(a, b)| has_other_keys(a, b))
}

fn index(plan: &Plan) -> ByText<'_> {
    let mut index = ByText::default();
    for change in plan.changes.iter().filter(|change| change.instance.resource.mode == Mode::Managed) {
        let texts = change.before.unmarked().children().filter_map(text_of).filter(|text| !text.is_empty());
        HashSet::from_iter(texts).into_iter().for_each(|text| index.entry(text).or_default().push(change));
    }
    index
}

/// The objects that name `parent`, and whose type may write into this attribute of it.
fn children<'a>(parent: &ResourceChange, attribute: &str, by_text: &ByText<'a>) -> Vec<&'a ResourceChange> {
    let (values, knowledge) = (parent.after.unmarked(), parent.knowledge);
    let naming =
        |own: &str| text_of(values.field(own)).and_then(|text| by_text.get(text)).into_iter().flatten().copied();
    let mut found = Vec::new();
    for [types, argument, own] in knowledge.member_resources(attribute) {
        found.extend(naming(own).filter(|child| {
            types.split_whitespace().any(|name| *name == *child.instance.resource.type_name)
                && child.before.unmarked().field(argument).same(values.field(own))
        }));
    }
    let is_named_after = |child: &&ResourceChange| {
        let (own, its) = (&parent.instance.resource.type_name, &child.instance.resource.type_name);
        let suffix = its.strip_prefix(&**own).and_then(|rest| rest.strip_prefix('_'));
        let subject = attribute.strip_suffix("_rule").unwrap_or(attribute);
        let is_counted = attribute.strip_suffix("_count").is_some_and(|word| its.ends_with(&format!("_{word}")));
        is_counted || suffix.is_some_and(|it| it == attribute || it.strip_suffix("_configuration") == Some(subject))
    };
    if found.is_empty() {
        found.extend(naming("id").filter(is_named_after));
    }
    found
}

fn mirrors(parent: &ResourceChange, attribute: &str, children: &[&ResourceChange], is_undone: bool) -> bool {
    let [old, new] = [&parent.before, &parent.after].map(|side| side.unmarked().field(attribute).unmarked());
    let is_listed = parent.knowledge.member_resources(attribute).next().is_some();
    match children {
        [] => false,
        _ if attribute.ends_with("_count") => scalar_text(new).is_some_and(|it| it == children.len().to_string()),
        // One resource sets all of it, as with a bucket's policy or its versioning.
        [child]
            if !is_listed
                && (new.items().len() <= 1 || child.instance.resource.type_name.ends_with("_configuration")) =>
        {
            !is_undone
        }
        _ => {
            // A member that is gone may have been an earlier version of a child, but only if nothing else is in the list.
            let loses_none = members_not_in(old, new).is_empty();
            let members = if loses_none { members_not_in(new, old) } else { new.items().iter().collect() };
            (loses_none || !is_undone)
                && !members.is_empty()
                && members.len() * children.len() <= MAX_CHILD_COMPARISONS
                && are_made_by(&members, children)
        }
    }
}

/// Whether a list only gains what attachment resources tie to `parent`, as an instance gains a volume.
fn only_gains_attached(parent: &ResourceChange, attribute: &str, by_text: &ByText) -> bool {
    let [old, new] = [&parent.before, &parent.after].map(|side| side.unmarked().field(attribute).unmarked());
    let own_id = parent.after.unmarked().field("id");
    let is_attached = |member: &&Value| {
        let ids = member.unmarked().entries().iter().filter(|(name, _)| name.ends_with("_id"));
        let texts = ids.map(|(_, id)| id).chain([*member]).filter(|id| !id.same(own_id)).filter_map(text_of);
        texts.filter_map(|text| by_text.get(text)).flatten().any(|child| {
            child.instance.resource.type_name.ends_with("_attachment")
                && child.before.unmarked().children().any(|value| !value.is_empty() && value.same(own_id))
        })
    };
    let gained = members_not_in(new, old);
    !gained.is_empty() && members_not_in(old, new).is_empty() && gained.iter().all(is_attached)
}

/// Whether all that is set in each member is set in a child. A provider may merge the lists of several into one member.
fn are_made_by(members: &[&Value], children: &[&ResourceChange]) -> bool {
    let children: Vec<_> = children.iter().map(|it| it.before.unmarked()).map(|it| (it, texts_in(it))).collect();
    members.iter().all(|member| {
        let fields = member.unmarked().entries();
        let is_scalar = |value: &Value| scalar_text(value).is_some_and(|text| !text.is_empty());
        let agrees = |(child, texts): &&(&Value, HashSet<Cow<str>>)| {
            fields.iter().filter(|(_, own)| is_scalar(own)).all(|(name, own)| match child.field(name) {
                its if is_scalar(its) => is_same_text(own, its),
                _ => texts_in(own).is_subset(texts),
            })
        };
        let makers: Vec<_> = children.iter().filter(agrees).collect();
        let rest = fields.iter().map(|(_, own)| own).filter(|own| !is_scalar(own));
        let mut rest = rest.chain(fields.is_empty().then_some(*member)).flat_map(texts_in);
        !makers.is_empty() && rest.all(|text| makers.iter().any(|(_, texts)| texts.contains(&text)))
    })
}

/// A document may be spelled otherwise in the parent than in the child.
fn is_same_text(one: &Value, other: &Value) -> bool {
    let [one, other] = [one, other].map(|value| scalar_text(value).unwrap_or_default());
    one == other || Value::from_json(&one).zip(Value::from_json(&other)).is_some_and(|(one, other)| one.same(&other))
}

/// The scalars in a value, without those that a provider stores for what is not set.
fn texts_in(value: &Value) -> HashSet<Cow<'_, str>> {
    let (mut texts, mut pending) = (HashSet::default(), vec![value]);
    while let Some(value) = pending.pop() {
        texts.extend(scalar_text(value).filter(|text| !matches!(&**text, "" | "0" | "false")));
        pending.extend(value.unmarked().children());
    }
    texts
}

#[cfg(test)]
mod tests {
    use crate::explain::samples::SamplePlan;

    fn is_drift(plan: &str) -> bool {
        super::changed_outside(&SamplePlan::new("", plan).plan())[0]
    }

    #[test]
    fn an_empty_value_in_the_place_of_null_is_no_drift() {
        let of = |values: &str| is_drift(&format!("drift update example_a.a {{ {values} }}"));
        assert!(!of(r#"tags = null -> {}, meta = [{ labels = null -> {}, ips = null -> [], note = null -> "" }]"#));
        assert!(of(r#"tags = null -> { owner = "console" }"#));
        assert!(of(r#"tags = {} -> { keep = "" }"#));
        assert!(of(r#"tags = null -> {}, size = 1 -> 2"#));
    }

    #[test]
    fn a_group_that_shows_the_rules_of_its_children_has_not_drifted() {
        let with = |rule: &str| {
            is_drift(&format!(
                r#"drift update aws_security_group.g {{ id = "sg-1", ingress = [] -> [{{ protocol = "tcp", self = false, {rule} }}] }}
                   no-op aws_security_group_rule.a {{ security_group_id = "sg-1", protocol = "tcp", from_port = 22, to_port = 80, cidr_blocks = ["10.0.0.0/8"] }}
                   no-op aws_vpc_security_group_ingress_rule.b {{ security_group_id = "sg-1", ip_protocol = "tcp", from_port = 22, to_port = 80, cidr_ipv4 = "10.1.0.0/16" }}"#
            ))
        };
        assert!(!with(r#"from_port = 22, to_port = 80, cidr_blocks = ["10.0.0.0/8", "10.1.0.0/16"]"#));
        assert!(with(r#"from_port = 22, to_port = 80, cidr_blocks = ["10.0.0.0/8", "0.0.0.0/0"]"#));
        assert!(with(r#"from_port = 22, to_port = 22, cidr_blocks = ["10.0.0.0/8"]"#));
        assert!(with(r#"from_port = 0, to_port = 80, cidr_blocks = ["10.0.0.0/8"]"#));
    }

    #[test]
    fn an_instance_that_shows_its_attached_volume_has_not_drifted() {
        let with = |instance: &str| {
            is_drift(&format!(
                r#"drift update aws_instance.a {{ id = "i-1", ebs_block_device = [] -> [{{ volume_id = "vol-1", volume_size = 8 }}] }}
                   no-op aws_volume_attachment.a {{ instance_id = "{instance}", volume_id = "vol-1" }}"#
            ))
        };
        assert_eq!([with("i-1"), with("i-2")], [false, true]);
    }

    #[test]
    fn a_child_accounts_only_for_the_attribute_that_it_is_named_after() {
        let with = |values: &str, bucket: &str| {
            is_drift(&format!(
                r#"drift update aws_s3_bucket.b {{ id = "logs", {values} }}
                   no-op aws_s3_bucket_versioning.b {{ bucket = "{bucket}" }}"#
            ))
        };
        assert!(!with("versioning = [{ enabled = false -> true }]", "logs"));
        assert!(with("versioning = [{ enabled = false -> true }]", "other"));
        assert!(with(r#"policy = "" -> "{}""#, "logs"));
    }
}
