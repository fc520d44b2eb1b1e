//! Short links that are sent to walls.
#![cfg(feature = "crawl")]

mod common;

use std::path::Path;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{ArrayRef, StringArray};
use common::{Reply, Site, options};
use linkweave::Job;
use linkweave::crawl::resolve;

/// Five links, and what they resolve to.
fn resolved(shortener: &Site, cache: &Path) -> (Vec<String>, Vec<String>) {
    let links: Vec<_> = (0..5).map(|number| format!("{}/{number}", shortener.url)).collect();
    let column: ArrayRef = Arc::new(StringArray::from(links.clone()));
    let ends = resolve(
        &[column],
        std::slice::from_ref(&shortener.url),
        Some(cache),
        options(),
        &Job::new(),
    )
    .unwrap()
    .urls;
    (
        links,
        ends.as_string::<i64>().iter().flatten().map(String::from).collect(),
    )
}

#[test]
fn a_wall_is_no_destination_and_stays_out_of_the_cache() {
    let portal =
        Site::new(|_| Reply::Html("<p>Accept our terms to access the internet.</p><button>OK</button>".into()));
    for path in ["/", "/login", "/splash?challenge="] {
        let target = format!("{}{path}", portal.url);
        let shortener = Site::new(move |link| {
            let challenge = if target.ends_with('=') {
                link.replace('/', "n")
            } else {
                String::new()
            };
            Reply::Redirect(302, format!("{target}{challenge}"))
        });
        let folder = tempfile::tempdir().unwrap();
        let cache = folder.path().join("cache.tsv");
        let (links, ends) = resolved(&shortener, &cache);
        assert_eq!(ends, links);
        assert_eq!(std::fs::read_to_string(&cache).unwrap().lines().count(), 1);
    }
}

#[test]
fn many_links_to_one_page_resolve_and_a_cached_wall_is_asked_again() {
    let paper = Site::new(|_| Reply::Html("<p>A long story.</p>".into()));
    let story = format!("{}/story", paper.url);
    let target = story.clone();
    let shortener = Site::new(move |_| Reply::Redirect(302, target.clone()));
    let folder = tempfile::tempdir().unwrap();
    let cache = folder.path().join("cache.tsv");
    let earlier = format!(
        "# linkweave short links, format 1\n{}/0\thttp://b.example/login\n",
        shortener.url
    );
    std::fs::write(&cache, earlier).unwrap();
    assert_eq!(resolved(&shortener, &cache).1, vec![story; 5]);
}

#[test]
fn a_short_form_is_resolved_with_no_request_even_at_the_end_of_an_older_cache() {
    let shortener = Site::new(|_| Reply::Status(404));
    let folder = tempfile::tempdir().unwrap();
    let cache = folder.path().join("cache.tsv");
    let line = |number| format!("{}/{number}\thttps://redd.it/1a?s_cid=2\n", shortener.url);
    let lines: String = (0..5).map(line).collect();
    std::fs::write(&cache, format!("# linkweave short links, format 1\n{lines}")).unwrap();
    assert_eq!(
        resolved(&shortener, &cache).1,
        ["https://www.reddit.com/comments/1a"; 5]
    );
    assert!(shortener.take_asked().is_empty());
}
