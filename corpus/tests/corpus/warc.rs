//! Archive files as a source of captures.

use std::fs;
use std::path::{Path, PathBuf};

use linkweave_corpus::{
    ArchiveFiles, Corpus, LinkFilter, Options, PageFilter, Period, Search, Source, Status, TextFilter, WarcCounts,
    WarcOptions,
};

use crate::study::{A, B, C, Reply, Study, day, html, leaf, page};

const IN_2012: &str = "2012-06-01T00:00:00Z";
const IN_2022: &str = "2022-06-01T00:00:00Z";

fn record(kind: &str, url: &str, date: &str, block: &str) -> String {
    let length = block.len();
    format!(
        "WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Target-URI: {url}\r\nWARC-Date: {date}\r\n\
         Content-Length: {length}\r\n\r\n{block}\r\n\r\n"
    )
}

fn answer(url: &str, date: &str, status: u16, header: &str, body: &str) -> String {
    record(
        "response",
        url,
        date,
        &format!("HTTP/1.1 {status} Status\r\n{header}\r\n\r\n{body}"),
    )
}

fn citing<const N: usize>(url: &str, date: &str, links: [&str; N]) -> String {
    answer(
        url,
        date,
        200,
        "Content-Type: text/html",
        &html("Salmon swim here.", links),
    )
}

fn write(study: &Study, name: &str, records: &[String]) -> PathBuf {
    fs::write(study.path(name), records.concat()).unwrap();
    study.path(name)
}

fn add_with(study: &Study, path: &Path, options: &WarcOptions<'_>) -> WarcCounts {
    study
        .corpus
        .add_warc(&ArchiveFiles::open([path], || true).unwrap(), options)
        .unwrap()
        .counts
}

fn add(study: &Study, records: &[String]) -> WarcCounts {
    add_with(study, &write(study, "some.warc", records), &WarcOptions::new())
}

fn links(corpus: &Corpus) -> Vec<(String, String)> {
    let rows = corpus.links(&LinkFilter::new()).unwrap().map(Result::unwrap);
    let mut pairs: Vec<_> = rows.map(|link| (link.source.to_string(), link.target)).collect();
    pairs.sort();
    pairs
}

fn captured_urls(corpus: &Corpus) -> Vec<String> {
    let pages = corpus.pages(&PageFilter::new()).unwrap().map(Result::unwrap);
    let mut urls: Vec<_> = pages
        .filter(|page| page.capture.is_some())
        .map(|page| page.url)
        .collect();
    urls.sort();
    urls
}

#[test]
fn captures_count_by_their_own_dates_and_set_nothing_in() {
    let study = Study::new();
    add(&study, &[citing(A, IN_2022, [C])]);
    add(&study, &[citing(A, IN_2012, [B])]);
    assert_eq!(study.link_targets(), [C]);
    assert_eq!(
        links(&study.corpus.at(Period::until(day(0))).unwrap()),
        [(A.into(), B.into())]
    );
    assert!(
        study
            .entities()
            .iter()
            .all(|entity| entity.status == Status::Discovered)
    );
    assert!(
        study
            .corpus
            .captures(A)
            .unwrap()
            .iter()
            .all(|capture| capture.source == Source::Warc)
    );
}

#[test]
fn nothing_is_added_twice_in_any_format() {
    let study = Study::new();
    let records = [
        citing(A, IN_2012, [B]),
        citing(A, IN_2012, [B]),
        citing(A, IN_2022, [B]),
    ];
    let counts = add(&study, &records);
    assert_eq!((counts.added, counts.known), (2, 1));
    assert_eq!(add(&study, &records).added, 0);

    let block = format!(
        "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n{}",
        html("Salmon swim here.", [B])
    );
    let arc = format!("{A} - 20120601000000 text/html {}\n{block}\n", block.len());
    assert_eq!(
        add_with(&study, &write(&study, "same.arc", &[arc]), &WarcOptions::new()).known,
        1
    );
    // Another answer in the same second is another capture.
    assert_eq!(add(&study, &[citing(A, IN_2012, [C])]).added, 1);
}

#[test]
fn what_pages_embed_is_left_out() {
    let study = Study::new();
    let counts = add(
        &study,
        &[
            answer(
                "http://a.example/report.pdf",
                IN_2012,
                200,
                "Content-Type: application/pdf",
                "%PDF",
            ),
            answer(
                "http://a.example/robots.txt",
                IN_2012,
                200,
                "Content-Type: text/html",
                "<title>Home</title>",
            ),
            answer("http://old.example/", IN_2012, 301, &format!("Location: {A}"), ""),
            citing(A, IN_2012, ["/report.pdf"]),
            answer(
                "http://a.example/removed",
                IN_2012,
                404,
                "Content-Type: text/html",
                "No such page",
            ),
            answer(
                "http://a.example/logo.png",
                IN_2012,
                404,
                "Content-Type: text/html",
                "No such page",
            ),
            answer(
                "http://cdn.example/menu.js",
                IN_2012,
                200,
                "Content-Type: text/javascript",
                "go()",
            ),
            answer("http://ads.example/count", IN_2012, 302, "Location: /dot.gif", ""),
        ],
    );
    let expected = [
        A,
        "http://a.example/removed",
        "http://a.example/report.pdf",
        "http://old.example/",
    ];
    assert_eq!(captured_urls(&study.corpus), expected);
    assert_eq!(counts.embedded, 4);
    assert_eq!(study.owner("http://cdn.example/"), None);
}

