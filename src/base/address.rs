//! Addresses of modules and resource instances, and paths into values: parsed and printed as
//! Terraform spells them.

use std::fmt::{self, Display, Write};

use super::names;
pub use super::names::Str;
use super::text::all_bytes;

/// One step into a value, or the key of an instance.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize, schemars::JsonSchema)]
#[serde(untagged)]
pub enum Step {
    Index(usize),
    Key(#[schemars(with = "String")] Str),
}

impl Step {
    pub fn key(name: &str) -> Self {
        Step::Key(name.into())
    }

    pub fn as_key(&self) -> Option<&Str> {
        match self {
            Step::Key(key) => Some(key),
            Step::Index(_) => None,
        }
    }
}

/// Prints the bracketed form, as in an instance address: `[0]` or `["a"]`.
impl Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Step::Index(index) => write!(f, "[{index}]"),
            Step::Key(key) => write!(f, "[{}]", Quoted(key)),
        }
    }
}

/// Prints text as a string in HCL.
pub struct Quoted<'a>(pub &'a str);

impl Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        if all_bytes(self.0, |byte| matches!(byte, b' '..=b'~') & !matches!(byte, b'"' | b'\\' | b'{')) {
            return f.write_str(self.0).and_then(|()| f.write_char('"'));
        }
        let mut chars = self.0.chars().peekable();
        while let Some(c) = chars.next() {
            match c {
                '"' | '\\' | '\n' | '\r' | '\t' => write!(f, "{}", c.escape_default())?,
                '$' | '%' if chars.peek() == Some(&'{') => write!(f, "{c}{c}")?,
                c if c.is_control() => write!(f, "\\u{:04x}", c as u32)?,
                c => f.write_char(c)?,
            }
        }
        f.write_char('"')
    }
}

/// Prints steps as they follow an address: `.tags["a b"].list[0]`.
pub struct Traversal<'a>(pub &'a [Step]);

impl Display for Traversal<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|step| match step {
            Step::Key(key) if is_identifier(key) => f.write_char('.').and_then(|()| f.write_str(key)),
            step => step.fmt(f),
        })
    }
}

pub fn is_identifier(text: &str) -> bool {
    let mut chars = text.chars();
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() | (byte == b'_') | (byte == b'-');
    chars.next().is_some_and(|c| c.is_alphabetic() || c == '_')
        && (all_bytes(chars.as_str(), is_plain) || chars.all(is_name_char))
}

pub fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '-'
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Mode {
    Data,
    Managed,
    Ephemeral,
}

/// A resource as its module declares it, without a module or an instance key.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ResourceName {
    pub mode: Mode,
    pub type_name: Str,
    pub name: Str,
}

impl Display for ResourceName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let prefix = match self.mode {
            Mode::Managed => "",
            Mode::Data => "data.",
            Mode::Ephemeral => "ephemeral.",
        };
        write!(f, "{prefix}{}.{}", self.type_name, self.name)
    }
}

/// One `module.NAME[KEY]` of a module instance's address.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ModuleStep {
    pub call: Str,
    pub key: Option<Step>,
}

impl Display for ModuleStep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "module.{}", self.call)?;
        self.key.iter().try_for_each(|key| key.fmt(f))
    }
}

/// The full address of one resource instance.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Instance {
    /// Empty in the root module.
    pub module: Vec<ModuleStep>,
    pub resource: ResourceName,
    pub key: Option<Step>,
}

/// An address in the parts after which a `moved` block may end: each call, resource and key.
pub type AddressParts = Vec<String>;

impl Instance {
    pub fn parts(&self) -> AddressParts {
        let calls = self.module.iter().map(|step| (format!(".module.{}", step.call), &step.key));
        let named = calls.chain([(format!(".{}", self.resource), &self.key)]);
        // A missing key is an empty part, so that the parts of two addresses line up from the end.
        named.flat_map(|(name, key)| [name, key.as_ref().map(ToString::to_string).unwrap_or_default()]).collect()
    }

    /// Parses an instance address and returns the attribute path that follows it, if any.
    pub fn parse(text: &str) -> Option<(Instance, Vec<Step>)> {
        let mut cursor = Cursor(text);
        let module = cursor.modules();
        let mode = if cursor.eat("data.") {
            Mode::Data
        } else if cursor.eat("ephemeral.") {
            Mode::Ephemeral
        } else {
            Mode::Managed
        };
        let type_name = cursor.name()?;
        let name = if cursor.eat(".") { cursor.name()? } else { return None };
        let key = cursor.bracket();
        let resource = ResourceName { mode, type_name, name };
        Some((Instance { module, resource, key }, cursor.steps()?))
    }
}

impl Display for Instance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.module.iter().try_for_each(|step| write!(f, "{step}."))?;
        self.resource.fmt(f)?;
        self.key.iter().try_for_each(|key| key.fmt(f))
    }
}

/// Parses the `module.NAME[KEY]` steps at the start of an address.
pub fn parse_modules(text: &str) -> Vec<ModuleStep> {
    Cursor(text).modules()
}

