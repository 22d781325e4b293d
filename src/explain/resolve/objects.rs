//! Rewrites the objects of a plan: its changes, its planned values, its prior state and its outputs.
//!
//! A value that needs neither a fill nor a mask keeps its text. The two states repeat the sides of the changes, so they
//! get the text that was made for those.

use foldhash::HashMap;

use super::fields::{self, map_entries, with_entry};
use super::fill::Fills;
use crate::base::address::{Instance, Str};
use crate::base::threads;
use crate::base::value::{ChangeId, Mark, Value};
use crate::input::plan::{Action, Json, Masks, Owner, Plan, ResourceChange, marked_state, withheld};
use crate::redact::{Masker, PlanSecrets};

#[derive(Clone, Copy)]
pub struct Rewriter<'a> {
    pub plan: &'a Plan,
    pub fills: &'a Fills,
    pub secrets: &'a PlanSecrets<'a>,
    pub keeps_secrets: bool,
}

/// The values as they are written. What is masked in them has a mark.
#[derive(Default)]
pub struct WrittenObjects {
    /// By [`ChangeId`].
    pub planned: Vec<Value>,
    /// The old side of each change, and each object that only the state has.
    pub prior: Vec<(Instance, Value)>,
    /// How many of `planned` have a mask.
    pub masked: usize,
}

/// One side of a change.
#[derive(Default)]
struct WrittenSide<'t> {
    value: Value,
    /// The text of the input, and ours if that differs.
    raw: &'t str,
    text: Option<Json<'t>>,
    /// Its sensitivity mask, where that had to be made anew.
    sensitive: Option<Json<'t>>,
    is_masked: bool,
}

