//! Who may now do what, or why we cannot tell.

use foldhash::HashSet;

use super::changes::{Room, addresses};
use super::edits::lines;
use super::explanation::Explanation;
use crate::base::providers::access_rows::HolderClass;
use crate::base::providers::policy::{
    PolicyField, after_like_resource, asks_for_mfa, is_anyone, short_name, short_resource,
};
use crate::base::text::counted;
use crate::base::threads;
use crate::base::value::ChangeId;
use crate::input::plan::Owner;
use crate::redact::sentence::{Phrase, Sentence};
use crate::report::grouping::grouped;
use crate::report::model::Report;
use crate::report::policies::{
    AccessDoubt, AccessGain, AccessHolder, GainSeverity, PolicyChange, PolicyStatus, Statement, StatementChange,
    StatementEdit, StatementEffect, StatementField, Widening,
};

/// How many are named, besides those that are never left out.
const DETAIL_LINES: usize = 3;
const NAMED_VALUES: usize = 4;
const NAMED_CONDITIONS: usize = 2;

/// The worst that a policy does, and the resource that does it.
pub fn policy(report: &Report, policy: &PolicyChange) -> Sentence {
    let address = &report.change(policy.change).address;
    let text = match (policy.gains.first(), &policy.doubt) {
        (Some(worst), _) => gain(worst),
        (None, Some(reason)) => return cannot_tell(report, &[policy.change], doubt(policy, reason)),
        (None, None) => {
            let has_moved =
                |one: &StatementChange| matches!(one.edit, StatementEdit::MovedFrom(_) | StatementEdit::MovedTo(_));
            let verdict = match policy.status {
                _ if policy.only_follows_replacement => {
                    " follows a replaced object to its new identifier, and allows nothing new"
                }
                _ if policy.statements.iter().all(has_moved) => " moves, and allows nothing new",
                PolicyStatus::New => " is new, and allows nothing new",
                PolicyStatus::Removed => " is removed",
                _ => " changes, and allows nothing new",
            };
            let noun = match policy.attribute {
                _ if policy.holders.iter().all(|one| one.kind.class == HolderClass::Policy) => "",
                Some(_) => "A policy of ",
                None if policy.statements.iter().all(|one| one.effect == StatementEffect::Deny) => "A restriction of ",
                None => "A binding of ",
            };
            Sentence::of(noun).then(holders(&policy.holders, noun.is_empty())).words(verdict)
        }
    };
    let is_named = policy.holders.iter().any(|holder| holder.name.text() == &**address);
    let resource = if is_named { Sentence::default() } else { Sentence::of_code(address) };
    let lines = report.blame.iter().map(|blame| {
        let edits = blame.edits_of(Owner::Change(policy.change)).filter(|(_, share)| share.alters_policy);
        lines(blame, edits.map(|(edit, _)| edit))
    });
    match Sentence::joined([resource].into_iter().chain(lines).filter(|part| !part.is_empty()), ", ") {
        place if place.is_empty() => text,
        place => text.words(" (").then(place).words(")"),
    }
}

fn cannot_tell(report: &Report, changes: &[ChangeId], reason: Sentence) -> Sentence {
    let verb = if changes.len() == 1 { " gives more access: " } else { " give more access: " };
    Sentence::of("Cannot tell whether ").then(addresses(report, changes, Room::USUAL.named)).words(verb).then(reason)
}

/// The policies that could not be checked. Those with the same reason and the same statements share an entry.
pub fn unchecked_policies(report: &Report, policies: &[&PolicyChange]) -> Vec<Explanation> {
    let said = |policy: &&PolicyChange| Some((doubt(policy, policy.doubt.as_ref()?), statements(report, policy)));
    let mut said = threads::flat_map(policies, |policy| [said(policy)]);
    let groups = grouped(&said);
    let entry = |group: Vec<usize>| {
        let (reason, details) = said[group[0]].take()?;
        let mut changes: Vec<ChangeId> = group.iter().map(|at| policies[*at].change).collect();
        changes.dedup();
        Some(Explanation { details, ..cannot_tell(report, &changes, reason).into() })
    };
    groups.into_iter().filter_map(entry).collect()
}

/// One line for all the policies that only name a replaced object by its new identifier.
pub fn following_policies(report: &Report) -> Option<Sentence> {
    let following =
        report.policies.iter().filter(|policy| policy.only_follows_replacement && report.lists_policy(policy));
    Some(Sentence::of(match following.filter(|policy| !policy.may_grant).count() {
        0 => return None,
        1 => "1 policy follows a replaced object to its new identifier, and allows nothing new".into(),
        count => format!("{count} policies follow a replaced object to its new identifier, and allow nothing new"),
    }))
}

