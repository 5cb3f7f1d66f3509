//! How memories and changes look on a terminal.

use serde::Serialize;

use super::console::{Console, Exit, FAINT, ID, Page, STRONG};
use crate::error::{Error, Result};
use crate::gate::Hold;
use crate::index::Broken;
use crate::messages::Message;
use crate::ops::projects::Titles;
use crate::ops::{Changed, Memory, Retiring, edit};
use crate::problem::Problem;
use crate::record::{Channel, Item, Record, Status, UNSHARED_REF};
use crate::store::{Change, CommitId, Leak};
use crate::{text, time};

const MAX_CHANGES: usize = 20;

impl Page {
    /// One memory on one line.
    pub fn item(&mut self, item: &Item) -> &mut Self {
        self.item_in(item, item.scope().name(), "")
    }

    /// With its date, whose word it is, and how often it was said.
    pub fn listed(&mut self, record: &Record, titles: &Titles) -> &mut Self {
        let provenance = &record.provenance;
        let whose = match provenance.channel() {
            _ if provenance.is_users_word() => "your word",
            Some(Channel::Pitfalls) => "a pitfall",
            _ if provenance.is_agents_finding() => "an agent's finding",
            Some(Channel::Import) => "imported",
            _ => "not confirmed",
        };
        let times = match provenance.quotes.len() {
            0 | 1 if !provenance.is_users_word() => String::new(),
            0 | 1 => ", said once".to_owned(),
            times => format!(", said {times} times"),
        };
        let scope = record.scope.project().map_or(record.scope.name(), |it| titles.get(it));
        let remark = format!("; {}, {whose}{times}", time::day(record.updated_at));
        self.item_in(&Item::Memory(record.clone()), scope, &remark)
    }

    fn item_in(&mut self, item: &Item, scope: &str, remark: &str) -> &mut Self {
        let record = item.as_record();
        let status = match record.status {
            Status::Active if record.is_expired(time::now()) => ", expired".to_owned(),
            Status::Active if record.pinned => ", pinned".to_owned(),
            Status::Active => String::new(),
            status => format!(", {status}"),
        };
        self.styled(ID, format!("{:<12}", text::headline(record.id.as_str(), 80)));
        self.put("  ").put(text::headline(&record.text, 160));
        self.styled(FAINT, format!("  ({}, {scope}{status}{remark})", item.type_name())).put("\n")
    }

    pub fn cut_off(&mut self, commit: CommitId) -> &mut Self {
        self.line(format!(
            "What was said until now will not be learned, unless you run `dsh-memory undo {}`.",
            commit.short()
        ))
    }

    pub fn problems(&mut self, problems: &[Problem]) -> &mut Self {
        for problem in problems {
            let since = problem
                .since
                .map(|time| format!(" (since {})", time::local(time)))
                .unwrap_or_default();
            self.styled(STRONG, "problem: ").line(format!("{}{since}", problem.message));
            self.styled(STRONG, "hint: ").line(&problem.hint);
        }
        self
    }

    pub fn changes(&mut self, changes: &[Change]) -> &mut Self {
        let several_scopes = changes.iter().any(|change| change.scope() != changes[0].scope());
        for change in changes.iter().take(MAX_CHANGES) {
            self.put("  ").line(change.line(several_scopes));
        }
        self.and_more(changes.len(), MAX_CHANGES)
    }

    /// Ends a list of which only the start is shown.
    pub fn and_more(&mut self, all: usize, shown: usize) -> &mut Self {
        if all > shown {
            self.line(format!("  ... and {} more", all - shown));
        }
        self
    }
}

impl Console {
    /// On a terminal, first shows what a change would retire. A script is told afterwards.
    pub fn retiring(
        &self,
        memory: &Memory,
        change: impl Fn(Retiring) -> Result<Changed>,
    ) -> Result<Changed> {
        match change(if self.is_interactive() { Retiring::Only(Vec::new()) } else { Retiring::Any })
        {
            Err(Error::WouldRetire(ids)) => {
                let mut question = Page::default();
                question.line("This retires:");
                for id in &ids {
                    question.item(&Item::Memory(edit::open(memory, id)?));
                }
                self.confirm("retiring them", &question)?;
                change(Retiring::Only(ids))
            }
            changed => changed,
        }
    }

    pub fn warn_of_unshared(&self, items: usize) {
        if items > 0 {
            self.warn(format!("set aside after a purge, on this machine only and out of force: {}; see `dsh-memory review`", text::count(items, "change")));
        }
    }

    /// Reports an operation on some memories: as JSON those that it was aimed at, else all that it
    /// changed.
    pub fn changed(&self, changed: &Changed, json: &impl Serialize) -> Result<Exit> {
        self.report(json, |page, _| {
            match changed.commit {
                Some(commit) => {
                    page.line(format!("Commit {}:", commit.short())).changes(&changed.changes)
                }
                None if changed.records.iter().any(|it| it.path().starts_with(UNSHARED_REF)) => {
                    page.line("Done.")
                }
                None if changed.records.iter().any(Item::is_skill) => {
                    page.line("Approved on this machine. `dsh-memory undo` takes that back.")
                }
                None => page.line("Nothing needed to change."),
            };
            let newly_clashing = changed.changes.iter().filter_map(|change| {
                let known =
                    change.old_item().and_then(Item::memory).map_or(0, |old| old.may_replace.len());
                change
                    .new_item()
                    .filter(|new| new.memory().is_some_and(|new| new.may_replace.len() > known))
            });
            for held in changed
                .records
                .iter()
                .filter(|record| record.status().awaits_review())
                .chain(newly_clashing)
            {
                page.line(format!(
                    "{} waits for `dsh-memory review`: {}.",
                    held.id(),
                    Hold::of(held).english()
                ));
            }
        })
    }

    pub fn warn_of_leaks(&self, leaks: &[Leak]) {
        if let Some(first) = leaks.first() {
            self.warn(format!(
                "the history holds {}, such as {first}; see `dsh-memory purge --secrets`",
                text::count(leaks.len(), "secret")
            ));
        }
    }

    pub fn warn_of(&self, broken: &[Broken]) {
        for file in broken {
            self.warn(format!("{} is not read: {}", file.path, file.reason));
        }
    }
}
