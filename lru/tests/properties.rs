//! What must hold of every URL.

mod common;

use linkweave_lru::{Boundary, Error, Key, KeyReader, Lru, Prefix, Rules, domain, normalize, page_url, parse};
use linkweave_lru::{Scheme, TailStem, write_actor, write_domain, write_normalized};

/// All of a key that matching depends on.
#[derive(Debug, PartialEq)]
struct Stems {
    scheme: Option<Scheme>,
    port: Option<u16>,
    labels: Vec<Vec<u8>>,
    segments: Vec<Vec<u8>>,
    parameters: Vec<TailStem<'static>>,
    fragment: Option<Vec<u8>>,
    is_short_link: bool,
}

fn stems(key: Result<Key<'_>, Error>) -> Result<Stems, Error> {
    let key = key?;
    let tail = key.tail();
    Ok(Stems {
        scheme: key.scheme(),
        port: key.port(),
        labels: key.labels().map(|label| label.opaque_bytes().to_vec()).collect(),
        segments: tail.segments().map(bytes_of).collect(),
        parameters: tail.parameters(),
        fragment: tail.fragment().map(bytes_of),
        is_short_link: key.is_short_link(),
    })
}

fn bytes_of(stem: TailStem<'_>) -> Vec<u8> {
    stem.as_stem().opaque_bytes().to_vec()
}

#[test]
fn the_fast_path_equals_the_url_crate() {
    let mut reader = KeyReader::default();
    for url in common::all_urls() {
        for rules in [Rules::default(), Rules::new().strict(true).ignore_case(true)] {
            assert_eq!(
                stems(Key::new(&url, rules)),
                stems(Key::parsed(&url, rules)),
                "{url:?} under {rules:?}"
            );
        }
        // A reader is right only under the suffixes of its prefixes.
        if reader.prefix(&url).is_ok()
            && let Some(plain) = reader.plain_key(&url)
        {
            assert_eq!(stems(Ok(plain)), stems(Key::new(&url, Rules::default())), "{url:?}");
        }
    }
}

#[test]
fn a_plain_url_gives_what_a_parsed_one_does() {
    let functions = [write_normalized, write_domain, write_actor, Lru::write_from_url];
    for url in common::all_urls() {
        // Only the `url` crate reads a scheme in upper case.
        let Some(rest) = url
            .strip_prefix("http")
            .filter(|rest| rest.starts_with("://") || rest.starts_with("s://"))
        else {
            continue;
        };
        let upper_case = format!("HTTP{rest}");
        for function in functions {
            assert_eq!(appended(function, &url), appended(function, &upper_case), "{url:?}");
        }
    }
}

#[test]
fn an_lru_in_text_form_gives_its_url() {
    let cases = [
        (
            "s:https|t:81|h:fr|h:a|p:b|p:|q:c|f:d|u:e|w:f|",
            Some("https://e:f@a.fr:81/b/?c#d"),
        ),
        ("h:fr|h:a|f:d", Some("http://a.fr/#d")),
        (
            "h:a|h:b|h:c|h:d|h:e|h:f|h:g|h:h|h:i|h:j|u:|",
            Some("http://j.i.h.g.f.e.d.c.b.a"),
        ),
        ("s:https|p:a|", None),
        ("s:ftp|h:fr|h:a|", None),
        ("h:fr|h:a b|", None),
        ("h:fr|h:a|f:d|p:b|", None),
        ("h:fr|h:a||", None),
        ("h:fr|h:a|p:b/c|", None),
    ];
    for (lru, url) in cases {
        let written = appended(Lru::write_to_url, lru);
        assert_eq!(written.as_deref().ok(), url, "{lru}");
        assert_eq!(written, lru.parse().and_then(|lru: Lru| lru.to_url()), "{lru}");
    }
}

/// What a function adds to a text, which it must leave as it was if it fails.
fn appended(function: fn(&str, &mut String) -> Result<(), Error>, text: &str) -> Result<String, Error> {
    let mut out = String::from("kept");
    let outcome = function(text, &mut out);
    assert!(
        out.starts_with("kept") && (outcome.is_ok() || out == "kept"),
        "{text:?}"
    );
    outcome.map(|()| out.split_off("kept".len()))
}

