//! One table of cases for each operation.

use linkweave_lru::{
    Error, Key, KeyStem, Lru, MAX_URL_BYTES, Prefix, Rules, domain, normalize, page_url, parse, registered_domain,
    split_prefixes,
};

#[test]
fn to_lru() {
    for (url, lru) in [
        (
            "https://www.lemonde.fr/economie",
            "s:https|h:fr|h:lemonde|h:www|p:economie|",
        ),
        ("lemonde.fr", "s:http|h:fr|h:lemonde|"),
        (
            "https://a:b@bbc.co.uk:8080/a//b/?x=1&y#top",
            "s:https|t:8080|h:uk|h:co|h:bbc|p:a|p:|p:b|p:|q:x=1&y|f:top|u:a|w:b|",
        ),
        ("http://127.0.0.1:80/a|b", "s:http|h:127.0.0.1|p:a%7Cb|"),
        ("http://[::1]/", "s:http|h:[::1]|"),
        ("http://Bücher.example./é", "s:http|h:example|h:xn--bcher-kva|p:%C3%A9|"),
    ] {
        assert_eq!(Lru::from_url(url).unwrap().as_str(), lru);
    }
}

#[test]
fn from_lru() {
    let url = |lru: &str| lru.parse::<Lru>()?.to_url();
    assert_eq!(
        url("s:https|t:8080|h:co.uk|h:bbc|p:a|p:|q:x=1|f:top|").unwrap(),
        "https://bbc.co.uk:8080/a/?x=1#top"
    );
    assert_eq!(url("h:fr|h:lemonde").unwrap(), "http://lemonde.fr");
    assert_eq!(url("s:http|h:fr|h:a|q:x=1|").unwrap(), "http://a.fr/?x=1");
    for (lru, position) in [
        ("lemonde.fr", 1),
        ("s:http|p:a|h:fr|", 3),
        ("s:http|t:x|", 2),
        ("s:http|h:fr|h:a@b|", 3),
    ] {
        assert!(
            matches!(url(lru), Err(Error::BadStem { position: at, .. }) if at == position),
            "{lru}"
        );
    }
}

#[test]
fn what_is_a_url() {
    for url in [
        "a.fr",
        "localhost",
        "localhost:8001/a",
        "a.fr:81",
        "//a.fr",
        "127.0.0.1",
        "[::1]:8",
        "http://intranet",
        "a.fr/@b",
    ] {
        assert!(parse(url).is_ok(), "{url}");
    }
    for text in [
        "",
        "N/A",
        "42",
        "3.14",
        "1.2.3",
        "desk@a.fr",
        "mailto:a@b.fr",
        "ftp://a.fr",
        "/a.html",
        "no.",
        ".uk",
        "a b.fr",
    ] {
        assert!(parse(text).is_err(), "{text}");
    }
    let long = format!("http://a.fr/{}", "a".repeat(MAX_URL_BYTES));
    assert_eq!(Key::new(&long, Rules::default()).unwrap_err(), Error::TooLong);
}

#[test]
fn normalizing() {
    for (url, clean) in [
        ("Example.org.", "http://example.org/"),
        (
            "https://u:p@www.a.fr:443/A/?b=2&utm_Source=x&a=1&fbclid=y#top",
            "https://www.a.fr/A/?b=2&a=1",
        ),
        (
            "http://a.fr/?utm_source=x&amp;id=3&amp;utm_medium=y",
            "http://a.fr/?id=3",
        ),
        ("http://a.fr/%7eb%2fc%c3%a9", "http://a.fr/~b%2Fc%C3%A9"),
        ("http://a.fr/app#!/page", "http://a.fr/app#!/page"),
        ("http://twitter.com/#!/NASA?s=20", "http://twitter.com/NASA"),
        ("http://a.fr/?s=search", "http://a.fr/?s=search"),
        (
            "https://www.google.co.uk/url?q=&url=https%3A%2F%2Fa.fr%2Fc++%3Fxtor%3D1",
            "https://a.fr/c++",
        ),
        (
            "https://l.facebook.com/l.php?u=https%3A%2F%2Fgoogle.fr%2Furl%3Fq%3Dhttp%3A%2F%2Fa.fr&h=1",
            "http://a.fr/",
        ),
        ("https://www.google.fr//%61mp//s/a.fr/b", "https://a.fr/b"),
        ("https://fr-fr.facebook.com/l.php?u=https%3A%2F%2Fa.fr", "https://a.fr/"),
        (
            "https://a-fr.cdn.ampproject.org/v/s/a.fr/b?amp_js_v=0.1&p=2",
            "https://a.fr/b?p=2",
        ),
        ("https://www.google.com/amp/a.fr/b", "http://a.fr/b"),
    ] {
        assert_eq!(normalize(url).unwrap(), clean);
    }
    for url in [
        "https://www.google.com/search?q=https://a.fr/",
        "https://www.google.com/url?q=a.fr",
        "https://www.google.com/url?q=javascript:alert(1)",
        "https://google.example.com/url?q=https://a.fr/",
        "https://a.fr/login?next=/x",
        "https://www.facebook.com/sharer.php?u=https://a.fr/",
    ] {
        assert_eq!(normalize(url).unwrap(), url);
    }
}

