//! A small site on this machine, which the examples crawl when they are given no URL.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};

const HOME: &str = "<title>Free River</title><p>We want the dam removed. See <a href='/sources'>our sources</a>.";
const SOURCES: &str = "<title>Sources</title><p>Read <a href='https://daily-ledger.example/dam'>the news</a> \
    and <a href='https://fish-institute.example/salmon'>the study</a>.";

/// Serves the site until the program ends, and gives its URL.
pub fn start() -> io::Result<String> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let url = format!("http://{}/", listener.local_addr()?);
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            // A visitor who hangs up does not stop the site.
            let _ = answer(&stream);
        }
    });
    Ok(url)
}

fn answer(mut stream: &TcpStream) -> io::Result<()> {
    let lines = BufReader::new(stream).lines().map_while(Result::ok);
    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let path = head.first().and_then(|line| line.split(' ').nth(1));
    let (status, html) = match path {
        Some("/") => ("200 OK", HOME),
        Some("/sources") => ("200 OK", SOURCES),
        _ => ("404 Not Found", ""),
    };
    let headers = format!(
        "Content-Type: text/html\r\nContent-Length: {}\r\nConnection: close",
        html.len()
    );
    write!(stream, "HTTP/1.1 {status}\r\n{headers}\r\n\r\n{html}")
}
