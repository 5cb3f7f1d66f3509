//! File names that Linux, macOS and Windows can all hold, so that one remote serves them.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

/// Whether this system may fail to hold a name that is not portable.
pub const NEEDS_PORTABLE_NAMES: bool = cfg!(any(windows, target_os = "macos"));

/// Windows takes these for devices, whatever follows a dot.
pub fn is_reserved(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default().trim_end().to_lowercase();
    let port = stem.strip_prefix("com").or(stem.strip_prefix("lpt"));
    ["con", "prn", "aux", "nul", "conin$", "conout$"].contains(&&*stem)
        || port.is_some_and(|it| it.chars().count() == 1 && "123456789¹²³".contains(it))
}

/// The same for all paths that some system takes for one.
pub fn folded(path: &str) -> String {
    if path.is_ascii() { path.to_ascii_lowercase() } else { path.to_lowercase().nfc().collect() }
}

/// Those of some paths that not every system can hold beside the rest, each with one that it can.
pub fn renamings<'a>(paths: &[&'a str]) -> Vec<(&'a str, String)> {
    // By its folded form, the file or folder that has each place. Sound names choose first.
    let (mut owners, mut paths) = (HashMap::new(), paths.to_vec());
    paths.sort_by_cached_key(|path| path.split('/').any(|name| legal(name) != name));
    let rename = |path: &'a str| {
        let mut new = String::new();
        for (at, name) in path.split('/').enumerate() {
            let (own, legal) = (Vec::from_iter(path.split('/').take(at + 1)), legal(name));
            let (stem, ending) = legal.split_at_checked(legal.rfind('.').unwrap_or(legal.len()))?;
            let numbered = (2..).map(|number| format!("{stem}-{number}{ending}"));
            let mut choices =
                [legal.clone()].into_iter().chain(numbered).map(|it| format!("{new}{it}"));
            new = choices
                .find(|it| *owners.entry(folded(it)).or_insert_with(|| own.clone()) == own)?
                + "/";
        }
        new.pop();
        (new != path).then_some((path, new))
    };
    paths.into_iter().filter_map(rename).collect()
}

fn legal(name: &str) -> String {
    let is_refused = |c: char| c < ' ' || r#"<>:"\|?*"#.contains(c);
    let name = name.replace(is_refused, "-");
    match name.trim_end_matches(['.', ' ']) {
        name if name.is_empty() || is_reserved(name) => format!("my-{name}"),
        name => name.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_what_some_system_cannot_hold_is_renamed() {
        let paths = [
            "a/Notes.md",
            "a/notes.md",
            "a/why?.md",
            "a/why-.md",
            "A/x.md",
            "A/y.md",
            "con/x.md",
            "a/NUL.md",
            "a/end./x.md",
            "a/console.md",
            "a/订单.md",
            "a/é.md",
            "a/e\u{301}.md",
        ];
        let mut new: Vec<_> = super::renamings(&paths).into_iter().map(|(_, new)| new).collect();
        new.sort();
        let expected = [
            "A-2/x.md",
            "A-2/y.md",
            "a/end/x.md",
            "a/e\u{301}-2.md",
            "a/my-NUL.md",
            "a/notes-2.md",
            "a/why--2.md",
            "my-con/x.md",
        ];
        assert_eq!(new, expected);
    }
}
