use super::console::{Console, Exit, FAINT, ID, Page, text_or_stdin};
use super::scope;
use super::search::MAX_QUERY_BYTES;
use crate::environment::Environment;
use crate::error::Result;
use crate::index::Judged;
use crate::messages::Message;
use crate::ops::recall::{self, Request};
use crate::ops::{Memory, brief};
use crate::text::headline;

/// Print the block that an agent would be given for a prompt
#[derive(clap::Args)]
#[command(after_help = "Example:\n  dsh-memory recall \"where do we keep carts?\" --explain")]
pub struct Arguments {
    /// The prompt; - reads standard input
    #[arg(allow_hyphen_values = true)]
    prompt: String,
    /// Show the scores, and why each near miss was left out
    #[arg(long)]
    explain: bool,
    /// The size of the whole block [default: recall.max_chars]
    #[arg(long, value_name = "CHARS")]
    budget: Option<usize>,
    #[command(flatten)]
    scope: scope::Reading,
}

pub fn run(arguments: Arguments, environment: Environment, console: &Console) -> Result<Exit> {
    let memory = Memory::open(environment)?;
    let target = arguments.scope.target(&memory)?;
    let prompt = text_or_stdin(arguments.prompt, MAX_QUERY_BYTES)?;
    let request = Request { prompt: &prompt, budget: arguments.budget, ..Request::default() };
    let mut recalled = recall::recall(&memory, &target, &request)?;
    let briefed = match recalled.records.is_empty() {
        true => Vec::new(),
        false => brief::brief(&memory, &target, None, None)?.records,
    };
    recall::explain(&mut recalled, &prompt, &briefed);
    let is_off = recalled.near_misses.is_none();
    recalled.near_misses.take_if(|_| !arguments.explain);
    console.report(&recalled, |page, recalled| {
        page.put(&recalled.block).put(if recalled.block.is_empty() { "" } else { "\n" });
        for it in recalled.records.iter().filter(|it| it.in_brief) {
            let id = it.judged.hit.item.id();
            console
                .note(format!("The brief has {id} already, so a session is not given it again."));
        }
        if is_off {
            console.note("Nothing is recalled here: memory is off, or this directory is excluded.");
        } else if arguments.explain {
            page.line(format!(
                "{} of {} characters used.",
                recalled.block.chars().count(),
                recalled.budget
            ));
            for it in &recalled.records {
                explain(page, &it.judged, "recalled");
            }
            for it in recalled.near_misses.iter().flatten() {
                explain(page, &it.judged, &format!("left out: {}", it.reason.english()));
            }
        } else if recalled.block.is_empty() && console.is_interactive() {
            console.note("Nothing is recalled for this prompt. `--explain` shows any near miss.");
        }
    })
}

fn explain(page: &mut Page, Judged { hit, matched, .. }: &Judged, verdict: &str) {
    page.put("\n").styled(ID, hit.item.id()).line(format!(
        "  {:.2}  {}",
        hit.score,
        headline(&hit.section, 100)
    ));
    page.styled(
        FAINT,
        format!(
            "  shares {}; {verdict}",
            if matched.is_empty() { "no term".to_owned() } else { matched.join(", ") }
        ),
    )
    .put("\n");
}
