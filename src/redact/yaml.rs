//! Reads text as YAML, so that the diff can follow its structure. Unlike `yamldecode`, this keeps the spelling of
//! what is no string, since `1.10` and `1.1`, or `yes` and `true`, are not the same to every reader of YAML.

use saphyr_parser::{Event, Parser, ScalarStyle, StrInput};

use super::limits::{MAX_DIFFED_YAML_BYTES, MAX_DIFFED_YAML_DEPTH};
use super::{Label, Redacted};
use crate::base::address::Str;
use crate::eval::functions::is_yaml_string;

/// None for other text, and for YAML with tags, aliases or repeated keys. `string` redacts each string in it.
pub fn content(text: &str, string: &dyn Fn(&Str) -> Redacted) -> Option<Redacted> {
    if text.len() > MAX_DIFFED_YAML_BYTES || !text.contains('\n') || !starts_like_yaml(text) {
        return None;
    }
    let mut reader = YamlRedactor { parser: Parser::new_from_str(text), string };
    let mut documents = Vec::new();
    loop {
        match reader.next()? {
            Event::StreamStart | Event::DocumentStart(_) | Event::DocumentEnd => {}
            Event::StreamEnd => break,
            event => documents.push(reader.node(event, 0)?),
        }
    }
    match &documents[..] {
        [only] => Some(only.clone()).filter(|only| matches!(only, Redacted::Object(_) | Redacted::List(_))),
        _ => Some(Redacted::Object([(Label::fixed("---"), Redacted::List(documents.into()))].into())),
    }
}

/// A script or prose may happen to parse, so the first entry must be a key of one word.
fn starts_like_yaml(text: &str) -> bool {
    let mut lines =
        text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#') && *line != "---");
    let first = lines.next().unwrap_or_default().trim_start_matches("- ");
    let key = first.split_once(": ").map(|(key, _)| key).or(first.strip_suffix(':'));
    !text.starts_with("#!") && key.is_some_and(|key| !key.contains([' ', '=', '{', '[']))
}

struct YamlRedactor<'a> {
    parser: Parser<'a, StrInput<'a>>,
    string: &'a dyn Fn(&Str) -> Redacted,
}

impl<'a> YamlRedactor<'a> {
    fn next(&mut self) -> Option<Event<'a>> {
        Some(self.parser.next()?.ok()?.0)
    }

    fn node(&mut self, event: Event<'a>, depth: usize) -> Option<Redacted> {
        match event {
            _ if depth > MAX_DIFFED_YAML_DEPTH => None,
            Event::Scalar(text, ScalarStyle::Plain, _, None) if !is_yaml_string(&text) => Some(match &*text {
                "" | "~" | "null" => Redacted::Null,
                "true" | "false" => Redacted::Bool(text == "true"),
                // It is printed bare, as a number is.
                _ => Redacted::Number(Label(text.into())),
            }),
            Event::Scalar(text, _, _, None) => Some((self.string)(&text.into())),
            Event::SequenceStart(_, None) => {
                let mut items = Vec::new();
                while let event = self.next()?
                    && event != Event::SequenceEnd
                {
                    items.push(self.node(event, depth + 1)?);
                }
                Some(Redacted::List(items.into()))
            }
            Event::MappingStart(_, None) => self.mapping(depth + 1),
            _ => None,
        }
    }

    fn mapping(&mut self, depth: usize) -> Option<Redacted> {
        let mut entries = Vec::new();
        while let event = self.next()?
            && event != Event::MappingEnd
        {
            let Event::Scalar(key, _, _, None) = event else { return None };
            let (key, event) = (Str::from(key), self.next()?);
            if (self.string)(&key).has_mask() {
                return None;
            }
            entries.push((Label(key), self.node(event, depth)?));
        }
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        entries.is_sorted_by(|a, b| a.0 < b.0).then(|| Redacted::Object(entries.into()))
    }
}
