//! Small plans for unit tests, with their source stated inline.
//!
//! ```text
//! let sample = SamplePlan::new(
//!     r#"resource "terraform_data" "a" { input = "new" }
//!        resource "terraform_data" "b" { triggers_replace = terraform_data.a.output }"#,
//!     r#"update terraform_data.a { input = "old" -> "new", output = "old" -> unknown }
//!        replace terraform_data.b { id = "1" -> unknown, triggers_replace = forces("old" -> unknown) }"#,
//! );
//! let analysis = sample.base_file("main.tf", "...").analysis();
//! ```
//!
//! The plan has one entry a line. An entry goes on over further lines while a `{` is open.
//!
//! | Entry | Meaning |
//! |---|---|
//! | `ACTION ADDRESS [FIELD=TEXT]... VALUE` | A change. `ACTION` is `create`, `update`, `replace`, `delete`, `read`, `no-op` or a list such as `create,delete`. A field is one of plan JSON, such as `action_reason` or `previous_address`. |
//! | `drift ACTION ADDRESS VALUE` | A change made outside Terraform. |
//! | `state ADDRESS VALUE` | An object that only the state has, such as a data source that was read while planning. |
//! | `output NAME VALUE` | An output of the root module. |
//! | `variable NAME VALUE` | The value of a root variable. |
//!
//! A value is an HCL constant in which any part may be `OLD -> NEW`, `unknown`, `sensitive(VALUE)`, or `forces(VALUE)`
//! for what forces a replacement. [`SamplePlan::json`] sets whatever else a plan can hold.

use std::collections::BTreeMap;

use serde_json::{Value as Json, json};
use sha2::{Digest, Sha256};

use crate::base::address::{Instance, Mode, Step, Str, Traversal};
use crate::base::value::Value;
use crate::eval::terragrunt::UnitPlace;
use crate::eval::{FileContent, Files};
use crate::explain::analysis::{Analysis, PlanSurroundings, SourceCode, analyse};
use crate::explain::blame::Base;
use crate::input::config::hcl::{SourceFile, parse_expression};
use crate::input::config::matching::{Installed, SourceTree, add_source};
use crate::input::config::references::{constant, references};
use crate::input::config::{self, Argument, Body, Dependencies, Expr, Module, Operator, Repetition, join_dir};
use crate::input::plan::{self, Plan};
use crate::report::{Options, Report};
use crate::review::{self, RunMember};

/// Files by their path from the root module.
#[derive(Clone, Default)]
pub struct MemoryFiles(BTreeMap<Str, String>);

impl MemoryFiles {
    pub fn new(files: &[(&str, &str)]) -> MemoryFiles {
        MemoryFiles(files.iter().map(|(path, text)| (join_dir(path, ""), text.to_string())).collect())
    }

    /// Each file below `dir`, by its path from there.
    fn below(&self, dir: &str) -> impl Iterator<Item = (&str, &String)> {
        let dir = join_dir(dir, "");
        let prefix = if &*dir == "." { String::new() } else { format!("{dir}/") };
        let files = self.0.iter().filter_map(move |(path, text)| Some((path.strip_prefix(&prefix)?, text)));
        files.filter(|(path, _)| !path.starts_with("../"))
    }
}

impl Files for MemoryFiles {
    fn read(&self, path: &str, _module_dir: &str) -> Option<FileContent> {
        Some(FileContent { bytes: self.0.get(&join_dir(path, ""))?.clone().into_bytes(), is_untracked: false })
    }

    fn list(&self, dir: &str, pattern: &str, _module_dir: &str) -> Option<Vec<String>> {
        let glob = globset::GlobBuilder::new(pattern)
            .literal_separator(true)
            .empty_alternates(true)
            .build()
            .ok()?
            .compile_matcher();
        Some(self.below(dir).map(|(path, _)| path.to_owned()).filter(|path| glob.is_match(path)).collect())
    }

    fn sha256(&self, path: &str, module_dir: &str) -> Option<[u8; 32]> {
        Some(Sha256::digest(self.read(path, module_dir)?.bytes).into())
    }

    /// Every file is older than every plan.
    fn modified(&self, path: &str, _module_dir: &str) -> Option<i64> {
        (self.0.contains_key(&join_dir(path, "")) || self.below(path).next().is_some()).then_some(0)
    }
}

impl SourceTree for MemoryFiles {
    fn installed(&self, _key: &str) -> Option<&Installed> {
        None
    }

