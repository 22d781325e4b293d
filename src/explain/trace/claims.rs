//! Turns what is written for each unknown into its [`Origin`]: its sources, how sure they are, and a redacted preview.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;

use super::assign::{Assignment, Assignments, Expression};
use super::origin::{Origin, OriginKind, Source, SourceRole, TraceStop, Unknown};
use super::preview::Previews;
use super::walk::{Traced, Upstream, WalkTarget, Walker};
use crate::base::address::{Step, Str};
use crate::base::threads;
use crate::base::value::{CacheKey, Gap, Hole, UnknownId, Value};
use crate::eval::Inventory;
use crate::input::plan::{Owner, Plan};
use crate::redact::{Attribute, Label, Path, Placeholder, Redacted, Secrets};

/// An entry for each unknown of the plan.
pub fn origins(
    inventory: &Inventory,
    assignments: &Assignments,
    secrets: &Secrets,
    has_source_code: bool,
) -> Vec<Unknown> {
    let of_part = |part| {
        origins_in(inventory.plan.unknowns_of(&part), Claims::new(inventory, secrets, has_source_code), assignments)
    };
    threads::joined_in_parts(inventory.plan.changes.len(), inventory.plan.unknowns.len(), of_part)
}

fn origins_in(range: Range<usize>, mut claims: Claims, assignments: &Assignments) -> Vec<Unknown> {
    let plan = claims.plan;
    let mut previews = Previews::new(plan, assignments);
    let provider = |certain| Arc::new(Origin { certain, ..Origin::of_kind(OriginKind::Provider) });
    let (surely_provider, likely_provider) = (provider(true), provider(false));
    let stop = TraceStop { at: Label::fixed("its configuration"), reason: Label::fixed("the plan does not hold it") };
    let undeclared = Arc::new(Origin { certain: false, stop: Some(stop), ..Origin::of_kind(OriginKind::Unresolved) });

    let mut last_address: Option<(Owner, Label)> = None;
    let unknowns = range.map(UnknownId).map(|id| {
        let (site, assignment) = (plan.site(id), &assignments.unknowns[id.0]);
        let preview = previews.of(id).map(|shape| claims.preview(&shape));
        let preview_is_guess = preview.is_some() && previews.is_guess(id);
        let origin = match assignment {
            Assignment::Written(expression) => Arc::new(Origin {
                preview,
                preview_is_guess,
                ..claims.origin(expression, assignments.any_member(plan, id))
            }),
            Assignment::Provider { .. } if preview.is_some() => {
                Arc::new(Origin { preview, preview_is_guess, ..Origin::of_kind(OriginKind::Provider) })
            }
            Assignment::Provider { .. } if assignments.is_left_to_provider(plan, id) => surely_provider.clone(),
            Assignment::Provider { .. } => likely_provider.clone(),
            Assignment::Undeclared => undeclared.clone(),
        };
        let address = last_address.take().filter(|(owner, _)| *owner == site.owner);
        let (_, address) = last_address.insert(address.unwrap_or_else(|| (site.owner, claims.address(site.owner))));
        let is_in_uncounted_block = assignments.uncounted.contains(&id);
        Unknown {
            owner: site.owner,
            address: address.clone(),
            path: claims.path(id, &[]),
            origin,
            is_in_uncounted_block,
        }
    });
    unknowns.collect()
}

pub struct Claims<'a> {
    plan: &'a Plan,
    secrets: &'a Secrets,
    has_source_code: bool,
    walker: Walker<'a>,
    /// Long lists of sources, by the value that has them: many instances may share one.
    shared: HashMap<CacheKey, (Arc<Traced>, Arc<[Source]>)>,
}

impl<'a> Claims<'a> {
    pub fn new(inventory: &'a Inventory, secrets: &'a Secrets, has_source_code: bool) -> Self {
        let walker = Walker::new(inventory);
        Claims { plan: inventory.plan, secrets, has_source_code, walker, shared: HashMap::default() }
    }

    /// A shape without its secrets, and with each hole named by its sources.
    pub fn preview(&mut self, shape: &Value) -> Redacted {
        self.secrets.preview(shape, &mut |hole| self.placeholder(hole))
    }

    fn origin(&mut self, expression: &Expression, any_member: Option<&Value>) -> Origin {
        let (traced, mut sources) =
            self.sources(expression.obscured_by.as_ref().or(any_member).unwrap_or(&expression.value));
        if expression.obscured_by.is_some() {
            sources = sources.iter().map(|source| Source { role: SourceRole::Decides, ..source.clone() }).collect();
        }
        let (kind, stop) = match &traced.stop {
            Some(gap) => (OriginKind::Unresolved, Some(self.stop(gap))),
            None if !sources.is_empty() => (OriginKind::Reference, None),
            None if !traced.functions.is_empty() => (OriginKind::Function, None),
            None if traced.meets_null && traced.unseen.is_empty() => (OriginKind::Provider, None),
            None => (OriginKind::Unresolved, Some(self.dead_end(&traced))),
        };
        let is_sure = !traced.in_doubt && (!expression.shared || expression.obscured_by.is_some());
        Origin {
            kind,
            certain: is_sure && matches!(kind, OriginKind::Reference | OriginKind::Function),
            sources,
            functions: traced.functions.clone(),
            stop,
            location: self.secrets.location(expression.location.as_ref()),
            preview: None,
            preview_is_guess: false,
        }
    }

