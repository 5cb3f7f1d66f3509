//! Wall time and peak memory of whole processes.

use std::process::{Command, Stdio};
use std::time::Instant;

use nix::sys::resource::{UsageWho, getrusage};

use crate::support::{Output, TestHome, copy_folder};

pub const COST_FLAG: &str = "--cost-of";

/// Milliseconds for one run, whose output is thrown away.
pub fn time(command: &mut Command) -> f64 {
    command.stdout(Stdio::null()).stderr(Stdio::null());
    let start = Instant::now();
    let status = command.status().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(status.success(), "{command:?}: {status}");
    start.elapsed().as_secs_f64() * 1000.0
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// Runs ours and the baseline by turns, so that both meet the same noise, and prints their medians.
pub fn compare(
    work: &str,
    baseline_name: &str,
    runs: usize,
    mut ours: impl FnMut() -> Cost,
    mut baseline: impl FnMut() -> f64,
) {
    let (our_costs, baseline_times) = (0..runs).map(|_| (ours(), baseline())).unzip();
    let (Cost { milliseconds, megabytes }, baseline) =
        (Cost::median(our_costs), median(baseline_times));
    println!(
        "{work}: {milliseconds:.1} ms, {:.2} times {baseline_name} ({baseline:.1} ms), {megabytes:.0} MB",
        milliseconds / baseline
    );
}

#[derive(Clone, Copy)]
pub struct Cost {
    pub milliseconds: f64,
    /// At its peak.
    pub megabytes: f64,
}

impl Cost {
    /// A child starts with its parent's high-water mark, so a fresh copy of this program is the
    /// parent.
    pub fn of(command: &Command, input: &str) -> Self {
        let mut parent = Command::new(std::env::current_exe().unwrap());
        parent.arg(COST_FLAG).arg(command.get_program()).args(command.get_args()).env_clear();
        parent.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
        let output =
            Output::of(parent.current_dir(command.get_current_dir().unwrap()), input.as_bytes())
                .ok();
        let (milliseconds, megabytes) = serde_json::from_str(&output.stdout).unwrap();
        Self { milliseconds, megabytes }
    }

    /// Of a request to a process that goes on running. Its memory is known on Linux only.
    pub fn of_request(process: u32, request: impl FnOnce()) -> Self {
        let start = Instant::now();
        request();
        let milliseconds = start.elapsed().as_secs_f64() * 1000.0;
        let status = std::fs::read_to_string(format!("/proc/{process}/status")).unwrap_or_default();
        let kilobytes = status.lines().find_map(|line| {
            line.strip_prefix("VmHWM:")?.trim_end_matches("kB").trim().parse().ok()
        });
        Self { milliseconds, megabytes: kilobytes.unwrap_or(f64::NAN) / 1000.0 }
    }

    pub fn then(self, next: Self) -> Self {
        Self {
            milliseconds: self.milliseconds + next.milliseconds,
            megabytes: self.megabytes.max(next.megabytes),
        }
    }

    pub fn median(costs: Vec<Self>) -> Self {
        let of = |part: fn(&Self) -> f64| median(costs.iter().map(part).collect());
        Self { milliseconds: of(|it| it.milliseconds), megabytes: of(|it| it.megabytes) }
    }

    /// The median of up to 9 runs: as many as start within a second and a half.
    pub fn typical(mut run: impl FnMut() -> Self) -> Self {
        let start = Instant::now();
        Self::median(
            (0..9)
                .take_while(|&done| done == 0 || start.elapsed().as_millis() < 1500)
                .map(|_| run())
                .collect(),
        )
    }
}

pub fn print_cost(argv: &[String]) {
    let milliseconds = time(Command::new(&argv[0]).args(&argv[1..]));
    let unit = if cfg!(target_os = "macos") { 1e6 } else { 1e3 };
    println!(
        "[{milliseconds}, {}]",
        getrusage(UsageWho::RUSAGE_CHILDREN).unwrap().max_rss() as f64 / unit
    );
}

/// Copies a home into the folder that `BENCH_KEEP` names, for a profiler.
pub fn keep(home: &TestHome, name: &str) {
    if let Some(folder) = std::env::var_os("BENCH_KEEP") {
        copy_folder(&home.home, &std::path::Path::new(&folder).join(name));
    }
}
