//! The edits between two versions of a module's `moved`, `import` and `removed` blocks.

use foldhash::{HashMap, HashSet};

use super::blocks::{BlockPatch, digest, place};
use super::list::{EditId, Edits, Side};
use crate::base::value::digest::hash;
use crate::input::config::hcl::LabelledBlock;
use crate::input::config::hcl::declarations::refactoring;
use crate::input::config::refactoring::Refactoring;

/// The edits of each block, by the version that has it and by what it asks for there.
pub type EditedRefactorings = HashMap<(Side, Refactoring), Vec<EditId>>;

pub fn compare(base: &[LabelledBlock], head: &[LabelledBlock], edits: &mut Edits) -> EditedRefactorings {
    let [old, new] = [(base, head), (head, base)].map(|(own, other)| {
        let other: HashSet<u64> = other.iter().map(digest).collect();
        own.iter().filter(|block| !other.contains(&digest(block))).collect::<Vec<_>>()
    });
    // These blocks have no name, so two are versions of one if they share an address.
    let by_address: HashMap<u64, usize> =
        old.iter().enumerate().flat_map(|(at, block)| addresses(block).map(move |address| (address, at))).collect();
    let mut old: Vec<_> = old.into_iter().map(Some).collect();
    let mut pairs: Vec<_> = new
        .into_iter()
        .map(|block| [addresses(block).find_map(|it| old[*by_address.get(&it)?].take()), Some(block)])
        .collect();
    pairs.extend(old.into_iter().flatten().map(|block| [Some(block), None]));

    let mut edited = EditedRefactorings::default();
    for pair in pairs {
        let versions = || [Side::Base, Side::Head].into_iter().zip(pair).filter_map(|(side, it)| Some((side, it?)));
        let Some((side, block)) = versions().next() else { continue };
        edits.within(&block.name, |edits| match pair {
            [Some(base), Some(head)] => drop(BlockPatch::new(base, head, edits)),
            _ => _ = place(block, side, edits),
        });
        let found: Vec<EditId> = edits.take_found().into_iter().map(|(_, edit)| edit).collect();
        // Such a block has done its work once it is applied, so it is normal for it to have no effect.
        found.iter().for_each(|edit| edits.all[edit.0].is_quiet = true);
        for key in versions().filter_map(|(side, block)| Some((side, refactoring(block)?))) {
            edited.entry(key).or_default().extend(&found);
        }
    }
    edited
}

fn addresses(block: &LabelledBlock) -> impl Iterator<Item = u64> {
    ["from", "to"]
        .into_iter()
        .filter_map(|name| Some(hash(&(&block.name, name, &block.section.arguments.get(name)?.expr))))
}
