//! What a provider is expected to put in an attribute that the configuration does not set.
//!
//! The tables are asked first. Above the level `Certain`, rules that hold for most providers follow, one for each action.

use super::id_patterns::{IdPattern, IdPiece, looks_generated, sample_like};
use super::inputs::derivation;
use super::level::Level;
use super::limits::{MAX_ID_NESTING, SIBLINGS_ASKED};
use super::model::ForecastReason;
use super::object::{ExpectedObject, ProviderValue};
use crate::base::address::{Step, Str};
use crate::base::compare::{Comparison, Storage, Verdict, scalar_text};
use crate::base::providers::conventions::{IDENTITIES, LABELS, PLACES, SEED, is_digest, is_qualified};
use crate::base::providers::{Compute, Fact};
use crate::base::value::{Encoding, Hole, Mark, Value, digest};
use crate::input::plan::{Action, Owner, ResourceChange};

impl<'a> ExpectedObject<'a> {
    pub fn provider_value(&self, name: &Str) -> ProviderValue {
        self.provider_values.get_or(name, || self.nested_provider_value(name, 0))
    }

    /// `depth` counts the identifiers that are being built from this one.
    fn nested_provider_value(&self, name: &Str, depth: usize) -> ProviderValue {
        if [self.old, self.planned].iter().any(|values| self.knowledge.is_exception(name, values)) {
            return None;
        }
        let action = self.action();
        let fact = derivation(&self.knowledge, name, *action == Action::Update);
        let because = |reason| move |value| (value, reason);
        let by_fact = match fact {
            _ if depth >= MAX_ID_NESTING => None,
            Some(Fact::Copies(argument)) => {
                return self.attribute(&argument.into()).map(because(ForecastReason::Evaluated));
            }
            Some(Fact::Merges(argument)) => {
                return self.with_defaults(name, argument).map(because(ForecastReason::Evaluated));
            }
            Some(Fact::Computed(compute)) => {
                self.computed.get_or(name, || self.compute(name, compute)).map(because(ForecastReason::Computed))
            }
            Some(Fact::Built(pattern)) => {
                self.built_id(name, &IdPattern::parse(pattern), depth).map(because(ForecastReason::Built))
            }
            _ => None,
        };
        if by_fact.is_some() {
            return by_fact;
        }
        if let Some(value) = self.by_deciding_arguments(name).or_else(|| self.changed_with_arguments(name, depth)) {
            return Some((
                value,
                if *action == Action::Read { ForecastReason::Computed } else { ForecastReason::Built },
            ));
        }
        match action {
            _ if self.level == Level::Certain => None,
            Action::Read => self.after_read(name, fact),
            Action::Update => self.after_update(name, fact),
            _ => self.after_create(name, fact, depth),
        }
    }