#[test]
fn strict_stems_are_the_parts_that_the_url_crate_finds() {
    for text in common::all_urls() {
        let Ok(url) = parse(&text) else { continue };
        let key = Key::new(&text, Rules::new().strict(true)).unwrap();
        if let Some(name) = url.domain().filter(|name| *name != "." && !name.ends_with("..")) {
            assert!(
                key.labels()
                    .map(|label| label.text())
                    .eq(name.trim_end_matches('.').rsplit('.')),
                "{text:?}"
            );
        }
        // Where there may be a session id, its own cases say what is left.
        let url = if url.path().contains([';', '(']) {
            page_url(url)
        } else {
            url
        };
        let segments = url.path_segments().unwrap().filter(|segment| !segment.is_empty());
        let decoded =
            segments.map(|segment| percent_encoding::percent_decode_str(&format!("/{segment}")).collect::<Vec<_>>());
        assert!(key.tail().segments().map(bytes_of).eq(decoded), "{text:?}");
    }
}

#[test]
fn lrus_round_trip() {
    for text in common::all_urls() {
        let Ok(mut url) = parse(&text) else { continue };
        let lru = Lru::from_url(&text).unwrap();
        assert_eq!(lru.as_str().parse().as_ref(), Ok(&lru), "{text:?}");
        let back = lru.to_url().unwrap();
        assert_eq!(Lru::from_url(&back).unwrap(), lru, "{text:?}");
        if url.host_str().unwrap().ends_with('.') {
            continue;
        }
        url = parse(&url.as_str().replace('|', "%7C")).unwrap();
        assert_eq!(parse(&back).unwrap(), url, "{text:?}");
    }
}

#[test]
fn normalizing_is_stable_and_keeps_the_page() {
    for url in common::all_urls() {
        let Ok(clean) = normalize(&url) else {
            assert!(parse(&url).is_err(), "{url:?}");
            continue;
        };
        assert_eq!(normalize(&clean).as_ref(), Ok(&clean), "{url:?}");
        // As a prefix, a fragment counts and a leading dot means a whole domain.
        if !url.contains('#') && !url.contains("%23") && !clean.contains("://.") && !clean.ends_with("/*") {
            let prefix = |text: &str| Prefix::new(text, Rules::default());
            assert_eq!(prefix(parse(&url).unwrap().as_str()), prefix(&clean), "{url:?}");
        }
    }
}

#[test]
fn domains_follow_the_public_suffix_list() {
    let Some(path) = common::shared("urls/psl_tests.txt") else {
        return;
    };
    let cases = std::fs::read_to_string(path).unwrap();
    let cases: Vec<_> = cases
        .lines()
        .filter(|line| !line.starts_with("//"))
        .filter_map(|line| line.split_once(' '))
        .collect();
    assert!(cases.len() > 50);
    for (host, expected) in cases {
        let expected = (expected != "null").then(|| parse(expected).unwrap().host_str().unwrap().to_owned());
        assert_eq!(domain(host).ok().flatten(), expected, "{host}");
    }
}

#[test]
fn a_boundary_reads_back_as_it_was_written() {
    for url in common::all_urls() {
        let Ok(key) = Key::new(&url, Rules::default()) else {
            continue;
        };
        if key
            .host()
            .split('.')
            .all(|label| label.starts_with(|c: char| c.is_ascii_alphanumeric()))
        {
            let cuts = [Boundary::Auto, Boundary::Domain, Boundary::Path(1)].map(|rule| rule.cut(&key));
            for prefix in cuts.into_iter().chain(Boundary::account(&key)) {
                assert_eq!(
                    Prefix::new(&prefix.to_string(), Rules::default()).as_ref(),
                    Ok(&prefix),
                    "{url:?} gave {prefix}"
                );
            }
        }
    }
}
