//! Random edits to the policies of an AWS account, judged by trying every request of a small set.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value as Json, json};
use wildmatch::WildMatch;

use crate::explain::samples::SamplePlan;
use crate::report::FindingKind;

const CASES: u64 = 600;
const ACTIONS: [&str; 4] = ["s3:GetObject", "s3:GetAcl", "s3:PutObject", "iam:PassRole"];
const ACTION_PATTERNS: [&str; 8] =
    ["s3:GetObject", "S3:getacl", "s3:PutObject", "iam:PassRole", "s3:Get*", "s3:*Object", "s3:???Acl", "*"];
const RESOURCES: [&str; 3] = ["logs/a", "logs/b", "data/a"];
const RESOURCE_PATTERNS: [&str; 6] = ["logs/a", "logs/b", "data/a", "logs/*", "*/a", "*"];
const NETWORKS: [&str; 3] = ["vpc-1", "vpc-2", "vpc-3"];
/// The kind and the name. The user may be in the group.
const HOLDERS: [(&str, &str); 4] = [("role", "a"), ("role", "b"), ("user", "a"), ("group", "g")];
const POLICIES: usize = 3;

struct Dice(u64);

#[derive(Clone, Default)]
struct RandomAccount {
    managed: [Vec<Json>; POLICIES],
    /// By holder.
    inline: [Vec<Json>; 4],
    /// A holder and a policy, and whether the type of attachment is the one that lists its holders.
    attachments: BTreeMap<(usize, usize), bool>,
    boundaries: [Option<usize>; 3],
    is_member: bool,
}

