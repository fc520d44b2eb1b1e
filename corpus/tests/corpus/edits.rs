//! Entities, their boundaries and their tags.

use linkweave_corpus::{
    ArgumentFault, Boundary, Coding, Doubt, EntityFilter, Error, GraphFilter, ImportedEntity, ImportedLink, Lookup,
    Seed, Status, Tag, UndoFault, Warning, exported_prefix,
};

use crate::study::{A, B, C, Study, leaf, page};

fn ties(study: &Study) -> Vec<(i64, i64, f64)> {
    let network = study.corpus.graph(&GraphFilter::new()).unwrap();
    let id = |node: u32| network.entities[node as usize].id;
    network
        .graph
        .links()
        .map(|link| (id(link.source), id(link.target), link.weight))
        .collect()
}

#[test]
fn boundaries_and_merges_hold_for_pages_already_there() {
    let study = Study::new();
    study.save_page(A, ["/blog/1", B, C]);
    study.save_page("http://a.example/blog/1", [B, "http://b.example/2"]);
    assert_eq!(ties(&study), [(1, 2, 3.0), (1, 3, 1.0)]);
    let blog = study.corpus.add(&[Seed::new("a.example/blog").unwrap()]).unwrap();
    assert_eq!((blog.change.pages, &blog.ids[..]), (1, &[4][..]));
    assert_eq!(ties(&study), [(1, 2, 1.0), (1, 3, 1.0), (1, 4, 1.0), (4, 2, 2.0)]);
    assert_eq!(study.corpus.merge(&[3], 2).unwrap().pages, 1);
    study.corpus.remove_prefix("a.example/blog").unwrap();
    assert_eq!(ties(&study), [(1, 2, 4.0)]);
    assert!(matches!(
        study.corpus.rename(4, "Blog"),
        Err(Error::EntityGone { id: 4, .. })
    ));
    assert!(matches!(study.corpus.rename(9, "Nobody"), Err(Error::NoEntity(9))));
}

#[test]
fn a_discovered_entity_that_comes_back_has_its_id() {
    let study = Study::new();
    study.save_page(A, ["http://b.example/u/1", "http://b.example/v"]);
    let before = study.entities();
    study.corpus.add_rule("b.example", Boundary::Path(1)).unwrap();
    assert_eq!(study.entities().len(), 3);
    study.corpus.remove_rule("b.example").unwrap();
    assert_eq!(study.entities(), before);
}

#[test]
fn a_proposal_says_what_needs_a_look() {
    let study = Study::new();
    let known = study.add("known.example");
    let seeds = [
        "known.example",
        "b.example/en",
        "c.example/x/y",
        "bit.ly/x",
        "d.example",
    ]
    .map(|url| Seed::new(url).unwrap());
    let proposals = study.corpus.propose(&seeds).unwrap();
    assert!(matches!(proposals[0].doubts[..], [Doubt::Owned { ref entity, .. }] if entity.id == known));
    let doubts: Vec<_> = proposals[1..]
        .iter()
        .map(|proposal| proposal.doubts.first().cloned())
        .collect();
    assert_eq!(
        doubts,
        [
            Some(Doubt::OnlyLanguage),
            Some(Doubt::DeepPath),
            Some(Doubt::ShortLink),
            None
        ]
    );
}

#[test]
fn a_merge_keeps_one_value_in_a_category_and_warns() {
    let study = Study::new();
    let seeds = [
        Seed::new(A).unwrap().tag("Kind", "lab"),
        Seed::new(B).unwrap().tag("Kind", "ngo").tag("Country", "FR"),
    ];
    let ids = study.corpus.add(&seeds).unwrap().ids;
    study.corpus.merge(&ids, ids[0]).unwrap();
    assert!(matches!(&study.corpus.take_warnings()[..], [Warning::TagClashes(cases)] if cases.count == 1));
    let whole = study.entities().remove(0);
    assert_eq!(Vec::from_iter(whole.categories.values()), ["FR", "lab"]);
    assert_eq!(whole.start_pages, [A, B]);
}

#[test]
fn one_bad_coding_changes_nothing_and_is_named() {
    let study = Study::new();
    study.add(A);
    let before = study.entities();
    let coding = |entity, value: &str| Coding::new(entity, [Tag::in_category("Kind", value)]);
    for second in [Lookup::Id(9), Lookup::Url(B.into()), Lookup::Name("A.example".into())] {
        let error = study
            .corpus
            .set_tags(&[coding(Lookup::Id(1), "lab"), coding(second, "ngo")])
            .unwrap_err();
        assert!(matches!(error, Error::Item { position: 1, .. }), "{error}");
        assert_eq!(study.entities(), before);
    }
}

