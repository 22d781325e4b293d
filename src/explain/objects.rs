//! The managed objects of all stacks of a run, with what their arguments are and will be.

use std::collections::BTreeSet;
use std::sync::{Mutex, OnceLock};

use foldhash::{HashMap, HashSet};

use crate::base::address::{Mode, Step, Str};
use crate::base::providers::Whereabouts;
use crate::base::providers::containment::at_dotted_path;
use crate::base::providers::conventions::IDENTITIES;
use crate::base::threads;
use crate::base::value::{ChangeId, Hole, UnknownId, Value};
use crate::eval::{Context, Evaluator, Pass};
use crate::explain::causes::{Causes, Note};
use crate::explain::forecast::Forecasts;
use crate::explain::trace::{OriginKind, Unknown};
use crate::input::config::graph::{Graph, Node};
use crate::input::config::{PlannedProvider, Resource, planned_providers};
use crate::input::plan::{Action, Engine, Plan, ResourceChange};
use crate::redact::Label;

/// One plan of the run, with what the earlier stages found.
pub struct StudiedStack<'a> {
    pub label: Label,
    pub context: Context<'a>,
    pub unknowns: &'a [Unknown],
    pub forecasts: &'a Forecasts,
    pub causes: &'a Causes,
}

/// The position of a stack, and of a change in its plan.
pub type ObjectKey = (usize, ChangeId);

pub struct RunObjects<'a> {
    pub stacks: Vec<StackObjects<'a>>,
}

/// All but `position` and `inputs` is worked out when a rule first asks, which most plans never do.
pub struct StackObjects<'a> {
    position: usize,
    inputs: &'a StudiedStack<'a>,
    managed: OnceLock<Vec<ChangeId>>,
    graph: OnceLock<Graph<'a>>,
    providers: OnceLock<Vec<PlannedProvider>>,
    /// By the key of a provider's configuration.
    places: OnceLock<HashMap<Str, ProviderPlace>>,
    awaited: Mutex<HashMap<Node, HashSet<Node>>>,
}

/// Where one configuration of a provider works.
struct ProviderPlace {
    whereabouts: Whereabouts,
    settings: Value,
}

#[derive(Clone, Copy)]
pub struct RunObject<'a> {
    stack: &'a StackObjects<'a>,
    pub id: ChangeId,
    pub change: &'a ResourceChange,
}

/// What an argument will be after the apply.
pub enum NewArgument {
    /// With whether that is certain.
    Known(Value, bool),
    /// The configuration leaves it to the provider, as it often does with a region.
    Unset,
    /// The id of this object, which is not made yet.
    IdOf(ChangeId),
    Unknown,
}

impl<'a> RunObjects<'a> {
    pub fn new(stacks: &'a [StudiedStack<'a>]) -> Self {
        let of_stack = |(position, inputs)| {
            let (managed, graph, providers, places, awaited) = Default::default();
            StackObjects { position, inputs, managed, graph, providers, places, awaited }
        };
        RunObjects { stacks: stacks.iter().enumerate().map(of_stack).collect() }
    }

    pub fn get(&'a self, stack: usize, id: ChangeId) -> RunObject<'a> {
        self.stacks[stack].get(id)
    }

    pub fn all(&'a self) -> impl Iterator<Item = RunObject<'a>> {
        self.stacks.iter().flat_map(StackObjects::managed)
    }

    /// The results for all objects in order, worked out on all cores.
    pub fn flat_map<R: IntoIterator<Item: Send>>(&'a self, map: impl Fn(RunObject<'a>) -> R + Sync) -> Vec<R::Item> {
        threads::flat_map(&Vec::from_iter(self.all()), |object| map(*object))
    }
}

