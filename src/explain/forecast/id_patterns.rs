//! Identifiers that providers make: how one is built from arguments, and what a new one may look like.

use super::limits::MAX_ID_LENGTH;
use crate::base::address::Str;
use crate::base::compare::scalar_text;
use crate::base::providers::conventions::{LABELS, NAMES};
use crate::base::value::Value;

/// A shorter argument could stand in an identifier by chance.
const MIN_ARGUMENT_LENGTH: usize = 3;

/// How an identifier is built.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct IdPattern(pub Vec<IdPiece>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum IdPiece {
    Text(Str),
    Attribute(Str),
    /// Text from the provider's settings, such as the account.
    Setting,
}

impl IdPattern {
    /// Reads a table's `*:role{path}{name}`.
    pub fn parse(pattern: &str) -> IdPattern {
        let mut pieces = Vec::new();
        for (position, run) in pattern.split(['{', '}']).enumerate() {
            if position % 2 == 1 {
                pieces.push(IdPiece::Attribute(run.into()));
                continue;
            }
            for (at, text) in run.split('*').enumerate() {
                if at > 0 {
                    pieces.push(IdPiece::Setting);
                }
                if !text.is_empty() {
                    pieces.push(IdPiece::Text(text.into()));
                }
            }
        }
        IdPattern(pieces)
    }

    pub fn has_settings(&self) -> bool {
        self.0.contains(&IdPiece::Setting)
    }

    /// With the settings that the old object's `text` shows. None if the pattern does not give that text.
    pub fn with_settings_of(&self, old: &Value, text: &str) -> Option<IdPattern> {
        let spell = |run: &[IdPiece]| -> Option<String> {
            let texts = run.iter().map(|piece| match piece {
                IdPiece::Attribute(name) if old.field(name).is_null() => Some("".into()),
                IdPiece::Attribute(name) => scalar_text(old.field(name)),
                IdPiece::Text(text) => Some((&**text).into()),
                IdPiece::Setting => None,
            });
            texts.collect()
        };
        let runs: Vec<String> = self.0.split(|piece| *piece == IdPiece::Setting).map(spell).collect::<Option<_>>()?;
        let mut settings = Vec::new();
        match &runs[..] {
            [first, middle @ .., last] => {
                let mut rest = text.strip_prefix(first)?.strip_suffix(last)?;
                for run in middle {
                    let (setting, after) = rest.split_once(run)?;
                    settings.push(setting);
                    rest = after;
                }
                settings.push(rest);
            }
            whole if whole.concat() == text => {}
            _ => return None,
        }
        let mut settings = settings.into_iter();
        let settle = |piece: &IdPiece| match piece {
            IdPiece::Setting => IdPiece::Text(settings.next().unwrap_or_default().into()),
            other => other.clone(),
        };
        Some(IdPattern(self.0.iter().map(settle).collect()))
    }

    /// The pattern of `text`, an identifier of `old`, if it holds its name, perhaps other arguments, and nothing that
    /// looks generated. `is_argument` tells its arguments from what the provider sets.
    pub fn guess(old: &Value, text: &str, is_argument: &dyn Fn(&str) -> bool) -> Option<IdPattern> {
        if text.len() > MAX_ID_LENGTH {
            return None;
        }
        let strings = old.entries().iter().filter_map(|(name, value)| Some((name, value.as_str()?)));
        let mut arguments: Vec<(&Str, &Str)> = strings
            .filter(|(name, value)| {
                value.len() >= MIN_ARGUMENT_LENGTH && !LABELS.contains(&&***name) && is_argument(name)
            })
            .collect();
        arguments.sort_by_key(|(name, value)| (std::cmp::Reverse(value.len()), !NAMES.contains(&&***name)));
        let mut pieces = vec![IdPiece::Text(text.into())];
        for (name, value) in arguments {
            // A name stands late in an identifier, and may by chance be a word that stands earlier.
            let found = pieces.iter().enumerate().rev().find_map(|(at, piece)| match piece {
                IdPiece::Text(text) => split_at_word(text, value).map(|sides| (at, sides.map(Str::from))),
                _ => None,
            });
            if let Some((at, [before, after])) = found {
                pieces.splice(at..=at, [IdPiece::Text(before), IdPiece::Attribute(name.clone()), IdPiece::Text(after)]);
            }
        }
        let is_name = |name: &str| NAMES.contains(&name) || name.ends_with("_name") || name.ends_with("_id");
        let has_name = pieces.iter().any(|piece| matches!(piece, IdPiece::Attribute(name) if is_name(name)));
        let is_plain = |piece: &IdPiece| !matches!(piece, IdPiece::Text(text) if looks_generated(text));
        // A number or a code after the name is the provider's own.
        let ends_plainly = !matches!(pieces.last(), Some(IdPiece::Text(text))
            if text.contains(|c: char| c.is_ascii_digit() || c.is_ascii_uppercase()) || text.starts_with('-'));
        let is_one_argument =
            pieces.iter().filter(|piece| !matches!(piece, IdPiece::Text(text) if text.is_empty())).count() == 1
                && pieces.len() > 1;
        ((has_name || is_one_argument) && ends_plainly && pieces.iter().all(is_plain)).then_some(IdPattern(pieces))
    }
}

