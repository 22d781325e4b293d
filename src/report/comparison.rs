//! What differs between two runs.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::alterations::{Alteration, alterations};
use super::model::Report;
use super::steps::{ApplyStep, StepName, steps};
use crate::base::compare::{Fingerprint, Verdict};
use crate::base::providers::conventions::IDENTITIES;
use crate::base::threads;
use crate::explain::effects::{EffectPart, ShortHashes};
use crate::input::plan::Owner;

/// One step that is not known to be the same in both.
pub struct Difference<'a> {
    pub name: StepName,
    pub kind: DifferenceKind,
    /// In the old run and in the new one.
    pub actions: [Option<String>; 2],
    /// All that differs is secret, or all that could not be compared is.
    pub is_secret: bool,
    /// Empty where only digests were compared.
    pub values: Vec<ValueDifference<'a>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum DifferenceKind {
    Added,
    Altered,
    Dropped,
    /// Nothing differs that could be compared, and something could not.
    CannotTell,
}

pub struct ValueDifference<'a> {
    pub path: String,
    /// None where that run leaves the value alone, and for what is no value of the plan.
    pub sides: [Option<Alteration<'a>>; 2],
    /// What kind of thing differs, such as a formula or a provisioner, where the two sides look the same.
    pub unshown: Option<EffectPart>,
    pub is_secret: bool,
    /// It could not be compared.
    pub is_open: bool,
}

pub fn compare<'a>(old: &'a [Report], new: &'a [Report]) -> Vec<Difference<'a>> {
    let is_named = old.len() > 1 || new.len() > 1 || old.iter().chain(new).all(|report| report.is_named);
    let length = new.iter().map(|report| report.changes.len()).sum();
    let (olds, mut news) = threads::both_if_long(length, || steps(old, is_named), || steps(new, is_named));
    let mut pairs = Vec::from_iter(olds.into_iter().map(|(name, old)| ([Some(old), news.remove(&name)], name)));
    pairs.extend(news.into_iter().map(|(name, new)| ([None, Some(new)], name)));
    pairs.sort_by(|(_, one), (_, other)| one.cmp(other));
    let of_part =
        |part: Range<usize>| pairs[part].iter().filter_map(|(sides, name)| difference(sides, name.clone())).collect();
    let mut all: Vec<Difference> = threads::joined(threads::in_parts(pairs.len(), of_part));
    all.sort_by_key(|difference| difference.kind);
    all
}

fn difference<'a>(sides: &[Option<ApplyStep<'a>>; 2], name: StepName) -> Option<Difference<'a>> {
    let actions = sides.each_ref().map(|step| Some(step.as_ref()?.action.clone()));
    let [Some(old), Some(new)] = sides else { return Some(Difference::new(name, actions, false)) };
    if old.whole.compare(&new.whole) == Verdict::Same {
        return None;
    }
    let unequal = unequal_parts(old, new);
    let differs = match old.owner {
        Some(_) => unequal.iter().any(|part| !part.is_open),
        None => old.whole.hash != new.whole.hash,
    };
    let is_secret = differs && old.whole.hash.public == new.whole.hash.public;
    let mut difference = Difference { values: values(old, new, unequal), ..Difference::new(name, actions, is_secret) };
    if !differs {
        difference.kind = DifferenceKind::CannotTell;
    }
    Some(difference)
}

/// A part of an effect that is not known to be the same in both plans.
struct UnequalPart {
    aspect: EffectPart,
    is_open: bool,
    is_secret: bool,
}