    fn files(&mut self, _key: &str, dir: &str) -> Vec<SourceFile> {
        let own = self.below(dir).filter(|(name, _)| !name.contains('/') && name.ends_with(".tf"));
        own.map(|(name, text)| SourceFile { name: name.into(), text: Ok(text.clone()) }).collect()
    }
}

#[derive(Clone)]
pub struct SamplePlan {
    pub files: MemoryFiles,
    /// The files that differ in the base. Without any, there is no base.
    base_files: MemoryFiles,
    /// Without `configuration`, which is made from the files.
    plan: Json,
    has_source: bool,
    unit: Option<UnitPlace>,
}

impl SamplePlan {
    pub fn new(main_tf: &str, plan: &str) -> SamplePlan {
        let files = MemoryFiles::new(&[("main.tf", main_tf)]);
        SamplePlan { files, base_files: MemoryFiles::default(), plan: plan_json(plan), has_source: true, unit: None }
    }

    /// Adds a file, such as a template or `modules/a/main.tf`.
    pub fn file(mut self, path: &str, text: &str) -> SamplePlan {
        self.files.0.insert(join_dir(path, ""), text.into());
        self
    }

    /// Gives the sample a base in which this file had this text. An empty text says that the base lacks the file.
    pub fn base_file(mut self, path: &str, text: &str) -> SamplePlan {
        self.base_files.0.insert(join_dir(path, ""), text.into());
        self
    }

    /// Gives the sample a base in which this file had `old` where it now has `new`.
    #[track_caller]
    pub fn edited(self, path: &str, old: &str, new: &str) -> SamplePlan {
        let text = self.base_files.0.get(path).unwrap_or(&self.files.0[path]).clone();
        assert!(text.contains(new), "{path} lacks {new}");
        self.base_file(path, &text.replace(new, old))
    }

    /// Edits the plan JSON.
    pub fn json(mut self, edit: impl FnOnce(&mut Json)) -> SamplePlan {
        edit(&mut self.plan);
        self
    }

    /// Makes it the plan of a Terragrunt unit that downloads its module.
    pub fn of_downloading_unit(self) -> SamplePlan {
        let (base_stack_files, head_stack_files) = Default::default();
        let (dir, root) = ("/sample".into(), "/sample".into());
        let unit = UnitPlace { dir, root, is_downloaded: true, repository: None, base_stack_files, head_stack_files };
        SamplePlan { unit: Some(unit), ..self }
    }

    /// Leaves the analysis only the plan JSON.
    pub fn without_source(self) -> SamplePlan {
        SamplePlan { has_source: false, ..self }
    }

    #[track_caller]
    pub fn plan(&self) -> Plan {
        let loaded = config::load::load(&mut self.files.clone());
        assert!(loaded.faults.is_empty(), "{}", loaded.faults[0]);
        assert!(loaded.missing.is_empty(), "no files for the modules {:?}", loaded.missing);
        let mut plan = self.plan.clone();
        plan["configuration"] = configuration_json(&loaded.root);
        plan::decode(&plan.to_string()).unwrap()
    }

    /// The files of the base, if there is one.
    pub fn base(&self) -> Option<MemoryFiles> {
        let mut files = self.files.clone();
        for (path, text) in &self.base_files.0 {
            if text.is_empty() {
                files.0.remove(path);
            } else {
                files.0.insert(path.clone(), text.clone());
            }
        }
        (!self.base_files.0.is_empty()).then_some(files)
    }

    #[track_caller]
    pub fn analysis(&self) -> Analysis {
        let plan = self.plan();
        let mut root = config::from_plan(&plan.configuration).unwrap();
        let mismatches = add_source(&mut root, plan.version.as_deref(), &mut self.files.clone());
        assert_eq!(mismatches.count(), 0, "{:?}", mismatches.notice("the sample"));
        let (dir, files) = (Some("/sample".into()), Box::new(self.files.clone()));
        let source = SourceCode { root, exact: true, dir, files, is_dir_edited: false, notice: None };
        let base = self.base().map(|files| Base { name: "base".into(), files: Box::new(files), repository: None });
        analyse(
            plan,
            self.has_source.then_some(source),
            PlanSurroundings { base, var_files: Vec::new(), unit: self.unit.clone() },
        )
    }

