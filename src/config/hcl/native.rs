//! Reads a `.tf` or `.tofu` file.

use hcl_edit::Span;
use hcl_edit::structure::{Body, Structure};

use super::{FaultKind, LabelledBlock, Lines, Rejection, Section, expression, prepare};
use crate::address::Str;
use crate::config::Argument;

pub fn parse(file: &Str, text: &str) -> Result<Section, Rejection> {
    let (body, text) = prepare::parse(text, false, hcl_edit::parser::parse_body)?;
    section(&body, &text, &Lines::new(file, &text))
}

fn section(body: &Body, text: &str, lines: &Lines) -> Result<Section, Rejection> {
    let mut lowered = Section::default();
    for structure in body {
        match structure {
            Structure::Attribute(attribute) => {
                let location = lines.locate(attribute.key.span().unwrap_or_default().start);
                let expr = expression::lower(&attribute.value, text).ok_or((FaultKind::TooComplex, location.line))?;
                lowered.arguments.insert(attribute.key.as_str().into(), Argument { expr, location: Some(location) });
            }
            Structure::Block(block) => lowered.blocks.push(LabelledBlock {
                name: block.ident.as_str().into(),
                labels: block.labels.iter().map(|label| label.as_str().into()).collect(),
                section: section(&block.body, text, lines)?,
                location: lines.locate(block.ident.span().unwrap_or_default().start),
            }),
        }
    }
    Ok(lowered)
}
