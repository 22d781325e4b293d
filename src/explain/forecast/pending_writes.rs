//! Tells whether the apply changes what a data source reads. Its old result then says nothing.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use foldhash::HashSet;

use super::limits::MAX_RELATED_CHANGES;
use crate::base::address::{Mode, Str};
use crate::base::providers::conventions::{NAMES, PLACES, is_identifier};
use crate::base::value::{ChangeId, Value};
use crate::eval::Context;
use crate::input::config::graph::{Graph, Node};
use crate::input::config::join_dir;
use crate::input::plan::{Action, ResourceChange};

/// What the apply writes. It is worked out when it is first asked for, since most plans never ask.
pub struct PendingWrites<'a> {
    context: Context<'a>,
    pending: OnceLock<PendingObjects>,
    /// The data sources whose own `depends_on` leads to a change of something outside the state.
    waiting_reads: OnceLock<HashSet<Node>>,
}

#[derive(Default)]
struct PendingObjects {
    by_type: BTreeMap<Str, Vec<ChangeId>>,
    /// The names and identifiers of their objects, and the folders that those lie in.
    names: HashSet<Str>,
    /// The declarations of those that change something outside the state.
    effects: HashSet<Node>,
    /// The files that are written, and the directories that hold them.
    paths: HashSet<Str>,
    /// A command is run, or a file is written whose path is not known.
    may_write_anything: bool,
}

impl<'a> PendingWrites<'a> {
    pub fn new(context: Context<'a>) -> Self {
        PendingWrites { context, pending: OnceLock::new(), waiting_reads: OnceLock::new() }
    }

    fn pending(&self) -> &PendingObjects {
        self.pending.get_or_init(|| PendingObjects::new(self.context))
    }

    /// Whether the apply may change what a data source with these arguments reads.
    pub fn may_write(&self, read: &ResourceChange, arguments: &Value) -> bool {
        let (pending, plan) = (self.pending(), self.context.inventory.plan);
        let may_be_read = |id: &ChangeId| !asks_for_another(plan.change(*id), arguments);
        let read_type = stem(&read.instance.resource.type_name);
        let mut related = pending.by_type.iter().filter(|(written, _)| are_related(read_type, stem(written)));
        related.any(|(_, changes)| changes.len() > MAX_RELATED_CHANGES || changes.iter().any(may_be_read))
            || pending.is_named_in(arguments)
            || pending.may_write_anything && read.knowledge.reads_anything()
            || self.may_write_files_of(read, arguments)
            || self.waiting_reads.get_or_init(|| self.find_waiting_reads()).contains(&Node::of(&read.instance))
    }

    /// Whether the apply may write a file that these arguments name.
    pub fn may_write_files_of(&self, reader: &ResourceChange, arguments: &Value) -> bool {
        reader.knowledge.paths_read(arguments).iter().any(|named| {
            let pending = self.pending();
            pending.may_write_anything && named.is_certain || pending.paths.contains(&join_dir(&named.path, ""))
        })
    }

    /// A `depends_on` in the block of a data source says that it reads what those resources bring about, as a
    /// service is read after the chart that installs it. One on a module around it says no such thing.
    fn find_waiting_reads(&self) -> HashSet<Node> {
        let (root, effects) = (self.context.root, &self.pending().effects);
        let graph = Graph::new(root);
        let after_effects = graph.waiting().on(effects);
        let mut found = HashSet::default();
        for read in self.context.inventory.plan.changes.iter().filter(|change| change.action == Action::Read) {
            let node = Node::of(&read.instance);
            let references = root.resource(&read.instance).map_or(&[][..], |it| &it.depends_on.references);
            let mut targets = references.iter().filter_map(|reference| graph.target(&node.module, reference));
            if targets.any(|target| effects.contains(&target) || after_effects.contains(&target)) {
                found.insert(node);
            }
        }
        found
    }
}

impl PendingObjects {
    fn new(context: Context) -> Self {
        let plan = context.inventory.plan;
        let mut pending =
            PendingObjects { may_write_anything: !plan.invocations.is_empty(), ..PendingObjects::default() };
        for (id, change) in plan.changes().filter(|(_, change)| change.action.is_pending()) {
            pending.add_files(change);
            if change.instance.resource.mode != Mode::Managed {
                continue;
            }
            pending.by_type.entry(change.instance.resource.type_name.clone()).or_default().push(id);
            let entries = change.before.entries().iter().chain(change.after.entries());
            let names = entries
                .filter(|(name, _)| is_identifier(name) && names_the_object_itself(name) || NAMES.contains(&&**name));
            for name in names.filter_map(|(_, value)| value.unmarked().as_str()).filter(|name| !name.is_empty()) {
                // A read of the folder `app` or `app/` lists an object that is called `app/new`.
                let folders = name.match_indices('/').flat_map(|(at, _)| [&name[..at], &name[..=at]]);
                pending.names.extend(folders.filter(|folder| !folder.is_empty()).map(Str::from).chain([name.clone()]));
            }
            let provisioners = context.root.resource(&change.instance).map_or(&[][..], |it| &it.provisioners);
            let runs_command =
                change.action != Action::Update && provisioners.iter().any(|it| &*it.name != "connection");
            pending.may_write_anything |= runs_command;
            if runs_command || !change.knowledge.lives_in_state() {
                pending.effects.insert(Node::of(&change.instance));
            }
        }
        pending
    }

    fn add_files(&mut self, change: &ResourceChange) {
        let knowledge = change.knowledge;
        let entries = change.before.entries().iter().chain(change.after.entries());
        for (_, path) in entries.filter(|(name, _)| knowledge.writes_file(name)) {
            self.may_write_anything |= path.has_hole();
            let Some(path) = path.unmarked().as_str().map(|path| join_dir(path, "")) else { continue };
            self.paths.extend(path.match_indices('/').map(|(at, _)| path[..at].into()));
            if !path.starts_with('/') && !path.starts_with("../") {
                self.paths.insert(".".into());
            }
            self.paths.insert(path);
        }
    }

    fn is_named_in(&self, arguments: &Value) -> bool {
        match arguments.unmarked() {
            Value::String(text) => self.names.contains(text),
            other => other.children().any(|child| self.is_named_in(child)),
        }
    }
}

/// `id` or `arn`, but not `vpc_id` or `region`, which name something else.
fn names_the_object_itself(attribute: &str) -> bool {
    !attribute.contains('_') && !PLACES.contains(&attribute)
}

/// A type without its plural ending: the data source `example_policies` lists objects of the type `example_policy`.
fn stem(type_name: &str) -> &str {
    let bare = type_name.strip_suffix("_ids").unwrap_or(type_name);
    bare.strip_suffix("ies").or(bare.strip_suffix(['s', 'y'])).unwrap_or(bare)
}

/// Whether one type starts with the other, as that of a bucket policy starts with that of a bucket.
fn are_related(one: &str, other: &str) -> bool {
    one.starts_with(other) || other.starts_with(one)
}

/// Whether the read asks for an object by a name that `change` has neither before nor after.
fn asks_for_another(change: &ResourceChange, arguments: &Value) -> bool {
    let is_name = |name: &str| NAMES.contains(&name) || is_identifier(name) && names_the_object_itself(name);
    arguments.entries().iter().filter(|(name, _)| is_name(name)).any(|(name, wanted)| {
        let differs = |side: &Value| {
            let own = side.field(name).unmarked().as_str();
            side.is_null() || own.zip(wanted.unmarked().as_str()).is_some_and(|(own, wanted)| own != wanted)
        };
        differs(&change.before) && differs(&change.after)
    })
}
