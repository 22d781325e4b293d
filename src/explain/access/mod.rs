//! Who may do what, before and after the apply.

use super::objects::StackObjects;
use crate::redact::Secrets;

#[derive(Debug, Default)]
pub struct Access {}

pub fn find<'a>(_objects: &'a StackObjects<'a>, _secrets: &Secrets) -> Access {
    Access {}
}
