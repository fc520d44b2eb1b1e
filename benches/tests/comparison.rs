//! Putting another matcher beside ours.

use std::time::Duration;

use linkweave_benches::{Comparison, Disagreement, Matcher, Workload};

/// Tries every prefix.
struct Scan(Vec<String>);

impl Matcher for Scan {
    fn build(prefixes: &[String]) -> Self {
        Self(prefixes.iter().map(|prefix| format!("{prefix}/")).collect())
    }

    fn find(&self, url: &str) -> Option<usize> {
        let address = url.trim_start_matches("https://").trim_start_matches("www.");
        (0..self.0.len())
            .filter(|&position| address.starts_with(&self.0[position]))
            .max_by_key(|&position| self.0[position].len())
    }
}

struct AlwaysFirst;

impl Matcher for AlwaysFirst {
    fn build(_: &[String]) -> Self {
        Self
    }

    fn find(&self, _: &str) -> Option<usize> {
        Some(0)
    }
}

struct Silent;

impl Matcher for Silent {
    fn build(_: &[String]) -> Self {
        Self
    }

    fn find(&self, _: &str) -> Option<usize> {
        None
    }

    fn find_all(&self, _: &[String], _: &mut Vec<Option<usize>>) {}
}

fn two_urls() -> Workload {
    let urls = vec!["https://a.example/x".into(), "https://b.example/x".into()];
    Workload::new(vec!["a.example".into()], urls)
}

#[test]
fn a_matcher_that_agrees_is_measured() {
    let comparison = Comparison::new().with::<Scan>("a scan").rounds(2);
    let report = comparison.run(&Workload::generated(100, 1000)).unwrap();

    let names: Vec<_> = report.measurements.iter().map(|row| row.name.as_str()).collect();
    assert_eq!(names, ["linkweave, find_each", "linkweave, find", "a scan"]);
    assert!((700..800).contains(&report.matched), "{}", report.matched);
    assert!(report.measurements.iter().all(|row| row.matching < Duration::MAX));
}

#[test]
fn the_table_gives_ratios_to_the_first_row() {
    let mut report = Comparison::new().rounds(0).run(&two_urls()).unwrap();
    for (row, factor) in report.measurements.iter_mut().zip([1, 3]) {
        row.building = Duration::from_millis(6) / factor;
        row.matching = Duration::from_nanos(100) * factor;
    }
    let expected = "\
1 prefixes, 2 URLs, 1 matched. All the matchers agree.

| Matcher              | Building, ms | Ratio | Matching, ns a URL | Ratio |
|----------------------|-------------:|------:|-------------------:|------:|
| linkweave, find_each |          6.0 |  1.00 |               50.0 |  1.00 |
| linkweave, find      |          2.0 |  0.33 |              150.0 |  3.00 |
";
    assert!(report.to_string().starts_with(expected), "{report}");
}

#[test]
fn a_wrong_answer_is_reported_with_its_url() {
    let error = Comparison::new()
        .with::<AlwaysFirst>("mine")
        .run(&two_urls())
        .unwrap_err();
    assert_eq!(
        error.to_string(),
        "for https://b.example/x, \"mine\" found prefix 0, but linkweave found no prefix"
    );
}

#[test]
fn missing_answers_are_reported() {
    let error = Comparison::new().with::<Silent>("mine").run(&two_urls()).unwrap_err();
    assert!(
        matches!(
            error,
            Disagreement::Count {
                answers: 0,
                urls: 2,
                ..
            }
        ),
        "{error}"
    );
}

/// Published figures were measured on this data, so it must not change.
#[test]
fn the_generated_data_is_fixed() {
    let workload = Workload::generated(1000, 1000);
    assert_eq!(workload.prefixes[999], "yprppzauez888.org/kdfsudpmw999");
    assert_eq!(
        workload.urls[999],
        "https://hukrzlxkty314.co.uk/asotnw805/lzdgfr/652510/sgxlnsib.html"
    );
}