/// An address as its declaration has it: `module.a["x"].b.c[0]` is `module.a.b.c`.
pub fn without_keys(address: &str) -> String {
    let (mut bare, mut rest) = (String::with_capacity(address.len()), address);
    while let Some(at) = memchr::memchr(b'[', rest.as_bytes()) {
        bare.push_str(&rest[..at]);
        let mut cursor = Cursor(&rest[at..]);
        rest = if cursor.bracket().is_some() { cursor.0 } else { "" };
    }
    bare + rest
}

/// Parses a reference such as `var.rules["a"].port`. The root name is the first step.
pub fn parse_reference(text: &str) -> Option<Vec<Step>> {
    let mut cursor = Cursor(text);
    let mut steps = vec![Step::Key(cursor.name()?)];
    steps.extend(cursor.steps()?);
    Some(steps)
}

#[derive(Clone, Copy)]
struct Cursor<'a>(&'a str);

impl Cursor<'_> {
    fn eat(&mut self, prefix: &str) -> bool {
        self.0.strip_prefix(prefix).map(|rest| self.0 = rest).is_some()
    }

    fn take_while(&mut self, keep: impl Fn(u8) -> bool) -> &str {
        let (taken, rest) = self.0.split_at(self.0.bytes().position(|byte| !keep(byte)).unwrap_or(self.0.len()));
        self.0 = rest;
        taken
    }

    fn name(&mut self) -> Option<Str> {
        // HCL names may hold combining marks and other characters that are not alphanumeric.
        let name = self.take_while(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | 0x80..));
        (!name.is_empty()).then(|| names::shared(name))
    }

    fn modules(&mut self) -> Vec<ModuleStep> {
        let mut steps = Vec::new();
        while self.eat("module.") {
            let Some(call) = self.name() else { break };
            steps.push(ModuleStep { call, key: self.bracket() });
            self.eat(".");
        }
        steps
    }

    fn steps(&mut self) -> Option<Vec<Step>> {
        let mut steps = Vec::new();
        while !self.0.is_empty() {
            steps.push(if self.eat(".") { Step::Key(self.name()?) } else { self.bracket()? });
        }
        Some(steps)
    }

    /// Consumes nothing unless a whole `[0]` or `["key"]` follows.
    fn bracket(&mut self) -> Option<Step> {
        let mut ahead = *self;
        let step = if ahead.eat("[\"") {
            Step::Key(ahead.quoted()?)
        } else if ahead.eat("[") {
            Step::Index(ahead.take_while(|c| c.is_ascii_digit()).parse().ok()?)
        } else {
            return None;
        };
        self.0 = ahead.0.strip_prefix(']')?;
        Some(step)
    }

    /// Instance keys use HCL's escapes and later keys use Go's, so both are accepted.
    fn quoted(&mut self) -> Option<Str> {
        let (start, rest) = self.0.split_once('"')?;
        if all_bytes(start, |byte| !matches!(byte, b'\\' | b'{')) {
            self.0 = rest;
            return Some(start.into());
        }
        let mut text = String::new();
        loop {
            if self.eat("$${") {
                text.push_str("${");
            } else if self.eat("%%{") {
                text.push_str("%{");
            } else {
                match self.char()? {
                    '"' => return Some(text.into()),
                    '\\' => text.push(self.escape()?),
                    c => text.push(c),
                }
            }
        }
    }

    fn escape(&mut self) -> Option<char> {
        let digits = match self.char()? {
            'n' => return Some('\n'),
            'r' => return Some('\r'),
            't' => return Some('\t'),
            'a' => return Some('\x07'),
            'b' => return Some('\x08'),
            'f' => return Some('\x0c'),
            'v' => return Some('\x0b'),
            'x' => 2,
            'u' => 4,
            'U' => 8,
            c => return Some(c),
        };
        let (hex, rest) = self.0.split_at_checked(digits)?;
        self.0 = rest;
        char::from_u32(u32::from_str_radix(hex, 16).ok()?)
    }

    fn char(&mut self) -> Option<char> {
        let mut chars = self.0.chars();
        let c = chars.next()?;
        self.0 = chars.as_str();
        Some(c)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_print_as_they_were_parsed() {
        for text in [
            "aws_vpc.main",
            "data.aws_region.current[0]",
            r#"module.a["x.y]\"z"].module.b[3].null_resource.c["$${k}\n\u0001"]"#,
        ] {
            let (instance, path) = Instance::parse(text).unwrap();
            assert_eq!((instance.to_string().as_str(), path), (text, vec![]));
        }
    }

    #[test]
    fn an_attribute_path_may_follow() {
        let (instance, path) = Instance::parse(r#"a.b["k"].tags["x y"].list[2]"#).unwrap();
        assert_eq!(instance.key, Some(Step::key("k")));
        assert_eq!(Traversal(&path).to_string(), r#".tags["x y"].list[2]"#);
    }

    #[test]
    fn malformed_addresses_are_refused() {
        for text in ["", "a", "a.", "a.b[", "a.b[\"x", "a.b[-1]", "module.m", "a.b[\"\\u12\"]"] {
            assert_eq!(Instance::parse(text), None, "{text}");
        }
    }
}
