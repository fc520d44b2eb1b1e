//! Reading Common Crawl's graphs.

use std::fmt::Write as _;
use std::io::Write as _;
use std::path::PathBuf;

use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use linkweave::join::{Entities, EntityOptions};
use linkweave::lru::Rules;
use linkweave::network::{CommonCrawlGraph, LinkOptions, Network, NetworkBuilder};
use linkweave::table::Input;
use linkweave::{Error, Job};
use tempfile::TempDir;

fn input(text: &str) -> Input {
    Input::reader("table", std::io::Cursor::new(text.to_owned()))
}

/// Each row is an id and its prefixes.
fn entities_under(rules: Rules, rows: &[&str]) -> Entities {
    let options = EntityOptions::new().id_column("id").rules(rules);
    Entities::read(
        input(&format!("id,prefix\n{}\n", rows.join("\n"))),
        &options,
        &Job::new(),
    )
    .unwrap()
}

fn entities(rows: &[&str]) -> Entities {
    entities_under(Rules::default(), rows)
}

fn gzip(text: &str) -> Vec<u8> {
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(text.as_bytes()).unwrap();
    packed.finish().unwrap()
}

/// The job's warnings since the last call, with a line for each.
fn warnings(job: &Job) -> String {
    let lines: Vec<_> = job.take_warnings().iter().map(ToString::to_string).collect();
    lines.join("\n")
}

fn reversed(host: &str) -> String {
    host.rsplit('.').collect::<Vec<_>>().join(".")
}

struct Files(TempDir);

impl Files {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// `vertices.txt` and `edges.txt`, for links written `a.fr>b.fr`. `ending` is the third column, if any.
    fn of_links(links: &str, ending: &str) -> Self {
        let mut names: Vec<_> = links.split([' ', '>']).map(reversed).collect();
        names.sort();
        names.dedup();
        let id = |host| names.binary_search(&reversed(host)).unwrap();
        let mut vertices = String::new();
        for (id, name) in names.iter().enumerate() {
            writeln!(vertices, "{id}\t{name}{ending}").unwrap();
        }
        let mut edges = String::new();
        for (source, target) in links.split(' ').map(|link| link.split_once('>').unwrap()) {
            writeln!(edges, "{}\t{}", id(source), id(target)).unwrap();
        }
        let files = Self::new();
        files.write("vertices.txt", vertices);
        files.write("edges.txt", edges);
        files
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), bytes).unwrap();
    }

    /// Each argument is names with spaces between them.
    fn graph(&self, vertices: &str, edges: &str) -> CommonCrawlGraph {
        let path = |name| self.path(name);
        CommonCrawlGraph::new(vertices.split(' ').map(path), edges.split(' ').map(path))
    }

    /// The network between the entities, and the warnings.
    fn read(&self, entities: &Entities) -> (Network, String) {
        let job = Job::new();
        let (network, _) = self.graph("vertices.txt", "edges.txt").read(entities, &job).unwrap();
        (network, warnings(&job))
    }

    fn read_with_neighbours(&self, entities: &Entities) -> Network {
        let graph = self.graph("vertices.txt", "edges.txt").neighbours(true);
        let (network, _) = graph.read(entities, &Job::new()).unwrap();
        network
    }

    fn error(&self, vertices: &str, edges: &str) -> String {
        let error = self
            .graph(vertices, edges)
            .read(&entities(&["A,a.fr"]), &Job::new())
            .unwrap_err();
        error.to_string().replace(&format!("{}/", self.0.path().display()), "")
    }
}

fn links(network: &Network) -> Vec<String> {
    let ids = network.graph().ids();
    let links = network.graph().links();
    links
        .map(|link| format!("{}>{} {}", ids.get(link.source), ids.get(link.target), link.weight))
        .collect()
}

/// Domains and prefixes that try the matcher's rules: aliases, hosted blogs, public suffixes and `www.`.
const DOMAINS: &str = "a.fr a-b.fr ab.fr c.co.uk d.co.uk gov.uk e.org x.com twitter.com blogspot.fr blogspot.co.uk
    blogspot.com github.io tumblr.com xn--caf-dma.fr youtu.be pinterest.com.au";
const PREFIXES: &str = "a.fr ada.a.fr only:ab.fr a.fr/news café.fr .uk c.co.uk .org twitter.com twitter.com/ada
    ada.blogspot.com github.com/ada www.tumblr.com medium.com/@ada www.gov.uk a-b.fr/index.html tumblr.com/ada
    pinterest.com youtu.be www.a.fr";

