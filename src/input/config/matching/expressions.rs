//! Whether an expression in the source can be the one that a plan recorded.

use std::collections::BTreeSet;

use crate::base::address::Step;
use crate::base::value::Value;
use crate::input::config::from_plan::holds_template;
use crate::input::config::references::{body_references, constant, references};
use crate::input::config::{Argument, Block, Body, Expr, Reference};

/// How much of the configuration the plan's version records.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Era {
    /// Up to 1.0.0, references have no attribute names.
    Subjects,
    /// Before 1.1, attributes that are written as blocks are left out.
    Attributes,
    Current,
}

impl Era {
    pub fn of(version: Option<&str>) -> Era {
        match version.unwrap_or_default().split(['.', '-']).collect::<Vec<_>>()[..] {
            ["0", ..] | ["1", "0", "0", ..] => Era::Subjects,
            ["1", "0", ..] => Era::Attributes,
            _ => Era::Current,
        }
    }
}

/// The better of the two expressions, or None if they disagree.
pub fn agreed<'a>(planned: &'a Expr, source: &'a Argument, era: Era) -> Option<&'a Expr> {
    let is_json = source.location.as_ref().is_some_and(|at| at.file.ends_with(".json"));
    let source = &source.expr;
    if !same_references(&references(planned), &references(source), era) {
        return None;
    }
    match (planned, constant(source)) {
        (Expr::Literal(value), Some(written)) if value.same(&written) => Some(source),
        (Expr::Literal(value), Some(written)) => resembles(value, &written).then_some(planned),
        // A call is never recorded as a constant. Any other computation is, and the plan has its result.
        (Expr::Literal(_), None) => (!matches!(source, Expr::Call(_))).then_some(planned),
        // Only a constant that looks like a template is left opaque, as `"${1}"` is in JSON syntax.
        (_, Some(written)) => (is_json || holds_template(&written)).then_some(source),
        (_, None) => Some(source),
    }
}

/// Whether `blocks` can be what the plan records as one expression, as it does for an attribute
/// that is written in block syntax, and for an empty block.
pub fn agree_collapsed(planned: &Expr, blocks: &[&Block], era: Era) -> bool {
    let mut expected = references(planned);
    let mut written: Vec<Reference> = blocks.iter().flat_map(|block| static_references(block)).collect();
    expected.sort();
    written.sort();
    let Expr::Literal(value) = planned else { return same_references(&expected, &written, era) };
    // The provider's schema has converted the constant, and has sorted it if it is a set.
    let recorded: BTreeSet<_> =
        value.items().iter().flat_map(Value::entries).filter_map(|(name, value)| Some((name, text(value)?))).collect();
    let mut arguments = blocks.iter().flat_map(|block| &block.body.arguments);
    written.is_empty()
        && arguments.all(|(name, argument)| match constant(&argument.expr).as_ref().and_then(text) {
            Some(text) => recorded.contains(&(name, text)),
            None => true,
        })
}

fn static_references(block: &Block) -> Vec<Reference> {
    fn without_dynamic(body: &mut Body) {
        body.blocks.retain(|block| block.dynamic.is_none());
        body.blocks.iter_mut().for_each(|block| without_dynamic(&mut block.body));
    }
    let mut body = block.body.clone();
    without_dynamic(&mut body);
    body_references(&body)
}

fn same_references(planned: &[Reference], source: &[Reference], era: Era) -> bool {
    if era == Era::Subjects {
        return subjects(planned) == subjects(source);
    }
    planned == source
}

/// The objects that the references name, without keys or attributes.
pub fn subjects(references: &[Reference]) -> BTreeSet<&[Step]> {
    let length = |reference: &Reference| match reference[0].as_key().map(|root| &**root) {
        Some("self") => 1,
        Some("data" | "ephemeral") => 3,
        _ => 2,
    };
    references.iter().map(|reference| &reference[..length(reference).min(reference.len())]).collect()
}

/// Equal but for the line ends that Git changes, and the digits that Terraform drops.
fn resembles(planned: &Value, written: &Value) -> bool {
    match (planned, written) {
        (Value::String(a), Value::String(b)) => a.replace('\r', "") == b.replace('\r', ""),
        (Value::Number(_), Value::Number(_)) => text(planned) == text(written),
        (Value::Sequence(a), Value::Sequence(b)) => {
            a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| resembles(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| a.0 == b.0 && resembles(&a.1, &b.1))
        }
        _ => planned.same(written),
    }
}

/// A scalar as text, so that `80`, `80.0` and `"80"` are alike.
fn text(scalar: &Value) -> Option<String> {
    let text = match scalar {
        Value::Bool(flag) => flag.to_string(),
        Value::Number(number) => number.to_string(),
        Value::String(text) => text.replace('\r', ""),
        _ => return None,
    };
    Some(text.parse::<f64>().map_or(text, |number| number.to_string()))
}
