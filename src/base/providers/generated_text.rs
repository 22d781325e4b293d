//! How the values look that providers make up: random strings, times, and the ids of AWS.

use super::facts::Fact::*;
use super::facts::FactRow;
use crate::base::value::{Alphabet, TextBounds, UNLIMITED, Value};

pub const UUID: &str = "[0-9a-f]{8}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{12}";
pub const UTC_TIME: &str = "[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}Z";
/// It may have a fraction of a second, and an offset.
pub const ANY_TIME: &str = "[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}[0-9.:Z+-]{1,}";

/// An ARN has no control character, quote or backslash.
pub const ARN: &str = "arn:aws[a-z-]{0,}:[a-z0-9-]{2,}:[a-z0-9-]{0,}:[a-z0-9-]{0,}:[^\0-\x1f\"\\]{1,}";
/// The part of an ARN that comes before the name of the object, and the colon before that.
pub const START_OF_ARN: &str = "arn:aws[a-z0-9:-]{3,}";
const ACCOUNT: &str = "[0-9]{12}";
const REGION: &str = "[a-z]{2,4}-[a-z-]{4,}-[0-9]{1,2}";

/// A longer random value is taken for any text.
const MAX_RANDOM_LENGTH: i64 = 1 << 20;

#[rustfmt::skip]
pub const TABLE: &[FactRow] = &[
    ("random_id", &[("id hex dec b64_url b64_std", LooksAs(random_bytes))]),
    ("random_bytes", &[("hex base64", LooksAs(random_bytes))]),
    ("random_string", &[("id result", LooksAs(random_string))]),
    ("random_password", &[("result", LooksAs(random_string)), ("bcrypt_hash", Looks("$2a$[./0-9A-Za-z$]{56}"))]),
    ("random_pet", &[("id", LooksAs(random_pet))]),
    ("random_integer", &[("id result", LooksAs(random_integer)), ("result", Between("min", "max"))]),
    ("random_uuid random_uuid4 random_uuid7", &[("id result", Looks(UUID))]),
    ("terraform_data", &[("id", Looks(UUID))]),
    ("null_resource", &[("id", Looks("[0-9]{1,19}"))]),

    ("time_static time_offset time_rotating", &[
        ("id rfc3339 base_rfc3339 rotation_rfc3339 unix year", LooksAs(time)),
        ("month day hour minute second", Looks("[0-9]{1,2}")),
    ]),
    ("time_sleep", &[("id", Looks(UTC_TIME))]),
    ("local_file local_sensitive_file data.local_file archive_file data.archive_file", &[
        ("id content_sha1 output_sha", Looks("[0-9a-f]{40}")),
        ("content_md5 output_md5", Looks("[0-9a-f]{32}")),
        ("content_sha256 output_sha256", Looks("[0-9a-f]{64}")),
        ("content_base64sha256 output_base64sha256", Looks("[A-Za-z0-9+/]{43}=")),
    ]),

    ("aws_*", &[("arn", Looks(ARN))]),
    ("data.aws_caller_identity", &[("id account_id", Looks(ACCOUNT))]),
    ("aws_organizations_account", &[("id", Looks(ACCOUNT))]),
    ("aws_vpc aws_subnet aws_security_group aws_route_table", &[("owner_id", Looks(ACCOUNT))]),
    ("aws_ecr_repository", &[("registry_id", Looks(ACCOUNT))]),
    ("data.aws_region", &[("id name region", Looks(REGION))]),
    ("data.aws_partition", &[("id partition", Looks("aws[a-z-]{0,}"))]),
    ("aws_lb aws_alb aws_lb_target_group aws_alb_target_group aws_lb_listener aws_alb_listener aws_lb_listener_rule \
      aws_secretsmanager_secret aws_acm_certificate aws_iam_openid_connect_provider aws_sns_topic_subscription",
        &[("id", Looks(ARN))]),
    // A key for several regions has `mrk-` and 32 digits.
    ("aws_kms_key", &[("id key_id", Looks("[0-9a-fm][0-9a-fr][0-9a-fk][0-9a-f-]{33}"))]),
    ("aws_sqs_queue", &[("id url", Looks("http[^\0-\x1f\"\\]{8,}"))]),
    ("aws_iam_role aws_iam_user aws_iam_group aws_iam_instance_profile", &[("unique_id", Looks("[A-Za-z0-9_]{16,128}"))]),
    // Older objects have 8 digits and newer ones 17.
    ("aws_vpc", &[("id", Looks("vpc-[0-9a-f]{8,17}"))]),
    ("aws_subnet", &[("id", Looks("subnet-[0-9a-f]{8,17}"))]),
    ("aws_security_group", &[("id", Looks("sg-[0-9a-f]{8,17}"))]),
    ("aws_route_table", &[("id", Looks("rtb-[0-9a-f]{8,17}"))]),
    ("aws_internet_gateway", &[("id", Looks("igw-[0-9a-f]{8,17}"))]),
    ("aws_nat_gateway", &[("id", Looks("nat-[0-9a-f]{8,17}"))]),
    ("aws_network_interface", &[("id", Looks("eni-[0-9a-f]{8,17}"))]),
    ("aws_vpc_endpoint", &[("id", Looks("vpce-[0-9a-f]{8,17}"))]),
    ("aws_ec2_transit_gateway", &[("id", Looks("tgw-[0-9a-f]{8,17}"))]),
    ("aws_instance", &[("id", Looks("i-[0-9a-f]{8,17}"))]),
    ("aws_ebs_volume", &[("id", Looks("vol-[0-9a-f]{8,17}"))]),
    ("aws_launch_template", &[("id", Looks("lt-[0-9a-f]{8,17}"))]),
    ("aws_efs_file_system", &[("id", Looks("fs-[0-9a-f]{8,40}"))]),
    ("aws_efs_access_point", &[("id", Looks("fsap-[0-9a-f]{8,40}"))]),
    ("aws_route53_zone", &[("id zone_id", Looks("[A-Z0-9]{1,32}"))]),
    ("aws_cloudfront_distribution", &[("id", Looks("[A-Z0-9]{1,}"))]),
    ("aws_api_gateway_rest_api aws_apigatewayv2_api", &[("id", Looks("[a-z0-9]{1,}"))]),
    ("aws_cognito_user_pool", &[("id", Looks("[a-z0-9-]{9,}_[A-Za-z0-9]{1,}"))]),
    ("aws_wafv2_web_acl aws_wafv2_ip_set", &[("id", Looks(UUID))]),
    ("aws_iam_role aws_iam_policy aws_iam_instance_profile aws_security_group aws_cloudwatch_log_group",
        &[("name", LooksAs(name_from_prefix))]),
    ("aws_s3_bucket", &[("bucket", LooksAs(name_from_prefix))]),

    ("google_project", &[("number", Looks("[0-9]{1,19}"))]),
    ("azurerm_resource_group azurerm_storage_account azurerm_virtual_network azurerm_subnet azurerm_key_vault \
      azurerm_user_assigned_identity azurerm_kubernetes_cluster", &[("id", Looks("/subscriptions/[^\0-\x1f\"\\]{37,}"))]),
    ("azurerm_user_assigned_identity", &[("client_id principal_id tenant_id", Looks(UUID))]),
];

