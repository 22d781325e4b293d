//! Reads `.tfplan-explain.toml`. A key, a gate or a rule that does not exist is an error, since a typo would switch off a check.

use std::sync::Arc;

use chrono::NaiveDate;
use clap::ValueEnum;
use regex::bytes::Regex;
use serde::Deserialize;
use toml::Spanned;

use super::condition::Condition;
use super::limits::MAX_TEXT_CHARS;
use super::query::Query;
use crate::report::Only;

#[derive(Default)]
pub struct RulesFile {
    /// As a reader is told of it: its path in the repository, or what `--config` names.
    pub name: String,
    pub fail_on: Vec<Condition>,
    pub fail_if: Vec<Query>,
    pub masks: Vec<Regex>,
    pub base: Option<String>,
    pub rules: Vec<NamedRule>,
    pub waivers: Vec<Waiver>,
}

/// The file that applies to one stack.
pub struct RulesOfStack {
    pub file: Option<Arc<RulesFile>>,
    /// The stack's directory, from the repository's root.
    pub dir: String,
}

pub struct NamedRule {
    pub name: String,
    pub query: Query,
    pub message: String,
}

pub struct Waiver {
    pub of: WaivedCheck,
    pub address: String,
    /// A pattern for the stack's directory, from the repository's root.
    pub stack: Option<String>,
    pub reason: String,
    pub last_day: Option<NaiveDate>,
    pub line: usize,
    /// `address`, ready for matching.
    pub(super) addresses: Only,
}

#[derive(PartialEq, derive_more::Display)]
pub enum WaivedCheck {
    #[display("fail-on {}", _0.name())]
    Gate(Condition),
    #[display("rule {_0}")]
    Rule(String),
}