impl<'a> StackObjects<'a> {
    pub fn plan(&self) -> &'a Plan {
        self.inputs.context.inventory.plan
    }

    pub fn graph(&self) -> &Graph<'a> {
        self.graph.get_or_init(|| Graph::new(self.inputs.context.root))
    }

    /// Its managed objects that exist outside the state.
    pub fn managed(&'a self) -> impl Iterator<Item = RunObject<'a>> {
        let is_managed =
            |it: &ResourceChange| it.instance.resource.mode == Mode::Managed && !it.knowledge.lives_in_state();
        let find = || self.plan().changes().filter(|(_, change)| is_managed(change)).map(|(id, _)| id).collect();
        self.managed.get_or_init(find).iter().map(|id| self.get(*id))
    }

    pub fn get(&'a self, id: ChangeId) -> RunObject<'a> {
        RunObject { stack: self, id, change: self.plan().change(id) }
    }

    fn providers(&self) -> &[PlannedProvider] {
        self.providers.get_or_init(|| planned_providers(&self.plan().configuration))
    }

    fn place(&'a self, key: &str) -> Option<&'a ProviderPlace> {
        let find_all = || {
            let mut shown: HashMap<&Str, Vec<Whereabouts>> = HashMap::default();
            for object in self.plan().changes().map(|(id, _)| self.get(id)) {
                if let Some(key) = object.provider_key() {
                    shown.entry(key).or_default().push(object.whereabouts());
                }
            }
            let mut evaluator = Evaluator::new(self.inputs.context, Pass::Planned);
            let place = |provider: &PlannedProvider| {
                let settings = evaluator.provider(&provider.module, provider.name(), &|_| true).unwrap_or_default();
                let shown = Whereabouts::shared_by(shown.get(&provider.key).map_or(&[], Vec::as_slice));
                let whereabouts = Whereabouts::of_settings(&settings).or(&shown);
                (provider.key.clone(), ProviderPlace { whereabouts, settings })
            };
            self.providers().iter().map(place).collect()
        };
        self.places.get_or_init(find_all).get(key)
    }
}

impl<'a> RunObject<'a> {
    pub fn key(self) -> ObjectKey {
        (self.stack.position, self.id)
    }

    pub fn label(self) -> Label {
        self.stack.inputs.label.clone()
    }

    pub fn is_in_stack_of(self, other: RunObject) -> bool {
        self.stack.position == other.stack.position
    }

    /// Another object of its own plan.
    pub fn sibling(self, id: ChangeId) -> RunObject<'a> {
        self.stack.get(id)
    }

    pub fn type_name(self) -> &'a str {
        &self.change.instance.resource.type_name
    }

    pub fn notes(self) -> &'a [Note] {
        self.stack.inputs.causes.get(self.id).map_or(&[], |cause| &cause.outcome_notes)
    }

    /// None if its block is gone.
    pub fn declaration(self) -> Option<&'a Resource> {
        self.stack.inputs.context.root.resource(&self.change.instance)
    }

    /// Whether `ignore_changes` covers this argument.
    pub fn ignores(self, argument: &str) -> bool {
        let lifecycle = self.declaration().and_then(|declaration| declaration.lifecycle.as_ref());
        let mut ignored = lifecycle.into_iter().flat_map(|lifecycle| &lifecycle.ignore_changes);
        ignored.any(|path| path.first().is_none_or(|step| *step == Step::key(argument)))
    }

    /// Whether it exists, and the plan keeps it.
    pub fn stays(self) -> bool {
        matches!(self.change.action, Action::NoOp | Action::Update) && !self.change.before.is_null()
    }

    /// Whether the apply leaves its arguments as they are. None if not, and else whether that is certain.
    pub fn keeps_its_arguments(self) -> Option<bool> {
        match self.stack.inputs.forecasts.changes.get(&self.id) {
            _ if self.change.action == Action::NoOp => Some(true),
            Some(forecast) if forecast.is_same() => Some(forecast.certain),
            _ => None,
        }
    }

    /// `argument` may lead into a block, as `metadata.name` does.
    pub fn old(self, argument: &str) -> &'a Value {
        at_dotted_path(&self.change.before, argument)
    }

    pub fn planned(self, argument: &str) -> NewArgument {
        let value = at_dotted_path(&self.change.after, argument);
        match value.as_hole() {
            Some(Hole::Unknown { id, .. }) => self.foreseen(*id, self.old(argument)),
            _ if value.has_hole() => NewArgument::Unknown,
            _ if value.unmarked().is_empty() => NewArgument::Unset,
            _ => NewArgument::Known(value.clone(), true),
        }
    }

    /// Its values after the apply, and whether all that was filled in is certain. An unknown value is null if the
    /// configuration leaves it to the provider, and otherwise its forecast or its preview, which may have holes.
    pub fn planned_values(self) -> (Value, bool) {
        let mut certain = true;
        (self.filled(&self.change.after, &self.change.before, &mut certain), certain)
    }

    fn filled(self, value: &Value, old: &Value, certain: &mut bool) -> Value {
        crate::base::stack::grow_if_low!(self.filled(value, old, certain));
        let Some(Hole::Unknown { id, .. }) = value.as_hole() else {
            let fill = |step, child: &Value| self.filled(child, old.child(&step).unwrap_or(&Value::NULL), certain);
            return if value.has_hole() { value.map_steps(fill) } else { value.clone() };
        };
        let origin = &self.stack.inputs.unknowns[id.0].origin;
        match (self.foreseen(*id, old), &origin.preview) {
            (NewArgument::Known(known, is_sure), _) => {
                *certain &= is_sure;
                known
            }
            (NewArgument::Unset, _) => Value::NULL,
            (_, Some(preview)) if !preview.has_mask() => preview.comparable(),
            _ => value.clone(),
        }
    }

    fn foreseen(self, id: UnknownId, old: &Value) -> NewArgument {
        let StudiedStack { unknowns, forecasts, .. } = self.stack.inputs;
        let origin = &unknowns[id.0].origin;
        let expected = forecasts.expected.get(&id).map(|it| (&it.value, it.certain));
        let preview = expected.or(origin.preview.as_ref().map(|preview| (preview, origin.certain)));
        match (forecasts.unknowns.get(&id), preview, &*origin.sources) {
            (Some(forecast), ..) if forecast.is_same() => NewArgument::Known(old.clone(), forecast.certain),
            _ if origin.kind == OriginKind::Provider => NewArgument::Unset,
            (_, Some((value, certain)), _) if !value.has_mask() && !value.comparable().has_hole() => {
                NewArgument::Known(value.comparable(), certain)
            }
            (_, None, [source])
                if origin.certain && IDENTITIES.iter().any(|name| *source.attribute.path == [Step::key(name)]) =>
            {
                NewArgument::IdOf(source.attribute.change)
            }
            _ => NewArgument::Unknown,
        }
    }

    /// The one other object that an unknown argument is made from.
    pub fn only_source(self, argument: &str) -> Option<RunObject<'a>> {
        let Hole::Unknown { id, .. } = at_dotted_path(&self.change.after, argument).as_hole()? else { return None };
        let [source] = &*self.stack.inputs.unknowns[id.0].origin.sources else { return None };
        Some(self.sibling(source.attribute.change))
    }

    /// The objects that its unknown values are made from.
    pub fn sources(self) -> BTreeSet<ChangeId> {
        let unknowns = self.stack.inputs.unknowns[self.change.unknowns.clone()].iter();
        unknowns.flat_map(|unknown| unknown.origin.sources.iter()).map(|source| source.attribute.change).collect()
    }

    /// Whether Terraform applies it only after `other`.
    pub fn waits_for(self, other: RunObject) -> bool {
        let mut awaited = threads::locked(&self.stack.awaited);
        let all = |node: &Node| self.stack.graph().awaited(node).into_iter().collect();
        self.is_in_stack_of(other)
            && awaited
                .entry(Node::of(&self.change.instance))
                .or_insert_with_key(all)
                .contains(&Node::of(&other.change.instance))
    }

    /// Whether the two are in one account, region or cluster. None if nothing shows that, and else whether it is certain.
    pub fn shares_place_with(self, other: RunObject<'a>) -> Option<bool> {
        let [own, its] = [self, other].map(RunObject::whereabouts);
        let keys = [self, other].map(RunObject::provider_key);
        if own.contradicts(&its) {
            return None;
        } else if self.is_in_stack_of(other)
            && keys[0] == keys[1]
            && let Some(key) = keys[0]
        {
            // OpenTofu may repeat a configuration that has an alias, with `for_each`.
            return Some(self.stack.plan().engine == Engine::Terraform || !key.contains('.'));
        } else if self.is_in_stack_of(other) && self.change.provider != other.change.provider {
            // Two providers of one stack, such as those for Helm and Kubernetes, nearly always work in one place.
            return Some(false);
        } else if self.is_in_stack_of(other) && keys.contains(&None) {
            return Some(self.configurations().count() <= 1);
        }
        let [own_place, its_place] = [self.stack.place(keys[0]?)?, other.stack.place(keys[1]?)?];
        let (own, its) = (own.or(&own_place.whereabouts), its.or(&its_place.whereabouts));
        // Empty settings come from the environment, which may be another for each stack.
        let have_same_settings = !own_place.settings.is_empty()
            && !own_place.settings.has_hole()
            && own_place.settings.same(&its_place.settings)
            && own.is_empty();
        (!own.contradicts(&its) && (own.shares_account_with(&its) || have_same_settings)).then_some(false)
    }

    fn whereabouts(self) -> Whereabouts {
        let values = if self.change.before.is_null() { &self.change.after } else { &self.change.before };
        Whereabouts::of_object(&self.change.knowledge, values, &self.change.identity)
    }

    /// A plan does not say which configuration made an object whose block is gone, unless there is just one.
    fn provider_key(self) -> Option<&'a Str> {
        if let Some(declaration) = self.declaration() {
            return Some(&declaration.provider);
        }
        let mut all = self.configurations();
        match (all.next(), all.next()) {
            (Some(only), None) => Some(&only.key),
            _ => None,
        }
    }

    fn configurations(self) -> impl Iterator<Item = &'a PlannedProvider> {
        self.stack.providers().iter().filter(|provider| provider.may_be(&self.change.provider))
    }
}
