//! Which proxy a request goes through. The variables mean what they do to curl.

use std::net::IpAddr;

use ipnet::IpNet;
use ureq::http::Uri;
use ureq::{Proxy, ProxyProtocol};

use super::BadEndpoint;

/// The default port of every kind of proxy but an HTTPS one, whose port is 443.
const USUAL_PORT: u16 = 1080;

pub struct Route {
    pub proxy: Option<Proxy>,
    /// A note for the user about the route. It has no password.
    pub remark: Option<String>,
}

/// Chooses the proxy for `target`. `variable` gives the value of an environment variable.
pub fn route(target: &Uri, variable: impl Fn(&str) -> Option<String>) -> Result<Route, BadEndpoint> {
    let first = |names: &[&'static str]| {
        names.iter().find_map(|&name| Some((name, variable(name).filter(|value| !value.is_empty())?)))
    };
    let host = target.host().unwrap_or_default().trim_matches(['[', ']']).to_ascii_lowercase();
    let is_secure = target.scheme_str() == Some("https");
    let own: &[_] = if is_secure { &["https_proxy", "HTTPS_PROXY"] } else { &["http_proxy"] };
    if first(&["no_proxy", "NO_PROXY"]).is_some_and(|(_, list)| is_exempt(&host, &list)) {
        return Ok(Route { proxy: None, remark: None });
    }
    let chosen = first(own).or_else(|| first(&["all_proxy", "ALL_PROXY"]));
    // What is meant for this machine must not leave it through a proxy.
    if is_local(&host) {
        let remark = chosen.map(|(name, _)| format!("on this machine and not through the proxy of {name}"));
        return Ok(Route { proxy: None, remark });
    }
    let Some((name, value)) = chosen else {
        let unused = first(&["https_proxy", "HTTPS_PROXY", "http_proxy", "HTTP_PROXY"]);
        let remark =
            unused.map(|(name, _)| format!("with no proxy, since it takes {} and not {name}", own[0]));
        return Ok(Route { proxy: None, remark });
    };
    let proxy = parse(value.trim()).ok_or(BadEndpoint::Proxy(name))?;
    let remark = format!("through the proxy {}:{} of {name}", proxy.host(), proxy.port());
    Ok(Route { proxy: Some(proxy), remark: Some(remark) })
}

fn is_local(host: &str) -> bool {
    host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
}

/// Whether a `no_proxy` list covers a host. An entry is a domain with the names under it, an address or a network.
fn is_exempt(host: &str, list: &str) -> bool {
    let covers = |entry: &str| match host.parse::<IpAddr>() {
        Ok(ip) => entry.parse() == Ok(ip) || entry.parse().is_ok_and(|network: IpNet| network.contains(&ip)),
        Err(_) => {
            let before = host.trim_end_matches('.').strip_suffix(entry.trim_matches('.'));
            before.is_some_and(|before| before.is_empty() || before.ends_with('.'))
        }
    };
    list == "*" || list.to_ascii_lowercase().split([',', ' ', '\t']).any(covers)
}

/// Parses a proxy's URL as curl does. ureq has other defaults for a missing port and for the scheme `socks`.
fn parse(url: &str) -> Option<Proxy> {
    let url = url.strip_prefix("socks://").map_or(url.into(), |rest| format!("socks4://{rest}"));
    let url = if url.contains("://") { url } else { format!("http://{url}") };
    let proxy = Proxy::new(&url).ok().filter(|proxy| !proxy.host().is_empty())?;
    let (scheme, authority) = (proxy.uri().scheme_str()?, proxy.uri().authority()?.as_str());
    match proxy.uri().port_u16() {
        Some(_) => Some(proxy),
        // It has a port that is no number.
        None if !authority.ends_with(proxy.host()) => None,
        None if proxy.protocol() == ProxyProtocol::Https => Some(proxy),
        None => Proxy::new(&format!("{scheme}://{authority}:{USUAL_PORT}")).ok(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Describes the route to `url` in an `environment` of the form `NAME=VALUE;...`.
    fn chosen(url: &str, environment: &str) -> String {
        let variable = |name: &str| {
            environment.split(';').find_map(|it| Some(it.strip_prefix(name)?.strip_prefix('=')?.to_string()))
        };
        match route(&url.parse().unwrap(), variable) {
            Ok(Route { proxy: Some(it), .. }) => format!("{} {}:{}", it.protocol(), it.host(), it.port()),
            Ok(Route { remark, .. }) => remark.unwrap_or("direct".into()),
            Err(error) => error.to_string(),
        }
    }

    #[test]
    fn the_scheme_s_own_variable_comes_first_and_lower_case_before_upper() {
        let (http, https) = ("http://model.example", "https://model.example");
        for (url, environment, expected) in [
            (https, "ALL_PROXY=a:1;HTTPS_PROXY=b:2;https_proxy=c:3;http_proxy=d:4", "HTTP c:3"),
            (https, "all_proxy=a:1;HTTPS_PROXY=b:2;https_proxy=", "HTTP b:2"),
            (http, "ALL_PROXY=a:1;https_proxy=c:3;http_proxy=d:4", "HTTP d:4"),
            (http, "ALL_PROXY=a:1;all_proxy=socks5h://me:pw@b;HTTP_PROXY=d:4", "SOCKS5h b:1080"),
            (https, "https_proxy=a", "HTTP a:1080"),
            (https, "https_proxy=https://a/", "HTTPS a:443"),
            (https, "ALL_PROXY=socks://[::1]", "SOCKS4 [::1]:1080"),
            (https, "http_proxy=d:4", "with no proxy, since it takes https_proxy and not http_proxy"),
            (http, "HTTP_PROXY=d:4", "with no proxy, since it takes http_proxy and not HTTP_PROXY"),
            (https, "", "direct"),
            (
                "http://LocalHost:8080",
                "ALL_PROXY=a:1",
                "on this machine and not through the proxy of ALL_PROXY",
            ),
            ("https://[::1]", "https_proxy=a:1", "on this machine and not through the proxy of https_proxy"),
            ("http://localhost", "ALL_PROXY=a:1;no_proxy=localhost", "direct"),
            ("http://localhost", "https_proxy=a:1", "direct"),
        ] {
            assert_eq!(chosen(url, environment), expected, "{url} with {environment}");
        }
        for wrong in ["ftp://a", "http://a:port", "http://a:99999", "http://", "two words"] {
            let said = chosen(https, &format!("https_proxy={wrong};ALL_PROXY=b:2"));
            assert!(said.starts_with("https_proxy is no proxy"), "{wrong}: {said}");
        }
    }

    #[test]
    fn no_proxy_has_domains_addresses_and_networks() {
        for (host, list, is_direct) in [
            ("api.model.example", "other.example, Model.Example", true),
            ("model.example", ".model.example", true),
            ("model.example.", "model.example", true),
            ("model.example", "*", true),
            ("192.0.2.7", "192.0.2.0/24", true),
            ("192.0.2.7:8080", "a,192.0.2.7", true),
            ("[2001:db8::1]", "2001:db8::/32", true),
            ("mymodel.example", "model.example", false),
            ("model.example.net", "model.example.,model.*", false),
            ("model.example", "*.example,*,,", false),
            ("192.0.2.7", "2.7,192.0.3.0/24", false),
            ("model.example", "other.example;NO_PROXY=*", false),
        ] {
            let found = chosen(&format!("https://{host}"), &format!("https_proxy=a:1;no_proxy={list}"));
            assert_eq!(found, if is_direct { "direct" } else { "HTTP a:1" }, "{host} with {list}");
        }
    }
}
