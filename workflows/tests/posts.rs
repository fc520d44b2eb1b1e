//! Joining posts: lists, prose and paths, reasons, counts, and what is left unmatched.

use std::fs;
use std::io::Cursor;

use linkweave::Job;
use linkweave::join::{Entities, EntityOptions, How, Join, JoinOptions};
use linkweave::table::{Input, Output, Table};
use linkweave::urls::UrlFunction;

const POSTS: &str = r#"{"id":1,"at":"2024-03-31T23:30:00-02:00","tags":["x","y"],"links":[{"to":"https://a.fr/1","as":"A"},{"to":"https://b.fr/2"}]}
{"id":2,"at":"2024-03-02T10:00:00Z","links":[]}
{"id":3,"at":"2024-03-03T10:00:00Z","links":[{"to":"https://bit.ly/x"},{"to":null},{"to":"https://c.fr/"},{"to":"?"}]}
{"id":4,"at":"2024-03-04T10:00:00Z","links":{"to":"a.fr/4","as":"B"},"quoted":{"to":"https://b.fr/5"}}
"#;

fn text(content: &str) -> Input {
    Input::reader("t", Cursor::new(content.to_owned()))
}

fn join(column: &str, change: impl FnOnce(&mut JoinOptions)) -> Join {
    let job = Job::new();
    let entities = Entities::read(
        text("prefix,side\na.fr,left\nb.fr,right\n"),
        &EntityOptions::default(),
        &job,
    );
    let mut options = JoinOptions {
        url_column: Some(column.into()),
        keep: Some(vec!["side".into()]),
        ..<_>::default()
    };
    change(&mut options);
    Join::new(entities.unwrap(), options, &job).unwrap()
}

fn csv_of(table: &Table) -> String {
    let mut out = Vec::new();
    table.write(&mut out, b',').unwrap();
    String::from_utf8(out).unwrap()
}

/// The joined table, which must be the same written as in memory.
fn joined(join: &Join, content: &str) -> String {
    let mut written = Vec::new();
    let counts = join.write(text(content), &mut written, b',', &Job::new()).unwrap();
    let (table, same_counts) = join.table(text(content), &Job::new()).unwrap();
    assert_eq!(
        (String::from_utf8(written).unwrap(), counts),
        (csv_of(&table), same_counts)
    );
    csv_of(&table)
}

fn counted(join: &Join, content: &str, names: &[&str]) -> String {
    join.count_by(text(content), names, &Job::new())
        .map_or_else(|error| error.to_string(), |(table, _)| csv_of(&table))
}

fn as_json(join: &Join, content: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.jsonl");
    join.write_to(text(content), Output::file(&path).unwrap(), &Job::new())
        .unwrap();
    fs::read_to_string(path).unwrap()
}

#[test]
fn a_cell_of_several_urls_gives_a_row_for_each() {
    let cells =
        "n,url\n1,https://a.fr/x|y|https://c.fr https://b.fr\n2,\"['b.fr/1', \"\"a.fr/it's\"\"]\"\n3,[]\n4,c.fr\n";
    let cases = [
        (
            How::Inner,
            "n,url,side\n1,https://a.fr/x|y,left\n1,https://b.fr,right\n2,b.fr/1,right\n2,a.fr/it's,left\n",
        ),
        (How::Semi, &cells[..cells.len() - "3,[]\n4,c.fr\n".len()]),
        (How::Anti, "n,url\n3,[]\n4,c.fr\n"),
    ];
    for (how, rows) in cases {
        assert_eq!(joined(&join("url", |options| options.how = how), cells), rows);
    }
    let lists = "{\"urls\": [\"a.fr\", \"b.fr\"], \"n\": 1}\n{\"n\": 2}\n";
    let left = join("urls", |options| options.how = How::Left);
    assert_eq!(joined(&left, lists), "urls,n,side\na.fr,1,left\nb.fr,1,right\n,2,\n");
}

#[test]
fn each_url_has_its_reason_and_a_filter_gives_the_most_telling() {
    let with = |how| join("links.to", |options| (options.how, options.reason) = (how, true));
    let ends = |table: String, cells| -> Vec<String> {
        table
            .lines()
            .map(|row| row.rsplitn(cells + 1, ',').take(cells).collect::<Vec<_>>().join(" "))
            .collect()
    };
    let rows = [
        "reason side found_url",
        "matched left https://a.fr/1",
        "matched right https://b.fr/2",
        "empty  ",
        "short-link  https://bit.ly/x",
        "unmatched  https://c.fr/",
        "unreadable  ?",
        "matched left a.fr/4",
    ];
    assert_eq!(ends(joined(&with(How::Left), POSTS), 3), rows);
    assert_eq!(
        ends(joined(&with(How::Anti), POSTS), 1),
        ["reason", "empty", "short-link"]
    );
}

