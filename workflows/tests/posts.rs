//! Joining posts: lists, prose and paths, reasons, counts, and what is left unmatched.

mod table_support;

use std::fs;

use linkweave::join::{Entities, EntityOptions, How, Join, JoinOptions};
use linkweave::table::{Input, Output};
use linkweave::urls::UrlFunction;
use linkweave::{Advice, Job, WarningKind};
use table_support::{csv_of, only_warning, text};

const POSTS: &str = r#"{"id":1,"at":"2024-03-31T23:30:00-02:00","tags":["x","y"],"links":[{"to":"https://a.fr/1","as":"A"},{"to":"https://b.fr/2"}]}
{"id":2,"at":"2024-03-02T10:00:00Z","links":[]}
{"id":3,"at":"2024-03-03T10:00:00Z","links":[{"to":"https://bit.ly/x"},{"to":null},{"to":"https://c.fr/"},{"to":"?"}]}
{"id":4,"at":"2024-03-04T10:00:00Z","links":{"to":"a.fr/4","as":"B"},"quoted":{"to":"https://b.fr/5"}}
"#;

/// Options that read the URLs in a column, and add the entities' `side`.
fn on(column: &str) -> JoinOptions {
    JoinOptions::new().url_column(column).keep(["side"])
}

/// A join to two entities: a.fr on the left side, and b.fr on the right.
fn join(options: JoinOptions) -> Join {
    let job = Job::new();
    let table = text("prefix,side\na.fr,left\nb.fr,right\n");
    let entities = Entities::read(table, &EntityOptions::new(), &job).unwrap();
    Join::new(entities, options, &job).unwrap()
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

/// The counts as CSV, or else the error.
fn counted(join: &Join, content: &str, names: &[&str]) -> String {
    match join.count_by(text(content), names, &Job::new()) {
        Ok((table, _)) => csv_of(&table),
        Err(error) => error.to_string(),
    }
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
        assert_eq!(joined(&join(on("url").how(how)), cells), rows);
    }
    let lists = "{\"urls\": [\"a.fr\", \"b.fr\"], \"n\": 1}\n{\"n\": 2}\n";
    let left = join(on("urls").how(How::Left));
    assert_eq!(joined(&left, lists), "urls,n,side\na.fr,1,left\nb.fr,1,right\n,2,\n");
}

#[test]
fn each_url_has_its_reason_and_a_filter_gives_the_most_telling() {
    let with = |how| join(on("links.to").how(how).reason(true));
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
    let rows = joined(&join(on("text").in_text(true)), prose);
    let cell = "See this (https://a.fr/1) or https://b.fr/2.";
    assert_eq!(
        rows,
        format!("text,found_url,side\n{cell},https://a.fr/1,left\n{cell},https://b.fr/2,right\n")
    );
    let job = Job::new();
    join(on("text")).table(text(prose), &job).unwrap();
    assert_eq!(only_warning(&job).advice(), Some(&Advice::FindUrlsInText));
}

#[test]
fn another_column_adds_only_the_urls_that_are_new() {
    let both = join(on("x").more_url_columns(["y"]));
    assert_eq!(
        joined(&both, "x,y\na.fr/1,https://www.a.fr/1/?utm_source=x\n,b.fr\n"),
        "x,y,found_url,side\na.fr/1,https://www.a.fr/1/?utm_source=x,a.fr/1,left\n,b.fr,b.fr,right\n"
    );
}

#[test]
fn a_text_with_many_links_gives_every_row_in_order() {
    let urls: Vec<_> = (0..100).map(|page| format!("https://a.fr/{page}")).collect();
    let table = joined(
        &join(on("text").in_text(true)),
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
        as_json(&join(on("links[].to").how(How::Semi)), POSTS),
        format!("{}\n{}\n", lines[0], lines[3])
    );
    let extended = format!(
        "{},\"found_url\":\"https://b.fr/5\",\"side\":\"right\"}}\n",
        &lines[3][..lines[3].len() - 1]
    );
    assert_eq!(as_json(&join(on("quoted.to")), POSTS), extended);
    assert_eq!(
        as_json(
            &join(on("urls").how(How::Left)),
            "{\"urls\": [\"a.fr\", \"c.fr\"], \"u\": {\"n\": 1.10} }\n{}\n"
        ),
        "{\"urls\":\"a.fr\", \"u\": {\"n\": 1.10},\"side\":\"left\"}\n{\"urls\":\"c.fr\", \"u\": {\"n\": 1.10},\"side\":null}\n{\"side\":null}\n"
    );
}

#[test]
fn rows_are_counted_by_columns_of_either_table_and_by_period() {
    let links = join(on("links[].to"));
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
    assert!(counted(&links, POSTS, &["at:week"]).ends_with(":day, :month or :year, but not by :week"));
    let job = Job::new();
    join(on("url"))
        .count_by(text("url,side\na.fr,x\n"), &["side"], &job)
        .unwrap();
    assert!(
        only_warning(&job)
            .message()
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
        counted(&join(on("u")), &posts, &["side"]),
        "side,count\nleft,100001\nright,1\n"
    );
    assert_eq!(counted(&join(on("u")), &posts, &["late"]), "late,count\n,100000\n1,2\n");
}

