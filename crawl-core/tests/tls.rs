//! Secure connections, directly and through a proxy, to this test's own servers.
//!
//! The trusted certificates and the proxy come from the environment, so each crawl runs in a child process.
#![cfg(all(feature = "http", target_os = "linux"))]

mod live;

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Command;
use std::sync::Arc;

use rcgen::{BasicConstraints, Certificate, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use rustls::crypto::CryptoProvider;
use rustls::pki_types::PrivateKeyDer;
use rustls::{CipherSuite, ServerConfig, ServerConnection, StreamOwned};

const HOST: &str = "127.0.0.1";
const ANSWER: &str = "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n<p>Read <a href=/next>on</a>.</html>";

/// The only cipher suite of the provider that one child installs.
const CHILD_SUITE: CipherSuite = CipherSuite::TLS13_CHACHA20_POLY1305_SHA256;

type Authority = CertifiedIssuer<'static, KeyPair>;

fn parameters(name: &str) -> CertificateParams {
    let mut parameters = CertificateParams::new([name.to_owned()]).unwrap();
    parameters.distinguished_name.push(DnType::CommonName, name);
    parameters
}

fn authority_parameters(name: &str) -> CertificateParams {
    let mut parameters = parameters(name);
    parameters.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    parameters
}

fn key() -> KeyPair {
    KeyPair::generate().unwrap()
}

fn root(name: &str) -> Authority {
    Authority::self_signed(authority_parameters(name), key()).unwrap()
}

/// Starts a server that takes one connection. Returns its address.
fn listen(answer: impl FnOnce(TcpStream) + Send + 'static) -> String {
    let listener = TcpListener::bind((HOST, 0)).unwrap();
    let address = listener.local_addr().unwrap().to_string();
    std::thread::spawn(move || answer(listener.accept().unwrap().0));
    address
}

#[allow(deprecated, reason = "the crate itself uses ring")]
fn ring() -> CryptoProvider {
    rustls::crypto::ring::default_provider()
}

fn provider_with_only(suite: CipherSuite) -> CryptoProvider {
    let mut provider = ring();
    provider.cipher_suites.retain(|offered| offered.suite() == suite);
    provider
}

/// A server that answers one request over TLS, and then closes the connection without notice.
fn secure(chain: &[&Certificate], key: &KeyPair, answer: &'static str) -> impl FnOnce(TcpStream) + Send + use<> {
    secure_with(ring(), chain, key, answer)
}

fn secure_with(
    provider: CryptoProvider,
    chain: &[&Certificate],
    key: &KeyPair,
    answer: &'static str,
) -> impl FnOnce(TcpStream) + Send + use<> {
    let chain = chain.iter().map(|certificate| certificate.der().clone()).collect();
    let key = PrivateKeyDer::try_from(key.serialize_der()).unwrap();
    let builder = ServerConfig::builder_with_provider(Arc::new(provider));
    let builder = builder.with_safe_default_protocol_versions().unwrap();
    let config = builder.with_no_client_auth().with_single_cert(chain, key).unwrap();
    move |socket| {
        let mut stream = StreamOwned::new(ServerConnection::new(Arc::new(config)).unwrap(), socket);
        let head = live::read_head(&mut stream);
        if !head.is_empty() && !head.concat().contains("Proxy-") {
            let _ = stream.write_all(answer.as_bytes());
        }
    }
}

/// Fetches a URL in a child process that has no TLS provider of its own. Returns the outcome and the error.
fn fetch(url: &str, trusted: &Authority, proxy: Option<&str>) -> String {
    fetch_in("crawl_in_a_child", url, trusted, proxy)
}

fn fetch_in(child_test: &str, url: &str, trusted: &Authority, proxy: Option<&str>) -> String {
    let folder = tempfile::tempdir().unwrap();
    let certificates = folder.path().join("trusted.pem");
    let report = folder.path().join("report");
    std::fs::write(&certificates, trusted.pem()).unwrap();
    let mut child = Command::new(std::env::current_exe().unwrap());
    child.args(["--ignored", "--exact", child_test]).env_clear();
    child
        .env("CHILD_URL", url)
        .env("CHILD_REPORT", &report)
        .env("SSL_CERT_FILE", certificates);
    child.envs(proxy.map(|address| ("ALL_PROXY", format!("http://ann:secret@{address}"))));
    assert!(child.output().unwrap().status.success());
    std::fs::read_to_string(report).unwrap()
}

#[test]
#[ignore = "other tests run it"]
fn crawl_in_a_child() {
    crawl_and_report();
    assert!(CryptoProvider::get_default().is_none(), "a provider was installed");
}

#[test]
#[ignore = "another test runs it"]
fn crawl_in_a_child_with_its_own_provider() {
    if std::env::var_os("CHILD_URL").is_some() {
        provider_with_only(CHILD_SUITE).install_default().unwrap();
        crawl_and_report();
    }
}

fn crawl_and_report() {
    let (Ok(url), Ok(report)) = (std::env::var("CHILD_URL"), std::env::var("CHILD_REPORT")) else {
        return;
    };
    let capture = live::crawl(&url, live::options().proxy_from_environment(true)).remove(0);
    std::fs::write(
        report,
        format!("{}: {}", capture.outcome().name(), capture.error().unwrap_or("whole")),
    )
    .unwrap();
}

#[test]
fn each_bad_certificate_is_refused_for_its_own_reason() {
    let trusted = root("trusted.test");
    let unknown = root("unknown.test");
    let middle = Authority::signed_by(authority_parameters("middle.test"), key(), &trusted).unwrap();
    let key = key();
    let sound = parameters(HOST).signed_by(&key, &middle).unwrap();
    let misnamed = parameters("other.test").signed_by(&key, &middle).unwrap();
    let untrusted = parameters(HOST).signed_by(&key, &unknown).unwrap();
    let mut expired = parameters(HOST);
    expired.not_after = rcgen::date_time_ymd(2001, 1, 1);
    let expired = expired.signed_by(&key, &middle).unwrap();

    // The chain that the server sends, the outcome, and words of the report.
    let cases: [(&[&Certificate], &str, &str); 7] = [
        (&[&sound, middle.as_ref()], "page", "whole"),
        (&[&sound], "tls", "no intermediate certificate"),
        (
            &[&misnamed, middle.as_ref()],
            "tls",
            "cannot be trusted: its certificate is for another name",
        ),
        (
            &[&expired, middle.as_ref()],
            "tls",
            "cannot be trusted: its certificate has expired",
        ),
        (
            &[&untrusted, unknown.as_ref()],
            "tls",
            "cannot be trusted: its certificate is from an unknown authority",
        ),
        (&[&parameters(HOST).self_signed(&key).unwrap()], "tls", "self-signed"),
        (
            &[&authority_parameters(HOST).self_signed(&key).unwrap()],
            "tls",
            "self-signed",
        ),
    ];
    for (chain, outcome, words) in cases {
        let report = fetch(
            &format!("https://{}/", listen(secure(chain, &key, ANSWER))),
            &trusted,
            None,
        );
        assert!(
            report.starts_with(outcome) && report.contains(words),
            "{words}: {report}"
        );
    }
}

#[test]
fn the_programs_own_provider_is_used_if_it_has_one() {
    let trusted = root("trusted.test");
    let key = key();
    let certificate = parameters(HOST).signed_by(&key, &trusted).unwrap();
    let other_suite = CipherSuite::TLS13_AES_128_GCM_SHA256;
    for (child_test, server_suite, start) in [
        ("crawl_in_a_child", other_suite, "page: whole"),
        ("crawl_in_a_child_with_its_own_provider", CHILD_SUITE, "page: whole"),
        ("crawl_in_a_child_with_its_own_provider", other_suite, "tls: "),
    ] {
        let server = secure_with(provider_with_only(server_suite), &[&certificate], &key, ANSWER);
        let report = fetch_in(child_test, &format!("https://{}/", listen(server)), &trusted, None);
        assert!(report.starts_with(start), "{child_test}, {server_suite:?}: {report}");
    }
}

#[test]
fn an_old_server_is_not_called_untrusted() {
    // The first two replies are the TLS alerts `protocol_version` and `handshake_failure`.
    let cases: [(&[u8], &str); 3] = [
        (b"\x15\x03\x01\x00\x02\x02\x46", "old protocol"),
        (b"\x15\x03\x03\x00\x02\x02\x28", "old cipher"),
        (b"HTTP/1.1 400 Bad Request\r\n\r\n", "does not answer in TLS"),
    ];
    for (reply, words) in cases {
        let address = listen(move |mut socket| {
            let _ = socket.read(&mut [0; 4096]);
            let _ = socket.write_all(reply);
        });
        let report = fetch(&format!("https://{address}/"), &root("trusted.test"), None);
        assert!(
            report.starts_with("tls") && report.contains(words) && !report.contains("trust"),
            "{report}"
        );
    }
}

#[test]
fn a_close_without_notice_marks_only_a_page_that_lacks_its_end() {
    let trusted = root("trusted.test");
    let key = key();
    let certificate = parameters(HOST).signed_by(&key, &trusted).unwrap();
    for (answer, words) in [
        (ANSWER, "page: whole"),
        (
            "HTTP/1.1 200 OK\r\nContent-Length: 13\r\n\r\n<a href=/1>on",
            "page: whole",
        ),
        ("HTTP/1.1 200 OK\r\n\r\n<a href=/1>on", "may be cut short"),
        (
            "HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n<a href=/1>on</html>",
            "may be cut short",
        ),
    ] {
        let report = fetch(
            &format!("https://{}/", listen(secure(&[&certificate], &key, answer))),
            &trusted,
            None,
        );
        assert!(
            report.starts_with("page") && report.contains(words),
            "{answer}: {report}"
        );
    }
}

#[test]
fn a_proxy_gets_its_password_and_a_tunnel_is_verified() {
    const CREDENTIALS: &str = "Proxy-Authorization: Basic YW5uOnNlY3JldA==";
    let trusted = root("trusted.test");
    let key = key();
    let plain = listen(|mut socket| {
        let head = live::read_head(&socket);
        assert!(head[0] == "GET http://a.example/x HTTP/1.1" && head.iter().any(|line| line == CREDENTIALS));
        socket.write_all(ANSWER.replace(" 200", "  200").as_bytes()).unwrap();
    });
    assert_eq!(fetch("http://a.example/x", &trusted, Some(&plain)), "page: whole");

    for (name, words) in [("a.example", "page: whole"), ("b.example", "for another name")] {
        let site = secure(&[&parameters(name).signed_by(&key, &trusted).unwrap()], &key, ANSWER);
        let tunnel = listen(|mut socket| {
            let head = live::read_head(&socket);
            assert!(head[0] == "CONNECT a.example:443 HTTP/1.1" && head.iter().any(|line| line == CREDENTIALS));
            socket.write_all(b"HTTP/1.1 200 OK\r\n\r\n").unwrap();
            site(socket);
        });
        let report = fetch("https://a.example/", &trusted, Some(&tunnel));
        assert!(report.contains(words), "{report}");
    }
}
