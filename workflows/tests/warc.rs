//! Archive files as tables and as networks.
#![cfg(feature = "warc")]

mod common;

use std::time::{Duration, UNIX_EPOCH};

use common::column;
use linkweave::Job;
use linkweave::join::{Entities, EntityOptions};
use linkweave::network::{Network, NetworkBuilder};
use linkweave::pages::Place;
use linkweave::table::{Input, Output, Table};
use linkweave::warc::{GraphOptions, Grouping, Rows, WarcFiles};
use tempfile::TempDir;

/// The day is one of January 1970.
fn record(day: u32, url: &str, answer: &str) -> String {
    let fields = format!("WARC-Type: response\r\nWARC-Target-URI: {url}\r\nWARC-Date: 1970-01-{day:02}T00:00:00Z");
    format!(
        "WARC/1.0\r\n{fields}\r\nContent-Length: {}\r\n\r\n{answer}\r\n\r\n",
        answer.len()
    )
}

fn page(day: u32, url: &str, links: &[&str]) -> String {
    let links: String = links
        .iter()
        .map(|link| format!("<a href='{link}'>a link</a>"))
        .collect();
    record(
        day,
        url,
        &format!("HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n<p>Some words. {links}"),
    )
}

fn status(day: u32, url: &str, status: u16, location: &str) -> String {
    record(
        day,
        url,
        &format!("HTTP/1.1 {status} -\r\nLocation: {location}\r\n\r\n"),
    )
}

fn files(records: &[String]) -> (WarcFiles, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.warc"), records.concat()).unwrap();
    (
        WarcFiles::open(&[folder.path().to_owned()], &Job::new()).unwrap(),
        folder,
    )
}

fn rows(table: &Table, names: &[&str]) -> Vec<String> {
    let columns: Vec<_> = names.iter().map(|name| column(table, name)).collect();
    let mut rows = Vec::new();
    for row in 0..table.len() {
        let cells: Vec<_> = columns.iter().map(|cells| cells[row].as_str()).collect();
        rows.push(cells.join(" "));
    }
    rows
}

fn links(network: &Network) -> Vec<String> {
    rows(&network.links().unwrap(), &["source", "target", "weight"])
}

fn actor_links(records: &[String], options: GraphOptions) -> Vec<String> {
    links(&actor_network(records, options))
}

fn actor_network(records: &[String], options: GraphOptions) -> Network {
    let (files, _folder) = files(records);
    let (network, _) = files.network(Grouping::Actor, options, &Job::new()).unwrap();
    network
}

#[test]
fn tables_have_a_row_for_every_capture() {
    let (files, _folder) = files(&[
        page(
            2,
            "http://a.example/?utm_source=x",
            &["/b", "/b#top", "http://c.example/"],
        ),
        page(1, "http://a.example/", &["/b"]),
        status(1, "http://a.example/b", 301, "/c"),
        record(1, "dns:a.example", "127.0.0.1"),
    ]);
    let pages = files.table(Rows::PagesWithText, &Job::new()).unwrap();
    assert_eq!(column(&pages, "outcome"), ["page", "page", "redirect"]);
    assert_eq!(
        column(&pages, "text"),
        ["Some words. a linka linka link", "Some words. a link", ""]
    );
    assert_eq!(
        rows(
            &files.table(Rows::Links, &Job::new()).unwrap(),
            &["source", "target", "fetched_at"]
        ),
        [
            "http://a.example/ http://a.example/b 1970-01-02T00:00:00Z",
            "http://a.example/ http://c.example/ 1970-01-02T00:00:00Z",
            "http://a.example/ http://a.example/b 1970-01-01T00:00:00Z",
        ]
    );
}

#[test]
fn each_page_counts_once_by_its_latest_informative_capture_in_any_order() {
    let mut records = [
        page(1, "http://a.example/", &["http://old.example/"]),
        page(
            3,
            "http://a.example/",
            &["http://b.example/1", "http://b.example/2", "/own"],
        ),
        page(
            3,
            "http://a.example/",
            &["http://b.example/1", "http://b.example/2", "/own"],
        ),
        status(4, "http://a.example/", 503, ""),
        page(1, "http://a.example/gone", &["http://b.example/1"]),
        status(2, "http://a.example/gone", 404, ""),
        page(1, "http://b.example/1", &["https://x.com/Nasa/status/1"]),
    ];
    let mut random = fastrand::Rng::with_seed(0);
    for _ in 0..10 {
        random.shuffle(&mut records);
        let network = actor_network(&records, GraphOptions::new());
        assert_eq!(
            links(&network),
            ["a.example b.example 2", "b.example twitter.com/nasa 1"]
        );
        let nodes = rows(&network.nodes().unwrap(), &["id", "pages", "internal_links"]);
        assert_eq!(nodes, ["a.example 1 1", "b.example 1 0", "twitter.com/nasa 0 0"]);
    }
    let day = |day: u64| UNIX_EPOCH + Duration::from_secs((day - 1) * 86_400);
    let early = actor_links(&records, GraphOptions::new().until(day(1)));
    assert_eq!(
        early,
        [
            "a.example b.example 1",
            "a.example old.example 1",
            "b.example twitter.com/nasa 1"
        ]
    );
    assert_eq!(
        actor_links(&records, GraphOptions::new().since(day(3))),
        ["a.example b.example 2"]
    );
}

