//! What blame gives to a trial, and what such a trial records of each change.

use std::cell::{OnceCell, RefCell};
use std::sync::Arc;

use by_address::ByAddress;
use foldhash::HashMap;

use super::file_versions::TrialFiles;
use super::focus::Focus;
use super::imports::Imports;
use crate::base::address::Step;
use crate::base::compare::Fingerprint;
use crate::base::providers::exposure::{self, Door, TrafficRule};
use crate::base::value::{ChangeId, Value};
use crate::eval::trial::{Baseline, ObjectInputs};
use crate::explain::causes::Causes;
use crate::explain::forecast::Forecasts;
use crate::input::plan::{Plan, ResourceChange};

/// What the trials of one search share.
#[derive(Clone, Copy)]
pub struct TrialSetup<'a> {
    pub plan: &'a Plan,
    pub causes: &'a Causes,
    pub focus: &'a Focus,
    pub view: ObjectView,
    /// If given, a difference does not pass through a value that is forecast to stay, nor through a `depends_on`.
    pub forecasts: Option<&'a Forecasts>,
}

/// What a reference to an object yields.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ObjectView {
    /// The planned object, altered where the trial gives it other arguments.
    Planned,
    /// The same, but a value is unknown wherever Terraform calls it so, even if we can work it out.
    AsTerraform,
    /// The object in the state, so that the result can be compared with an old value.
    State,
    /// The planned object, unaltered. But a data source or a local that only the head declares is gone with its edit.
    Declarations,
}

/// For each change, the paths at which a trial supposes that an `PlacedSuspect` were gone.
pub type RemovedCauses<'a> = HashMap<ChangeId, Vec<&'a [Step]>>;

/// A list that many links share, by its address: reading it again for each would take quadratic time.
pub type SharedChanges = ByAddress<Arc<[ChangeId]>>;

/// Blame's part of one trial. `trial_rules` implements it.
pub struct BlameRules<'a> {
    pub setup: TrialSetup<'a>,
    /// None if the trial undoes no edits, since there is no base.
    pub files: Option<&'a TrialFiles<'a>>,
    pub removed_causes: RemovedCauses<'a>,
    /// Caches the fingerprint of each list of changes that deferred reads wait for.
    pub awaited: RefCell<HashMap<SharedChanges, Fingerprint>>,
    pub imports: OnceCell<Imports>,
}

/// A change's evaluated arguments, as far as they are in focus, and all else that decides what happens to it.
pub type ChangeInputs = ObjectInputs<ChangeDetails>;
pub type ChangeBaseline = Baseline<ChangeDetails>;

#[derive(Default)]
pub struct ChangeDetails {
    /// Whether the configuration asks for the instance. None if a hole decides.
    pub exists: Option<bool>,
    /// It is moved, this source lacks its new block, and so its arguments are those of its old block.
    pub uses_old_block: bool,
    /// The default tags that it takes from its provider, by the attribute that they go into.
    pub defaults: Value,
    /// Whether it exists, and what replaces it while its values stay: a trigger, or a value of another type.
    pub identity: Fingerprint,
    /// `identity` and the arguments that force a replacement: all that decides whether it is a new object.
    pub forcing: Fingerprint,
    /// All of its fingerprint but its arguments.
    pub besides_arguments: Fingerprint,
}

impl<'a> BlameRules<'a> {
    pub fn new(setup: TrialSetup<'a>, files: Option<&'a TrialFiles<'a>>, removed_causes: RemovedCauses<'a>) -> Self {
        BlameRules { setup, files, removed_causes, awaited: RefCell::default(), imports: OnceCell::new() }
    }
}

impl ChangeInputs {
    /// How much its rules let in from the internet: a point for each port of each rule, less those that they deny.
    pub fn openings(&self, change: &ResourceChange) -> i64 {
        let type_name = &change.instance.resource.type_name;
        if !exposure::may_have_rules(type_name, &change.after) {
            return 0;
        }
        let rules = exposure::rules(type_name, &self.written).into_iter();
        let points = |rule: TrafficRule| {
            let ports = if let Door::Ports(_, ports) = &rule.door {
                i64::from(*ports.end()) - i64::from(*ports.start()) + 1
            } else {
                1
            };
            if rule.denies { -ports } else { ports }
        };
        rules.filter(|rule| rule.may_reach_internet() && rule.is_readable()).map(points).sum()
    }
}
