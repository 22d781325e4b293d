//! Follows outputs from one plan of a run into the next, to find the inputs that are stale.
//!
//! A stack is evaluated again with what it reads in the place of what it has read. What comes out otherwise is reached,
//! its own outputs included, and those go on to the next stack.

mod doubts;
mod exports;
mod inputs;
mod links;
mod model;
mod objects;
mod places;
mod reader;
mod subjects;
mod trial;

pub use model::{Certainty, Gone, Missing, Needs, StaleInput};

use crate::base::address::Str;
use crate::base::threads;
use crate::eval::Context;
use crate::eval::terragrunt::TreeOnDisk;
use crate::explain::forecast::Prospect;
use crate::redact::{Label, Secrets};
use exports::Exports;
use links::{Channel, Links};

/// Stacks that read each other in a circle are gone through this often.
const ROUNDS_IN_A_CIRCLE: usize = 3;

/// Where a stack's source is.
#[derive(Default)]
pub struct Home {
    /// Absolute. None if it is not at hand.
    pub dir: Option<Str>,
    pub tool: Tool,
}

#[derive(Default)]
pub enum Tool {
    #[default]
    Terraform,
    /// With the tree that holds the unit, if that was found.
    Terragrunt(Option<TreeOnDisk>),
}

/// One stack of the run.
pub struct Stack<'a> {
    pub name: &'a str,
    /// Its name as it is shown.
    pub label: Label,
    pub home: &'a Home,
    /// None if it has no plan, or one that failed.
    pub context: Option<Context<'a>>,
    pub prospects: &'a [Prospect],
    pub is_excluded: bool,
    /// Its directory was found, so we can tell whether Terragrunt sets its variables.
    pub is_located: bool,
    /// All its source is at hand and is what was planned, as far as we can tell.
    pub trusts_source: bool,
}

/// What each stack needs of the others.
pub fn follow(stacks: &[Stack], secrets: &Secrets) -> Vec<Needs> {
    let run = links::StackIndex::new(stacks, secrets);
    let links = threads::each((0..stacks.len()).collect(), |at| Links::new(&run, at));
    let mut own: Vec<Exports> = stacks.iter().map(exports::planned).collect();
    for link in links.iter().flat_map(|links| &links.all) {
        if let (Some(at), Channel::Object(_, attributes)) = (link.upstream, &link.channel) {
            own[at].extend(exports::of_attributes(&stacks[at], attributes));
        }
    }
    let (mut exports, mut needs) = (own.clone(), Vec::from_iter(stacks.iter().map(|_| Needs::default())));
    let (waves, has_circle) = waves(&links);
    for wave in waves.iter().cycle().take(waves.len() * if has_circle { ROUNDS_IN_A_CIRCLE } else { 1 }) {
        let read = |at: usize| (at, reader::read(stacks, at, &links[at], &own[at], &exports, secrets));
        for (at, found) in threads::each(wave.clone(), read) {
            (needs[at], exports[at]) = found;
        }
    }
    let changing = doubts::changing(stacks, &exports);
    for (at, links) in links.iter().enumerate() {
        needs[at].problems.extend(links.doubts.iter().filter_map(|doubt| doubt.problem(at, stacks, &changing)));
    }
    needs
}

/// The stacks in groups that read only earlier ones, and whether that took breaking a circle.
fn waves(links: &[Links]) -> (Vec<Vec<usize>>, bool) {
    let (mut waves, mut has_circle) = (Vec::new(), false);
    let mut is_done = vec![false; links.len()];
    while let Some(first) = is_done.iter().position(|is_done| !is_done) {
        let is_ready = |at: &usize| links[*at].all.iter().filter_map(|link| link.upstream).all(|it| is_done[it]);
        let mut wave: Vec<usize> = (first..links.len()).filter(|at| !is_done[*at]).filter(is_ready).collect();
        has_circle |= wave.is_empty();
        wave.extend(wave.is_empty().then_some(first));
        wave.iter().for_each(|at| is_done[*at] = true);
        waves.push(wave);
    }
    (waves, has_circle)
}
