//! Which rows of a table are one entity.

mod table_support;

use linkweave::join::{Entities, EntityOptions, Join, JoinOptions};
use linkweave::network::{LinkOptions, NetworkBuilder};
use linkweave::{Advice, Job};
use table_support::text;

fn read(table: &str, options: &EntityOptions) -> Entities {
    Entities::read(text(table), options, &Job::new()).unwrap()
}

fn entity_of_rows(table: &str) -> Vec<u32> {
    read(table, &EntityOptions::default()).entity_of_rows().to_vec()
}

#[test]
fn equal_rows_are_one_entity_only_if_a_column_names_them() {
    for column in [
        "id",
        "ID",
        "outlet_id",
        "Site_ID",
        "name",
        "Media",
        "OUTLET",
        "label",
        "title",
    ] {
        assert_eq!(
            entity_of_rows(&format!("prefix,{column}\na.fr,x\nb.fr,y\nc.fr,x\n")),
            [0, 1, 0],
            "{column}"
        );
    }
    for column in ["score", "side", "paid", "valid", "media_type", "country_name"] {
        assert_eq!(
            entity_of_rows(&format!("prefix,{column}\na.fr,x\nb.fr,y\nc.fr,x\n")),
            [0, 1, 2],
            "{column}"
        );
    }
}

#[test]
fn a_name_is_not_enough_if_other_cells_differ() {
    assert_eq!(
        entity_of_rows("prefix,name,country\na.fr,Metro,fr\na.uk,Metro,uk\nb.fr,Metro,fr\n"),
        [0, 1, 0]
    );
}

#[test]
fn an_empty_name_names_nothing() {
    assert_eq!(
        entity_of_rows("prefix,name,side\na.fr,,left\nb.fr, ,left\nc.fr,C,left\nd.fr,C,left\n"),
        [0, 1, 2, 2]
    );
}

#[test]
fn the_column_of_prefixes_names_nothing() {
    let options = EntityOptions::new().prefix_column("media");
    assert_eq!(
        read("media,side\na.fr,left\nb.fr,left\n", &options).entity_of_rows(),
        [0, 1]
    );
}

#[test]
fn rows_that_repeat_a_prefix_with_equal_cells_count_once() {
    let table = "prefix,side\na.fr,left\nb.fr,left\nhttps://www.a.fr/,left\nc.fr,left\nc.fr b.fr,left\na.fr,right\n";
    let entities = read(table, &EntityOptions::default());
    assert_eq!(entities.entity_of_rows(), [0, 1, 0, 1, 1, 2]);
    assert_eq!(entities.first_rows(), [0, 1, 5]);

    let job = Job::new();
    let join = Join::new(entities, JoinOptions::default(), &job).unwrap();
    let mut joined = Vec::new();
    join.write(text("url\nhttp://a.fr/1\nhttp://c.fr/1\n"), &mut joined, b',', &job)
        .unwrap();
    assert_eq!(
        String::from_utf8(joined).unwrap(),
        "url,prefix,side\nhttp://a.fr/1,a.fr,left\nhttp://a.fr/1,a.fr,right\nhttp://c.fr/1,c.fr,left\n"
    );
}

#[test]
fn a_repeat_in_a_bare_list_moves_no_position() {
    assert_eq!(
        read("prefix\na.fr\nwww.a.fr\nb.fr\n", &EntityOptions::default()).first_rows(),
        [0, 2]
    );
    assert_eq!(entity_of_rows("prefix\na.fr b.fr\nwww.b.fr\n"), [0, 1]);
}

#[test]
fn options_override_the_rule() {
    let table = "prefix,side\na.fr,left\nb.fr,left\nc.fr,right\n";
    let by_side = EntityOptions::new().id_column("side");
    assert_eq!(read(table, &by_side).entity_of_rows(), [0, 0, 1]);
    let older = EntityOptions::new().merge_equal_rows(true);
    assert_eq!(read(table, &older).entity_of_rows(), [0, 0, 1]);
    assert_eq!(read("prefix\na.fr\nb.fr\n", &older).entity_of_rows(), [0, 1]);
}

#[test]
fn a_network_warns_only_if_equal_rows_stay_apart() {
    let job = Job::new();
    let mut builder = NetworkBuilder::new();
    builder
        .add_links(
            text("source,target\nhttp://a.fr/1,http://b.fr/1\n"),
            &LinkOptions::default(),
            &job,
        )
        .unwrap();
    let pages = builder.build(&job).unwrap();
    for (table, nodes, warns) in [
        ("prefix,side\na.fr,left\nb.fr,left\n", 2, true),
        ("prefix,side\na.fr,left\nb.fr,right\n", 2, false),
        ("prefix,side\na.fr,left\na.fr,left\n", 1, false),
        ("prefix,name\na.fr,A\nb.fr,A\n", 1, false),
        ("prefix\na.fr\nb.fr\n", 2, false),
    ] {
        let (network, _) = pages.group_by(&read(table, &EntityOptions::default()), &job).unwrap();
        assert_eq!(network.graph().node_count(), nodes, "{table}");
        let warnings = job.take_warnings();
        let advises_ids = warnings
            .iter()
            .any(|warning| warning.advice() == Some(&Advice::NameIdColumn));
        assert_eq!(advises_ids, warns, "{table}");
    }
}
