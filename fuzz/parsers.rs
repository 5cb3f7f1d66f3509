//! `FUZZ_TARGET` chooses the parser. `scripts/fuzz` runs this.

#![no_main]

#[path = "../tests/cli/fuzzed/targets.rs"]
mod targets;

use std::sync::LazyLock;

static TARGET: LazyLock<&targets::Target> = LazyLock::new(|| {
    let name = std::env::var("FUZZ_TARGET").expect("FUZZ_TARGET names a target");
    targets::ALL.iter().find(|target| target.name == name).expect("the target is known")
});

libfuzzer_sys::fuzz_target!(
    init: {
        if let Some(corpus) = std::env::var_os("FUZZ_CORPUS") {
            for (number, seed) in (TARGET.seeds)().iter().enumerate() {
                std::fs::write(std::path::Path::new(&corpus).join(format!("seed-{number}")), seed).expect("the corpus can be written");
            }
        }
    },
    |input: &[u8]| (TARGET.check)(input)
);
