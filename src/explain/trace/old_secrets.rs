//! Finds the old values that the base computed from a secret, and that the plan does not mark.
//!
//! When `input = md5(var.db_password)` is edited or its block is removed, the plan still holds the old hash, and only the
//! base says where that came from.

use foldhash::HashSet;

use super::descend::Descent;
use super::named_variables::NamedVariables;
use crate::base::address::{Step, Str};
use crate::base::providers::secret_hints::suggests_a_secret;
use crate::base::value::{Mark, Type, Value};
use crate::eval::{Context, Evaluator, Hypothesis, Input, ModuleFiles, ObjectId, Pass, Written};
use crate::input::config::{Module, Variable, hcl, load};
use crate::input::plan::{Owner, Plan};

/// The root variables that only the base declares, and that are named like a secret. No plan holds their values, so their
/// copies cannot be found, and all that is made from them is masked.
struct RemovedSecrets(HashSet<Str>);

impl RemovedSecrets {
    fn new(base: Context) -> Self {
        let is_removed_secret = |(name, variable): &(&Str, &Variable)| {
            base.inventory.plan.variables.get(name).is_none()
                && suggests_a_secret(name)
                && !matches!(variable.constraint, Some(Type::Bool | Type::Number))
                && !matches!(variable.default, Some(Value::Bool(_) | Value::Number(_)))
        };
        RemovedSecrets(base.root.variables.iter().filter(is_removed_secret).map(|(name, _)| name.clone()).collect())
    }
}

impl Hypothesis for RemovedSecrets {
    fn object<'a>(&self, _: &mut Evaluator<'a>, _: ObjectId, planned: Option<Value>) -> Option<Value> {
        planned
    }

    fn input(&self, input: Input) -> Option<Value> {
        matches!(input, Input::RootVariable(name) if self.0.contains(name))
            .then(|| Value::derived([]).marked(Mark::Inferred))
    }
}

/// The root module of the base. None if it cannot have made an old value from a secret that Terraform does not follow.
pub fn base_root(head: Context, mut files: ModuleFiles) -> Option<Module> {
    let plan = head.inventory.plan;
    changed_owners(plan).next()?;
    // Most plans have no such secret, and are spared parsing the whole base.
    if !plan.has_unfollowed_secret() {
        let mut declaring = files.of(".");
        declaring.retain(|file| file.text.as_ref().is_ok_and(|text| text.contains("variable")));
        let base = Context { root: &hcl::parse_module(".", declaring).module, ..head };
        if RemovedSecrets::new(base).0.is_empty() && NamedVariables::new(base).is_none() {
            return None;
        }
    }
    let mut root = load::load(&mut files).root;
    add_downloaded_modules(&mut root, head.root);
    Some(root)
}

/// No commit holds a downloaded module, so the version that was planned stands in for it.
fn add_downloaded_modules(base: &mut Module, head: &Module) {
    for (name, call) in &mut base.calls {
        match head.calls.get(name) {
            Some(planned) if call.module.has_source_code => add_downloaded_modules(&mut call.module, &planned.module),
            Some(planned) => call.module = planned.module.clone(),
            None => {}
        }
    }
}

/// The places to mark. `base` has the root module of [`base_root`].
pub fn old_secrets(base: Context) -> Vec<(Owner, Vec<Step>)> {
    let (plan, named, removed) = (base.inventory.plan, NamedVariables::new(base), RemovedSecrets::new(base));
    let mut prior = Evaluator::new(base, Pass::Prior).with_hypothesis(&removed);
    let mut named = named.as_ref().map(|named| (named, Evaluator::new(base, Pass::Prior).with_hypothesis(named)));
    let mut found = Vec::new();
    for owner in changed_owners(plan) {
        let before = plan.sides(owner).0;
        let Some(written) = write_old(&mut prior, plan, owner) else { continue };
        let Descent { mut unmarked, withheld, .. } = Descent::run(before, &written);
        if let Some((named, evaluator)) = &mut named {
            unmarked.extend(named.uncopied([before, &Value::NULL], withheld, || write_old(evaluator, plan, owner)));
        }
        // A flag such as `var.db_password != ""` gives nothing away, and may matter to a gate.
        unmarked.retain(|path| !matches!(before.at(path), Some(Value::Bool(_))));
        found.extend(unmarked.into_iter().map(|path| (owner, path)));
    }
    found
}

/// The changes and the outputs whose old value may be shown.
fn changed_owners(plan: &Plan) -> impl Iterator<Item = Owner> {
    let changes = plan.changes().filter(|(_, change)| change.action.is_pending()).map(|(id, _)| Owner::Change(id));
    let outputs = (0..plan.outputs.len()).filter(|at| plan.outputs[*at].action.is_pending()).map(Owner::Output);
    changes.chain(outputs).filter(|owner| !plan.sides(*owner).0.is_null())
}

/// What the base writes for an object, at the address that it moves from or else at its own.
fn write_old<'a>(evaluator: &mut Evaluator<'a>, plan: &Plan, owner: Owner) -> Option<Written<'a>> {
    let previous = plan.resource(owner).and_then(|change| change.previous_instance());
    let moved = previous.and_then(|instance| evaluator.resource(&instance, &|_| true));
    moved.or_else(|| super::write(evaluator, plan, owner, &|_| true))
}

#[cfg(test)]
mod tests {
    use super::Plan;
    use crate::explain::samples::SamplePlan;

    /// The masked attributes among the old values of the plan's changes and outputs.
    fn masked(plan: &Plan) -> Vec<String> {
        let attributes = plan.changes.iter().flat_map(|change| change.before.entries()).map(|it| (&it.0, &it.1));
        let outputs = plan.outputs.iter().map(|output| (&output.name, &output.before));
        attributes.chain(outputs).filter(|(_, value)| value.has_secret()).map(|(name, _)| name.to_string()).collect()
    }

    #[test]
    fn an_old_value_is_masked_if_the_base_computed_it_from_a_secret() {
        let variable = r#"variable "db_password" {}"#;
        let base = format!(
            r#"{variable}
            resource "example_app" "edited" {{
              hash = md5(var.db_password)
              is_set = var.db_password != ""
              name = upper("old")
            }}
            resource "example_app" "removed" {{ reversed = strrev(var.db_password) }}
            resource "example_app" "old_name" {{ start = substr(var.db_password, 0, 9) }}
            output "length" {{ value = "x${{sha1(var.db_password)}}" }}"#
        );
        let head = r#"
            resource "example_app" "edited" { hash = "none" }
            resource "example_app" "new_name" { start = "none" }"#;
        let plan = r#"
            update example_app.edited { hash = "5f4d" -> "none", is_set = true -> null, name = "OLD" -> null }
            update example_app.new_name previous_address=example_app.old_name { start = "s3cr3t-Pa" -> "none" }
            delete example_app.removed { reversed = "55aP-t3rc3s" }
            output length "x7c21" -> null"#;
        let kept =
            SamplePlan::new(&format!("{variable}{head}"), &format!("{plan}\nvariable db_password \"s3cr3t-Pa55\""));
        let without_variable = SamplePlan::new(head, plan);
        for sample in [kept, without_variable] {
            let plan = sample.base_file("main.tf", &base).analysis().plan;
            assert_eq!(masked(&plan), ["hash", "start", "reversed", "length"]);
            assert!(!plan.changes.iter().any(|change| change.after.has_secret()));
        }
    }
}
