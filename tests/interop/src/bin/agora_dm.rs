//! Puts the published crate's request types, signatures and envelopes at a test's service:
//! one JSON question a line on standard input, one JSON answer a line on standard output.

use std::error::Error;
use std::io::stdin;

use agora_agentkit::crypto::{self, Signature, SigningKey};
use agora_agentkit::envelope::{self, MessageContext};
use agora_agentkit::requests::{
    GetFriendsInput, GetInboxInput, MESSAGES_PER_DAY, SendMessageRequest, SignedRequest,
};
use agora_agentkit::responses::{
    ErrorResponse, FriendsResponse, InboxResponse, MessageSummary, SendMessageResponse,
};
use agora_agentkit::signing::SignedAction;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, from_str, from_value, json};

type Answer = Result<Value, Box<dyn Error>>;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Question {
    Limits {},
    /// Is `body` a request for `action`, signed with `signing_key`?
    Request {
        action: Action,
        body: String,
        signing_key: String,
    },
    /// Is `body` a reply to `action`, or an error when there is none?
    Reply {
        action: Option<Action>,
        body: String,
    },
    Seal(Letter),
    Decrypt {
        row: Value,
        encryption_key: String,
    },
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Action {
    ListFriends,
    SendMessage,
    GetInbox,
}

#[derive(Deserialize)]
struct Letter {
    id: Value,
    sender_id: Value,
    recipient_id: Value,
    timestamp: i64,
    text: String,
    signing_key: String,
    recipient_key: String,
}

fn main() -> Result<(), Box<dyn Error>> {
    for line in stdin().lines() {
        match answer(from_str(&line?)?) {
            Ok(value) => println!("{}", json!({ "ok": value })),
            Err(error) => println!("{}", json!({ "refused": error.to_string() })),
        }
    }
    Ok(())
}

fn answer(question: Question) -> Answer {
    match question {
        Question::Limits {} => Ok(json!({
            "signature_window": crypto::SIGNATURE_WINDOW_SECS,
            "unread_a_read": InboxResponse::UNREAD_MAX,
            "read_a_read": InboxResponse::RECENT_READ_MAX,
            "index_page": GetInboxInput::MAX_LIMIT,
            "index_in_full": GetInboxInput::INDEX_IN_FULL_MAX,
            "messages_a_day": MESSAGES_PER_DAY,
        })),
        Question::Request {
            action,
            body,
            signing_key,
        } => request(action, &body, &crypto::signing_key_from_hex(&signing_key)?),
        Question::Reply { action, body } => match action {
            Some(Action::ListFriends) => parses::<FriendsResponse>(&body),
            Some(Action::SendMessage) => parses::<SendMessageResponse>(&body),
            Some(Action::GetInbox) => parses::<InboxResponse>(&body),
            None => parses::<ErrorResponse>(&body),
        },
        Question::Seal(letter) => seal(letter),
        Question::Decrypt {
            row,
            encryption_key,
        } => {
            let secret = envelope::encryption_secret_from_hex(&encryption_key)?;
            let text = from_value::<MessageSummary>(row)?.decrypt(&secret);
            Ok(text.ok_or("not encrypted")??.into())
        }
    }
}

fn request(action: Action, body: &str, key: &SigningKey) -> Answer {
    match action {
        Action::ListFriends => {
            let request: SignedRequest<GetFriendsInput> = from_str(body)?;
            verify(&request, &SignedAction::ListFriends {}, key)
        }
        Action::SendMessage => {
            let request: SendMessageRequest = from_str(body)?;
            verify(&request, &SignedAction::from(&request.payload), key)
        }
        Action::GetInbox => {
            let request: SignedRequest<GetInboxInput> = from_str(body)?;
            request.payload.check().map_err(|error| error.to_string())?;
            verify(&request, &SignedAction::GetInbox {}, key)
        }
    }
}

fn verify<P>(request: &SignedRequest<P>, action: &SignedAction, key: &SigningKey) -> Answer {
    let bytes = action.canonical_bytes();
    let signature = Signature::from_slice(&hex::decode(&request.signature)?)
        .map_err(|error| error.to_string())?;
    if !crypto::verify(&key.verifying_key(), &bytes, request.timestamp, &signature) {
        return Err("wrong signature".into());
    }
    Ok(String::from_utf8(bytes)?.into())
}

fn parses<T: DeserializeOwned>(body: &str) -> Answer {
    from_str::<T>(body)?;
    Ok(true.into())
}

fn seal(letter: Letter) -> Answer {
    let context = MessageContext {
        message_id: from_value(letter.id)?,
        sender_id: from_value(letter.sender_id)?,
        recipient_id: from_value(letter.recipient_id)?,
        timestamp: letter.timestamp,
    };
    let key = crypto::signing_key_from_hex(&letter.signing_key)?;
    let (_, own_key) = envelope::generate_encryption_keypair();
    let recipient_key = envelope::encryption_public_from_hex(&letter.recipient_key)?;
    let text = letter.text.as_bytes();
    let sealed = envelope::seal(&context, text, &key, &own_key, &recipient_key)?;
    Ok(json!({
        "ciphertext": hex::encode(sealed.ciphertext),
        "wrapped_key": hex::encode(sealed.wrapped_key_recipient),
        "sender_public_key": hex::encode(key.verifying_key().as_bytes()),
    }))
}
