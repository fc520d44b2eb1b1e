//! The fast path equals the `url` crate, `normalize` is stable, and a boundary reads back as it was written.
#![no_main]

use linkweave_lru::{Boundary, Key, Prefix, Rules, normalize};

fn stems(key: Key<'_>) -> impl PartialEq + std::fmt::Debug + use<> {
    let tail = key.tail();
    let (labels, segments): (Vec<_>, Vec<_>) = (
        key.labels().map(Vec::from).collect(),
        tail.segments().map(Vec::from).collect(),
    );
    (
        key.scheme(),
        key.port(),
        labels,
        segments,
        tail.parameters(),
        tail.fragment().map(Vec::from),
        key.is_short_link(),
    )
}

libfuzzer_sys::fuzz_target!(|url: &str| {
    for rules in [
        Rules::default(),
        Rules {
            strict: true,
            ignore_case: true,
        },
    ] {
        assert_eq!(Key::new(url, rules).map(stems), Key::parsed(url, rules).map(stems));
    }
    if let Ok(normal) = normalize(url) {
        assert_eq!(normalize(&normal).as_ref(), Ok(&normal));
    }
    let Ok(key) = Key::new(url, Rules::default()) else {
        return;
    };
    let _ = (
        key.original(),
        key.owners(),
        key.post(),
        Key::live(url, Rules::default()),
    );
    let is_a_name = key
        .host()
        .split('.')
        .all(|label| label.starts_with(|c: char| c.is_ascii_alphanumeric()));
    for prefix in [Boundary::Auto, Boundary::Domain, Boundary::Path(1)]
        .map(|rule| rule.cut(&key))
        .into_iter()
        .chain(Boundary::account(&key))
    {
        let (text, _) = (prefix.to_string(), prefix.name());
        if is_a_name && text.len() < 1000 {
            assert_eq!(Prefix::new(&text, Rules::default()), Ok(prefix), "{text}");
        }
    }
});
