//! The address rule, with a stub resolver that knows only this test's own server.
#![cfg(feature = "http")]

use std::io::{self, BufRead, BufReader, Write};
use std::net::{IpAddr, Ipv4Addr, TcpListener};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use linkweave_crawl_core::{Crawler, Document, Limits, Lookup, Options, Outcome, Policy, Url, Verdict};

#[derive(Debug)]
struct Stub;

impl Lookup for Stub {
    fn addresses(&self, name: &str) -> io::Result<Vec<IpAddr>> {
        if name == "gone.test" { Err(io::ErrorKind::NotFound.into()) } else { Ok(vec![Ipv4Addr::LOCALHOST.into()]) }
    }
}

/// Serves a few pages under any name. Gives its port, and the hosts that it was asked as.
fn serve() -> (u16, Arc<Mutex<Vec<String>>>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (port, hosts) = (listener.local_addr().unwrap().port(), Arc::new(Mutex::new(Vec::new())));
    let seen = hosts.clone();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let head: Vec<_> =
                BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
            seen.lock().unwrap().extend(
                head.iter().filter_map(|line| Some(line.strip_prefix("Host: ")?.split(':').next()?.to_owned())),
            );
            let link = |host| format!("<a href='http://{host}:{port}/leaf'></a>");
            let (status, body) = match head[0].split(' ').nth(1).unwrap() {
                "/" => (
                    "200 OK".to_owned(),
                    ["inner.test", "localhost", "127.0.0.1", "gone.test"].map(link).concat() + "<a href=/away></a>",
                ),
                "/away" => (format!("302 Found\r\nLocation: http://other.test:{port}/leaf"), String::new()),
                "/leaf" => ("200 OK".to_owned(), "<title>Leaf</title><a href=/beyond></a>".to_owned()),
                _ => ("404 Not Found".to_owned(), String::new()),
            };
            write!(stream, "HTTP/1.1 {status}\r\nContent-Type: text/html\r\nConnection: close\r\n\r\n{body}").unwrap();
        }
    });
    (port, hosts)
}

fn options(depth: u32) -> Options {
    let limits = Limits { depth, delay: Duration::ZERO, retries: 0, ..Limits::default() };
    Options { limits, lookup: Some(Arc::new(Stub)), proxy_from_environment: false, ..Options::default() }
}

#[test]
fn only_start_hosts_and_allowed_ones_may_be_private() {
    for (robots, allowed) in [(true, None), (false, None), (true, Some("inner.test"))] {
        let (port, hosts) = serve();
        let options = Options { robots, allowed_hosts: allowed.into_iter().map(String::from).collect(), ..options(1) };
        let start = Url::parse(&format!("http://start.test:{port}/")).unwrap();
        let crawled = Crawler::new(options).run(&[start], &mut |_: &Url| true).unwrap();

        assert!(hosts.lock().unwrap().iter().all(|host| host == "start.test" || Some(host.as_str()) == allowed));
        let outcome = |host: &str| {
            crawled.visits.iter().find(|visit| crawled.frontier.url(visit.page).contains(host)).unwrap().outcome
        };
        assert_eq!(["localhost", "127.0.0.1", "other.test"].map(outcome), [Outcome::PrivateAddress; 3]);
        assert_eq!(outcome("inner.test"), if allowed.is_some() { Outcome::Page } else { Outcome::PrivateAddress });
        assert_eq!(outcome("gone.test"), Outcome::Unreachable);
    }
}

#[test]
fn the_policy_decides_what_is_kept_and_followed() {
    struct Fixed(Verdict);

    impl Policy for Fixed {
        fn in_scope(&self, _: &Url) -> bool {
            true
        }

        fn judge(&mut self, _: &Url, document: &Document) -> Verdict {
            assert_eq!(document.title.as_deref(), Some("Leaf"));
            self.0
        }
    }

    let start = [Url::parse(&format!("http://start.test:{}/leaf", serve().0)).unwrap()];
    for (keep, follow) in [(true, true), (true, false), (false, true), (false, false)] {
        let crawled = Crawler::new(options(1)).run(&start, &mut Fixed(Verdict { keep, follow })).unwrap();
        assert_eq!((crawled.links().count(), crawled.visits.len()), (usize::from(keep), 1 + usize::from(follow)));
    }
}
