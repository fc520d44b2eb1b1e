//! The matching rules.

use std::io::Write;
use std::path::Path;

use linkweave_prefix_trie::{Outcome, Rules, UrlMatcher};

const DEFAULT: Rules = Rules::new();
const STRICT: Rules = Rules::new().strict(true);
const ANY_CASE: Rules = Rules::new().ignore_case(true);

fn matcher(prefixes: impl IntoIterator<Item: AsRef<str>>, rules: Rules) -> UrlMatcher {
    let mut builder = UrlMatcher::builder(rules);
    for (entity, prefix) in prefixes.into_iter().enumerate() {
        builder.add(prefix.as_ref(), entity).unwrap();
    }
    builder.build()
}

#[test]
fn shared_cases() {
    check_shared("cases.jsonl");
}

#[test]
fn shared_platforms() {
    check_shared("platforms.jsonl");
}

fn check_shared(name: &str) {
    let path = &format!("{}/../../shared/data/matching/{name}", env!("CARGO_MANIFEST_DIR"));
    if !Path::new(path).exists() {
        assert!(std::env::var_os("CI").is_none(), "{path} is missing");
        // The test harness would hide what `eprintln!` says in a test that passes.
        let _ = writeln!(std::io::stderr(), "skipped: {path} is missing");
        return;
    }
    let cases = std::fs::read_to_string(path).unwrap();
    assert!(!cases.is_empty(), "{path} has no case");
    for line in cases.lines() {
        let case: serde_json::Value = serde_json::from_str(line).unwrap();
        let rules = Rules::new()
            .strict(case["options"]["strict"] == true)
            .ignore_case(case["options"]["ignore_case"] == true);
        let prefixes = case["prefixes"]
            .as_array()
            .unwrap()
            .iter()
            .map(|prefix| prefix.as_str().unwrap());
        let found = matcher(prefixes, rules).find(case["url"].as_str().unwrap());
        assert_eq!(found.map(|entity| entity as u64), case["match"].as_u64(), "{line}");
    }
}

#[test]
fn corners_of_the_rules() {
    let cases: &[(Rules, &str, &str, Option<usize>)] = &[
        (DEFAULT, ".uk *.gouv.fr", "http://bbc.co.uk/a", Some(0)),
        (DEFAULT, ".uk *.gouv.fr", "http://a.gouv.fr", Some(1)),
        (
            DEFAULT,
            "s:http|h:uk| s:https|h:co.uk|h:bbc|h:www|",
            "http://news.bbc.co.uk",
            Some(1),
        ),
        (DEFAULT, "a.fr/?p=1 a.fr#f", "http://b.a.fr/?p=1#f", None),
        (DEFAULT, "a.fr a.fr/b", "http://a.fr/b/../c", Some(0)),
        (DEFAULT, "a.fr a.fr/b", "http://a.fr\\c\\%2E%2e\\b", Some(1)),
        (DEFAULT, "a.fr/b%2Fc", "http://a.fr/b%252Fc", None),
        (DEFAULT, "localhost", "http://localhost:8001/a", Some(0)),
        (DEFAULT, "localhost/a", "http://localhost:8001/a", None),
        (DEFAULT, "http://127.0.0.1", "http://2130706433/", Some(0)),
        (DEFAULT, "gov.uk/a", "https://www.gov.uk/a", None),
        (
            DEFAULT,
            "a.www.ada.github.io www.github.io",
            "https://m.www.github.io",
            Some(1),
        ),
        (DEFAULT, "facebook.com/ada/*", "https://web.facebook.com/Ada/1", Some(0)),
        (DEFAULT, "m.me", "https://about.me", None),
        (DEFAULT, "www.tumblr.com", "https://tumblr.com/about", Some(0)),
        (
            DEFAULT,
            "tumblr.com www.tumblr.com",
            "https://m.tumblr.com/about",
            Some(1),
        ),
        (DEFAULT, "www.ada.tumblr.com", "https://ada.tumblr.com/", Some(0)),
        (DEFAULT, "www.free.fr", "http://ada.free.fr", None),
        (DEFAULT, "x.com/#!/NASA", "https://mobile.twitter.com/nasa", Some(0)),
        (DEFAULT, "github.com/ada/Repo", "https://github.com/ADA/repo", None),
        (DEFAULT, "gist.github.com/ada", "https://gist.github.com/ADA", Some(0)),
        (
            DEFAULT,
            "google.com a.fr",
            "https://a-fr.cdn.ampproject.org/c/s/www.a.fr/b",
            Some(1),
        ),
        (
            DEFAULT,
            "a.fr/s?b=1 a.fr/s?a1=1 a.fr/s?a=1",
            "a.fr/s?b=1&a1=1&a=1",
            Some(2),
        ),
        (DEFAULT, "a.fr/s?a=1 a.fr/s?b=1&c=1", "a.fr/s?c=1&a=1&b=1", Some(1)),
        (DEFAULT, "a.fr/s?a=1 a.fr/s?a=1#f", "a.fr/s/?z=1&a=1#f", Some(1)),
        (DEFAULT, "a.fr/s?a=1%26b=2", "a.fr/s?a=1&b=2", None),
        (DEFAULT, "a.fr/s#f", "a.fr/s/t#f", None),
        (ANY_CASE, "a.fr/École?q=A", "a.fr/%C3%A9cole?Q=a", Some(0)),
        (STRICT, "a.fr", "http://a.fr:8080/", None),
        (STRICT, "a.fr:8080", "https://www.a.fr:8080/", Some(0)),
        (STRICT, "h:fr|h:a|", "https://a.fr:443/", Some(0)),
        (STRICT, "https://a.fr a.fr/b", "https://a.fr/b", Some(1)),
        (STRICT, "twitter.com/nasa", "https://twitter.com/NASA", None),
        (STRICT, "twitter.com", "https://x.com/", None),
        (
            STRICT,
            "google.com a.fr",
            "https://google.com/url?q=http://a.fr",
            Some(0),
        ),
    ];
    for &(rules, prefixes, url, expected) in cases {
        assert_eq!(
            matcher(prefixes.split(' '), rules).find(url),
            expected,
            "{url} against {prefixes}"
        );
    }
}