    fn change(&self) -> Option<&'a ResourceChange> {
        self.inputs.plan.resource(self.owner)
    }

    fn old_attribute(&self, name: &str) -> Option<Value> {
        self.old.get(name).filter(|old| !old.is_null()).cloned()
    }

    /// A made-up value that differs from the old one. Only the last level has those.
    fn sample(&self, name: &str) -> Option<Value> {
        match self.old_attribute(name) {
            _ if self.level < Level::Sampled => None,
            Some(old) => sample_like(&old),
            None if self.planned.field(name).has_secret() && !self.old.is_null() => None,
            None => Some(format!("new-{:x}", digest::hash(&(self.owner, name))).into()),
        }
    }

    /// The map in `argument`, with the provider's defaults that the old object shows.
    fn with_defaults(&self, name: &str, argument: &str) -> Option<Value> {
        let (old_merged, old_own) = (self.old_attribute(name)?, self.old.field(argument));
        let has_secret = old_merged.mark().or(old_own.mark()).is_some();
        if self.level == Level::Certain || has_secret || self.inputs.defaults_change(&self.change()?.provider) {
            return None;
        }
        let new = self.attribute(&argument.into()).filter(|new| matches!(new, Value::Object(_) | Value::Null(_)))?;
        let defaults = old_merged.entries().iter().filter(|(key, _)| old_own.get(key).is_none());
        Some(Value::object(defaults.chain(new.entries()).cloned()))
    }

    /// Our own computation of the attribute. It is trusted only if it gives the old value from the old arguments, since
    /// another release of the provider may compute something else.
    fn compute(&self, name: &Str, compute: Compute) -> Option<Value> {
        let arguments = self.inputs.assignments.without_unset(self.inputs.plan, self.owner, &self.arguments);
        let (plain, mark) = arguments.unmarked_deep();
        // Where nothing is unknown, the text must be exact. Otherwise each secret stays in its place.
        let new = if arguments.has_hole() { compute(&arguments)? } else { compute(&plain)?.marked(mark) };
        let Some(old) = self.old_attribute(name) else { return Some(new) };
        let again = compute(&self.old.unmarked_deep().0);
        if again.as_ref().is_none_or(|again| again.same(&old)) {
            return Some(new);
        }
        // If only the spelling differs, we know the content of the new value and not its text.
        let path = [Step::Key(name.clone())];
        let has_same_content = Comparison::new(Storage::Document, &self.knowledge, &path).compare(&again?, &old);
        match new.unmarked() {
            _ if has_same_content != Verdict::Same => None,
            Value::String(text) => {
                Some(Value::from(Hole::Encoded(Encoding::Json, Value::from_recurring_json(text)?)).marked(mark))
            }
            _ => Some(new),
        }
    }

    /// Whether, at this level, the new object is in the account and region of the old one.
    fn stays_in_place(&self) -> bool {
        self.is_in_place_of(self.old, self.owner)
    }

    /// The same for the old object of any change.
    fn is_in_place_of(&self, old: &Value, owner: Owner) -> bool {
        let level = self.change().and_then(|it| self.inputs.settings.level_of_same_place(it, old, owner == self.owner));
        level.is_some_and(|level| level <= self.level)
    }

    /// Whether the files that the arguments name are as they were. Nothing is certain of a file, since the plan
    /// may have been made, or may be applied, in another checkout.
    fn files_verdict(&self) -> Verdict {
        let Some(change) = self.change() else { return Verdict::Open };
        if self.knowledge.paths_read(&self.arguments).is_empty() {
            return Verdict::Same;
        }
        if self.level == Level::Certain || self.inputs.pending_writes.may_write_files_of(change, &self.arguments) {
            return Verdict::Open;
        }
        self.inputs.files.verdict(&self.knowledge, &self.arguments, self.old)
    }

    /// The old value, if the arguments that decide it stay. A made-up one, if it is the hash of a file that changes.
    fn by_deciding_arguments(&self, name: &str) -> Option<Value> {
        let deciders = self.knowledge.derivations(name).find_map(|fact| match fact {
            Fact::DecidedBy(arguments) => Some(arguments),
            _ => None,
        })?;
        // One that the provider sets, such as a generated name, may come out otherwise.
        let is_dependable = |argument: &&str| {
            !self.is_set_by_provider(argument)
                || self.level >= Level::Likely && (*self.action() == Action::Read || PLACES.contains(argument))
        };
        let stays = self.verdict_of(|argument| deciders.contains(&argument)) == Verdict::Same
            && deciders.iter().all(is_dependable)
            && (self.knowledge.is_local() || self.stays_in_place());
        let file = self.knowledge.hashed_file().filter(|(_, path)| !self.arguments.field(path).is_empty());
        let file_verdict = if file.is_some() { self.files_verdict() } else { Verdict::Same };
        let value = match file_verdict {
            Verdict::Same if stays => self.old_attribute(name),
            Verdict::Different => self.sample(name),
            _ => None,
        };
        Some(value?.marked(self.mark_of(deciders)))
    }

    /// A made-up value, if the tables say that it changes with an argument that does change.
    fn changed_with_arguments(&self, name: &str, depth: usize) -> Option<Value> {
        let arguments = self.knowledge.derivations(name).find_map(|fact| match fact {
            Fact::ChangesWith(arguments) => Some(arguments),
            _ => None,
        })?;
        if depth >= MAX_ID_NESTING {
            return None;
        }
        let sample = self.sample(name)?;
        let differs = |argument: &&str| {
            let (argument, old) = (Str::from(*argument), self.old.field(argument));
            let new = if self.is_set_by_provider(&argument) {
                self.nested_provider_value(&argument, depth + 1).map(|(value, _)| value).unwrap_or_default()
            } else {
                self.arguments.field(&argument).clone()
            };
            // What comes or goes may only have moved to another argument, as from `content` to `content_base64`.
            !new.is_empty() && !old.is_empty() && self.compare(&[Step::Key(argument)], &new, old) == Verdict::Different
        };
        arguments.iter().any(differs).then(|| sample.marked(self.mark_of(arguments)))
    }

    fn mark_of(&self, arguments: &[&str]) -> Option<Mark> {
        arguments.iter().filter_map(|argument| self.arguments.field(argument).deep_mark()).max()
    }

    /// Whether a new object gets a value here that the provider invents, as it does a `name` from a `name_prefix`.
    fn is_invented(&self, name: &str) -> bool {
        let prefix = [name, "_prefix"].concat();
        matches!(derivation(&self.knowledge, name, false), Some(Fact::Generated | Fact::Picked))
            || !self.arguments.field(&prefix).is_empty() && !self.is_set_by_provider(&prefix)
    }

    /// An identifier that is built from arguments, and from the provider's settings as an old object shows them.
    fn built_id(&self, name: &Str, pattern: &IdPattern, depth: usize) -> Option<Value> {
        let pattern = match self.old_attribute(name) {
            Some(_) => self.pattern_with_settings(pattern, name, self.old, self.owner)?,
            None if self.level == Level::Certain => return None,
            None if !pattern.has_settings() => pattern.clone(),
            None if let Some(agreed) = self.pattern_from_siblings(pattern, name) => agreed,
            // A template with a hole for the settings can show a difference, but would make a poor preview.
            None if self.level >= Level::Private => pattern.clone(),
            None => return None,
        };
        let piece = |piece: &IdPiece| match piece {
            IdPiece::Text(text) => Some(Value::String(text.clone())),
            IdPiece::Setting => Some(Value::derived([self.planned.field(name)])),
            IdPiece::Attribute(argument) => self.part_of_id(argument, depth),
        };
        let pieces = pattern.0.iter().map(piece).collect::<Option<Vec<_>>>()?;
        Some(if let [only] = &pieces[..] { only.clone() } else { Value::template(pieces) })
    }

    /// The pattern with the settings that the attribute `name` of `old` shows. None unless they hold for the new object.
    fn pattern_with_settings(&self, pattern: &IdPattern, name: &str, old: &Value, owner: Owner) -> Option<IdPattern> {
        // An argument such as `region` overrides the provider's setting.
        let is_not_overridden = |place: &&str| {
            pattern.0.contains(&IdPiece::Attribute((*place).into()))
                || self.is_set_by_provider(place) && self.level >= Level::Likely
                || !self.arguments.field(place).differs(old.field(place))
        };
        if pattern.has_settings() && !(PLACES.iter().all(is_not_overridden) && self.is_in_place_of(old, owner)) {
            return None;
        }
        pattern.with_settings_of(old, old.field(name).as_str()?)
    }

    /// The same with the settings on which other objects of this type agree.
    fn pattern_from_siblings(&self, pattern: &IdPattern, name: &str) -> Option<IdPattern> {
        let siblings = self.inputs.siblings(self.change()?).iter().take(SIBLINGS_ASKED);
        let mut patterns = siblings.map(|id| {
            self.pattern_with_settings(pattern, name, &self.inputs.plan.change(*id).before, Owner::Change(*id))
        });
        patterns.next()?.filter(|first| patterns.all(|other| other.as_ref() == Some(first)))
    }

    /// An attribute as it stands in an identifier.
    fn part_of_id(&self, name: &Str, depth: usize) -> Option<Value> {
        let (planned, old) = (self.planned.field(name), self.old.field(name));
        let expected = if self.is_set_by_provider(name) {
            self.nested_provider_value(name, depth + 1).map(|(value, _)| value)
        } else if planned.has_hole() {
            self.attribute(name)
        } else {
            None
        };
        let value = expected.unwrap_or_else(|| planned.clone());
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

    /// A data source likely returns its old result, if its arguments and all that it reads stay.
    fn after_read(&self, name: &str, fact: Option<Fact>) -> ProviderValue {
        let read = self.change()?;
        if matches!(fact, Some(Fact::Picked | Fact::Generated)) {
            return Some((self.sample(name)?, ForecastReason::NewObject));
        }
        let old = self.old_attribute(name)?;
        if self.verdict() != Verdict::Same {
            return None;
        }
        if matches!(fact, Some(Fact::Setting)) {
            return self.setting(read, name, old);
        }
        if self.level < Level::Private
            || self.inputs.pending_writes.may_write(read, &self.arguments)
            || !self.knowledge.is_local() && !self.inputs.settings.are_unchanged(read, self.old)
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
    fn setting(&self, read: &ResourceChange, name: &str, old: Value) -> ProviderValue {
        if self.stays_in_place() {
            return Some((old, ForecastReason::OldResult));
        }
        // An argument could ask for another place than the provider's.
        let has_arguments =
            self.planned.entries().iter().any(|(name, value)| !value.is_empty() && !self.is_set_by_provider(name));
        if self.level < Level::Private || has_arguments {
            return None;
        }
        let stated = self.inputs.settings.stated(read, self.knowledge.setting_shown_by(name)?)?;
        Some((stated.into(), ForecastReason::Computed))
    }

    /// An update likely keeps the id, and makes a new version if it changes more than labels.
    fn after_update(&self, name: &str, fact: Option<Fact>) -> ProviderValue {
        let is_id = IDENTITIES.contains(&name) && matches!(fact, None | Some(Fact::Generated));
        // An update that comes to nothing is not carried out.
        if is_id || self.verdict() == Verdict::Same {
            Some((self.old_attribute(name)?, ForecastReason::Kept))
        } else if matches!(fact, Some(Fact::NewOnUpdate))
            && self.verdict_of(|it| !LABELS.contains(&it)) == Verdict::Different
        {
            Some((self.sample(name)?, ForecastReason::NewVersion))
        } else {
            None
        }
    }

    /// For a new object or a replacement, we guess from the old value how the provider makes the new one.
    fn after_create(&self, name: &Str, fact: Option<Fact>, depth: usize) -> ProviderValue {
        let new_value = || Some((self.sample(name)?, ForecastReason::NewObject));
        if self.is_invented(name) {
            // With a seed, it may well be the old value again.
            return if self.arguments.field(SEED).is_empty() { new_value() } else { None };
        }
        if fact.is_some() || depth == MAX_ID_NESTING {
            return None;
        }
        let is_id = IDENTITIES.contains(&&**name);
        let Some(old) = self.old_attribute(name) else {
            // It may take the place, and so the identifier, of an object that is removed.
            return if is_id && !self.inputs.removes_one_like(self.change()?) { new_value() } else { None };
        };
        if PLACES.contains(&&**name) {
            return self.stays_in_place().then_some((old, ForecastReason::Kept));
        }
        let text = old.as_str()?;
        let is_argument = |argument: &str| {
            argument != &**name
                && (!self.is_set_by_provider(argument) || PLACES.contains(&argument) || self.is_invented(argument))
        };
        let by_identity = if &**name == "id" { self.id_by_identity(text) } else { None };
        match (by_identity, IdPattern::guess(self.old, text, &is_argument)) {
            (None, None) if self.looks_like_generated_id(name, text) => new_value(),
            (None, None) => None,
            (Some(Verdict::Different), None) => Some((self.sample(name)?, ForecastReason::Built)),
            // The rest of the old text may well name the account or the region.
            _ if !self.stays_in_place() => None,
            (Some(Verdict::Same), _) => Some((old, ForecastReason::Built)),
            (_, pattern) => Some((self.built_id(name, &pattern?, depth)?, ForecastReason::Built)),
        }
    }

    /// Whether `old`, the old text of an attribute, identifies this very object and would not come up again.
    fn looks_like_generated_id(&self, name: &str, old: &str) -> bool {
        let is_id = IDENTITIES.contains(&name);
        let is_part_of_id = name.ends_with("_id") && self.old.field("id").as_str().is_some_and(|id| id.contains(old));
        let is_serial_number = is_id && old.bytes().all(|byte| byte.is_ascii_digit());
        // A long hash is likely made of the arguments.
        let may_repeat = is_digest(old) && old.len() > 32 && self.verdict() != Verdict::Different;
        (is_id || is_part_of_id) && (looks_generated(old) || is_serial_number) && !may_repeat
    }
}
