//! What the caller gives to blame.

use super::model::Repository;
use crate::base::address::Str;
use crate::eval::terragrunt::UnitPlace;
use crate::eval::{Context, Files};
use crate::explain::causes::Causes;
use crate::explain::forecast::Forecasts;
use crate::redact::Secrets;

/// One plan, with what the earlier stages have found.
pub struct Case<'a> {
    pub context: Context<'a>,
    pub causes: &'a Causes,
    pub forecasts: &'a Forecasts,
    pub secrets: &'a Secrets,
    /// The files that were given to `-var-file`, from the root module.
    pub var_files: &'a [Str],
    pub unit: Option<&'a UnitPlace>,
    /// The source is what was planned, as far as we can tell.
    pub trusts_source: bool,
}

/// The previous version of the root module, and of the files around it.
pub struct Base {
    pub name: String,
    pub files: Box<dyn Files>,
    pub repository: Option<Repository>,
}
