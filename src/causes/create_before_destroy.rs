//! Explains a `create_before_destroy` that a resource never asked for: Terraform forces it on
//! everything that a resource with that setting waits for.

use super::{Note, NoteKind, Search};
use crate::config::graph::{Item, Node, module_prefix};
use crate::plan::{Action, ResourceChange};
use crate::wording::Sentence;

impl Search<'_> {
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
        let (through, remedy) = match edge.to.item {
            Item::Whole => (
                ", through the reference to the whole of ",
                "Refer to the module's outputs by name, so that it spreads only to what they use.",
            ),
            _ => (", through the reference to ", "Check that the old and the new object can exist side by side."),
        };
        let text = Sentence::of_code("create_before_destroy")
            .words(" is forced on it by ")
            .code(format!("{}{dependent}", module_prefix(module)))
            .words(through)
            .code(self.path(&mention.reference))
            .at(mention.location);
        Some(Note { kind: NoteKind::ForcedCreateBeforeDestroy, text, remedy: Some(Sentence::of(remedy)) })
    }
}
