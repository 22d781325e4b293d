//! Gathers the declarations of a module's files, and applies its override files to them.

use std::collections::{BTreeMap, BTreeSet};

use super::{LabelledBlock, RawBody};
use crate::base::address::Str;
use crate::base::value::{Location, Value};
use crate::input::config::{Argument, Expr};

/// A block's type and labels.
pub type BlockName = (Str, Vec<Str>);

#[derive(Default)]
pub(in crate::input::config) struct MergedFiles {
    pub blocks: BTreeMap<BlockName, LabelledBlock>,
    /// By their labels.
    pub actions: BTreeMap<Vec<Str>, LabelledBlock>,
    pub locals: BTreeMap<Str, Argument>,
    /// The entries of `required_providers`.
    pub requirements: BTreeMap<Str, Argument>,
    /// The `moved`, `import` and `removed` blocks.
    pub refactorings: Vec<LabelledBlock>,
    /// The `backend` or `cloud` block.
    pub backend: Option<LabelledBlock>,
    repeated_blocks: Vec<BlockName>,
    repeated_locals: Vec<Str>,
}

impl MergedFiles {
    pub fn add(&mut self, file: RawBody, overrides: bool) {
        for mut block in file.blocks {
            match &*block.name {
                "locals" => self.add_locals(block.section, overrides),
                "moved" | "import" | "removed" => self.refactorings.push(block),
                "action" => self.add_action(block, overrides),
                "check" => self.add(block.section, overrides),
                "resource" | "data" | "ephemeral" | "module" | "variable" | "output" => self.declare(block, overrides),
                "provider" => {
                    if let Some(Expr::Literal(Value::String(alias))) =
                        block.section.arguments.remove("alias").map(|it| it.expr)
                    {
                        block.labels.push(alias);
                    }
                    self.declare(block, overrides);
                }
                "terraform" => {
                    for block in block.section.blocks {
                        match &*block.name {
                            "required_providers" => self.requirements.extend(block.section.arguments),
                            "backend" | "cloud" => self.backend = Some(block),
                            _ => {}
                        }
                    }
                }
                _ => {}
            }
        }
    }

    /// Terraform refuses a name that is declared twice, so we cannot tell which one was planned.
    /// This forgets both, and returns where each repeat stands.
    pub fn drop_repeated(&mut self) -> Vec<Location> {
        let blocks = self.repeated_blocks.iter().filter_map(|name| Some(self.blocks.remove(name)?.location));
        let locals = self.repeated_locals.iter().filter_map(|name| self.locals.remove(name)?.location);
        blocks.chain(locals).collect()
    }

    fn add_locals(&mut self, section: RawBody, overrides: bool) {
        for (name, argument) in section.arguments {
            if self.locals.insert(name.clone(), argument).is_some() && !overrides {
                self.repeated_locals.push(name);
            }
        }
    }

    fn add_action(&mut self, block: LabelledBlock, overrides: bool) {
        match self.actions.get_mut(&block.labels) {
            Some(base) if overrides => apply(&mut base.section, block.section),
            _ => drop(self.actions.insert(block.labels.clone(), block)),
        }
    }

    fn declare(&mut self, block: LabelledBlock, overrides: bool) {
        let name = (block.name.clone(), block.labels.clone());
        if let Some(base) = self.blocks.get_mut(&name)
            && overrides
        {
            apply(&mut base.section, block.section);
        } else if self.blocks.insert(name.clone(), block).is_some() {
            self.repeated_blocks.push(name);
        }
    }
}

/// Arguments are replaced one by one and blocks by whole type, but `lifecycle` is merged.
fn apply(base: &mut RawBody, changes: RawBody) {
    let mut blocks = Vec::new();
    for block in changes.blocks {
        match base.blocks.iter_mut().find(|old| block.name == "lifecycle" && old.name == block.name) {
            Some(lifecycle) => apply(&mut lifecycle.section, block.section),
            None => blocks.push(block),
        }
    }
    let replaced: BTreeSet<&Str> = changes.arguments.keys().chain(blocks.iter().map(block_type)).collect();
    base.arguments.retain(|name, _| !replaced.contains(name));
    base.blocks.retain(|block| !replaced.contains(block_type(block)));
    base.arguments.extend(changes.arguments);
    base.blocks.extend(blocks);
}

pub(in crate::input::config) fn block_type(block: &LabelledBlock) -> &Str {
    if block.name == "dynamic" { block.labels.first().unwrap_or(&block.name) } else { &block.name }
}

/// As a reference spells it.
pub fn address((keyword, labels): &BlockName) -> String {
    match &**keyword {
        "resource" => labels.join("."),
        "variable" => format!("var.{}", labels.join(".")),
        _ => format!("{keyword}.{}", labels.join(".")),
    }
}
