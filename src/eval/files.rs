//! Reads the files and renders the templates that expressions name.

use std::sync::Arc;

use super::frame::Frame;
use super::scope::ScopeId;
use super::{Evaluator, or_failed};
use crate::address::Str;
use crate::config::hcl;
use crate::value::{Hole, Value};

impl Evaluator<'_> {
    pub(super) fn file(&mut self, path: &Value, scope: ScopeId) -> Option<Str> {
        let (files, path) = (self.context.files?, path.unmarked().as_str()?);
        let module_dir = self.module(scope).dir.clone().unwrap_or_else(|| ".".into());
        let text = self.file_texts.entry((path.clone(), module_dir));
        text.or_insert_with_key(|(path, module_dir)| files.read(path, module_dir).map(Str::from)).clone()
    }

    pub(super) fn render(&mut self, text: &Str, variables: &Value, scope: ScopeId) -> Value {
        let parsed = self.templates.entry(text.clone()).or_insert_with(|| hcl::parse_template(text).map(Arc::new));
        let (Some(template), Value::Object(bindings)) = (parsed.clone(), variables.unmarked()) else {
            return unread_template("a template", std::slice::from_ref(variables));
        };
        let mut frame = Frame::new(scope);
        frame.bindings.extend(bindings.iter().cloned());
        // Unlike the configuration, a template file is in no plan, so it may have been edited since.
        or_failed(self.eval(&template, &mut frame)).marked(variables.mark())
    }
}

/// A template that we cannot read may use any of its variables.
pub fn unread_template(name: &str, arguments: &[Value]) -> Value {
    let hole = Value::unseen(name, arguments);
    let mark = hole.mark();
    Value::from(Hole::Opaque { inputs: [hole].into(), guessed: true }).marked(mark)
}
