//! The address rule, with a stub resolver that knows only this test's own server.
#![cfg(feature = "http")]

mod live;

use std::io::{self, BufRead, BufReader, Write};
use std::net::{IpAddr, Ipv4Addr, TcpListener};
use std::sync::{Arc, Mutex};

use linkweave_crawl_core::Lookup;
use linkweave_crawl_core::pages::Outcome;

#[derive(Debug)]
struct Stub;

impl Lookup for Stub {
    fn addresses(&self, name: &str) -> io::Result<Vec<IpAddr>> {
        if name == "gone.test" {
            Err(io::ErrorKind::NotFound.into())
        } else {
            Ok(vec![Ipv4Addr::LOCALHOST.into()])
        }
    }
}

/// Serves a few pages under any name. Gives its port, and the hosts that it was asked as.
fn serve() -> (u16, Arc<Mutex<Vec<String>>>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (port, hosts) = (listener.local_addr().unwrap().port(), Arc::new(Mutex::new(Vec::new())));
    let seen = hosts.clone();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let head: Vec<_> = BufReader::new(&stream)
                .lines()
                .map_while(Result::ok)
                .take_while(|line| !line.is_empty())
                .collect();
            seen.lock().unwrap().extend(
                head.iter()
                    .filter_map(|line| Some(line.strip_prefix("Host: ")?.split(':').next()?.to_owned())),
            );
            let link = |host| format!("<a href='http://{host}:{port}/leaf'></a>");
            let (status, body) = match head[0].split(' ').nth(1).unwrap() {
                "/" => (
                    "200 OK".to_owned(),
                    ["inner.test", "localhost", "127.0.0.1", "gone.test"].map(link).concat() + "<a href=/away></a>",
                ),
                "/away" => (
                    format!("302 Found\r\nLocation: http://other.test:{port}/leaf"),
                    String::new(),
                ),
                "/leaf" => (
                    "200 OK".to_owned(),
                    "<title>Leaf</title><a href=/beyond></a>".to_owned(),
                ),
                _ => ("404 Not Found".to_owned(), String::new()),
            };
            write!(
                stream,
                "HTTP/1.1 {status}\r\nContent-Type: text/html\r\nConnection: close\r\n\r\n{body}"
            )
            .unwrap();
        }
    });
    (port, hosts)
}

#[test]
fn only_start_hosts_and_allowed_ones_may_be_private() {
    for (robots, allowed) in [(true, None), (false, None), (true, Some("inner.test"))] {
        let (port, hosts) = serve();
        let options = live::options()
            .depth(1)
            .robots(robots)
            .allow_hosts(allowed)
            .lookup(Arc::new(Stub));
        let captures = live::crawl(&format!("http://start.test:{port}/"), options);

        assert!(
            hosts
                .lock()
                .unwrap()
                .iter()
                .all(|host| host == "start.test" || Some(host.as_str()) == allowed)
        );
        let outcome = |host| {
            captures
                .iter()
                .find(|capture| capture.url.host_str() == Some(host))
                .unwrap()
                .outcome()
        };
        assert_eq!(
            ["localhost", "127.0.0.1", "other.test"].map(outcome),
            [Outcome::PrivateAddress; 3]
        );
        assert_eq!(
            outcome("inner.test"),
            if allowed.is_some() {
                Outcome::Page
            } else {
                Outcome::PrivateAddress
            }
        );
        assert_eq!(outcome("gone.test"), Outcome::Unreachable);
    }
}
