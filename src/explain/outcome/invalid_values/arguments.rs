//! Holds what each step will send to its provider against the rules for its arguments.

use std::ops::Range;

use foldhash::HashMap;
use smallvec::SmallVec;

use super::inputs::OutcomeInputs;
use super::json;
use super::limits::MAX_DEPTH;
use super::model::{Flaw, InvalidValue, JsonFault, ValueProblem};
use super::unknown_bounds::{UnknownBounds, ValueBounds};
use crate::base::address::{Mode, Step, Str};
use crate::base::compare::Standard;
use crate::base::names;
use crate::base::providers::conventions::{holds_policy, is_id};
use crate::base::providers::{Knowledge, TextRule, ValueRule, has_statement_without_action};
use crate::base::value::{Alphabet, BoundedPiece, ChangeId, Encoding, Hole, TextBounds, UnknownId, Value};
use crate::eval::{Evaluator, Pass, Written};
use crate::explain::trace::{Assignment, Previews, attribute_of};
use crate::input::config::{Argument, Body};
use crate::input::plan::{Action, Plan, ResourceChange};

struct ArgumentSearch<'a> {
    inputs: &'a OutcomeInputs<'a>,
    plan: &'a Plan,
    bounds: UnknownBounds<'a>,
    previews: Previews<'a>,
    evaluator: Evaluator<'a>,
    /// An existing object of each type, whose id shows how those of the type look.
    examples: Option<HashMap<&'a Str, &'a Value>>,
    found: Vec<InvalidValue>,
}

/// Where the search stands in one resource.
struct ArgumentPlace<'a> {
    id: ChangeId,
    change: &'a ResourceChange,
    knowledge: Knowledge,
    path: Vec<Step>,
    /// The unknown value that this place is, or is in. Below it, the search reads what the configuration writes.
    unknown: Option<UnknownId>,
    /// The length of the path to the outermost marked value that it is, or is in. Any key below that may be a secret.
    marked_at: Option<usize>,
}

struct Breach {
    flaw: Flaw,
    is_proven: bool,
    is_secret: bool,
}

/// For the changes at these positions.
pub fn find<'a>(inputs: &'a OutcomeInputs<'a>, part: Range<usize>) -> Vec<InvalidValue> {
    let (plan, bounds) = (inputs.context.inventory.plan, UnknownBounds::new(inputs));
    let previews = Previews::new(plan, inputs.assignments);
    let evaluator = Evaluator::new(inputs.context, Pass::Planned);
    let mut search = ArgumentSearch { inputs, plan, bounds, previews, evaluator, examples: None, found: Vec::new() };
    for (id, change) in part.map(|at| (ChangeId(at), &plan.changes[at])) {
        if !change.action.creates() && !matches!(change.action, Action::Update | Action::Read) {
            continue;
        }
        let knowledge = change.knowledge;
        let mut place = ArgumentPlace { id, change, knowledge, path: Vec::new(), unknown: None, marked_at: None };
        // Most unknown values are the provider's own, and most known ones were checked while planning.
        let is_written = |at: &usize| matches!(inputs.assignments.unknowns[*at], Assignment::Written(_));
        let written = change.unknowns.clone().filter(is_written).map(|at| attribute_of(plan, UnknownId(at)));
        let mut attributes: SmallVec<[&str; 8]> = written.collect();
        knowledge.checked_late().for_each(|name| attributes.push(name));
        attributes.sort_unstable();
        attributes.dedup();
        // `check` finds a rule only by a row, by the name or within a block, so the other attributes need not be read.
        let body = inputs.context.root.resource(&change.instance).map(|declared| &declared.body);
        let is_block = |name: &str| body.is_some_and(|body| body.blocks.iter().any(|block| &*block.name == name));
        attributes
            .retain(|name| knowledge.has_rule_in(name) || ValueRule::by_convention(name).is_some() || is_block(name));
        for (name, value) in attributes.into_iter().filter_map(|name| Some((name, change.after.get(name)?))) {
            search.visit_part(&mut place, Step::Key(names::shared(name)), value);
        }
    }
    search.found
}

