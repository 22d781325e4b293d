//! Works out what is already known of an unknown value, as a [shape](super::shape).

use foldhash::HashMap;

use super::as_stored::{as_attribute, as_stored};
use super::assign::{Assignment, Assignments};
use super::limits::{FREE_PREVIEW_SIZE, MAX_PREVIEW_HOPS, MAX_PREVIEW_SIZE, SHARED_PREVIEW_SIZE};
use super::shape::{flat_template, is_leaf, replace, withhold_secrets};
use crate::base::address::Step;
use crate::base::providers::{Fact, is_named_a_secret};
use crate::base::threads::PART;
use crate::base::value::convert::{convert, unify};
use crate::base::value::{Encoding, Hole, Mark, SequenceKind, Type, UnknownId, Value, json_template};
use crate::eval::{access, functions, unordered_members};
use crate::input::plan::{Plan, mark_forgotten, withheld};

pub struct Previews<'a> {
    plan: &'a Plan,
    assignments: &'a Assignments,
    done: HashMap<UnknownId, Option<ResolvedPreview>>,
    /// Whether the preview that is being built takes an expression that we cannot see for a copy.
    has_guessed: bool,
    /// An identifier within `jsonencode` within a template stays that hole, so that it gets its own placeholder.
    pub keeps_identifiers: bool,
    shared_size_left: usize,
    /// The unknown value whose preview is being built, and the cost so far.
    current: UnknownId,
    cost: Cost,
}

#[derive(Clone)]
struct ResolvedPreview {
    value: Value,
    cost: Cost,
    is_guess: bool,
}

#[derive(Clone, Copy, Default)]
struct Cost {
    size: usize,
    hops: usize,
}

impl<'a> Previews<'a> {
    pub fn new(plan: &'a Plan, assignments: &'a Assignments) -> Self {
        Previews {
            plan,
            assignments,
            done: HashMap::default(),
            has_guessed: false,
            keeps_identifiers: false,
            shared_size_left: SHARED_PREVIEW_SIZE,
            current: UnknownId(0),
            cost: Cost::default(),
        }
    }

    /// None if nothing is known of it, or it is sensitive: its literals may then be the secret.
    pub fn of(&mut self, id: UnknownId) -> Option<Value> {
        let shape = self.shape(id)?.value;
        (!is_leaf(&shape) && self.assignments.any_member(self.plan, id).is_none()).then_some(shape)
    }

    /// Whether the preview that [`Previews::of`] gave rests on a guess.
    pub fn is_guess(&self, id: UnknownId) -> bool {
        self.done.get(&id).and_then(Option::as_ref).is_some_and(|shape| shape.is_guess)
    }

    /// The preview of a value, if the configuration comes to write `value` there.
    pub fn of_expected(&mut self, id: UnknownId, value: &Value) -> Option<Value> {
        let site = self.plan.site(id);
        if is_marked(self.plan.sides(site.owner).1, &site.path) || self.assignments.any_member(self.plan, id).is_some()
        {
            return None;
        }
        self.within_budget(id, |this| this.written(id, value)).map(|shape| shape.value).filter(|value| !is_leaf(value))
    }

    /// The shape of a value that is certain to be `value`. Unlike a preview, it may be a bare hole or a secret, and
    /// it never rests on a guess.
    pub fn of_certain(&mut self, id: UnknownId, value: &Value) -> Option<Value> {
        let site = self.plan.site(id);
        let build = |this: &mut Self| {
            let shape = match value.unmarked() {
                known @ (Value::String(_) | Value::Number(_) | Value::Bool(_))
                    if this.plan.sides(site.owner).0.is_null() =>
                {
                    this.with_secrets_marked(id, known)
                }
                other => this.written(id, other)?,
            };
            // The budget drops a shape that is marked as a whole.
            Some(Value::tuple([shape]))
        };
        let shape = self.within_budget(id, build).filter(|shape| !shape.is_guess)?.value.items()[0].clone();
        let is_marked = is_marked(self.plan.sides(site.owner).1, &site.path);
        Some(shape.marked(value.mark()).marked(is_marked.then_some(Mark::Inferred)))
    }

