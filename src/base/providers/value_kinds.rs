//! What the name of an attribute tells of its type. Plan JSON has no types, and an unknown value shows none.

use super::conventions::{last_word, type_family};

/// Whether an attribute is named like a number or a bool.
pub fn is_named_like_a_number_or_bool(attribute: &str) -> bool {
    const ENDINGS: &str = "port ports count size capacity length priority weight ttl timeout seconds minutes hours days \
                           ms gb mb bytes iops replicas percent percentage threshold enabled disabled encrypted unix";
    const STARTS: [&str; 9] = ["enable_", "disable_", "is_", "has_", "allow_", "force_", "skip_", "max_", "min_"];
    let word = last_word(attribute);
    ENDINGS.split(' ').any(|ending| ending == word) || STARTS.iter().any(|start| attribute.starts_with(start))
}

/// Whether an attribute is named like JSON that rules will parse.
pub fn is_named_like_json(attribute: &str) -> bool {
    ["policy", "policies", "document", "documents", "definition", "definitions", "json"].contains(&last_word(attribute))
        || attribute == "policy_data"
}

/// Whether a policy needs an object or a list of objects below these keys. Elsewhere one string may stand for a list.
pub fn is_structure_of_policy(keys: &[&str]) -> bool {
    matches!(keys, [] | ["Statement"]) || is_condition(keys)
}

/// Whether these keys of a policy lead to the conditions of a statement, or to those of one operator.
pub fn is_condition(keys: &[&str]) -> bool {
    matches!(keys, ["Statement", "Condition"] | ["Statement", "Condition", _])
}

/// Whether an argument is named after a type, as `role` and `role_name` are after `aws_iam_role`.
pub fn is_named_for_type(argument: &str, type_name: &str) -> bool {
    let noun = last_word(type_family(type_name));
    argument.split('_').any(|word| word == noun || word.strip_suffix('s') == Some(noun))
}
