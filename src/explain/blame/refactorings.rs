//! Finds the edited `moved`, `import` and `removed` blocks behind each change. They set no value, so no trial sees
//! them.
//!
//! A new `moved` block is behind the move that it asks for. Deleting one is behind the destroy and the create that
//! Terraform plans for lack of it.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use super::edited_source::EditedSource;
use super::focus::{Aspect, is_moved_or_imported};
use super::suspects::{Suspect, Suspects, as_suspects, edit_ids};
use crate::base::address::AddressParts;
use crate::base::value::ChangeId;
use crate::eval::trial::Subject;
use crate::input::config::Module;
use crate::input::config::edits::{EditId, RENAME, Side};
use crate::input::config::refactoring::{ANY_KEY, Refactoring, covers};
use crate::input::plan::{Action, Engine, Plan, ResourceChange};

#[derive(Default)]
pub struct RefactoringEdits {
    /// The edits that ask for each object to be moved, imported or forgotten.
    pub requesting: HashMap<ChangeId, Vec<EditId>>,
    /// The edits that take away a block by which the base would keep an object, and not create or destroy it.
    withdrawing: HashMap<ChangeId, Vec<EditId>>,
}

/// The blocks of one version, by the calls that lead to their module.
#[derive(Default)]
struct RefactoringBlocks<'a>(HashMap<AddressParts, ModuleRefactorings<'a>>);

#[derive(Default)]
struct ModuleRefactorings<'a> {
    /// Tells the module from the others.
    number: usize,
    /// By the address that each `moved` block moves from: the one that it moves to, and its edits.
    moves: HashMap<&'a [String], (&'a [String], &'a [EditId])>,
    /// The `import` and `removed` blocks that are edited, by the last name and the last key in their address.
    others: HashMap<[&'a str; 2], Vec<(&'a Refactoring, &'a [EditId])>>,
}

impl RefactoringEdits {
    /// `suspects` must have the edits of the values that go into `import` blocks, which trials do show.
    pub fn new(plan: &Plan, root: &Module, source: &EditedSource, suspects: &Suspects) -> RefactoringEdits {
        let (mut base, mut head) = (RefactoringBlocks::default(), RefactoringBlocks::default());
        base.add(root, AddressParts::new(), Side::Base, source);
        head.add(root, AddressParts::new(), Side::Head, source);
        let of_import =
            |id| suspects.get(&Subject::Change(id, Aspect::Import)).into_iter().flat_map(|all| edit_ids(all));
        let mut found = RefactoringEdits::default();
        // Where the base would move the objects that the head destroys, and the edits by which it no longer does.
        let mut destinations: HashMap<AddressParts, Vec<EditId>> = HashMap::default();
        for (id, change) in plan.changes().filter(|(_, it)| it.action != Action::NoOp || is_moved_or_imported(it)) {
            let (previous, mut requesting) = (change.previous_instance(), Vec::new());
            if let Some(previous) = &previous {
                let (_, moves) = head.follow_moves(previous.parts());
                requesting.extend(moves.into_iter().chain(source.edits_around(&change.instance, RENAME)));
            }
            if change.importing.is_some() {
                requesting.extend(head.importing(&change.instance.parts()).into_iter().chain(of_import(id)));
            }
            if change.action == Action::Forget {
                requesting.extend(head.forgetting(&change.instance.parts(), plan.engine));
            }
            if !requesting.is_empty() {
                found.requesting.insert(id, requesting);
            }
            if change.action.removes() {
                let (destination, mut edits) = base.follow_moves(previous.as_ref().unwrap_or(&change.instance).parts());
                destinations.insert(destination.clone(), edits.clone());
                if change.action == Action::Delete {
                    edits.extend(base.forgetting(&destination, plan.engine));
                }
                found.withdrawing.insert(id, edits);
            }
        }
        for (id, change) in plan.changes().filter(|(_, change)| change.action == Action::Create) {
            let address = change.instance.parts();
            let moves = destinations.remove(&address).unwrap_or_default();
            found
                .withdrawing
                .insert(id, moves.into_iter().chain(base.importing(&address)).chain(of_import(id)).collect());
        }
        found
    }

    /// The edits that bring about a change although its own block is as it was. A move is not among them, since it
    /// alters no value. An import is, since without it there would be no old value to differ from.
    pub fn behind(&self, id: ChangeId, change: &ResourceChange) -> Vec<Suspect> {
        let requesting =
            if change.action.removes() || change.importing.is_some() { self.requesting.get(&id) } else { None };
        as_suspects(requesting.into_iter().chain(self.withdrawing.get(&id)).flatten().copied())
    }
}

