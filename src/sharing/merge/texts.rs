//! Three-way merges of the files that hold no memory.

use std::collections::HashSet;

use git2::{FileFavor, MergeFileInput, MergeFileOptions};

use crate::error::Result;
use crate::record::Identity;

/// Where both sides have changed one place, the new lines of both stay.
pub fn merge_note(base: &str, ours: &str, theirs: &str) -> Result<String> {
    let texts = [base, ours, theirs].map(|text| {
        let lines = crate::text::with_plain_spacing(text);
        lines.lines().flat_map(|line| [line, "\n"]).collect::<String>()
    });
    let [base, ours, theirs] = texts.each_ref().map(|text| {
        let mut input = MergeFileInput::new();
        input.content(text.as_bytes());
        input
    });
    let mut options = MergeFileOptions::new();
    let merged = git2::merge_file(&base, &ours, &theirs, Some(options.favor(FileFavor::Union)))?;
    // A union also keeps what one side has removed right beside the other's change.
    let [base, ours, theirs] = texts.each_ref().map(|text| text.lines().collect::<HashSet<_>>());
    let stays = |line: &&str| !base.contains(line) || ours.contains(line) && theirs.contains(line);
    let merged = String::from_utf8_lossy(merged.content());
    Ok(merged.lines().filter(stays).flat_map(|line| [line, "\n"]).collect())
}

/// For tombstones: ours, less those that they have lifted, and then their new ones.
pub fn merge_lines(base: &str, ours: &str, theirs: &str) -> String {
    let [in_base, in_ours, in_theirs] =
        [base, ours, theirs].map(|text| text.lines().collect::<HashSet<_>>());
    let kept = ours.lines().filter(|line| in_theirs.contains(line) || !in_base.contains(line));
    let added = theirs.lines().filter(|line| !in_ours.contains(line) && !in_base.contains(line));
    kept.chain(added).flat_map(|line| [line, "\n"]).collect()
}

/// Each part is theirs, unless we have changed it.
pub fn merge_identity(base: Identity, ours: Identity, theirs: Identity) -> Identity {
    fn pick<T: PartialEq>(base: T, ours: T, theirs: T) -> T {
        if ours == base { theirs } else { ours }
    }
    Identity {
        remotes: pick(base.remotes, ours.remotes, theirs.remotes),
        roots: pick(base.roots, ours.roots, theirs.roots),
        merged_into: pick(base.merged_into, ours.merged_into, theirs.merged_into),
    }
}

#[cfg(test)]
mod tests {
    use super::merge_note;

    #[test]
    fn a_line_stays_under_its_heading_and_one_that_was_removed_stays_away() {
        for (base, ours, theirs, merged) in [
            (
                "# A\n1\n# B\n2\n",
                "# A\n1\nx\n# B\n2\n",
                "# A\r\n1\r\n# B\r\n2\r\ny",
                "# A\n1\nx\n# B\n2\ny\n",
            ),
            ("1\n2\n", "one\n2\n", "1\ntwo\n", "one\ntwo\n"),
            ("1\n2\n", "", "1\n2\n3\n", "3\n"),
            ("", "same\nx\n", "same\ny\n", "same\nx\ny\n"),
        ] {
            assert_eq!(merge_note(base, ours, theirs).unwrap(), merged);
        }
    }
}
