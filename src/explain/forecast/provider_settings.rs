//! Whether a provider still works in the account and region in which it made an old value.
//!
//! A plan has no record of the old settings, so this rests on evidence about one provider configuration, alias and
//! all: what its block states, which of its objects the refresh found, and what the base has for that block.

use foldhash::HashMap;

use super::level::Level;
use crate::base::address::{Instance, Mode, Str};
use crate::base::providers::conventions::holds_defaults;
use crate::base::providers::{self, Whereabouts};
use crate::base::threads;
use crate::base::value::Value;
use crate::eval::{Context, Evaluator, Files, Pass};
use crate::explain::trace::Walker;
use crate::input::config::references::body_references;
use crate::input::config::{self, Body, Module, PlannedProvider, hcl};
use crate::input::plan::{Engine, Plan, ResourceChange};

pub struct ProviderSettings<'a> {
    plan: &'a Plan,
    root: &'a Module,
    /// By the key under which resources name the configuration, such as `example.west`.
    evidence: HashMap<Str, PlaceEvidence>,
}

#[derive(Default)]
struct PlaceEvidence {
    /// By its block, or by a data source that has read its settings for this plan.
    stated: Whereabouts,
    /// That, and what all the objects agree on that the refresh found through it. One that it did not find proves nothing.
    known: Whereabouts,
    has_found_objects: bool,
    /// It has no settings that an edit could have changed, or the base has the same constants.
    is_unedited: bool,
    /// The base has other settings, or they are not known yet.
    may_move: bool,
    /// With OpenTofu's `for_each`, one key stands for several configurations.
    is_repeated: bool,
}

impl<'a> ProviderSettings<'a> {
    pub fn new(context: Context<'a>, base: Option<&dyn Files>) -> Self {
        let (plan, root) = (context.inventory.plan, context.root);
        let base =
            if root.has_source_code { base.and_then(|files| Some((root_module(files, plan)?, files))) } else { None };
        let base = base.as_ref().map(|(root, files)| Context { root, files: Some(*files), ..context });
        let providers = config::planned_providers(&plan.configuration);
        let evidence =
            providers.iter().map(|provider| (provider.key.clone(), PlaceEvidence::of(provider, context, base)));
        let mut settings = ProviderSettings { plan, root, evidence: evidence.collect() };
        settings.add_objects();
        settings
    }

    fn add_objects(&mut self) {
        for read in self.plan.state.iter().filter(|object| object.instance.resource.mode == Mode::Data) {
            let knowledge = providers::about(&read.instance.resource);
            // An argument could ask for another place than the provider's.
            let declared = self.root.resource(&read.instance).filter(|it| it.body.arguments.is_empty());
            if let Some(declared) = declared
                && knowledge.reads_settings()
                && let Some(evidence) = self.evidence.get_mut(&declared.provider).filter(|it| !it.is_repeated)
            {
                let shown = Whereabouts::of_object(&knowledge, &read.values, &Value::NULL);
                evidence.stated = std::mem::take(&mut evidence.stated).or(&shown);
            }
        }
        let mut found: HashMap<&Str, Vec<Whereabouts>> = HashMap::default();
        let place_of = |change: &ResourceChange| {
            let key = self.key(&change.instance).filter(|_| was_found(change))?;
            Some((key, Whereabouts::of_object(&change.knowledge, &change.before, &change.identity)))
        };
        for (key, shown) in threads::flat_map(&self.plan.changes, place_of) {
            if !self.evidence.entry(key.clone()).or_default().is_repeated {
                found.entry(key).or_default().push(shown);
            }
        }
        for (key, evidence) in &mut self.evidence {
            let objects = found.remove(key).unwrap_or_default();
            evidence.known = evidence.stated.clone().or(&Whereabouts::shared_by(&objects));
            evidence.has_found_objects = !objects.is_empty();
        }
    }

