//! What the apply takes from the configuration besides arguments: the provider's settings, and provisioners.

use foldhash::HashMap;

use crate::base::address::{ModuleStep, Str};
use crate::base::value::{Gap, Value};
use crate::eval::Evaluator;
use crate::explain::trace::conflicts;
use crate::input::config::refactoring::covers;
use crate::input::config::{Block, Expr, PlannedProvider};
use crate::input::plan::{Action, ResourceChange, mark_by_name};

pub struct SettingsReader<'a> {
    providers: &'a [PlannedProvider],
    evaluator: Evaluator<'a>,
    /// By the provider's address, and the key of its configuration where the plan names that.
    known: HashMap<(Str, Str), Value>,
}

impl<'a> SettingsReader<'a> {
    pub fn new(providers: &'a [PlannedProvider], evaluator: Evaluator<'a>) -> Self {
        SettingsReader { providers, evaluator, known: HashMap::default() }
    }

    /// Null for a change that asks nothing of its provider.
    pub fn of(&mut self, change: &ResourceChange) -> Value {
        if change.action == Action::Forget || change.action == Action::NoOp && change.importing.is_none() {
            return Value::NULL;
        }
        let declared = self.evaluator.context().root.resource(&change.instance);
        let key = (change.provider.clone(), declared.map(|resource| resource.provider.clone()).unwrap_or_default());
        if let Some(known) = self.known.get(&key) {
            return known.clone();
        }
        // Plan JSON does not say which configuration an object has whose block is gone, so all of that provider count.
        let own = self.providers.binary_search_by(|provider| provider.key.cmp(&key.1));
        let listed = own.map_or(self.providers, |at| &self.providers[at..=at]);
        let candidates = listed.iter().filter(|it| own.is_ok() || it.may_be(&key.0));
        let all: Vec<Value> = candidates.map(|provider| self.written(provider)).filter(|it| !it.is_empty()).collect();
        // Terraform and OpenTofu find the same provider in different registries.
        let name = key.0.split_once('/').map_or(&*key.0, |(_, name)| name);
        let settings = Value::tuple([name.into(), mark_by_name(&Value::tuple(all))]);
        self.known.entry(key).or_insert(settings).clone()
    }

    fn written(&mut self, provider: &'a PlannedProvider) -> Value {
        let recorded = self.evaluator.block(&provider.module, &provider.body).map(|it| it.value()).unwrap_or_default();
        let module = self.evaluator.context().root.descend(&provider.module);
        let source = module.and_then(|module| module.providers.get(provider.name()));
        match source.and_then(|body| self.evaluator.block(&provider.module, body)).map(|it| it.value()) {
            Some(written) if conflicts(&recorded, &written) == 0 || written.has_hole() => written,
            _ if recorded.is_empty() => recorded,
            // Plan JSON leaves out `dynamic` blocks.
            _ => Value::opaque([recorded]),
        }
    }
}

/// The provisioners that a change runs, each as an object with its type as the key, and their connection. Null if it runs none.
pub fn provisioners(evaluator: &mut Evaluator, change: &ResourceChange) -> Value {
    let (root, instance) = (evaluator.context().root, &change.instance);
    let (creates, destroys) = (change.action.creates(), change.action.destroys());
    let mut all = Vec::new();
    let mut add = |module: &[ModuleStep], blocks| {
        let blocks: &[Block] = blocks;
        let runs = |block: &&Block| match block.body.arguments.get("when").map(|when| &when.expr) {
            Some(Expr::Literal(when)) if when.as_str().is_some_and(|when| &**when == "destroy") => destroys,
            // Plan JSON does not say when it runs.
            _ => creates || destroys && !block.body.complete,
        };
        if !blocks.iter().any(|block| &*block.name != CONNECTION && runs(&block)) {
            return;
        }
        let own = if creates { &change.after } else { &change.before };
        for block in blocks.iter().filter(|block| &*block.name == CONNECTION || runs(block)) {
            let written = evaluator.provisioner(module, instance, &block.body, own).map(|it| mark_by_name(&it.value()));
            let written = written.unwrap_or_else(|| Gap::Failed.into());
            all.push(Value::object([(
                block.name.clone(),
                if block.body.complete { written } else { Value::opaque([written]) },
            )]));
        }
    };
    if let Some(resource) = root.resource(instance) {
        add(&instance.module, &resource.provisioners);
    }
    let address = instance.parts();
    for depth in 0..=instance.module.len() {
        let module = &instance.module[..depth];
        for (from, blocks) in root.descend(module).iter().flat_map(|it| &it.removed_provisioners) {
            if covers(from, &address[2 * depth..]) {
                add(module, blocks);
            }
        }
    }
    if all.is_empty() { Value::NULL } else { Value::tuple(all) }
}

/// The name of the block among a resource's provisioners that says how they connect.
const CONNECTION: &str = "connection";
