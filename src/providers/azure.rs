//! The Azure providers.

use super::facts::Fact::*;
use super::facts::Row;

pub const TABLE: &[Row] = &[
    ("azurerm_*", &[("security_rule", AttributeAsBlocks), ("subnet", AttributeAsBlocks), ("route", AttributeAsBlocks)]),
    ("azapi_*", &[("body", AnyType), ("output", AnyType)]),
];