/// A few more lines: the other gains, or else the statements that differ.
pub fn statements(report: &Report, policy: &PolicyChange) -> Vec<Sentence> {
    let Some((worst, others)) = policy.gains.split_first() else {
        let listed = if policy.only_follows_replacement { &[] } else { &policy.statements[..] };
        let lines = listed.iter().take(DETAIL_LINES).map(|one| statement(report, policy, one));
        return lines.chain(more(listed.len().saturating_sub(DETAIL_LINES), "more statement")).collect();
    };
    let named =
        others.iter().filter(|one| one.severity() != GainSeverity::Other).count().max(DETAIL_LINES).min(others.len());
    let mut lines = Vec::new();
    if let (Widening::Allowed(_, dropped), true) = (&worst.what, is_assumed_without_mfa(worst)) {
        lines.push(Sentence::of("Its trust policy no longer requires ").then(requirements(dropped)));
    }
    lines.extend(
        others[..named]
            .iter()
            .map(|one| Sentence::of("Also: ").then(gain(one)))
            .chain(more(others.len() - named, "more gain")),
    );
    lines.extend(policy.doubt.iter().map(|reason| Sentence::of("It may give more: ").then(doubt(policy, reason))));
    lines
}

/// What these changes newly allow, to go on from "grants".
pub fn gains(report: &Report, owners: &[Owner]) -> Sentence {
    let owners: HashSet<&Owner> = owners.iter().collect();
    let policies = report
        .policies
        .iter()
        .filter(|policy| owners.contains(&Owner::Change(policy.change)) && report.lists_policy(policy));
    let (mut given, mut has_gain) = (Vec::new(), false);
    for one in policies.flat_map(|policy| &policy.gains) {
        has_gain = true;
        match &one.what {
            Widening::Allowed(statement, dropped) if dropped.is_empty() => {
                let fields = statement.of(PolicyField::Action).filter(|field| !field.is_negated());
                given.extend(
                    fields.flat_map(|field| {
                        field.worst_first().into_iter().map(|it| (field.is_grave(it), field.text(it)))
                    }),
                );
            }
            Widening::Attached(target) => {
                given.push((one.severity() != GainSeverity::Other, short_name(target.name.text())))
            }
            _ => {}
        }
    }
    given.sort_by_key(|(is_grave, text)| (!is_grave, !text.contains('*'), *text));
    given.dedup();
    match (given.is_empty(), has_gain) {
        (true, true) => Sentence::of("more access"),
        (true, false) => Sentence::of("access that could not be checked"),
        _ => worst_of(given.into_iter().map(|(is_grave, text)| (is_grave, Sentence::of_code(text)))),
    }
}

