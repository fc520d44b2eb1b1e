//! Matching many URLs together.
//!
//! With a short list of prefixes the work is mostly reading hosts, so the recent ones are remembered. With a long
//! list it is mostly waiting for memory, so all the URLs of a batch ask for their nodes before any of them reads.

use std::iter::Fuse;

use linkweave_lru::{PlainHost, Prefix, Scheme, SplitUrl};

use super::hosts::{RecentHosts, Visit};
use super::matcher::Answer;
use super::walk::Walk;
use super::{Outcome, Owner, UrlMatcher};
use crate::Cursor;
use crate::trie::NodeId;

/// Enough to hide the wait for memory, and few enough for all that they read to stay in the nearest cache.
const BATCH: usize = 32;

struct Outcomes<'m, I: Iterator> {
    matcher: &'m UrlMatcher,
    urls: Fuse<I>,
    batch: Vec<I::Item>,
    answers: [Answer; BATCH],
    /// How many of the batch's answers have been given.
    given: usize,
}

impl<I: Iterator<Item: AsRef<str>>> Outcomes<'_, I> {
    #[inline(never)]
    fn answer_next_batch(&mut self) {
        self.batch.clear();
        self.batch.extend(self.urls.by_ref().take(BATCH));
        self.given = 0;
        let mut texts = [""; BATCH];
        for (text, url) in texts.iter_mut().zip(&self.batch) {
            *text = url.as_ref();
        }
        let texts = &texts[..self.batch.len()];
        if self.matcher.trie.outgrows_cache() {
            self.matcher.answer_after_prefetch(texts, &mut self.answers);
        } else {
            RecentHosts::lend(self.matcher.number, |hosts| {
                self.matcher.answer_by_hosts(texts, hosts, &mut self.answers)
            });
        }
    }
}

impl<'m, I: Iterator<Item: AsRef<str>>> Iterator for Outcomes<'m, I> {
    type Item = Outcome<'m>;

    #[inline(always)]
    fn next(&mut self) -> Option<Outcome<'m>> {
        if self.given == self.batch.len() {
            self.answer_next_batch();
        }
        let answer = *self.answers[..self.batch.len()].get(self.given)?;
        self.given += 1;
        Some(self.matcher.outcome(answer))
    }
}

impl UrlMatcher {
    /// What [`find`](Self::find) gives for each URL, in order, and faster than a loop.
    ///
    /// ```
    /// let matcher = linkweave_prefix_trie::UrlMatcher::new(["lemonde.fr", "twitter.com/nasa"])?;
    /// let found: Vec<_> = matcher.find_each(["https://x.com/NASA/status/1", "https://example.org"]).collect();
    /// assert_eq!(found, [Some(1), None]);
    /// # Ok::<(), linkweave_prefix_trie::Error>(())
    /// ```
    pub fn find_each(&self, urls: impl IntoIterator<Item: AsRef<str>>) -> impl Iterator<Item = Option<usize>> {
        self.lookup_each(urls).map(Outcome::first_entity)
    }

    /// What [`lookup`](Self::lookup) gives for each URL, in order, and faster than a loop. It reads a few dozen URLs
    /// ahead of the outcomes that it has given. Each thread that does this keeps up to 2 MiB, in which it remembers
    /// hosts for the matcher that it used last.
    pub fn lookup_each(&self, urls: impl IntoIterator<Item: AsRef<str>>) -> impl Iterator<Item = Outcome<'_>> {
        Outcomes {
            matcher: self,
            urls: urls.into_iter().fuse(),
            batch: Vec::with_capacity(BATCH),
            answers: [Answer::Empty; BATCH],
            given: 0,
        }
    }

    #[inline(never)]
    fn answer_after_prefetch(&self, texts: &[&str], answers: &mut [Answer; BATCH]) {
        let mut prefetcher = self.trie.prefetcher();
        for url in texts.iter().filter_map(|text| SplitUrl::new(text)) {
            // A wrong guess only wastes a little time.
            prefetcher.begin(self.origin(url.scheme()));
            for label in url.likely_labels().take(4) {
                prefetcher.step(label);
            }
            if let Some(segment) = url.likely_segments().next() {
                prefetcher.step(segment);
            }
        }
        prefetcher.finish();
        for (text, answer) in texts.iter().zip(answers) {
            *answer = self.answer(text);
        }
    }

    /// Where a plain URL's labels begin.
    #[inline(always)]
    fn origin(&self, scheme: Option<Scheme>) -> Cursor<'_, Owner> {
        let root = self.trie.root();
        if !self.rules().strict {
            return root;
        }
        root.child(Prefix::origin_stem(scheme.unwrap_or(Scheme::Http), None))
            .unwrap_or(root)
    }

    #[inline(never)]
    fn answer_by_hosts(&self, texts: &[&str], hosts: &mut RecentHosts, answers: &mut [Answer; BATCH]) {
        hosts.make_room(texts.len());
        let mut urls = [None; BATCH];
        for (url, text) in urls.iter_mut().zip(texts) {
            if let Some(split) = SplitUrl::new(text) {
                *url = Some((split, hosts.slot_of(&split)));
            }
        }
        for ((url, text), answer) in urls.iter().zip(texts).zip(answers) {
            *answer = match url {
                Some((url, slot)) => self.answer_on_host(text, url, &mut hosts.slots[*slot]),
                None => self.answer(text),
            };
        }
    }

    /// `slot` is the one for the URL's host, whichever host is in it now.
    #[inline(always)]
    fn answer_on_host(&self, text: &str, url: &SplitUrl<'_>, slot: &mut Visit) -> Answer {
        let is_plain = slot.is_for(url, self.rules().strict) || self.visit(url, slot);
        if !(is_plain && slot.host.leaves_alone(url)) {
            return self.read_and_answer(text);
        }
        let mut best = slot.best;
        if let Some(node) = slot.node {
            best = self.best_after_host(node, &slot.host, url).or(best);
        }
        Answer::new(best, || slot.host.is_short_link(url))
    }

    #[inline(always)]
    fn best_after_host(&self, node: NodeId, host: &PlainHost, url: &SplitUrl<'_>) -> Option<Owner> {
        if host.keeps_segments(url) {
            let mut walk = Walk::new(Cursor::at(&self.trie, node), None);
            if !(walk.follow(url.likely_segments()) && walk.may_take_query()) {
                return walk.best.copied();
            }
        }
        self.best_in_tail(node, host, url)
    }

    #[inline(never)]
    fn best_in_tail(&self, node: NodeId, host: &PlainHost, url: &SplitUrl<'_>) -> Option<Owner> {
        let mut walk = Walk::new(Cursor::at(&self.trie, node), None);
        walk.follow_tail(&host.tail(url), self.has_rare_prefixes);
        walk.best.copied()
    }

    /// Puts the URL's host in the slot, and tells whether it could: only a plain host is remembered.
    #[inline(never)]
    fn visit(&self, url: &SplitUrl<'_>, slot: &mut Visit) -> bool {
        let Some((host, key)) = self.reader.plain_host(url) else {
            return false;
        };
        let mut walk = Walk::new(self.trie.root(), None);
        let node = walk.follow_host(&key, self.rules()).then_some(walk.at.id);
        *slot = Visit::new(url, host, walk.best.copied(), node);
        true
    }
}