    fn shape(&mut self, id: UnknownId) -> Option<ResolvedPreview> {
        let site = self.plan.site(id);
        let (expression, computation) = match (&self.assignments.unknowns[id.0], &*site.path) {
            (Assignment::Written(expression), _) if expression.shared => return None,
            (Assignment::Written(expression), _) => (Some(expression), None),
            (_, [Step::Key(name)]) => (None, Some(self.plan.resource(site.owner)?.knowledge.computation(name)?)),
            _ => return None,
        };
        let after = self.plan.sides(site.owner).1;
        if is_marked(after, &site.path) {
            return None;
        }
        if let Some(done) = self.done.get(&id) {
            return done.clone();
        }
        self.done.insert(id, None);

        let shape = self.within_budget(id, |this| match (expression, computation) {
            (Some(expression), _) => this.written(id, &expression.value),
            (_, Some(Fact::Copies(argument))) => this.arguments(after, 0).get(argument).cloned(),
            (_, Some(Fact::Computed(compute))) => {
                let arguments = this.arguments(after, 0);
                compute(&this.assignments.without_unset(this.plan, site.owner, &arguments))
            }
            _ => None,
        });
        self.done.insert(id, shape.clone());
        shape
    }

    fn within_budget(
        &mut self,
        id: UnknownId,
        build: impl FnOnce(&mut Self) -> Option<Value>,
    ) -> Option<ResolvedPreview> {
        let (outer, outer_guessed) = (std::mem::take(&mut self.cost), std::mem::take(&mut self.has_guessed));
        let outer_id = std::mem::replace(&mut self.current, id);
        let value = build(self).filter(|value| !self.is_over_budget() && value.mark().is_none());
        self.current = outer_id;
        let cost = std::mem::replace(&mut self.cost, outer);
        self.shared_size_left = self.shared_size_left.saturating_sub(cost.size.saturating_sub(FREE_PREVIEW_SIZE));
        let is_guess = std::mem::replace(&mut self.has_guessed, outer_guessed);
        value.map(|value| ResolvedPreview { value, cost, is_guess })
    }

    fn is_over_budget(&self) -> bool {
        self.is_past_budget(self.cost.size)
    }

    fn is_past_budget(&self, size: usize) -> bool {
        let share = || SHARED_PREVIEW_SIZE / self.assignments.instance_count(self.plan, self.current).min(PART);
        size > FREE_PREVIEW_SIZE && size > MAX_PREVIEW_SIZE.min(FREE_PREVIEW_SIZE + self.shared_size_left.min(share()))
    }

    fn written(&mut self, id: UnknownId, value: &Value) -> Option<Value> {
        let site = self.plan.site(id);
        let old = self.plan.sides(site.owner).0.at(&site.path).unwrap_or(&Value::NULL);
        let shape = self.resolve(value);
        if self.is_over_budget() {
            return None;
        }
        let shape = json_template::parse(&shape).unwrap_or(shape).marked_like(old);
        let shape = self.with_secrets_marked(id, &shape);
        if self.plan.takes_any_type(id) {
            return Some(shape);
        }
        let name = site.path.last().and_then(Step::as_key).map_or("", |name| name);
        Some(as_stored(as_attribute(&shape, old)?, &self.plan.resource(site.owner)?.knowledge, name))
    }

    /// Marks the secrets that only names give away: those within the shape, and that of its place in the plan.
    fn with_secrets_marked(&self, id: UnknownId, shape: &Value) -> Value {
        let (site, shape) = (self.plan.site(id), withhold_secrets(&mark_forgotten(shape)));
        match site.path.split_last() {
            Some((Step::Key(key), outer)) => {
                withheld::part_of(self.plan.sides(site.owner).1.at(outer).unwrap_or(&Value::NULL), key, shape)
            }
            _ => shape,
        }
    }

    /// A resource's planned values, with what its configuration writes in the place of each unknown.
    fn arguments(&mut self, planned: &Value, depth: usize) -> Value {
        match planned {
            Value::Hole(hole) if let Hole::Unknown { id, .. } = **hole => match &self.assignments.unknowns[id.0] {
                Assignment::Written(expression) if !expression.shared => {
                    let shape = self.resolve(&expression.value);
                    if self.is_over_budget() { shape } else { self.with_secrets_marked(id, &shape) }
                }
                Assignment::Written(expression) => Value::derived([&expression.value]),
                _ => planned.clone(),
            },
            Value::Sequence(items) if self.may_be_set(planned, depth) => {
                Value::sequence(SequenceKind::Set, items.iter().map(|item| self.arguments(item, depth + 1)))
            }
            _ if planned.has_hole() => planned.map_children(|child| self.arguments(child, depth + 1)),
            _ => self.resolve(planned),
        }
    }

