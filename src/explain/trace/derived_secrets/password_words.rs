//! Finds the old words that may be a password, by their form alone.

use foldhash::HashSet;

use super::lost_text::{SEPARATORS, passwords_in, shown_lines, words};
use crate::base::address::Str;
use crate::base::providers::secret_hints::looks_like_a_password;
use crate::base::value::Value;
use crate::redact::Secrets;

/// Shorter words have the form of a secret by chance too often, unless digits are strewn over them in this many places.
const MIN_TELLING_FORM_LENGTH: usize = 20;
const MIN_DIGIT_RUNS: usize = 4;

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
        let is_telling = |text: &&Str| has_telling_form(text) && self.copies.has_copy_in(text);
        self.forms.extend(value.as_str().filter(is_telling).map(|text| form(text)));
        value.children().for_each(|child| self.add_forms(child));
    }

    /// Those of `old`, but for the value of an attribute that becomes [one of its kind](is_of_one_kind) in `new`.
    pub fn in_old(&self, old: &Value, new: &Value) -> Vec<Value> {
        let (shown, mut edited) = (self.copies.value(old), HashSet::default());
        self.add_edited_in_kind(old, new, &mut edited);
        let has_such_form = |part: &&str| has_telling_form(part) && self.forms.contains(&form(part));
        let of_word = |word| passwords_in(word).into_iter().chain(word.split(SEPARATORS).filter(has_such_form));
        words(&shown_lines(&shown)).difference(&edited).copied().flat_map(of_word).map(Value::from).collect()
    }

    fn add_edited_in_kind<'v>(&self, old: &'v Value, new: &Value, edited: &mut HashSet<&'v str>) {
        crate::base::stack::grow_if_low!(self.add_edited_in_kind(old, new, edited));
        if let (Value::String(old), Value::String(new)) = (old, new)
            && old != new
            && is_of_one_kind(old, new)
            && !self.copies.has_copy_in(new)
        {
            edited.insert(old);
        }
        old.entries().iter().for_each(|(key, child)| self.add_edited_in_kind(child, new.field(key), edited));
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

/// Whether two single words start with the same name, and the new one looks like a password although it is none. Then the
/// old one is none either: `Standard_D16s_v3` and `Standard_D2s_v3`.
fn is_of_one_kind(old: &str, new: &str) -> bool {
    leading_name(old).is_some_and(|name| Some(name) == leading_name(new)) && looks_like_a_password(new)
}

/// `Standard` for the single word `Standard_D2s_v3`.
fn leading_name(word: &str) -> Option<&str> {
    let is_one_word = !word.contains(|c: char| c.is_whitespace() || SEPARATORS.contains(&c));
    let (name, _) = word.split_once(['_', '-']).filter(|_| is_one_word)?;
    // The prefix of a token has no capital.
    (name.starts_with(char::is_uppercase) && name.chars().all(char::is_alphabetic)).then_some(name)
}
