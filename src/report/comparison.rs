//! What differs between two runs.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::model::Report;
use super::steps::{Alteration, Name, Step, steps, unseen_variables};

/// One step that is not the same in both.
pub struct Difference<'a> {
    pub name: Name,
    pub kind: DifferenceKind,
    /// In the old run and in the new one.
    pub actions: [Option<String>; 2],
    /// Only secrets tell the two apart.
    pub is_secret: bool,
    /// Empty where only digests were compared.
    pub values: Vec<ValueDifference<'a>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DifferenceKind {
    Added,
    Altered,
    Dropped,
}

pub struct ValueDifference<'a> {
    pub path: String,
    /// None where that run leaves the value alone.
    pub sides: [Option<Alteration<'a>>; 2],
}

pub fn compare<'a>(old: &'a [Report], new: &'a [Report]) -> Vec<Difference<'a>> {
    let is_named = old.len() > 1 || new.len() > 1;
    let [mut olds, mut news] = [old, new].map(|reports| steps(reports, is_named));
    let names: BTreeSet<Name> = olds.keys().chain(news.keys()).cloned().collect();
    let mut all: Vec<_> =
        names.into_iter().filter_map(|name| difference([olds.remove(&name), news.remove(&name)], name)).collect();
    let [olds, news] = [old, new].map(|reports| unseen_variables(reports, is_named));
    let unseen = news.into_iter().filter(|(name, token)| olds.get(name).is_some_and(|old| old != token));
    // Where a stack differs anyway, a variable is most likely the reason for that.
    let differing: BTreeSet<String> = all.iter().map(|difference| difference.name.0.clone()).collect();
    all.extend(unseen.filter(|(name, _)| !differing.contains(&name.0)).map(|(name, _)| Difference::of_variable(name)));
    all.sort_by_key(|difference| difference.kind);
    all
}

fn difference<'a>(sides: [Option<Step<'a>>; 2], name: Name) -> Option<Difference<'a>> {
    let actions = sides.each_ref().map(|step| Some(step.as_ref()?.action.clone()));
    let [Some(mut old), Some(mut new)] = sides else { return Some(Difference::new(name, actions, false)) };
    let is_secret = old.text(false) == new.text(false);
    let paths: BTreeSet<String> = old.values.keys().chain(new.values.keys()).cloned().collect();
    let values = paths
        .into_iter()
        .map(|path| ValueDifference { sides: [old.values.remove(&path), new.values.remove(&path)], path });
    let values: Vec<_> =
        values.filter(|it| !matches!(&it.sides, [Some(a), Some(b)] if a.private == b.private)).collect();
    (actions[0] != actions[1] || !values.is_empty())
        .then(|| Difference { values, ..Difference::new(name, actions, is_secret) })
}

impl Difference<'_> {
    pub fn new(name: Name, actions: [Option<String>; 2], is_secret: bool) -> Self {
        let kind = match &actions {
            [None, Some(_)] => DifferenceKind::Added,
            [Some(_), None] => DifferenceKind::Dropped,
            _ => DifferenceKind::Altered,
        };
        Difference { name, kind, actions, is_secret, values: Vec::new() }
    }

    /// A variable has no action, and its value is never shown.
    pub fn of_variable(name: Name) -> Self {
        Difference::new(name, [None, None], true)
    }
}

impl ValueDifference<'_> {
    pub fn is_secret(&self) -> bool {
        matches!(&self.sides, [Some(old), Some(new)] if old.public == new.public)
    }
}
