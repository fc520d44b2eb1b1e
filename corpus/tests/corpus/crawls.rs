//! What a job fetches, and what the corpus keeps of a crawl that goes wrong.

use std::fs;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, mpsc};

use linkweave_corpus::JobStatus::{Cancelled, Failed, Finished, Incomplete};
use linkweave_corpus::{CheckResult, FileFault, JobChoice, Options, Outcome, Rules, Status};

use crate::study::{A, B, C, LOGIN, Reply, Study, html, leaf, page};

fn listing(path: &str) -> Reply {
    if path == "/" {
        page("Home", (0..9).map(|number| format!("/{number}")))
    } else {
        leaf()
    }
}

#[test]
fn each_job_stays_in_its_entity_and_shares_short_links() {
    let study = Study::new();
    study.serve(|url| match url.as_str() {
        A => page(
            "A",
            [
                "/1",
                "/blog/x",
                "http://b.example/deep",
                "/report.pdf",
                "http://bit.ly/x",
            ],
        ),
        B => page("B", ["http://a.example/other", "http://bit.ly/x"]),
        "http://bit.ly/x" => Reply::Redirect(301, "http://a.example/target".into()),
        _ => leaf(),
    });
    let ids = [study.add(A), study.add(B)];
    study.add("a.example/blog");
    let jobs = study.crawl_with(Some(&ids), &study.usual());
    assert_eq!(
        jobs.iter()
            .map(|job| (job.status, job.counts.pages))
            .collect::<Vec<_>>(),
        [(Finished, 2), (Finished, 1)]
    );
    let mut asked = study.take_asked();
    asked.sort();
    assert_eq!(asked, [A, "http://a.example/1", B, "http://bit.ly/x"]);
    assert_eq!(study.page("http://a.example/target").indegree, 2);
}

#[test]
fn a_transient_failure_leaves_a_job_incomplete_until_it_is_retried() {
    for failure in [
        Reply::HangUp,
        Reply::Status(500),
        Reply::Html(" ".into()),
        Reply::Html(LOGIN.into()),
        Reply::Redirect(302, "/login".into()),
        Reply::Cut(html("The dam", [B])),
    ] {
        let study = Study::of_site(move |path| {
            if ["/6", "/7", "/8"].contains(&path) {
                failure.clone()
            } else {
                listing(path)
            }
        });
        let job = study.crawl().remove(0);
        assert_eq!(job.status, Incomplete);
        assert!(job.reason.unwrap().starts_with("3 pages"));

        study.serve_paths(listing);
        study.take_asked();
        let job = study.retry(None).remove(0);
        assert_eq!((job.status, job.counts.pages), (Finished, 10));
        assert_eq!(
            study.take_asked(),
            ["http://a.example/6", "http://a.example/7", "http://a.example/8"]
        );
    }
}

#[test]
fn lasting_failures_leave_a_job_finished() {
    let study = Study::of_site(|path| match path {
        "/1" => Reply::Status(404),
        "/2" => Reply::Status(403),
        "/3" => Reply::Redirect(302, "/login".into()),
        "/4" => Reply::Redirect(302, "/4".into()),
        _ => listing(path),
    });
    assert_eq!(study.crawl()[0].status, Finished);
    let outcome = |url| study.page(url).capture.unwrap().outcome;
    assert_eq!(
        [outcome("http://a.example/3"), outcome("http://a.example/4")],
        [Outcome::Wall, Outcome::Loop]
    );
}

