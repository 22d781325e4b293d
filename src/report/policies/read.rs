//! Reads what one object gives to whom, by the rows of its type and by the policy documents in its other attributes.

use std::cell::LazyCell;

use smallvec::SmallVec;

use super::documents::DocumentReader;
use super::holder::{AccessHolder, Clause, ExclusiveList, HeldItem, HolderName, Holding, PolicySide};
use super::statement::{Statement, StatementEffect, StatementFields};
use super::term::Term;
use super::values::{FewValues, ValueReader, is_list};
use crate::base::address::Step;
use crate::base::names;
use crate::base::providers::access_hints::only_describes;
use crate::base::providers::access_rows::{AccessRow, HolderClass, HolderKind, Provision};
use crate::base::providers::access_table::{
    ANY_RESOURCE, family, governed_type, is_filler, is_private_acl, may_name_a_target,
};
use crate::base::providers::conventions::IDENTITIES;
use crate::base::providers::policy::PolicyField;
use crate::base::value::ChangeId;
use crate::redact::{Label, Redacted};
use crate::report::change::Change;
use crate::report::diff;

/// One side of one change.
pub struct ObjectReader<'a> {
    pub values: ValueReader<'a>,
    pub id: ChangeId,
    pub change: &'a Change,
    pub object: &'a Redacted,
    pub rows: &'a [&'static AccessRow],
}

/// The values of one argument of a row.
type Found<'a> = (&'a str, Vec<Term>);

impl<'a> ObjectReader<'a> {
    /// All rows that read this attribute.
    pub fn by_rows(self, attribute: &'static str) -> PolicySide {
        let mut side =
            PolicySide { attribute: (!attribute.is_empty()).then(|| Label::fixed(attribute)), ..PolicySide::default() };
        if !self.object.entries().is_empty() {
            self.rows.iter().filter(|row| row.attribute == attribute).for_each(|row| self.add_row(row, &mut side));
        }
        side.clauses.shrink_to_fit();
        PolicySide { notes: self.values.notes.take(), ..side }
    }

    /// The documents in an attribute that no row names.
    pub fn documents(self, attribute: &Label, is_policy: bool) -> PolicySide {
        let mut side = PolicySide { attribute: Some(attribute.clone()), ..PolicySide::default() };
        let Some(value) = diff::entry(self.object, attribute) else { return side };
        let mut scope = StatementFields::default();
        let (type_name, name) = match governed_type(&self.change.type_name) {
            Some(governed) => {
                let is_text =
                    |value| matches!(value, &Redacted::String(_) | &Redacted::Unknown(_) | &Redacted::Sensitive(_));
                for (name, value) in
                    self.other_arguments().filter(|(name, value)| *name != &**attribute && is_text(*value))
                {
                    scope.add(PolicyField::Resource, name, self.terms(value));
                }
                (governed, Term::default().shown_as(&self.change.address))
            }
            None => (&*self.change.type_name, Term::opaque(&self.change.address, self.id)),
        };
        let holder = self.holder_at(&ANY_RESOURCE, type_name, None, name, scope);
        DocumentReader {
            values: &self.values,
            holder: &holder,
            name: Term::plain(attribute),
            clauses: &mut side.clauses,
        }
        .search(value, is_policy);
        side.is_left_to_provider = self.values.is_left_to_provider(value);
        PolicySide { holder: Some(holder), notes: self.values.notes.take(), ..side }
    }

