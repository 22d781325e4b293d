//! The kinds of entry that the page counts, marks and filters by.

use std::collections::BTreeMap;

use maud::{Markup, html};

use crate::input::plan::Action;
use crate::report::{Change, Summary};

/// The most alarming first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Category {
    Destroy,
    Replace,
    Unrecognized,
    Forget,
    Update,
    Create,
    Read,
    Import,
    Move,
    Invoke,
    Deferred,
    Outputs,
    Drift,
}

impl Category {
    pub fn of(change: &Change) -> Category {
        match change.action {
            Action::Create => Category::Create,
            Action::Read => Category::Read,
            Action::Update => Category::Update,
            Action::Delete => Category::Destroy,
            Action::Forget => Category::Forget,
            Action::NoOp | Action::Open if change.import.is_some() => Category::Import,
            Action::NoOp | Action::Open => Category::Move,
            Action::Other(_) => Category::Unrecognized,
            Action::DeleteThenCreate
            | Action::CreateThenDelete
            | Action::CreateThenForget
            | Action::ForgetThenCreate => Category::Replace,
        }
    }

    /// Its own category first. A change may import or move as well.
    pub fn all_of(change: &Change) -> Vec<Category> {
        let own = Category::of(change);
        let others = [(Category::Import, change.import.is_some()), (Category::Move, change.previous_address.is_some())];
        let others = others.into_iter().filter(|(other, applies)| *applies && *other != own).map(|(other, _)| other);
        std::iter::once(own).chain(others).collect()
    }

    /// The categories of a plan's changes, each with its count.
    pub fn counts(summary: &Summary) -> impl Iterator<Item = (Category, usize)> {
        let counts = [
            (Category::Destroy, summary.actions.destroys),
            (Category::Replace, summary.actions.replacements),
            (Category::Unrecognized, summary.actions.unrecognized),
            (Category::Forget, summary.actions.forgets),
            (Category::Update, summary.actions.updates),
            (Category::Create, summary.actions.creates),
            (Category::Read, summary.actions.reads),
            (Category::Import, summary.imports),
            (Category::Move, summary.moves),
        ];
        counts.into_iter().filter(|(_, count)| *count > 0)
    }

    /// Its name on the page, which is also its class.
    pub fn name(self) -> &'static str {
        self.name_and_symbol().0
    }

    pub fn symbol(self) -> &'static str {
        self.name_and_symbol().1
    }

    fn name_and_symbol(self) -> (&'static str, &'static str) {
        match self {
            Category::Destroy => ("destroy", "-"),
            Category::Replace => ("replace", "-/+"),
            Category::Unrecognized => ("unrecognized", "?"),
            Category::Forget => ("forget", "."),
            Category::Update => ("update", "~"),
            Category::Create => ("create", "+"),
            Category::Read => ("read", "<="),
            Category::Import => ("import", "↓"),
            Category::Move => ("move", "→"),
            Category::Invoke => ("invoke", "!"),
            Category::Deferred => ("deferred", "…"),
            Category::Outputs => ("outputs", "="),
            Category::Drift => ("drift", "≠"),
        }
    }

    pub fn badge(self) -> Markup {
        html! { span class={ "badge " (self.name()) } { (self.name()) } }
    }
}

pub fn tally(categories: impl IntoIterator<Item = Category>) -> BTreeMap<Category, usize> {
    let mut counts = BTreeMap::new();
    categories.into_iter().for_each(|category| *counts.entry(category).or_default() += 1);
    counts
}
