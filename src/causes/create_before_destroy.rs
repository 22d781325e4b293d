//! Explains a `create_before_destroy` that a resource never asked for: Terraform forces it on
//! everything that a resource with that setting waits for.

use super::graph::{Item, Node};
use super::{Analysis, Note, NoteKind};
use crate::plan::{Action, ResourceChange};
use crate::wording::Sentence;

impl Analysis<'_> {
    pub(super) fn forced_create_before_destroy(&self, change: &ResourceChange) -> Option<Note> {
        if change.action != Action::CreateThenDelete {
            return None;
        }
        let node = Node::of(&change.instance);
        let path: Vec<_> = self.graph().forcing_path(&node).collect();
        let (Node { module, item: Item::Resource(dependent) }, _) = path.last()? else { return None };
        let prefix: String = module.iter().map(|call| format!("module.{call}.")).collect();

        // A reference to a whole module is the surprise, wherever on the path it stands.
        let written =
            || path.iter().rev().filter_map(|(_, edge)| Some((edge.written.as_ref()?, edge.to.item == Item::Whole)));
        let ((reference, location), is_whole) =
            written().find(|(_, is_whole)| *is_whole).or_else(|| written().next())?;
        let text = Sentence::of_code("create_before_destroy")
            .words(" is forced on it by ")
            .code(format!("{prefix}{dependent}"));
        let text = text.words(if is_whole {
            ", through the reference to the whole of "
        } else {
            ", through the reference to "
        });
        Some(Note {
            kind: NoteKind::ForcedCreateBeforeDestroy,
            text: text.code(self.secrets.path(&reference.as_slice().into())).at(*location),
            remedy: Some(Sentence::of(match is_whole {
                true => "Refer to the module's outputs by name, so that it spreads only to what they use.",
                false => "Check that the old and the new object can exist side by side.",
            })),
        })
    }
}
