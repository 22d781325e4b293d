//! The PostgreSQL provider.

use super::conventions::text_of;
use super::conventions::{deleted_if_forced, is_on};
use super::facts::Duplicate::*;
use super::facts::Fact::*;
use super::facts::Fate::*;
use super::facts::{FactRow, Family, Fate};

#[rustfmt::skip]
pub const TABLE: &[FactRow] = &[
    ("postgresql_*", &[("database", Inside("postgresql_database", Deleted))]),
    ("postgresql_role postgresql_database", &[("name", UniqueWithin(&[]))]),
    ("postgresql_role", &[("roles", Inside("postgresql_role", Altered))]),
    ("postgresql_database", &[("owner", InsideIf("postgresql_role", owned_database)), ("id", HoldsContents), ("id", StoresData(true))]),
    ("postgresql_schema postgresql_extension postgresql_publication", &[("name", UniqueWithin(&["database"]))]),
    ("postgresql_schema", &[("id", HoldsContentsIfForced), ("id", StoresData(true))]),
    ("postgresql_schema postgresql_publication postgresql_default_privileges", &[("owner", InsideIf("postgresql_role", held_by_role))]),
    ("postgresql_grant postgresql_default_privileges", &[
        ("role", InsideIf("postgresql_role", held_by_role)),
        ("schema", InsideIf("postgresql_schema", privileges_on_schema)),
    ]),
    ("postgresql_extension postgresql_function", &[("schema", InsideIf("postgresql_schema", in_schema))]),
    ("postgresql_extension postgresql_grant postgresql_default_privileges", &[("id", OnDuplicate(TakenOver))]),
    ("postgresql_grant_role", &[("role grant_role", Inside("postgresql_role", Deleted))]),
];

/// Before it drops a role, the provider hands what the role owns to its own user, unless it is told not to.
fn owned_database(family: &Family) -> Option<Fate> {
    Some(if is_on(family.parent, "skip_reassign_owned") { BlocksDelete } else { Altered })
}

/// That only reaches the databases themselves, and what is in the one that the provider connects to. We take that to
/// be `postgres`, as it is by default.
fn held_by_role(family: &Family) -> Option<Fate> {
    let is_reached = text_of(family.child.field("object_type")) == Some("database")
        || text_of(family.child.field("database")).is_none_or(|database| database == "postgres");
    Some(match is_reached {
        _ if is_on(family.parent, "skip_reassign_owned") => BlocksDelete,
        true => Altered,
        false => MayBlockDelete,
    })
}

fn is_in_same_database(family: &Family) -> bool {
    text_of(family.child.field("database")) == text_of(family.parent.field("database"))
}

fn privileges_on_schema(family: &Family) -> Option<Fate> {
    let is_on_tables =
        family.child_type == "postgresql_grant" && text_of(family.child.field("object_type")) != Some("schema");
    // A grant on the tables of a schema goes with those, and no plan shows whether there are any.
    (is_in_same_database(family) && !is_on_tables).then_some(Altered)
}

fn in_schema(family: &Family) -> Option<Fate> {
    if is_in_same_database(family) { deleted_if_forced(family) } else { None }
}
