//! A decoded plan and its parts.

use std::ops::Range;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::{Action, ActionReason};
use crate::base::address::{Instance, Mode, ResourceName, Step, Str};
use crate::base::paths::PathSet;
use crate::base::providers::Knowledge;
use crate::base::value::{ChangeId, UnknownId, Value};

#[derive(Debug, Default)]
pub struct Plan {
    /// The JSON that it was decoded from. Only `resolve` keeps that.
    pub text: Option<String>,
    pub engine: Engine,
    pub version: Option<Str>,
    /// Absent before Terraform 1.5.
    pub timestamp: Option<Str>,
    /// Planning failed, so the changes are partial.
    pub errored: bool,
    /// Absent before Terraform 1.8 and in OpenTofu.
    pub complete: Option<bool>,
    /// Absent before Terraform 1.8 and in OpenTofu.
    pub applyable: Option<bool>,
    /// In Terraform's order, no-ops included. A [`ChangeId`] is a position here.
    pub changes: Vec<ResourceChange>,
    pub drift: Vec<ResourceChange>,
    pub deferred: Vec<DeferredChange>,
    /// Sorted by name, no-ops included.
    pub outputs: Vec<OutputChange>,
    pub invocations: Vec<PlannedInvocation>,
    pub checks: Vec<CheckResult>,
    /// Upstream attributes that feed some change: an address, perhaps without keys, and a path.
    pub relevant_attributes: Vec<(Str, Vec<Step>)>,
    /// Root variables by name, before type conversion and not marked.
    pub variables: Value,
    /// Those of them that come from a file that is not shown, each marked where it does.
    pub private_variables: Value,
    /// The text of the attributes that hold a copy of a secret and have no mark. No preview shows what is made from one.
    pub texts_with_secrets: HashSet<Str>,
    /// Objects that only `prior_state` holds: data sources read while planning, and whatever a
    /// targeted or failed plan leaves out.
    pub state: Vec<StateResource>,
    /// The objects that the state marks as tainted.
    pub tainted: HashSet<Instance>,
    /// `planned_values` holds nothing, as in a destroy or refresh-only plan.
    pub plans_nothing: bool,
    /// The `configuration` section as it stands. It holds secrets that nothing marks.
    pub configuration: Value,
    /// In the order of their owners. An [`UnknownId`] is a position here.
    pub unknowns: Vec<UnknownSite>,
    /// None without the binary plan.
    pub options: Option<PlanOptions>,
    /// The type of the backend and its settings, which may hold secrets. None without the binary plan.
    pub backend: Option<(Str, Value)>,
    /// The old results of data sources. Empty without the binary plan.
    pub previous_reads: HashMap<Instance, Value>,
    /// The provider configurations through which those were read.
    pub previous_providers: HashMap<Instance, ProviderAddress>,
}

