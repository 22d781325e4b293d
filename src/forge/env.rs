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

/// The branch that a variable names, as a clone knows it.
pub fn branch(env: Env, name: &str) -> Option<String> {
    variable(env, name).map(|branch| format!("origin/{branch}"))
}

/// The base of the merge that is being built, if the variable `reference` names a merge and `commit` its commit.
pub fn merged_base(env: Env, reference: &str, commit: &str) -> Option<String> {
    if variable(env, reference)?.ends_with("/merge") { Some(format!("{}^1", variable(env, commit)?)) } else { None }
}
