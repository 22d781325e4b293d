//! Why a change happens.

use super::values::{leaf, value_change};
use crate::base::providers::access_hints::only_describes;
use crate::base::text::counted;
use crate::explain::causes::{Cause, DependsOnCost, MovedBlock, Moves, OutsideInput, OwnCause, Removal};
use crate::input::plan::ActionReason;
use crate::redact::sentence::Sentence;

/// The change in its own right, in a few words.
pub fn edits(cause: &Cause) -> Sentence {
    Sentence::list(cause.edits.iter().map(edit))
}

/// `reason`, after what forces the replacement if `reason` does not.
pub fn with_forcing(cause: &Cause, reason: Sentence) -> Sentence {
    let forcing = Sentence::of("forced by ").then(Sentence::list(cause.forced_by.iter().map(Sentence::of_code)));
    match (cause.forced_by.is_empty(), reason.is_empty()) {
        (true, _) => reason,
        (false, true) => forcing,
        (false, false) => forcing.words("; also ").then(reason),
    }
}

/// A phrase for each value that it changes, with whether that value only describes its object, as a tag does.
pub fn edit_phrases(own: &OwnCause) -> Vec<(Sentence, bool)> {
    let describes = |path: &str| path.split(['.', '[']).any(only_describes);
    match own {
        OwnCause::Value { value, inputs, .. } if inputs.is_empty() && !value.leaves.is_empty() => {
            value.leaves.iter().map(|one| (leaf(one), describes(one.path()))).collect()
        }
        OwnCause::Value { value, .. } => vec![(edit(own), describes(&value.path.to_string()))],
        _ => vec![(edit(own), false)],
    }
}

fn edit(edit: &OwnCause) -> Sentence {
    match edit {
        OwnCause::Value { value, inputs, .. } if inputs.is_empty() => value_change(value),
        OwnCause::Value { value, inputs, .. } => {
            let (reads, files): (Vec<_>, Vec<_>) =
                inputs.iter().partition(|one| matches!(one, OutsideInput::Data { .. }));
            let [files, reads] = [files, reads].map(|all| Sentence::list(all.into_iter().filter_map(input)));
            let and = if files.is_empty() || reads.is_empty() { "" } else { " and " };
            value_change(value).words(" (from ").then(files).words(and).then(reads).words(")")
        }
        OwnCause::Sensitivity { path, is_sensitive } => Sentence::of_code(path).words(if *is_sensitive {
            " only becomes sensitive"
        } else {
            " only stops being sensitive"
        }),
        OwnCause::Requested => Sentence::of("requested with ").code("-replace"),
        OwnCause::Tainted => Sentence::of("marked as tainted"),
        OwnCause::Impure { path, function } => {
            Sentence::of_code(path).words(" is made anew each time, by ").code(format!("{function}()"))
        }
        OwnCause::Removal(Removal::Deposed) => Sentence::of("left over from a replacement that failed"),
        OwnCause::Removal(Removal::Forgotten) => Sentence::of("leaves the state; the object stays"),
        OwnCause::Removal(Removal::Reason(reason)) => removal(reason),
        OwnCause::Removal(Removal::DestroyPlan) => Sentence::of("this is a destroy plan"),
        OwnCause::CheckRead => Sentence::of("read again for its ").code("check").words(" block"),
    }
}

fn input(input: &OutsideInput) -> Option<Sentence> {
    match input {
        OutsideInput::Data { address, certain: true } => {
            Some(Sentence::of_code(address).words(", whose result is new"))
        }
        OutsideInput::Data { address, .. } => Some(Sentence::of_code(address)),
        OutsideInput::File(path) => Some(Sentence::of("the file ").code(path)),
        OutsideInput::Contents(path) => Some(Sentence::of("the contents of ").code(path)),
        OutsideInput::Variable(_) | OutsideInput::Drift | OutsideInput::Module(_) | OutsideInput::Read(_) => None,
    }
}

fn removal(reason: &ActionReason) -> Sentence {
    let said = |before: &str, code: &str, after: &str| Sentence::of(before).code(code).words(after);
    match reason {
        ActionReason::NoResourceConfig => Sentence::of("no longer in the configuration"),
        ActionReason::NoModule => Sentence::of("the module instance is no longer in the configuration"),
        ActionReason::CountIndex => said("", "count", " is now lower"),
        ActionReason::EachKey => said("the key is no longer in ", "for_each", ""),
        ActionReason::WrongRepetition => {
            said("the key no longer fits the resource's ", "count", " or ").code("for_each")
        }
        ActionReason::NoMoveTarget => said("a ", "moved", " block sends it to an address that is not declared"),
        ActionReason::EnabledFalse => said("", "enabled", " is false"),
        other => Sentence::of_code(other.name()),
    }
}

pub fn depends_on_cost(cost: &DependsOnCost) -> Sentence {
    let (are, those) = if cost.changes == 1 { ("is", "that change") } else { ("are", "those changes") };
    let (changes, reads) = (counted(cost.changes, "change"), counted(cost.reads.len(), "data source"));
    Sentence::of_code(&cost.holder)
        .words(" has ")
        .code(format!("depends_on = [{}]", cost.reference))
        .at(cost.location.as_ref())
        .words(format!(
            ", where {changes} {are} pending. So Terraform reads {reads} only during the apply. List only what is needed in "))
        .code("depends_on")
        .words(format!(", or apply {those} first."))
}

/// What stands above the `moved` blocks.
pub fn moves(moves: &Moves) -> Sentence {
    match &moves.shifted {
        None => Sentence::of("Some objects look renamed. To keep them, add this to the root module:"),
        Some(holder) => Sentence::of("The instances of ")
            .code(holder)
            .words(" only shift to another index. To keep them, turn its ")
            .code("count")
            .words(" into a ")
            .code("for_each")
            .words(" with these keys, and add this to the root module:"),
    }
}

/// The lines of the blocks, in HCL.
pub fn moved_blocks(moves: &Moves) -> impl Iterator<Item = String> {
    moves.blocks.iter().flat_map(|MovedBlock { from, to }| {
        ["moved {".into(), format!("  from = {from}"), format!("  to   = {to}"), "}".into()]
    })
}
