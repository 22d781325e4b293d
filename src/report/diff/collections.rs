//! Diffs objects, maps, lists and sets, member by member.

use super::differ::{DiffPosition, Differ};
use super::pairing::{self, Pair};
use super::values::{entry, is_blank, is_default, is_empty_string, members, present, zip_entries};
use super::{
    CollectionDiff, CollectionKind, Diff, DiffAction, DiffNode, DiffSide, Fold, MemberDiff, MemberKey, Move, Shape,
    Style,
};
use crate::base::address::Step;
use crate::base::providers::PolicyPart;
use crate::redact::Redacted;

impl<'a> Differ<'a> {
    pub(super) fn keyed(
        &self,
        before: DiffSide<'a>,
        after: DiffSide<'a>,
        shape: &Shape,
        place: &DiffPosition<'a>,
    ) -> Diff<'a> {
        let (kind, shape) = match shape {
            Shape::Collection(CollectionKind::Map, _) => (CollectionKind::Map, shape),
            Shape::Object(..) | Shape::Policy(_) => (CollectionKind::Object, shape),
            _ => (CollectionKind::Object, &Shape::Dynamic),
        };
        let mut place = *place;
        place.exact_strings = place.exact_strings || self.dialect.modern && shape.rules_out_legacy_sdk();
        let is_partial = matches!(after, Some(Redacted::Block(_)));
        let mut members = Vec::with_capacity(after.or(before).map_or(0, |side| side.entries().len()));
        for (name, old, new) in zip_entries(before, after) {
            if present(old).or(present(new)).is_none() && shape.hides_null_fields() {
                continue;
            }
            let below = place.below(|| Step::Key(name.into()));
            let has_key =
                |key: &str| old.into_iter().chain(new).flat_map(self::members).any(|one| entry(one, key).is_some());
            let is_policy = self.is_readable() && shape.is_dynamic() && PolicyPart::starts_at(name, has_key);
            let field = if is_policy { Shape::of_policy(Some(PolicyPart::Statements)) } else { shape.field(name) };
            let diff = match shape {
                _ if is_partial && present(new).is_none() => self.left_to_provider(old, field, &below),
                Shape::Object(style, _) => self.field(old, new, field, *style, &below),
                _ => Some(self.element(old, new, field, &below)),
            };
            let Some(mut diff) = diff else { continue };
            let is_declared = matches!(shape, Shape::Object(..)) && !place.in_preview;
            if self.is_readable() && (is_declared || before.and(after).is_some()) && !matches!(shape, Shape::Dynamic) {
                // Where keys are free, one that comes or goes is a change even if it is empty.
                let may_be_absent =
                    matches!(shape, Shape::Object(..) | Shape::Policy(PolicyPart::Statements | PolicyPart::Statement));
                fold_blank(&mut diff, may_be_absent, &below);
            }
            let is_block = kind == CollectionKind::Object && field.style() == Style::Block;
            members.push(MemberDiff { key: MemberKey::Name(name), is_block, diff });
        }
        let mut diff = whole(before, after, CollectionDiff { kind, style: shape.style(), members });
        if matches!(diff.edit, DiffAction::Create | DiffAction::Delete) {
            let edit = diff.edit;
            let write_only =
                diff.members_mut().iter_mut().filter(|member| matches!(member.diff.node, DiffNode::WriteOnly));
            write_only.for_each(|member| member.diff.edit = edit);
        }
        diff
    }

    /// A declared attribute or block. None if it is unset on both sides.
    fn field(
        &self,
        old: DiffSide<'a>,
        new: DiffSide<'a>,
        shape: &Shape,
        of: Style,
        place: &DiffPosition<'a>,
    ) -> Option<Diff<'a>> {
        let (old, new) = (present(old), present(new));
        if matches!(shape, Shape::WriteOnly) && old.or(new).is_none() {
            return (!place.in_preview).then(|| Diff::new(DiffAction::Keep, None, None, DiffNode::WriteOnly));
        }
        old.or(new)?;
        let empty_is_null = if self.dialect.modern { !place.exact_strings } else { of == Style::Block };
        let [before, after] = [old, new].map(|side| side.filter(|value| !empty_is_null || !self.is_empty_text(value)));
        if before.or(after).is_some() {
            return Some(self.value(before, after, shape, place));
        }
        if self.is_readable() && place.forces() {
            return Some(self.value(old, new, shape, place));
        }
        let is_secret = matches!(new.or(old), Some(Redacted::Sensitive(_)));
        let shown = if is_secret || self.is_readable() { new.or(old) } else { None };
        self.dialect.modern.then(|| Diff::new(DiffAction::Keep, shown, shown, DiffNode::Scalar))
    }

    /// A member of a map, list or set, or of an object of no fixed type.
    fn element(&self, old: DiffSide<'a>, new: DiffSide<'a>, shape: &Shape, place: &DiffPosition<'a>) -> Diff<'a> {
        let empty_is_null = self.dialect.modern && !place.exact_strings && !shape.is_dynamic() && !self.is_readable();
        let as_shown =
            |value: &'a Redacted| if empty_is_null && is_empty_string(value) { &Redacted::Null } else { value };
        self.value(old.map(as_shown), new.map(as_shown), shape, place)
    }

    /// An attribute that the preview of a block does not set.
    fn left_to_provider(&self, old: DiffSide<'a>, shape: &Shape, place: &DiffPosition<'a>) -> Option<Diff<'a>> {
        let old = old.filter(|old| !is_default(old))?;
        Some(self.unknown(None, Some(old), shape, place))
    }

    fn is_empty_text(&self, value: &Redacted) -> bool {
        match value {
            Redacted::Sensitive(secret) => Some(secret.token) == self.dialect.empty_secret,
            _ => is_empty_string(value),
        }
    }

    pub(super) fn sequence(
        &self,
        before: DiffSide<'a>,
        after: DiffSide<'a>,
        shape: &Shape,
        place: &DiffPosition<'a>,
    ) -> Diff<'a> {
        let (old, new) = (before.map_or(&[][..], members), after.map_or(&[][..], members));
        let is_keyed = matches!(shape, Shape::Object(..) | Shape::Collection(CollectionKind::Map, _));
        let shape = if is_keyed { &Shape::Dynamic } else { shape };
        // Within a list or set, Terraform takes `""` for null with any provider.
        let mut place = *place;
        place.exact_strings &= self.is_readable();
        let place = &place;
        let is_set = match shape {
            _ if matches!(after, Some(Redacted::Set(_))) => true,
            Shape::Policy(part) => part.is_set(),
            Shape::Collection(CollectionKind::Set, _) => true,
            // Terraform writes the members of a set in one order, so whatever is reordered is a list.
            Shape::Sequence(_) => place.in_preview || self.keeps_order(old, new),
            _ => false,
        };
        // Objects that may be a list after all are shown in their new order.
        let may_be_list =
            matches!(shape, Shape::Sequence(_)) && !place.in_preview && !matches!(after, Some(Redacted::Set(_)));
        let pairs = match (is_set, self.is_readable()) {
            _ if old.is_empty() || new.is_empty() || old == new => pairing::by_position(old.len(), new.len()),
            (true, true) if may_be_list && !new[0].entries().is_empty() => {
                pairing::in_order(&self.by_identity(old, new), new.len(), |_, _| false)
            }
            (true, true) => pairing::as_set(&self.by_identity(old, new), new.len()),
            (true, false) => {
                pairing::as_set(&pairing::equal(&self.fingerprints(old), &self.fingerprints(new)), new.len())
            }
            (false, true) => self.as_readable_list(old, new),
            (false, false) if shape.style() != Style::Value => pairing::by_position(old.len(), new.len()),
            (false, false) => self.as_terraform_list(old, new, shape),
        };
        let has_moves = pairs.iter().any(|pair| pair.is_moved);
        let members = pairs.into_iter().map(|pair| {
            let diff = self.member(pair, has_moves, [old, new], shape, place);
            MemberDiff { key: pair.key(), is_block: false, diff }
        });
        let kind = if is_set { CollectionKind::Set } else { CollectionKind::List };
        whole(before, after, CollectionDiff { kind, style: shape.style(), members: members.collect() })
    }

    fn member(
        &self,
        pair: Pair,
        has_moves: bool,
        [old, new]: [&'a [Redacted]; 2],
        shape: &Shape,
        place: &DiffPosition<'a>,
    ) -> Diff<'a> {
        let (before, after) = (pair.old.map(|i| &old[i]), pair.new.map(|j| &new[j]));
        let below = place.below(|| Step::Index(pair.old.or(pair.new).unwrap_or_default()));
        if let Pair { old: Some(from), new: Some(to), is_moved: true } = pair {
            // Terraform compares by position, so its paths say nothing of what is inside a member that moves.
            let diff = self.element(before, after, shape.member(), &place.off_the_paths());
            let forces = below.holds_forcing() || place.below(|| Step::Index(to)).holds_forcing();
            let moved = Some(Move { from, to, is_all: diff.edit == DiffAction::Keep });
            let decisive = diff.decisive || forces;
            return Diff { edit: DiffAction::Update, fold: None, decisive, forces, moved, ..diff };
        }
        let mut diff = self.element(before, after, shape.member(), &below);
        if self.is_readable() && !shape.is_dynamic() {
            fold_blank(&mut diff, false, &below);
        }
        if self.is_readable() && pair.old != pair.new && below.holds_forcing() && has_moves {
            unforce_unchanged(&mut diff);
        }
        diff
    }

    fn as_terraform_list(&self, old: &[Redacted], new: &[Redacted], shape: &Shape) -> Vec<Pair> {
        let is_object = |value: &Redacted| match shape.member() {
            Shape::Object(..) => true,
            member => member.is_dynamic() && matches!(value, Redacted::Object(_)),
        };
        let faces = |i: usize, j: usize| is_object(&old[i]) && is_object(&new[j]);
        pairing::as_terraform_list(&self.fingerprints(old), &self.fingerprints(new), self.dialect.modern, faces)
    }

    fn keeps_order(&self, old: &[Redacted], new: &[Redacted]) -> bool {
        old.len() < 2
            || pairing::equal(&self.fingerprints(old), &self.fingerprints(new)).into_iter().flatten().is_sorted()
    }
}

