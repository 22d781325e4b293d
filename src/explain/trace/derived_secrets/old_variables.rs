//! What the root variables of the base were given. The plan has only their new values.

use std::collections::BTreeMap;

use super::holes::{hole_for_secret, with_named_holes};
use crate::base::address::Str;
use crate::base::providers::secret_hints::suggests_a_secret;
use crate::base::value::convert::as_literal;
use crate::base::value::{Gap, Value};
use crate::eval::Files;
use crate::eval::terragrunt::{self, UnitPlace};
use crate::input::config::{Module, NEARBY_VARIABLE_FILES, Pin, Variable, hcl, references};
use crate::input::plan::{Plan, withheld};

/// The two versions of the files around a root module.
#[derive(Clone, Copy)]
pub struct Versions<'a> {
    pub base: &'a dyn Files,
    pub head: &'a dyn Files,
    /// The files that were given to `-var-file`.
    pub var_files: &'a [Str],
    pub unit: Option<&'a UnitPlace>,
}

pub struct OldVariables<'a> {
    plan: &'a Plan,
    /// The root module, in the base and in the head.
    modules: [&'a Module; 2],
    /// What each file of variables and a unit's `inputs` set, in the base and in the head.
    settings: Vec<[BTreeMap<Str, Value>; 2]>,
    /// If the plan is of a unit: how sure it is that the base had the same module.
    pin: Pin,
}

/// The paths of the files of variables that may have been used.
pub fn nearby_variable_files(files: &dyn Files, var_files: &[Str]) -> impl Iterator<Item = Str> {
    let listed = NEARBY_VARIABLE_FILES.iter().flat_map(|pattern| files.list_what_is_found(".", pattern, "."));
    listed.map(Str::from).chain(var_files.iter().cloned())
}

/// Empty if the file cannot be read.
pub fn variables_in_file(files: &dyn Files, path: &Str) -> BTreeMap<Str, Value> {
    let parsed =
        files.read(path, ".").and_then(|file| hcl::parse_file(path, &String::from_utf8_lossy(&file.bytes)).ok());
    let arguments = parsed.into_iter().flat_map(|file| file.arguments);
    arguments.map(|(name, argument)| (name, references::written_value(&argument.expr))).collect()
}

impl<'a> OldVariables<'a> {
    pub fn new(plan: &'a Plan, modules: [&'a Module; 2], versions: Versions) -> Self {
        let units = versions.unit.map(|place| terragrunt::in_base_and_head(place, [versions.base, versions.head]));
        let pin = units.as_ref().map_or(Pin::Exact, |[base, head]| base.common_pin(head));
        let of_file = |path: Str| [versions.base, versions.head].map(|files| variables_in_file(files, &path));
        let files = nearby_variable_files(versions.base, versions.var_files).map(of_file);
        let inputs = units.map(|units| units.map(|unit| unit.inputs.known));
        OldVariables { plan, modules, settings: files.chain(inputs).collect(), pin }
    }

    /// The secrets that the files of the base spell out. One that the plan rotates is in no variable of it, and is still in use.
    pub fn spelled_out(&self) -> Vec<Value> {
        let mut secrets = Vec::new();
        for (name, value) in self.settings.iter().flat_map(|[base, _]| base) {
            let value = value.unmarked_deep().0;
            match self.is_sensitive(name) {
                true => secrets.push(value),
                false => add_marked_parts(&withheld::named(name, withheld::nested(&value)), &mut secrets),
            }
        }
        secrets.retain(|secret| !secret.has_hole());
        secrets
    }

    /// The likeliest old value of each variable, with a hole for each secret that Terraform did not follow.
    pub fn likely(&self) -> Value {
        let with_holes = |(name, variable): (&Str, &Variable)| {
            let value = self.likely_value(name, variable);
            // A blank value says nothing of whether the old one was a secret.
            let of_type = variable.constraint.as_ref().and_then(|it| it.sample()).map(|sample| (*sample).clone());
            let examples = [value.clone(), variable.default.clone(), of_type].into_iter().flatten();
            let example =
                examples.reduce(|first, next| if first.is_empty() { next } else { first }).unwrap_or_default();
            let with_holes = with_named_holes(&as_literal(&example), self.is_named_secret(name, variable));
            Some((name.clone(), with_holes.or(value.as_ref().map(as_literal))?))
        };
        Value::object(self.modules[0].variables.iter().filter_map(with_holes))
    }

    /// An unknown value for each variable, since `-var` or the environment may have given it any. It stands for a secret if
    /// the variable is named so, and has nothing beside its secrets.
    pub fn any(&self, likely: &Value) -> Value {
        let unknown = |(name, variable): (&Str, &Variable)| {
            let is_secret = self.is_named_secret(name, variable) && likely.get(name).is_none_or(is_all_secret);
            (
                name.clone(),
                if is_secret { hole_for_secret() } else { Gap::External(format!("var.{name}").into()).into() },
            )
        };
        Value::object(self.modules[0].variables.iter().map(unknown))
    }

    /// All that a unit's old module may have been given, with a hole for each secret that Terraform did not follow. Null
    /// if that module is at hand.
    pub fn given_to_other_module(&self, likely: &Value, is_trusted: &dyn Fn(Pin) -> bool) -> Value {
        if is_trusted(self.pin) {
            return Value::NULL;
        }
        let inputs = self.settings.iter().flat_map(|[base, _]| base).map(|(name, value)| {
            let with_holes = with_named_holes(value, suggests_a_secret(name));
            (name.clone(), with_holes.unwrap_or_else(|| value.clone()))
        });
        let all = likely.entries().iter().cloned().chain(inputs);
        Value::object(all.filter(|(name, _)| !self.is_sensitive(name)))
    }

    /// That of the base in the place where the head has the planned value. If there is no such place, the value comes
    /// from outside, and has most likely stayed.
    fn likely_value(&self, name: &Str, variable: &Variable) -> Option<Value> {
        let planned = self.plan.variables.get(name);
        let new_default = self.modules[1].variables.get(name).and_then(|it| it.default.as_ref());
        let is_planned = |new: Option<&Value>| new.zip(planned).is_none_or(|(new, planned)| new.same(planned));
        let in_files = self.settings.iter().filter(|[_, head]| is_planned(head.get(name).or(new_default)));
        let set = in_files.filter_map(|[base, _]| base.get(name)).rfind(|old| !old.has_hole());
        let default =
            variable.default.as_ref().filter(|_| planned.is_none() || new_default.is_some() && is_planned(new_default));
        set.or(default).or(planned).cloned()
    }

    fn is_sensitive(&self, name: &Str) -> bool {
        self.modules.iter().any(|module| module.variables.get(name).is_some_and(|variable| variable.sensitive))
    }

    /// By its name, or since the head is the first to declare it sensitive.
    fn is_named_secret(&self, name: &Str, variable: &Variable) -> bool {
        suggests_a_secret(name) || !variable.sensitive && self.is_sensitive(name)
    }
}

fn is_all_secret(value: &Value) -> bool {
    value.mark().is_some() || value.has_secret() && value.children().all(is_all_secret)
}

fn add_marked_parts(value: &Value, parts: &mut Vec<Value>) {
    match value {
        Value::Secret(secret) => parts.push(secret.reveal().clone()),
        _ => value.children().for_each(|child| add_marked_parts(child, parts)),
    }
}
