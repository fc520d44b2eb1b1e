//! Imperfect answers, from a raw socket on loopback.
#![cfg(feature = "http")]

mod live;

use std::io::Write;
use std::net::TcpListener;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use flate2::Compression;
use flate2::write::GzEncoder;
use linkweave_crawl_core::pages::{Capture, Outcome};

const PAGE: &str = "<html><title>Dams</title><p>Read <a href=/next>on</a>.</html>";
const OK: &str = "HTTP/1.1 200 OK";
const CHUNKED: &str = "Transfer-Encoding: chunked\r\n";
const GZIP: &str = "Content-Encoding: gzip\r\n";

/// What the server does after an answer.
#[derive(Clone, Copy, PartialEq)]
enum Then {
    Close,
    /// It waits for the next request.
    StayOpen,
}

/// Sends these answers in turn, to one connection at a time.
///
/// Returns the server's URL, and a channel that gives each request with the number of its connection.
fn serve(answers: Vec<Vec<u8>>, then: Then) -> (String, mpsc::Receiver<(usize, String)>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/", listener.local_addr().unwrap());
    let (report, requests) = mpsc::channel();
    std::thread::spawn(move || {
        let mut answers = answers.into_iter();
        for (number, mut stream) in listener.incoming().flatten().enumerate() {
            loop {
                let head = live::read_head(&stream);
                if head.is_empty() {
                    break;
                }
                let _ = report.send((number, head.join("\n")));
                let _ = stream.write_all(&answers.next().unwrap_or_default());
                if then == Then::Close {
                    break;
                }
            }
        }
    });
    (url, requests)
}

fn answer(status: &str, headers: &str, body: impl AsRef<[u8]>) -> Vec<u8> {
    [
        format!("{status}\r\n{headers}Content-Type: text/html\r\n\r\n").as_bytes(),
        body.as_ref(),
    ]
    .concat()
}

fn length(bytes: usize) -> String {
    format!("Content-Length: {bytes}\r\n")
}

fn chunk(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    [
        format!("{:x}\r\n", bytes.as_ref().len()).as_bytes(),
        bytes.as_ref(),
        b"\r\n",
    ]
    .concat()
}

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

fn fetch(answer: Vec<u8>) -> Capture {
    live::crawl(&serve(vec![answer], Then::Close).0, live::options()).remove(0)
}

#[track_caller]
fn assert_whole(capture: &Capture, case: &str) {
    assert_eq!(capture.error(), None, "{case}");
    assert_eq!(
        capture.document().map(|document| document.html.as_str()),
        Some(PAGE),
        "{case}"
    );
}

#[test]
fn sloppy_status_lines() {
    for status in [
        "HTTP/1.1 200",
        "HTTP/1.1 200 ",
        "HTTP/1.1   200   OK",
        "http/1.1 200 ok",
        "HTTP/2 200 OK",
        "HTTP 200 OK",
        "HTTP/1.0 200 Très bien",
        "\r\n\r\n HTTP/1.1 200 OK",
        "\u{feff}HTTP/1.1 200 OK",
        "xx HTTP/1.1 200 OK",
        "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\nHTTP/1.1  200 OK",
    ] {
        assert_whole(&fetch(answer(status, "", PAGE)), status);
    }
    assert_whole(
        &fetch(format!("{OK}\nContent-Type: text/html\n\n{PAGE}").into()),
        "bare line feeds",
    );
    assert_whole(&fetch(PAGE.into()), "HTTP/0.9");
    assert_eq!(fetch(answer("http/1.1  404", "", PAGE)).status, Some(404));
}

#[test]
fn sloppy_headers() {
    let many: String = (0..5000).map(|number| format!("X-{number}: 1\r\n")).collect();
    let huge = format!("X: {}\r\n", "a".repeat(200_000));
    let sloppy = [
        "A : b\r\n",
        "A: b\r\n c\r\n",
        " A: b\r\n",
        "no colon\r\n",
        ": b\r\n",
        "A(é) b: c\r\n",
        "A: \x01\r\n",
    ];
    for headers in sloppy.into_iter().chain([many.as_str(), &huge]) {
        let capture = fetch(answer(OK, headers, PAGE));
        assert_whole(&capture, &headers[..4]);
        assert_eq!(capture.media_type.as_deref(), Some("text/html"));
    }
    for head in [
        "Location : /to\r\n\r\n",
        "Location:\r\n /to\r\n\r\n",
        "Location: /to\r\n",
        &format!("{many}Location: /to\n\n"),
    ] {
        assert_eq!(
            fetch(format!("HTTP/1.1 302 Found\r\n{head}").into())
                .redirect()
                .unwrap()
                .path(),
            "/to"
        );
    }
}

#[test]
fn sloppy_lengths_and_chunks() {
    let size = PAGE.len();
    for value in [
        "abc",
        "-1",
        "",
        "+5",
        "5;",
        &"9".repeat(30),
        &format!("{size}, {size}"),
        &format!("{size}\r\nContent-Length: {size}"),
    ] {
        assert_whole(&fetch(answer(OK, &format!("Content-Length: {value}\r\n"), PAGE)), value);
    }
    for line in [format!("{size:x}  "), format!("{size:020X}"), format!("{size:x};a=b")] {
        assert_whole(
            &fetch(answer(OK, CHUNKED, format!("{line}\r\n{PAGE}\r\n0\r\nA: b\r\n\r\n"))),
            &line,
        );
    }
    for headers in [
        length(5) + CHUNKED,
        CHUNKED.repeat(2),
        "Transfer-Encoding: Chunked, identity\r\n".into(),
    ] {
        assert_whole(
            &fetch(answer(OK, &headers, [chunk(PAGE), chunk("")].concat())),
            &headers,
        );
    }
    assert_whole(
        &fetch(answer("HTTP/1.0 200 OK", CHUNKED, PAGE)),
        "HTTP/1.0 has no chunks",
    );
}

