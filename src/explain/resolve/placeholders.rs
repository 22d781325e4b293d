//! The texts that stand for holes. `example_vpc.main.id` is that attribute, and `local.unknown_3` is computed from some.

use foldhash::{HashMap, HashSet};

use super::fields::address;
use crate::base::address::{Step, Str, parse_reference};
use crate::base::compare::Formulas;
use crate::base::value::{ChangeId, Hole, UnknownId, Value};
use crate::eval::Inventory;
use crate::eval::access::sole_input;
use crate::explain::trace::Walker;
use crate::input::plan::Plan;
use crate::redact::{Path, PlanSecrets};

/// One entry of `tfplan_explain.placeholders`.
pub struct PlaceholderText {
    pub text: Str,
    /// The masked address and path of the value that it stands for.
    meaning: Option<(Str, Path)>,
    /// The attribute that it is read from. Without source code, it may be computed from that.
    pub source: Option<(ChangeId, Str)>,
}

#[derive(Default)]
pub struct PlaceholderTable {
    pub all: Vec<PlaceholderText>,
}

impl PlaceholderTable {
    pub fn entries(&self) -> impl Iterator<Item = Value> {
        self.all.iter().map(|one| {
            let meaning = one.meaning.iter().flat_map(|(address, path)| {
                let path = Value::tuple(path.iter().map(Value::from));
                [("address".into(), Value::String(address.clone())), ("path".into(), path)]
            });
            Value::object(meaning.chain([("text".into(), Value::String(one.text.clone()))]))
        })
    }
}

pub struct PlaceholderNames<'a> {
    plan: &'a Plan,
    secrets: &'a PlanSecrets<'a>,
    formulas: Formulas,
    walker: Walker<'a>,
    pub table: PlaceholderTable,
    pub of_attributes: HashMap<(UnknownId, Vec<Step>), Str>,
    /// By fingerprint, where equal fingerprints mean equal values.
    of_formulas: HashMap<u64, Str>,
    taken: HashSet<Str>,
    /// They are numbered, since a hash of the formula would let someone test a guess at a secret in it.
    last_number: usize,
}

impl<'a> PlaceholderNames<'a> {
    pub fn new(inventory: &'a Inventory<'a>, secrets: &'a PlanSecrets<'a>, last_number: usize) -> Self {
        let (formulas, table, of_attributes, of_formulas, taken) = Default::default();
        let (plan, walker) = (inventory.plan, Walker::new(inventory));
        PlaceholderNames { plan, secrets, formulas, walker, table, of_attributes, of_formulas, taken, last_number }
    }

    /// For the part of an unknown value at `part`.
    pub fn of_attribute(&mut self, id: UnknownId, part: Vec<Step>) -> Str {
        let key = (id, part);
        if let Some(text) = self.of_attributes.get(&key) {
            return text.clone();
        }
        let site = self.plan.site(id);
        let address = address(self.plan, site.owner, self.secrets);
        let path = self.secrets.secrets.path_in(&[self.plan.sides(site.owner).1], &[&site.path, &key.1[..]].concat());
        let plain = spelled(&address, &path);
        let mut texts =
            (1..).map(|count| Str::from(if count == 1 { plain.clone() } else { format!("{plain}~{count}") }));
        // Many keys may be spelled alike, so the search starts beyond all that are taken.
        let first = texts.next().filter(|text| !self.taken.contains(text));
        let text = first.or_else(|| texts.nth(self.taken.len())).unwrap_or_default();
        self.taken.insert(text.clone());
        let source = self.source(id);
        self.table.all.push(PlaceholderText { text: text.clone(), meaning: Some((address, path)), source });
        self.of_attributes.entry(key).or_insert(text).clone()
    }

    /// For a hole that is computed.
    pub fn of_formula(&mut self, hole: &Value) -> Str {
        let fingerprint = self.formulas.of(hole);
        if let Some(text) = self.of_formulas.get(&fingerprint.hash) {
            return text.clone();
        }
        self.last_number += 1;
        // Checkov gives no verdict on a value that reads like a local, where it would judge other text by its form.
        let text = Str::from(format!("local.unknown_{}", self.last_number));
        let source = match sole_input(hole).and_then(Value::as_hole) {
            Some(Hole::Unknown { id, .. }) => self.source(*id),
            _ => None,
        };
        self.table.all.push(PlaceholderText { text: text.clone(), meaning: None, source });
        // Two calls of `uuid()` have one formula and two results.
        if !fingerprint.is_blind && self.walker.walk(hole).functions.is_empty() {
            self.of_formulas.insert(fingerprint.hash, text.clone());
        }
        text
    }

    fn source(&self, id: UnknownId) -> Option<(ChangeId, Str)> {
        let site = self.plan.site(id);
        site.owner.as_change().zip(site.path.first()?.as_key().cloned())
    }
}

/// `a.b["x y"].id` is `a.b:x_y.id`. Quotes would break the JSON or the script that it stands in, and Checkov takes
/// `a.b[1].id` for a reference to the first instance.
fn spelled(address: &str, path: &[Step]) -> String {
    let mut text = String::new();
    let push_name = |text: &mut String, name: &str| {
        text.extend(name.chars().map(|c| if c.is_alphanumeric() || c == '-' { c } else { '_' }));
    };
    let mut rest = address;
    // The names of an address hold no bracket, so each one opens a key.
    while let Some((names, keyed)) = rest.split_once('[') {
        text.push_str(names);
        let ends = keyed.match_indices(']').map(|(at, _)| at);
        let key = |end: usize| Some((parse_reference(&format!("k[{}]", &keyed[..end]))?.pop()?, &keyed[end + 1..]));
        let Some((key, after)) = ends.filter_map(key).next() else {
            rest = "";
            break;
        };
        text.push(':');
        match key {
            Step::Key(key) => push_name(&mut text, &key),
            Step::Index(index) => text.push_str(&index.to_string()),
        }
        rest = after;
    }
    text.push_str(rest);
    for step in path {
        text.push('.');
        match step {
            Step::Key(key) => push_name(&mut text, key),
            Step::Index(index) => text.push_str(&index.to_string()),
        }
    }
    text
}
