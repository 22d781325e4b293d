//! Lowers templates. Their text is taken from the source again, because hcl-edit applies no `~`,
//! dedents heredocs by other rules than Terraform, and skips escapes inside a quoted directive.

use hcl_edit::Span;
use hcl_edit::template::{Directive, Element, Strip, Template};

use super::expression;
use crate::base::names;
use crate::base::value::normalised;
use crate::input::config::{Expr, For, TemplatePart};

#[derive(Clone, Copy, PartialEq)]
pub enum TemplateForm {
    Quoted,
    /// A template file, or a heredoc that starts with `<<`.
    Bare,
    /// A heredoc that starts with `<<-`.
    Indented,
}

/// Terraform strips and dedents piece by piece, so that a `~` reaches no further than one line.
enum TemplatePiece {
    /// At most one line of the source.
    Text(String),
    /// `${ }` or `%{ }`.
    Tag(Strip),
}

pub fn lower(template: &Template, form: TemplateForm, text: &str) -> Option<Expr> {
    if let (1, Some(Element::Interpolation(only))) = (template.len(), template.get(0)) {
        return expression::lower(&only.expr, text);
    }
    let mut pieces = Vec::new();
    flatten(template, form, text, &mut pieces)?;
    strip(&mut pieces);
    if form == TemplateForm::Indented {
        dedent(&mut pieces);
    }
    let between_tags = pieces.split(|piece| matches!(piece, TemplatePiece::Tag(_)));
    build(template, text, &mut between_tags.map(|run| run.iter().filter_map(TemplatePiece::text).collect()))
}

impl TemplatePiece {
    fn text(&self) -> Option<&str> {
        match self {
            TemplatePiece::Text(text) => Some(text),
            TemplatePiece::Tag(_) => None,
        }
    }
}

fn flatten(template: &Template, form: TemplateForm, text: &str, pieces: &mut Vec<TemplatePiece>) -> Option<()> {
    for element in template {
        match element {
            Element::Literal(literal) => {
                for line in text.get(literal.span()?)?.split_inclusive('\n') {
                    pieces.push(TemplatePiece::Text(unescape(line, form)?));
                }
            }
            Element::Interpolation(interpolation) => pieces.push(TemplatePiece::Tag(interpolation.strip)),
            Element::Directive(directive) => {
                let (first, second, end) = match &**directive {
                    Directive::If(it) => {
                        let otherwise = it.else_expr.as_ref().map(|branch| (branch.strip, &branch.template));
                        ((it.if_expr.strip, &it.if_expr.template), otherwise, it.endif_expr.strip)
                    }
                    Directive::For(it) => ((it.for_expr.strip, &it.for_expr.template), None, it.endfor_expr.strip),
                };
                for (tag, body) in [first].into_iter().chain(second) {
                    pieces.push(TemplatePiece::Tag(tag));
                    flatten(body, form, text, pieces)?;
                }
                pieces.push(TemplatePiece::Tag(end));
            }
        }
    }
    Some(())
}

fn unescape(source: &str, form: TemplateForm) -> Option<String> {
    if form == TemplateForm::Quoted && source.contains('\\') {
        return hcl_edit::parser::parse_expr(&format!("\"{source}\"")).ok()?.as_str().map(str::to_owned);
    }
    Some(source.replace("$${", "${").replace("%%{", "%{"))
}

fn strip(pieces: &mut [TemplatePiece]) {
    for second in 1..pieces.len() {
        match &mut pieces[second - 1..=second] {
            [TemplatePiece::Text(text), TemplatePiece::Tag(tag)] if tag.strip_start() => {
                *text = text.trim_end().to_owned()
            }
            [TemplatePiece::Tag(tag), TemplatePiece::Text(text)] if tag.strip_end() => {
                *text = text.trim_start().to_owned()
            }
            _ => {}
        }
    }
}

/// Removes the indent that all lines share. Blank lines neither count nor change.
fn dedent(pieces: &mut [TemplatePiece]) {
    let mut lines = Vec::new();
    let mut starts_line = true;
    for piece in pieces {
        let ends_line = piece.text().is_some_and(|text| text.ends_with('\n'));
        match piece {
            TemplatePiece::Tag(_) if starts_line => return,
            TemplatePiece::Text(text) if starts_line && !(ends_line && text.trim().is_empty()) => lines.push(text),
            _ => {}
        }
        starts_line = ends_line;
    }
    let indents = lines.iter().map(|line| line.chars().take_while(|c| c.is_whitespace()).count());
    let shared = indents.min().unwrap_or(0);
    for line in lines {
        *line = line.chars().skip(shared).collect();
    }
}

/// `runs` yields the finished text before each tag, and then the text after the last one.
fn build(template: &Template, text: &str, runs: &mut dyn Iterator<Item = String>) -> Option<Expr> {
    let mut parts = vec![TemplatePart::Text(names::shared(&normalised(&runs.next()?)))];
    for element in template {
        parts.push(match element {
            Element::Literal(_) => continue,
            Element::Interpolation(it) => TemplatePart::Interpolation(expression::lower(&it.expr, text)?),
            Element::Directive(it) => directive(it, text, runs)?,
        });
        parts.push(TemplatePart::Text(names::shared(&normalised(&runs.next()?))));
    }
    if let [TemplatePart::Text(only)] = &parts[..] {
        return Some(Expr::Literal((**only).into()));
    }
    parts.retain(|part| !matches!(part, TemplatePart::Text(text) if text.is_empty()));
    Some(Expr::Template(parts))
}

fn directive(directive: &Directive, text: &str, runs: &mut dyn Iterator<Item = String>) -> Option<TemplatePart> {
    Some(match directive {
        Directive::If(it) => TemplatePart::Interpolation(Expr::Conditional(Box::new([
            expression::lower(&it.if_expr.cond_expr, text)?,
            build(&it.if_expr.template, text, runs)?,
            match &it.else_expr {
                Some(branch) => build(&branch.template, text, runs)?,
                None => Expr::Literal("".into()),
            },
        ]))),
        Directive::For(it) => TemplatePart::Join(Expr::For(Box::new(For {
            key_name: it.for_expr.key_var.as_ref().map(|name| name.as_str().into()),
            value_name: it.for_expr.value_var.as_str().into(),
            collection: expression::lower(&it.for_expr.collection_expr, text)?,
            key: None,
            value: build(&it.for_expr.template, text, runs)?,
            condition: None,
            group: false,
        }))),
    })
}