#[test]
fn nothing_uninformative_replaces_a_page() {
    let menu: String = (0..20)
        .map(|number| format!("<a href=//d.example/{number}>Menu</a>"))
        .collect();
    for answer in [
        Reply::Html(String::new()),
        Reply::Status(204),
        Reply::Status(404),
        Reply::Status(503),
        Reply::Cut(html("The dam", [B])),
        Reply::Html(format!("{LOGIN}{menu}")),
        Reply::Html("<script src=app.js></script><noscript><a href=//d.example>Turn on scripts</a></noscript>".into()),
        Reply::Html("<div id=app>Loading</div><script src=app.js></script>".into()),
        Reply::Html(LOGIN.into()),
        Reply::Redirect(301, "/unsupported-browser".into()),
        Reply::Redirect(302, "/gate".into()),
    ] {
        let study = Study::of_site(|_| page("The dam stays.", [B]));
        study.crawl();
        study.serve_paths(|_| page("The dam goes.", [C]));
        study.refresh();

        study.serve_paths(move |path| match path {
            "/" => answer.clone(),
            "/gate" => Reply::Html(LOGIN.into()),
            _ => leaf(),
        });
        assert_ne!(study.refresh(), Finished);
        assert_eq!(study.link_targets(), [C]);
        let home = study.page(A);
        assert_eq!(home.capture.unwrap().text.unwrap(), "The dam goes.\nlink");
        assert!(home.later_error.is_some());
        let counts: Vec<_> = study
            .corpus
            .captures(A)
            .unwrap()
            .iter()
            .map(|capture| capture.counts)
            .collect();
        assert_eq!(counts, [false, true, false]);
    }
}

#[test]
fn a_page_that_is_gone_loses_its_links_unless_it_was_saved_by_hand() {
    let study = Study::of_site(|path| {
        if path == "/" {
            page("Home", ["/old", "/saved"])
        } else {
            page("Old", [B])
        }
    });
    study.crawl();
    study.save_page("http://a.example/saved", [C]);
    study.serve_paths(|path| {
        if path == "/" {
            page("Home", ["/old", "/saved"])
        } else {
            Reply::Status(404)
        }
    });
    assert_eq!(study.refresh(), Finished);
    assert_eq!(
        study.link_targets(),
        ["http://a.example/old", "http://a.example/saved", C]
    );
    let old = study.page("http://a.example/old");
    assert_eq!((old.is_crawled, old.capture.unwrap().status), (false, Some(404)));
}

#[test]
fn accounts_sent_to_one_wall_stay_apart_and_those_that_moved_do_not() {
    let accounts = ["http://b.example/ada", "http://b.example/bob"];
    for (target, content, is_wall) in [
        ("/i/flow/login", "", true),
        ("/gate", LOGIN, true),
        ("/together", "<p>Ada and Bob write here.</p>", false),
    ] {
        let study = Study::of_site(move |path| match path {
            "/" => page("My friends.", accounts),
            "/ada" | "/bob" => Reply::Redirect(302, target.into()),
            _ => Reply::Html(content.into()),
        });
        for url in accounts {
            study.add(url);
        }
        let reason = study.crawl().remove(1).reason.unwrap();
        let expected = if is_wall {
            accounts.to_vec()
        } else {
            vec!["http://b.example/together"]
        };
        assert_eq!(study.link_targets(), expected);
        assert_eq!(reason.contains("merge entity"), !is_wall, "{reason}");
    }
}

#[test]
fn session_ids_make_no_new_pages_even_where_the_server_insists_on_them() {
    let sessions = AtomicUsize::new(0);
    let study = Study::of_site(move |path| {
        let session = format!(";jsessionid={}", sessions.fetch_add(1, Relaxed));
        if path.contains(';') {
            page("Text.", ["/", "/news", "/about"].map(|path| format!("{path}{session}")))
        } else {
            Reply::Redirect(302, format!("{path}{session}"))
        }
    });
    let job = study
        .crawl_with(None, &study.options(Options::new().depth(4)))
        .remove(0);
    assert_eq!((job.status, job.counts.pages), (Finished, 3));
    assert_eq!(study.link_targets().len(), 6);
}

