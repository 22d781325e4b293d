//! Finds the statements in a policy document: JSON as AWS and Google Cloud write it, or Vault's rules by path.

use super::holder::{AccessHolder, Clause, HeldItem, Holding};
use super::statement::{Statement, StatementEffect, StatementFields};
use super::term::Term;
use super::values::ValueReader;
use crate::base::hashed::Hashed;
use crate::base::providers::access_hints::takes_access_policy;
use crate::base::providers::policy::{
    CAPABILITIES, DENY_CAPABILITY, EFFECT, PATH_RULE, PolicyField, RULE_LISTS, RULE_NAMES,
};
use crate::base::value::Encoding;
use crate::input::config::hcl::{LabelledBlock, parse_file};
use crate::input::config::references::constant;
use crate::redact::{Redacted, Text};
use crate::report::diff;

/// One document of one holder, and the clauses found in it so far.
pub struct DocumentReader<'a, 'r> {
    pub values: &'r ValueReader<'a>,
    pub holder: &'r AccessHolder,
    pub name: Term,
    pub clauses: &'r mut Vec<Clause>,
}

impl<'a> DocumentReader<'a, '_> {
    /// A value that is nothing but a policy.
    pub fn whole(&mut self, value: &'a Redacted) {
        match self.values.open(value) {
            opened if diff::is_default(opened) => {}
            Redacted::String(_) => self.unreadable(value),
            opened if opened.encoding() == Some(Encoding::Yaml) => self.unreadable(value),
            _ => self.search(value, true),
        }
    }

    /// A value that may hold policies at any depth. `is_policy` says that it is expected to be one.
    pub fn search(&mut self, value: &'a Redacted, is_policy: bool) {
        match self.values.open(value) {
            opened if self.values.is_left_to_provider(opened) => {}
            Redacted::Unknown(_) | Redacted::Hole(_) | Redacted::Sensitive(_) | Redacted::String(Text::Parts(_))
                if is_policy =>
            {
                self.unreadable(value)
            }
            Redacted::Encoded(encoded) if encoded.encoding != Encoding::Yaml => {
                let (content, found) = (&encoded.content, self.clauses.len());
                self.search(content, is_policy);
                let has_rules = RULE_LISTS.iter().any(|(key, _)| diff::entry(content, key).is_some());
                let is_unfamiliar = self.clauses.len() == found && !has_rules && !diff::is_default(content);
                if is_policy && encoded.encoding == Encoding::Json && is_unfamiliar {
                    let mut fields = StatementFields::default();
                    self.add_field(&mut fields, PolicyField::Condition, "content", content);
                    let whole = HeldItem::Unreadable(self.values.term(value));
                    self.add(Some(fields.statement(StatementEffect::None).into()), None, whole);
                }
            }
            Redacted::List(items) | Redacted::Set(items) => items.iter().for_each(|item| self.search(item, is_policy)),
            opened => {
                for (key, child) in opened.entries() {
                    match RULE_LISTS.iter().find(|(list, _)| *list == &**key) {
                        Some((_, sign)) if is_policy || may_be_rules(child, sign) => self.rules(child),
                        _ => self.search(child, takes_access_policy(key)),
                    }
                }
            }
        }
    }

    fn rules(&mut self, list: &'a Redacted) {
        for rule in self.values.members(list) {
            match self.values.open(rule) {
                rule @ (Redacted::Object(_) | Redacted::Block(_)) => self.rule(rule),
                _ => self.unreadable(rule),
            }
        }
    }

    fn rule(&mut self, rule: &'a Redacted) {
        let (mut effect, mut name, mut fields) = (StatementEffect::Allow, None, StatementFields::default());
        for (key, value) in rule.entries() {
            let is = |word: &str| self.values.term(value).key().eq_ignore_ascii_case(word);
            match &**key {
                EFFECT if is("allow") => {}
                EFFECT if is("deny") => effect = StatementEffect::Deny,
                EFFECT => {
                    effect = StatementEffect::Unknown;
                    self.add_field(&mut fields, PolicyField::Action, key, value);
                }
                key if RULE_NAMES.contains(&key) => name = (!diff::is_default(value)).then(|| self.values.term(value)),
                key => self.add_field(&mut fields, PolicyField::of_key(key), key, value),
            }
        }
        self.add_statement(fields.statement(effect), name);
    }

    /// An object adds a field for each of its keys. Within a list it is one value, so that its parts stay together.
    fn add_field(&self, fields: &mut StatementFields, aspect: PolicyField, name: &str, value: &'a Redacted) {
        match self.values.open(value) {
            Redacted::Object(entries) | Redacted::Block(entries) => {
                entries.iter().for_each(|(key, child)| self.add_field(fields, aspect, &[name, key].join("."), child))
            }
            // An empty list matches nothing, which is not the same as no restriction.
            Redacted::List(items) if items.is_empty() => fields.add(aspect, name, [self.values.term(value)]),
            _ => fields.add(aspect, name, self.values.members(value).into_iter().map(|one| self.values.term(one))),
        }
    }

    /// `path "secret/*" { capabilities = ["read"] }`
    pub fn path_rules(&mut self, value: &'a Redacted) {
        let text = self.values.term(value);
        let opened = self.values.open(value);
        let body =
            Some(&text).filter(|text| text.is_plain()).and_then(|text| parse_file(&"policy".into(), text.key()).ok());
        let rules =
            body.filter(|body| body.arguments.is_empty()).map(|body| body.blocks.iter().map(path_rule).collect());
        match rules {
            _ if diff::is_default(opened) => {}
            Some(Some::<Vec<_>>(rules)) => rules.into_iter().for_each(|rule| self.add_statement(rule, None)),
            _ => self.unreadable(value),
        }
    }

    fn add_statement(&mut self, statement: Statement, name: Option<Term>) {
        let statement = Hashed::from(statement);
        self.add(Some(statement.clone()), name, HeldItem::Statement(statement));
    }

    fn unreadable(&mut self, value: &'a Redacted) {
        self.add(None, None, HeldItem::Unreadable(self.values.term(value)));
    }

    fn add(&mut self, written: Option<Hashed<Statement>>, name: Option<Term>, item: HeldItem) {
        let holding = Holding { holder: self.holder.clone(), item, document: Some(self.name.clone()) };
        self.clauses.push(Clause { written, name, holdings: [holding].into() });
    }
}