#[test]
fn the_whole_column_settles_whether_the_day_comes_first() {
    let by_month = |dates: &[&str]| {
        let rows: String = dates.iter().map(|date| format!("a.fr,{date}\n")).collect();
        counted(&join(on("url")), &format!("url,at\n{rows}"), &["at:month"])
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
    let table = join(on("url")).unmatched(text(urls), Some(3), &Job::new()).unwrap();
    let rows = "c.fr,2,https://www.c.fr/1\nbit.ly,1,https://bit.ly/x\ntwitter.com/nasa,1,https://x.com/NASA/status/1\n";
    assert_eq!(csv_of(&table), format!("actor,count,example\n{rows}"));
}

#[test]
fn functions_add_columns_with_no_entities() {
    let options = JoinOptions::new().functions([UrlFunction::Normalize, UrlFunction::Domain]);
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
    let join = join(on("url"));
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
        Output::file(at("3.csv")).unwrap(),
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
    let parts = join(on("parts[].urls"));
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
        counted(&join(on("l.u")), &late, &["l.k,side"]),
        "l.k,side,count\n1,left,50001\n2,right,1\n"
    );
}

#[test]
fn a_count_does_not_take_the_wrong_column_for_one_that_comes_late() {
    let posts = "{\"URL\": \"c.fr\"}\n".repeat(50_000) + "{\"url\": \"a.fr\"}\n";
    assert_eq!(counted(&join(on("url")), &posts, &["side"]), "side,count\nleft,1\n");
    let posts = "{\"url\": \"a.fr\"}\n".repeat(50_000) + "{\"side\": 1}\n";
    assert!(
        counted(&join(on("url")), &posts, &["side"]).starts_with("t, line 50001: this record has a field \"side\"")
    );
    assert_eq!(
        counted(&join(on("url")), &posts, &["side_right"]),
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
    assert_eq!(as_json(&join(on("url").how(How::Left)), posts), rows.join("\n") + "\n");
}

#[test]
fn a_json_file_that_never_has_the_urls_gets_a_warning() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("1.jsonl"), "{\"url\": \"a.fr\"}\n").unwrap();
    fs::write(folder.path().join("2.jsonl"), "{\"URL\": \"a.fr\"}\n").unwrap();
    let job = Job::new();
    join(on("url"))
        .count_by(Input::path(folder.path()), &["side"], &job)
        .unwrap();
    assert!(
        only_warning(&job)
            .message()
            .ends_with("2.jsonl: no record has a value in \"url\"")
    );
}

#[test]
fn a_text_that_mixes_strings_and_objects_gives_the_links_of_both() {
    let late = "{\"text\":\"hello\"}\n".repeat(50_000);
    let posts = late + r#"{"text":["See https://b.fr/ and ",{"type":"link","text":"this","href":"https://a.fr/1"}]}"#;
    assert_eq!(
        counted(&join(on("text").in_text(true)), &posts, &["side"]),
        "side,count\nleft,1\nright,1\n"
    );
}

#[test]
fn a_warning_or_an_error_advises_the_option_that_a_file_seems_to_need() {
    let page = format!("{{\"data\":[{}]}}\n", [r#"{"url":"a.fr"}"#; 10].join(","));
    let use_records = Advice::UseRecords { list: "data".into() };
    let cases = [
        ("data[].url", &*page, use_records.clone()),
        ("url", "url\n<a href='https://a.fr'>\n", Advice::FindUrlsInText),
        ("url", "url\nsee https://a.fr/x now\n", Advice::FindUrlsInText),
        ("url", "url\nI hate this: https://a.fr/x\n", Advice::FindUrlsInText),
        ("url", "url\n\"https://a.fr/,https://b.fr/\"\n", Advice::SplitAtCommas),
    ];
    for (column, content, advice) in cases {
        let job = Job::new();
        join(on(column)).table(text(content), &job).unwrap();
        assert_eq!(only_warning(&job).advice(), Some(&advice), "{content}");
    }

    let error = join(on("url")).table(text(page), &Job::new()).unwrap_err();
    assert_eq!(error.advice(), Some(&use_records));
}

#[test]
fn a_warning_names_a_field_that_is_not_read() {
    let job = Job::new();
    let posts = "{\"url\":\"a.fr\"}\n{\"url\":{\"to\":\"b.fr\"}}\n";
    join(on("url")).table(text(posts), &job).unwrap();
    assert!(only_warning(&job).message().contains("\"url.to\""));
}

#[test]
fn a_second_column_that_no_record_has_is_only_a_warning() {
    let job = Job::new();
    let with_quotes = join(on("links.to").more_url_columns(["reblog.to"]));
    let (_, counts) = with_quotes.table(text(POSTS), &job).unwrap();
    assert_eq!(counts.matched, 3);

    let warning = only_warning(&job);
    assert_eq!(warning.kind(), &WarningKind::Unused);
    assert_eq!(warning.to_string(), "t: no record has \"reblog.to\"");
}
