//! A corpus in a folder of its own, and a web for it to crawl.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use linkweave_corpus::{
    Capture, Corpus, CrawlJob, CrawlOptions, Entity, EntityFilter, EntityId, JobChoice, JobStatus, LinkFilter, Options,
    Page, PageFilter, Period, SavedPage, Seed, Url,
};
use linkweave_pages::{Failure, HeaderMap, Outcome, Response};
use rusqlite::Connection;
use tempfile::TempDir;

pub const A: &str = "http://a.example/";
pub const B: &str = "http://b.example/";
pub const C: &str = "http://c.example/";
pub const LOGIN: &str = "<form><input type=password></form><a href=/help>Help</a>";

#[derive(Clone)]
pub enum Reply {
    Html(String),
    /// It breaks off after this.
    Cut(String),
    Status(u16),
    Redirect(u16, String),
    HangUp,
}

pub fn html(text: &str, links: impl IntoIterator<Item: AsRef<str>>) -> String {
    let links: String = links
        .into_iter()
        .map(|link| format!("<a href='{}'>link</a>", link.as_ref()))
        .collect();
    format!("<p>{text}</p>{links}")
}

pub fn page(text: &str, links: impl IntoIterator<Item: AsRef<str>>) -> Reply {
    Reply::Html(html(text, links))
}

pub fn leaf() -> Reply {
    page("A page.", [""; 0])
}

/// So many days after a day in 2020.
pub fn day(number: u64) -> SystemTime {
    UNIX_EPOCH + Duration::from_secs((18_300 + number) * 86_400)
}

impl Reply {
    pub fn captured(self, url: &str, time: SystemTime) -> Capture {
        let url = Url::parse(url).unwrap();
        match self.into_response() {
            Ok(response) => Capture::from_response(&url, &response).at(time),
            Err(failure) => Capture::failed(url, failure).at(time),
        }
    }

    fn into_response(self) -> Result<Response, Failure> {
        let broken = Failure::new(Outcome::Unreachable, "it hung up").momentary();
        let mut response = Response::from_head(200, HeaderMap::new());
        response.headers.insert("content-type", "text/html".parse().unwrap());
        response.complete = true;
        match self {
            Self::Html(body) => response.body = body.into_bytes(),
            Self::Cut(body) => {
                response.body = body.into_bytes();
                response.complete = false;
                response.fault = Some(broken);
            }
            Self::Status(status) => response.status = status,
            Self::Redirect(status, to) => {
                response.status = status;
                response.headers.insert("location", to.parse().unwrap());
            }
            Self::HangUp => return Err(broken),
        }
        Ok(response)
    }
}

type Answer = Arc<dyn Fn(&Url) -> Reply + Send + Sync>;

pub struct Study {
    pub corpus: Corpus,
    pub folder: TempDir,
    web: Arc<Mutex<Answer>>,
    asked: Arc<Mutex<Vec<String>>>,
}

impl Study {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let corpus = Corpus::open(folder.path().join("a.linkweave")).unwrap();
        Self {
            corpus,
            folder,
            web: Arc::new(Mutex::new(Arc::new(|_| Reply::Status(404)))),
            asked: Arc::default(),
        }
    }

    /// With the entity A, on a web that answers each path alike on every host.
    pub fn of_site(answer: impl Fn(&str) -> Reply + Send + Sync + 'static) -> Self {
        let study = Self::new();
        study.serve_paths(answer);
        study.add(A);
        study
    }

    pub fn serve(&self, answer: impl Fn(&Url) -> Reply + Send + Sync + 'static) {
        *self.web.lock().unwrap() = Arc::new(answer);
    }

    pub fn serve_paths(&self, answer: impl Fn(&str) -> Reply + Send + Sync + 'static) {
        self.serve(move |url| answer(url.path()));
    }

    /// The URLs asked for since the last call, less robots.txt.
    pub fn take_asked(&self) -> Vec<String> {
        std::mem::take(&mut self.asked.lock().unwrap())
    }

    pub fn options(&self, crawler: Options) -> CrawlOptions {
        let web = self.web.clone();
        let asked = self.asked.clone();
        CrawlOptions::from(crawler.retries(0)).answered_by(move |url| {
            if url.path() == "/robots.txt" {
                return Reply::Status(404).into_response();
            }
            asked.lock().unwrap().push(url.to_string());
            let answer = web.lock().unwrap().clone();
            answer(url).into_response()
        })
    }

    pub fn usual(&self) -> CrawlOptions {
        self.options(Options::new())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn add(&self, url: &str) -> EntityId {
        self.corpus.add(&[Seed::new(url).unwrap()]).unwrap().ids[0]
    }

    pub fn save_page(&self, url: &str, links: impl IntoIterator<Item: AsRef<str>>) {
        self.corpus
            .add_pages([SavedPage::html(url, html("Saved.", links))])
            .unwrap();
    }

    /// Adds what some URLs answered on a day.
    pub fn saw(&self, number: u64, answers: impl IntoIterator<Item = (impl AsRef<str>, Reply)>) {
        let captures = answers
            .into_iter()
            .map(|(url, reply)| reply.captured(url.as_ref(), day(number)));
        self.corpus.add_captures(captures).unwrap();
    }

    pub fn on(&self, number: u64) -> Corpus {
        self.corpus.at(Period::until(day(number))).unwrap()
    }

    pub fn crawl_with(&self, ids: Option<&[EntityId]>, options: &CrawlOptions) -> Vec<CrawlJob> {
        let runs = self.corpus.crawl(ids, options).unwrap();
        self.corpus.wait(Some(&runs)).unwrap().jobs
    }

    pub fn crawl(&self) -> Vec<CrawlJob> {
        self.crawl_with(None, &self.usual())
    }

    pub fn refresh(&self) -> JobStatus {
        self.crawl_with(None, &self.usual().refresh(true))[0].status
    }

    pub fn retry(&self, choice: Option<&JobChoice>) -> Vec<CrawlJob> {
        let runs = self.corpus.retry(choice, &self.usual()).unwrap();
        self.corpus.wait(Some(&runs)).unwrap().jobs
    }

    pub fn owner(&self, url: &str) -> Option<EntityId> {
        self.corpus.entities_of([url]).unwrap()[0]
    }

    pub fn entities(&self) -> Vec<Entity> {
        self.corpus.entities(&EntityFilter::new()).unwrap().entities
    }

    pub fn page(&self, url: &str) -> Page {
        self.corpus
            .pages(&PageFilter::new())
            .unwrap()
            .map(Result::unwrap)
            .find(|page| page.url == url)
            .unwrap()
    }

    pub fn urls_of(&self, id: EntityId) -> Vec<String> {
        self.corpus
            .pages(&PageFilter::new().entities(&[id]))
            .unwrap()
            .map(|page| page.unwrap().url)
            .collect()
    }

    /// The same whether the corpus has stayed open or is read afresh.
    pub fn link_targets(&self) -> Vec<String> {
        let targets = |corpus: &Corpus| {
            corpus
                .links(&LinkFilter::new())
                .unwrap()
                .map(|link| link.unwrap().target)
                .collect::<Vec<_>>()
        };
        assert_eq!(targets(&self.corpus), targets(&self.reopened()));
        targets(&self.corpus)
    }

    pub fn reopened(&self) -> Corpus {
        Corpus::open(self.corpus.path()).unwrap()
    }

    pub fn warnings(&self) -> String {
        self.corpus.take_warnings().iter().map(ToString::to_string).collect()
    }

    pub fn sql(&self) -> Connection {
        Connection::open(self.corpus.path()).unwrap()
    }
}
