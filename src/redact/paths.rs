//! Absolute paths, which say how one machine is laid out and mean nothing on another.

use std::sync::LazyLock;

use regex::{Captures, Regex};

/// What comes before it, and the path. A compiler's option or a shell's default may be joined to
/// it.
static PATH: LazyLock<Regex> = LazyLock::new(|| {
    let before = r"^|(?:^|\s)-[A-Za-z]+|:-|[^A-Za-z0-9_./\\<*~})\]-]";
    let start = r"(?:file://|[A-Za-z]:[\\/]|\\\\|~?/|~\\)[\w.@$/\\-]";
    Regex::new(&format!(r#"({before})({start}[^\s"'`<>|,;)}}，。；）]*)"#))
        .expect("the pattern is valid")
});

/// Under one of these it is a file, whatever else the text says.
const TOP_FOLDERS: [&str; 12] =
    ["etc", "var", "opt", "srv", "usr", "tmp", "mnt", "home", "root", "data", "Users", "Volumes"];
/// The same on every machine.
const UNIVERSAL: [&str; 4] = ["/dev/null", "/usr/bin/env", "/bin/sh", "/bin/bash"];
const ROUTES: [&str; 9] =
    ["api", "v1", "v2", "v3", "auth", "oauth", "graphql", "health", ".well-known"];
#[rustfmt::skip]
const WORDS_FOR_ROUTES: [&str; 12] =
    ["GET /", "POST /", "PUT /", "PATCH /", "DELETE /", "route", "endpoint", " page", "URL", "路由", "接口", "页面"];

/// The first one in a text. A path under `~` is none, since it means the same to everyone; nor is a
/// route or a command.
pub fn absolute_path(text: &str) -> Option<&str> {
    let is_about_routes = WORDS_FOR_ROUTES.iter().any(|word| text.contains(word));
    let paths = PATH.captures_iter(text).filter_map(|found| {
        Some(found.get(2)?.as_str().trim_end_matches(['.', ':', '!', '?', '/']))
    });
    paths.filter(|path| !UNIVERSAL.contains(path)).find(|path| match path.strip_prefix('/') {
        None => !path.is_empty() && !path.starts_with('~'),
        Some(rest) => {
            let (first, more) = rest.split_once('/').unwrap_or((rest, ""));
            TOP_FOLDERS.contains(&first)
                || !(first.is_empty()
                    || more.is_empty()
                    || is_about_routes
                    || ROUTES.contains(&first))
        }
    })
}

/// Masks whatever could be a path from the root or from a home.
pub fn mask(text: &str) -> String {
    let mask = |found: &Captures| {
        if found[2].starts_with("//") {
            found[0].to_owned()
        } else {
            format!("{}[PATH]", &found[1])
        }
    };
    PATH.replace_all(text, mask).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_are_told_from_routes_links_and_commands() {
        for text in [
            "see /etc/nginx/app.conf.",
            "`/projects/acme/build`",
            "日志在/var/log/app里",
            "cd /srv",
            "cc -I/opt/acme/include",
            "${DIR:-/srv/acme}",
            "the route logs to /var/log/a",
            r"open D:\work\shop",
            r"\\server\share",
            "file:///opt/x",
            "PATH=bin:/opt/tools/bin",
        ] {
            assert!(absolute_path(text).is_some() && mask(text).contains("[PATH]"), "{text}");
        }
        for text in [
            "https://example.com/a/b",
            "src/main.rs and ./a/b or ../c/d",
            "the prefix is /api/v3",
            "POST /orders/new",
            "type /memory",
            "The login page is /users/login",
            "#!/usr/bin/env bash",
            "and/or 1/2",
            "~/.config/tool",
            "2>/dev/null",
            "</div> a // b",
            "**/tests/a.rs",
        ] {
            assert_eq!(absolute_path(text), None);
        }
        assert_eq!(
            mask(r"in ~/code/acme or ~\acme, see https://example.com/a"),
            "in [PATH] or [PATH], see https://example.com/a"
        );
    }
}
