//! Proxies and HTTPS. The endpoint's host is 0.0.0.0: Linux takes that for this machine, and it is no loopback address.

use std::io::{Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use super::plan;
use super::privacy::hunt;
use super::server::{Reply, Server};
use crate::bench::{Bench, Run, home};
use crate::small::COUNTER;

const HOST: &str = "0.0.0.0";
const VARIABLES: [&str; 7] =
    ["http_proxy", "https_proxy", "all_proxy", "no_proxy", "curl_ca_bundle", "ssl_cert_file", "ssl_cert_dir"];

/// A proxy that speaks SOCKS5 and HTTP's CONNECT, and leads to one server alone.
struct Proxy {
    address: SocketAddr,
    tunnels: Arc<AtomicUsize>,
    is_stopped: Arc<AtomicBool>,
}

impl Proxy {
    fn to(server: &Server) -> Proxy {
        let (listener, target) = (TcpListener::bind("127.0.0.1:0").unwrap(), server.address);
        let this = Proxy {
            address: listener.local_addr().unwrap(),
            tunnels: Arc::default(),
            is_stopped: Arc::default(),
        };
        let (tunnels, stop) = (this.tunnels.clone(), this.is_stopped.clone());
        std::thread::spawn(move || {
            for mut client in listener.incoming().flatten().take_while(|_| !stop.load(Ordering::SeqCst)) {
                greet(&mut client, target.port());
                tunnels.fetch_add(1, Ordering::SeqCst);
                let server = TcpStream::connect(target).unwrap();
                std::thread::scope(|scope| {
                    for (mut from, mut to) in [(&client, &server), (&server, &client)] {
                        scope.spawn(move || {
                            std::io::copy(&mut from, &mut to).ok();
                            to.shutdown(Shutdown::Write).ok();
                        });
                    }
                });
            }
        });
        this
    }

    fn url(&self, scheme: &str) -> String {
        format!("{scheme}://{}", self.address)
    }

    /// Since the last call.
    fn was_used(&self) -> bool {
        self.tunnels.swap(0, Ordering::SeqCst) > 0
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.is_stopped.store(true, Ordering::SeqCst);
        TcpStream::connect(self.address).ok();
    }
}

fn greet(client: &mut TcpStream, port: u16) {
    let take = |mut client: &TcpStream, count: usize| {
        let mut bytes = vec![0; count];
        client.read_exact(&mut bytes).map(|()| bytes).unwrap()
    };
    let mut head = take(client, 3);
    if head == [5, 1, 0] {
        client.write_all(&[5, 0]).unwrap();
        assert_eq!(take(client, 10), [&[5, 1, 0, 1, 0, 0, 0, 0][..], &port.to_be_bytes()].concat());
        return client.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]).unwrap();
    }
    while !head.ends_with(b"\r\n\r\n") {
        head.extend(take(client, 1));
    }
    assert!(head.starts_with(format!("CONNECT {HOST}:{port} ").as_bytes()));
    client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").unwrap();
}

/// A hunt with no variable for the network but these, and whether a request of it reached the server.
fn ask(bench: &Bench, server: &Server, variables: &[(&str, &str)]) -> (Run, bool) {
    ask_by(bench.command(&[]), bench, server, variables)
}

/// `command` starts cairn.
fn ask_by(mut command: Command, bench: &Bench, server: &Server, variables: &[(&str, &str)]) -> (Run, bool) {
    std::fs::remove_dir_all(bench.path("out")).ok();
    let (url, before) = (server.url.replace("127.0.0.1", HOST), server.requests().len());
    let flags =
        ["--endpoint", &url, "--model", "m", "--wait-for-model", "--most-calls", "1", "-P", "LIMIT=20"];
    command.args(hunt("out", &flags));
    for name in VARIABLES {
        command.env_remove(name).env_remove(name.to_uppercase());
    }
    let run = command.envs(variables.iter().copied()).output().unwrap().into();
    (run, server.requests().len() > before)
}

/// A server with a certificate of its own, which is in `trusted/own.pem`.
fn secure(bench: &Bench, is_ca: rcgen::IsCa) -> Server {
    let [own, other] = [(); 2].map(|()| {
        let mut params = rcgen::CertificateParams::new([HOST.to_string()]).unwrap();
        params.is_ca = is_ca;
        let signing_key = rcgen::KeyPair::generate().unwrap();
        rcgen::CertifiedKey { cert: params.self_signed(&signing_key).unwrap(), signing_key }
    });
    std::fs::create_dir(bench.path("trusted")).unwrap();
    bench.write("trusted/own.pem", &own.cert.pem());
    bench.write("other.pem", &other.cert.pem());
    let key = rustls::pki_types::PrivateKeyDer::Pkcs8(own.signing_key.serialize_der().into());
    #[allow(deprecated)]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let config =
        rustls::ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions().unwrap();
    let config = config.with_no_client_auth().with_single_cert(vec![own.cert.der().clone()], key).unwrap();
    Server::listen("openai", Some(Arc::new(config)), |_, _| Reply::Says(plan()))
}

