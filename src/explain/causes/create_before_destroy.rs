//! Explains a `create_before_destroy` that a resource never asked for: Terraform forces it on
//! everything that a resource with that setting waits for.

use super::note::Note;
use super::search::CauseSearch;
use crate::input::config::graph::{Item, Node, module_prefix};
use crate::input::plan::{Action, ResourceChange};

impl CauseSearch<'_> {
    pub(super) fn forced_create_before_destroy(&self, change: &ResourceChange) -> Option<Note> {
        if change.action != Action::CreateThenDelete {
            return None;
        }
        let path = self.graph().forcing_path(&Node::of(&change.instance));
        let Node { module, item: Item::Resource(dependent) } = &path.last()?.from else { return None };

        // A reference to a whole module is the surprise, wherever on the path it stands.
        let written = || path.iter().rev().filter(|edge| edge.mention.is_some());
        let edge = written().find(|edge| edge.to.item == Item::Whole).or_else(|| written().next())?;
        let mention = edge.mention.as_ref()?;
        Some(Note::ForcedCreateBeforeDestroy {
            by: self.secrets.address(&format!("{}{dependent}", module_prefix(module)).into()),
            reference: self.path(&mention.reference),
            whole_module: edge.to.item == Item::Whole,
            location: self.secrets.location(mention.location),
        })
    }
}
