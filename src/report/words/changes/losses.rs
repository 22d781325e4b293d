//! What is destroyed or replaced. Each stands under the loss that it follows from, and stored data comes first.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashMap;

use super::culprits::{behind, of_any};
use super::names::{addresses, notes};
use super::room::Room;
use crate::base::providers::StoredData;
use crate::base::providers::unique_names::is_named_like_a_link;
use crate::base::text::counted;
use crate::base::value::ChangeId;
use crate::explain::causes::{Cause, CauseLink, LinkKind, Note, OwnCause};
use crate::input::plan::Action;
use crate::redact::Label;
use crate::redact::sentence::Sentence;
use crate::report::grouping::{MIN_GROUP, grouped};
use crate::report::limits::{MAX_LOSS_DEPTH, MAX_NAMED_LOSSES};
use crate::report::model::Report;
use crate::report::tree;
use crate::report::words::blocked::command;
use crate::report::words::causes::{edits, with_forcing};
use crate::report::words::explanation::Explanation;

pub struct LossForest<'a> {
    report: &'a Report,
    /// For each change, the nearest loss that it follows from.
    above: Vec<Option<ChangeId>>,
    /// The losses, and the updates that only follow, by the loss above them.
    below: HashMap<Option<ChangeId>, Vec<ChangeId>>,
}

/// What follows from one entry, while its lines are made.
#[derive(Default)]
struct Followers {
    lines: Vec<(usize, Sentence)>,
    attachments: Vec<ChangeId>,
    unlisted: Vec<ChangeId>,
    updated: Vec<ChangeId>,
    has_data: bool,
}

fn is_lost(action: &Action) -> bool {
    action.destroys() || action.replaces()
}

impl<'a> LossForest<'a> {
    pub fn new(report: &'a Report) -> Self {
        let mut forest = LossForest { report, above: vec![None; report.changes.len()], below: HashMap::default() };
        if report.summary.actions.losses() == 0 {
            return forest;
        }
        let mut children: HashMap<Option<ChangeId>, Vec<ChangeId>> = HashMap::default();
        for (at, parent) in tree::parents(&report.causes).into_iter().enumerate() {
            children.entry(parent).or_default().push(ChangeId(at));
        }
        let mut pending = children.remove(&None).unwrap_or_default();
        while let Some(id) = pending.pop() {
            let nearest = if is_lost(&report.change(id).action) { Some(id) } else { forest.above[id.0] };
            for child in children.remove(&Some(id)).unwrap_or_default() {
                forest.above[child.0] = nearest;
                pending.push(child);
            }
        }
        for (id, _) in report.causes.iter() {
            if forest.tells(id) {
                forest.below.entry(forest.above[id.0]).or_default().push(id);
            }
        }
        forest
    }

    /// Whether the change stands in this section.
    pub fn tells(&self, id: ChangeId) -> bool {
        let Some(cause) = self.report.causes.get(id) else { return false };
        let only_follows = cause.action == Action::Update && cause.edits.is_empty() && notes(cause).is_empty();
        is_lost(&cause.action) || only_follows && self.above[id.0].is_some() && !self.report.is_idle(id)
    }

    pub fn entries(&self, room: &Room) -> Vec<Explanation> {
        let roots = self.below.get(&None).map_or(&[][..], Vec::as_slice);
        let mut lines_left = room.followers;
        let mut entries: Vec<_> =
            self.alike(roots, false).iter().map(|it| self.entry(it, room, &mut lines_left)).collect();
        entries.sort_by_key(|(rank, _)| Reverse(*rank));
        let mut entries: Vec<Explanation> = entries.into_iter().map(|(_, entry)| entry).collect();
        if let Some(last) = entries.last_mut() {
            last.details.extend(self.forced_orders(room));
            self.advise_on_needless(last);
        }
        entries
    }

    /// Those of which the same is said. Below a loss, only instances of one resource share a line.
    fn alike(&self, ids: &[ChangeId], is_below: bool) -> Vec<Vec<ChangeId>> {
        let likeness = |id: &ChangeId| {
            let cause = self.report.causes.get(*id)?;
            let has_followers = self.below.contains_key(&Some(*id));
            let declaration = if is_below || has_followers { Some(&cause.declaration) } else { None };
            let said = (self.data(*id, 1), self.reason(cause, is_below, 1), self.remarks(*id, cause));
            Some((declaration, cause.action.replaces(), said))
        };
        let groups = grouped(&Vec::from_iter(ids.iter().map(likeness)));
        groups.into_iter().map(|group| group.into_iter().map(|at| ids[at]).collect()).collect()
    }

