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

/// For each change, the paths at which a trial supposes that an `UnseenCause` were gone.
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
    /// How many of its values let in every network address, as `0.0.0.0/0` does.
    pub fn openings(&self, change: &ResourceChange) -> usize {
        fn count(value: &Value, is_open: &dyn Fn(&str) -> bool) -> usize {
            let inner = value.unmarked().children().map(|child| count(child, is_open));
            usize::from(value.as_str().is_some_and(|text| is_open(text))) + inner.sum::<usize>()
        }
        let knowledge = change.knowledge();
        let text_of = |name: &str| change.after.field(name).as_str().map(|text| &**text);
        let arguments = self.written.entries().iter();
        arguments.map(|(name, value)| count(value, &|text| knowledge.admits_all(name, text, text_of))).sum()
    }
}