#[test]
fn domains() {
    for (url, expected) in [
        ("https://a.b.gov.uk/x", Some("b.gov.uk")),
        ("127.0.0.1:8", Some("127.0.0.1")),
        ("github.io", None),
    ] {
        assert_eq!(domain(url).unwrap().as_deref(), expected);
    }
}

#[test]
fn short_links() {
    for (url, short) in [
        ("https://t.co/a", true),
        ("www.bit.ly/a", true),
        ("bit.ly", false),
        ("i.redd.it/a.png", false),
    ] {
        for strict in [false, true] {
            let key = Key::new(url, Rules::new().strict(strict)).unwrap();
            assert_eq!(key.is_short_link(), short, "{url}");
        }
    }
}

#[test]
fn cells() {
    let cases: &[(&str, Option<&str>, &[&str])] = &[
        (" a.fr\nb.fr\u{a0}c.fr ", None, &["a.fr", "b.fr", "c.fr"]),
        (
            "http://a.fr|b.example;//c.fr,localhost,",
            None,
            &["http://a.fr", "b.example", "//c.fr", "localhost"],
        ),
        (
            "a.fr/x|https://b.fr/y, c.fr/z;;WWW.D.FR",
            None,
            &["a.fr/x", "https://b.fr/y", "c.fr/z", "WWW.D.FR"],
        ),
        ("a.de/0,1518,826540,00.html", None, &["a.de/0,1518,826540,00.html"]),
        ("a.fr/Foo,_Inc.;x=1?y=a|b", None, &["a.fr/Foo,_Inc.;x=1?y=a|b"]),
        (
            "s:http|h:fr|h:a|p:b,c.fr| s:http|h:fr|h:b|",
            None,
            &["s:http|h:fr|h:a|p:b,c.fr|", "s:http|h:fr|h:b|"],
        ),
        ("s:http|h:fr|h:a|", Some("|"), &["s:http|h:fr|h:a|"]),
        ("a.fr/x y,b.fr + c.fr", Some("+"), &["a.fr/x y,b.fr", "c.fr"]),
        ("a.fr/x,b.fr", Some(""), &["a.fr/x,b.fr"]),
        (" | ", None, &[]),
        ("a.fr/x;192.0.2.1/y| ", None, &["a.fr/x", "192.0.2.1/y"]),
    ];
    for &(cell, separator, expected) in cases {
        assert_eq!(split_prefixes(cell, separator), expected);
    }
}

#[test]
fn a_host_that_ends_in_dots_has_a_name() {
    assert!(
        Prefix::new("*.é6..", Rules::default())
            .unwrap()
            .name()
            .starts_with("É6")
    );
}

#[test]
fn pages_and_sites() {
    for (url, page, site) in [
        (
            "http://www.a.co.uk/News/page:1?b=%7e&&a#top",
            "http://www.a.co.uk/News/page:1?b=%7e&&a",
            "a.co.uk",
        ),
        (
            "https://m.ada.tumblr.com/?utm_source=x&p=2",
            "https://m.ada.tumblr.com/?p=2",
            "ada.tumblr.com",
        ),
        (
            "https://twitter.com/#!/nasa?s=1",
            "https://twitter.com/nasa",
            "twitter.com",
        ),
        ("http://127.0.0.1:81/?fbclid=1", "http://127.0.0.1:81/", "127.0.0.1:81"),
    ] {
        let url = parse(url).unwrap();
        assert_eq!(linkweave_lru::site(&url), site);
        assert_eq!(page_url(url).as_str(), page);
    }
}

