//! Reads HCL's native syntax: a `.tf` or `.tofu` file, an expression or a template.

use hcl_edit::Span as _;
use hcl_edit::expr::Expression;
use hcl_edit::structure::{Body, Structure};

use super::{FaultKind, LabelledBlock, LineIndex, RawBody, Rejection, expression, prepare, template};
use crate::base::address::Str;
use crate::base::names;
use crate::input::config::{Argument, Expr, SourceSpan};

pub fn parse(file: &Str, text: &str) -> Result<RawBody, Rejection> {
    let (body, text) = prepare::parse(text, false, hcl_edit::parser::parse_body)?;
    section(&body, &text.as_str().into(), &LineIndex::new(file, &text))
}

fn section(body: &Body, text: &Str, lines: &LineIndex) -> Result<RawBody, Rejection> {
    let mut lowered = RawBody::default();
    for structure in body {
        match structure {
            Structure::Attribute(attribute) => {
                let location = lines.locate(attribute.key.span().unwrap_or_default().start);
                let expr = expression::lower(&attribute.value, text).ok_or((FaultKind::TooComplex, location.line))?;
                let span = Some(span(&attribute.value, text, lines)).filter(|span| span.last_line > location.line);
                let argument = Argument { expr, location: Some(location), span: span.map(Into::into) };
                lowered.arguments.insert(names::shared(&attribute.key), argument);
            }
            Structure::Block(block) => lowered.blocks.push(LabelledBlock {
                name: names::shared(&block.ident),
                labels: block.labels.iter().map(|label| names::shared(label.as_str())).collect(),
                section: section(&block.body, text, lines)?,
                location: lines.locate(block.ident.span().unwrap_or_default().start),
                last_line: lines.line(block.span().unwrap_or_default().end.saturating_sub(1)),
            }),
        }
    }
    Ok(lowered)
}

fn span(expression: &Expression, text: &Str, lines: &LineIndex) -> SourceSpan {
    let range = expression.span().unwrap_or_default();
    let (first_line, last_line) = (lines.line(range.start), lines.line(range.end.saturating_sub(1)));
    let part = |inner| span(inner, text, lines);
    let parts = match expression {
        _ if last_line <= first_line => Vec::new(),
        Expression::Parenthesis(inner) => return part(inner.inner()),
        Expression::Array(items) => items.iter().map(part).collect(),
        Expression::Object(object) => expression::entries(object).map(|(_, value)| part(value.expr())).collect(),
        Expression::FuncCall(call) => call.args.iter().map(part).collect(),
        _ => Vec::new(),
    };
    SourceSpan { first_line, last_line, text: Some((text.clone(), range)), parts }
}

/// One expression in native syntax.
pub fn parse_expression(text: &str) -> Option<Expr> {
    let (parsed, text) = prepare::parse(&format!("({text}\n)"), false, hcl_edit::parser::parse_expr).ok()?;
    expression::lower(&parsed, &text)
}

/// The text of a template file, or of a string in JSON syntax.
pub fn parse_template(text: &str) -> Option<Expr> {
    if !text.contains("${") && !text.contains("%{") {
        return Some(expression::string_literal(text));
    }
    let (parsed, text) = prepare::parse(text, true, hcl_edit::parser::parse_template).ok()?;
    template::lower(&parsed, template::TemplateForm::Bare, &text)
}
