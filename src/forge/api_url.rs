//! The base URL of a forge's API, and what counts as the same origin.

use std::{fmt, net::IpAddr};
use ureq::http::Uri;

/// An `http` or `https` URL with no credentials, query or trailing slash.
#[derive(Clone, Debug, PartialEq, Eq, derive_more::Display)]
#[display("{origin}{path}")]
pub struct ApiUrl {
    pub origin: WebOrigin,
    pub path: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WebOrigin {
    pub https: bool,
    pub host: String,
    pub port: u16,
}

impl ApiUrl {
    pub fn parse(text: &str) -> Option<Self> {
        let uri: Uri = if text.contains(['?', '#']) { return None } else { text.parse().ok()? };
        Some(Self { origin: WebOrigin::of(&uri)?, path: uri.path().trim_end_matches('/').to_owned() })
    }

    /// The URL of `path` under the API. `/../graphql` takes the place of the API's last segment, if it has one.
    pub fn join(&self, path: &str) -> String {
        match path.strip_prefix("/../") {
            Some(sibling) => {
                let parent = self.path.rsplit_once('/').map_or("", |(parent, _)| parent);
                format!("{}{parent}/{sibling}", self.origin)
            }
            None => format!("{self}{path}"),
        }
    }
}

impl WebOrigin {
    fn of(uri: &Uri) -> Option<Self> {
        let https = match uri.scheme_str()? {
            "https" => true,
            "http" => false,
            _ => return None,
        };
        let (authority, host) = (uri.authority()?.as_str(), uri.host().filter(|host| !host.is_empty())?);
        if authority.contains('@') {
            return None;
        }
        let port = if authority == host { default_port(https) } else { uri.port_u16()? };
        Some(Self { https, host: host.to_ascii_lowercase(), port })
    }

    /// Where a `Location` header leads, if that is on this origin.
    pub fn resolve(&self, location: &str) -> Option<String> {
        let is_path = location.starts_with('/') && !location.starts_with("//");
        let url = if is_path { format!("{self}{location}") } else { location.to_owned() };
        (Self::of(&url.parse().ok()?)? == *self).then_some(url)
    }

    pub fn is_loopback(&self) -> bool {
        self.host == "localhost" || self.host.trim_matches(['[', ']']).parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
    }
}

fn default_port(https: bool) -> u16 {
    if https { 443 } else { 80 }
}

impl fmt::Display for WebOrigin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}://{}", if self.https { "https" } else { "http" }, self.host)?;
        if self.port != default_port(self.https) {
            write!(f, ":{}", self.port)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn origin(url: &str) -> WebOrigin {
        ApiUrl::parse(url).unwrap().origin
    }

    #[test]
    fn only_plain_web_urls_parse() {
        assert_eq!(ApiUrl::parse("https://Git.Test:443/api/v1/").unwrap().to_string(), "https://git.test/api/v1");
        for url in
            ["git.test", "ftp://git.test", "https://a:b@git.test", "https://git.test?a", "https://git.test:99999"]
        {
            assert_eq!(ApiUrl::parse(url), None, "{url}");
        }
    }

    #[test]
    fn a_path_beside_the_api_stays_on_its_server() {
        let graphql = |api| ApiUrl::parse(api).unwrap().join("/../graphql");
        assert_eq!(graphql("https://api.github.com"), "https://api.github.com/graphql");
        assert_eq!(graphql("https://git.test/api/v3"), "https://git.test/api/graphql");
    }

    #[test]
    fn a_location_must_keep_scheme_host_and_port() {
        let origin = origin("https://git.test/api/v1");
        assert_eq!(origin.resolve("/a?b=1").as_deref(), Some("https://git.test/a?b=1"));
        assert_eq!(origin.resolve("https://git.test:443/a").as_deref(), Some("https://git.test:443/a"));
        for location in ["http://git.test/", "https://git.test:8443/", "//b.test/", "https://git.test@b.test/", "a", ""]
        {
            assert_eq!(origin.resolve(location), None, "{location}");
        }
    }

    #[test]
    fn a_name_that_looks_like_loopback_is_not() {
        for url in ["http://localhost:3000", "http://127.0.0.1", "http://[::1]:3000"] {
            assert!(origin(url).is_loopback(), "{url}");
        }
        for url in ["http://localhost.test", "http://127.0.0.1.test"] {
            assert!(!origin(url).is_loopback(), "{url}");
        }
    }
}
