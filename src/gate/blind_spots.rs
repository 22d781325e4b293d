//! Finds what a gate cannot see in a report. To find nothing there would prove nothing.

use std::io;

use super::culprit::GateCulprit;
use crate::base::value::{ChangeId, UnknownId};
use crate::explain::causes::OwnCause;
use crate::explain::trace::Unknown;
use crate::input::plan::{Action, ActionReason, Owner};
use crate::redact::MASK;
use crate::render;
use crate::report::{OriginKind, Report, Source};

/// The unknown values that might have a preview, if their source or a template had been found.
pub fn unpreviewed(report: &Report) -> impl Iterator<Item = &Unknown> {
    report.unknowns.iter().filter(|Unknown { origin: of, .. }| {
        of.kind != OriginKind::Provider && (of.location.is_none() || !of.certain) && of.preview.is_none()
    })
}

/// The changes with an argument that was not worked out for lack of its source.
pub fn changes_without_source(report: &Report) -> Vec<GateCulprit> {
    let mut unknowns: Vec<&Unknown> =
        unpreviewed(report).filter(|it| it.origin.location.is_none() && it.owner.as_change().is_some()).collect();
    unknowns.dedup_by_key(|unknown| unknown.owner);
    let culprit = |Unknown { address, path, .. }: &Unknown| {
        GateCulprit::at(
            Some(address),
            format!("{address} (cannot tell what {path} will be without source. Pass --source)"),
        )
    };
    unknowns.into_iter().map(culprit).collect()
}

/// If only unknown values force this replacement, and none is shown to change: the first that has no forecast.
pub fn unforecast_forcing_value(report: &Report, id: ChangeId) -> Option<&Unknown> {
    let (change, forecasts) = (report.change(id), &report.forecasts);
    let has_known_cause = report.causes.get(id).is_some_and(|it| it.edits.iter().any(OwnCause::forces_replacement));
    if !change.action.replaces()
        || !matches!(change.reason, None | Some(ActionReason::CannotUpdate))
        || forecasts.needless.contains_key(&id)
        || has_known_cause
    {
        return None;
    }
    // Old plans do not say what forces a replacement.
    let forces = |unknown: &Unknown| change.replace_paths.is_empty() || change.replace_paths.overlaps(&unknown.path);
    let forcing = report.unknown_ids_of(Owner::Change(id)).map(|id| (id, &report.unknowns[id.0]));
    let forcing: Vec<_> = forcing.filter(|(_, it)| it.origin.kind != OriginKind::Provider && forces(it)).collect();
    let will_change = |id: UnknownId| forecasts.unknowns.get(&id).is_some_and(|forecast| !forecast.is_same());
    // What is attached to a new object, or to one that gets a new value, must follow it.
    let is_new = |Source { attribute, .. }: &Source| {
        // That a whole value changes says nothing of a part of it.
        let is_whole = |id: &UnknownId| report.unknowns[id.0].path == attribute.path;
        report.change(attribute.change).action == Action::Create
            || attribute.unknown.filter(is_whole).is_some_and(will_change)
    };
    let is_needed = |(id, Unknown { origin, .. }): &(UnknownId, &Unknown)| {
        will_change(*id) || !origin.functions.is_empty() || origin.certain && origin.sources.iter().any(is_new)
    };
    let open = forcing.iter().find(|(id, _)| !forecasts.unknowns.contains_key(id))?;
    (!forcing.iter().any(is_needed)).then_some(open.1)
}

/// Whether anything that a gate can read is masked.
pub fn has_mask(report: &Report) -> bool {
    /// Fails at the first mask. No string is split between two writes.
    struct MaskSearch;
    impl io::Write for MaskSearch {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            let is_masked = memchr::memmem::find(bytes, MASK.as_bytes()).is_some();
            if is_masked { Err(io::ErrorKind::Other.into()) } else { Ok(bytes.len()) }
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    report.changes.iter().any(|change| change.before.has_mask() || change.after.has_mask())
        || render::json(std::slice::from_ref(report), &mut MaskSearch).is_err()
}

#[cfg(test)]
mod tests {
    use crate::explain::samples::SamplePlan;
    use crate::gate::Condition;

    #[test]
    fn a_replacement_by_a_part_of_a_changing_value_cannot_be_judged_without_source() {
        let culprits = |name: &str, has_source: bool| {
            let sample = SamplePlan::new(
                &format!(
                    r#"resource "terraform_data" "a" {{ input = {{ name = "{name}", size = 2 }} }}
                       resource "terraform_data" "b" {{ triggers_replace = terraform_data.a.output.name }}"#
                ),
                &format!(
                    r#"update terraform_data.a {{ input = {{ name = "web" -> "{name}", size = 1 -> 2 }}, output = {{ name = "web", size = 1 }} -> unknown }}
                       replace terraform_data.b {{ id = "1" -> unknown, triggers_replace = forces("web" -> unknown) }}"#
                ),
            );
            let report = if has_source { sample } else { sample.without_source() }.report();
            Vec::from_iter(Condition::Needless.culprits(&report).into_iter().map(|culprit| culprit.text))
        };
        assert_eq!(culprits("web", true), ["terraform_data.b"]);
        assert!(culprits("api", true).is_empty());
        assert!(culprits("web", false)[0].contains("cannot tell whether triggers_replace will change without source"));
    }
}
