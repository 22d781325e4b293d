//! Explains why a data source is read during the apply.
//!
//! Terraform defers the read for an unknown argument, or for a pending change in a managed resource
//! that the data source refers to directly, or that its own or an enclosing `depends_on` leads to.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::graph::{Item, Node, direct_references};
use super::{Analysis, Cause, Link, LinkKind, Standing, words};
use crate::address::{Mode, ModuleStep, Step};
use crate::config::Dependencies;
use crate::plan::Reason;
use crate::redact::Path;
use crate::trace::Source;
use crate::value::{ChangeId, Location};
use crate::wording::{Sentence, counted};

type ByModule = HashMap<Vec<ModuleStep>, Arc<[ChangeId]>>;

/// The pending changes behind each dependency. Many reads share one, so each is worked out once.
#[derive(Default)]
pub struct Pending {
    /// By declaration, or by what it waits for; then by each module instance that encloses them.
    behind: HashMap<(Node, bool), ByModule>,
    by_declaration: Option<HashMap<Node, Vec<ChangeId>>>,
    owners: HashMap<*const Source, Arc<[ChangeId]>>,
    /// By the wording of a `depends_on`: the reads that it defers and the changes that it waits for.
    deferrals: BTreeMap<String, (Sentence, usize, HashSet<*const ChangeId>, usize)>,
}

impl Pending {
    /// The changes that a shared list of sources belongs to.
    pub fn owners(&mut self, sources: &Arc<[Source]>) -> Arc<[ChangeId]> {
        let owners = || sources.iter().map(|source| source.attribute.change).collect::<std::collections::BTreeSet<_>>();
        self.owners.entry(sources.as_ptr()).or_insert_with(|| owners().into_iter().collect()).clone()
    }

    pub fn deferrals(self) -> Vec<Sentence> {
        let mut deferrals: Vec<_> = self.deferrals.into_values().collect();
        deferrals.sort_by_key(|(_, reads, ..)| std::cmp::Reverse(*reads));
        let worded = deferrals.into_iter().map(|(subject, reads, _, changes)| {
            let (pending, those) = if changes == 1 { ("is", "that change") } else { ("are", "those changes") };
            let (changes, reads) = (counted(changes, "change"), counted(reads, "data source"));
            let fact = subject.words(format!(", where {changes} {pending} pending. That defers {reads}. Narrow the "));
            fact.code("depends_on").words(format!(", or apply {those} first."))
        });
        worded.collect()
    }
}

impl<'a> Analysis<'a> {
    pub(super) fn explain_read(&mut self, id: ChangeId, cause: &mut Cause) {
        let change = self.plan.change(id);
        let (instance, node) = (&change.instance, Node::of(&change.instance));
        cause.links = self.unknown_links(id);
        if change.reason == Some(Reason::CheckNested) {
            cause.edit = Sentence::of("read again for its ").code("check").words(" block");
            return;
        }
        if let Some(declared) = self.declared(instance) {
            let mut seen: HashSet<Node> =
                cause.links.iter().map(|link| Node::of(&self.plan.change(link.from[0]).instance)).collect();
            for (reference, location) in direct_references(declared) {
                let target = self
                    .graph()
                    .target(&node.module, &reference)
                    .filter(|target| matches!(target.item, Item::Resource(_)));
                if let Some(target) = target.filter(|target| seen.insert(target.clone())) {
                    let summary = Sentence::of("refers to ").code(self.secrets.path(&reference.into())).at(location);
                    let from = self.pending_behind(target, false, &instance.module);
                    cause.links.extend(from.map(|from| link(from, LinkKind::DirectReference, summary, location)));
                }
            }
            self.depends_on_links(
                &declared.depends_on,
                &instance.module,
                &cause.declaration.to_string(),
                false,
                &mut cause.links,
            );
        }
        for depth in (0..instance.module.len()).rev() {
            let (outer, step) = (&instance.module[..depth], &instance.module[depth]);
            if let Some(call) = self.context.root.descend(outer).and_then(|module| module.calls.get(&step.call)) {
                let holder: Vec<String> = node.module[..=depth].iter().map(|call| format!("module.{call}")).collect();
                self.depends_on_links(&call.depends_on, outer, &holder.join("."), true, &mut cause.links);
            }
        }
        // A data source with a precondition or postcondition waits for all that it depends on.
        if cause.links.is_empty() && change.reason == Some(Reason::DependencyPending) {
            let from = self.pending_behind(node, true, &instance.module);
            let guess =
                |from| Link { certain: false, ..link(from, LinkKind::DependsOn, Sentence::of("waits for it"), None) };
            cause.links.extend(from.map(guess));
        }
        let stop = self.unknowns_of(id).find_map(|(_, unknown)| unknown.origin.stop.as_ref());
        let is_impure = self.unknowns_of(id).any(|(_, unknown)| !unknown.origin.functions.is_empty());
        cause.notes.extend(stop.map(|stop| words::not_traced(Sentence::of_code(&stop.at), &stop.reason)));
        cause.standing = match cause.links.is_empty() {
            _ if is_impure => Standing::Edit,
            true => Standing::Untraced,
            false => Standing::KnockOn,
        };
    }

