//! The long-lived child of the DSH plugin: JSON lines on standard input and output, a thread a
//! request.
//!
//! A request is `{id, method, params}`, and its answer `{id, result}` or `{id, error}`. The child
//! ends when its input does, after the requests under way.

use std::collections::HashMap;
use std::io::{self, BufRead, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, SendError, Sender};
use std::sync::{Arc, Mutex};
use std::thread::{self, Scope};
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

use super::bulletin::{Bulletin, Line};
use super::host::Dsh;
use super::{command, describe, locked, page};
use crate::agents::dsh;
use crate::environment::Environment;
use crate::error::{Error, Result};
use crate::messages::{Language, Message};
use crate::ops::notice::{self, Notice};
use crate::ops::session::{self, Event, Reply};
use crate::ops::{Caller, Memory, sync, tools};
use crate::time::{self, Time};

/// A session counts as idle this long after its turn has ended.
const IDLE_AFTER: Duration = Duration::from_secs(2);
/// DSH writes its log in batches.
const LOG_DELAY: Duration = Duration::from_millis(250);
const LAST_SYNC: Duration = Duration::from_secs(1);
const MAX_CHATS: usize = 20;

#[derive(Deserialize)]
#[serde(tag = "method", content = "params", rename_all = "snake_case")]
enum Request {
    Brief {
        caller: Caller,
        compacted: bool,
        deadline: i64,
    },
    Prompt {
        caller: Caller,
        text: String,
        deadline: i64,
    },
    Tool {
        caller: Caller,
        name: String,
        arguments: Value,
    },
    Command {
        caller: Caller,
        input: String,
    },
    /// A turn has ended.
    Idle {},
    /// The lines for one chat that came after number `after`.
    Notices {
        session: Option<String>,
        after: Option<u64>,
        #[serde(default)]
        language: Language,
    },
    Page {
        #[serde(flatten)]
        request: page::Request,
        #[serde(default)]
        language: Language,
    },
}

struct Server {
    environment: Environment,
    dsh: Dsh,
    bulletin: Mutex<Bulletin>,
    /// Those that have lately had a prompt, to be told what a sync has learned for them.
    chats: Mutex<Vec<Caller>>,
    /// By session, what came too late for its turn and goes with the next.
    untold: Mutex<HashMap<Option<String>, Vec<Notice>>>,
    /// Whether turns may have ended that the background sync has not read yet.
    is_behind: AtomicBool,
}

pub fn serve(environment: Environment) {
    let server = Arc::new(Server {
        dsh: Dsh::default(),
        environment,
        bulletin: Mutex::default(),
        chats: Mutex::default(),
        untold: Mutex::default(),
        is_behind: AtomicBool::new(true),
    });
    let (idle, turns_ended) = mpsc::channel();
    let background = server.clone();
    thread::spawn(move || background.keep_in_sync(&turns_ended));
    thread::scope(|scope| {
        for line in io::stdin().lock().split(b'\n').map_while(io::Result::ok) {
            let (server, idle) = (&*server, idle.clone());
            scope.spawn(move || server.answer(&line, &idle, scope));
        }
        server.dsh.hang_up();
    });
    // A headless run ends with its turn. A longer sync is cut short, which loses nothing.
    drop(idle);
    server.wait_for_sync(time::now() + LAST_SYNC);
    if let Ok(memory) = Memory::open(server.environment.clone()) {
        memory.store.local().unmark_own_sync();
    }
}

