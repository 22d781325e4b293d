//! The `applied` command: reads what an apply left, and shows or posts how it went.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::args::{AppliedArgs, CompareFormat};
use super::comment::ENV;
use super::error::{Error, InputFault};
use super::gates::TRIPPED;
use super::input::{self, Extra};
use super::read::{bytes, text};
use super::rules::RulesUse;
use super::{disk, engine, leave_to_exit, output};
use crate::after_apply::{self, AfterApply};
use crate::explain::analysis::Analysis;
use crate::explain::applied::Foreign;
use crate::forge::{AccessToken, CommentContent, CommentTarget, Overrides, PostResult, SystemClock, Thread};
use crate::input::apply::{ApplyEvents, NewState};
use crate::redact::Label;
use crate::render::markdown::{self, Medium};
use crate::render::{View, applied};
use crate::report::Wanted;
use crate::report::applied::AppliedReport;
use crate::review::RunMember;

const ONE_PLAN: &str = "`applied` takes one plan, since a state belongs to one stack: run it for each";

pub fn run(args: &AppliedArgs) -> Result<ExitCode, Error> {
    if args.plans.no_explain {
        return Err(Error::Usage("`applied` checks what was explained: leave out --no-explain"));
    }
    let files = input::named_files(&args.plans)?;
    let others = || [&args.state, &args.events, &args.next].into_iter().flatten();
    if files.iter().chain(others()).filter(|path| *path == "-").count() > 1 {
        return Err(Error::Usage("only one input can be stdin: name the others as files"));
    }
    let written = args.destination.output.as_ref().and_then(|path| path.canonicalize().ok());
    if written.is_some() && files.iter().chain(others()).any(|path| path.canonicalize().ok() == written) {
        return Err(Error::Usage("--output names a file that is being read: choose another"));
    }
    let extra = Extra { wanted: Wanted::Outcomes, rules: RulesUse::Masks, ..Extra::default() };
    let (report, _) =
        input::read_runs(&args.plans, [&files, args.next.as_slice()], extra, |[plans, next], options| {
            let (plan, next) = (only_plan(plans)?, args.next.as_ref().map(|_| only_plan(next)).transpose()?);
            if next
                .as_ref()
                .is_some_and(|next| next.plan.unix_time() < plan.plan.unix_time() && next.plan.timestamp.is_some())
            {
                return Err(Error::Usage(
                    "--next names a plan that is older than the applied one: plan again after the apply",
                ));
            }
            if plan.plan.errored || next.as_ref().is_some_and(|next| next.plan.errored) {
                return Err(Error::Usage(
                    "planning failed for a plan that is given, so it shows only a part: give one that succeeded",
                ));
            }
            let events = args.events.as_deref().map(events).transpose()?.flatten();
            let state = state(args, &files[0], &plan)?;
            let is_posted = args.comment || matches!(args.format, CompareFormat::Markdown);
            let after = AfterApply { state: &state, events: events.as_ref(), next: next.as_ref(), is_posted };
            let report = after_apply::report(plan, &after, options).map_err(foreign);
            leave_to_exit((state, next));
            report
        })?;
    let report = report?;
    report.plan.notices.iter().for_each(|notice| output::tell("notice", &notice.to_string()));

    let view = View { full: args.full, summary: args.summary, ..output::view(&args.destination) };
    output::write(args.destination.output.as_deref(), |mut out| match args.format {
        CompareFormat::Text => applied::text(&report, &view, &mut out),
        CompareFormat::Json => applied::json(&report, &mut out),
        CompareFormat::Markdown => out.write_all(markdown::applied(&report, &view, &args.markdown.medium()).as_bytes()),
    })?;
    if args.comment {
        post(args, &report, &view)?;
    }
    let code = if report.went_wrong() { ExitCode::from(TRIPPED) } else { ExitCode::SUCCESS };
    leave_to_exit(report);
    Ok(code)
}

fn only_plan(mut members: Vec<RunMember>) -> Result<Analysis, Error> {
    members.pop().filter(|_| members.is_empty()).and_then(|member| member.plan.ok()).ok_or(Error::Usage(ONE_PLAN))
}

