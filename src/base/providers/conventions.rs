//! How providers commonly name things. These are hints, and hold for providers that have no table.

use super::facts::Fact::*;
use super::facts::{FactRow, Family, Fate};
use crate::base::address::Str;
use crate::base::value::Value;

pub(super) const TABLE: &[FactRow] = &[("*", &[("args", Ordered), ("command", Ordered)])];

/// The attributes that identify an object. An apply leaves them neither null nor empty.
pub const IDENTITIES: [&str; 2] = ["id", "arn"];

/// The arguments that commonly give an object its name.
pub const NAMES: [&str; 6] = ["name", "bucket", "key", "identifier", "family", "filename"];
/// The argument that makes a random value repeat.
pub const SEED: &str = "seed";
/// The attributes by which a reader knows an object, and which Terraform shows even when unchanged.
pub const ALWAYS_SHOWN: [&str; 3] = ["id", "name", "tags"];
/// The attributes that name a member of a list or set, the surest first.
pub const MEMBER_NAMES: [&str; 10] =
    ["Sid", "sid", "name", "Name", "key", "id", "device_name", "rule_no", "description", "priority"];
/// Attributes that only describe an object. They are often made from its name or key.
pub const LABELS: [&str; 6] = ["tags", "tags_all", "labels", "effective_labels", "terraform_labels", "description"];
/// The label by which people know an object that has no name.
pub const NAME_LABEL: &str = "Name";
/// Attributes that say where an object is, and that mostly come from the provider's settings.
pub const PLACES: [&str; 4] = ["region", "project", "location", "zone"];

/// The attribute that names a member of a list or set, such as an environment variable, and its value.
pub fn member_name(member: &Value) -> Option<(&'static str, &Str)> {
    ["name", "Name", "key"].into_iter().find_map(|key| Some((key, member.unmarked().field(key).unmarked().as_str()?)))
}

/// For two objects of one type that share an identity: whether they are certainly one. None if they are two.
/// An id may be just a name, which another account can have too.
pub fn is_same_object(one: &Value, other: &Value) -> Option<bool> {
    match [one, other].map(|object| object.field("arn").unmarked().as_str().filter(|arn| !arn.is_empty())) {
        [Some(one), Some(other)] => (one == other).then_some(true),
        _ => Some(false),
    }
}

/// As `member_name`, for a member that is a name with a value, or with a reference to one.
pub fn setting_name(member: &Value) -> Option<(&'static str, &Str)> {
    let name = member_name(member)?;
    let has_value =
        ["value", "Value", "valueFrom", "value_from"].iter().any(|key| member.unmarked().get(key).is_some());
    has_value.then_some(name)
}

/// Whether members that differ in this attribute are different members, where it tells them apart.
pub fn is_a_members_name(attribute: &str) -> bool {
    ["name", "Name", "key", "title", "role", "device_name"].contains(&attribute)
}

/// The same for an attribute that may as well name something else, such as `host_name`.
pub fn may_be_a_members_name(attribute: &str) -> bool {
    last_word(attribute) == "name"
}

/// Whether attributes of this name commonly take any type, in whatever provider.
pub fn may_take_any_type(attribute: &str) -> bool {
    ["input", "output", "outputs", "triggers_replace", "body", "manifest", "object"].contains(&attribute)
}

/// Whether an attribute names an object to the world, such as `role_arn` or `private_ip`.
pub fn is_identifier(attribute: &str) -> bool {
    const WORDS: [&str; 14] = [
        "id", "arn", "name", "bucket", "address", "endpoint", "url", "fqdn", "ip", "region", "zone", "block", "email",
        "link",
    ];
    WORDS.contains(&last_word(attribute))
}

/// Whether an attribute is named like `id` or `key_id`.
pub fn is_id(attribute: &str) -> bool {
    last_word(attribute) == "id"
}

