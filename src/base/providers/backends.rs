//! Where a backend keeps a state, so that one that is read can be told to be one that is written.

use crate::base::address::{Mode, ResourceName, Str};
use crate::base::value::Value;

const DEFAULT_WORKSPACE: &str = "default";

/// For each type, the settings that name a state, each with its default after a `=`.
const SETTINGS: [(&str, &[&str]); 12] = [
    ("local", &["path=terraform.tfstate"]),
    ("s3", &["bucket", "key"]),
    ("gcs", &["bucket", "prefix="]),
    ("azurerm", &["storage_account_name", "container_name", "key"]),
    ("remote", &["organization"]),
    ("consul", &["path"]),
    ("http", &["address"]),
    ("pg", &["conn_str", "schema_name=terraform_remote_state"]),
    ("kubernetes", &["secret_suffix", "namespace=default"]),
    ("oss", &["bucket", "prefix=env:", "key=terraform.tfstate"]),
    ("cos", &["bucket", "prefix=", "key=terraform.tfstate"]),
    ("oci", &["namespace", "bucket", "key=terraform.tfstate"]),
];

/// The settings of any backend that tell which state it keeps.
pub fn naming_settings() -> impl Iterator<Item = &'static str> {
    let names = SETTINGS.iter().flat_map(|(_, settings)| *settings).filter_map(|setting| setting.split('=').next());
    names.chain(["workspaces", "workspace_dir", "workspace_key_prefix"])
}

/// It may hold secrets, and is only ever compared.
pub struct StatePlace {
    kind: Str,
    /// None for what is not known.
    parts: Vec<Option<String>>,
}

/// What a `terraform_remote_state` has read.
pub struct RemoteState<'a> {
    pub backend: &'a Str,
    pub config: &'a Value,
    pub workspace: Option<&'a Str>,
    pub defaults: &'a Value,
    /// With the defaults merged in.
    pub outputs: &'a Value,
}

impl<'a> RemoteState<'a> {
    pub const OUTPUTS: &'static str = "outputs";

    pub fn of(resource: &ResourceName, values: &'a Value) -> Option<Self> {
        let field = |name| values.unmarked().field(name).unmarked();
        (resource.mode == Mode::Data && &*resource.type_name == "terraform_remote_state").then_some(RemoteState {
            backend: field("backend").as_str()?,
            config: field("config"),
            workspace: field("workspace").as_str(),
            defaults: field("defaults"),
            outputs: field(Self::OUTPUTS),
        })
    }
}

/// Whether a data source asks a service for the outputs of another workspace, as `tfe_outputs` does.
pub fn reads_hosted_outputs(resource: &ResourceName) -> bool {
    resource.mode == Mode::Data && resource.type_name.ends_with("_outputs")
}

impl StatePlace {
    /// `is_complete` says that a setting that `config` lacks has its default. `locate` makes a local path absolute.
    pub fn new(
        kind: &str,
        config: &Value,
        workspace: Option<&Str>,
        is_complete: bool,
        locate: impl Fn(&str) -> Option<Str>,
    ) -> StatePlace {
        let kind = if kind == "cloud" { "remote" } else { kind };
        let workspace = workspace.map_or(DEFAULT_WORKSPACE, |name| name);
        let setting = |setting: &str| {
            let (name, default) = setting.split_once('=').map_or((setting, None), |(name, it)| (name, Some(it)));
            match config.field(name).unmarked() {
                Value::String(text) => Some(text.trim_end_matches('/').to_owned()),
                Value::Null(_) if is_complete && config.as_hole().is_none() => default.map(String::from),
                _ => None,
            }
        };
        let settings = SETTINGS.iter().find(|(own, _)| *own == kind).map_or(&[""][..], |(_, settings)| settings);
        let mut parts: Vec<_> = settings.iter().map(|one| setting(one)).collect();
        let last = parts.pop().flatten();
        // A reader may spell out the place that a workspace stands for.
        parts.push(match kind {
            "local" if workspace != DEFAULT_WORKSPACE => setting("workspace_dir=terraform.tfstate.d")
                .and_then(|dir| Some(locate(&format!("{dir}/{workspace}/terraform.tfstate"))?.to_string())),
            "local" => last.and_then(|path| Some(locate(&path)?.to_string())),
            "remote" => last.zip(remote_workspace(config, workspace)).map(|(owner, name)| format!("{owner}/{name}")),
            _ if workspace == DEFAULT_WORKSPACE => last,
            "s3" => setting("workspace_key_prefix=env:").zip(last).map(|(dir, key)| format!("{dir}/{workspace}/{key}")),
            _ => last.map(|key| format!("{key}env:{workspace}")),
        });
        StatePlace { kind: kind.into(), parts }
    }

    pub fn is_local(&self) -> bool {
        &*self.kind == "local"
    }

    /// None if that cannot be told.
    pub fn is_same(&self, other: &StatePlace) -> Option<bool> {
        let pairs = || self.parts.iter().zip(&other.parts).map(|(a, b)| Some(a.as_ref()? == b.as_ref()?));
        if self.kind != other.kind || pairs().any(|is_equal| is_equal == Some(false)) {
            return Some(false);
        }
        pairs().all(|is_equal| is_equal.is_some()).then_some(true)
    }
}

/// The name of a workspace in HCP Terraform.
fn remote_workspace(config: &Value, workspace: &str) -> Option<String> {
    let block = config.field("workspaces");
    let block = block.items().first().unwrap_or(block);
    let prefix = block.field("prefix").as_str().map_or("", |prefix| prefix);
    let selected = (workspace != DEFAULT_WORKSPACE).then(|| format!("{prefix}{workspace}"));
    block.field("name").as_str().map(ToString::to_string).or(selected)
}