#[test]
fn equals_grouping_the_whole_graph() {
    let mut hosts = vec!["ada.medium.com".to_owned(), "a-fr.translate.goog".to_owned()];
    for domain in DOMAINS.split_whitespace() {
        hosts.extend(["", "www.", "m.", "ada.", "www.ada."].map(|start| format!("{start}{domain}")));
    }
    let mut rng = fastrand::Rng::with_seed(1);
    for round in 0..40 {
        let chosen = rng.choose_multiple(PREFIXES.split_whitespace(), 8);
        let rows: Vec<_> = chosen
            .iter()
            .map(|prefix| format!("E{},{prefix}", rng.u8(..6)))
            .collect();
        let rules = Rules::new().strict(round % 4 == 0);
        let entities = entities_under(rules, &rows.iter().map(String::as_str).collect::<Vec<_>>());
        let mut host = || rng.choice(&hosts).unwrap();
        let pairs: Vec<_> = (0..600).map(|_| format!("{}>{}", host(), host())).collect();

        let job = Job::new();
        let mut whole = NetworkBuilder::new();
        let table = format!("source,target\n{}\n", pairs.join("\n").replace('>', ","));
        whole.add_links(input(&table), &LinkOptions::default(), &job).unwrap();
        let (expected, dropped) = whole.build(&job).unwrap().group_by(&entities, &job).unwrap();
        let files = Files::of_links(&pairs.join(" "), "");
        let (found, found_dropped) = files.graph("vertices.txt", "edges.txt").read(&entities, &job).unwrap();
        assert_eq!(links(&found), links(&expected), "{rows:?}");
        assert_eq!(found.nodes().unwrap().batches, expected.nodes().unwrap().batches);
        assert_eq!(found_dropped as f64, dropped);
    }
}

