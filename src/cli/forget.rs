use super::console::{Console, Exit, Page};
use crate::environment::Environment;
use crate::error::{Error, Result};
use crate::ops::{Changed, Memory, Target, refile, search};

const MAX_MATCHES: usize = 10;

/// Archive memories, so that they are neither recalled nor learned again
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  dsh-memory forget c71e\n  dsh-memory forget staging wiped\n  dsh-memory forget --session 69f32b6f"
)]
pub struct Arguments {
    /// Ids; or words, to be shown the matches here and asked about each
    #[arg(value_name = "ID|WORDS", required_unless_present = "session")]
    ids: Vec<String>,
    /// Everything that came from this session
    #[arg(long, conflicts_with = "ids")]
    session: Option<String>,
    /// Do not ask, if just one memory has all the words
    #[arg(long, short)]
    yes: bool,
}

pub fn run(arguments: Arguments, environment: Environment, console: &Console) -> Result<Exit> {
    let memory = Memory::open(environment)?;
    let changed = match arguments.session {
        Some(session) => refile::forget_session(&memory, &session)?,
        None => match refile::forget(&memory, &arguments.ids) {
            Err(unknown @ Error::UnknownMemory(_)) => {
                let words = arguments.ids.join(" ");
                let could_be_id = |word: &String| {
                    word.contains('/') || word.chars().all(|c| c.is_ascii_hexdigit())
                };
                match by_words(&memory, &words, arguments.yes, console)? {
                    Some(changed) => changed,
                    None if arguments.ids.iter().all(could_be_id) => return Err(unknown),
                    None => return Err(Error::NoMatch(memory.redactor.redact(&words).to_string())),
                }
            }
            changed => changed?,
        },
    };
    match changed.commit.filter(|_| changed.changes.is_empty()) {
        Some(commit) => console.report(&changed.records, |page, _| {
            page.line("No memory in force comes from that session.").cut_off(commit);
        }),
        None => console.changed(&changed, &changed.records),
    }
}

/// `None` if nothing matches.
fn by_words(memory: &Memory, words: &str, yes: bool, console: &Console) -> Result<Option<Changed>> {
    let matches = search::memories(memory, &Target::Project(".".into()), words)?;
    let Some(best) = matches.first() else { return Ok(None) };
    let plain: Vec<_> = matches.iter().filter(|item| search::has_every_word(item, words)).collect();
    if let (true, [only]) = (yes, &plain[..]) {
        return refile::forget(memory, &[only.path().to_owned()]).map(Some);
    }
    let mut page = Page::default();
    for item in matches.iter().take(MAX_MATCHES) {
        page.item(item);
    }
    console.show(page.and_more(matches.len(), MAX_MATCHES));
    if yes {
        return Err(Error::BadRequest(format!(
            "nothing was forgotten, since not just one memory has all those words; give an id, such as {}",
            best.id()
        )));
    }
    let mut chosen = Vec::new();
    for item in matches.iter().take(MAX_MATCHES) {
        let question = format!("Forget \"{}\"?", crate::text::headline(item.text(), 60));
        if console.ask("forgetting by words", &question, false)? {
            chosen.push(item.path().to_owned());
        }
    }
    refile::forget(memory, &chosen).map(Some)
}
