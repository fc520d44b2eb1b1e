//! The trie against a sorted map and a scan of it.

use std::collections::BTreeMap;

use linkweave_prefix_trie::PrefixTrie;

/// Stems that share their first and last bytes, at each length where a node stores them differently.
fn key(rng: &mut fastrand::Rng) -> Vec<Vec<u8>> {
    let stem = |rng: &mut fastrand::Rng| {
        let mut stem = vec![0; [0, 1, 3, 4, 5, 13, 16, 17, 40][rng.usize(..9)]];
        if !stem.is_empty() && rng.u8(..4) == 0 {
            let at = rng.usize(..stem.len());
            stem[at] = 1;
        }
        stem
    };
    (0..rng.usize(..4)).map(|_| stem(rng)).collect()
}

#[test]
fn equals_a_naive_scan() {
    let mut rng = fastrand::Rng::with_seed(7);
    let mut trie = PrefixTrie::new();
    let mut map = BTreeMap::new();
    for round in 0..6000 {
        let changed = key(&mut rng);
        if rng.bool() {
            assert_eq!(trie.insert(&changed, round), map.insert(changed, round));
        } else {
            assert_eq!(trie.remove(&changed), map.remove(&changed));
        }
        assert_eq!(trie.len(), map.len());

        let probe = key(&mut rng);
        let above: Vec<_> = map
            .iter()
            .filter(|(key, _)| probe.starts_with(key))
            .map(|(key, v)| (key.len(), v))
            .collect();
        assert_eq!(trie.matches(&probe).collect::<Vec<_>>(), above);
        assert_eq!(trie.longest_match(&probe), above.last().copied());
        assert_eq!(trie.get(&probe), map.get(&probe));
        let below = map.iter().filter(|(key, _)| key.starts_with(&probe));
        assert!(
            trie.iter_under(&probe)
                .eq(below.map(|(key, value)| (key.iter().map(Vec::as_slice).collect(), value)))
        );
    }
    for key in map.keys() {
        trie.remove(key);
    }
    assert!(trie.is_empty() && trie.root().is_leaf());
}

#[test]
fn keeps_its_keys_as_it_grows_and_as_they_come_and_go() {
    let key = |number: usize| {
        [
            format!("{}", number % 7),
            format!("{number:0width$}", width = number % 30),
        ]
    };
    let mut trie = PrefixTrie::new();
    for number in 0..20_000 {
        trie.insert(key(number), number);
        // Only the last 3,000 stay, so the table is rebuilt many times with holes in it.
        if let Some(old) = number.checked_sub(3000) {
            assert_eq!(trie.remove(key(old)), Some(old));
        }
    }
    trie.reserve(10_000);
    for number in 0..20_000 {
        assert_eq!(trie.get(key(number)), (number >= 17_000).then_some(&number));
    }
    assert_eq!(
        trie.iter()
            .filter(|(stems, number)| *stems == key(**number).map(String::into_bytes))
            .count(),
        3000
    );
}

#[cfg(feature = "serde")]
#[test]
fn survives_serde() {
    let trie: PrefixTrie<u8> = [(vec!["a"], 1), (vec!["a", "b"], 2), (vec![], 3)].into_iter().collect();
    let back: PrefixTrie<u8> = serde_json::from_str(&serde_json::to_string(&trie).unwrap()).unwrap();
    assert!(back.iter().eq(trie.iter()));
}
