//! Random studies. Whatever the order of captures, crawls and edits, and whichever program makes them, the index that
//! was kept up step by step must be the one that a fresh start gives, and must agree with a plain count of the links.

use std::collections::BTreeMap;
use std::time::{Duration, UNIX_EPOCH};

use fastrand::Rng;
use linkweave_corpus::{
    Boundary, Capture, Corpus, Entity, EntityFilter, GraphFilter, LinkFilter, Options, Page, PageFilter, Seed, Status,
    Url,
};
use linkweave_pages::{Content, Document, Failure, Outcome};

use crate::study::{Reply, Study, html, page};

const HOSTS: [&str; 5] = [
    "a.example",
    "b.a.example",
    "b.example",
    "x.com",
    "web.archive.org/web/2020/http://b.example",
];
const PATHS: [&str; 4] = ["", "/u", "/u/v", "/w"];

fn prefix(random: &mut Rng) -> String {
    format!(
        "{}{}",
        HOSTS[random.usize(..HOSTS.len())],
        PATHS[random.usize(..PATHS.len())]
    )
}

fn url(random: &mut Rng) -> String {
    format!(
        "http://{}/{}",
        prefix(random),
        ["1", "login"][usize::from(random.u8(..8) == 0)]
    )
}

fn capture(random: &mut Rng) -> Capture {
    let own = Url::parse(&url(random)).unwrap();
    let (status, content) = match random.u8(..10) {
        0..5 => (
            200,
            Content::Page(Box::new(Document::from_html(
                html("Text.", [(); 4].map(|()| url(random))),
                &own,
            ))),
        ),
        5..8 => (
            [301, 302][random.usize(..2)],
            Content::Redirect(Url::parse(&url(random)).unwrap()),
        ),
        8 => (404, Content::Failure(Failure::new(Outcome::HttpError, "missing"))),
        _ => (200, Content::Failure(Failure::wall(None))),
    };
    Capture::new(own, content)
        .with_status(status)
        .at(UNIX_EPOCH + Duration::from_secs(random.u64(..1000)))
}

/// All that a program can see of a corpus.
struct Picture {
    entities: Vec<Entity>,
    pages: Vec<Page>,
    /// The weight of each link between entities, by source and target.
    ties: BTreeMap<(i64, i64), f64>,
}

fn picture(corpus: &Corpus) -> Picture {
    let network = corpus.graph(&GraphFilter::new()).unwrap();
    let id = |node: u32| network.entities[node as usize].id;
    let ties = network
        .graph
        .links()
        .map(|link| ((id(link.source), id(link.target)), link.weight))
        .collect();
    let pages = corpus.pages(&PageFilter::new()).unwrap().map(Result::unwrap).collect();
    let entities = corpus.entities(&EntityFilter::new()).unwrap().entities;
    Picture { entities, pages, ties }
}

/// Names the first difference, as a whole picture is too long to read.
#[track_caller]
fn assert_same(found: &Picture, expected: &Picture, case: &str) {
    for position in 0..found.entities.len().max(expected.entities.len()) {
        assert_eq!(found.entities.get(position), expected.entities.get(position), "{case}");
    }
    for position in 0..found.pages.len().max(expected.pages.len()) {
        assert_eq!(found.pages.get(position), expected.pages.get(position), "{case}");
    }
    assert_eq!(found.ties, expected.ties, "{case}");
}

fn check_against_the_links(corpus: &Corpus, Picture { pages, ties, .. }: &Picture) {
    let mut counted = BTreeMap::new();
    let mut indegrees = BTreeMap::new();
    for link in corpus.links(&LinkFilter::new()).unwrap().map(Result::unwrap) {
        if link.source_entity != link.target_entity {
            *counted.entry((link.source_entity, link.target_entity)).or_insert(0.0) += 1.0;
        }
        *indegrees.entry(link.target).or_insert(0) += 1;
    }
    assert_eq!(counted, *ties);
    for page in pages {
        assert_eq!(
            page.indegree,
            indegrees.get(&page.url).copied().unwrap_or(0),
            "{}",
            page.url
        );
    }
}

