//! What the arguments of an existing object say about its delete: that it is refused, does nothing, or takes all along.
//!
//! Each question has a general rule by the names of the arguments, which rows confirm or add to.

use super::conventions::{is_forced, is_on, text_of, type_family};
use super::facts::Fact;
use super::knowledge::Knowledge;
use crate::base::value::Value;

const PROTECTIONS: [&str; 9] = [
    "deletion_protection",
    "deletion_protection_enabled",
    "enable_deletion_protection",
    "delete_protection",
    "deletion_protected",
    "termination_protection",
    "termination_protection_enabled",
    "enable_termination_protection",
    "disable_api_termination",
];
/// With one of these, a provider only drops the object from the state.
const SKIPS: [&str; 6] =
    ["skip_destroy", "skip_delete", "skip_drop_role", "keep_on_destroy", "retain_on_delete", "disable_delete"];

pub enum DeleteGuard {
    /// This argument forbids the delete.
    Flag(&'static str),
    /// The delete needs this argument.
    Lacks(&'static str),
}

/// What becomes of the data in an object that is destroyed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StoredData {
    Deleted,
    /// It is deleted, after a snapshot of it is taken.
    Snapshotted,
    /// It is a key, without which other data cannot be read.
    Key,
    /// Its type is only named like one that stores data.
    Likely,
    /// The delete is refused unless the object is empty.
    BlocksDelete,
}

/// How the names of types that store data commonly end.
const STORES: [&str; 22] = [
    "volume",
    "volume_claim",
    "disk",
    "database",
    "db",
    "db_instance",
    "database_instance",
    "database_cluster",
    "bucket",
    "storage_account",
    "repository",
    "registry",
    "queue",
    "table",
    "dataset",
    "keyspace",
    "collection",
    "file_system",
    "filesystem",
    "snapshot",
    "kms_key",
    "vault",
];

impl Knowledge {
    /// None if destroying this object, which is a `type_name`, deletes no stored data as far as we know.
    pub fn stored_data(&self, type_name: &str, old: &Value) -> Option<StoredData> {
        let listed =
            self.all().find_map(|(_, fact)| if let Fact::StoresData(stores) = fact { Some(stores) } else { None });
        let must_be_empty = self.all().any(|(_, fact)| matches!(fact, Fact::HoldsContentsIfForced)) && !is_forced(old);
        let is_named_so =
            |noun: &&str| type_family(type_name).strip_suffix(noun).is_some_and(|start| start.ends_with('_'));
        match listed {
            _ if is_left_by_destroy(old) => None,
            // A BigQuery table with one of these has no rows of its own.
            _ if ["view", "materialized_view", "external_data_configuration"]
                .iter()
                .any(|it| !old.field(it).items().is_empty()) =>
            {
                None
            }
            Some(true) if must_be_empty => Some(StoredData::BlocksDelete),
            Some(true) if type_name.ends_with("_key") => Some(StoredData::Key),
            Some(true) if takes_final_snapshot(old) => Some(StoredData::Snapshotted),
            Some(true) => Some(StoredData::Deleted),
            // A route table holds routes, in any cloud.
            None if STORES.iter().any(is_named_so) && !type_name.ends_with("route_table") => Some(StoredData::Likely),
            _ => None,
        }
    }

    /// Why the delete of this object is refused, and whether a row says so.
    pub fn delete_guard(&self, old: &Value) -> Option<(DeleteGuard, bool)> {
        let listed = self.all().find_map(|(argument, fact)| match fact {
            Fact::Protects if is_on(old, argument) => Some(DeleteGuard::Flag(argument)),
            Fact::NeededToDelete(lacks) if lacks(old) => Some(DeleteGuard::Lacks(argument)),
            _ => None,
        });
        if let Some(guard) = listed {
            return Some((guard, true));
        } else if text_of(old.field("deletion_policy")) == Some("PREVENT") {
            return Some((DeleteGuard::Flag("deletion_policy"), false));
        }
        // A provider that is told to force the delete may lift the protection itself.
        let flag = PROTECTIONS.into_iter().find(|flag| is_on(old, flag) && !is_forced(old))?;
        Some((DeleteGuard::Flag(flag), false))
    }

    /// Whether its delete also deletes whatever others have put into it.
    pub fn deletes_contents(&self, old: &Value) -> bool {
        self.all().any(|(_, fact)| match fact {
            Fact::HoldsContents => true,
            Fact::HoldsContentsIfForced => is_forced(old),
            _ => false,
        })
    }

    /// Whether its name is still taken once Terraform has destroyed it.
    pub fn keeps_name_after_delete(&self, old: &Value) -> bool {
        is_left_by_destroy(old) || self.all().any(|(_, fact)| matches!(fact, Fact::KeepsNameIf(test) if test(old)))
    }
}

/// Whether a destroy leaves the real object alone.
pub fn is_left_by_destroy(old: &Value) -> bool {
    SKIPS.iter().any(|flag| is_on(old, flag))
        || text_of(old.field("deletion_policy")) == Some("ABANDON")
        || old.get("disable_on_destroy").is_some() && !is_on(old, "disable_on_destroy")
}

fn takes_final_snapshot(old: &Value) -> bool {
    is_on(old, "final_snapshot")
        || text_of(old.field("final_snapshot_identifier")).is_some() && !is_on(old, "skip_final_snapshot")
}
