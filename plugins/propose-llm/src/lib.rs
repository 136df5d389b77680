//! Asks an LLM for waypoints, through the OpenAI-compatible chat API or Anthropic's.

mod api;
mod reply;

use cairn_sdk::Adviser;
use cairn_sdk::adviser::{Failure, Response, post};
use cairn_sdk::exchange::{Advice, Briefing, Context, Trouble, TroubleKind};

use api::{Ending, Message};

/// How often one question is sent, and how long the first pause is if the server names none. Each doubles it.
const ATTEMPTS: u32 = 4;
const FIRST_PAUSE_MS: u32 = 500;
/// The longest pause before a retry, which is as long as the host will wait.
const LONGEST_PAUSE_MS: u32 = 120_000;
/// How much of a server's or an LLM's words a message quotes.
const QUOTED: usize = 300;

pub struct Llm;

cairn_sdk::adviser!(Llm);

impl Adviser for Llm {
    fn advise(briefing: &Briefing, context: &Context) -> Advice {
        let mut calls = 0;
        let mut advice = match ask(briefing, &mut calls) {
            Ok(message) => read(message, context),
            Err(trouble) => Advice { trouble: Some(trouble), ..Advice::default() },
        };
        advice.receipt.calls = calls;
        advice
    }
}

/// Sends the question, and tries again for as long as the fault may pass.
fn ask(briefing: &Briefing, calls: &mut u32) -> Result<Message, Trouble> {
    let (body, mut pause) = (api::request(briefing), 0);
    let unavailable = |detail| Trouble { kind: TroubleKind::Unavailable, detail };
    loop {
        *calls += 1;
        let (fault, asked) = match post(&body, pause) {
            Ok(Response { status: 200..300, body, .. }) => return api::message(briefing.model.api, &body),
            Ok(Response { status, retry_after_ms, body }) => match api::error(status, &body) {
                api::Error::Passing(fault) => (fault, retry_after_ms),
                api::Error::TooLong(detail) => return Err(Trouble { kind: TroubleKind::TooLong, detail }),
                api::Error::Lasting(fault) => return Err(unavailable(fault)),
            },
            Err(Failure::Timeout) => ("the call timed out".into(), None),
            Err(Failure::Connection(reason)) => (format!("the connection failed: {reason}"), None),
            Err(Failure::Denied(reason)) => return Err(unavailable(reason)),
        };
        pause = asked.unwrap_or(FIRST_PAUSE_MS << (*calls - 1));
        if pause > LONGEST_PAUSE_MS {
            return Err(unavailable(format!("{fault}, and asks for a pause of {} s", pause / 1000)));
        } else if *calls >= ATTEMPTS.min(briefing.calls) {
            return Err(unavailable(format!("{fault} (attempt {calls})")));
        }
    }
}

fn read(Message { text, ending, receipt }: Message, context: &Context) -> Advice {
    let found = reply::find(&text).filter(|_| ending != Ending::Refused);
    let has_candidates = found.as_ref().is_some_and(|reply| !reply.candidates.is_empty());
    let trouble = match ending {
        Ending::Refused => Some((TroubleKind::Refused, format!("the model refused: {}", quote(&text)))),
        Ending::WindowFull if !has_candidates => {
            Some((TroubleKind::TooLong, "the prompt leaves the model no room for a reply".into()))
        }
        Ending::CutOff | Ending::WindowFull => {
            Some((TroubleKind::CutOff, "the reply was cut off at its limit of tokens".into()))
        }
        Ending::Whole if found.is_none() => Some((
            TroubleKind::Unreadable,
            format!("the model wrote no candidates as JSON: {}", quote(&text)),
        )),
        Ending::Whole => None,
    };
    let mut advice = found.unwrap_or_default();
    reply::link(&mut advice.candidates, context);
    Advice { receipt, trouble: trouble.map(|(kind, detail)| Trouble { kind, detail }), ..advice }
}

fn quote(words: &str) -> String {
    format!("\"{:.QUOTED$}\"", words.trim())
}