#[test]
fn other_addresses_of_a_page() {
    let copy = "https://web.archive.org/web/2020/https://a.fr/b";
    let cases: &[(&str, &str, Option<usize>)] = &[
        // Copies.
        (".org a.fr", copy, Some(1)),
        (".org b.fr", copy, Some(0)),
        ("a.fr web.archive.org", copy, Some(1)),
        ("a.fr archive.org", copy, Some(1)),
        ("a.fr web.archive.org/web/2019", copy, Some(0)),
        (copy, "https://a.fr/b", None),
        ("a.fr translate.goog", "https://a-fr.translate.goog/", Some(1)),
        (
            "a.fr",
            "https://web.archive.org/web/1/https://a-fr.translate.goog/",
            Some(0),
        ),
        // Prefixes that only the form as written has.
        ("youtu.be", "https://youtu.be/abcdefghijk", Some(0)),
        ("youtu.be", "https://youtube.com/watch?v=abcdefghijk", None),
        (
            "youtube.com youtube.com/shorts",
            "https://youtube.com/shorts/abcdefghijk",
            Some(1),
        ),
        (
            "open.substack.com ada.substack.com",
            "https://open.substack.com/pub/ada",
            Some(1),
        ),
        ("vk.com/ada", "https://vk.com/ada?w=wall1_2", Some(0)),
        ("www.tumblr.com", "https://www.tumblr.com/ada/1", None),
        ("a.fr/users/ada", "https://a.fr/users/ada/statuses/1", Some(0)),
        // Posts.
        (
            "x.com/ada x.com/i/web/status/1",
            "https://x.com/ada/status/1/photo/1",
            Some(1),
        ),
        ("x.com/ada/status/1", "https://x.com/i/web/status/1", Some(0)),
        ("x.com/ada/status/1", "https://x.com/ada/status/2", None),
        ("x.com/ada/status/1/photo/2", "https://x.com/i/web/status/1", None),
        (
            "x.com/i/status/1 x.com/ada/status/1/photo",
            "https://x.com/ada/status/1/photo/1",
            Some(1),
        ),
        ("x.com/ada/status/1", "https://tiktok.com/@ada/video/1", None),
        ("reddit.com/r/a/comments/1b/title/", "https://redd.it/1b", Some(0)),
        // Authors.
        (
            "linkedin.com linkedin.com/company/cnrs",
            "https://linkedin.com/posts/cnrs_a-activity-1-b",
            Some(1),
        ),
        ("github.com/ada", "https://ada.github.io/cv", Some(0)),
        ("github.com/ada ada.github.io", "https://ada.github.io/cv", Some(1)),
        ("github.com", "https://ada.github.io/cv", None),
    ];
    for &(prefixes, url, expected) in cases {
        assert_eq!(
            matcher(prefixes.split(' '), DEFAULT).find(url),
            expected,
            "{url} against {prefixes}"
        );
    }
    assert_eq!(matcher(["a.fr"], STRICT).find(copy), None);
}

