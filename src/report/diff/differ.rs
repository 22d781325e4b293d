//! Walks two values side by side. Secrets and unknowns are settled before any look at the kind.

use std::cmp::Ordering;

use super::values::{as_text, is_empty_string, is_multiline, is_sequence, present, zip_entries};
use super::{
    Brief, CollectionDiff, CollectionKind, Diff, DiffAction, DiffNode, DiffSide, LineDiff, Marking, MemberDiff,
    MemberKey, Shape, Style, UnknownDiff, pairing, spacing, text,
};
use crate::base::address::Step;
use crate::base::compare::{self, Verdict};
use crate::base::stack;
use crate::base::value::{Encoding, UnknownId};
use crate::redact::{Attribute, Path, Redacted, Sensitive, Text, Token};

pub struct Differ<'a> {
    pub dialect: Dialect,
    /// None gives Terraform's own diff; anything else the readable one, with previews.
    pub previews: Option<&'a dyn PreviewLookup>,
    pub holes: HoleFilling,
    /// An empty string differs from null, even where the provider may take them for one.
    pub exact_strings: bool,
}

/// What stands in the holes of a preview.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum HoleFilling {
    /// The names of their sources. Gates read these previews, since a forecast may miss.
    Named,
    /// What they are expected to be, where there is a forecast.
    Expected,
}

pub struct PreviewSides<'a> {
    pub new: &'a Redacted,
    /// The old value, if it must be respelled to be compared.
    pub old: Option<&'a Redacted>,
}

/// What differs between the programs that write plans.
#[derive(Clone, Copy, Debug, Default)]
pub struct Dialect {
    /// Terraform 1.8 or later, as against earlier versions and OpenTofu.
    pub modern: bool,
    /// Stands for a sensitive `""`, which counts as null wherever a plain one does.
    pub empty_secret: Option<Token>,
}

/// What is known of unknown values.
pub trait PreviewLookup {
    fn preview(&self, id: UnknownId, holes: HoleFilling) -> Option<PreviewSides<'_>>;

    /// The value that an attribute has before this plan.
    fn former(&self, attribute: &Attribute) -> Option<&Redacted>;

    /// The attribute that an unknown value comes from, if it is just one.
    fn source(&self, id: UnknownId) -> Option<&Attribute>;
}

/// Where the walk stands within a resource.
#[derive(Clone, Copy, Default)]
pub(super) struct DiffPosition<'a> {
    /// The replace paths that lead here, sorted, and how many of their steps that takes.
    paths: &'a [Path],
    depth: usize,
    /// A replace path ends above here.
    within_path: bool,
    /// `""` and null are different values to this provider.
    pub exact_strings: bool,
    pub in_preview: bool,
}

impl<'a> DiffPosition<'a> {
    #[inline]
    pub fn below(&self, step: impl FnOnce() -> Step) -> DiffPosition<'a> {
        if self.paths.is_empty() {
            return *self;
        }
        let step = step();
        let order = |path: &Path| path.get(self.depth).cmp(&Some(&step));
        let [start, end] =
            [Ordering::is_lt, Ordering::is_le].map(|is_before| self.paths.partition_point(|it| is_before(order(it))));
        DiffPosition { paths: &self.paths[start..end], depth: self.depth + 1, ..self.off_the_paths() }
    }

    /// For a member to which no replace path leads.
    pub fn off_the_paths(&self) -> DiffPosition<'a> {
        DiffPosition { paths: &[], within_path: self.within_path || self.forces(), ..*self }
    }

    /// For a part that must not say `# forces replacement` itself, since the value around it does.
    pub fn inside(&self) -> DiffPosition<'a> {
        DiffPosition { paths: &[], within_path: self.is_decisive(), ..*self }
    }

    pub fn forces(&self) -> bool {
        self.paths.first().is_some_and(|path| path.len() == self.depth)
    }

    /// Whether a replace path ends here or below.
    pub fn holds_forcing(&self) -> bool {
        !self.paths.is_empty()
    }

    pub fn is_decisive(&self) -> bool {
        self.within_path || self.holds_forcing()
    }
}

