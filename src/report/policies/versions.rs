//! Reads each policy of a plan as it was, and as it will be by each kind of foresight.

use foldhash::{HashMap, HashSet};

use super::following::Following;
use super::holder::{Clause, PolicySide};
use super::holdings::SharedPart;
use super::read::ObjectReader;
use super::values::{Foresight, ValueReader};
use crate::base::address::Mode;
use crate::base::providers::access_hints::{has_another_kind_of_policy, only_describes, takes_access_policy};
use crate::base::providers::access_rows::AccessRow;
use crate::base::providers::access_table::{self, governed_type};
use crate::base::providers::policy::RULE_LISTS;
use crate::base::threads;
use crate::base::value::{ChangeId, Encoding};
use crate::explain::access::Access;
use crate::input::plan::Action;
use crate::redact::{Label, Redacted, Text};
use crate::report::change::Change;
use crate::report::diff;
use crate::report::model::Report;

pub struct PolicyVersions {
    pub id: ChangeId,
    source: PolicySource,
    pub old: PolicySide,
    /// By [`Foresight`], up to the last that may differ from the one before. Empty if the apply leaves the resource alone.
    new: Vec<NewSide>,
}

struct NewSide {
    side: PolicySide,
    is_written: bool,
}

impl NewSide {
    fn new(change: &Change, old: &PolicySide, new: PolicySide) -> NewSide {
        let is_written = match new.is_left_to_provider {
            true => change.action.creates() && new.exclusive.is_some(),
            false => {
                change.action.creates()
                    || !old.holdings().eq(new.holdings())
                    || new.exclusive.is_some() && old.exclusive != new.exclusive
            }
        };
        NewSide { side: new, is_written }
    }
}

enum PolicySource {
    /// The rows that read this attribute.
    Rows(&'static str),
    /// An attribute that no row names, and whether it is expected to hold a policy.
    Documents(Label, bool),
}

pub struct PolicyReader<'a> {
    pub report: &'a Report,
    pub access: &'a Access,
    rows: HashMap<&'a str, Vec<&'static AccessRow>>,
    following: Following,
}

impl PolicyVersions {
    fn foreseen(&self, foresight: Foresight) -> Option<&NewSide> {
        self.new.get(foresight as usize).or(self.new.last())
    }

    pub fn new_side(&self, foresight: Foresight) -> &PolicySide {
        self.foreseen(foresight).map_or(&self.old, |new| &new.side)
    }

    pub fn is_assumed(&self) -> bool {
        self.new.len() > Foresight::Certain as usize
    }

    /// Whether the apply writes it. A mirror of what other resources write may look the same on both sides, and change all the same.
    pub fn is_written(&self, foresight: Foresight) -> bool {
        self.foreseen(foresight).is_some_and(|new| new.is_written)
    }
}

impl<'a> PolicyReader<'a> {
    pub fn new(report: &'a Report, access: &'a Access) -> Self {
        let mut rows = HashMap::default();
        for change in &report.changes {
            rows.entry(&*change.type_name).or_insert_with(|| access_table::rows(&change.type_name));
        }
        PolicyReader { report, access, rows, following: Following::new(report, access) }
    }

    pub fn rows(&self, id: ChangeId) -> &[&'static AccessRow] {
        &self.rows[&*self.report.change(id).type_name]
    }

