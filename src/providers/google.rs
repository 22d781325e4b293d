//! The Google Cloud provider.

use super::facts::Fact::*;
use super::facts::Row;

pub const TABLE: &[Row] = &[
    ("google_*", &[("effective_labels", Merges("labels")), ("terraform_labels", Merges("labels"))]),
    ("google_*", &[("effective_annotations", Merges("annotations")), ("secondary_ip_range", AttributeAsBlocks)]),
];
