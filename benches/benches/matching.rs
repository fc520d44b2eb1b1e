//! Longest-prefix matching with 1,000 to a million prefixes, beside two general tries.
//!
//! Set `LINKWEAVE_URLS` and `LINKWEAVE_PREFIXES` to your own files: CSV with a `url` or `prefix` column, or one
//! value to a line.

use std::hint::black_box;
use std::time::Duration;

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use linkweave_benches::{generated_prefixes, generated_urls, read_column};
use linkweave_lru::{Key, Rules};
use linkweave_prefix_trie::{PrefixTrie, UrlMatcher};
use radix_trie::TrieCommon;

const URLS: usize = 200_000;

/// A URL's host labels and path segments, each ended by a zero, so that a trie of bytes matches whole stems too.
fn flat_key(url: &str) -> Option<Vec<u8>> {
    let key = Key::new(url, Rules::default()).ok()?;
    let mut flat = Vec::new();
    for label in key.labels() {
        flat.extend_from_slice(label.opaque_bytes());
        flat.push(0);
    }
    for segment in key.tail().segments() {
        flat.extend_from_slice(segment.as_stem().opaque_bytes());
        flat.push(0);
    }
    Some(flat)
}

/// Splits a flat key into its stems again.
fn stems(key: &[u8]) -> impl Iterator<Item = &[u8]> {
    key.split_inclusive(|&byte| byte == 0)
}

fn matching(criterion: &mut Criterion) {
    let column_of_file_in = |variable, column| std::env::var_os(variable).map(|path| read_column(path, column));
    let workloads = match column_of_file_in("LINKWEAVE_PREFIXES", "prefix") {
        Some(prefixes) => vec![prefixes],
        None => [1_000, 10_000, 100_000, 1_000_000].map(generated_prefixes).into(),
    };
    for prefixes in workloads {
        let urls = column_of_file_in("LINKWEAVE_URLS", "url").unwrap_or_else(|| generated_urls(&prefixes, URLS));
        from_text(criterion, &prefixes, &urls);
        from_keys(criterion, &prefixes, &urls);
    }
}

/// The whole job, from a URL's text to its entity.
fn from_text(criterion: &mut Criterion, prefixes: &[String], urls: &[String]) {
    let mut builder = UrlMatcher::builder(Rules::default());
    let mut readable = 0;
    for (entity, prefix) in prefixes.iter().enumerate() {
        if builder.add(prefix, entity).is_ok() {
            readable += 1;
        }
    }
    let matcher = builder.build();
    assert!(urls.iter().any(|url| matcher.find(url).is_some()), "no URL matches");

    let mut group = criterion.benchmark_group("text");
    group.throughput(Throughput::Elements(urls.len() as u64));
    assert!(
        matcher.find_each(urls).eq(urls.iter().map(|url| matcher.find(url))),
        "a batch disagrees"
    );
    group.bench_function(BenchmarkId::new("find_each", readable), |bencher| {
        bencher.iter(|| matcher.find_each(urls).flatten().sum::<usize>());
    });
    group.bench_function(BenchmarkId::new("find", readable), |bencher| {
        bencher.iter(|| urls.iter().filter_map(|url| matcher.find(url)).sum::<usize>());
    });
    group.bench_function(BenchmarkId::new("Url::parse alone", readable), |bencher| {
        bencher.iter(|| {
            urls.iter()
                .filter(|url| black_box(url::Url::parse(url)).is_ok())
                .count()
        });
    });
}

/// The tries alone, all on the same ready-made keys. Ours must still split them into stems.
fn from_keys(criterion: &mut Criterion, prefixes: &[String], urls: &[String]) {
    let entries = || prefixes.iter().filter_map(|prefix| flat_key(prefix)).zip(0u32..);
    let mut ours = PrefixTrie::new();
    for (key, entity) in entries() {
        ours.insert(stems(&key), entity);
    }
    let radix: radix_trie::Trie<Vec<u8>, u32> = entries().collect();
    let patricia: patricia_tree::PatriciaMap<u32> = entries().collect();
    let keys: Vec<_> = urls.iter().filter_map(|url| flat_key(url)).collect();

    type Find<'a> = &'a dyn Fn(&Vec<u8>) -> Option<u32>;
    let tries: [(&str, Find<'_>); 3] = [
        ("PrefixTrie", &|key| {
            ours.longest_match(stems(key)).map(|(_, entity)| *entity)
        }),
        ("radix_trie", &|key| {
            radix.get_ancestor(key).and_then(|node| node.value().copied())
        }),
        ("patricia_tree", &|key| {
            patricia.get_longest_common_prefix(key).map(|(_, entity)| *entity)
        }),
    ];
    let (_, find_in_ours) = tries[0];

    let mut group = criterion.benchmark_group("keys");
    group.throughput(Throughput::Elements(keys.len() as u64));
    for (name, find) in tries {
        assert!(
            keys.iter().all(|key| find(key) == find_in_ours(key)),
            "{name} disagrees"
        );
        group.bench_function(BenchmarkId::new(name, prefixes.len()), |bencher| {
            bencher.iter(|| keys.iter().filter_map(find).count());
        });
    }
}

fn settings() -> Criterion {
    Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(500))
        .measurement_time(Duration::from_secs(2))
}

criterion_group! {
    name = benches;
    config = settings();
    targets = matching
}
criterion_main!(benches);
