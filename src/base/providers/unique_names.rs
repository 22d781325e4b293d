//! The names, ports and ranges that only one object can have, and what a create does if another has them.

use std::collections::BTreeSet;

use ipnet::IpNet;

use super::conventions::{PLACES, is_identifier, is_on, last_word, text_of, type_family};
use super::facts::{Duplicate, Fact};
use super::knowledge::Knowledge;
use crate::base::address::Str;
use crate::base::value::Value;

pub const GROUP_RULE: &str = "aws_security_group_rule";

/// One name for the types whose objects can clash.
pub fn clashing_family(type_name: &str) -> &str {
    if type_name == "aws_vpc_security_group_ingress_rule" { GROUP_RULE } else { type_family(type_name) }
}

#[derive(Clone, Copy)]
pub struct UniqueName {
    pub argument: &'static str,
    /// Objects that differ in one of these arguments may have the same name.
    pub scope: &'static [&'static str],
    /// It is a range of addresses or a path, which must not lie within another either.
    must_not_nest: bool,
}

impl UniqueName {
    /// What a rule lets in, of which no argument has all.
    pub const RULE_OF_GROUP: UniqueName =
        UniqueName { argument: "rule", scope: &["security_group_id"], must_not_nest: false };

    /// The one spelling of `name`. None for what a provider stores where there is no name, such as the port 0.
    pub fn normalised(&self, name: &str) -> Option<Str> {
        match name.parse::<IpNet>() {
            _ if ["", "0", "None"].contains(&name) => None,
            Ok(range) => Some(range.trunc().to_string().into()),
            Err(_) if self.must_not_nest => Some(name.trim_matches('/').into()),
            Err(_) => Some(name.into()),
        }
    }

    /// For a range of addresses that must not lie within another: 24 for `10.0.1.0/24`.
    pub fn prefix_length(&self, name: &str) -> Option<u8> {
        Some(self.must_not_nest.then(|| name.parse::<IpNet>())?.ok()?.prefix_len())
    }

    /// All paths within which `name` lies, or the ranges that have one of these prefix lengths.
    pub fn enclosing(&self, name: &str, prefix_lengths: &BTreeSet<u8>) -> Vec<Str> {
        if !self.must_not_nest {
            return Vec::new();
        }
        match name.parse::<IpNet>() {
            Ok(range) => {
                let shorter = prefix_lengths.range(..range.prefix_len()).rev();
                shorter
                    .flat_map(|length| IpNet::new(range.addr(), *length))
                    .map(|it| it.trunc().to_string().into())
                    .collect()
            }
            Err(_) => name.match_indices('/').map(|(end, _)| name[..end].into()).collect(),
        }
    }
}

impl Knowledge {
    pub fn unique_names(&self) -> impl Iterator<Item = UniqueName> {
        let is_own_object = self.patched_argument().is_none();
        self.all().filter_map(move |(argument, fact)| match fact {
            Fact::UniqueWithin(scope) if is_own_object => {
                let must_not_nest = self.of(argument).any(|fact| matches!(fact, Fact::MustNotNest));
                Some(UniqueName { argument, scope, must_not_nest })
            }
            _ => None,
        })
    }

    /// What the create of `new`, which is a `type_name`, does if the object exists already.
    pub fn on_duplicate(&self, type_name: &str, new: &Value) -> Duplicate {
        let listed = self.all().find_map(|(_, fact)| if let Fact::OnDuplicate(it) = fact { Some(it) } else { None });
        let is_told_to = ["overwrite", "allow_overwrite", "overwrite_on_create", "if_not_exists"]
            .iter()
            .any(|flag| is_on(new, flag));
        match listed {
            _ if is_told_to => Duplicate::TakenOver,
            Some(listed) => listed,
            None if is_named_like_a_link(type_name) && self.unique_names().next().is_none() => Duplicate::TakenOver,
            None => Duplicate::Refused,
        }
    }

    /// For a type that only writes into an object that exists: the argument that it writes.
    pub fn patched_argument(&self) -> Option<&'static str> {
        self.all().find_map(|(argument, fact)| matches!(fact, Fact::Patches).then_some(argument))
    }

    /// Whether nothing can be written into this object.
    pub fn is_immutable(&self, object: &Value) -> bool {
        self.all().any(|(argument, fact)| matches!(fact, Fact::Freezes) && is_on(object, argument))
    }
}

/// Whether a type only ties other objects together, so that making it twice makes one link.
pub fn is_named_like_a_link(type_name: &str) -> bool {
    ["attachment", "association", "binding", "member", "membership", "assignment", "grant"]
        .contains(&last_word(type_name))
}

/// The arguments that say where an object is, with their texts. An id is often just a name within a parent.
pub fn identifying_texts(object: &Value) -> Vec<(&str, &str)> {
    const PARENTS: [&str; 10] = [
        "namespace",
        "database",
        "schema",
        "role",
        "backend",
        "mount",
        "repository",
        "cluster",
        "kind",
        "field_manager",
    ];
    let tells_apart = |name: &str| is_identifier(name) || PLACES.contains(&name) || PARENTS.contains(&name);
    let arguments = object.unmarked().entries().iter().filter(|(name, _)| tells_apart(name));
    arguments.filter_map(|(name, value)| Some((&**name, text_of(value)?))).collect()
}

/// Whether `new` is known to write nothing else than `other` has.
pub fn have_same_arguments(new: &Value, other: &Value) -> bool {
    let mut known =
        new.unmarked().entries().iter().filter(|(_, value)| !value.has_hole() && !value.unmarked().is_empty());
    known.all(|(name, value)| !value.differs(other.field(name)))
}
