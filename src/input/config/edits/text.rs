//! The edits between two texts, line by line: a template, a data file, a heredoc or a long expression.

use foldhash::HashMap;
use serde::de::IgnoredAny;
use similar::{Algorithm, DiffTag};

use super::align::{Hunk, align};
use super::entries::{self, DataFile, is_data_file};
use super::list::{EditId, Edits, Side, UndoneEdits, is_remark, squeezed};
use crate::base::address::Str;
use crate::base::value::Location;
use crate::base::value::digest::hash;
use crate::input::config::limits::MAX_COMPARED_LINES;

pub struct TextPatch {
    /// Stretches of the base and the head, with the edit between them if they differ.
    runs: Vec<(Option<EditId>, [String; 2])>,
    /// The base as it is. In `runs` a data file's has the indents of the head, and all that differs in those is one edit.
    base: String,
    indents: Option<EditId>,
    /// A comma then comes and goes with the next line, and is no edit.
    is_json: bool,
}

impl TextPatch {
    /// Each text comes with the place of its first line. If `has_brackets`, edits that only make sense together are one.
    pub fn new(base: (&str, &Location), head: (&str, &Location), has_brackets: bool, edits: &mut Edits) -> TextPatch {
        let [old, new] = [base.0, head.0].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
        let (mut runs, mut moved) = (Vec::new(), HashMap::default());
        let mut open: Option<(EditId, isize)> = None;
        // A template may have that ending too.
        let is_json = head.1.file.ends_with(".json") && serde_json::from_str::<IgnoredAny>(head.0).is_ok();
        let data = is_data_file(&head.1.file).then(|| [DataFile::new(&old), DataFile::new(&new)]);
        let hunks = match &data {
            _ if strays(&old, &new) > MAX_COMPARED_LINES => vec![((0..old.len(), 0..new.len()), 0)],
            Some([old, new]) => entries::hunks(old, new),
            None => hunks(&old, &new).into_iter().map(|hunk| (hunk, 0)).collect(),
        };
        let indented = hunks.iter().find(|((_, added), shift)| *shift != 0 && !added.is_empty());
        let indents = indented.map(|((_, added), _)| Location { line: head.1.line + added.start, ..head.1.clone() });
        for ((removed, added), shift) in hunks {
            let texts = [entries::shifted(&old[removed.clone()], shift), new[added.clone()].concat()];
            let [bare_old, bare_new] = texts.each_ref().map(|text| text.trim_end().trim_end_matches(','));
            if texts[0] == texts[1] || is_json && bare_old == bare_new && !bare_new.is_empty() {
                runs.push((None, texts));
                continue;
            }
            let (own, side, lines, range, start) = if added.is_empty() {
                (0, Side::Base, &old, removed, base.1)
            } else {
                (1, Side::Head, &new, added, head.1)
            };
            let first = range.clone().find(|at| !is_remark(&squeezed(lines[*at]))).unwrap_or(range.start);
            // An entry that is moved and edited stands at the line that is edited.
            let line = data.as_ref().and_then(|data| data[own].own_line(range, &data[1 - own])).unwrap_or(first);
            let location = Location { file: start.file.clone(), line: start.line + line };
            let [was, is] = texts.each_ref().map(|text| content(text));
            // Lines that are removed here and added there are one edit, which may change nothing. An entry goes by its
            // first line, since undoing only its removal would leave the file with two of it.
            let lines = was.clone() + &is;
            let name = (was.is_empty() != is.is_empty())
                .then(|| data.as_ref().map_or(hash(&lines), |data| data[own].names[first]));
            let partner: Option<(EditId, String)> = name.and_then(|name| moved.remove(&(name, 1 - own)));
            let id = open.map(|(id, _)| id).or(partner.as_ref().map(|(id, _)| *id));
            let id = id.unwrap_or_else(|| edits.add_line(location.clone(), side, was == is));
            let edit = &mut edits.all[id.0];
            match partner {
                Some((_, other)) if other == lines => edit.is_quiet = true,
                Some(_) if side == Side::Head => (edit.location, edit.side) = (location, side),
                Some(_) => {}
                None => moved.extend(name.map(|name| ((name, own), (id, lines)))),
            }
            let depth = open.map_or(0, |(_, depth)| depth) + depth(&is) - depth(&was);
            open = (has_brackets && depth != 0).then_some((id, depth));
            runs.push((Some(id), texts));
        }
        let indents = indents.map(|location| edits.add_line(location, Side::Head, true));
        TextPatch { runs, base: base.0.into(), indents, is_json }
    }