/// The names of the values, the sensitivity mask and the mask of unknowns of one side.
type SideKeys = [&'static str; 3];
const BEFORE: SideKeys = ["before", "before_sensitive", ""];
const AFTER: SideKeys = ["after", "after_sensitive", "after_unknown"];
const CONFIG: SideKeys = ["config_values", "config_sensitive", "config_unknown"];
const STATE: SideKeys = ["values", "sensitive_values", ""];

impl Rewriter<'_> {
    /// Leaves `variables` and `configuration` alone.
    pub fn rewrite<'t>(&self, json: &mut Json<'t>) -> WrittenObjects {
        let (plan, masker) = (self.plan, &mut self.secrets.masker());
        let mut sides = Vec::new();
        let by_instance: HashMap<_, _> =
            plan.changes().map(|(id, it)| ((&it.instance, it.deposed.as_ref()), id)).collect();
        let planned = |drift: &ResourceChange| {
            by_instance.get(&(&drift.instance, drift.deposed.as_ref())).map(|id| plan.change(*id))
        };
        for (key, section) in json.fields_mut() {
            let entries = section.items_mut().iter_mut().enumerate();
            match &**key {
                "resource_changes" => {
                    let change = |masker: &mut Masker, (at, entry)| {
                        self.change(masker, entry, Owner::Change(ChangeId(at)), None)
                    };
                    sides = self.each(entries.collect(), change);
                }
                "resource_drift" => entries.for_each(|(at, entry)| {
                    drop(self.change(masker, entry, Owner::Drift(at), planned(&plan.drift[at])))
                }),
                "deferred_changes" => entries.for_each(|(at, entry)| {
                    self.within(masker, entry, "resource_change", |masker, it| {
                        drop(self.change(masker, it, Owner::Deferred(at), None))
                    })
                }),
                "action_invocations" => entries.for_each(|(at, entry)| self.invocation(masker, entry, at)),
                "deferred_action_invocations" => entries.for_each(|(at, entry)| {
                    let at = at + plan.invocations.partition_point(|one| one.deferred.is_none());
                    self.within(masker, entry, "action_invocation", |masker, it| self.invocation(masker, it, at))
                }),
                "output_changes" => *section = Json::of(&self.output_changes(masker, &section.value())),
                "planned_values" | "prior_state" | "variables" | "configuration" | fields::OWN_FIELD => {}
                _ => self.field(masker, key, section),
            }
        }

        let mut objects = WrittenObjects::default();
        let state: HashMap<_, _> = plan.state.iter().map(|one| (&one.instance, &one.values)).collect();
        for (key, section) in
            json.fields_mut().iter_mut().filter(|(key, _)| ["planned_values", "prior_state"].contains(&&**key))
        {
            let (is_planned, mut resources) = (key == "planned_values", Vec::new());
            self.state(masker, section, None, is_planned, &mut resources);
            let only_in_state = self.each(resources, |masker, (module, entry)| {
                let instance = entry.instance(module.as_deref());
                let deposed = entry.field("deposed_key");
                let id = by_instance.get(&(&instance, deposed.as_str()));
                let side = id.and_then(|id| Some(&sides.get(id.0)?[usize::from(is_planned)]));
                let is_repeated = |side: &&WrittenSide| match entry.get("values") {
                    // An edited plan may have other values here than in its change.
                    Some(values) if is_planned && side.raw.starts_with('{') => {
                        side.text.is_some()
                            || values.text() == side.raw
                            || values.value().same(&Json::Raw(side.raw).value())
                    }
                    Some(values) => values.text() == side.raw && (side.is_masked || !has_marks(entry)),
                    None => is_planned && side.text.is_some() && !side.value.is_null(),
                };
                if let Some(side) = side.filter(is_repeated) {
                    self.put(masker, entry, STATE, side);
                    self.other_fields(masker, entry, &STATE);
                    return None;
                }
                let mut values = marked_state(
                    &instance.resource,
                    &entry.field("values"),
                    entry.get("sensitive_values").map(Json::text),
                    &mut Masks::default(),
                );
                let changed = id.into_iter().flat_map(|id| [&plan.change(*id).before, &plan.change(*id).after]);
                for model in changed.chain(state.get(&instance).copied()) {
                    values = values.marked_like(model);
                }
                let side =
                    self.side(masker, entry, STATE, &withheld::unmarked_results(&instance.resource, &values), false);
                self.other_fields(masker, entry, &STATE);
                Some((instance, side.value))
            });
            objects.prior.extend(only_in_state.into_iter().flatten());
        }
        for (change, [before, after]) in plan.changes.iter().zip(sides) {
            // A secret that is unknown or empty gets a mark, and has nothing to hide.
            let hides_a_value = || {
                let whole = self.fills.put_into(&change.after).unwrap_or_else(|| change.after.clone());
                !after.value.unmarked_deep().0.same(&whole.unmarked_deep().0)
            };
            objects.masked += usize::from(after.is_masked && hides_a_value());
            objects.planned.push(after.value);
            objects.prior.extend((!before.value.is_null()).then(|| (change.instance.clone(), before.value)));
        }
        objects
    }

    /// Maps the items on all cores.
    fn each<T: Send, R: Send>(&self, items: Vec<T>, map: impl Fn(&mut Masker, T) -> R + Sync) -> Vec<R> {
        let mut items = items.into_iter();
        let parts = std::iter::from_fn(|| {
            Some(Vec::from_iter(items.by_ref().take(threads::PART))).filter(|part| !part.is_empty())
        });
        threads::joined(threads::each(parts.collect(), |part| {
            let mut masker = self.secrets.masker();
            part.into_iter().map(|item| map(&mut masker, item)).collect()
        }))
    }

    /// `model` is the planned change of an object that drifted, since only that has the marks that we infer.
    fn change<'t>(
        &self,
        masker: &mut Masker,
        entry: &mut Json<'t>,
        owner: Owner,
        model: Option<&ResourceChange>,
    ) -> [WrittenSide<'t>; 2] {
        let mut sides = Default::default();
        let Some(change) = self.plan.resource(owner) else { return sides };
        let is_printed = change.action != Action::NoOp && !matches!(owner, Owner::Drift(_));
        let marked = |values: &Value| {
            let values =
                model.iter().fold(values.clone(), |values, it| values.marked_like(&it.before).marked_like(&it.after));
            withheld::unmarked_results(&change.instance.resource, &values)
        };
        self.within(masker, entry, "change", |masker, json| {
            let before = self.side(masker, json, BEFORE, &marked(&change.before), is_printed);
            let after = self.side(masker, json, AFTER, &marked(&change.after), is_printed);
            sides = [before, after];
            if !self.keeps_secrets && !change.replace_paths.is_empty() {
                let paths = self.secrets.secrets.replace_paths(change);
                let paths = paths.iter().map(|path| Value::tuple(path.iter().map(Value::from)));
                json.set("replace_paths", Json::of(&Value::tuple(paths)));
            }
            let paths = if change.replace_paths.is_empty() { "" } else { "replace_paths" };
            self.other_fields(masker, json, &[&BEFORE[..], &AFTER, &[paths]].concat());
        });
        sides
    }

    fn invocation(&self, masker: &mut Masker, entry: &mut Json, at: usize) {
        self.side(masker, entry, CONFIG, &self.plan.invocations[at].config, true);
        self.other_fields(masker, entry, &CONFIG);
    }

    /// Fills and masks one value.
    fn written(&self, masker: &mut Masker, value: &Value, is_printed: bool) -> (Option<Value>, bool) {
        let filled = self.fills.put_into(value);
        let whole = filled.as_ref().unwrap_or(value);
        let masked = match is_printed {
            _ if self.keeps_secrets => None,
            true => masker.masked(whole),
            false => masker.masked_unprinted(whole),
        };
        let is_masked = masked.is_some();
        (masked.or(filled), is_masked)
    }

    fn side<'t>(
        &self,
        masker: &mut Masker,
        json: &mut Json<'t>,
        keys: SideKeys,
        value: &Value,
        is_printed: bool,
    ) -> WrittenSide<'t> {
        let raw = if let Some(Json::Raw(raw)) = json.get(keys[0]) { *raw } else { "" };
        let side = match self.written(masker, value, is_printed) {
            // What could not be read could not be searched either.
            (None, _) if value.is_null() && raw.len() > "null".len() => {
                WrittenSide { raw, text: Some(Json::Raw("null")), ..WrittenSide::default() }
            }
            (None, _) => WrittenSide { value: value.clone(), raw, ..WrittenSide::default() },
            (Some(value), is_masked) => {
                if !keys[2].is_empty() && json.get(keys[2]).is_some() {
                    json.set(keys[2], Json::of(&mask_of(&value, &|part| part.as_hole().is_some())));
                }
                let sensitive = is_masked.then(|| Json::of(&mask_of(&value, &|part| part.mark().is_some())));
                WrittenSide { text: Some(Json::of(&value)), value, raw, sensitive, is_masked }
            }
        };
        self.put(masker, json, keys, &side);
        side
    }

    fn put<'t>(&self, masker: &mut Masker, json: &mut Json<'t>, keys: SideKeys, side: &WrittenSide<'t>) {
        match &side.text {
            Some(text) => json.set(keys[0], text.clone()),
            None if !side.raw.is_empty() => json.set(keys[0], Json::Raw(side.raw)),
            None => {}
        }
        match (&side.sensitive, json.get(keys[1])) {
            (Some(sensitive), Some(_)) => json.set(keys[1], sensitive.clone()),
            // A mask has the keys of its value, so only one without a value may have others.
            (None, Some(mask)) if side.value.is_null() && !self.keeps_secrets && mask.text().len() > "false".len() => {
                json.set(keys[1], Json::of(&masker.masked_constant("", &mask.value())))
            }
            _ => {}
        }
    }

    /// Rewrites a state, one of its modules, or a list of those. The resources are only gathered.
    fn state<'j, 't>(
        &self,
        masker: &mut Masker,
        json: &'j mut Json<'t>,
        module: Option<Str>,
        is_planned: bool,
        resources: &mut Vec<(Option<Str>, &'j mut Json<'t>)>,
    ) {
        let module = json.field("address").as_str().cloned().or(module);
        for (key, part) in json.fields_mut() {
            match (&**key, part) {
                ("values" | "root_module", part @ Json::Object(_)) => {
                    self.state(masker, part, None, is_planned, resources)
                }
                ("child_modules", Json::List(modules)) => {
                    modules.iter_mut().for_each(|child| self.state(masker, child, None, is_planned, resources))
                }
                ("resources", Json::List(entries)) => {
                    resources.extend(entries.iter_mut().map(|entry| (module.clone(), entry)))
                }
                ("outputs", part) => {
                    *part =
                        Json::of(&map_entries(&part.value(), |name, one| self.output(masker, name, one, is_planned)))
                }
                (key, part) => self.field(masker, key, part),
            }
        }
    }

    fn output_changes(&self, masker: &mut Masker, all: &Value) -> Value {
        map_entries(all, |name, json| {
            let mut json =
                Json::Object(json.entries().iter().map(|(key, field)| (key.clone(), Json::of(field))).collect());
            if let Some(output) = self.plan.outputs.get(self.plan.outputs.partition_point(|one| one.name < *name)) {
                for (keys, value) in [(BEFORE, &output.before), (AFTER, &output.after)] {
                    let side =
                        self.side(masker, &mut json, keys, &self.as_output(name, value), output.action != Action::NoOp);
                    // An output is sensitive as a whole, and has no mask if it is known.
                    if side.is_masked && json.get(keys[1]).is_some() {
                        json.set(keys[1], Json::of(&side.value.has_secret().into()));
                    }
                    if side.text.is_some() && !side.value.has_hole() && json.get(keys[2]).is_some() {
                        json.set(keys[2], Json::Raw("false"));
                    }
                }
            }
            self.other_fields(masker, &mut json, &[BEFORE, AFTER].concat());
            json.value()
        })
    }

    fn as_output(&self, name: &str, value: &Value) -> Value {
        if self.keeps_secrets { value.clone() } else { withheld::named(name, value.clone()) }
    }

    /// An output of a state.
    fn output(&self, masker: &mut Masker, name: &Str, json: &Value, is_planned: bool) -> Value {
        let outputs = &self.plan.outputs;
        let change = outputs.binary_search_by(|one| one.name.cmp(name)).ok().map(|at| &outputs[at]);
        let is_sensitive = matches!(json.get("sensitive"), Some(Value::Bool(true)));
        let value = match change {
            Some(change) if is_planned => change.after.clone(),
            Some(change) => json.field("value").marked_like(&change.before).marked_like(&change.after),
            None => json.field("value").clone(),
        };
        let value = self.as_output(name, &value.marked(is_sensitive.then_some(Mark::Sensitive)));
        let is_printed = change.is_some_and(|change| change.action != Action::NoOp);
        let (written, is_masked) = self.written(masker, &value, is_printed);
        // The type of a secret has its keys, and is no longer that of the masks.
        let kept = json.entries().iter().filter(|(key, _)| !(is_masked && key == "type"));
        let json = map_entries(&Value::object(kept.cloned()), |key, field| match &**key {
            _ if self.keeps_secrets => field.clone(),
            "value" | "type" => masker.masked(field).unwrap_or_else(|| field.clone()),
            _ => fields::masked(masker, key, field),
        });
        written.map_or_else(|| json.clone(), |value| with_entry(&json, "value", value))
    }

    /// Calls `rewrite` for the field with this key, and masks the others.
    fn within<'t>(
        &self,
        masker: &mut Masker,
        json: &mut Json<'t>,
        key: &str,
        mut rewrite: impl FnMut(&mut Masker, &mut Json<'t>),
    ) {
        for (own, field) in json.fields_mut() {
            if own == key { rewrite(masker, field) } else { self.field(masker, own, field) }
        }
    }

    fn other_fields(&self, masker: &mut Masker, json: &mut Json, done: &[&str]) {
        // Of two fields with one key, only the first has been rewritten.
        let mut done = done.to_vec();
        for (key, field) in json.fields_mut() {
            match done.iter().position(|own| own == key && !own.is_empty()) {
                Some(at) => _ = done.swap_remove(at),
                None => self.field(masker, key, field),
            }
        }
    }

    fn field(&self, masker: &mut Masker, key: &str, field: &mut Json) {
        if !self.keeps_secrets {
            fields::mask_in_place(masker, key, field);
        }
    }
}

fn has_marks(resource: &Json) -> bool {
    resource.get("sensitive_values").is_some_and(|mask| mask.text().contains("true"))
}

/// A mask as Terraform writes it: an object has entries only for what is set or is a collection.
fn mask_of(value: &Value, is_set: &dyn Fn(&Value) -> bool) -> Value {
    match value.unmarked() {
        _ if is_set(value) => true.into(),
        Value::Sequence(items) => Value::tuple(items.iter().map(|item| mask_of(item, is_set))),
        Value::Object(entries) => {
            let masks = entries.iter().map(|(key, child)| (key.clone(), mask_of(child, is_set)));
            Value::object(masks.filter(|(_, mask)| !matches!(mask, Value::Bool(false))))
        }
        _ => false.into(),
    }
}
