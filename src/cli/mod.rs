//! The command line. Each command is a file with its arguments, its help and one function, which
//! calls an operation and hands the report to the [`Console`].

mod backup;
mod brief;
mod clear;
mod clone;
mod completions;
mod config;
mod console;
mod curate;
mod doctor;
mod edit;
mod env;
mod export;
mod forget;
mod hook;
mod import;
mod init;
mod install;
mod labels;
mod list;
mod log;
mod man;
mod mcp;
mod projects;
mod pull;
mod purge;
mod push;
mod recall;
mod redact;
mod relocate;
mod remember;
mod remote;
mod render;
mod restore;
mod review;
mod runs;
mod scope;
mod search;
mod serve;
mod setup;
mod show;
mod skill;
mod status;
mod sync;
mod transcript;
mod ui;
mod undo;
mod uninstall;
mod verify;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use console::{Console, Exit};

use crate::environment::Environment;
use crate::error::{Error, Result};

/// Long-term memory for coding agents, kept as Markdown in a private Git repository
#[derive(Parser)]
#[command(name = "dsh-memory", version, max_term_width = 100)]
#[command(
    after_help = "Start with `dsh-memory setup`. `dsh-memory help COMMAND` gives a command's \
         options and an example."
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Print one JSON value
    #[arg(long, global = true, help_heading = "Common options")]
    json: bool,
    /// The store [default: $DSH_MEMORY_ROOT, or $DSH_HOME/storages/memory]
    #[arg(long, global = true, value_name = "DIR", help_heading = "Common options")]
    root: Option<PathBuf>,
}

macro_rules! commands {
    ($($heading:literal { $($variant:ident => $module:ident),* })*) => {
        #[derive(Subcommand)]
        enum Command {
            $($($variant($module::Arguments),)*)*
        }

        const GROUPS: &[(&str, &[&str])] = &[$(($heading, &[$(stringify!($variant)),*]),)*];

        impl Command {
            fn run(self, environment: Environment, console: &Console) -> Result<Exit> {
                match self {
                    $($(Self::$variant(arguments) => $module::run(arguments, environment, console),)*)*
                }
            }
        }
    };
}

commands! {
    "Everyday" {
        Setup => setup, Ui => ui, Status => status, Sync => sync, Remember => remember, Search => search, List => list,
        Show => show, Review => review, Forget => forget, Undo => undo
    }
    "Curate" {
        Edit => edit, Move => relocate, Restore => restore, Skill => skill, Projects => projects, Log => log,
        Recall => recall, Brief => brief
    }
    "Set up" { Install => install, Uninstall => uninstall, Config => config, Import => import, Init => init }
    "Keep and share" {
        Export => export, Verify => verify, Backup => backup, Clone => clone, Remote => remote, Push => push,
        Pull => pull
    }
    "Repair and remove" { Doctor => doctor, Runs => runs, Clear => clear, Purge => purge }
    "For agents, scripts and shells" {
        Mcp => mcp, Hook => hook, Serve => serve, Env => env, Transcript => transcript, Redact => redact,
        Completions => completions, Man => man
    }
}

/// The command line, with its commands listed by task.
fn definition() -> clap::Command {
    let definition = Arguments::command();
    let (styles, mut listing) = (definition.get_styles(), String::new());
    let (heading, literal) = (styles.get_header(), styles.get_literal());
    for (title, names) in GROUPS {
        listing += &format!("{heading}{title}:{heading:#}\n");
        let commands =
            names.iter().filter_map(|name| definition.find_subcommand(name.to_lowercase()));
        for command in commands.filter(|command| !command.is_hide_set()) {
            let about = command.get_about().unwrap_or_default();
            listing += &format!("  {literal}{:<13}{literal:#}{about}\n", command.get_name());
        }
        listing += "\n";
    }
    let template = format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{listing}{heading}Options:{heading:#}\n{{options}}{{after-help}}"
    );
    definition.help_template(template)
}

pub fn run() -> ExitCode {
    let Arguments { command, json, root } = match definition()
        .try_get_matches()
        .and_then(|matches| Arguments::from_arg_matches(&matches))
    {
        Ok(arguments) => arguments,
        Err(usage) if is_hook() => {
            usage.print().ok();
            return ExitCode::SUCCESS;
        }
        Err(usage) => usage.exit(),
    };
    let (console, hook) =
        (Console { json }, if let Command::Hook(hook) = &command { Some(hook) } else { None });
    let (environment, is_hook) =
        (Environment::read(root.as_deref(), hook.and_then(|it| it.dsh_home())), hook.is_some());
    let exit = environment
        .inspect(crate::integrations::lasting::refresh)
        .and_then(|environment| command.run(environment, &console))
        .unwrap_or_else(|error| match error {
            Error::Io { source, .. } if source.kind() == std::io::ErrorKind::BrokenPipe => {
                Exit::Done
            }
            error => console.fail(&error),
        });
    ExitCode::from(if is_hook { Exit::Done } else { exit } as u8)
}

/// Whether arguments that cannot be parsed were meant for `hook`, whose status 2 would block a
/// user's prompt.
fn is_hook() -> bool {
    let names_command = |word: &OsString| word.to_str().is_some_and(Command::has_subcommand);
    std::env::args_os().skip(1).find(names_command).is_some_and(|command| command == "hook")
}
