//! The `tfplan` entry of a binary plan, a protobuf that records how the plan was asked for.
//!
//! The format is internal. The numbers below are those of `planfile.proto`, which Terraform and OpenTofu agree on.

use foldhash::HashMap;
use prost::Message;
use prost::bytes::Bytes;

use super::{Action, Plan, PlanMode, PlanOptions, ResourceChange};
use crate::base::address::{Instance, Mode, Str};
use crate::base::value::Value;

#[derive(Message)]
pub struct BinaryPlan {
    #[prost(uint64, tag = "1")]
    version: u64,
    #[prost(message, repeated, tag = "3")]
    resource_changes: Vec<InstanceChange>,
    #[prost(string, repeated, tag = "5")]
    target_addrs: Vec<String>,
    /// OpenTofu only.
    #[prost(string, repeated, tag = "6")]
    exclude_addrs: Vec<String>,
    #[prost(message, optional, tag = "13")]
    backend: Option<Backend>,
    #[prost(string, repeated, tag = "16")]
    force_replace_addrs: Vec<String>,
    #[prost(int32, tag = "17")]
    ui_mode: i32,
    #[prost(bool, tag = "20")]
    errored: bool,
    #[prost(string, tag = "21")]
    timestamp: String,
}

#[derive(Message)]
struct Backend {
    #[prost(string, tag = "1")]
    kind: String,
    #[prost(message, optional, tag = "2")]
    config: Option<DynamicValue>,
    #[prost(string, tag = "3")]
    workspace: String,
}

#[derive(Message)]
struct InstanceChange {
    #[prost(string, tag = "7")]
    deposed_key: String,
    #[prost(message, optional, tag = "9")]
    change: Option<BinaryChange>,
    #[prost(string, tag = "13")]
    addr: String,
}

#[derive(Message)]
struct BinaryChange {
    #[prost(int32, tag = "1")]
    action: i32,
    /// The old object comes first, if there is one.
    #[prost(message, repeated, tag = "2")]
    values: Vec<DynamicValue>,
}

#[derive(Message)]
struct DynamicValue {
    #[prost(bytes = "bytes", tag = "1")]
    msgpack: Bytes,
}

/// The only version of the format since Terraform 0.12.
const VERSION: u64 = 3;

impl BinaryPlan {
    /// None for another format, and for one so old that it spells addresses in other fields.
    pub fn parse(entry: Vec<u8>) -> Option<BinaryPlan> {
        let plan = BinaryPlan::decode(Bytes::from(entry)).ok()?;
        (plan.version == VERSION && plan.resource_changes.iter().all(|change| !change.addr.is_empty())).then_some(plan)
    }

    pub fn options(&self) -> PlanOptions {
        let shared = |addresses: &[String]| addresses.iter().map(|address| Str::from(&**address)).collect();
        let workspace = self.backend.as_ref().map(|backend| &*backend.workspace);
        PlanOptions {
            mode: match self.ui_mode {
                0 => Some(PlanMode::Normal),
                1 => Some(PlanMode::Destroy),
                2 => Some(PlanMode::RefreshOnly),
                _ => None,
            },
            targets: shared(&self.target_addrs),
            excludes: shared(&self.exclude_addrs),
            replace: shared(&self.force_replace_addrs),
            workspace: workspace.filter(|name| !name.is_empty()).map(Str::from),
        }
    }

    /// The backend's type and its settings.
    pub fn backend(&self) -> Option<(Str, Value)> {
        let backend = self.backend.as_ref()?;
        let config = rmpv::decode::read_value(&mut &backend.config.as_ref()?.msgpack[..]).ok()?;
        Some((backend.kind.as_str().into(), texts(&config)))
    }

    pub fn is_later_than(&self, plan: &Plan) -> bool {
        plan.timestamp.as_ref().is_some_and(|time| **time < *self.timestamp) || self.errored && !plan.errored
    }

    pub fn is_errored(&self) -> bool {
        self.errored
    }

    /// Whether `plan` was made in the same second, and does the same to the same objects.
    pub fn is_same_run(&self, plan: &Plan) -> bool {
        // The JSON may have been stripped of its time, and has `errored` only since Terraform 1.6.
        plan.timestamp.as_ref().is_none_or(|time| **time == self.timestamp)
            && (self.errored == plan.errored || plan.applyable.is_none() && self.errored)
            && self.has_changes_of(plan)
    }

    /// Only managed resources count, since the JSON leaves out some changes of the others.
    fn has_changes_of(&self, plan: &Plan) -> bool {
        let pending = plan.changes.iter().filter(|it| it.instance.resource.mode == Mode::Managed);
        let pending = pending.filter(|it| it.action.is_pending());
        let mut unmatched: HashMap<_, _> =
            pending.map(|it| ((&*it.address, it.deposed.as_deref().unwrap_or_default()), it)).collect();
        let all_match = self.resource_changes.iter().all(|own| {
            let Some(change) = own.change.as_ref().filter(|change| change.action != 0) else { return true };
            match unmatched.remove(&(&*own.addr, &*own.deposed_key)) {
                Some(other) => change.matches(other),
                None => Instance::parse(&own.addr).is_some_and(|(it, _)| it.resource.mode != Mode::Managed),
            }
        });
        all_match && unmatched.is_empty()
    }
}

impl BinaryChange {
    /// The old id tells apart two workspaces that were planned at once. MessagePack holds a string as it is.
    fn matches(&self, other: &ResourceChange) -> bool {
        let action = match self.action {
            1 => &Action::Create,
            3 => &Action::Update,
            5 => &Action::Delete,
            6 => &Action::DeleteThenCreate,
            7 => &Action::CreateThenDelete,
            // The engines number their later actions differently.
            _ => &other.action,
        };
        let old_id = other.before.field("id").as_str().zip(self.values.first());
        *action == other.action && old_id.is_none_or(|(id, old)| String::from_utf8_lossy(&old.msgpack).contains(&**id))
    }
}

/// Only the strings in it matter to us.
fn texts(value: &rmpv::Value) -> Value {
    match value {
        rmpv::Value::Array(items) => Value::tuple(items.iter().map(texts)),
        rmpv::Value::Map(entries) => {
            Value::object(entries.iter().filter_map(|(key, value)| Some((key.as_str()?.into(), texts(value)))))
        }
        _ => value.as_str().map(Value::from).unwrap_or_default(),
    }
}
