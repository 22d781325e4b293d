//! A module and the blocks in it.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::paths::Pin;
use super::{Accessor, Expr, Reference, is_local_source, refactoring};
use crate::base::address::{AddressParts, Instance, ModuleStep, ResourceName, Str};
use crate::base::value::{Location, Type, Value};

#[derive(Clone, Debug, Default)]
pub struct Module {
    /// Its directory, relative to the root module, as `path.module` spells it.
    pub dir: Option<Str>,
    pub resources: BTreeMap<ResourceName, Resource>,
    /// Only from source. Each is named like a resource, and its body is its `config` block.
    pub actions: BTreeMap<ResourceName, Resource>,
    pub calls: BTreeMap<Str, ModuleCall>,
    pub variables: BTreeMap<Str, Variable>,
    pub outputs: BTreeMap<Str, OutputBlock>,
    /// Only from source.
    pub locals: BTreeMap<Str, Argument>,
    /// Only from source. By name, with any alias after a dot.
    pub providers: BTreeMap<Str, Body>,
    /// Only from source.
    pub imports: Vec<ImportBlock>,
    /// Only from source.
    pub refactorings: Vec<refactoring::Refactoring>,
    /// Only from source: the address that each `removed` block names, and its provisioners.
    pub removed_provisioners: Vec<(AddressParts, Vec<Block>)>,
    /// Only from source: the type of its backend, and the settings that `init` does not add.
    pub backend: Option<(Str, Body)>,
    /// Whether any source was used for it.
    pub has_source_code: bool,
}

#[derive(Clone, Debug)]
pub struct ImportBlock {
    pub to: Argument,
    pub id: Option<Argument>,
    pub repetition: Option<Repetition>,
}

#[derive(Clone, Debug)]
pub struct Argument {
    pub expr: Expr,
    /// Only from source.
    pub location: Option<Location>,
    /// Only from source, and only if the expression has several lines.
    pub span: Option<Arc<SourceSpan>>,
}

/// Where an expression and its parts stand.
#[derive(Debug)]
pub struct SourceSpan {
    pub first_line: usize,
    pub last_line: usize,
    /// The text of the file as it was parsed, and the expression's place in it. JSON syntax has none.
    pub text: Option<(Str, Range<usize>)>,
    /// For the members of an object or a tuple, or the arguments of a call. Empty if it has only one line.
    pub parts: Vec<SourceSpan>,
}

#[derive(Clone, Debug, Default)]
pub struct Resource {
    pub body: Body,
    /// Only from plan JSON: the key of its provider's configuration, such as `aws.west`.
    pub provider: Str,
    /// Only from source: the provider's configuration as its module names it.
    pub written_provider: Option<Str>,
    /// Plan JSON leaves it out where it has neither references nor a constant value.
    pub repetition: Option<Repetition>,
    pub depends_on: Dependencies,
    /// Only from source.
    pub lifecycle: Option<Lifecycle>,
    /// Each is named by its type. From source, its `connection` block is among them.
    pub provisioners: Vec<Block>,
    /// References in provisioners and conditions, which order the resource but set no attribute.
    pub other_references: Vec<Reference>,
    pub location: Option<Location>,
}

#[derive(Clone, Debug)]
pub enum Repetition {
    Count(Argument),
    ForEach(Argument),
    /// OpenTofu's `lifecycle.enabled`.
    Enabled(Argument),
}

#[derive(Clone, Debug, Default)]
pub struct Dependencies {
    pub references: Vec<Reference>,
    pub location: Option<Location>,
}

#[derive(Clone, Debug, Default)]
pub struct Lifecycle {
    pub create_before_destroy: bool,
    /// False where it is computed, as OpenTofu allows.
    pub prevent_destroy: bool,
    /// Paths into the resource. `all` is one empty path.
    pub ignore_changes: Vec<Reference>,
    pub replace_triggered_by: Vec<Argument>,
    /// The `condition` of each.
    pub preconditions: Vec<Argument>,
    pub postconditions: Vec<Argument>,
}

/// The arguments and nested blocks of a resource, without its meta-arguments.
#[derive(Clone, Debug, Default)]
pub struct Body {
    pub arguments: BTreeMap<Str, Argument>,
    /// In source order.
    pub blocks: Vec<Block>,
    /// False where it comes from plan JSON, which leaves out `dynamic` blocks.
    pub complete: bool,
}

#[derive(Clone, Debug)]
pub struct Block {
    pub name: Str,
    /// For a `dynamic` block, its `content`.
    pub body: Body,
    pub dynamic: Option<Dynamic>,
    pub location: Option<Location>,
}

#[derive(Clone, Debug)]
pub struct Dynamic {
    pub iterator: Str,
    pub for_each: Expr,
}

#[derive(Clone, Debug, Default)]
pub struct ModuleCall {
    /// As written, such as `./modules/network`.
    pub source: Str,
    /// As written, such as `~> 5.0`. None if it has none, or it is no constant.
    pub version: Option<Str>,
    /// Only from source: its `source` and `version`, where they are no constants.
    pub computed_source: Vec<Argument>,
    pub arguments: BTreeMap<Str, Argument>,
    pub repetition: Option<Repetition>,
    pub depends_on: Dependencies,
    /// Only from source: the providers that it passes, by the module's name for them.
    pub providers: BTreeMap<Str, Str>,
    pub module: Module,
    pub location: Option<Location>,
}

#[derive(Clone, Debug, Default)]
pub struct Variable {
    pub default: Option<Value>,
    /// None where only plan JSON declares it, so that conversions and `optional()` are unseen.
    pub constraint: Option<Type>,
    /// `nullable = false`: null gives way to the default.
    pub rejects_null: bool,
    /// Declared sensitive or ephemeral.
    pub sensitive: bool,
    pub location: Option<Location>,
    pub last_line: usize,
    /// Only from source: the `condition` of each `validation` block.
    pub validations: Vec<Argument>,
    /// Only from source: the references in its `validation` blocks.
    pub other_references: Vec<Reference>,
}