    fn add_row(&self, row: &'static AccessRow, side: &mut PolicySide) {
        let first_holder = LazyCell::new(|| self.holders(row, self.object).into_iter().next());
        let own_holder = || first_holder.as_ref().map(|(_, holder)| holder.clone());
        if matches!(row.gives, Provision::Nothing) || row.holder.class == HolderClass::Policy {
            side.declares = own_holder();
        }
        let source = match row.gives {
            Provision::Nothing => return,
            _ if !row.each.is_empty() => row.each.split('.').next(),
            Provision::Document(argument) | Provision::PathRules(argument) => Some(argument),
            Provision::Attached(argument, kind) if argument != kind.key => Some(argument),
            _ => None,
        };
        side.is_left_to_provider = source
            .and_then(|name| diff::entry(self.object, name))
            .is_some_and(|it| self.values.is_left_to_provider(it));
        let is_needed = match row.gives {
            Provision::OnlyDocuments(_) | Provision::Document(_) | Provision::PathRules(_) => {
                row.is_exclusive || row.holder.class != HolderClass::Grantee
            }
            _ => row.is_exclusive,
        };
        match (row.gives, is_needed.then(own_holder).flatten()) {
            (Provision::Attached(..), Some(holder)) if row.is_exclusive => {
                side.exclusive = Some(ExclusiveList::NoOtherPolicies(holder))
            }
            (Provision::OnlyDocuments(names), Some(holder)) => {
                let kept = self.arguments(names, self.object).into_iter().flat_map(|(_, terms)| terms).collect();
                side.exclusive = Some(ExclusiveList::OnlyDocuments(holder, kept));
            }
            (Provision::Document(_) | Provision::PathRules(_), Some(holder)) => {
                side.exclusive = row.is_exclusive.then(|| ExclusiveList::OnlyDocuments(holder.clone(), Vec::new()));
                side.holder = Some(holder);
            }
            _ => {}
        }
        // A new role starts with nothing of what the old one was given.
        if side.is_left_to_provider && row.is_exclusive && self.change.action.creates() {
            return;
        }
        let blocks =
            if row.each.is_empty() { FewValues::from_elem(self.object, 1) } else { self.at(row.each, self.object) };
        for block in blocks.into_iter().map(|block| self.values.open(block)) {
            match block {
                Redacted::Object(_) | Redacted::Block(_) => self.add_block(row, block, side),
                _ if self.values.is_left_to_provider(block) || diff::is_default(block) => {}
                _ => {
                    let unknown = || {
                        self.holder_at(
                            &ANY_RESOURCE,
                            "",
                            None,
                            Term::opaque(&self.change.address, self.id),
                            self.scope(row, block),
                        )
                    };
                    let (holder, item) =
                        (side.holder.clone().unwrap_or_else(unknown), HeldItem::Unreadable(self.values.term(block)));
                    side.clauses.push(Clause {
                        holdings: [Holding { holder, item, document: None }].into(),
                        ..Clause::default()
                    });
                }
            }
        }
    }

    fn add_block(&self, row: &'static AccessRow, block: &'a Redacted, side: &mut PolicySide) {
        let mut written = StatementFields::default();
        let (effect, items) = match row.gives {
            Provision::Document(argument) | Provision::PathRules(argument) => {
                let (Some(holder), Some(value)) = (&side.holder, diff::entry(block, argument)) else { return };
                let name = self.arguments(row.document_name, block).into_iter().flat_map(|(_, terms)| terms).next();
                let mut reader = DocumentReader {
                    values: &self.values,
                    holder,
                    name: name.unwrap_or_default(),
                    clauses: &mut side.clauses,
                };
                return if let Provision::Document(_) = row.gives {
                    reader.whole(value)
                } else {
                    reader.path_rules(value)
                };
            }
            Provision::Attached(arguments, kind) | Provision::Boundary(arguments, kind) => {
                self.add_fields(&mut written, PolicyField::Action, arguments, block);
                let is_boundary = matches!(row.gives, Provision::Boundary(..));
                let item = |(_, name): (_, Term)| {
                    let target = self.holder_at(kind, kind.type_name, None, name, self.within(kind));
                    if is_boundary { HeldItem::Boundary(target) } else { HeldItem::Attached(target) }
                };
                let effect = if is_boundary { StatementEffect::Deny } else { StatementEffect::Allow };
                (effect, self.names(arguments, kind, block).into_iter().map(item).collect())
            }
            Provision::Allows(actions) | Provision::Denies(actions) => {
                let effect =
                    if let Provision::Allows(_) = row.gives { StatementEffect::Allow } else { StatementEffect::Deny };
                if !self.add_actions(&mut written, actions, block) {
                    return;
                }
                self.add_fields(&mut written, PolicyField::Resource, row.resources, block);
                self.add_fields(&mut written, PolicyField::Condition, row.conditions, block);
                let statement = Statement {
                    ranks: Some(row.ranks).filter(|ranks| !ranks.is_empty()),
                    ..written.clone().statement(effect)
                }
                .into();
                (effect, vec![HeldItem::Statement(statement)])
            }
            Provision::Nothing | Provision::OnlyDocuments(_) => return,
        };
        let holders = self.holders(row, block);
        let give = |holder: &AccessHolder| {
            Vec::from_iter(items.iter().map(|item| Holding {
                holder: holder.clone(),
                item: item.clone(),
                document: row.is_single.then(|| Term::plain(row.types)),
            }))
        };
        let holdings: SmallVec<_> = holders.iter().flat_map(|(_, holder)| give(holder)).collect();
        if let Some((_, first)) = holders.first().filter(|_| !holdings.is_empty()) {
            first.scope.iter().for_each(|field| written.add(field.aspect, &field.name, field.values.iter().cloned()));
            holders
                .iter()
                .for_each(|(argument, holder)| written.add(PolicyField::Principal, argument, [holder.name.clone()]));
            side.clauses.push(Clause { written: Some(written.statement(effect).into()), name: None, holdings });
        }
    }