#[test]
fn releases_with_and_without_www_agree() {
    let kept = "www.a.fr>www.gov.uk www.blog.org>www.a.fr hmrc.gov.uk>www.a.fr";
    for strict in [false, true] {
        let entities = entities_under(
            Rules::new().strict(strict),
            &["A,http://www.a.fr", "G,www.gov.uk", "U,.gov.uk"],
        );
        for release in [kept, &kept.replace("www.", "")] {
            let (network, warnings) = Files::of_links(release, "").read(&entities);
            assert_eq!(links(&network), ["A>G 1", "U>A 1"]);
            assert_eq!(warnings, "");
        }
    }
    let both = entities_under(Rules::new().strict(true), &["W,www.a.fr", "A,a.fr", "B,b.fr"]);
    let (network, warnings) = Files::of_links("a.fr>b.fr", "").read(&both);
    assert_eq!(links(&network), ["A>B 1"]);
    assert!(warnings.contains(r#""www.a.fr" (entity "W")"#), "{warnings}");
}

#[test]
fn a_path_never_gets_its_host() {
    let entities = entities(&[
        "N,twitter.com/nasa nasa.gov",
        "A,a.fr a.fr/news",
        "B,b.fr/index.html",
        "Z,absent.fr",
    ]);
    let (network, warnings) =
        Files::of_links("a.fr>twitter.com a.fr>nasa.gov b.fr>x.com b.fr>a.fr", "").read(&entities);
    assert_eq!(links(&network), ["A>N 1", "B>A 1"]);
    assert_eq!(network.graph().node_count(), 4);
    assert!(
        warnings.contains("1 entity with") && warnings.ends_with(r#""twitter.com/nasa" (entity "N")"#),
        "{warnings}"
    );
}

#[test]
fn a_part_of_a_domain_never_gets_it_all() {
    let entities = entities(&[
        "A,www.a.fr sub.a.fr",
        "S,blog.b.fr",
        "O,only:c.org",
        "T,www.tumblr.com",
        "B,ada.blogspot.com",
        "R,.org",
    ]);
    let pairs = "a.fr>b.fr a.fr>c.org a.fr>tumblr.com a.fr>blogspot.com";
    let (network, warnings) = Files::of_links(pairs, "\t3").read(&entities);
    assert_eq!(links(&network), ["A>R 1"]);
    let named: Vec<_> = warnings.split("(entity \"").skip(1).map(|rest| &rest[..1]).collect();
    assert_eq!(named, ["S", "O", "T", "B"]);

    // With two columns, only its name tells a graph of domains.
    let files = Files::of_links(pairs, "");
    std::fs::rename(files.path("vertices.txt"), files.path("old-domain-vertices.txt")).unwrap();
    let (network, _) = files
        .graph("old-domain-vertices.txt", "edges.txt")
        .read(&entities, &Job::new())
        .unwrap();
    assert_eq!(links(&network), ["A>R 1"]);
}

#[test]
fn neighbours_are_those_that_cite() {
    let pairs =
        "n.org>a.fr www.n.org>www.a.fr n.org>other.org a.fr>cited.org a.fr>n.org twitter.com>a.fr a.fr>www.a.fr";
    let network =
        Files::of_links(pairs, "").read_with_neighbours(&entities(&["A,a.fr", "twitter.com,twitter.com/nasa"]));
    assert_eq!(links(&network), ["twitter.com (neighbour)>A 1", "n.org>A 2"]);
    assert_eq!(network.attribute_names(), ["prefix", "internal_links", "neighbour"]);
    let attribute = |name| network.attribute(name, &Job::new()).unwrap().1;
    assert!(
        attribute("neighbour")
            .as_boolean()
            .iter()
            .eq([false, false, true, true].map(Some))
    );
    assert!(
        attribute("internal_links")
            .as_primitive::<Int64Type>()
            .iter()
            .eq([Some(1), Some(0), None, None])
    );
}

#[test]
fn any_way_of_giving_the_shards_gives_one_graph() {
    const COUNT: usize = 60_000;
    let vertices: Vec<_> = (0..COUNT).map(|id| format!("{id}\tfr.site{id:05}.blog\n")).collect();
    let edges: Vec<_> = (0..2 * COUNT)
        .map(|number| format!("{}\t{}\n", number / 2, number * 7 % 500))
        .collect();
    let files = Files::new();
    for (content, rows) in [("vertices", &vertices), ("edges", &edges)] {
        files.write(&format!("{content}.txt"), rows.concat());
        files.write(
            &format!("{content}.windows"),
            format!("\u{feff}\n{}", rows.concat().trim().replace('\n', "\r\n")),
        );
        let parts: Vec<_> = rows.chunks(rows.len() / 3).map(<[_]>::concat).collect();
        files.write(&format!("{content}/part-00000.gz"), gzip(&parts[0]));
        files.write(
            &format!("{content}/part-00001.zst"),
            zstd::encode_all(parts[1].as_bytes(), 1).unwrap(),
        );
        files.write(
            &format!("{content}/part-00002.gz"),
            [gzip(&parts[2][..9]), gzip(&parts[2][9..])].concat(),
        );
        files.write(&format!("{content}/part-00003.gz"), gzip(""));
        let names = ["3.gz", "1.zst", "2.gz", "0.gz"];
        let listing = gzip(
            &names
                .map(|name| format!("projects/graph/host/{content}/part-0000{name}\n"))
                .concat(),
        );
        files.write(&format!("{content}.paths.gz"), &listing);
        files.write(&format!("{content}/all.paths.gz"), &listing);
    }
    let entities = entities(&["A,site00007.fr", "B,site00014.fr site00001.fr"]);
    let expected = links(&files.read_with_neighbours(&entities));
    assert_eq!(expected.len(), 3 * 2 * COUNT / 500 - 1);
    for form in [
        "@",
        "@/part-*",
        "@.paths.gz",
        "@/all.paths.gz",
        "@.windows",
        "@/*2.gz @/*1.zst @/*0.gz",
    ] {
        let job = Job::new();
        let graph = files
            .graph(&form.replace('@', "vertices"), &form.replace('@', "edges"))
            .neighbours(true);
        assert_eq!(links(&graph.read(&entities, &job).unwrap().0), expected, "{form}");
        assert_eq!(warnings(&job), "");
    }
    let job = Job::new();
    files
        .graph("vertices", "edges/*0.gz edges/*2.gz")
        .read(&entities, &job)
        .unwrap();
    assert!(
        job.take_warnings()[0]
            .to_string()
            .ends_with("1 shard missing, so some links may be too: part-00001")
    );
}

/// Two good files, `v` and `e`, and a file for each fault.
fn faulty_files() -> Files {
    let files = Files::new();
    let many = "0\t1\n".repeat(200_000);
    files.write("v", "0\tfr.a\n1\tfr.b\n");
    files.write("e", "0\t1\n");
    files.write("v-late", "5\tfr.f\n");
    files.write("v-again", "2\tfr.c\n2\tfr.d\n");
    files.write("v-domains", "2\tfr.c\t1\n");
    files.write("v-header", "id\tname\n");
    files.write("v-huge", "5000000000\tfr.a\n");
    files.write("v-latin", b"0\tfr.caf\xe9\n");
    files.write("e-bad", format!("{many}\n0 1\n{many}"));
    files.write("e-past", format!("{many}1\t2\n{many}"));
    files.write("e-long", format!("0\t1\n{}", "1".repeat(1 << 20)));
    files.write("e-cut", gzip("0\t1\n1\t0\n").split_last().unwrap().1);
    files.write("empty.gz", "");
    files.write("none", "\n");
    files.write("e.gz", gzip("0\t1\n"));
    files.write("twice/part-00000", "0\t1\n");
    files.write("twice/part-00000.gz", gzip("0\t1\n"));
    files.write("host/vertices/part-00000", "0\tfr.a\n1\tfr.b\n");
    files.write("v.paths", "projects/v\nprojects/part-00001.gz\n");
    files.write("cc-main-2025-a-host-vertices.txt", "0\tfr.a\n1\tfr.b\n");
    files.write("cc-main-2026-b/host/edges/part-00000", "0\t1\n");
    files.write("cc-main-2025-a-domain-edges.txt", "0\t1\n");
    files
}

/// Each case has the vertices, the edges, and how their error begins.
fn check_errors(cases: &[(&str, &str, &str)]) {
    let files = faulty_files();
    for (vertices, edges, start) in cases {
        let error = files.error(vertices, edges);
        assert!(error.starts_with(start), "{error}");
    }
}

#[test]
fn errors_name_the_file_the_line_and_the_cause() {
    check_errors(&[
        ("e", "v", r#"e, line 1: "0\t1" is an edge, not a vertex"#),
        ("v", "v", r#"v, line 1: "0\tfr.a" is a vertex, not an edge"#),
        (
            "v v-late",
            "e",
            "v and the files after it: there is no vertex with an id from 2 to 4",
        ),
        ("v v-again", "e", "v-again, line 2: another vertex has the id 2"),
        (
            "v v-domains",
            "e",
            "v-domains, line 1: some rows have two columns and some three",
        ),
        ("v-header", "e", "v-header, line 1: a row of vertices has an id"),
        (
            "v-huge",
            "e",
            r#"v-huge, line 1: the id "5000000000" is past the limit"#,
        ),
        ("v-latin", "e", "v-latin, line 1: the name is not UTF-8"),
        ("none", "e", "none: there is no vertex"),
        ("v", "e e-bad", "e-bad, line 200002: a row of edges has two ids"),
        (
            "v",
            "e-past",
            "e-past, line 200001: the id 2 is past the last vertex, which is 1",
        ),
        ("v", "e-long", "e-long, line 2: the line is past the limit"),
        ("v", "e-cut", "e-cut, line 3: the file is truncated or damaged"),
        ("v", "empty.gz", "empty.gz: the file is empty"),
    ]);
}

#[test]
fn shards_that_do_not_belong_together_are_refused() {
    check_errors(&[
        (
            "v.paths",
            "e",
            r#"v.paths, line 2: the shard "part-00001.gz" is not beside the listing"#,
        ),
        (
            "cc-main-2025-a-host*",
            "cc-main-2026-b",
            "cc-main-2026-b: the release of these edges is cc-main-2026-b",
        ),
        (
            "cc-main-2025-a-host*",
            "*domain-edges*",
            "*domain-edges*: the graph of these edges is one of domains",
        ),
        (
            "host/vertices",
            "*domain-edges*",
            "*domain-edges*: the graph of these edges is one of domains",
        ),
        (
            "v",
            "cc-main-2025-a-domain* cc-main-2026-b",
            "cc-main-2026-b/host/edges/part-00000: the release of this file",
        ),
        (
            "v",
            "twice",
            "twice/part-00000.gz: it is the same shard as twice/part-00000",
        ),
        ("v", "e e.gz", "e.gz: it is the same shard as e"),
        ("v", "none", "none: there is no edge"),
    ]);
}

#[test]
fn edges_of_a_smaller_graph_are_doubted() {
    let files = Files::new();
    files.write(
        "vertices.txt",
        (0..1000).map(|id| format!("{id}\tfr.s{id}\n")).collect::<String>(),
    );
    files.write(
        "edges.txt",
        (0..2000)
            .map(|number| format!("{}\t0\n", number % 800))
            .collect::<String>(),
    );
    let (_, warnings) = files.read(&entities(&["A,a.fr"]));
    assert!(
        warnings.contains("no edge has any of the last 200 of the 1,000 vertices"),
        "{warnings}"
    );
    assert!(warnings.contains("none of its 1,000 vertices belongs to an entity"));
}

#[test]
fn a_cancelled_job_stops() {
    let job = Job::new();
    job.progress().cancel();
    let files = Files::of_links("a.fr>b.fr", "");
    let outcome = files
        .graph("vertices.txt", "edges.txt")
        .read(&entities(&["A,a.fr"]), &job);
    assert!(matches!(outcome, Err(Error::Interrupted)));
}
