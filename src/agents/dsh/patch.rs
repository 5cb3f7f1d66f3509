//! Our one row in DSH's `cordis.patch.yml`. The file is edited as text, and every other byte stays
//! as it is.
//!
//! DSH does not boot on a file with only comments, a row after `[]`, or one id twice. So every
//! result is parsed again and compared with the user's own rows before it is written.

use serde_json::Value;

use crate::text::Slice;
use crate::yaml;

const ROW_START: &str = "{ insert: [{ id: dsh-memory, ";
/// After the row, with notes on what else had to be done to the file.
const REMARK: &str = " # dsh-memory install";
const NO_FILE: &str = "; new file";
const NO_NEWLINE: &str = "; after an open line";
/// In front of an `[]` that has made way.
const SET_ASIDE: &str = "#dsh-memory# ";

/// The file with a row that loads `module` with `config`.
pub fn with_row(file: Option<&str>, module: &str, config: &Value) -> Result<String, String> {
    let own = file.map(without_row).transpose()?.flatten();
    let text = own.as_deref().unwrap_or_default();
    let rows = rows(text)?;
    if rows.iter().any(holds_our_id) {
        return Err("it has a row with the id dsh-memory that was not written by `install`; \
             remove that row"
            .to_owned());
    }
    let row = format!("{ROW_START}name: {}, config: {config} }}] }}", Value::from(module));
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let line = |indent: &str, notes: &str| format!("{indent}- {row}{REMARK}{notes}{newline}");
    let append = |text: &str, indent: &str| {
        if text.is_empty() || text.ends_with('\n') {
            format!("{text}{}", line(indent, if own.is_none() { NO_FILE } else { "" }))
        } else {
            format!("{text}{newline}{}", line(indent, NO_NEWLINE))
        }
    };
    let candidates = match first_content(text) {
        None => vec![append(text, "")],
        Some(at) if rows.is_empty() => vec![
            append(&[text.slice(..at), SET_ASIDE, text.slice(at..)].concat(), ""),
            format!("{}{row}, {}", text.slice(..=at), text.slice(at + 1..)),
        ],
        Some(at) if text.slice(at..).starts_with('[') => {
            vec![format!("{}{row}, {}", text.slice(..=at), text.slice(at + 1..))]
        }
        Some(at) => {
            let (before, indent) =
                text.slice(..at).divide(text.slice(..at).trim_end_matches(' ').len());
            // A line after a block of text would become part of it, or end it differently. Then the
            // row goes first.
            vec![
                append(text, indent),
                format!("{before}{}{}", line(indent, ""), text.slice(before.len()..)),
            ]
        }
    };
    let is_sound = |new: &String| {
        let parts = self::rows(new).map(|all| all.into_iter().partition::<Vec<_>, _>(holds_our_id));
        parts.is_ok_and(|(ours, theirs)| ours.len() == 1 && theirs == rows)
    };
    // The same row again leaves the file alone, wherever the user has moved the row to.
    let unchanged = file.filter(|file| file.contains(&row)).map(str::to_owned);
    unchanged
        .into_iter()
        .chain(candidates)
        .find(is_sound)
        .ok_or_else(|| "no row can be added to it safely; write it as a plain list".to_owned())
}

/// The file as it was before our row. `None` if there was no file, and there is nothing else in it
/// now.
pub fn without_row(file: &str) -> Result<Option<String>, String> {
    let Some(start) = file.find(ROW_START) else { return Ok(Some(file.to_owned())) };
    let (line_start, line_end) = (
        file.slice(..start).rfind('\n').map_or(0, |at| at + 1),
        file.slice(start..).find('\n').map_or(file.len(), |at| start + at + 1),
    );
    let line = file.slice(line_start..line_end);
    let mut text = if line.contains(REMARK) {
        let bom = if line.starts_with('\u{FEFF}') { "\u{FEFF}" } else { "" };
        let before = file.slice(..line_start);
        let is_open = line.contains(NO_NEWLINE) && line_end == file.len();
        [
            if is_open {
                before.strip_suffix("\r\n").or(before.strip_suffix('\n')).unwrap_or(before)
            } else {
                before
            },
            bom,
            file.slice(line_end..),
        ]
        .concat()
    } else {
        let length = file
            .slice(start..)
            .find(" }] }, ")
            .ok_or("our row in it has been changed; remove that row by hand")?;
        [file.slice(..start), file.slice(start + length + 7..)].concat()
    };
    if first_content(&text).is_none() {
        if text.contains(SET_ASIDE) {
            text = text.replacen(SET_ASIDE, "", 1);
        } else if line.contains(NO_FILE) && text.trim().is_empty() {
            return Ok(None);
        } else if line.contains(NO_FILE) || !text.trim().is_empty() {
            text = format!("{text}{}[]\n", if text.ends_with('\n') { "" } else { "\n" });
        }
    }
    rows(&text).map(|_| Some(text))
}