/// Whether this looks like a list of rules, each of which has the key `sign`.
fn may_be_rules(list: &Redacted, sign: &str) -> bool {
    let may_be_rule =
        |rule| diff::entry(rule, sign).is_some() || matches!(rule, Redacted::Hole(_) | Redacted::Unknown(_));
    list.items().iter().chain([list]).any(may_be_rule)
}

/// None for a rule with more than capabilities, such as one that restricts parameters.
fn path_rule(block: &LabelledBlock) -> Option<Statement> {
    let ([path], [], 1) = (&block.labels[..], &block.section.blocks[..], block.section.arguments.len()) else {
        return None;
    };
    let listed = constant(&block.section.arguments.get(CAPABILITIES).filter(|_| &*block.name == PATH_RULE)?.expr)?;
    let mut actions = listed.items().iter().map(|one| Some(&**one.as_str()?)).collect::<Option<Vec<&str>>>()?;
    let mut effect = StatementEffect::Allow;
    if actions.is_empty() || actions.contains(&DENY_CAPABILITY) {
        (effect, actions) = (StatementEffect::Deny, vec!["*"]);
    }
    let mut fields = StatementFields::default();
    fields.add(PolicyField::Action, CAPABILITIES, actions.into_iter().map(Term::plain));
    fields.add(PolicyField::Resource, PATH_RULE, [Term::plain(path)]);
    Some(fields.statement(effect))
}
