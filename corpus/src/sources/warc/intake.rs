//! Writing the captures of archive files, each once.

use linkweave_pages::Capture;

use super::WarcCounts;
use super::histories::Histories;
use super::options::WarcOptions;
use super::own_crawls::OwnCrawls;
use super::sameness::{self, Match};
use crate::curate::edit::Edit;
use crate::error::Result;
use crate::store::captures::{Keep, NewCapture, Origin};

/// A capture that is ready to be written.
pub(super) struct Answer {
    pub new: NewCapture,
    capture: Capture,
    /// The number of its crawl, if our own crawler wrote the record.
    crawl: Option<u32>,
}

impl Answer {
    pub fn new(capture: Capture, crawl: Option<u32>, origin: Origin, keep: Keep) -> Result<Self> {
        Ok(Self {
            new: NewCapture::new(&capture, origin, None, keep)?,
            capture,
            crawl,
        })
    }
}

pub(super) struct Intake<'a, 'e> {
    pub edit: &'a mut Edit<'e>,
    pub counts: WarcCounts,
    keep: Keep,
    required: Keep,
    own_crawls: OwnCrawls,
    histories: Histories,
}

impl<'a, 'e> Intake<'a, 'e> {
    pub fn new(edit: &'a mut Edit<'e>, options: &WarcOptions<'_>) -> Self {
        Self {
            edit,
            counts: WarcCounts::default(),
            keep: options.keep(),
            required: options.required(),
            own_crawls: OwnCrawls::default(),
            histories: Histories::default(),
        }
    }

    fn origin(&self) -> Origin {
        Origin::Step(self.edit.step as u32)
    }

    /// Records what a site answered to our own crawler. Every answer is noted, even one that is to wait.
    pub fn note(&mut self, capture: &Capture, crawl: Option<u32>) {
        if let Some(crawl) = crawl {
            self.own_crawls.note(crawl, capture);
        }
    }

    pub fn add_capture(&mut self, capture: Capture, crawl: Option<u32>) -> Result<()> {
        self.add(Answer::new(capture, crawl, self.origin(), self.keep)?)
    }

    /// Writes an answer, unless the corpus has it already.
    pub fn add(&mut self, answer: Answer) -> Result<()> {
        let Answer {
            mut new,
            mut capture,
            crawl,
        } = answer;
        self.note(&capture, crawl);
        let db = self.edit.db;
        let origin = self.origin();
        let pages = &mut self.edit.view.pages;
        let is_own_crawl = crawl.is_some();
        let span = sameness::span_around(new.summary.time);
        let history = self.histories.during(db, pages, &new.url, span)?;
        let mut found = sameness::find(db, pages, &history, &new, is_own_crawl, self.required)?;

        // Our own crawl may have judged the answer to be a refusal or a wall, and stored that.
        if let (Some(crawl), Match::None) = (crawl, found) {
            let earlier = self
                .histories
                .during(db, pages, &new.url, i64::MIN..=new.summary.time)?;
            if self.own_crawls.overrule(db, pages, &earlier, crawl, &mut capture)? {
                new = NewCapture::new(&capture, origin, None, self.keep)?;
                found = sameness::find(db, pages, &history, &new, is_own_crawl, self.required)?;
            }
        }
        match found {
            Match::Same => {
                self.counts.known += 1;
                return Ok(());
            }
            Match::Poorer { time, parts } => {
                let keep = Keep {
                    text: self.keep.text || parts.text,
                    html: self.keep.html || parts.html,
                };
                if keep != self.keep {
                    new = NewCapture::new(&capture, origin, None, keep)?;
                }
                new.summary.time = time;
            }
            Match::None => {}
        }
        pages.add_capture(db, &new)?;
        self.counts.added += 1;
        if new.summary.outcome.is_read() {
            self.counts.pages += 1;
            self.counts.links += new.targets.len() as u64;
        }
        Ok(())
    }
}
