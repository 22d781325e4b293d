//! The entries for what stands in the way of a plan: unknown values that block it, and inputs that are stale.

use schemars::JsonSchema;
use serde::Serialize;

use super::unknowns::JsonSource;
use crate::base::value::Location;
use crate::explain::blocked::{BlockKind, Blocked, Loss};
use crate::explain::stacks::StaleInput;
use crate::redact::sentence::Sentence;
use crate::redact::{Label, Path};
use crate::report::{Report, words};

#[derive(Serialize, JsonSchema)]
pub struct JsonBlocked<'a> {
    address: &'a Label,
    block: BlockKind,
    argument: &'a Label,
    location: &'a Option<Location<Label>>,
    /// False without the planned source.
    certain: bool,
    sources: Vec<JsonSource<'a>>,
    functions: &'a [&'static str],
    lost_by: &'a Option<Loss>,
    /// The resources that wait for this argument.
    missing: &'a [Label],
    /// The `-target` arguments that make it known.
    apply_first: &'a [Label],
    text: Sentence,
}

impl<'a> JsonBlocked<'a> {
    pub fn new(report: &Report, blocked: &'a Blocked) -> Self {
        JsonBlocked {
            address: &blocked.address,
            block: blocked.block,
            argument: &blocked.argument,
            location: &blocked.location,
            certain: blocked.certain,
            sources: blocked.sources.iter().map(JsonSource::new).collect(),
            functions: &blocked.functions,
            lost_by: &blocked.loss,
            missing: &blocked.missing,
            apply_first: &blocked.apply_first,
            text: words::explanation(report, blocked).headline,
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct JsonStaleInput<'a> {
    #[serde(flatten)]
    input: &'a StaleInput,
    /// The values that are made from a mock.
    values: Vec<JsonAttribute<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct JsonAttribute<'a> {
    address: String,
    path: &'a Path,
}

impl<'a> JsonStaleInput<'a> {
    pub fn new(report: &Report, input: &'a StaleInput) -> Self {
        let values =
            input.places.iter().map(|(owner, path)| JsonAttribute { address: report.address(*owner).into(), path });
        JsonStaleInput { input, values: values.collect() }
    }
}
