//! Crawls one site, and prints its pages and their links.
//!
//! ```text
//! cargo run --features http --example crawl -- https://example.org/
//! ```
//!
//! With no argument, it crawls a tiny site that it serves itself.
#![expect(clippy::print_stdout, reason = "an example prints its result")]

use std::error::Error;
use std::io::{self, BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::time::Duration;

use linkweave_crawl_core::{Options, ScopedCrawl, Url};

fn main() -> Result<(), Box<dyn Error>> {
    let options = Options::new().depth(2).max_pages(Some(50));
    if let Some(url) = std::env::args().nth(1) {
        return crawl(Url::parse(&url)?, options);
    }
    // Our own server needs neither the usual pause between requests nor a proxy.
    crawl(
        serve_tiny_site()?,
        options.delay(Duration::ZERO).proxy_from_environment(false),
    )
}

fn crawl(start: Url, options: Options) -> Result<(), Box<dyn Error>> {
    // Links to other hosts are listed, but not followed.
    let in_scope = |url: &Url| url.host() == start.host();
    let captures = ScopedCrawl::new(vec![start.clone()], in_scope).captures(options)?;

    for capture in &captures {
        println!("{} ({})", capture.url, capture.outcome().name());
        if let Some(target) = capture.redirect() {
            println!("    redirects to {target}");
        }
        if let Some(error) = capture.error() {
            println!("    {error}");
        }
        if let Some(page) = capture.document() {
            for link in &page.links {
                println!("    links to {} ({})", link.url, link.text);
            }
        }
    }
    Ok(())
}

/// Starts a server on a free port of this computer, and returns its URL.
fn serve_tiny_site() -> Result<Url, Box<dyn Error>> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let url = Url::parse(&format!("http://{}/", listener.local_addr()?))?;
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let _ = answer(&stream);
        }
    });
    Ok(url)
}

fn answer(mut stream: &TcpStream) -> io::Result<()> {
    let lines = BufReader::new(stream).lines().map_while(Result::ok);
    let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    let path = head.first().and_then(|request_line| request_line.split(' ').nth(1));

    let (status, body) = match path {
        Some("/robots.txt") => ("200 OK", "User-agent: *\nDisallow: /drafts"),
        Some("/") => (
            "200 OK",
            "<p>River news: <a href=/dams>Dams</a>, <a href=/drafts>Drafts</a>",
        ),
        Some("/dams") => (
            "200 OK",
            "<p>See <a href=https://salmon.example/>Salmon</a> and <a href=/old>an old page</a>",
        ),
        _ => ("404 Not Found", ""),
    };
    write!(stream, "HTTP/1.1 {status}\r\nConnection: close\r\n\r\n{body}")
}
