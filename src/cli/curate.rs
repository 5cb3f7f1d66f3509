//! Goes through memories on a terminal, with one key for each.

use std::collections::VecDeque;

use dialoguer::console::{Key, Term};

use super::console::{Console, FAINT, Page, STRONG};
use super::{edit::in_editor, review::card};
use crate::environment;
use crate::error::{At, Error, Result};
use crate::gate::Decision;
use crate::messages::Language;
use crate::ops::edit::{self, Edit};
use crate::ops::projects::Titles;
use crate::ops::receipt::{Done, Receipt};
use crate::ops::review::{self, Waiting};
use crate::ops::{Changed, Memory, Target, recent, refile};
use crate::record::{Record, Scope};

#[derive(Clone, Copy, PartialEq)]
enum Choice {
    Keep,
    KeepBoth,
    Drop,
    Edit,
    Global,
    Skip,
    Quit,
}

pub fn go_through(memory: &Memory, waiting: Vec<Waiting>, console: &Console) -> Result<()> {
    let (titles, total, mut queue) = (Titles::of(memory)?, waiting.len(), VecDeque::from(waiting));
    while let Some(waiting) = queue.pop_front() {
        let (mut page, choices) = (Page::default(), choices_for(&waiting));
        page.styled(FAINT, format!("\n{} of {total}  ", total - queue.len()));
        card(&mut page, &waiting, &titles);
        let labels: Vec<&str> = choices.iter().map(|&(_, label, _)| label).collect();
        console.show(page.styled(STRONG, format!("  {}\n", labels.join("  "))));
        let outcome = match read_choice(&choices)? {
            Choice::Quit => break,
            Choice::Skip => continue,
            choice => carry_out(memory, &waiting, choice, console),
        };
        match outcome {
            Ok((receipt, again)) => {
                console.note(format!("  {}", receipt.in_language(Language::English).join("\n  ")));
                if let Some(again) = again {
                    queue.push_front(again);
                }
            }
            // The others can still be decided.
            Err(error) => _ = console.fail(&error),
        }
    }
    Ok(())
}

fn choices_for(waiting: &Waiting) -> Vec<(char, &'static str, Choice)> {
    let (record, is_pair) = (waiting.item.memory(), waiting.decisions.contains(&Decision::Replace));
    let replaces = record.is_some() && !waiting.rivals.is_empty();
    let keep = if replaces { "[k]eep, in place of what is in force" } else { "[k]eep" };
    let all = [
        (true, ('k', keep, Choice::Keep)),
        (is_pair, ('b', "keep [b]oth", Choice::KeepBoth)),
        (true, ('d', "[d]rop", Choice::Drop)),
        (record.is_some(), ('e', "[e]dit", Choice::Edit)),
        (record.is_some_and(|it| it.scope != Scope::Global), ('g', "[g]lobal", Choice::Global)),
        (true, ('s', "[s]kip", Choice::Skip)),
        (true, ('q', "[q]uit", Choice::Quit)),
    ];
    all.into_iter().filter(|(is_offered, _)| *is_offered).map(|(_, choice)| choice).collect()
}

fn read_choice(choices: &[(char, &str, Choice)]) -> Result<Choice> {
    loop {
        match Term::stderr().read_key_raw().at("read", "the terminal")? {
            Key::Escape | Key::CtrlC | Key::Char('\u{4}') => return Ok(Choice::Quit),
            Key::Char(key) => {
                let pressed = choices.iter().find(|(own, ..)| own.eq_ignore_ascii_case(&key));
                if let Some(&(.., choice)) = pressed {
                    return Ok(choice);
                }
            }
            _ => {}
        }
    }
}

/// Also gives its card anew, if it still waits after an edit or a move.
fn carry_out(
    memory: &Memory,
    waiting: &Waiting,
    choice: Choice,
    console: &Console,
) -> Result<(Receipt, Option<Waiting>)> {
    let Waiting { item, revision, decisions, .. } = waiting;
    let record = || item.memory().cloned().ok_or(Error::UnknownMemory(item.id().to_string()));
    let decide = |decision| {
        let changed = review::decide(memory, item.id().as_str(), decision, Some(revision))?;
        Ok::<_, Error>((Receipt::of_decision(decision, &changed), None))
    };
    let changed = match (choice, decisions.first()) {
        (Choice::Keep, Some(_)) if item.memory().is_some() && !waiting.rivals.is_empty() => {
            return decide(Decision::Replace);
        }
        (Choice::Keep, Some(&decision)) => return decide(decision),
        (Choice::KeepBoth, _) => return decide(Decision::Coexist),
        (Choice::Drop, Some(_)) => return decide(Decision::Reject),
        (Choice::Drop, None) => {
            let changed = refile::forget(memory, &[item.path().to_owned()])?;
            return Ok((Receipt::of_change(Done::Archived, &changed), None));
        }
        (Choice::Edit, _) => reword(memory, record()?)?,
        (Choice::Global, _) => console.retiring(memory, |retiring| {
            let edit = Edit { destination: Some(Target::Global), retiring, ..Edit::default() };
            edit::edit(memory, record()?, &item.revision(), edit)
        })?,
        _ => return Ok((recent::keep(memory, &record()?)?, None)),
    };
    let mut again = None;
    if let Some(revised) = changed.records.first() {
        again = review::again(memory, revised)?;
        if let Some(record) = revised.memory().filter(|_| again.is_none()) {
            recent::note_kept(memory, record)?;
        }
    }
    Ok((Receipt::of_change(Done::Saved, &changed), again))
}

/// On the line, unless it has several or the user has an editor.
fn reword(memory: &Memory, record: Record) -> Result<Changed> {
    if environment::chosen_editor().is_some() || record.text.contains(char::is_control) {
        return in_editor(memory, record);
    }
    let input = dialoguer::Input::new().with_prompt("  Text").with_initial_text(&record.text);
    let text = input.interact_text().map_err(std::io::Error::from).at("read", "the terminal")?;
    let revision = record.revision();
    edit::edit(memory, record, &revision, Edit { text: Some(text), ..Edit::default() })
}
