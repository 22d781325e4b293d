//! Terraform's own provider, and the utility providers.

use super::cloudinit;
use super::facts::Fact::*;
use super::facts::{Duplicate, FactRow};

const CONTENT: &[&str] = &["content", "content_base64", "sensitive_content", "source"];
const CONTENT_HASHES: &str =
    "id content_md5 content_sha1 content_sha256 content_sha512 content_base64sha256 content_base64sha512";
const OFFSET: &[&str] = &[
    "base_rfc3339",
    "offset_years",
    "offset_months",
    "offset_days",
    "offset_hours",
    "offset_minutes",
    "offset_seconds",
];

#[rustfmt::skip]
pub const TABLE: &[FactRow] = &[
    ("terraform_data", &[("id", Refined), ("input output triggers_replace", AnyType), ("output", Copies("input")), ("id", Generated)]),
    ("data.terraform_remote_state", &[("config defaults outputs", AnyType), ("config defaults outputs", LacksMarks)]),
    ("data.external data.http data.local_file data.archive_file",
        &[("result body response_body response_body_base64 response_headers content content_base64", LacksMarks)]),
    ("random_string random_id random_uuid random_uuid4 random_uuid7", &[("*", MayBeSecret)]),
    ("terraform_data", &[("triggers_replace", Replaces), ("input", InPlace), ("input triggers_replace", KeepsBounds)]),
    ("null_resource", &[("id", Generated), ("triggers", Replaces)]),
    ("random_* tls_private_key local_file local_sensitive_file", &[("*", Replaces)]),
    ("time_sleep time_static time_offset time_rotating", &[("triggers", Replaces)]),
    ("data.null_data_source", &[("outputs", Copies("inputs")), ("id", Built("static")), ("random", Picked)]),
    ("data.external", &[("id", Built("-")), ("program", Ordered)]),
    ("data.http", &[("id", Built("{url}"))]),
    ("cloudinit_config data.cloudinit_config", &[
        ("rendered", Computed(cloudinit::rendered)),
        ("id", Computed(cloudinit::id)),
        ("rendered id", DecidedBy(&["part", "gzip", "base64_encode", "boundary"])),
        ("rendered id", ChangesWith(&["part"])),
        ("part", Ordered),
    ]),
    ("cloudinit_config data.cloudinit_config data.template_cloudinit_config",
        &[("rendered", Renders(cloudinit::multipart)), ("id", HashOf(&["part"]))]),
    ("data.template_file data.ct_config", &[("rendered", Renders(|_| None))]),
    ("data.template_file", &[("id", HashOf(&["template", "vars"]))]),
    ("local_file local_sensitive_file", &[(CONTENT_HASHES, HashOf(&["content", "content_base64", "sensitive_content"]))]),
    ("data.local_sensitive_file", &[(CONTENT_HASHES, HashOf(&["content"]))]),
    ("archive_file data.archive_file", &[("source excludes", Unordered)]),
    ("archive_file data.archive_file", &[("source_dir source_file", NamesFiles), ("excludes", ExcludesFiles), ("output_path", WritesFile)]),
    ("data.local_file data.local_sensitive_file", &[("filename", NamesFiles)]),
    ("data.external", &[("program query", NamesFiles), ("program", RunsProgram), ("working_dir", WorkingDirectory)]),
    ("data.local_file data.local_sensitive_file", &[("id", Sha1Of("filename"))]),
    ("local_file local_sensitive_file", &[
        ("filename", UniqueWithin(&[])),
        ("filename", WritesFile),
        ("id", OnDuplicate(Duplicate::TakenOver)),
        ("id", Sha1Of("source")),
        (CONTENT_HASHES, DecidedBy(CONTENT)),
        (CONTENT_HASHES, ChangesWith(&["content", "content_base64", "sensitive_content"])),
    ]),
    ("local_* time_* tls_* cloudinit_* archive_* data.external data.http", &[("id", Local)]),
    ("terraform_data null_resource random_* time_* tls_* cloudinit_config", &[("id", OnlyInState)]),
    ("data.external data.http data.local_file data.local_sensitive_file data.archive_file", &[("*", ReadsAnything)]),

    // A short or seeded random value may well come up again.
    ("random_uuid random_uuid4 random_uuid7", &[("id result", Generated)]),
    ("random_id", &[("id hex dec b64_url b64_std", Picked)]),
    ("random_bytes", &[("hex base64", Picked)]),
    ("random_string random_integer", &[("id result", Picked)]),
    ("random_password", &[("result", Picked), ("bcrypt_hash", Generated), ("id", Built("none"))]),
    ("random_pet", &[("id", Picked)]),
    ("random_shuffle", &[("result", Picked), ("id", Built("-")), ("input result", Ordered)]),

    ("time_sleep", &[("id", Picked)]),
    ("time_static", &[("id", Built("{rfc3339}")), ("rfc3339", Picked), ("unix", ChangesWith(&["rfc3339"]))]),
    ("time_static", &[("unix year month day hour minute second", DecidedBy(&["rfc3339"]))]),
    ("time_offset", &[
        ("base_rfc3339", Picked),
        ("id", DecidedBy(&["base_rfc3339"])),
        ("rfc3339 unix year month day hour minute second", DecidedBy(OFFSET)),
        ("id rfc3339 unix", ChangesWith(&["base_rfc3339"])),
    ]),
    ("time_rotating", &[
        ("rfc3339", Picked),
        ("id rotation_rfc3339 unix", ChangesWith(&["rfc3339"])),
        ("rotation_rfc3339", Expiry),
    ]),

    ("tls_private_key", &[("id private_key_pem private_key_pem_pkcs8 private_key_openssh", Generated)]),
    ("tls_private_key", &[("public_key_pem public_key_openssh", Generated)]),
    ("tls_private_key", &[("public_key_fingerprint_md5 public_key_fingerprint_sha256", Generated)]),
    ("tls_self_signed_cert tls_locally_signed_cert",
        &[("id cert_pem", Generated), ("validity_start_time validity_end_time", Picked)]),
    ("tls_self_signed_cert tls_cert_request", &[("key_algorithm", DecidedBy(&["private_key_pem"]))]),
    ("tls_locally_signed_cert", &[("ca_key_algorithm", DecidedBy(&["ca_private_key_pem"]))]),
    ("data.tls_public_key", &[("*", DecidedBy(&["private_key_pem", "private_key_openssh"]))]),
];