    /// `module` is the instance in which the `depends_on` is written, and `holder` names its block.
    fn depends_on_links(
        &mut self,
        depends_on: &Dependencies,
        module: &[ModuleStep],
        holder: &str,
        is_call: bool,
        links: &mut Vec<Link>,
    ) {
        let calls: Vec<_> = module.iter().map(|step| step.call.clone()).collect();
        for reference in &depends_on.references {
            let Some(target) = self.graph().target(&calls, reference) else { continue };
            // Only a data source's own `depends_on` on a resource stops at that resource.
            let transitive = is_call || !matches!(target.item, Item::Resource(_));
            let Some(from) = self.pending_behind(target, transitive, module) else { continue };
            let location = depends_on.location.as_ref();
            let argument =
                format!("depends_on = [{}]", self.secrets.path(&<std::sync::Arc<[Step]>>::from(reference.as_slice())));
            let subject = Sentence::of_code(holder).words(" has ").code(&argument).at(location);
            let (_, reads, counted, changes) = self
                .pending
                .deferrals
                .entry(subject.to_string())
                .or_insert_with(|| (subject.clone(), 0, HashSet::default(), 0));
            *reads += 1;
            *changes += if counted.insert(from.as_ptr()) { from.len() } else { 0 };
            let summary = if is_call { subject } else { Sentence::of_code(argument).at(location) };
            links.push(link(from, LinkKind::DependsOn, summary, location));
        }
    }

    /// The pending managed changes of `target`, and with `transitive` of all that it waits for.
    /// Terraform counts those of other module instances too, but the nearest explain it best.
    pub(super) fn pending_behind(
        &mut self,
        target: Node,
        transitive: bool,
        near: &[ModuleStep],
    ) -> Option<Arc<[ChangeId]>> {
        let key = (target, transitive);
        if !self.pending.behind.contains_key(&key) {
            let nodes = if transitive {
                self.graph().reach(vec![key.0.clone()]).into_keys().collect()
            } else {
                vec![key.0.clone()]
            };
            let plan = self.plan;
            let by_declaration = self.pending.by_declaration.get_or_insert_with(|| {
                let mut index: HashMap<Node, Vec<ChangeId>> = HashMap::default();
                let pending = plan
                    .changes()
                    .filter(|(_, change)| change.action.is_pending() && change.instance.resource.mode == Mode::Managed);
                pending.for_each(|(id, change)| index.entry(Node::of(&change.instance)).or_default().push(id));
                index
            });
            let mut ids: Vec<ChangeId> =
                nodes.iter().filter_map(|node| by_declaration.get(node)).flatten().copied().collect();
            ids.sort_unstable();
            let mut by_module: HashMap<Vec<ModuleStep>, Vec<ChangeId>> = HashMap::default();
            for id in ids {
                let module = &plan.change(id).instance.module;
                (0..=module.len()).for_each(|depth| by_module.entry(module[..depth].to_vec()).or_default().push(id));
            }
            self.pending
                .behind
                .insert(key.clone(), by_module.into_iter().map(|(module, ids)| (module, ids.into())).collect());
        }
        // Only a keyed step tells instances apart, and a resource beside us counts in its own instance alone.
        let keyed = (1..=near.len()).rev().filter(|depth| near[depth - 1].key.is_some());
        let is_beside = !transitive && key.0.module.iter().eq(near.iter().map(|step| &step.call));
        let mut depths = keyed.chain([0]).take(if is_beside { 1 } else { usize::MAX });
        depths.find_map(|depth| self.pending.behind[&key].get(&near[..depth]).cloned())
    }
}

fn link(from: Arc<[ChangeId]>, kind: LinkKind, summary: Sentence, location: Option<&Location>) -> Link {
    let (attribute, location) = (Path::default(), location.cloned());
    Link {
        from,
        kind,
        attribute,
        source: Path::default(),
        summary,
        forces_replacement: false,
        certain: true,
        via: Vec::new(),
        location,
    }
}
