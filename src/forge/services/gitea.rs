//! Gitea and Forgejo.

use crate::forge::api::{Api, ForgeFacts};
use crate::forge::env::{Env, variable};
use crate::forge::messages::Identity;

/// The user that Gitea and Forgejo Actions comment as.
const ACTIONS_USER: &str = "-2";

pub struct Gitea;

impl Api for Gitea {
    fn facts(&self) -> &'static ForgeFacts {
        &ForgeFacts {
            name: "Gitea",
            id: "gitea",
            aliases: &["forgejo"],
            help: "Gitea and Forgejo",
            api_path: "/api/v1",
            api_form: "https://HOST/api/v1",
            default_server: None,
            // Gitea sets no limit of its own, but the proxy in front of it usually does.
            max_comment_bytes: 65_536,
            renders_html: true,
            public_hosts: &["codeberg.org", "gitea.com"],
            page_size: "limit=50",
            identity_path: "/user",
            token_variables: &["GITEA_TOKEN", "FORGEJO_TOKEN"],
            // Gitea 1.25 answers 500 for the comments of a pull request that does not exist.
            remedy: Some((500, "Check that --pull-request exists, or run the job again later")),
            number_sign: '#',
            head_pointer: "/head/sha",
            read_only_signs: &["required scope"],
            line_address: "/src/commit/{commit}/{path}#L{line}",
            pull_segments: &["pulls"],
            atlantis_token_variable: "ATLANTIS_GITEA_TOKEN",
            permission: "the `write:issue` and `read:user` scopes",
            read_only_note: Some("Pull requests from forks get a read-only token"),
            repository_variables: "GITHUB_REPOSITORY",
            repository_form: "OWNER/NAME",
            trigger: "run the job on the pull_request event",
        }
    }

    fn imitates_actions(&self, env: Env) -> bool {
        let is_our_api = |url: String| url.trim_end_matches('/').ends_with(self.facts().api_path);
        ["GITEA_ACTIONS", "FORGEJO_ACTIONS"].iter().any(|name| variable(env, name).is_some())
            || variable(env, "GITHUB_API_URL").is_some_and(is_our_api)
    }

    fn headers(&self, token: &str, _: &str) -> Vec<(&'static str, String)> {
        vec![("authorization", format!("token {token}"))]
    }

    /// A user's token is refused for a missing scope. The Actions token is refused without one being named.
    fn identity_if_forbidden(&self, message: &str) -> Identity {
        if message.contains("scope") { Identity::Unknown } else { Identity::User(ACTIONS_USER.into()) }
    }
}
