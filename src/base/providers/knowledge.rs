//! Looks a resource type up in the tables, and answers questions about its attributes.

use std::cmp::Reverse;
use std::sync::{LazyLock, OnceLock};

use foldhash::HashMap;

use super::facts::{Fact, FactRow, Respell};
use super::{accepted_values, aws, azure, builtin, conventions, generated_text, google, kubernetes, postgresql, vault};
use crate::base::address::{Mode, ResourceName, Str};
use crate::base::value::Value;

pub(super) const TABLES: &[&[FactRow]] = &[
    conventions::TABLE,
    accepted_values::TABLE,
    generated_text::TABLE,
    builtin::TABLE,
    aws::ARGUMENTS,
    aws::RESULTS,
    aws::RELATIONS,
    postgresql::TABLE,
    vault::TABLE,
    azure::RELATIONS,
    google::RELATIONS,
    azure::TABLE,
    google::TABLE,
    kubernetes::TABLE,
];

/// Each with the name of one attribute.
type Facts = Vec<(&'static str, Fact)>;

/// The rows for one type, or for the types that start alike.
#[derive(Default)]
struct TypeRows {
    facts: Facts,
    /// With those of the shorter prefixes: for resources, then for data sources.
    merged: [OnceLock<TypeFacts>; 2],
}

#[derive(Default)]
struct Index {
    /// By type: for resources, then for data sources.
    exact: [HashMap<&'static str, TypeRows>; 2],
    /// By whether it is for data sources alone, and by how a type starts, the longest first.
    prefixes: Vec<((bool, &'static str), TypeRows)>,
}

static INDEX: LazyLock<Index> = LazyLock::new(|| {
    let mut index = Index::default();
    for (patterns, facts) in TABLES.iter().copied().flatten() {
        let facts = || facts.iter().flat_map(|(names, fact)| names.split_whitespace().map(|name| (name, *fact)));
        for pattern in patterns.split_whitespace() {
            let (is_data, name) = pattern.strip_prefix("data.").map_or((false, pattern), |name| (true, name));
            match name.strip_suffix('*') {
                Some(prefix) => index
                    .prefixes
                    .push(((is_data, prefix), TypeRows { facts: facts().collect(), ..TypeRows::default() })),
                None => index.exact[usize::from(is_data)].entry(name).or_default().facts.extend(facts()),
            }
        }
    }
    index.prefixes.sort_by_key(|((_, prefix), _)| Reverse(prefix.len()));
    index
});

/// All facts about one type, arranged for the questions that are asked of every value in a plan.
#[derive(Debug, Default)]
struct TypeFacts {
    all: Facts,
    by_attribute: HashMap<&'static str, Vec<Fact>>,
    of_any_attribute: Vec<Fact>,
    mirrors: Vec<Mirror>,
    computations: Facts,
    hashes: Vec<(&'static str, &'static [&'static str])>,
    lives_in_state: bool,
}

impl TypeFacts {
    fn new(all: Facts) -> TypeFacts {
        let of = |wanted| Vec::from_iter(all.iter().filter(|(name, _)| [wanted, "*"].contains(name)).map(|it| it.1));
        let mirror = |&(copy, fact): &(&'static str, Fact)| match fact {
            Fact::Copies(argument) => Some(Mirror { argument, copy, merged: false }),
            Fact::Merges(argument) => Some(Mirror { argument, copy, merged: true }),
            _ => None,
        };
        let hash = |&(attribute, fact): &(&'static str, Fact)| match fact {
            Fact::HashOf(arguments) => Some((attribute, arguments)),
            _ => None,
        };
        TypeFacts {
            by_attribute: all.iter().map(|(name, _)| (*name, of(*name))).collect(),
            of_any_attribute: of("*"),
            hashes: all.iter().filter_map(hash).collect(),
            mirrors: all.iter().filter_map(mirror).collect(),
            computations: all
                .iter()
                .copied()
                .filter(|it| matches!(it.1, Fact::Copies(_) | Fact::Computed(_)))
                .collect(),
            lives_in_state: all.iter().any(|(_, fact)| matches!(fact, Fact::OnlyInState)),
            all,
        }
    }
}

/// The facts about one resource type. The default knows nothing, as for an output.
#[derive(Clone, Copy, Debug)]
pub struct Knowledge(&'static TypeFacts);

impl Default for Knowledge {
    fn default() -> Self {
        static NOTHING: LazyLock<TypeFacts> = LazyLock::new(TypeFacts::default);
        Knowledge(&NOTHING)
    }
}

/// An attribute in which the provider repeats an argument.
#[derive(Clone, Copy, Debug)]
pub struct Mirror {
    pub argument: &'static str,
    pub copy: &'static str,
    /// The copy is a map that also holds the provider's own defaults.
    pub merged: bool,
}

pub fn about(resource: &ResourceName) -> Knowledge {
    about_type(resource.mode, &resource.type_name)
}

/// A row for a prefix without `data.` covers data sources too, so that `*` covers everything.
pub fn about_type(mode: Mode, type_name: &str) -> Knowledge {
    let is_data = mode == Mode::Data;
    let prefixes = INDEX.prefixes.iter();
    let prefixes = prefixes.filter(|((only_data, prefix), _)| *only_data <= is_data && type_name.starts_with(prefix));
    let exact = INDEX.exact[usize::from(is_data)].get(type_name);
    let mut rows = exact.into_iter().chain(prefixes.map(|(_, rows)| rows)).peekable();
    let Some(&closest) = rows.peek() else { return Knowledge::default() };
    let merge = || TypeFacts::new(rows.flat_map(|rows| &rows.facts).copied().collect());
    Knowledge(closest.merged[usize::from(is_data)].get_or_init(merge))
}

impl Knowledge {
    pub(super) fn all(&self) -> impl Iterator<Item = (&'static str, Fact)> {
        self.0.all.iter().copied()
    }

    pub(super) fn of(&self, attribute: &str) -> impl Iterator<Item = Fact> {
        self.0.by_attribute.get(attribute).unwrap_or(&self.0.of_any_attribute).iter().copied()
    }

    pub fn mirrors(&self) -> impl Iterator<Item = Mirror> {
        self.0.mirrors.iter().copied()
    }

    /// The attributes whose changes a reader has seen in another, each with that other.
    pub fn repeats(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        self.all().filter_map(|(copy, fact)| match fact {
            Fact::Merges(model) | Fact::Repeats(model) => Some((copy, model)),
            _ => None,
        })
    }

    /// The attributes that are a hash, each with the arguments of which it is one.
    pub fn hashes(&self) -> impl Iterator<Item = (&'static str, &'static [&'static str])> {
        self.0.hashes.iter().copied()
    }

    pub fn renders_a_document(&self) -> bool {
        self.all().any(|(_, fact)| matches!(fact, Fact::Renders(_)))
    }

    /// The documents and the hashes that the provider makes of the secrets in some arguments, each with its attribute.
    pub fn made_from(&self, arguments: &Value) -> impl Iterator<Item = (Str, Value)> {
        self.all().filter_map(move |(attribute, fact)| {
            let result = match fact {
                Fact::Renders(render) => render(arguments).unwrap_or_else(|| Value::derived([arguments])),
                Fact::HashOf(hashed) => Value::derived(hashed.iter().map(|name| arguments.field(name))),
                _ => return None,
            };
            result.has_secret().then(|| (attribute.into(), result))
        })
    }

    /// The argument that `attribute` repeats.
    pub fn mirrored_by(&self, attribute: &str) -> Option<&'static str> {
        self.mirrors().find(|mirror| mirror.copy == attribute).map(|mirror| mirror.argument)
    }

    pub fn is_refined(&self, attribute: &str) -> bool {
        self.of(attribute).any(|fact| matches!(fact, Fact::Refined))
    }

    pub fn keeps_bounds(&self, attribute: &str) -> bool {
        self.of(attribute).any(|fact| matches!(fact, Fact::KeepsBounds))
    }

    pub fn takes_any_type(&self, attribute: &str) -> bool {
        self.of(attribute).any(|fact| matches!(fact, Fact::AnyType))
    }

    /// Whether the order of a sequence matters. None if the tables do not say.
    pub fn is_ordered(&self, attribute: &str) -> Option<bool> {
        self.of(attribute).find_map(|fact| match fact {
            Fact::Ordered => Some(true),
            Fact::Unordered => Some(false),
            _ => None,
        })
    }

    pub fn is_attribute_as_blocks(&self, attribute: &str) -> bool {
        self.of(attribute).any(|fact| matches!(fact, Fact::AttributeAsBlocks))
    }

    /// How the provider rewrites JSON in a resource with these values.
    pub fn respelling(&self, resource: &Value, attribute: &str) -> Option<Respell> {
        self.of(attribute).find_map(|fact| match fact {
            Fact::RespelledIf(test, respell) if test(resource) => Some(respell),
            Fact::Respelled(respell) => Some(respell),
            _ => None,
        })
    }

    /// What the provider keeps of JSON that it completes and sorts before it stores it.
    pub fn stored_from(&self, attribute: &str) -> Option<Respell> {
        self.of(attribute).find_map(|fact| if let Fact::StoredFrom(keep) = fact { Some(keep) } else { None })
    }

    pub fn is_dns_name(&self, attribute: &str) -> bool {
        self.of(attribute).any(|fact| matches!(fact, Fact::DnsName))
    }

    /// Whether the provider overlooks this argument on both sides of a change.
    pub fn ignores(&self, argument: &str, sides: [&Value; 2]) -> bool {
        self.of(argument).any(|fact| matches!(fact, Fact::IgnoredIf(test) if sides.into_iter().all(test)))
    }

    /// Whether it is a data source whose result any command or file may change.
    pub fn reads_anything(&self) -> bool {
        self.all().any(|(_, fact)| matches!(fact, Fact::ReadsAnything))
    }

    /// Whether an argument that refers to this attribute and to nothing else can be taken for a copy
    /// of it, although plan JSON does not show the expression.
    pub fn is_document(&self, attribute: &str) -> bool {
        self.of(attribute).any(|fact| matches!(fact, Fact::Document))
    }

    /// Whether a resource with these values holds no secret, although the provider marks some of them.
    pub fn marks_plain_text(&self, values: &Value) -> bool {
        self.all().any(|(_, fact)| matches!(fact, Fact::PlainTextIf(test) if test(values)))
    }

    /// Whether a data source's result may hold secrets that nothing marks.
    pub fn lacks_marks(&self, attribute: &str) -> bool {
        self.of(attribute).any(|fact| matches!(fact, Fact::LacksMarks))
    }

    /// Whether the provider shows this value openly although people use it as a secret.
    pub fn may_be_secret(&self, attribute: &str) -> bool {
        self.of(attribute).any(|fact| matches!(fact, Fact::MayBeSecret))
    }

    /// Whether the provider makes this value up.
    pub fn is_random(&self, attribute: &str) -> bool {
        self.of(attribute).any(|fact| matches!(fact, Fact::Picked | Fact::Generated))
    }

    /// Whether another value of this argument makes a new object. None if the tables do not say.
    pub fn forces_replacement(&self, argument: &str) -> Option<bool> {
        let listed = self.of(argument).find_map(|fact| match fact {
            Fact::Replaces => Some(true),
            Fact::InPlace => Some(false),
            _ => None,
        });
        listed.or((conventions::LABELS.contains(&argument) && argument != "description").then_some(false))
    }

    /// Whether an apply of this type changes nothing that a data source could read, provisioners aside.
    pub fn lives_in_state(&self) -> bool {
        self.0.lives_in_state
    }

    /// The resources that can also manage members of an attribute: their types, the argument in which they name this
    /// resource, and the attribute of this resource that the argument holds.
    pub fn member_resources(&self, attribute: &str) -> impl Iterator<Item = [&'static str; 3]> {
        self.of(attribute).filter_map(|fact| match fact {
            Fact::AlsoManagedBy { types, argument, attribute } => Some([types, argument, attribute]),
            _ => None,
        })
    }

    /// Each attribute whose members other resources can manage, with what `member_resources` says of it.
    pub fn inline_lists(&self) -> impl Iterator<Item = (&'static str, [&'static str; 3])> {
        self.all().filter_map(|(list, fact)| match fact {
            Fact::AlsoManagedBy { types, argument, attribute } => Some((list, [types, argument, attribute])),
            _ => None,
        })
    }

    /// The attribute that says when the provider drops an object by itself.
    pub fn expiry(&self) -> Option<&'static str> {
        self.all().find_map(|(name, fact)| matches!(fact, Fact::Expiry).then_some(name))
    }

    /// Whether the facts on where an attribute comes from do not hold for an object with these values.
    pub fn is_exception(&self, attribute: &str, values: &Value) -> bool {
        self.of(attribute).any(|fact| matches!(fact, Fact::ExceptIf(test) if test(values)))
    }

    /// The one of its [derivations](Knowledge::derivations) that gives an attribute from the arguments alone.
    pub fn computation(&self, attribute: &str) -> Option<Fact> {
        self.0.computations.iter().find(|(name, _)| [attribute, "*"].contains(name)).map(|(_, fact)| *fact)
    }

    /// Where the provider gets an attribute from. A version has two answers: for a new object and for an update.
    pub fn derivations(&self, attribute: &str) -> impl Iterator<Item = Fact> {
        use Fact::*;
        self.of(attribute).filter(|fact| {
            matches!(
                fact,
                Copies(_)
                    | Merges(_)
                    | Computed(_)
                    | Built(_)
                    | DecidedBy(_)
                    | ChangesWith(_)
                    | Generated
                    | Picked
                    | NewOnUpdate
                    | Setting
            )
        })
    }
}
