//! The edits between two versions of a module's own files, and of a file of variables.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;

use super::blocks::{ArgumentPatch, BlockPatch, SectionPatch, digest, place};
use super::excerpt::Excerpt;
use super::expressions::Presence;
use super::list::{EditId, Edits, Side, UndoneEdits};
use super::refactorings::{self, EditedRefactorings};
use super::renames::{self, Renames};
use crate::base::address::{ResourceName, Str};
use crate::base::threads;
use crate::base::value::digest::hash;
use crate::input::config::hcl::declarations::{declare, resource_name};
use crate::input::config::hcl::merge::{MergedFiles, address};
use crate::input::config::hcl::{self, Fault, LabelledBlock, RawBody, SourceFile};
use crate::input::config::{Argument, Expr, Module, Repetition, join_dir};

/// The part of a block that an edit of its own name stands in. No argument can be called so.
pub const RENAME: &str = "(name)";

#[derive(Default)]
pub struct ModulePatch {
    /// Each with the edits in it.
    blocks: Vec<(BlockPatch, Vec<EditId>)>,
    locals: Vec<(ArgumentPatch, Vec<EditId>)>,
    /// By what they stand in, such as `module.vpc.version`.
    names: BTreeMap<Str, Vec<EditId>>,
    /// The locals that only the head has. Undoing one of these edits leaves the local declared.
    pub new_locals: Vec<(Str, EditId)>,
    pub refactorings: EditedRefactorings,
    /// The files that could not be compared.
    pub faults: Vec<(Side, Fault)>,
}

/// A file of variables, the lock file, or one of Terragrunt's.
pub struct FilePatch {
    patch: SectionPatch,
    names: BTreeMap<Str, Vec<EditId>>,
}

impl ModulePatch {
    /// `renamed` gives the old name of each block that the plan moves, as in `module.a` or `aws_vpc.main`.
    pub fn new(
        dir: &str,
        versions: [Vec<SourceFile>; 2],
        renamed: &Renames,
        calls_with_objects: &HashSet<&Str>,
        edits: &mut Edits,
    ) -> Self {
        let [base, head] = differing(versions);
        for (side, files) in [(Side::Base, &base), (Side::Head, &head)] {
            let texts = files.iter().filter_map(|file| Some((join_dir(dir, &file.name), file.text.as_ref().ok()?)));
            texts.for_each(|(file, text)| edits.add_text(&file, side, text));
        }
        let lines = head.iter().filter_map(|file| file.text.as_ref().ok()).map(|text| text.lines().count()).sum();
        let ((mut base, base_faults, _), (head, head_faults, _)) =
            threads::both_if_long(lines, || hcl::merged(dir, base), || hcl::merged(dir, head));
        let mut patch = ModulePatch::default();
        patch.faults.extend(base_faults.into_iter().map(|fault| (Side::Base, fault)));
        patch.faults.extend(head_faults.into_iter().map(|fault| (Side::Head, fault)));
        // All that such a file declares would look added or removed.
        if patch.faults.is_empty() {
            let [old, new] = [&base, &head].map(|side| BTreeSet::from_iter(side.blocks.keys().map(address)));
            let is_rename = |(name, former): &(String, String)| {
                new.contains(name) && !old.contains(name) && old.contains(former) && !new.contains(former)
            };
            let renamed = renamed
                .clone()
                .into_iter()
                .chain(renames::without_objects(&base, &head, calls_with_objects))
                .filter(is_rename)
                .collect();
            renames::respell(&mut base, &renamed);
            patch.add_blocks(&base, &head, &renamed, edits);
            patch.add_values(&base, &head, edits);
            patch.add_backend(base.backend.as_ref(), head.backend.as_ref(), edits);
            patch.refactorings = refactorings::compare(&base.refactorings, &head.refactorings, edits);
        }
        patch
    }

    fn add_blocks(&mut self, base: &MergedFiles, head: &MergedFiles, renamed: &Renames, edits: &mut Edits) {
        let mut old: BTreeMap<String, &LabelledBlock> =
            base.blocks.iter().map(|(name, one)| (address(name), one)).collect();
        let new: BTreeMap<String, &LabelledBlock> =
            head.blocks.iter().map(|(name, one)| (address(name), one)).collect();
        for (name, block) in &new {
            let former = renamed.get(name);
            let patch = edits.within(name, |edits| match old.remove(former.unwrap_or(name)) {
                Some(base) if digest(base) == digest(block) => None,
                Some(base) => {
                    if former.is_some() {
                        edits.within(RENAME, |edits| edits.add_line(block.location.clone(), Side::Head, true));
                    }
                    Some(BlockPatch::new(base, block, edits))
                }
                None => Some(alone(block, Side::Head, edits)),
            });
            let found = note_names(&mut self.names, edits);
            self.blocks.extend(patch.map(|patch| (patch, found)));
        }
        for (name, block) in old {
            let patch = edits.within(&name, |edits| alone(block, Side::Base, edits));
            self.blocks.push((patch, note_names(&mut self.names, edits)));
        }
    }

