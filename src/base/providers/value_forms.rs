//! The questions on how an attribute's value looks, and on which values an argument accepts.

use super::facts::Fact::{Accepts, AcceptsWithin, Between, Built, Looks, LooksAs};
use super::generated_text::{ARN, START_OF_ARN};
use super::knowledge::Knowledge;
use super::value_rule::ValueRule;
use crate::base::value::{TextBounds, Value};

impl Knowledge {
    /// How an attribute looks that the provider sets. In `arguments`, what the configuration does not set is null.
    pub fn text_of(&self, attribute: &str, mut arguments: impl FnMut() -> Value) -> Option<TextBounds> {
        self.of(attribute).find_map(|fact| match fact {
            Looks(pattern) => Some(TextBounds::parse(pattern)),
            Built(_) if self.is_the_arn(attribute) => Some(TextBounds::parse(ARN)),
            LooksAs(bounds) => bounds(&arguments().unmarked_deep().0, attribute),
            _ => None,
        })
    }

    /// The arguments that hold the least and the greatest value of a number.
    pub fn range_of(&self, attribute: &str) -> Option<[&'static str; 2]> {
        self.of(attribute).find_map(|fact| if let Between(least, most) = fact { Some([least, most]) } else { None })
    }

    /// The pattern by which an attribute is built from arguments, and how the text looks for which the first `*` in
    /// it stands.
    pub fn built_from(&self, attribute: &str) -> Option<(&'static str, TextBounds)> {
        let pattern = self.pattern_of(attribute)?;
        Some((pattern, if self.is_the_arn(attribute) { TextBounds::parse(START_OF_ARN) } else { TextBounds::any() }))
    }

    fn pattern_of(&self, attribute: &str) -> Option<&'static str> {
        self.of(attribute).find_map(|fact| if let Built(pattern) = fact { Some(pattern) } else { None })
    }

    /// Whether it is built as `arn` is, as the ids of some types are.
    fn is_the_arn(&self, attribute: &str) -> bool {
        self.pattern_of(attribute).is_some_and(|own| own.starts_with("*:") && self.pattern_of("arn") == Some(own))
    }

    /// The rule for a value, by the names that lead to it.
    pub fn rule_for(&self, names: &[&str]) -> Option<ValueRule> {
        let (attribute, inner) = names.split_first()?;
        let leads_there = |path: &str| {
            path.split('.').count() == inner.len()
                && path.split('.').zip(inner).all(|(own, name)| own == "*" || own == *name)
        };
        self.of(attribute).find_map(|fact| match fact {
            Accepts(rule) if inner.is_empty() => Some(rule),
            AcceptsWithin(rules) => rules.iter().find(|(path, _)| leads_there(path)).map(|(_, rule)| *rule),
            _ => None,
        })
    }

    /// Whether there is a rule for this attribute or for a part of it.
    pub fn has_rule_in(&self, attribute: &str) -> bool {
        self.of(attribute).any(|fact| matches!(fact, Accepts(_) | AcceptsWithin(_)))
    }

    /// The attributes that may break a rule which planning does not check, as a whole or in a part.
    pub fn checked_late(&self) -> impl Iterator<Item = &'static str> {
        self.all().filter_map(|(attribute, fact)| match fact {
            Accepts(rule) if rule.is_checked_late() => Some(attribute),
            AcceptsWithin(rules) if rules.iter().any(|(_, rule)| rule.is_checked_late()) => Some(attribute),
            _ => None,
        })
    }
}
