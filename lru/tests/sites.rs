//! The examples in the table of sites, and the outside cases for it.

#[expect(dead_code, reason = "these tests need no generated URLs")]
mod common;

use linkweave_lru::{
    Boundary, Key, KeyReader, Prefix, Rules, actor, is_short_link, normalize, page_url, parse, past_login, unwrapped,
};

fn key(url: &str) -> Key<'_> {
    Key::new(url, Rules::default()).unwrap_or_else(|error| panic!("{url}: {error}"))
}

fn page(key: &Key<'_>) -> String {
    Boundary::Page.cut(key).to_string()
}

fn examples() -> Vec<String> {
    let table: toml::Table = include_str!("../sites.toml").parse().unwrap();
    let examples = table.values().flat_map(|entry| entry["examples"].as_array().unwrap());
    examples.map(|example| example.as_str().unwrap().to_owned()).collect()
}

/// If an example does not hold, what was found in its place.
fn contradiction(example: &str) -> Option<String> {
    let (url, claim) = example.split_once(' ').unwrap();
    let (verb, other) = claim.rsplit_once(' ').unwrap();
    let post = |url| key(url).post().map(|post| (post.platform, post.id));
    let (found, holds) = match verb {
        "is" | "is not" if other == "short" => {
            let is_short = key(url).is_short_link();
            assert_eq!(is_short, is_short_link(&parse(url).unwrap()), "{url}");
            (format!("short: {is_short}"), is_short == (verb == "is"))
        }
        "is" | "is not" => (
            page(&key(url)),
            (page(&key(url)) == page(&key(other))) == (verb == "is"),
        ),
        "belongs to" => (actor(url).unwrap(), actor(url).unwrap() == other),
        "is cleaned to" => (normalize(url).unwrap(), normalize(url).unwrap() == other),
        "is the same post as" => (
            format!("{:?}", [post(url), post(other)]),
            post(url).is_some() && post(url) == post(other),
        ),
        "is a copy of" => {
            let original = key(url).original().map(|original| page(&original));
            (format!("{original:?}"), original == Some(page(&key(other))))
        }
        "may be by" => {
            let owners: Vec<_> = key(url)
                .owners()
                .iter()
                .map(|owner| owner.actor().to_string())
                .collect();
            (format!("{owners:?}"), owners.iter().any(|owner| owner == other))
        }
        _ => (format!("the unknown words `{verb}`"), false),
    };
    (!holds).then_some(found)
}

#[test]
fn the_examples_hold() {
    let mut wrong = Vec::new();
    for example in examples() {
        if let Some(found) = contradiction(&example) {
            wrong.push(format!("{example}\n    but found {found}"));
        }
    }
    assert!(wrong.is_empty(), "in sites.toml:\n{}", wrong.join("\n"));
}

/// The examples cut short at each byte, and with each byte doubled or in upper case, come near to every rule.
#[test]
fn near_misses_of_the_examples_are_read_consistently() {
    for example in examples() {
        let url = example.split(' ').next().unwrap();
        for at in 1..url.len() {
            let (start, end) = url.split_at(at);
            assert_read_consistently(start);
            assert_read_consistently(&[start, &url[at - 1..]].concat());
            assert_read_consistently(&[start, &end.to_uppercase()].concat());
        }
    }
}

/// The fast paths agree with the slow one, boundaries read back, and normalising is stable.
fn assert_read_consistently(text: &str) {
    let Ok(key) = Key::new(text, Rules::default()) else {
        return;
    };
    let parsed = Key::parsed(text, Rules::default()).unwrap();
    assert_eq!(page(&key), page(&parsed), "{text}");

    let mut reader = KeyReader::default();
    if reader.prefix(key.host()).is_ok()
        && let Some(plain) = reader.plain_key(text)
    {
        assert_eq!(page(&plain), page(&key), "{text}");
        assert!(key.original().is_none(), "{text}");
    }

    if key.host().split('.').any(str::is_empty) {
        return;
    }
    for prefix in [key.actor(), Boundary::Page.cut(&key), Boundary::Path(1).cut(&key)] {
        let read_back = Prefix::new(&prefix.to_string(), Rules::default()).unwrap();
        assert_eq!(read_back.to_string(), prefix.to_string(), "{text}");
    }
    if let Ok(clean) = normalize(text) {
        assert_eq!(normalize(&clean).as_ref(), Ok(&clean), "{text}");
    }
}

#[test]
fn shared_actors() {
    let Some(path) = common::shared("matching/actors.jsonl") else {
        return;
    };
    let cases = std::fs::read_to_string(path).unwrap();
    assert!(!cases.is_empty());
    for line in cases.lines() {
        let case: serde_json::Value = serde_json::from_str(line).unwrap();
        assert_eq!(actor(case["url"].as_str().unwrap()).unwrap(), case["actor"], "{line}");
    }
}

#[test]
fn signed_links_stay_whole() {
    let hash = "8f14e45fceea167a5a36dedd4bea2543";
    for tail in [
        format!("/a%7eb%2fc.pdf?X-Amz-Credential=A%2F1&utm_source=a&X-Amz-Signature={hash}"),
        format!("/a?x-goog-signature={hash}&sid={hash}"),
        "/a;jsessionid=1?Expires=1&Signature=a~b_&Key-Pair-Id=K&gclid=1".to_owned(),
        "/a?sv=2022-11-02&si=policy&sr=b&sig=aB%2B3%3D&&utm_id=1".to_owned(),
        format!("/a.jpg?width=620&s={hash}"),
        format!("/a.png?s={hash}"),
        format!("/a?ex=1&is=2&hm={hash}&"),
        format!("/a?utm_medium=b&hdnts=exp=1~hmac={hash}"),
    ] {
        let url = format!("https://files.example{tail}");
        assert_eq!(normalize(&format!("{url}#page=2")).unwrap(), url);
        assert_eq!(page_url(parse(&url).unwrap()).as_str(), url);
        let escaped = percent_encoding::utf8_percent_encode(&url, percent_encoding::NON_ALPHANUMERIC);
        assert_eq!(
            normalize(&format!("https://www.google.com/url?q={escaped}&sig={hash}")).unwrap(),
            url
        );
    }
    for (tail, clean) in [
        ("/?sign=leo&utm_id=1", "/?sign=leo"),
        (&format!("/?guce_referrer_sig={hash}"), "/"),
    ] {
        assert_eq!(
            normalize(&format!("https://a.example{tail}")).unwrap(),
            format!("https://a.example{clean}")
        );
    }
}

#[test]
fn a_crawler_sees_logins_and_copies_as_they_are() {
    let login = "https://www.instagram.com/accounts/login/?next=/nasa/";
    for text in [
        login,
        "https://web.archive.org/web/2020/https://a.example/",
        "https://a.example/@ada@b.example",
    ] {
        let url = parse(text).unwrap();
        assert_eq!(page_url(unwrapped(url.clone())), url);
        assert_eq!(
            Key::live(text, Rules::default()).unwrap().actor().host(),
            linkweave_lru::site(&url)
        );
    }
    assert_eq!(
        Key::live(login, Rules::default()).unwrap().actor().to_string(),
        "instagram.com"
    );
    assert_eq!(
        past_login(parse(login).unwrap()).as_str(),
        "https://www.instagram.com/nasa/"
    );
}

#[test]
fn a_path_boundary_keeps_numbered_accounts_apart() {
    assert_eq!(
        Boundary::Path(1).cut(&key("facebook.com/12/posts/9")).to_string(),
        "facebook.com/profile.php?id=12"
    );
}