#[test]
fn a_link_counts_for_the_end_of_its_redirects_unless_that_is_a_wall_or_a_loop() {
    let cited = [
        "http://short.example/1",
        "http://b.example/",
        "http://back.example/",
        "http://c.example/p",
        "http://d.example/",
    ];
    let records = [
        page(1, "http://a.example/", &cited),
        status(1, "http://short.example/1", 301, "http://old.example/"),
        status(1, "http://old.example/", 302, "http://b.example/"),
        status(1, "http://back.example/", 301, "http://a.example/"),
        status(1, "http://c.example/p", 302, "http://accounts.example/login?next=/p"),
        status(1, "http://d.example/", 302, "http://e.example/"),
        status(1, "http://e.example/", 302, "http://d.example/"),
    ];
    let expected = [
        "a.example b.example 1",
        "a.example c.example 1",
        "a.example d.example 1",
    ];
    assert_eq!(actor_links(&records, GraphOptions::new()), expected);
}

#[test]
fn only_the_links_of_one_place() {
    let html = "<nav><a href=//menu.example>Menu</a></nav><main><p>As <a href=//cited.example>they</a> say.</main>";
    let records = [record(
        1,
        "http://a.example/",
        &format!("HTTP/1.1 200 OK\r\n\r\n{html}"),
    )];
    assert_eq!(
        actor_links(&records, GraphOptions::new().place(Place::Content)),
        ["a.example cited.example 1"]
    );
}

#[test]
fn entities_give_what_grouping_the_pages_would() {
    let mut random = fastrand::Rng::with_seed(1);
    let url = |number: usize| format!("http://site{}.example/{}/{number}", number % 7, number % 3);
    let mut records = Vec::new();
    for number in 0..2000 {
        let targets: Vec<_> = (0..random.usize(..20)).map(|_| url(random.usize(..3000))).collect();
        records.push(page(
            1,
            &url(number),
            &targets.iter().map(String::as_str).collect::<Vec<_>>(),
        ));
    }
    let (files, folder) = files(&records);
    let list = folder.path().join("list.csv");
    std::fs::write(
        &list,
        "prefix,name\nsite1.example,A\nsite1.example/2,B\nsite2.example,C\nsite3.example,C\nx.example,D\n",
    )
    .unwrap();
    let job = Job::new();
    let entities = Entities::read(Input::path(list), &EntityOptions::new().id_column("name"), &job).unwrap();
    let (network, dropped) = files
        .network(Grouping::Entities(&entities), GraphOptions::new(), &job)
        .unwrap();

    let mut builder = NetworkBuilder::new();
    builder
        .add_links(
            Input::table("links", files.table(Rows::Links, &job).unwrap()),
            &Default::default(),
            &job,
        )
        .unwrap();
    let (expected, expected_dropped) = builder.build(&job).unwrap().group_by(&entities, &job).unwrap();
    assert_eq!((links(&network), dropped as f64), (links(&expected), expected_dropped));
    let nodes = |network: &Network| rows(&network.nodes().unwrap(), &["id", "internal_links"]);
    assert_eq!((nodes(&network), links(&network).len()), (nodes(&expected), 6));
}

#[test]
fn a_wrong_clock_and_a_shorteners_own_page_count_for_nothing() {
    let records = [
        page(1, "http://a.example/", &["http://b.example/"]),
        page(1, "http://a.example/", &["http://c.example/"]).replace("1970", "2999"),
        page(1, "http://bit.ly/gone", &["http://c.example/"]),
    ];
    assert_eq!(actor_links(&records, GraphOptions::new()), ["a.example b.example 1"]);
}

#[test]
fn writing_gives_the_counts() {
    let (files, folder) = files(&[
        page(1, "http://a.example/", &["/b", "/c"]),
        record(1, "dns:a.example", "127.0.0.1"),
    ]);
    let write = |rows| {
        let output = Output::file(folder.path().join("rows.csv")).unwrap();
        files.write(rows, output, &Job::new()).unwrap().to_string()
    };
    assert_eq!(write(Rows::Pages), "1 answer from the web, among 2 records");
    assert_eq!(write(Rows::Links), "2 links in 1 answer from the web, among 2 records");
}
