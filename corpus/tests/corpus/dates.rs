//! A corpus as it was seen in a period, and the links in one part of their pages.

use linkweave_corpus::{
    Corpus, EntityFilter, EntityNetwork, Error, GraphFilter, LinkFilter, PageFilter, Period, Place, Seed, Warning,
};

use crate::study::{A, B, C, Reply, Study, day, page};

fn ties(network: &EntityNetwork) -> Vec<String> {
    let name = |node: u32| &network.entities[node as usize].name;
    let mut ties: Vec<_> = network
        .graph
        .links()
        .map(|link| format!("{} {} {}", name(link.source), name(link.target), link.weight))
        .collect();
    ties.sort();
    ties
}

/// All that can be read of it, with entities known by their names.
fn contents(corpus: &Corpus) -> Vec<String> {
    let mut all = ties(&corpus.graph(&GraphFilter::new()).unwrap());
    all.extend(
        ties(&corpus.graph(&GraphFilter::new().place(Place::Content)).unwrap())
            .iter()
            .map(|tie| format!("content {tie}")),
    );
    for entity in corpus.entities(&EntityFilter::new()).unwrap().entities {
        all.push(format!(
            "{:?}",
            (
                entity.name,
                entity.indegree,
                entity.outdegree,
                entity.pages,
                entity.crawled_pages
            )
        ));
    }
    for page in corpus.pages(&PageFilter::new()).unwrap().map(Result::unwrap) {
        let capture = page
            .capture
            .map(|capture| (capture.time, capture.outcome, capture.text));
        all.push(format!(
            "{:?}",
            (page.url, page.is_crawled, page.indegree, capture, page.later_error)
        ));
    }
    for link in corpus.links(&LinkFilter::new()).unwrap().map(Result::unwrap) {
        all.push(format!("{} {} {:?}", link.source, link.target, link.place));
    }
    all.push(format!("{:?}", corpus.overview().unwrap()));
    all.sort();
    all
}

#[test]
fn a_period_shows_what_a_corpus_of_its_captures_alone_would() {
    for seed in 0..8 {
        let mut random = fastrand::Rng::with_seed(seed);
        let url = |random: &mut fastrand::Rng| format!("http://s{}.example/{}", random.u8(..7), random.u8(..3));
        let mut captures = Vec::new();
        for number in 0..40 {
            let reply = match random.u8(..10) {
                0 => Reply::Status(404),
                1 => Reply::Status(503),
                2 | 3 => Reply::Redirect(301, url(&mut random)),
                _ => {
                    let [menu, cited] = [url(&mut random), url(&mut random)];
                    Reply::Html(format!(
                        "<nav><a href={menu}>x</a></nav><p>Text {number} <a href={cited}>y</a>"
                    ))
                }
            };
            captures.push(reply.captured(&url(&mut random), day(random.u64(..10))));
        }
        let new_study = || {
            let study = Study::new();
            study
                .corpus
                .add(&["s0.example", "s1.example", "s2.example"].map(|url| Seed::new(url).unwrap()))
                .unwrap();
            study
        };
        let [whole, part] = [new_study(), new_study()];
        let first = day(random.u64(..4));
        let last = day(random.u64(4..9));
        whole.corpus.add_captures(captures[..20].to_vec()).unwrap();
        let then = whole.corpus.at(Period::until(last).since(first)).unwrap();
        contents(&then);
        // It follows what is added and decided afterwards.
        whole.corpus.add_captures(captures[20..].to_vec()).unwrap();
        captures.retain(|capture| (first..=last).contains(&capture.time));
        part.corpus.add_captures(captures).unwrap();
        assert_eq!(contents(&then), contents(&part.corpus), "seed {seed}");
        for study in [&whole, &part] {
            study.corpus.merge(&[2], 1).unwrap();
            study.corpus.add_prefix(3, "s0.example/1").unwrap();
        }
        assert_eq!(contents(&then), contents(&part.corpus), "seed {seed}");
        assert_eq!(contents(&whole.corpus), contents(&whole.on(99)), "seed {seed}");
    }
}

#[test]
fn a_period_follows_a_crawl_and_its_undoing_and_cannot_be_written() {
    let study = Study::of_site(|_| page("Now.", [B]));
    study.saw(1, [(A, page("Then.", [C]))]);
    let [then, ever] = [study.on(1), study.on(99_999)];
    assert_eq!(
        ties(&ever.graph(&GraphFilter::new()).unwrap()),
        ["A.example C.example 1"]
    );
    study.refresh();
    assert_eq!(
        ties(&ever.graph(&GraphFilter::new()).unwrap()),
        ["A.example B.example 1"]
    );
    assert_eq!(
        ties(&then.graph(&GraphFilter::new()).unwrap()),
        ["A.example C.example 1"]
    );
    assert_eq!(
        (then.jobs(None).unwrap().len(), then.captures(A).unwrap().len()),
        (0, 1)
    );
    study.corpus.undo_last_step().unwrap();
    assert_eq!(
        ties(&ever.graph(&GraphFilter::new()).unwrap()),
        ["A.example C.example 1"]
    );

    assert!(matches!(then.rename(1, "x"), Err(Error::InThePast)));
    assert!(matches!(then.crawl(None, &study.usual()), Err(Error::InThePast)));
    study.warnings();
    study.on(0);
    assert_eq!(study.corpus.take_warnings(), [Warning::EmptyPeriod]);
}

#[test]
fn a_graph_can_leave_out_menus() {
    let study = Study::new();
    let menu = format!("<nav><a href={B}>B</a><a href={C}old>C</a></nav>");
    study.saw(
        1,
        [
            (A.to_owned(), Reply::Html(format!("{menu}<p>See <a href={C}>C</a>."))),
            (
                format!("{A}1"),
                Reply::Html(format!("{menu}<p>See <a href={B}x>B</a>.")),
            ),
            (format!("{C}old"), Reply::Redirect(301, C.to_owned())),
        ],
    );
    let graph = |place| ties(&study.corpus.graph(&GraphFilter::new().place(place)).unwrap());
    assert_eq!(
        graph(Place::Content),
        ["A.example B.example 1", "A.example C.example 1"]
    );
    assert_eq!(
        graph(Place::Navigation),
        ["A.example B.example 2", "A.example C.example 1"]
    );
    assert_eq!(
        study
            .corpus
            .links(&LinkFilter::new().place(Place::Content))
            .unwrap()
            .count(),
        2
    );
}
