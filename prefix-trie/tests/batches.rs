//! Many URLs or prefixes at once, against the same ones in a loop.

use linkweave_prefix_trie::{Error, Outcome, Rules, UrlMatcher, UrlMatcherBuilder};

/// The choices for each part of a URL: scheme, subdomain, host, path and ending.
#[rustfmt::skip]
const PARTS: &[&[&str]] = &[
    &["http://", "https://", "https://", "", " ", "HTTP://"],
    &["", "", "", "www.", "m.", "ada.", "l.", "www.ada."],
    &["a.fr", "a.fr", "b.co.uk", "co.uk", "x.com", "twitter.com", "facebook.com", "youtube.com", "youtu.be", "t.co",
      "tumblr.com", "blogspot.fr", "blogspot.com", "github.io", "github.com", "web.archive.org", "A.fr", "a.fr:81", "10.0.0.1",
      "a-host-of-thirty-one-bytes.info", "a-host-of-thirty-two-bytes.infos", "a b", ""],
    &["", "/", "/ada", "/Ada", "/%61da", "//ada", "/b/../ada", "/@Ada", "/watch", "/dQw4w9WgXcQ", "/#!/ada", "/ada;jsessionid=1",
      "/a-segment-of-many-bytes", "/index.html", "/l.php?u=http://a.fr/ada", "/web/2020/http://a.fr"],
    &["", "", "", "/status/1", "/b", "?v=dQw4w9WgXcQ", "?p=1&utm_source=x", "#top"],
];

fn generated(count: usize, seed: u64) -> Vec<String> {
    let mut rng = fastrand::Rng::with_seed(seed);
    (0..count)
        .map(|_| {
            PARTS
                .iter()
                .map(|choices| choices[rng.usize(..choices.len())])
                .collect()
        })
        .collect()
}

fn builder(prefixes: &[String], rules: Rules) -> UrlMatcherBuilder {
    let mut builder = UrlMatcher::builder(rules);
    builder.add_each(prefixes.iter().zip(0..));
    builder
}

fn assert_agrees(matcher: &UrlMatcher, urls: &[String]) {
    let outcomes: Vec<_> = matcher.lookup_each(urls).collect();
    assert_eq!(outcomes.len(), urls.len());
    for (url, outcome) in urls.iter().zip(&outcomes) {
        assert_eq!(*outcome, matcher.lookup(url), "{url:?} under {:?}", matcher.rules());
    }
}

#[test]
fn a_batch_gives_what_a_loop_does() {
    let urls = generated(4000, 0);
    for seed in 1..=18 {
        let rules = Rules::new().strict(seed % 3 == 1).ignore_case(seed % 3 == 2);
        let mut prefixes = generated(seed as usize * 20, seed);
        prefixes.extend(
            ["only:tumblr.com", ".uk"]
                .into_iter()
                .take(seed as usize % 4)
                .map(String::from),
        );
        let matcher = builder(&prefixes, rules).build();
        assert_agrees(&matcher, &urls);
        assert!(
            matcher
                .lookup_each(&urls)
                .any(|outcome| matches!(outcome, Outcome::Matched(_)))
        );
    }
}

#[test]
fn a_batch_agrees_at_any_length_and_on_several_threads() {
    let matcher = builder(&generated(200, 1), Rules::default()).build();
    let urls = generated(130, 2);
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| {
                for length in 0..=urls.len() {
                    assert_agrees(&matcher, &urls[..length]);
                }
            });
        }
    });
}

#[test]
fn matchers_that_take_turns_keep_their_own_answers() {
    let first = UrlMatcher::new(["a.fr", "b.fr"]).unwrap();
    let second = UrlMatcher::new(["b.fr", "a.fr"]).unwrap();
    let urls = ["https://a.fr/x"; 100];
    assert!(
        first
            .find_each(urls)
            .zip(second.find_each(urls))
            .eq([(Some(0), Some(1)); 100])
    );
}

#[test]
fn hosts_that_take_each_others_place_keep_their_own_entities() {
    let matcher = UrlMatcher::new((0..40_000).map(|site| format!("site{site}.org"))).unwrap();
    let sites = || (0..40_000).chain(0..40_000);
    assert!(
        matcher
            .find_each(sites().map(|site| format!("https://site{site}.org/a")))
            .eq(sites().map(Some))
    );
}

#[test]
fn a_batch_agrees_with_more_prefixes_than_the_caches_hold() {
    let mut prefixes = generated(300, 1);
    prefixes.extend((0..300).map(|site| format!("site{site}.org{}", "/a".repeat(1000))));
    for strict in [false, true] {
        assert_agrees(
            &builder(&prefixes, Rules::new().strict(strict)).build(),
            &generated(4000, 2),
        );
    }
}

#[test]
fn prefixes_are_added_as_in_a_loop() {
    let prefixes = generated(1000, 1);
    let mut together = UrlMatcher::builder(Rules::default());
    let refused = together.add_each(prefixes.iter().zip(0..));
    let refused: Vec<_> = refused
        .into_iter()
        .map(|one| (one.prefix, one.entity, one.error))
        .collect();
    let mut in_turn = UrlMatcher::builder(Rules::default());
    let mut refused_in_turn: Vec<(_, _, Error)> = Vec::new();
    for (entity, prefix) in prefixes.iter().enumerate() {
        if let Err(error) = in_turn.add(prefix, entity) {
            refused_in_turn.push((prefix, entity, error));
        }
    }
    assert!(!refused.is_empty() && !together.conflicts().is_empty());
    assert_eq!(refused, refused_in_turn);
    assert_eq!(together.conflicts(), in_turn.conflicts());
    let urls = generated(2000, 2);
    assert!(
        together
            .build()
            .lookup_each(&urls)
            .eq(in_turn.build().lookup_each(&urls))
    );
}