fn unequal_parts(old: &ApplyStep, new: &ApplyStep) -> Vec<UnequalPart> {
    let mut both: BTreeMap<&EffectPart, [Option<Fingerprint<ShortHashes>>; 2]> = BTreeMap::new();
    for (side, step) in [old, new].into_iter().enumerate() {
        step.parts.iter().for_each(|(aspect, it)| both.entry(aspect).or_default()[side] = Some(*it));
    }
    let unequal = |(aspect, sides): (&EffectPart, [Option<Fingerprint<ShortHashes>>; 2])| {
        let (verdict, is_secret) = match sides {
            [Some(old), Some(new)] => (old.compare(&new), old.hash.public == new.hash.public),
            _ if sides.iter().flatten().any(|side| side.is_blind) => (Verdict::Open, false),
            _ => (Verdict::Different, false),
        };
        let is_open = verdict == Verdict::Open;
        (verdict != Verdict::Same).then(|| UnequalPart {
            aspect: aspect.clone(),
            is_open,
            is_secret: is_secret && !is_open,
        })
    };
    both.into_iter().filter_map(unequal).collect()
}

/// The values in which two steps differ. A difference that no value shows, as in a provisioner, gets an entry of its own.
fn values<'a>(old: &ApplyStep<'a>, new: &ApplyStep<'a>, unequal: Vec<UnequalPart>) -> Vec<ValueDifference<'a>> {
    let differs = unequal.iter().any(|part| !part.is_open);
    let [mut olds, mut news] = [old, new]
        .map(|step| step.owner.filter(|_| differs).map(|it| alterations(step.report, it)).unwrap_or_default());
    let is_output = matches!(new.owner, Some(Owner::Output(_)));
    let is_in = |aspect: &EffectPart, attribute: &str| match aspect {
        EffectPart::Values(name) | EffectPart::Formula(name) => is_output || **name == *attribute,
        EffectPart::Object => IDENTITIES.contains(&attribute),
        _ => false,
    };
    let mut is_shown = vec![false; unequal.len()];
    let mut all = Vec::new();
    for path in olds.keys().chain(news.keys()).cloned().collect::<BTreeSet<String>>() {
        let sides = [olds.remove(&path), news.remove(&path)];
        let is_secret = match &sides {
            [Some(old), Some(new)] if old.private == new.private => continue,
            [Some(old), Some(new)] => old.public == new.public,
            _ => false,
        };
        let attribute = sides.iter().flatten().next().map(|side| side.attribute.clone()).unwrap_or_default();
        let parts = unequal.iter().enumerate().filter(|(_, part)| !part.is_open && is_in(&part.aspect, &attribute));
        let parts: Vec<usize> = parts.map(|(at, _)| at).collect();
        if !parts.is_empty() {
            // A secret that differs does not show what else differs in it, as in a script that holds a password.
            parts.into_iter().for_each(|at| is_shown[at] |= !is_secret || unequal[at].is_secret);
            all.push(ValueDifference { path, sides, unshown: None, is_secret, is_open: false });
        }
    }
    for (UnequalPart { aspect, is_open, is_secret }, _) in unequal.into_iter().zip(is_shown).filter(|(_, it)| !it) {
        let path = match &aspect {
            EffectPart::Values(name) | EffectPart::Formula(name) => name.to_string(),
            // Another action explains this difference already.
            EffectPart::Object if old.action != new.action => continue,
            EffectPart::Object => "(object)".into(),
            EffectPart::Files => "(files)".into(),
            EffectPart::Provisioners => "(provisioners)".into(),
            EffectPart::Provider => "(provider)".into(),
        };
        all.push(ValueDifference { path, sides: [None, None], unshown: Some(aspect), is_secret, is_open });
    }
    all
}

impl Difference<'_> {
    pub fn new(name: StepName, actions: [Option<String>; 2], is_secret: bool) -> Self {
        let kind = match &actions {
            [None, Some(_)] => DifferenceKind::Added,
            [Some(_), None] => DifferenceKind::Dropped,
            _ => DifferenceKind::Altered,
        };
        Difference { name, kind, actions, is_secret, values: Vec::new() }
    }

    pub fn is_open(&self) -> bool {
        self.kind == DifferenceKind::CannotTell
    }
}
