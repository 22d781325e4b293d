//! The summary page of an Actions step, where the report goes when the token may not comment.

use super::env::{Env, variable};
use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::PathBuf;

/// GitHub drops a step's whole summary when it is larger.
const MAX_BYTES: usize = 1 << 20;
/// Sets the report apart from what the step has written already.
const SEPARATOR: &str = "\n\n";

pub struct StepSummary(PathBuf);

impl StepSummary {
    pub fn from_env(env: Env) -> Option<Self> {
        variable(env, "GITHUB_STEP_SUMMARY").map(|path| Self(path.into()))
    }

    /// How many bytes of Markdown still fit.
    pub fn max_body_bytes(&self) -> usize {
        let used = fs::metadata(&self.0).map_or(0, |file| usize::try_from(file.len()).unwrap_or(usize::MAX));
        (MAX_BYTES - SEPARATOR.len()).saturating_sub(used)
    }

    /// Adds all of `body` or none of it: a cut could lose what is destroyed.
    pub fn append(&self, body: &str) -> io::Result<()> {
        if body.len() > self.max_body_bytes() {
            return Err(io::Error::other("the step summary would exceed its 1 MiB: comment in a step of its own"));
        }
        write!(OpenOptions::new().append(true).create(true).open(&self.0)?, "{SEPARATOR}{body}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn appends_up_to_the_limit_and_no_further() {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, "Earlier").unwrap();
        let env = |name: &str| (name == "GITHUB_STEP_SUMMARY").then(|| file.path().display().to_string());
        let summary = StepSummary::from_env(&env).unwrap();
        let body = "x".repeat(summary.max_body_bytes());

        assert!(summary.append(&format!("{body}x")).is_err());
        summary.append(&body).unwrap();

        let written = fs::read_to_string(&file).unwrap();
        assert!(written.starts_with("Earlier\n\nxx"));
        assert_eq!(written.len(), 1_048_576);
    }
}