    /// Runs every stage.
    #[track_caller]
    pub fn report(&self) -> Report {
        let plan = Ok(self.analysis());
        let member =
            RunMember { label: None, is_named: false, shares_directory: false, home: Default::default(), plan };
        let [mut reports] = review::reports([vec![member]], &Options { explain: true, ..Options::default() });
        reports.remove(0)
    }
}

fn plan_json(notation: &str) -> Json {
    let mut plan = json!({
        "format_version": "1.2", "terraform_version": "1.12.0", "applyable": true, "complete": true,
        "resource_changes": [], "resource_drift": [],
        "prior_state": { "values": { "root_module": { "child_modules": [] } } },
    });
    let push = |list: &mut Json, item| list.as_array_mut().unwrap().push(item);
    for entry in entries(notation) {
        let (kind, rest) = first_word(&entry);
        let (name, value) = first_word(rest);
        match kind {
            "variable" => plan["variables"][name] = json!({ "value": change_json("no-op", value)["after"] }),
            "output" => plan["output_changes"][name] = output_json(value),
            "drift" => push(&mut plan["resource_drift"], resource_change_json(name, value)),
            "state" => {
                push(&mut plan["prior_state"]["values"]["root_module"]["child_modules"], state_json(name, value))
            }
            action => push(&mut plan["resource_changes"], resource_change_json(action, rest)),
        }
    }
    plan
}

