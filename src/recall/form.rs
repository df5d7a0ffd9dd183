//! Whose format a conversation is stored in.

/// A vendor's format. Where a conversation has the marks of several, the last in this list counts,
/// since a framework's or a log's lines hold the messages of an API.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum Form {
    OpenAiChat,
    OpenAiResponses,
    Anthropic,
    Gemini,
    Bedrock,
    Anda,
    Mcp,
    LangChain,
    ClaudeCode,
    Codex,
}

impl Form {
    /// The name that users see.
    pub fn name(self) -> &'static str {
        match self {
            Self::OpenAiChat => "openai-chat",
            Self::OpenAiResponses => "openai-responses",
            Self::Anthropic => "anthropic",
            Self::Gemini => "gemini",
            Self::Bedrock => "bedrock",
            Self::Anda => "anda",
            Self::Mcp => "mcp",
            Self::LangChain => "langchain",
            Self::ClaudeCode => "claude-code",
            Self::Codex => "codex",
        }
    }
}
