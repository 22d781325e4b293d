//! A planned resource or output, with its arguments as they are expected to be at one level.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use super::fill::{Filled, Filler, stands_for_dynamic_blocks};
use super::inputs::ForecastInputs;
use super::level::Level;
use super::model::ForecastReason;
use crate::base::address::{Step, Str};
use crate::base::compare::{Comparison, Standard, Storage, Verdict};
use crate::base::providers::Knowledge;
use crate::base::value::{Hole, ObjectKind, Value};
use crate::eval::{Evaluator, Written};
use crate::explain::trace;
use crate::input::plan::{Action, Owner};

/// A value that the provider sets, and why it is expected. None if that is open.
pub type ProviderValue = Option<(Value, ForecastReason)>;

pub struct ExpectedObject<'a> {
    pub inputs: &'a ForecastInputs<'a>,
    pub level: Level,
    pub owner: Owner,
    pub knowledge: Knowledge,
    pub planned: &'a Value,
    /// Null if there was none.
    pub old: &'a Value,
    /// `planned`, with what the configuration writes in its holes. The provider's own values are still unknown.
    pub arguments: Value,
    pub filled: Rc<Filled>,
    pub provider_values: ByAttribute<ProviderValue>,
    pub stored_arguments: ByAttribute<Option<Value>>,
    /// What we compute from the arguments alone, which is the same at each level that has them.
    pub computed: Rc<ByAttribute<Option<Value>>>,
    /// The level below has compared the same arguments by the same standard.
    pub is_compared_below: bool,
    /// A cache of whether each attribute of `planned` stays, in their order.
    verdicts: Rc<OnceCell<Vec<OnceCell<Verdict>>>>,
}

/// A cache of one answer for each attribute of an object.
#[derive(Default)]
pub struct ByAttribute<T>(RefCell<Vec<(Str, T)>>);

impl<T: Clone> ByAttribute<T> {
    pub fn get_or(&self, name: &Str, work_out: impl FnOnce() -> T) -> T {
        if let Some((_, answer)) = self.0.borrow().iter().find(|(asked, _)| asked == name) {
            return answer.clone();
        }
        let answer = work_out();
        self.0.borrow_mut().push((name.clone(), answer.clone()));
        answer
    }
}

impl<'a> ExpectedObject<'a> {
    pub fn new(inputs: &'a ForecastInputs<'a>, level: Level, evaluator: &mut Evaluator, owner: Owner) -> Self {
        let planned = inputs.plan.sides(owner).1;
        let mut filled = Filled::default();
        let mut filler = Filler { inputs, level, filled: &mut filled };
        let has_hole = |name: &str| planned.get(name).is_some_and(Value::has_hole);
        let written = if planned.has_hole() { trace::write(evaluator, inputs.plan, owner, &has_hole) } else { None };
        let arguments = match written {
            Some(Written::Argument(value, _)) if !inputs.is_contradicted(owner, "") => {
                filler.fill(planned, &value, None)
            }
            Some(body @ Written::Body { complete, .. }) if let Value::Object(entries) = planned => {
                entries.map(ObjectKind::Object, |name, value| {
                    if !value.has_hole() {
                        return value.clone();
                    }
                    match body.member(name) {
                        _ if inputs.is_contradicted(owner, name) => value.clone(),
                        // Without source, `dynamic` blocks that we cannot see may write it.
                        Some(Written::Blocks(_)) if !complete => value.clone(),
                        None if !complete && value.as_hole().is_none() => value.clone(),
                        member => filler.fill(value, &member.map(Written::value).unwrap_or_default(), None),
                    }
                })
            }
            _ => planned.clone(),
        };
        let (knowledge, old) = (inputs.knowledge(owner), inputs.old(owner));
        let (provider_values, stored_arguments, computed, verdicts) = Default::default();
        ExpectedObject {
            inputs,
            level,
            owner,
            knowledge,
            planned,
            old,
            arguments,
            filled: filled.into(),
            provider_values,
            stored_arguments,
            computed,
            is_compared_below: false,
            verdicts,
        }
    }

    /// The object at a higher level at which it has the same arguments.
    pub fn at_level(&self, level: Level) -> Self {
        let is_compared_below = level.standard() == self.level.standard();
        ExpectedObject {
            level,
            arguments: self.arguments.clone(),
            filled: self.filled.clone(),
            provider_values: ByAttribute::default(),
            stored_arguments: ByAttribute::default(),
            computed: self.computed.clone(),
            is_compared_below,
            verdicts: if is_compared_below { self.verdicts.clone() } else { Rc::default() },
            ..*self
        }
    }

