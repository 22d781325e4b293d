//! What a provider is expected to put in an attribute that the configuration does not set.

use super::inputs::derivation;
use super::level::Level;
use super::model::ForecastReason;
use super::names::{NamePiece, Pattern, looks_generated, sample_like};
use super::object::{ExpectedObject, Provided};
use crate::base::address::{Step, Str};
use crate::base::compare::{Comparison, Storage, Verdict, scalar_text};
use crate::base::providers::conventions::{IDENTITIES, LABELS, PLACES, SEED, is_digest, is_qualified};
use crate::base::providers::{Compute, Fact};
use crate::base::value::{Encoding, Hole, Mark, Value};
use crate::input::plan::{Action, ResourceChange};

/// An identifier may be built from another, as an ARN from a generated name.
const MAX_NESTING: usize = 3;
/// So many existing objects are asked for the provider's settings.
const SIBLINGS_ASKED: usize = 8;

impl<'a> ExpectedObject<'a> {
    pub fn provided(&self, name: &Str) -> Provided {
        if let Some((_, answer)) = self.answers.borrow().iter().find(|(asked, _)| asked == name) {
            return answer.clone();
        }
        let answer = self.provided_within(name, 0);
        self.answers.borrow_mut().push((name.clone(), answer.clone()));
        answer
    }

    fn provided_within(&self, name: &Str, depth: usize) -> Provided {
        if [self.old, self.planned].iter().any(|values| self.knowledge.is_exception(name, values)) {
            return None;
        }
        let action = self.action();
        let (is_update, is_read) = (*action == Action::Update, *action == Action::Read);
        let fact = derivation(&self.knowledge, name, is_update);
        let with = |reason| move |value| (value, reason);
        let by_fact = match fact.filter(|_| depth < MAX_NESTING) {
            Some(Fact::Copies(argument)) => {
                return self.attribute(&argument.into()).map(with(ForecastReason::Evaluated));
            }
            Some(Fact::Merges(argument)) => return self.merged(name, argument).map(with(ForecastReason::Evaluated)),
            Some(Fact::Computed(compute)) => self.computed(name, compute).map(with(ForecastReason::Computed)),
            Some(Fact::Built(pattern)) => {
                self.built(name, &Pattern::parse(pattern), depth).map(with(ForecastReason::Built))
            }
            _ => None,
        };
        let reason = if is_read { ForecastReason::Computed } else { ForecastReason::Built };
        let decided = || self.decided(name).or_else(|| self.changed_with(name, depth)).map(with(reason));
        by_fact.or_else(decided).or_else(|| match action {
            _ if self.level == Level::Certain => None,
            Action::Read => self.read(name, fact),
            Action::Update => self.updated(name, fact),
            _ => self.created(name, fact, depth),
        })
    }

