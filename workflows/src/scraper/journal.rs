//! What each URL of a scrape answered: in a file, so that an interrupted scrape goes on, and in brief in memory.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::sync::Arc;

use hashbrown::{HashMap, HashSet};
use linkweave_pages::{Capture, Document, Outcome, Route, Step, Url};
use serde::{Deserialize, Serialize};

use super::criteria::{Criteria, Verdict};
use super::note::Note;
use crate::{Error, Result};

/// One line of the file.
#[derive(Serialize, Deserialize)]
struct Line<Html> {
    note: Note,
    redirect: Option<String>,
    html: Option<Html>,
}

/// What is kept in memory of one URL's answer.
pub(super) struct Answer {
    pub note: Note,
    pub redirect: Option<String>,
    pub links: Vec<Arc<Url>>,
    pub verdict: Verdict,
    /// Where its line starts in the file.
    line_start: u64,
    line_length: usize,
}

pub(super) struct Journal {
    file: File,
    name: String,
    length: u64,
    criteria: Criteria,
    answers: HashMap<String, Answer>,
    /// Pages repeat one another's links, which are kept once.
    urls: HashSet<Arc<Url>>,
}

impl Journal {
    /// Reads the file from `start`. Failures that are worth retrying are forgotten, and so are the redirects to them.
    pub fn open(file: File, name: String, start: u64, criteria: Criteria) -> Result<Self> {
        let mut journal = Self {
            file,
            name,
            length: start,
            criteria,
            answers: HashMap::new(),
            urls: HashSet::new(),
        };
        journal.read_lines().map_err(|error| journal.failure(error))?;
        journal.answers.retain(|_, answer| !answer.note.is_worth_retrying());
        let unsettled: HashSet<_> = journal
            .answers
            .keys()
            .filter(|url| !journal.is_settled(url))
            .cloned()
            .collect();
        journal.answers.retain(|url, _| !unsettled.contains(url));
        Ok(journal)
    }

    /// A journal that lasts only as long as this value.
    pub fn temporary() -> Result<Self> {
        let name = "a temporary file";
        let file = tempfile::tempfile().map_err(|error| Error::io(name, error))?;
        Self::open(file, name.into(), 0, Criteria::default())
    }

    pub fn get(&self, url: &str) -> Option<&Answer> {
        self.answers.get(url)
    }

    pub fn is_wall(&self, url: &str) -> bool {
        self.get(url).is_some_and(|answer| answer.note.is(Outcome::Wall))
    }

    /// Whether a URL's redirects end at a known answer that is no wall.
    fn is_settled(&self, url: &str) -> bool {
        let route = self.route(url, |_| true);
        !route.is_loop() && route.wall().is_none() && self.get(route.last()).is_some()
    }

    fn step(&self, url: &str) -> Step<&str> {
        let Some(answer) = self.get(url) else { return Step::End };
        match &answer.redirect {
            Some(target) => Step::Redirect(target, answer.note.status),
            None if answer.note.is(Outcome::Wall) => Step::Wall,
            None => Step::End,
        }
    }

    /// Where a URL's redirects lead. After `start`, the route ends at any page that `admits` does not take.
    pub fn route<'a>(&'a self, start: &'a str, admits: impl Fn(&str) -> bool) -> Route<&'a str> {
        let later_step = |url| if admits(url) { self.step(url) } else { Step::End };
        Route::follow_from(start, self.step(start), later_step, |url| url)
    }

    pub fn add(&mut self, capture: &Capture) -> Result<&Answer> {
        let html = capture.document().map(|document| document.html.as_str());
        let line = Line {
            note: Note::from(capture),
            redirect: capture.redirect().map(String::from),
            html,
        };
        let length = self.append(&line).map_err(|error| self.failure(error))?;
        Ok(self.remember(line.note, line.redirect, capture.document(), length))
    }

    /// An answer's HTML, which is empty unless it is a page.
    pub fn html(&self, answer: &Answer) -> Result<String> {
        self.read_html(answer).map_err(|error| self.failure(error))
    }

    fn failure(&self, error: io::Error) -> Error {
        Error::io(&self.name, error)
    }

    fn read_lines(&mut self) -> io::Result<()> {
        self.file.seek(SeekFrom::Start(self.length))?;
        let mut lines = BufReader::new(self.file.try_clone()?);
        let mut text = Vec::new();
        // A process that was killed may have left half a line.
        while lines.read_until(b'\n', &mut text)? > 0
            && text.ends_with(b"\n")
            && let Ok(Line { note, redirect, html }) = serde_json::from_slice(&text)
        {
            let document = html
                .zip(Url::parse(&note.url).ok())
                .map(|(html, url)| Document::from_html(html, &url));
            self.remember(note, redirect, document.as_ref(), text.len());
            text.clear();
        }
        self.file.set_len(self.length)
    }

    /// Writes a line, and gives its length.
    fn append(&mut self, line: &Line<&str>) -> io::Result<usize> {
        let mut text = serde_json::to_vec(line)?;
        text.push(b'\n');
        self.file.seek(SeekFrom::Start(self.length))?;
        self.file.write_all(&text)?;
        Ok(text.len())
    }

    fn read_html(&self, answer: &Answer) -> io::Result<String> {
        let mut file = &self.file;
        let mut text = vec![0; answer.line_length];
        file.seek(SeekFrom::Start(answer.line_start))?;
        file.read_exact(&mut text)?;
        Ok(serde_json::from_slice::<Line<String>>(&text)?.html.unwrap_or_default())
    }

    fn remember(
        &mut self,
        note: Note,
        redirect: Option<String>,
        document: Option<&Document>,
        length: usize,
    ) -> &Answer {
        let mut links = Vec::new();
        let mut verdict = Verdict::default();
        if let Some(document) = document {
            for link in &document.links {
                let shared = self.urls.get_or_insert_with(&link.url, |url| Arc::new(url.clone()));
                links.push(Arc::clone(shared));
            }
            verdict = self.criteria.judge(&document.text().lines().collect::<Vec<_>>());
        }

        let answer = Answer {
            note,
            redirect,
            links,
            verdict,
            line_start: self.length,
            line_length: length,
        };
        self.length += length as u64;
        self.answers.entry(answer.note.url.clone()).insert(answer).into_mut()
    }
}