fn entries(notation: &str) -> Vec<String> {
    let mut entries: Vec<String> = Vec::new();
    for line in notation.lines().map(str::trim).filter(|line| !line.is_empty()) {
        match entries.last_mut() {
            Some(open) if open.matches('{').count() > open.matches('}').count() => *open += &format!("\n{line}"),
            _ => entries.push(line.into()),
        }
    }
    entries
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once(' ').map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

fn provider_of(type_name: &str) -> &str {
    type_name.split('_').next().unwrap()
}

fn full_provider_name(name: &str) -> String {
    match name {
        "terraform" => "terraform.io/builtin/terraform".into(),
        _ => format!("registry.terraform.io/hashicorp/{name}"),
    }
}

/// `text` is `ADDRESS [FIELD=TEXT]... VALUE`.
fn resource_change_json(action: &str, text: &str) -> Json {
    let (address, mut rest) = first_word(text);
    let (instance, _) = Instance::parse(address).unwrap_or_else(|| panic!("{address} is no address"));
    let provider = full_provider_name(provider_of(&instance.resource.type_name));
    let mut json = json!({ "address": address, "provider_name": provider });
    while !rest.starts_with('{') {
        let (field, others) = first_word(rest);
        let (name, value) = field.split_once('=').unwrap_or_else(|| panic!("{address} has no value"));
        (json[name], rest) = (value.into(), others);
    }
    json["change"] = change_json(action, rest);
    if json["change"]["replace_paths"] != json!([]) && json["action_reason"].is_null() {
        json["action_reason"] = "replace_because_cannot_update".into();
    }
    json
}

fn output_json(value: &str) -> Json {
    let change = change_json("update", value);
    if change["before"] == change["after"] && !value.contains("unknown") {
        change_json("no-op", value)
    } else if change["before"].is_null() {
        change_json("create", value)
    } else {
        change
    }
}

/// A module of the state with this one object in it.
fn state_json(address: &str, value: &str) -> Json {
    let (Instance { module, resource, key }, _) = Instance::parse(address).unwrap();
    let module = module.iter().map(ToString::to_string).collect::<Vec<_>>().join(".");
    let mode = if resource.mode == Mode::Data { "data" } else { "managed" };
    let change = change_json("no-op", value);
    json!({ "address": module, "resources": [{
        "mode": mode, "type": resource.type_name, "name": resource.name, "index": key,
        "values": change["after"], "sensitive_values": change["after_sensitive"],
    }] })
}

fn change_json(action: &str, value: &str) -> Json {
    // `||` binds least of all operators, so it can stand for the arrow.
    let expr = parse_expression(&value.replace(" -> ", " || ")).unwrap_or_else(|| panic!("{value} is no value"));
    let mut replace_paths = Vec::new();
    let after = side(&expr, true, &[], &mut replace_paths);
    let before = side(&expr, false, &[], &mut Vec::new());
    let actions: Vec<&str> = if action == "replace" { vec!["delete", "create"] } else { action.split(',').collect() };
    let mut change = json!({ "actions": actions, "replace_paths": replace_paths, "before_sensitive": false });
    if !matches!(action, "create" | "read") {
        (change["before"], change["before_sensitive"]) = (before.value, before.sensitive);
    }
    if !matches!(action, "delete" | "forget") {
        (change["after"], change["after_sensitive"], change["after_unknown"]) =
            (after.value, after.sensitive, after.unknown);
    }
    change
}

/// One side of a change as plan JSON has it: a value and its two masks.
struct MaskedJson {
    value: Json,
    unknown: Json,
    sensitive: Json,
}

fn side(expr: &Expr, is_after: bool, path: &[Step], replace_paths: &mut Vec<Vec<Step>>) -> MaskedJson {
    let known = |value| MaskedJson { value, unknown: false.into(), sensitive: false.into() };
    let mut child = |step: Step, expr| side(expr, is_after, &[path, &[step]].concat(), replace_paths);
    match expr {
        Expr::Literal(value) => known(value_json(value)),
        Expr::Name(name) if &**name == "unknown" => MaskedJson { unknown: true.into(), ..known(Json::Null) },
        Expr::Binary(Operator::Or, sides) => side(&sides[usize::from(is_after)], is_after, path, replace_paths),
        Expr::Call(call) if &*call.name == "sensitive" => {
            MaskedJson { sensitive: true.into(), ..side(&call.arguments[0], is_after, path, replace_paths) }
        }
        Expr::Call(call) if &*call.name == "forces" => {
            replace_paths.push(path.to_vec());
            side(&call.arguments[0], is_after, path, replace_paths)
        }
        Expr::Tuple(items) => {
            let items: Vec<_> = items.iter().enumerate().map(|(at, item)| child(Step::Index(at), item)).collect();
            let list = |part: fn(&MaskedJson) -> &Json| items.iter().map(part).cloned().collect();
            MaskedJson {
                value: list(|it| &it.value),
                unknown: list(|it| &it.unknown),
                sensitive: list(|it| &it.sensitive),
            }
        }
        Expr::Object(entries) => {
            let mut object = MaskedJson { value: json!({}), unknown: json!({}), sensitive: json!({}) };
            for (key, entry) in entries {
                let key = constant(key).unwrap().as_str().unwrap().clone();
                let entry = child(Step::Key(key.clone()), entry);
                if entry.unknown != true {
                    object.value[&*key] = entry.value;
                }
                (object.unknown[&*key], object.sensitive[&*key]) = (entry.unknown, entry.sensitive);
            }
            object
        }
        other => panic!("a plan cannot hold {other:?}"),
    }
}

fn value_json(value: &Value) -> Json {
    match value.unmarked() {
        Value::Bool(flag) => json!(flag),
        Value::Number(number) => number.to_string().parse().unwrap(),
        Value::String(text) => json!(text),
        Value::Sequence(items) => items.iter().map(value_json).collect(),
        Value::Object(entries) => entries.iter().map(|(key, entry)| (key.to_string(), value_json(entry))).collect(),
        _ => Json::Null,
    }
}

/// What Terraform records of a configuration. Only the root module may have `provider` blocks.
fn configuration_json(root: &Module) -> Json {
    let provider = |(key, body): (&Str, &Body)| {
        let name = key.split('.').next().unwrap();
        (
            key.to_string(),
            json!({ "name": name, "full_name": full_provider_name(name), "expressions": body_json(body) }),
        )
    };
    json!({ "provider_config": Json::from_iter(root.providers.iter().map(provider)), "root_module": module_json(root) })
}

fn module_json(module: &Module) -> Json {
    let mut resources = Vec::new();
    for (name, resource) in module.resources.iter().filter(|(name, _)| name.mode != Mode::Ephemeral) {
        let mut json = meta_arguments_json(resource.repetition.as_ref(), &resource.depends_on);
        (json["address"], json["type"]) = (name.to_string().into(), json!(name.type_name));
        json["provider_config_key"] =
            resource.written_provider.as_deref().unwrap_or(provider_of(&name.type_name)).into();
        json["expressions"] = body_json(&resource.body);
        let provisioners = resource.provisioners.iter().filter(|block| &*block.name != "connection");
        json["provisioners"] =
            provisioners.map(|block| json!({ "type": block.name, "expressions": body_json(&block.body) })).collect();
        resources.push(json);
    }
    let mut json = json!({ "resources": resources });
    for (name, call) in &module.calls {
        let mut own = meta_arguments_json(call.repetition.as_ref(), &call.depends_on);
        (own["source"], own["module"]) = (json!(call.source), module_json(&call.module));
        own["expressions"] = arguments_json(&call.arguments);
        json["module_calls"][&**name] = own;
    }
    for (name, variable) in &module.variables {
        json["variables"][&**name] = json!({ "sensitive": variable.sensitive });
        if let Some(default) = &variable.default {
            json["variables"][&**name]["default"] = value_json(default);
        }
    }
    for (name, output) in &module.outputs {
        let mut own = meta_arguments_json(None, &output.depends_on);
        (own["expression"], own["sensitive"]) = (expression_json(&output.value.expr), output.sensitive.into());
        json["outputs"][&**name] = own;
    }
    json
}

fn meta_arguments_json(repetition: Option<&Repetition>, depends_on: &Dependencies) -> Json {
    let names: Vec<String> = depends_on.references.iter().map(|reference| reference_text(reference)).collect();
    let mut json = json!({ "depends_on": names });
    if let Some(repetition) = repetition {
        json[format!("{}_expression", repetition.name())] = expression_json(&repetition.argument().expr);
    }
    json
}

fn arguments_json(arguments: &BTreeMap<Str, Argument>) -> Json {
    arguments.iter().map(|(name, argument)| (name.to_string(), expression_json(&argument.expr))).collect()
}

/// Plan JSON leaves out `dynamic` blocks.
fn body_json(body: &Body) -> Json {
    let mut json = arguments_json(&body.arguments);
    for block in body.blocks.iter().filter(|block| block.dynamic.is_none()) {
        let blocks = json.as_object_mut().unwrap().entry(&*block.name).or_insert(json!([]));
        blocks.as_array_mut().unwrap().push(body_json(&block.body));
    }
    json
}

/// Terraform lists each reference, and then its prefixes down to the object that it names.
fn expression_json(expr: &Expr) -> Json {
    if let Some(value) = constant(expr) {
        return json!({ "constant_value": value_json(&value) });
    }
    let mut listed = Vec::new();
    for reference in references(expr) {
        let shortest = match &**reference[0].as_key().unwrap() {
            "data" | "ephemeral" => 3,
            "module" if matches!(reference.get(2), Some(Step::Index(_))) => 3,
            _ => 2,
        };
        let lengths = shortest.min(reference.len())..=reference.len();
        listed.extend(lengths.rev().map(|length| reference_text(&reference[..length])));
    }
    json!({ "references": listed })
}

fn reference_text(reference: &[Step]) -> String {
    Traversal(reference).to_string().trim_start_matches('.').into()
}

#[test]
fn a_sample_reaches_every_stage() {
    let source = r#"
        variable "name" { default = "new" }
        data "example_zone" "z" {}
        resource "terraform_data" "a" { input = [var.name, data.example_zone.z.id] }
        module "m" {
          source = "./m"
          value  = terraform_data.a.output
        }
        output "out" { value = terraform_data.a.output }"#;
    let module = r#"
        variable "value" {}
        resource "terraform_data" "b" { triggers_replace = var.value }"#;
    let plan = r#"
        variable name "new"
        state data.example_zone.z { id = "z" }
        update terraform_data.a { input = ["old" -> "new", "z"], output = ["old", "z"] -> unknown }
        replace module.m.terraform_data.b {
            id = sensitive("1" -> unknown), triggers_replace = forces(["old", "z"] -> unknown)
        }
        output out ["old", "z"] -> unknown"#;
    let sample = SamplePlan::new(source, plan).file("m/main.tf", module).edited("main.tf", "\"old\"", "\"new\"");
    let plan = sample.plan();
    assert_eq!((plan.changes.len(), plan.state.len(), plan.unknowns.len()), (2, 1, 4));
    assert_eq!(*plan.changes[1].replace_paths, [[Step::key("triggers_replace")]]);
    assert!(plan.changes[1].before.has_secret());
    let report = sample.report();
    assert_eq!(*report.causes.changes[1].as_ref().unwrap().roots, [crate::base::value::ChangeId(0)]);
    assert_eq!(report.blame.as_ref().unwrap().edits.len(), 1);
    assert!(sample.clone().json(|plan| plan["errored"] = true.into()).plan().errored);
    assert!(!sample.without_source().analysis().configuration.root().has_source_code);
}