/// The action, the resource, the network, and whether there is a second factor.
type TriedRequest = (&'static str, &'static str, &'static str, bool);

impl Dice {
    fn below(&mut self, count: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % count
    }

    fn some(&mut self, all: &[&'static str]) -> Vec<&'static str> {
        (0..=self.below(2)).map(|_| all[self.below(all.len())]).collect()
    }

    fn statement(&mut self) -> Json {
        let mut statement = json!({ "Effect": if self.below(3) == 0 { "Deny" } else { "Allow" } });
        statement[if self.below(6) == 0 { "NotAction" } else { "Action" }] = json!(self.some(&ACTION_PATTERNS));
        statement[if self.below(6) == 0 { "NotResource" } else { "Resource" }] = json!(self.some(&RESOURCE_PATTERNS));
        match self.below(7) {
            0 => statement["Condition"] = json!({ "Bool": { "aws:MultiFactorAuthPresent": ["true"] } }),
            1 => statement["Condition"] = json!({ "StringEquals": { "aws:SourceVpc": self.some(&NETWORKS) } }),
            2 => statement["Condition"] = json!({ "StringNotEquals": { "aws:SourceVpc": self.some(&NETWORKS) } }),
            _ => {}
        }
        statement
    }
}

impl RandomAccount {
    fn document(&mut self, dice: &mut Dice) -> &mut Vec<Json> {
        self.managed.iter_mut().chain(&mut self.inline).nth(dice.below(POLICIES + 4)).unwrap()
    }

    fn edit(&mut self, dice: &mut Dice) {
        let pair = (dice.below(4), dice.below(POLICIES));
        match dice.below(10) {
            0 | 1 => self.document(dice).push(dice.statement()),
            2 => drop(self.document(dice).pop()),
            3 => {
                let moved = self.document(dice).pop();
                self.document(dice).extend(moved);
            }
            4 | 5 => {
                let (other, key) = (dice.statement(), ["Action", "Resource", "Condition"][dice.below(3)]);
                if let Some(Json::Object(statement)) = self.document(dice).last_mut() {
                    for key in [key.to_owned(), format!("Not{key}")] {
                        statement.remove(&key);
                        statement.extend(other.get(&key).map(|value| (key, value.clone())));
                    }
                }
            }
            6 => drop(self.attachments.insert(pair, dice.below(2) == 0)),
            7 => {
                let removed = self.attachments.keys().nth(pair.0).copied();
                self.attachments.retain(|key, _| Some(*key) != removed);
            }
            8 => self.boundaries[dice.below(3)] = (dice.below(2) == 0).then_some(pair.1),
            _ => self.is_member ^= true,
        }
    }

    /// `has_more` gives the holder everything by a policy that the plan does not hold.
    fn allows(&self, holder: usize, request: TriedRequest, has_more: bool) -> bool {
        let sources = [holder].into_iter().chain((holder == 2 && self.is_member).then_some(3));
        let attached =
            |one: usize| self.attachments.keys().filter(move |key| key.0 == one).flat_map(|key| &self.managed[key.1]);
        let own: Vec<&Json> = sources.flat_map(|one| self.inline[one].iter().chain(attached(one))).collect();
        let has = |all: &[&Json], effect| all.iter().any(|one| one["Effect"] == effect && applies(one, request));
        let boundary = self.boundaries[holder].map(|policy| Vec::from_iter(&self.managed[policy]));
        (has_more || has(&own, "Allow"))
            && !has(&own, "Deny")
            && boundary.is_none_or(|all| has(&all, "Allow") && !has(&all, "Deny"))
    }

    /// By address. What the provider mirrors is that of `state`.
    fn resources(&self, state: &RandomAccount) -> BTreeMap<String, Json> {
        let arn = |policy: usize| format!("arn:aws:iam::1:policy/p{policy}");
        let text = |statements: &[Json]| json!({ "Statement": statements }).to_string();
        let mut all = BTreeMap::new();
        for (at, statements) in self.managed.iter().enumerate() {
            let count = state.attachments.keys().filter(|key| key.1 == at).count();
            let values = json!({ "arn": arn(at), "name": format!("p{at}"), "policy": text(statements), "attachment_count": count });
            all.insert(format!("aws_iam_policy.p{at}"), values);
        }
        for (at, (kind, name)) in HOLDERS.into_iter().enumerate() {
            let mut values =
                json!({ "name": name, "permissions_boundary": self.boundaries.get(at).copied().flatten().map(arn) });
            if kind == "role" {
                values["managed_policy_arns"] =
                    state.attachments.keys().filter(|key| key.0 == at).map(|key| arn(key.1)).collect();
                let inline = Some(&state.inline[at]).filter(|statements| !statements.is_empty());
                values["inline_policy"] =
                    inline.iter().map(|it| json!({ "name": "own", "policy": text(it) })).collect();
            }
            all.insert(format!("aws_iam_{kind}.{name}"), values);
            if !self.inline[at].is_empty() {
                all.insert(
                    format!("aws_iam_{kind}_policy.{name}"),
                    json!({ kind: name, "name": "own", "policy": text(&self.inline[at]) }),
                );
            }
        }
        for (&(holder, policy), is_list) in &self.attachments {
            let (kind, name) = HOLDERS[holder];
            let (type_name, key, value) = match is_list {
                true => ("aws_iam_policy_attachment".to_owned(), format!("{kind}s"), json!([name])),
                false => (format!("aws_iam_{kind}_policy_attachment"), kind.to_owned(), json!(name)),
            };
            all.insert(format!("{type_name}.h{holder}p{policy}"), json!({ key: value, "policy_arn": arn(policy) }));
        }
        if self.is_member {
            all.insert("aws_iam_user_group_membership.a".into(), json!({ "user": "a", "groups": ["g"] }));
        }
        all
    }
}

fn applies(statement: &Json, (action, resource, network, has_mfa): TriedRequest) -> bool {
    let lists = |list: &Json, text: &str| {
        Some(list.as_array()?.iter().any(|one| WildMatch::new_case_insensitive(one.as_str().unwrap()).matches(text)))
    };
    let matches =
        |key: &str, text| lists(&statement[key], text).or_else(|| Some(!lists(&statement[format!("Not{key}")], text)?));
    let condition = &statement["Condition"];
    matches("Action", action) == Some(true)
        && matches("Resource", resource) == Some(true)
        && (has_mfa || condition["Bool"].is_null())
        && lists(&condition["StringEquals"]["aws:SourceVpc"], network) != Some(false)
        && lists(&condition["StringNotEquals"]["aws:SourceVpc"], network) != Some(true)
}

fn changes(old: &RandomAccount, new: &RandomAccount) -> Json {
    let (before, after) = (old.resources(old), new.resources(old));
    let change = |address: &String| {
        let (before, after) = (before.get(address), after.get(address));
        let action = match (before, after) {
            (None, _) => "create",
            (_, None) => "delete",
            _ if before == after => "no-op",
            _ => "update",
        };
        let change = json!({ "actions": [action], "before": before, "after": after });
        json!({ "address": address, "provider_name": "registry.terraform.io/hashicorp/aws", "change": change })
    };
    BTreeSet::from_iter(before.keys().chain(after.keys())).into_iter().map(change).collect()
}

#[test]
fn no_widening_passes() {
    let places = RESOURCES.into_iter().flat_map(|resource| NETWORKS.map(|network| (resource, network)));
    let requests: Vec<TriedRequest> = places
        .flat_map(|(resource, network)| ACTIONS.map(|action| [true, false].map(|mfa| (action, resource, network, mfa))))
        .flatten()
        .collect();
    let (mut widenings, mut harmless, mut passed) = (0, 0, 0);
    for seed in 0..CASES {
        let (mut dice, mut old) = (Dice(seed), RandomAccount::default());
        (0..30).for_each(|_| old.edit(&mut dice));
        let mut new = old.clone();
        (0..=dice.below(3)).for_each(|_| new.edit(&mut dice));
        let is_new = |holder, has_more| {
            requests.iter().any(|it| new.allows(holder, *it, has_more) && !old.allows(holder, *it, has_more))
        };
        let widens = (0..3).any(|holder| is_new(holder, false) || is_new(holder, true));
        let changes = changes(&old, &new);
        let report =
            SamplePlan::new("", "").json(|plan| plan["resource_changes"] = changes.clone()).without_source().report();
        let trips = report.findings.iter().any(|finding| finding.may_be(FindingKind::Grant));
        assert!(trips || !widens, "seed {seed} passes: {changes:#}");
        widenings += usize::from(widens);
        harmless += usize::from(!widens && !report.policies.is_empty());
        passed += usize::from(!trips && !report.policies.is_empty());
    }
    // A gate that always trips would be of no use.
    println!("{widenings} widenings; of {harmless} other changes to policies, {passed} pass");
    assert!(widenings > 100 && 3 * passed > harmless, "{widenings} widenings, and {passed} of {harmless} others pass");
}