fn read(path: &Path) -> Result<Vec<u8>, Error> {
    bytes(Some(path).filter(|path| *path != "-")).map_err(|fault| fault.of(path.display()))
}

/// A job that was cancelled may leave an empty file, and the state still tells much.
fn events(path: &Path) -> Result<Option<ApplyEvents>, Error> {
    let events = ApplyEvents::read(&text(&read(path)?));
    if events.is_none() {
        let name = path.display();
        output::tell(
            "notice",
            &format!(
                "{name} holds no events, so only the state is read. `terraform apply -json PLANFILE` prints them."
            ),
        );
    }
    Ok(events)
}

fn state(args: &AppliedArgs, plan_file: &Path, analysis: &Analysis) -> Result<NewState, Error> {
    let (name, json) = match &args.state {
        Some(path) => (path.display().to_string(), read(path)?),
        None => {
            let named = args.plans.source.iter().filter(|source| source.is_dir()).cloned();
            let own = analysis.configuration.dir().map(Path::to_owned).into_iter();
            let dirs: Vec<PathBuf> = named.chain(own).chain(disk::directories_near(Some(plan_file))).collect();
            let dir =
                dirs.iter().find(|dir| disk::data_dir(dir).is_dir()).or(dirs.first()).map_or(Path::new("."), |dir| dir);
            let json =
                engine::show_state(analysis.plan.engine, args.plans.engine.as_deref(), dir).map_err(Error::NoState)?;
            ("What `show -json` printed".into(), json)
        }
    };
    NewState::decode(&text(&json)).map_err(|fault| InputFault::NoState(fault).of(name))
}

fn foreign(foreign: Foreign<Label>) -> Error {
    const SAVE: &str =
        "Pass what `terraform show -json` prints right after the apply, in the same directory and workspace.";
    Error::Foreign(match foreign {
        Foreign::OtherStack(address) => {
            format!("the state belongs to another stack or workspace: the plan does not have its {address}. {SAVE}")
        }
        Foreign::OlderState(address) => format!(
            "the state is older than the plan, or another apply has changed it since: it differs in {address}, which the plan leaves alone. {SAVE}"
        ),
        Foreign::StateBeforeApply(address) => {
            format!(
                "the state is older than the apply: it shows none of the steps that the events have done, such as that for {address}. {SAVE}"
            )
        }
        Foreign::Events(address) => format!(
            "the events are from another apply: they change {address}, and the plan does not. Pass what `terraform apply -json` printed for this plan."
        ),
    })
}

struct AppliedComment(String);

impl CommentContent for AppliedComment {
    fn newer_commit(&self, _: &str, _: &mut dyn FnMut() -> Option<String>) -> Option<String> {
        None
    }

    fn body(&mut self, _: Option<&str>) -> String {
        self.0.clone()
    }

    fn deserves_new_comment(&self) -> bool {
        true
    }
}

fn post(args: &AppliedArgs, report: &AppliedReport, view: &View) -> Result<(), Error> {
    let title = args.pull_request.key.as_deref().filter(|key| !key.is_empty());
    // No argument can hold a NUL, so this is the key of no comment with a plan. It is stored: never change it.
    let key = Some(format!("applied\0{}", title.unwrap_or_default()));
    let target = CommentTarget::resolve(&Overrides { key, ..args.pull_request.overrides() }, ENV)?;
    let facts = target.forge.facts();
    let limit = args.markdown.max_bytes.unwrap_or(usize::MAX).min(facts.max_comment_bytes);
    let max_bytes = limit.saturating_sub(target.marker.comment("").len());
    let medium = Medium { max_bytes, html: facts.renders_html && !args.markdown.no_html, title, link: None };
    let mut comment = AppliedComment(markdown::applied(report, view, &medium));
    let token = AccessToken::resolve(&target, ENV)?;
    let (what, link) = match Thread::new(&target, &token, &SystemClock).post(&mut comment)? {
        PostResult::Created(link) => ("Created the comment", link),
        PostResult::Updated(link) | PostResult::Unchanged(link) => ("Updated the comment", link),
        PostResult::Superseded(_) | PostResult::Skipped => return Ok(()),
    };
    output::tell("notice", &link.map_or(what.into(), |link| format!("{what}: {link}")));
    Ok(())
}
