//! Reads the report that `terragrunt run --all --report-file` writes.

use std::path::Path;

use serde::Deserialize;

use super::error::InputFault;
use super::read::{bytes, text};
use crate::explain::stacks::{Gone, Missing};
use crate::input::config::join_dir;

pub struct UnitResult {
    /// The unit's path.
    pub name: String,
    /// None if it was planned.
    pub missing: Option<Missing>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct RunReportEntry {
    name: String,
    result: String,
    reason: Option<String>,
    /// The text of an error, which may hold secrets, or the name of a unit.
    cause: Option<String>,
}

pub fn read(file: &Path) -> Result<Vec<UnitResult>, InputFault> {
    let bytes = bytes(Some(file))?;
    let entries = entries(text(&bytes).trim()).ok_or(InputFault::NotRunReport)?;
    let outcome = |entry: &RunReportEntry| {
        let kind = match (&*entry.result, entry.reason.as_deref()) {
            ("succeeded", reason) if reason != Some("error ignored") => None,
            ("excluded", _) => Some(Gone::Excluded),
            ("early exit", _) => Some(Gone::Skipped),
            _ => Some(Gone::Failed),
        };
        let after = match (kind, &entry.cause) {
            (Some(Gone::Skipped), Some(cause)) => named(&entries, cause),
            _ => None,
        };
        UnitResult { name: path(&entry.name), missing: kind.map(|kind| Missing { after, ..Missing::of(kind) }) }
    };
    Ok(entries.iter().map(outcome).collect())
}

/// From JSON or CSV. None if a row is no unit's, since it would be shown as one that failed.
fn entries(text: &str) -> Option<Vec<RunReportEntry>> {
    let entries: Vec<RunReportEntry> = if text.starts_with('[') {
        serde_json::from_str(text).ok()?
    } else {
        let mut table = csv::ReaderBuilder::new().trim(csv::Trim::All).from_reader(text.as_bytes());
        table.headers().ok()?.iter().find(|column| *column == "Name")?;
        table.deserialize().map(Result::ok).collect::<Option<_>>()?
    };
    entries.iter().all(|entry| entry.result.contains(char::is_alphabetic)).then_some(entries)
}

/// The one unit that was not planned and that `cause` names, in full or by its last part.
fn named(entries: &[RunReportEntry], cause: &str) -> Option<String> {
    let unplanned = entries.iter().filter(|entry| entry.result != "succeeded").map(|entry| path(&entry.name));
    let found: Vec<String> = unplanned.filter(|name| ends_with_path(name, &path(cause))).collect();
    <[String; 1]>::try_from(found).ok().map(|[name]| name)
}

fn path(name: &str) -> String {
    join_dir(&name.replace('\\', "/"), "").to_string()
}

pub fn ends_with_path(path: &str, end: &str) -> bool {
    path.strip_suffix(end).is_some_and(|start| start.is_empty() || start.ends_with('/'))
}

#[cfg(test)]
mod tests {
    use super::entries;

    #[test]
    fn a_table_is_read_by_the_names_of_its_columns() {
        for table in ["Name,Result\na,failed", "Result, Name\r\nfailed, a", "\"Name\",\"Result\"\n\"a\",\"failed\""] {
            assert!(
                matches!(&entries(table).unwrap()[..], [only] if only.name == "a" && only.result == "failed"),
                "{table}"
            );
        }
        for table in ["", "Name;Result\na;failed", "Name,Result\n,\na,failed", "Name,Result\n---,---"] {
            assert!(entries(table).is_none(), "{table}");
        }
    }
}
