//! The defaults of the options, and the errors that a program can match on.
#![cfg(feature = "http")]

use std::time::UNIX_EPOCH;

use linkweave_crawl_core::{Archive, Crawler, Error, OptionError, OptionRange, Options, Rendering, Settings, Url};

#[track_caller]
fn option_error<T: std::fmt::Debug>(result: Result<T, Error>) -> OptionError {
    match result {
        Err(Error::BadOption(error)) => error,
        other => panic!("{other:?}"),
    }
}

#[test]
fn options_that_are_not_set_have_the_published_defaults() {
    let settings = Options::new().settings().unwrap();
    assert_eq!(settings, Settings::DEFAULT);
    assert_eq!(settings.user_agent(), Settings::DEFAULT_USER_AGENT);
}

#[test]
fn each_rendering_is_parsed_from_its_name() {
    for &rendering in Rendering::ALL {
        assert_eq!(rendering.to_string().parse::<Rendering>().unwrap(), rendering);
    }
}

#[test]
fn a_number_out_of_range_names_its_option() {
    let error = option_error(Options::new().per_host(0).settings());
    assert!(matches!(error, OptionError::OutOfRange { range, .. } if range == OptionRange::PER_HOST));
    assert_eq!(
        error.to_string(),
        "per_host must be a whole number from 1 to 1,000, not 0"
    );
}

#[test]
fn each_bad_option_has_its_own_error() {
    let wayback = Options::new().archive("wayback".parse().unwrap());
    let cookies = |value: &str| Options::new().cookies([("id".to_owned(), value.to_owned())]);
    let cases = [
        (Options::new().at(UNIX_EPOCH), 1, OptionError::DateWithoutArchive),
        (wayback.browser(Rendering::Auto), 1, OptionError::BrowserWithArchive),
        (Options::new().user_agent(Some("a\nb")), 1, OptionError::BadUserAgent),
        (cookies("a;b"), 1, OptionError::BadCookie { name: "id".into() }),
        (cookies("a"), 2, OptionError::CookiesForSeveralSites),
    ];
    let start_pages = ["http://a.example/", "http://b.example/"].map(|url| Url::parse(url).unwrap());
    for (options, page_count, expected) in cases {
        assert_eq!(
            option_error(Crawler::new(&options, &start_pages[..page_count])),
            expected
        );
    }

    let error = option_error("news.warc.gz".parse::<Archive>());
    assert!(matches!(error, OptionError::ArchiveIsFile { .. }));
}

#[test]
fn debug_shows_no_secret() {
    let start_pages = vec![Url::parse("http://ann:secret@a.example/").unwrap()];
    let options = Options::new()
        .cookies([("id".to_owned(), "secret".to_owned())])
        .vouch_for(start_pages.clone());
    let crawler = Crawler::new(&options, &start_pages).unwrap();
    let scoped = linkweave_crawl_core::ScopedCrawl::new(start_pages, |_: &Url| true);
    assert!(!format!("{options:?} {crawler:?} {scoped:?}").contains("secret"));
}
