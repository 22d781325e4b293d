//! Reads environment variables through a function, which tests replace.

/// Looks up an environment variable.
pub type Env<'a> = &'a dyn Fn(&str) -> Option<String>;

/// A variable's trimmed value. CI systems set what does not apply to the empty string, so that counts as unset.
pub fn variable(env: Env, name: &str) -> Option<String> {
    env(name).map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

pub fn number(env: Env, name: &str) -> Option<u64> {
    variable(env, name)?.parse().ok()
}
