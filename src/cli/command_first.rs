//! Lets options stand before the command: `--no-source why ADDRESS` means `why --no-source ADDRESS`.
//!
//! Clap would take `why` for a plan's name there, since plans may be named without a command.

use std::ffi::OsString;
use std::path::Path;

use clap::{Arg, Command};

/// Moves the command in front of the options that precede it. `words` start with the program's name.
pub fn reorder(mut words: Vec<OsString>, cli: &Command) -> Vec<OsString> {
    if let Some(at) = first_operand(&words, cli) {
        let word = &words[at];
        let is_command = word == "help" || cli.find_subcommand(word).is_some();
        // After an option, a plan may be called `comment`.
        if is_command && !Path::new(word).is_file() {
            words[1..=at].rotate_right(1);
        }
    }
    words
}

/// The position of the first word that is neither an option nor an option's value. None if `--`, `--help` or an
/// unknown option comes first, all of which clap deals with.
fn first_operand(words: &[OsString], cli: &Command) -> Option<usize> {
    let mut at = 1;
    loop {
        let word = words.get(at)?.to_string_lossy();
        if !word.starts_with('-') {
            return Some(at);
        }
        let mut options = cli.get_subcommands().chain([cli]).flat_map(Command::get_arguments);
        at += options.find_map(|option| words_taken(option, &word))?;
    }
}

/// How many words `option` takes up with its value, if `word` is that option.
fn words_taken(option: &Arg, word: &str) -> Option<usize> {
    let long =
        || word.strip_prefix("--")?.strip_prefix(option.get_long()?).filter(|it| it.is_empty() || it.starts_with('='));
    let attached = long().or_else(|| word.strip_prefix('-')?.strip_prefix(option.get_short()?))?;
    Some(if attached.is_empty() && option.get_action().takes_values() { 2 } else { 1 })
}
