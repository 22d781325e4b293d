//! Tells for each output that changes whether the base differs from the state there too.

use super::measure::Measure;
use super::model::{NotTraced, Outside};
use super::outside::Inquiry;
use super::outside_values::{Standing, doubt_of};
use super::suspects::{Suspect, named};
use crate::base::compare::{Comparison, Storage, Verdict};
use crate::base::providers::Knowledge;
use crate::input::plan::Owner;

impl Inquiry<'_, '_> {
    /// The measures are of the base with the objects of the state, of the base and of the head. If the output
    /// `is_unexplained`, no edit and no other change is behind it.
    pub fn suspects_of_output(
        &mut self,
        at: usize,
        [applied, base, head]: [&Measure; 3],
        is_unexplained: bool,
    ) -> Vec<Suspect> {
        let output = &self.plan.outputs[at];
        let (sides, knowledge) = ([&output.before, &output.after], Knowledge::default());
        let comparison = Comparison::new(Storage::Exact, &knowledge, &[]);
        let standing = Standing::new(comparison, [&applied.value, &head.value], sides);
        let is_planned_alike = is_unexplained
            && base.fingerprint.compare(&head.fingerprint) == Verdict::Same
            && !applied.fingerprint.is_blind
            && !output.after.has_hole();

        let mut suspects = Vec::new();
        if self.is_new_in_every_plan(&base.value) {
            suspects.push(Suspect::Outside(Outside::Always));
        } else if is_planned_alike || standing != Standing::Agrees {
            let written = self.inputs.1.root_output(&output.name).map(|written| written.value()).unwrap_or_default();
            let inputs = self.inputs(&written, sides);
            // A Terragrunt unit may have given the root module itself another version.
            let of_root = self.settings.upgrades.iter().filter(|upgrade| upgrade.calls.is_empty());
            let upgrades = named(of_root.flat_map(|upgrade| upgrade.edits.iter().copied()));
            suspects = match standing {
                _ if is_planned_alike => self.first_of([upgrades, inputs]),
                Standing::Differs => self.first_of([upgrades, inputs]),
                _ => doubt_of(&inputs),
            };
        }
        if self.differ_by_workspace(&base.value, &head.value) {
            suspects.push(Suspect::Unnamed(NotTraced::Workspace));
        }
        self.unless_blind(Owner::Output(at), suspects)
    }
}
