//! A crawl changes nothing that belongs to the whole process.
//! This file has one test, so that it has a process to itself.
#![cfg(all(feature = "browser", target_os = "linux"))]

mod live;

use std::ffi::OsString;
use std::io::Write;
use std::net::TcpListener;
use std::path::PathBuf;
use std::{env, fs, thread};

use linkweave_crawl_core::Rendering;
use linkweave_crawl_core::pages::Outcome;
use rustls::crypto::CryptoProvider;

#[derive(Debug, PartialEq)]
struct ProcessState {
    /// The signals that are caught or ignored, and the mask for new files.
    status: Vec<String>,
    limits: String,
    environment: Vec<(OsString, OsString)>,
    working_folder: PathBuf,
    has_tls_provider: bool,
}

impl ProcessState {
    fn now() -> Self {
        let status = fs::read_to_string("/proc/self/status").unwrap();
        let is_shared = |line: &&str| ["SigCgt", "SigIgn", "Umask"].iter().any(|name| line.starts_with(name));
        Self {
            status: status.lines().filter(is_shared).map(String::from).collect(),
            limits: fs::read_to_string("/proc/self/limits").unwrap_or_default(),
            environment: env::vars_os().collect(),
            working_folder: env::current_dir().unwrap(),
            has_tls_provider: CryptoProvider::get_default().is_some(),
        }
    }
}

fn serve_one_page() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/", listener.local_addr().unwrap());
    thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        live::read_head(&stream);
        write!(stream, "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n<p>Text").unwrap();
    });
    url
}

#[test]
fn a_crawl_that_starts_a_browser_leaves_the_process_as_it_was() {
    let url = serve_one_page();
    let before = ProcessState::now();

    // Any program will do, since what matters is that a child is started and waited for.
    let options = live::options().browser(Rendering::Always).chromium("true");
    assert_eq!(live::crawl(&url, options)[0].outcome(), Outcome::NotRendered);

    assert_eq!(ProcessState::now(), before);
}
