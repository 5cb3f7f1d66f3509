//! The periods in which memory was switched off.
//!
//! They lie beside the settings, since the switch and the logs both belong to this machine, and so
//! they outlast the store and its cursors.

use std::fs;

use serde::{Deserialize, Serialize};

use crate::environment::Environment;
use crate::error::{At, Result};
use crate::files;
use crate::time::{self, Time};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Pauses(Vec<Pause>);

#[derive(Debug, Serialize, Deserialize)]
struct Pause {
    from: Time,
    until: Option<Time>,
}

impl Pauses {
    /// Reads the periods, and opens or closes one if the switch has moved. It moved when the
    /// settings were saved.
    pub fn follow(environment: &Environment, enabled: bool) -> Result<Self> {
        let path = environment.dsh_home.join("dsh-memory.pauses.json");
        let mut pauses: Self = match files::read(&path)? {
            Some(bytes) => serde_json::from_slice(&bytes).at("read", &path)?,
            None => Self::default(),
        };
        let saved = || {
            fs::metadata(environment.settings_file())
                .map_or(time::now(), |file| files::modified(&file))
        };
        match (pauses.0.last_mut().filter(|pause| pause.until.is_none()), enabled) {
            (None, false) => pauses.0.push(Pause { from: saved(), until: None }),
            // Settings restored from a backup are older than the pause, and say nothing of its end.
            (Some(open), true) => {
                open.until =
                    Some(Some(saved()).filter(|&at| at >= open.from).unwrap_or(time::now()))
            }
            _ => return Ok(pauses),
        }
        files::replace_durably(&path, &serde_json::to_vec(&pauses).at("write", &path)?)?;
        Ok(pauses)
    }

    pub fn covers(&self, time: Time) -> bool {
        self.0
            .iter()
            .any(|pause| pause.from <= time && pause.until.is_none_or(|until| time < until))
    }
}
