//! Which replacements make a new object that stands for the old one, so that a policy gains nothing by following it.

use foldhash::HashSet;

use crate::base::providers::access_table::{GIVEN_NAMES, is_an_identity};
use crate::base::providers::conventions::text_of;
use crate::base::value::ChangeId;
use crate::explain::objects::{NewArgument, RunObject, StackObjects};

pub(super) fn find<'a>(objects: &'a StackObjects<'a>) -> HashSet<ChangeId> {
    let replaced: Vec<RunObject> = objects.managed().filter(|object| object.change.action.replaces()).collect();
    if replaced.is_empty() {
        return HashSet::default();
    }
    let old_names: HashSet<(&str, &str)> = objects
        .managed()
        .flat_map(|object| GIVEN_NAMES.map(|name| Some((object.type_name(), text_of(object.old(name))?))))
        .flatten()
        .collect();
    let is_successor = |object: &RunObject| {
        let is_other = |name: &&str| match object.planned(name) {
            NewArgument::Unset => false,
            NewArgument::Known(new, _) if new.same(object.old(name)) => false,
            _ if is_an_identity(object.type_name()) => true,
            // After a shift in a `count`, it takes the name, and so the place, of its neighbour.
            NewArgument::Known(new, _) => {
                text_of(&new).is_some_and(|new| old_names.contains(&(object.type_name(), new)))
            }
            _ => false,
        };
        !GIVEN_NAMES.iter().any(is_other) && !has_the_id_of_another(*object)
    };
    replaced.into_iter().filter(is_successor).map(|object| object.id).collect()
}

/// The settings of a bucket have the bucket's name for their id. If they move to another bucket, so does the id.
fn has_the_id_of_another(object: RunObject) -> bool {
    let Some(id) = text_of(object.old("id")) else { return false };
    let is_own_name = |argument: &str| {
        let stem = argument.trim_end_matches("_name").trim_end_matches("_id");
        ["name", "identifier"].contains(&argument) || object.type_name().ends_with(stem)
    };
    let mut forcing = object.change.replace_paths.iter().filter_map(|path| path.first()?.as_key());
    forcing.any(|argument| text_of(object.old(argument)) == Some(id) && !is_own_name(argument))
}
