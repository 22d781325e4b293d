//! github.com and GitHub Enterprise.

use serde_json::json;
use ureq::http::Method;

use crate::forge::api::{Api, DefaultServer, ForgeFacts};
use crate::forge::messages::{HttpResponse, Identity, PullRequest, Request};
use crate::forge::rest;

pub struct GitHub;

impl Api for GitHub {
    fn facts(&self) -> &'static ForgeFacts {
        &ForgeFacts {
            name: "GitHub",
            id: "github",
            aliases: &[],
            help: "github.com and GitHub Enterprise",
            api_path: "/api/v3",
            api_form: "https://HOST/api/v3",
            default_server: Some(DefaultServer {
                host: "github.com",
                api_url: "https://api.github.com",
                host_variable: "GH_HOST",
            }),
            max_comment_bytes: 65_536,
            renders_html: true,
            public_hosts: &["api.github.com", "github.com", "*.ghe.com"],
            page_size: "per_page=100",
            identity_path: "/user",
            token_variables: &["GITHUB_TOKEN", "GH_TOKEN"],
            remedy: None,
            number_sign: '#',
            head_pointer: "/head/sha",
            read_only_signs: &["Resource not accessible by"],
            line_address: "/blob/{commit}/{path}#L{line}",
            pull_segments: &["pull"],
            atlantis_token_variable: "ATLANTIS_GH_TOKEN",
            permission: "the `pull-requests: write` permission",
            read_only_note: Some("Pull requests from forks and from Dependabot get a read-only token"),
            repository_variables: "GITHUB_REPOSITORY",
            repository_form: "OWNER/NAME",
            trigger: "run the job on the pull_request event",
        }
    }

    fn api_of_site(&self, site: &str) -> String {
        match site.strip_prefix("https://").filter(|host| is_hosted_site(host)) {
            Some(host) => format!("https://api.{host}"),
            None => format!("{site}{}", self.facts().api_path),
        }
    }

    fn page_of(&self, pull: &PullRequest) -> Option<String> {
        let site = match pull.api.origin.host.strip_prefix("api.").filter(|host| is_hosted_site(host)) {
            Some(host) => format!("https://{host}"),
            None => format!("{}{}", pull.api.origin, pull.api.path.strip_suffix(self.facts().api_path)?),
        };
        Some(format!("{site}/{}", pull.repository))
    }

    fn token_variables(&self, host: &str) -> &'static [&'static str] {
        if self.is_public_host(host) {
            self.facts().token_variables
        } else {
            &["GH_ENTERPRISE_TOKEN", "GITHUB_TOKEN", "GH_TOKEN"]
        }
    }

    fn headers(&self, token: &str, _: &str) -> Vec<(&'static str, String)> {
        vec![("authorization", format!("Bearer {token}"))]
    }

    fn read_identity(&self, answer: &HttpResponse) -> Option<Identity> {
        let viewer = rest::json(answer)?["data"]["viewer"]["databaseId"].as_u64();
        viewer.map(|id| Identity::User(id.to_string())).or_else(|| rest::read_identity(answer))
    }

    /// The Actions token and other apps' tokens belong to no user.
    fn identity_if_forbidden(&self, _: &str) -> Identity {
        Identity::SomeApp
    }

    /// Only GraphQL tells an app the id under which it comments.
    fn identify_app(&self, _: &PullRequest) -> Option<Request> {
        let query = json!({ "query": "query { viewer { databaseId } }" });
        Some(Request { method: Method::POST, path: "/../graphql".into(), body: Some(query) })
    }
}

/// A site that GitHub runs itself has its API on the subdomain `api`.
fn is_hosted_site(host: &str) -> bool {
    host == "github.com" || host.ends_with(".ghe.com")
}