fn gain(gain: &AccessGain) -> Sentence {
    let class = gain.holders.first().map_or(HolderClass::Identity, |holder| holder.kind.class);
    let verb = |one: &'static str, several: &'static str| if gain.holders.len() == 1 { one } else { several };
    let subject = holders(&gain.holders, true);
    let text = match &gain.what {
        Widening::Allowed(statement, _) if is_assumed_without_mfa(gain) => {
            let by = if gain.is_for_anyone() {
                listed(statement, PolicyField::Principal, " by ")
            } else {
                Sentence::default()
            };
            subject.words(" can be assumed").then(by).words(" ").strong("without MFA")
        }
        Widening::Allowed(statement, dropped) => {
            let text = match class {
                HolderClass::Trust => {
                    subject.words(" can now be assumed").then(listed(statement, PolicyField::Principal, " by "))
                }
                HolderClass::Identity | HolderClass::Membership => subject.words(" may now ").then(request(statement)),
                HolderClass::Grantee if gain.is_for_anyone() => {
                    let given = request(statement).then(target(&gain.holders[0]));
                    Sentence::of("Access is given to ").then(holders(&gain.holders, false)).words(": ").then(given)
                }
                HolderClass::Grantee => subject
                    .words(verb(" now has ", " now have "))
                    .then(request(statement))
                    .then(target(&gain.holders[0])),
                HolderClass::Resource | HolderClass::Policy => {
                    let is_canned = gain.is_for_anyone() && statement.of(PolicyField::Principal).next().is_none();
                    let text = subject.words(verb(" now allows ", " now allow ")).then(request(statement));
                    if is_canned { text.words(" to ").strong("anyone") } else { text }
                }
            };
            // The conditions that stay would only bury the one that is lost.
            if dropped.is_empty() {
                text.then(conditions(statement))
            } else {
                let text = text.words(": that ").strong("no longer requires").words(" ").then(requirements(dropped));
                let instead = with_other_operator(statement, dropped);
                if instead.is_empty() { text } else { text.words(", but ").then(requirements(&instead)) }
            }
        }
        Widening::NoLongerDenied(statement)
            if statement.of(PolicyField::Condition).any(|field| asks_for_mfa(&field.name)) =>
        {
            subject
                .words(" ")
                .strong(verb("no longer requires MFA", "no longer require MFA"))
                .words(" for ")
                .then(request(statement))
        }
        Widening::NoLongerDenied(statement) => {
            let is_denied = matches!(class, HolderClass::Identity | HolderClass::Membership | HolderClass::Grantee);
            let denial = match statement
                .of(PolicyField::Action)
                .all(|field| field.worst_first().iter().all(|it| it.text() == "true"))
            {
                true => verb("no longer has", "no longer have"),
                false if is_denied => verb("is no longer denied", "are no longer denied"),
                false => verb("no longer denies", "no longer deny"),
            };
            subject.words(" ").strong(denial).words(" ").then(request(statement)).then(conditions(statement))
        }
        Widening::Attached(target) if target.kind.class == HolderClass::Policy => {
            subject.words(verb(" gets the ", " get the ")).then(holder(target))
        }
        Widening::Attached(target) => subject.words(verb(" joins the ", " join the ")).then(holder(target)),
        Widening::Unbounded(old, new) => {
            let text =
                subject.words(" ").strong(verb("loses the permissions boundary", "lose the permissions boundary"));
            let text = text.words(" ").code(short_name(old.name.text()));
            match new {
                Some(new) => text.words(" for ").code(short_name(new.name.text())).words(", which may allow more"),
                None => text,
            }
        }
    };
    match (&gain.through, &gain.what) {
        (Some(source), Widening::NoLongerDenied(_)) => {
            text.words(", as the ").then(holder(source)).words(" no longer applies")
        }
        (Some(source), _) => text.words(", through the ").then(holder(source)),
        (None, _) => text,
    }
}

fn is_assumed_without_mfa(gain: &AccessGain) -> bool {
    matches!(&gain.what, Widening::Allowed(_, dropped) if dropped.iter().any(|field| asks_for_mfa(&field.name)))
        && gain.holders.iter().all(|holder| holder.kind.class == HolderClass::Trust)
}

fn doubt(policy: &PolicyChange, doubt: &AccessDoubt) -> Sentence {
    let its_policy =
        || policy.attribute.as_ref().map_or(Sentence::of("what it binds"), |name| Sentence::of("its ").code(name));
    let whose = || holders(&policy.holders, false);
    match doubt {
        AccessDoubt::Unreadable => its_policy()
            .words(" is in part sensitive, known after apply with no preview, or in a form that is not read"),
        AccessDoubt::UnknownValue(value) => {
            Sentence::of("that depends on ").code(value).words(", which the plan does not show")
        }
        AccessDoubt::OnlyExpected => {
            Sentence::of("it is expected to allow nothing new, but that rests on values known after apply")
        }
        AccessDoubt::UnseenDeny(source) => Sentence::of("it takes the ")
            .then(holder(source))
            .words(" from ")
            .then(whose())
            .words(", and the plan does not show whether that denies something"),
        AccessDoubt::RemovesUnlisted => {
            Sentence::of("it takes all other policies from ").then(whose()).words(", and those may deny something")
        }
        AccessDoubt::ResetsToDefault => {
            Sentence::of("its destroy brings back the default policy, which may allow more")
        }
        AccessDoubt::MayBeLost => Sentence::of("it restricts access, and the apply may delete or overwrite it"),
        AccessDoubt::TooLarge => Sentence::of("the policies of ").then(whose()).words(" are too large to compare"),
        AccessDoubt::Unfamiliar => Sentence::of("it looks like a grant, of a kind that tfplan-explain cannot read"),
    }
}