impl<'a> ArgumentSearch<'a> {
    fn visit_part(&mut self, place: &mut ArgumentPlace, step: Step, value: &Value) {
        if place.path.len() == MAX_DEPTH || matches!(value, Value::Null(_) | Value::Bool(_) | Value::Number(_)) {
            return;
        }
        let (outer_unknown, outer_marked_at) = (place.unknown, place.marked_at);
        place.path.push(step);
        self.visit(place, value);
        place.path.pop();
        (place.unknown, place.marked_at) = (outer_unknown, outer_marked_at);
    }

    fn visit(&mut self, place: &mut ArgumentPlace, value: &Value) {
        if value.mark().is_some() {
            place.marked_at.get_or_insert(place.path.len());
        }
        match (value.unmarked(), value.as_hole()) {
            (_, Some(Hole::Unknown { id, .. })) if place.unknown.is_none() => {
                let stays = || self.inputs.forecasts.unknowns.get(id).is_some_and(|forecast| forecast.is_same());
                if let Assignment::Written(expression) = &self.inputs.assignments.unknowns[id.0]
                    && !expression.shared
                    && !stays()
                {
                    place.unknown = Some(*id);
                    self.visit(place, &expression.value);
                }
            }
            // Below an unknown value, only the parts with holes are new to the provider. The rest may be large, and
            // be shared by many resources.
            (Value::Sequence(_) | Value::Object(_), _) if place.unknown.is_some() && !value.has_hole() => {}
            (Value::Sequence(items), _) => {
                for (index, item) in items.iter().enumerate() {
                    self.visit_part(place, Step::Index(index), item);
                }
            }
            (Value::Object(object), _) => {
                for (key, member) in object.iter() {
                    self.visit_part(place, Step::Key(key.clone()), member);
                }
            }
            (Value::String(_) | Value::Hole(_), _) => self.check(place, value),
            _ => {}
        }
    }

    fn check(&mut self, place: &ArgumentPlace, value: &Value) {
        let names: SmallVec<[&str; 4]> =
            place.path.iter().filter_map(|step| step.as_key().map(|name| &**name)).collect();
        let is_managed = place.change.instance.resource.mode == Mode::Managed;
        let root = self.inputs.context.root;
        let argument = |names: &[&str]| argument_at(&root.resource(&place.change.instance)?.body, names);
        let (rule, has_row) = match place.knowledge.rule_for(&names) {
            Some(rule) if is_managed => (rule, true),
            _ if !value.has_hole() => return,
            _ => match names.last().and_then(|name| ValueRule::by_convention(name)) {
                // The key of a map, such as a tag, says nothing of what the provider accepts.
                Some(_) if argument(&names).is_none() => return,
                // A data source may be given a part of a policy.
                Some(ValueRule::Policy) if !is_managed => (ValueRule::Json, false),
                Some(rule) => (rule, false),
                None => return,
            },
        };
        // Planning has checked a known value against most rules, and an earlier apply one that is not new.
        let was_accepted = || place.change.before.within(&place.path).is_some_and(|old| old.same(value));
        if !value.has_hole() && (!rule.is_checked_late() || value.unmarked().is_empty() || was_accepted()) {
            return;
        }
        let Some(breach) = self.breach(place, value, rule, has_row) else { return };
        if let [block, _, ..] = names[..]
            && let Some(written) = self.evaluator.resource(&place.change.instance, &|name| name == block)
            && may_be_left_out(&written, &names)
        {
            return;
        }
        let secrets = self.inputs.secrets;
        let flaw = match breach.flaw {
            flaw if place.marked_at.is_none() && !breach.is_secret => flaw,
            Flaw::NotJson(_) => Flaw::NotJson(JsonFault::Other),
            _ => Flaw::Withheld,
        };
        let path = secrets.path(&place.path[..place.marked_at.unwrap_or(place.path.len())].into());
        let argument = (1..=names.len()).rev().find_map(|length| argument(&names[..length]));
        let location = argument.and_then(|argument| argument.location.as_ref());
        self.found.push(InvalidValue {
            change: place.id,
            certain: has_row
                && rule.is_confirmed()
                && breach.is_proven
                && (self.inputs.trusts_source || place.unknown.is_none()),
            fails_afterwards: false,
            problem: ValueProblem::Argument { path, flaw },
            location: secrets.location(location),
        });
    }