/// The text before and after the last place where `word` stands with no letter or digit beside it.
fn split_at_word<'t>(text: &'t str, word: &str) -> Option<[&'t str; 2]> {
    let mut sides = text.rmatch_indices(word).map(|(at, _)| [&text[..at], &text[at + word.len()..]]);
    sides.find(|[before, after]| !before.ends_with(char::is_alphanumeric) && !after.starts_with(char::is_alphanumeric))
}

/// Whether it holds a long mix of letters and digits, or a timestamp. An account number is neither.
pub fn looks_generated(text: &str) -> bool {
    text.split(|c: char| !c.is_ascii_alphanumeric()).any(|word| {
        let digits = word.bytes().filter(u8::is_ascii_digit).count();
        word.len() >= 8 && digits > 0 && digits < word.len() || digits > 12
    })
}

/// A value of the same form as `old` that differs wherever a generated one would. `vpc-0a1b` keeps its
/// prefix, and an ARN all but its last part.
pub fn sample_like(old: &Value) -> Option<Value> {
    let next = |c: char| match c {
        '9' => '0',
        'f' => 'a',
        'z' => 'g',
        'F' => 'A',
        'Z' => 'G',
        _ if c.is_ascii_alphanumeric() => char::from(c as u8 + 1),
        _ => c,
    };
    let sample = match old.unmarked() {
        Value::Number(number) => Value::from(number.as_index()?.checked_add(1)?),
        Value::String(text) if !text.is_empty() => {
            let last_part = if text.contains('\n') { 0 } else { text.rfind(['/', ':']).map_or(0, |at| at + 1) };
            let prefix = text[last_part..].split_once('-').map(|(word, _)| word);
            let prefix = prefix.filter(|word| word.len() < 8 && word.bytes().all(|byte| byte.is_ascii_lowercase()));
            let (kept, rest) = text.split_at(last_part + prefix.map_or(0, str::len));
            Value::from(kept.chars().chain(rest.chars().map(next)).collect::<String>())
        }
        _ => return None,
    };
    Some(sample.marked(old.mark()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn object(json: &str) -> Value {
        Value::from_json(json).unwrap()
    }

    fn spelled(pattern: Option<IdPattern>) -> Option<String> {
        let spell = |piece: &IdPiece| match piece {
            IdPiece::Text(text) => text.to_string(),
            IdPiece::Attribute(name) => format!("{{{name}}}"),
            IdPiece::Setting => "*".into(),
        };
        pattern.map(|pattern| pattern.0.iter().map(spell).collect())
    }

    #[test]
    fn a_pattern_takes_its_settings_from_the_old_value() {
        let (pattern, role) = (IdPattern::parse("*:role{path}{name}"), object(r#"{"name":"worker","path":"/"}"#));
        let settled = pattern.with_settings_of(&role, "arn:aws:iam::1:role/worker");
        assert_eq!(spelled(settled).unwrap(), "arn:aws:iam::1:role{path}{name}");
        assert_eq!(pattern.with_settings_of(&role, "arn:aws:iam::1:role/worker-2"), None);
    }

    #[test]
    fn only_an_identifier_without_a_generated_part_is_guessed_to_be_built() {
        let old = object(r#"{"name":"queue","zone_id":"z1a2b3c4d5"}"#);
        let guess = |text| spelled(IdPattern::guess(&old, text, &|_| true));
        assert_eq!(guess("crn:123456789012:queue/queue").unwrap(), "crn:123456789012:queue/{name}");
        assert_eq!(guess("z1a2b3c4d5_queue").unwrap(), "{zone_id}_{name}");
        for generated in ["app/queue/50dc6c495c0c9188", "secret:queue-AbCdEf", "queue:7", "a1b2c3d4e5/queue", "queues"]
        {
            assert_eq!(guess(generated), None, "{generated}");
        }
    }

    #[test]
    fn a_sample_keeps_what_a_new_value_would() {
        let sample = |text: &str| sample_like(&text.into()).unwrap().as_str().unwrap().to_string();
        assert_eq!(sample("vpc-0a9f"), "vpc-1b0a");
        assert_eq!(sample("arn:aws:kms:us-east-1:1:key/12ab-cd"), "arn:aws:kms:us-east-1:1:key/23bc-de");
    }
}