/// How the plan was asked for. In a report, `T` is redacted text.
#[derive(Clone, Debug, Default, serde::Serialize, schemars::JsonSchema)]
#[schemars(description = "How the plan was asked for.")]
pub struct PlanOptions<T = Str> {
    /// None for a mode that we do not know.
    pub mode: Option<PlanMode>,
    /// The addresses given to `-target`.
    pub targets: Vec<T>,
    /// The addresses given to OpenTofu's `-exclude`.
    pub excludes: Vec<T>,
    /// The addresses given to `-replace`.
    pub replace: Vec<T>,
    pub workspace: Option<T>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum PlanMode {
    Normal,
    Destroy,
    RefreshOnly,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Engine {
    #[default]
    Terraform,
    OpenTofu,
}

#[derive(Debug)]
pub struct ResourceChange {
    /// As the plan spells it. Unique together with `deposed`.
    pub address: Str,
    pub instance: Instance,
    /// What is known of its type.
    pub knowledge: Knowledge,
    pub provider: Str,
    pub deposed: Option<Str>,
    pub previous_address: Option<Str>,
    pub action: Action,
    pub reason: Option<ActionReason>,
    pub before: Value,
    pub after: Value,
    /// The positions of the unknown values in `after`, among those of the plan.
    pub unknowns: Range<usize>,
    /// The values by which the provider finds the old object. Null before Terraform 1.12, and for many types.
    /// Nothing marks a secret among them.
    pub identity: Value,
    pub replace_paths: PathSet<Vec<Step>>,
    pub importing: Option<Importing>,
    /// Terraform wrote configuration for this import. The text can hold secrets and is not kept.
    pub generated_config: bool,
}

#[derive(Debug)]
pub enum Importing {
    Id(Value),
    /// By identity, or by an id that is not known yet.
    Other,
}

#[derive(Debug)]
pub struct DeferredChange {
    /// As the plan spells it, such as `provider_config_unknown`.
    pub reason: Str,
    pub change: ResourceChange,
}

#[derive(Debug)]
pub struct OutputChange {
    pub name: Str,
    pub action: Action,
    pub before: Value,
    pub after: Value,
}

/// A provider action that the apply will run.
#[derive(Debug)]
pub struct PlannedInvocation {
    pub address: Str,
    pub type_name: Str,
    pub name: Str,
    pub config: Value,
    /// The triggering resource and the event, such as `AfterCreate`. None for `-invoke`.
    pub trigger: Option<(Str, Str)>,
    /// Why it waits for a later plan, if it does.
    pub deferred: Option<Str>,
}

/// The outcome of the conditions of one object.
#[derive(Debug)]
pub struct CheckResult {
    pub address: Str,
    /// `resource`, `output_value`, `check` or `var`.
    pub kind: Str,
    /// `pass`, `fail`, `error` or `unknown`.
    pub status: Str,
    /// Error messages, which nothing marks.
    pub problems: Vec<Str>,
}

#[derive(Debug)]
pub struct StateResource {
    pub instance: Instance,
    pub values: Value,
}

/// Where one `true` of an `after_unknown` mask stands.
#[derive(Debug)]
pub struct UnknownSite {
    pub owner: Owner,
    pub path: Arc<[Step]>,
    /// What kind of collection it will be, where the sensitivity mask gives that away.
    pub shape: Option<UnknownShape>,
}

/// Each variant holds a position in the plan's list of that name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Owner {
    Change(ChangeId),
    Output(usize),
    Drift(usize),
    Deferred(usize),
    Invocation(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnknownShape {
    Sequence,
    Object,
}

impl Engine {
    pub fn name(self) -> &'static str {
        match self {
            Engine::Terraform => "Terraform",
            Engine::OpenTofu => "OpenTofu",
        }
    }
}

impl<T> PlanOptions<T> {
    pub fn is_targeted(&self) -> bool {
        !self.targets.is_empty() || !self.excludes.is_empty()
    }

    pub fn map<U>(&self, convert: impl Fn(&T) -> U) -> PlanOptions<U> {
        let [targets, excludes, replace] =
            [&self.targets, &self.excludes, &self.replace].map(|all| all.iter().map(&convert).collect());
        PlanOptions { mode: self.mode, targets, excludes, replace, workspace: self.workspace.as_ref().map(&convert) }
    }
}

impl Owner {
    /// Where its own stand in a list that is sorted by owner, as all lists of unknown values are.
    pub fn positions_in<T>(self, list: &[T], owner_of: fn(&T) -> Owner) -> Range<usize> {
        list.partition_point(|one| owner_of(one) < self)..list.partition_point(|one| owner_of(one) <= self)
    }

    pub fn as_change(self) -> Option<ChangeId> {
        if let Owner::Change(id) = self { Some(id) } else { None }
    }
}

impl ResourceChange {
    /// Where it is moved from.
    pub fn previous_instance(&self) -> Option<Instance> {
        Some(Instance::parse(self.previous_address.as_ref()?)?.0)
    }

    /// Whether the value at `path` has a part in forcing a replacement.
    pub fn is_forced_by(&self, path: &[Step]) -> bool {
        self.replace_paths.overlaps(path)
    }
}

impl PlannedInvocation {
    /// Its address as that of a resource, without the word `action`.
    pub fn instance(&self) -> Option<Instance> {
        let (instance, rest) = Instance::parse(&self.address)?;
        let resource = ResourceName { mode: Mode::Managed, type_name: self.type_name.clone(), name: self.name.clone() };
        Some(Instance { module: instance.module, resource, key: rest.get(1).cloned() })
    }
}

impl Plan {
    /// When it was made. Plans say so from Terraform 1.5 on.
    pub fn unix_time(&self) -> Option<i64> {
        Some(chrono::DateTime::parse_from_rfc3339(self.timestamp.as_ref()?).ok()?.timestamp())
    }

    pub fn is_refresh_only(&self) -> bool {
        match self.mode() {
            Some(mode) => mode == PlanMode::RefreshOnly,
            None => self.plans_nothing && self.changes.is_empty() && !self.errored,
        }
    }

    /// Whether the binary plan shows a `-target` or an `-exclude`.
    pub fn is_targeted(&self) -> bool {
        self.options.as_ref().is_some_and(PlanOptions::is_targeted)
    }

    /// Whether it says itself that it may leave changes out.
    pub fn is_partial(&self) -> bool {
        self.errored || self.complete == Some(false) || self.is_targeted()
    }

    /// Whether a release before this major and minor version made it.
    pub fn is_older_than(&self, release: (u32, u32)) -> bool {
        let mut numbers = self.version.iter().flat_map(|version| version.split('.')).map_while(|it| it.parse().ok());
        numbers.next().zip(numbers.next()).is_some_and(|own| own < release)
    }

    /// Only the binary plan names it.
    pub fn mode(&self) -> Option<PlanMode> {
        self.options.as_ref()?.mode
    }

    pub fn change(&self, id: ChangeId) -> &ResourceChange {
        &self.changes[id.0]
    }

    pub fn changes(&self) -> impl Iterator<Item = (ChangeId, &ResourceChange)> {
        self.changes.iter().enumerate().map(|(index, change)| (ChangeId(index), change))
    }

    /// The planned changes, the drift and the deferred changes.
    pub fn all_changes(&self) -> impl Iterator<Item = &ResourceChange> {
        self.changes.iter().chain(&self.drift).chain(self.deferred.iter().map(|deferred| &deferred.change))
    }

    /// The old and the new value of a resource or an output. An invocation has only a new one.
    pub fn sides(&self, owner: Owner) -> (&Value, &Value) {
        let change = match owner {
            Owner::Change(id) => self.change(id),
            Owner::Deferred(index) => &self.deferred[index].change,
            Owner::Drift(index) => &self.drift[index],
            Owner::Output(index) => return (&self.outputs[index].before, &self.outputs[index].after),
            Owner::Invocation(index) => return (&Value::NULL, &self.invocations[index].config),
        };
        (&change.before, &change.after)
    }

    /// Whether the configuration writes neither of its sides: the object leaves the state, or this is its drift.
    pub fn has_only_old_values(&self, owner: Owner) -> bool {
        self.sides(owner).1.is_null() || matches!(owner, Owner::Drift(_))
    }

    /// The resource change, if the owner is one.
    pub fn resource(&self, owner: Owner) -> Option<&ResourceChange> {
        match owner {
            Owner::Change(id) => Some(self.change(id)),
            Owner::Deferred(index) => Some(&self.deferred[index].change),
            Owner::Drift(index) => Some(&self.drift[index]),
            Owner::Output(_) | Owner::Invocation(_) => None,
        }
    }

    /// Whether an unknown value is kept as it is written, with no conversion by a provider.
    pub fn takes_any_type(&self, id: UnknownId) -> bool {
        let site = self.site(id);
        let attribute = site.path.first().and_then(Step::as_key).map_or("", |name| name);
        self.resource(site.owner).is_none_or(|change| change.knowledge.takes_any_type(attribute))
    }

    /// The positions of one owner's unknown values.
    pub fn own_unknowns(&self, owner: Owner) -> Range<usize> {
        self.resource(owner)
            .map_or_else(|| owner.positions_in(&self.unknowns, |site| site.owner), |it| it.unknowns.clone())
    }

    /// The positions of the unknown values of these changes. What follows the last change goes with it.
    pub fn unknowns_of(&self, changes: &Range<usize>) -> Range<usize> {
        let first_of = |at| self.unknowns.partition_point(|site| site.owner < Owner::Change(ChangeId(at)));
        let end = if changes.end == self.changes.len() { self.unknowns.len() } else { first_of(changes.end) };
        first_of(changes.start)..end
    }

    pub fn site(&self, id: UnknownId) -> &UnknownSite {
        &self.unknowns[id.0]
    }
}

/// A provider configuration as a state names it, such as `module.a.provider["example.com/acme/example"].west`.
#[derive(Clone, Debug)]
pub struct ProviderAddress(pub(super) Str);

impl ProviderAddress {
    /// Whether it has the module and the alias of the configuration that a plan calls `key`, as in
    /// `module.a:example.west`.
    pub fn is(&self, key: &str) -> bool {
        let (module, name) = key.rsplit_once(':').unwrap_or(("", key));
        let alias = name.split_once('.').map_or("", |(_, alias)| alias);
        let Some((own_module, rest)) = self.0.split_once("provider[") else { return false };
        let own_alias = rest.split_once(']').map_or("", |(_, alias)| alias);
        own_module.trim_end_matches('.') == module && own_alias.trim_start_matches('.') == alias
    }
}
