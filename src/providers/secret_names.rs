//! The names that providers give to attributes that hold a secret.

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