#[test]
fn urls_are_found_in_text_when_that_is_asked_and_else_a_warning_says_so() {
    let prose = "text\nSee this (https://a.fr/1) or https://b.fr/2.\nnothing\n";
    let rows = joined(&join("text", |options| options.in_text = true), prose);
    let cell = "See this (https://a.fr/1) or https://b.fr/2.";
    assert_eq!(
        rows,
        format!("text,found_url,side\n{cell},https://a.fr/1,left\n{cell},https://b.fr/2,right\n")
    );
    let job = Job::new();
    join("text", |_| {}).table(text(prose), &job).unwrap();
    assert!(
        job.take_warnings().iter().map(ToString::to_string).collect::<Vec<_>>()[0]
            .ends_with("in_text=True or --in-text")
    );
}

#[test]
fn another_column_adds_only_the_urls_that_are_new() {
    let both = join("x", |options| options.more_url_columns = vec!["y".into()]);
    assert_eq!(
        joined(&both, "x,y\na.fr/1,https://www.a.fr/1/?utm_source=x\n,b.fr\n"),
        "x,y,found_url,side\na.fr/1,https://www.a.fr/1/?utm_source=x,a.fr/1,left\n,b.fr,b.fr,right\n"
    );
}

#[test]
fn a_text_with_many_links_gives_every_row_in_order() {
    let urls: Vec<_> = (0..100).map(|page| format!("https://a.fr/{page}")).collect();
    let table = joined(
        &join("text", |options| options.in_text = true),
        &format!("n,text\n1,{0}\n2,{0}\n", urls.join(" ")),
    );
    let found: Vec<_> = table
        .lines()
        .skip(1)
        .map(|row| row.split(',').nth(2).unwrap())
        .collect();
    assert_eq!(found, [&urls[..], &urls[..]].concat());
}

#[test]
fn json_records_are_written_as_they_came() {
    let lines: Vec<_> = POSTS.lines().collect();
    assert_eq!(
        as_json(&join("links[].to", |options| options.how = How::Semi), POSTS),
        format!("{}\n{}\n", lines[0], lines[3])
    );
    let extended = format!(
        "{},\"found_url\":\"https://b.fr/5\",\"side\":\"right\"}}\n",
        &lines[3][..lines[3].len() - 1]
    );
    assert_eq!(as_json(&join("quoted.to", |_| {}), POSTS), extended);
    assert_eq!(
        as_json(
            &join("urls", |options| options.how = How::Left),
            "{\"urls\": [\"a.fr\", \"c.fr\"], \"u\": {\"n\": 1.10} }\n{}\n"
        ),
        "{\"urls\":\"a.fr\", \"u\": {\"n\": 1.10},\"side\":\"left\"}\n{\"urls\":\"c.fr\", \"u\": {\"n\": 1.10},\"side\":null}\n{\"side\":null}\n"
    );
}

#[test]
fn rows_are_counted_by_columns_of_either_table_and_by_period() {
    let links = join("links[].to", |_| {});
    let cases: [(&[&str], &str); 6] = [
        (&["side"], "side,count\nleft,2\nright,1\n"),
        (
            &["side", "at:month"],
            "side,month,count\nleft,2024-03,1\nleft,2024-04,1\nright,2024-04,1\n",
        ),
        (&["at:year, side"], "year,side,count\n2024,left,2\n2024,right,1\n"),
        (&["at:day"], "day,count\n2024-03-04,1\n2024-04-01,2\n"),
        (&["tags"], "tags,count\nx,2\ny,2\n,1\n"),
        (
            &["links.as", "side"],
            "links[].as,side,count\n,right,1\nA,left,1\nB,left,1\n",
        ),
    ];
    for (names, table) in cases {
        assert_eq!(counted(&links, POSTS, names), table);
    }
    assert!(counted(&links, POSTS, &["at:week"]).ends_with(":day, :month or :year, not by :week"));
    let job = Job::new();
    join("url", |_| {})
        .count_by(text("url,side\na.fr,x\n"), &["side"], &job)
        .unwrap();
    assert!(
        job.take_warnings().iter().map(ToString::to_string).collect::<Vec<_>>()[0]
            .ends_with("that of the entities is \"side_right\"")
    );
    assert_eq!(
        counted(&links, POSTS, &["tags:month"]),
        "t, line 1: \"x\" is not a date, so it has no month"
    );
}