fn rebuilt(study: &Study) -> Picture {
    let copy = study.path("copy.linkweave");
    std::fs::copy(study.corpus.path(), &copy).unwrap();
    rusqlite::Connection::open(&copy)
        .unwrap()
        .execute("UPDATE state SET index_version = ''", [])
        .unwrap();
    picture(&Corpus::open(copy).unwrap())
}

/// Tries a random edit, and returns whether the corpus accepted it.
fn random_edit(corpus: &Corpus, random: &mut Rng) -> bool {
    let entities = corpus.entities(&EntityFilter::new()).unwrap().entities;
    let [one, other] = [(); 2].map(|()| random.choice(&entities).map_or(0, |entity| entity.id));
    let rule = [
        Boundary::Domain,
        Boundary::Subdomain,
        Boundary::Path(1),
        Boundary::Path(2),
    ][random.usize(..4)];
    match random.u8(..11) {
        0..4 => corpus.add_captures([(); 3].map(|()| capture(random))),
        4 => corpus
            .add(&[Seed::new(&prefix(random)).unwrap()])
            .map(|added| added.change),
        5 => corpus.merge(&[one], other),
        6 => corpus.add_prefix(one, &prefix(random)),
        7 => corpus.remove_prefix(&prefix(random)),
        8 => corpus.add_rule(&prefix(random), rule),
        9 => corpus.add_rule("*", rule),
        _ => corpus.set_status(&[one], [Status::In, Status::Out][random.usize(..2)]),
    }
    .is_ok()
}

#[test]
fn random_edits_by_two_programs_agree_and_undo_and_redo_exactly() {
    for seed in 0..10 {
        let mut random = Rng::with_seed(seed);
        let study = Study::new();
        let case = format!("seed {seed}");
        let programs = [study.corpus.clone(), study.reopened()];
        let mut states = vec![picture(&study.corpus)];
        while states.len() < 25 {
            let is_made = random_edit(&programs[random.usize(..2)], &mut random);
            let state = picture(&programs[random.usize(..2)]);
            check_against_the_links(&study.corpus, &state);
            if is_made {
                states.push(state);
            } else {
                assert_same(&state, states.last().unwrap(), &case);
            }
        }
        assert_same(&rebuilt(&study), states.last().unwrap(), &case);
        for state in states.iter().rev().skip(1) {
            programs[random.usize(..2)].undo().unwrap();
            assert_same(&picture(&programs[random.usize(..2)]), state, &case);
        }
        for state in &states[1..] {
            programs[random.usize(..2)].redo().unwrap();
            assert_same(&picture(&programs[random.usize(..2)]), state, &case);
        }
    }
}

#[test]
fn random_crawls_between_edits_leave_the_index_true() {
    for seed in 0..6 {
        let mut random = Rng::with_seed(seed);
        let study = Study::new();
        study.add("a.example/u/1");
        let watcher = study.reopened();
        for round in 0..8 {
            study.serve(move |asked| {
                let mut random = Rng::with_seed(
                    asked
                        .as_str()
                        .bytes()
                        .fold(seed * 8 + round, |hash, byte| hash.wrapping_mul(31) ^ u64::from(byte)),
                );
                match random.u8(..8) {
                    0 | 1 => Reply::Redirect(302, url(&mut random)),
                    2 => Reply::Status([404, 500][random.usize(..2)]),
                    _ => page("Some text.", [(); 6].map(|()| url(&mut random))),
                }
            });
            let ids: Vec<_> = study
                .entities()
                .iter()
                .map(|entity| entity.id)
                .filter(|_| random.bool())
                .collect();
            let jobs = study.crawl_with(
                Some(&ids),
                &study.options(Options::new().depth(2)).refresh(random.bool()),
            );
            random_edit(&watcher, &mut random);
            if let Some(job) = jobs.first().filter(|_| random.u8(..4) == 0) {
                watcher.undo_jobs(&[job.id]).unwrap();
            }
            let state = picture(&study.corpus);
            check_against_the_links(&watcher, &state);
            assert_same(&rebuilt(&study), &state, &format!("seed {seed}, round {round}"));
        }
    }
}
