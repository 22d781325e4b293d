//! Finds where each variable of the root module gets its value, and gives the values with some edits undone.
//!
//! A value comes from a file of variables, else from a Terragrunt unit's `inputs`, else from the default. If none of
//! those gives the planned value, the variable was set from outside, as with `-var`, and every trial keeps its planned
//! value.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use super::edited_unit::EditedUnit;
use super::file_versions::EditedFiles;
use crate::base::address::Str;
use crate::base::compare::scalar_text;
use crate::base::value::convert::{as_literal, convert};
use crate::base::value::{Gap, Value};
use crate::eval::Context;
use crate::eval::terragrunt::UnitInputs;
use crate::input::config::edits::{EditId, Edits, FilePatch, Side, UndoneEdits};
use crate::input::config::hcl::Fault;
use crate::input::config::references::written_value;
use crate::input::config::{Argument, Module, NEARBY_VARIABLE_FILES, Variable, join_dir};
use crate::input::plan::Plan;

#[derive(Default)]
pub struct RootVariables {
    /// The files of variables. Of two that set a variable, the later counts.
    files: Vec<FilePatch>,
    pub unit: Option<EditedUnit>,
    /// The variables that were set from outside.
    pub outside: Vec<Str>,
    pub faults: Vec<(Side, Fault)>,
}

impl RootVariables {
    /// For a plan that has no base.
    pub fn of_head(context: Context, named: &[Str]) -> RootVariables {
        let Some(files) = context.files else { return RootVariables::default() };
        RootVariables::new(context.inventory.plan, context.root, &EditedFiles::new(files, files), named, None)
    }

    /// `named` are the files that were given to `-var-file`.
    pub fn new(
        plan: &Plan,
        root: &Module,
        versions: &EditedFiles,
        named: &[Str],
        unit: Option<EditedUnit>,
    ) -> RootVariables {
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
        let mut variables = RootVariables { unit, ..RootVariables::default() };
        for path in &used {
            match patch(path, versions, &mut versions.edits()) {
                Ok(patch) => variables.files.push(patch),
                Err(fault) => variables.faults.push(fault),
            }
        }
        variables.find_outside(plan, root);
        if !variables.outside.is_empty() {
            let nearby: BTreeSet<Str> = NEARBY_VARIABLE_FILES.into_iter().flat_map(names).collect();
            for path in nearby.iter().filter(|path| !used.contains(path)) {
                if variables.was_passed(path, plan, root, versions) {
                    variables.files.extend(patch(path, versions, &mut versions.edits()));
                    variables.find_outside(plan, root);
                }
            }
        }
        variables
    }

    /// Whether a file that nobody named was given to `-var-file`: it has only planned values, and one of them is of a
    /// variable that nothing else explains.
    fn was_passed(&self, path: &Str, plan: &Plan, root: &Module, versions: &EditedFiles) -> bool {
        // A repository may have thousands of such files, so only those that mention such a variable are parsed.
        let bytes = versions.head.read(path, &join_dir(path, "..")).map(|file| file.bytes).unwrap_or_default();
        let text = String::from_utf8_lossy(&bytes);
        if !self.outside.iter().any(|name| text.contains(&**name)) {
            return false;
        }
        let Ok(patch) = patch(path, versions, &mut Edits::default()) else { return false };
        let entries = patch.arguments(&UndoneEdits::default());
        let agrees = |(name, entry): (&Str, &Argument)| {
            root.variables.get(name).is_none_or(|it| is_planned(plan, name, it, &written_value(&entry.expr)))
        };
        entries.iter().all(agrees) && self.outside.iter().any(|name| entries.contains_key(name))
    }

    fn find_outside(&mut self, plan: &Plan, root: &Module) {
        let entries = self.entries(&UndoneEdits::default());
        let is_explained = |name: &Str, declared: &Variable| {
            let input = || Some(UnitInputs::as_planned(self.head_input(name)?, plan.variables.field(name)));
            let given = entries.get(name).map(|entry| written_value(&entry.expr)).or_else(input);
            let given = given.or_else(|| declared.default.clone());
            given.is_some_and(|given| is_planned(plan, name, declared, &given))
        };
        let unexplained = root.variables.iter().filter(|(name, declared)| !is_explained(name, declared));
        self.outside = unexplained.map(|(name, _)| name.clone()).collect();
    }

    fn head_input(&self, name: &str) -> Option<&Value> {
        self.unit.as_ref()?.head.inputs.known.get(name)
    }

    /// The variables that are set from outside, and the unit's inputs that come from another unit or from a command.
    pub fn able_to_change_unedited(&self, root: &Module) -> Vec<Str> {
        let is_able = |name: &&Str| self.outside.contains(name) || self.head_input(name).is_some_and(Value::has_hole);
        root.variables.keys().filter(is_able).cloned().collect()
    }

    /// For each variable, the entry that counts among all the files.
    pub fn entries(&self, undone: &UndoneEdits) -> BTreeMap<Str, Argument> {
        self.files.iter().flat_map(|file| file.arguments(undone)).collect()
    }

    /// What each variable is given, but for those from outside. `root` has the same edits undone.
    pub fn values(
        &self,
        plan: &Plan,
        root: &Module,
        undone: &UndoneEdits,
        versions: &EditedFiles,
    ) -> HashMap<Str, Value> {
        let unit = self.unit.as_ref().map(|unit| (unit, unit.evaluate(undone, versions)));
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

fn patch(path: &Str, versions: &EditedFiles, edits: &mut Edits) -> Result<FilePatch, (Side, Fault)> {
    let [base, head] = versions.texts(path);
    FilePatch::variables(&join_dir(path, ""), [&base, &head], edits)
}

/// Whether `given` may be the planned value of a variable.
/// The plan has a value as it was given or after its conversion, and a value from the environment as text.
fn is_planned(plan: &Plan, name: &str, declared: &Variable, given: &Value) -> bool {
    let Some(planned) = plan.variables.get(name) else { return true };
    let converted = |value: &Value| convert(&as_literal(value), declared.constraint.as_ref()?).ok();
    given.has_hole()
        || given.same(planned)
        || scalar_text(given).is_some_and(|text| scalar_text(planned) == Some(text))
        || converted(given).zip(converted(planned)).is_some_and(|(given, planned)| given.same(&planned))
}
