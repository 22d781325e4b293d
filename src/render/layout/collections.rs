//! Lays out the members of blocks, objects, maps, lists and sets, and counts those that are folded.

use super::line::UNKNOWN;
use super::line::{NO_SYMBOL, Role, Shown};
use super::tally::HiddenCounts;
use super::values::Setting;
use super::writer::Layout;
use crate::base::address::is_identifier;
use crate::base::providers::conventions::{ALWAYS_SHOWN, LABELS, MEMBER_NAMES, NAME_LABEL};
use crate::render::escape;
use crate::report::diff::{
    self, CollectionDiff, CollectionKind, Diff, DiffAction, DiffNode, DiffSide, Fold, MemberDiff, MemberKey, Style,
};
use crate::report::words;

/// An edited member shows up to this many unchanged attributes, to tell it from the others.
const MAX_LANDMARKS: usize = 6;

/// A longer key of a label does not widen the others.
const MAX_LABEL_WIDTH: usize = 32;

/// No name is padded to more than this.
const MAX_WIDTH: usize = 256;
const SPACES: &str = match str::from_utf8(&[b' '; MAX_WIDTH]) {
    Ok(spaces) => spaces,
    Err(_) => "",
};

/// What names are padded to, in each form of the diff.
#[derive(Clone, Copy)]
pub(super) struct Width {
    folded: usize,
    full: usize,
}

impl Width {
    pub fn of(width: usize) -> Width {
        Width { folded: width, full: width }
    }
}