#[test]
fn a_crawler_gets_only_an_entitys_own_pages() {
    let matcher = matcher(
        ["a.fr", "instagram.com/ada", "www.tumblr.com", "github.com/ada"],
        DEFAULT,
    );
    for url in [
        "https://web.archive.org/web/2020/https://a.fr/",
        "https://instagram.com/accounts/login/?next=/ada/",
        "https://b.fr/@ada@a.fr",
        "https://ada.github.io/",
    ] {
        assert!(matcher.find(url).is_some() && matcher.find_live(url).is_none(), "{url}");
    }
    assert_eq!(matcher.find_live("https://instagram.com/stories/Ada/1"), Some(1));
    assert_eq!(matcher.find_live("https://www.tumblr.com/ada/1"), Some(2));
}

#[test]
fn an_index_file_stands_for_its_folder() {
    let cases: &[(Rules, &str, &str, Option<usize>)] = &[
        (DEFAULT, "a.fr a.fr/b/Default.aspx", "a.fr/b/c", Some(1)),
        (DEFAULT, "a.fr/b/index.html a.fr/b", "a.fr/b/c", Some(1)),
        (DEFAULT, "a.fr/b/index.html a.fr/b", "a.fr/b/index.html", Some(0)),
        (DEFAULT, "a.fr/index.html?utm_source=x", "a.fr/c", Some(0)),
        (
            DEFAULT,
            "a.fr/home a.fr/index a.fr/index.pdf a.fr/index.php?p=1 a.fr/index.html#f",
            "a.fr/c",
            None,
        ),
        (DEFAULT, "www.free.fr/index.html", "ada.free.fr", None),
        (STRICT, "a.fr/index.html", "a.fr/c", None),
    ];
    for &(rules, prefixes, url, expected) in cases {
        assert_eq!(
            matcher(prefixes.split(' '), rules).find(url),
            expected,
            "{url} against {prefixes}"
        );
    }
}

#[test]
fn a_stored_prefix_keeps_the_meaning_that_it_had_in_the_first_release() {
    let login = "instagram.com/accounts/login?next=%2Fnasa";
    let forum = "a.fr/?PHPSESSID=0123456789abcdef0123456789abcdef";
    let cases = [
        ("a.fr/index.html", "a.fr/c", false),
        ("a.fr/?s_cid=1", "a.fr/c", false),
        ("a.fr/?s_cid=1", "a.fr/?s_cid=2", false),
        ("a.fr/?s_cid=1", "a.fr/?p=2&s_cid=1", true),
        ("soundcloud.com/ada?si=1", "soundcloud.com/ada/rivers", false),
        (forum, "a.fr/c", false),
        (forum, forum, true),
        (login, "instagram.com/nasa", false),
        (login, login, true),
        ("exit.sc/?url=https:%2F%2Fa.fr", "a.fr/c", false),
        ("linkedin.com/safety/go?url=https:%2F%2Fa.fr", "a.fr/c", false),
        // These were known then.
        ("a.fr/?utm_source=x", "a.fr/c", true),
        ("x.com/NASA?s=20", "twitter.com/nasa/status/1", true),
        ("https://www.google.fr/url?q=https://a.fr/", "a.fr/c", true),
        (
            "https://l.facebook.com/l.php?u=https%3A%2F%2Fa.fr%2F%3Ffbclid%3D1",
            "a.fr/c",
            true,
        ),
    ];
    for (prefix, url, expected) in cases {
        let mut stored = UrlMatcher::builder(DEFAULT);
        stored.read_as_stored();
        stored.add(prefix, 0).unwrap();
        assert_eq!(stored.build().find(url).is_some(), expected, "{url} against {prefix}");
    }
}

#[test]
fn a_prefix_for_one_host_does_not_change_how_other_queries_are_read() {
    for other in ["b.fr", "only:b.fr", "www.tumblr.com/index.html"] {
        let matcher = matcher(["a.fr/?topic=7.0", other], DEFAULT);
        let url = "https://a.fr/?PHPSESSID=1;topic=7.0";
        assert_eq!(matcher.find(url), Some(0), "beside {other}");
        assert!(matcher.find_each([url]).eq([Some(0)]), "beside {other}");
    }
}

#[test]
fn a_stored_prefix_matches_a_parameter_that_shares_its_place_with_a_session_id() {
    let mut stored = UrlMatcher::builder(DEFAULT);
    stored.read_as_stored();
    stored.add("a.fr/?topic=7.0", 0).unwrap();
    let matcher = stored.build();
    assert_eq!(matcher.find("https://a.fr/?PHPSESSID=1;topic=7.0"), Some(0));
    assert_eq!(matcher.find("https://a.fr/?topic=7.0;jsessionid=1"), Some(0));
    assert_eq!(matcher.find("https://a.fr/?PHPSESSID=1;topic=8.0"), None);
}

