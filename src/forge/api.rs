//! The interface that each forge implements in `services/`.
//!
//! A forge only describes requests and reads answers. Sending, retrying and keeping the token safe are the same for all.

use serde_json::Value;
use ureq::http::Method;
use wildmatch::WildMatch;

use super::env::Env;
use super::marker::Marker;
use super::messages::{Comment, HttpResponse, Identity, Page, PullRequest, Request};
use super::rest;

/// All that differs between forges. The default requests are those that GitHub and Gitea share.
pub trait Api: Sync {
    fn facts(&self) -> &'static ForgeFacts;

    /// The job, if this runs in a CI system that only this forge has, such as GitLab CI.
    fn own_job(&self, _env: Env) -> Option<Job> {
        None
    }

    /// Whether the `GITHUB_*` variables were set by this forge's imitation of GitHub Actions.
    fn imitates_actions(&self, _env: Env) -> bool {
        false
    }

    /// Whether `host` belongs to a public service that runs this forge, such as `gitlab.com`.
    fn is_public_host(&self, host: &str) -> bool {
        self.facts().public_hosts.iter().any(|pattern| WildMatch::new(pattern).matches(host))
    }

    /// The site and the repository of `page`, which is a pull request's web address without its last two segments.
    /// `repository` is what the CI system calls it.
    fn locate<'a>(&self, page: &'a str, repository: &str) -> Option<(&'a str, String)> {
        Some((page.strip_suffix(repository)?, repository.into()))
    }

    /// The API of the server whose web pages are at `site`.
    fn api_of_site(&self, site: &str) -> String {
        format!("{site}{}", self.facts().api_path)
    }

    /// The web page of a repository, where its API's address tells that.
    fn page_of(&self, pull: &PullRequest) -> Option<String> {
        let site = pull.api.path.strip_suffix(self.facts().api_path)?;
        Some(format!("{}{site}/{}", pull.api.origin, pull.repository))
    }

    /// Whether a repository's name has the right number of parts. Their characters are checked for all forges.
    fn is_repository(&self, name: &str) -> bool {
        name.split('/').count() == 2
    }

    /// The variables that usually hold a token for the server at `host`, first choice first.
    fn token_variables(&self, _host: &str) -> &'static [&'static str] {
        self.facts().token_variables
    }

    /// The headers for every request. The variable is where the token came from, which can tell its kind.
    fn headers(&self, token: &str, _variable: &str) -> Vec<(&'static str, String)> {
        vec![rest::authorization(token)]
    }

    /// Asks for the first page of comments. Oldest first where the forge can, so that a new one does not shift the pages.
    fn list(&self, pull: &PullRequest) -> Request {
        rest::issue_page(pull, self.facts().page_size, 1)
    }

    /// Reads the page with this `number`, from 1. Like each `read_` method, it gives `None` for another API's answer.
    fn read_page(&self, pull: &PullRequest, number: u32, answer: &HttpResponse) -> Option<Page> {
        rest::read_page(answer, rest::issue_page(pull, self.facts().page_size, number + 1))
    }

    fn create(&self, pull: &PullRequest, text: &str) -> Request {
        rest::write(Method::POST, rest::issue_comments(pull), text)
    }

    fn read_created(&self, _pull: &PullRequest, answer: &HttpResponse) -> Option<Comment> {
        rest::read_comment(answer)
    }

    fn update(&self, pull: &PullRequest, comment: &Comment, text: &str) -> Request {
        rest::write(Method::PATCH, format!("/repos/{}/issues/comments/{}", pull.repository, comment.number), text)
    }

    /// Asks for the pull request itself.
    fn describe(&self, pull: &PullRequest) -> Request {
        Request::get(format!("/repos/{}/pulls/{}", pull.repository, pull.number))
    }

    /// Reads the answer from [`ForgeFacts::identity_path`], or to [`Api::identify_app`].
    fn read_identity(&self, answer: &HttpResponse) -> Option<Identity> {
        rest::read_identity(answer)
    }

    /// Whom the token belongs to, if that question was answered with 403 and this message.
    fn identity_if_forbidden(&self, _message: &str) -> Identity {
        Identity::Unknown
    }

    /// Asks which app the token belongs to, once it is known to be an app's.
    fn identify_app(&self, _pull: &PullRequest) -> Option<Request> {
        None
    }

    /// The explanation in a refusal. Anything else, such as a proxy's HTML page, has none.
    fn read_error(&self, answer: &HttpResponse) -> String {
        let error = rest::json(answer).unwrap_or_default();
        let text =
            |field: &Value| field.as_str().map(str::to_owned).or_else(|| field.is_object().then(|| field.to_string()));
        let fields = [&error["message"], &error["errors"][0]["message"], &error["error"], &error["error_description"]];
        fields.into_iter().filter_map(text).collect::<Vec<_>>().join(": ")
    }
}

