//! Whether a policy that names a replaced object by its new identifier still says the same.

use std::collections::BTreeSet;
use std::ops::Bound;

use foldhash::HashMap;

use super::statement::{Statement, StatementEffect};
use crate::base::address::Step;
use crate::base::providers::access_table::GIVEN_NAMES;
use crate::base::providers::conventions::is_identifier;
use crate::base::providers::policy::PolicyField;
use crate::explain::access::Access;
use crate::explain::trace::OriginKind;
use crate::redact::{Attribute, Label, Redacted, Text};
use crate::report::diff::{self, PreviewLookup};
use crate::report::model::Report;

#[derive(Default)]
pub struct Following {
    /// By the type and the new name of a replaced object.
    old_names: HashMap<Label, HashMap<Redacted, Redacted>>,
    /// How the names start that statements deny or leave out after the apply. A Deny of `prod-*` stays behind if the
    /// bucket `prod-logs` becomes `logs`, so an Allow that follows that bucket gives more than it did.
    restricted: BTreeSet<String>,
}

impl Following {
    pub fn new(report: &Report, access: &Access) -> Following {
        let mut following = Following::default();
        for change in access.successors.iter().map(|id| report.change(*id)) {
            let both =
                |name| Some((diff::entry(&change.after, name)?.clone(), diff::entry(&change.before, name)?.clone()));
            let names = GIVEN_NAMES.into_iter().filter_map(both).filter(|(new, _)| !diff::is_default(new));
            following.old_names.entry(change.type_name.clone()).or_default().extend(names);
        }
        following
    }

    /// The old name of the object that is replaced by one of this type and name.
    pub fn old_name(&self, type_name: &'static str, new: &Redacted) -> Option<&Redacted> {
        self.old_names.get(&Label::fixed(type_name))?.get(new)
    }

    pub fn restrict<'a>(&mut self, statements: impl Iterator<Item = &'a Statement>) {
        let restricting = statements.flat_map(|statement| {
            let fields = statement.of(PolicyField::Resource).chain(statement.of(PolicyField::Principal));
            fields.filter(|field| field.is_negated() == (statement.effect == StatementEffect::Allow))
        });
        let start = |text: &str| {
            let (start, rest) = text.split_at(text.find(['*', '?']).unwrap_or(text.len()));
            let matches_any_name = (start.is_empty() || start.ends_with(':')) && matches!(rest, "*" | "*/*");
            (!matches_any_name).then(|| start.to_owned())
        };
        let values = restricting.flat_map(|field| &field.values).filter(|value| value.is_plain());
        self.restricted.extend(values.filter_map(|value| start(value.key())));
    }

    pub fn may_follow(&self, report: &Report, access: &Access, source: &Attribute) -> bool {
        let is_own_identifier = matches!(&*source.path, [Step::Key(name)] if is_identifier(name) || &**name == "member")
            && source.unknown.and_then(|id| report.origin(id)).is_some_and(|of| of.kind == OriginKind::Provider);
        access.successors.contains(&source.change)
            && is_own_identifier
            && match report.former(source) {
                Some(Redacted::String(Text::Plain(old))) => !old.is_empty() && !self.restricts(old),
                Some(Redacted::String(_)) => self.restricted.is_empty(),
                _ => false,
            }
    }

    fn restricts(&self, name: &str) -> bool {
        let mut longer = self.restricted.range::<str, _>((Bound::Included(name), Bound::Unbounded));
        longer.next().is_some_and(|start| start.starts_with(name))
            || name.char_indices().any(|(end, _)| self.restricted.contains(&name[..end]))
    }
}