#[test]
fn a_finished_compressed_stream_is_whole_whatever_its_framing() {
    let packed = gzip(PAGE);
    assert_whole(&fetch(answer(OK, &(length(999) + GZIP), &packed)), "too long a length");
    assert_whole(
        &fetch(answer(OK, &(length(packed.len() - 8) + GZIP), &packed)),
        "too short a length",
    );
    assert_whole(
        &fetch(answer(OK, &[GZIP, CHUNKED].concat(), chunk(&packed))),
        "no last chunk",
    );

    let started = Instant::now();
    let (url, _) = serve(vec![answer(OK, &(length(999) + GZIP), &packed)], Then::StayOpen);
    assert_whole(
        &live::crawl(&url, live::options().timeout(Duration::from_secs(120)))[0],
        "a stall",
    );
    assert!(
        started.elapsed() < Duration::from_secs(100),
        "it waited for the timeout"
    );
}

#[test]
fn a_page_that_may_be_cut_short_is_kept_and_marked() {
    let packed = gzip(PAGE);
    let stalling = serve(vec![answer(OK, &length(999), PAGE)], Then::StayOpen).0;
    for capture in [
        fetch(answer(OK, &length(999), PAGE)),
        fetch(answer(OK, CHUNKED, chunk(PAGE))),
        fetch(answer(OK, CHUNKED, [chunk(PAGE), b"garbled\r\n".to_vec()].concat())),
        fetch(answer(OK, GZIP, &packed[..packed.len() - 12])),
        live::crawl(&stalling, live::options().timeout(Duration::from_secs(2))).remove(0),
    ] {
        assert!(capture.is_partial && capture.is_transient(), "{capture:?}");
        assert_eq!(capture.document().unwrap().links[0].url.path(), "/next");
    }
}

#[test]
fn an_answer_with_nothing_to_use_is_a_transient_failure() {
    for bytes in [
        Vec::new(),
        b"SSH-2.0-Server\r\n".to_vec(),
        b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n".to_vec(),
        b"HTTP/1.1 302 Found\r\nLocation: /ha".to_vec(),
        answer(OK, &length(999), ""),
        answer(OK, &(length(5) + &length(6)), PAGE),
        answer(OK, CHUNKED, PAGE),
        answer(OK, GZIP, &gzip(PAGE)[..11]),
    ] {
        let capture = fetch(bytes);
        assert!(
            capture.outcome() == Outcome::Unreachable && capture.is_transient(),
            "{capture:?}"
        );
    }
}

#[test]
fn a_page_past_the_limit_is_too_large() {
    let large = PAGE.repeat(10_000);
    for bytes in [
        answer(OK, "", &large),
        answer(OK, &length(1 << 30), &large),
        answer(OK, GZIP, gzip(&large)),
    ] {
        let captures = live::crawl(&serve(vec![bytes], Then::Close).0, live::options().max_bytes(10_000));
        assert_eq!(captures[0].outcome(), Outcome::TooLarge);
    }
}

#[test]
fn robots_txt_is_read_unless_it_may_be_cut_short() {
    let rules = "User-agent: *\nDisallow: /private\n";
    let packed = gzip(rules);
    for (robots, outcome) in [
        (answer(OK, GZIP, &packed[..packed.len() - 8]), Outcome::Page),
        (answer("http/1.1  200", "Content-Length: x\r\n", rules), Outcome::Page),
        (answer("HTTP/1.1 404 No", &length(999), "Not fou"), Outcome::Page),
        (
            answer(
                OK,
                GZIP,
                gzip(&format!("User-agent: *\nDisallow: /\n{}", "# more\n".repeat(99_999))),
            ),
            Outcome::Robots,
        ),
        (answer(OK, &length(999), rules), Outcome::Unreachable),
        (answer(OK, CHUNKED, chunk(rules)), Outcome::Unreachable),
        (answer(OK, GZIP, &packed[..packed.len() - 12]), Outcome::Unreachable),
    ] {
        let (url, requests) = serve(vec![robots, answer(OK, "", PAGE)], Then::Close);
        assert_eq!(live::crawl(&url, live::options().robots(true))[0].outcome(), outcome);
        assert_eq!(
            requests.try_iter().count(),
            if outcome == Outcome::Page { 2 } else { 1 }
        );
    }
}

#[test]
fn a_connection_serves_several_requests() {
    let packed = gzip(PAGE);
    let sloppy = answer("http/1.1  200", &(length(packed.len()) + GZIP), &packed);
    let (url, requests) = serve(vec![sloppy.clone(), sloppy], Then::StayOpen);
    let captures = live::crawl(
        &url.replace("//", "//ann:p%40ss@"),
        live::options().depth(1).delay(Duration::from_millis(200)),
    );
    assert_whole(&captures[1], "the second answer");
    for (connection, head) in requests.try_iter() {
        assert_eq!(connection, 0);
        assert!(
            head.contains("\nAuthorization: Basic YW5uOnBAc3M=") && head.contains("\nAccept-Encoding: gzip"),
            "{head}"
        );
    }
}