#[test]
fn a_count_reads_fields_that_come_late_or_turn_into_lists() {
    let posts = "{\"u\": \"a.fr\"}\n".repeat(100_000) + "{\"u\": [\"a.fr\", \"b.fr\"], \"late\": 1}\n";
    assert_eq!(
        counted(&join("u", |_| {}), &posts, &["side"]),
        "side,count\nleft,100001\nright,1\n"
    );
    assert_eq!(
        counted(&join("u", |_| {}), &posts, &["late"]),
        "late,count\n,100000\n1,2\n"
    );
}

#[test]
fn the_whole_column_settles_whether_the_day_comes_first() {
    let by_month = |dates: &[&str]| {
        let rows: String = dates.iter().map(|date| format!("a.fr,{date}\n")).collect();
        counted(&join("url", |_| {}), &format!("url,at\n{rows}"), &["at:month"])
    };
    assert_eq!(by_month(&["3/4/2024", "13/4/2024", ""]), "month,count\n2024-04,2\n,1\n");
    assert_eq!(by_month(&["3/4/2024", "3/14/2024"]), "month,count\n2024-03,2\n");
    assert_eq!(
        by_month(&["3/4/2024\nnot-matched.fr,13/4/2024", "2024-03"]),
        "month,count\n2024-03,1\n2024-04,1\n"
    );
    assert!(by_month(&["3/4/2024"]).contains("whether the day or the month comes first"));
}

#[test]
fn unmatched_urls_are_gathered_by_actor() {
    let urls = "url\nhttps://www.c.fr/1\na.fr\nhttps://x.com/NASA/status/1|https://m.c.fr/2\n?\nhttps://bit.ly/x\n";
    let table = join("url", |_| {}).unmatched(text(urls), Some(3), &Job::new()).unwrap();
    let rows = "c.fr,2,https://www.c.fr/1\nbit.ly,1,https://bit.ly/x\ntwitter.com/nasa,1,https://x.com/NASA/status/1\n";
    assert_eq!(csv_of(&table), format!("actor,count,example\n{rows}"));
}

#[test]
fn functions_add_columns_with_no_entities() {
    let options = JoinOptions {
        functions: vec![UrlFunction::Normalize, UrlFunction::Domain],
        ..<_>::default()
    };
    let join = Join::without_entities(options, &Job::new()).unwrap();
    let table = "url,domain,normalize,domain_2\nhttps://W.a.fr/?utm_source=x,1,https://w.a.fr/,a.fr\n?,2,,\n";
    assert_eq!(
        joined(&join, "url,domain\nhttps://W.a.fr/?utm_source=x,1\n?,2\n"),
        table
    );
}

#[test]
fn among_several_files_a_fault_names_its_own() {
    let folder = tempfile::tempdir().unwrap();
    let at = |name: &str| folder.path().join(name);
    fs::write(at("1.csv"), "url,at\na.fr,2024-01-01\n").unwrap();
    fs::write(at("2.csv"), "at,url\n2024-01-01,a.fr\nsoon,a.fr\n").unwrap();
    let join = join("url", |_| {});
    let fault = || {
        join.count_by(Input::path(folder.path()), &["at:day"], &Job::new())
            .unwrap_err()
            .to_string()
    };
    assert!(fault().contains("2.csv, line 3: \"soon\" is not a date"));
    fs::write(at("3.csv"), "at,link\n2024-01-01,a.fr\n").unwrap();
    assert!(fault().ends_with("3.csv: there is no column \"url\", which other files have"));
    let over = join.write_to(
        Input::path(folder.path()),
        Output::file(&at("3.csv")).unwrap(),
        &Job::new(),
    );
    assert!(
        over.unwrap_err()
            .to_string()
            .contains("the output is among the files to read")
    );
}

#[test]
fn a_key_goes_with_the_urls_of_its_own_record_at_any_depth() {
    let post = r#"{"parts":[{"kind":"x","urls":["a.fr/1","a.fr/2"]},{"kind":"y","urls":["b.fr"],"tags":[{"t":1},{"t":2}]},{"kind":"z"}]}"#;
    let parts = join("parts[].urls", |_| {});
    assert_eq!(
        counted(&parts, post, &["parts.kind,side"]),
        "parts[].kind,side,count\nx,left,2\ny,right,1\n"
    );
    assert_eq!(
        counted(&parts, post, &["parts.tags.t,side"]),
        "parts[].tags[].t,side,count\n,left,2\n1,right,1\n2,right,1\n"
    );
    assert_eq!(
        counted(&parts, post, &["parts.urls"]),
        "parts[].urls,count\na.fr/1,1\na.fr/2,1\nb.fr,1\n"
    );

    let late =
        "{\"l\":{\"u\":\"a.fr\",\"k\":1}}\n".repeat(50_000) + r#"{"l":[{"u":"a.fr","k":1.0},{"u":"b.fr","k":2}]}"#;
    assert_eq!(
        counted(&join("l.u", |_| {}), &late, &["l.k,side"]),
        "l.k,side,count\n1,left,50001\n2,right,1\n"
    );
}