fn count(arguments: &Value, name: &str) -> Option<usize> {
    let Value::Number(number) = arguments.field(name) else { return None };
    number.as_i64().filter(|count| (0..=MAX_RANDOM_LENGTH).contains(count)).map(|count| count as usize)
}

fn text_or(arguments: &Value, name: &str, default: &str) -> TextBounds {
    match arguments.field(name) {
        Value::String(text) => TextBounds::known(text.clone()),
        Value::Null(_) => TextBounds::known(default),
        _ => TextBounds::any(),
    }
}

fn name_from_prefix(arguments: &Value, attribute: &str) -> Option<TextBounds> {
    let prefix = format!("{attribute}_prefix");
    let is_empty = arguments.field(&prefix).is_empty();
    let start = if is_empty { TextBounds::known("terraform-") } else { text_or(arguments, &prefix, "") };
    Some([start, TextBounds::parse("[0-9a-z]{26}")].into_iter().collect())
}

fn random_bytes(arguments: &Value, attribute: &str) -> Option<TextBounds> {
    let bytes = count(arguments, "byte_length").or_else(|| count(arguments, "length"))?;
    let digits = (bytes * 4).div_ceil(3);
    let random = TextBounds::parse(&match attribute {
        "hex" => format!("[0-9a-f]{{{}}}", 2 * bytes),
        "dec" => format!("[0-9]{{1,{}}}", (bytes * 241).div_ceil(100)),
        "id" | "b64_url" => format!("[A-Za-z0-9_-]{{{digits}}}"),
        _ => format!("[A-Za-z0-9+/]{{{digits}}}{}", "=".repeat(digits.next_multiple_of(4) - digits)),
    });
    Some(if attribute == "id" { random } else { [text_or(arguments, "prefix", ""), random].into_iter().collect() })
}

