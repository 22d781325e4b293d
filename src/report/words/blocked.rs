//! The unknown values that stop a plan, and what to do about them.

use super::explanation::{Explanation, Snippet, shell_flag};
use crate::base::address::without_keys;
use crate::base::text::counted;
use crate::eval::shapes::{FILTER, NULL_COMPARISON};
use crate::explain::blocked::{BlockKind, Blocked, Loss};
use crate::input::plan::Engine;
use crate::redact::Label;
use crate::redact::sentence::Sentence;
use crate::report::{Report, Source};

const NAMED_ROUTES: usize = 3;

/// Blocks that differ only in the instance of their module are explained once. All that are blocked share one command.
pub fn all_blocked(report: &Report, all: &[&Blocked]) -> Vec<Explanation> {
    let mut groups: Vec<(&Blocked, usize)> = Vec::new();
    let mut positions = foldhash::HashMap::default();
    for blocked in all {
        let at = *positions.entry((without_keys(&blocked.address), &blocked.argument)).or_insert(groups.len());
        match groups.get_mut(at) {
            Some((_, others)) => *others += 1,
            None => groups.push((blocked, 0)),
        }
    }
    let mut all = Vec::new();
    for (blocked, others) in groups {
        let mut one = explanation(report, blocked);
        if others > 0 {
            one.headline =
                one.headline.words(format!(" The same holds in {} of its module.", counted(others, "other instance")));
        }
        all.push(one);
    }
    if let Some(last) = all.last_mut()
        && !report.obstacles.apply_first.is_empty()
    {
        last.details.push(Sentence::of("Or first apply the resources that it waits for, and then plan again:"));
        last.snippet = Some(command(report, &report.obstacles.apply_first));
    }
    all
}

pub fn unknown_provider(report: &Report, provider: &Blocked) -> Explanation {
    Explanation { snippet: Some(command(report, &provider.apply_first)), ..explanation(report, provider) }
}

pub fn explanation(report: &Report, blocked: &Blocked) -> Explanation {
    let is_provider = blocked.block == BlockKind::Provider;
    let lead = match (is_provider, report.errored, blocked.certain) {
        (true, ..) => "Warning: ",
        (_, true, true) => "Planning failed: ",
        (_, true, false) => "Planning failed, perhaps because ",
        (_, false, _) => "Left for a later plan: ",
    };
    let of = if blocked.block == BlockKind::Import { " of the import to " } else { " of " };
    let verb =
        if blocked.certain || report.errored && !is_provider { " is not known yet." } else { " may not be known yet." };
    let headline = Sentence::of(lead)
        .code(&blocked.argument)
        .words(of)
        .code(&blocked.address)
        .at(blocked.location.as_ref())
        .words(verb);

    let mut details: Vec<Sentence> =
        blocked.sources.iter().take(NAMED_ROUTES).map(|source| route(blocked, source)).collect();
    if let Some(more @ 1..) = blocked.sources.len().checked_sub(NAMED_ROUTES) {
        details.push(Sentence::of(format!("It also waits for {}.", counted(more, "other value"))));
    }
    details.extend(blocked.functions.iter().map(|function| {
        Sentence::of_code(format!("{function}()")).words(" is never known when planning, whatever is applied first.")
    }));
    if !is_provider {
        details.extend(blocked.loss.as_ref().map(loss));
    }
    if !blocked.missing.is_empty() {
        let missing = Sentence::list(blocked.missing.iter().map(Sentence::of_code));
        details.push(Sentence::of("Because of that, the plan also leaves out ").then(missing).words("."));
    }
    details.push(remedy(blocked));
    Explanation { is_failure: report.errored && !is_provider, headline, details, ..Explanation::default() }
}

fn route(blocked: &Blocked, source: &Source) -> Sentence {
    let route =
        source.via.iter().fold(Sentence::of_code(&blocked.argument), |route, hop| route.words(" <- ").code(&hop.name));
    route.words(" <- ").code(&source.attribute)
}

fn loss(Loss { name, location }: &Loss) -> Sentence {
    let (subject, reason) = match &**name {
        NULL_COMPARISON => (
            Sentence::of("The comparison with ").code("null"),
            "is unknown too, since an unknown value may turn out to be null.",
        ),
        FILTER => (
            Sentence::of("The ").code("if").words(" of a ").code("for").words(" expression"),
            "cannot tell which members it keeps.",
        ),
        "toset()" | "setunion()" => {
            (Sentence::of_code(name), "makes a set, whose members are its keys and may turn out to be equal.")
        }
        "compact()" | "distinct()" | "flatten()" | "setsubtract()" | "setintersection()" | "matchkeys()" => {
            (Sentence::of_code(name), "cannot tell how long its result is while a member is unknown.")
        }
        _ => (Sentence::of_code(name), "gives a wholly unknown result if any part of its argument is unknown."),
    };
    subject.at(location.as_ref()).words(" ").words(reason)
}

fn remedy(blocked: &Blocked) -> Sentence {
    Sentence::of(match (blocked.block, &*blocked.argument) {
        (BlockKind::Provider, _) => {
            "The provider plans without that setting. It may fail, talk to the wrong server, or wrongly report its objects as deleted. First apply the resources that it waits for:"
        }
        (_, "id") => "To make it known, write the id out, or pass it in a variable.",
        (_, "for_each") => {
            "To make it known, use a map whose keys are written out, with the unknown values only as its values."
        }
        _ => {
            "To make it known, compute it from values that are known when planning, such as a flag or the length of a plain list."
        }
    })
}

pub(super) fn command(report: &Report, targets: &[Label]) -> Snippet {
    let program = if report.engine == Engine::OpenTofu { "tofu" } else { "terraform" };
    let flags = targets.iter().map(|target| format!(" {}", shell_flag("-target", target)));
    Snippet { language: "sh", lines: vec![format!("{program} apply{}", flags.collect::<String>())] }
}
