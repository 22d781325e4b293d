//! Hints that something is a secret although nothing marks it: its name, its file's name, or its form.
//!
//! These tests are wider than those of `secret_names`. They only keep a value out of a preview, which Terraform
//! does not print either.

use std::cell::RefCell;
use std::sync::LazyLock;

use foldhash::HashMap;
use regex::Regex;

use super::conventions::text_of;
use super::is_range_or_image;
use crate::base::value::Value;

/// Each may also end a word, as in `PGPASSWORD`.
const SECRET_WORDS: &str = "password passwd passphrase passcode secret token credential apikey privatekey privkey \
                            accesskey secretkey kubeconfig";
/// These count only at the end of a name: `db_pass`, but not `pass_role`.
const SECRET_ENDINGS: &str = "pass pwd pw cred psk pat dsn salt";
/// The words that make a secret of the `key` that follows them.
const KINDS_OF_KEY: &str = "access account admin api app application auth client deploy encryption hmac integration \
                            licence license master private routing secret service session shared signing ssh \
                            subscription write";
const SECRET_PAIRS: [[&str; 2]; 4] = [["connection", "string"], ["conn", "str"], ["webhook", "url"], ["hook", "url"]];
/// After a secret's name, these say that the value is about the secret: `password_length`, `secret_arn`.
const DESCRIBING_WORDS: &str = "action address alias algorithm annotation arn audience backend bucket count day \
    description dir domain duration enable enabled endpoint engine expiration expiry field file filename format from \
    group header host hour id identifier image issuer kind kms label length lifetime limit link location method minute \
    mode mount name namespace parameter path pattern permission policies policy port prefix principal project provider \
    public ref reference region role rotation schedule scope second size source ssm statement store suffix tag template \
    time timeout ttl type uri url user username validity version window";
/// Before a secret's name, these say the same: `existing_secret`, `http_tokens`.
const DESCRIBING_PREFIXES: &str = "continuation creation existing http idempotency kms max min next page proxy pull";

const SECRET_FILES: &str = ".env .htpasswd .netrc .npmrc .pgpass .pypirc .ssh .gnupg id_dsa id_ecdsa id_ed25519 id_rsa";
const SECRET_EXTENSIONS: &str = "dec decrypted enc env jks key keystore keytab p12 pfx sops";

/// Whether a variable, a local, an output or a key is named like a secret.
pub fn suggests_a_secret(name: &str) -> bool {
    // This is asked of every key that evaluation meets.
    thread_local!(static ANSWERS: RefCell<HashMap<Box<str>, bool>> = RefCell::default());
    // A member of a list has no name. An empty string points to no page, and some processors are slow to compare that.
    !name.is_empty()
        && ANSWERS.with_borrow_mut(|answers| {
            answers
                .get(name)
                .copied()
                .unwrap_or_else(|| *answers.entry(name.into()).or_insert(has_words_of_a_secret(name)))
        })
}

fn has_words_of_a_secret(name: &str) -> bool {
    static STEMS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new("(?i-u)pass|pw|secret|token|cred|key|psk|pat|dsn|salt|conn|hook|kubeconfig").expect("it is valid")
    });
    if !STEMS.is_match(name) {
        return false;
    }
    // In `token.actions.githubusercontent.com:sub`, only `sub` names the value.
    let words = words(name.rsplit(':').next().unwrap_or(name));
    let previous = |at: usize| at.checked_sub(1).map_or("", |at| &words[at]);
    let is_secret = |at: &usize| {
        let word = words[*at].as_str();
        SECRET_WORDS.split(' ').any(|secret| word.ends_with(secret))
            || *at + 1 == words.len() && is_among(word, SECRET_ENDINGS)
            || word == "key" && is_among(previous(*at), KINDS_OF_KEY)
            || SECRET_PAIRS.contains(&[previous(*at), word])
    };
    (0..words.len()).rfind(is_secret).is_some_and(|at| {
        !is_among(previous(at), DESCRIBING_PREFIXES)
            && !words[at + 1..].iter().any(|word| is_among(word, DESCRIBING_WORDS))
    })
}

/// Whether a key in something that is named like a secret says that its own value is none, as `name` and `arn` do.
pub fn describes_a_secret(key: &str) -> bool {
    words(key).last().is_some_and(|word| is_among(word, DESCRIBING_WORDS)) && !suggests_a_secret(key)
}

/// Whether this is a key of unknown kind whose value looks random, as with `stripe_key`.
pub fn is_random_key(name: &str, text: &str) -> bool {
    let ends_in_key = name.as_bytes().last_chunk::<3>().is_some_and(|end| end.eq_ignore_ascii_case(b"key"));
    ends_in_key && name.len() > "key".len() && !text.contains(['.', ' ']) && random_runs(text).next().is_some()
}

/// The long runs of letters and digits that have some of each, as a hash has.
pub fn random_runs(text: &str) -> impl Iterator<Item = &str> {
    const MIN_LENGTH: usize = 20;
    let runs = text.split(|c: char| !c.is_ascii_alphanumeric());
    runs.filter(|run| run.len() >= MIN_LENGTH && run.contains(char::is_numeric) && run.contains(char::is_alphabetic))
}

/// Whether a word has the form of a token, or has the capitals, small letters and digits that most passwords must have.
pub fn looks_like_a_password(word: &str) -> bool {
    let is_mixed = |part: &str| {
        part.contains(char::is_uppercase)
            && part.contains(char::is_lowercase)
            && part.matches(char::is_numeric).nth(1).is_some()
    };
    // An action such as `route53:GetChange` has them only as a whole.
    let is_mixed = word.split(':').any(is_mixed);
    (is_mixed || random_runs(word).next().is_some()) && !is_harmless(word)
}

