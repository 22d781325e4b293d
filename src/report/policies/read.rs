//! Finds the statements in one side of a change.

use super::statement::{Statement, StatementEffect, StatementFields};
use crate::base::providers::policy::{PolicyField, RULE_LISTS, is_named_like_a_policy};
use crate::base::value::{Encoding, UnknownId};
use crate::explain::trace::OriginKind;
use crate::redact::{Placeholder, Redacted, Text};
use crate::report::diff::{self, HoleFilling, PreviewLookup};
use crate::report::model::Report;

/// The statements of all the policies in one attribute, or of one binding.
#[derive(Default)]
pub struct Policy {
    pub statements: Vec<Statement>,
    /// There may be more, in a part that is unknown or sensitive.
    pub is_partial: bool,
    /// The unknown values whose previews were read.
    pub previews: Vec<UnknownId>,
}

pub struct PolicyReader<'a> {
    pub report: &'a Report,
    pub holes: HoleFilling,
}

impl PolicyReader<'_> {
    /// `is_policy` says that the other side of the change holds one here.
    pub fn attribute(&self, name: &str, value: &Redacted, is_policy: bool) -> Policy {
        let mut policy = Policy::default();
        self.search(value, is_policy || is_named_like_a_policy(name), &mut policy);
        policy
    }

    fn search(&self, value: &Redacted, is_policy: bool, policy: &mut Policy) {
        match value {
            Redacted::Unknown(id) if self.is_providers(*id) => {}
            Redacted::Unknown(id) if let Some(preview) = self.report.preview(*id, self.holes) => {
                policy.previews.push(*id);
                self.search(preview.new, is_policy, policy);
            }
            Redacted::Unknown(_) | Redacted::Hole(_) | Redacted::Sensitive(_) | Redacted::String(Text::Parts(_)) => {
                policy.is_partial |= is_policy;
            }
            Redacted::Encoded(encoded) if encoded.encoding != Encoding::Yaml => {
                let found = policy.statements.len();
                self.search(&encoded.content, is_policy, policy);
                let has_rules = RULE_LISTS.iter().any(|(key, _)| diff::entry(&encoded.content, key).is_some());
                if is_policy && encoded.encoding == Encoding::Json && policy.statements.len() == found && !has_rules {
                    policy.statements.push(Statement::parse(&encoded.content, StatementEffect::None));
                }
            }
            Redacted::List(items) | Redacted::Set(items) => {
                items.iter().for_each(|item| self.search(item, is_policy, policy))
            }
            _ => {
                for (key, child) in value.entries() {
                    match RULE_LISTS.iter().find(|(list, _)| *list == &**key) {
                        Some((_, sign)) if is_policy || may_be_rules(child, sign) => rules(child, policy),
                        _ => self.search(child, is_named_like_a_policy(key), policy),
                    }
                }
            }
        }
    }

    fn is_providers(&self, id: UnknownId) -> bool {
        self.report.origin(id).is_some_and(|origin| origin.kind == OriginKind::Provider && origin.certain)
    }

    /// A resource that is one statement. `other` is the other side, whose values stand for those that the provider sets.
    pub fn binding(&self, arguments: &[(&str, PolicyField)], resource: &Redacted, other: &Redacted) -> Policy {
        let (mut policy, mut fields) = (Policy::default(), StatementFields::default());
        for (name, aspect) in arguments {
            let value = match diff::entry(resource, name) {
                Some(Redacted::Unknown(id))
                    if self.report.origin(*id).is_some_and(|of| of.kind == OriginKind::Provider) =>
                {
                    diff::entry(other, name)
                }
                value => value,
            };
            let value = value.filter(|value| !diff::is_default(value));
            value.into_iter().for_each(|value| fields.add(*aspect, name, &self.resolved(value, &mut policy.previews)));
        }
        let fields = fields.sorted();
        if fields.iter().any(|field| field.aspect == PolicyField::Action) {
            policy.statements.push(Statement { effect: StatementEffect::Allow, name: None, fields });
        }
        policy
    }

    /// With each unknown value as its preview, or else as a hole that names its sources.
    fn resolved(&self, value: &Redacted, previews: &mut Vec<UnknownId>) -> Redacted {
        match value {
            Redacted::Unknown(id) => {
                previews.push(*id);
                let Some(origin) = self.report.origin(*id) else { return value.clone() };
                let sources = origin.sources.iter().map(|source| source.attribute.clone()).collect();
                let hole = || Placeholder { sources, others: Vec::new(), verbatim: false, certain: origin.certain };
                self.report
                    .preview(*id, self.holes)
                    .map_or_else(|| Redacted::Hole(hole().into()), |preview| preview.new.clone())
            }
            Redacted::List(items) => Redacted::List(items.iter().map(|item| self.resolved(item, previews)).collect()),
            Redacted::Object(entries) => Redacted::Object(
                entries
                    .iter()
                    .filter(|(_, child)| !diff::is_default(child))
                    .map(|(key, child)| (key.clone(), self.resolved(child, previews)))
                    .collect(),
            ),
            _ => value.clone(),
        }
    }
}

fn as_members(value: &Redacted) -> &[Redacted] {
    if matches!(value, Redacted::List(_) | Redacted::Set(_) | Redacted::Null) {
        value.items()
    } else {
        std::slice::from_ref(value)
    }
}

/// Whether this looks like a list of rules, each of which has the key `sign`.
fn may_be_rules(list: &Redacted, sign: &str) -> bool {
    as_members(list)
        .iter()
        .any(|rule| diff::entry(rule, sign).is_some() || matches!(rule, Redacted::Hole(_) | Redacted::Unknown(_)))
}

fn rules(list: &Redacted, policy: &mut Policy) {
    for rule in as_members(list) {
        match rule {
            Redacted::Object(_) | Redacted::Block(_) => {
                policy.statements.push(Statement::parse(rule, StatementEffect::Allow))
            }
            _ => policy.is_partial = true,
        }
    }
}
