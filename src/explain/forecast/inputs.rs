//! What every level of a forecast reads.

use foldhash::{HashMap, HashSet};

use super::files::ReadFiles;
use super::level::Level;
use super::reads::Writers;
use super::settings::ProviderSettings;
use crate::base::address::{Step, Str};
use crate::base::compare::{Comparison, Standard, Storage, Verdict};
use crate::base::providers::{Fact, Knowledge};
use crate::base::value::{UnknownId, Value};
use crate::eval::{Context, Files};
use crate::explain::trace::{Assignment, Assignments};
use crate::input::plan::{Action, Owner, Plan, ResourceChange};

pub struct ForecastInputs<'a> {
    pub plan: &'a Plan,
    pub assignments: &'a Assignments,
    pub settings: ProviderSettings<'a>,
    pub files: ReadFiles<'a>,
    pub writers: Writers<'a>,
    contradicted: HashSet<(Owner, &'a str)>,
    has_old_reads: bool,
    history: History<'a>,
    changed_defaults: HashSet<&'a Str>,
}

impl<'a> ForecastInputs<'a> {
    pub fn new(context: Context<'a>, base: Option<&'a dyn Files>, assignments: &'a Assignments) -> Self {
        let plan = context.inventory.plan;
        let settings = ProviderSettings::new(context, base);
        let mut reads = plan.changes.iter().filter(|change| change.action == Action::Read);
        let has_old_reads = reads.any(|read| !read.before.is_null() || plan.previous_read(&read.instance).is_some());
        ForecastInputs {
            plan,
            assignments,
            contradicted: assignments.contradicted.iter().map(|(owner, name)| (*owner, &**name)).collect(),
            has_old_reads,
            writers: Writers::new(context),
            files: ReadFiles::new(context.files, base),
            history: History::new(plan, &settings),
            settings,
            changed_defaults: plan.changes.iter().filter(|it| shows_new_defaults(it)).map(|it| &it.provider).collect(),
        }
    }

    /// Those that can tell more than the ones around them.
    pub fn levels(&self) -> impl Iterator<Item = Level> + use<> {
        let has_old_reads = self.has_old_reads;
        Level::ALL.into_iter().filter(move |level| has_old_reads || *level != Level::Private)
    }

    /// Whether the source code of an attribute is not what was planned. An output's has no name.
    pub fn is_contradicted(&self, owner: Owner, attribute: &str) -> bool {
        self.contradicted.contains(&(owner, attribute))
    }

    pub fn knowledge(&self, owner: Owner) -> Knowledge {
        self.plan.resource(owner).map(ResourceChange::knowledge).unwrap_or_default()
    }

