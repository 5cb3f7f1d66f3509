## Counts

memories = { $count ->
        [one] 1 memory
       *[other] { $count } memories
    }
skills = { $count ->
        [one] 1 skill
       *[other] { $count } skills
    }
changes = { $count ->
        [one] 1 change
       *[other] { $count } changes
    }
times-given = { $recalled ->
        [one] 1 time
       *[other] { $recalled } times
    } on this machine, and in { $briefed ->
        [one] 1 brief
       *[other] { $briefed } briefs
    }

## The product's own words

language-tag = en
other-language-tag = zh-Hans
other-language = 中文
global = Global
type-preference = Preference
type-fact = Fact
type-decision = Decision
type-procedure = Procedure
type-constraint = Constraint
type-observation = Observation
type-turn = Conversation
type-skill = Skill
status-active = Active
status-candidate = To approve
status-conflicted = In conflict
status-superseded = Superseded
status-archived = Archived
action-added = Added
action-held = Held
action-restored = Restored
action-approved = Approved
action-moved = Moved
action-updated = Updated
action-superseded = { status-superseded }
action-archived = { status-archived }
action-removed = Removed
approve = Approve
reject = Reject
replace = Replace
coexist = Coexist
author-user = You
author-rules = The rules, from your own words
author-model = A model
author-agent = An agent
author-import = An import
author-pitfalls = Found in commands that kept failing

## Commits

commit-heading = { $kind }: { changes }
commit-heading-in-project = { commit-heading } in { $project }
commit-init = Create the store
commit-mend = Restore the store's own files
commit-upgrade = Upgrade the store
commit-removals = Note what is not to be learned again
commit-identify = Note how a project is recognised
commit-rename = Rename files for Windows and macOS
commit-sync = Sync
commit-remember = Remember
commit-edit = Edit
commit-move = Move
commit-forget = Forget
commit-restore = Restore
commit-review = Review
commit-import = Import
commit-pull = Pull
commit-purge = Purge
commit-merge-projects = Merge projects
commit-hand-edit = Hand edits
commit-recovery = { commit-hand-edit }
commit-withdraw = Withdraw
commit-clear = Clear
commit-undo = Undo
commit-save-skill = Save a skill
commit-remove-skill = Remove a skill
change-of-turns = (turns of { $value })
change-of-skill = (skill { $value })
change-of-personal-data = (not shown: { personal-data })
personal-data = { $value }

## Why something waits, and why a match was left out. In English each goes on after "since".

hold-after-purge = it had not been shared when another machine purged something, and may hold what was purged; it stays on this machine until you approve it
hold-conflict = it conflicts with a memory that is in force
hold-clash = it may replace an older memory; both are in force until you decide
hold-personal = it holds personal data ({ personal-data })
hold-skill = agents follow a skill, and this version has not been approved on this machine
hold-by-agent = an agent wrote it, as a rule, for every project, or with words from a tool
hold-by-model = a model proposed it, and your quoted words do not plainly say it
hold-widespread = you have said it in three projects or more, so it may hold in all
hold-unplaced = its project is not known; give it one with `dsh-memory move` or by editing it, then approve it
hold-unapproved = it has not been approved
miss-unsure = its score is under { $value }: too little of it is in the prompt
miss-outranked = another memory fits the prompt far better
miss-known = the agent has it already, from the brief or an earlier prompt
miss-too-many = recall.max_items is { $value }
miss-too-long = it does not fit the budget of { $value } characters
sentence = { $phrase }.

## Notices in a running session

