//! A timer that runs `sync`: a launchd agent, a systemd user timer, a crontab line or a task of
//! Windows', whichever the machine has.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Plan, Step, changed_lines, check_binary, output_of, text_of};
use crate::environment::{self, Environment};
use crate::error::{Error, Result};
use crate::problem::{Problem, Trouble};
use crate::time::{self, Time};
use crate::{files, platform, text};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Scheduler {
    Launchd,
    Systemd,
    Cron,
    Tasks,
}

/// What was set up, for `status` and `uninstall`.
#[derive(Debug, Serialize, Deserialize)]
struct Installed {
    scheduler: Scheduler,
    every_seconds: u64,
    binary: PathBuf,
    since: Time,
}

fn record_file(environment: &Environment) -> PathBuf {
    environment.dsh_home.join("dsh-memory.schedule.json")
}

/// One name for each DSH home, so that several can have a timer.
fn name(environment: &Environment) -> String {
    format!("dsh-memory-{}", text::digest(environment.dsh_home.as_os_str().as_encoded_bytes(), 8))
}

/// `passed_on` names the variables that move agents' folders, and `programs` those that may call a
/// model.
pub fn install(
    environment: &Environment,
    every: Duration,
    passed_on: &[&'static str],
    programs: &[&str],
) -> Result<Plan> {
    let old: Option<Installed> = files::read_json(&record_file(environment));
    let scheduler =
        old.as_ref().map(|old| old.scheduler).or_else(available).ok_or(Error::NoScheduler)?;
    let mut plan = Plan::default();
    let binary = plan.lasting_binary(environment)?;
    let variables = [
        ("HOME", &environment.home),
        ("DSH_HOME", &environment.dsh_home),
        ("DSH_MEMORY_ROOT", &environment.root),
    ];
    let agents: Vec<_> = passed_on
        .iter()
        .filter_map(|&name| Some((name, environment.foreign_path(name)?)))
        .collect();
    let variables = variables.into_iter().chain(agents.iter().map(|(name, path)| (*name, path)));
    // For a model: a timer's own PATH seldom has them, or the Node that they need.
    let programs = programs.iter().copied().chain(["node"]).filter_map(environment::find_program);
    let mut path: Vec<String> =
        programs.filter_map(|program| Some(program.parent()?.to_str()?.to_owned())).collect();
    path.extend(["/usr/local/bin", "/usr/bin", "/bin"].map(str::to_owned));
    path.dedup();
    let mut argv = match scheduler {
        // A task has the user's own PATH, and there is no `env` but ours.
        Scheduler::Tasks => vec![text_of(&binary)?.to_owned(), "env".to_owned()],
        _ => vec!["/usr/bin/env".to_owned(), format!("PATH={}", path.join(":"))],
    };
    argv.extend(std::env::var("DSH_BIN").ok().map(|program| format!("DSH_BIN={program}")));
    for (variable, path) in variables {
        argv.push(format!("{variable}={}", text_of(path)?));
    }
    argv.extend([text_of(&binary)?, "sync", "--quiet"].map(str::to_owned));

    // Tried once as the timer will run it. Nothing is quiet for a thousand years, so no log is read
    // yet.
    plan.run(
        &argv.iter().map(String::as_str).chain(["--idle", "1000years"]).collect::<Vec<_>>(),
        false,
    );
    let (name, seconds) = (name(environment), every.as_secs());
    match scheduler {
        Scheduler::Cron => set_crontab(&mut plan, &name, Some(cron_line(&argv, every)?))?,
        Scheduler::Systemd => {
            let [service, timer] = unit_files(environment);
            plan.write(
                service,
                format!(
                    "[Unit]\nDescription=dsh-memory sync\n\n[Service]\nType=oneshot\nExecStart={}\n",
                    systemd_command(&argv)
                ),
            );
            let when = format!("OnActiveSec=60\nOnUnitActiveSec={seconds}");
            plan.write(
                timer,
                format!(
                    "[Unit]\nDescription=dsh-memory sync\n\n[Timer]\n{when}\n\n[Install]\nWantedBy=timers.target\n"
                ),
            );
            plan.run(&["systemctl", "--user", "daemon-reload"], false);
            plan.run(&["systemctl", "--user", "enable", "--now", &format!("{name}.timer")], false);
        }
        Scheduler::Tasks => {
            let file = task_file(environment);
            plan.write(file.clone(), platform::task_scheduler::task(&argv[0], &argv[1..], seconds));
            plan.run(&["schtasks", "/Create", "/F", "/TN", &name, "/XML", text_of(&file)?], false);
        }
        Scheduler::Launchd => {
            plan.write(agent_file(environment), launchd_agent(&name, &argv, seconds));
            plan.run(&["launchctl", "bootout", &format!("{}/{name}", launchd_domain())], true);
            plan.run(
                &["launchctl", "bootstrap", &launchd_domain(), text_of(&agent_file(environment))?],
                false,
            );
        }
    }
    let since = old
        .filter(|old| old.every_seconds == seconds && old.binary == binary)
        .map_or_else(time::now, |old| old.since);
    plan.write(
        record_file(environment),
        serde_json::json!(Installed { scheduler, every_seconds: seconds, binary, since })
            .to_string(),
    );
    plan.note(format!(
        "A sync runs every {}. `dsh-memory status` says if one is overdue.",
        humantime::format_duration(every)
    ));
    Ok(plan)
}

pub fn uninstall(environment: &Environment) -> Result<Plan> {
    let (name, mut plan) = (name(environment), Plan::default());
    match files::read_json::<Installed>(&record_file(environment))
        .map(|installed| installed.scheduler)
        .or_else(available)
    {
        Some(Scheduler::Cron) => set_crontab(&mut plan, &name, None)?,
        Some(Scheduler::Systemd) if unit_files(environment)[1].exists() => {
            plan.run(&["systemctl", "--user", "disable", "--now", &format!("{name}.timer")], true);
            for file in unit_files(environment) {
                plan.remove(file);
            }
            plan.run(&["systemctl", "--user", "daemon-reload"], true);
        }
        Some(Scheduler::Launchd) if agent_file(environment).exists() => {
            plan.run(&["launchctl", "bootout", &format!("{}/{name}", launchd_domain())], true);
            plan.remove(agent_file(environment));
        }
        Some(Scheduler::Tasks) if task_file(environment).exists() => {
            plan.run(&["schtasks", "/Delete", "/F", "/TN", &name], true);
            plan.remove(task_file(environment));
        }
        _ => {}
    }
    plan.remove(record_file(environment));
    Ok(plan)
}

pub fn fault(environment: &Environment, last_sync: Option<Time>) -> Option<Problem> {
    let installed: Installed = files::read_json(&record_file(environment))?;
    let last = last_sync.unwrap_or_default().max(installed.since);
    let due = last + Duration::from_secs(installed.every_seconds);
    let overdue = || Trouble::SyncOverdue.since(due);
    let is_overdue = time::now() > due + Duration::from_secs(installed.every_seconds.max(120));
    check_binary("schedule", &installed.binary).or_else(|| is_overdue.then(overdue))
}

fn available() -> Option<Scheduler> {
    if cfg!(windows) {
        Some(Scheduler::Tasks)
    } else if cfg!(target_os = "macos") {
        Some(Scheduler::Launchd)
    } else if output_of(&["systemctl", "--user", "show-environment"], "").is_ok() {
        Some(Scheduler::Systemd)
    } else {
        environment::find_program("crontab").map(|_| Scheduler::Cron)
    }
}

/// Replaces or removes our line, and keeps every other.
fn set_crontab(plan: &mut Plan, name: &str, line: Option<String>) -> Result<()> {
    let old = match output_of(&["crontab", "-l"], "") {
        // Any other failure must not be taken for an empty table, or the user's entries would be
        // lost.
        Err(Error::ProgramFailed { reason, .. })
            if ["no crontab", "No such file"].iter().any(|it| reason.contains(it)) =>
        {
            String::new()
        }
        listed => String::from_utf8(listed?)
            .map_err(|_| Error::BeyondCron("be edited, since the crontab is not UTF-8 text"))?,
    };
    let mark = format!(" # {name}");
    let theirs =
        old.split_terminator('\n').filter(|line| !line.ends_with(&mark)).map(str::to_owned);
    let new: String = theirs.chain(line.map(|line| line + &mark)).map(|line| line + "\n").collect();
    let lines = changed_lines(&old, &new);
    if !lines.is_empty() {
        plan.steps.push(Step::Run {
            argv: vec!["crontab".to_owned(), "-".to_owned()],
            input: new,
            lines,
            may_fail: false,
        });
    }
    Ok(())
}

fn cron_line(argv: &[String], every: Duration) -> Result<String> {
    let when = match (every.as_secs() / 60, every.as_secs() % 60) {
        (1440, 0) => "0 12 * * *".to_owned(),
        (minutes @ ..60, 0) if 60 % minutes == 0 => format!("*/{minutes} * * * *"),
        (minutes, 0) if minutes % 60 == 0 && 1440 % minutes == 0 => {
            format!("0 */{} * * *", minutes / 60)
        }
        _ => return Err(Error::BeyondCron("repeat at that interval")),
    };
    if argv.iter().any(|word| word.contains('\n')) {
        return Err(Error::BeyondCron("run a path with a line break in it"));
    }
    // Most crons end a command at a bare `%`, and BusyBox's does not. Outside the quotes, `\%`
    // suits both.
    let quoted = argv
        .iter()
        .map(|word| word.split('%').map(shell_words::quote).collect::<Vec<_>>().join("\\%"));
    Ok(format!("{when} {}", quoted.collect::<Vec<_>>().join(" ")))
}

fn unit_files(environment: &Environment) -> [PathBuf; 2] {
    let folder = environment.config_home.join("systemd/user");
    ["service", "timer"].map(|kind| folder.join(format!("{}.{kind}", name(environment))))
}

/// systemd reads C escapes in double quotes, and expands `%` and `$` unless they are doubled.
fn systemd_command(argv: &[String]) -> String {
    let quote =
        |word: &String| serde_json::json!(word).to_string().replace('%', "%%").replace('$', "$$");
    argv.iter().map(quote).collect::<Vec<_>>().join(" ")
}

fn task_file(environment: &Environment) -> PathBuf {
    environment.dsh_home.join("dsh-memory.schedule.xml")
}

fn agent_file(environment: &Environment) -> PathBuf {
    environment.home.join(format!("Library/LaunchAgents/{}.plist", name(environment)))
}

fn launchd_domain() -> String {
    format!("gui/{}", platform::user_number())
}

fn launchd_agent(name: &str, argv: &[String], seconds: u64) -> String {
    let string = |word: &String| {
        format!(
            "<string>{}</string>",
            word.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
        )
    };
    let arguments: String = argv.iter().map(string).collect();
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<plist version=\"1.0\"><dict>\n<key>Label</key><string>{name}</string>\n\
         <key>ProgramArguments</key><array>{arguments}</array>\n<key>StartInterval</key><integer>{seconds}</integer>\n\
         <key>ProcessType</key><string>Background</string>\n</dict></plist>\n"
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_scheduler_gets_its_own_quoting() {
        let argv = ["/opt/100% $a <b>/dsh-memory".to_owned(), "sync".to_owned()];
        assert_eq!(
            cron_line(&argv, Duration::from_hours(2)).unwrap(),
            r"0 */2 * * * /opt/100\%' $a <b>/dsh-memory' sync"
        );
        assert_eq!(systemd_command(&argv), r#""/opt/100%% $$a <b>/dsh-memory" "sync""#);
        assert!(
            launchd_agent("n", &argv, 60).contains(
                "<string>/opt/100% $a &lt;b&gt;/dsh-memory</string><string>sync</string>"
            )
        );
        assert!(cron_line(&argv, Duration::from_mins(45)).is_err());
    }
}