/// Whether others reach an object by this attribute, so that they lose it if it changes.
pub fn is_address(attribute: &str) -> bool {
    const WORDS: [&str; 14] = [
        "address",
        "addresses",
        "ip",
        "ips",
        "endpoint",
        "endpoints",
        "fqdn",
        "fqdns",
        "host",
        "hostname",
        "dns",
        "url",
        "uri",
        "servers",
    ];
    WORDS.contains(&last_word(attribute)) || attribute.ends_with("dns_name") || attribute == "domain_name"
}

/// Whether a change of this attribute, or to this value, is the first thing to tell of an object with many.
pub fn is_weighty(attribute: &str, text: &str) -> bool {
    ["image", "version", "tag", "privileged"].contains(&last_word(attribute))
        || ["*", "0.0.0.0/0", "::/0", "Internet", "allUsers", "allAuthenticatedUsers"].contains(&text)
}

/// Whether `text` is a name, an id or an address, by its key and its form. A URL may carry a token in any part.
pub fn is_plain_identifier(key: &str, text: &str) -> bool {
    let key = key.strip_suffix('s').filter(|one| is_identifier(one)).unwrap_or(key);
    let is_named = is_identifier(key) && !key.split('_').any(super::names_a_secret);
    is_named && !text.contains(['@', '?', '=', ' ']) && !text.contains("://") || super::is_range_or_image(text)
}

/// Whether an attribute is named like a map with free keys, such as `default_tags`.
pub fn is_named_like_a_map(attribute: &str) -> bool {
    ["tags", "all", "labels", "annotations", "variables", "triggers"].contains(&last_word(attribute))
}

/// A block has a singular name, such as `rule`, and a collection a plural one, such as `rules`.
pub fn is_named_like_a_block(attribute: &str) -> bool {
    const PLURAL_BLOCKS: [&str; 6] = ["options", "settings", "details", "parameters", "preferences", "requirements"];
    let word = last_word(attribute);
    !word.ends_with('s') && !matches!(word, "list" | "set") || word.ends_with("ss") || PLURAL_BLOCKS.contains(&word)
}

/// Whether JSON in an attribute of this name is a policy, which providers compare by its content.
pub fn holds_policy(attribute: &str) -> bool {
    attribute.contains("polic")
}