impl<'a> RefactoringBlocks<'a> {
    /// Adds the blocks that one side has in `module`, which `calls` lead to, and in all modules below it.
    fn add(&mut self, module: &'a Module, calls: AddressParts, side: Side, source: &'a EditedSource) {
        for (name, call) in &module.calls {
            self.add(&call.module, [&calls[..], &[format!(".module.{name}")]].concat(), side, source);
        }
        let edited = source.patch(module).map(|patch| &patch.refactorings);
        let is_unedited =
            |one: &&Refactoring| edited.is_none_or(|all| !all.contains_key(&(Side::Head, (*one).clone())));
        let unedited = module.refactorings.iter().filter(is_unedited).map(|one| (one, &[][..]));
        let of_side = edited.into_iter().flatten().filter(|((own, _), _)| *own == side);
        let mut blocks = ModuleRefactorings { number: self.0.len(), ..ModuleRefactorings::default() };
        for (block, edits) in unedited.chain(of_side.map(|((_, block), edits)| (block, &edits[..]))) {
            match block {
                Refactoring::Move { from, to } => _ = blocks.moves.insert(from, (to, edits)),
                Refactoring::Import(address) | Refactoring::Removal { from: address, .. }
                    if !edits.is_empty()
                        && let [.., name, key] = &address[..] =>
                {
                    blocks.others.entry([name, key]).or_default().push((block, edits))
                }
                _ => {}
            }
        }
        if !blocks.moves.is_empty() || !blocks.others.is_empty() {
            self.0.insert(calls, blocks);
        }
    }

    /// The blocks of each module around an address, the innermost first, with where the address enters that module.
    fn around(&self, address: &[String]) -> impl Iterator<Item = (usize, &ModuleRefactorings<'a>)> {
        // An address has two parts for each call: its name and its key.
        let calls = |start: usize| AddressParts::from_iter(address[..start].iter().step_by(2).cloned());
        let end = if self.0.is_empty() { 0 } else { address.len() };
        (0..end).step_by(2).rev().filter_map(move |start| Some((start, self.0.get(&calls(start))?)))
    }

    /// Where the `moved` blocks take an object, and the edits of the blocks on the way.
    fn follow_moves(&self, mut address: AddressParts) -> (AddressParts, Vec<EditId>) {
        // Each block is used once, since one that moves a module into itself would match for ever.
        let (mut used, mut edits) = (HashSet::default(), Vec::new());
        loop {
            let next = self.around(&address).find_map(|(start, blocks)| {
                (start + 1..=address.len()).rev().find_map(|end| {
                    let (from, block) = blocks.moves.get_key_value(&address[start..end])?;
                    used.insert((blocks.number, *from)).then_some((start..end, *block))
                })
            });
            let Some((from, (to, of_block))) = next else { return (address, edits) };
            address.splice(from, to.iter().cloned());
            edits.extend(of_block);
        }
    }

    fn importing(&self, address: &[String]) -> Vec<EditId> {
        self.edits_covering(address, |block| if let Refactoring::Import(to) = block { Some(to) } else { None })
    }

    /// Unless a `removed` block says which, Terraform destroys and OpenTofu forgets.
    fn forgetting(&self, address: &[String], engine: Engine) -> Vec<EditId> {
        self.edits_covering(address, |block| match block {
            Refactoring::Removal { from, destroy } if !destroy.unwrap_or(engine != Engine::OpenTofu) => Some(from),
            _ => None,
        })
    }

    /// The edits of each block whose `target` is the address, or a resource or module that holds it.
    fn edits_covering(
        &self,
        address: &[String],
        target: impl Fn(&Refactoring) -> Option<&AddressParts>,
    ) -> Vec<EditId> {
        let mut found = Vec::new();
        for (start, blocks) in self.around(address) {
            let ends = address[start..].as_chunks().0.iter().flat_map(|[name, key]| [[&**name, key], [name, ANY_KEY]]);
            let named = BTreeSet::from_iter(ends).into_iter().filter_map(|end| blocks.others.get(&end)).flatten();
            let covering = named.filter(|(it, _)| target(it).is_some_and(|it| covers(it, &address[start..])));
            found.extend(covering.flat_map(|(_, edits)| *edits));
        }
        found
    }
}
