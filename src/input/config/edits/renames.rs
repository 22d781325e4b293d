//! Spells the base's references as the head does, so that a line which only follows a rename is no edit.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::blocks::parts;
use crate::base::address::Str;
use crate::base::value::digest::hash;
use crate::input::config::hcl::merge::{MergedFiles, address};
use crate::input::config::hcl::{LabelledBlock, RawBody};
use crate::input::config::{Accessor, Expr, TemplatePart};

/// The old name of each block by its new one, as references spell them.
pub type Renames = BTreeMap<String, String>;

/// The data sources and the calls without objects that have another name in the head. They need no `moved` block.
/// Of those of one type or source, two are one if they are just the same, or if they are the only two left.
pub fn without_objects(base: &MergedFiles, head: &MergedFiles, calls_with_objects: &HashSet<&Str>) -> Renames {
    let kind = |block: &LabelledBlock| match (&*block.name, block.labels.first()?) {
        ("data", type_name) => Some(hash(type_name)),
        ("module", name) if !calls_with_objects.contains(name) => {
            Some(hash(&block.section.arguments.get("source")?.expr))
        }
        _ => None,
    };
    let mut by_kind: HashMap<u64, [Vec<(u64, String)>; 2]> = HashMap::default();
    for (side, [own, other]) in [[base, head], [head, base]].into_iter().enumerate() {
        for (name, block) in own.blocks.iter().filter(|(name, _)| !other.blocks.contains_key(name)) {
            let Some(kind) = kind(block) else { continue };
            by_kind.entry(kind).or_default()[side].push((hash(&parts(&block.section)), address(name)));
        }
    }
    let mut renames = Renames::new();
    for [old, mut new] in by_kind.into_values() {
        let mut old: HashMap<u64, String> = old.into_iter().collect();
        new.retain(|(content, name)| old.remove(content).map(|former| renames.insert(name.clone(), former)).is_none());
        if let ([(_, name)], 1) = (&new[..], old.len()) {
            renames.extend(old.into_values().map(|former| (name.clone(), former)));
        }
    }
    renames
}

pub fn respell(base: &mut MergedFiles, renames: &Renames) {
    let names = NewNames(renames.iter().map(|(new, old)| (&**old, &**new)).collect());
    if !renames.is_empty() {
        base.blocks.values_mut().for_each(|block| names.section(&mut block.section));
        base.locals.values_mut().for_each(|local| names.expr(&mut local.expr));
    }
}

/// The new names by the old.
struct NewNames<'a>(HashMap<&'a str, &'a str>);

impl NewNames<'_> {
    fn section(&self, section: &mut RawBody) {
        section.arguments.values_mut().for_each(|argument| self.expr(&mut argument.expr));
        section.blocks.iter_mut().for_each(|block| self.section(&mut block.section));
    }

    fn expr(&self, expr: &mut Expr) {
        let parts: Vec<&mut Expr> = match expr {
            Expr::Literal(_) | Expr::Opaque(_) | Expr::Name(_) => Vec::new(),
            Expr::Traversal(base, accesses) => {
                self.reference(base, accesses);
                let keys =
                    accesses.iter_mut().filter_map(|it| if let Accessor::Index(key) = it { Some(key) } else { None });
                keys.chain([&mut **base]).collect()
            }
            Expr::Template(parts) => Vec::from_iter(parts.iter_mut().filter_map(|part| match part {
                TemplatePart::Interpolation(inner) | TemplatePart::Join(inner) => Some(inner),
                TemplatePart::Text(_) => None,
            })),
            Expr::Tuple(items) => items.iter_mut().collect(),
            Expr::Object(entries) => entries.iter_mut().flat_map(|(key, value)| [key, value]).collect(),
            Expr::Call(call) => call.arguments.iter_mut().collect(),
            Expr::Not(operand) | Expr::Negate(operand) => vec![operand],
            Expr::Binary(_, operands) => operands.iter_mut().collect(),
            Expr::Conditional(parts) => parts.iter_mut().collect(),
            Expr::For(it) => {
                [&mut it.collection, &mut it.value].into_iter().chain(&mut it.key).chain(&mut it.condition).collect()
            }
        };
        parts.into_iter().for_each(|part| self.expr(part));
    }

    /// Only the last part of a name can differ: an object that changes its type has other attributes.
    fn reference(&self, base: &Expr, accesses: &mut [Accessor]) -> Option<()> {
        let (kind, name) = match (base, accesses) {
            (Expr::Name(root), [Accessor::Attribute(kind), Accessor::Attribute(name), ..]) if &**root == "data" => {
                (format!("data.{kind}."), name)
            }
            (Expr::Name(root), [Accessor::Attribute(name), ..]) => (format!("{root}."), name),
            _ => return None,
        };
        *name = self.0.get(&*format!("{kind}{name}"))?.strip_prefix(&kind)?.into();
        Some(())
    }
}
