//! A site on loopback whose answers a test can change, and ways to read tables.
#![allow(dead_code, reason = "each test file uses a part")]

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use arrow_array::cast::AsArray;
use arrow_schema::DataType;
use linkweave::Job;
use linkweave::crawl_core::{Options, Rendering};
use linkweave::table::Table;

pub enum Reply {
    Html(String),
    Status(u16),
    Redirect(u16, String),
    HangUp,
}

impl Reply {
    /// Sends the reply. A client that has gone is no error.
    fn send(self, mut stream: TcpStream) {
        const HTML: &str = "Content-Type: text/html";
        let mut respond = |status: u16, header: &str, body: &str| {
            let _ = write!(
                stream,
                "HTTP/1.1 {status} -\r\n{header}\r\nConnection: close\r\n\r\n{body}"
            );
        };
        match self {
            Self::Html(body) => respond(200, HTML, &body),
            Self::Status(status) => respond(status, HTML, ""),
            Self::Redirect(status, to) => respond(status, &format!("Location: {to}"), ""),
            Self::HangUp => {}
        }
    }
}

/// Reads the head of a request, and returns the path that it asks for.
fn read_path(stream: &TcpStream) -> Option<String> {
    let lines = BufReader::new(stream).lines().map_while(Result::ok);
    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    head.first()?.split(' ').nth(1).map(String::from)
}

type Answer = Box<dyn Fn(&str) -> Reply + Send>;

pub struct Site {
    /// Such as `http://127.0.0.1:4000`.
    pub url: String,
    answer: Arc<Mutex<Answer>>,
    asked: Arc<Mutex<Vec<String>>>,
}

impl Site {
    /// Starts a site that calls `answer` with the path of each request.
    pub fn new(answer: impl Fn(&str) -> Reply + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let site = Self {
            url,
            answer: Arc::new(Mutex::new(Box::new(answer))),
            asked: Arc::default(),
        };
        let answer = site.answer.clone();
        let asked = site.asked.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let Some(path) = read_path(&stream) else { continue };
                asked.lock().unwrap().push(path.clone());
                let reply = answer.lock().unwrap()(&path);
                reply.send(stream);
            }
        });
        site
    }

    pub fn change(&self, answer: impl Fn(&str) -> Reply + Send + 'static) {
        *self.answer.lock().unwrap() = Box::new(answer);
    }

    /// The paths asked for since the last call, except robots.txt.
    pub fn take_asked(&self) -> Vec<String> {
        let mut asked = std::mem::take(&mut *self.asked.lock().unwrap());
        asked.retain(|path| path != "/robots.txt");
        asked
    }
}

pub fn page(text: &str, links: impl IntoIterator<Item: AsRef<str>>) -> Reply {
    let links: String = links
        .into_iter()
        .map(|link| format!("<a href='{}'>link</a>", link.as_ref()))
        .collect();
    Reply::Html(format!("<p>{text}</p>{links}"))
}

/// A page with no links.
pub fn leaf(text: &str) -> Reply {
    page(text, [""; 0])
}

/// Crawl options with no delay, no retries and no browser.
pub fn options() -> Options {
    Options::new()
        .delay(Duration::ZERO)
        .retries(0)
        .browser(Rendering::Never)
}

/// The job's warnings since the last call, with a line for each.
pub fn warnings(job: &Job) -> String {
    let lines: Vec<_> = job.take_warnings().iter().map(ToString::to_string).collect();
    lines.join("\n")
}

/// A column as text, where a null is empty.
pub fn column(table: &Table, name: &str) -> Vec<String> {
    let mut cells = Vec::new();
    for batch in &table.batches {
        let texts = arrow_cast::cast(batch.column_by_name(name).unwrap(), &DataType::Utf8).unwrap();
        cells.extend(
            texts
                .as_string::<i32>()
                .iter()
                .map(|cell| cell.unwrap_or_default().to_owned()),
        );
    }
    cells
}
