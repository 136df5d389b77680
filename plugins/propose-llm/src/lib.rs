//! Asks an LLM for waypoints, through the OpenAI-compatible chat API or Anthropic's.

mod api;
mod reply;

use cairn_sdk::Adviser;
use cairn_sdk::adviser::{Failure, Response, post};
use cairn_sdk::exchange::{Advice, Briefing, Context, Receipt, Trouble, TroubleKind};

use api::{Ending, Error, Message};

/// How often one question is sent, and how long the first pause is if the server names none. Each doubles it.
const ATTEMPTS: u32 = 4;
const FIRST_PAUSE_MS: u32 = 500;
/// Limits on the rate are counted by the minute, so a 429 is waited out for that long, in these pauses.
const LIMITED_MS: u32 = 60_000;
const LIMITED_PAUSES_MS: [u32; 4] = [2000, 8000, 20_000, 32_000];
/// The longest pause before a retry, which is as long as the host will wait.
const LONGEST_PAUSE_MS: u32 = 120_000;
/// How much of a server's or an LLM's words a message quotes.
const QUOTED: usize = 300;

pub struct Llm;

cairn_sdk::adviser!(Llm);

impl Adviser for Llm {
    fn advise(briefing: &Briefing, context: &Context) -> Advice {
        let mut sent = Receipt::default();
        let mut advice = match ask(briefing.clone(), &mut sent) {
            Ok(message) => read(message, briefing, context),
            Err(trouble) => Advice { trouble: Some(trouble), ..Advice::default() },
        };
        advice.receipt.calls = sent.calls;
        advice.receipt.wants_max_tokens |= sent.wants_max_tokens;
        advice
    }
}

/// Sends the question, and tries again for as long as the fault may pass.
fn ask(mut briefing: Briefing, sent: &mut Receipt) -> Result<Message, Trouble> {
    let (mut pause, mut faults, mut limits, mut waited) = (0, 0, 0, 0u32);
    let unavailable = |detail| Trouble { kind: TroubleKind::Unavailable, detail };
    loop {
        sent.calls += 1;
        let (error, asked) = match post(&api::request(&briefing), pause) {
            Ok(Response { status: 200..300, body, .. }) => return api::message(briefing.model.api, &body),
            Ok(Response { status, retry_after_ms, body }) => {
                (api::error(&briefing.model, status, &body), retry_after_ms)
            }
            Err(Failure::Timeout) => (Error::Passing("the call timed out".into()), None),
            Err(Failure::Connection(reason)) => {
                (Error::Passing(format!("the connection failed: {reason}")), None)
            }
            Err(Failure::Denied(reason)) => (Error::Lasting(reason), None),
        };
        let (fault, is_over) = match error {
            Error::TooLong(detail) => return Err(Trouble { kind: TroubleKind::TooLong, detail }),
            Error::Lasting(fault) => return Err(unavailable(fault)),
            Error::WantsMaxTokens(fault) => {
                briefing.model.use_max_tokens();
                (pause, sent.wants_max_tokens) = (0, true);
                (fault, false)
            }
            Error::Passing(fault) => {
                (pause, faults) = (asked.unwrap_or(FIRST_PAUSE_MS << faults), faults + 1);
                (fault, faults == ATTEMPTS)
            }
            Error::RateLimited(fault) => {
                // A server that still refuses after the pause that it asked for has asked for too little.
                let (own, is_over) =
                    (LIMITED_PAUSES_MS[limits.min(LIMITED_PAUSES_MS.len() - 1)], waited >= LIMITED_MS);
                pause = asked.map_or(own, |asked| if limits == 0 { asked } else { asked.max(own) });
                (limits, waited) = (limits + 1, waited.saturating_add(pause));
                (fault, is_over)
            }
        };
        if pause > LONGEST_PAUSE_MS {
            return Err(unavailable(format!("{fault}, and asks for a pause of {} s", pause / 1000)));
        } else if is_over || sent.calls >= briefing.calls {
            return Err(unavailable(format!("{fault} (attempt {})", sent.calls)));
        }
    }
}

fn read(Message { text, ending, receipt }: Message, briefing: &Briefing, context: &Context) -> Advice {
    let found = reply::find(&text).filter(|_| ending != Ending::Refused);
    let has_candidates = found.as_ref().is_some_and(|reply| !reply.candidates.is_empty());
    let trouble = match ending {
        _ if let Some(read) = api::cut_prompt(briefing, &receipt) => {
            let advice =
                "give the server a larger window, as with OLLAMA_CONTEXT_LENGTH, or lower --context-tokens";
            Some((
                TroubleKind::TooLong,
                format!("the server read only {read} tokens of the prompt; {advice}"),
            ))
        }
        Ending::Refused => Some((TroubleKind::Refused, format!("the model refused: {}", quote(&text)))),
        Ending::WindowFull if !has_candidates => {
            Some((TroubleKind::TooLong, "the prompt leaves the model no room for a reply".into()))
        }
        Ending::CutOff if !has_candidates => {
            let advice = "raise --reply-tokens, or ask for less thinking in the model's `options`";
            let limit = briefing.model.reply_tokens;
            Some((
                TroubleKind::CutOff,
                format!("the model used up its {limit} tokens before it had answered; {advice}"),
            ))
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