    /// The object that was there: the state's, a data source's last result, or one that was deleted outside.
    pub fn old(&self, owner: Owner) -> &'a Value {
        let old = match self.plan.resource(owner) {
            Some(change) if change.action == Action::Read => self.plan.previous_read(&change.instance),
            Some(change) if change.action == Action::Create => self.history.deleted.get(&change.address).copied(),
            _ => None,
        };
        old.unwrap_or(self.plan.sides(owner).0)
    }

    pub fn old_value(&self, id: UnknownId) -> Option<Value> {
        let site = self.plan.site(id);
        self.old(site.owner).within(&site.path).filter(|old| !old.is_null())
    }

    /// The existing objects of the same type and provider configuration. Without any, those that are no longer
    /// declared, of which the plan does not tell the configuration.
    pub fn siblings(&self, change: &'a ResourceChange) -> &[&'a ResourceChange] {
        let of = |key| self.history.by_type.get(&(key, &change.instance.resource.type_name));
        of(self.settings.key(&change.instance)).or(of(None)).map_or(&[], Vec::as_slice)
    }

    /// Whether the plan removes an object of the same type, whose identifier a new one may take over.
    pub fn removes_one_like(&self, change: &ResourceChange) -> bool {
        self.history.removed_types.contains(&change.instance.resource.type_name)
    }

    /// Compares two values at `path` in a resource or an output. `own` are the unknown values that count as
    /// unchanged, since the provider sets them.
    pub fn compare(&self, at: &At, storage: Storage, standard: Standard, new: &Value, old: &Value) -> Verdict {
        let unknown = |id| match at.own {
            Some(own) if own.contains(&id) && standard == Standard::Likelihood => Verdict::Same,
            Some(own) if own.contains(&id) => Verdict::Open,
            _ if self.is_generated(id) => Verdict::Different,
            _ => Verdict::Open,
        };
        let storage = if matches!(at.owner, Owner::Output(_)) { Storage::Exact } else { storage };
        let resource = self.plan.sides(at.owner).0;
        Comparison { storage, standard, knowledge: at.knowledge, path: at.path, resource, unknown: &unknown }
            .compare(new, old)
    }

    /// Whether it will be a value that no object had before.
    pub fn is_generated(&self, id: UnknownId) -> bool {
        let site = self.plan.site(id);
        let (Some(change), [Step::Key(name)]) = (self.plan.resource(site.owner), &*site.path) else { return false };
        (change.action == Action::Create || change.action.replaces())
            && matches!(self.assignments.unknowns[id.0], Assignment::Provider { .. })
            && matches!(derivation(&change.knowledge(), name, false), Some(Fact::Generated))
    }

    /// Whether the defaults that a provider merges into maps are seen to change anywhere in the plan.
    pub fn defaults_change(&self, provider: &Str) -> bool {
        self.changed_defaults.contains(provider)
    }
}

struct History<'a> {
    /// By the key of their provider configuration and by type.
    by_type: HashMap<(Option<&'a Str>, &'a Str), Vec<&'a ResourceChange>>,
    removed_types: HashSet<&'a Str>,
    deleted: HashMap<&'a Str, &'a Value>,
}

impl<'a> History<'a> {
    fn new(plan: &'a Plan, settings: &ProviderSettings<'a>) -> Self {
        let (mut by_type, mut removed_types) = (HashMap::<_, Vec<_>>::default(), HashSet::default());
        for change in plan.changes.iter().filter(|change| !change.before.is_null()) {
            let type_name = &change.instance.resource.type_name;
            by_type.entry((settings.key(&change.instance), type_name)).or_default().push(change);
            if change.action.removes() {
                removed_types.insert(type_name);
            }
        }
        let deleted = plan.drift.iter().filter(|drift| drift.action == Action::Delete && drift.deposed.is_none());
        History { by_type, removed_types, deleted: deleted.map(|drift| (&drift.address, &drift.before)).collect() }
    }
}

/// A place in a resource or an output.
#[derive(Clone, Copy)]
pub struct At<'a> {
    pub owner: Owner,
    pub knowledge: &'a Knowledge,
    pub path: &'a [Step],
    pub own: Option<&'a HashSet<UnknownId>>,
}

/// Where the provider gets an attribute from, in an update or else in a new object.
pub fn derivation(knowledge: &Knowledge, name: &str, is_update: bool) -> Option<Fact> {
    let is_version = |fact: &Fact| matches!(fact, Fact::NewOnUpdate);
    let version = knowledge.derivations(name).find(is_version).filter(|_| is_update);
    version.or_else(|| knowledge.derivations(name).find(|fact| !is_version(fact)))
}

fn shows_new_defaults(change: &ResourceChange) -> bool {
    let (before, after) = (&change.before, &change.after);
    change.action.updates_or_replaces()
        && change.knowledge().mirrors().filter(|mirror| mirror.merged).any(|mirror| {
            let (old, new) = (before.field(mirror.copy).unmarked(), after.field(mirror.copy).unmarked());
            let is_own = |key: &str| [before, after].iter().any(|side| side.field(mirror.argument).get(key).is_some());
            let mut keys = old.entries().iter().chain(new.entries()).map(|(key, _)| key);
            !new.has_hole() && keys.any(|key| !is_own(key) && !old.field(key).same(new.field(key)))
        })
}
