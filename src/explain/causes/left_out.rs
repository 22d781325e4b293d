//! Finds what a targeted or failed plan leaves out. Only Terraform 1.8 and later say that a plan is
//! incomplete, and none says what is missing.

use foldhash::HashSet;

use crate::base::address::{Instance, Mode, ModuleStep, Str};
use crate::eval::{Context, ModuleInstance};
use crate::input::config::Module;
use crate::input::plan::Plan;

/// The addresses of managed resources that exist or are declared, and have no entry in the plan.
pub fn find(context: Context) -> Vec<Str> {
    let plan = context.inventory.plan;
    if plan.complete == Some(true) || plan.is_refresh_only() {
        return Vec::new();
    }
    let deferred: HashSet<&Instance> = plan.deferred.iter().map(|deferred| &deferred.change.instance).collect();
    let existing = plan.state.iter().map(|resource| &resource.instance);
    let existing = existing.filter(|instance| instance.resource.mode == Mode::Managed && !deferred.contains(instance));
    let found: Vec<Str> = existing.map(|instance| instance.to_string().into()).collect();

    let is_partial = plan.is_partial() || !found.is_empty();
    let is_destroy = plan.plans_nothing && !plan.errored;
    let mut search = MissingDeclarations { plan, is_partial, found };
    if (is_partial || context.root.has_source_code) && !is_destroy && plan.deferred.is_empty() {
        search.module(context.root, Some(context.inventory.root), "");
    }
    search.found
}

/// Searches for declarations without `count` or `for_each` that have no instance.
struct MissingDeclarations<'a> {
    plan: &'a Plan,
    /// Without source, a block whose `for_each` is empty can look like one that was left out. So
    /// it counts only if something else shows that the plan is partial.
    is_partial: bool,
    found: Vec<Str>,
}

impl MissingDeclarations<'_> {
    fn module(&mut self, module: &Module, planned: Option<&ModuleInstance>, prefix: &str) {
        for (name, resource) in module.resources.iter().filter(|(name, _)| name.mode == Mode::Managed) {
            let is_single = resource.repetition.is_none() && (self.is_partial || resource.location.is_some());
            if is_single && planned.is_none_or(|planned| !planned.resources.contains_key(name)) {
                self.found.push(format!("{prefix}{name}").into());
            }
        }
        for (name, call) in &module.calls {
            let is_single = call.repetition.is_none() && (self.is_partial || call.location.is_some());
            let prefix = |key| format!("{prefix}{}.", ModuleStep { call: name.clone(), key });
            let instances = planned.and_then(|planned| planned.calls.get(name)).into_iter().flatten();
            let instances: Vec<_> = instances.filter(|(_, instance)| instance.will_exist(self.plan)).collect();
            if instances.is_empty() && is_single {
                self.module(&call.module, None, &prefix(None));
            }
            for (key, instance) in instances {
                self.module(&call.module, Some(instance), &prefix((*key).clone()));
            }
        }
    }
}