fn random_string(arguments: &Value, _attribute: &str) -> Option<TextBounds> {
    let special = match arguments.field("override_special") {
        Value::String(own) if !own.is_empty() => Alphabet::of(own),
        Value::Hole(_) => Alphabet::ANY,
        _ => Alphabet::of("!@#$%&*()-_=+[]{}<>:?"),
    };
    let (lower, upper) = (Alphabet::parse("a-z"), Alphabet::parse("A-Z"));
    let length = count(arguments, "length")?;
    let mut alphabet = Alphabet::default();
    for (kind, characters) in [("lower", lower), ("upper", upper), ("numeric", Alphabet::DIGITS), ("special", special)]
    {
        // A minimum counts even for a kind that is turned off.
        let minimum = count(arguments, &format!("min_{kind}"));
        if minimum == Some(length) {
            return Some(TextBounds::run(characters, length, length));
        }
        if !matches!(arguments.field(kind), Value::Bool(false)) || minimum != Some(0) {
            alphabet = alphabet.with(characters);
        }
    }
    Some(TextBounds::run(alphabet, length, length))
}

fn random_pet(arguments: &Value, _attribute: &str) -> Option<TextBounds> {
    let words = count(arguments, "length").filter(|words| (1..=16).contains(words))?;
    let separator = text_or(arguments, "separator", "-");
    let mut parts = match arguments.field("prefix") {
        prefix if prefix.is_empty() => Vec::new(),
        Value::String(prefix) => vec![TextBounds::known(prefix.clone()), separator.clone()],
        _ => vec![TextBounds::any()],
    };
    for _ in 0..words {
        parts.extend([TextBounds::run(Alphabet::parse("a-z"), 2, UNLIMITED), separator.clone()]);
    }
    parts.pop();
    Some(parts.into_iter().collect())
}

fn random_integer(arguments: &Value, _attribute: &str) -> Option<TextBounds> {
    let digits = |name| match arguments.field(name) {
        Value::Number(number) => Some(u64::try_from(number.as_i64()?).ok()?.to_string().len()),
        _ => None,
    };
    Some(TextBounds::run(Alphabet::DIGITS, digits("min")?, digits("max")?))
}

/// A time that is given may have any offset and any year. One that the provider takes from the clock is in UTC.
fn time(arguments: &Value, attribute: &str) -> Option<TextBounds> {
    let is_given = ["rfc3339", "base_rfc3339", "rotation_rfc3339"].iter().any(|name| !arguments.field(name).is_null());
    let is_shifted = arguments.entries().iter().any(|(name, value)| name.starts_with("offset_") && !value.is_null());
    Some(TextBounds::parse(match attribute {
        "unix" | "year" if is_given || is_shifted => "[0-9-]{1,}",
        "unix" => "[0-9]{10}",
        "year" => "[0-9]{4}",
        _ if is_given => ANY_TIME,
        _ => UTC_TIME,
    }))
}
