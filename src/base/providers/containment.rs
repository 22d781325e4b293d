//! Which objects live inside another, and what happens to them when that one is deleted.
//!
//! The general rule: `example_queue_policy` lives inside `example_queue` if its argument `queue`, `queue_name` or
//! `queue_id` holds that queue's name. A row with [`Fact::Inside`] adds a pair that the rule misses, and says whether
//! the child is deleted or stops the delete.

use super::conventions::{IDENTITIES, NAMES, last_word, text_of, type_family};
use super::facts::{Fact, Family, Fate};
use super::knowledge::Knowledge;
use super::unique_names::is_named_like_a_link;
use crate::base::value::Value;

/// How one argument of a type ties it to a type of parent.
#[derive(Clone, Copy)]
pub struct Containment {
    /// None for the general rule.
    row: Option<Fact>,
}

impl Containment {
    /// None if this pair of objects is not tied after all.
    pub fn fate(&self, family: &Family) -> Option<Fate> {
        // One name in Google Cloud may stand for an object in each location.
        let locations = [family.child, family.parent].map(|object| text_of(object.field("location")));
        match self.row {
            _ if family.child_type.starts_with("google_")
                && matches!(locations, [Some(own), Some(its)] if !own.eq_ignore_ascii_case(its)) =>
            {
                None
            }
            Some(Fact::Inside(_, fate)) => Some(fate),
            Some(Fact::InsideIf(_, fate)) => fate(family),
            _ => Some(Fate::DeletedOrBlocks),
        }
    }
}

impl Knowledge {
    /// What ties this type, which is `child_type`, to `parent_type` through `argument`.
    pub fn containment(&self, child_type: &str, argument: &str, parent_type: &str) -> Option<Containment> {
        let parent_type = type_family(parent_type);
        let names_parent = |types: &str| types.split_whitespace().any(|pattern| matches_type(pattern, parent_type));
        let row = self.of(argument).find(|fact| match fact {
            Fact::Inside(types, _) | Fact::InsideIf(types, _) | Fact::Outlives(types) => names_parent(types),
            _ => false,
        });
        match row {
            Some(Fact::Outlives(_)) => None,
            // An association may have the id of what it ties, but nothing lives in it.
            _ if is_named_like_a_link(parent_type) => None,
            Some(_) => Some(Containment { row }),
            None => is_named_after(type_family(child_type), argument, parent_type).then_some(Containment { row }),
        }
    }

    /// Each argument of `object` that may name a parent, with that name.
    pub fn parent_names<'a>(&self, object: &'a Value) -> Vec<(&'a str, &'a str)> {
        let own = object.unmarked().entries().iter();
        let mut names: Vec<(&str, &str)> = own.filter_map(|(name, value)| Some((&**name, text_of(value)?))).collect();
        for (argument, fact) in self.all() {
            match fact {
                Fact::Inside(..) | Fact::InsideIf(..) => add_texts(object, argument, argument, &mut names),
                Fact::StartsWithParent => {
                    let Some(path) = text_of(object.field(argument)) else { continue };
                    for path in [path].into_iter().chain(path.strip_prefix("auth/")) {
                        names.extend(path.match_indices('/').map(|(end, _)| (argument, &path[..end])));
                    }
                }
                _ => {}
            }
        }
        names.sort_unstable();
        names.dedup();
        names
    }
}

/// The texts by which other objects may name this one.
pub fn own_names<'a>(type_name: &str, object: &'a Value) -> Vec<&'a str> {
    let noun = last_word(type_family(type_name));
    let is_own = |attribute: &str| {
        let is_of_noun = attribute.strip_suffix(last_word(attribute)).and_then(|start| start.strip_suffix('_'));
        NAMES.contains(&attribute)
            || IDENTITIES.contains(&attribute)
            || ["path", "self_link", "url"].contains(&attribute)
            || is_of_noun.is_some_and(|start| last_word(start) == noun) && SUFFIXES.contains(&last_word(attribute))
    };
    let attributes = object.unmarked().entries().iter().filter(|(attribute, _)| is_own(attribute));
    let values = attributes.map(|(_, value)| value).chain([at_dotted_path(object, "metadata.name")]);
    let mut names: Vec<&str> = values.filter_map(text_of).collect();
    names.sort_unstable();
    names.dedup();
    names
}

/// `metadata.name` is the `name` in the first `metadata` block.
pub fn at_dotted_path<'a>(object: &'a Value, path: &str) -> &'a Value {
    let step = |value: &'a Value, name: &str| match value.unmarked() {
        unknown if unknown.as_hole().is_some() => unknown,
        value => value.items().first().unwrap_or(value).unmarked().field(name),
    };
    path.split('.').fold(object, step)
}

/// Whether the value at that path is sensitive, or any block around it is.
pub fn is_secret_at(object: &Value, path: &str) -> bool {
    let mut value = object;
    for name in path.split('.') {
        let block = value.items().first().unwrap_or(value);
        if value.mark().is_some() || block.mark().is_some() {
            return true;
        }
        value = block.field(name);
    }
    value.has_secret()
}

/// Every text at `rest`, in all blocks on the way and in a list at its end.
fn add_texts<'a>(value: &'a Value, rest: &str, argument: &'a str, names: &mut Vec<(&'a str, &'a str)>) {
    let (name, rest) = rest.split_once('.').unwrap_or((rest, ""));
    let value = value.unmarked().field(name).unmarked();
    for one in value.items().iter().chain([value]) {
        match rest {
            "" => names.extend(text_of(one).map(|text| (argument, text))),
            _ => add_texts(one, rest, argument, names),
        }
    }
}

/// What follows the parent's noun in the name of an argument, as in `table_name`.
const SUFFIXES: [&str; 6] = ["name", "id", "arn", "identifier", "url", "slug"];

/// `aws_ecr_lifecycle_policy.repository` is named after `aws_ecr_repository`. The two types must be of one service,
/// since `aws_lambda_function.role` only uses an `aws_iam_role`.
fn is_named_after(child_type: &str, argument: &str, parent_type: &str) -> bool {
    let (Some((provider, child)), Some((parents_provider, parent))) =
        (child_type.split_once('_'), parent_type.split_once('_'))
    else {
        return false;
    };
    let noun = match argument.rsplit_once('_') {
        Some((noun, suffix)) if SUFFIXES.contains(&suffix) => noun,
        _ => argument,
    };
    let is_of_one_service = match parent.split_once('_') {
        Some((service, _)) => child.split('_').any(|word| word == service),
        None => true,
    };
    let ends_with_noun = parent.strip_suffix(noun).is_some_and(|start| start.is_empty() || start.ends_with('_'));
    provider == parents_provider && child != parent && ends_with_noun && is_of_one_service
}

/// One `*` stands for any text.
fn matches_type(pattern: &str, type_name: &str) -> bool {
    match pattern.split_once('*') {
        Some((start, end)) => type_name.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)),
        None => pattern == type_name,
    }
}