    /// With whether data is lost, whether more than attachments is, and how much follows.
    fn entry(&self, ids: &[ChangeId], room: &Room, lines_left: &mut usize) -> ((bool, bool, usize), Explanation) {
        let report = self.report;
        let Some(cause) = report.causes.get(ids[0]) else { return Default::default() };
        let followers = self.followers(ids, room, lines_left);
        let is_edited = cause.edits.iter().any(|edit| matches!(edit, OwnCause::Value { .. }));
        let named = if is_edited || self.holds_data(ids[0]) {
            MAX_NAMED_LOSSES.max(room.named)
        } else {
            room.named.saturating_mul(2)
        };
        let reason = self.reason(cause, false, ids.len());
        let colon = if reason.is_empty() { "" } else { ": " };
        let headline =
            instances(report, ids, named).words(verb(cause, ids.len())).then(self.data(ids[0], ids.len())).words(colon);
        let headline = headline.then(reason).then(behind(report, ids)).then(self.remarks(ids[0], cause));
        let mut entry = Explanation { is_failure: true, headline, below: followers.lines, ..Explanation::default() };
        let lists =
            [("Replaced or destroyed as a result: ", followers.unlisted), ("Updated as a result: ", followers.updated)];
        if !followers.attachments.is_empty() {
            let count = counted(followers.attachments.len(), "attachment");
            entry.below.push((
                0,
                Sentence::of(format!(
                    "{count} {} replaced too",
                    if followers.attachments.len() == 1 { "is" } else { "are" }
                )),
            ));
        }
        for (lead, ids) in lists.iter().filter(|(_, ids)| !ids.is_empty()) {
            entry.details.push(Sentence::of(*lead).then(addresses(report, ids, room.named)));
        }
        let is_attachment = is_named_like_a_link(&report.change(ids[0]).type_name);
        ((followers.has_data, !is_attachment, entry.below.len() + entry.details.len()), entry)
    }

    fn followers(&self, roots: &[ChangeId], room: &Room, lines_left: &mut usize) -> Followers {
        let report = self.report;
        let mut found = Followers::default();
        // Each group with the depth of its line, and whether the line above it is its parent's. The roots have none.
        let mut pending = vec![(roots.to_vec(), None, true)];
        while let Some((ids, depth, is_under_parent)) = pending.pop() {
            let Some(cause) = report.causes.get(ids[0]) else { continue };
            let all = ids.iter().filter_map(|id| self.below.get(&Some(*id))).flatten().copied();
            let (lost, updated): (Vec<_>, Vec<_>) = all.partition(|id| is_lost(&report.change(*id).action));
            found.updated.extend(updated);
            found.has_data |= self.holds_data(ids[0]);

            let remarks = self.remarks(ids[0], cause);
            let must_stand = self.holds_data(ids[0]) || !cause.edits.is_empty();
            let is_attachment = is_named_like_a_link(&report.change(ids[0]).type_name) && cause.action.replaces();
            let mut is_listed = depth.is_none();
            match depth {
                None => {}
                Some(_) if is_attachment && !must_stand && remarks.is_empty() && !room.is_all() => {
                    found.attachments.extend(&ids)
                }
                Some(_) if *lines_left == 0 && !must_stand => found.unlisted.extend(&ids),
                Some(depth) => {
                    (*lines_left, is_listed) = (lines_left.saturating_sub(1), true);
                    let name = instances(report, &ids, room.named).words(verb(cause, ids.len())).words(" too");
                    let name = name.then(self.data(ids[0], ids.len()));
                    let has_own_lines = !cause.edits.is_empty() && of_any(report, &ids) != of_any(report, roots);
                    let lines = if has_own_lines { behind(report, &ids) } else { Sentence::default() };
                    let reason = self.reason(cause, is_under_parent, ids.len());
                    found.lines.push((depth, name.words(": ").then(reason).then(lines).then(remarks)));
                }
            }
            let depth = depth.map_or(0, |depth| depth + usize::from(is_listed));
            let mut groups = self.alike(&lost, true);
            groups.sort_by_key(|group| !self.holds_data(group[0]));
            let is_under_parent = is_listed && depth <= MAX_LOSS_DEPTH;
            pending.extend(
                groups.into_iter().rev().map(|group| (group, Some(depth.min(MAX_LOSS_DEPTH)), is_under_parent)),
            );
        }
        found
    }

    fn holds_data(&self, id: ChangeId) -> bool {
        self.report.change(id).loses_data()
    }

    fn data(&self, id: ChangeId, count: usize) -> Sentence {
        lost_data(self.report.change(id).stored_data, count)
    }

    /// What forces the loss: the object's own edits, or else what it takes from another change.
    fn reason(&self, cause: &Cause, is_under_parent: bool, count: usize) -> Sentence {
        let own = with_forcing(cause, edits(cause));
        match cause.links.first() {
            Some(link) if own.is_empty() => self.link(link, is_under_parent, count),
            Some(link) if link.forces_replacement && !cause.edits.iter().any(OwnCause::forces_replacement) => {
                self.link(link, is_under_parent, count).words("; also ").then(own)
            }
            _ => own,
        }
    }

