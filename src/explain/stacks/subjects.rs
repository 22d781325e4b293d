//! The parts of a stack that an input can reach.

use crate::base::address::{Instance, Mode, ModuleStep, Str};
use crate::eval::{Context, ModuleInstance, ResourceInstance};
use crate::input::config::Module;
use crate::input::plan::Owner;

pub enum StackSubject<'a> {
    /// The arguments of one instance.
    Object(ResourceInstance<'a>),
    /// Which instances a resource has, in one instance of its module.
    Instances(Instance),
    /// Which instances the last of these calls has.
    Call(Vec<ModuleStep>),
    Provider(&'a Str),
    /// Holds a position in the plan's outputs.
    Output(usize),
}

pub fn all<'a>(context: Context<'a>) -> Vec<StackSubject<'a>> {
    let mut all = Vec::new();
    add(context.root, Some(&context.inventory.root), &[], &mut all);
    all.extend(context.root.providers.keys().map(StackSubject::Provider));
    all.extend((0..context.inventory.plan.outputs.len()).map(StackSubject::Output));
    all
}

fn add<'a>(
    module: &Module,
    planned: Option<&ModuleInstance<'a>>,
    path: &[ModuleStep],
    all: &mut Vec<StackSubject<'a>>,
) {
    for (name, resource) in module.resources.iter().filter(|(name, _)| name.mode == Mode::Managed) {
        let instances = Instance { module: path.to_vec(), resource: name.clone(), key: None };
        all.extend(resource.repetition.is_some().then_some(StackSubject::Instances(instances)));
        let members = planned.and_then(|planned| planned.resources.get(name));
        all.extend(members.into_iter().flatten().copied().map(StackSubject::Object));
    }
    for (name, call) in &module.calls {
        let inner = |key| [path, &[ModuleStep { call: name.clone(), key }]].concat();
        all.extend(call.repetition.is_some().then(|| StackSubject::Call(inner(None))));
        match planned.and_then(|planned| planned.calls.get(name)) {
            Some(instances) => {
                instances.iter().for_each(|(key, it)| add(&call.module, Some(it), &inner((*key).clone()), all))
            }
            None if call.repetition.is_none() => add(&call.module, None, &inner(None), all),
            None => {}
        }
    }
}

impl<'a> StackSubject<'a> {
    pub fn address(&self, context: Context<'a>) -> String {
        match self {
            StackSubject::Object(member) => context.inventory.instance(*member).to_string(),
            StackSubject::Instances(instance) => instance.to_string(),
            StackSubject::Call(path) => path.iter().map(ToString::to_string).collect::<Vec<_>>().join("."),
            StackSubject::Provider(key) => format!("provider.{key}"),
            StackSubject::Output(at) => context.inventory.plan.outputs[*at].name.to_string(),
        }
    }

    pub fn owner(&self) -> Option<Owner> {
        match self {
            StackSubject::Object(ResourceInstance::Change(id)) => Some(Owner::Change(*id)),
            StackSubject::Output(at) => Some(Owner::Output(*at)),
            _ => None,
        }
    }
}
