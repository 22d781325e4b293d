//! `comment --verify`: whether the plans are those that the pull request's comment shows.

use super::comment::KEY_VARIABLE;
use crate::forge::Earlier;
use crate::report::{NoRecord, Record, words};

const NAMED_DIFFERENCES: usize = 50;
const AGAIN: &str = "Run the pull request's job again, and have that comment reviewed";

/// Why they cannot be taken for the same. Empty if they are.
pub fn failures(record: &Record, earlier: &Earlier) -> Vec<String> {
    if earlier.comments.is_empty() {
        return vec![
            "the pull request has no comment of ours. Check that --key and the token's user are those that posted it"
                .into(),
        ];
    }
    if !earlier.knows_author && !record.has_key() {
        return vec![format!(
            "the token cannot tell who wrote the comment, so anyone may have. Set {KEY_VARIABLE} in both jobs"
        )];
    }
    let mut all: Vec<String> = earlier.comments.iter().flat_map(|comment| against(record, &comment.text)).collect();
    if !all.is_empty() && earlier.comments.len() > 1 {
        all.push("the pull request has several comments for this key. Delete those that are out of date".into());
    }
    all
}

fn against(record: &Record, comment: &str) -> Vec<String> {
    let shown = match Record::read(comment) {
        Ok(shown) => shown,
        Err(NoRecord::Absent) => return vec![format!("the comment has no digests to compare. {AGAIN}")],
        Err(NoRecord::Unreadable) => {
            return vec![format!("the comment's digests are damaged, or from a later release. {AGAIN}")];
        }
    };
    let since = record.since(&shown, NAMED_DIFFERENCES);
    let mut all: Vec<String> =
        since.differences().map(|difference| words::difference(&difference).to_string()).collect();
    match since.count.saturating_sub(all.len()) {
        0 if all.is_empty() && !since.is_same => {
            all.push(
                "the plan differs, either in a variable or in a change that the comment had no room to name".into(),
            );
        }
        0 => {}
        more => all.push(format!("and {more} more")),
    }
    if !record.has_key_of(&shown) {
        all.push(format!("secrets cannot be compared: {KEY_VARIABLE} is not what it was when the comment was posted"));
    }
    all
}
