//! The bounds of the plan's unknown values: from what the configuration writes there, or from how the provider makes them.

use foldhash::HashMap;

use super::inputs::OutcomeInputs;
use super::limits::MAX_PIECES;
use crate::base::address::Step;
use crate::base::compare::Standard;
use crate::base::providers::{Fact, ValueRule};
use crate::base::value::{Alphabet, BoundedPiece, TextBounds, UnknownId, Value};
use crate::eval::Bounds;
use crate::explain::trace::Assignment;
use crate::input::plan::{Plan, ResourceChange};

pub struct UnknownBounds<'a> {
    inputs: &'a OutcomeInputs<'a>,
    plan: &'a Plan,
    /// By the value, and by whether they are proven. One that is being worked out has none.
    done: HashMap<(UnknownId, bool), ValueBounds>,
}

#[derive(Clone, Default)]
pub struct ValueBounds {
    pub bounds: Bounds,
    /// A marked value goes into them.
    pub is_secret: bool,
}

impl<'a> UnknownBounds<'a> {
    pub fn new(inputs: &'a OutcomeInputs<'a>) -> Self {
        UnknownBounds { inputs, plan: inputs.context.inventory.plan, done: HashMap::default() }
    }

    /// The bounds of any value. For a `Likelihood` they also rest on what providers usually do, and so are closer.
    pub fn of(&mut self, value: &Value, standard: Standard) -> ValueBounds {
        let mut has_secret_source = false;
        let (bounds, is_marked) = Bounds::in_full(value, &mut |id| {
            let source = self.of_unknown(id, standard);
            has_secret_source |= source.is_secret;
            source.bounds
        });
        ValueBounds { bounds, is_secret: is_marked || has_secret_source }
    }

    fn of_unknown(&mut self, id: UnknownId, standard: Standard) -> ValueBounds {
        crate::base::stack::grow_if_low!(self.of_unknown(id, standard));
        let key = (id, standard == Standard::Proof);
        if let Some(done) = self.done.get(&key) {
            return done.clone();
        }
        self.done.insert(key, ValueBounds::default());
        let mut found = self.forecast(id, standard).or_else(|| self.work_out(id, standard)).unwrap_or_default();
        if let Some(text) = found.bounds.text.as_mut().filter(|text| text.pieces().len() > MAX_PIECES) {
            *text = text.as_run().into();
        }
        self.done.insert(key, found.clone());
        found
    }

    /// The old value, if it is forecast to stay.
    fn forecast(&mut self, id: UnknownId, standard: Standard) -> Option<ValueBounds> {
        let forecast = self.inputs.forecasts.unknowns.get(&id)?;
        if !forecast.is_same() || !forecast.certain && standard == Standard::Proof {
            return None;
        }
        let site = self.plan.site(id);
        let old = self.plan.sides(site.owner).0.within(&site.path)?;
        Some(self.of(&old, standard))
    }

    fn work_out(&mut self, id: UnknownId, standard: Standard) -> Option<ValueBounds> {
        let (assignments, site) = (self.inputs.assignments, self.plan.site(id));
        let change = self.plan.resource(site.owner)?;
        match (&assignments.unknowns[id.0], &*site.path) {
            _ if assignments.sets.contains_key(&id) && self.plan.takes_any_type(id) => None,
            (Assignment::Written(expression), _) if !expression.shared => self.stored(id, &expression.value, standard),
            (_, [Step::Key(name)]) if assignments.is_left_to_provider(self.plan, id) => {
                self.provided(id, change, name, standard)
            }
            _ => None,
        }
    }

    /// What others read of an argument. A provider may store another spelling, above all of a document.
    fn stored(&mut self, id: UnknownId, written: &Value, standard: Standard) -> Option<ValueBounds> {
        let site = self.plan.site(id);
        if self.plan.takes_any_type(id) {
            return Some(self.of(written, standard));
        }
        let names: Vec<&str> = site.path.iter().filter_map(|step| step.as_key().map(|name| &**name)).collect();
        let is_a_name = matches!(self.plan.resource(site.owner)?.knowledge.rule_for(&names), Some(ValueRule::Text(_)));
        if !is_a_name && standard == Standard::Proof {
            return None;
        }
        let ValueBounds { bounds, is_secret } = self.of(written, standard);
        let is_document = |piece: &BoundedPiece| match piece {
            BoundedPiece::Known(text) => text.contains(['\n', '{']),
            other => matches!(other, BoundedPiece::Json { .. }),
        };
        // For an empty string, the provider may put in a value of its own.
        let text = bounds.text.as_ref()?;
        if text.as_run().least == 0 || text.pieces().iter().any(is_document) {
            return None;
        }
        // The provider also converts it to the argument's type, so only its text stays.
        Some(ValueBounds { bounds: Bounds { number: None, truth: None, ..bounds }, is_secret })
    }

    fn provided(
        &mut self,
        id: UnknownId,
        change: &ResourceChange,
        name: &str,
        standard: Standard,
    ) -> Option<ValueBounds> {
        let knowledge = change.knowledge;
        match knowledge.derivations(name).next() {
            Some(Fact::Copies(argument)) => return Some(self.of(change.after.get(argument)?, standard)),
            Some(Fact::Setting) if standard == Standard::Likelihood => {
                if let Some(old) = self.plan.previous_read(&change.instance).and_then(|old| old.get(name)) {
                    return Some(self.of(old, standard));
                }
            }
            _ => {}
        }
        if let Some((pattern, start)) = knowledge.built_from(name)
            && (standard == Standard::Likelihood || !pattern.contains('*'))
        {
            return Some(self.built(change, pattern, start, standard));
        }
        let mut is_secret = false;
        let text = knowledge.text_of(name, || {
            is_secret = change.after.has_secret();
            self.inputs.assignments.without_unset(self.plan, self.plan.site(id).owner, &change.after)
        });
        let limit = |argument| match change.after.field(argument).unmarked() {
            Value::Number(number) => Some(number.as_float()),
            _ => None,
        };
        let number = knowledge.range_of(name).and_then(|[least, most]| limit(least).zip(limit(most)));
        let is_never_null = text.is_some() || number.is_some();
        Some(ValueBounds { bounds: Bounds { text, number, is_never_null, ..Bounds::default() }, is_secret })
    }

    /// An identifier that is made of arguments, as in `*:role{path}{name}`. `start` stands for a `*` at the start.
    fn built(&mut self, change: &ResourceChange, pattern: &str, start: TextBounds, standard: Standard) -> ValueBounds {
        let (mut parts, rest) = pattern.strip_prefix('*').map_or((Vec::new(), pattern), |rest| (vec![start], rest));
        let mut is_secret = false;
        for (position, part) in rest.split(['{', '}']).enumerate() {
            if position % 2 == 0 {
                parts.push(if part.contains('*') { TextBounds::any() } else { TextBounds::known(part) });
                continue;
            }
            let argument = self.of(change.after.field(part), standard);
            is_secret |= argument.is_secret;
            parts.push(argument.bounds.text.unwrap_or_else(TextBounds::any));
        }
        let mut text: TextBounds = parts.into_iter().collect();
        // Some services store a name in lower case.
        if standard == Standard::Proof && text.as_run().alphabet.overlaps(Alphabet::parse("A-Z")) {
            text = text.or(&text.in_case(false));
        }
        ValueBounds { bounds: Bounds::of_text(text), is_secret }
    }
}
