//! Masks `variables` and the constants in `configuration`. Nothing there has a mark, and Terraform prints none of it.
//!
//! A constant is masked if what it is written into is, or if no object shows that it is none, as for a write-only
//! argument. Of a provider's settings and a provisioner's, only what is named like a plain setting is kept.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use super::fields::{self, map_entries};
use super::objects::WrittenObjects;
use crate::base::address::{Instance, ResourceName, Str};
use crate::base::providers::conventions::holds_defaults;
use crate::base::providers::secret_hints::describes_a_secret;
use crate::base::value::{Location, Mark, Value};
use crate::eval::Context;
use crate::input::config::{Module, Variable, is_expression};
use crate::input::plan::Engine;
use crate::redact::{Masker, PlanSecrets};

/// The names of the calls that lead to a resource's module, and its own.
pub type DeclaredName = (Vec<Str>, ResourceName);

pub fn block_name(instance: &Instance) -> DeclaredName {
    (instance.module.iter().map(|step| step.call.clone()).collect(), instance.resource.clone())
}

/// The name of an entry of `resources`, in the module that these calls lead to.
pub fn declared_name(calls: &[Str], resource: &Value) -> Option<DeclaredName> {
    Some((calls.to_vec(), Instance::parse(resource.get("address")?.as_str()?)?.0.resource))
}

pub struct Constants<'a> {
    context: Context<'a>,
    /// The old and new values of the instances of each block.
    objects: HashMap<DeclaredName, Vec<Value>>,
    masker: RefCell<Masker<'a>>,
    /// The root variables that go into a provider's masked settings.
    credentials: Vec<Str>,
    /// The calls that lead to each module that has an object, and to all above it.
    modules_with_objects: HashSet<Vec<Str>>,
    /// The root variables that go into a resource or a module with no object, which would show whether they are secret.
    unused: Vec<Str>,
    /// All text that the objects show. It is gathered only if some variable needs it.
    shown: OnceCell<HashSet<Str>>,
}

/// How a constant is told to be a secret, beyond its name, its form and its equality with one.
#[derive(Clone, Copy)]
enum ConstantUse<'v> {
    /// It is written into these values.
    Into(&'v WrittenValues),
    Setting,
    Secret,
    Other,
}

/// What the instances of a block have at one place.
struct WrittenValues {
    values: Vec<Value>,
    has_secret: bool,
    is_null: bool,
    /// By a name, and whether that is an argument's. The nested blocks of one type all ask for the same.
    parts: RefCell<HashMap<(Str, bool), Rc<WrittenValues>>>,
}

impl WrittenValues {
    fn new(values: Vec<Value>) -> WrittenValues {
        let (has_secret, is_null) = (values.iter().any(Value::has_secret), values.iter().all(Value::is_null));
        WrittenValues { values, has_secret, is_null, parts: RefCell::default() }
    }

    fn part(&self, name: &Str, is_argument: bool) -> Rc<WrittenValues> {
        let find =
            || WrittenValues::new(self.values.iter().flat_map(|it| parts_named(it, name, is_argument)).collect());
        self.parts.borrow_mut().entry((name.clone(), is_argument)).or_insert_with(|| find().into()).clone()
    }
}

impl<'a> Constants<'a> {
    pub fn new(context: Context<'a>, written: &WrittenObjects, secrets: &'a PlanSecrets<'a>) -> Self {
        let plan = context.inventory.plan;
        let mut objects: HashMap<DeclaredName, Vec<Value>> = HashMap::default();
        let planned = plan.changes.iter().map(|change| &change.instance).zip(&written.planned);
        let deferred = plan.deferred.iter().map(|one| (&one.change.instance, &one.change.after));
        for (instance, values) in planned.chain(deferred).chain(written.prior.iter().map(|(one, values)| (one, values)))
        {
            objects.entry(block_name(instance)).or_default().push(values.clone());
        }
        let mut credentials = Vec::new();
        for provider in plan.configuration.field("provider_config").children() {
            add_credentials("", provider.field("expressions"), &mut credentials);
        }
        let modules = objects.keys().flat_map(|(calls, _)| (0..=calls.len()).map(|length| calls[..length].to_vec()));
        let modules_with_objects: HashSet<Vec<Str>> = modules.collect();
        let (root, mut unused) = (plan.configuration.field("root_module"), Vec::new());
        let resources = root.field("resources").children();
        let resources = resources.filter(|it| declared_name(&[], it).is_none_or(|name| !objects.contains_key(&name)));
        let calls = root.field("module_calls").entries().iter();
        let calls =
            calls.filter(|(name, _)| !modules_with_objects.contains(std::slice::from_ref(name))).map(|(_, call)| call);
        resources.chain(calls).for_each(|block| add_credentials("", block.field("expressions"), &mut unused));
        let (masker, shown) = (secrets.masker().into(), OnceCell::new());
        Constants { context, objects, masker, credentials, modules_with_objects, unused, shown }
    }

