//! Chooses a proxy by the rules of Go's HTTP client, which are Terraform's.

use std::net::IpAddr;

use ipnet::IpNet;

use super::api_url::WebOrigin;
use super::env::{Env, variable};

/// The address of the proxy for `origin`. Plain HTTP to loopback must stay on this machine, so that never has one.
pub fn for_origin(origin: &WebOrigin, env: Env) -> Option<String> {
    let either_case = |name: &str| variable(env, name).or_else(|| variable(env, &name.to_lowercase()));
    let exceptions = either_case("NO_PROXY").unwrap_or_default().to_lowercase();
    let is_direct = origin.is_loopback() || exceptions.split(',').any(|entry| covers(entry.trim(), origin));
    if is_direct { None } else { either_case(if origin.https { "HTTPS_PROXY" } else { "HTTP_PROXY" }) }
}

fn covers(entry: &str, origin: &WebOrigin) -> bool {
    let address = |host: &str| host.trim_matches(['[', ']']).parse::<IpAddr>().ok();
    let (host, port) = match entry.rsplit_once(':') {
        Some((host, port)) if address(entry).is_none() => (host, Some(port)),
        _ => (entry, None),
    };
    let is_host = match (address(&origin.host), entry.parse::<IpNet>()) {
        _ if entry == "*" => true,
        (Some(own), Ok(network)) => return network.contains(&own),
        (Some(own), _) => address(host) == Some(own),
        // With a dot in front, it covers only what is below the domain.
        (None, _) => match host.strip_prefix("*.").or(host.strip_prefix('.')) {
            Some(domain) => origin.host.ends_with(&format!(".{domain}")),
            None => !host.is_empty() && format!(".{}", origin.host).ends_with(&format!(".{host}")),
        },
    };
    is_host && port.is_none_or(|port| port == origin.port.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::forge::api_url::ApiUrl;

    fn proxy(url: &str, variables: &[(&str, &str)]) -> Option<String> {
        let env = |name: &str| variables.iter().find(|(own, _)| *own == name).map(|(_, value)| value.to_string());
        for_origin(&ApiUrl::parse(url).unwrap().origin, &env)
    }

    #[test]
    fn each_scheme_has_its_own_variable() {
        assert_eq!(proxy("https://git.test", &[("HTTP_PROXY", "a"), ("ALL_PROXY", "b")]), None);
        assert_eq!(proxy("http://git.test", &[("http_proxy", "a"), ("HTTPS_PROXY", "b")]).unwrap(), "a");
        assert_eq!(proxy("https://git.test", &[("https_proxy", "a"), ("HTTPS_PROXY", "b")]).unwrap(), "b");
        assert_eq!(proxy("http://127.0.0.1:3000", &[("HTTP_PROXY", "a")]), None);
    }

    #[test]
    fn no_proxy_covers_what_it_does_for_terraform() {
        for (host, entries, is_direct) in [
            ("git.corp.test", "other.test, Corp.Test ", true),
            ("corp.test", "corp.test", true),
            ("notcorp.test", "corp.test,", false),
            ("corp.test", ".corp.test", false),
            ("git.corp.test", "*.corp.test", true),
            ("corp.test", "corp.test:443", true),
            ("corp.test:8443", "corp.test:443", false),
            ("corp.test", "a, *", true),
            ("192.0.2.7", "192.0.2.0/24", true),
            ("192.0.2.7", "2.7,198.51.100.0/24", false),
            ("[2001:db8::1]", "2001:db8::1", true),
            ("[2001:db8::1]", "[2001:db8::1]:443", true),
        ] {
            let found = proxy(&format!("https://{host}"), &[("HTTPS_PROXY", "a"), ("no_proxy", entries)]);
            assert_eq!(found.is_none(), is_direct, "{host} {entries}");
        }
    }
}
