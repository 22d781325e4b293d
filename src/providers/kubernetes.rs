//! The Kubernetes and Helm providers.

use super::facts::Fact::*;
use super::facts::Row;

pub const TABLE: &[Row] =
    &[("kubernetes_manifest", &[("manifest", AnyType), ("object", AnyType)]), ("helm_release", &[("values", Ordered)])];
