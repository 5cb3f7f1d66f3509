//! Makes one memory of two machines' versions, and sets what arrives against what is here.

use super::rivals::Authority;
use super::status::Transition;
use super::{Gate, Slot, Tombstones};
use crate::record::{MemoryId, Record, Status};
use crate::redact::BLANK;

/// A purge's blank is nobody's new wording.
pub fn is_reworded(old: &str, new: &str) -> bool {
    let Some((first, rest)) = new.split_once(BLANK) else { return new != old };
    let (middle, last) = rest.rsplit_once(BLANK).unwrap_or(("", rest));
    let inner = old.strip_prefix(first).and_then(|old| old.strip_suffix(last));
    let after = |old, part| Some(str::split_once(old, part)?.1);
    inner.and_then(|inner| middle.split(BLANK).try_fold(inner, after)).is_none()
}

/// Joins two versions of a memory, or two memories that say the same. If each has a text of its
/// own, the later is in force and the other comes back too, to wait for review.
pub fn join(
    base: Option<&Record>,
    one: Record,
    other: Record,
    removed: &[&Tombstones],
) -> (Record, Option<Record>) {
    let has_own_text = |it: &Record| base.is_none_or(|base| is_reworded(&base.text, &it.text));
    let rank = |it: &Record, rival: &Record| {
        let has_moved_on = base.is_none_or(|base| base.status != it.status);
        let was_said_before =
            |removed: &&Tombstones| removed.name(&it.scope, &rival.text, rival.updated_at);
        let is_forgotten_since =
            has_moved_on && it.status == Status::Archived && removed.iter().any(was_said_before);
        // The rest only makes every machine choose alike.
        let tie =
            (it.status.is_retired(), it.provenance.approved_at, it.text.clone(), it.id.clone());
        (has_own_text(it), is_forgotten_since, it.updated_at, has_moved_on, tie)
    };
    let (mut winner, mut loser) =
        if rank(&one, &other) >= rank(&other, &one) { (one, other) } else { (other, one) };
    let is_same = winner.statement_is(&loser);
    if is_same && loser.provenance.is_users_word() && !winner.provenance.is_users_word() {
        winner.provenance.credit_to_user();
    }
    if is_same || !has_own_text(&loser) {
        let blank = Record { provenance: winner.provenance.clone(), ..Record::default() };
        if base.is_none() {
            winner.provenance.add_quotes(loser.provenance.quotes.clone());
            (loser.provenance, loser.scope) = (winner.provenance.clone(), winner.scope.clone());
        }
        return (overlay(base.unwrap_or(&blank), winner, loser), None);
    }
    if let Some(base) = base {
        // A move on either side takes both texts along.
        let scope = if winner.scope == base.scope { &loser.scope } else { &winner.scope }.clone();
        (winner.scope, loser.scope) = (scope.clone(), scope);
    }
    let mut copy =
        Record { id: MemoryId::random(), path: String::new(), conflicts_with: Vec::new(), ..loser };
    if !winner.status.is_retired() && !copy.status.is_retired() {
        Transition::Conflict(vec![winner.id.clone()]).apply(&mut copy);
    }
    (winner, Some(copy))
}

/// A version, with each label that only another has changed. Its status and approval stay its own.
pub fn overlay(base: &Record, mut own: Record, other: Record) -> Record {
    if other.updated_at != base.updated_at {
        own.updated_at = own.updated_at.max(other.updated_at);
    }
    let is_same = own.statement_is(&other);
    let is_own_text = is_same || own.text != base.text;
    let is_others_text = is_same || own.text == base.text;
    macro_rules! take_if_unchanged {
        ($($($field:ident).+),+) => {$(
            if own.$($field).+ == base.$($field).+ {
                own.$($field).+ = other.$($field).+;
            }
        )+};
    }
    take_if_unchanged!(text, kind, scope, key, tags, cues, importance, pinned, expires_at);
    take_if_unchanged!(review_after, supersedes, coexists_with, may_replace, extra);
    take_if_unchanged!(provenance.quote, provenance.created_by, provenance.source);
    // A quote that either side has dropped stays away. One of another text is not this one's.
    let (before, theirs) = (&base.provenance.quotes, other.provenance.quotes);
    own.provenance
        .quotes
        .retain(|quote| theirs.contains(quote) || !before.contains(quote) && is_own_text);
    own.provenance
        .add_quotes(theirs.into_iter().filter(|it| !before.contains(it) && is_others_text));
    own
}

impl Gate<'_> {
    /// Of two rivals the later stays in force, and the other waits for review. Records that arrive
    /// together have been through another machine's gate together.
    pub fn meet(&mut self, arriving: Vec<Record>) {
        let here = self.entries.len();
        for record in arriving {
            let slot = self.insert(record);
            let rivals =
                if here == 0 { Vec::new() } else { self.rivals_of(slot, Authority::Overrules) };
            for rival in rivals.into_iter().filter(|rival| rival.0 < here) {
                let order = |slot| (self.record(slot).updated_at, self.record(slot).id.clone());
                let (later, earlier) =
                    if order(rival) > order(slot) { (rival, slot) } else { (slot, rival) };
                if [later, earlier].iter().all(|&it| self.record(it).status == Status::Active) {
                    let id = self.record(later).id.clone();
                    self.transition(earlier, Transition::Conflict(vec![id]));
                }
            }
        }
    }

    /// Takes back a record that a purge had set aside, and that the user has now approved. `base`
    /// is the version of which it was to be the next.
    pub fn take_back(&mut self, mut record: Record, base: Option<&Record>) -> Slot {
        if record.status == Status::Candidate {
            Transition::Approve(self.now).apply(&mut record);
        }
        let live_twin =
            self.twin_of(&record).filter(|&twin| !self.record(twin).status.is_retired());
        let slot = match (self.by_id.get(&record.id).copied(), live_twin) {
            (Some(slot), _) => {
                let (joined, other) = join(base, self.record(slot).clone(), record, &[]);
                self.change(slot, |known| *known = Record { path: known.path.clone(), ..joined });
                if let Some(other) = other {
                    self.insert(other);
                }
                slot
            }
            (None, Some(twin)) => twin,
            (None, None) => self.insert(Record { path: String::new(), ..record }),
        };
        self.meet_rivals(slot, Authority::of(self.record(slot)));
        slot
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_blanks_leave_a_text_as_it_was_worded() {
        for (new, is_reworded) in [
            ("Ann and Bo pay", false),
            ("[PURGED] and [PURGED] pay", false),
            ("Ann and [PURGED] owe", true),
            ("[PURGED] or [PURGED] pay", true),
            ("Ann pays", true),
        ] {
            assert_eq!(super::is_reworded("Ann and Bo pay", new), is_reworded, "{new}");
        }
    }
}