    fn change(&self) -> Option<&'a ResourceChange> {
        self.inputs.plan.resource(self.owner)
    }

    fn old_at(&self, name: &str) -> Option<Value> {
        self.old.get(name).filter(|old| !old.is_null()).cloned()
    }

    /// A made-up value that differs from the old one. Only the last level has those.
    fn sample(&self, name: &str) -> Option<Value> {
        let made_up = || Some(format!("new-{:x}", self.planned.field(name).identity().addr()).into());
        match self.old_at(name) {
            _ if self.level < Level::Sampled => None,
            Some(old) => sample_like(&old),
            None => made_up().filter(|_| !self.planned.field(name).has_secret() || self.old.is_null()),
        }
    }

    fn merged(&self, name: &str, argument: &str) -> Option<Value> {
        let has_same_defaults = self.level >= Level::Likely && !self.inputs.defaults_change(&self.change()?.provider);
        let (all, own) = (self.old_at(name).filter(|_| has_same_defaults)?, self.old.field(argument));
        let new = self.attribute(&argument.into()).filter(|new| matches!(new, Value::Object(_) | Value::Null(_)))?;
        let defaults = all.entries().iter().filter(|(key, _)| own.get(key).is_none());
        Some(Value::object(defaults.chain(new.entries()).cloned())).filter(|_| all.mark().or(own.mark()).is_none())
    }

    /// The old object shows whether we compute what this release of the provider does.
    fn computed(&self, name: &Str, compute: Compute) -> Option<Value> {
        let arguments = self.inputs.assignments.without_unset(self.inputs.plan, self.owner, &self.arguments);
        let (plain, mark) = arguments.unmarked_deep();
        // Where nothing is unknown, the text must be exact. Otherwise each secret stays in its place.
        let new = if arguments.has_hole() { compute(&arguments)? } else { compute(&plain)?.marked(mark) };
        let Some(old) = self.old_at(name) else { return Some(new) };
        let again = compute(&self.old.unmarked_deep().0);
        if again.as_ref().is_none_or(|again| again.same(&old)) {
            return Some(new);
        }
        let path = [Step::Key(name.clone())];
        let has_same_content = Comparison::new(Storage::Document, &self.knowledge, &path).compare(&again?, &old);
        match new.unmarked() {
            _ if has_same_content != Verdict::Same => None,
            Value::String(text) => {
                Some(Value::from(Hole::Encoded(Encoding::Json, Value::from_json(text)?)).marked(mark))
            }
            _ => Some(new),
        }
    }

    /// Whether, at this level, the account and region in `old` are those of the new object.
    fn is_in_place_of(&self, old: &Value) -> bool {
        let first = self.change().and_then(|change| self.inputs.settings.give_same_place(change, old));
        first.is_some_and(|first| first <= self.level)
    }

    /// Whether the files that the arguments name are as they were. Nothing is certain of a file, since the plan
    /// may have been made, or may be applied, in another checkout.
    fn files_verdict(&self) -> Verdict {
        let Some(change) = self.change() else { return Verdict::Open };
        if self.knowledge.paths_read(&self.arguments).is_empty() {
            return Verdict::Same;
        }
        if self.level == Level::Certain || self.inputs.writers.may_write_files_of(change, &self.arguments) {
            return Verdict::Open;
        }
        self.inputs.files.verdict(&self.knowledge, &self.arguments, self.old)
    }

    /// The old value, if all that decides it stays.
    fn decided(&self, name: &str) -> Option<Value> {
        let deciders = self.knowledge.derivations(name).find_map(|fact| match fact {
            Fact::DecidedBy(arguments) => Some(arguments),
            _ => None,
        })?;
        // One that the provider sets, such as a generated name, may come out otherwise.
        let is_settled = |argument: &&str| {
            self.own(argument).is_none()
                || self.level >= Level::Likely && (*self.action() == Action::Read || PLACES.contains(argument))
        };
        let stays = self.verdict(|argument| deciders.contains(&argument)) == Verdict::Same
            && deciders.iter().all(is_settled)
            && (self.knowledge.is_local() || self.is_in_place_of(self.old));
        let file = self.knowledge.hashed_file().filter(|(_, path)| !self.arguments.field(path).is_empty());
        let value = match file.map_or(Verdict::Same, |_| self.files_verdict()) {
            Verdict::Same if stays => self.old_at(name),
            Verdict::Different => self.sample(name),
            _ => None,
        };
        Some(value?.marked(self.mark_of(deciders)))
    }

    /// A made-up value, if an argument that it changes with gets another.
    fn changed_with(&self, name: &str, depth: usize) -> Option<Value> {
        let arguments = self.knowledge.derivations(name).find_map(|fact| match fact {
            Fact::ChangesWith(arguments) => Some(arguments),
            _ => None,
        })?;
        let sample = self.sample(name).filter(|_| depth < MAX_NESTING)?;
        let differs = |argument: &&str| {
            let (argument, old) = (Str::from(*argument), self.old.field(argument));
            let new = match self.own(&argument) {
                Some(_) => self.provided_within(&argument, depth + 1).map(|(value, _)| value).unwrap_or_default(),
                None => self.arguments.field(&argument).clone(),
            };
            // What comes or goes may only have moved to another argument, as from `content` to `content_base64`.
            !new.is_empty() && !old.is_empty() && self.compare(&[Step::Key(argument)], &new, old) == Verdict::Different
        };
        arguments.iter().any(differs).then(|| sample.marked(self.mark_of(arguments)))
    }

    fn mark_of(&self, arguments: &[&str]) -> Option<Mark> {
        arguments.iter().filter_map(|argument| self.arguments.field(argument).deep_mark()).max()
    }

    fn is_made_up(&self, name: &str) -> bool {
        matches!(derivation(&self.knowledge, name, false), Some(Fact::Generated | Fact::Picked))
            || !self.arguments.field(&format!("{name}_prefix")).is_empty()
                && self.own(&format!("{name}_prefix")).is_none()
    }

    fn built(&self, name: &Str, pattern: &Pattern, depth: usize) -> Option<Value> {
        let settled = |old: &Value| {
            let is_in_same_place = PLACES.iter().all(|place| {
                let new = self.arguments.field(place);
                let is_named = pattern.0.contains(&NamePiece::Attribute((*place).into()));
                is_named || self.own(place).is_some() && self.level >= Level::Likely || !new.differs(old.field(place))
            });
            if pattern.0.contains(&NamePiece::Setting) && !(is_in_same_place && self.is_in_place_of(old)) {
                return None;
            }
            pattern.settled(old, old.field(name).as_str()?)
        };
        let siblings = self.inputs.siblings(self.change()?);
        let shared = || {
            let mut all = siblings.iter().take(SIBLINGS_ASKED).map(|sibling| settled(&sibling.before));
            all.next().flatten().filter(|first| all.all(|other| other.as_ref() == Some(first)))
        };
        let pattern = match self.old_at(name) {
            Some(_) => settled(self.old)?,
            None if self.level == Level::Certain => return None,
            None if !pattern.0.contains(&NamePiece::Setting) => Pattern(pattern.0.clone()),
            // A template with a hole for the settings can show a difference, but would make a poor preview.
            None => shared().or_else(|| (self.level >= Level::Private).then(|| Pattern(pattern.0.clone())))?,
        };
        let piece = |piece: &NamePiece| match piece {
            NamePiece::Text(text) => Some(Value::String(text.clone())),
            NamePiece::Setting => Some(Value::derived([self.planned.field(name)])),
            NamePiece::Attribute(argument) => self.part_of_name(argument, depth),
        };
        let pieces = pattern.0.iter().map(piece).collect::<Option<Vec<_>>>()?;
        Some(if let [only] = &pieces[..] { only.clone() } else { Value::template(pieces) })
    }

    /// An attribute as it stands in an identifier.
    fn part_of_name(&self, name: &Str, depth: usize) -> Option<Value> {
        let (planned, old) = (self.planned.field(name), self.old.field(name));
        let value = match self.own(name) {
            Some(_) => self.provided_within(name, depth + 1).map(|(value, _)| value),
            None if planned.has_hole() => self.attribute(name),
            None => Some(planned.clone()),
        };
        let value = value.unwrap_or_else(|| planned.clone());
        match scalar_text(&value) {
            // An argument that takes a name or a whole identifier gives only the name to this one.
            Some(text) if is_qualified(&text) && old.as_str().is_some_and(|old| !is_qualified(old)) => None,
            Some(text) if self.compare(&[Step::Key(name.clone())], &value, old) != Verdict::Open || old.is_null() => {
                Some(Value::from(&*text).marked(value.mark()))
            }
            None if value.as_hole().is_some() => Some(value),
            None if value.is_null() && old.is_empty() && !self.old.is_null() => Some("".into()),
            _ => None,
        }
    }

    fn read(&self, name: &str, fact: Option<Fact>) -> Provided {
        let read = self.change()?;
        if matches!(fact, Some(Fact::Picked | Fact::Generated)) {
            return Some((self.sample(name)?, ForecastReason::NewObject));
        }
        let old = self.old_at(name).filter(|_| self.verdict(|_| true) == Verdict::Same)?;
        if matches!(fact, Some(Fact::Setting)) {
            return self.setting(read, name, old);
        }
        if self.level < Level::Private
            || self.inputs.writers.may_write(read, &self.arguments)
            || !self.knowledge.is_local() && !self.inputs.settings.stay(read, self.old)
        {
            return None;
        }
        match self.files_verdict() {
            Verdict::Same => Some((old, ForecastReason::OldResult)),
            Verdict::Different => Some((self.sample(name)?, ForecastReason::Computed)),
            Verdict::Open => None,
        }
    }

    /// What a data source says of its provider's settings.
    fn setting(&self, read: &ResourceChange, name: &str, old: Value) -> Provided {
        if self.is_in_place_of(self.old) {
            return Some((old, ForecastReason::OldResult));
        }
        // An argument could ask for another place than the provider's.
        let is_asked = self.planned.entries().iter().any(|(name, value)| !value.is_empty() && self.own(name).is_none());
        if self.level < Level::Private || is_asked {
            return None;
        }
        Some((
            self.inputs.settings.stated(read, self.knowledge.setting_shown_by(name)?)?.into(),
            ForecastReason::Computed,
        ))
    }

    fn updated(&self, name: &str, fact: Option<Fact>) -> Provided {
        let is_version = matches!(fact, Some(Fact::NewOnUpdate));
        let is_identity = IDENTITIES.contains(&name) && matches!(fact, None | Some(Fact::Generated));
        // An update that comes to nothing is not carried out.
        if is_identity || self.verdict(|_| true) == Verdict::Same {
            return Some((self.old_at(name)?, ForecastReason::Kept));
        }
        let is_edited = is_version && self.verdict(|argument| !LABELS.contains(&argument)) == Verdict::Different;
        Some((self.sample(name).filter(|_| is_edited)?, ForecastReason::NewVersion))
    }

    fn created(&self, name: &Str, fact: Option<Fact>, depth: usize) -> Provided {
        let sample = || Some((self.sample(name)?, ForecastReason::NewObject));
        if self.is_made_up(name) {
            return sample().filter(|_| self.arguments.field(SEED).is_empty());
        }
        if fact.is_some() || depth == MAX_NESTING {
            return None;
        }
        let is_identity = IDENTITIES.contains(&&**name);
        let Some(old) = self.old_at(name) else {
            // It may take the place, and so the identifier, of an object that goes.
            let has_forerunner = self.inputs.removes_one_like(self.change()?);
            return sample().filter(|_| is_identity && !has_forerunner);
        };
        if PLACES.contains(&&**name) {
            return self.is_in_place_of(self.old).then_some((old, ForecastReason::Kept));
        }
        let text = old.as_str()?;
        let is_argument = |argument: &str| {
            argument != &**name
                && (self.own(argument).is_none() || PLACES.contains(&argument) || self.is_made_up(argument))
        };
        let by_identity = if &**name == "id" { self.id_by_identity(text) } else { None };
        let pattern = Pattern::guess(self.old, text, &is_argument);
        match (by_identity, pattern) {
            (None, None) => {}
            (Some(Verdict::Different), None) => return Some((self.sample(name)?, ForecastReason::Built)),
            // The rest of the old text may well name the account or the region.
            _ if !self.is_in_place_of(self.old) => return None,
            (Some(Verdict::Same), _) => return Some((old, ForecastReason::Built)),
            (_, pattern) => return Some((self.built(name, &pattern?, depth)?, ForecastReason::Built)),
        }
        // A hash is likely made of the arguments.
        let may_repeat = is_digest(text) && text.len() > 32 && self.verdict(|_| true) != Verdict::Different;
        let is_serial = is_identity && text.bytes().all(|byte| byte.is_ascii_digit());
        let is_own = is_identity
            || name.ends_with("_id") && self.old.field("id").as_str().is_some_and(|id| id.contains(&**text));
        sample().filter(|_| is_own && (looks_generated(text) || is_serial) && !may_repeat)
    }
}
