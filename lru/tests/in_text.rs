//! URLs in prose, Markdown and HTML: our own cases, twitter-text's, real URLs, and random text.

#[expect(dead_code, reason = "this file needs only some of the helpers")]
mod common;

use std::borrow::Cow;
use std::time::{Duration, Instant};

use linkweave_lru::{find_urls, parse};
use yaml_rust2::YamlLoader;

/// Each case is a text and its URLs, with a space between them.
fn check(cases: &[(&str, &str)]) {
    let mut wrong = Vec::new();
    for (text, expected) in cases {
        let found = find_urls(text).collect::<Vec<_>>().join(" ");
        if found != *expected {
            wrong.push(format!("{text}\n  found    {found}\n  expected {expected}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn punctuation_is_left_out() {
    check(&[
        ("", ""),
        (
            "Read https://a.fr/x. Then HTTP://B.FR/Y?!",
            "https://a.fr/x HTTP://B.FR/Y",
        ),
        (
            "(see https://a.fr/wiki/Primer_(film)).",
            "https://a.fr/wiki/Primer_(film)",
        ),
        (
            "https://a.fr/x(see this) https://a.fr/?a[]=1",
            "https://a.fr/x https://a.fr/?a[]=1",
        ),
        (
            "«https://a.fr/été» “https://a.fr/y” https://a.fr/z—yes",
            "https://a.fr/été https://a.fr/y https://a.fr/z",
        ),
        (
            "['https://a.fr/Moore's_law','https://b.fr/']",
            "https://a.fr/Moore's_law https://b.fr/",
        ),
        (
            "https://a.fr/x's https://a.fr/wiki/Macy's",
            "https://a.fr/x https://a.fr/wiki/Macy's",
        ),
        (
            "👉https://a.fr/x😅 https://a.fr❤️ word:https://b.fr/-",
            "https://a.fr/x https://a.fr https://b.fr/-",
        ),
        (
            "https://a.fr.Then https://a.fr--and https://www.Example.Com",
            "https://a.fr https://a.fr https://www.Example.Com",
        ),
        (
            "https://a.fr/x,https://b.fr|https://c.frhttps://d.fr",
            "https://a.fr/x https://b.fr https://c.fr https://d.fr",
        ),
        (
            "https://a.fr/web/2020/https://b.fr/?u=http://c.fr",
            "https://a.fr/web/2020/https://b.fr/?u=http://c.fr",
        ),
        ("https://a.fr/x https://a.fr/x", "https://a.fr/x https://a.fr/x"),
    ]);
}

#[test]
fn hosts() {
    check(&[
        (
            "http://localhost:80/a, http://10.0.0.1. http://[::1]/",
            "http://localhost:80/a http://10.0.0.1 http://[::1]/",
        ),
        (
            "https://ada:pw@a.fr/x https://a.internal: yes",
            "https://ada:pw@a.fr/x https://a.internal",
        ),
        ("http:// https://www. http://1.2.3 http://http://a.fr", "http://a.fr"),
        ("http://a.fr./x", "http://a.fr./x"),
        ("ftp://a.com/b.com at://ada.bsky.social/x mailto:ada@a.com", ""),
    ]);
}

#[test]
fn other_scripts() {
    check(&[
        (
            "请看https://a.cn/x，还有https://b.cn/y。谢谢",
            "https://a.cn/x https://b.cn/y",
        ),
        (
            "詳細はhttps://a.jp/news/をご覧ください（https://b.jp/1です）",
            "https://a.jp/news/ https://b.jp/1",
        ),
        (
            "https://a.jp/wiki/2020年の東京 https://a.cn/s?q=河流&p=2",
            "https://a.jp/wiki/2020年の東京 https://a.cn/s?q=河流&p=2",
        ),
        (
            "https://a.kr/entry/한글-제목 https://a.kr/12에서",
            "https://a.kr/entry/한글-제목 https://a.kr/12",
        ),
        (
            "انظر https://a.net/مقال، وexample.com؟ \u{202b}https://b.net/x\u{202c}",
            "https://a.net/مقال example.com https://b.net/x",
        ),
        (
            "https://a.in/wiki/हिन्दी। ดูที่a.co.th/xครับ",
            "https://a.in/wiki/हिन्दी a.co.th/x",
        ),
        (
            "访问https://a.cn/了解更多 https://a.jp/ada_です",
            "https://a.cn/ https://a.jp/ada_",
        ),
        ("пример.рф, но не конец.Москва или сайт.онлайн", "пример.рф"),
    ]);
}

#[test]
fn markdown() {
    check(&[
        (
            "[a](https://a.fr/Inc.) [b](https://b.fr/x_(y) \"title\")",
            "https://a.fr/Inc. https://b.fr/x_(y)",
        ),
        (
            r"[a](https://a.fr/x_(y\)) [b](https://b.fr/x_\(y\))",
            "https://a.fr/x_(y) https://b.fr/x_(y)",
        ),
        (
            r"[https://a.fr/x\_y](https://a.fr/x_y) https://b.fr/x\_y",
            "https://a.fr/x_y https://b.fr/x_y",
        ),
        (
            "[**a.fr/lo…**](https://www.a.fr/long) [B.com sued](https://c.fr)",
            "https://www.a.fr/long https://c.fr",
        ),
        (
            "[https://a.fr](https://b.fr) [a.com](/here) [b.fr](b.fr/x)",
            "https://a.fr https://b.fr a.com b.fr/x",
        ),
        (
            "[![alt](https://a.fr/x.png)](https://a.fr/x)",
            "https://a.fr/x.png https://a.fr/x",
        ),
        (
            "**https://a.fr/x**, _https://b.fr/y_ ~~c.fr/z~~ __d.com__",
            "https://a.fr/x https://b.fr/y c.fr/z d.com",
        ),
        (
            "_see https://a.fr/x._ and @ada_ at https://b.fr/ada_",
            "https://a.fr/x https://b.fr/ada_",
        ),
        (
            "<https://a.fr/x!> `https://b.fr/y` <https://c.fr/z|c.fr/z>",
            "https://a.fr/x! https://b.fr/y https://c.fr/z",
        ),
        (
            r"https://www\.a\-b\.fr/x\. www.a\-b.fr\.",
            "https://www.a-b.fr/x www.a-b.fr",
        ),
        (
            "|https://a.fr/x|cell|\n[1]: https://b.fr/y",
            "https://a.fr/x https://b.fr/y",
        ),
        ("https://a.fr/x[b](https://b.fr)", "https://a.fr/x https://b.fr"),
    ]);
}

#[test]
fn html() {
    check(&[
        (
            "<a href=\"https://a.fr/?x=1&amp;y=2&copy=3\">https://a.fr/?x=1</a>",
            "https://a.fr/?x=1&y=2&copy=3",
        ),
        (
            "<A HREF='https://a.fr/my file'>a.com</A> a.fr/y<br>",
            "https://a.fr/my file a.fr/y",
        ),
        (
            "<a href=\"https://a.fr/long\"><span>https://</span><span>a.fr/lo</span>ng</a>",
            "https://a.fr/long",
        ),
        ("<a href=https://a.fr/x>https://b.fr</a>", "https://a.fr/x https://b.fr"),
        ("<link href=\"//a.fr/x.css\">b.com <a name=c></a>", "a.fr/x.css b.com"),
        (
            "&lt;https://a.fr/x&gt; &quot;https://b.fr/y&quot; c.com&nbsp;!",
            "https://a.fr/x https://b.fr/y c.com",
        ),
        (
            r"https:&#x2F;&#x2F;a.fr&#x2F;x https:\/\/b.fr\/y\n",
            "https://a.fr/x https://b.fr/y",
        ),
        (r#"<a href = \"https://a.fr/x\">https://a.fr/x<\/a>"#, "https://a.fr/x"),
        (
            "&lt;a href=&quot;https://a.fr/x&quot;&gt;a.fr/x&lt;/a&gt;",
            "https://a.fr/x",
        ),
        (
            "<a href=\"https://a.fr/?q=&quot;so…&quot;\">",
            "https://a.fr/?q=\"so…\"",
        ),
        (
            "[url=https://a.fr/x]a.fr/x[/url] [url]https://b.fr/y[/url]",
            "https://a.fr/x https://b.fr/y",
        ),
    ]);
}

#[test]
fn no_scheme() {
    check(&[
        (
            "www.a.py, lemonde.fr/article, lemonde.fr. docs.rs/url",
            "www.a.py lemonde.fr/article lemonde.fr docs.rs/url",
        ),
        (
            "Spiegel.de EXAMPLE.COM abc.com.py x.com 444.hu",
            "Spiegel.de EXAMPLE.COM abc.com.py x.com 444.hu",
        ),
        ("example.kr(2020) 출처:example.kr(공식)", "example.kr example.kr"),
        (
            "wait...a.com?Yes a.com?q=1 ledger.example/a",
            "a.com a.com?q=1 ledger.example/a",
        ),
        (
            "file.py README.md main.rs:12 src/a.pl a.zip index.html libc.so.6 .env.example",
            "",
        ),
        ("the end.It was.now fim.Com e.g. 3.5 v1.2.3.4 10.30.am m.in. B.sc", ""),
        ("ASP.NET/C# Node.js/React logger.info(x) user.id", ""),
        ("les habitant.es, élu.es et citoyen.ne.s", ""),
        (
            "ada.me@a.com ada.me+x@b.a.com @ada.bsky.social @ada@a.social #a.com",
            "",
        ),
    ]);
}

#[test]
fn cut_short() {
    check(&[
        (
            "www.a.fr/economie/art... https://x.com/nas…",
            "www.a.fr/economie/ https://x.com/",
        ),
        (
            "https://a.fr/x?p=1&q=ab… https://a.fr/x?p… a.fr/x/y.&hellip;",
            "https://a.fr/x?p=1 https://a.fr/x a.fr/x/",
        ),
        (
            "https://a.fr/x?p=1&amp;q=a&#8230; a.fr&#x2F;x&#x2F;y...",
            "https://a.fr/x?p=1 a.fr/x/",
        ),
        ("https://www.bbc.co… https://t.co/ab… bit.ly/ab... https:/… htt…", ""),
        (
            "https://a.fr/x... ab.fr... https://a.fr/v1...v2",
            "https://a.fr/x ab.fr https://a.fr/v1...v2",
        ),
    ]);
}

#[test]
fn a_url_with_no_escape_is_borrowed() {
    assert!(matches!(
        find_urls("see https://a.fr/?x=1&y=2.").next(),
        Some(Cow::Borrowed(_))
    ));
}

/// The cases of twitter-text where we differ: the end of the case's description, our answer, and the reason.
const DIFFERENCES: &[(&str, &str, &str)] = &[
    (
        "Extract short URLs without protocol on ccTLD domains without path",
        "twitter.jp foo.jp foo.jp",
        IT_SO,
    ),
    (
        "leading dashes in the subdomain",
        "http://-leadingdash.twitter.com",
        SUBDOMAIN,
    ),
    (
        "trailing dashes in the subdomain",
        "http://trailingdash-.twitter.com",
        SUBDOMAIN,
    ),
    (
        "leading underscores in the subdomain",
        "http://_leadingunderscore.twitter.com",
        SUBDOMAIN,
    ),
    (
        "trailing underscores in the subdomain",
        "http://trailingunderscore_.twitter.com",
        SUBDOMAIN,
    ),
    ("in hashtag or @mention", "http://test.com http://test.com", SCHEME),
    (
        "in a t.co slug",
        "http://t.co/abcdefghijklmnopqrstuvwxyz012345678901234",
        "that limit is Twitter's own",
    ),
    (
        "followed by Japanese characters",
        "example.com",
        "`twitter.みんなです` is also a sentence after a full stop",
    ),
    (
        "before newline",
        "http://twitter.com http://example.com http://example.com/path example.com/path it.so/abcde",
        IT_SO,
    ),
    ("if preceded by $", "http://twitter.com http://t.co/abcde", SCHEME),
];
const IT_SO: &str = "`it.so` alone is more often two words or a file";
const SUBDOMAIN: &str = "blogs have such names, and browsers open them";
const SCHEME: &str = "no tag or handle begins with `http://`";

#[test]
fn twitter_text() {
    let Some(path) = common::shared("posts/twitter-text/extract.yml") else {
        return;
    };
    let file = YamlLoader::load_from_str(&std::fs::read_to_string(path).unwrap()).unwrap();
    let mut cases = 0;
    let mut differences = Vec::new();
    for section in [
        "urls",
        "urls_with_indices",
        "urls_with_directional_markers",
        "tco_urls_with_params",
    ] {
        for case in file[0]["tests"][section].as_vec().unwrap() {
            let expected = case["expected"].as_vec().unwrap();
            let expected: Vec<_> = expected
                .iter()
                .map(|url| url.as_str().or(url["url"].as_str()).unwrap())
                .collect();
            let found: Vec<_> = find_urls(case["text"].as_str().unwrap()).collect();
            cases += 1;
            if found != expected {
                differences.push((case["description"].as_str().unwrap(), found.join(" ")));
            }
        }
    }
    assert_eq!(differences.len(), DIFFERENCES.len(), "{differences:#?}");
    for ((description, found), (ending, ours, reason)) in differences.iter().zip(DIFFERENCES) {
        assert!(
            description.ends_with(ending) && found == ours,
            "{description}: {found} ({reason})"
        );
    }
    assert_eq!((cases - differences.len(), cases), (98, 108));
}

#[test]
fn real_urls_come_out_of_a_sentence_whole() {
    let Some(path) = common::shared("urls/links.csv.gz") else {
        return;
    };
    let rows = csv::Reader::from_reader(flate2::read::GzDecoder::new(std::fs::File::open(path).unwrap()));
    let mut total = 0;
    let mut whole = 0;
    for row in rows.into_records().step_by(10) {
        let url = &row.unwrap()[3];
        total += 1;
        if find_urls(&format!("Read this ({url}), please.")).eq([url.replace("&amp;", "&")]) {
            whole += 1;
        }
    }
    // Most of the others end in punctuation, or hold a space.
    assert!(whole * 1000 >= total * 995, "{whole} of {total}");
}

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "http://", "https://a.fr", "https://a.fr/", "HTTP", "://", "ftp://", "www.", "a.com", "a.com/", "t.co/", ".fr", "a", "It",
    "xn--", "1", "1.2.3.4", "[::1]", ":80", ".", ".", "...", "…", ":", "/", "/wiki/", "?", "#", "@", "=", "-", "_", "*", "|",
    ",", "'", "'s", "\"", "(", ")", "[", "]", "](", "<", ">", "<a href=\"", "='", "</a>", "\\", "\\.", "\\-", "&", "&amp;", "&#x2F;", "&#",
    ";", "%", " ", " ", "\n", "\0", "é", "İ", "я", ".рф", "を", "東", "。", "م", "😅", "\u{200c}", "\u{301}", "\u{a0}",
];

#[test]
fn whatever_is_found_in_random_text_is_a_url() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..100_000 {
        let text: String = (0..rng.usize(..14))
            .map(|_| PIECES[rng.usize(..PIECES.len())])
            .collect();
        for url in find_urls(&text) {
            assert!(parse(&url).is_ok(), "{url:?} in {text:?}");
        }
    }
}

#[test]
fn long_repeated_text_takes_little_time() {
    let mut rng = fastrand::Rng::with_seed(2);
    let chosen = [
        "a.",
        "a.com/(",
        "](http://a.fr/x東",
        "='a.fr/x東",
        "href=\"a.fr\"",
        "x://",
        "ftp://https://a.fr",
        "http://a:",
        "a.fr/x_ ",
        "я.aя",
    ];
    let mut units: Vec<String> = chosen
        .into_iter()
        .chain(PIECES.iter().copied())
        .map(String::from)
        .collect();
    units.extend((0..50).map(|_| (0..3).map(|_| PIECES[rng.usize(..PIECES.len())]).collect::<String>()));
    for unit in units {
        let text = unit.repeat(400_000 / unit.len());
        let start = Instant::now();
        std::hint::black_box(find_urls(&text).count());
        // This takes milliseconds. Reading the rest of the text again for each unit would take far longer.
        assert!(start.elapsed() < Duration::from_secs(3), "{unit:?}");
    }
}
