//! Finds the root variables that get their values from a file that is not shown, such as an encrypted `.tfvars`, and
//! the values that secret variables had in the base.

use crate::base::address::Str;
use crate::base::providers::secret_hints::is_secret_file;
use crate::base::value::{Mark, Value};
use crate::eval::Files;
use crate::eval::terragrunt::UnitInputs;
use crate::input::config::{Argument, Module, hcl, references};
use crate::input::plan::{Plan, withheld};

/// No plan says which files `-var-file` named, so those near the root module are looked at too.
const NEARBY: [&str; 2] = ["*.{tfvars,tfvars.json}", "*/*.{tfvars,tfvars.json}"];

/// The value for `Plan::private_variables`.
pub fn find(plan: &Plan, files: &dyn Files, var_files: &[Str], inputs: Option<&UnitInputs>) -> Value {
    let private = nearby(files, var_files).filter(|path| files.is_stored_encrypted(path) || is_secret_file(path, ""));
    let sections = private.filter_map(|path| parse(files, &path));
    let mut names: Vec<Str> = sections.flat_map(|section| section.arguments.into_keys()).collect();
    let mut models = Vec::new();
    if let Some(inputs) = inputs {
        // A map that we cannot read may set any variable that no other input sets.
        if inputs.unread.iter().any(Value::has_secret) {
            let all = plan.variables.entries().iter().map(|(name, _)| name);
            names.extend(all.filter(|name| !inputs.known.contains_key(*name)).cloned());
        }
        for (name, input) in inputs.known.iter().filter(|(_, input)| input.has_secret()) {
            // Terragrunt passes a collection as JSON, which stays text in a variable of no type.
            match plan.variables.field(name) {
                Value::String(_) => names.push(name.clone()),
                _ => models.push((name.clone(), input.clone())),
            }
        }
    }
    let whole = names.into_iter().map(|name| (name, Value::from("").marked(Mark::CompareOnly)));
    Value::object(models.into_iter().chain(whole))
}

/// What the `.tfvars` files of the base give to the variables that are sensitive or named like a secret. A password
/// that the plan rotates is in no variable of it, and is still in use.
pub fn old_secrets(plan: &Plan, root: &Module, base: &dyn Files, var_files: &[Str]) -> Vec<Value> {
    let is_secret = |name: &Str, value: &Value| {
        root.variables.get(name).is_some_and(|it| it.sensitive) || withheld::named(name, value.clone()).has_secret()
    };
    if !plan.variables.entries().iter().any(|(name, value)| is_secret(name, value)) {
        return Vec::new();
    }
    let arguments = nearby(base, var_files).filter_map(|path| parse(base, &path)).flat_map(|file| file.arguments);
    let secret =
        |(name, argument): (Str, Argument)| references::constant(&argument.expr).filter(|it| is_secret(&name, it));
    arguments.filter_map(secret).collect()
}

fn nearby(files: &dyn Files, var_files: &[Str]) -> impl Iterator<Item = Str> {
    let listed = NEARBY.iter().flat_map(|pattern| files.list(".", pattern, ".").unwrap_or_default());
    listed.map(Str::from).chain(var_files.iter().cloned())
}

fn parse(files: &dyn Files, path: &Str) -> Option<hcl::RawBody> {
    hcl::parse_file(path, &String::from_utf8_lossy(&files.read(path, ".")?.bytes)).ok()
}