#[test]
fn a_job_counts_the_same_when_it_goes_through_stored_pages() {
    let study = Study::of_site(|_| page("Text.", ["/p", "/q", "/p", "http://a.example/p#z", "/q?utm_source=a"]));
    let first = study
        .crawl_with(None, &study.options(Options::new().depth(2)))
        .remove(0);
    study.take_asked();
    let again = study.retry(Some(&JobChoice::new().jobs(&[first.id]))).remove(0);
    assert_eq!(
        (again.counts, first.counts.links, study.take_asked().len()),
        (first.counts, 4, 0)
    );
}

#[test]
fn text_and_markup_are_kept_as_asked() {
    let study = Study::of_site(|_| leaf());
    let kept = || {
        let capture = study.corpus.captures(A).unwrap().pop().unwrap();
        (capture.text.is_some(), capture.html.is_some(), study.take_asked().len())
    };
    study.crawl_with(None, &study.usual().text(false));
    assert_eq!(kept(), (false, false, 1));
    study.crawl();
    assert_eq!(kept(), (false, false, 0));
    study.crawl_with(None, &study.usual().text(true));
    assert_eq!(kept(), (true, false, 1));
    study.crawl_with(None, &study.usual().html(true));
    assert_eq!(kept(), (true, true, 1));
}

#[test]
fn a_scope_keeps_its_rules_in_a_retry() {
    let study = Study::of_site(|path| {
        if path == "/" {
            page("Home", ["/Team/x", "/news"])
        } else {
            Reply::HangUp
        }
    });
    study.crawl_with(
        None,
        &study
            .usual()
            .scope(["a.example/team"], Rules::new().ignore_case(true).strict(false)),
    );
    study.retry(None);
    assert_eq!(
        study.take_asked(),
        [A, "http://a.example/Team/x", "http://a.example/Team/x"]
    );
}

#[test]
fn a_budget_counts_for_each_entity() {
    let study = Study::of_site(listing);
    study.add(B);
    for job in study.crawl_with(None, &study.options(Options::new().max_pages(Some(4)))) {
        assert_eq!(
            (job.counts.pages, job.reason.unwrap().as_str()),
            (4, "cut short by the page budget, with 6 known pages left")
        );
    }
}

#[test]
fn a_retry_goes_on_in_its_warc_and_fetches_what_that_lacks() {
    let study = Study::of_site(|path| if path == "/8" { Reply::HangUp } else { listing(path) });
    let path = study.path("a.warc");
    study.crawl_with(None, &study.options(Options::new().warc(&path)));
    let written = fs::read(&path).unwrap();
    fs::write(&path, &written[..written.len() - 10]).unwrap();

    study.serve_paths(listing);
    study.take_asked();
    study.retry(None);
    assert_eq!(study.take_asked(), ["http://a.example/7", "http://a.example/8"]);
    assert_eq!(
        fs::read_to_string(&path)
            .unwrap()
            .matches("WARC-Type: response")
            .count(),
        10
    );
}

#[test]
fn two_crawls_share_a_warc() {
    let studies = [Study::of_site(listing), Study::of_site(listing)];
    let path = studies[0].path("both.warc");
    std::thread::scope(|scope| {
        for study in &studies {
            scope.spawn(|| study.crawl_with(None, &study.options(Options::new().warc(&path))));
        }
    });
    assert_eq!(
        fs::read_to_string(&path)
            .unwrap()
            .matches("WARC-Type: response")
            .count(),
        20
    );
}

#[test]
fn login_links_and_a_frame_that_stays_empty_leave_a_job_finished_in_the_end() {
    let study = Study::new();
    study.serve(|url| match url.as_str() {
        A => page(
            "A wiki.",
            ["/blank", "/?title=UserLogin&a", "/?title=UserLogin&b", "/?action=edit"],
        ),
        "http://a.example/blank" => Reply::Html(String::new()),
        _ => Reply::Html(LOGIN.into()),
    });
    study.add(A);
    assert_eq!(study.crawl()[0].status, Incomplete);
    assert_eq!(study.retry(None)[0].status, Finished);
}