#[test]
fn session_ids_are_no_part_of_a_page() {
    for (written, page) in [
        ("/news;jsessionid=1A530637289A03B07199A44E8D531427", "/news"),
        ("/;JSESSIONID=abc.node1?p=2", "/?p=2"),
        ("/a;lang=fr;jsessionid=abc/b", "/a;lang=fr/b"),
        ("/(S(lit3py55t21z5v55vlm25s55))/order.aspx", "/order.aspx"),
        ("/shop/(X(1)S(lit3py55t21z5v55vlm25s55))/", "/shop/"),
        ("/?PHPSESSID=1", "/"),
        ("/?PHPSESSID=1;topic=7.0", "/?topic=7.0"),
        ("/?a=1;jsessionid=AB&b=2", "/?a=1&b=2"),
        ("/?PHPSESSID=1&amp;p=2", "/?p=2"),
        ("/a.cfm?id=3&CFID=123&CFTOKEN=456", "/a.cfm?id=3"),
        ("/?ASPSESSIONIDQQGGGNCG=LKLDFFKCINFLDMFHCBCBMFLJ", "/"),
        (
            "/viewtopic.php?t=9&sid=8f14e45fceea167a5a36dedd4bea2543",
            "/viewtopic.php?t=9",
        ),
        (
            "/showthread.php?s=8f14e45fceea167a5a36dedd4bea2543&t=9",
            "/showthread.php?t=9",
        ),
        ("/?sessionid=k3j9x0q7m2v8c1b5n4z6w8e2r7", "/"),
    ] {
        let url = format!("http://a.example{written}");
        assert_eq!(
            page_url(parse(&url).unwrap()).as_str(),
            format!("http://a.example{page}")
        );
        assert_eq!(normalize(&url).unwrap(), format!("http://a.example{page}"));
        assert_eq!(
            Prefix::new(&url, Rules::default()),
            Prefix::new(&format!("http://a.example{page}"), Rules::default())
        );
    }
    for path in [
        "/article.php?sid=1234",
        "/?sid=20240101123456789012",
        "/?session=2024-budget-session-of-parliament",
        "/SE/?SID=SV_7kQm2PzXw9LbT4c",
        "/?sid=AnnualReport2023Part1Final",
        "/?s=jsessionid",
        "/?cfid=12",
        "/a;b=1/wiki/Mercury_(planet)",
        "/docs;jsessionid",
    ] {
        let url = format!("http://a.example{path}");
        assert_eq!(page_url(parse(&url).unwrap()).as_str(), url);
        assert_eq!(normalize(&url).unwrap(), url);
    }
}

#[test]
fn registered_domains_take_in_hosted_sites() {
    for (url, expected) in [
        ("d1.news.bbc.co.uk", "bbc.co.uk"),
        ("ada.tumblr.com", "tumblr.com"),
        ("ada.github.io", "github.io"),
        ("d7.a.example.", "a.example"),
        ("http://co.uk", "co.uk"),
        ("127.0.0.1:8001", "127.0.0.1:8001"),
    ] {
        assert_eq!(registered_domain(&parse(url).unwrap()), expected);
    }
}

#[test]
fn stems_have_a_readable_text() {
    let cases: &[(Rules, &str, &[&str])] = &[
        (
            Rules::new(),
            "www.a.fr/caf%C3%A9?q=x+y&n%00=1#top",
            &["fr", "a", "café", "n\0=1", "q=x y", "top"],
        ),
        (Rules::new(), "localhost:81/a", &["localhost", "81", "a"]),
        (Rules::new(), "only:a.fr", &["fr", "a", ""]),
        (Rules::new().strict(true), "https://a.fr:81", &["https:81", "fr", "a"]),
        (
            Rules::new().strict(true),
            "a.fr",
            &["http", "fr", "a", "https", "fr", "a"],
        ),
    ];
    for &(rules, text, expected) in cases {
        let prefix = Prefix::new(text, rules).unwrap();
        let stems: Vec<_> = prefix.stem_lists().flatten().map(KeyStem::text).collect();
        assert_eq!(stems, expected);
    }
}

#[test]
fn stems_begin_like_the_sample_of_their_kind() {
    let prefix = Prefix::new("http://localhost/b?c#d", Rules::default()).unwrap();
    let samples = [
        KeyStem::SAMPLE_SEGMENT,
        KeyStem::SAMPLE_PARAMETER,
        KeyStem::SAMPLE_FRAGMENT,
    ];
    let stems: Vec<_> = prefix.stems().skip(1).collect();
    assert_eq!(stems.len(), samples.len());
    for (stem, sample) in stems.into_iter().zip(samples) {
        assert_eq!(stem.opaque_bytes()[0], sample.opaque_bytes()[0]);
        assert!(stem.opaque_bytes().len() > 1);
    }
}

#[test]
fn prefixes_have_a_text_and_a_name() {
    for (written, text, name) in [
        ("https://www.lemonde.fr/", "lemonde.fr", "Lemonde.fr"),
        (
            "blog.sciences-po.fr/a",
            "blog.sciences-po.fr/a",
            "blog.Sciences-Po.fr /a",
        ),
        (
            "a.fr/b/c%2Cd?y=1&x%00=2#f",
            "a.fr/b/c%2Cd?x%00=2&y=1#f",
            "A.fr /.../c,d ?x =2&y=1#f",
        ),
        ("*.uk", ".uk", "Uk"),
        ("www.tumblr.com", "only:tumblr.com", "Tumblr.com"),
        ("https://127.0.0.1:80", "https://127.0.0.1:80", "127.0.0.1:80"),
    ] {
        let prefix = Prefix::new(written, Rules::default()).unwrap();
        assert_eq!(prefix.to_string(), text);
        assert_eq!(prefix.name(), name);
    }
}