/// Whether text is no secret, whatever it is called: a switch, an AWS service, a reference to a secret, a public key or a policy.
pub fn is_harmless(text: &str) -> bool {
    const STARTS: [&str; 8] =
        ["arn:", "alias/", "{{resolve:", "projects/", "/subscriptions/", "@Microsoft.KeyVault", "ssh-", "ecdsa-"];
    let is_switch = ["", "true", "false", "enabled", "disabled", "required", "optional", "none"]
        .iter()
        .any(|word| text.eq_ignore_ascii_case(word));
    let is_service =
        text.strip_suffix(".amazonaws.com").is_some_and(|name| name.bytes().all(|it| matches!(it, b'a'..=b'z' | b'-')));
    is_switch
        || is_service
        || STARTS.iter().any(|start| text.starts_with(start))
        || is_range_or_image(text)
        || is_policy(text)
}

/// Whether an object with this key is a policy or a statement of one, such as `local.read_secrets`.
pub fn is_key_of_policy(key: &str) -> bool {
    ["Statement", "Effect", "effect", "actions"].contains(&key)
}

fn is_policy(text: &str) -> bool {
    text.contains("\"Statement\"") && text.contains("\"Effect\"")
}

/// Whether the name of a file, or of a folder on its `path`, says that it holds a secret.
pub fn is_secret_file(path: &str, text: &str) -> bool {
    let is_secret = |name: &str| {
        let mut parts = name.split('.').filter(|part| !part.is_empty());
        let stem = parts.next().unwrap_or_default();
        is_among(name, SECRET_FILES)
            || name.starts_with(".env.")
            || ["private", "encrypted", "decrypted"].contains(&stem)
            || suggests_a_secret(stem)
            || parts.any(|part| is_among(part, SECRET_EXTENSIONS) || suggests_a_secret(part))
    };
    path.split('/').any(is_secret) && !path.ends_with(".pub") && !is_policy(text)
}

/// Whether an object is the manifest of a Secret.
pub fn is_kubernetes_secret(object: &Value) -> bool {
    text_of(object.field("kind")) == Some("Secret") && object.get("apiVersion").is_some()
}

pub fn holds_private_key(text: &str) -> bool {
    ["PRIVATE KEY", "PuTTY-User-Key-File", "AGE-SECRET-KEY-", "client-key-data"].iter().any(|sign| text.contains(sign))
}

/// Whether text holds a private key, a URL with a password, or a token with a well-known prefix.
pub fn holds_a_credential(text: &str) -> bool {
    static CREDENTIAL: LazyLock<Regex> = LazyLock::new(|| {
        let prefixes = "gh[opsur]_|github_pat_|glpat-|xox[abpr]-|[sr]k_live_|hvs\\.|hooks\\.slack\\.com/services/";
        Regex::new(&format!(r"://[^/\s:@]*:[^/\s@]+@|(?-u:\b)({prefixes})[A-Za-z0-9_/-]{{12}}")).expect("it is valid")
    });
    holds_private_key(text) || CREDENTIAL.is_match(text)
}

/// In lower case, and in the singular as far as a final `s` tells: `dbPasswords2` is `db` and `password`.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut follows_lower_case = false;
    for c in name.chars() {
        if c.is_ascii_uppercase() && follows_lower_case {
            spaced.push(' ');
        }
        spaced.push(if c.is_ascii_alphabetic() { c.to_ascii_lowercase() } else { ' ' });
        follows_lower_case = c.is_ascii_lowercase();
    }
    let singular = |word: &str| match word.strip_suffix('s') {
        Some(stem) if !stem.ends_with('s') && !is_among(word, DESCRIBING_WORDS) => stem.to_owned(),
        _ => word.to_owned(),
    };
    spaced.split_whitespace().map(singular).collect()
}

fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|own| own == word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_suggests_a_secret_unless_it_only_describes_one() {
        let secrets = "db_password github_token jwt_secret dbPass PGPASSWORD api_keys secrets password_b64 token_for_ci \
            secret_key_base aws_secret_access_key db-creds slack_webhook_url ConnectionString license_key admin_pw_2 privateKey";
        let others = "password_length secret_arn secret_names token_ttl http_tokens max_tokens key key_name partition_key \
            access_key_id ssh_public_key pass_role proxy_pass bypass path secrets_policy imagePullSecrets secretKeyRef \
            token.actions.githubusercontent.com:sub secretsmanager_endpoint kms_master_key_id";
        assert_eq!(secrets.split(' ').filter(|name| !suggests_a_secret(name)).collect::<Vec<_>>(), [""; 0]);
        assert_eq!(others.split(' ').filter(|name| suggests_a_secret(name)).collect::<Vec<_>>(), [""; 0]);
    }

    #[test]
    fn a_file_is_a_secret_by_its_name_or_its_folder() {
        let secrets = "secrets/licence.txt ../.secrets/a db-password.txt tls.key .env .env.prod prod.env app.secret.yaml \
            credentials.json private/a.txt values.dec.yaml";
        let others = "templates/init.sh.tpl ca.pem deploy_key.pub secrets-policy.json private-subnets.yaml env/prod.yaml env.yaml";
        assert_eq!(secrets.split(' ').filter(|path| !is_secret_file(path, "")).collect::<Vec<_>>(), [""; 0]);
        assert_eq!(others.split(' ').filter(|path| is_secret_file(path, "")).collect::<Vec<_>>(), [""; 0]);
        assert!(!is_secret_file("read-secrets.json", r#"{"Statement": [{"Effect": "Allow"}]}"#));
    }
}
