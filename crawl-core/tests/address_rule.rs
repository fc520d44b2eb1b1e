//! The address rule, with a stub resolver that knows only this test's own server.
#![cfg(feature = "http")]

mod live;

use std::io::{self, Write};
use std::net::{IpAddr, Ipv4Addr, TcpListener};
use std::sync::{Arc, mpsc};

use linkweave_crawl_core::Resolver;
use linkweave_crawl_core::pages::Outcome;

#[derive(Debug)]
struct Stub;

impl Resolver for Stub {
    fn addresses(&self, name: &str) -> io::Result<Vec<IpAddr>> {
        if name == "gone.test" {
            Err(io::ErrorKind::NotFound.into())
        } else {
            Ok(vec![Ipv4Addr::LOCALHOST.into()])
        }
    }
}

/// Serves a few pages under any name. Returns its port, and the host that each request names.
fn serve() -> (u16, mpsc::Receiver<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    let (sender, hosts) = mpsc::channel();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let head = live::read_head(&stream);
            let host_and_port = head.iter().find_map(|line| line.strip_prefix("Host: ")).unwrap();
            sender
                .send(host_and_port.split(':').next().unwrap().to_owned())
                .unwrap();

            let path = head[0].split(' ').nth(1).unwrap();
            stream.write_all(response(path, port).as_bytes()).unwrap();
        }
    });
    (port, hosts)
}

fn response(path: &str, port: u16) -> String {
    let (status, body) = match path {
        "/" => {
            let hosts = ["inner.test", "localhost", "127.0.0.1", "gone.test"];
            let links = hosts.map(|host| format!("<a href='http://{host}:{port}/leaf'></a>"));
            ("200 OK".to_owned(), links.concat() + "<a href=/away></a>")
        }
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
    format!("HTTP/1.1 {status}\r\nContent-Type: text/html\r\nConnection: close\r\n\r\n{body}")
}

#[test]
fn only_start_hosts_and_allowed_ones_may_be_private() {
    for (obeys_robots, allowed, inner_outcome) in [
        (true, None, Outcome::PrivateAddress),
        (false, None, Outcome::PrivateAddress),
        (true, Some("inner.test"), Outcome::Page),
    ] {
        let (port, hosts) = serve();
        let options = live::options()
            .depth(1)
            .robots(obeys_robots)
            .allow_hosts(allowed)
            .resolver(Arc::new(Stub));
        let captures = live::crawl(&format!("http://start.test:{port}/"), options);

        for host in hosts.try_iter() {
            assert!(host == "start.test" || Some(host.as_str()) == allowed, "{host}");
        }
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
        assert_eq!(outcome("inner.test"), inner_outcome);
        assert_eq!(outcome("gone.test"), Outcome::Unreachable);
    }
}
