//! A planned resource or output, with its arguments as they are expected to be at one level.

use std::cell::{OnceCell, RefCell};

use super::fill::{Filled, Filler, stands_for_dynamic_blocks};
use super::inputs::{At, ForecastInputs};
use super::level::Level;
use super::model::ForecastReason;
use crate::base::address::{Step, Str};
use crate::base::compare::{Standard, Storage, Verdict};
use crate::base::providers::Knowledge;
use crate::base::value::{Hole, UnknownId, Value};
use crate::eval::{Evaluator, Written};
use crate::input::plan::{Action, Owner};

/// A value that the provider sets, and why it is expected. None if that is open.
pub type Provided = Option<(Value, ForecastReason)>;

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
    pub filled: Filled,
    /// What [`Object::provided`] has answered.
    pub answers: RefCell<Vec<(Str, Provided)>>,
    /// For each planned attribute.
    verdicts: OnceCell<Vec<OnceCell<Verdict>>>,
}

impl<'a> ExpectedObject<'a> {
    pub fn new(inputs: &'a ForecastInputs<'a>, level: Level, evaluator: &mut Evaluator, owner: Owner) -> Self {
        let planned = inputs.plan.sides(owner).1;
        let mut filled = Filled::default();
        let mut filler = Filler { inputs, level, filled: &mut filled };
        let has_hole = |name: &str| planned.get(name).is_some_and(Value::has_hole);
        let written =
            planned.has_hole().then(|| crate::explain::trace::write(evaluator, inputs.plan, owner, &has_hole));
        let arguments = match written.flatten() {
            Some(Written::Argument(value, _)) if !inputs.is_contradicted(owner, "") => {
                filler.fill(planned, &value, None)
            }
            Some(body @ Written::Body { complete, .. }) if planned.mark().is_none() => {
                Value::object(planned.entries().iter().map(|(name, value)| {
                    let filled = match body.member(name) {
                        _ if inputs.is_contradicted(owner, name) => value.clone(),
                        Some(Written::Blocks(_)) if !complete => value.clone(),
                        None if !complete && value.as_hole().is_none() => value.clone(),
                        member => filler.fill(value, &member.map(Written::value).unwrap_or_default(), None),
                    };
                    (name.clone(), filled)
                }))
            }
            _ => planned.clone(),
        };
        let (knowledge, old) = (inputs.knowledge(owner), inputs.old(owner));
        ExpectedObject {
            inputs,
            level,
            owner,
            knowledge,
            planned,
            old,
            arguments,
            filled,
            answers: RefCell::default(),
            verdicts: OnceCell::new(),
        }
    }

    pub fn action(&self) -> &'a Action {
        self.inputs.plan.resource(self.owner).map_or(&Action::Update, |change| &change.action)
    }

    /// The unknown value that an attribute is, if the provider sets it.
    pub fn own(&self, name: &str) -> Option<UnknownId> {
        match self.planned.get(name)?.as_hole()? {
            Hole::Unknown { id, .. } => self.filled.own.contains(id).then_some(*id),
            _ => None,
        }
    }

    /// Compares two values that stand at `path`. What the provider sets within them stays open.
    pub fn compare(&self, path: &[Step], new: &Value, old: &Value) -> Verdict {
        let at = At { owner: self.owner, knowledge: &self.knowledge, path, own: None };
        self.inputs.compare(&at, Storage::Written, self.level.standard(), new, old)
    }

    /// The same for a value that the provider has made.
    pub fn compare_provided(&self, path: &[Step], new: &Value, old: &Value) -> Verdict {
        let at = At { owner: self.owner, knowledge: &self.knowledge, path, own: None };
        self.inputs.compare(&at, Storage::Planned, self.level.standard(), new, old)
    }

    /// Whether what the configuration writes at `path` comes out as it was.
    pub fn verdict_at(&self, path: &[Step]) -> Verdict {
        let [planned, new, old] =
            [self.planned, &self.arguments, self.old].map(|all| all.within(path).unwrap_or_default());
        let at = At { owner: self.owner, knowledge: &self.knowledge, path, own: Some(&self.filled.own) };
        let standard = self.level.standard();
        let compare = |storage, new| self.inputs.compare(&at, storage, standard, new, &old);
        // A data source's provider has not seen the arguments yet.
        if *self.action() == Action::Read {
            return compare(Storage::Written, &new);
        }
        if !planned.has_hole() {
            let verdict = compare(Storage::Planned, &planned);
            return if planned.deep_mark() == old.deep_mark() { verdict } else { verdict.unless_same() };
        }
        match compare(Storage::Written, &new) {
            Verdict::Open if standard == Standard::Likelihood && !has_stand_in(&planned) => {
                compare(Storage::Planned, &planned).unless_same()
            }
            verdict => verdict,
        }
    }

    /// The same for all arguments that `wanted` accepts. One that is not set counts as unchanged.
    pub fn verdict(&self, wanted: impl Fn(&str) -> bool) -> Verdict {
        if self.old.is_null() || self.planned.mark().is_some() {
            return Verdict::Open;
        }
        let entries = self.planned.entries();
        let known = self.verdicts.get_or_init(|| vec![OnceCell::new(); entries.len()]);
        let asked = entries.iter().zip(known).filter(|((name, _), _)| wanted(name));
        Verdict::all(asked.map(|((name, _), known)| *known.get_or_init(|| self.argument_verdict(name))))
    }

    fn argument_verdict(&self, name: &Str) -> Verdict {
        let is_unknown = self.planned.field(name).as_hole().is_some();
        let change = self.inputs.plan.resource(self.owner);
        match self.knowledge.mirrors().find(|mirror| is_unknown && mirror.copy == &**name) {
            Some(mirror) if mirror.merged && change.is_some_and(|it| self.inputs.defaults_change(&it.provider)) => {
                Verdict::Open
            }
            Some(_) => Verdict::Same,
            None if self.own(name).is_some() => Verdict::Same,
            None => self.verdict_at(&[Step::Key(name.clone())]),
        }
    }
}

fn has_stand_in(planned: &Value) -> bool {
    let planned = planned.unmarked();
    planned.has_hole()
        && (planned.items().iter().any(stands_for_dynamic_blocks) || planned.children().any(has_stand_in))
}
