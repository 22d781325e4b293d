//! `comment --verify`: whether the plans are those that the pull request's comment shows.

use crate::forge::Earlier;
use crate::report::{Difference, NoRecord, Record, Sealer, words};

pub const KEY_VARIABLE: &str = "TFPLAN_EXPLAIN_DIGEST_KEY";
const NAMED_DIFFERENCES: usize = 50;
const AGAIN: &str = "Run the pull request's job again, and have that comment reviewed";

/// Why they cannot be taken for the same. Empty if they are.
pub fn failures(record: &Record, sealer: Option<&Sealer>, earlier: &Earlier) -> Vec<String> {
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
    let mut all: Vec<String> =
        earlier.comments.iter().flat_map(|comment| against(record, sealer, &comment.text)).collect();
    if !all.is_empty() && earlier.comments.len() > 1 {
        all.push("the pull request has several comments for this key. Delete those that are out of date".into());
    }
    all
}

fn against(record: &Record, sealer: Option<&Sealer>, comment: &str) -> Vec<String> {
    let shown = match trusted_record(record, sealer, comment) {
        Ok(shown) if record.is_same_as(&shown) => return Vec::new(),
        Ok(shown) => shown,
        Err(reason) => return vec![reason],
    };
    let differences = record.differences(&shown);
    let named = differences.iter().take(NAMED_DIFFERENCES);
    let mut all: Vec<String> = named.map(|difference| words::difference(difference).to_string()).collect();
    match differences.len() - all.len() {
        0 if all.is_empty() => all.push("the plan differs in a change that the comment had no room to name".into()),
        0 => {}
        more => all.push(format!("and {more} more")),
    }
    let open: Vec<&Difference> = differences.iter().filter(|difference| difference.is_open()).collect();
    if open.iter().any(|difference| !difference.is_secret) {
        all.push(
            "plan JSON does not hold all that the apply will do. In both jobs, pass the binary plan, in the checkout that was planned".into(),
        );
    }
    // The plan job may have known of more secrets, as it does of old ones through its base. That alters a public digest.
    if open.iter().any(|difference| difference.is_secret) || shown.has_secret() && !record.has_key() {
        all.push(format!("secrets are compared only with a key. Set {KEY_VARIABLE} in both jobs. {AGAIN}"));
    }
    all
}

/// The record in `comment`, or why it proves nothing.
fn trusted_record(record: &Record, sealer: Option<&Sealer>, comment: &str) -> Result<Record, String> {
    let again = |reason: &str| Err(format!("{reason}. {AGAIN}"));
    match Record::read(comment) {
        Err(NoRecord::Absent) => again("the comment has no digests to compare"),
        Err(NoRecord::Unreadable) => again("the comment's digests are damaged, or from a later release"),
        Ok(shown) if shown.is_void => {
            again("the comment is from an earlier release, whose digests cannot prove that two plans do the same")
        }
        Ok(shown) if !record.has_key_of(&shown) => {
            Err(format!("{KEY_VARIABLE} is not what it was when the comment was posted. Give both jobs the same key"))
        }
        Ok(_) if sealer.is_some_and(|sealer| !sealer.holds(comment)) => {
            again("the comment has been edited, or was copied from another pull request")
        }
        Ok(shown) => Ok(shown),
    }
}
