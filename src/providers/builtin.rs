//! Terraform's own provider, and the utility providers.

use super::facts::Fact::*;
use super::facts::Row;

pub const TABLE: &[Row] = &[
    ("terraform_data", &[("input", AnyType), ("output", AnyType), ("triggers_replace", AnyType)]),
    ("terraform_data", &[("output", Copies("input")), ("id", Generated)]),
    ("data.terraform_remote_state", &[("config", AnyType), ("defaults", AnyType), ("outputs", AnyType)]),
    ("data.null_data_source", &[("outputs", Copies("inputs"))]),
    ("random_*", &[("*", Picked)]),
    ("time_*", &[("*", Picked)]),
    ("tls_*", &[("*", Picked)]),
];
