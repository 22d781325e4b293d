//! What the parts of the page share.

use super::anchors::Anchors;
use super::groups::{self, PageGroup};
use super::ids::Ids;
use crate::base::threads;
use crate::base::value::ChangeId;
use crate::render::view::View;
use crate::report::{Flow, Report, StackRow};

/// One report, with all that the parts of the page need to link to each other.
pub struct Review<'a> {
    pub report: &'a Report,
    pub row: &'a StackRow<'a>,
    /// Those of its overview, and of its part of the diff.
    pub id: String,
    pub diff_id: String,
    pub view: View,
    pub flow: Flow<'a>,
    pub groups: Vec<PageGroup>,
    pub anchors: Anchors<'a>,
}

impl<'a> Review<'a> {
    pub fn new(row: &'a StackRow<'a>, view: View, ids: &mut Ids) -> Self {
        let report = row.report;
        ids.start_plan(report.label.as_deref());
        let groups = || if view.summary { Vec::new() } else { groups::of(report, ids) };
        let (groups, flow) = threads::both_if_long(report.changes.len(), groups, || Flow::new(report));
        let anchors = Anchors::new(report, &groups, &flow, ids);
        Review { report, row, id: ids.take("!overview"), diff_id: ids.take("!diff"), view, flow, groups, anchors }
    }

    /// Whether it is a needless replacement, or an update or a read that is expected to change nothing.
    pub fn is_for_nothing(&self, id: ChangeId) -> bool {
        self.report.is_idle(id) || self.report.forecasts.needless.contains_key(&id)
    }
}
