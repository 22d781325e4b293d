//! Follows outputs from one plan of a run into the next, to find the inputs that are stale.
//!
//! ```hcl
//! output "cidr" { value = "10.1.0.0/16" }        # in the stack `network`, whose plan changes it from 10.0.0.0/16
//! resource "firewall" "a" { allow = data.terraform_remote_state.network.outputs.cidr }        # in the stack `app`
//! ```
//!
//! `app` was planned with the old value, so its plan shows no change. A trial evaluates `app` with the new value and
//! sees `firewall.a` differ. The result is a [`StaleInput`] of `app`: `cidr` of `network` reaches `firewall.a`. The
//! outputs of `app` that differ in that trial go on to the stacks that read `app`.
//!
//! | Step | Files |
//! |---|---|
//! | Find which stacks each stack reads | `find_links`, `object_links`, `link` |
//! | Tell which outputs of a stack change | `exports` |
//! | Turn another stack's new output into overrides for a trial | `swaps`, `unit_trials`, `own_members` |
//! | Run one trial | `trial_rules` |
//! | Find what each output reaches | `stale_inputs`, `stand_in_paths` |
//! | Tell what that replaces or destroys | `next_steps` |
//! | Do that for each stack, upstream first | this file |

mod exports;
mod find_links;
mod limits;
mod link;
mod model;
mod next_steps;
mod object_links;
mod own_members;
mod stack;
mod stale_inputs;
mod stand_in_paths;
mod swaps;
#[cfg(test)]
mod tests;
mod trial_rules;
mod unit_trials;

pub use model::{Certainty, Gone, Missing, Needs, NextAction, NextStep, StaleInput};
pub use stack::{Home, Stack, Tool};

use crate::base::threads;
use crate::redact::Secrets;
use exports::Exports;
use limits::ROUNDS_IN_A_CIRCLE;
use link::{Channel, Links};

/// What each stack needs of the others.
pub fn follow(stacks: &[Stack], secrets: &Secrets) -> Vec<Needs> {
    let index = find_links::StackIndex::new(stacks, secrets);
    let links = threads::each((0..stacks.len()).collect(), |at| index.links_of(at));
    let mut planned: Vec<Exports> = stacks.iter().map(exports::of_outputs).collect();
    for link in links.iter().flat_map(|links| &links.all) {
        if let (Some(at), Channel::Object { attributes, .. }) = (link.upstream, &link.channel) {
            planned[at].extend(exports::of_attributes(&stacks[at], attributes));
        }
    }

    let (mut exports, mut needs) = (planned.clone(), Vec::from_iter(stacks.iter().map(|_| Needs::default())));
    let (levels, has_circle) = levels(&links);
    let changes = |exports: &Exports| exports.values().filter(|export| export.change().is_some()).count();
    let mut grew_in_last_round = vec![false; stacks.len()];
    for level in std::iter::repeat_n(&levels, if has_circle { ROUNDS_IN_A_CIRCLE } else { 1 }).flatten() {
        let read = |at: usize| (at, stale_inputs::find(&stacks[at], &links[at], &planned[at], &exports, secrets));
        for (at, (stale_inputs, own_exports)) in threads::each(level.clone(), read) {
            grew_in_last_round[at] = has_circle && changes(&own_exports) > changes(&exports[at]);
            (needs[at].stale_inputs, exports[at]) = (stale_inputs, own_exports);
        }
    }

    let changing: Vec<usize> =
        (0..stacks.len()).filter(|at| exports::may_change(&stacks[*at], &exports[*at])).collect();
    for (at, (needs, links)) in needs.iter_mut().zip(&links).enumerate() {
        let unplanned = links.upstreams().map(|it| &stacks[it]).filter(|it| it.context.is_none() && !it.is_excluded);
        needs.unplanned = unplanned.map(|stack| stack.label.clone()).collect();
        needs.unplanned.sort();
        needs.unplanned.dedup();
        needs.problems = links.problems.clone();
        needs.problems.extend(links.unfollowed.iter().filter_map(|link| link.problem(at, stacks, &changing)));
        if links.upstreams().any(|upstream| grew_in_last_round[upstream]) {
            needs
                .problems
                .push("it reads stacks that read each other in a circle, which was not followed to its end".into());
        }
    }
    needs
}

/// The stacks in groups of which each reads only earlier groups, and whether that took breaking a circle.
fn levels(links: &[Links]) -> (Vec<Vec<usize>>, bool) {
    let (mut levels, mut has_circle) = (Vec::new(), false);
    let mut is_done = vec![false; links.len()];
    while let Some(first) = is_done.iter().position(|is_done| !is_done) {
        let is_ready = |at: &usize| !is_done[*at] && links[*at].upstreams().all(|upstream| is_done[upstream]);
        let mut level: Vec<usize> = (first..links.len()).filter(is_ready).collect();
        if level.is_empty() {
            has_circle = true;
            level.push(first);
        }
        for at in &level {
            is_done[*at] = true;
        }
        levels.push(level);
    }
    (levels, has_circle)
}
