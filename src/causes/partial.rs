//! Finds what a targeted or failed plan leaves out. Only Terraform 1.8 and later say that a plan is
//! incomplete, and none says what is missing.

use crate::address::{Mode, ModuleStep, Str};
use crate::config::Module;
use crate::eval::{Context, ModuleInstance};

/// The addresses of managed resources that exist or are declared, and have no entry in the plan.
pub fn left_out(context: Context) -> Vec<Str> {
    let plan = context.inventory.plan;
    if plan.complete == Some(true) || plan.is_refresh_only() {
        return Vec::new();
    }
    let existing = plan.state.iter().filter(|resource| resource.instance.resource.mode == Mode::Managed);
    let is_deferred = |instance: &crate::address::Instance| {
        plan.deferred.iter().any(|deferred| deferred.change.instance == *instance)
    };
    let mut found: Vec<Str> =
        existing.filter(|one| !is_deferred(&one.instance)).map(|one| one.instance.to_string().into()).collect();
    // Without source, a resource whose `for_each` is empty can look like one that was left out.
    let is_partial = plan.errored || plan.complete == Some(false) || !found.is_empty();
    if (is_partial || context.root.has_source) && (!plan.plans_nothing || plan.errored) && plan.deferred.is_empty() {
        never_planned(context, context.root, Some(&context.inventory.root), "", is_partial, &mut found);
    }
    found
}

fn never_planned(
    context: Context,
    module: &Module,
    planned: Option<&ModuleInstance>,
    prefix: &str,
    is_partial: bool,
    found: &mut Vec<Str>,
) {
    for (name, resource) in &module.resources {
        let is_single = resource.repetition.is_none() && (is_partial || resource.location.is_some());
        if name.mode == Mode::Managed
            && is_single
            && planned.is_none_or(|planned| !planned.resources.contains_key(name))
        {
            found.push(format!("{prefix}{name}").into());
        }
    }
    for (name, call) in &module.calls {
        let instances = planned.and_then(|planned| planned.calls.get(name));
        let instances =
            instances.into_iter().flatten().filter(|(_, instance)| instance.exists(context.inventory.plan, false));
        let mut instances: Vec<_> = instances.map(|(key, instance)| ((*key).clone(), Some(instance))).collect();
        if instances.is_empty() && call.repetition.is_none() && (is_partial || call.location.is_some()) {
            instances.push((None, None));
        }
        for (key, instance) in instances {
            let prefix = format!("{prefix}{}.", ModuleStep { call: name.clone(), key });
            never_planned(context, &call.module, instance, &prefix, is_partial, found);
        }
    }
}