    pub fn variables(&self, variables: &Value) -> Value {
        let declarations = self.context.inventory.plan.configuration.field("root_module").field("variables");
        map_entries(variables, |name, variable| {
            map_entries(variable, |_, value| {
                // Without its declaration, any variable may be a sensitive one.
                let is_secret = declarations.get(name).is_none_or(is_sensitive);
                self.variable(&[], name, value, is_secret)
            })
        })
    }

    pub fn configuration(&self, configuration: &Value) -> Value {
        let provider = |_: &Str, provider: &Value| self.block(provider, ConstantUse::Setting);
        map_entries(configuration, |key, part| match &**key {
            "provider_config" => map_entries(part, provider),
            "root_module" => self.module(&[], part),
            _ => self.field(key, part),
        })
    }

    fn module(&self, calls: &[Str], json: &Value) -> Value {
        let source = self.context.root.called(calls);
        map_entries(json, |key, part| match &**key {
            "resources" | "actions" => part.map_children(|one| self.resource(calls, source, one)),
            "module_calls" => {
                map_entries(part, |name, call| self.call(&[calls, std::slice::from_ref(name)].concat(), source, call))
            }
            "variables" => map_entries(part, |name, variable| {
                map_entries(variable, |key, field| match &**key {
                    "default" => self.variable(calls, name, field, is_sensitive(variable)),
                    _ => self.field(key, field),
                })
            }),
            "outputs" => map_entries(part, |name, output| {
                let location = source.and_then(|module| module.outputs.get(name)?.value.location.as_ref());
                let usage = if is_sensitive(output) || self.is_encrypted(location) {
                    ConstantUse::Secret
                } else {
                    ConstantUse::Other
                };
                map_entries(output, |key, field| match &**key {
                    "expression" => self.expression(name, field, usage),
                    _ => self.field(key, field),
                })
            }),
            _ => self.field(key, part),
        })
    }

    fn resource(&self, calls: &[Str], source: Option<&Module>, json: &Value) -> Value {
        let name = declared_name(calls, json);
        let objects = name.as_ref().and_then(|name| self.objects.get(name));
        let objects = WrittenValues::new(objects.cloned().unwrap_or_default());
        let location = source.zip(name).and_then(|(module, name)| module.resources.get(&name.1)?.location.as_ref());
        let usage = if self.is_encrypted(location) { ConstantUse::Secret } else { ConstantUse::Into(&objects) };
        self.block(json, usage)
    }

    fn call(&self, calls: &[Str], parent: Option<&Module>, json: &Value) -> Value {
        let source = parent.zip(calls.last()).and_then(|(parent, name)| parent.calls.get(name));
        let is_encrypted = self.is_encrypted(source.and_then(|call| call.location.as_ref()));
        let argument = |name: &Str, expression: &Value| {
            let is_secret = is_encrypted
                || is_sensitive(json.field("module").field("variables").field(name))
                || source.and_then(|call| call.module.variables.get(name)).is_some_and(|it| it.sensitive);
            let usage = match is_secret {
                true => ConstantUse::Secret,
                false if self.modules_with_objects.contains(calls) => ConstantUse::Other,
                false => ConstantUse::Setting,
            };
            self.expression(name, expression, usage)
        };
        map_entries(json, |key, part| match &**key {
            "module" => self.module(calls, part),
            "expressions" => map_entries(part, argument),
            "count_expression" | "for_each_expression" => self.expression("", part, ConstantUse::Other),
            _ => self.field(key, part),
        })
    }

    /// A resource, a provider or a provisioner.
    fn block(&self, json: &Value, usage: ConstantUse) -> Value {
        map_entries(json, |key, part| match &**key {
            "expressions" => self.body(part, usage),
            "provisioners" => part.map_children(|one| self.block(one, ConstantUse::Setting)),
            "count_expression" | "for_each_expression" => self.expression("", part, ConstantUse::Other),
            _ => self.field(key, part),
        })
    }

    fn body(&self, body: &Value, usage: ConstantUse) -> Value {
        map_entries(body, |name, member| {
            let is_argument = matches!(member, Value::Object(_)) && is_expression(member);
            let part: Rc<WrittenValues>;
            let usage = match usage {
                ConstantUse::Into(_) if is_argument && member.get("constant_value").is_none() => {
                    part = WrittenValues::new(Vec::new()).into();
                    ConstantUse::Into(&part)
                }
                ConstantUse::Into(whole) => {
                    part = whole.part(name, is_argument);
                    ConstantUse::Into(&part)
                }
                ConstantUse::Setting if holds_defaults(name) => ConstantUse::Other,
                other => other,
            };
            match member {
                Value::Sequence(_) => member.map_children(|block| self.body(block, usage)),
                Value::Object(_) if !is_argument => self.body(member, usage),
                _ => self.expression(name, member, usage),
            }
        })
    }