notice-saved = Saved to { $scope } memory ({ $id }): { $text }
notice-saved-beside-older = { notice-saved } (It may replace an older memory: `dsh-memory review`.)
notice-held = Held for your review, since { $reason } ({ $id }).
notice-replaced = Replaced { $id }: { $text }
notice-forgot = Forgot { $id }: { $text }
notice-archived-by-agent = The agent archived { $id }: { $text }
notice-secret-left-out = Refused to keep a secret ({ $kind }); it was left out.
notice-unclear = Not saved: the prompt does not say what to remember. The agent is asked to save it.
notice-unmatched = Nothing was forgotten: no one memory says that. The agent is asked to look for it.
notice-not-saved-yet = Not saved yet: { $error }.
notice-refused = Memory: { $error }.
notice-review-waits = Waiting for your review: { memories } (`dsh-memory review`).
notice-sync-fails = Memory sync has been failing since { $since } (`dsh-memory status`).
notice-broken = Memory is broken, and gives nothing until it is mended: { $error }
notice-sessions-indexed = Your past sessions can now be searched, through a redacted index that stays on this machine. `dsh-memory config set sessions.index false` turns it off and deletes it.
notice-stale-after-upgrade = The built-in rules now keep only complete statements. `dsh-memory review --stale` lists { memories } to check; they stay in force until you drop them.
notice-withdrew = Removed { memories } that your previous prompt saved.
notice-since-last-session = Memory since your last session: { $learned } learned, { $retired } retired. { $named } `dsh-memory forget ID` drops one.
notice-recalled = Recalled { memories }.
notice-learned = Learned { memories }.
notice-learned-and-held = Held for your review: { memories }.
notice-credential-typed = You typed a credential ({ $kind }) into a session. Rotate it.

## Problems, each with its remedy. What the system or another program reports stays in its own words.

problem-other = { $message }
problem-other-hint = { $hint }
problem-sync-fails = sync fails: { $error }
problem-sync-fails-hint = run `dsh-memory sync` to see what to do
problem-damaged-log = cannot read { $log }: { $reason }
problem-damaged-log-hint = repair the log or move it away; the next sync reads what is left to read
problem-passed-over = a fault in dsh-memory passed over { $part } of { $log }
problem-passed-over-hint = the rest was read; please report this, and run `dsh-memory sync --all` after an upgrade
problem-model-failed = the model failed on { $log }: { $reason }
problem-model-failed-hint = those prompts are sent again by a later sync; check the model.* settings in `dsh-memory config`
problem-backing-off = { $session } waits until { $until }, since the model failed on it { $failures } times: { $reason }
problem-backing-off-hint = check the model.* settings; changing one ends the wait
problem-binary-moved = { $integration } runs { $binary }, which has moved
problem-binary-moved-hint = run `dsh-memory install { $integration }` again
problem-plugin-outdated = the DSH plugin is older than this binary, or incomplete
problem-plugin-outdated-hint = run `dsh-memory install dsh` again
problem-sync-overdue = the scheduled sync is overdue
problem-sync-overdue-hint = unless the machine was asleep, check that its scheduler runs, or run `dsh-memory install schedule` again
problem-capped = the last sync stopped at { $cap }, and left some prompts unsent
problem-capped-hint = a later sync goes on from there; to go faster, raise that setting
problem-broken-settings = the settings are broken, so agents get nothing and no sync runs: { $error }
problem-broken-settings-hint = mend that file; memory is not switched off, so what you say meanwhile is learned afterwards
problem-skill-unpublished = the skill { $name } is not published at { $place }
problem-skill-unpublished-hint = if another skill lies there, rename one of them; else check that folder's permissions
problem-broken-file = { $path } is not read: { $reason }
problem-broken-file-hint = mend that file in the store, or delete it
problem-uncommitted-file = { $path } is left uncommitted: { $reason }
problem-uncommitted-file-hint = { problem-broken-file-hint }
problem-changed-since-shown = this has changed since the page was loaded, so nothing was saved
problem-changed-since-shown-hint = look at it as it is now, then try again
problem-unknown-memory = that memory is not in the store
problem-unknown-memory-hint = if it was cleared or undone, History can bring it back
problem-past-expiry = that expiry date is in the past, or is no date
problem-past-expiry-hint = choose a later one, or archive the memory
problem-secret = { $message }
problem-secret-hint = { $hint }
problem-too-long = { $message }
problem-too-long-hint = { $hint }
problem-empty = { $message }
problem-empty-hint = { $hint }

## What an action has done

