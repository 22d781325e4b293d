//! Where a provider works: its account and region, as its settings state them and as its objects show them.

use super::facts::Fact;
use super::knowledge::Knowledge;
use crate::base::address::Str;
use crate::base::value::Value;

/// The parts of a place. Settings, attributes and identities commonly have these very names.
const PARTS: [&str; 5] = ["account_id", "subscription_id", "project", "region", "zone"];

/// What is known of a place, such as `[("region", "eu-west-1")]`. It has each part once.
#[derive(Clone, Debug, Default)]
pub struct Whereabouts(Vec<(&'static str, Str)>);

impl Whereabouts {
    /// What the evaluated settings of a `provider` block state.
    pub fn of_settings(settings: &Value) -> Whereabouts {
        let mut found = Whereabouts::default();
        found.add_attributes(settings);
        // Of a chain of roles, the last one acts.
        let roles = ["assume_role", "assume_role_with_web_identity"].map(|name| settings.field(name).unmarked());
        if let Some(role) = roles.iter().find_map(|chain| chain.items().last()) {
            found.add("account_id", text(role.unmarked().field("role_arn")).and_then(account_in));
        }
        if let [only] = settings.field("allowed_account_ids").unmarked().items() {
            found.add("account_id", text(only));
        }
        found
    }

    /// What an object shows in its attributes, its identity and its identifiers.
    pub fn of_object(knowledge: &Knowledge, object: &Value, identity: &Value) -> Whereabouts {
        let mut found = Whereabouts::default();
        found.add_attributes(identity);
        found.add_attributes(object);
        for (attribute, fact) in knowledge.all() {
            if let Fact::ShowsSetting(part) = fact {
                found.add(part, text(object.field(attribute)));
            }
        }
        for identifier in ["arn", "id"].into_iter().filter_map(|name| text(object.field(name))) {
            found.add("account_id", account_in(identifier));
            found.add("region", identifier.strip_prefix("arn:").and_then(|rest| rest.split(':').nth(2)));
            found
                .add("subscription_id", identifier.strip_prefix("/subscriptions/").and_then(|it| it.split('/').next()));
        }
        found
    }

    /// The parts in which all that know them agree.
    pub fn shared_by(all: &[Whereabouts]) -> Whereabouts {
        let mut shared = Whereabouts::default();
        for part in PARTS {
            let mut texts = all.iter().filter_map(|one| one.get(part));
            let first = texts.next();
            if texts.all(|other| Some(other) == first) {
                shared.add(part, first);
            }
        }
        shared
    }

    /// With the parts that only `other` knows.
    pub fn or(mut self, other: &Whereabouts) -> Whereabouts {
        other.0.iter().for_each(|(part, text)| self.add(part, Some(text)));
        self
    }

    /// Without the parts that the plan knows of the new object, which its provider's settings no longer decide.
    pub fn left_open_in(mut self, planned: &Value) -> Whereabouts {
        self.0.retain(|(part, _)| text(planned.field(part)).is_none());
        self
    }

    pub fn get(&self, part: &str) -> Option<&str> {
        self.0.iter().find(|(own, _)| *own == part).map(|(_, text)| &**text)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn contradicts(&self, other: &Whereabouts) -> bool {
        other.0.iter().any(|(part, text)| self.get(part).is_some_and(|own| !own.eq_ignore_ascii_case(text)))
    }

    /// Whether both name an account, a subscription or a project, and it is the same.
    pub fn shares_account_with(&self, other: &Whereabouts) -> bool {
        PARTS[..3].iter().any(|part| self.get(part).is_some() && self.get(part) == other.get(part))
    }

    /// Whether it has every part that `other` has, and has it alike.
    pub fn confirms(&self, other: &Whereabouts) -> bool {
        other.0.iter().all(|(part, text)| self.get(part).is_some_and(|own| own.eq_ignore_ascii_case(text)))
    }

    fn add_attributes(&mut self, object: &Value) {
        PARTS.into_iter().for_each(|part| self.add(part, text(object.field(part))));
    }

    fn add(&mut self, part: &'static str, text: Option<&str>) {
        if let Some(text) = text
            && !text.is_empty()
            && self.get(part).is_none()
        {
            self.0.push((part, text.into()));
        }
    }
}

impl Knowledge {
    /// The part of its provider's place that this attribute of a data source repeats.
    pub fn setting_shown_by(&self, attribute: &str) -> Option<&'static str> {
        let listed = self.of(attribute).find_map(|fact| match fact {
            Fact::ShowsSetting(part) => Some(part),
            _ => None,
        });
        listed.or(PARTS.into_iter().find(|part| *part == attribute))
    }

    /// Whether its provider reaches no account, so that no setting of that bears on it.
    pub fn is_local(&self) -> bool {
        self.all().any(|(_, fact)| matches!(fact, Fact::Local))
    }

    /// Whether it is a data source that describes its provider's settings.
    pub fn reads_settings(&self) -> bool {
        self.all().any(|(_, fact)| matches!(fact, Fact::Setting))
    }
}

/// Whether this part of an object's identity comes from the provider or the type, and not from the object.
pub fn is_given_in_identity(part: &str) -> bool {
    PARTS.contains(&part) || ["api_version", "kind"].contains(&part)
}

fn text(value: &Value) -> Option<&str> {
    value.unmarked().as_str().map(|text| &**text)
}

/// What AWS itself owns has `aws` or nothing in that place.
fn account_in(arn: &str) -> Option<&str> {
    let account = arn.strip_prefix("arn:")?.split(':').nth(3)?;
    account.bytes().all(|byte| byte.is_ascii_digit()).then_some(account)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn object(json: &str) -> Whereabouts {
        Whereabouts::of_object(&Knowledge::default(), &Value::from_json(json).unwrap(), &Value::NULL)
    }

    #[test]
    fn settings_are_held_against_what_an_identifier_shows() {
        let roles = r#"[{"role_arn": "arn:aws:iam::1:role/hop"}, {"role_arn": "arn:aws:iam::2:role/deploy"}]"#;
        let settings = format!(r#"{{"region": "eu-west-1", "subscription_id": "AB", "assume_role": {roles}}}"#);
        let stated = Whereabouts::of_settings(&Value::from_json(&settings).unwrap());
        assert!(stated.confirms(&object(r#"{"arn": "arn:aws:sqs:eu-west-1:2:jobs"}"#)));
        assert!(stated.confirms(&object(r#"{"id": "/subscriptions/ab/resourceGroups/shop"}"#)));
        assert!(stated.contradicts(&object(r#"{"arn": "arn:aws:iam::1:role/app"}"#)));
        assert!(stated.contradicts(&object(r#"{"id": "arn:aws:sns:us-east-1:2:alerts"}"#)));
        assert!(object(r#"{"arn": "arn:aws:iam::aws:policy/ReadOnlyAccess"}"#).is_empty());
    }

    #[test]
    fn objects_that_disagree_show_nothing_of_that_part() {
        let all = ["eu-west-1", "us-east-1"].map(|region| object(&format!(r#"{{"arn": "arn:aws:sqs:{region}:1:q"}}"#)));
        let shared = Whereabouts::shared_by(&all);
        assert_eq!((shared.get("account_id"), shared.get("region")), (Some("1"), None));
    }
}