#[test]
fn a_request_takes_the_proxy_that_curl_would() {
    let bench = Bench::with_file("top.sv", COUNTER);
    let server = Server::scripted("openai", vec![Reply::Says(plan())]);
    let (right, wrong) = (Proxy::to(&server), Proxy::to(&server));
    let (socks, http, other) = (right.url("socks5"), right.url("http"), wrong.url("http"));
    let through = format!("through the proxy {} of", right.address);
    for (variables, is_proxied, words) in [
        (&[("ALL_PROXY", &*socks)][..], true, &*through),
        (&[("http_proxy", &http), ("ALL_PROXY", &other), ("https_proxy", &other)], true, &through),
        (&[("http_proxy", &http), ("no_proxy", "example.org, 0.0.0.0/8")], false, "in at most 1 call\n"),
        (&[("https_proxy", &other)], false, "with no proxy, since it takes http_proxy and not https_proxy"),
    ] {
        let (run, has_arrived) = ask(&bench, &server, variables);
        run.says(1, words);
        assert_eq!(
            (has_arrived, right.was_used(), wrong.was_used()),
            (true, is_proxied, false),
            "{variables:?}"
        );
    }

    let (run, has_arrived) =
        ask(&bench, &server, &[("ALL_PROXY", &right.url("gopher").replace("//", "//me:sesame@"))]);
    run.says(2, "ALL_PROXY is no proxy that cairn can use");
    assert!(!has_arrived && !run.stderr.contains("sesame"), "{}", run.stderr);
}

#[test]
fn https_trusts_the_authorities_that_curl_would() {
    let bench = Bench::with_file("top.sv", COUNTER);
    let (server, own) = (secure(&bench, rcgen::IsCa::NoCa), "trusted/own.pem");
    for (variables, is_trusted) in [
        (&[][..], false),
        (&[("SSL_CERT_FILE", own)], true),
        (&[("SSL_CERT_DIR", "trusted"), ("SSL_CERT_FILE", "other.pem")], true),
        (&[("CURL_CA_BUNDLE", own), ("SSL_CERT_FILE", "other.pem")], true),
        (&[("CURL_CA_BUNDLE", "other.pem"), ("SSL_CERT_FILE", own)], false),
    ] {
        let (run, has_arrived) = ask(&bench, &server, variables);
        run.says(1, if is_trusted { "model m: 1 candidate" } else { "invalid peer certificate" });
        assert_eq!(has_arrived, is_trusted, "{variables:?}");
    }
    ask(&bench, &server, &[("SSL_CERT_FILE", "gone.pem")])
        .0
        .says(2, "SSL_CERT_FILE names no file of certificates");

    let (right, wrong) = (Proxy::to(&server), Proxy::to(&server));
    for (name, scheme) in [("https_proxy", "http"), ("HTTPS_PROXY", "socks5")] {
        let (url, other) = (right.url(scheme), wrong.url("http"));
        let variables = [("SSL_CERT_FILE", own), (name, &url), ("http_proxy", &other), ("ALL_PROXY", &other)];
        assert!(ask(&bench, &server, &variables).1 && right.was_used() && !wrong.was_used(), "{name}");
    }
}

#[test]
#[ignore = "it needs `unshare`, and user namespaces"]
fn https_trusts_the_system_s_authorities() {
    let bench = Bench::with_file("top.sv", COUNTER);
    let server = secure(&bench, rcgen::IsCa::NoCa);
    std::fs::copy(bench.path("trusted/own.pem"), bench.path("trusted/ca-certificates.crt")).unwrap();
    // The folder stands for the system's in a mount namespace, which no other process sees.
    let with_store = |program: &str| {
        let mut command = Command::new("unshare");
        command.args([
            "-rm",
            "sh",
            "-c",
            "mount --bind trusted /etc/ssl/certs && exec \"$0\" \"$@\"",
            program,
        ]);
        command.current_dir(bench.path("")).env("CAIRN_HOME", home());
        command
    };
    for (variables, is_trusted) in [(&[][..], true), (&[("SSL_CERT_FILE", "other.pem")], false)] {
        let (run, has_arrived) = ask_by(with_store(env!("CARGO_BIN_EXE_cairn")), &bench, &server, variables);
        run.says(1, if is_trusted { "model m: 1 candidate" } else { "invalid peer certificate" });
        assert_eq!(has_arrived, is_trusted, "{variables:?}");
    }
}

#[test]
fn a_server_that_shows_an_authority_s_certificate_is_refused_with_the_cure() {
    let bench = Bench::with_file("top.sv", COUNTER);
    let server = secure(&bench, rcgen::IsCa::Ca(rcgen::BasicConstraints::Unconstrained));
    let (run, has_arrived) = ask(&bench, &server, &[("SSL_CERT_FILE", "trusted/own.pem")]);
    run.says(1, "marked as an authority's; make it with `-addext basicConstraints=CA:FALSE`");
    assert!(!has_arrived);
}
