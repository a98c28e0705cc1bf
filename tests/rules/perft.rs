//! Published counts of move sequences.

use idaten::unstable::{board::perft, simd::Tier};

use crate::common::{position, rows, test_data};

fn check_perft(counts: std::ops::Range<u64>, tiers: &[Tier]) {
    let Some(path) = test_data("perft.tsv") else { return };
    let mut checked = 0;
    for row in rows(&path).iter().filter(|row| counts.contains(&row[2].parse().unwrap())) {
        for &tier in tiers {
            let count = perft(tier, position(&row[0]).board(), row[1].parse().unwrap(), &false.into());
            assert_eq!(count.to_string(), row[2], "{tier}: {row:?}");
        }
        checked += 1;
    }
    assert!(checked > 0);
}

#[test]
fn small_published_perft_counts_match() {
    check_perft(0..25_000_000, &Tier::supported());
}

#[test]
#[ignore = "slow"]
fn large_published_perft_counts_match() {
    check_perft(25_000_000..1_000_000_000, &[Tier::chosen().unwrap()]);
}