done-saved = Saved.
done-known = That was known already. It now counts as your latest word.
done-kept = Kept.
done-archived = Agents no longer get it.
done-restored = Restored.
done-approved = It is now in force.
done-coexists = Both are now in force.
done-rejected = Rejected.
done-nothing = Nothing needed to change.
done-outdated = Nothing was changed, since the memories have changed meanwhile. Look again, then repeat it.
done-waits = It is not in force, and waits in Review, since { $value }.
done-overruled = It is not in force: a later memory on its subject stands.
done-expired = It is not in force, since it has expired.
done-changed = { $action }: { $text }
done-more = … { and-more }
done-undone = Undone.
done-undone-already = That is undone already.
done-not-undone = Not undone: { memories } that changed later.
done-unapproved = Undone. The skill { $value } waits for review again.
done-cleared = Cleared { memories }. Nothing is erased from the history.
done-left = { $path } stays, since it could not be committed: { $reason }
done-learned = { notice-learned }
done-held = { notice-learned-and-held }
done-off = Nothing was read, since memory is off.
done-running = Nothing was done, since a sync is already running.
done-capped = The sync stopped at { $value }. The rest waits for a later one.
done-waits-for-preview = Some turns wait until you apply or discard a preview in Review.
done-failed = The sync failed in part: { $message }
done-discarded = Discarded. What it showed will not be learned.

## The dashboard

clear-question = Clear { memories }?
clear-button = Clear { memories }
plot-summary = { $sum } in { $days } days, at most { $most } a day
and-more = and { $count } more
in-turn = , turn { $turn }
budget-used = { $used } of { $budget } characters
try = Try
memories-title = Memories
review = Review
history = History
health = Health
clear = Clear
a-clear-can-be-restored = A clear can be restored, since everything stays in the history. To erase for good, use `dsh-memory purge`.
what-to-clear = What to clear
everything = Everything
continue = Continue
cancel = Cancel
captured-turns-go-too = Captured turns go too, past sessions leave the search, and none of it is learned again. Skills stay.
note-is-emptied = Your note in summary.md is emptied.
status = Status
type = Type
project = Project
key = Key
tags = Tags
importance = Importance
pinned = Pinned
yes = yes
no = no
expires = Expires
as-it-is-now = As it is now
add-a-memory = Add a memory
edit-a-memory = Edit a memory
what-should-your-agents-know = What should your agents know?
tags-hint = With commas between them
key-hint = A later memory with this key replaces it
pin-hint = Pin it first in every session's brief
save = Save
no-tokens-spent = None. The rules cost nothing; only a model that you choose does.
nothing-in-this-time = Nothing in this time. Sync, or add a memory.
sync-now = Sync now
memories-learned = Memories learned
tokens-spent = Tokens spent
store = Store:
last-sync = Last sync
never = Never
sessions-to-read = Sessions to read
memories-in-force = Memories in force
to-review = To review
memory-is-off = Memory is off.
since = Since
you-typed-a-credential = You typed a credential into a session. Rotate it.
no-problems = No problems. `dsh-memory doctor` makes a full check.
today = Today
start-clearing = Clear…
nothing-has-changed-yet = Nothing has changed yet
history-is-empty = Every change will be a commit that you can read and undo here.
add-a-memory-link = Add a memory.
undone = Undone
restore = Restore
undo = Undo
it-changed-no-memory = It changed no memory.
commit = Commit
skip-to-the-content = Skip to the content
pages = Pages
light = Light
dark = Dark
auto = Auto
theme = Theme:
that-did-not-work = That did not work
back-to-the-memories = Back to the memories
there-is-no-such-page = There is no such page
search-memories = Search memories
all-projects = All projects
all-types = All types
all-agents = All agents
agent = Agent
until = Until
past-sessions = Past sessions
past-session = A past session
turn-number = Turn { $turn }
more-turns-match = More turns match. Add a word, an agent or a date.
kept-in-the-store = This session is kept in the store
any-status = Any status
search = Search
no-skills-here = No skills here
how-to-add-a-skill = `dsh-memory skill add` turns a procedure into one.
run-setup-to-learn = Run `dsh-memory setup` to learn from your agents' sessions, tell an agent to remember something, or add a memory here.
nothing-is-remembered-yet = Nothing is remembered yet
no-memory-matches = No memory matches
try-fewer-words = Try fewer words, another project, or any status.
why-it-is-here = Why it is here
its-history = Its history
it-has-no-history-yet = It is not in the store until you approve it.
it-was-written-by-hand = It was written by hand, and the next change commits it.
never-recalled = Not yet, on this machine
quote = Quote
session = Session
written-by = Written by
first-said = First said
replaced = Replaced
replaced-by = Replaced by
made-from = Made from
recalled = Recalled
file = File
remove = Remove
edit = Edit
unpin = Unpin
pin = Pin
archive = Archive
expired = Expired
more = More
previous = Previous
next = Next
try-a-prompt = Try a prompt
prompt = Prompt
prompt-placeholder = Type what you would ask your agent
try-it = Try it
agents-get-nothing-here = Agents get nothing here
memory-is-off-or-excluded = Memory is off, or this project is excluded. See `enabled` and `exclude` in `dsh-memory config`.
at-session-start = At the start of the session
with-this-prompt = With this prompt
left-out = Left out
nothing-is-added = Nothing is added.
score = Score
nothing-waits-for-you = Nothing waits for you
review-is-empty = Personal data, conflicts and what an agent proposes will wait here.
see-what-is-in-force = See what is in force.
review-hint = Unless its card says otherwise, no agent sees it until you decide.
in-force-until-replaced = In force; it is retired if the other takes its place
changed-since-approved = Changes since you approved it; Reject brings that version back
this-retires = This retires { memories }. Go on if that is what you mean.
only-the-latest = Only the latest { $count } are shown.
the-brief-has-it = The brief has it already.
the-brief-has-what-matches = The brief already has what matches, so the agent is not given it again.
newer-also-in-force = Newer, also in force
proposed = Proposed
details = Details
preview = Preview
it-would-learn-nothing = It would learn nothing.
apply = Apply
discard = Discard

