//! The `comment` command: renders the plans, and brings the pull request's comment up to date.

use std::process::ExitCode;

use super::args::CommentArgs;
use super::error::Error;
use super::gates::{self, TRIPPED};
use super::input::Extra;
use super::{commit, input, leave_to_exit, output, verify};
use crate::forge::{
    self, AccessToken, CommentContent, CommentTarget, Env, Forge, Marker, PostError, PostResult, StepSummary,
    SystemClock, Thread,
};
use crate::redact::DigestKey;
use crate::render::markdown::{self, Medium, Preface};
use crate::render::{self, View};
use crate::report::{GateResults, Record, Report, Sealer};

pub const ENV: Env = &|name| std::env::var(name).ok();

/// The digests are public, so a short key could be found by trying.
const MIN_KEY_BYTES: usize = 16;
/// The hidden record may take a quarter of a comment. In a comment below this size, it is left out.
const RECORD_SHARE: usize = 4;
const MIN_BYTES_FOR_RECORD: usize = 1_000;

pub fn run(args: &CommentArgs) -> Result<ExitCode, Error> {
    let (target, key) = (CommentTarget::resolve(&args.pull_request.overrides(), ENV), digest_key()?);
    // An apply job has no pull request to compare with, and edits are no part of the digests.
    let likely_bases = if args.verify { Vec::new() } else { forge::bases(ENV) };
    let extra =
        Extra { likely_bases: &likely_bases, compares_plans: true, ..Extra::for_gates(&args.gates, !args.verify) };
    let (reports, rules) = input::reports_and_rules(&args.plans, extra)?;
    let results = gates::check(&reports, &args.gates, &rules);
    let record = Record::new(&reports, key.as_ref(), commit::planned([args.commit.clone(), forge::commit(ENV)]));
    let reports = args.detail.narrowed(reports);

    if !args.dry_run && !args.verify && forge::takes_workflow_commands(ENV) {
        output::write(None, |mut out| render::workflow_commands(&reports, &mut out))?;
    }
    let pull_request = target.as_ref().map(CommentTarget::pull_request).unwrap_or_default();
    let sealer = key.as_ref().map(|key| Sealer { key, pull_request });
    let mut draft =
        CommentDraft { reports: &reports, args, target: target.as_ref().ok(), record, sealer, gates: &results };
    let is_verified = match &target {
        _ if args.dry_run => draft.print(target.as_ref()).map(|()| true),
        Ok(target) if args.verify => draft.verify(target),
        _ if !args.verify && forge::is_in_merge_queue(ENV) => {
            output::tell("notice", "A merge queue plans several pull requests at once, so no comment is posted.");
            draft.show_in_job().map(|()| true)
        }
        Ok(target) => draft.post(target).map(|()| true),
        Err(error) => Err(error.clone().into()),
    };
    // A gate is worth hearing of even if the comment failed.
    let code = gates::tell(&results, &rules);
    leave_to_exit(reports);
    Ok(if is_verified? { code } else { ExitCode::from(TRIPPED) })
}

fn digest_key() -> Result<Option<DigestKey>, Error> {
    match forge::variable(ENV, verify::KEY_VARIABLE) {
        Some(text) if text.len() < MIN_KEY_BYTES => Err(Error::ShortKey(MIN_KEY_BYTES)),
        text => Ok(text.map(|text| DigestKey::new(&text))),
    }
}

struct CommentDraft<'a> {
    reports: &'a [Report],
    args: &'a CommentArgs,
    target: Option<&'a CommentTarget>,
    record: Record,
    /// None without a key.
    sealer: Option<Sealer<'a>>,
    gates: &'a GateResults,
}

