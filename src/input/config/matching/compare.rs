//! Merges one module's source into its planned configuration, and judges whether it is that module.
//!
//! A plan has no record of locals, `dynamic` blocks, types or `lifecycle`. They are trusted as far
//! as the rest agrees, and only while all that they name is in the plan.

use std::collections::{BTreeMap, BTreeSet};

use super::agreement::{Agreement, MatchCounts};
use super::expressions::{Era, agree_collapsed, agreed, subjects};
use crate::base::address::{Mode, ResourceName, Step, Str, parse_reference};
use crate::input::config::hcl::ParsedModule;
use crate::input::config::references::{body_references, references};
use crate::input::config::{Argument, Block, Body, Dependencies, Expr, Module, Reference, Repetition, Resource};

/// Returns the names of what differs. `planned` is only of use if the agreement is `Same`.
pub fn merge(planned: &mut Module, source: &ParsedModule, era: Era) -> (Agreement, BTreeSet<String>) {
    let mut comparison = SourceComparison {
        era,
        source,
        declared: declared(planned),
        owner: String::new(),
        differences: BTreeSet::new(),
        counts: MatchCounts::default(),
    };
    let has_faults = !source.faults.is_empty();
    comparison.resources_and_calls(planned);
    // Stacks that call the same module often share long lists of outputs, which would outvote the rest.
    let core = comparison.counts.agreement(has_faults);
    comparison.named_values(planned);
    let agreement = if matches!(core, Agreement::Diverged | Agreement::Unrelated) {
        core
    } else {
        comparison.counts.agreement(has_faults)
    };
    (agreement, comparison.differences)
}

pub fn declarations(module: &Module) -> usize {
    module.resources.len() + module.calls.len() + module.variables.len() + module.outputs.len()
}

struct SourceComparison<'a> {
    era: Era,
    source: &'a ParsedModule,
    /// What the plan declares, as references spell it.
    declared: BTreeSet<Reference>,
    /// The declaration that is being compared.
    owner: String,
    differences: BTreeSet<String>,
    counts: MatchCounts,
}

fn declared(planned: &Module) -> BTreeSet<Reference> {
    let resources = planned.resources.keys().filter_map(|name| parse_reference(&name.to_string()));
    let calls = planned.calls.keys().map(|name| vec![Step::key("module"), Step::Key(name.clone())]);
    let variables = planned.variables.keys().map(|name| vec![Step::key("var"), Step::Key(name.clone())]);
    resources.chain(calls).chain(variables).collect()
}

