//! Follows the secrets that Terraform does not, through the source that was planned, or else by the references in plan JSON.
//!
//! These are the root variables that are only named like a secret, the attributes that hold an unmarked copy of a secret,
//! and what a data source renders from one. A value that would give such a secret away is masked as a whole.

use foldhash::HashSet;

use super::copies::{masks_in, texts_with_copies};
use super::holes::{HolesForSecrets, hole_for_secret};
use super::parts::SecretParts;
use super::rotated::declare_rotated_secrets;
use crate::base::address::{Mode, Step, Str};
use crate::base::paths::PathSet;
use crate::base::providers::secret_hints::is_harmless;
use crate::base::threads;
use crate::base::value::convert::as_literal;
use crate::base::value::{Hole, Mark, Value};
use crate::eval::{Context, Evaluator, Hypothesis, Pass};
use crate::explain::trace::descend::{Descent, write};
use crate::input::config::Module;
use crate::input::plan::{Action, Owner, Plan, ResourceChange, withheld};
use crate::redact::{Declared, Secrets};

pub struct UnfollowedSecrets {
    /// The root variables that are named like a secret or have such a key, with a hole for each secret.
    variables: Value,
    /// Masks the copies of all secrets that are known so far.
    copies: Secrets,
}

/// Evaluates one part of a plan.
pub struct SecretFollower<'a> {
    copies: &'a Secrets,
    planned: Evaluator<'a>,
    prior: Evaluator<'a>,
    parts: SecretParts<'a>,
}

impl UnfollowedSecrets {
    /// None if the plan has none. Fills in its `texts_with_secrets`, marks the hashes that providers make of those, and
    /// declares the old text that such a secret may have replaced. `written` gives what the configuration writes for the
    /// unknown values.
    pub fn find(
        plan: &mut Plan,
        root: &Module,
        declared: &mut Declared,
        written: impl FnOnce(&Plan) -> Vec<(Owner, Value)>,
    ) -> Option<UnfollowedSecrets> {
        let is_sensitive = |name| root.variables.get(name).is_none_or(|variable| variable.sensitive);
        let given = plan.variables.entries().iter().filter(|(name, _)| !is_sensitive(name));
        let named = withheld::nested(&Value::object(given.map(|(name, value)| (name.clone(), as_literal(value)))));
        let is_declared = !declared.inputs.is_empty() || !declared.marked.is_empty() || !declared.lines.is_empty();
        if !named.has_secret() && !is_declared && !objects(plan).any(|(_, values)| values.has_secret()) {
            return None;
        }
        let mut copies = Secrets::new([(&*plan, &*declared)].into_iter(), &[]);
        // With those masked, the rest of their documents can be shown.
        if declare_rotated_secrets(plan, root, &named, &copies, declared, written) {
            copies = Secrets::new([(&*plan, &*declared)].into_iter(), &[]);
        }
        let with_holes = |(name, value): &(Str, Value)| Some((name.clone(), with_holes(value, &copies)?));
        let variables = Value::object(named.entries().iter().filter_map(with_holes));
        plan.conceal_hashes(|argument| copies.value(argument).has_mask());
        // Terraform follows any other secret from one resource to the next, so only a provider makes unmarked copies of it.
        let may_hold_one =
            |(mode, values): &(Mode, &Value)| !variables.is_empty() || *mode == Mode::Data || values.has_secret();
        let searched = Vec::from_iter(objects(plan).filter(may_hold_one));
        let texts = threads::flat_map(&searched, |(_, values)| texts_with_copies("", values, &copies));
        plan.texts_with_secrets = HashSet::from_iter(texts);
        let renders_one = |it: &ResourceChange| {
            it.action == Action::Read && it.after.has_secret() && it.knowledge.renders_a_document()
        };
        (!variables.is_empty() || !plan.texts_with_secrets.is_empty() || plan.changes.iter().any(renders_one))
            .then_some(UnfollowedSecrets { variables, copies })
    }

    /// Runs `work` with a follower of its own.
    pub fn with_follower<R>(&self, context: Context, work: impl FnOnce(&mut SecretFollower) -> R) -> R {
        let holds_a_secret = |text: &Str| context.inventory.plan.texts_with_secrets.contains(text);
        let holes: &dyn Hypothesis = &HolesForSecrets::new(&self.variables, &self.copies, &holds_a_secret);
        let [planned, prior] =
            [Pass::Planned, Pass::Prior].map(|pass| Evaluator::new(context, pass).with_hypothesis(holes));
        work(&mut SecretFollower { copies: &self.copies, planned, prior, parts: SecretParts::new(context.inventory) })
    }
}

