//! The names and the functions that an expression in one of Terragrunt's files can use.

use std::collections::BTreeMap;

use super::config::{FileContext, UnitReader, blocks};
use super::tree::FilesFromDir;
use super::{UNIT_FILE, UNIT_FILES, resolve};
use crate::base::address::{Step, Str};
use crate::base::stack;
use crate::base::value::{Gap, Mark, Value};
use crate::eval::{Evaluator, Hypothesis, Input, ObjectId, evaluate_alone};
use crate::input::config::hcl::RawBody;
use crate::input::config::references::references;
use crate::input::config::{Argument, Expr, join_dir, path_between};

pub struct UnitScope<'a> {
    reader: &'a UnitReader<'a>,
    pub context: FileContext,
    /// The label and the directory of each file that this one includes.
    pub includes: Vec<(Option<Str>, Str)>,
    pub names: BoundNames,
}

pub type BoundNames = BTreeMap<Str, Value>;

impl<'a> UnitScope<'a> {
    pub fn new(reader: &'a UnitReader<'a>, context: FileContext) -> Self {
        // A flag may be set on the command line, so its default tells nothing.
        let unseen = ["dependency", "feature"].map(|name| (name.into(), Gap::External(name.into()).into()));
        let names = unseen.into_iter().chain([("values".into(), context.values.clone())]).collect();
        UnitScope { reader, context, includes: Vec::new(), names }
    }

    pub fn bind(&mut self, name: &str, value: Value) {
        self.names.insert(name.into(), value);
    }

    pub fn named(&self, name: &str) -> Value {
        self.names.get(name).cloned().unwrap_or_default()
    }

    pub fn bind_locals(&mut self, section: &RawBody) {
        let locals: BTreeMap<&Str, &Argument> =
            blocks(section, "locals").flat_map(|it| &it.section.arguments).collect();
        let mut done = BTreeMap::new();
        locals.keys().for_each(|name| self.add_local(name, &locals, &mut done));
        self.bind("local", Value::object(done));
    }

    fn add_local(&mut self, name: &Str, locals: &BTreeMap<&Str, &Argument>, done: &mut BTreeMap<Str, Value>) {
        stack::grow_if_low!(self.add_local(name, locals, done));
        let (Some(argument), None) = (locals.get(name), done.get(name)) else { return };
        // A local that refers to itself, through any others, reads this.
        done.insert(name.clone(), Gap::Failed.into());
        let mut used = Vec::new();
        for reference in references(&argument.expr).iter().filter(|it| it[0] == Step::key("local")) {
            match reference.get(1).and_then(Step::as_key) {
                Some(other) => used.push(other.clone()),
                None => used.extend(locals.keys().copied().cloned()),
            }
        }
        used.iter().for_each(|other| self.add_local(other, locals, done));
        self.bind("local", Value::object(used.into_iter().filter_map(|it| Some((it.clone(), done.get(&it)?.clone())))));
        done.insert(name.clone(), self.evaluate(&argument.expr));
    }

    pub fn evaluate(&self, expr: &Expr) -> Value {
        let tree = self.reader.tree;
        let files = FilesFromDir { files: tree.files(), root: tree.root(), dir: &self.context.dir };
        evaluate_alone(expr, self.names.clone().into_iter().collect(), &files, self)
    }

    pub fn arguments(&self, section: &RawBody) -> Value {
        Value::object(section.arguments.iter().map(|(name, argument)| (name.clone(), self.evaluate(&argument.expr))))
    }

    /// None for text from a file that may be a credential, since a path can end up in a message.
    pub fn text(&self, section: &RawBody, name: &str) -> Option<Str> {
        self.evaluate(&section.arguments.get(name)?.expr).as_str().cloned()
    }

    /// The directory of the included file that a function is about.
    fn parent(&self, label: Option<&Str>) -> &Str {
        let included = self.includes.iter().find(|(own, _)| label.is_none() || own.as_ref() == label);
        self.context.included.as_ref().or(included.map(|(_, dir)| dir)).unwrap_or(&self.context.dir)
    }

    fn find_in_parents(&self, name: &str) -> Option<Str> {
        let tree = self.reader.tree;
        let above = |dir: &Str| (&**dir != "/").then(|| join_dir(dir, ".."));
        let mut paths = std::iter::successors(above(&self.context.dir), above).map(|dir| join_dir(&dir, name));
        paths.find(|path| {
            let path = path_between(tree.root(), path);
            tree.files().read(&path, &join_dir(&path, "..")).is_some() || tree.files().list(&path, "*", &path).is_some()
        })
    }

    fn read_config(&self, path: &str, fallback: Option<&Value>) -> Value {
        let path = resolve(&self.context.dir, path);
        let in_dir = UNIT_FILES.iter().map(|name| join_dir(&path, name)).find(|file| self.reader.has(file));
        let file = in_dir.unwrap_or(path);
        match fallback {
            Some(fallback) if !self.reader.has(&file) => fallback.clone(),
            _ => self.reader.read_config(file, &self.context.original_dir),
        }
    }
}

impl Hypothesis for UnitScope<'_> {
    fn object<'a>(&self, _: &mut Evaluator<'a>, _: ObjectId, planned: Option<Value>) -> Option<Value> {
        planned
    }

    fn input(&self, input: Input) -> Option<Value> {
        let Input::Function(name, arguments) = input else { return None };
        let mentions_outputs = |argument: &Value| argument.as_str().is_some_and(|text| text.contains("output"));
        match name {
            "run_cmd" if arguments.iter().any(mentions_outputs) => {
                self.reader.note_unfollowed("it runs a command that may read outputs");
            }
            "read_terragrunt_config" if arguments.first().and_then(Value::as_str).is_none() => {
                self.reader.note_unfollowed("a path for `read_terragrunt_config()` cannot be worked out");
            }
            _ => {}
        }
        let first = match arguments.first() {
            Some(argument) => Some(argument.as_str()?),
            None => None,
        };
        let (dir, repository) = (&self.context.dir, self.reader.tree.repository());
        Some(Value::String(match name {
            "get_terragrunt_dir" => dir.clone(),
            "get_original_terragrunt_dir" => self.context.original_dir.clone(),
            "get_parent_terragrunt_dir" => self.parent(first).clone(),
            "path_relative_to_include" => path_between(self.parent(first), dir),
            "path_relative_from_include" => path_between(dir, self.parent(first)),
            "get_repo_root" => repository?.clone(),
            "get_path_from_repo_root" => path_between(repository?, dir),
            "get_path_to_repo_root" => path_between(dir, repository?),
            "abspath" => resolve(dir, first?),
            "find_in_parent_folders" => {
                let found = self.find_in_parents(first.map_or(UNIT_FILE, |name| name));
                return found.map(Value::String).or_else(|| arguments.get(1).cloned());
            }
            "sops_decrypt_file" => {
                return Some(Value::unseen("sops_decrypt_file()", arguments).marked(Mark::CompareOnly));
            }
            "read_terragrunt_config" => return Some(self.read_config(first?, arguments.get(1))),
            _ => return None,
        }))
    }
}
