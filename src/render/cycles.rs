//! The output of `cycles`.

use std::io::{self, Write};

use schemars::JsonSchema;
use serde::Serialize;

use super::escape::printable;
use super::json::{FORMAT_VERSION, json_line};
use crate::base::text::counted;
use crate::base::value::Location;
use crate::explain::cycles::{Cycle, CycleMember, Split};
use crate::input::config::graph::Item;
use crate::redact::sentence::Sentence;

const NOT_COVERED: &str = "Cycles that arise only from the order of destroys depend on the state, and are not covered.";

pub fn text(cycles: &[Cycle], out: &mut dyn Write) -> io::Result<()> {
    let mut line = |text: String| writeln!(out, "{}", printable(&text));
    for (index, cycle) in cycles.iter().enumerate() {
        line(format!("Cycle {} of {}:", index + 1, cycles.len()))?;
        for (member, next) in cycle.members.iter().zip(cycle.members.iter().cycle().skip(1)) {
            let place = member.location.as_ref().map(|location| format!(" ({location})")).unwrap_or_default();
            line(format!("  {} {} {}{place}", name(member), verb(member, next), name(next)))?;
        }
        if !cycle.others.is_empty() {
            line(format!(
                "  These are also in other cycles with {}.",
                Sentence::first_of(8, cycle.others.iter().map(Sentence::of_code))
            ))?;
        }
        line(String::new())?;
        verdict(cycle).into_iter().try_for_each(|sentence| line(format!("  {sentence}")))?;
        line(String::new())?;
    }
    let count = if cycles.is_empty() { "No cycles".into() } else { counted(cycles.len(), "cycle") };
    line(format!("{count} in the source. {NOT_COVERED}"))
}

/// The output of `tfplan-explain cycles --format json`.
#[derive(Serialize, JsonSchema)]
#[schemars(title = "The output of tfplan-explain cycles")]
pub struct JsonCycles<'a> {
    cycles: Vec<JsonCycle<'a>>,
    format_version: &'static str,
    notices: &'a [String],
}

#[derive(Serialize, JsonSchema)]
struct JsonCycle<'a> {
    /// True if the verdict in `real` is sure.
    certain: bool,
    /// One cycle, in order.
    members: Vec<JsonCycleMember<'a>>,
    /// The other values to split up.
    other_splits: Vec<JsonSplit<'a>>,
    /// The nodes of other cycles that overlap with it.
    others: Vec<String>,
    /// True if a value may depend on itself.
    real: bool,
    /// The value to split up.
    split: Option<JsonSplit<'a>>,
    text: String,
}

#[derive(Serialize, JsonSchema)]
struct JsonCycleMember<'a> {
    address: String,
    #[schemars(with = "Option<Location<String>>")]
    location: &'a Option<Location>,
}

#[derive(Serialize, JsonSchema)]
struct JsonSplit<'a> {
    address: String,
    /// The fields to move out of it.
    fields: &'a [String],
}

pub fn json<'a>(cycles: &'a [Cycle], notices: &[String], out: &mut dyn Write) -> io::Result<()> {
    let split = |split: &'a Split| JsonSplit { address: split.node.to_string(), fields: &split.fields };
    let member = |one: &'a CycleMember| JsonCycleMember { address: one.node.to_string(), location: &one.location };
    let cycle = |cycle: &'a Cycle| JsonCycle {
        members: cycle.members.iter().map(member).collect(),
        others: cycle.others.iter().map(ToString::to_string).collect(),
        real: cycle.splits.is_empty(),
        certain: cycle.certain,
        split: cycle.splits.first().map(split),
        other_splits: cycle.splits.iter().skip(1).map(split).collect(),
        text: verdict(cycle).join(" "),
    };
    json_line(&JsonCycles { format_version: FORMAT_VERSION, cycles: cycles.iter().map(cycle).collect(), notices }, out)
}

fn name(member: &CycleMember) -> String {
    match member.node.item {
        Item::Start => format!("the call of {}", member.node),
        Item::Whole => format!("all of {}", member.node),
        _ => member.node.to_string(),
    }
}

fn verb(member: &CycleMember, next: &CycleMember) -> &'static str {
    match (&member.node.item, &next.node.item) {
        _ if member.only_orders => "waits for",
        _ if member.location.is_some() => "refers to",
        (Item::Whole, _) => "includes",
        (_, Item::Provider(_)) => "is managed by",
        _ => "waits for",
    }
}

fn verdict(cycle: &Cycle) -> Vec<String> {
    if cycle.splits.is_empty() {
        let remedy = match cycle.members.iter().any(|member| member.only_orders) {
            true => "Remove one of these references, or narrow the depends_on or the condition that makes one wait.",
            false => "Remove one of these references, or move it into a resource of its own that comes after both.",
        };
        let verdict = match cycle.certain {
            true => "This cycle is real: even attribute by attribute, these depend on each other.",
            false => {
                "Cannot tell whether this cycle is real: it passes through a function, where attributes cannot be followed one by one."
            }
        };
        return vec![verdict.into(), remedy.into()];
    }
    let remedy = |Split { node, fields }: &Split| match (&node.item, &fields[..]) {
        (Item::Whole, _) => {
            format!("A reference to {node} as a whole waits for all that is in it. Name one instance and one output.")
        }
        (_, []) => {
            format!("Terraform treats {node} as a single value. Split it, so that each part is read on its own.")
        }
        (_, [field]) => {
            format!("Terraform treats {node} as a single value. Move {field} out of it, into a value of its own.")
        }
        _ => format!(
            "Terraform treats {node} as a single value. Move {} out of it, each into a value of its own.",
            fields.join(", ")
        ),
    };
    ["This cycle is not real: no value depends on itself.".into()]
        .into_iter()
        .chain(cycle.splits.iter().map(remedy))
        .collect()
}
