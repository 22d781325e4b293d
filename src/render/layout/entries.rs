//! Lays out whole entries of a report: resources with their headers, outputs, actions and checks.

use std::cell::LazyCell;
use std::fmt::Display;

use super::collections::{Width, key_width};
use super::line::{NO_SYMBOL, Role, Shown};
use super::values::Setting;
use super::writer::{FoldedInstances, Layout};
use crate::base::address::{Mode, without_keys};
use crate::base::providers::about_type;
use crate::base::value::ChangeId;
use crate::input::plan::{Action, ActionReason, Engine, Owner};
use crate::report::diff::{DiffAction, DiffNode, HoleFilling};
use crate::report::{AlikeChanges, Change, Check, Deferred, Invocation, words};

const TOP: Setting = Setting { depth: 0, to_null: true, unfolded: false, among_others: false, becomes_unknown: false };

/// The symbol of a resource's action, as wide as Terraform makes it.
pub fn symbol(action: &Action) -> &'static str {
    match action {
        Action::NoOp | Action::Open => NO_SYMBOL,
        Action::Create => "  +",
        Action::Read => " <=",
        Action::Update => "  ~",
        Action::Delete => "  -",
        Action::DeleteThenCreate => "-/+",
        Action::CreateThenDelete => "+/-",
        Action::Forget => " .",
        Action::CreateThenForget => "+/.",
        Action::ForgetThenCreate => "./+",
        Action::Other(_) => "  ?",
    }
}