/// The `config` of our row, however the file has been reformatted.
pub fn our_config(file: &str) -> Option<Value> {
    let rows = rows(file).ok()?;
    let inserted = rows.iter().filter_map(|row| row["insert"].as_array()).flatten();
    inserted.into_iter().find(|row| row["id"] == "dsh-memory").map(|row| row["config"].clone())
}

fn holds_our_id(row: &Value) -> bool {
    row["insert"]
        .as_array()
        .is_some_and(|inserted| inserted.iter().any(|row| row["id"] == "dsh-memory"))
}

fn rows(text: &str) -> Result<Vec<Value>, String> {
    // DSH's own tag for code changes no structure.
    match first_content(text)
        .map(|_| yaml::parse(&text.trim_start_matches('\u{FEFF}').replace("!!js", "!!str")))
        .transpose()
    {
        Ok(None) => Ok(Vec::new()),
        Ok(Some(Value::Array(rows))) => Ok(rows),
        Ok(Some(_)) => Err("it is not a YAML list".to_owned()),
        Err(fault) => Err(fault.to_string()),
    }
}

/// Where the first thing stands that is no comment, directive or document marker.
fn first_content(text: &str) -> Option<usize> {
    let mut end = 0;
    text.split_inclusive('\n').find_map(|line| {
        end += line.len();
        let content = line.trim_start_matches('\u{FEFF}').trim_start_matches("---").trim_start();
        (!content.is_empty() && !content.starts_with(['#', '%'])).then_some(end - content.len())
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_row_goes_into_any_list_and_comes_out_without_a_trace() {
        let config = json!({"bin": "/opt/a b/dsh-memory"});
        for file in [
            None,
            Some(""),
            Some("[]"),
            Some("# mine\n[] # nothing yet\n"),
            Some("--- []\n"),
            Some("[\n]\n"),
            Some("- id: a\n  disabled: !!js process.env.X === '1'"),
            Some("\u{FEFF}# mine\r\n  - id: a\r\n    config: {}\r\n"),
            Some("- id: a\n  config:\n    text: |\n      no newline"),
            Some("---\n- id: a\n...\n"),
            Some("[{\"id\": \"a\", \"disabled\": true}]\n"),
        ] {
            let with = with_row(file, "/p/index.js", &config)
                .unwrap_or_else(|reason| panic!("{file:?}: {reason}"));
            assert_eq!(our_config(&with), Some(config.clone()), "{with}");
            assert_eq!(with_row(Some(&with), "/p/index.js", &config).as_ref(), Ok(&with));
            let moved = with_row(Some(&with), "/q/index.js", &config).unwrap();
            assert_eq!(without_row(&moved).unwrap().as_deref(), file, "{moved}");
        }
    }

    #[test]
    fn what_is_left_always_boots() {
        let with = |file| with_row(file, "/p/index.js", &json!({})).unwrap();
        assert_eq!(without_row(&(with(None) + "# later\n")), Ok(Some("# later\n[]\n".to_owned())));
        assert_eq!(
            rows(&without_row(&(with(Some("[]\n")) + "- id: a\n")).unwrap().unwrap()),
            Ok(vec![json!({"id": "a"})])
        );
    }

    #[test]
    fn a_file_that_cannot_take_the_row_is_refused() {
        for file in ["key: value\n", "- [unclosed\n", "- insert:\n  - id: dsh-memory\n"] {
            assert!(with_row(Some(file), "/p/index.js", &json!({})).is_err(), "{file}");
        }
    }
}
