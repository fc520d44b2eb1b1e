//! A site on loopback whose answers a test can change, and ways to read tables.
#![allow(dead_code, reason = "each test file uses a part")]

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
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

type Answer = Box<dyn Fn(&str) -> Reply + Send>;

pub struct Site {
    /// Such as `http://127.0.0.1:4000`.
    pub url: String,
    answer: Arc<Mutex<Answer>>,
    asked: Arc<Mutex<Vec<String>>>,
}

impl Site {
    /// `answer` is given each path.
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
            for mut stream in listener.incoming().flatten() {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
                let Some(path) = head.first().and_then(|line| line.split(' ').nth(1)) else {
                    continue;
                };
                asked.lock().unwrap().push(path.to_owned());
                let (status, header, body) = match answer.lock().unwrap()(path) {
                    Reply::Html(body) => (200, "Content-Type: text/html".to_owned(), body),
                    Reply::Status(status) => (status, "Content-Type: text/html".to_owned(), String::new()),
                    Reply::Redirect(status, to) => (status, format!("Location: {to}"), String::new()),
                    Reply::HangUp => continue,
                };
                let _ = write!(
                    stream,
                    "HTTP/1.1 {status} -\r\n{header}\r\nConnection: close\r\n\r\n{body}"
                );
            }
        });
        site
    }

    pub fn change(&self, answer: impl Fn(&str) -> Reply + Send + 'static) {
        *self.answer.lock().unwrap() = Box::new(answer);
    }

    /// The paths asked for since the last call, less robots.txt.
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

pub fn leaf(text: &str) -> Reply {
    page(text, [""; 0])
}

/// With no delay and no retries.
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