    fn expression(&self, name: &str, json: &Value, usage: ConstantUse) -> Value {
        let constant = |value: &Value| {
            let is_secret = match usage {
                ConstantUse::Secret => true,
                ConstantUse::Into(place) => place.has_secret || place.is_null && holds_text(value),
                ConstantUse::Setting => !is_plain_setting(name) && holds_text(value),
                ConstantUse::Other => false,
            };
            self.masker.borrow_mut().masked_constant(name, &value.clone().marked(is_secret.then_some(Mark::Inferred)))
        };
        match json {
            Value::Object(_) => {
                map_entries(json, |key, part| if key == "references" { self.field(key, part) } else { constant(part) })
            }
            _ => constant(json),
        }
    }

    fn variable(&self, calls: &[Str], name: &Str, value: &Value, is_secret: bool) -> Value {
        let declared = self.context.root.called(calls).and_then(|module| module.variables.get(name));
        let is_secret = is_secret
            || declared.is_some_and(|it| it.sensitive || self.is_encrypted(it.location.as_ref()))
            || declared.is_some_and(|it| self.may_be_ephemeral(name, it, value))
            || calls.is_empty()
                && (self.credentials.contains(name) || self.unused.contains(name) && !self.is_shown(value));
        let private =
            if calls.is_empty() { self.context.inventory.plan.private_variables.field(name) } else { &Value::NULL };
        let marked = value.marked_like(private).marked(is_secret.then_some(Mark::Inferred));
        self.masker.borrow_mut().masked_constant(name, &marked)
    }

    /// Terraform's JSON has the default of an ephemeral variable, and only the source says that it is one. A value that
    /// some object shows is none.
    fn may_be_ephemeral(&self, name: &str, declared: &Variable, value: &Value) -> bool {
        let plan = self.context.inventory.plan;
        let is_untold = declared.location.is_none() && plan.engine == Engine::Terraform && !plan.is_older_than((1, 10));
        is_untold
            && !is_plain_setting(name)
            && declared.default.as_ref().is_some_and(|it| it.same(value))
            && !self.is_shown(value)
    }

    /// Whether some object shows each text in `value`.
    fn is_shown(&self, value: &Value) -> bool {
        let texts = |values: &mut dyn Iterator<Item = &Value>| {
            let mut found = HashSet::default();
            values.for_each(|value| add_texts(value, &mut found));
            found
        };
        let shown = self.shown.get_or_init(|| texts(&mut self.objects.values().flatten()));
        texts(&mut [value].into_iter()).is_subset(shown)
    }

    fn field(&self, key: &str, value: &Value) -> Value {
        fields::masked(&mut self.masker.borrow_mut(), key, value)
    }

    fn is_encrypted(&self, location: Option<&Location>) -> bool {
        location.zip(self.context.files).is_some_and(|(location, files)| files.is_stored_encrypted(&location.file))
    }
}

/// The argument of that name in an object, or each of its blocks. Each has the marks of all that holds it.
fn parts_named(object: &Value, name: &str, is_argument: bool) -> Vec<Value> {
    let part = object.unmarked().field(name).clone().marked(object.mark());
    match part.unmarked() {
        Value::Sequence(blocks) if !is_argument => {
            blocks.iter().map(|block| block.clone().marked(part.mark())).collect()
        }
        _ => vec![part],
    }
}

fn is_sensitive(declaration: &Value) -> bool {
    ["sensitive", "ephemeral"].iter().any(|key| matches!(declaration.get(key), Some(Value::Bool(true))))
}

fn add_texts(value: &Value, found: &mut HashSet<Str>) {
    found.extend(value.as_str().cloned());
    value.children().for_each(|child| add_texts(child, found));
}

fn holds_text(value: &Value) -> bool {
    value.as_str().is_some() || value.children().any(holds_text)
}

/// A URL may carry a token in any part.
fn is_plain_setting(name: &str) -> bool {
    describes_a_secret(name) && !["url", "uri", "endpoint", "address"].iter().any(|end| name.ends_with(end))
}

fn add_credentials(name: &str, json: &Value, found: &mut Vec<Str>) {
    if json.get("references").is_some() && !is_plain_setting(name) {
        let references = json.field("references").items().iter().filter_map(Value::as_str);
        found.extend(references.filter_map(|text| text.strip_prefix("var.")).map(Str::from));
    }
    json.items().iter().for_each(|block| add_credentials(name, block, found));
    for (name, member) in json.entries().iter().filter(|(name, _)| !holds_defaults(name)) {
        add_credentials(name, member, found);
    }
}
