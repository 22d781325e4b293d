//! Reads the files and renders the templates that expressions name.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use sha2::{Digest, Sha256};

use super::context::{FileContent, Files};
use super::evaluator::{Evaluator, Input, or_failed};
use super::frame::Frame;
use super::functions::readable_path;
use super::limits::STEPS_PER_LISTING;
use super::scope::ScopeId;
use crate::base::address::Str;
use crate::base::providers::secret_hints::{holds_private_key, is_secret_file};
use crate::base::value::convert::set_of;
use crate::base::value::{Gap, Hole, Location, Mark, Type, Value};
use crate::input::config::{Argument, hcl, join_dir};

impl Evaluator<'_> {
    /// The text of a file, marked if it must not be shown.
    pub(super) fn file(&mut self, path: &Value, scope: ScopeId) -> Option<Value> {
        let (files, name) = (self.context.files?, readable_path(path)?);
        if let Some(text) = self.supposed(Input::File(&name)) {
            return Some(text);
        }
        let key = (name, self.module_dir(scope));
        let text = self.file_texts.entry(key).or_insert_with_key(|(name, module_dir)| {
            let file = files.read(name, module_dir)?;
            let mark = mark_of_file(files, name, module_dir, &file);
            // Terraform takes these bytes as they are, with any byte order mark.
            Some(Value::from(String::from_utf8(file.bytes).ok()?).marked(mark))
        });
        Some(text.clone()?.marked(path.mark()))
    }

    /// For the formula of a call that reads the disk: what stands for all that it reads. None for any other call.
    pub(super) fn what_is_read(&mut self, function: &str, arguments: &[Value], scope: ScopeId) -> Option<Value> {
        if !function.starts_with("file") && function != "templatefile" {
            return None;
        }
        let path = arguments.first()?;
        let content = self.file(path, scope).or_else(|| {
            // It is no text, such as an archive that `filesha256` reads.
            let key = (readable_path(path)?, self.module_dir(scope));
            let files = self.context.files?;
            self.file_hashes.entry(key).or_insert_with_key(|(name, dir)| content_hash(files, name, dir)).clone()
        });
        Some(content.unwrap_or_else(|| match function {
            // No edit lies behind a file that is in neither version.
            "fileexists" => Gap::External("a missing file".into()).into(),
            _ => Gap::Unevaluated("a file".into()).into(),
        }))
    }

    /// The value of an argument, marked if it stands in a source file that must not be shown.
    pub(super) fn argument_value(&mut self, argument: &Argument, frame: &mut Frame) -> Value {
        self.whole(&argument.expr, frame).marked(self.mark_of_source(argument.location.as_ref()))
    }

    pub(super) fn mark_of_source(&mut self, location: Option<&Location>) -> Option<Mark> {
        let (files, file) = (self.context.files?, &location?.file);
        self.encrypted
            .entry(file.clone())
            .or_insert_with(|| files.is_stored_encrypted(file))
            .then_some(Mark::CompareOnly)
    }

    pub(super) fn file_names(&mut self, dir: &Value, pattern: &Value, scope: ScopeId) -> Option<Value> {
        let (dir_name, glob) = (readable_path(dir)?, pattern.unmarked().as_str()?);
        let names = self.context.files?.list(&dir_name, glob, &self.module_dir(scope))?;
        self.budget.spend(STEPS_PER_LISTING);
        let names = set_of(names.into_iter().map(Value::from)).or_members_like(|| Type::String.sample());
        Some(names.marked(dir.mark().max(pattern.mark())))
    }

    fn module_dir(&self, scope: ScopeId) -> Str {
        self.module(scope).dir.clone().unwrap_or_else(|| ".".into())
    }

    pub(super) fn render(&mut self, text: &Str, variables: &Value, scope: ScopeId) -> Value {
        let parsed = self.templates.entry(text.clone()).or_insert_with(|| {
            // Terraform's parser drops a byte order mark.
            hcl::parse_template(text.strip_prefix('\u{feff}').unwrap_or(text)).map(Arc::new)
        });
        let (Some(template), Value::Object(bindings)) = (parsed.clone(), variables.unmarked()) else {
            return unread_template("a template", std::slice::from_ref(variables));
        };
        let mut frame = Frame::new(scope);
        frame.bindings.extend(bindings.iter().cloned());
        // Unlike the configuration, a template file is in no plan, so it may have been edited since.
        or_failed(self.eval(&template, &mut frame)).marked(variables.mark())
    }
}

/// The mark of a file that must not be shown, because the repository's readers cannot read it or it may be a
/// credential.
fn mark_of_file(files: &dyn Files, path: &str, module_dir: &str, file: &FileContent) -> Option<Mark> {
    let text = std::str::from_utf8(&file.bytes).unwrap_or_default();
    let may_be_secret = file.is_untracked
        || files.is_stored_encrypted(path)
        || holds_private_key(text)
        || is_secret_file(&from_module(path, module_dir), text);
    may_be_secret.then_some(Mark::CompareOnly)
}

/// What stands for the content of a file in a formula. It has the mark that the content would have.
pub fn content_hash(files: &dyn Files, path: &str, module_dir: &str) -> Option<Value> {
    let (hash, mark) = match files.read(path, module_dir) {
        Some(file) => (Sha256::digest(&file.bytes).into(), mark_of_file(files, path, module_dir, &file)),
        None => (files.sha256(path, module_dir)?, Some(Mark::CompareOnly)),
    };
    Some(Value::from(BASE64_STANDARD.encode(hash)).marked(mark))
}

/// A template that we cannot read may use any of its variables.
pub fn unread_template(name: &str, arguments: &[Value]) -> Value {
    let hole = Value::unseen(name, arguments);
    let mark = hole.mark();
    Value::from(Hole::Opaque { inputs: [hole].into(), guessed: true }).marked(mark)
}

/// The folders above a module are named for the module: `modules/secrets/init.sh` holds no secret.
fn from_module(path: &str, module_dir: &str) -> Str {
    let path = join_dir(path, "");
    path.strip_prefix(module_dir).and_then(|rest| rest.strip_prefix('/')).map_or_else(|| path.clone(), Str::from)
}
