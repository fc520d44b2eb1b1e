//! Matching many URLs together.
//!
//! With a short list of prefixes the work is mostly reading hosts, so the recent ones are remembered. With a long
//! list it is mostly waiting for memory, so all the URLs of a batch ask for their nodes before any of them reads.

use std::iter::Fuse;

use linkweave_lru::{OriginStem, PlainHost, Scheme, SplitUrl};

use super::hosts::{HostSlot, RecentHosts};
use super::matcher::UrlMatcher;
use super::outcome::{Answer, Outcome};
use super::owner::Owner;
use super::walk::Walk;
use crate::Cursor;
use crate::trie::NodeId;

/// Enough to hide the wait for memory, and few enough for all that they read to stay in the nearest cache.
const BATCH: usize = 32;

/// Few prefixes have more labels than this, so no more are asked for in advance.
const PREFETCHED_LABELS: usize = 4;

/// Answers for a batch of URLs at a time, and gives the outcomes one by one.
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
                self.matcher.answer_by_hosts(texts, hosts, &mut self.answers);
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
    /// What [`find`](Self::find) gives for each URL, in order. It is faster than a loop.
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

    /// What [`lookup`](Self::lookup) gives for each URL, in order. It is faster than a loop.
    ///
    /// It reads a few dozen URLs ahead of the outcomes that it has given. Each thread that calls it keeps up to 2 MiB,
    /// in which it remembers hosts for the matcher that it used last.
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
            for label in url.likely_labels().take(PREFETCHED_LABELS) {
                prefetcher.step(label.opaque_bytes());
            }
            if let Some(segment) = url.likely_segments().next() {
                prefetcher.step(segment.opaque_bytes());
            }
        }
        prefetcher.finish();

        for (text, answer) in texts.iter().zip(answers) {
            *answer = self.answer(text);
        }
    }

    /// The place in the trie where a plain URL's labels begin.
    #[inline(always)]
    fn origin(&self, scheme: Option<Scheme>) -> Cursor<'_, Owner> {
        let root = self.trie.root();
        if !self.rules().strict {
            return root;
        }
        let origin = OriginStem::scheme_and_port(scheme.unwrap_or(Scheme::Http), None);
        root.child(origin.as_stem().opaque_bytes()).unwrap_or(root)
    }

    #[inline(never)]
    fn answer_by_hosts(&self, texts: &[&str], hosts: &mut RecentHosts, answers: &mut [Answer; BATCH]) {
        hosts.make_room(texts.len());

        // All the slots are asked for before any is read.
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

    /// Answers from the slot of the URL's host. If another host is in the slot, the URL's host replaces it.
    #[inline(always)]
    fn answer_on_host(&self, text: &str, url: &SplitUrl<'_>, slot: &mut HostSlot) -> Answer {
        let is_plain = slot.is_for(url, self.rules().strict) || self.remember_host(url, slot);
        if !(is_plain && slot.host.leaves_alone(url)) {
            return self.read_and_answer(text);
        }
        let mut best = slot.best;
        if let Some(node) = slot.node {
            best = self.best_after_host(node, &slot.host, url).or(best);
        }
        Answer::new(best, || slot.host.is_short_link(url))
    }

    /// The owner of the longest prefix that goes on from the host's node.
    #[inline(always)]
    fn best_after_host(&self, node: NodeId, host: &PlainHost, url: &SplitUrl<'_>) -> Option<Owner> {
        if host.keeps_segments(url) {
            let mut walk = Walk::new(Cursor::at(&self.trie, node), None);
            let needs_query = walk.follow(url.likely_segments()) && walk.may_take_query();
            if !needs_query {
                return walk.best.copied();
            }
        }
        self.best_in_tail(node, host, url)
    }

    /// The slow path of [`best_after_host`](Self::best_after_host), which decodes the tail and reads its query.
    #[inline(never)]
    fn best_in_tail(&self, node: NodeId, host: &PlainHost, url: &SplitUrl<'_>) -> Option<Owner> {
        let mut walk = Walk::new(Cursor::at(&self.trie, node), None);
        walk.follow_tail(&host.tail(url), self.parameters);
        walk.best.copied()
    }

    /// Puts the URL's host in the slot, and tells whether it could: only a plain host is remembered.
    #[inline(never)]
    fn remember_host(&self, url: &SplitUrl<'_>, slot: &mut HostSlot) -> bool {
        let Some((host, key)) = self.reader.plain_host(url) else {
            return false;
        };
        let mut walk = Walk::new(self.trie.root(), None);
        let may_go_on = walk.follow_host(&key, self.rules());
        let node = may_go_on.then_some(walk.at.id);
        *slot = HostSlot::new(url, host, walk.best.copied(), node);
        true
    }
}
