//! What applying each change would do, as fingerprints that can be compared between two plans.
//!
//! Take `input = upper(terraform_data.a.output)` in a new resource. Its effect has a part for which object it is, one
//! for each known value, one for the formula of `input`, and one each for its provider's settings and its provisioners.
//! Two plans do the same if all their effects are the same.
//!
//! The comment's digests are made of these, so what goes into them is a stored format (`docs/stored-formats.md`). It
//! rests on the plan and the source alone, and not on previews, forecasts or the tables of providers.
//!
//! This file puts the parts together. `unplanned.rs` finds the formulas, `files.rs` the files, and `settings.rs` the
//! provider's settings and the provisioners. `stable_evaluation.rs` and `hashing.rs` keep them the same in every release.

mod files;
mod hashing;
mod settings;
mod stable_evaluation;
#[cfg(test)]
mod tests;
mod unplanned;

use std::collections::BTreeMap;

use foldhash::HashMap;

pub use files::DiskTrust;
pub use hashing::{Hashes, ShortHashes};

use crate::base::address::{Mode, Step, Str};
use crate::base::compare::{Fingerprint, Formulas, PartAction, ValuesAt, differing_parts};
use crate::base::providers::conventions::IDENTITIES;
use crate::base::threads;
use crate::base::value::{Gap, Value, digest};
use crate::eval::{Context, Evaluator, Written};
use crate::explain::trace;
use crate::input::config::planned_providers;
use crate::input::plan::{Action, Importing, Owner, Plan, ResourceChange};
use crate::redact::{Label, Secrets};
use files::PlannedFiles;
use hashing::BetweenPlans;
use settings::SettingsReader;
use stable_evaluation::StableEvaluation;

/// All that counts of one change, output or provider action.
#[derive(Debug)]
pub struct Effect {
    pub parts: Vec<(EffectPart, Fingerprint<ShortHashes>)>,
    pub whole: Fingerprint<Hashes>,
}

/// A part of an effect. Those that hold a name are of that attribute, and an output has one with an empty name.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum EffectPart {
    /// Its address, its action, and the `id` of the object that it acts on.
    Object,
    /// The known values that it sets, and those that they replace.
    Values(Label),
    /// What the configuration writes where the plan shows no value: an unknown one, or a write-only argument.
    Formula(Label),
    /// The content of the files that it names, which a provider or a provisioner reads during the apply.
    Files,
    Provisioners,
    Provider,
}

#[derive(Debug, Default)]
pub struct Effects {
    pub by_owner: BTreeMap<Owner, Effect>,
    /// None for the default workspace, and without the binary plan.
    pub workspace: Option<(Label, Fingerprint<Hashes>)>,
}

/// How much of each effect is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coverage {
    Whole,
    /// Only what the diff does not show, and not the provider's settings. This tells stacks that are alike.
    Computation,
}

/// `context` must hold no source but that which was planned.
pub fn find(context: Context, disk: DiskTrust, secrets: &Secrets, coverage: Coverage) -> Effects {
    let plan = context.inventory.plan;
    let files = PlannedFiles::new(context.files, disk, plan);
    let context = Context { files: Some(&files), ..context };
    let providers = planned_providers(&plan.configuration);
    let evaluations = [false, true].map(|is_for_settings| StableEvaluation { disk, is_for_settings });
    let changes = plan.changes().filter(|(_, it)| {
        it.action != Action::NoOp
            || it.importing.is_some()
            || it.previous_address.as_ref().is_some_and(|old| *old != it.address)
    });
    let drift = if plan.is_refresh_only() { 0..plan.drift.len() } else { 0..0 };
    let owners: Vec<Owner> = (changes.map(|(id, _)| Owner::Change(id)))
        .chain((0..plan.deferred.len()).map(Owner::Deferred))
        .chain(drift.map(Owner::Drift))
        .chain((0..plan.outputs.len()).filter(|at| plan.outputs[*at].action != Action::NoOp).map(Owner::Output))
        .chain((0..plan.invocations.len()).map(Owner::Invocation))
        .collect();
    let of_part = |part: std::ops::Range<usize>| {
        let mut builder = EffectBuilder {
            plan,
            secrets,
            coverage,
            files: &files,
            evaluator: Evaluator::supposing(context, &evaluations[0]),
            settings: SettingsReader::new(&providers, Evaluator::supposing(context, &evaluations[1])),
            formulas: Formulas::new(BetweenPlans::new(plan, secrets)),
            new_values: HashMap::default(),
        };
        Vec::from_iter(owners[part].iter().map(|owner| (*owner, builder.effect(*owner))))
    };
    let workspace = plan.options.as_ref().and_then(|options| options.workspace.as_ref());
    let named =
        |name: &Str| (secrets.label(name), Formulas::new(BetweenPlans::new(plan, secrets)).text("workspace", name));
    Effects {
        by_owner: threads::joined(threads::in_parts(owners.len(), of_part)).into_iter().collect(),
        workspace: workspace.filter(|name| &***name != "default").map(named),
    }
}