impl<'a> Differ<'a> {
    /// Diffs a resource or an output. A null side is one that does not exist. `paths` force its replacement, and are sorted.
    pub fn diff(&self, before: &'a Redacted, after: &'a Redacted, shape: &Shape, paths: &'a [Path]) -> Diff<'a> {
        let place = DiffPosition { paths, exact_strings: self.exact_strings, ..DiffPosition::default() };
        self.value(present(Some(before)), present(Some(after)), shape, &place)
    }

    pub(super) fn is_readable(&self) -> bool {
        self.previews.is_some()
    }

    pub(super) fn value(
        &self,
        before: DiffSide<'a>,
        after: DiffSide<'a>,
        shape: &Shape,
        place: &DiffPosition<'a>,
    ) -> Diff<'a> {
        let mut diff = match after {
            _ if is_concealed(before, after) => sensitive(before, after, shape, place),
            Some(Redacted::Unknown(id)) => Diff { after, ..self.unknown(Some(*id), before, shape, place) },
            // Terraform forgets to say that a value of no fixed type forces replacement.
            _ if shape.is_dynamic() && !self.is_readable() => return self.known(before, after, shape, &place.inside()),
            _ => self.known(before, after, shape, place),
        };
        diff.decisive = place.is_decisive();
        diff.forces = place.forces();
        if let DiffNode::Collection(collection) = &mut diff.node
            && diff.forces
            && collection.style != Style::Value
            && collection.kind != CollectionKind::Object
            && (collection.style, collection.kind) != (Style::NestedAttribute, CollectionKind::List)
        {
            collection.members.iter_mut().for_each(|member| member.diff.forces |= member.diff.edit != DiffAction::Keep);
            diff.forces = false;
        }
        diff
    }

