//! What cost precision, and how to get it back.

use std::fmt;

use crate::input::notice::Notice;
use crate::redact::Label;

const NAMED_PROBLEMS: usize = 4;
const PASS_BINARY: &str = "pass the binary plan with --source PLANFILE";

const WITHOUT_SOURCE: &str = "Without the .tf files, unknown values are not traced through locals or expressions, most \
                              have no preview or forecast, and no lines are named.";

impl fmt::Display for Notice<Label> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&match self {
            Notice::OnlyJson => format!(
                "Only the plan's JSON was read. {WITHOUT_SOURCE} To get these, pass the root module's directory or the \
                 binary plan with --source."
            ),
            Notice::NoSource { place } => format!(
                "No source was found in {place}. {WITHOUT_SOURCE} Name the root module's directory, or {PASS_BINARY}."
            ),
            Notice::OtherSource { place } => {
                format!(
                    "The source in {place} does not match this plan and was not used. Plan again, or {PASS_BINARY}."
                )
            }
            Notice::IncompleteSource { place, problems } => {
                in_part(place, "is incomplete", problems, "Run `terraform init` there")
            }
            Notice::UnreadSource { place, problems } => {
                in_part(place, "could not all be read", problems, "Correct the source")
            }
            Notice::ChangedSource { place, problems } => {
                in_part(place, "matches this plan only in part", problems, "Plan again")
            }
            Notice::EditedFiles { files } => format!(
                "Some files were edited after the plan was made: {}. Values that come from them have no preview or \
                 forecast, and the lines behind the changes are not named. Plan again.",
                listed(files)
            ),
            Notice::OtherRun { place } => format!(
                "This JSON and the binary plan {place} are from different runs, so applying that file may do something \
                 else. Make the JSON again with `terraform show -json PLANFILE`."
            ),
            Notice::NoHead => {
                "The lines behind the changes are not named, because the directory that was planned was not found, or \
                 was edited after the plan. Name it with --source DIR, or plan again."
                    .into()
            }
            Notice::UnreadBase { place, problems } => format!(
                "The lines behind the changes are not named, because the source cannot be compared with {place}: {}. \
                 Check what --base names.",
                listed(problems)
            ),
            Notice::UnreadUnit { problems } => format!(
                "Could not check whether this stack was planned with outdated outputs of other stacks: {}. Check that \
                 --source DIR is the tree that holds the stacks.",
                listed(problems)
            ),
            Notice::StaleLocals => format!(
                "Some locals in the source do not have the values that were planned, so nothing is traced through \
                 them. Plan again, or {PASS_BINARY}."
            ),
            Notice::AllMasked => "A secret that the plan does not mark passes through too many resources to follow, \
                                  so all values are masked."
                .into(),
        })
    }
}

fn in_part(place: &str, verdict: &str, problems: &[Label], remedy: &str) -> String {
    let named = listed(problems);
    format!(
        "The source in {place} {verdict}: {named}. In those parts, where unknown values come from is less exact. {remedy}, or {PASS_BINARY}."
    )
}

fn listed(problems: &[Label]) -> String {
    let mut named: Vec<String> = problems.iter().take(NAMED_PROBLEMS).map(Label::to_string).collect();
    if problems.len() > NAMED_PROBLEMS {
        named.push(format!("and {} more", problems.len() - NAMED_PROBLEMS));
    }
    named.join("; ")
}