    /// A local that comes or goes is no edit: the line that starts or stops using it is.
    fn add_values(&mut self, base: &MergedFiles, head: &MergedFiles, edits: &mut Edits) {
        for (name, old) in &base.locals {
            let new = head.locals.get(name);
            if new.is_none_or(|new| hash(&new.expr) != hash(&old.expr)) {
                let compare = |edits: &mut Edits| ArgumentPatch::new(name, Some(old), new.or(Some(old)), edits);
                let patch = edits.within(&format!("local.{name}"), compare);
                let found = note_names(&mut self.names, edits);
                self.locals.extend(patch.map(|patch| (patch, found)));
            }
        }
        for (name, new) in head.locals.iter().filter(|(name, _)| !base.locals.contains_key(*name)) {
            let Some(location) = new.location.clone() else { continue };
            let edit = edits.within(&format!("local.{name}"), |edits| edits.add_line(location, Side::Head, true));
            note_names(&mut self.names, edits);
            self.new_locals.push((name.clone(), edit));
        }
        for (name, new) in &head.requirements {
            let old = base.requirements.get(name);
            let compare = |edits: &mut Edits| ArgumentPatch::new(name, old.or(Some(new)), Some(new), edits);
            edits.within(&format!("required_providers.{name}"), compare);
            note_names(&mut self.names, edits);
        }
    }

    /// No trial undoes these edits, since a backend sets no value.
    fn add_backend(&mut self, base: Option<&LabelledBlock>, head: Option<&LabelledBlock>, edits: &mut Edits) {
        edits.within("backend", |edits| match (base, head) {
            (Some(base), Some(head)) if (&base.name, &base.labels) == (&head.name, &head.labels) => {
                drop(BlockPatch::new(base, head, edits));
            }
            (_, Some(head)) => _ = place(head, Side::Head, edits),
            (Some(base), None) => _ = place(base, Side::Base, edits),
            (None, None) => {}
        });
        note_names(&mut self.names, edits);
    }

    /// The edits in what has this name, and in its parts.
    pub fn edits_in(&self, name: &str) -> Vec<EditId> {
        edits_in(&self.names, name)
    }

    /// The edits that add or remove the block of this name, or an argument of it as a whole.
    pub fn edits_of(&self, name: &str) -> &[EditId] {
        self.names.get(name).map_or(&[], Vec::as_slice)
    }

    /// Rewrites the edited declarations of `module`. Only those that `was` had otherwise are touched.
    pub fn apply(&self, module: &mut Module, undone: &UndoneEdits, was: Option<&UndoneEdits>) {
        let is_due =
            |edits: &[EditId]| was.is_none_or(|was| edits.iter().any(|edit| was.has(*edit) != undone.has(*edit)));
        for (patch, _) in self.locals.iter().filter(|(_, edits)| is_due(edits)) {
            module.locals.extend(patch.argument(undone).map(|argument| (patch.name.clone(), argument)));
        }
        for (patch, _) in self.blocks.iter().filter(|(_, edits)| is_due(edits)) {
            let block = patch.block(undone);
            // What is absent stays declared and has no instance, so that a call keeps its module.
            let absent = (!patch.presence.holds(undone))
                .then(|| Repetition::Enabled(Argument::new(Expr::Literal(false.into()), None)));
            match (resource_name(&block.name, &block.labels), &*block.name, block.labels.first().cloned()) {
                (Some(name), ..) => declare_resource(module, &name, block, absent),
                (_, "module", Some(name)) => {
                    let former = module.calls.remove(&name).unwrap_or_default();
                    declare(module, block);
                    module.calls.entry(name).and_modify(|call| {
                        (call.module, call.source) = (former.module, former.source);
                        call.repetition = absent.or(call.repetition.take());
                    });
                }
                (_, "output", Some(name)) => {
                    declare(module, block);
                    module.outputs.entry(name).and_modify(|output| output.is_absent = absent.is_some());
                }
                _ => declare(module, block),
            }
        }
    }
}

fn declare_resource(module: &mut Module, name: &ResourceName, block: LabelledBlock, absent: Option<Repetition>) {
    let provider = module.resources.get(name).map(|resource| resource.provider.clone()).unwrap_or_default();
    declare(module, block);
    if let Some(resource) = module.resources.get_mut(name) {
        (resource.provider, resource.repetition) = (provider, absent.or(resource.repetition.take()));
    }
}

/// A variable or an alias of a provider that comes or goes is no edit: what starts or stops using it is.
fn alone(block: &LabelledBlock, side: Side, edits: &mut Edits) -> BlockPatch {
    // Without its block, a provider is used with no settings.
    if &*block.name == "provider" && block.labels.len() == 1 {
        let empty = &LabelledBlock { section: RawBody::default(), ..block.clone() };
        let [base, head] = if side == Side::Head { [empty, block] } else { [block, empty] };
        return BlockPatch::new(base, head, edits);
    }
    if matches!(&*block.name, "variable" | "provider") {
        return BlockPatch::whole(block, Presence::Both);
    }
    let edit = place(block, side, edits);
    edits.all[edit.0].is_quiet = true;
    BlockPatch::whole(block, Presence::only_in(side, edit))
}