## DSH's Settings page

plugin-language = { language-tag }
plugin-nav = Memory
plugin-use = Use memory
plugin-use-hint = Takes effect on the next turn. What you say while it is off is never learned.
plugin-broken = The settings are broken. This is not the same as off: what you say meanwhile is learned later.
plugin-missing = Memory is broken: dsh-memory is no longer at { $bin }. Run `dsh-memory install dsh` again.
plugin-model = Learn with my model
plugin-model-hint = Sends your redacted prompts to { $model }, to find what you keep having to say. About 50 to 200 tokens a prompt, and at most { $cap } a day. Today: { $spent }.
plugin-counts = Memories: { $memories } · Projects: { $projects } · To review: { $review }
plugin-last-sync = Last sync: { $time }
plugin-never = { never }
plugin-sync = { sync-now }
plugin-syncing = Syncing…
plugin-review = Waiting for review
plugin-in-force = In force: { $text }
plugin-global = all projects
plugin-approve = { approve }
plugin-reject = { reject }
plugin-replace = { replace }
plugin-coexist = { coexist }
plugin-preview = { preview } { $id }
plugin-apply = { apply }
plugin-discard = { discard }
plugin-more-waiting = { $count } more will follow these.
plugin-history = Recent history
plugin-no-history = Nothing yet. Say "remember that …" in a chat.
plugin-undo = { undo }
plugin-undone = { undone }
plugin-more-history = Older changes are in `dsh-memory ui`.
plugin-close = Close
plugin-clear = Clear memory
plugin-clear-hint = Empties one project, or everything.
plugin-what = What to clear
plugin-everything = { everything }
plugin-confirm = Clear “{ $what }”? This is recoverable. It is not erasure: it all stays in the Git history.
plugin-yes = Yes, clear
plugin-cancel = { cancel }
plugin-restore = { restore }
plugin-loading = Loading…
