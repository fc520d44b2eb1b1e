//! How often pages have the parts of a query, and what that is worth.
//!
//! A page's score is BM25 (Robertson and Zaragoza, 2009): the sum over the query's parts of
//! `ln(1 + (N - n + 0.5) / (n + 0.5)) × f × (k + 1) / (f + k × (1 - b + b × length / mean length))`. Here `N` pages count,
//! `n` of them have the part, and this one has it `f` times. The mean length is that of the pages found.

use linkweave_pages::{Phrase, Zone, plain_words};

use super::candidates::Scope;
use super::reader;
use crate::error::Result;
use crate::ids::CaptureId;
use crate::session::Session;
use crate::store::{self, Db};

/// BM25's usual `k`, which limits what repeating a word is worth.
const K: f64 = 1.2;
/// BM25's usual `b`, which sets how much a page's length matters.
const B: f64 = 0.75;
/// A word in the title is worth this many in the text.
const TITLE_WEIGHT: f64 = 3.0;

/// How often one capture has one part.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Frequency {
    pub title: u32,
    pub text: u32,
}

/// The captures that count and have any phrase of one part of a query, by id.
pub(super) struct Postings(Vec<(CaptureId, Frequency)>);

impl Postings {
    pub fn from_index(db: Db<'_>, scope: &Scope, phrases: &[Phrase], widest: Zone) -> Result<Self> {
        let mut all = Vec::new();
        for phrase in phrases {
            store::words::each_with(db, phrase, |capture, found| {
                let text = found.main + if widest == Zone::Main { 0 } else { found.aside };
                if text + found.title > 0 && scope.all.page_and_owner(capture).is_some() {
                    all.push((
                        capture,
                        Frequency {
                            title: found.title,
                            text,
                        },
                    ));
                }
            })?;
        }

        // A capture that has several of the phrases gets one entry, with the sum of their counts.
        all.sort_by_key(|(capture, _)| *capture);
        all.dedup_by(|(capture, own), (kept, sum)| {
            if capture == kept {
                sum.title += own.title;
                sum.text += own.text;
            }
            capture == kept
        });
        Ok(Self(all))
    }

    /// Finds the postings of each part of a query, by reading the whole text of every page.
    pub fn from_texts(session: &Session, scope: &Scope, parts: &[&[Phrase]]) -> Result<Vec<Self>> {
        let captures: Vec<_> = scope.all.captures().collect();
        let found = reader::map(
            session,
            &captures,
            |&capture| [capture],
            |_, texts| {
                let title = plain_words(texts[0].title.as_deref().unwrap_or_default());
                let blocks: Vec<_> = texts[0].blocks().map(|(block, _)| plain_words(block)).collect();
                // Two spaces keep a phrase from running on into the next block.
                let text = blocks.join(" ");
                let count = |part: &[Phrase], words: &str| part.iter().map(|own| own.count_in(words) as u32).sum();
                let all = parts.iter().map(|part| Frequency {
                    title: count(part, &title),
                    text: count(part, &text),
                });
                all.enumerate()
                    .filter(|(_, own)| own.title + own.text > 0)
                    .collect::<Vec<_>>()
            },
        )?;
        let mut all: Vec<_> = parts.iter().map(|_| Self(Vec::new())).collect();
        for (capture, frequencies) in captures.into_iter().zip(found) {
            for (part, frequency) in frequencies {
                all[part].0.push((capture, frequency));
            }
        }
        Ok(all)
    }

    pub fn captures(&self) -> impl ExactSizeIterator<Item = CaptureId> {
        self.0.iter().map(|(capture, _)| *capture)
    }

    pub fn of(&self, capture: CaptureId) -> Option<Frequency> {
        self.0
            .binary_search_by_key(&capture, |(known, _)| *known)
            .ok()
            .map(|position| self.0[position].1)
    }

    /// The weight of this part of the query. The fewer of all the `pages` have it, the more it weighs.
    pub fn rarity(&self, pages: usize) -> f64 {
        let with = self.0.len() as f64;
        ((pages as f64 - with + 0.5) / (with + 0.5)).ln_1p()
    }
}

impl Frequency {
    /// The score for this part, before it is weighted by its rarity. `own_share` is the share of the page's hits that
    /// are not in repeated text.
    pub fn worth(self, own_share: f64, relative_length: f64) -> f64 {
        let count = TITLE_WEIGHT * f64::from(self.title) + own_share * f64::from(self.text);
        count * (K + 1.0) / (count + K * (1.0 - B + B * relative_length))
    }
}
