//! Forecasts that rest on a provider's settings, on files and on identities, and where there must be none.

use serde_json::{Value, json};

use crate::explained;

struct Report(Value);

impl Report {
    fn of(case: &str, arguments: &[&str]) -> Report {
        Report(serde_json::from_str(&explained(case, &[&["--format", "json"], arguments].concat())).unwrap())
    }

    /// The entry for `ADDRESS PATH`, with dots between the steps of the path.
    #[track_caller]
    fn unknown(&self, place: &str) -> &Value {
        let (address, path) = place.split_once(' ').unwrap();
        let is_it =
            |one: &&Value| one["address"] == address && one["path"] == json!(path.split('.').collect::<Vec<_>>());
        self.0["unknowns"].as_array().unwrap().iter().find(is_it).unwrap()
    }

    /// Each row is a place, and then `same`, `different` or `none`.
    #[track_caller]
    fn forecasts(&self, rows: &[&str]) {
        for (place, expected) in rows.iter().map(|row| row.rsplit_once(' ').unwrap()) {
            assert_eq!(self.unknown(place)["forecast"]["outcome"].as_str().unwrap_or("none"), expected, "{place}");
        }
    }
}

#[test]
fn an_account_or_region_stays_only_with_its_providers_settings() {
    Report::of("forecast-places", &[]).forecasts(&[
        "terraform_data.steady input.account same",
        "terraform_data.steady input.region same",
        "terraform_data.steady input.zone same",
        "terraform_data.moving input.account different",
        "terraform_data.moving input.region different",
        "terraform_data.moving input.zone none",
        "terraform_data.moving input.role none",
    ]);
    Report::of("faults/provider-moved-account", &[]).forecasts(&["aws_iam_policy.hub policy none"]);
    Report::of("faults/provider-switched", &[]).forecasts(&[
        "module.m.terraform_data.home triggers_replace different",
        "terraform_data.switched triggers_replace different",
    ]);
}

#[test]
fn a_new_object_takes_no_account_from_another_alias() {
    let report = Report::of("faults/aliased-provider-account", &[]);
    report.forecasts(&["aws_iam_policy.hub policy none"]);
    assert!(!report.unknown("aws_iam_policy.hub policy")["expected"].to_string().contains("123456789012"));
}

#[test]
fn a_read_that_is_told_to_wait_for_a_change_has_no_forecast() {
    Report::of("forecast-places", &[]).forecasts(&["terraform_data.groups input none"]);
}

#[test]
fn what_is_made_from_a_file_stays_only_if_the_file_does() {
    Report::of("forecast-files", &[]).forecasts(&[
        r#"terraform_data.of_file["steady"] input same"#,
        r#"terraform_data.of_file["edited"] input different"#,
        r#"terraform_data.of_copy["steady"] input same"#,
        r#"terraform_data.of_copy["edited"] input different"#,
        r#"terraform_data.of_script["steady"] input none"#,
        r#"terraform_data.of_bundle["steady"] input none"#,
    ]);
    Report::of("forecast-files", &["--base", "forecast-files/before"]).forecasts(&[
        r#"terraform_data.of_script["steady"] input same"#,
        r#"terraform_data.of_script["edited"] input none"#,
        r#"terraform_data.of_bundle["steady"] input same"#,
        r#"terraform_data.of_bundle["edited"] input none"#,
    ]);
}

#[test]
fn an_identity_that_is_made_of_arguments_decides_the_id() {
    Report::of("forecast-identities", &[]).forecasts(&[
        "aws_iam_role_policy_attachment.steady id same",
        "aws_iam_user_policy_attachment.steady id same",
        "aws_iam_role_policy_attachment.edited id different",
    ]);
}

#[test]
fn other_arguments_may_give_the_same_value() {
    Report::of("forecast-files", &[]).forecasts(&["local_file.respelled id none", "local_file.rewritten id different"]);
    Report::of("faults/replaced-but-stays", &[]).forecasts(&[
        "aws_iam_openid_connect_provider.a arn none",
        "time_offset.a rfc3339 same",
        "time_static.a unix different",
        "tls_self_signed_cert.a key_algorithm none",
    ]);
    Report::of("faults/identifier-comes-back-the-same", &[]).forecasts(&[
        "aws_route53_record.www fqdn none",
        "aws_route53_record.www id different",
        "aws_route53_zone.shared primary_name_server none",
        "azurerm_role_assignment.named id same",
        "azurerm_role_assignment.unnamed id different",
    ]);
    Report::of("faults/accent-joins-letter", &[]).forecasts(&["terraform_data.name input same"]);
}

#[test]
fn the_same_arguments_may_give_another_value() {
    Report::of("faults/identifier-comes-back-otherwise", &[]).forecasts(&[
        "aws_ecs_service.web arn none",
        "aws_ecs_service.api arn same",
        "azurerm_storage_account.zoned primary_blob_endpoint none",
        "azurerm_storage_account.plain primary_blob_endpoint same",
        "google_sql_database_instance.unnamed id different",
    ]);
}
