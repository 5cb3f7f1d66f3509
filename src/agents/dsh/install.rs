//! The DSH plugin: a folder of embedded files, and one row in the home's patch file.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::patch;
use crate::adoption;
use crate::environment::Environment;
use crate::error::{Error, Result};
use crate::integrations::{PRIVACY_NOTE, Plan, check_binary, read_exactly, text_of};
use crate::messages::Language;
use crate::problem::{Problem, Trouble};

const FILES: [(&str, &str); 5] = [
    ("package.json", include_str!("../../../templates/plugin/manifest.json")),
    ("tools.json", include_str!("../../../templates/tools.json")),
    ("child.js", include_str!("../../../templates/plugin/child.js")),
    ("client.js", include_str!("../../../templates/plugin/client.js")),
    ("index.js", include_str!("../../../templates/plugin/index.js")),
];

/// With the words of the Settings page, in each language.
fn filled_in(template: &str) -> String {
    let [english, chinese] =
        [Language::English, Language::Chinese].map(|it| it.templates("plugin-"));
    template.replace(
        "const WORDS = {}",
        &format!("const WORDS = {}", json!({"en": english, "zh": chinese})),
    )
}

fn folder(environment: &Environment) -> PathBuf {
    environment.dsh_home.join("dsh-memory-plugin")
}

fn patch_file(environment: &Environment) -> PathBuf {
    environment.dsh_home.join("cordis.patch.yml")
}

/// The files come before the row that names them.
pub fn install(environment: &Environment) -> Result<Plan> {
    let (folder, path, mut plan) = (folder(environment), patch_file(environment), Plan::default());
    let old = read_exactly(&path)?;
    let binary = plan.lasting_binary(environment)?;
    let config = json!({ "bin": text_of(&binary)?, "home": text_of(&environment.dsh_home)?, "root": text_of(&environment.root)? });
    let new = patch::with_row(old.as_deref(), text_of(&folder.join("index.js"))?, &config);
    let new = new.map_err(|reason| Error::ForeignFile { path: path.clone(), reason })?;
    if let Some(profile) = profile_files(environment)
        .find(|file| fs::read_to_string(file).is_ok_and(|it| patch::our_config(&it).is_some()))
    {
        return Err(Error::ForeignFile {
            path: profile,
            reason: "it has a row with the id dsh-memory, and DSH cannot have two".to_owned(),
        });
    }

    for (name, template) in FILES {
        plan.write(folder.join(name), filled_in(template));
    }
    let is_upgrade = !plan.steps.is_empty() && old.as_deref().and_then(patch::our_config).is_some();
    plan.edit(&path, old.as_deref().unwrap_or_default(), Some(new));
    plan.note(if is_upgrade {
        "Restart DSH to load the new plugin."
    } else {
        "DSH has memory from now on; see Settings > Memory."
    });
    plan.note(PRIVACY_NOTE);
    plan.notes.extend(
        profile_files(environment).chain([path]).filter_map(|file| adoption::warning_about(&file)),
    );
    Ok(plan)
}

/// The row goes before the files that it names.
pub fn uninstall(environment: &Environment) -> Result<Plan> {
    let (path, mut plan) = (patch_file(environment), Plan::default());
    if let Some(old) = read_exactly(&path)? {
        let is_gone = |new: &Option<String>| new.as_deref().and_then(patch::our_config).is_none();
        let by_hand = || {
            "our row in it has been rewritten; remove the row with the id dsh-memory by hand"
                .to_owned()
        };
        let new =
            patch::without_row(&old).and_then(|new| Some(new).filter(is_gone).ok_or_else(by_hand));
        plan.edit(
            &path,
            &old,
            new.map_err(|reason| Error::ForeignFile { path: path.clone(), reason })?,
        );
    }
    plan.remove(folder(environment));
    Ok(plan)
}

pub fn is_installed(environment: &Environment) -> bool {
    folder(environment).exists()
}

/// Whether `dsh plugin add` has put our npm package in a profile.
pub fn has_bundle(environment: &Environment) -> bool {
    profile_files(environment)
        .filter_map(|file| crate::files::read_json::<serde_json::Value>(&file))
        .any(|manifest| manifest["dependencies"].get("dsh-lasting-memory").is_some())
}

pub fn fault(environment: &Environment) -> Option<Problem> {
    let config = patch::our_config(&fs::read_to_string(patch_file(environment)).ok()?)?;
    let is_current = |(name, text): &(&str, &str)| {
        fs::read(folder(environment).join(name)).is_ok_and(|it| it == filled_in(text).as_bytes())
    };
    let outdated = || Trouble::PluginOutdated.into();
    check_binary("dsh", Path::new(config["bin"].as_str()?))
        .or_else(|| (!FILES.iter().all(is_current)).then(outdated))
}

fn profile_files(environment: &Environment) -> impl Iterator<Item = PathBuf> {
    let profiles =
        fs::read_dir(environment.dsh_home.join("profiles")).into_iter().flatten().flatten();
    profiles.flat_map(|profile| {
        ["package.json", "cordis.patch.yml"].map(|name| profile.path().join(name))
    })
}
