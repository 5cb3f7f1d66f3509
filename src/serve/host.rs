//! What the plugin's child asks of DSH: `{call, method, params}`, answered by `{reply, result}` or
//! `{reply, error}`.

use std::collections::HashMap;
use std::io::{self, Write};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::mpsc::{self, Sender};
use std::time::Duration;

use serde_json::{Value, json};

use super::locked;
use crate::models::{Answer, Failure, Host, Model, Question};

#[derive(Default)]
pub struct Dsh {
    next_call: AtomicU64,
    has_ended: AtomicBool,
    waiting: Mutex<HashMap<u64, Sender<Value>>>,
}

impl Dsh {
    pub fn take_reply(&self, reply: Value) {
        let waiter = reply["reply"].as_u64().and_then(|call| locked(&self.waiting).remove(&call));
        if let Some(waiter) = waiter {
            waiter.send(reply).ok();
        }
    }

    /// DSH has gone, so no reply will come.
    pub fn hang_up(&self) {
        self.has_ended.store(true, Ordering::SeqCst);
        locked(&self.waiting).clear();
    }

    fn call(&self, method: &str, params: &Value, timeout: Duration) -> Result<Value, String> {
        let (call, (waiter, replied)) =
            (self.next_call.fetch_add(1, Ordering::Relaxed), mpsc::channel());
        locked(&self.waiting).insert(call, waiter);
        let sent = writeln!(
            io::stdout().lock(),
            "{}",
            json!({ "call": call, "method": method, "params": params })
        );
        let reply = sent.ok().and_then(|()| replied.recv_timeout(timeout).ok());
        locked(&self.waiting).remove(&call);
        let mut reply = reply.ok_or("DSH did not answer in time (model.timeout)")?;
        reply["error"].as_str().map(str::to_owned).map_or_else(|| Ok(reply["result"].take()), Err)
    }
}

impl Host for Dsh {
    fn variable(&self, name: &str) -> Option<String> {
        self.call("variable", &json!({ "name": name }), Duration::from_secs(10))
            .ok()?
            .as_str()
            .map(str::to_owned)
    }

    fn own_model(&self) -> Option<Box<dyn Model + '_>> {
        Some(Box::new(self))
    }

    fn has_ended(&self) -> bool {
        self.has_ended.load(Ordering::SeqCst)
    }
}

impl Model for &Dsh {
    fn ask(&self, Question { text, max_tokens, timeout }: &Question) -> Result<Answer, Failure> {
        let answer = self.call(
            "model",
            &json!({ "text": text, "maxTokens": max_tokens, "timeoutMs": timeout.as_millis() as u64 }),
            *timeout,
        )?;
        let tokens = answer["tokens"].as_u64().filter(|&tokens| tokens > 0);
        match answer["failure"].as_str() {
            Some(reason) => Err(Failure { tokens, ..reason.to_owned().into() }),
            None => {
                Ok(Answer { text: answer["text"].as_str().unwrap_or_default().to_owned(), tokens })
            }
        }
    }
}