    /// With the argument that names each.
    fn holders(&self, row: &'static AccessRow, block: &'a Redacted) -> Vec<(&'static str, AccessHolder)> {
        let mut names = self.names(row.names, row.holder, block);
        let first = row.names.split(' ').find_map(|path| self.entry(path, block));
        let lists_nobody =
            matches!(row.gives, Provision::Attached(..)) || first.is_some_and(|it| is_list(self.values.open(it)));
        if names.is_empty() && !lists_nobody {
            // It is for someone, in an argument that we do not know.
            names.push((row.names.split(' ').next().unwrap_or_default(), Term::opaque(&self.change.address, self.id)));
        }
        let (scope, is_grantee) = (self.scope(row, block), row.holder.class == HolderClass::Grantee);
        let type_name =
            if row.holder.type_name.is_empty() { family(&self.change.type_name) } else { row.holder.type_name };
        let holder = |(argument, name): (&'static str, Term)| {
            let named_by = is_grantee.then(|| argument.trim_end_matches('s'));
            (argument, self.holder_at(row.holder, type_name, named_by, name, scope.clone()))
        };
        names.into_iter().map(holder).collect()
    }

    fn holder_at(
        &self,
        kind: &'static HolderKind,
        type_name: &str,
        named_by: Option<&'static str>,
        name: Term,
        scope: StatementFields,
    ) -> AccessHolder {
        // An ARN is the same object for every configuration of the provider.
        let configuration = self.values.access.configurations.get(&self.id).filter(|_| !IDENTITIES.contains(&kind.key));
        HolderName {
            kind: kind.into(),
            type_name: names::shared(type_name),
            named_by,
            name,
            scope: scope.sorted(),
            configuration: configuration.copied(),
        }
        .into()
    }