/// `Role ci`, or `roles a, b`.
fn holders(all: &[AccessHolder], starts_sentence: bool) -> Sentence {
    let noun = all.first().map_or("", |first| first.kind.noun);
    let shares_noun =
        all.len() > 1 && all.iter().all(|one| one.kind.noun == noun) && !noun.contains(' ') && !noun.ends_with('y');
    let is_grave = |one: &AccessHolder| one.kind.class == HolderClass::Grantee && is_anyone(one.name.text());
    let mut text = match shares_noun && !noun.is_empty() {
        true => Sentence::of(format!("{noun}s ")).then(worst_of(all.iter().map(|one| (false, name(one))))),
        false => worst_of(all.iter().map(|one| (is_grave(one), holder(one)))),
    };
    if let Some(Phrase::Words(words)) = text.0.first_mut()
        && let Some(initial) = words.get_mut(..1).filter(|_| starts_sentence)
    {
        initial.make_ascii_uppercase();
    }
    text
}

fn holder(holder: &AccessHolder) -> Sentence {
    if holder.kind.noun.is_empty() {
        name(holder)
    } else {
        Sentence::of(format!("{} ", holder.kind.noun)).then(name(holder))
    }
}

fn name(holder: &AccessHolder) -> Sentence {
    match holder.kind.class {
        HolderClass::Grantee => principal(holder.name.text()),
        _ if holder.kind.noun.is_empty() => Sentence::of_code(&holder.name),
        _ => Sentence::of_code(short_name(holder.name.text())),
    }
}

fn principal(text: &str) -> Sentence {
    match text {
        "*" => Sentence::default().strong("anyone"),
        _ if is_anyone(text) => Sentence::default().strong("anyone").words(" (").code(text).words(")"),
        _ => Sentence::of_code(text),
    }
}

/// What a grantee is given something on, as in ` on bucket logs, project shop`.
fn target(grantee: &AccessHolder) -> Sentence {
    let part = |field: &StatementField| match field.name.rsplit('.').next().unwrap_or_default() {
        "name" | "scope" => values(field),
        name => key(name.trim_end_matches("_name").trim_end_matches("_id")).words(" ").then(values(field)),
    };
    let parts = grantee.scope.iter().map(part);
    if grantee.scope.is_empty() {
        Sentence::default()
    } else {
        Sentence::of(" on ").then(Sentence::joined(parts, ", "))
    }
}

/// `s3:GetObject on logs/* to anyone`
fn request(statement: &Statement) -> Sentence {
    let aspects = [(PolicyField::Action, ""), (PolicyField::Resource, " on "), (PolicyField::Principal, " to ")];
    Sentence::joined(aspects.map(|(aspect, lead)| listed(statement, aspect, lead)), "")
}

fn listed(statement: &Statement, aspect: PolicyField, lead: &str) -> Sentence {
    let actions =
        || statement.of(PolicyField::Action).flat_map(StatementField::worst_first).map(|action| action.text());
    let (mut all, mut previous) = (Vec::new(), "");
    for field in statement.of(aspect) {
        // The core group of Kubernetes' API has no name.
        for value in field.worst_first().into_iter().filter(|value| value.text() != "\"\"") {
            let text = match aspect {
                PolicyField::Principal => principal(value.text()),
                PolicyField::Resource => {
                    let shown = short_resource(value.text(), actions());
                    Sentence::of_code(after_like_resource(std::mem::replace(&mut previous, shown), shown))
                }
                // `Get` alone does not say whether it is for keys or for secrets.
                _ if let Some(kind) =
                    field.name.strip_suffix("_permissions").filter(|_| !value.text().contains('/')) =>
                {
                    Sentence::of_code(format!("{kind} {value}"))
                }
                _ => Sentence::of_code(field.text(value)),
            };
            all.push((field.is_grave(value), text));
        }
    }
    let lead = Sentence::of(lead);
    match (aspect, statement.of(aspect).any(StatementField::is_negated)) {
        _ if all.is_empty() => Sentence::default(),
        (PolicyField::Principal, true) => lead.strong("anyone").words(" but ").then(worst_of(all)),
        (_, true) => lead.code("*").words(" except ").then(worst_of(all)),
        _ => lead.then(worst_of(all)),
    }
}

fn conditions(statement: &Statement) -> Sentence {
    let one = |field: &StatementField| Sentence::of_code(operator_and_key(field)).words(" is ").then(values(field));
    let all = Sentence::first_of(NAMED_CONDITIONS, statement.of(PolicyField::Condition).map(one));
    if all.is_empty() { all } else { Sentence::of(" where ").then(all) }
}

