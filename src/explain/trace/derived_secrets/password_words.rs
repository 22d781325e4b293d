//! Finds the old words that may be a password, by their form alone.

use foldhash::HashSet;

use super::lost_text::{SEPARATORS, passwords_in, shown_lines, words};
use crate::base::providers::secret_hints::looks_like_a_password;
use crate::base::value::Value;
use crate::redact::Secrets;

/// Shorter words have the form of a secret by chance too often, unless digits are strewn over them in this many places.
const MIN_TELLING_FORM_LENGTH: usize = 20;
const MIN_DIGIT_RUNS: usize = 4;
const MIN_FAMILY_LENGTH: usize = 4;

pub struct PasswordWords<'a> {
    copies: &'a Secrets,
    /// The forms of the secrets that the plan was given.
    forms: HashSet<String>,
}

impl<'a> PasswordWords<'a> {
    pub fn new(variables: &Value, copies: &'a Secrets) -> Self {
        let mut this = PasswordWords { copies, forms: HashSet::default() };
        this.add_forms(variables);
        this
    }

    fn add_forms(&mut self, value: &Value) {
        let is_telling = |text: &&_| self.copies.has_copy_in(text) && has_telling_form(text);
        self.forms.extend(value.as_str().filter(is_telling).map(|text| form(text)));
        value.children().for_each(|child| self.add_forms(child));
    }

    /// Those of `old`. A word that gives way to another of its family is an ordinary edit, as that of `Standard_D16s_v3` to
    /// `Standard_D2s_v3` is.
    pub fn in_old(&self, old: &Value, new: &Value) -> Vec<Value> {
        crate::base::stack::grow_if_low!(self.in_old(old, new));
        if let (Value::Object(entries), Value::Object(_)) = (old, new) {
            let edited = entries.iter().filter(|(key, child)| !child.same(new.field(key)));
            return edited.flat_map(|(key, child)| self.in_old(child, new.field(key))).collect();
        }
        let [old, new] = [old, new].map(|side| self.copies.value(side));
        let [old, new] = [&old, &new].map(|side| words(&shown_lines(side)));
        let [old_parts, new_parts] =
            [&old, &new].map(|all| HashSet::from_iter(all.iter().flat_map(|it| it.split(SEPARATORS))));
        let gained_families = HashSet::from_iter(new_parts.difference(&old_parts).filter_map(|part| family(part)));
        let is_edited = |word: &str| {
            let mut telling = word.split(SEPARATORS).filter(|part| looks_like_a_password(part)).peekable();
            telling.peek().is_some() && telling.all(|part| family(part).is_some_and(|it| gained_families.contains(it)))
        };
        let has_such_form = |part: &&str| has_telling_form(part) && self.forms.contains(&form(part));
        let of_word = |word| {
            let passwords = if is_edited(word) { Vec::new() } else { passwords_in(word) };
            passwords.into_iter().chain(word.split(SEPARATORS).filter(has_such_form))
        };
        old.iter().copied().flat_map(of_word).map(Value::from).collect()
    }
}

fn has_telling_form(word: &str) -> bool {
    let digit_runs = || word.split(char::is_alphabetic).filter(|run| run.contains(char::is_numeric)).count();
    word.len() >= MIN_TELLING_FORM_LENGTH || digit_runs() >= MIN_DIGIT_RUNS
}

/// A text with `x` for each letter and digit. All UUIDs have one form, and so have most tokens of one service.
fn form(text: &str) -> String {
    text.replace(char::is_alphanumeric, "x")
}

/// The name with which a word starts, such as `Standard` in `Standard_D2s_v3`. The prefix of a token has no capital.
fn family(word: &str) -> Option<&str> {
    let (name, _) = word.split_once(['_', '-'])?;
    let is_name = name.len() >= MIN_FAMILY_LENGTH && name.bytes().all(|byte| byte.is_ascii_alphabetic());
    (is_name && name.starts_with(char::is_uppercase)).then_some(name)
}