#[derive(Clone, Debug)]
pub struct OutputBlock {
    /// Its `type`, which only the source has.
    pub constraint: Type,
    pub value: Argument,
    /// Declared sensitive or ephemeral.
    pub sensitive: bool,
    pub depends_on: Dependencies,
    /// Only from source: the `condition` of each.
    pub preconditions: Vec<Argument>,
    /// Only from source: the references in its conditions.
    pub other_references: Vec<Reference>,
    /// Only where edits are undone: this version of the module lacks it. A reference by its name still reads it.
    pub is_absent: bool,
}

impl SourceSpan {
    /// Each part of the expression that this is the span of, with its own span.
    pub fn parts_of<'e>(&self, expr: &'e Expr) -> Vec<(&'e Expr, &SourceSpan)> {
        let parts: Vec<&Expr> = match expr {
            Expr::Object(entries) => entries.iter().map(|(_, value)| value).collect(),
            Expr::Tuple(items) => items.iter().collect(),
            Expr::Call(call) => call.arguments.iter().collect(),
            _ => Vec::new(),
        };
        if parts.len() == self.parts.len() { parts.into_iter().zip(&self.parts).collect() } else { Vec::new() }
    }
}

impl Argument {
    pub fn new(expr: Expr, location: Option<Location>) -> Argument {
        Argument { expr, location, span: None }
    }
}

impl ImportBlock {
    /// The calls that lead to its resource, and that resource.
    pub fn target(&self) -> Option<(Vec<Str>, ResourceName)> {
        let Expr::Traversal(root, accesses) = &self.to.expr else { return None };
        let Expr::Name(first) = &**root else { return None };
        let attributes = accesses
            .iter()
            .filter_map(|access| if let Accessor::Attribute(name) = access { Some(&**name) } else { None });
        let (instance, _) = Instance::parse(&[&**first].into_iter().chain(attributes).collect::<Vec<_>>().join("."))?;
        Some((instance.module.into_iter().map(|step| step.call).collect(), instance.resource))
    }
}

impl Repetition {
    pub fn name(&self) -> &'static str {
        match self {
            Repetition::Count(_) => "count",
            Repetition::ForEach(_) => "for_each",
            Repetition::Enabled(_) => "enabled",
        }
    }

    pub fn argument(&self) -> &Argument {
        let (Repetition::Count(argument) | Repetition::ForEach(argument) | Repetition::Enabled(argument)) = self;
        argument
    }
}

impl ModuleCall {
    /// Whether its source is a directory of the same repository.
    pub fn is_local(&self) -> bool {
        is_local_source(&self.source)
    }

    /// How sure it is that both download the same module.
    pub fn common_pin(&self, other: &ModuleCall) -> Pin {
        match &self.version {
            _ if !self.computed_source.is_empty()
                || (&self.source, &self.version) != (&other.source, &other.version) =>
            {
                Pin::None
            }
            Some(range) if range.contains(['<', '>', '!']) => Pin::None,
            Some(_) => Pin::Exact,
            None => Pin::of_source(&self.source),
        }
    }
}

impl Module {
    /// The declaration of an instance, from the root module.
    pub fn resource(&self, instance: &Instance) -> Option<&Resource> {
        self.descend(&instance.module)?.resources.get(&instance.resource)
    }

    /// Whether it has its own settings for a provider. An empty block only stands for one that is passed in.
    pub fn configures(&self, provider: &str) -> bool {
        self.providers.get(provider).is_some_and(|body| !body.arguments.is_empty() || !body.blocks.is_empty())
    }

    /// Whether nothing at all is known of it, as of the module behind a call that only the base has.
    pub fn is_unread(&self) -> bool {
        self.dir.is_none() && self.calls.is_empty() && self.resources.is_empty() && self.outputs.is_empty()
    }

    pub fn has_all_source_code(&self) -> bool {
        self.has_source_code && self.calls.values().all(|call| call.module.has_all_source_code())
    }

    /// The module that these calls lead to from here.
    pub fn called(&self, calls: &[Str]) -> Option<&Module> {
        calls.iter().try_fold(self, |module, call| Some(&module.calls.get(call)?.module))
    }

    /// The module that an instance address leads to from here.
    pub fn descend(&self, path: &[ModuleStep]) -> Option<&Module> {
        path.iter().try_fold(self, |module, step| Some(&module.calls.get(&step.call)?.module))
    }
}

#[cfg(test)]
mod tests {
    use super::{ModuleCall, Pin};

    #[test]
    fn only_an_exact_version_a_release_tag_or_a_commit_is_pinned() {
        let call = |source: &str, version: Option<&str>| ModuleCall {
            source: source.into(),
            version: version.map(Into::into),
            ..ModuleCall::default()
        };
        for (query, pin) in [
            ("?ref=v1.2.3", Pin::Tag),
            ("?depth=1&ref=51d462976d84fdea54b47d80dcabbf680badcdb8", Pin::Exact),
            ("?ref=main", Pin::None),
            ("?ref=v1", Pin::None),
            ("", Pin::None),
        ] {
            let call = call(&format!("git::https://example.com/db.git{query}"), None);
            assert_eq!(call.common_pin(&call), pin, "{query}");
        }
        let [exact, newer, range] = ["5.1.0", "5.2.0", "~> 5.1"].map(|version| call("example/db/aws", Some(version)));
        assert_eq!(
            [exact.common_pin(&exact), exact.common_pin(&newer), range.common_pin(&range)],
            [Pin::Exact, Pin::None, Pin::None]
        );
    }
}