impl SourceComparison<'_> {
    fn resources_and_calls(&mut self, planned: &mut Module) {
        let source = &self.source.module;
        // Terraform leaves ephemeral resources out of the plan.
        let is_unrecorded = |name: &ResourceName| name.mode == Mode::Ephemeral && !planned.resources.contains_key(name);
        let unrecorded: Vec<_> = source.resources.iter().filter(|(name, _)| is_unrecorded(name)).collect();
        let recorded = source.resources.iter().filter(|(name, _)| !is_unrecorded(name)).collect();
        self.pairs("", &mut planned.resources, recorded, Self::resource);
        planned.resources.extend(unrecorded.into_iter().map(|(name, resource)| (name.clone(), resource.clone())));

        self.pairs("module.", &mut planned.calls, source.calls.iter().collect(), |this, planned, source| {
            this.arguments(&mut planned.arguments, &source.arguments);
            this.repetition(&mut planned.repetition, source.repetition.as_ref());
            this.depends_on(&mut planned.depends_on, &source.depends_on);
            planned.providers.clone_from(&source.providers);
            planned.computed_source.clone_from(&source.computed_source);
            planned.location.clone_from(&source.location);
        });
    }

    fn named_values(&mut self, planned: &mut Module) {
        let source = &self.source.module;
        self.pairs("var.", &mut planned.variables, source.variables.iter().collect(), |_, planned, source| {
            planned.constraint.clone_from(&source.constraint);
            planned.validations.clone_from(&source.validations);
            (planned.rejects_null, planned.last_line) = (source.rejects_null, source.last_line);
            planned.sensitive |= source.sensitive;
            planned.location.clone_from(&source.location);
        });
        self.pairs("output.", &mut planned.outputs, source.outputs.iter().collect(), |this, planned, source| {
            this.argument("value", &mut planned.value, &source.value);
            planned.constraint = source.constraint.clone();
            planned.preconditions.clone_from(&source.preconditions);
            this.depends_on(&mut planned.depends_on, &source.depends_on);
            planned.sensitive |= source.sensitive;
        });
        planned.providers.clone_from(&source.providers);
        planned.backend.clone_from(&source.backend);
        planned.imports.clone_from(&source.imports);
        planned.refactorings.clone_from(&source.refactorings);
        planned.removed_provisioners.clone_from(&source.removed_provisioners);
        for (name, action) in &source.actions {
            if self.is_planned(&body_references(&action.body)) {
                planned.actions.insert(name.clone(), Resource { body: settled_body(&action.body), ..action.clone() });
            } else {
                self.differences.insert(format!("action.{name}"));
            }
        }
        for (name, local) in &source.locals {
            if self.is_planned(&references(&local.expr)) {
                planned.locals.insert(name.clone(), local.clone());
            } else {
                self.differences.insert(format!("local.{name}"));
            }
        }
    }

    /// Merges the declarations that both sides have, and counts the others.
    fn pairs<K: Ord + std::fmt::Display, T>(
        &mut self,
        prefix: &str,
        planned: &mut BTreeMap<K, T>,
        mut source: BTreeMap<&K, &T>,
        merge: impl Fn(&mut Self, &mut T, &T),
    ) {
        let pairs: Vec<_> = planned.keys().map(|name| source.remove(name)).collect();
        self.counts.added += source.len();
        self.differences.extend(source.into_keys().map(|name| format!("{prefix}{name}")));
        for ((name, planned), source) in planned.iter_mut().zip(pairs) {
            self.owner = format!("{prefix}{name}");
            if let Some(source) = source {
                self.counts.shared += 1;
                merge(self, planned, source);
            } else if self.source.faults.is_empty() {
                self.counts.missing += 1;
                self.differences.insert(self.owner.clone());
            }
        }
    }

    fn resource(&mut self, planned: &mut Resource, source: &Resource) {
        self.counts.agreed += 1;
        self.body(&mut planned.body, &source.body);
        self.repetition(&mut planned.repetition, source.repetition.as_ref());
        self.depends_on(&mut planned.depends_on, &source.depends_on);
        let triggers = source.lifecycle.iter().flat_map(|lifecycle| &lifecycle.replace_triggered_by);
        let triggers: Vec<Reference> = triggers.flat_map(|trigger| references(&trigger.expr)).collect();
        if self.is_planned(&triggers) || self.record("lifecycle", false) {
            planned.lifecycle.clone_from(&source.lifecycle);
        }
        if self.provisioners_agree(&planned.provisioners, &source.provisioners) {
            planned.provisioners.clone_from(&source.provisioners);
        }
        planned.written_provider.clone_from(&source.written_provider);
        planned.other_references.extend_from_slice(&source.other_references);
        planned.other_references.sort();
        planned.other_references.dedup();
        planned.location.clone_from(&source.location);
    }

    /// The plan records neither a `connection`, nor when a provisioner runs.
    fn provisioners_agree(&self, planned: &[Block], source: &[Block]) -> bool {
        let written: Vec<&Block> = source.iter().filter(|block| &*block.name != "connection").collect();
        let agree = |(planned, written): (&Block, &&Block)| {
            let is_written = |(name, recorded): (&Str, &Argument)| {
                written.body.arguments.get(name).is_some_and(|own| agreed(&recorded.expr, own, self.era).is_some())
            };
            planned.name == written.name && planned.body.arguments.iter().all(is_written)
        };
        planned.len() == written.len() && planned.iter().zip(&written).all(agree)
    }

    fn body(&mut self, planned: &mut Body, source: &Body) {
        let mut written: BTreeMap<&Str, Vec<&Block>> = BTreeMap::new();
        source.blocks.iter().for_each(|block| written.entry(&block.name).or_default().push(block));
        let mut recorded: BTreeMap<Str, Vec<Block>> = BTreeMap::new();
        planned.blocks.drain(..).for_each(|block| recorded.entry(block.name.clone()).or_default().push(block));

        // JSON syntax offers a property as both argument and block.
        let mut arguments = source.arguments.clone();
        written.retain(|name, blocks| {
            let is_block = !arguments.contains_key(*name)
                || recorded.contains_key(*name)
                || blocks.iter().any(|block| block.dynamic.is_some() || has_dynamic(&block.body));
            if is_block {
                arguments.remove(*name);
            }
            is_block
        });

        let mut complete = true;
        let mut kept = BTreeMap::new();
        for (name, blocks) in written {
            let collapsed = planned.arguments.remove(name);
            let recorded = recorded.remove(name).unwrap_or_default();
            if self.blocks_agree(&blocks, &recorded, collapsed.as_ref()) {
                self.blocks(&blocks, recorded, &mut planned.blocks);
            } else {
                complete = self.record(name, false);
                planned.blocks.extend(recorded);
                kept.extend(collapsed.map(|argument| (name.clone(), argument)));
            }
        }
        for (name, blocks) in recorded {
            complete = self.record(&name, false);
            planned.blocks.extend(blocks);
        }
        planned.complete = self.arguments(&mut planned.arguments, &arguments) && complete;
        planned.arguments.append(&mut kept);
        if complete {
            planned.blocks.sort_by_key(|block| block.location.as_ref().map(|at| at.line));
        }
    }

    /// Whether the blocks of one type can be those that the plan records, as blocks or as one argument.
    fn blocks_agree(&self, written: &[&Block], recorded: &[Block], collapsed: Option<&Argument>) -> bool {
        let (dynamic, fixed): (Vec<&Block>, Vec<&Block>) = written.iter().partition(|block| block.dynamic.is_some());
        let generated = Body { blocks: dynamic.into_iter().cloned().collect(), ..Body::default() };
        self.is_planned(&body_references(&generated))
            && match collapsed {
                Some(argument) => !fixed.is_empty() && agree_collapsed(&argument.expr, &fixed, self.era),
                None => fixed.len() == recorded.len() || recorded.is_empty() && self.era < Era::Current,
            }
    }

    fn blocks(&mut self, written: &[&Block], recorded: Vec<Block>, merged: &mut Vec<Block>) {
        let mut recorded = recorded.into_iter();
        for block in written {
            let planned = if block.dynamic.is_none() { recorded.next() } else { None };
            merged.push(match planned {
                Some(mut planned) => {
                    self.body(&mut planned.body, &block.body);
                    Block { location: block.location.clone(), ..planned }
                }
                None => settled(block),
            });
        }
    }

    /// Returns whether all of them agree.
    fn arguments(&mut self, planned: &mut BTreeMap<Str, Argument>, source: &BTreeMap<Str, Argument>) -> bool {
        let mut all_agree = true;
        for name in source.keys().filter(|name| !planned.contains_key(*name)) {
            all_agree &= self.record(name, false);
        }
        for (name, planned) in planned {
            all_agree &= match source.get(name) {
                Some(source) => self.argument(name, planned, source),
                None => self.record(name, false),
            };
        }
        all_agree
    }

    fn argument(&mut self, name: &str, planned: &mut Argument, source: &Argument) -> bool {
        let Some(expr) = agreed(&planned.expr, source, self.era).cloned() else {
            return self.record(name, false);
        };
        for reference in references(&expr) {
            if let [Step::Key(root), Step::Key(local), ..] = &reference[..]
                && &**root == "local"
                && !self.source.module.locals.contains_key(local)
                && self.source.faults.is_empty()
            {
                self.differences.insert(format!("local.{local}"));
            }
        }
        *planned = Argument { expr, location: source.location.clone(), span: source.span.clone() };
        self.record(name, true)
    }

    fn repetition(&mut self, planned: &mut Option<Repetition>, source: Option<&Repetition>) {
        use Repetition::{Count, Enabled, ForEach};
        match (&mut *planned, source) {
            (None, None) => {}
            (Some(Count(planned)), Some(Count(source))) => drop(self.argument("count", planned, source)),
            (Some(ForEach(planned)), Some(ForEach(source))) => drop(self.argument("for_each", planned, source)),
            // The plan leaves out an expression that has neither references nor a constant value.
            (None, Some(Count(it) | ForEach(it))) if agreed(&Expr::Opaque(vec![]), it, self.era).is_some() => {
                *planned = source.cloned();
            }
            (None, Some(Enabled(it))) if self.is_planned(&references(&it.expr)) => *planned = source.cloned(),
            (Some(Count(_)), _) | (_, Some(Count(_))) => drop(self.record("count", false)),
            (_, Some(Enabled(_))) => drop(self.record("lifecycle", false)),
            _ => drop(self.record("for_each", false)),
        }
    }

    fn depends_on(&mut self, planned: &mut Dependencies, source: &Dependencies) {
        let is_unrecorded = planned.references.is_empty() && self.era == Era::Subjects;
        if is_unrecorded || subjects(&planned.references) == subjects(&source.references) {
            planned.clone_from(source);
        } else {
            self.record("depends_on", false);
        }
    }

    /// Whether the plan declares every resource, module and variable that `references` name.
    fn is_planned(&self, references: &[Reference]) -> bool {
        const OTHER_ROOTS: [&str; 9] =
            ["local", "each", "count", "self", "caller", "path", "terraform", "tofu", "ephemeral"];
        let is_other = |root: &Step| root.as_key().is_some_and(|root| OTHER_ROOTS.contains(&&**root));
        subjects(references).into_iter().all(|subject| is_other(&subject[0]) || self.declared.contains(subject))
    }

    /// Counts one argument of the current declaration, and returns `agrees`.
    fn record(&mut self, name: &str, agrees: bool) -> bool {
        if agrees {
            self.counts.agreed += 1;
        } else {
            self.counts.disagreed += 1;
            self.differences.insert(format!("{}.{name}", self.owner));
        }
        agrees
    }
}

fn has_dynamic(body: &Body) -> bool {
    body.blocks.iter().any(|block| block.dynamic.is_some() || has_dynamic(&block.body))
}

/// A block of which the plan has no record. Where JSON syntax offers a property as both argument
/// and block, nothing tells which it is. We take the argument unless `dynamic` shows otherwise.
fn settled(block: &Block) -> Block {
    let Block { name, body, dynamic, location } = block;
    Block { name: name.clone(), body: settled_body(body), dynamic: dynamic.clone(), location: location.clone() }
}

fn settled_body(Body { arguments, blocks, complete }: &Body) -> Body {
    let generating = blocks.iter().filter(|block| block.dynamic.is_some() || has_dynamic(&block.body));
    let generating: BTreeSet<&Str> = generating.map(|block| &block.name).collect();
    let blocks = blocks.iter().filter(|block| generating.contains(&block.name) || !arguments.contains_key(&block.name));
    let mut arguments = arguments.clone();
    arguments.retain(|name, _| !generating.contains(name));
    Body { arguments, blocks: blocks.map(settled).collect(), complete: *complete }
}