    fn breach(&mut self, place: &ArgumentPlace, value: &Value, rule: ValueRule, has_row: bool) -> Option<Breach> {
        match rule {
            ValueRule::Text(rule) => self.breach_of_text(value, |text| Some((text_flaw(text, &rule)?, true))),
            // The row proves only that it must be JSON.
            ValueRule::Json if has_row && matches!(place.path.last(), Some(Step::Key(name)) if holds_policy(name)) => {
                let expected = |breach| Breach { is_proven: false, ..breach };
                self.breach_of_json(value, has_row).or_else(|| self.missing_action(place, value).map(expected))
            }
            ValueRule::Json => self.breach_of_json(value, has_row),
            ValueRule::Policy if value.has_hole() => {
                self.breach_of_json(value, has_row).or_else(|| self.missing_action(place, value))
            }
            ValueRule::Policy => self.missing_action(place, value),
            ValueRule::Identifier { start, called, .. } => {
                let flaw = Flaw::NotIdentifier(called);
                let wanted: TextBounds = [TextBounds::known(start), TextBounds::any()].into_iter().collect();
                let lacks_start =
                    |text: &TextBounds| (text.as_run().least > 0 && text.excludes(&wanted)).then_some((flaw, true));
                let expected = Breach { flaw, is_proven: false, is_secret: false };
                self.breach_of_text(value, lacks_start).or_else(|| self.is_plain_id(value, start).then_some(expected))
            }
        }
    }

    /// `find` gives a flaw that each string within some bounds has, and whether that follows from the bounds alone.
    fn breach_of_text(&mut self, value: &Value, find: impl Fn(&TextBounds) -> Option<(Flaw, bool)>) -> Option<Breach> {
        let mut at = |standard| {
            let ValueBounds { bounds, is_secret } = self.bounds.of(value, standard);
            let text = bounds.text.filter(|_| bounds.is_never_null)?;
            let (flaw, follows) = find(&text)?;
            let is_secret = is_secret || has_copy_of_secret(self.inputs, &text);
            Some(Breach { flaw, is_proven: follows && standard == Standard::Proof, is_secret })
        };
        let likely = at(Standard::Likelihood)?;
        Some(at(Standard::Proof).unwrap_or(likely))
    }

    fn breach_of_json(&mut self, value: &Value, has_row: bool) -> Option<Breach> {
        self.breach_of_text(value, |text| {
            let (fault, is_proven) = (has_row || json::is_meant_as_json(text)).then(|| json::fault(text))??;
            Some((Flaw::NotJson(fault), is_proven))
        })
    }

    fn missing_action(&mut self, place: &ArgumentPlace, value: &Value) -> Option<Breach> {
        let (document, is_proven) = match (value.unmarked(), value.as_hole()) {
            // Most policies need not be parsed.
            (Value::String(text), _) if text.matches("\"Effect\"").count() <= text.matches("Action\"").count() => {
                return None;
            }
            (Value::String(text), _) => (Value::from_recurring_json(text)?, true),
            (_, Some(Hole::Encoded(Encoding::Json, document))) => (document.clone(), true),
            _ => {
                let id = place.unknown.filter(|id| *self.plan.site(*id).path == *place.path)?;
                let preview = self.previews.of(id)?;
                let document = match (&preview, preview.as_hole()) {
                    (Value::String(text), _) => Value::from_recurring_json(text)?,
                    (_, Some(Hole::Encoded(Encoding::Json, document))) => document.clone(),
                    _ => return None,
                };
                (document, !self.previews.is_guess(id))
            }
        };
        has_statement_without_action(&document).then(|| Breach {
            flaw: Flaw::NoAction,
            is_proven,
            is_secret: document.has_secret(),
        })
    }