fn requirements(dropped: &[StatementField]) -> Sentence {
    let (mfa, others): (Vec<_>, Vec<_>) = dropped.iter().partition(|field| asks_for_mfa(&field.name));
    let other = |field: &StatementField| Sentence::of_code(operator_and_key(field)).words(" ").then(values(field));
    Sentence::list(mfa.first().map(|_| Sentence::of("MFA")).into_iter().chain(others.into_iter().map(other)))
}

fn statement(report: &Report, policy: &PolicyChange, statement: &StatementChange) -> Sentence {
    // An action that a Deny gains is no new permission, so the effect is always said.
    let mut subject = Sentence::of(match (statement.effect, policy.attribute.as_deref()) {
        (StatementEffect::Allow, None) => "binding",
        (StatementEffect::Deny, None) => "restriction",
        (StatementEffect::Unknown, None) => "resource",
        (StatementEffect::Allow, _) => "Allow statement",
        (StatementEffect::Deny, _) => "Deny statement",
        (StatementEffect::Unknown, _) => "statement",
        (StatementEffect::None, _) => "content",
    });
    if let Some(name) = &statement.name {
        subject = subject.words(" ").code(name);
    }
    let (gained, lost) = (fields(&statement.gained), fields(&statement.lost));
    let whole = |verb: &str| Sentence::default().strong(verb).words(" ").then(subject.clone());
    match statement.edit {
        StatementEdit::Added => whole("New").words(": ").then(gained),
        StatementEdit::Removed => whole("Removed").words(": ").then(lost),
        StatementEdit::MovedFrom(other) => {
            whole("Moved").words(", from ").code(&report.change(other).address).words(": ").then(gained)
        }
        StatementEdit::MovedTo(other) => whole("Moved").words(", to ").code(&report.change(other).address),
        StatementEdit::Changed => {
            let whom = Sentence::of(if statement.principals.is_empty() { "" } else { " for " })
                .then(fields(&statement.principals));
            let parts = [("gains", gained), ("loses", lost)].into_iter().filter(|(_, values)| !values.is_empty());
            let parts = parts.map(|(verb, values)| Sentence::default().strong(verb).words(" ").then(values));
            Sentence::of("The ").then(subject).then(whom).words(" ").then(Sentence::joined(parts, "; "))
        }
    }
}

fn fields(fields: &[StatementField]) -> Sentence {
    let is_grave = |field: &StatementField| field.worst_first().first().is_some_and(|value| field.is_grave(value));
    let mut all: Vec<_> =
        fields.iter().map(|field| (is_grave(field), key(&field.name).words(" ").then(values(field)))).collect();
    if all.len() <= NAMED_VALUES {
        all.iter_mut().for_each(|(is_grave, _)| *is_grave = false);
    }
    worst_of(all)
}

/// A key from the plan is set as code, unless it is one plain word.
fn key(name: &str) -> Sentence {
    if name.bytes().all(|byte| byte.is_ascii_alphabetic()) { Sentence::of(name) } else { Sentence::of_code(name) }
}

fn values(field: &StatementField) -> Sentence {
    worst_of(field.worst_first().into_iter().map(|value| (field.is_grave(value), Sentence::of_code(value))))
}

/// All that are grave, then the first few of the others, and a count of the rest.
fn worst_of(all: impl IntoIterator<Item = (bool, Sentence)>) -> Sentence {
    let mut all = Vec::from_iter(all);
    all.sort_by_key(|(is_grave, _)| !is_grave);
    let named = all.iter().filter(|(is_grave, _)| *is_grave).count().max(NAMED_VALUES);
    Sentence::first_of(named, all.into_iter().map(|(_, text)| text))
}

fn more(count: usize, noun: &str) -> Option<Sentence> {
    (count > 0).then(|| Sentence::of(format!("and {}", counted(count, noun))))
}

/// `StringLike.aws:SourceVpc` for a field of a condition.
fn operator_and_key(field: &StatementField) -> &str {
    field.name.trim_start_matches("Condition.")
}

/// The conditions of a statement that test the key of a `dropped` one, as `StringLike` does in the place of `StringEquals`.
fn with_other_operator(statement: &Statement, dropped: &[StatementField]) -> Vec<StatementField> {
    let key = |field: &StatementField| operator_and_key(field).split_once('.').map(|(_, key)| key.to_lowercase());
    let replaces = |new: &&StatementField| {
        dropped.iter().any(|old| old.name != new.name && key(old).is_some() && key(old) == key(new))
    };
    statement.of(PolicyField::Condition).filter(replaces).cloned().collect()
}