fn whole<'a>(before: DiffSide<'a>, after: DiffSide<'a>, collection: CollectionDiff<'a>) -> Diff<'a> {
    if before.and(after).is_none() {
        return Diff::new(DiffAction::between(before, after), before, after, DiffNode::Collection(collection));
    }
    let diffs = || collection.members.iter().map(|member| &member.diff);
    let edit = DiffAction::of_parts(diffs().map(|diff| diff.edit));
    let only_blanks =
        edit != DiffAction::Keep && diffs().all(|diff| diff.edit == DiffAction::Keep || diff.fold == Some(Fold::Blank));
    let fold = only_blanks.then_some(Fold::Blank);
    Diff { fold, ..Diff::new(edit, before, after, DiffNode::Collection(collection)) }
}

/// Providers swap null and empty values freely, which is no change of content.
fn fold_blank(diff: &mut Diff, may_be_absent: bool, place: &DiffPosition) {
    let is_nothing = |side: DiffSide| match side {
        Some(value) if !may_be_absent => matches!(value, Redacted::Null) || is_empty_string(value),
        _ => may_be_absent && side.is_none_or(is_blank),
    };
    let is_swap = diff.edit != DiffAction::Keep && is_nothing(diff.before) && is_nothing(diff.after);
    if !is_swap || matches!(diff.node, DiffNode::Unknown(_)) {
        return;
    }
    if place.in_preview {
        diff.edit = DiffAction::Keep;
    } else if !place.is_decisive() {
        diff.fold = Some(Fold::Blank);
    }
}

/// A member that only makes room for one that moves is not what forces the replacement.
fn unforce_unchanged(diff: &mut Diff) {
    diff.forces &= diff.edit != DiffAction::Keep;
    diff.members_mut().iter_mut().for_each(|member| unforce_unchanged(&mut member.diff));
}