    pub fn sources(&mut self, value: &Value) -> (Arc<Traced>, Arc<[Source]>) {
        const WORTH_SHARING: usize = 16;
        let key = value.cache_key();
        if let Some(shared) = key.as_ref().and_then(|key| self.shared.get(key)) {
            return shared.clone();
        }
        let traced = self.walker.walk(value);
        let sources: Arc<[Source]> = traced.upstream.iter().filter_map(|input| self.source(input)).collect();
        let result = (Arc::new(traced), sources);
        if let Some(key) = key
            && result.1.len() >= WORTH_SHARING
        {
            self.shared.insert(key, result.clone());
        }
        result
    }

    fn source(&self, input: &Upstream) -> Option<Source> {
        Some(Source { attribute: self.attribute(&input.target)?, role: input.role, via: input.route(self.secrets) })
    }

    fn attribute(&self, target: &WalkTarget) -> Option<Attribute> {
        let change = target.change(self.plan)?;
        let (path, unknown) = match target {
            WalkTarget::Unknown(id, part) => (self.path(*id, part), Some(*id)),
            _ => (Path::default(), None),
        };
        Some(Attribute { address: self.address(Owner::Change(change)), path, change, unknown })
    }

    fn placeholder(&mut self, hole: &Value) -> Placeholder {
        let traced = self.walker.walk(hole);
        let functions = traced.functions.iter().map(|name| format!("{name}()").into());
        let others = functions.chain(traced.unseen.iter().cloned()).map(|name: Str| self.secrets.label(&name));
        let others: Vec<Label> = others.chain(traced.stop.iter().map(|gap| self.stop(gap).at)).collect();
        let sources: Vec<Attribute> =
            traced.upstream.iter().filter_map(|input| self.attribute(&input.target)).collect();
        Placeholder {
            verbatim: sources.len() + others.len() == 1 && is_verbatim(hole),
            certain: !traced.in_doubt && traced.stop.is_none(),
            sources,
            others,
        }
    }

    fn address(&self, owner: Owner) -> Label {
        match (owner, self.plan.resource(owner)) {
            (_, Some(change)) => self.secrets.address(&change.address),
            (Owner::Output(index), _) => {
                self.secrets.address(&format!("output.{}", self.plan.outputs[index].name).into())
            }
            (Owner::Invocation(index), _) => self.secrets.address(&self.plan.invocations[index].address),
            _ => Label::default(),
        }
    }

    /// The path of an unknown, and of a part of it.
    fn path(&self, id: UnknownId, part: &[Step]) -> Path {
        let site = self.plan.site(id);
        let after = self.plan.sides(site.owner).1;
        if part.is_empty() && !after.has_secret() {
            return self.secrets.path(&site.path);
        }
        self.secrets.path_in(&[after], &[&site.path, part].concat())
    }

    fn stop(&self, gap: &Gap) -> TraceStop {
        let remedy =
            if self.has_source_code { "its source is missing or does not match the plan" } else { "pass --source" };
        let (at, reason): (Str, Str) = match gap {
            Gap::Local(name) => (name.clone(), remedy.into()),
            Gap::DynamicBlock => ("a dynamic block".into(), remedy.into()),
            Gap::Stale(name) => (name.clone(), "its source does not match the plan".into()),
            Gap::Missing(name) => (name.clone(), "it is not in this plan".into()),
            Gap::Unevaluated(name) | Gap::External(name) => (name.clone(), "we do not evaluate it".into()),
            Gap::Supposed(_) => ("a constant".into(), "we do not evaluate it".into()),
            Gap::Failed => ("an expression".into(), "it does not evaluate against this plan".into()),
            Gap::Budget(name) => ("a large expression".into(), format!("past the limit on {name}").into()),
        };
        TraceStop { at: self.secrets.label(&at), reason: self.secrets.label(&reason) }
    }

    /// Nothing that the value depends on is unknown, as far as we can see.
    fn dead_end(&self, traced: &Traced) -> TraceStop {
        match traced.unseen.first() {
            _ if traced.opaque => self.stop(&Gap::Local("a function or the provider".into())),
            Some(name) => self.stop(&Gap::Unevaluated(name.clone())),
            None => {
                TraceStop { at: Label::fixed("an expression"), reason: Label::fixed("we find no unknown value in it") }
            }
        }
    }
}

fn is_verbatim(value: &Value) -> bool {
    crate::base::stack::grow_if_low!(is_verbatim(value));
    match value.as_hole() {
        Some(Hole::Part(whole, _) | Hole::Converted(whole, _)) => is_verbatim(whole),
        Some(Hole::Unknown { .. } | Hole::Impure(_) | Hole::Gap(Gap::Unevaluated(_) | Gap::External(_))) => true,
        _ => false,
    }
}
