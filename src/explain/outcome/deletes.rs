//! Finds the deletes that the old object itself forbids, and those that take along what Terraform does not manage.

use super::model::{FailureReason, UnmanagedLoss};
use super::predictions::Predictions;
use crate::base::providers::deletes::{DeleteGuard, is_left_by_destroy};
use crate::explain::objects::RunObjects;

/// It is the old state that counts: a plan that lifts the protection and replaces the object never updates the old one.
pub fn find_protected<'a>(objects: &'a RunObjects<'a>, found: &mut Predictions<'a>) {
    for object in
        objects.all().filter(|object| object.change.action.destroys() && !is_left_by_destroy(&object.change.before))
    {
        let Some((guard, certain)) = object.change.knowledge.delete_guard(&object.change.before) else { continue };
        let reason = match guard {
            DeleteGuard::Flag(argument) => FailureReason::Protected { argument: found.secrets.name(argument) },
            DeleteGuard::Lacks(argument) => FailureReason::DeleteLacks { argument: found.secrets.name(argument) },
        };
        found.fail(object, certain, reason);
    }
}

pub fn find_unmanaged<'a>(objects: &'a RunObjects<'a>, found: &mut Predictions<'a>) {
    for object in objects.all() {
        if found.will_destroy(object).is_some() && object.change.knowledge.deletes_contents(&object.change.before) {
            found.add_unmanaged(object, UnmanagedLoss::Contents(object.id));
        }
    }
}