    pub(super) fn unknown(
        &self,
        id: Option<UnknownId>,
        old: DiffSide<'a>,
        shape: &Shape,
        place: &DiffPosition<'a>,
    ) -> Diff<'a> {
        let inside = place.inside();
        let removal = present(old).map(|old| {
            Box::new(match shape {
                Shape::Object(Style::NestedAttribute, _) if !self.is_readable() => {
                    self.unknown_fields(old, shape, &inside)
                }
                _ => self.value(Some(old), None, shape, &inside),
            })
        });
        let preview = id.zip(self.previews).and_then(|(id, previews)| previews.preview(id, self.holes));
        let preview = preview.map(|preview| {
            let old = present(old).map(|old| preview.old.unwrap_or(old));
            Box::new(self.value(old, Some(preview.new), shape, &DiffPosition { in_preview: true, ..inside }))
        });
        let is_new = old.is_none() || shape.is_dynamic() && removal.is_none();
        let edit = if is_new { DiffAction::Create } else { DiffAction::Update };
        Diff::new(edit, old, None, DiffNode::Unknown(UnknownDiff { id, old: removal, preview }))
    }

    /// Terraform shows each field of an unknown nested attribute as unknown too.
    fn unknown_fields(&self, old: &'a Redacted, shape: &Shape, place: &DiffPosition<'a>) -> Diff<'a> {
        let members = zip_entries(Some(old), None).map(|(name, old, _)| {
            let old = present(old).filter(|old| !is_empty_string(old));
            let diff = self.unknown(None, old, shape.field(name), place);
            MemberDiff { key: MemberKey::Name(name), is_block: false, diff }
        });
        let fields = CollectionDiff { kind: CollectionKind::Object, style: shape.style(), members: members.collect() };
        Diff::new(DiffAction::Delete, Some(old), None, DiffNode::Collection(fields))
    }

    #[inline]
    fn known(&self, before: DiffSide<'a>, after: DiffSide<'a>, shape: &Shape, place: &DiffPosition<'a>) -> Diff<'a> {
        // Most values are of this kind, so it is tried first.
        let is_scalar = |side: DiffSide| match side {
            Some(Redacted::String(text)) => !is_multiline(text),
            other => matches!(other, None | Some(Redacted::Null | Redacted::Bool(_) | Redacted::Number(_))),
        };
        if is_scalar(before) && is_scalar(after) {
            return Diff::new(edit_of_wholes(before, after), before, after, DiffNode::Scalar);
        }
        self.structured(before, after, shape, place)
    }

    fn structured(
        &self,
        before: DiffSide<'a>,
        after: DiffSide<'a>,
        shape: &Shape,
        place: &DiffPosition<'a>,
    ) -> Diff<'a> {
        stack::grow_if_low!(self.structured(before, after, shape, place));
        // To a provider, a null collection is an absent one.
        let [old, new] = [before, after].map(|side| if shape.is_dynamic() { side } else { present(side) });
        let all = |test: fn(&Redacted) -> bool| old.or(new).is_some() && old.into_iter().chain(new).all(test);
        if all(|side| matches!(side, Redacted::Object(_) | Redacted::Block(_))) {
            self.keyed(old, new, shape, place)
        } else if all(is_sequence) || is_bare_member(old, new, shape) {
            self.sequence(old, new, shape, place)
        } else if all(|side| side.encoding() == Some(Encoding::Json))
            && let Some(diff) = self.json(old, new, place)
        {
            diff
        } else if let Some(encoding @ (Encoding::Base64 | Encoding::Gzip)) = new.or(old).and_then(Redacted::encoding)
            && old.into_iter().chain(new).all(|side| side.encoding() == Some(encoding))
            && self.decodes(old, new, place)
        {
            let [old_text, new_text] = [old, new].map(|side| side.and_then(Redacted::content));
            let text = self.value(old_text, new_text, &Shape::Dynamic, &place.inside());
            // The same text can be compressed in many ways.
            let edit = if encoding == Encoding::Gzip && old != new { DiffAction::between(old, new) } else { text.edit };
            Diff::new(edit, old, new, DiffNode::Encoded(encoding, Box::new(text)))
        } else if all(|side| as_text(side).is_some()) && old.into_iter().chain(new).any(spans_lines) {
            self.lines(old, new, place)
        } else {
            self.plain(before, after, shape, place)
        }
    }

    /// None if the two are better shown as they are written.
    fn json(&self, before: DiffSide<'a>, after: DiffSide<'a>, place: &DiffPosition<'a>) -> Option<Diff<'a>> {
        if !self.is_readable() && before.into_iter().chain(after).any(|side| as_text(side).is_some()) {
            return None;
        }
        let [old, new] = [before, after].map(|side| side.and_then(Redacted::content));
        let document = self.value(old, new, &Shape::Dynamic, &place.inside());
        let is_respelled = document.edit == DiffAction::Keep && before != after && !place.in_preview;
        let has_same_content = |(old, new): (&Redacted, &Redacted)| {
            old == new || compare::documents(&new.comparable(), &old.comparable()) == Verdict::Same
        };
        if is_respelled && self.is_readable() && !old.zip(new).is_some_and(has_same_content) {
            return None;
        }
        let edit = if is_respelled { DiffAction::Update } else { document.edit };
        let fold = document.fold;
        Some(Diff { fold, ..Diff::new(edit, before, after, DiffNode::Encoded(Encoding::Json, Box::new(document))) })
    }

    /// Some identifiers are base64 too, and are best known as they are written.
    fn decodes(&self, before: DiffSide<'a>, after: DiffSide<'a>, place: &DiffPosition<'a>) -> bool {
        let is_document = |text: &Redacted| spans_lines(text) || text.encoding() == Some(Encoding::Json);
        let has_document = before.into_iter().chain(after).filter_map(Redacted::content).any(is_document);
        let is_edited = before.is_some() && after.is_some() && before != after;
        self.is_readable() && (place.in_preview || has_document || is_edited)
    }

    fn lines(&self, before: DiffSide<'a>, after: DiffSide<'a>, place: &DiffPosition<'a>) -> Diff<'a> {
        let [old, new] = [before, after].map(|side| side.and_then(as_text));
        let lines = match old.zip(new).filter(|(old, new)| old != new) {
            Some((old, new)) if self.is_readable() => text::readable_lines(old, new),
            Some((old, new)) => text::terraform_lines(old, new, self.dialect.modern),
            None => new.or(old).map(text::whole_lines).unwrap_or_default(),
        };
        let edit = match (old, new) {
            (Some(_), Some(_)) if place.in_preview => DiffAction::of_parts(lines.iter().map(|line| line.edit)),
            _ if old == new => DiffAction::Keep,
            _ => DiffAction::between(before, after),
        };
        let is_edited = self.is_readable() && edit == DiffAction::Update;
        let brief = if is_edited {
            self.yaml(before, after, place).or_else(|| spacing::without_spacing(old?, new?))
        } else {
            None
        };
        Diff::new(edit, before, after, DiffNode::Lines(Box::new(LineDiff { lines, brief })))
    }

    /// Compares two texts as YAML. None if a first line such as `#cloud-config` differs, which says how to read the rest.
    fn yaml(&self, before: DiffSide<'a>, after: DiffSide<'a>, place: &DiffPosition<'a>) -> Option<Brief<'a>> {
        let read =
            |side: DiffSide<'a>| match side.filter(|side| side.encoding() == Some(Encoding::Yaml)).and_then(as_text)? {
                Text::Plain(text) => Some((side?.content()?, &**text)),
                Text::Parts(_) => None,
            };
        let ((old, old_text), (new, new_text)) = (read(before)?, read(after)?);
        let directives =
            |text: &'a str| text.lines().take_while(|line| line.starts_with('#') && !line.starts_with("# "));
        let comments = |text: &'a str| {
            text.lines().filter_map(|line| {
                Some(line.trim_start().strip_prefix('#').or(line.split_once(" #").map(|(_, rest)| rest))?.trim())
            })
        };
        directives(old_text).eq(directives(new_text)).then(|| Brief::Yaml {
            document: self.value(Some(old), Some(new), &Shape::Dynamic, &place.inside()),
            changes_comments: !comments(old_text).eq(comments(new_text)),
        })
    }

    /// Two values that are compared as wholes.
    fn plain(&self, before: DiffSide<'a>, after: DiffSide<'a>, shape: &Shape, place: &DiffPosition<'a>) -> Diff<'a> {
        let edit = edit_of_wholes(before, after);
        if before.is_none() || after.is_none() || before.into_iter().chain(after).all(fits_one_line) {
            return Diff::new(edit, before, after, DiffNode::Scalar);
        }
        let sides = [(before, None), (None, after)].map(|(old, new)| self.value(old, new, shape, &place.inside()));
        Diff::new(edit, before, after, DiffNode::Swap(Box::new(sides)))
    }
}

fn edit_of_wholes(before: DiffSide, after: DiffSide) -> DiffAction {
    if before == after { DiffAction::Keep } else { DiffAction::between(before, after) }
}

/// Whether neither side may be shown. If the old value is masked only as a copy of a secret, the new one may be shown.
fn is_concealed(before: DiffSide, after: DiffSide) -> bool {
    secret(after).is_some() || secret(before).is_some_and(|old| old.marked || after.is_none())
}

fn sensitive<'a>(before: DiffSide<'a>, after: DiffSide<'a>, shape: &Shape, place: &DiffPosition<'a>) -> Diff<'a> {
    let (old, new) = (secret(before), secret(after));
    let same_value = old.zip(new).is_some_and(|(old, new)| old.token == new.token);
    let [was_sensitive, now_sensitive] = [old, new].map(|side| side.is_some_and(|secret| secret.marked));
    let is_remarked = was_sensitive != now_sensitive && present(before).and(present(after)).is_some();
    let marking = (is_remarked && !place.in_preview).then_some(Marking { now_sensitive, same_value });
    let edit = if same_value && marking.is_none() { DiffAction::Keep } else { DiffAction::between(before, after) };
    let node = if shape.style() == Style::Block { secret_blocks(before, after, shape, marking) } else { None };
    Diff::new(edit, before, after, node.unwrap_or(DiffNode::Sensitive(marking)))
}

