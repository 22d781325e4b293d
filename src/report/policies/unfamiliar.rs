//! The changes that may give access by the words of their type or of their arguments, where no row says how.

use by_address::ByAddress;
use foldhash::{HashMap, HashSet};

use super::model::{AccessDoubt, PolicyChange, PolicyStatus, StatementChange, StatementEdit};
use super::statement::{StatementEffect, StatementFields};
use super::term::Term;
use super::values::{Foresight, ValueReader};
use super::versions::{PolicyReader, PolicyVersions};
use crate::base::address::Mode;
use crate::base::providers::about_type;
use crate::base::providers::access_hints::{
    argument_may_grant, arguments_mean_something_else, decides_access, denies, kind_may_grant, names_an_actor,
    only_describes, path_to_kind, type_may_deny, type_may_grant,
};
use crate::base::providers::access_table::{gives_nothing, governed_type};
use crate::base::providers::policy::PolicyField;
use crate::base::threads;
use crate::base::value::ChangeId;
use crate::input::plan::Action;
use crate::redact::Redacted;
use crate::report::change::Change;
use crate::report::diff;

/// What the words of an argument say.
#[derive(Clone, Copy)]
struct ArgumentWords {
    grants: bool,
    names_an_actor: bool,
    only_describes: bool,
}

/// What the words of each name say, worked out once.
#[derive(Default)]
struct WordRule<'a> {
    types: HashMap<&'a str, bool>,
    exempt: HashMap<&'a str, bool>,
    /// The objects of a type share their names, and an address is quicker to hash.
    arguments: HashMap<ByAddress<&'a str>, ArgumentWords>,
}

pub fn find(reader: &PolicyReader, read: &[PolicyVersions]) -> Vec<PolicyChange> {
    let documents: HashSet<(ChangeId, &str)> =
        read.iter().filter_map(|one| Some((one.id, &**one.old.attribute.as_ref()?))).collect();
    let changes = Vec::from_iter(reader.report.shown_changes());
    threads::joined(threads::in_parts(changes.len(), |part| find_among(&changes[part], reader, &documents)))
}

