//! Matches source with a plan. The plan's configuration is the authority: source replaces it only
//! where the two agree, and a module whose source disagrees too widely is not used at all.

mod agreement;
mod compare;
mod expressions;
mod mismatches;
#[cfg(test)]
mod tests;

use foldhash::HashMap;

pub use mismatches::Mismatches;

use super::hcl::{self, ParsedModule, SourceFile};
use super::{Module, join_dir};
use crate::base::address::Str;
use agreement::Agreement;
use mismatches::Mismatch;

/// Where source comes from. A key is the chain of call names that leads to a module, as in `a.b`.
pub trait SourceTree {
    fn installed(&self, key: &str) -> Option<&Installed>;

    /// The module's configuration files. There are none if it is missing.
    fn files(&mut self, key: &str, dir: &str) -> Vec<SourceFile>;

    /// Where the module is that a call in the directory `parent` names, if it is installed or local.
    fn directory(&self, key: &str, source: &str, parent: Option<&str>) -> Option<Str> {
        let is_local = super::is_local_source(source);
        // The record has symbolic links resolved, but may be left from another local path.
        match self.installed(key).filter(|record| !is_local || record.source == source) {
            Some(record) => Some(join_dir(&record.dir.replace('\\', "/"), "")),
            None if is_local => Some(join_dir(parent?, source)),
            None => None,
        }
    }
}

/// A record of `modules.json`.
#[derive(serde::Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Installed {
    pub key: String,
    #[serde(default)]
    pub source: String,
    pub dir: String,
}

/// Adds the source in `tree` to `root`, which comes from a plan that `version` wrote.
pub fn add_source(root: &mut Module, version: Option<&str>, tree: &mut dyn SourceTree) -> Mismatches {
    let era = expressions::Era::of(version);
    let mut matcher = Matcher { tree, era, parsed: HashMap::default(), mismatches: Mismatches::default() };
    matcher.module(root, "");
    matcher.mismatches
}

struct Matcher<'a> {
    tree: &'a mut dyn SourceTree,
    era: expressions::Era,
    /// By directory, since many calls may share one. None where it has no files.
    parsed: HashMap<Str, Option<ParsedModule>>,
    mismatches: Mismatches,
}

impl Matcher<'_> {
    fn module(&mut self, planned: &mut Module, key: &str) {
        // The children are set aside so that a rejected match can be undone without copying them.
        let children: Vec<Module> = planned.calls.values_mut().map(|call| std::mem::take(&mut call.module)).collect();
        let is_rejected = !self.own_files(planned, key);
        for ((name, call), child) in planned.calls.iter_mut().zip(children) {
            call.module = child;
            if is_rejected && key.is_empty() {
                continue;
            }
            let key = if key.is_empty() { name.to_string() } else { format!("{key}.{name}") };
            call.module.dir = self.tree.directory(&key, &call.source, planned.dir.as_deref());
            self.module(&mut call.module, &key);
        }
    }

    /// Matches one module without its children. False if its source is missing or is another's.
    fn own_files(&mut self, planned: &mut Module, key: &str) -> bool {
        let parsed = planned.dir.clone().and_then(|dir| {
            let parse = |dir: &Str| {
                let files = Some(self.tree.files(key, dir)).filter(|files| !files.is_empty())?;
                let parsed = hcl::parse_module(dir, files);
                self.mismatches.list.extend(parsed.faults.iter().cloned().map(Mismatch::Fault));
                Some(parsed)
            };
            self.parsed.entry(dir).or_insert_with_key(parse).as_ref()
        });
        let Some(parsed) = parsed else {
            if key.is_empty() || compare::declarations(planned) > 0 {
                self.mismatches.list.push(Mismatch::Missing(address(key)));
            }
            return false;
        };
        let mut merged = planned.clone();
        let (agreement, differences) = compare::merge(&mut merged, parsed, self.era);
        self.mismatches.is_related |= agreement != Agreement::Unrelated;
        match agreement {
            Agreement::Same if !parsed.lacks_override => *planned = Module { has_source_code: true, ..merged },
            Agreement::Same | Agreement::Unchecked => return true,
            Agreement::Diverged | Agreement::Unrelated => {
                self.mismatches.list.push(Mismatch::Rejected(address(key)));
                return false;
            }
        }
        let prefix = if key.is_empty() { String::new() } else { format!("{}.", address(key)) };
        self.mismatches.list.extend(differences.iter().map(|name| Mismatch::Differs(format!("{prefix}{name}"))));
        true
    }
}

/// `module.a.module.b` for `a.b`, and nothing for the root module.
fn address(key: &str) -> String {
    key.split_terminator('.').map(|name| format!("module.{name}")).collect::<Vec<_>>().join(".")
}
