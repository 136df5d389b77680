//! The one server that a plugin may post to.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant, SystemTime};

use cairn_sat::Interrupt;
use ureq::http::{HeaderMap, Uri};
use ureq::tls::{RootCerts, TlsConfig};

use super::proxy::{self, Route};
use super::{Posted, Secret, roots};

pub const LONGEST_DELAY: Duration = Duration::from_secs(120);
const LONGEST_BODY: u64 = 8 << 20;
/// How often a call that waits is asked whether it should stop.
const POLL: Duration = Duration::from_millis(20);

/// rustls's words for why it refuses a certificate, each with what to do about it.
const REFUSALS: [(&str, &str); 2] = [
    (
        "CaUsedAsEndEntity",
        "the server's own certificate is marked as an authority's; make it with `-addext basicConstraints=CA:FALSE`",
    ),
    ("UnknownIssuer", "no trusted authority signed it; name the authority's PEM file in SSL_CERT_FILE"),
];

/// A URL that is fit to post to.
#[derive(Clone, PartialEq)]
pub struct Address(Uri);

/// Why an endpoint cannot be used. No message quotes the URL, which may hold a secret.
#[derive(Debug, thiserror::Error)]
pub enum BadEndpoint {
    #[error("the endpoint is no URL that starts with http:// or https://")]
    Malformed,
    #[error("the endpoint has a user or a password in it; name the key's variable instead")]
    Credentials,
    #[error("the file of certificates has none in the PEM format")]
    NoCertificate,
    #[error("{0} names no file of certificates in the PEM format that can be read")]
    Authorities(&'static str),
    #[error(
        "{0} is no proxy that cairn can use; give [http|https|socks4|socks4a|socks5|socks5h://]HOST[:PORT]"
    )]
    Proxy(&'static str),
}

impl Address {
    /// Appends `path` to the URL `base`, unless it ends so already. A `base` with no path gets `/v1` first.
    pub fn new(base: &str, path: &str) -> Result<Address, BadEndpoint> {
        let uri: Uri = base.trim().parse().map_err(|_| BadEndpoint::Malformed)?;
        let (Some(scheme @ ("http" | "https")), Some(authority)) = (uri.scheme_str(), uri.authority()) else {
            return Err(BadEndpoint::Malformed);
        };
        if authority.as_str().contains('@') {
            return Err(BadEndpoint::Credentials);
        }
        let own = Some(uri.path().trim_end_matches('/')).filter(|own| !own.is_empty()).unwrap_or("/v1");
        let (own, query) = (own.strip_suffix(path).unwrap_or(own), uri.query().map(|it| format!("?{it}")));
        let whole = format!("{scheme}://{authority}{own}{path}{}", query.unwrap_or_default());
        whole.parse().map(Address).map_err(|_| BadEndpoint::Malformed)
    }

    /// Whether this is Azure's API, at Azure or behind a gateway.
    pub fn is_azure(&self) -> bool {
        let host = self.0.host().unwrap_or_default().to_ascii_lowercase();
        let service = [".azure.com", ".azure.us", ".azure.cn"].iter().find_map(|it| host.strip_suffix(it));
        service.is_some_and(|it| {
            [".openai", ".cognitiveservices", ".services.ai"].iter().any(|end| it.ends_with(end))
        }) || self.0.path().contains("/openai/deployments/")
    }

    /// The scheme, host and port.
    pub fn origin(&self) -> String {
        let authority = self.0.authority().map_or("", |it| it.as_str());
        format!("{}://{authority}", self.0.scheme_str().unwrap_or_default())
    }
}

pub struct Endpoint {
    agent: ureq::Agent,
    address: Address,
    headers: Vec<(&'static str, String)>,
    /// The key, and what may be one in the URL's query.
    secrets: Vec<Secret>,
    /// Segments of the URL's path that may be a key, and may as well be an LLM's name.
    segments: Vec<Secret>,
    route: Option<String>,
    calls_left: AtomicU32,
}

impl Endpoint {
    /// An endpoint at `address`. If `certificates` are given, they are trusted in place of the machine's authorities.
    pub fn new(
        address: Address,
        timeout: Duration,
        most_calls: u32,
        certificates: Option<&[u8]>,
    ) -> Result<Endpoint, BadEndpoint> {
        // rustls would have aws-lc for its post-quantum key exchange, but that is far heavier to build.
        #[allow(deprecated)]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let variable = |name: &str| std::env::var_os(name).map(|value| value.to_string_lossy().into());
        let Route { proxy, remark: route } = proxy::route(&address.0, variable)?;
        let is_secure = |uri: &Uri| uri.scheme_str() == Some("https");
        let needs_tls = is_secure(&address.0) || proxy.as_ref().is_some_and(|it| is_secure(it.uri()));
        let roots = match certificates {
            Some(pem) => roots::of_file(pem)?,
            None if needs_tls => roots::of_machine()?,
            None => RootCerts::WebPki,
        };
        let tls = TlsConfig::builder().unversioned_rustls_crypto_provider(provider).root_certs(roots);
        let config = ureq::Agent::config_builder()
            .tls_config(tls.build())
            .proxy(proxy)
            .max_redirects(0)
            .max_idle_connections(0)
            .http_status_as_error(false)
            .timeout_global(Some(timeout))
            .user_agent(concat!("cairn/", env!("CARGO_PKG_VERSION")));
        let (agent, calls_left) = (config.build().new_agent(), most_calls.into());
        let secrets = Secret::in_query(address.0.query().unwrap_or_default()).collect();
        let segments = Secret::in_path(address.0.path()).collect();
        Ok(Endpoint { agent, address, headers: Vec::new(), secrets, segments, route, calls_left })
    }