impl<'a> Layout<'a, '_> {
    /// The diff of the first of them, under a header that counts the others.
    pub fn alike(&mut self, group: &AlikeChanges<'a>) {
        self.group = Some(FoldedInstances { others: group.others(), differs_from: group.differs_from });
        match group.members[0] {
            (Owner::Change(id), _) => self.change(id),
            (_, change) => self.drift(change),
        }
        self.group = None;
    }

    /// A planned change, with the provider actions that it triggers.
    pub fn change(&mut self, id: ChangeId) {
        let change = self.report.change(id);
        let verdict = match self.report.idle_update(id) {
            Some(true) => ["will be updated in-place, but nothing will change", "", ""],
            Some(false) => ["will be updated in-place, but is expected to change nothing", "", ""],
            None if self.report.is_idle(id) => ["will be read during apply, but is expected to change nothing", "", ""],
            None if self.report.is_previewed_read(id) => {
                ["will be read during apply; its result is shown where it is used", "", ""]
            }
            None => self.verdict(change),
        };
        self.header(change, verdict);
        self.only(if self.report.is_one_line(id) { Shown::Full } else { Shown::Always }, |layout| {
            layout.body(id, change)
        });
    }

    fn body(&mut self, id: ChangeId, change: &'a Change) {
        self.notes(change);
        if let Some(edits) =
            self.report.blame.as_ref().and_then(|blame| words::behind_in_brief(blame, Owner::Change(id)))
        {
            self.note(self.comment_mark(change), edits);
        }
        words::notes_in_diff(self.report, id).iter().for_each(|note| self.note(self.comment_mark(change), note));
        self.resource(change);
        for (event, when) in [(true, "before"), (false, "after")] {
            let invocations = change.invocations.iter().map(|at| &self.report.invocations[*at]);
            let is_before = |one: &Invocation| one.trigger.as_ref().is_some_and(|(_, on)| on.starts_with("Before"));
            let invocations: Vec<_> = invocations.filter(|one| is_before(one) == event).collect();
            if !invocations.is_empty() {
                self.blank();
                self.prose(&[(Role::Strong, &format!("    # Actions to be invoked {when} this change in order:"))]);
            }
            for invocation in invocations {
                self.prose(&[(Role::Plain, "    # "), (Role::Plain, &invocation.address)]);
                self.action_block(invocation);
            }
        }
    }

    /// A change made outside of Terraform.
    pub fn drift(&mut self, change: &'a Change) {
        let verdict = match change.action {
            Action::Update if self.others_in_group() > 0 => ["have changed", "", ""],
            Action::Update => ["has changed", "", ""],
            Action::Delete
                if self.report.explained && about_type(change.mode, &change.type_name).expiry().is_some() =>
            {
                ["has expired", "", ""]
            }
            Action::Delete => ["has been deleted", "", ""],
            _ => self.verdict(change),
        };
        self.header(change, verdict);
        self.notes(change);
        self.resource(change);
    }

    pub fn deferred(&mut self, deferred: &'a Deferred) {
        self.prose(&[(Role::Plain, "  # "), (Role::Strong, &deferred.change.address), (Role::Plain, " was deferred")]);
        self.note("  #", deferral(&deferred.reason));
        self.resource(&deferred.change);
    }

    /// A provider action that stands under no change.
    pub fn invocation(&mut self, invocation: &'a Invocation) {
        let verdict = if invocation.deferred.is_some() { " was deferred" } else { " will be invoked" };
        self.prose(&[(Role::Plain, "  # "), (Role::Strong, &invocation.address), (Role::Plain, verdict)]);
        if let Some(reason) = &invocation.deferred {
            self.note("  #", deferral(reason));
        }
        if let Some((address, event)) = &invocation.trigger {
            self.note("  #", format_args!("triggered by {event} of {address}"));
        }
        self.action_block(invocation);
    }

    /// Says what the symbol of an action means.
    pub fn legend(&mut self, action: &Action, meaning: &'static str) {
        self.begin(0, if *action == Action::Forget { "  ." } else { symbol(action) }, DiffAction::Keep);
        self.plain(meaning);
        self.end();
    }

    /// All changed outputs.
    pub fn outputs(&mut self) {
        let report = self.report;
        let width = report.outputs.iter().map(|output| key_width(&output.name, false)).max().map(Width::of);
        for (_, output) in report.listed_outputs() {
            self.entry(
                &report.output_diff(output, HoleFilling::Expected),
                TOP,
                &|layout| layout.key(&output.name, false, width),
                "",
            );
        }
    }

    /// A check that has failed, with its messages.
    pub fn check(&mut self, check: &'a Check) {
        self.begin(0, "  !", DiffAction::Keep);
        self.put(Role::Strong, &check.address);
        self.put(Role::Danger, if check.is_error() { " could not be checked" } else { " failed" });
        self.end();
        for line in check.problems.iter().flat_map(|problem| problem.lines()) {
            self.begin(1, NO_SYMBOL, DiffAction::Keep);
            self.put(Role::Plain, line);
            self.end();
        }
    }

    /// What happens to a resource, in three parts of which the second is alarming.
    fn verdict(&self, change: &Change) -> [&'static str; 3] {
        let plain = |text| [text, "", ""];
        match (&change.action, &change.reason) {
            (Action::Create, _) => plain("will be created"),
            (Action::Read, _) => plain("will be read during apply"),
            (Action::Update, _) => plain("will be updated in-place"),
            (Action::Delete, _) => ["will be ", "destroyed", ""],
            (Action::Forget, _) if self.report.engine == Engine::OpenTofu => {
                ["will be removed from the OpenTofu state but ", "will not be destroyed", ""]
            }
            (Action::Forget, _) if change.deposed.is_some() => {
                ["will be removed from Terraform state, but ", "will not be destroyed", ""]
            }
            (Action::Forget, _) => ["will no longer be managed by Terraform, but ", "will not be destroyed", ""],
            (Action::CreateThenForget | Action::ForgetThenCreate, _) => {
                ["must be ", "replaced", ", but the existing object will not be destroyed"]
            }
            (Action::NoOp | Action::Open, _) if change.import.is_some() => plain("will be imported"),
            (Action::NoOp | Action::Open, _) => plain("is unchanged"),
            (Action::Other(_), _) => ["has an ", "unrecognized action", ""],
            (_, Some(ActionReason::Tainted)) if self.report.engine == Engine::OpenTofu => {
                ["is tainted, so it must be ", "replaced", ""]
            }
            (_, Some(ActionReason::Tainted)) => ["is tainted, so must be ", "replaced", ""],
            (_, Some(ActionReason::Requested)) => ["will be ", "replaced", ", as requested"],
            (_, Some(ActionReason::Triggered)) => ["will be ", "replaced", " due to changes in replace_triggered_by"],
            _ => ["must be ", "replaced", ""],
        }
    }

    fn header(&mut self, change: &Change, [lead, alarm, rest]: [&'static str; 3]) {
        self.begin(0, "", DiffAction::Keep);
        self.plain(self.comment_mark(change));
        self.plain(" ");
        let previous = if change.action == Action::NoOp { change.previous_address.as_ref() } else { None };
        if let Some(previous) = previous {
            self.put(Role::Strong, previous);
            self.plain(" has moved to ");
        }
        self.put(Role::Strong, &change.address);
        if let Some(key) = &change.deposed {
            self.put_display(Role::Strong, format_args!(" (deposed object {key})"));
        }
        if let others @ 1.. = self.others_in_group() {
            self.put_display(Role::Strong, format_args!(" and {others} others"));
        }
        if previous.is_none() {
            self.plain(" ");
            self.plain(lead);
            self.put(Role::Danger, alarm);
            self.plain(rest);
        }
        if let Action::Other(names) = &change.action {
            self.put_display(Role::Plain, format_args!(": [{names}]"));
        }
        self.end();
    }

    /// How many further changes the current one stands for.
    fn others_in_group(&self) -> usize {
        self.group.iter().flat_map(|group| &group.others).map(|(_, count)| count).sum()
    }

    /// The lines in parentheses under a header.
    fn notes(&mut self, change: &Change) {
        let (mark, action) = (self.comment_mark(change), &change.action);
        if let Some(group) = self.group.take() {
            if let Some(count) = group.differs_from {
                self.prose(&[
                    (Role::Plain, "  # "),
                    (
                        Role::Danger,
                        &format!("(this differs from the {count} other instances that all have the same change)"),
                    ),
                ]);
            }
            // The header says it all if they are instances of one resource.
            let own = LazyCell::new(|| without_keys(&change.address));
            for (address, count) in
                group.others.iter().filter(|(address, _)| group.others.len() > 1 || *address != *own)
            {
                match count {
                    1 => self.note(mark, format_args!("the same for {address}")),
                    _ => self.note(mark, format_args!("the same for {count} instances of {address}")),
                }
            }
            self.group = Some(group);
        }
        if let Some(reason) = explanation(change) {
            self.note(mark, reason);
        }
        if change.deposed.is_some() && action.removes() {
            self.note(mark, "left over from a partially-failed replacement of this instance");
        }
        if self.is_terraform_forget(change) {
            self.note(mark, "destroy = false is set in the configuration");
        }
        if let Some(previous) = &change.previous_address
            && *action != Action::NoOp
        {
            self.note("  #", format_args!("moved from {previous}"));
        }
        let Some(import) = &change.import else { return };
        match &import.id {
            _ if *action == Action::NoOp && change.previous_address.is_none() => {}
            Some(id) => self.note("  #", format_args!("imported from \"{id}\"")),
            None => self.note("  #", "will be imported first"),
        }
        if import.generates_config {
            self.note("  #", "config will be generated");
        }
        if action.destroys() {
            self.prose(&[(Role::Plain, "  # "), (Role::Danger, "Warning: this will destroy the imported resource")]);
        }
    }

    fn note(&mut self, mark: &str, text: impl Display) {
        self.begin(0, "", DiffAction::Keep);
        self.put_display(Role::Plain, format_args!("{mark} ({text})"));
        self.end();
    }

    fn is_terraform_forget(&self, change: &Change) -> bool {
        self.report.engine == Engine::Terraform && matches!(change.action, Action::Forget | Action::CreateThenForget)
    }

    /// Terraform sets what it forgets one column to the left.
    fn comment_mark(&self, change: &Change) -> &'static str {
        if self.is_terraform_forget(change) { " #" } else { "  #" }
    }

    pub fn resource(&mut self, change: &'a Change) {
        let diff = self.report.diff(change, HoleFilling::Expected);
        let is_tofu_forget = change.action == Action::Forget && self.report.engine == Engine::OpenTofu;
        let edit = match change.action {
            Action::Create => DiffAction::Create,
            Action::Delete => DiffAction::Delete,
            Action::NoOp | Action::Read | Action::Forget => DiffAction::Keep,
            _ => DiffAction::Update,
        };
        self.begin(0, if is_tofu_forget { "  ." } else { symbol(&change.action) }, edit);
        self.plain(match change.mode {
            Mode::Managed => "resource ",
            Mode::Data => "data ",
            Mode::Ephemeral => "ephemeral ",
        });
        for label in [&change.type_name, &change.name] {
            self.put_quoted(label);
            self.plain(" ");
        }
        match diff.node {
            DiffNode::Scalar if diff.before.or(diff.after).is_none() => self.plain("{}"),
            _ => self.value(&diff, Setting { unfolded: change.import.is_some() || is_tofu_forget, ..TOP }),
        }
        self.end();
    }

    fn action_block(&mut self, invocation: &'a Invocation) {
        self.begin(0, NO_SYMBOL, DiffAction::Keep);
        self.plain("action ");
        for label in [&invocation.type_name, &invocation.name] {
            self.put_quoted(label);
            self.plain(" ");
        }
        self.plain("{");
        self.end();
        let config = self.report.invocation_diff(invocation);
        if config.after.is_some() {
            self.without_symbols = true;
            self.entry(&config, Setting { unfolded: true, ..TOP.deeper(false) }, &|layout| layout.plain("config "), "");
            self.without_symbols = false;
        }
        self.prose(&[(Role::Plain, "    }")]);
    }
}

