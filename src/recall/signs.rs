//! What a conversation looks like from outside.

use crate::json::{Kind, Reader};

/// Whether an object that has `key` is a conversation.
pub fn is_conversation_key(key: &str) -> bool {
    key == "messages"
}

/// Whether an object with this member is a chat message. `value` is left as it is.
pub fn is_message_member(key: &str, value: &Reader) -> bool {
    const ITEM_TYPES: [&str; 5] = [
        "message",
        "reasoning",
        "mcp_call",
        "mcp_list_tools",
        "item_reference",
    ];
    let mut value = value.clone();
    match key {
        "role" | "call_id" => true,
        "type" if value.peek() == Ok(Kind::String) => {
            value.word().is_ok_and(|kind| ITEM_TYPES.contains(&&*kind))
        }
        _ => false,
    }
}
