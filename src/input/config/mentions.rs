//! The references that each kind of declaration makes, and where they stand.

use crate::base::address::Traversal;
use crate::base::value::Location;
use crate::input::config::references::references;
use crate::input::config::{Argument, Body, Dependencies, Expr, Reference, Repetition, Resource, SourceSpan};

#[derive(Clone, Debug)]
pub struct Mention<'a> {
    pub reference: Reference,
    pub location: Option<&'a Location>,
    /// The argument whose value it goes into. None where it only orders things.
    pub argument: Option<&'a Argument>,
}

/// Every reference in a resource's block, but for its `depends_on`.
pub fn in_resource(resource: &Resource) -> impl Iterator<Item = Mention<'_>> {
    let triggers = resource.lifecycle.iter().flat_map(|lifecycle| &lifecycle.replace_triggered_by);
    let triggers = triggers.flat_map(|trigger| located(references(&trigger.expr), trigger.location.as_ref()));
    in_body(&resource.body, resource.location.as_ref())
        .into_iter()
        .chain(in_repetition(resource.repetition.as_ref()))
        .chain(triggers)
        .chain(located(resource.other_references.iter().cloned(), resource.location.as_ref()))
}

/// `location` is that of the block, for where an argument has none.
pub fn in_body<'a>(body: &'a Body, location: Option<&'a Location>) -> Vec<Mention<'a>> {
    let mut mentions: Vec<Mention> = body.arguments.values().flat_map(in_argument).collect();
    for block in &body.blocks {
        let location = block.location.as_ref().or(location);
        mentions.extend(block.dynamic.iter().flat_map(|dynamic| located(references(&dynamic.for_each), location)));
        let is_free = |mention: &Mention| {
            block.dynamic.as_ref().is_none_or(|it| mention.reference[0].as_key() != Some(&it.iterator))
        };
        mentions.extend(in_body(&block.body, location).into_iter().filter(is_free));
    }
    mentions
}

impl Mention<'_> {
    /// Its own line, as far as an argument of several lines shows it.
    pub fn exact_location(&self) -> Option<Location> {
        let line = self.argument.and_then(|argument| {
            let start = (&argument.expr, &**argument.span.as_ref()?);
            let holds_it = |(part, _): &(&Expr, &SourceSpan)| references(part).contains(&self.reference);
            let parts =
                std::iter::successors(Some(start), |(expr, span)| span.parts_of(expr).into_iter().find(holds_it));
            let (_, span) = parts.last()?;
            // Within a condition, a `for` or a heredoc, the text must tell.
            let name = Traversal(&self.reference[..self.reference.len().min(2)]).to_string();
            let text = span.text.as_ref().and_then(|(text, range)| text.get(range.clone())).unwrap_or_default();
            let before = text.split_once(name.trim_start_matches('.')).map_or("", |(before, _)| before);
            Some(span.first_line + before.matches('\n').count())
        });
        self.location.map(|location| Location { line: line.unwrap_or(location.line), ..location.clone() })
    }
}

pub fn in_argument(argument: &Argument) -> impl Iterator<Item = Mention<'_>> {
    let mentions = located(references(&argument.expr), argument.location.as_ref());
    mentions.map(|mention| Mention { argument: Some(argument), ..mention })
}

pub fn in_depends_on(depends_on: &Dependencies) -> impl Iterator<Item = Mention<'_>> {
    located(depends_on.references.iter().cloned(), depends_on.location.as_ref())
}

pub fn in_repetition(repetition: Option<&Repetition>) -> impl Iterator<Item = Mention<'_>> {
    repetition.into_iter().flat_map(|one| in_argument(one.argument()))
}

pub fn located(
    references: impl IntoIterator<Item = Reference>,
    location: Option<&Location>,
) -> impl Iterator<Item = Mention<'_>> {
    references.into_iter().map(move |reference| Mention { reference, location, argument: None })
}