struct EffectBuilder<'a> {
    plan: &'a Plan,
    secrets: &'a Secrets,
    coverage: Coverage,
    files: &'a PlannedFiles<'a>,
    evaluator: Evaluator<'a>,
    settings: SettingsReader<'a>,
    formulas: Formulas<BetweenPlans<'a>>,
    /// The part for an attribute that a new object gets, by its name and the hash of its value. Most have the same
    /// value in many objects. Only a value with no hole and no secret is kept.
    new_values: HashMap<(Str, u64), (Value, HashedPart)>,
}

type HashedPart = (EffectPart, Fingerprint<Hashes>);

impl EffectBuilder<'_> {
    fn effect(&mut self, owner: Owner) -> Effect {
        let change = self.plan.resource(owner);
        let mut parts = Vec::new();
        if self.coverage == Coverage::Whole {
            parts.extend(self.part(EffectPart::Object, &self.object(owner)));
        }
        if !change.is_some_and(|change| change.action.removes()) {
            self.add_attributes(owner, &mut parts);
        }
        if let Some(change) = change
            && !matches!(owner, Owner::Drift(_))
        {
            let provisioners = settings::provisioners(&mut self.evaluator, change);
            parts.extend(self.part(EffectPart::Files, &self.files.named_by(change, &provisioners)));
            parts.extend(self.part(EffectPart::Provisioners, &provisioners));
            if self.coverage == Coverage::Whole {
                let settings = self.settings.of(change);
                parts.extend(self.part(EffectPart::Provider, &settings));
            }
        }
        let whole = self.formulas.node("effect", "", parts.iter().map(|(_, fingerprint)| *fingerprint));
        let shorten =
            |(part, own): &HashedPart| (part.clone(), Fingerprint { hash: own.hash.short(), is_blind: own.is_blind });
        Effect { parts: parts.iter().map(shorten).collect(), whole }
    }

    /// None if `value` is null.
    fn part(&mut self, part: EffectPart, value: &Value) -> Option<HashedPart> {
        let own = (!value.is_null()).then(|| self.formulas.of(value))?;
        Some(self.tagged(part, own))
    }

    fn tagged(&mut self, part: EffectPart, own: Fingerprint<Hashes>) -> HashedPart {
        // If a part cannot be read in full, what is read of it may differ between two plans that do the same.
        let own =
            if own.is_blind { Fingerprint { is_blind: true, ..self.formulas.node("unread", "", []) } } else { own };
        let fingerprint = self.formulas.node(part.tag(), "", [own]);
        (part, fingerprint)
    }

    /// The known values of one attribute. None if it has none that count.
    fn values(&mut self, name: &Str, [old, new]: [&Value; 2], is_new: bool) -> Option<HashedPart> {
        if old.is_null() && new.is_null() {
            return None;
        }
        let may_recur = is_new && old.is_null() && !new.has_hole() && !new.has_secret();
        let key = may_recur.then(|| (name.clone(), digest::hash(new)));
        if let Some((_, part)) = key.as_ref().and_then(|key| self.new_values.get(key)).filter(|it| it.0.same(new)) {
            return Some(part.clone());
        }
        // A new object gets every value, also one that the old object had.
        let sides = [is_new.then(|| new.clone()), altered(old, new)].map(Option::unwrap_or_default);
        if sides.iter().all(Value::is_null) {
            return None;
        }
        let sides = sides.map(|side| self.formulas.of_entries([(name, &side)]));
        let both = self.formulas.node("list", "", sides);
        let part = self.tagged(EffectPart::Values(self.secrets.address(name)), both);
        self.new_values.extend(key.map(|key| (key, (new.clone(), part.clone()))));
        Some(part)
    }

    fn object(&self, owner: Owner) -> Value {
        let text = |text: &Option<Str>| text.clone().map(Value::String).unwrap_or_default();
        let (kind, change) = match owner {
            Owner::Output(at) => {
                let output = &self.plan.outputs[at];
                return Value::tuple(["output", &output.name, output.action.steps()].map(Value::from));
            }
            Owner::Invocation(at) => {
                let invocation = &self.plan.invocations[at];
                let (by, event) = invocation.trigger.clone().unzip();
                let address = Value::String(invocation.address.clone());
                return Value::tuple(["action".into(), address, text(&by), text(&event), text(&invocation.deferred)]);
            }
            Owner::Change(id) => ("change", self.plan.change(id)),
            Owner::Deferred(at) => ("deferred", &self.plan.deferred[at].change),
            Owner::Drift(at) => ("drift", &self.plan.drift[at]),
        };
        let import = change.importing.as_ref().map(|importing| match importing {
            // Some objects are imported by their secret.
            Importing::Id(id) if holds_marked(&change.before, id) => id.clone().marked(change.before.deep_mark()),
            Importing::Id(id) => id.clone(),
            Importing::Other => change.before.clone(),
        });
        Value::tuple([
            kind.into(),
            Value::String(change.address.clone()),
            change.action.steps().into(),
            text(&change.deposed),
            text(&change.previous_address.clone().filter(|old| *old != change.address)),
            import.unwrap_or_default(),
            identity(change),
        ])
    }

    /// The known values and the formula of each attribute. Each is hashed as an object with that one key, since the name
    /// of an attribute can tell that it is a secret.
    fn add_attributes(&mut self, owner: Owner, parts: &mut Vec<HashedPart>) {
        let (before, after) = self.plan.sides(owner);
        let change = self.plan.resource(owner);
        let written = match owner {
            Owner::Drift(_) => None,
            _ => trace::write(&mut self.evaluator, self.plan, owner, &|_| true),
        };
        let as_object = |value: &Value| match owner {
            Owner::Output(_) => Value::object([(Str::default(), value.clone())]),
            _ => value.clone(),
        };
        let (before, after) = (as_object(before), as_object(after));
        let is_complete = !matches!(written, Some(Written::Body { complete: false, .. }));
        let arguments = written.as_ref().map(|written| as_object(&written.value()));
        let is_new = change.is_some_and(|change| change.action.creates());
        let takes_write_only = change.is_some_and(|it| it.instance.resource.mode == Mode::Managed);
        let ignored =
            match change.and_then(|it| self.evaluator.context().root.resource(&it.instance)?.lifecycle.as_ref()) {
                Some(lifecycle) if !is_new => &lifecycle.ignore_changes[..],
                _ => &[],
            };

        let gone = before.unmarked().entries().iter().filter(|(name, _)| after.unmarked().get(name).is_none());
        for (name, new) in
            after.unmarked().entries().iter().map(|(name, new)| (name, Some(new))).chain(gone.map(|it| (&it.0, None)))
        {
            let path = [Step::Key(name.clone())];
            let old = before.within(&path).unwrap_or_default();
            let new = new.map(|new| new.clone().marked(after.mark())).unwrap_or_default();
            if self.coverage == Coverage::Whole {
                parts.extend(self.values(name, [&old, &new], is_new));
            }
            let is_argument =
                matches!(&written, Some(body) if matches!(body.member(name), Some(Written::Argument(..))));
            let is_ignored = ignored.iter().any(|own| own.first().is_none_or(|step| *step == path[0]));
            let search = unplanned::UnplannedSearch { finds_write_only: takes_write_only && !is_ignored, is_complete };
            let formula = match &arguments {
                None if new.has_hole() => Some(Gap::Missing("its configuration".into()).into()),
                None => None,
                Some(_) if !is_complete && !is_argument && self.may_be_dynamic_blocks(change, name, &new) => {
                    Some(Gap::DynamicBlock.into())
                }
                Some(all) => search.formula(name, &new, &all.within(&path).unwrap_or_default()),
            };
            if let Some(formula) = formula {
                let own = self.formulas.of_entries([(name, &formula)]);
                parts.push(self.tagged(EffectPart::Formula(self.secrets.address(name)), own));
            }
        }
    }

    /// Plan JSON leaves `dynamic` blocks out, so an unknown collection that seems not to be written may be.
    fn may_be_dynamic_blocks(&self, change: Option<&ResourceChange>, name: &str, planned: &Value) -> bool {
        let is_collection = match planned.as_hole() {
            Some(crate::base::value::Hole::Unknown { id, .. }) => self.plan.site(*id).shape.is_some(),
            _ => planned.has_hole(),
        };
        let knowledge = change.map(|change| change.knowledge).unwrap_or_default();
        is_collection && knowledge.mirrored_by(name).is_none() && knowledge.derivations(name).next().is_none()
    }
}