/// Whether a string looks like a hash, which some providers store in the place of a long text.
pub fn is_digest(text: &str) -> bool {
    matches!(text.len(), 32 | 40 | 64) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Whether a string is a whole identifier, where an argument may also take the bare name.
pub fn is_qualified(text: &str) -> bool {
    ["arn:", "projects/", "https://"].iter().any(|start| text.starts_with(start))
}

/// Whether a string is JSON, XML or several lines, all of which a provider may reformat.
pub fn is_document(text: &str) -> bool {
    text.trim_start().starts_with(['{', '[', '<']) || text.trim().contains('\n')
}

/// A known string that is not empty.
pub fn text_of(value: &Value) -> Option<&str> {
    value.unmarked().as_str().map(|text| &**text).filter(|text| !text.is_empty())
}

/// One name for the types that are spellings of one kind of object, such as `kubernetes_secret_v1` and `kubernetes_secret`.
pub fn type_family(type_name: &str) -> &str {
    match type_name {
        "aws_alb" => "aws_lb",
        "aws_alb_listener" => "aws_lb_listener",
        "aws_alb_listener_rule" => "aws_lb_listener_rule",
        "aws_alb_target_group" => "aws_lb_target_group",
        "aws_s3_bucket_object" => "aws_s3_object",
        _ if type_name.starts_with("kubernetes_") => type_name.trim_end_matches("_v1").trim_end_matches("_v2"),
        _ => type_name,
    }
}

pub(super) fn last_word(name: &str) -> &str {
    name.rsplit('_').next().unwrap_or(name)
}

/// Whether some provider might store `written` as `stored`. This proves no equality: it only takes away
/// the proof of a difference. Two documents are not compared here.
pub fn may_be_stored_as(written: &str, stored: &str) -> bool {
    let bare = |text| str::trim(text).trim_end_matches(['.', '/']);
    // A name for an ARN or a link, or a version for its latest patch.
    let extends = |long: &str, short: &str| {
        long.strip_suffix(short).is_some_and(|rest| rest.ends_with(['/', ':']))
            || long.strip_prefix(short).is_some_and(|rest| rest.starts_with(['.', ':']))
    };
    let is_protocol = |number: &str, name: &str| {
        matches!((number, name), ("1", "icmp") | ("6", "tcp") | ("17", "udp") | ("58", "icmpv6"))
    };
    written.is_empty()
        || bare(written).eq_ignore_ascii_case(bare(stored))
        || written.eq_ignore_ascii_case("all") && stored == "-1"
        || is_protocol(written, stored)
        || is_protocol(stored, written)
        || quantity(written).zip(quantity(stored)).is_some_and(|(one, other)| (one - other).abs() <= one.abs() * 1e-12)
        || is_digest(stored) && !is_digest(written)
        || extends(stored, written)
        || extends(written, stored)
}

/// A number, also with a suffix as Kubernetes has them. It stores `0.5` as `500m`, and `1024Mi` as `1Gi`.
fn quantity(text: &str) -> Option<f64> {
    let digits = text.trim_end_matches(char::is_alphabetic);
    let power = |suffix: &str| ["K", "M", "G", "T", "P"].iter().position(|own| suffix.eq_ignore_ascii_case(own));
    let factor = match &text[digits.len()..] {
        "" => 1.0,
        "m" => 1e-3,
        suffix if let Some(binary) = suffix.strip_suffix('i') => 1024_f64.powi(power(binary)? as i32 + 1),
        suffix => 1000_f64.powi(power(suffix)? as i32 + 1),
    };
    Some(digits.parse::<f64>().ok()? * factor)
}

/// Whether a provider's own argument holds what it merges into the maps of its resources, as `default_tags` does.
pub fn holds_defaults(argument: &str) -> bool {
    argument.starts_with("default_")
}

/// The map that a provider's settings give every resource: `default_labels`, or the `tags` in `default_tags`.
pub fn default_map(settings: &Value, argument: &str) -> Value {
    let defaults = settings.field(&format!("default_{argument}"));
    match defaults.unmarked().items() {
        [block] => block.field(argument).clone(),
        _ => defaults.clone(),
    }
}

/// Whether an argument is named like those that Terraform passes to the provider and keeps out of plan and state.
pub fn is_write_only(argument: &str) -> bool {
    argument.ends_with("_wo") || argument == "sensitive_body"
}

/// Whether a provider writes the write-only `argument` when `other` changes, as with `password_wo_version`.
pub fn triggers_writing(other: &str, argument: &str) -> bool {
    matches!(other.strip_prefix(argument), Some("_version" | "_revision"))
}

/// Whether an argument is named like the path of a file or a folder that the provider reads.
pub fn is_named_like_a_path(argument: &str) -> bool {
    const WORDS: [&str; 12] = [
        "file",
        "files",
        "filename",
        "path",
        "paths",
        "dir",
        "directory",
        "folder",
        "source",
        "context",
        "pattern",
        "root",
    ];
    WORDS.contains(&last_word(argument))
}

/// With one of these, a provider empties an object before it deletes it.
const FORCES: [&str; 4] = ["force_destroy", "force_delete", "drop_cascade", "delete_contents_on_destroy"];

/// For a parent that can only be deleted empty, unless the provider is told to empty it.
pub(super) fn deleted_if_forced(family: &Family) -> Option<Fate> {
    Some(if is_forced(family.parent) { Fate::Deleted } else { Fate::BlocksDelete })
}

pub(super) fn is_forced(object: &Value) -> bool {
    FORCES.iter().any(|flag| is_on(object, flag))
}

pub(super) fn is_on(object: &Value, flag: &str) -> bool {
    let value = object.field(flag);
    matches!(value.unmarked(), Value::Bool(true)) || matches!(text_of(value), Some("ACTIVE" | "ENABLED" | "true"))
}
