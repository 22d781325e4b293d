//! The functions of Terraform's built-in provider, which write and read values in Terraform's own syntax.

use super::arguments::{afford_text, object, require, string};
use super::{CallResult, NoResult};
use crate::base::address::{Quoted, Str, is_identifier};
use crate::base::value::Value;
use crate::input::config::hcl;
use crate::input::config::references::constant;

pub fn encode_expr(arguments: &[Value]) -> CallResult {
    require(!arguments[0].is_null())?;
    if arguments[0].has_hole() {
        return Err(NoResult::Unknown);
    }
    let (value, mark) = arguments[0].unmarked_deep();
    let mut lines = TfvarsLines::default();
    lines.value(&value)?;
    Ok(Value::from(lines.formatted()?).marked(mark))
}

pub fn encode_tfvars(arguments: &[Value]) -> CallResult {
    let mut lines = TfvarsLines::default();
    for (name, value) in object(&arguments[0])?.iter() {
        require(is_identifier(name))?;
        lines.entry(name, value)?;
    }
    Ok(lines.formatted()?.into())
}

pub fn decode_tfvars(arguments: &[Value]) -> CallResult {
    // Our parser may refuse what Terraform's takes, so its faults prove no failure.
    let section = hcl::parse_file(&Str::default(), &string(&arguments[0])?).map_err(|_| NoResult::Unsure)?;
    require(section.blocks.is_empty())?;
    let entries = section.arguments.iter().map(|(name, argument)| Some((name.clone(), constant(&argument.expr)?)));
    Ok(Value::object(entries.collect::<Option<Vec<_>>>().ok_or(NoResult::Unsure)?))
}

/// Source code that is yet to be indented and aligned as `terraform fmt` does it.
#[derive(Default)]
struct TfvarsLines {
    done: Vec<TfvarsLine>,
    current: TfvarsLine,
}

#[derive(Default)]
struct TfvarsLine {
    /// What stands before an `=`.
    key: Option<String>,
    text: String,
    /// The brackets that it opens, less those that it closes.
    opened: isize,
}

impl TfvarsLines {
    fn value(&mut self, value: &Value) -> CallResult<()> {
        match value {
            Value::Null(_) => self.put("null", 0),
            Value::Bool(flag) => self.put(&flag.to_string(), 0),
            Value::Number(number) => self.put(number.certain_text().ok_or(NoResult::Unsure)?, 0),
            Value::String(text) => self.put(&quoted(text)?, 0),
            Value::Sequence(items) => {
                self.put("[", 1);
                for (at, item) in items.iter().enumerate() {
                    self.put(if at > 0 { ", " } else { "" }, 0);
                    self.value(item)?;
                }
                self.put("]", -1);
            }
            Value::Object(entries) if entries.is_empty() => self.put("{}", 0),
            Value::Object(entries) => {
                self.put("{", 1);
                self.end_line();
                entries.iter().try_for_each(|(key, child)| self.entry(key, child))?;
                self.put("}", -1);
            }
            Value::Hole(_) | Value::Secret(_) => return Err(NoResult::Unknown),
        }
        Ok(())
    }

    fn entry(&mut self, key: &str, value: &Value) -> CallResult<()> {
        // Columns are counted in characters as a reader sees them, which we are sure of only for ASCII.
        if !key.is_ascii() {
            return Err(NoResult::Unsure);
        }
        self.current.key = Some(if is_identifier(key) { key.into() } else { quoted(key)? });
        self.value(value)?;
        self.end_line();
        Ok(())
    }

    fn put(&mut self, text: &str, opened: isize) {
        self.current.text.push_str(text);
        self.current.opened += opened;
    }

    fn end_line(&mut self) {
        self.done.push(std::mem::take(&mut self.current));
    }

    fn formatted(mut self) -> CallResult<String> {
        self.end_line();
        // The `=` of neighbouring entries line up, if each has all its value on its line.
        let is_aligned = |line: &TfvarsLine| line.key.is_some() && line.opened == 0;
        let (mut printed, mut bytes) = (Vec::new(), 0);
        // For each level of indentation, the brackets that are still open there.
        let mut levels: Vec<isize> = Vec::new();
        for run in self.done.chunk_by(|a, b| is_aligned(a) && is_aligned(b)) {
            let width = run.iter().filter_map(|line| line.key.as_ref()).map(String::len).max().unwrap_or(0);
            for line in run {
                close(&mut levels, -line.opened);
                let key = line.key.as_ref().map(|key| format!("{key}{} = ", " ".repeat(width - key.len())));
                let text = format!("{}{}{}", "  ".repeat(levels.len()), key.unwrap_or_default(), line.text);
                bytes += text.len();
                afford_text(bytes)?;
                printed.push(text);
                if line.opened > 0 {
                    levels.push(line.opened);
                }
            }
        }
        Ok(printed.join("\n"))
    }
}

fn close(levels: &mut Vec<isize>, mut brackets: isize) {
    while brackets > 0
        && let Some(open) = levels.pop()
    {
        if open > brackets {
            levels.push(open - brackets);
        }
        brackets -= open;
    }
}

fn quoted(text: &str) -> CallResult<String> {
    // Whether Go calls any other character printable depends on its tables of Unicode.
    if !text.chars().all(|c| c.is_ascii() || c.is_control() || c.is_alphanumeric()) {
        return Err(NoResult::Unsure);
    }
    Ok(Quoted(text).to_string())
}