/// `documents` has the attributes that were read as policies.
fn find_among<'a>(
    changes: &[(ChangeId, &'a Change)],
    reader: &'a PolicyReader,
    documents: &HashSet<(ChangeId, &str)>,
) -> Vec<PolicyChange> {
    let mut rule = WordRule::default();
    let mut found = Vec::new();
    for &(id, change) in changes {
        if change.mode != Mode::Managed || matches!(change.action, Action::NoOp | Action::Forget) {
            continue;
        }
        let rows = reader.rows(id);
        let is_read = |name: &str| documents.contains(&(id, name)) || rows.iter().any(|row| row.names_argument(name));
        let names = || diff::zip_entries(Some(&change.before), Some(&change.after)).map(|(name, ..)| &**name);
        let is_only_a_document = || governed_type(&change.type_name).is_some() && names().any(is_read);
        let is_granting = rows.is_empty() && rule.is_granting(change) && !is_only_a_document();
        if change.action == Action::Delete && !(is_granting && type_may_deny(&change.type_name))
            || !is_granting && rule.has_other_words(change)
        {
            continue;
        }
        // A value that is only expected to stay may not.
        if rule.differences(&reader.values(Foresight::Certain), change, is_granting, &is_read).is_none() {
            continue;
        }
        let likely = rule.differences(&reader.values(Foresight::Likely), change, is_granting, &is_read);
        let (status, doubt) = match (&likely, &change.action) {
            (None, _) => (PolicyStatus::ExpectedSame, AccessDoubt::OnlyExpected),
            (_, Action::Create) => (PolicyStatus::New, AccessDoubt::Unfamiliar),
            (_, Action::Delete) => (PolicyStatus::Removed, AccessDoubt::Unfamiliar),
            _ => (PolicyStatus::Changed, AccessDoubt::Unfamiliar),
        };
        found.push(PolicyChange {
            change: id,
            attribute: None,
            status,
            previewed: false,
            may_grant: true,
            only_follows_replacement: false,
            holders: Vec::new(),
            gains: Vec::new(),
            doubt: Some(doubt),
            statements: Vec::from_iter(likely),
        });
    }
    found
}

impl<'a> WordRule<'a> {
    fn is_granting(&mut self, change: &'a Change) -> bool {
        let kind = |path: &str| {
            let object = if change.action.removes() { &change.before } else { &change.after };
            let step = |block: &'a Redacted, name| diff::entry(block.items().first().unwrap_or(block), name);
            path.split('.')
                .try_fold(object, step)
                .and_then(diff::as_text)
                .is_some_and(|kind| kind_may_grant(&kind.to_string()))
        };
        *self.types.entry(&change.type_name).or_insert_with(|| type_may_grant(&change.type_name))
            || path_to_kind(&change.type_name).is_some_and(kind)
    }

    fn has_other_words(&mut self, change: &'a Change) -> bool {
        let name = &*change.type_name;
        *self
            .exempt
            .entry(name)
            .or_insert_with(|| arguments_mean_something_else(name) || about_type(Mode::Managed, name).lives_in_state())
    }

    /// The values that come and go in the arguments that count. None if none of them may give access.
    fn differences(
        &mut self,
        values: &ValueReader<'a>,
        change: &'a Change,
        is_granting: bool,
        is_read: &dyn Fn(&str) -> bool,
    ) -> Option<StatementChange> {
        let [mut old, mut new] = [StatementFields::default(), StatementFields::default()];
        let (is_new, mut is_decided) = (change.action == Action::Create, false);
        for (name, was, is) in diff::zip_entries(Some(&change.before), Some(&change.after)) {
            // Most arguments of a new object are unset.
            if was == is || is_new && is.is_none_or(diff::is_default) {
                continue;
            }
            let (words, decides) = (self.words(name), !is_new && decides_access(&change.type_name, name));
            let has_blocks = [was, is].into_iter().flatten().any(|value| !value.items().is_empty());
            if (is_granting || decides || words.counts(is_new) || has_blocks)
                && !words.only_describes
                && !is.is_some_and(|it| values.is_left_to_provider(it))
                && !is_read(name)
            {
                is_decided |= decides;
                for (value, fields) in [(was, &mut old), (is, &mut new)] {
                    value.into_iter().for_each(|value| {
                        self.collect(values, (name, name), value, (is_granting || decides, is_new), fields)
                    });
                }
            }
        }
        if !is_granting && !is_decided && old.is_empty() && new.is_empty() {
            return None;
        }
        let [old, new] = [old, new].map(|fields| fields.statement(StatementEffect::Unknown));
        let (gained, lost) = (new.without(&old), old.without(&new));
        let gives = |value: &Term| !gives_nothing(value.key());
        let may_grant = match is_granting || is_decided {
            true => {
                !gained.is_empty() || !lost.is_empty() || change.before.entries().is_empty() || change.action.removes()
            }
            false => {
                gained.iter().any(|field| !denies(&field.name) && field.values.iter().any(gives))
                    || lost.iter().any(|field| denies(&field.name))
            }
        };
        let edit = match change.action {
            Action::Create => StatementEdit::Added,
            Action::Delete => StatementEdit::Removed,
            _ => StatementEdit::Changed,
        };
        may_grant.then_some(StatementChange {
            edit,
            effect: StatementEffect::Unknown,
            name: None,
            principals: Vec::new(),
            gained,
            lost,
        })
    }

    /// Adds an argument if it counts, or else those within its blocks that do.
    fn collect(
        &mut self,
        values: &ValueReader<'a>,
        (path, name): (&str, &'a str),
        value: &'a Redacted,
        (counts, is_new): (bool, bool),
        fields: &mut StatementFields,
    ) {
        if counts || self.words(name).counts(is_new) {
            if !diff::is_default(values.open(value)) && !values.is_left_to_provider(values.open(value)) {
                fields.add(PolicyField::Condition, path, values.members(value).into_iter().map(|one| values.term(one)));
            }
            return;
        }
        // The keys of a map are the user's words, so only blocks are searched.
        for (key, child) in value.items().iter().flat_map(Redacted::entries).filter(|(_, it)| !diff::is_default(it)) {
            let words = self.words(key);
            if !words.only_describes && (words.counts(is_new) || !child.items().is_empty()) {
                self.collect(values, (&[path, key].join("."), key), child, (false, is_new), fields);
            }
        }
    }

    fn words(&mut self, name: &'a str) -> ArgumentWords {
        *self.arguments.entry(ByAddress(name)).or_insert_with(|| ArgumentWords {
            grants: argument_may_grant(name),
            names_an_actor: names_an_actor(name),
            only_describes: only_describes(name),
        })
    }
}

impl ArgumentWords {
    /// Every new function and database has an actor, so only a change to one counts.
    fn counts(self, is_new: bool) -> bool {
        self.grants || self.names_an_actor && !is_new
    }
}
