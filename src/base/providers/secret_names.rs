//! How to tell a secret, and a plain setting, by its name or its form.

use std::net::IpAddr;
use std::sync::LazyLock;

use regex::Regex;

/// Whether an attribute holds a secret whatever its mark says. This is the narrow test: `http_tokens`,
/// `password_length` and `secret` hold none.
pub fn holds_a_secret(key: &str, text: &str) -> bool {
    // A reference to a secret is none, and neither is a switch.
    let is_reference =
        || ["arn:", "{{resolve:", "projects/", "@Microsoft.KeyVault"].iter().any(|start| text.starts_with(start));
    is_named_a_secret(key) && !is_reference() && !matches!(text, "" | "true" | "false")
}

pub fn is_named_a_secret(key: &str) -> bool {
    static SECRET: LazyLock<Regex> = LazyLock::new(|| {
        let words = "password|passwd|passphrase|token|private.?key(.?(pem|openssh))?|(secret|api|secret.?access).?key";
        Regex::new(
            &format!("(?i-u:{words}|(client|app|api|shared|webhook|signing|consumer).?secret)$").replace('.', "[-_.]"),
        )
        .expect("it is valid")
    });
    static HARMLESS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new("(?i-u:(creation|client|idempotency|request|next|page|continuation)[-_.]?token)$")
            .expect("it is valid")
    });
    // Few keys end like one of those words, and this is asked of every key of a plan.
    let ends_alike = matches!(key.as_bytes(), [.., a, b] if [b"rd", b"wd", b"se", b"en", b"ey", b"em", b"sh", b"et"].contains(&&[a | 32, b | 32]));
    ends_alike && SECRET.is_match(key) && !HARMLESS.is_match(key)
}

/// Whether text is an address range or an image, which a reviewer must see change.
pub fn is_range_or_image(text: &str) -> bool {
    static IMAGE: LazyLock<Regex> = LazyLock::new(|| {
        let (name, tag) = ("[a-z0-9][a-z0-9._-]*", "[A-Za-z0-9_][A-Za-z0-9_.-]*");
        let with_path = format!("{name}(:[0-9]+)?(/{name})+(:{tag}|(:{tag})?@sha256:[0-9a-f]+)");
        Regex::new(&format!("^({with_path}|{name}:(latest|v?[0-9]+\\.[0-9][a-z0-9.-]*))$")).expect("it is valid")
    });
    let range = text.split_once('/').filter(|(_, bits)| bits.parse::<u8>().is_ok());
    range.is_some_and(|(address, _)| address.parse::<IpAddr>().is_ok())
        || text.contains(':') && text.len() < 512 && IMAGE.is_match(text)
}

/// Whether text has the form of a setting that often stands beside a secret: an address, an ARN, a host, a size or a version.
pub fn is_a_setting(text: &str) -> bool {
    let is_dotted_name = text.contains('.')
        && text.split('.').all(|label| {
            (1..=24).contains(&label.len())
                && label.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-')
        });
    is_dotted_name || text.starts_with("arn:") || text.parse::<IpAddr>().is_ok()
}

/// Whether a key may name a secret. This is the wide test, for where there is no mark to go by, or a mark on the whole.
pub fn names_a_secret(key: &str) -> bool {
    const WORDS: [&str; 10] = [
        "password",
        "passphrase",
        "secret",
        "token",
        "private_key",
        "access_key",
        "api_key",
        "connection_string",
        "credential",
        "sensitive",
    ];
    const HARMLESS_ENDINGS: [&str; 5] = ["_id", "_arn", "_name", "_type", "_policy"];
    let name = key.to_lowercase();
    WORDS.iter().any(|word| name.contains(word)) && !HARMLESS_ENDINGS.iter().any(|ending| name.ends_with(ending))
}