    fn link(&self, link: &CauseLink, is_under_parent: bool, count: usize) -> Sentence {
        let Some(&from) = link.from.iter().find(|id| self.report.causes.get(**id).is_some()) else {
            return link.summary.clone();
        };
        let source = match &self.report.change(from).action {
            action if is_lost(action) && is_under_parent => {
                let source = self.report.change(from);
                Sentence::of_code(format!("{}.{}", source.type_name, source.name))
            }
            Action::Read => {
                Sentence::of_code(&self.report.change(from).address).words(", which is read only during the apply")
            }
            _ => Sentence::of_code(&self.report.change(from).address),
        };
        let (its, probably) = (if count == 1 { "its " } else { "their " }, if link.certain { "" } else { " probably" });
        match link.kind {
            LinkKind::UnknownValue | LinkKind::ChangedValue if !link.attribute.is_empty() => {
                Sentence::of(its).code(&link.attribute).words(probably).words(" comes from ").then(source)
            }
            LinkKind::ReplaceTriggeredBy => {
                Sentence::of(its).code("replace_triggered_by").words(" names ").then(source)
            }
            _ => Sentence::of(format!("this{probably} follows from ")).then(source),
        }
    }

    fn remarks(&self, id: ChangeId, cause: &Cause) -> Sentence {
        let is_by_unknown = cause.notes.iter().any(|note| matches!(note, Note::ReplacedOnlyByUnknown { .. }));
        let doubt = match self.report.forecasts.needless.get(&id) {
            Some(true) => Sentence::of("; this is ").strong("needless").words(", since the value will stay the same"),
            Some(false) => {
                Sentence::of("; this ").strong("looks needless").words(", since the value is expected to stay the same")
            }
            None if is_by_unknown => {
                Sentence::of("; that value is unknown, so the replacement happens even if it turns out the same")
            }
            None => Sentence::default(),
        };
        doubt.then(notes(cause))
    }

    /// A line for each resource whose `create_before_destroy` spreads to others.
    fn forced_orders(&self, room: &Room) -> Vec<Sentence> {
        let mut forced: BTreeMap<&Label, Vec<ChangeId>> = BTreeMap::new();
        for (id, cause) in self.report.causes.iter() {
            for note in &cause.notes {
                if let Note::ForcedCreateBeforeDestroy { by, .. } = note {
                    forced.entry(by).or_default().push(id);
                }
            }
        }
        let line = |(by, ids): (&Label, Vec<ChangeId>)| {
            let text =
                Sentence::of("Created before the old one is destroyed, because of the ").code("create_before_destroy");
            text.words(" of ").code(by).words(": ").then(addresses(self.report, &ids, room.named))
        };
        forced.into_iter().take(room.named).map(line).collect()
    }

    /// Once the changes that it goes back to are applied, the value is known, and the next plan replaces nothing.
    fn advise_on_needless(&self, entry: &mut Explanation) {
        let mut first: Vec<ChangeId> = self
            .report
            .forecasts
            .needless
            .keys()
            .filter_map(|id| self.report.causes.get(*id))
            .flat_map(|it| it.roots.iter().copied())
            .collect();
        first.sort();
        first.dedup();
        // A target is applied with all that it waits for, which might be the replacement itself.
        let can_go_first = |id: &ChangeId| {
            self.report
                .causes
                .get(*id)
                .is_some_and(|it| it.links.is_empty() && matches!(it.action, Action::Update | Action::Create))
        };
        if (1..=MAX_NAMED_LOSSES).contains(&first.len()) && first.iter().all(can_go_first) {
            let targets: Vec<_> = first.iter().map(|id| self.report.change(*id).address.clone()).collect();
            entry.details.push(Sentence::of(
                "To avoid the replacements above that look needless, run this first and plan again:",
            ));
            entry.snippet = Some(command(self.report, &targets));
        }
    }
}

/// Three or more instances of one resource are counted, even where there is room to name them.
fn instances(report: &Report, ids: &[ChangeId], named: usize) -> Sentence {
    let is_crowded = named < usize::MAX && ids.len() >= MIN_GROUP;
    let mut declarations =
        ids.iter().filter_map(|id| report.causes.get(*id)).map(|cause| &cause.declaration).collect::<Vec<_>>();
    declarations.dedup();
    addresses(report, ids, if is_crowded && declarations.len() < ids.len() { named.min(ids.len() - 1) } else { named })
}

fn verb(cause: &Cause, count: usize) -> &'static str {
    match (count, cause.action.replaces()) {
        (1, true) => " is replaced",
        (_, true) => " are replaced",
        (1, false) => " is destroyed",
        (_, false) => " are destroyed",
    }
}

/// `, and its data is deleted`, of this many objects.
pub fn lost_data(stored_data: Option<StoredData>, count: usize) -> Sentence {
    let (its, it) = if count == 1 { ("its", "it") } else { ("their", "them") };
    let deleted = |what: String| Sentence::of(", and ").strong(format!("{what} is deleted"));
    match stored_data {
        Some(StoredData::Deleted) => deleted(format!("{its} data")),
        Some(StoredData::Snapshotted) => deleted(format!("{its} data")).words(" after a final snapshot"),
        Some(StoredData::Likely) => deleted(format!("any data in {it}")),
        Some(StoredData::Key) => {
            Sentence::of(", and ").strong(format!("what was encrypted with {it} becomes unreadable"))
        }
        Some(StoredData::BlocksDelete) => Sentence::of(format!(", which fails if there is data in {it}")),
        None => Sentence::default(),
    }
}
