//! The `comment` command: renders the plans, and brings the pull request's comment up to date.

use std::process::ExitCode;

use super::args::CommentArgs;
use super::error::Error;
use super::gates::Verdict;
use super::input::Extra;
use super::{input, output};
use crate::forge::{self, Env, Forge, Marker, Outcome, Overrides, PostError, StepSummary, SystemClock, Target, Token};
use crate::render;
use crate::render::markdown::{self, Medium};
use crate::report::Report;

pub const ENV: Env = &|name| std::env::var(name).ok();

pub fn run(args: &CommentArgs) -> Result<ExitCode, Error> {
    let overrides = Overrides {
        forge: args.forge,
        api_url: args.api_url.clone(),
        repository: args.repository.clone(),
        pull_request: args.pull_request,
        key: args.key.clone(),
    };
    let target = Target::resolve(&overrides, ENV);
    let mut reports = input::reports(&args.plans, Extra { likely_bases: &forge::bases(ENV), question: None })?;
    let verdict = Verdict::of(&reports, &args.gates);
    args.detail.narrow(&mut reports);

    if !args.dry_run && forge::takes_workflow_commands(ENV) {
        output::write(None, |mut out| render::workflow_commands(&reports, &mut out))?;
    }
    let draft = Draft { reports: &reports, args, target: target.as_ref().ok() };
    let posted = match &target {
        _ if args.dry_run => draft.print(target.as_ref()),
        Ok(target) => draft.post(target),
        Err(error) => Err(error.clone().into()),
    };
    // A gate is worth hearing of even if the comment failed.
    let code = verdict.tell();
    posted.map(|()| code)
}

struct Draft<'a> {
    reports: &'a [Report],
    args: &'a CommentArgs,
    target: Option<&'a Target>,
}

impl Draft<'_> {
    fn print(&self, target: Result<&Target, &forge::SetupError>) -> Result<(), Error> {
        match target {
            Ok(target) => output::tell("notice", &format!("this would be the comment on {target}")),
            Err(error) => output::tell("notice", &format!("without --dry-run this would fail: {error}")),
        }
        let forge = target.map_or(self.args.forge.unwrap_or(forge::GITHUB), |target| target.forge);
        let text = Marker::new(self.args.key.as_deref().unwrap_or_default()).comment(&self.body_for(forge));
        output::write(None, |out| writeln!(out, "{text}"))
    }

    fn post(&self, target: &Target) -> Result<(), Error> {
        let token = Token::resolve(target, ENV)?;
        let create_if_absent = self.reports.iter().any(Report::has_news);
        let (what, link) =
            match forge::post(target, &token, &self.body_for(target.forge), create_if_absent, &SystemClock) {
                Ok(Outcome::Created(link)) => ("Created the comment", link),
                Ok(Outcome::Updated(link)) => ("Updated the comment", link),
                Ok(Outcome::Unchanged(link)) => ("The comment is up to date", link),
                Ok(Outcome::Skipped) => ("No changes, and no earlier comment to update", None),
                Err(refusal @ PostError::ReadOnly(_)) => return self.write_step_summary(refusal),
                Err(error) => return Err(error.into()),
            };
        let link = link.map(|link| format!(": {link}")).unwrap_or_default();
        output::write(None, |out| writeln!(out, "{what}{link}"))
    }

    fn write_step_summary(&self, refusal: PostError) -> Result<(), Error> {
        let Some(summary) = StepSummary::from_env(ENV) else { return Err(refusal.into()) };
        output::tell("notice", &format!("{refusal}. The report goes to the step summary instead."));
        let written = summary.append(&self.body(summary.max_body_bytes(), true));
        written.map_err(|cause| Error::Output { name: "the step summary".into(), cause })
    }

    /// `--max-bytes` is for all that is posted, the marker included.
    fn body_for(&self, forge: Forge) -> String {
        let marker = Marker::new("").comment("").len();
        let asked = self.args.markdown.max_bytes.map_or(usize::MAX, |bytes| bytes - marker);
        self.body(asked.min(forge.max_body_bytes()), forge.facts().renders_html)
    }

    fn body(&self, max_bytes: usize, renders_html: bool) -> String {
        let title = self.args.key.as_deref().filter(|key| !key.is_empty());
        let files = self.target.and_then(Target::files);
        let link = files.as_ref().map(|files| |commit: &str, path: &str, line| files.line(commit, path, line));
        let link = link.as_ref().map(|link| link as markdown::Link);
        let medium = Medium { max_bytes, html: renders_html && !self.args.markdown.no_html, title, link };
        markdown::markdown(self.reports, &self.args.detail.view(false), &medium)
    }
}