#[test]
fn a_form_a_lone_revisit_and_a_wrong_clock_replace_no_page() {
    let study = Study::new();
    let counts = add(
        &study,
        &[
            citing(A, IN_2012, [B]),
            record(
                "revisit",
                A,
                "2013-01-01T00:00:00Z",
                "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n",
            ),
            citing(A, "2999-01-01T00:00:00Z", [C]),
            record("request", A, IN_2022, "POST / HTTP/1.1\r\n\r\nq=1")
                .replace("WARC-Date", "WARC-Concurrent-To: <urn:1>\r\nWARC-Date"),
            citing(A, IN_2022, [C]).replace("WARC-Date", "WARC-Record-ID: <urn:1>\r\nWARC-Date"),
        ],
    );
    assert_eq!(
        (counts.added, counts.unresolved, counts.in_the_future, counts.posts),
        (1, 1, 1, 1)
    );
    assert_eq!(study.link_targets(), [B]);
}

#[test]
fn a_scope_keeps_its_pages_their_links_and_their_short_links() {
    let study = Study::new();
    study.add(A);
    study
        .corpus
        .set_status(&[study.add("a.example/shop")], Status::Out)
        .unwrap();
    let records = [
        answer("http://bit.ly/x", IN_2012, 301, &format!("Location: {C}"), ""),
        answer("http://bit.ly/other", IN_2012, 301, &format!("Location: {B}"), ""),
        citing(A, IN_2012, ["http://bit.ly/x"]),
        citing("http://a.example/shop/", IN_2012, [B]),
        citing(B, IN_2012, [A]),
    ];
    let path = write(&study, "some.warc", &records);
    assert_eq!(
        add_with(&study, &path, &WarcOptions::new().statuses(&[Status::In])).outside,
        3
    );
    assert_eq!(links(&study.corpus), [(A.into(), C.into())]);
    assert_eq!(add_with(&study, &path, &WarcOptions::new()).known, 2);
}

#[test]
fn the_text_can_be_added_later_with_no_second_capture() {
    let study = Study::new();
    study.add(A);
    let path = write(&study, "some.warc", &[citing(A, IN_2012, [B])]);
    let hits = || {
        study
            .corpus
            .search(&Search::new("salmon"), &TextFilter::new())
            .unwrap()
            .total
    };
    add_with(&study, &path, &WarcOptions::new().text(false).html(true));
    assert_eq!(hits(), 0);
    add_with(&study, &path, &WarcOptions::new().text(true));
    assert_eq!((hits(), study.corpus.captures(A).unwrap().len()), (1, 1));
}

#[test]
fn it_is_undone_and_redone_but_never_into_a_double() {
    let study = Study::new();
    let records = [citing(A, IN_2012, [B])];
    add(&study, &records);
    let step = study.corpus.last_step().unwrap().unwrap().id;
    study.corpus.undo().unwrap();
    assert!(study.link_targets().is_empty());
    study.corpus.redo().unwrap();
    assert_eq!(study.link_targets(), [B]);

    study.corpus.undo().unwrap();
    assert_eq!(add(&study, &records).added, 1);
    assert!(
        study
            .corpus
            .redo_step(step)
            .unwrap_err()
            .to_string()
            .contains("has added its captures again")
    );
}

#[test]
fn a_live_crawl_takes_no_archived_page_for_stored() {
    let study = Study::of_site(|_| page("Today", [C]));
    add(&study, &[citing(A, IN_2012, [B])]);
    study.crawl();
    assert_eq!(study.take_asked(), [A]);
    assert_eq!(study.link_targets(), [C]);
}

#[test]
fn a_corpus_is_rebuilt_from_the_warc_of_its_crawls() {
    let study = Study::of_site(|path| match path {
        "/" => page("Home", ["/1", "/moved", "/missing", "/busy", "/cut", B]),
        "/moved" => Reply::Redirect(301, "/2".into()),
        "/missing" => Reply::Status(404),
        "/busy" => Reply::Status(503),
        "/cut" => Reply::Cut(html("The dam", [C])),
        _ => leaf(),
    });
    let path = study.path("own.warc.gz");
    let options = study.options(Options::new().warc(&path));
    study.crawl_with(None, &options);
    // The site now refuses us, which takes none of its pages away.
    study.serve_paths(|_| Reply::Status(404));
    study.crawl_with(None, &options.refresh(true));

    let rebuilt = Study::new();
    add_with(&rebuilt, &path, &WarcOptions::new());
    assert_eq!(links(&study.corpus).len(), 7);
    assert_eq!(links(&rebuilt.corpus), links(&study.corpus));
    assert_eq!(captured_urls(&rebuilt.corpus), captured_urls(&study.corpus));
    assert_eq!(add_with(&study, &path, &WarcOptions::new()).added, 0);
}

