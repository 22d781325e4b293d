//! Finds the root variables that get their values from a file that is not shown, such as an encrypted `.tfvars`.

use crate::base::address::Str;
use crate::base::providers::secret_hints::is_secret_file;
use crate::base::value::{Mark, Value};
use crate::eval::Files;
use crate::eval::terragrunt::UnitInputs;
use crate::explain::trace::{nearby_variable_files, variables_in_file};
use crate::input::plan::Plan;

/// The value for `Plan::private_variables`.
pub fn find(plan: &Plan, files: &dyn Files, var_files: &[Str], inputs: Option<&UnitInputs>) -> Value {
    let is_private = |path: &Str| files.is_stored_encrypted(path) || is_secret_file(path, "");
    let private = nearby_variable_files(files, var_files).filter(is_private);
    let mut names: Vec<Str> = private.flat_map(|path| variables_in_file(files, &path).into_keys()).collect();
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
