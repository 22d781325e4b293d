//! Writes a plan again with its unknown values filled in and its secrets masked, for policy engines.
//!
//! ```hcl
//! resource "example_policy" "a" { policy = jsonencode({ Action = "*", Resource = example_key.k.id }) }
//! ```
//!
//! Terraform's JSON has no `policy` for `a`. Ours has `{"Action":"*","Resource":"example_key.k.id"}`, and the key's own
//! `id` holds the same placeholder.
//!
//! | Step | Files |
//! |---|---|
//! | Turn what is certain of each unknown into a value | `fill`, with `placeholders` and `kinds` |
//! | Write the changes and the states with those values, and without secrets | `objects`, with `fields` |
//! | Mask the variables and the constants of the configuration | `constants` |
//! | Add the references by which Checkov links resources | `links` |
//! | Add the outlines without which Trivy cannot read them | `outlines` |

mod constants;
mod fields;
mod fill;
mod kinds;
mod limits;
mod links;
mod objects;
mod outlines;
mod placeholders;
#[cfg(test)]
mod tests;

use foldhash::HashMap;

use crate::base::address::{Step, Str, Traversal};
use crate::base::threads;
use crate::base::value::{UnknownId, Value};
use crate::eval::Inventory;
use crate::explain::analysis::Analysis;
use crate::explain::forecast::certain_shapes;
use crate::explain::trace::Assignment;
use crate::input::plan::{Json, Owner, Plan};
use crate::redact::{Label, MASK, Path, PlanSecrets, Secrets};
use fields::{OWN_FIELD, address};
use fill::Fills;
use objects::Rewriter;

pub struct ResolvedPlan<'a> {
    pub json: Json<'a>,
    /// How many of the unknown values that the configuration writes are filled in.
    pub filled: usize,
    /// How many different placeholders stand in them.
    pub placeholders: usize,
    /// The values that are not filled in, each as an address with a path.
    pub open: Vec<Label>,
    /// How many resources will have a value that is masked.
    pub masked: usize,
    /// The resources with a value that keeps Trivy from reading the plan.
    pub unreadable: Vec<Label>,
}

/// None if the plan's text was not kept, or has a section of the wrong type.
pub fn resolve<'a>(analysis: &'a Analysis, secrets: &Secrets, keeps_secrets: bool) -> Option<ResolvedPlan<'a>> {
    let Analysis { plan, configuration, assignments, declared, .. } = analysis;
    let text = plan.text.as_deref()?;
    let inventory = Inventory::new(plan, &analysis.instances);
    let context = configuration.context(&inventory);
    let written = |id: UnknownId| match &assignments.unknowns[id.0] {
        Assignment::Written(expression) => Some(&expression.value),
        _ => None,
    };
    let unknowns = || (0..plan.unknowns.len()).map(UnknownId);
    let prepare = || {
        let secret_parts = unknowns().filter_map(|id| written(id).filter(|_| is_sensitive(plan, id)));
        let plan_secrets = PlanSecrets::new(secrets, plan, declared, secret_parts);
        // An edit of an expression whose value is unknown leaves no trace, so nothing in stale source is certain.
        let shapes = if configuration.is_trusted() { certain_shapes(context, assignments) } else { Vec::new() };
        (plan_secrets, shapes)
    };
    let ((plan_secrets, shapes), json) = threads::both_if_long(plan.changes.len(), prepare, || Json::open(text));
    let mut json = json?;

    let earlier = json.field(OWN_FIELD);
    let earlier = earlier.field("placeholders").items();
    let fills = Fills::new(&inventory, assignments, &shapes, &plan_secrets, keeps_secrets, earlier.len());
    let rewriter = Rewriter { plan, fills: &fills, secrets: &plan_secrets, keeps_secrets };
    let objects = rewriter.rewrite(&mut json);

    let mut config = plan.configuration.clone();
    if !keeps_secrets {
        let constants = constants::Constants::new(context, &objects, &plan_secrets);
        if let Some(variables) = json.get("variables").map(Json::value) {
            json.set("variables", Json::of(&constants.variables(&variables)));
        }
        config = constants.configuration(&config);
    }
    let is_open = |id: &UnknownId| fills.get(*id).is_none_or(Value::has_hole);
    let (open, filled): (Vec<_>, Vec<_>) = unknowns().filter(|id| written(*id).is_some()).partition(is_open);
    let mut open_arguments: HashMap<Owner, Vec<Str>> = HashMap::default();
    for site in open.iter().map(|id| plan.site(*id)) {
        if let [Step::Key(name)] = &*site.path {
            open_arguments.entry(site.owner).or_default().push(name.clone());
        }
    }
    let links = links::ResourceLinks::find(plan, configuration.root(), &objects.planned, &fills.placeholders);
    let (config, unreadable) =
        outlines::add(&links.add_references(&config, &rewriter), &rewriter, &objects.planned, &links, &open_arguments);

    let place = |id: &UnknownId| {
        let site = plan.site(*id);
        (address(plan, site.owner, &plan_secrets), secrets.path_in(&[plan.sides(site.owner).1], &site.path))
    };
    let open: Vec<_> = open.iter().map(place).collect();
    let entry = |(address, path): &(Str, Path)| {
        let path = Value::tuple(path.iter().map(Value::from));
        Value::object([("address".into(), Value::String(address.clone())), ("path".into(), path)])
    };
    let mask = Value::object([("text".into(), MASK.into())]);
    let mut masker = plan_secrets.masker();
    let earlier = earlier.iter().filter(|one| !one.same(&mask)).map(|one| masker.masked_constant("", one));
    let own = || {
        let placeholders = Value::tuple(earlier.chain(fills.placeholders.entries()).chain([mask.clone()]));
        let own = [("placeholders".into(), placeholders), ("unknown".into(), Value::tuple(open.iter().map(entry)))];
        Json::of(&Value::object(own))
    };
    let (own, config_text) = threads::both_if_long(plan.changes.len(), own, || Json::of(&config));
    if !config.is_null() {
        json.set("configuration", config_text);
    }
    json.set(OWN_FIELD, own);

    let open = open.iter().map(|(address, path)| secrets.address(&format!("{address}{}", Traversal(path)).into()));
    let resolved = ResolvedPlan {
        json,
        filled: filled.len(),
        placeholders: fills.placeholders.all.len(),
        open: open.collect(),
        masked: objects.masked,
        unreadable,
    };
    threads::free_if_long(plan.changes.len(), (config, objects, shapes, fills));
    Some(resolved)
}

fn is_sensitive(plan: &Plan, id: UnknownId) -> bool {
    let site = plan.site(id);
    let after = plan.sides(site.owner).1;
    after.has_secret() && after.within(&site.path).is_some_and(|value| value.mark().is_some())
}