#[test]
fn imported_links_follow_merges_hide_with_an_undo_and_give_way_to_a_crawl() {
    let study = Study::new();
    let entities = [A, B, C].map(|url| ImportedEntity::new(vec![exported_prefix(url).unwrap()]));
    let links =
        [(0, 1, 2), (0, 2, 3), (2, 0, 1)].map(|(source, target, weight)| ImportedLink::new(source, target, weight));
    study.corpus.import("an export", &entities, &links).unwrap();
    let before = (study.entities(), ties(&study));
    study.corpus.undo().unwrap();
    assert!(study.entities().is_empty());
    study.corpus.redo().unwrap();
    assert_eq!((study.entities(), ties(&study)), before);

    study.corpus.merge(&[3], 2).unwrap();
    assert_eq!(ties(&study), [(1, 2, 5.0), (2, 1, 1.0)]);
    study.serve(|url| if url.as_str() == A { page("A", [B]) } else { leaf() });
    study.crawl_with(Some(&[1]), &study.usual());
    assert_eq!(ties(&study), [(1, 2, 1.0), (2, 1, 1.0)]);
}

#[test]
fn a_category_is_found_in_any_case_and_without_accents() {
    let study = Study::new();
    let corpus = &study.corpus;
    let ids = [A, B, C].map(|url| study.add(url));
    corpus.tag(&ids[..1], &["left"], Some("Côté")).unwrap();
    corpus.tag(&ids[1..2], &["right"], Some("cote")).unwrap();
    corpus
        .add(&[Seed::new("d.example").unwrap().tag("CÔTÉ", "left")])
        .unwrap();
    let tags = vec![Tag {
        category: Some("côte".into()),
        value: "left".into(),
    }];
    corpus.set_tags(&[Coding::new(Lookup::Id(ids[2]), tags)]).unwrap();
    assert_eq!(corpus.categories().unwrap(), ["Côté"]);
    assert_eq!(
        corpus
            .entities(&EntityFilter::new().tagged(Some("cote"), ["left"]))
            .unwrap()
            .total,
        3
    );
    assert_eq!(corpus.untag(&ids[1..2], &[], Some("COTE")).unwrap().entities, 1);
    assert_eq!(
        corpus
            .entities(&EntityFilter::new().untagged(Some("cote")))
            .unwrap()
            .total,
        1
    );

    // One table that has both spellings means two categories, and loses neither.
    corpus
        .add(&[Seed::new("e.example").unwrap().tag("Côté", "left").tag("cote", "12")])
        .unwrap();
    assert_eq!(corpus.categories().unwrap(), ["Côté", "cote"]);
    assert_eq!(
        corpus
            .entities(&EntityFilter::new().tagged(Some("cote"), ["12"]))
            .unwrap()
            .total,
        1
    );
}

#[test]
fn a_refused_edit_names_its_cause_and_its_entities() {
    let study = Study::new();
    let [first, second] = [A, B].map(|url| study.add(url));

    let error = study.corpus.add_prefix(first, B).unwrap_err();
    assert!(matches!(error, Error::Argument(ArgumentFault::OnlyPrefix { owner, .. }) if owner.id == second));
    let error = study.corpus.add_start_page(first, B).unwrap_err();
    let Error::Argument(ArgumentFault::StartPageOutside { owner, .. }) = error else {
        panic!("{error}");
    };
    assert_eq!(owner.unwrap().id, second);
    let error = study.corpus.undo_step(1).unwrap_err();
    assert!(matches!(
        error,
        Error::CannotUndo {
            step: 1,
            cause: UndoFault::NotTheLastEdit { last: 2 }
        }
    ));
}

#[test]
fn a_graph_has_the_entities_that_pass_its_filter() {
    let study = Study::new();
    study.save_page(A, ["/1", B, C]);
    study.corpus.tag(&[1, 3], &["left"], Some("Side")).unwrap();
    let ids = |filter: GraphFilter| {
        let network = study.corpus.graph(&filter).unwrap();
        network.entities.iter().map(|entity| entity.id).collect::<Vec<_>>()
    };
    assert_eq!(ids(GraphFilter::new().ids(&[3, 2])), [2, 3]);
    assert_eq!(ids(GraphFilter::new().tagged(Some("side"), ["left"])), [1, 3]);
    assert_eq!(ids(GraphFilter::new().statuses(&[Status::In])), [1]);

    let pages = study.corpus.page_graph(&GraphFilter::new().ids(&[1])).unwrap();
    assert_eq!((pages.pages.len(), pages.graph.link_count()), (2, 1));
}