/// The old and the new values of all objects.
fn objects(plan: &Plan) -> impl Iterator<Item = (Mode, &Value)> {
    let sides =
        plan.changes.iter().flat_map(|it| [&it.before, &it.after].map(|side| (it.instance.resource.mode, side)));
    sides.chain(plan.state.iter().map(|it| (it.instance.resource.mode, &it.values)))
}

/// None if it has no secret. A value whose copies are not masked, such as a plain word, is none.
fn with_holes(named: &Value, copies: &Secrets) -> Option<Value> {
    match named {
        Value::Secret(secret) => copies.value(secret.reveal()).has_mask().then(hole_for_secret),
        _ => named.with_changed_children(|_, child| with_holes(child, copies)),
    }
}

impl SecretFollower<'_> {
    /// The places in an object at which a side would give a secret away. `withheld` are those of its known values that are
    /// made from something that no preview shows.
    pub fn exposed(&mut self, owner: Owner, withheld: &[Vec<Step>]) -> Vec<Vec<Step>> {
        let plan = self.planned.context().inventory.plan;
        let (before, after) = plan.sides(owner);
        let is_all_old = plan.has_only_old_values(owner);
        let has_old_value = !before.is_null() && (is_all_old || after.has_hole());
        if withheld.is_empty() && !has_old_value {
            return Vec::new();
        }
        let new = (!is_all_old).then(|| write(&mut self.planned, plan, owner, &|_| true)).flatten();
        // Without a known new value, only the old objects show that the old one is made from a secret.
        let old = has_old_value.then(|| write(&mut self.prior, plan, owner, &|_| true)).flatten();
        let drifted = if is_all_old { after } else { &Value::NULL };
        let (mut exposed, withheld) = (Vec::new(), PathSet::from_iter(withheld.iter().map(Vec::as_slice)));
        for (side, written, is_old) in
            [(after, &new, false), (before, &new, false), (before, &old, true), (drifted, &old, true)]
        {
            let Some(written) = written else { continue };
            let (descent, whole) = (Descent::run(side, written), written.value());
            for (path, [real, shape]) in descent.unmarked.into_iter().zip(descent.unmarked_values) {
                if exposed.last() == Some(&path) {
                    continue;
                }
                let attribute_of = |object: &Value| object.within(&path[..path.len().min(1)]);
                let is_suspect = match is_old {
                    true => is_all_old || attribute_of(after).is_some_and(|attribute| attribute.has_hole()),
                    // A hole for a secret also hides what that secret only decides. With the real secret, that is not withheld.
                    false => withheld.overlaps(&path),
                };
                // Terraform itself follows what is sensitive.
                let is_unfollowed = attribute_of(&whole).as_ref().unwrap_or(&whole).has_inferred_mark()
                    && shape.mark() != Some(Mark::Sensitive);
                let new = after.within(&path).filter(|_| !is_all_old).unwrap_or_default();
                if is_suspect && is_unfollowed && !real.has_hole() && self.gives_a_secret_away(&real, &shape, &new) {
                    exposed.push(path);
                }
            }
        }
        exposed
    }

    /// Whether a part of `real` that stands in the place of a secret in `shape` holds no copy that would be masked. `real`
    /// is the `new` value, or an old one.
    fn gives_a_secret_away(&mut self, real: &Value, shape: &Value, new: &Value) -> bool {
        let masks = |value: &Value| masks_in(&self.copies.value(value));
        let lacks_copy = |value: &Value| !value.is_empty() && masks(value).is_empty();
        let own_masks = masks(real);
        if own_masks.is_empty() {
            // An old text may come from another template, in which the secret stood elsewhere.
            let is_text = matches!(shape.as_hole(), Some(Hole::Template(_) | Hole::Encoded(..)))
                && real.as_str().is_some_and(|text| !is_harmless(text));
            return is_text || self.parts.of_value(real, shape).iter().any(lacks_copy);
        }
        // The old value has all secrets of the new one, so none is rotated, and what does not fit is an edit.
        if !real.same(new) && !new.is_null() && !new.has_hole() && masks(new).is_subset(&own_masks) {
            return false;
        }
        // A collection or several words are more likely what a secret only decides, or what an edit has changed.
        let is_word = |part: &&Value| part.as_str().is_some_and(|text| !text.contains(char::is_whitespace));
        real.as_str().is_some() && self.parts.of_value(real, shape).iter().filter(is_word).any(lacks_copy)
    }
}
