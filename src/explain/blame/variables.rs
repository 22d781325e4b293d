//! Where the root module's variables get their values: a file of variables, a Terragrunt unit, a default, or outside all.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use super::files::Versions;
use super::unit::EditedUnit;
use crate::base::address::Str;
use crate::base::compare::scalar_text;
use crate::base::threads::locked;
use crate::base::value::convert::{as_literal, convert};
use crate::base::value::{Gap, Value};
use crate::eval::terragrunt::UnitInputs;
use crate::input::config::edits::{EditId, FilePatch, Side, UndoneEdits};
use crate::input::config::hcl::Fault;
use crate::input::config::references::written_value;
use crate::input::config::{Argument, Module, Variable, join_dir};
use crate::input::plan::Plan;

/// Where to look for files of variables that nobody named.
const LIKELY_FILES: &str = "{,*/,*/*/}*.{tfvars,tfvars.json}";
const MAX_LIKELY_FILES: usize = 100;

#[derive(Default)]
pub struct Variables {
    /// Of two that set a variable, the later counts.
    files: Vec<FilePatch>,
    /// Any file counts for more than its inputs.
    pub unit: Option<EditedUnit>,
    /// Those whose planned value is not what the files and the default give.
    pub outside: Vec<Str>,
    pub faults: Vec<(Side, Fault)>,
}

impl Variables {
    /// `named` are the files that were given to `-var-file`.
    pub fn new(plan: &Plan, root: &Module, versions: &Versions, named: &[Str], unit: Option<EditedUnit>) -> Variables {
        // Terragrunt copies a unit's files into the module.
        let dirs: BTreeSet<Str> = unit.iter().map(EditedUnit::dir).chain([".".into()]).collect();
        let names = |pattern| {
            let in_dir = |dir| {
                let lists =
                    [versions.base, versions.head].map(|files| files.list(dir, pattern, dir).unwrap_or_default());
                lists.into_iter().flatten().filter(|name| !name.starts_with('.')).map(|name| join_dir(dir, &name))
            };
            dirs.iter().map(|dir| &**dir).flat_map(in_dir).collect::<BTreeSet<_>>()
        };
        let standard =
            dirs.iter().flat_map(|dir| ["terraform.tfvars", "terraform.tfvars.json"].map(|it| join_dir(dir, it)));
        let used: Vec<Str> =
            standard.chain(names("*.auto.{tfvars,tfvars.json}")).chain(named.iter().cloned()).collect();
        let mut variables = Variables { unit, ..Variables::default() };
        for path in &used {
            match patch(path, versions, &mut locked(&versions.edits)) {
                Ok(patch) => variables.files.push(patch),
                Err(fault) => variables.faults.push(fault),
            }
        }
        variables.find_outside(plan, root);
        // A file that gives just the planned values, some of which nothing else explains, was passed to the plan.
        let others = if variables.outside.is_empty() { Default::default() } else { names(LIKELY_FILES) };
        for path in others.iter().filter(|path| !used.contains(path)).take(MAX_LIKELY_FILES) {
            let Ok(entries) =
                patch(path, versions, &mut Default::default()).map(|patch| patch.arguments(&UndoneEdits::default()))
            else {
                continue;
            };
            let agrees = |(name, entry): (&Str, &Argument)| {
                root.variables
                    .get(name)
                    .is_none_or(|declared| is_planned(plan, name, declared, &written_value(&entry.expr)))
            };
            if entries.iter().all(agrees) && variables.outside.iter().any(|name| entries.contains_key(name)) {
                variables.files.extend(patch(path, versions, &mut locked(&versions.edits)));
                variables.find_outside(plan, root);
            }
        }
        variables
    }

    fn find_outside(&mut self, plan: &Plan, root: &Module) {
        let entries = self.entries(&UndoneEdits::default());
        let is_explained = |name: &Str, declared: &Variable| {
            let input = || Some(UnitInputs::as_planned(self.head_input(name)?, plan.variables.field(name)));
            let given = entries.get(name).map(|entry| written_value(&entry.expr)).or_else(input);
            let given = given.or_else(|| declared.default.clone());
            given.is_some_and(|given| is_planned(plan, name, declared, &given))
        };
        self.outside = root
            .variables
            .iter()
            .filter(|(name, declared)| !is_explained(name, declared))
            .map(|(name, _)| name.clone())
            .collect();
    }

    fn head_input(&self, name: &str) -> Option<&Value> {
        self.unit.as_ref()?.head.inputs.known.get(name)
    }

    /// Those that can change without an edit: also the inputs that another unit or a command goes into.
    pub fn open(&self, root: &Module) -> Vec<Str> {
        let is_open = |name: &&Str| self.outside.contains(name) || self.head_input(name).is_some_and(Value::has_hole);
        root.variables.keys().filter(is_open).cloned().collect()
    }

    /// The entry that counts for each variable.
    pub fn entries(&self, undone: &UndoneEdits) -> BTreeMap<Str, Argument> {
        self.files.iter().flat_map(|file| file.arguments(undone)).collect()
    }

    /// What each variable is given, but for those from outside. `root` has the same edits undone.
    pub fn values(&self, plan: &Plan, root: &Module, undone: &UndoneEdits, versions: &Versions) -> HashMap<Str, Value> {
        let unit = self.unit.as_ref().map(|unit| (unit, unit.with(undone, versions)));
        let input =
            |name: &str| unit.as_ref().and_then(|(unit, now)| unit.input(now, name, plan.variables.field(name)));
        let entries = self.entries(undone);
        let own = root.variables.iter().filter(|(name, _)| !self.outside.contains(name));
        let value = |(name, declared): (&Str, &Variable)| {
            let given = entries
                .get(name)
                .map(|entry| written_value(&entry.expr))
                .or_else(|| input(name).as_ref().or(declared.default.as_ref()).map(as_literal));
            (name.clone(), given.unwrap_or_else(|| Gap::External(format!("var.{name}").into()).into()))
        };
        own.map(value).collect()
    }

    /// Whether it is an edit in a file of variables.
    pub fn has_edit(&self, edit: EditId) -> bool {
        self.files.iter().any(|file| file.edits().any(|own| own == edit))
    }

    /// Whether something of higher precedence sets the variable whose default or entry this edits.
    pub fn overrides(&self, name: &str, edit: EditId) -> bool {
        let later = self.files.iter().rev().take_while(|file| !file.edits_in(&format!("var.{name}")).contains(&edit));
        self.outside.iter().any(|own| **own == *name)
            || later.into_iter().any(|file| file.arguments(&UndoneEdits::default()).contains_key(name))
    }
}

fn patch(
    path: &Str,
    versions: &Versions,
    edits: &mut crate::input::config::edits::Edits,
) -> Result<FilePatch, (Side, Fault)> {
    let contents = versions.both(path, &join_dir(path, "..")).map(Option::unwrap_or_default);
    let [base, head] = contents.each_ref().map(|bytes| String::from_utf8_lossy(bytes));
    FilePatch::variables(&join_dir(path, ""), [&base, &head], edits)
}

/// The plan has a value as it was given or after its conversion, and a value from the environment as text.
fn is_planned(plan: &Plan, name: &str, declared: &Variable, given: &Value) -> bool {
    let Some(planned) = plan.variables.get(name) else { return true };
    let converted = |value: &Value| convert(&as_literal(value), declared.constraint.as_ref()?).ok();
    given.has_hole()
        || given.same(planned)
        || scalar_text(given).is_some_and(|text| scalar_text(planned) == Some(text))
        || converted(given).zip(converted(planned)).is_some_and(|(given, planned)| given.same(&planned))
}