/// The files that one version lacks or has otherwise. An override file may touch any other, so it keeps them all.
fn differing([mut base, mut head]: [Vec<SourceFile>; 2]) -> [Vec<SourceFile>; 2] {
    let new_texts = BTreeMap::from_iter(head.iter().map(|file| (&file.name, &file.text)));
    let same = base.iter().filter(|old| new_texts.get(&old.name) == Some(&&old.text));
    let same: BTreeSet<String> = same.map(|file| file.name.clone()).collect();
    let is_all_same = same.len() == base.len().max(head.len());
    if is_all_same || !base.iter().chain(&head).any(|file| hcl::is_override(&file.name)) {
        [&mut base, &mut head].into_iter().for_each(|files| files.retain(|file| !same.contains(&file.name)));
    }
    [base, head]
}

fn note_names(names: &mut BTreeMap<Str, Vec<EditId>>, edits: &mut Edits) -> Vec<EditId> {
    let found = edits.take_found();
    found.iter().for_each(|(name, edit)| names.entry(name.clone()).or_default().push(*edit));
    found.into_iter().map(|(_, edit)| edit).collect()
}

fn edits_in(names: &BTreeMap<Str, Vec<EditId>>, name: &str) -> Vec<EditId> {
    let below = names.range(Str::from(name)..).map_while(|(own, edits)| Some((own.strip_prefix(name)?, edits)));
    below.filter(|(rest, _)| rest.is_empty() || rest.starts_with('.')).flat_map(|(_, edits)| edits).copied().collect()
}

impl FilePatch {
    /// For a file of variables. A version that lacks the file has no text.
    pub fn variables(file: &Str, texts: [&str; 2], edits: &mut Edits) -> Result<FilePatch, (Side, Fault)> {
        FilePatch::new(file, texts, "var", edits, |section| section)
    }

    /// For the lock file. Each provider's version goes by the last part of its address.
    pub fn versions(file: &Str, texts: [&str; 2], edits: &mut Edits) -> Result<FilePatch, (Side, Fault)> {
        let version = |mut block: LabelledBlock| {
            Some((block.labels.first()?.rsplit('/').next()?.into(), block.section.arguments.remove("version")?))
        };
        FilePatch::new(file, texts, "provider", edits, |section| RawBody {
            arguments: section.blocks.into_iter().filter_map(version).collect(),
            blocks: Vec::new(),
        })
    }

    /// For one of Terragrunt's files.
    pub fn whole(file: &Str, texts: [&str; 2], edits: &mut Edits) -> Result<FilePatch, (Side, Fault)> {
        FilePatch::new(file, texts, "", edits, |section| section)
    }

    /// The same for some of its blocks.
    pub fn of_excerpts(file: &Str, [base, head]: [Excerpt; 2], edits: &mut Edits) -> FilePatch {
        if base.lines != head.lines {
            for (side, excerpt) in [(Side::Base, &base), (Side::Head, &head)] {
                edits.add_lines(file, side, excerpt.lines.iter().map(|(number, line)| (*number, &**line)));
            }
        }
        FilePatch::of_bodies([&base.body, &head.body], "", edits)
    }

    fn new(
        file: &Str,
        [base, head]: [&str; 2],
        prefix: &str,
        edits: &mut Edits,
        read: impl Fn(RawBody) -> RawBody,
    ) -> Result<FilePatch, (Side, Fault)> {
        let parse = |text: &str, side| {
            let section = if text.is_empty() { Ok(RawBody::default()) } else { hcl::parse_file(file, text) };
            section.map_err(|fault| (side, fault))
        };
        let (old, new) = if base == head {
            parse(head, Side::Head).map(|section| (section.clone(), section))?
        } else {
            edits.add_text(file, Side::Base, base);
            edits.add_text(file, Side::Head, head);
            (parse(base, Side::Base)?, parse(head, Side::Head)?)
        };
        Ok(FilePatch::of_bodies([&read(old), &read(new)], prefix, edits))
    }

    fn of_bodies([base, head]: [&RawBody; 2], prefix: &str, edits: &mut Edits) -> FilePatch {
        let (patch, mut names) = (edits.within(prefix, |edits| SectionPatch::new(base, head, edits)), BTreeMap::new());
        note_names(&mut names, edits);
        FilePatch { patch, names }
    }

    pub fn arguments(&self, undone: &UndoneEdits) -> BTreeMap<Str, Argument> {
        self.section(undone).arguments
    }

    pub fn section(&self, undone: &UndoneEdits) -> RawBody {
        self.patch.section(undone)
    }

    pub fn edits(&self) -> impl Iterator<Item = EditId> {
        self.names.values().flatten().copied()
    }

    pub fn edits_in(&self, name: &str) -> Vec<EditId> {
        edits_in(&self.names, name)
    }
}
