//! A crawl's tables.
#![cfg(feature = "crawl")]

mod common;

use common::{Reply, Site, column, leaf, options, page};
use linkweave::Job;
use linkweave::crawl::{crawl, crawl_with_text};
use linkweave::crawl_core::{ScopedCrawl, Url};
use linkweave::table::Output;

#[test]
fn links_count_once_for_where_their_redirects_end() {
    let site = Site::new(|path| match path {
        "/" => Reply::Html("<a href=/old></a><a href=/new>New</a><a href=/home>Home</a><a href=/members>=1</a>".into()),
        "/old" => Reply::Redirect(301, "/new".into()),
        "/home" => Reply::Redirect(301, "/".into()),
        "/members" => Reply::Redirect(302, "/login".into()),
        "/robots.txt" => Reply::Status(404),
        _ => leaf("Some text."),
    });
    let result = crawl(&[Url::parse(&site.url).unwrap()], None, options(), &Job::new()).unwrap();
    assert_eq!(
        column(&result.pages.to_table().unwrap(), "outcome"),
        ["page", "redirect", "page", "wall", "page", "redirect"]
    );
    assert_eq!(result.links.len(), 2);
    assert_eq!(
        result.summary.to_string(),
        "3 pages and 2 links; other URLs tried: 2 redirect, 1 wall"
    );

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("links.csv");
    result
        .links
        .write(Output::file(&path).unwrap().with_formulas_as_text())
        .unwrap();
    let written = std::fs::read_to_string(path).unwrap().replace(&site.url, "");
    assert_eq!(
        written,
        "source,target,text,place\n/,/new,New,content\n/,/members,'=1,content\n"
    );
}

#[test]
fn links_that_do_not_fit_in_memory_come_back_whole_and_in_order() {
    let padding = "x".repeat(1000);
    let targets: Vec<_> = (0..900)
        .map(|number| format!("http://b.example/{number}/{padding}"))
        .collect();
    let links = targets.clone();
    let site = Site::new(move |path| {
        if path == "/robots.txt" {
            Reply::Status(404)
        } else {
            page("Links.", &links)
        }
    });
    let start_pages: Vec<_> = (10..30)
        .map(|number| Url::parse(&format!("{}/{number}", site.url)).unwrap())
        .collect();
    let links = crawl(&start_pages, None, options().depth(0), &Job::new())
        .unwrap()
        .links
        .to_table()
        .unwrap();
    assert!(links.batches.len() > 1);
    assert!(
        column(&links, "target")
            .iter()
            .eq(targets.iter().cycle().take(20 * 900))
    );
    assert!(column(&links, "source").is_sorted());
}

#[test]
fn each_page_has_its_own_text_if_that_is_asked_for() {
    let text_of = |path: &str| format!("{path} é").repeat(40_000);
    let site = Site::new(move |path| match path {
        "/robots.txt" | "/17" => Reply::Status(404),
        _ => Reply::Html(format!(
            "<meta charset=utf-8><h1>Title</h1><script>unseen()</script><p>{}",
            text_of(path)
        )),
    });
    let start_pages: Vec<_> = (10..18)
        .map(|number| Url::parse(&format!("{}/{number}", site.url)).unwrap())
        .collect();
    let pages = crawl_with_text(&start_pages, None, options(), &Job::new())
        .unwrap()
        .pages
        .to_table()
        .unwrap();
    assert!(pages.batches.len() > 1);
    let expected: Vec<_> = (10..17)
        .map(|number| format!("Title\n{}", text_of(&format!("/{number}"))))
        .collect();
    assert!(column(&pages, "text")[..7] == expected);
    assert_eq!(pages.to_batch().unwrap()["text"].null_count(), 1);

    let pages = crawl(&start_pages[..1], None, options(), &Job::new()).unwrap().pages;
    assert!(pages.schema().column_with_name("text").is_none());
}

#[test]
fn a_scoped_crawl_gives_a_capture_for_each_url_tried() {
    let site = Site::new(|path| {
        if path == "/" {
            page("Home.", ["/in", "/out"])
        } else {
            Reply::Status(404)
        }
    });
    let scoped = ScopedCrawl::new(vec![Url::parse(&site.url).unwrap()], |url: &Url| url.path() == "/in");
    let captures = scoped.captures(options()).unwrap();
    let answers: Vec<_> = captures
        .iter()
        .map(|capture| (capture.url.path(), capture.status))
        .collect();
    assert_eq!(answers, [("/", Some(200)), ("/in", Some(404))]);
}
