//! What a row of `access_table.rs` can say about how a resource type gives access.
//!
//! A row names arguments in lists that spaces separate. `metadata.name` leads into a block, `kind+name` joins two values
//! into one, and `bound_*` stands for all arguments that start so.

/// What access is worked out for, such as a role.
#[derive(Debug)]
pub struct HolderKind {
    pub class: HolderClass,
    /// Empty where the name says it, as in `user:ana@example.com`.
    pub noun: &'static str,
    /// The resource type that makes one, and the attribute by which others name it. Empty if there is none.
    pub type_name: &'static str,
    pub key: &'static str,
    /// The arguments within which its name is unique.
    pub within: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum HolderClass {
    /// It acts, and its policies say what it may do. It may have members, who may then do the same.
    Identity,
    /// The same, where nothing can be denied, so that leaving it never widens access.
    Membership,
    /// Its statements say who may become it.
    Trust,
    /// Its statements say who may do what to it.
    Resource,
    /// It holds statements for those to whom it is attached, and one resource has them all.
    Policy,
    /// Someone who is given roles or privileges on something.
    Grantee,
}

/// What a row gives its holder. Each names its arguments.
#[derive(Clone, Copy, Debug)]
pub enum Provision {
    /// The row only says that the holder is managed here.
    Nothing,
    Document(&'static str),
    /// Vault's rules by path.
    PathRules(&'static str),
    /// Policies or groups of this kind.
    Attached(&'static str, &'static HolderKind),
    /// A policy outside of which the holder may do nothing.
    Boundary(&'static str, &'static HolderKind),
    /// The names of the only documents that the holder keeps.
    OnlyDocuments(&'static str),
    /// Actions or roles. A flag stands for itself, and `=word` is the action if no argument gives one.
    Allows(&'static str),
    Denies(&'static str),
}

#[derive(Clone, Copy, Debug)]
pub struct AccessRow {
    /// Patterns.
    pub types: &'static str,
    pub holder: &'static HolderKind,
    /// Each value of these arguments is a holder.
    pub names: &'static str,
    pub gives: Provision,
    /// The blocks of which each is read by itself. An argument that such a block lacks is the resource's.
    pub each: &'static str,
    /// Where it applies. `*` stands for all arguments that the row does not name.
    pub scope: &'static str,
    pub resources: &'static str,
    /// Each restricts the rule to its values, and does not restrict it if it is unset.
    pub conditions: &'static str,
    /// Actions of which each includes all later ones. A last `*` stands for any other.
    pub ranks: &'static str,
    /// The argument that names a document among those of its holder.
    pub document_name: &'static str,
    /// The attribute that it reads, if the resource is more than a binding.
    pub attribute: &'static str,
    /// The holder loses what the row does not list.
    pub is_exclusive: bool,
    /// The holder has only one such setting, however many resources write it.
    pub is_single: bool,
}

pub(super) const fn row(
    types: &'static str,
    holder: &'static HolderKind,
    names: &'static str,
    gives: Provision,
) -> AccessRow {
    let attribute = match gives {
        Provision::Document(argument) | Provision::PathRules(argument) => argument,
        _ => "",
    };
    let (each, scope, resources, conditions, ranks, document_name) = ("", "", "", "", "", "");
    let is_exclusive = matches!(gives, Provision::OnlyDocuments(_));
    AccessRow {
        types,
        holder,
        names,
        gives,
        each,
        scope,
        resources,
        conditions,
        ranks,
        document_name,
        attribute,
        is_exclusive,
        is_single: false,
    }
}

impl AccessRow {
    pub(super) const fn each(self, each: &'static str) -> Self {
        AccessRow { each, ..self }
    }

    pub(super) const fn scope(self, scope: &'static str) -> Self {
        AccessRow { scope, ..self }
    }

    pub(super) const fn on(self, resources: &'static str) -> Self {
        AccessRow { resources, ..self }
    }

    pub(super) const fn only_if(self, conditions: &'static str) -> Self {
        AccessRow { conditions, ..self }
    }

    pub(super) const fn ranked(self, ranks: &'static str) -> Self {
        AccessRow { ranks, ..self }
    }

    pub(super) const fn named_by(self, document_name: &'static str) -> Self {
        AccessRow { document_name, ..self }
    }

    pub(super) const fn inline(self, attribute: &'static str) -> Self {
        AccessRow { attribute, ..self }
    }

    pub(super) const fn exclusive(self) -> Self {
        AccessRow { is_exclusive: true, ..self }
    }

    pub(super) const fn single(self) -> Self {
        AccessRow { is_single: true, ..self }
    }

    /// Whether the row names this top-level argument.
    pub fn names_argument(&self, argument: &str) -> bool {
        use Provision::*;
        let given = match self.gives {
            Nothing => "",
            Document(names) | PathRules(names) | OnlyDocuments(names) | Allows(names) | Denies(names) => names,
            Attached(names, _) | Boundary(names, _) => names,
        };
        let lists = [given, self.names, self.each, self.scope, self.resources, self.conditions];
        let likely =
            lists.into_iter().filter(|list| !list.is_empty() && (list.contains('*') || list.contains(argument)));
        let paths = likely.flat_map(|list| list.split([' ', '+'])).filter(|path| *path != "*");
        paths.filter_map(|path| path.split('.').next()).any(|name| match name.strip_suffix('*') {
            Some(start) => argument.starts_with(start),
            None => name == argument,
        })
    }
}
