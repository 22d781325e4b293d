//! The references that each kind of declaration makes, and where they stand.

use crate::config::references::{body_references, references};
use crate::config::{Argument, Dependencies, Reference, Repetition, Resource};
use crate::value::Location;

#[derive(Clone, Debug)]
pub struct Mention<'a> {
    pub reference: Reference,
    pub location: Option<&'a Location>,
}

/// Every reference in a resource's block, but for its `depends_on`.
pub fn in_resource(resource: &Resource) -> impl Iterator<Item = Mention<'_>> {
    let arguments = resource.body.arguments.values().flat_map(in_argument);
    let triggers = resource.lifecycle.iter().flat_map(|lifecycle| &lifecycle.replace_triggered_by);
    // The arguments come first because they know their lines; the body's list repeats them.
    let elsewhere = body_references(&resource.body).into_iter().chain(resource.other_references.iter().cloned());
    arguments
        .chain(in_repetition(resource.repetition.as_ref()))
        .chain(triggers.flat_map(in_argument))
        .chain(located(elsewhere, resource.location.as_ref()))
}

pub fn in_argument(argument: &Argument) -> impl Iterator<Item = Mention<'_>> {
    located(references(&argument.expr), argument.location.as_ref())
}

pub fn in_depends_on(depends_on: &Dependencies) -> impl Iterator<Item = Mention<'_>> {
    located(depends_on.references.iter().cloned(), depends_on.location.as_ref())
}

pub fn in_repetition(repetition: Option<&Repetition>) -> impl Iterator<Item = Mention<'_>> {
    repetition.into_iter().flat_map(|one| in_argument(one.argument()))
}

fn located(
    references: impl IntoIterator<Item = Reference>,
    location: Option<&Location>,
) -> impl Iterator<Item = Mention<'_>> {
    references.into_iter().map(move |reference| Mention { reference, location })
}
