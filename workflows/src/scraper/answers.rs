//! What each URL of a scrape answered: in a journal, so that an interrupted scrape goes on, and in brief in memory.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::sync::Arc;

use hashbrown::{HashMap, HashSet};
use linkweave_crawl_core::{Document, Language, Outcome, Redirect, Terms, Url, names_a_file, visible_text};
use linkweave_lru::page_url;
use serde::{Deserialize, Serialize};

use super::records::Note;

const MAX_REDIRECTS: usize = 25;

/// One line of the journal.
#[derive(Serialize, Deserialize)]
struct Line {
    note: Note,
    redirect: Option<String>,
    html: Option<String>,
}

/// What decides whether a page is kept.
#[derive(Default)]
pub(super) struct Criteria {
    /// For each area.
    pub terms: Vec<Terms>,
    pub size_cutoff: usize,
    pub language: Option<Language>,
}

#[derive(Default)]
pub(super) struct Verdict {
    pub has_text: bool,
    /// Long enough, and in the language.
    is_fit: bool,
    /// For each area.
    pub has_term: Vec<bool>,
}

impl Criteria {
    pub fn judge(&self, blocks: &[String]) -> Verdict {
        let length = blocks.iter().map(|block| block.chars().count() + 1).sum::<usize>().saturating_sub(1);
        let is_in_language =
            || self.language.is_none_or(|wanted| Language::of(blocks).is_none_or(|found| found == wanted));
        let has_term = self.terms.iter().map(|terms| blocks.iter().any(|block| !terms.found_in(block).is_empty()));
        Verdict {
            has_text: length > 0,
            is_fit: length >= self.size_cutoff && is_in_language(),
            has_term: has_term.collect(),
        }
    }
}

impl Verdict {
    pub fn keeps(&self, area: usize) -> bool {
        self.is_fit && self.has_term.get(area) == Some(&true)
    }
}

pub(super) struct Answer {
    pub note: Note,
    pub redirect: Option<Arc<str>>,
    /// Less those to files.
    pub links: Vec<Arc<str>>,
    pub verdict: Verdict,
    line: (u64, usize),
}