    pub fn text(&self, undone: &UndoneEdits) -> String {
        if self.edits().all(|edit| undone.has(edit)) {
            return self.base.clone();
        }
        let side = |edit: &Option<EditId>| usize::from(!edit.is_some_and(|edit| undone.has(edit)));
        let text: String = self.runs.iter().map(|(edit, texts)| &*texts[side(edit)]).collect();
        // Other indents make another text that decodes to the same, and so does an empty line.
        let end = if self.indents.is_some_and(|edit| undone.has(edit)) { "\n" } else { "" };
        (if self.is_json { entries::with_commas(&text) } else { text }) + end
    }

    pub fn edits(&self) -> impl Iterator<Item = EditId> {
        self.runs.iter().filter_map(|(edit, _)| *edit).chain(self.indents)
    }

    /// For two versions of a file.
    pub fn of_file(file: &Str, base: &str, head: &str, edits: &mut Edits) -> TextPatch {
        let start = Location { file: file.clone(), line: 1 };
        TextPatch::new((base, &start), (head, &start), file.ends_with(".json"), edits)
    }
}

/// Cuts both texts into matching stretches. Lines that are replaced one for one are a stretch each.
fn hunks(old: &[&str], new: &[&str]) -> Vec<Hunk> {
    let [old_keys, new_keys] = [old, new].map(|lines| lines.iter().map(|line| squeezed(line)).collect::<Vec<_>>());
    let mut hunks = Vec::new();
    for operation in similar::capture_diff_slices(Algorithm::Patience, &old_keys, &new_keys) {
        let (tag, removed, added) = operation.as_tag_tuple();
        if removed.len() == added.len() && (tag != DiffTag::Equal || old[removed.clone()] != new[added.clone()]) {
            hunks.extend(removed.zip(added).map(|(i, j)| (i..i + 1, j..j + 1)));
        } else if tag == DiffTag::Equal {
            hunks.push((removed, added));
        } else {
            split(old, new, (removed, added), &mut hunks);
        }
    }
    hunks
}

/// Keeps a line that sets the same key as before apart from what only happens to stand beside it.
fn split(old: &[&str], new: &[&str], (removed, added): Hunk, hunks: &mut Vec<Hunk>) {
    let key = |line: &&str| Vec::from_iter(line.split_once([':', '=']).map(|(key, _)| hash(key.trim_end())));
    let (mut i, mut j, mut is_open) = (removed.start, added.start, false);
    for pair in align(&old[removed], &new[added], hash, key) {
        let (next_i, next_j) = (i + usize::from(pair.0.is_some()), j + usize::from(pair.1.is_some()));
        let is_alone = pair.0.is_none() || pair.1.is_none();
        match hunks.last_mut() {
            Some((removed, added)) if is_alone && is_open => (removed.end, added.end) = (next_i, next_j),
            _ => hunks.push((i..next_i, j..next_j)),
        }
        (i, j, is_open) = (next_i, next_j, is_alone);
    }
}

/// How many lines of either text the other lacks.
fn strays(old: &[&str], new: &[&str]) -> usize {
    let mut surplus: HashMap<&str, isize> = HashMap::default();
    for (lines, step) in [(old, 1), (new, -1)] {
        lines.iter().for_each(|line| *surplus.entry(line.trim()).or_default() += step);
    }
    surplus.into_values().map(isize::unsigned_abs).sum()
}