    /// A note on which proxy the requests go through, or on why one that is set does not apply.
    pub fn route(&self) -> Option<&str> {
        self.route.as_deref()
    }

    pub fn add_header(&mut self, name: &'static str, value: &str) {
        self.headers.push((name, value.into()));
    }

    /// Sends the key with each request, in `header` and after `prefix`.
    pub fn set_key(&mut self, header: &'static str, prefix: &str, key: Secret) {
        self.add_header(header, &format!("{prefix}{}", key.expose()));
        self.secrets.push(key);
    }

    /// Posts a request. The call runs on a thread of its own, so that the end of a hunt need not wait for it.
    pub(super) fn post(self: &Arc<Self>, body: String, delay_ms: u32, interrupt: &Interrupt) -> Posted {
        let due = Instant::now() + Duration::from_millis(delay_ms.into()).min(LONGEST_DELAY);
        while Instant::now() < due && !interrupt() {
            std::thread::sleep(POLL);
        }
        let take_call = |left: u32| left.checked_sub(1);
        if interrupt() {
            return Posted::Abandoned;
        } else if body.len() as u64 > LONGEST_BODY {
            return Posted::Denied { reason: format!("the request is over {} MiB", LONGEST_BODY >> 20) };
        } else if self.calls_left.fetch_update(Ordering::SeqCst, Ordering::SeqCst, take_call).is_err() {
            return Posted::Denied { reason: "the cap on calls is reached".into() };
        }
        let ((sender, receiver), this) = (mpsc::channel(), self.clone());
        std::thread::spawn(move || {
            sender.send(this.send(&body).unwrap_or_else(|cause| this.failure(&cause)))
        });
        loop {
            match receiver.recv_timeout(POLL) {
                Ok(posted) => return posted,
                Err(RecvTimeoutError::Timeout) if !interrupt() => {}
                Err(_) => return Posted::Abandoned,
            }
        }
    }

    fn send(&self, body: &str) -> Result<Posted, ureq::Error> {
        let request = self.agent.post(self.address.0.clone()).content_type("application/json");
        let request =
            self.headers.iter().fold(request, |request, (name, value)| request.header(*name, value));
        let mut response = request.send(body)?;
        let bytes = response.body_mut().with_config().limit(LONGEST_BODY).read_to_vec()?;
        let text = String::from_utf8_lossy(&bytes);
        let body = match response.status().is_success() {
            true => {
                // The ledger has the request anyway.
                let segments = self.segments.iter().filter(|segment| segment.redact(body) == body);
                let all = self.secrets.iter().chain(segments);
                all.fold(text.into(), |text: String, secret| secret.redact_reply(&text, body))
            }
            false => self.redact(&text),
        };
        let status = response.status().as_u16();
        Ok(Posted::Response { status, retry_after_ms: retry_after_ms(response.headers()), body })
    }

    fn failure(&self, cause: &ureq::Error) -> Posted {
        let reason = self.redact(&cause.to_string());
        let refusal = REFUSALS.iter().find(|(words, _)| reason.contains(words));
        let reason = refusal.map_or(reason, |(_, advice)| format!("invalid peer certificate: {advice}"));
        match cause {
            ureq::Error::Timeout(_) => Posted::Timeout,
            ureq::Error::BodyExceedsLimit(_) => Posted::Denied { reason },
            _ => Posted::Connection { reason },
        }
    }

    fn redact(&self, text: &str) -> String {
        let all = self.secrets.iter().chain(&self.segments);
        all.fold(text.into(), |text: String, secret| secret.redact(&text))
    }
}

/// The delay before a retry: from the standard header, as seconds or a date, or from the APIs' own in milliseconds.
fn retry_after_ms(headers: &HeaderMap) -> Option<u32> {
    let header = |name| Some(headers.get(name)?.to_str().ok()?.trim());
    let number = |name| header(name)?.parse::<f64>().ok();
    let until_date = || {
        let date = jiff::fmt::rfc2822::parse(header("retry-after")?).ok()?.timestamp();
        Some(date.as_millisecond() as f64 - SystemTime::UNIX_EPOCH.elapsed().ok()?.as_millis() as f64)
    };
    let millis = number("retry-after-ms").or(number("retry-after").map(|seconds| seconds * 1000.0));
    millis.or_else(until_date).map(|millis| millis as u32)
}
