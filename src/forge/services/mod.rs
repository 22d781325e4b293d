//! The forges, a file each. To add one, implement `Api` and list it in `ALL`.

mod azure;
mod bitbucket_cloud;
mod bitbucket_data_center;
mod gitea;
mod github;
mod gitlab;

pub use azure::pipelines_job;

use clap::ValueEnum;
use clap::builder::PossibleValue;

use super::api::Forge;
use super::api_url::ApiUrl;

pub const ALL: &[Forge] = &[
    Forge(&github::GitHub),
    Forge(&gitlab::GitLab),
    Forge(&gitea::Gitea),
    Forge(&azure::AzureDevOps),
    Forge(&bitbucket_cloud::BitbucketCloud),
    Forge(&bitbucket_data_center::BitbucketDataCenter),
];

/// The forge whose Actions the others imitate, and whose limits hold for Markdown when no forge is known.
pub const GITHUB: Forge = Forge(&github::GitHub);

pub fn find(test: impl Fn(Forge) -> bool) -> Option<Forge> {
    ALL.iter().copied().find(|forge| test(*forge))
}

/// The forge that runs on this host, if it is one of the public services.
pub fn by_host(api: &ApiUrl) -> Option<Forge> {
    find(|forge| forge.is_public_host(&api.origin.host))
}

/// The forge that the host or the path points to.
pub fn by_url(api: &ApiUrl) -> Option<Forge> {
    by_host(api)
        .or_else(|| find(|forge| !forge.facts().api_path.is_empty() && api.path.ends_with(forge.facts().api_path)))
}

impl ValueEnum for Forge {
    fn value_variants<'a>() -> &'a [Self] {
        ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        let facts = self.facts();
        Some(PossibleValue::new(facts.id).aliases(facts.aliases).help(facts.help))
    }
}
