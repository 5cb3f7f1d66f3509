//! Whatever happens to the logs and the store, in whatever order, each turn is considered once.

use std::collections::BTreeSet;

use crate::support::log::{self, HOUR, Log};
use crate::support::{TestHome, field};

struct World {
    home: TestHome,
    logs: Vec<Log>,
    said: BTreeSet<String>,
    learned: Vec<String>,
    consumed: u64,
}

impl World {
    fn say(&mut self, log: usize) {
        let fact = format!("fact {} is worth keeping", self.said.len());
        self.logs[log].say(&format!("Remember that {fact}"));
        self.said.insert(fact);
    }

    fn sync(&mut self) {
        let report = self.home.sync();
        self.consumed += report["turns"].as_u64().unwrap();
        self.learned.extend(field(&report["changes"], "text"));
    }
}

#[test]
fn each_turn_is_considered_exactly_once() {
    for seed in 0..8 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut world = World {
            home: TestHome::new(),
            logs: vec![],
            said: BTreeSet::new(),
            learned: vec![],
            consumed: 0,
        };
        for step in 0..60 {
            let (dsh_home, id) = (world.home.dsh_home.clone(), format!("s{step}"));
            let at = rng.usize(..world.logs.len().max(1));
            match rng.u8(..12) {
                _ if world.logs.is_empty() => world.logs.push(Log {
                    format: 0,
                    compressed: seed % 4 > 0,
                    ..world.home.log(&id)
                }),
                0 => world
                    .logs
                    .push(Log { format: rng.choice([0, 3, 4]).unwrap(), ..world.home.log(&id) }),
                1 => world.logs.push(world.logs[at].fork(&id)),
                2 => {
                    let format = world.logs[at].format.max(rng.u32(3..=4));
                    world.logs[at].migrate(format).save(&dsh_home);
                }
                3 | 4 => {
                    // Torn anywhere, even before what has been read: DSH rolls back a failed
                    // append.
                    world.say(at);
                    let bytes = world.logs[at].frames().concat();
                    log::write(
                        &world.logs[at].path(&dsh_home),
                        &bytes[..rng.usize(..bytes.len())],
                        HOUR / 2,
                    );
                }
                5..8 => {
                    world.say(at);
                    world.logs[at].save(&dsh_home);
                }
                8 => {
                    let ids = field(&world.home.json(&["list"]), "id");
                    ids.first().into_iter().for_each(|id| drop(world.home.ok(&["forget", id])));
                }
                _ => world.sync(),
            }
        }
        world.logs.iter().for_each(|log| drop(log.save(&world.home.dsh_home)));
        world.sync();

        world.learned.sort();
        assert_eq!(world.learned, Vec::from_iter(world.said.clone()), "seed {seed}");
        assert_eq!(world.consumed, world.said.len() as u64, "seed {seed}");
        assert!(world.home.json(&["sync", "--all"])["commit"].is_null(), "seed {seed}");
        world.home.assert_sound();
    }
}