impl Server {
    fn answer<'a>(&'a self, line: &[u8], idle: &Sender<()>, scope: &'a Scope<'a, '_>) {
        let message: Value = serde_json::from_slice(line).unwrap_or_default();
        if message.get("reply").is_some() {
            return self.dsh.take_reply(message);
        }
        let request =
            Request::deserialize(&message).map_err(|error| Error::BadRequest(error.to_string()));
        let answer = match request.and_then(|request| self.handle(request, idle, scope)) {
            Ok(result) => json!({ "id": message["id"], "result": result }),
            Err(error) => json!({ "id": message["id"], "error": describe(&error) }),
        };
        writeln!(io::stdout().lock(), "{answer}").ok();
    }

    fn handle<'a>(
        &'a self,
        request: Request,
        idle: &Sender<()>,
        scope: &'a Scope<'a, '_>,
    ) -> Result<Value> {
        let open = || Memory::open(self.environment.clone());
        if let Request::Brief { caller, .. } | Request::Prompt { caller, .. } = &request
            && let Some(session_id) = caller.session.as_ref().filter(|_| caller.is_scripted)
        {
            dsh::record_scripted_session(&self.environment.dsh_home, session_id)?;
        }
        Ok(match request {
            Request::Brief { caller, compacted, deadline } => {
                let (event, mut brief) =
                    (if compacted { Event::Start } else { Event::Continue }, String::new());
                // The next prompt tells of it.
                let Ok(memory) = open() else { return Ok(brief.into()) };
                session::respond(&memory, &caller, event, &mut |reply| match reply {
                    Reply::AwaitSync => self.wait_for_sync(
                        time::now() + (time::from_millis(deadline) - time::now()) / 2,
                    ),
                    Reply::Context(block) => brief = block,
                    Reply::Notices(notices) => self.tell(&caller, notices),
                    // The end of each turn starts one.
                    Reply::StartSync | Reply::Recalled(..) | Reply::Withdraw => {}
                })?;
                brief.into()
            }
            Request::Prompt { caller, text, deadline } => {
                self.note_chat(&caller);
                match open() {
                    Ok(memory) => {
                        let memory = memory.in_chat(&caller);
                        self.prompt(memory, caller, text, time::from_millis(deadline), scope)?
                    }
                    Err(error) => self.broken(&caller, &error),
                }
            }
            Request::Tool { caller, name, arguments } => {
                let reply = tools::call(&open()?.in_chat(&caller), &caller, &name, arguments);
                let refusal = reply
                    .as_ref()
                    .err()
                    .filter(|error| error.is_refusal())
                    .map(|error| Notice::Refused { error: error.to_string() });
                self.tell(
                    &caller,
                    reply.iter().flat_map(|reply| reply.notices.clone()).chain(refusal),
                );
                reply?.text.into()
            }
            Request::Command { caller, input } => {
                let answer = command::run(&self.environment, &self.dsh, &caller, &input)
                    .unwrap_or_else(|error| format!("Memory: {}", describe(&error)));
                locked(&self.bulletin)
                    .post(caller.session.as_deref(), Line::Answer(answer.clone()));
                answer.into()
            }
            Request::Idle {} => idle.send(()).is_ok().into(),
            Request::Notices { session, after, language } => {
                locked(&self.bulletin).read(session.as_deref(), after, language)
            }
            Request::Page { request, language } => {
                page::handle(&self.environment, &self.dsh, request, language)?
            }
        })
    }

    /// Recalls, and then saves. A save that has to wait for the store goes on after the turn has
    /// started.
    fn prompt<'a>(
        &'a self,
        memory: Memory,
        caller: Caller,
        text: String,
        deadline: Time,
        scope: &'a Scope<'a, '_>,
    ) -> Result<Value> {
        let mut notices = locked(&self.untold).remove(&caller.session).unwrap_or_default();
        let (sender, replies) = mpsc::channel();
        scope.spawn(move || {
            let event = Event::Prompt { text, deadline: Some(deadline) };
            let outcome = session::respond(&memory, &caller, event, &mut |reply| {
                if let Reply::Notices(notices) = &reply {
                    self.tell(&caller, notices.clone());
                }
                if let Err(SendError(Ok(Reply::Notices(late)))) = sender.send(Ok(reply)) {
                    locked(&self.untold).entry(caller.session.clone()).or_default().extend(late);
                }
            });
            if let Err(error) = outcome {
                sender.send(Err(error)).ok();
            }
        });

        // The recall is waited for, and a save only until shortly before the deadline.
        let (mut recall, mut withdraws) = (None, false);
        let patience = || {
            (deadline - time::now())
                .to_std()
                .unwrap_or_default()
                .saturating_sub(Duration::from_millis(20))
        };
        while let Ok(reply) =
            replies.recv_timeout(if recall.is_some() { patience() } else { Duration::MAX })
        {
            match reply? {
                Reply::Recalled(block, number) => recall = Some((block, number)),
                Reply::Notices(more) => notices.extend(more),
                Reply::Withdraw => withdraws = true,
                _ => {}
            }
        }
        let (block, count) = recall.unwrap_or_default();
        let mut blocks = vec![block, notice::block(&notices), notice::advice(&notices)];
        blocks.retain(|block| !block.is_empty());
        notices.extend((count > 0).then_some(Notice::Recalled { count }));
        let summary: Vec<_> = notices.iter().map(Message::english).collect();
        Ok(
            json!({ "text": blocks.join("\n"), "summary": summary.join(" "), "withdraws": withdraws }),
        )
    }

    /// For a prompt while the settings or the store cannot be read. The message takes the place of
    /// the one before it.
    fn broken(&self, caller: &Caller, error: &Error) -> Value {
        let notice = Notice::Broken { error: describe(error) };
        self.tell(caller, [notice.clone()]);
        json!({ "summary": notice.english(), "text": notice::block(&[notice]), "withdraws": true })
    }

    /// Catches up now, and again whenever no turn has ended for a while, or DSH has.
    fn keep_in_sync(&self, turns_ended: &Receiver<()>) {
        let open = || Memory::open(self.environment.clone());
        loop {
            self.is_behind.store(true, Ordering::SeqCst);
            let options =
                sync::Options { is_background: true, ..sync::Options::at_once(&self.dsh) };
            // A failure is noted for `status` by the sync itself.
            let report =
                open().and_then(|memory| sync::sync(&memory, &options)).unwrap_or_default();
            self.is_behind.store(false, Ordering::SeqCst);
            open().and_then(|memory| self.tell_of_sync(&memory, &report)).ok();
            open().and_then(|memory| memory.warm()).ok();

            if turns_ended.recv().is_err() {
                return;
            }
            self.is_behind.store(true, Ordering::SeqCst);
            while turns_ended.recv_timeout(IDLE_AFTER).is_ok() {}
            thread::sleep(LOG_DELAY);
        }
    }

    fn wait_for_sync(&self, until: Time) {
        while self.is_behind.load(Ordering::SeqCst) && time::now() < until {
            thread::sleep(Duration::from_millis(2));
        }
    }

    fn note_chat(&self, caller: &Caller) {
        let mut chats = locked(&self.chats);
        chats.retain(|chat| chat.session != caller.session);
        chats.insert(0, caller.clone());
        chats.truncate(MAX_CHATS);
    }

    /// Each chat hears of its own project.
    fn tell_of_sync(&self, memory: &Memory, report: &sync::Report) -> Result<()> {
        if let Some(exposure) = report.exposed.last() {
            let notice = Notice::CredentialTyped { kind: exposure.kind.clone() };
            locked(&self.bulletin).post(None, Line::Notice(notice));
        }
        let chats = locked(&self.chats).clone();
        for chat in chats.iter().filter(|_| !report.changes.is_empty()) {
            self.tell(chat, notice::of_sync(memory, &chat.target(), &report.changes)?);
        }
        Ok(())
    }

    fn tell(&self, chat: &Caller, notices: impl IntoIterator<Item = Notice>) {
        for notice in notices {
            locked(&self.bulletin).post(chat.session.as_deref(), Line::Notice(notice));
        }
    }
}