impl<'a> Layout<'a, '_> {
    pub(super) fn collection(&mut self, diff: &Diff<'a>, collection: &CollectionDiff<'a>, at: Setting) {
        crate::base::stack::grow_if_low!(self.collection(diff, collection, at));
        let is_block = (collection.kind, collection.style) == (CollectionKind::Object, Style::Block);
        let (open, close) = if matches!(collection.kind, CollectionKind::Object | CollectionKind::Map) {
            ("{", "}")
        } else {
            ("[", "]")
        };
        let closing = Setting { to_null: at.to_null && !is_block, ..at };
        self.plain(open);
        if collection.members.is_empty() {
            self.plain(close);
            return self.finish(diff, closing);
        }
        self.forces(diff);
        self.end();
        let counts = match (collection.kind, collection.style) {
            (CollectionKind::Object, Style::Block) => self.object(diff, at.deeper(at.to_null), at.among_others),
            (CollectionKind::Object, style) => {
                self.object(diff, at.deeper(style == Style::NestedAttribute), at.among_others)
            }
            (CollectionKind::Map, style) => {
                self.map(collection, at.deeper(style == Style::Value && diff.edit != DiffAction::Delete))
            }
            _ => self.sequence(collection, at.deeper(false)),
        };
        // A resource ends in a bare brace, as in Terraform's text, so that `sed` and the like find its end.
        if self.report.explained && at.depth > 0 {
            self.closing_counts = counts;
        } else {
            self.counts(counts, at.depth + 1);
        }
        self.begin_within(at.depth, diff);
        self.plain(close);
        self.null_suffix(diff, closing);
    }

    /// This and the two below return the counts that they have not written.
    fn object(&mut self, object: &Diff<'a>, at: Setting, among_others: bool) -> Vec<String> {
        let landmarks = if (among_others || object.moved.is_some()) && self.report.explained {
            landmarks(object)
        } else {
            Vec::new()
        };
        let is_attribute = |member: &&MemberDiff| !member.is_block || is_previewed(&member.diff);
        let attributes = || object.members().iter().filter(is_attribute);
        // What names one object is wrong for the others that it stands for.
        let stands_alone = self.group.as_ref().is_none_or(|group| group.others.is_empty());
        let explained = self.report.explained;
        let has_name =
            || attributes().any(|it| it.name() == "name" && it.diff.before.is_some_and(|old| !diff::is_default(old)));
        let is_unfolded = |MemberDiff { diff, .. }: &MemberDiff, name| {
            let is_telling =
                || !explained || diff.edit != DiffAction::Keep || !diff.after.is_some_and(diff::is_default);
            // A name tells which object it is, so its id need not.
            let is_needless = || explained && name == "id" && has_name();
            at.unfolded
                || stands_alone && ALWAYS_SHOWN.contains(&name) && is_telling() && !is_needless()
                || landmarks.contains(&name)
        };
        let is_flat = |member: &MemberDiff| explained && !at.unfolded && is_flat_labels(member);
        let is_shown = |member: &MemberDiff<'a>| {
            !explained
                || member.diff.fold.is_none()
                    && (member.diff.edit != DiffAction::Keep || is_unfolded(member, member.name()))
        };
        let needs_full = self.with_full || !explained;
        let mut width: Option<Width> = None;
        for member in attributes() {
            let Width { folded, full } =
                width.get_or_insert(Width { folded: 0, full: if needs_full { 0 } else { MAX_WIDTH } });
            let is_shown = is_shown(member);
            let own = if is_shown || needs_full { key_width(member.name(), false) } else { 0 };
            *full = own.max(*full);
            if is_shown {
                *folded = own.max(*folded).max(if is_flat(member) { widest_label(member) } else { 0 });
            }
        }
        let mut tally = HiddenCounts::default();
        for member in attributes() {
            let (name, diff, is_flat) = (member.name(), &member.diff, is_flat(member));
            // Most attributes of a new object are folded.
            if diff.fold.is_some() && !self.with_full {
                tally.admit(diff, false);
                continue;
            }
            let at = Setting { unfolded: is_unfolded(member, name), ..at };
            if is_flat {
                self.only(Shown::Folded, |layout| layout.labels(member, width, at, &mut tally));
            }
            let shown = if is_flat {
                Shown::Full
            } else {
                tally.admit(diff, at.unfolded || diff.forces && self.report.explained)
            };
            self.only(shown, |layout| layout.entry(diff, at, &|layout| layout.key(name, false, width), ""));
        }
        let blocks = || object.members().iter().filter(|member| !is_attribute(member));
        // A block that the provider sets is counted with the attributes that it sets.
        for member in blocks().filter(|member| is_provider_fold(&member.diff)) {
            tally.admit(&member.diff, false);
        }
        let mut counts = Vec::from_iter(std::mem::take(&mut tally).phrase("attribute"));
        if !explained {
            self.counts(std::mem::take(&mut counts), at.depth);
        }
        for member in blocks() {
            match is_provider_fold(&member.diff) {
                true => self
                    .only(Shown::Full, |layout| layout.blocks(member, object, false, at, &mut HiddenCounts::default())),
                false => self.blocks(member, object, width.is_some() && !explained, at, &mut tally),
            }
        }
        if tally.unchanged > 0 && !explained {
            self.only(Shown::Folded, Layout::blank);
        }
        counts.extend(tally.phrase("block"));
        counts
    }

    /// Each entry of a map of labels as an attribute of its own: `tags["Team"] = "web"`.
    fn labels(&mut self, map: &MemberDiff<'a>, width: Option<Width>, at: Setting, tally: &mut HiddenCounts) {
        tally.unchanged += usize::from(map.diff.members().is_empty());
        for label in map.diff.members() {
            let names_the_object = at.unfolded && label.name() == NAME_LABEL;
            if tally.admit(&label.diff, names_the_object) == Shown::Always {
                let lead = |layout: &mut Self| {
                    let start = layout.line.len();
                    layout.put(Role::Plain, map.name());
                    layout.plain("[");
                    layout.put_quoted(label.name());
                    layout.plain("]");
                    layout.equals_sign(start, width);
                };
                self.entry(&label.diff, at, &lead, "");
            }
        }
    }

    /// All the blocks of one type.
    fn blocks(
        &mut self,
        field: &MemberDiff<'a>,
        parent: &Diff,
        set_apart: bool,
        at: Setting,
        tally: &mut HiddenCounts,
    ) {
        let (name, diff) = (field.name(), &field.diff);
        let (is_unknown, known) = match &diff.node {
            DiffNode::Unknown(pending) => (true, pending.old.as_deref()),
            _ => (false, Some(diff)),
        };
        let blocks: Vec<(Option<MemberKey>, &Diff<'a>)> = match known.map(|known| (known, &known.node)) {
            Some((_, DiffNode::Collection(all))) if all.kind != CollectionKind::Object => {
                all.members.iter().map(|member| (Some(member.key), &member.diff)).collect()
            }
            _ => known.map(|single| (None, single)).into_iter().collect(),
        };
        let forms: Vec<Shown> = blocks.iter().map(|(_, block)| tally.admit(block, at.unfolded)).collect();
        if set_apart && (is_unknown || !blocks.is_empty()) {
            let is_visible = is_unknown || forms.contains(&Shown::Always);
            self.only(if is_visible { Shown::Always } else { Shown::Full }, Layout::blank);
        }
        if is_unknown {
            self.begin_edit(
                at.depth,
                if parent.edit == DiffAction::Create { DiffAction::Create } else { DiffAction::Update },
            );
            self.put_display(Role::Plain, format_args!("{name} {UNKNOWN}"));
            self.origins(diff.unknowns());
            self.outlook(diff);
            self.end();
            self.routes(diff.unknowns(), at.depth);
        }
        // The blocks of a marked set show nothing of their own, so the keys are named once for all.
        if self.report.explained
            && matches!(diff.node, DiffNode::Collection(_))
            && let Some(keys) = diff.changed_keys()
        {
            self.begin(at.depth, NO_SYMBOL, DiffAction::Keep);
            self.put_display(Role::Comment, format_args!("# ({name}: {})", words::changed_keys(&keys)));
            self.end();
        }
        let at = Setting { among_others: blocks.len() > 1, ..at };
        let is_list = matches!(&diff.node, DiffNode::Collection(all) if all.kind == CollectionKind::List)
            && self.report.explained;
        let field = match (diff.before, diff.after) {
            (Some(_), Some(all)) if is_list => diff::telling_field(all.items()),
            _ => None,
        };
        for (index, (&(key, block), shown)) in blocks.iter().zip(forms).enumerate() {
            // The blocks around it are folded, so it says where it stands.
            let next = || blocks[index..].iter().find(|(_, next)| next.before.and(next.after).is_some());
            if is_list
                && block.edit == DiffAction::Create
                && diff.before.is_some()
                && let Some((_, next)) = next()
            {
                self.inserted(key, field.and_then(|field| diff::entry(next.after?, field)), at.depth);
            }
            self.only(shown, |layout| layout.block(name, key, block, key.is_some() && block.after == diff.after, at));
        }
    }

    fn inserted(&mut self, key: Option<MemberKey>, next: DiffSide<'a>, depth: usize) {
        let Some(MemberKey::Index(index)) = key else { return };
        self.begin(depth, NO_SYMBOL, DiffAction::Keep);
        self.put_display(Role::Comment, format_args!("# (inserted at index {index}"));
        if let Some(next) = next.filter(|next| diff::as_text(next).is_some()) {
            self.put_display(Role::Comment, format_args!(", ahead of {}", words::brief(next)));
        }
        self.put(Role::Comment, ")");
        self.end();
    }

    fn block(&mut self, name: &str, key: Option<MemberKey>, block: &Diff<'a>, is_in_marked_set: bool, at: Setting) {
        let lead = |layout: &mut Self| {
            layout.put(Role::Plain, name);
            layout.plain(" ");
            if let Some(MemberKey::Name(label)) = key {
                layout.put_quoted(label);
                layout.plain(" ");
            }
        };
        let DiffNode::Sensitive(marking) = block.node else { return self.entry(block, at, &lead, "") };
        marking.into_iter().for_each(|marking| self.marking_warning(at.depth, marking, "block"));
        self.begin_edit(at.depth, block.edit);
        lead(self);
        self.plain("{");
        self.origins(block.unknowns());
        if !is_in_marked_set {
            self.changed_keys(block);
        }
        self.forces(block);
        self.end();
        for (role, text) in [
            (Role::Comment, "  # At least one attribute in this block is (or was) sensitive,"),
            (Role::Comment, "  # so its contents will not be displayed."),
            (Role::Plain, "}"),
        ] {
            self.begin(at.depth, NO_SYMBOL, DiffAction::Keep);
            self.put(role, text);
            self.end();
        }
    }

    fn map(&mut self, map: &CollectionDiff<'a>, at: Setting) -> Vec<String> {
        let widths = map.members.iter().map(|member| key_width(member.name(), true));
        let width = if map.style == Style::Value { widths.max().map(Width::of) } else { None };
        let mut tally = HiddenCounts::default();
        for member in &map.members {
            let (name, diff) = (member.name(), &member.diff);
            let is_object = matches!(&diff.node, DiffNode::Collection(inner) if inner.kind == CollectionKind::Object);
            self.only(tally.admit(diff, at.unfolded), |layout| {
                layout.entry(diff, at, &|layout| layout.key(name, true, width), if is_object { "," } else { "" });
            });
        }
        tally.phrase("element").into_iter().collect()
    }

    /// A list keeps one unchanged neighbour on each side of a change, and counts the rest in place.
    fn sequence(&mut self, sequence: &CollectionDiff<'a>, at: Setting) -> Vec<String> {
        let members = &sequence.members;
        let has_context = (sequence.kind, sequence.style) == (CollectionKind::List, Style::Value);
        let is_changed =
            |at: usize| members.get(at).is_some_and(|one| one.diff.edit != DiffAction::Keep && one.diff.fold.is_none());
        let mut tally = HiddenCounts::default();
        for (index, MemberDiff { diff, .. }) in members.iter().enumerate() {
            let is_neighbour = is_changed(index + 1) || index.checked_sub(1).is_some_and(is_changed);
            let is_brief = !self.report.explained || matches!(diff.node, DiffNode::Scalar);
            let is_context = has_context && is_neighbour && is_brief && diff.edit == DiffAction::Keep;
            let at = Setting { unfolded: at.unfolded || is_context, among_others: true, ..at };
            let shown = tally.admit(diff, at.unfolded);
            if has_context && shown == Shown::Always {
                self.counts(std::mem::take(&mut tally).phrase("element").into_iter().collect(), at.depth);
            }
            self.only(shown, |layout| layout.entry(diff, at, &|_| {}, ","));
        }
        tally.phrase("element").into_iter().collect()
    }

    /// Writes `name = `, padded to `width`.
    pub(super) fn key(&mut self, name: &str, always_quoted: bool, width: Option<Width>) {
        let start = self.line.len();
        if always_quoted || !is_identifier(name) {
            self.put_quoted(name)
        } else {
            self.line.push(Role::Plain, self.shown, |out| out.push_str(name))
        }
        self.equals_sign(start, width);
    }

    fn equals_sign(&mut self, start: usize, width: Option<Width>) {
        let Width { folded, full } = width.unwrap_or(Width::of(0));
        let written = self.line.chars_since(start);
        let shared = written.max(folded.min(full));
        let mut pad = |shown, count: usize| {
            self.only(shown, |layout| {
                layout.line.push(Role::Padding, layout.shown, |out| out.push_str(&SPACES[..count.min(MAX_WIDTH)]))
            });
        };
        if shared > written {
            pad(Shown::Always, shared - written);
        }
        for (shown, width) in [(Shown::Folded, folded), (Shown::Full, full)] {
            if width > shared {
                pad(shown, width - shared);
            }
        }
        self.plain(" = ");
    }

    fn counts(&mut self, phrases: Vec<String>, depth: usize) {
        if !phrases.is_empty() {
            self.count_line(depth, phrases.join(" "));
        }
    }
}

