//! Tests of the real binary, a module a feature. Those that need `git`, a shell or a terminal run
//! only on Unix.

#![cfg_attr(windows, allow(dead_code, unused_imports, reason = "what only those tests use"))]

mod agent_actions;
mod announcements;
mod clashes;
mod clear;
mod crashes;
#[cfg(unix)]
mod curating;
mod doors;
#[cfg(unix)]
mod epochs;
mod exactly_once;
mod exchange;
mod first_use;
#[cfg(unix)]
mod formats;
mod fuzzed;
mod gate;
#[cfg(unix)]
mod histories;
mod hook;
#[cfg(unix)]
mod hostile;
#[cfg(unix)]
mod init;
mod install;
mod journal;
mod learning;
mod local_state;
#[cfg(unix)]
mod machines;
#[cfg(unix)]
mod manual;
mod model;
mod other_agents;
mod other_stores;
mod panics;
mod past_sessions;
mod past_sessions_privacy;
mod pitfalls;
mod platforms;
mod plugin;
#[cfg(unix)]
mod projects;
mod purge;
mod real_logs;
mod recall;
mod reflection;
mod removals;
#[cfg(unix)]
mod repository;
mod requests;
mod retractions;
mod saves;
#[cfg(target_os = "linux")]
mod schedule;
mod search;
mod settings;
#[cfg(unix)]
mod sharing;
mod skills;
mod support;
mod sync;
mod whose_words;
