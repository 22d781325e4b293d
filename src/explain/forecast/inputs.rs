//! What every level of a forecast reads.

use foldhash::{HashMap, HashSet};

use super::level::Level;
use super::pending_writes::PendingWrites;
use super::provider_settings::ProviderSettings;
use super::unchanged_files::UnchangedFiles;
use crate::base::address::{Step, Str};
use crate::base::providers::{Fact, Knowledge};
use crate::base::value::{ChangeId, UnknownId, Value};
use crate::eval::{Context, Files};
use crate::explain::trace::{Assignment, Assignments, Unknown};
use crate::input::plan::{Action, Owner, Plan, ResourceChange};

pub struct ForecastInputs<'a> {
    pub plan: &'a Plan,
    pub assignments: &'a Assignments,
    pub unknowns: &'a [Unknown],
    pub settings: ProviderSettings<'a>,
    pub files: UnchangedFiles<'a>,
    pub pending_writes: PendingWrites<'a>,
    contradicted: HashSet<(Owner, &'a str)>,
    has_old_reads: bool,
    /// The objects that exist, by the key of their provider configuration and by type.
    existing: HashMap<(Option<&'a Str>, &'a Str), Vec<ChangeId>>,
    removed_types: HashSet<&'a Str>,
    /// The last values of the objects that were deleted outside Terraform, by address.
    deleted_outside: HashMap<&'a Str, &'a Value>,
    providers_with_new_defaults: HashSet<&'a Str>,
}

impl<'a> ForecastInputs<'a> {
    pub fn new(
        context: Context<'a>,
        base: Option<&'a dyn Files>,
        assignments: &'a Assignments,
        unknowns: &'a [Unknown],
    ) -> Self {
        let plan = context.inventory.plan;
        let settings = ProviderSettings::new(context, base);
        let mut reads = plan.changes.iter().filter(|change| change.action == Action::Read);
        let has_old_reads = reads.any(|read| !read.before.is_null() || plan.previous_read(&read.instance).is_some());
        let (mut existing, mut removed_types) = (HashMap::<_, Vec<_>>::default(), HashSet::default());
        for (id, change) in plan.changes().filter(|(_, change)| !change.before.is_null()) {
            let type_name = &change.instance.resource.type_name;
            existing.entry((settings.key(&change.instance), type_name)).or_default().push(id);
            if change.action.removes() {
                removed_types.insert(type_name);
            }
        }
        let deleted = plan.drift.iter().filter(|drift| drift.action == Action::Delete && drift.deposed.is_none());
        let with_new_defaults = plan.changes.iter().filter(|change| shows_new_defaults(change));
        ForecastInputs {
            plan,
            assignments,
            unknowns,
            contradicted: assignments.contradicted.iter().map(|(owner, name)| (*owner, &**name)).collect(),
            has_old_reads,
            pending_writes: PendingWrites::new(context),
            files: UnchangedFiles::new(context.files, base),
            settings,
            existing,
            removed_types,
            deleted_outside: deleted.map(|drift| (&drift.address, &drift.before)).collect(),
            providers_with_new_defaults: with_new_defaults.map(|change| &change.provider).collect(),
        }
    }

    /// The levels that are worth trying. `Private` adds nothing if no data source has an old result.
    pub fn levels(&self) -> impl Iterator<Item = Level> + use<> {
        let has_old_reads = self.has_old_reads;
        Level::ALL.into_iter().filter(move |level| has_old_reads || *level != Level::Private)
    }

    /// Whether the source code of an attribute is not what was planned. An output's has no name.
    pub fn is_contradicted(&self, owner: Owner, attribute: &str) -> bool {
        self.contradicted.contains(&(owner, attribute))
    }

    pub fn knowledge(&self, owner: Owner) -> Knowledge {
        self.plan.resource(owner).map(|change| change.knowledge).unwrap_or_default()
    }

    /// The object that was there: the state's, a data source's last result, or one that was deleted outside.
    pub fn old(&self, owner: Owner) -> &'a Value {
        let old = match self.plan.resource(owner) {
            Some(change) if change.action == Action::Read => self.plan.previous_read(&change.instance),
            Some(change) if change.action == Action::Create => self.deleted_outside.get(&change.address).copied(),
            _ => None,
        };
        old.unwrap_or(self.plan.sides(owner).0)
    }

    pub fn old_value(&self, id: UnknownId) -> Option<Value> {
        let site = self.plan.site(id);
        self.old(site.owner).within(&site.path).filter(|old| !old.is_null())
    }

    /// The existing objects of the same type and provider configuration. If there are none, those of that type whose
    /// block is gone, since the plan does not say which configuration they have.
    pub fn siblings(&self, change: &'a ResourceChange) -> &[ChangeId] {
        let of = |key| self.existing.get(&(key, &change.instance.resource.type_name));
        of(self.settings.key(&change.instance)).or(of(None)).map_or(&[], Vec::as_slice)
    }

    /// Whether the plan removes an object of the same type, whose identifier a new one may take over.
    pub fn removes_one_like(&self, change: &ResourceChange) -> bool {
        self.removed_types.contains(&change.instance.resource.type_name)
    }

    /// Whether it will be a value that no object had before.
    pub fn is_generated(&self, id: UnknownId) -> bool {
        let site = self.plan.site(id);
        let (Some(change), [Step::Key(name)]) = (self.plan.resource(site.owner), &*site.path) else { return false };
        (change.action == Action::Create || change.action.replaces())
            && matches!(self.assignments.unknowns[id.0], Assignment::Provider { .. })
            && matches!(derivation(&change.knowledge, name, false), Some(Fact::Generated))
    }

    /// Whether the defaults that a provider merges into maps are seen to change anywhere in the plan.
    pub fn defaults_change(&self, provider: &Str) -> bool {
        self.providers_with_new_defaults.contains(provider)
    }
}

/// Where the provider gets an attribute from, in an update or else in a new object.
pub fn derivation(knowledge: &Knowledge, name: &str, is_update: bool) -> Option<Fact> {
    let is_version = |fact: &Fact| matches!(fact, Fact::NewOnUpdate);
    let version = if is_update { knowledge.derivations(name).find(is_version) } else { None };
    version.or_else(|| knowledge.derivations(name).find(|fact| !is_version(fact)))
}

/// Whether a merged map, such as that of all tags, changes in a key that the resource's own map does not have.
fn shows_new_defaults(change: &ResourceChange) -> bool {
    let (before, after) = (&change.before, &change.after);
    change.action.updates_or_replaces()
        && change.knowledge.mirrors().filter(|mirror| mirror.merged).any(|mirror| {
            let (old, new) = (before.field(mirror.copy).unmarked(), after.field(mirror.copy).unmarked());
            let is_own = |key: &str| [before, after].iter().any(|side| side.field(mirror.argument).get(key).is_some());
            let mut keys = old.entries().iter().chain(new.entries()).map(|(key, _)| key);
            !new.has_hole() && keys.any(|key| !is_own(key) && !old.field(key).same(new.field(key)))
        })
}