    /// Whether the value is an object's name, or an id that does not have this start in other objects of the type.
    fn is_plain_id(&mut self, value: &Value, start: &str) -> bool {
        let mut value = value;
        while let Some(Hole::Converted(inner, _)) = value.as_hole() {
            value = inner;
        }
        let Some(Hole::Unknown { id, .. }) = value.as_hole() else { return false };
        let (plan, site) = (self.plan, self.plan.site(*id));
        let (Some(source), [Step::Key(name)]) = (plan.resource(site.owner), &*site.path) else { return false };
        let text = self.bounds.of(value, Standard::Likelihood).bounds.text;
        if text.is_some_and(|text| text.first().only().is_some()) {
            return false;
        }
        let examples = self.examples.get_or_insert_with(|| {
            let existing = plan.changes.iter().filter(|change| !change.before.is_null());
            existing.map(|change| (&change.instance.resource.type_name, &change.before)).collect()
        });
        let example = examples.get(&source.instance.resource.type_name).and_then(|object| object.field(name).as_str());
        match example.filter(|text| !text.is_empty()) {
            Some(text) => (is_id(name) || name.ends_with("name")) && !text.starts_with(start),
            None => &**name == "name",
        }
    }
}

/// The argument that these names of blocks lead to.
fn argument_at<'b>(body: &'b Body, names: &[&str]) -> Option<&'b Argument> {
    match names {
        [] => None,
        [name] => body.arguments.get(*name),
        [name, rest @ ..] => {
            body.blocks.iter().filter(|block| &*block.name == *name).find_map(|block| argument_at(&block.body, rest))
        }
    }
}

/// Whether these names lead through a `dynamic` block whose `for_each` is unknown, and so may turn out empty.
fn may_be_left_out(body: &Written, names: &[&str]) -> bool {
    let Some((name, rest)) = names.split_first() else { return false };
    let Some(Written::Blocks(blocks)) = body.member(name) else { return false };
    !blocks.deciders.is_empty() || blocks.bodies.iter().any(|inner| may_be_left_out(inner, rest))
}

/// Whether known text in it would be masked, although nothing marks it.
fn has_copy_of_secret(inputs: &OutcomeInputs, text: &TextBounds) -> bool {
    let known = text.pieces().iter().map(|piece| if let BoundedPiece::Known(text) = piece { text } else { "\0" });
    let known = Str::from(known.collect::<String>());
    *inputs.secrets.label(&known) != *known
}

fn text_flaw(text: &TextBounds, rule: &TextRule) -> Option<Flaw> {
    let whole = text.as_run();
    let is_exact = whole.least == whole.most;
    // Most providers take an empty string for an argument that is not set.
    if whole.least == 0 {
        None
    } else if whole.least > rule.most {
        Some(Flaw::TooLong { length: whole.least, is_exact, limit: rule.most })
    } else if let Some(refused) = text.character_outside(rule.alphabet) {
        Some(Flaw::Character(Alphabet::only(refused)))
    } else if whole.most < rule.least && !whole.alphabet.has_others {
        Some(Flaw::TooShort { length: whole.most, is_exact, limit: rule.least })
    } else if !text.first().overlaps(rule.first) {
        Some(Flaw::FirstCharacter(text.first().only()))
    } else if !text.last().overlaps(rule.last) {
        Some(Flaw::LastCharacter(text.last().only()))
    } else {
        None
    }
}