    /// An output counts as updated.
    pub fn action(&self) -> &'a Action {
        self.inputs.plan.resource(self.owner).map_or(&Action::Update, |change| &change.action)
    }

    /// Whether an attribute is unknown because the configuration leaves it to the provider.
    pub fn is_set_by_provider(&self, name: &str) -> bool {
        matches!(self.planned.field(name).as_hole(), Some(Hole::Unknown { id, .. }) if self.filled.set_by_provider.contains(id))
    }

    /// Whether an attribute is unknown because the argument that it repeats is.
    pub fn is_unknown_mirror(&self, name: &str) -> bool {
        self.knowledge.mirrored_by(name).is_some() && self.planned.field(name).as_hole().is_some()
    }

    /// Compares a value that the configuration writes at `path` with an old one. The provider may still rewrite it.
    pub fn compare(&self, path: &[Step], new: &Value, old: &Value) -> Verdict {
        self.compare_as(Storage::Written, path, [new, old], false)
    }

    /// The same for a value that comes from the provider.
    pub fn compare_planned(&self, path: &[Step], new: &Value, old: &Value) -> Verdict {
        self.compare_as(Storage::Planned, path, [new, old], false)
    }

    /// With `only_arguments`, what the provider sets within the value is likely to count as unchanged.
    fn compare_as(&self, storage: Storage, path: &[Step], [new, old]: [&Value; 2], only_arguments: bool) -> Verdict {
        let standard = self.level.standard();
        let unknown = |id| {
            if only_arguments && self.filled.set_by_provider.contains(&id) {
                if standard == Standard::Likelihood { Verdict::Same } else { Verdict::Open }
            } else if self.inputs.is_generated(id) {
                Verdict::Different
            } else {
                Verdict::Open
            }
        };
        let storage = if matches!(self.owner, Owner::Output(_)) { Storage::Exact } else { storage };
        let resource = self.inputs.plan.sides(self.owner).0;
        Comparison { storage, standard, knowledge: &self.knowledge, path, resource, unknown: &unknown }
            .compare(new, old)
    }

    /// Whether what the configuration writes at `path` comes out as it was.
    pub fn verdict_at(&self, path: &[Step]) -> Verdict {
        let [planned, new, old] =
            [self.planned, &self.arguments, self.old].map(|all| all.within(path).unwrap_or_default());
        let compare = |storage, new| self.compare_as(storage, path, [new, &old], true);
        // A data source's provider has not seen the arguments yet.
        if *self.action() == Action::Read {
            return compare(Storage::Written, &new);
        }
        if !planned.has_hole() {
            let verdict = compare(Storage::Planned, &planned);
            // A value that becomes sensitive, or stops being so, is a change to Terraform.
            return if planned.deep_mark() == old.deep_mark() { verdict } else { verdict.unless_same() };
        }
        match compare(Storage::Written, &new) {
            // The known parts of the planned value may still show a difference.
            Verdict::Open if self.level > Level::Certain && !has_unknown_dynamic_blocks(&planned) => {
                compare(Storage::Planned, &planned).unless_same()
            }
            verdict => verdict,
        }
    }

    /// Whether all arguments come out as they were. One that is not set counts as unchanged.
    pub fn verdict(&self) -> Verdict {
        self.verdict_of(|_| true)
    }

    /// The same for the arguments that `wanted` accepts.
    pub fn verdict_of(&self, wanted: impl Fn(&str) -> bool) -> Verdict {
        if self.old.is_null() || self.planned.mark().is_some() {
            return Verdict::Open;
        }
        let entries = self.planned.entries();
        let known = self.verdicts.get_or_init(|| vec![OnceCell::new(); entries.len()]);
        let asked = entries.iter().zip(known).filter(|((name, _), _)| wanted(name));
        Verdict::all(asked.map(|((name, planned), known)| *known.get_or_init(|| self.argument_verdict(name, planned))))
    }

    fn argument_verdict(&self, name: &Str, planned: &Value) -> Verdict {
        // Most attributes are known and stay.
        let is_plain = |value: &Value| !value.has_hole() && !value.has_secret();
        if is_plain(planned) && self.old.get(name).is_some_and(|old| is_plain(old) && old.same(planned)) {
            return Verdict::Same;
        }
        // A mirror repeats an argument that is compared by itself, so only the provider's defaults can add a difference.
        let is_unknown = planned.as_hole().is_some();
        let change = self.inputs.plan.resource(self.owner);
        match self.knowledge.mirrors().find(|mirror| is_unknown && mirror.copy == &**name) {
            Some(mirror) if mirror.merged && change.is_some_and(|it| self.inputs.defaults_change(&it.provider)) => {
                Verdict::Open
            }
            Some(_) => Verdict::Same,
            None if self.is_set_by_provider(name) => Verdict::Same,
            None => self.verdict_at(&[Step::Key(name.clone())]),
        }
    }
}

fn has_unknown_dynamic_blocks(planned: &Value) -> bool {
    let planned = planned.unmarked();
    planned.has_hole()
        && (planned.items().iter().any(stands_for_dynamic_blocks) || planned.children().any(has_unknown_dynamic_blocks))
}