#[test]
fn a_link_of_the_scope_follows_a_redirect_outside_it() {
    let study = Study::new();
    study.add(A);
    let moved = answer("http://old.example/", IN_2012, 301, &format!("Location: {B}"), "");
    let path = write(
        &study,
        "some.warc",
        &[moved, citing(A, IN_2012, ["http://old.example/"])],
    );
    add_with(&study, &path, &WarcOptions::new().statuses(&[Status::In]));
    assert_eq!(study.link_targets(), [B]);
}

#[test]
fn the_order_of_the_calls_does_not_matter() {
    let earlier = [
        citing(A, IN_2012, ["http://bit.ly/x"]),
        citing("http://a.example/old", IN_2012, [C]),
    ];
    let later = [
        answer(
            "http://a.example/old",
            IN_2022,
            404,
            "Content-Type: text/html",
            "No such page",
        ),
        answer("http://bit.ly/x", IN_2022, 302, "Location: http://b.example/", ""),
    ];
    for calls in [[&earlier, &later], [&later, &earlier]] {
        let study = Study::new();
        add(&study, calls[0]);
        add(&study, calls[1]);
        assert_eq!(study.link_targets(), [B]);
    }
}

#[test]
fn a_notice_that_our_crawl_set_aside_replaces_no_page_in_either_order() {
    let study = Study::of_site(|_| page("Home", (0..12).map(|number| format!("http://{number}.example/"))));
    let [first, second] = ["first.warc", "second.warc"].map(|name| study.path(name));
    study.crawl_with(None, &study.options(Options::new().warc(&first)));
    study.serve_paths(|_| page("Back soon.", [""; 0]));
    study.crawl_with(None, &study.options(Options::new().warc(&second)).refresh(true));
    assert_eq!(add_with(&study, &second, &WarcOptions::new()).added, 0);

    // The files give whole seconds, which would not tell the two crawls apart.
    let records = fs::read_to_string(&first).unwrap();
    let date = &records[records.find("WARC-Date:").unwrap()..][.."WARC-Date: 2012".len()];
    fs::write(&first, records.replace(date, "WARC-Date: 2012")).unwrap();
    for paths in [[&first, &second], [&second, &first]] {
        let rebuilt = Study::new();
        rebuilt
            .corpus
            .add_warc(&ArchiveFiles::open(paths, || true).unwrap(), &WarcOptions::new())
            .unwrap();
        assert_eq!(rebuilt.link_targets().len(), 12);
    }
}

#[test]
fn a_subdomain_that_is_gone_is_no_refusal_when_rebuilt() {
    let study = Study::new();
    study.add(A);
    let options = study.options(Options::new().warc(study.path("own.warc")));
    for blog in [page("Blog", [B]), Reply::Status(404)] {
        study.serve(move |url| {
            if url.as_str() == A {
                page("Home", ["//blog.a.example"])
            } else {
                blog.clone()
            }
        });
        study.crawl_with(None, &options.clone().refresh(true));
    }
    let rebuilt = Study::new();
    add_with(&rebuilt, &study.path("own.warc"), &WarcOptions::new());
    assert_eq!(rebuilt.link_targets(), ["http://blog.a.example/"]);
}

#[test]
fn a_short_page_of_our_own_crawl_keeps_the_links_that_its_encoding_gives() {
    let study = Study::new();
    let latin = answer(
        A,
        IN_2012,
        200,
        "Content-Type: text/html; charset=latin1",
        &html("Hi", ["/?q=&eacute;"]),
    );
    add(
        &study,
        &[record("warcinfo", "", IN_2012, "software: linkweave/0.1.0"), latin],
    );
    assert_eq!(study.link_targets(), ["http://a.example/?q=%E9"]);
}

#[test]
fn a_page_that_was_only_inspected_is_rebuilt_only_if_it_was_a_wall() {
    for (text, is_wall) in [
        ("An article on salmon.", false),
        ("<form><input type=password></form>Hello.", true),
    ] {
        let study = Study::new();
        study.add(A);
        study.serve(move |url| match url.as_str() {
            A => page("Home", ["/1", "/2", "/3"]),
            "http://b.example/x" => page(text, [C]),
            _ => Reply::Redirect(302, "http://b.example/x".into()),
        });
        let path = study.path("own.warc");
        study.crawl_with(None, &study.options(Options::new().warc(&path)));
        let rebuilt = Study::new();
        add_with(&rebuilt, &path, &WarcOptions::new());
        assert_eq!(links(&rebuilt.corpus), links(&study.corpus));
        assert_eq!(links(&rebuilt.corpus).len(), if is_wall { 3 } else { 1 });
    }
}