#[test]
fn a_page_that_is_sent_home_for_now_keeps_its_links() {
    let study = Study::of_site(|path| {
        if path == "/" {
            page("Home.", ["/ada"])
        } else {
            page("Ada.", [B])
        }
    });
    study.crawl();
    let before = study.link_targets();
    study.serve_paths(|path| {
        if path == "/" {
            page("Home.", ["/ada"])
        } else {
            Reply::Redirect(302, "/".into())
        }
    });
    study.refresh();
    assert_eq!(study.link_targets(), before);
}

#[test]
fn a_notice_in_any_language_does_not_replace_a_full_page() {
    let study = Study::of_site(|_| page("Home.", (0..12).map(|number| format!("{B}{number}"))));
    study.crawl();
    study.serve_paths(|_| {
        page(
            "Palvelussa on huoltokatko. Yritä myöhemmin uudelleen.",
            ["http://status.example/"],
        )
    });
    assert_eq!(study.refresh(), Failed);
    assert_eq!(study.link_targets().len(), 12);
}

#[test]
fn a_check_tells_what_became_of_each_start_page() {
    let study = Study::new();
    study.serve(|url| match url.as_str() {
        A | "http://b.example/home" | "http://www.bare.example/" => leaf(),
        B => Reply::Redirect(302, "/home".into()),
        C => Reply::Redirect(301, "http://new.example/".into()),
        "http://bare.example/" => Reply::HangUp,
        "http://closed.example/" => Reply::Status(403),
        _ => Reply::Status(404),
    });
    for url in [
        A,
        B,
        C,
        "http://bare.example",
        "http://closed.example",
        "http://gone.example",
    ] {
        study.add(url);
    }
    let checks = study.corpus.check(None, &study.usual()).unwrap();
    let results: Vec<_> = checks.iter().map(|check| check.result).collect();
    use CheckResult::{Fine, Gone, RedirectsInside, RedirectsOut, Refused};
    assert_eq!(
        results,
        [Fine, RedirectsInside, RedirectsOut, RedirectsInside, Refused, Gone]
    );
    assert_eq!(checks[2].other, Some(study.owner("new.example").unwrap()));
    assert!(study.corpus.captures(A).unwrap().is_empty());
}

#[test]
fn discovered_entities_start_from_prefixes_and_cited_pages() {
    let study = Study::new();
    for number in 0..7 {
        study.save_page(
            &format!("http://s{number}.example/"),
            (0..=number).map(|page| format!("https://www.b.example/{page}")),
        );
    }
    let found = study.owner(B).unwrap();
    study.crawl_with(Some(&[found]), &study.options(Options::new().depth(0)));
    assert_eq!(
        study.take_asked(),
        ["", "0", "1", "2", "3", "4"].map(|page| format!("https://www.b.example/{page}"))
    );
    assert!(study.entities().iter().all(|entity| entity.status == Status::In));
}

#[test]
fn another_program_reads_edits_and_cancels_during_a_crawl() {
    let (arrive, arrived) = mpsc::channel();
    let (release, released) = mpsc::channel::<()>();
    let released = Mutex::new(released);
    let study = Study::of_site(move |path| {
        if path == "/3" {
            arrive.send(()).unwrap();
            released.lock().unwrap().recv().unwrap();
        }
        listing(path)
    });
    let runs = study.corpus.crawl(None, &study.usual()).unwrap();
    arrived.recv().unwrap();
    let second = study.reopened();
    assert!(second.jobs(None).unwrap()[0].status.is_active());
    assert!(matches!(
        second.crawl(None, &study.usual()).unwrap_err().file_fault(),
        Some(FileFault::BeingCrawled)
    ));
    second.rename(1, "Renamed").unwrap();
    assert_eq!(second.cancel(None).unwrap(), [1]);
    release.send(()).unwrap();
    let job = study.corpus.wait(Some(&runs)).unwrap().jobs.remove(0);
    assert_eq!((job.status, job.name.as_str()), (Cancelled, "Renamed"));
    assert!(second.overview().unwrap().crawled_pages >= 5);
}