    /// The key of the configuration that an instance uses. None if it is no longer declared.
    pub fn key(&self, instance: &Instance) -> Option<&'a Str> {
        Some(&self.root.resource(instance)?.provider)
    }

    /// What the configuration of `change` states of one part of its place, such as `region`.
    pub fn stated(&self, change: &ResourceChange, part: &str) -> Option<&str> {
        self.evidence.get(self.key(&change.instance)?)?.stated.get(part)
    }

    /// The first level at which the account and region in `old` may be taken for those of the new object. `old` is
    /// what was at the same address if `is_same_address`, and otherwise another object of the type.
    pub fn level_of_same_place(&self, change: &ResourceChange, old: &Value, is_same_address: bool) -> Option<Level> {
        let unlisted = PlaceEvidence::default();
        let evidence = self.key(&change.instance).and_then(|key| self.evidence.get(key)).unwrap_or(&unlisted);
        // The refresh has just found this very object through the configuration.
        let is_refreshed = is_same_address && was_found(change);
        let identity = if is_refreshed { &change.identity } else { &Value::NULL };
        let shown = Whereabouts::of_object(&change.knowledge, old, identity).left_open_in(&change.after);
        if evidence.stated.contradicts(&shown) {
            return None;
        }
        if is_refreshed && !evidence.may_move || !shown.is_empty() && evidence.stated.confirms(&shown) {
            return Some(Level::Certain);
        }
        let is_likely = is_refreshed || !shown.is_empty() && evidence.known.confirms(&shown);
        (is_likely || shown.is_empty() && self.are_unchanged(change, old)).then_some(Level::Likely)
    }

    /// Whether `change` goes through a provider with the settings that gave `old`, in every respect that we can see.
    pub fn are_unchanged(&self, change: &ResourceChange, old: &Value) -> bool {
        let Some(key) = self.key(&change.instance) else { return false };
        // A provider without a block is not listed by all versions. Before 1.2, neither is one that a module is given.
        let unlisted = PlaceEvidence { is_unedited: !key.contains([':', '.']), ..PlaceEvidence::default() };
        let evidence = self.evidence.get(key).unwrap_or(&unlisted);
        let shown = Whereabouts::of_object(&change.knowledge, old, &Value::NULL).left_open_in(&change.after);
        let is_switched = self.plan.previous_provider(&change.instance).is_some_and(|previous| !previous.is(key));
        !is_switched
            && !evidence.may_move
            && !evidence.known.contradicts(&shown)
            && (evidence.is_unedited || evidence.has_found_objects)
    }
}

impl PlaceEvidence {
    fn of(provider: &PlannedProvider, context: Context, base: Option<Context>) -> PlaceEvidence {
        let body = provider.body_in(context.root);
        let settings = evaluated(context, provider, Some(body));
        let references = body_references(body);
        let is_repeated = references.iter().any(|it| it[0].as_key().is_some_and(|root| &**root == "each"));
        let has_unknown_setting = !Walker::new(context.inventory).walk(&settings).upstream.is_empty();
        // Of the base, only the root module is read.
        let base = if provider.module.is_empty() { base } else { None };
        let earlier = base.map(|base| evaluated(base, provider, base.root.providers.get(provider.name())));
        let is_edited = earlier.as_ref().is_some_and(|earlier| differ(earlier, &settings));
        // The base is evaluated with this plan's variables, so it proves nothing of a block that reads any.
        let is_as_in_base = references.is_empty() && earlier.is_some_and(|earlier| earlier.same(&settings));
        PlaceEvidence {
            stated: Whereabouts::of_settings(&settings),
            is_unedited: settings.is_empty() || is_as_in_base,
            may_move: has_unknown_setting || is_edited,
            is_repeated,
            ..PlaceEvidence::default()
        }
    }
}

/// An import finds its object wherever the provider works now, so it does not show that this stayed.
fn was_found(change: &ResourceChange) -> bool {
    change.instance.resource.mode == Mode::Managed && !change.before.is_null() && change.importing.is_none()
}

/// The settings of a block, except default tags and labels.
fn evaluated<'a>(context: Context<'a>, provider: &PlannedProvider, body: Option<&'a Body>) -> Value {
    let written = body.and_then(|body| Evaluator::new(context, Pass::Planned).block(&provider.module, body));
    let all = written.map(|written| written.value()).unwrap_or_default();
    Value::object(all.entries().iter().filter(|(name, _)| !holds_defaults(name) && &**name != "alias").cloned())
}

/// Whether a setting comes, goes or gets another known value.
fn differ(earlier: &Value, settings: &Value) -> bool {
    earlier.entries().iter().chain(settings.entries()).any(|(name, _)| {
        let (old, new) = (earlier.field(name), settings.field(name));
        if old.has_hole() || new.has_hole() { old.is_null() || new.is_null() } else { old.differs(new) }
    })
}

/// The root module of the base, without the modules that it calls. None if any of it cannot be read.
fn root_module(base: &dyn Files, plan: &Plan) -> Option<Module> {
    let names = hcl::module_files(base.list(".", "*", ".")?, plan.engine == Engine::OpenTofu);
    let file = |name: String| {
        let text = String::from_utf8(base.read(&name, ".")?.bytes).ok()?;
        Some(hcl::SourceFile { name, text: Ok(text) })
    };
    let files: Vec<hcl::SourceFile> = names.into_iter().map(file).collect::<Option<_>>()?;
    let parsed = hcl::parse_module(".", Some(files).filter(|files| !files.is_empty())?);
    parsed.faults.is_empty().then(|| Module { dir: Some(".".into()), has_source_code: true, ..parsed.module })
}