fn content(text: &str) -> String {
    text.lines().map(squeezed).filter(|line| !is_remark(line)).collect::<String>().replace(',', "")
}

fn depth(text: &str) -> isize {
    text.matches(['(', '[', '{']).count() as isize - text.matches([')', ']', '}']).count() as isize
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
    use serde_json::{Value, json};

    use super::*;

    fn lines_of_edits(file: &str, base: &str, head: &str) -> Vec<(usize, Side)> {
        let mut edits = Edits::default();
        TextPatch::of_file(&file.into(), base, head, &mut edits);
        edits.all.iter().map(|edit| (edit.location.line, edit.side)).collect()
    }

    #[test]
    fn an_edit_stands_in_its_own_entry_among_others_that_look_alike() {
        let users = |users: &[(&str, &str)]| {
            String::from_iter(users.iter().map(|(name, team)| format!("- name: {name}\n  role: dev\n  team: {team}\n")))
        };
        let base = users(&[("a", "x"), ("b", "x"), ("c", "x"), ("d", "x")]);
        let head = users(&[("b", "x"), ("c", "x"), ("d", "y"), ("a", "z")]);
        assert_eq!(lines_of_edits("users.yaml", &base, &head), [(12, Side::Head), (9, Side::Head)]);

        let (base, head) = ("db:\n  zone: a\nold:\n  zone: q\n", "db:\n  zone: a\n  note: b\nnew:\n  zone: q\n");
        assert_eq!(lines_of_edits("services.yaml", base, head), [(3, Side::Head), (4, Side::Head)]);
        assert_eq!(lines_of_edits("list.json", "[\n  1\n]\n", "[\n  1,\n  2\n]\n"), [(3, Side::Head)]);
    }

    #[test]
    fn other_indents_are_one_quiet_edit_and_an_undone_line_takes_them() {
        let base = "users:\n- name: a\n  team: x\n- name: b\n  team: x\nend: 1\n";
        let head = "users:\n    - name: a\n      team: y\nend: 1\n";
        let mut edits = Edits::default();
        let patch = TextPatch::of_file(&"users.yaml".into(), base, head, &mut edits);
        let found = edits.all.iter().map(|edit| (edit.location.line, edit.side, edit.is_quiet));
        assert_eq!(Vec::from_iter(found), [(3, Side::Head, false), (4, Side::Base, false), (2, Side::Head, true)]);
        let undone = UndoneEdits { others: false, exceptions: [EditId(0), EditId(1)].into_iter().collect() };
        assert_eq!(patch.text(&undone), "users:\n    - name: a\n      team: x\n    - name: b\n      team: x\nend: 1\n");
        assert_eq!(patch.text(&UndoneEdits::all()), base);
    }

    #[test]
    fn json_parses_with_any_choice_of_its_edits_undone() {
        let document = (0..3u8).prop_map(Value::from).prop_recursive(3, 30, 4, |inner| {
            let list = prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from);
            list.boxed().prop_union(prop::collection::btree_map("[a-d]", inner, 0..4).prop_map(|it| json!(it)).boxed())
        });
        let config = Config { failure_persistence: None, ..Config::default() };
        let mut runner = TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
        let check = |(base, head, choice): (Value, Value, u64)| {
            let [base, head] = [base, head].map(|value| format!("{:#}\n", json!({ "all": value })));
            let patch = TextPatch::of_file(&"a.json".into(), &base, &head, &mut Edits::default());
            let exceptions = patch.edits().filter(|edit| choice >> (edit.0 % 64) & 1 == 1).collect();
            let mixed = patch.text(&UndoneEdits { others: false, exceptions });
            prop_assert!(serde_json::from_str::<Value>(&mixed).is_ok(), "{mixed}");
            prop_assert_eq!(patch.text(&UndoneEdits::all()), base);
            Ok(())
        };
        runner.run(&(document.clone(), document, any::<u64>()), check).unwrap();
    }
}