/// The reason for a change, unless its header already gives it.
fn explanation(change: &Change) -> Option<String> {
    let (address, key) = (&change.address, change.key.as_deref().unwrap_or_default());
    Some(match change.reason.as_ref()? {
        ActionReason::Other(name) => format!("reason: {name}"),
        ActionReason::DestroyFalseInConfig => "because destroy = false is set in the configuration".into(),
        ActionReason::DestroyFalseInState => "because destroy = false is recorded in the state".into(),
        _ if change.action == Action::Forget => return None,
        ActionReason::CannotUpdate | ActionReason::Tainted | ActionReason::Requested | ActionReason::Triggered => {
            return None;
        }
        ActionReason::NoResourceConfig => {
            format!("because {}.{} is not in configuration", change.type_name, change.name)
        }
        ActionReason::NoModule => format!("because {} is not in configuration", change.module.as_deref()?),
        ActionReason::NoMoveTarget => {
            let previous = change.previous_address.as_ref()?;
            format!("because {previous} was moved to {address}, which is not in configuration")
        }
        ActionReason::WrongRepetition if key.is_empty() => "because resource uses count or for_each".into(),
        ActionReason::WrongRepetition if !change.has_index => "because resource does not use for_each".into(),
        ActionReason::WrongRepetition => "because resource does not use count".into(),
        ActionReason::CountIndex => format!("because index {key} is out of range for count"),
        ActionReason::EachKey => format!("because key {key} is not in for_each map"),
        ActionReason::EnabledFalse => "because enabled is false".into(),
        ActionReason::ConfigUnknown => "config refers to values not yet known".into(),
        ActionReason::DependencyPending => "depends on a resource or a module with changes pending".into(),
        ActionReason::CheckNested => "config will be reloaded to verify a check block".into(),
    })
}

fn deferral(reason: &str) -> String {
    match reason {
        "instance_count_unknown" => "because the number of resource instances is unknown".into(),
        "resource_config_unknown" => "because the resource configuration is unknown".into(),
        "provider_config_unknown" => "because the provider configuration is unknown".into(),
        "deferred_prereq" => "because a prerequisite for this resource is deferred".into(),
        "absent_prereq" => "because a prerequisite for this resource has not yet been created".into(),
        other => format!("reason: {other}"),
    }
}
