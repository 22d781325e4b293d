//! Finds the edits of the files that a provider or a program reads by itself.
//!
//! With `source_dir = "lambda"` in an `archive_file`, no expression reads `lambda/main.py`, yet an edit of it changes
//! the archive. `providers` knows such arguments for a few types. For any other type we go by the name of the argument.

use std::collections::BTreeSet;

use super::file_versions::{EditedFiles, is_source_code};
use super::model::NotTraced;
use super::suspects::{Suspect, as_suspects};
use crate::base::address::Str;
use crate::base::providers::conventions::is_named_like_a_path;
use crate::base::value::Value;
use crate::explain::causes::named_files::{NamedFiles, extension, words};
use crate::input::config::edits::EditId;
use crate::input::config::join_dir;

/// The edits of the named files, less the excluded ones. None if there are too many files to compare.
pub fn edits(named: &NamedFiles, versions: &EditedFiles) -> Option<Vec<EditId>> {
    let mut all = Vec::new();
    for path in &named.paths {
        let patterns = named.excluded.iter().map(|one| format!("{{{0},{0}/**}}", one.trim_end_matches('/')));
        let excluded: Vec<_> = patterns.filter_map(|pattern| versions.edits_below(path, &pattern)).collect();
        let edits = versions.edits_below(path, "**")?;
        all.extend(edits.iter().filter(|edit| !excluded.iter().any(|own| own.contains(edit))));
    }
    // An archive holds all of a folder, but a program that is given one hardly reads the configuration in it.
    Some(if named.runs_program { without_source_code(all, versions) } else { all })
}

/// The further edits that may alter the result: that of a file's executable bit, and for a script those of the files
/// that it names and of scripts beside it. The first `known_edits` edits have another use, so they are no such scripts.
pub fn unseen_edits(named: &NamedFiles, versions: &EditedFiles, known_edits: usize) -> Vec<EditId> {
    let mut all = Vec::new();
    for path in &named.paths {
        if named.runs_program {
            let Some(script) = versions.head.read(path, ".") else { continue };
            let folder = join_dir(path, "..");
            let beside = extension(path).and_then(|it| versions.edits_below(&folder, &format!("{{,*/}}*.{it}")));
            all.extend(beside.iter().flat_map(|edits| edits.iter()).filter(|edit| edit.0 >= known_edits));
            all.extend(edits_named_in(str::from_utf8(&script.bytes).unwrap_or_default(), &folder, versions));
        } else if let Some(head) = versions.head.executables(path)
            && let Some(base) = versions.base.executables(path)
        {
            let [base, head] = [base, head].map(BTreeSet::from_iter);
            let is_in_both = |file: &&Str| versions.base.read(file, ".").and(versions.head.read(file, ".")).is_some();
            all.extend(
                base.symmetric_difference(&head).filter(is_in_both).map(|file| versions.edit_without_lines(file)),
            );
        }
    }
    all
}

/// The edits of the files that a script names, from its own folder or from the root module.
fn edits_named_in(script: &str, folder: &str, versions: &EditedFiles) -> Vec<EditId> {
    // In `$dir/VERSION`, the variable most likely holds one of those two.
    let names =
        words(script).map(|word| word.split_once('/').filter(|(first, _)| first.contains('$')).map_or(word, |it| it.1));
    let names: BTreeSet<&str> = names.map(|name| name.trim_start_matches('/')).collect();
    let paths = names.into_iter().flat_map(|name| [join_dir(folder, name), join_dir(name, "")]);
    let files: BTreeSet<Str> = paths.filter(|path| versions.head.read(path, ".").is_some()).collect();
    let edits = files.iter().filter_map(|file| versions.edits_below(file, "**"));
    without_source_code(edits.flat_map(|edits| edits.to_vec()).collect(), versions)
}

/// For any type: the edits at each argument that is called like a path, such as `source` or `build.context`.
pub fn suspects_at_paths(arguments: &Value, versions: &EditedFiles) -> Vec<Suspect> {
    let (mut paths, mut suspects) = (Vec::new(), Vec::new());
    add_paths(arguments, false, &mut paths);
    for path in paths {
        let (folder, pattern) = match path.find(['*', '?', '{']) {
            Some(wildcard) => path.split_at(path[..wildcard].rfind('/').map_or(0, |slash| slash + 1)),
            None => (path, "**"),
        };
        match versions.edits_below(folder, pattern) {
            Some(edits) => suspects.extend(as_suspects(without_source_code(edits.to_vec(), versions))),
            None => suspects.push(Suspect::Doubt(NotTraced::UnreadSource)),
        }
    }
    suspects
}

fn add_paths<'v>(value: &'v Value, is_path: bool, paths: &mut Vec<&'v str>) {
    match value.unmarked() {
        // The root module's own folder holds every edit, which says nothing of any one.
        Value::String(text) if is_path && !text.starts_with('/') && &*join_dir(text, "") != "." => paths.push(text),
        Value::Object(object) => {
            for (name, part) in object.iter() {
                add_paths(part, is_named_like_a_path(name), paths);
            }
        }
        other => {
            for item in other.items() {
                add_paths(item, is_path, paths);
            }
        }
    }
}

/// Whether the root module's folder has an edited file that nothing is seen to read, other than Markdown
/// and Git's own files. A program might read it.
pub fn has_unread_edits(versions: &EditedFiles) -> bool {
    let Some(files) = versions.modified_below(".") else { return true };
    let edits = versions.edits();
    let read: BTreeSet<&Str> = edits.all.iter().map(|edit| &edit.location.file).collect();
    let is_never_read = |file: &str| file.ends_with(".md") || file.split('/').any(|name| name.starts_with(".git"));
    files.iter().any(|file| !read.contains(file) && !is_never_read(file))
}

fn without_source_code(mut edits: Vec<EditId>, versions: &EditedFiles) -> Vec<EditId> {
    let all = &versions.edits().all;
    edits.retain(|edit| !is_source_code(&all[edit.0].location.file));
    edits
}