    pub fn values(&self, foresight: Foresight) -> ValueReader<'_> {
        let (report, access, following) = (self.report, self.access, &self.following);
        ValueReader { report, access, following, foresight, notes: Default::default() }
    }

    pub fn read_all(&mut self) -> Vec<PolicyVersions> {
        let of_part = |part: std::ops::Range<usize>| part.flat_map(|at| self.of_change(ChangeId(at))).collect();
        let mut all: Vec<PolicyVersions> = threads::joined(threads::in_parts(self.report.changes.len(), of_part));
        if !self.access.successors.is_empty() {
            // A mirror of a document that the apply rewrites still has the old statements.
            let (written, others): (Vec<_>, Vec<_>) = all.iter().partition(|one| one.is_written(Foresight::Shown));
            let rewritten: HashSet<_> =
                written.iter().flat_map(|one| one.old.holdings()).filter_map(SharedPart::of).collect();
            let stays = |clause: &&Clause| {
                !clause.holdings.iter().filter_map(SharedPart::of).any(|part| rewritten.contains(&part))
            };
            let kept = others.iter().flat_map(|one| &one.new_side(Foresight::Shown).clauses).filter(stays);
            let clauses = written.iter().flat_map(|one| &one.new_side(Foresight::Shown).clauses).chain(kept);
            self.following.restrict(clauses.filter_map(|clause| clause.written.as_deref()));
        }
        threads::map_mut(&mut all, || (), |(), one| self.add_further_foresight(one));
        all
    }

    /// Reads the new side again where it may look otherwise with replaced objects followed, or with nothing assumed.
    /// What the apply deletes on the side is read as gone.
    fn add_further_foresight(&self, one: &mut PolicyVersions) {
        let change = self.report.change(one.id);
        if let Some(effect) = self.report.outcomes.suffered_by(one.id).filter(|effect| effect.takes_all()) {
            let kept = if one.new.is_empty() { self.old_values(one.id) } else { &change.after };
            let read =
                |object, foresight| NewSide::new(change, &one.old, self.read(one.id, object, &one.source, foresight));
            let likely = if effect.certain { &Redacted::Null } else { kept };
            one.new = vec![
                read(kept, Foresight::Shown),
                read(likely, Foresight::Likely),
                read(&Redacted::Null, Foresight::Certain),
            ];
        } else if let Some(shown) = one.new.first()
            && (shown.side.notes.is_assumed || shown.side.notes.has_unknown && !self.access.successors.is_empty())
        {
            let read =
                |foresight| NewSide::new(change, &one.old, self.read(one.id, &change.after, &one.source, foresight));
            let likely = read(Foresight::Likely);
            let certain = likely.side.notes.is_assumed.then(|| read(Foresight::Certain));
            one.new.reserve_exact(1 + usize::from(certain.is_some()));
            one.new.extend([likely].into_iter().chain(certain));
        }
    }

    fn of_change(&self, id: ChangeId) -> Vec<PolicyVersions> {
        let (change, rows) = (self.report.change(id), self.rows(id));
        // A list that keeps other policies off a role takes nothing with it when it is destroyed.
        let stays = matches!(change.action, Action::NoOp | Action::Forget)
            || change.action == Action::Delete && matches!(rows, [only] if only.is_exclusive);
        if change.mode != Mode::Managed || stays && rows.is_empty() {
            return Vec::new();
        }
        let before = self.old_values(id);
        let versions = |old, source| {
            let new =
                (!stays).then(|| NewSide::new(change, &old, self.read(id, &change.after, &source, Foresight::Shown)));
            PolicyVersions { id, source, old, new: new.map_or_else(Vec::new, |new| vec![new]) }
        };
        let mut attributes: Vec<&'static str> = rows.iter().map(|row| row.attribute).collect();
        attributes.sort_unstable();
        attributes.dedup();
        let sources = attributes.into_iter().map(PolicySource::Rows);
        let mut all: Vec<_> =
            sources.map(|source| versions(self.read(id, before, &source, Foresight::Shown), source)).collect();
        let values = self.values(Foresight::Shown);
        let is_for_another = governed_type(&change.type_name).is_some();
        for (name, old_value, new_value) in
            diff::zip_entries(Some(&change.before), Some(&change.after)).filter(|_| !stays)
        {
            let is_only_providers =
                || old_value.is_none_or(diff::is_default) && new_value.is_some_and(|it| values.is_left_to_provider(it));
            if !old_value.is_some_and(may_hold_a_document) && !new_value.is_some_and(may_hold_a_document)
                || old_value == new_value && !is_for_another
                || is_only_providers()
                || only_describes(name)
                || rows.iter().any(|row| row.names_argument(name))
            {
                continue;
            }
            let is_named = takes_access_policy(name) && !has_another_kind_of_policy(&change.type_name);
            // Most are ids, of which nothing is foreseen.
            if !is_named && old_value.is_none() && new_value.is_some_and(|it| values.has_no_preview(it)) {
                continue;
            }
            let old = self.read(id, before, &PolicySource::Documents(name.clone(), is_named), Foresight::Shown);
            let was_one = !old.clauses.is_empty()
                && old_value.and_then(Redacted::encoding).is_some_and(|it| it != Encoding::Yaml);
            let one = versions(old, PolicySource::Documents(name.clone(), is_named || was_one));
            if !one.old.clauses.is_empty() || !one.new_side(Foresight::Shown).clauses.is_empty() {
                all.push(one);
            }
        }
        all
    }

    fn old_values(&self, id: ChangeId) -> &'a Redacted {
        self.access.unchanged.get(&id).unwrap_or(&self.report.change(id).before)
    }

    fn read(&self, id: ChangeId, object: &Redacted, source: &PolicySource, foresight: Foresight) -> PolicySide {
        let reader = ObjectReader {
            values: self.values(foresight),
            id,
            change: self.report.change(id),
            object,
            rows: self.rows(id),
        };
        match source {
            PolicySource::Rows(attribute) => reader.by_rows(attribute),
            PolicySource::Documents(attribute, is_policy) => reader.documents(attribute, *is_policy),
        }
    }
}

fn may_hold_a_document(value: &Redacted) -> bool {
    match value {
        Redacted::Null | Redacted::Bool(_) | Redacted::Number(_) | Redacted::String(Text::Plain(_)) => false,
        Redacted::List(_) | Redacted::Set(_) | Redacted::Object(_) | Redacted::Block(_) => {
            RULE_LISTS.iter().any(|(key, _)| diff::entry(value, key).is_some())
                || value.children().any(may_hold_a_document)
        }
        _ => true,
    }
}