/// Where a URL's redirects lead, as far as is known.
pub(super) enum End<'a> {
    At(&'a Answer),
    Unknown(&'a str),
    /// They end at a wall with this URL.
    Wall(&'a str),
    OutOfScope,
    Loop,
}

pub(super) struct Answers {
    journal: File,
    length: u64,
    criteria: Criteria,
    known: HashMap<Arc<str>, Answer>,
    /// Pages repeat one another's links, which are kept once.
    urls: HashSet<Arc<str>>,
}

impl Answers {
    /// Reads the journal from `start`. Failures that may pass are forgotten, and so are the redirects to them.
    pub fn open(mut journal: File, start: u64, criteria: Criteria) -> io::Result<Self> {
        journal.seek(SeekFrom::Start(start))?;
        let (mut lines, mut text) = (BufReader::new(journal.try_clone()?), Vec::new());
        let mut answers = Self { journal, length: start, criteria, known: HashMap::new(), urls: HashSet::new() };
        // A process that was killed may have left half a line.
        while lines.read_until(b'\n', &mut text)? > 0
            && let (Some(b'\n'), Ok(Line { note, redirect, html })) = (text.last(), serde_json::from_slice(&text))
        {
            let document = html.zip(Url::parse(&note.url).ok()).map(|(html, url)| Document::from_html(html, &url));
            answers.remember(note, redirect.as_deref(), document.as_ref(), text.len());
            text.clear();
        }
        answers.journal.set_len(answers.length)?;
        answers.known.retain(|_, answer| !answer.note.may_pass());
        let is_open = |url: &&Arc<str>| !matches!(answers.follow(url, |_| true).0, End::At(_));
        let open: HashSet<_> = answers.known.keys().filter(is_open).cloned().collect();
        answers.known.retain(|url, _| !open.contains(url));
        Ok(answers)
    }

    pub fn get(&self, url: &str) -> Option<&Answer> {
        self.known.get(url)
    }

    pub fn add(&mut self, note: Note, redirect: Option<&str>, document: Option<Document>) -> io::Result<()> {
        let line = Line {
            note,
            redirect: redirect.map(String::from),
            html: document.as_ref().map(|document| document.html.clone()),
        };
        let mut text = serde_json::to_vec(&line)?;
        text.push(b'\n');
        self.journal.seek(SeekFrom::Start(self.length)).and_then(|_| self.journal.write_all(&text))?;
        self.remember(line.note, redirect, document.as_ref(), text.len());
        Ok(())
    }

    /// Empty unless it is a page.
    pub fn html(&self, answer: &Answer) -> io::Result<String> {
        let (mut journal, mut text) = (&self.journal, vec![0; answer.line.1]);
        journal.seek(SeekFrom::Start(answer.line.0)).and_then(|_| journal.read_exact(&mut text))?;
        Ok(serde_json::from_slice::<Line>(&text)?.html.unwrap_or_default())
    }

    /// Also gives the URLs on the way, the first and the last included. `admits` is asked of all but the first.
    pub fn follow<'a>(&'a self, start: &'a str, admits: impl Fn(&str) -> bool) -> (End<'a>, Vec<&'a str>) {
        let mut url = start;
        let mut way = vec![start];
        while way.len() < MAX_REDIRECTS {
            let Some(answer) = self.known.get(url) else { return (End::Unknown(url), way) };
            match answer.redirect.as_deref() {
                None if self.ends_at_wall(&way, url) => return (End::Wall(url), vec![start]),
                None => return (End::At(answer), way),
                Some(target) if !admits(target) => {
                    let is_wall = self.ends_at_wall(&way, target);
                    return if is_wall { (End::Wall(target), vec![start]) } else { (End::OutOfScope, way) };
                }
                Some(target) => url = target,
            }
            way.push(url);
        }
        (End::Loop, vec![start])
    }

    /// Where a URL is sent for the time being, less any query, if that place could be a wall.
    pub fn doubtful_place(&self, url: &str) -> Option<String> {
        let answer = self.known.get(url)?;
        let from = Url::parse(url).ok()?;
        let mut to = Url::parse(answer.redirect.as_deref()?).ok()?;
        let redirect = Redirect { from: &from, to: &to, status: answer.note.status };
        if redirect.is_permanent() || !redirect.may_end_at_wall() {
            return None;
        }
        to.set_query(None);
        Some(to.into())
    }

    /// Whether one of the redirects on this way sent the visitor to a wall at its `end`.
    fn ends_at_wall(&self, way: &[&str], end: &str) -> bool {
        let end_is_wall = self.known.get(end).is_some_and(|answer| answer.note.outcome == Outcome::Wall.name());
        way.iter().filter_map(|url| self.known.get(*url)).any(|answer| {
            let Some(target) = answer.redirect.as_deref() else { return false };
            let [Ok(from), Ok(to), Ok(end)] = [&answer.note.url, target, end].map(Url::parse) else { return false };
            Redirect { from: &from, to: &to, status: answer.note.status }.ends_at_wall(&end, end_is_wall)
        })
    }

    fn remember(&mut self, note: Note, redirect: Option<&str>, document: Option<&Document>, length: usize) {
        let mut shared = |url: &str| self.urls.get_or_insert_with(url, |url| url.into()).clone();
        let links = document.iter().flat_map(|document| &document.links).filter(|link| !names_a_file(&link.url));
        let links = links.map(|link| shared(page_url(link.url.clone()).as_str())).collect();
        let (url, redirect) = (shared(&note.url), redirect.map(shared));
        let verdict = document.map(|document| self.criteria.judge(&visible_text(&document.html))).unwrap_or_default();
        self.known.insert(url, Answer { note, redirect, links, verdict, line: (self.length, length) });
        self.length += length as u64;
    }
}