/// It quotes names but no values, since a mask may spell out a secret.
#[derive(Clone, Debug, thiserror::Error)]
#[error("line {line}: {problem}")]
pub struct RulesFault {
    line: usize,
    problem: String,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct WrittenFile {
    fail_on: Vec<Spanned<String>>,
    fail_if: Vec<Spanned<String>>,
    mask: Vec<Spanned<String>>,
    base: Option<Spanned<String>>,
    rule: Vec<WrittenRule>,
    waiver: Vec<Spanned<WrittenWaiver>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case", expecting = "a table under [[rule]]")]
struct WrittenRule {
    name: Spanned<String>,
    fail_if: Spanned<String>,
    message: Spanned<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table under [[waiver]]")]
struct WrittenWaiver {
    gate: Option<Spanned<String>>,
    rule: Option<Spanned<String>>,
    address: Spanned<String>,
    stack: Option<Spanned<String>>,
    reason: Spanned<String>,
    until: Option<Spanned<toml::Value>>,
}

impl RulesFile {
    pub fn parse(name: &str, text: &str) -> Result<RulesFile, RulesFault> {
        let reader = RulesReader { line_ends: text.match_indices('\n').map(|(at, _)| at).collect() };
        let written: WrittenFile = toml::from_str(text).map_err(|error| RulesFault {
            line: reader.line(error.span().map_or(0, |span| span.start)),
            problem: without_value(error.message()),
        })?;
        let mut rules: Vec<NamedRule> = Vec::new();
        for WrittenRule { name, fail_if, message } in &written.rule {
            let rule = NamedRule {
                name: reader.text(name, "name")?,
                query: Query::of_rule(fail_if.get_ref()).map_err(|error| reader.refused(fail_if, error))?,
                message: reader.text(message, "message")?,
            };
            if rules.iter().any(|earlier| earlier.name == rule.name) {
                return Err(reader.fault(name, "an earlier rule has this name. Give each its own"));
            }
            rules.push(rule);
        }
        let query = |text: &Spanned<String>| text.get_ref().parse().map_err(|error| reader.refused(text, error));
        let mask = |text: &Spanned<String>| {
            let problem =
                "this mask is no regular expression. Put it in single quotes, and `\\` before a literal `(` or `[`";
            Regex::new(text.get_ref()).map_err(|_| reader.fault(text, problem))
        };
        Ok(RulesFile {
            name: name.into(),
            fail_on: written.fail_on.iter().map(|name| reader.gate(name)).collect::<Result<_, _>>()?,
            fail_if: written.fail_if.iter().map(query).collect::<Result<_, _>>()?,
            masks: written.mask.iter().map(mask).collect::<Result<_, _>>()?,
            base: written.base.map(|base| reader.text(&base, "base")).transpose()?,
            waivers: written.waiver.iter().map(|waiver| reader.waiver(waiver, &rules)).collect::<Result<_, _>>()?,
            rules,
        })
    }
}

struct RulesReader {
    line_ends: Vec<usize>,
}

impl RulesReader {
    fn line(&self, offset: usize) -> usize {
        self.line_ends.partition_point(|end| *end < offset) + 1
    }

    fn fault<T>(&self, at: &Spanned<T>, problem: impl Into<String>) -> RulesFault {
        RulesFault { line: self.line(at.span().start), problem: problem.into() }
    }

    fn refused(&self, query: &Spanned<String>, error: impl std::fmt::Display) -> RulesFault {
        self.fault(query, format!("this query is refused: {error}"))
    }

    /// On one line, as it will be shown.
    fn text(&self, written: &Spanned<String>, key: &str) -> Result<String, RulesFault> {
        let text = Vec::from_iter(written.get_ref().lines().map(str::trim).filter(|line| !line.is_empty())).join(" ");
        match text.chars().count() {
            0 => Err(self.fault(written, format!("`{key}` is empty. Fill it in"))),
            1..=MAX_TEXT_CHARS => Ok(text),
            _ => Err(self.fault(written, format!("`{key}` has more than {MAX_TEXT_CHARS} characters. Shorten it"))),
        }
    }

    fn gate(&self, name: &Spanned<String>) -> Result<Condition, RulesFault> {
        Condition::from_str(name.get_ref(), false).map_err(|_| {
            let names = Vec::from_iter(Condition::value_variants().iter().map(|gate| gate.name())).join(", ");
            self.fault(name, format!("no gate is called `{}`. Use one of these: {names}", name.get_ref()))
        })
    }

    fn waiver(&self, whole: &Spanned<WrittenWaiver>, rules: &[NamedRule]) -> Result<Waiver, RulesFault> {
        let WrittenWaiver { gate, rule, address, stack, reason, until } = whole.get_ref();
        let of = match (gate, rule) {
            (Some(name), None) => match self.gate(name)? {
                Condition::ChangedRules => return Err(self.fault(name, "`changed-rules` cannot be waived")),
                gate => WaivedCheck::Gate(gate),
            },
            (None, Some(written)) => match self.text(written, "rule")? {
                name if rules.iter().any(|rule| rule.name == name) => WaivedCheck::Rule(name),
                name => return Err(self.fault(written, format!("no [[rule]] of this file is called `{name}`"))),
            },
            _ => return Err(self.fault(whole, "a waiver needs either `gate` or `rule`")),
        };
        let day = |until: &Spanned<toml::Value>| {
            let text = until.get_ref().as_datetime().map(ToString::to_string);
            let day = text.as_deref().or(until.get_ref().as_str()).and_then(|text| text.parse().ok());
            day.ok_or_else(|| self.fault(until, "`until` is no day. Write it like 2027-03-31"))
        };
        let address = self.text(address, "address")?;
        Ok(Waiver {
            of,
            addresses: Only::new(std::slice::from_ref(&address)),
            address,
            stack: stack.as_ref().map(|stack| self.text(stack, "stack")).transpose()?,
            reason: self.text(reason, "reason")?,
            last_day: until.as_ref().map(day).transpose()?,
            line: self.line(whole.span().start),
        })
    }
}

/// Serde's message in the words of TOML. For a value of the wrong type, it would quote that value.
fn without_value(message: &str) -> String {
    let message = match message.rsplit_once(", expected ") {
        Some((_, "a sequence")) => {
            "this must be a list, as in fail-on = [\"delete\"], or stand under [[double brackets]]".into()
        }
        Some((_, wanted)) if message.starts_with("invalid type") => format!("this must be {wanted}"),
        _ => message.replacen("unknown field", "unknown key", 1).replacen("missing field", "missing key", 1),
    };
    message.trim().replace('\n', ", ")
}
