//! Whether a later statement takes back an earlier one.
//!
//! A wrong "plain" retires a rule that still holds, so each test of it asks for everything to be
//! named. A wrong "perhaps" only puts a question to the user.

use super::Side;
use super::claim::{Claim, Role, Word};

/// They say which way a thing goes: "merge from main" is not "merge to main".
const DIRECTIONS: [&str; 7] = ["from", "to", "into", "onto", "over", "than", "with"];

/// After these a number names a thing, and another number names another.
#[rustfmt::skip]
const NUMBERED_THINGS: [&str; 22] = [
    "number", "no", "id", "issu", "pr", "ticket", "step", "phase", "stage", "rule", "item", "fact",
    "note", "memori", "tenant", "server", "worker", "shard", "room", "line", "error", "第",
];

const LIMITS: [&str; 7] = ["than", "exceed", "over", "abov", "below", "超", "于"];

/// What stands between a subject and its one value: "carts are in Redis".
const BEFORE_VALUE: [&str; 12] =
    ["is", "are", "in", "on", "at", "with", "as", "call", "use", "用", "是", "在"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Clash {
    /// The later one rejects the earlier in so many words.
    Plain,
    /// It may be meant to.
    Perhaps,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Naming {
    Little,
    Half,
    Whole,
}

impl Claim {
    pub fn clash_with(&self, earlier: &Self) -> Option<Clash> {
        if self.is_addition || !self.meaning().any(|word| earlier.mentions(word)) && !self.is_change
        {
            None
        } else if self.reverses(earlier) || self.renumbers(earlier) || self.rejects(earlier) {
            Some(Clash::Plain)
        } else {
            (self.opposes(earlier) || self.revises(earlier) || self.swaps_a_word_of(earlier))
                .then_some(Clash::Perhaps)
        }
    }

    /// How much of it is named by the words after "forget". `None` if any of them is not its own.
    pub fn named_by(&self, topic: &Self) -> Option<Naming> {
        let is_opposite =
            topic.meaning().any(|word| word.side == Side::Denied && self.has(word, Side::Affirmed));
        if is_opposite || !topic.meaning().all(|word| self.mentions(word)) {
            None
        } else if topic.shares(self, 1, 1) {
            Some(Naming::Whole)
        } else {
            Some(if topic.shares(self, 1, 2) { Naming::Half } else { Naming::Little })
        }
    }

    /// The words that make it the sentence that it is.
    fn skeleton(&self) -> Vec<&Word> {
        let counts = |word: &&Word| {
            word.role != Role::Grammar && !["use", "用", "要"].contains(&word.stem.as_str())
                || is_direction(word)
        };
        self.words.iter().filter(counts).collect()
    }

    fn denies(&self) -> bool {
        self.words.iter().any(|word| word.side == Side::Denied)
    }

    /// The same sentence, with its polarity changed.
    fn reverses(&self, earlier: &Self) -> bool {
        let (new, old) = (self.skeleton(), earlier.skeleton());
        self.denies() != earlier.denies()
            && new.iter().map(|word| &word.stem).eq(old.iter().map(|word| &word.stem))
    }

    /// The same sentence, with its one number changed. A correction may put the words in another
    /// order.
    fn renumbers(&self, earlier: &Self) -> bool {
        let (Some(new), Some(old)) = (self.only_number(), earlier.only_number()) else {
            return false;
        };
        let rest = |claim: &Self| {
            let words = claim.skeleton().into_iter().filter(|word| word.role != Role::Number);
            let mut stems: Vec<String> = words
                .filter(|word| !self.is_change || word.has_meaning())
                .map(|word| word.stem.clone())
                .collect();
            if self.is_change {
                stems.sort();
            }
            stems
        };
        // "Never use port 80" and "never use port 443" both hold, but a thing has one limit.
        let is_limit = self.words.iter().any(|word| LIMITS.contains(&word.stem.as_str()));
        let has_one_value = new.side == old.side && (new.side == Side::Affirmed || is_limit);
        new.stem != old.stem && has_one_value && rest(self) == rest(earlier)
    }

    fn only_number(&self) -> Option<&Word> {
        let mut numbers =
            self.words.iter().enumerate().filter(|(_, word)| word.role == Role::Number);
        let (at, number) = numbers.next()?;
        let is_label = self.words.len() < 3;
        let is_name =
            is_label || at > 0 && NUMBERED_THINGS.contains(&self.words[at - 1].stem.as_str());
        (numbers.next().is_none() && !is_name).then_some(number)
    }

    /// "No Redis after all, carts stay in Postgres": it denies the earlier choice, names the same
    /// subject, and adds nothing but the new choice.
    fn rejects(&self, earlier: &Self) -> bool {
        let is_rejected = |word: &Word| {
            word.side == Side::Affirmed
                && self.has(word, Side::Denied)
                && !self.has(word, Side::Affirmed)
        };
        let old: Vec<&Word> = earlier.meaning().collect();
        let Some(choice) = old.iter().position(|word| is_rejected(word)) else { return false };
        // Words that follow the choice in its own clause only narrow it, if the subject came first.
        let must_be_named = |(at, word): &(usize, &&Word)| {
            let is_narrowing = choice > 0 && *at > choice && word.clause == old[choice].clause;
            let is_alternative = word.side == Side::Denied
                && old.iter().any(|it| it.clause == word.clause && self.mentions(it));
            !is_narrowing && !is_alternative
        };
        let names_subject =
            old.iter().enumerate().filter(must_be_named).all(|(_, word)| self.mentions(word));

        let is_new = |word: &Word| word.role != Role::Grammar && !earlier.mentions(word);
        let narrows = self.words.iter().filter(|word| is_new(word)).any(|word| match word.side {
            _ if word.has_meaning() && self.qualifiers.contains(&word.clause) => true,
            Side::Affirmed => false,
            Side::Topic => word.has_meaning(),
            Side::Denied => {
                word.has_meaning() || !["use", "用", "是"].contains(&word.stem.as_str())
            }
        });
        names_subject
            && !narrows
            && self.new_phrases(earlier) <= 1
            && self.goes_the_same_way_as(earlier)
    }

    /// How many runs of affirmed words the earlier statement lacks. What comes "with" the first is
    /// part of it.
    fn new_phrases(&self, earlier: &Self) -> usize {
        let is_new = |word: &Word| word.has_meaning() && !earlier.mentions(word);
        let (mut phrases, mut detailed_clause) = (0, None);
        for (at, word) in self.words.iter().enumerate() {
            let goes_on =
                at > 0 && is_new(&self.words[at - 1]) && self.words[at - 1].clause == word.clause;
            if word.stem == "with" && goes_on {
                detailed_clause = Some(word.clause);
            }
            phrases +=
                usize::from(is_new(word) && !goes_on && detailed_clause != Some(word.clause));
        }
        phrases
    }

    /// If what it denies has a direction, the earlier statement has those words in that order.
    fn goes_the_same_way_as(&self, earlier: &Self) -> bool {
        let denied = self.skeleton().into_iter().filter(|word| word.side == Side::Denied);
        let denied: Vec<&Word> = denied.filter(|word| word.role != Role::Link).collect();
        let has_direction = denied
            .iter()
            .any(|word| is_direction(word) || ["befor", "after"].contains(&word.stem.as_str()));
        let mut old = earlier.words.iter();
        !has_direction || denied.iter().all(|word| old.any(|own| own.stem == word.stem))
    }

    /// One is for a thing that the other is against, and they do not each have a subject of their
    /// own.
    fn opposes(&self, earlier: &Self) -> bool {
        let is_disputed = |word: &&Word| match word.side {
            Side::Denied => earlier.has(word, Side::Affirmed) && !self.has(word, Side::Affirmed),
            Side::Affirmed => earlier.has(word, Side::Denied) && !earlier.has(word, Side::Affirmed),
            Side::Topic => false,
        };
        let disputed: Vec<&Word> = self.meaning().filter(is_disputed).collect();
        let Some(first) = disputed.first() else { return false };
        let mut own_in_clause =
            self.meaning().filter(|word| word.clause == first.clause && !earlier.mentions(word));
        let names_more =
            own_in_clause.any(|word| word.side != Side::Affirmed || first.side == Side::Affirmed);
        let has_own_subject = names_more || self.new_phrases(earlier) > 1;
        let earlier_has_own = earlier.meaning().any(|word| !self.mentions(word));
        let is_word = disputed.len() > 1 || first.stem.is_ascii();
        is_word && (!has_own_subject || !earlier_has_own || self.shares(earlier, 2, 3))
    }

    /// It is worded as a change, and has half of the earlier one's words. Or both are no more than
    /// "use X".
    fn revises(&self, earlier: &Self) -> bool {
        let bare_verb = |claim: &Self| {
            let verb = claim
                .words
                .iter()
                .find(|word| word.role == Role::Link && word.side == Side::Affirmed);
            verb.filter(|_| claim.is_terse()).map(|it| it.stem.clone())
        };
        let repeats = earlier.meaning().all(|word| self.has(word, word.side));
        let keeps_a_word = earlier
            .meaning()
            .any(|word| self.has(word, Side::Affirmed) || self.has(word, Side::Topic));
        self.is_change
            && !repeats
            && (keeps_a_word && self.shares(earlier, 1, 2)
                || bare_verb(self).is_some_and(|verb| Some(verb) == bare_verb(earlier)))
    }

    /// Whether it has so many parts of the earlier one's words.
    fn shares(&self, earlier: &Self, parts: usize, of: usize) -> bool {
        let shared = earlier.meaning().filter(|word| self.mentions(word)).count();
        shared > 0 && shared * of >= earlier.meaning().count() * parts
    }

    /// The same sentence with another value: "indent with tabs", "indent with spaces".
    fn swaps_a_word_of(&self, earlier: &Self) -> bool {
        let (new, old) = (&self.words, &earlier.words);
        let is_same =
            |(one, other): &(&Word, &Word)| one.stem == other.stem && one.side == other.side;
        let start = new.iter().zip(old).take_while(is_same).count();
        let end =
            new[start..].iter().rev().zip(old[start..].iter().rev()).take_while(is_same).count();
        let is_value = |words: &[Word]| match &words[start..words.len() - end] {
            [word] => word.has_meaning() && word.side == Side::Affirmed,
            [first, rest @ ..] => {
                first.role == Role::Number && rest.len() == 1
                    || !first.stem.is_ascii() && rest.len() < 3
            }
            [] => false,
        };
        let follows_link = start > 0 && BEFORE_VALUE.contains(&new[start - 1].stem.as_str());
        follows_link && is_value(new) && is_value(old)
    }
}

fn is_direction(word: &Word) -> bool {
    DIRECTIONS.contains(&word.stem.as_str())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_clash(expected: Option<Clash>, pairs: &[(&str, &str)]) {
        let clash =
            |(earlier, later): &&(&str, &str)| Claim::read(later).clash_with(&Claim::read(earlier));
        let wrong: Vec<_> = pairs
            .iter()
            .filter(|pair| clash(pair) != expected)
            .map(|pair| (pair, clash(&pair)))
            .collect();
        assert!(wrong.is_empty(), "{wrong:#?}");
    }

    #[test]
    fn a_changed_polarity_or_number_and_a_rejection_that_names_everything_are_plain() {
        assert_clash(
            Some(Clash::Plain),
            &[
                ("Always squash.", "Never squash."),
                ("Never use Redis for carts.", "Correction: use Redis for carts after all."),
                ("Always skip the slow tests", "From now on never skip the slow tests"),
                ("Use Node 20 for builds", "Use Node 22 for builds"),
                (
                    "Page size defaults to 50",
                    "Correction: the default page size is 25, because 50 was slow",
                ),
                ("Sessions are stored in Redis", "We no longer use Redis for sessions"),
                ("Keep carts in Redis", "Correction: no Redis after all, carts stay in Postgres"),
                ("From now on use pnpm, not npm", "From now on use npm, not pnpm"),
                ("日志保留三十天", "日志保留九十天"),
                (
                    "Never write functions longer than 50 lines",
                    "Never write functions longer than 80 lines",
                ),
                ("单个函数不超过 50 行", "单个函数不超过 80 行"),
                ("提交前要跑全量测试", "提交前不要跑全量测试"),
                ("金额用浮点数", "金额不要用浮点数"),
            ],
        );
    }

    #[test]
    fn a_clash_that_leaves_something_unnamed_is_only_perhaps_one() {
        assert_clash(
            Some(Clash::Perhaps),
            &[
                ("From now on use npm.", "From now on use pnpm instead."),
                ("We use Poetry for Python dependencies", "We've switched from Poetry to uv"),
                ("Indent with tabs", "Indent with spaces"),
                ("Use Jest for unit tests", "Use Vitest for unit tests"),
                ("Always use pnpm", "In CI, don't use pnpm"),
                ("Use Jest for tests", "Use Vitest for e2e tests, not Jest"),
                ("Always merge from main", "Never merge to main"),
                ("Carts are in Redis, and sessions expire daily", "Carts are not in Redis"),
            ],
        );
    }

    #[test]
    fn rules_that_can_both_hold_do_not_clash() {
        assert_clash(
            None,
            &[
                ("From now on ask me before you push.", "From now on ask me before you deploy."),
                ("Use Redis for sessions", "We no longer use Redis for carts"),
                ("Back up before migrations", "Back up before deploys as well"),
                ("Always reply in English.", "From now on reply in bullet points."),
                ("Use pnpm for the web app", "Use pnpm for the docs site"),
                ("Never use port 80", "Never use port 443"),
                ("Server 1 is in Frankfurt", "Server 2 is in Frankfurt"),
            ],
        );
    }
}
