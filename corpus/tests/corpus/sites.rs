//! A corpus and the table of sites: copies, login links, and files made under an older table.

use linkweave_corpus::Boundary;

use crate::study::Study;

const COPY: &str = "https://web.archive.org/web/2020/https://b.example/news";

/// With one page, which has these links.
fn citing(links: &[&str]) -> Study {
    let study = Study::new();
    study.save_page("https://a.example/", links);
    study
}

/// Makes the file what an older release would have written, by replacing texts in its prefixes and pages.
fn respell(study: &Study, replacements: &[(&str, &str)]) {
    let db = study.sql();
    for replacement in replacements {
        db.execute("UPDATE prefixes SET prefix = replace(prefix, ?, ?)", *replacement)
            .unwrap();
        db.execute("UPDATE pages SET url = replace(url, ?, ?)", *replacement)
            .unwrap();
    }
    db.execute("UPDATE state SET index_version = 'older'", []).unwrap();
}

fn prefixes(study: &Study) -> Vec<String> {
    let mut prefixes: Vec<_> = study
        .entities()
        .iter()
        .map(|entity| entity.prefixes.join(" "))
        .collect();
    prefixes.sort();
    prefixes
}

fn advice(study: &Study) -> String {
    study.corpus.prepare().unwrap();
    study.warnings()
}

#[test]
fn a_corpus_discovers_actors() {
    let links = [
        COPY,
        "https://open.substack.com/pub/ada/p/x",
        "https://www.instagram.com/accounts/login/?next=/nasa/",
        "https://social.example/@Ada@home.example/1",
        "https://www.tumblr.com/about",
        "https://youtu.be/abcdefghijk",
    ];
    let mut actors: Vec<_> = links.iter().map(|link| linkweave_lru::actor(link).unwrap()).collect();
    actors.push("a.example".into());
    actors.sort();
    // An actor's name does not say that a blog host's own site leaves out its blogs.
    let mut found: Vec<_> = prefixes(&citing(&links))
        .iter()
        .map(|prefix| prefix.replace("only:", ""))
        .collect();
    found.sort();
    assert_eq!(found, actors);
}

#[test]
fn a_copy_counts_for_the_original_until_its_host_is_given() {
    let study = citing(&[COPY, "https://archive.org/details/x"]);
    let original = study.add("b.example/news");
    assert_eq!(study.owner(COPY), Some(original));
    assert!(study.corpus.add_start_page(original, COPY).is_err());
    let archive = study.add("web.archive.org");
    assert_eq!(study.owner(COPY), Some(archive));
    assert_eq!(study.urls_of(archive), [COPY]);
    study.corpus.undo().unwrap();
    assert_eq!(study.urls_of(original), [COPY]);
}

#[test]
fn a_stored_prefix_never_widens() {
    let study = citing(&[
        "https://b.example/?old=1",
        "https://b.example/news",
        "https://c.example/?next=/nasa",
    ]);
    let site = study.add("b.example");
    let page = study.add("b.example/?old=1");
    let login = study.add("c.example/?next=/nasa");
    let wrapper = study.add("d.example/?url=https://e.example/");
    respell(
        &study,
        &[
            ("old=", "s_cid="),
            ("c.example/", "instagram.com/accounts/login"),
            ("d.example", "exit.sc"),
        ],
    );
    assert_eq!(study.urls_of(site), ["https://b.example/news"]);
    assert_eq!(study.urls_of(page), ["https://b.example/?s_cid=1"]);
    assert_eq!(
        study.urls_of(login),
        ["https://instagram.com/accounts/login?next=/nasa"]
    );
    assert_ne!(study.owner("instagram.com/nasa"), Some(login));
    assert_ne!(study.owner("e.example/a"), Some(wrapper));
    assert_eq!(advice(&study), "");

    study.corpus.remove_prefix("b.example/?s_cid=1").unwrap();
    assert_eq!(study.urls_of(site).len(), 2);
}

#[test]
fn a_discovered_page_loses_a_tracker_that_is_now_known() {
    let study = citing(&["https://b.example/news?old=1", "https://b.example/news"]);
    study.corpus.add_rule("b.example", Boundary::Page).unwrap();
    respell(&study, &[("old=", "s_cid=")]);
    assert_eq!(prefixes(&study), ["a.example", "b.example/news"]);
}

#[test]
fn two_edited_entities_with_one_prefix_both_stay() {
    let study = citing(&["https://old.example/nasa/posts/1"]);
    let old = study.add("old.example/nasa");
    let plain = study.add("facebook.com/nasa");
    let corpus = &study.corpus;
    corpus.tag(&[old], &["space"], None).unwrap();
    respell(&study, &[("old.example", "fb.com")]);
    let merge = format!("merge entity {old} into entity {plain}");
    assert!(advice(&study).contains(&merge));

    // An edit of either takes nothing from the other.
    corpus.add_prefix(old, "c.example").unwrap();
    corpus.add_prefix(plain, "d.example").unwrap();
    assert_eq!(
        prefixes(&study),
        ["a.example", "facebook.com/nasa d.example", "fb.com/nasa c.example"]
    );
    assert_eq!(study.owner("fb.com/nasa"), Some(plain));
    corpus.remove_prefix("facebook.com/nasa").unwrap();
    assert_eq!(
        (study.owner("facebook.com/nasa"), study.urls_of(old).len()),
        (Some(old), 1)
    );
    corpus.undo().unwrap();

    corpus.merge(&[old], plain).unwrap();
    assert_eq!(advice(&study), "");
    study.reopened().undo().unwrap();
    assert!(advice(&study).contains(&merge));
    assert_eq!(
        (study.owner("fb.com/nasa"), study.urls_of(plain).len()),
        (Some(plain), 1)
    );
    assert_eq!(
        study
            .entities()
            .iter()
            .flat_map(|entity| &entity.tags)
            .collect::<Vec<_>>(),
        ["space"]
    );
}

#[test]
fn discoveries_follow_the_present_table() {
    let study = citing(&[
        "https://one.example/pub/ada",
        "https://one.example/pub/bob",
        "https://two.example/",
        "http://fb.com/",
    ]);
    respell(
        &study,
        &[("one.example", "open.substack.com"), ("two.example", "fb.com")],
    );
    assert_eq!(
        prefixes(&study),
        ["a.example", "ada.substack.com", "bob.substack.com", "facebook.com"]
    );
    assert_eq!(advice(&study), "");
}

#[test]
fn a_copy_or_a_login_that_an_older_crawl_read_lends_no_links() {
    let login = "https://www.instagram.com/accounts/login/?next=/nasa/";
    for (url, host) in [(COPY, "archive.org"), (login, "instagram.com")] {
        let study = citing(&["https://c.example/"]);
        study.sql().execute("UPDATE captures SET source = 'live'", []).unwrap();
        respell(&study, &[("https://a.example/", url)]);
        let prefixes = prefixes(&study);
        assert!(prefixes.contains(&host.to_owned()), "{prefixes:?}");
        assert!(
            !prefixes
                .iter()
                .any(|prefix| prefix.contains("nasa") || prefix.contains("b.example")),
            "{prefixes:?}"
        );
    }
}