    /// Whether the holes in a planned sequence, at this depth in its resource, may move its members.
    fn may_be_set(&self, planned: &Value, depth: usize) -> bool {
        match planned.as_hole() {
            Some(Hole::Unknown { id, .. }) => self.assignments.sets.get(id).is_some_and(|set| set.depth <= depth),
            _ => planned
                .unmarked()
                .children()
                .find(|child| child.has_hole())
                .is_some_and(|child| self.may_be_set(child, depth)),
        }
    }

    fn resolve(&mut self, value: &Value) -> Value {
        crate::base::stack::grow_if_low!(self.resolve(value));
        self.cost.size += if value.has_hole() { 1 } else { value.extent().size as usize };
        if !value.has_hole() || self.is_over_budget() {
            return value.clone();
        }
        // Each piece costs at least one node, so a value with too many is given up before any is read.
        let pieces = match value.as_hole() {
            Some(Hole::Template(pieces) | Hole::Unordered(pieces)) => pieces.len(),
            _ => value.items().len() + value.entries().len(),
        };
        if self.is_past_budget(self.cost.size + pieces) {
            self.cost.size += pieces;
            return value.clone();
        }
        let Value::Hole(hole) = value else { return value.map_children(|child| self.resolve(child)) };
        match hole.core() {
            Hole::Template(parts) => {
                let (mut pieces, mut quotes) = (Vec::new(), json_template::Quotes::default());
                for part in parts {
                    let first = pieces.len();
                    self.splice(part, quotes.in_string && json_template::starts_like_json(&pieces), &mut pieces);
                    pieces[first..].iter().filter_map(Value::as_str).for_each(|literal| quotes.read(literal));
                }
                flat_template(pieces)
            }
            Hole::Encoded(encoding, inner) => Hole::Encoded(*encoding, self.resolve(inner)).into(),
            Hole::Unordered(_) => {
                let members = unordered_members(value).unwrap_or_default();
                let set = Value::sequence(SequenceKind::Set, members.iter().map(|member| self.resolve(member)));
                // After `compact`, any member that may be empty may be gone, and so may all.
                let is_filled = |member: &Value| functions::is_blank(member) == Some(false);
                let turned_blank =
                    members.iter().zip(set.items()).any(|(member, shape)| member.has_hole() && shape.is_empty());
                if set.children().any(is_filled) && !turned_blank { set } else { value.clone() }
            }
            Hole::Replaced(arguments) if let [text, Value::String(old), new] = &**arguments => {
                let mut pieces = Vec::new();
                self.splice(new, false, &mut pieces);
                let replaced = replace(&self.resolve(text), old, &pieces).filter(|shape| !is_leaf(shape));
                self.cost.size = (2 * self.cost.size).min(2 * MAX_PREVIEW_SIZE);
                replaced.unwrap_or_else(|| value.clone())
            }
            Hole::Unknown { .. } | Hole::Part(..) | Hole::Converted(..) => {
                self.carried(value).filter(|shape| !is_leaf(shape)).unwrap_or_else(|| value.clone())
            }
            // Without source, a lone reference to a whole policy document is most likely a copy.
            Hole::Opaque { .. } if let Some(source) = self.copied_document(value) => {
                self.has_guessed = true;
                self.resolve(source)
            }
            _ => value.clone(),
        }
    }