    /// Each value of these arguments as the name of a holder, which is the same whichever of its attributes they refer to.
    fn names(&self, arguments: &'static str, kind: &HolderKind, block: &'a Redacted) -> Vec<(&'static str, Term)> {
        let is_own = *self.change.type_name == *kind.type_name && arguments == kind.key;
        let name = |value: &'a Redacted| {
            let is_key = |path: &[Step]| matches!(path, [Step::Key(name)] if &**name == kind.key || &**name == "id");
            let source = self.values.copied(value).filter(|source| is_key(&source.path));
            let named = source
                .map(|source| self.values.report.change(source.change))
                .filter(|it| *it.type_name == *kind.type_name);
            let key = named.and_then(|named| diff::entry(&named.after, kind.key)).unwrap_or(value);
            let mut name = self.values.term(key);
            if let Some(old) =
                self.values.following.old_name(kind.type_name, key).filter(|_| kind.class == HolderClass::Resource)
            {
                name = self.values.term(old).shown_as(name.text());
            }
            // A reader knows an object by its name, or else by its address, better than by an id.
            let Some((change, object)) =
                named.map(|it| (it, &it.after)).or(is_own.then_some((self.change, self.object)))
            else {
                return name;
            };
            match diff::entry(object, "name").and_then(diff::as_text) {
                Some(title) => name.shown_as(title.to_string()),
                None if self.values.is_left_to_provider(self.values.open(key)) => name.shown_as(&change.address),
                None => name,
            }
        };
        let mut names = Vec::new();
        for path in arguments.split(' ') {
            if path.contains('+') {
                names.extend(self.joined(path, block).map(|name| (joined_name(path), name)));
            } else {
                let stored = if is_own && self.entry(path, block).is_none() { "id" } else { path };
                let set = self.at(stored, block).into_iter().filter(|value| !diff::is_default(self.values.open(value)));
                names.extend(set.map(|value| (path, name(value))));
            }
        }
        names
    }

    fn within(&self, kind: &'static HolderKind) -> StatementFields {
        let mut fields = StatementFields::default();
        self.add_fields(&mut fields, PolicyField::Resource, kind.within, self.object);
        fields
    }

    fn scope(&self, row: &'static AccessRow, block: &'a Redacted) -> StatementFields {
        let mut fields = self.within(row.holder);
        let all = match row.scope {
            "*" => self.other_arguments().map(|(name, value)| (name, self.terms(value))).collect(),
            // A block may have a `name` of its own.
            listed => self.arguments(listed, if row.each.is_empty() { block } else { self.object }),
        };
        all.into_iter().for_each(|(name, terms)| fields.add(PolicyField::Resource, name, terms));
        fields
    }

    fn other_arguments(&self) -> impl Iterator<Item = (&'a str, &'a Redacted)> {
        let is_other = |name: &str| {
            may_name_a_target(name) && !only_describes(name) && !self.rows.iter().any(|row| row.names_argument(name))
        };
        self.object.entries().iter().map(|(name, value)| (&**name, value)).filter(move |(name, _)| is_other(name))
    }

    /// Whether there are any.
    fn add_actions(&self, fields: &mut StatementFields, arguments: &'static str, block: &'a Redacted) -> bool {
        let is_providers =
            |name: &str| self.entry(name, block).is_some_and(|value| self.values.is_left_to_provider(value));
        let is_edited = |name: &str| {
            !is_providers(name) && diff::entry(&self.change.before, name) != diff::entry(self.object, name)
        };
        // The provider works out a role's id from its name, so the old id does not stand for the new one.
        let is_stale =
            |name: &str| is_providers(name) && self.change.action.creates() && arguments.split(' ').any(is_edited);
        let is_unset = |name: &str| {
            self.entry(name, block).is_some_and(|it| self.values.is_left_to_provider(self.values.open(it)))
        };
        let mut found = self.arguments(arguments, block);
        found.retain_mut(|(name, terms)| {
            terms.retain(|term| !is_private_acl(name, term.key()));
            !terms.is_empty() && !is_stale(name) && !is_unset(name)
        });
        if let (true, Some((_, fixed))) = (found.is_empty(), arguments.split_once('=')) {
            found.push((
                arguments.split([' ', '=']).find(|name| !name.is_empty()).unwrap_or(fixed),
                vec![Term::plain(fixed)],
            ));
        }
        let has_any = !found.is_empty();
        found.into_iter().for_each(|(name, terms)| fields.add(PolicyField::Action, name, terms));
        has_any
    }

    fn add_fields(
        &self,
        fields: &mut StatementFields,
        aspect: PolicyField,
        arguments: &'static str,
        block: &'a Redacted,
    ) {
        self.arguments(arguments, block).into_iter().for_each(|(name, terms)| fields.add(aspect, name, terms));
    }

    fn arguments(&self, arguments: &'static str, block: &'a Redacted) -> Vec<Found<'a>> {
        let mut found = Vec::new();
        for path in arguments.split(' ').filter(|path| !path.is_empty()) {
            if let Some(start) = path.strip_suffix('*') {
                let named = block.entries().iter().filter(|(name, _)| name.starts_with(start));
                found.extend(named.map(|(name, value)| (&**name, self.terms(value))));
            } else if path.contains('+') {
                found.push((joined_name(path), Vec::from_iter(self.joined(path, block))));
            } else if self.entry(path, block).is_some_and(|value| !diff::is_default(self.values.open(value))) {
                let is_set = |value: &&'a Redacted| !path.contains('.') || !diff::is_default(self.values.open(value));
                found.push((
                    path,
                    self.at(path, block).into_iter().filter(is_set).map(|value| self.values.term(value)).collect(),
                ));
            }
        }
        found
    }

    fn joined(&self, paths: &str, block: &'a Redacted) -> Option<Term> {
        let (mut all, mut shown) = (Vec::new(), Vec::new());
        for path in paths.split('+') {
            for term in self.at(path, block).into_iter().flat_map(|value| self.terms(value)) {
                if !is_filler(path.rsplit('.').next().unwrap_or(path), term.text()) {
                    shown.push(term.clone());
                }
                all.push(term);
            }
        }
        (!all.is_empty()).then(|| Term::joined(&all, "/").shown_as(Term::joined(&shown, "/").text()))
    }

    fn terms(&self, value: &'a Redacted) -> Vec<Term> {
        let set = Some(value).filter(|value| !diff::is_default(self.values.open(value)));
        set.into_iter().flat_map(|value| self.values.members(value)).map(|one| self.values.term(one)).collect()
    }

    /// The argument with which a path starts: that of the block, or else of the resource.
    fn entry(&self, path: &str, block: &'a Redacted) -> Option<&'a Redacted> {
        let first = path.split('.').next()?;
        diff::entry(block, first).or_else(|| diff::entry(self.object, first))
    }

    /// The values at a path, through all blocks and documents on the way. What cannot be opened stands for all within it.
    fn at(&self, path: &str, block: &'a Redacted) -> FewValues<'a> {
        let below = |found: FewValues<'a>, name: &str| {
            let inner = |value: &'a Redacted| {
                let opened = self.values.open(value);
                match opened.content().unwrap_or(opened) {
                    block @ (Redacted::Object(_) | Redacted::Block(_)) => diff::entry(block, name),
                    _ => Some(value),
                }
            };
            found.into_iter().filter_map(inner).flat_map(|value| self.values.members(value)).collect()
        };
        let first = self.entry(path, block).map(|value| self.values.members(value)).unwrap_or_default();
        path.split('.').skip(1).fold(first, below)
    }
}

/// `role_ref` for `role_ref.kind+role_ref.name`, and `name` for `kind+name`.
fn joined_name(paths: &str) -> &str {
    paths.rsplit('+').next().and_then(|last| last.split('.').next()).unwrap_or(paths)
}
