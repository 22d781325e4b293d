//! The AWS provider.

mod policy_document;

use super::facts::Fact::*;
use super::facts::Row;
use crate::value::Value;

pub const TABLE: &[Row] = &[
    ("aws_*", &[("tags_all", Merges("tags"))]),
    ("aws_*", &[("ingress", AttributeAsBlocks), ("egress", AttributeAsBlocks), ("route", AttributeAsBlocks)]),
    ("aws_ssm_parameter", &[("value", PlainTextIf(is_not_secure_string))]),
    ("data.aws_ssm_parameter", &[("value", PlainTextIf(is_not_secure_string))]),
    ("data.aws_iam_policy_document", &[("json", Computed(policy_document::json)), ("json", Document)]),
    (
        "data.aws_iam_policy_document",
        &[("minified_json", Computed(policy_document::json)), ("minified_json", Document)],
    ),
];

fn is_not_secure_string(parameter: &Value) -> bool {
    parameter.field("type").as_str().is_some_and(|kind| &**kind != "SecureString")
}