    /// The unknown that a chain of single references leads to, if it is one that is used as it is.
    fn copied_document<'v>(&self, value: &'v Value) -> Option<&'v Value> {
        let source = access::sole_input(value).filter(|source| source.mark().is_none())?;
        let Hole::Unknown { id, .. } = source.as_hole()? else { return None };
        let site = self.plan.site(*id);
        let [Step::Key(name)] = &*site.path else { return None };
        self.plan.resource(site.owner)?.knowledge.is_document(name).then_some(source)
    }

    /// The preview of the unknown attribute that `value` is, or is a part of.
    fn carried(&mut self, value: &Value) -> Option<Value> {
        let neighbours = Vec::from_iter(value.neighbours());
        neighbours.into_iter().rev().try_fold(self.carried_as_it_is(value)?, |shape, other| beside(&shape, other))
    }

    fn carried_as_it_is(&mut self, value: &Value) -> Option<Value> {
        match value.as_hole()? {
            _ if value.mark().is_some() => None,
            Hole::Unknown { id, .. } => {
                let shape = self.shape(*id).filter(|shape| shape.cost.hops < MAX_PREVIEW_HOPS)?;
                self.cost =
                    Cost { size: self.cost.size + shape.cost.size, hops: self.cost.hops.max(shape.cost.hops + 1) };
                self.has_guessed |= shape.is_guess;
                Some(shape.value)
            }
            Hole::Converted(inner, constraint) => {
                let shape = self.carried(inner)?;
                // A set in a preview has no order that a list could take over.
                let is_faithful = |new: &Value| unordered_members(new).is_none() && sets_in(new) >= sets_in(&shape);
                convert(&shape, constraint).ok().filter(is_faithful)
            }
            Hole::Part(whole, step) => match self.carried(whole)? {
                Value::Sequence(set) if set.kind() == SequenceKind::Set => None,
                whole => whole.child(step).cloned(),
            },
            _ => None,
        }
    }

    /// Adds one part of a template to `pieces`, as strings and leaves.
    fn splice(&mut self, part: &Value, is_in_json_string: bool, pieces: &mut Vec<Value>) {
        let resolved = match part.as_hole() {
            // Only for our own `jsonencode` do we know the spelling: a provider may have its own.
            Some(Hole::Encoded(Encoding::Json, inner)) if part.mark().is_none() => {
                self.cost.size += inner.extent().size as usize;
                let text = functions::json_text(inner);
                let text = if self.keeps_identifiers {
                    with_plain_identifiers(&text)
                } else {
                    functions::encoded_holes(&text)
                };
                let text = self.resolve(&text);
                // Its holes may bring quotes, which would end the string of JSON that it stands in.
                if text.has_hole() && (self.is_over_budget() || is_in_json_string) {
                    return pieces.push(Value::derived([part]));
                }
                text
            }
            _ => self.resolve(part),
        };
        match (&resolved, resolved.as_hole()) {
            (Value::Secret(_), _) => pieces.push(resolved),
            (_, Some(Hole::Template(parts))) => pieces.extend(parts.iter().cloned()),
            (Value::String(_) | Value::Number(_) | Value::Bool(_), _) => {
                pieces.extend(convert(&resolved, &Type::String))
            }
            _ if matches!(part.as_hole(), Some(Hole::Encoded(..))) => pieces.push(Value::derived([part])),
            _ => pieces.push(part.clone()),
        }
    }
}

/// A shape in the type that it has in common with `other`. None if that may be a set, which would reorder it.
fn beside(shape: &Value, other: &Value) -> Option<Value> {
    (!other.is_set() || shape.is_set() || shape.items().len() < 2).then(|| unify(shape, other))
}

/// JSON text in which each hole is what its value is spelled as there. An identifier needs no escapes, so it stays itself.
fn with_plain_identifiers(text: &Value) -> Value {
    let encoded = functions::encoded_holes(text);
    let (Some(Hole::Template(parts)), Some(Hole::Template(others)), None) =
        (text.as_hole(), encoded.as_hole(), text.mark())
    else {
        return encoded;
    };
    let (mut pieces, mut quotes) = (Vec::new(), json_template::Quotes::default());
    for (part, other) in parts.iter().zip(others) {
        quotes.read(part.unmarked().as_str().map_or("", |literal| literal));
        match part.as_hole() {
            Some(Hole::Unknown { present: true, .. }) if quotes.in_string => pieces.push(part.clone()),
            Some(Hole::Unknown { present: true, .. }) => pieces.extend(["\"".into(), part.clone(), "\"".into()]),
            _ => pieces.push(other.clone()),
        }
    }
    Value::template(pieces)
}

fn sets_in(shape: &Value) -> usize {
    let shape = shape.unmarked();
    usize::from(shape.is_set_of_several()) + shape.children().map(sets_in).sum::<usize>()
}

fn is_marked(after: &Value, path: &[Step]) -> bool {
    path.last().and_then(Step::as_key).is_some_and(|key| is_named_a_secret(key))
        || after.has_secret() && (0..=path.len()).any(|depth| after.at(&path[..depth]).and_then(Value::mark).is_some())
}
