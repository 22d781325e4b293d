//! Tests of the whole module. Each brings its own environment, and only `posting` connects, to loopback alone.

mod environment;
mod posting;
mod routes;
mod server;

/// An environment written as `NAME=value` words.
fn env(words: &str) -> impl Fn(&str) -> Option<String> {
    move |name| words.split_whitespace().find_map(|word| word.strip_prefix(name)?.strip_prefix('=')).map(str::to_owned)
}
