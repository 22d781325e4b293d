//! The edits between two versions of a block.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use super::align::align;
use super::expressions::{Patch, Placed, Presence, member};
use super::list::{EditId, Edits, Side, UndoneEdits};
use crate::base::address::Str;
use crate::base::value::Location;
use crate::base::value::digest::hash;
use crate::input::config::Argument;
use crate::input::config::hcl::merge::block_type;
use crate::input::config::hcl::{LabelledBlock, RawBody};

#[derive(Default)]
pub struct SectionPatch {
    pub arguments: Vec<ArgumentPatch>,
    blocks: Vec<BlockPatch>,
}

pub struct ArgumentPatch {
    pub name: Str,
    pub presence: Presence,
    patch: Patch,
    location: Option<Location>,
}

pub struct BlockPatch {
    pub presence: Presence,
    /// Without its content, if both versions have it.
    pub block: LabelledBlock,
    content: Option<SectionPatch>,
}

impl ArgumentPatch {
    pub fn new(name: &Str, base: Option<&Argument>, head: Option<&Argument>, edits: &mut Edits) -> Option<Self> {
        let (presence, patch) = member(base.and_then(Placed::of), head.and_then(Placed::of), edits)?;
        Some(ArgumentPatch { name: name.clone(), presence, patch, location: head.or(base)?.location.clone() })
    }

    pub fn argument(&self, undone: &UndoneEdits) -> Option<Argument> {
        self.presence.holds(undone).then(|| Argument::new(self.patch.expr(undone), self.location.clone()))
    }
}

impl SectionPatch {
    pub fn new(base: &RawBody, head: &RawBody, edits: &mut Edits) -> SectionPatch {
        let names: BTreeSet<&Str> = base.arguments.keys().chain(head.arguments.keys()).collect();
        let argument = |name: &Str| {
            edits.within(name, |edits| {
                ArgumentPatch::new(name, base.arguments.get(name), head.arguments.get(name), edits)
            })
        };
        let mut patch =
            SectionPatch { arguments: names.into_iter().filter_map(argument).collect(), blocks: Vec::new() };
        let mut by_type: BTreeMap<&Str, [Vec<&LabelledBlock>; 2]> = BTreeMap::new();
        for (side, section) in [base, head].into_iter().enumerate() {
            section.blocks.iter().for_each(|block| by_type.entry(block_type(block)).or_default()[side].push(block));
        }
        for (name, [old, new]) in by_type {
            edits.within(name, |edits| patch.add_blocks(&old, &new, edits));
        }
        patch
    }

    fn add_blocks(&mut self, old: &[&LabelledBlock], new: &[&LabelledBlock], edits: &mut Edits) {
        // A block that is removed here and added there is one edit, which may change nothing.
        let mut moved: HashMap<u64, EditId> = HashMap::default();
        for (i, j) in align(old, new, |block| digest(block), |block| parts(&block.section)) {
            match (i.map(|i| old[i]), j.map(|j| new[j])) {
                (Some(base), Some(head)) if (&base.name, &base.labels) == (&head.name, &head.labels) => {
                    self.blocks.push(BlockPatch::new(base, head, edits));
                }
                (base, head) => {
                    for (side, block) in
                        base.map(|one| (Side::Base, one)).into_iter().chain(head.map(|one| (Side::Head, one)))
                    {
                        let partner = moved.remove(&digest(block)).filter(|other| edits.all[other.0].side != side);
                        let edit = partner.unwrap_or_else(|| place(block, side, edits));
                        edits.all[edit.0].is_quiet |= partner.is_some();
                        if partner.is_none() {
                            moved.insert(digest(block), edit);
                        }
                        self.blocks.push(BlockPatch::whole(block, Presence::only_in(side, edit)));
                    }
                }
            }
        }
    }

    pub fn section(&self, undone: &UndoneEdits) -> RawBody {
        let argument = |patch: &ArgumentPatch| Some((patch.name.clone(), patch.argument(undone)?));
        let blocks = self.blocks.iter().filter(|patch| patch.presence.holds(undone));
        RawBody {
            arguments: self.arguments.iter().filter_map(argument).collect(),
            blocks: blocks.map(|patch| patch.block(undone)).collect(),
        }
    }
}

impl BlockPatch {
    pub fn new(base: &LabelledBlock, head: &LabelledBlock, edits: &mut Edits) -> BlockPatch {
        let content = Some(SectionPatch::new(&base.section, &head.section, edits));
        let LabelledBlock { name, labels, location, last_line, .. } = head;
        let (name, labels, location) = (name.clone(), labels.clone(), location.clone());
        let block = LabelledBlock { name, labels, location, last_line: *last_line, section: RawBody::default() };
        BlockPatch { presence: Presence::Both, block, content }
    }

    pub fn whole(block: &LabelledBlock, presence: Presence) -> BlockPatch {
        BlockPatch { presence, block: block.clone(), content: None }
    }

    pub fn block(&self, undone: &UndoneEdits) -> LabelledBlock {
        match &self.content {
            Some(content) => LabelledBlock { section: content.section(undone), ..self.block.clone() },
            None => self.block.clone(),
        }
    }
}

/// The edit that adds or removes a whole block.
pub fn place(block: &LabelledBlock, side: Side, edits: &mut Edits) -> EditId {
    edits.add(&block.location.file, side, block.location.line..=block.last_line.max(block.location.line))
}

pub fn digest(block: &LabelledBlock) -> u64 {
    hash(&(&block.name, &block.labels, parts(&block.section)))
}

pub fn parts(section: &RawBody) -> Vec<u64> {
    let arguments = section.arguments.iter().map(|(name, argument)| hash(&(name, &argument.expr)));
    arguments.chain(section.blocks.iter().map(digest)).collect()
}
