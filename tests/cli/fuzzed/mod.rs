//! The fuzzer's targets, on their seeds and on seeded mutations of those.

mod targets;

#[test]
fn every_parser_keeps_its_promise_on_mutated_seeds() {
    let rng = &mut fastrand::Rng::with_seed(1);
    for target in &targets::ALL {
        for seed in (target.seeds)() {
            for changes in (0..100).map(|round| round % 4) {
                let mut input = seed.clone();
                for _ in 0..changes {
                    let (at, from) = (rng.usize(..=input.len()), rng.usize(..seed.len()));
                    input.splice(
                        at..input.len().min(at + rng.usize(..4)),
                        seed[from..].iter().take(rng.usize(..9)).copied(),
                    );
                }
                let kept = std::panic::catch_unwind(|| (target.check)(&input));
                assert!(kept.is_ok(), "{}: {}", target.name, input.escape_ascii());
            }
        }
    }
}