impl EffectPart {
    fn tag(&self) -> &'static str {
        match self {
            EffectPart::Object => "object",
            EffectPart::Values(_) => "values",
            EffectPart::Formula(_) => "formula",
            EffectPart::Files => "files",
            EffectPart::Provisioners => "provisioners",
            EffectPart::Provider => "provider",
        }
    }
}

/// What tells the old object from another at the same address. If it is destroyed and has no id, all of it does.
fn identity(change: &ResourceChange) -> Value {
    let ids = IDENTITIES.map(|name| change.before.within(&[Step::key(name)]).unwrap_or_default());
    if change.action.removes() && ids.iter().all(Value::is_null) { change.before.clone() } else { Value::tuple(ids) }
}

/// The parts in which two values differ, each as its old and its new value. None if there are none.
fn altered(old: &Value, new: &Value) -> Option<Value> {
    let parts = differing_parts([old, new], |at| match at.sides {
        [Some(old), Some(new)] if old.same(new) => PartAction::Skip,
        _ if at.have_same_shape() => PartAction::Descend,
        _ => PartAction::Report,
    });
    (!parts.is_empty()).then(|| nested(&parts, 0))
}

/// Puts parts whose paths agree up to `depth` back into one value.
fn nested(parts: &[ValuesAt<2>], depth: usize) -> Value {
    if parts[0].path.len() == depth {
        return match parts[0].sides {
            // What an unknown value replaces may move by itself, as a time of the last modification does.
            [Some(_), Some(new)] if new.as_hole().is_some() => new.clone(),
            [Some(old), Some(new)] => Value::tuple([old.clone(), new.clone()]),
            sides => Value::tuple(sides.map(|side| Value::tuple(side.cloned()))),
        };
    }
    let key = |step: &Step| step.as_key().cloned().unwrap_or_else(|| step.to_string().into());
    let groups = parts.chunk_by(|a, b| a.path[depth] == b.path[depth]);
    Value::object(groups.map(|group| (key(&group[0].path[depth]), nested(group, depth + 1))))
}

fn holds_marked(value: &Value, wanted: &Value) -> bool {
    fn holds(value: &Value, wanted: &Value) -> bool {
        value.same(wanted) || value.unmarked().children().any(|child| holds(child, wanted))
    }
    match value.mark() {
        Some(_) => holds(value, wanted),
        None => value.children().any(|child| holds_marked(child, wanted)),
    }
}
