//! The naive matcher earns its trust on cases whose output was worked out without it.

use std::fs;
use std::path::Path;

use stagecue_tests::naive;

use crate::compile;

#[test]
fn the_naive_matcher_prints_what_each_matching_case_expects() {
    for folder in ["matching", "generated"] {
        let cases: Vec<_> = fs::read_dir(Path::new("cases").join(folder)).unwrap().collect();
        assert!(cases.len() > 20);
        for path in cases.into_iter().map(|entry| entry.unwrap().path()) {
            let text = fs::read_to_string(&path).unwrap();
            let expected: Vec<_> = text.lines().filter_map(|line| line.strip_prefix("%> ")).collect();
            let run = naive::run(&compile(&text).checked().program, u64::MAX);
            assert_eq!((run.end, run.output.lines().collect()), (Ok(()), expected), "{}", path.display());
        }
    }
}