#[test]
fn tells_why_a_url_has_no_match() {
    let matcher = matcher(["a.fr", "t.co/known"], DEFAULT);
    let outcomes = ["b.fr", "https://t.co/x", "N/A", " "].map(|url| matcher.lookup(url));
    assert_eq!(
        outcomes,
        [
            Outcome::Unmatched,
            Outcome::ShortLink,
            Outcome::Unreadable,
            Outcome::Empty
        ]
    );
    assert_eq!(matcher.find("https://t.co/known"), Some(1));
}

#[test]
fn a_contested_prefix_names_each_claimant_once() {
    for rules in [DEFAULT, STRICT] {
        let mut builder = UrlMatcher::builder(rules);
        for (prefix, entity) in [
            ("a.fr", 4),
            ("A.fr/", 4),
            ("a.fr", 2),
            ("a.fr", 4),
            ("a.fr.", 9),
            ("b.fr", 2),
        ] {
            builder.add(prefix, entity).unwrap();
        }
        let matcher = builder.build();
        let Outcome::Matched(claim) = matcher.lookup("https://a.fr/x") else {
            panic!("no match")
        };
        assert_eq!(claim.entities().collect::<Vec<_>>(), [4, 2, 9]);
        assert_eq!(
            matcher
                .conflicts()
                .map(|conflict| &*conflict.prefix)
                .collect::<Vec<_>>(),
            ["a.fr"]
        );
    }
}

/// A URL as its parts, so that the rules can be applied to it with no parser and no trie.
struct Parts {
    labels: Vec<&'static str>,
    path: Vec<&'static str>,
    parameters: Vec<&'static str>,
    fragment: Option<&'static str>,
}

impl Parts {
    fn random(rng: &mut fastrand::Rng) -> Self {
        let mut some = |most: usize| {
            (0..rng.usize(..=most))
                .map(|_| ["a", "ab"][rng.usize(..2)])
                .collect::<Vec<_>>()
        };
        let labels = [vec!["org", "site"], some(2)].concat();
        let path = some(2);
        let fragment = some(1).pop();
        let mut parameters = Vec::new();
        for parameter in ["a=1", "a=2", "b=1"] {
            if rng.u8(..3) == 0 {
                parameters.push(parameter);
            }
        }
        Self {
            labels,
            path,
            parameters,
            fragment: if fragment.is_some() && rng.bool() {
                fragment
            } else {
                None
            },
        }
    }

    fn spelled(&self, rng: &mut fastrand::Rng) -> String {
        let mut labels = self.labels.clone();
        labels.reverse();
        let mut parameters = self.parameters.clone();
        rng.shuffle(&mut parameters);
        let start = ["", "http://", "https://www.", "HTTP://M."][rng.usize(..4)];
        let path = self
            .path
            .join(["/", "//", "/./"][rng.usize(..3)])
            .replace('b', ["b", "%62"][rng.usize(..2)]);
        format!(
            "{start}{}/{path}?{}#{}",
            labels.join("."),
            parameters.join("&"),
            self.fragment.unwrap_or("")
        )
    }

    fn covers(&self, url: &Self) -> bool {
        if !self.parameters.is_empty() || self.fragment.is_some() {
            (&self.labels, &self.path) == (&url.labels, &url.path)
                && self
                    .parameters
                    .iter()
                    .all(|parameter| url.parameters.contains(parameter))
                && (self.fragment.is_none() || self.fragment == url.fragment)
        } else if self.path.is_empty() {
            url.labels.starts_with(&self.labels)
        } else {
            self.labels == url.labels && url.path.starts_with(&self.path)
        }
    }

    /// The winner has the least value. It has the most stems, and then the parameters that sort first. A fragment sorts
    /// last.
    fn precedence(&self) -> impl Ord + use<> {
        let ending: Vec<_> = self
            .parameters
            .iter()
            .copied()
            .chain(self.fragment.map(|_| "~"))
            .collect();
        (
            std::cmp::Reverse(self.labels.len() + self.path.len() + ending.len()),
            ending,
        )
    }
}

#[test]
fn equals_a_naive_scan() {
    let mut rng = fastrand::Rng::with_seed(3);
    for _ in 0..200 {
        let prefixes: Vec<_> = (0..rng.usize(1..150)).map(|_| Parts::random(&mut rng)).collect();
        let matcher = matcher(prefixes.iter().map(|prefix| prefix.spelled(&mut rng)), DEFAULT);
        for _ in 0..200 {
            let url = Parts::random(&mut rng);
            let expected = (0..prefixes.len())
                .filter(|&i| prefixes[i].covers(&url))
                .min_by_key(|&i| prefixes[i].precedence());
            let text = url.spelled(&mut rng);
            assert_eq!(matcher.find(&text), expected, "{text}");
        }
    }
}
