//! Finds the edited `moved`, `import` and `removed` blocks behind each change. They set no value, so no trial sees them.

use foldhash::{HashMap, HashSet};

use super::source::EditedSource;
use super::suspects::{Suspect, named};
use crate::base::address::AddressParts;
use crate::base::value::ChangeId;
use crate::input::config::Module;
use crate::input::config::edits::{EditId, RENAME, Side};
use crate::input::config::refactoring::{Refactoring, covers};
use crate::input::plan::{Action, Engine, Plan, ResourceChange};

#[derive(Default)]
pub struct Refactored {
    /// The edits that move, import or forget each object.
    pub asked: HashMap<ChangeId, Vec<EditId>>,
    /// The edits that take away a block by which the base would keep an object, and not create or destroy it.
    lost: HashMap<ChangeId, Vec<EditId>>,
}

/// The blocks of one version, by the calls that lead to their module.
struct RefactoringBlocks<'a>(HashMap<AddressParts, InModule<'a>>);

#[derive(Default)]
struct InModule<'a> {
    /// By the address that they move from, with the one that they move to.
    moves: HashMap<&'a [String], (&'a [String], &'a [EditId])>,
    /// Only those that are edited.
    others: Vec<(&'a Refactoring, &'a [EditId])>,
}

pub fn find(plan: &Plan, root: &Module, source: &EditedSource) -> Refactored {
    let [base, head] = [Side::Base, Side::Head].map(|side| {
        let mut blocks = RefactoringBlocks(HashMap::default());
        blocks.add(root, AddressParts::new(), side, source);
        blocks
    });
    let mut found = Refactored::default();
    // Where the base would move the objects that the head destroys, and by which edits it no longer does.
    let mut destinations: HashMap<AddressParts, Vec<EditId>> = HashMap::default();
    for (id, change) in plan.changes().filter(|(_, change)| change.action != Action::NoOp || is_refactored(change)) {
        let previous = change.previous_instance();
        let mut asked = Vec::new();
        if let Some(previous) = &previous {
            asked.extend(head.follow(previous.parts()).1);
            asked.extend(source.edits_around(&change.instance, RENAME));
        }
        if change.importing.is_some() {
            asked.extend(head.imports(&change.instance.parts()));
        }
        if change.action == Action::Forget {
            asked.extend(head.forgets(&change.instance.parts(), plan.engine));
        }
        found.asked.extend((!asked.is_empty()).then_some((id, asked)));
        if change.action.removes() {
            let (destination, mut lost) = base.follow(previous.as_ref().unwrap_or(&change.instance).parts());
            destinations.insert(destination.clone(), lost.clone());
            lost.extend(
                base.forgets(&destination, plan.engine).into_iter().filter(|_| change.action == Action::Delete),
            );
            found.lost.insert(id, lost);
        }
    }
    for (id, change) in plan.changes().filter(|(_, change)| change.action == Action::Create) {
        let address = change.instance.parts();
        found
            .lost
            .insert(id, destinations.remove(&address).into_iter().flatten().chain(base.imports(&address)).collect());
    }
    found
}

pub fn is_refactored(change: &ResourceChange) -> bool {
    change.importing.is_some() || change.previous_address.as_ref().is_some_and(|old| *old != change.address)
}

impl Refactored {
    /// Adds the edits of values that decide whether an `import` block covers an object, or with which id.
    pub fn add_imports(&mut self, id: ChangeId, change: &ResourceChange, edits: impl Iterator<Item = EditId>) {
        let lists = if change.importing.is_some() { &mut self.asked } else { &mut self.lost };
        edits.for_each(|edit| lists.entry(id).or_default().push(edit));
    }

    /// The edits that bring about a change although its own block is as it was. A move alters no value, but
    /// without an import there would be no old value to differ from.
    pub fn behind(&self, id: ChangeId, change: &ResourceChange) -> Vec<Suspect> {
        let asked = self.asked.get(&id).filter(|_| change.action.removes() || change.importing.is_some());
        named(asked.into_iter().chain(self.lost.get(&id)).flatten().copied())
    }
}

impl<'a> RefactoringBlocks<'a> {
    fn add(&mut self, module: &'a Module, calls: AddressParts, side: Side, source: &'a EditedSource) {
        let edited = source.patch(module).map(|patch| &patch.refactorings);
        let is_unedited =
            |one: &&Refactoring| edited.is_none_or(|all| !all.contains_key(&(Side::Head, (*one).clone())));
        let unedited = module.refactorings.iter().filter(is_unedited).map(|one| (one, &[][..]));
        let own = edited.into_iter().flatten().filter(|((own, _), _)| *own == side);
        let mut blocks = InModule::default();
        for (block, edits) in unedited.chain(own.map(|((_, block), edits)| (block, &edits[..]))) {
            match block {
                Refactoring::Move { from, to } => drop(blocks.moves.insert(from, (to, edits))),
                _ => blocks.others.extend((!edits.is_empty()).then_some((block, edits))),
            }
        }
        for (name, call) in &module.calls {
            self.add(&call.module, [&calls[..], &[format!(".module.{name}")]].concat(), side, source);
        }
        self.0.extend((!blocks.moves.is_empty() || !blocks.others.is_empty()).then_some((calls, blocks)));
    }

    /// The blocks of each module around an address, the innermost first, with where the address enters that module.
    fn around(&self, address: &[String]) -> impl Iterator<Item = (usize, &InModule<'a>)> {
        let starts = (0..address.len()).step_by(2).rev().filter(|_| !self.0.is_empty());
        starts.filter_map(|start| {
            Some((start, self.0.get(&AddressParts::from_iter(address[..start].iter().step_by(2).cloned()))?))
        })
    }

    /// Where the `moved` blocks take an object, and the edits of those on the way.
    fn follow(&self, mut address: AddressParts) -> (AddressParts, Vec<EditId>) {
        // A block that moves a module into itself would match again.
        let (mut used, mut edits) = (HashSet::default(), Vec::new());
        loop {
            let next = self.around(&address).find_map(|(start, blocks)| {
                let mut moves = (start + 1..=address.len())
                    .rev()
                    .filter_map(|end| Some((end, blocks.moves.get(&address[start..end])?)));
                moves.find(|(_, (to, _))| used.insert(to.as_ptr())).map(|(end, block)| (start..end, *block))
            });
            let Some((from, (to, own))) = next else { return (address, edits) };
            address.splice(from, to.iter().cloned());
            edits.extend(own);
        }
    }

    fn imports(&self, address: &[String]) -> Vec<EditId> {
        self.edits(address, |block| if let Refactoring::Import(to) = block { Some(to) } else { None })
    }

    /// Unless a `removed` block says which, Terraform destroys and OpenTofu forgets.
    fn forgets(&self, address: &[String], engine: Engine) -> Vec<EditId> {
        self.edits(address, |block| match block {
            Refactoring::Removal { from, destroy } if !destroy.unwrap_or(engine != Engine::OpenTofu) => Some(from),
            _ => None,
        })
    }

    fn edits(
        &self,
        address: &[String],
        address_of: impl Fn(&Refactoring) -> Option<&AddressParts> + Copy,
    ) -> Vec<EditId> {
        let covering = self.around(address).flat_map(|(start, blocks)| {
            blocks
                .others
                .iter()
                .filter(move |(block, _)| address_of(block).is_some_and(|it| covers(it, &address[start..])))
        });
        covering.flat_map(|(_, edits)| *edits).copied().collect()
    }
}
