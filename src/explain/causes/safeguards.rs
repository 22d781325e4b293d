//! Finds what should have guarded a destroy, and does not: a `prevent_destroy` that went away, and a destroy-time
//! provisioner that will not run.
//!
//! Terraform reads both from the configuration that is planned. So removing a block removes them too, and the plan
//! says nothing of that.

use super::base_modules::BaseModules;
use super::model::Causes;
use super::note::{Note, SkipReason};
use crate::base::address::Instance;
use crate::eval::{Context, Files};
use crate::input::config::refactoring::covers;
use crate::input::config::{Block, Expr, Module, Resource};
use crate::input::plan::{Action, ActionReason, Plan, ResourceChange};
use crate::redact::Secrets;

/// `base` holds the previous version of the files. Without it, only a provisioner that is still written is found.
pub fn add_lost_safeguards(causes: &mut Causes, context: Context, base: Option<&dyn Files>, secrets: &Secrets) {
    let (plan, root) = (context.inventory.plan, context.root);
    let mut base = base.map(|files| BaseModules::new(files, plan.engine));
    for (change, cause) in plan.changes.iter().zip(&mut causes.changes) {
        let (Some(cause), true) = (cause, change.action.destroys()) else { continue };
        let in_base = base.as_mut().and_then(|base| base.declaration(change));
        if let Some(declared) = in_base
            && prevents_destroy(declared)
            && is_no_longer_guarded(plan, root, change)
        {
            let base_location = secrets.location(declared.location.as_ref());
            cause.notes.push(Note::PreventDestroyRemoved { base_location });
        }
        if let Some((provisioner, reason)) = skipped_provisioner(plan, root, change, in_base) {
            cause
                .notes
                .push(Note::ProvisionerSkipped { reason, location: secrets.location(provisioner.location.as_ref()) });
        }
    }
}

fn prevents_destroy(resource: &Resource) -> bool {
    resource.lifecycle.as_ref().is_some_and(|lifecycle| lifecycle.prevent_destroy)
}

fn is_no_longer_guarded(plan: &Plan, root: &Module, change: &ResourceChange) -> bool {
    // The setting never held for a deposed object. A failed plan lists the very destroy that the setting refused.
    change.deposed.is_none()
        && root.resource(&change.instance).is_none_or(|now| !plan.errored && !prevents_destroy(now))
}

/// The first destroy-time provisioner of the object, if none will run.
fn skipped_provisioner<'a>(
    plan: &Plan,
    root: &'a Module,
    change: &ResourceChange,
    in_base: Option<&'a Resource>,
) -> Option<(&'a Block, SkipReason)> {
    let written = provisioners(root, &change.instance)?;
    let Some(provisioner) = written.iter().find(runs_on_destroy) else {
        // Plan JSON does not say when a provisioner runs, so one that is not from source may be the base's.
        if written.iter().any(|block| !block.body.complete) {
            return None;
        }
        return Some((in_base?.provisioners.iter().find(runs_on_destroy)?, SkipReason::Removed));
    };
    let reason = if change.deposed.is_some() {
        SkipReason::Deposed
    } else if change.reason == Some(ActionReason::Tainted) || plan.tainted.contains(&change.instance) {
        SkipReason::Tainted
    } else if change.action == Action::CreateThenDelete {
        SkipReason::CreateBeforeDestroy
    } else {
        return None;
    };
    Some((provisioner, reason))
}

/// Those of the object's own block, or else those of a `removed` block. None if a module that could hold such a block
/// has no source.
fn provisioners<'a>(root: &'a Module, instance: &Instance) -> Option<&'a [Block]> {
    if let Some(resource) = root.resource(instance) {
        return Some(&resource.provisioners);
    }
    let (address, mut has_all_source) = (instance.parts(), true);
    for depth in 0..=instance.module.len() {
        let Some(module) = root.descend(&instance.module[..depth]) else { break };
        // Each call takes two parts of an address: its name and its key.
        let within = &address[2 * depth..];
        if let Some((_, blocks)) = module.removed_provisioners.iter().find(|(from, _)| covers(from, within)) {
            return Some(blocks);
        }
        has_all_source &= module.has_source_code;
    }
    has_all_source.then_some(&[])
}

fn runs_on_destroy(provisioner: &&Block) -> bool {
    let when = provisioner.body.arguments.get("when").map(|when| &when.expr);
    matches!(when, Some(Expr::Literal(when)) if when.as_str().is_some_and(|when| &**when == "destroy"))
}
