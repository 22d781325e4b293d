//! Small random damage to a plan or a source file, most of which leaves it readable.

use std::fs;
use std::path::Path;

use regex::Regex;
use serde_json::{Value, json};

use crate::sample::Random;

/// Weighted by how much code reads each.
const SECTIONS: [&str; 10] = [
    "/resource_changes",
    "/resource_changes",
    "/resource_changes",
    "/configuration/root_module",
    "/configuration/root_module",
    "/output_changes",
    "/prior_state",
    "/resource_drift",
    "/variables",
    "",
];

const SCRAPS: [&str; 16] = [
    "",
    ".",
    "[",
    "]",
    "\"",
    "\\",
    "\n",
    "é",
    "${",
    "[0]",
    "[\"é\"]",
    "[18446744073709551615]",
    "module.",
    "data.",
    "\u{202e}",
    "[*]",
];

/// Each stands for an argument's value, which takes the place of `@`.
const WRAPPERS: [&str; 24] = [
    "[@]",
    "{ a = @ }",
    "{ (@) = 1 }",
    "(@)[*]",
    "(@)[-1]",
    "(@)[1e30]",
    "-(@)",
    "(@) % 0",
    "\"é${@}\"",
    "true ? null : (@)",
    "(@) ? (@) : [@]",
    "[for k, v in (@) : k if v]",
    "{ for k, v in (@) : v => k... }",
    "try((@).a, @)",
    "sensitive(@)",
    "toset([@, @])",
    "merge((@)...)",
    "element(@, -3)",
    "substr(@, -2, 9999999999999999999)",
    "format(\"%[9]*.5é\", @)",
    "format(@, @)",
    "replace(jsonencode(@), \"\", base64encode(@))",
    "cidrsubnet(@, 200, 1e40)",
    "templatestring(@, @)",
];

pub fn plan(plan: &mut Value, random: &mut Random) {
    let section = *random.pick(&SECTIONS);
    let Some(root) = plan.pointer(section) else { return };
    let mut places = Vec::new();
    add_places(root, section.into(), &mut places);
    let place = random.pick(&places).clone();
    // The same field of another object is the likeliest to be accepted and yet not fit.
    let field = place.rsplit('/').next();
    let alike: Vec<&String> = places.iter().filter(|other| other.rsplit('/').next() == field).collect();
    let donor = plan.pointer(random.pick(&alike).as_str()).unwrap().clone();
    let target = plan.pointer_mut(&place).unwrap();
    match (random.below(5), target) {
        (0, target) => *target = donor,
        (1 | 2, Value::String(text)) => mangle(text, random),
        (1, Value::Array(items)) if !items.is_empty() => drop(items.remove(random.below(items.len()))),
        (2, Value::Array(items)) => items.extend(items.clone()),
        (1 | 2, Value::Object(entries)) if !entries.is_empty() => {
            let key = entries.keys().nth(random.below(entries.len())).unwrap().clone();
            entries.remove(&key);
        }
        (3, target) => {
            *target = random.pick(&[json!([target]), json!({"a": target}), json!(target.to_string())]).clone()
        }
        (_, target) => {
            let values = json!([null, true, false, -1, 1e308, "", "{}", [], {}, [true], ["delete", "create"], [[]]]);
            *target = random.pick(values.as_array().unwrap()).clone();
        }
    }
}

/// Adds the JSON pointer of `value` and of everything in it.
fn add_places(value: &Value, pointer: String, places: &mut Vec<String>) {
    for (index, item) in value.as_array().into_iter().flatten().enumerate() {
        add_places(item, format!("{pointer}/{index}"), places);
    }
    for (key, child) in value.as_object().into_iter().flatten() {
        add_places(child, format!("{pointer}/{}", key.replace('~', "~0").replace('/', "~1")), places);
    }
    places.push(pointer);
}

fn mangle(text: &mut String, random: &mut Random) {
    let start = text.floor_char_boundary(random.below(text.len() + 1));
    let end = text.floor_char_boundary(start + random.below(8));
    text.replace_range(start..end, random.pick::<&str>(&SCRAPS));
}

pub fn source(file: &Path, random: &mut Random) {
    let Ok(mut text) = fs::read_to_string(file) else { return };
    let argument = Regex::new(r"(?m)= (.*[^\s{\[(,])$").unwrap();
    let values: Vec<_> = argument.captures_iter(&text).map(|found| found.get(1).unwrap().range()).collect();
    if values.is_empty() || random.below(5) == 0 {
        mangle(&mut text, random);
    } else {
        let place = random.pick(&values).clone();
        // Its own value keeps the references, so that the source still passes for the plan's.
        let inner = if random.below(4) == 0 { random.pick(&values).clone() } else { place.clone() };
        let value = random.pick(&WRAPPERS).replace('@', &text[inner]);
        text.replace_range(place, &value);
    }
    fs::write(file, text).unwrap();
}