/// A forge's names and limits, and its words in error messages.
pub struct ForgeFacts {
    pub name: &'static str,
    /// Its value for `--forge` and for Woodpecker's `CI_FORGE_TYPE`.
    pub id: &'static str,
    pub aliases: &'static [&'static str],
    /// Its line in `--help`.
    pub help: &'static str,
    /// Where a self-hosted server keeps its API.
    pub api_path: &'static str,
    /// The same, as a message shows it.
    pub api_form: &'static str,
    /// The server to use when none is named.
    pub default_server: Option<DefaultServer>,
    /// The hosts of public services that run it. A `*` stands for any text.
    pub public_hosts: &'static [&'static str],
    /// The parameter for the length of a page of comments.
    pub page_size: &'static str,
    /// Where to ask whom the token belongs to.
    pub identity_path: &'static str,
    pub token_variables: &'static [&'static str],
    /// A status that means something unusual on this forge, and its remedy.
    pub remedy: Option<(u16, &'static str)>,
    /// The longest comment. Forges count characters, so counting bytes is safe.
    pub max_comment_bytes: usize,
    /// Whether `<details>` folds in a comment.
    pub renders_html: bool,
    /// The `#` of `acme/infra#7`.
    pub number_sign: char,
    /// The JSON pointer to its latest commit, in the answer to [`Api::describe`].
    pub head_pointer: &'static str,
    /// A 403 with any of these in its message says that the token may only read.
    pub read_only_signs: &'static [&'static str],
    /// What follows a repository's web page in the address of a line.
    pub line_address: &'static str,
    /// The `pull` of `https://HOST/acme/infra/pull/7`, by which Atlantis shows the forge.
    pub pull_segments: &'static [&'static str],
    pub atlantis_token_variable: &'static str,
    /// Follows "The token needs".
    pub permission: &'static str,
    /// A sentence on when a read-only token is normal.
    pub read_only_note: Option<&'static str>,
    /// Follows "pass --repository, or set".
    pub repository_variables: &'static str,
    /// Follows "pass --repository as".
    pub repository_form: &'static str,
    /// Follows "pass --pull-request with its number, or".
    pub trigger: &'static str,
}

pub struct DefaultServer {
    pub host: &'static str,
    pub api_url: &'static str,
    /// The variable that points the forge's own command, such as `gh`, to another host.
    pub host_variable: &'static str,
}

/// A family of servers with one comment API.
#[derive(Clone, Copy, derive_more::Debug, derive_more::Deref, derive_more::Display)]
#[debug("{self}")]
#[deref(forward)]
#[display("{}", _0.facts().name)]
pub struct Forge(pub(super) &'static dyn Api);

impl Forge {
    /// How many bytes of Markdown fit in a comment beside the marker.
    pub fn max_body_bytes(self) -> usize {
        self.facts().max_comment_bytes - Marker::new("").comment("").len()
    }
}

impl PartialEq for Forge {
    fn eq(&self, other: &Self) -> bool {
        self.facts().id == other.facts().id
    }
}

/// What a CI system's variables say about the pull request that it builds. Nothing in it is checked yet.
#[derive(Default)]
pub struct Job {
    pub api_url: Option<String>,
    pub repository: Option<String>,
    pub number: Option<u64>,
    /// The repository's web page, where only the CI system knows it.
    pub repository_url: Option<String>,
    /// Revisions that may be the base of the pull request, the best first.
    pub bases: Vec<String>,
    /// The pull request's commit, which is not the merge that may have been checked out.
    pub commit: Option<String>,
    pub is_fork: bool,
    pub is_merge_queue: bool,
    /// The login of the app whose token the CI system gives to each job.
    pub app: Option<&'static str>,
    /// Flags that name another server set it aside, and do not make that server a foreign one.
    pub yields_to_flags: bool,
    /// A variable that holds a token for this forge under this CI system only.
    pub token_variable: Option<&'static str>,
}
