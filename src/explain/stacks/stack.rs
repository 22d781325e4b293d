//! What the caller tells of each stack of the run.

use crate::base::address::Str;
use crate::eval::Context;
use crate::eval::terragrunt::TreeOnDisk;
use crate::explain::forecast::Prospect;
use crate::redact::Label;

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
    /// What each output of its plan is forecast to become.
    pub prospects: &'a [Prospect],
    /// Terragrunt left it out of the run on purpose.
    pub is_excluded: bool,
    /// Its directory was found, so we can tell whether Terragrunt sets its variables.
    pub is_located: bool,
    /// All its source is at hand and is what was planned, as far as we can tell.
    pub trusts_source: bool,
}