impl CommentDraft<'_> {
    fn print(&self, target: Result<&CommentTarget, &forge::SetupError>) -> Result<(), Error> {
        match target {
            Ok(target) => output::tell("notice", &format!("this would be the comment on {target}")),
            Err(error) => output::tell("notice", &format!("without --dry-run this would fail: {error}")),
        }
        let forge = target.map_or(self.args.pull_request.forge.unwrap_or(forge::GITHUB), |target| target.forge);
        let marker = Marker::for_job(self.args.pull_request.key.as_deref().unwrap_or_default(), ENV);
        say(&marker.comment(&self.body_for(forge, &marker)))
    }

    fn verify(&self, target: &CommentTarget) -> Result<bool, Error> {
        let token = AccessToken::resolve(target, ENV)?;
        let earlier = Thread::new(target, &token, &SystemClock).earlier().map_err(Error::Read)?;
        let failures = verify::failures(&self.record, self.sealer.as_ref(), &earlier);
        failures.iter().for_each(|failure| output::tell("failed", &format!("--verify: {failure}")));
        if failures.is_empty() {
            say("The plan is the one that the comment shows.")?;
        }
        Ok(failures.is_empty())
    }

    fn post(&mut self, target: &CommentTarget) -> Result<(), Error> {
        let token = AccessToken::resolve(target, ENV)?;
        let mut posting = Posting { draft: self, target, has_earlier: false };
        let posted = Thread::new(target, &token, &SystemClock).post(&mut posting);
        let has_earlier = posting.has_earlier;
        let (what, link) = match posted {
            Ok(PostResult::Created(link)) => ("Created the comment", link),
            Ok(PostResult::Updated(link)) => ("Updated the comment", link),
            Ok(PostResult::Unchanged(link)) => ("The comment is up to date", link),
            Ok(PostResult::Superseded(id)) => {
                return say(&format!("The comment is for a newer commit, {id}, and was left as it is"));
            }
            Ok(PostResult::Skipped) => ("No changes, and no earlier comment to update", None),
            Err(refusal @ PostError::ReadOnly(_)) if StepSummary::from_env(ENV).is_some() => {
                let stale = if has_earlier { " The comment on the pull request is out of date." } else { "" };
                output::tell("notice", &format!("{refusal}. The report goes to the step summary instead.{stale}"));
                return self.show_in_job();
            }
            Err(error) => return Err(error.into()),
        };
        say(&link.map_or(what.into(), |link| format!("{what}: {link}")))
    }

    /// In the step summary, and in the log where nobody may see that.
    fn show_in_job(&self) -> Result<(), Error> {
        let summary = StepSummary::from_env(ENV);
        if summary.is_none() || self.target.is_some_and(|target| target.forge != forge::GITHUB) {
            output::write(None, |mut out| {
                render::text(self.reports, &self.args.detail.view(View::default()), &mut out)
            })?;
        }
        let written = summary.map_or(Ok(()), |summary| summary.append(&self.body(summary.max_body_bytes(), true)));
        written.map_err(|cause| Error::Output { name: "the step summary".into(), cause })
    }

    /// `--max-bytes` is for all that is posted, the marker and the record included.
    fn body_for(&self, forge: Forge, marker: &Marker) -> String {
        let limit = self.args.markdown.max_bytes.unwrap_or(usize::MAX).min(forge.facts().max_comment_bytes);
        let room = limit.saturating_sub(marker.comment("").len());
        if limit < MIN_BYTES_FOR_RECORD {
            return self.body(room, forge.facts().renders_html);
        }
        let record = format!("\n{}", self.record.line(limit / RECORD_SHARE));
        let reserved = record.len() + if self.sealer.is_some() { Sealer::LENGTH } else { 0 };
        let body = self.body(room.saturating_sub(reserved), forge.facts().renders_html) + &record;
        match &self.sealer {
            Some(sealer) => sealer.sealed(&body, &marker.comment(&body)),
            None => body,
        }
    }

    fn body(&self, max_bytes: usize, renders_html: bool) -> String {
        let title = self.args.pull_request.key.as_deref().filter(|key| !key.is_empty());
        let files = self.target.and_then(CommentTarget::files);
        let link = files.as_ref().map(|files| |commit: &str, path: &str, line| files.line(commit, path, line));
        let link = link.as_ref().map(|link| link as markdown::LineUrl);
        let medium = Medium { max_bytes, html: renders_html && !self.args.markdown.no_html, title, link };
        let preface =
            Preface { commit: self.record.commit_id(), since: self.record.since.as_ref(), gates: Some(self.gates) };
        markdown::markdown(self.reports, &preface, &self.args.detail.view(View::default()), &medium)
    }
}

/// A draft on its way to the pull request.
struct Posting<'a, 'b> {
    draft: &'a mut CommentDraft<'b>,
    target: &'a CommentTarget,
    has_earlier: bool,
}

impl CommentContent for Posting<'_, '_> {
    fn newer_commit(&self, comment: &str, head: &mut dyn FnMut() -> Option<String>) -> Option<String> {
        let (own, shown) = (self.draft.record.commit.as_ref()?, Record::read(comment).ok()?);
        if commit::is_older(own, &shown, head) { shown.commit_id().map(String::from) } else { None }
    }

    fn body(&mut self, earlier: Option<&str>) -> String {
        self.has_earlier |= earlier.is_some();
        if let Some(text) = earlier
            && let Ok(mut shown) = Record::read(text)
        {
            // Digests that anyone may have written are no ground for saying that nothing has changed.
            shown.is_void |=
                shown.has_key_of(&self.draft.record) && self.draft.sealer.as_ref().is_some_and(|it| !it.holds(text));
            self.draft.record.follow(&shown);
        }
        self.draft.body_for(self.target.forge, &self.target.marker)
    }

    fn deserves_new_comment(&self) -> bool {
        self.draft.reports.iter().any(Report::has_news)
            || !self.draft.gates.trips.is_empty()
            || !self.draft.gates.waived.is_empty()
    }
}

fn say(line: &str) -> Result<(), Error> {
    output::write(None, |out| writeln!(out, "{line}"))
}