/// A marked sequence of blocks still shows how many blocks come and go.
fn secret_blocks<'a>(
    before: DiffSide<'a>,
    after: DiffSide<'a>,
    shape: &Shape,
    marking: Option<Marking>,
) -> Option<DiffNode<'a>> {
    let tokens = |side: DiffSide<'a>| side.map_or(Some(&[][..]), |_| secret(side)?.members.as_deref());
    let (old, new) = (tokens(before)?, tokens(after)?);
    let (kind, pairs) = match shape {
        Shape::Collection(CollectionKind::List, _) => {
            (CollectionKind::List, pairing::by_position(old.len(), new.len()))
        }
        _ => (CollectionKind::Set, pairing::as_set(&pairing::equal(old, new), new.len())),
    };
    let members = pairs.into_iter().map(|pair| {
        let (before, after) = (pair.old.and(before), pair.new.and(after));
        let same_value = pair.old.zip(pair.new).map(|(i, j)| old[i] == new[j]);
        let marking = marking.zip(same_value).map(|(marking, same_value)| Marking { same_value, ..marking });
        let is_kept = same_value == Some(true) && marking.is_none();
        let edit = if is_kept { DiffAction::Keep } else { DiffAction::between(before, after) };
        let diff = Diff::new(edit, before, after, DiffNode::Sensitive(marking));
        MemberDiff { key: pair.key(), is_block: false, diff }
    });
    Some(DiffNode::Collection(CollectionDiff { kind, style: Style::Block, members: members.collect() }))
}

fn secret<'a>(side: DiffSide<'a>) -> Option<&'a Sensitive> {
    match side? {
        Redacted::Sensitive(secret) => Some(secret),
        _ => None,
    }
}

/// Whether one side is a set and the other its only member, as policies write it.
fn is_bare_member(before: DiffSide, after: DiffSide, shape: &Shape) -> bool {
    let Some((old, new)) = present(before).zip(present(after)) else { return false };
    let is_set = shape.is_policy_set() || matches!(new, Redacted::Set(_));
    is_set && is_sequence(old) != is_sequence(new) && !matches!(new, Redacted::Hole(_))
}

fn spans_lines(value: &Redacted) -> bool {
    as_text(value).is_some_and(is_multiline)
}

fn fits_one_line(value: &Redacted) -> bool {
    use Redacted::{Bool, Hole, Null, Number, Sensitive};
    matches!(value, Null | Bool(_) | Number(_) | Hole(_) | Sensitive(_))
        || as_text(value).is_some_and(|text| !is_multiline(text))
}
