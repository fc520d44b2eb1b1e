//! The trait that a matcher implements to be measured, and linkweave's two ways of matching.

use linkweave_prefix_trie::{Rules, UrlMatcher};

/// A matcher of URLs by their longest prefix.
pub trait Matcher: Sized {
    /// Builds a matcher of these prefixes. This is timed apart from matching.
    fn build(prefixes: &[String]) -> Self;

    /// The position of the longest prefix that the URL begins with, if there is one.
    fn find(&self, url: &str) -> Option<usize>;

    /// Appends the answer for each URL, in order. This is what is timed, so override it if you have a faster way than
    /// a loop over [`find`](Self::find).
    fn find_all(&self, urls: &[String], answers: &mut Vec<Option<usize>>) {
        answers.extend(urls.iter().map(|url| self.find(url)));
    }
}

/// linkweave's matcher, given all the URLs together.
pub(crate) struct InBatches(UrlMatcher);

impl Matcher for InBatches {
    fn build(prefixes: &[String]) -> Self {
        Self(url_matcher(prefixes))
    }

    fn find(&self, url: &str) -> Option<usize> {
        self.0.find(url)
    }

    fn find_all(&self, urls: &[String], answers: &mut Vec<Option<usize>>) {
        answers.extend(self.0.find_each(urls));
    }
}

/// linkweave's matcher, given one URL at a time.
pub(crate) struct OneByOne(UrlMatcher);

impl Matcher for OneByOne {
    fn build(prefixes: &[String]) -> Self {
        Self(url_matcher(prefixes))
    }

    fn find(&self, url: &str) -> Option<usize> {
        self.0.find(url)
    }
}

/// A text that is not a prefix keeps its position, and matches nothing.
fn url_matcher(prefixes: &[String]) -> UrlMatcher {
    let mut builder = UrlMatcher::builder(Rules::default());
    builder.reserve(prefixes.len());
    builder.add_each(prefixes.iter().zip(0..));
    builder.build()
}
