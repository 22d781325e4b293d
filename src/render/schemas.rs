//! The JSON Schema of each JSON output, derived from the types that are serialised for it.

use std::io::{self, Write};

use schemars::generate::SchemaSettings;

use super::annotations::CodeQualityIssue;
use super::applied::JsonApplied;
use super::comparison::JsonComparison;
use super::cycles::JsonCycles;
use super::json::{JsonBrief, JsonReport};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum JsonOutputKind {
    /// One line of --format json
    Report,
    /// One line of --summary --format json
    Summary,
    /// The output of compare --format json
    Compare,
    /// The output of applied --format json
    Applied,
    /// The output of cycles --format json
    Cycles,
    /// The output of --format codequality
    Codequality,
}

pub fn json_schema(output: JsonOutputKind, out: &mut dyn Write) -> io::Result<()> {
    let generator = SchemaSettings::draft2020_12().for_serialize().into_generator();
    let schema = match output {
        JsonOutputKind::Report => generator.into_root_schema_for::<JsonReport>(),
        JsonOutputKind::Summary => generator.into_root_schema_for::<JsonBrief>(),
        JsonOutputKind::Compare => generator.into_root_schema_for::<JsonComparison>(),
        JsonOutputKind::Applied => generator.into_root_schema_for::<JsonApplied>(),
        JsonOutputKind::Cycles => generator.into_root_schema_for::<JsonCycles>(),
        JsonOutputKind::Codequality => generator.into_root_schema_for::<Vec<CodeQualityIssue>>(),
    };
    writeln!(out, "{:#}", schema.as_value())
}