fn is_flat_labels(member: &MemberDiff) -> bool {
    let diff = &member.diff;
    let is_map = matches!(&diff.node, DiffNode::Collection(map) if map.kind == CollectionKind::Map);
    let has_news =
        || diff.edit == DiffAction::Keep || diff.members().iter().any(|label| label.diff.edit != DiffAction::Keep);
    is_map && diff.fold.is_none() && !diff.forces && LABELS.contains(&member.name()) && has_news()
}

/// The width of `tags["Team"]`, for the widest label in a map that counts.
fn widest_label(map: &MemberDiff) -> usize {
    let shown = map.diff.members().iter().filter(|label| label.diff.fold.is_none());
    let widths = shown.map(|label| map.name().len() + key_width(label.name(), true) + 2);
    widths.filter(|width| *width <= MAX_LABEL_WIDTH).max().unwrap_or(0)
}

/// Terraform measures keys in bytes. One huge key must not pad every other line to its length.
pub(super) fn key_width(name: &str, always_quoted: bool) -> usize {
    if !always_quoted && is_identifier(name) {
        return name.len().min(MAX_WIDTH);
    }
    (escape::quoted_length(name) + 2).min(MAX_WIDTH)
}

/// The unchanged attributes that say which rule or statement this is: its name, then short values.
fn landmarks<'a>(member: &Diff<'a>) -> Vec<&'a str> {
    let is_telling =
        |diff: &Diff| matches!(diff.node, DiffNode::Scalar) && diff.after.is_some_and(|value| !diff::is_default(value));
    let unchanged =
        member.members().iter().filter(|field| field.diff.edit == DiffAction::Keep && is_telling(&field.diff));
    let mut names: Vec<&str> = unchanged.map(MemberDiff::name).collect();
    names.sort_by_key(|name| !MEMBER_NAMES.contains(name));
    names.truncate(MAX_LANDMARKS);
    names
}

fn is_previewed(diff: &Diff) -> bool {
    matches!(&diff.node, DiffNode::Unknown(pending) if pending.preview.is_some())
}

fn is_provider_fold(diff: &Diff) -> bool {
    matches!(diff.fold, Some(Fold::Provider | Fold::LikelyProvider))
}