#[test]
fn a_count_does_not_take_the_wrong_column_for_one_that_comes_late() {
    let posts = "{\"URL\": \"c.fr\"}\n".repeat(50_000) + "{\"url\": \"a.fr\"}\n";
    assert_eq!(counted(&join("url", |_| {}), &posts, &["side"]), "side,count\nleft,1\n");
    let posts = "{\"url\": \"a.fr\"}\n".repeat(50_000) + "{\"side\": 1}\n";
    assert!(
        counted(&join("url", |_| {}), &posts, &["side"]).starts_with("t, line 50001: this record has a field \"side\"")
    );
    assert_eq!(
        counted(&join("url", |_| {}), &posts, &["side_right"]),
        "side_right,count\nleft,50000\n"
    );
}

#[test]
fn a_record_loses_none_of_its_own_fields() {
    let posts = "{\"url\":\"https://a.fr https://c.fr\",\"side\":{\"of\":1}}\n{\"url\":5}\n";
    let rows = [
        r#"{"url":"https://a.fr","side":{"of":1},"side_right":"left"}"#,
        r#"{"url":"https://c.fr","side":{"of":1},"side_right":null}"#,
        r#"{"url":5,"side_right":null}"#,
    ];
    assert_eq!(
        as_json(&join("url", |options| options.how = How::Left), posts),
        rows.join("\n") + "\n"
    );
}

#[test]
fn a_json_file_that_never_has_the_urls_gets_a_warning() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("1.jsonl"), "{\"url\": \"a.fr\"}\n").unwrap();
    fs::write(folder.path().join("2.jsonl"), "{\"URL\": \"a.fr\"}\n").unwrap();
    let job = Job::new();
    join("url", |_| {})
        .count_by(Input::path(folder.path()), &["side"], &job)
        .unwrap();
    assert!(
        matches!(&job.take_warnings().iter().map(ToString::to_string).collect::<Vec<_>>()[..], [only] if only.ends_with("2.jsonl: no record has a value in \"url\""))
    );
}

#[test]
fn a_text_that_mixes_strings_and_objects_gives_the_links_of_both() {
    let late = "{\"text\":\"hello\"}\n".repeat(50_000);
    let posts = late + r#"{"text":["See https://b.fr/ and ",{"type":"link","text":"this","href":"https://a.fr/1"}]}"#;
    assert_eq!(
        counted(&join("text", |options| options.in_text = true), &posts, &["side"]),
        "side,count\nleft,1\nright,1\n"
    );
}

#[test]
fn a_warning_names_the_option_that_a_file_seems_to_need() {
    let page = format!("{{\"data\":[{}]}}\n", [r#"{"url":"a.fr"}"#; 10].join(","));
    let cases = [
        ("data[].url", &*page, "records=\"data\""),
        ("url", &page, "records=\"data\""),
        ("url", "url\n<a href='https://a.fr'>\n", "in_text=True"),
        ("url", "url\n\"https://a.fr/,https://b.fr/\"\n", "in_text=True"),
        ("url", "{\"url\":\"a.fr\"}\n{\"url\":{\"to\":\"b.fr\"}}\n", "\"url.to\""),
    ];
    for (column, content, advice) in cases {
        let job = Job::new();
        let said = match join(column, |_| {}).table(text(content), &job) {
            Ok(_) => job
                .take_warnings()
                .iter()
                .map(ToString::to_string)
                .collect::<Vec<_>>()
                .concat(),
            Err(error) => error.to_string(),
        };
        assert!(said.contains(advice), "{content}: {said}");
    }
    let job = Job::new();
    let with_quotes = join("links.to", |options| {
        options.more_url_columns = vec!["reblog.to".into()]
    });
    assert_eq!(with_quotes.table(text(POSTS), &job).unwrap().1.matched, 3);
    assert_eq!(
        job.take_warnings().iter().map(ToString::to_string).collect::<Vec<_>>(),
        ["t: no record has \"reblog.to\""]
    );
}
