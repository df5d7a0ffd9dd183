//! The request envelope, and what of it may go to a server.

use super::{Command, Failure, Question, Result, classify};
use crate::diagnostic::{self, Fault};
use crate::json::{self, Layout, Reader, Writer};

/// The version of the protocol.
pub const VERSION: &str = "2.0";

// Other members can write without a command (`ingest`, `ast`), or mean who knows what.
#[rustfmt::skip]
const REQUEST_KEYS: &[&str] = &[
    "parameters", "execution", "read", "space", "request_id", "context", "options",
    "preconditions", "requires",
];
const OPERATION_KEYS: &[&str] = &["parameters", "op_id", "language"];

/// The two servers, which wrap a request differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Server {
    /// Anda Brain.
    Brain,
    /// The Cognitive Nexus server, which would carry out a write.
    Nexus,
}

impl Server {
    /// The server that answers at a URL's `path`, behind any prefix.
    pub fn at(path: &str) -> Result<Self> {
        match path.rsplit('/').next() {
            Some("execute_kip_readonly") => Ok(Self::Brain),
            Some("kip") => Ok(Self::Nexus),
            _ => Err(Failure::new(
                "the URL must end in /v1/SPACE/execute_kip_readonly for Anda Brain, \
                 or in /kip for a Nexus server",
            )),
        }
    }
}

struct Operation<'j> {
    command: Command,
    /// The command as a JSON string, if the operation has no other member.
    lone_command: Option<&'j str>,
}

/// The HTTP body that takes the JSON `request` to `server`, if all that it does is read.
pub fn body(request: &str, server: Server) -> Result<String> {
    let operations = json::read(request, operations)?;
    let reader = &mut Reader::new(request);
    let (body, written) = json::write(Layout::Compact, |out| {
        out.object(|out| match server {
            Server::Brain => brain_members(reader, &operations, out),
            Server::Nexus => {
                out.key("method").string("execute_kip");
                out.key("params").copy(reader)
            }
        })
    });
    written?;
    Ok(body)
}

fn brain_members(
    request: &mut Reader,
    operations: &[Operation],
    out: &mut Writer,
) -> diagnostic::Result<()> {
    let lone_command = match operations {
        [only] => only.lone_command,
        _ => None,
    };
    request.object(|value, key| match (key.as_ref(), lone_command) {
        ("kip", _) => value.skip(),
        ("operations", Some(command)) => {
            out.key("command").token(command);
            value.skip()
        }
        _ => out.key(key).copy(value),
    })
}

/// The question that the one operation of the JSON `request` asks.
pub fn question(request: &str) -> Result<Question> {
    match json::read(request, operations)?.as_slice() {
        [only] => Question::of(only.command),
        _ => Err(Failure::new(
            "an observation needs a request of one operation",
        )),
    }
}

/// Checks a request, every occurrence of a repeated key included, and gives its operations.
fn operations<'j>(request: &mut Reader<'j>) -> diagnostic::Result<Vec<Operation<'j>>> {
    let mut operations = Vec::new();
    let mut versioned = false;
    request.object(|value, key| match key.as_ref() {
        "kip" if value.string()? == VERSION => {
            versioned = true;
            Ok(())
        }
        "kip" => Err(Fault::schema("only KIP 2.0 is spoken here")),
        "operations" => value.array(|item| operation(item).map(|read| operations.push(read))),
        key => pass_member(value, key, REQUEST_KEYS),
    })?;
    if !versioned || operations.is_empty() {
        return Err(Fault::schema("a request needs `kip` and an operation"));
    }
    Ok(operations)
}

fn operation<'j>(reader: &mut Reader<'j>) -> diagnostic::Result<Operation<'j>> {
    let mut found = None;
    let mut members = 0_usize;
    reader.object(|value, key| {
        members += 1;
        if key != "command" {
            return pass_member(value, key, OPERATION_KEYS);
        }
        let (text, spelling) = value.spanned(Reader::string)?;
        let command = classify(&text).map_err(|failure| Fault::schema(failure.cause))?;
        found = Some((command, spelling));
        Ok(())
    })?;
    let (command, spelling) = found.ok_or_else(|| Fault::schema("no `command`"))?;
    Ok(Operation {
        command,
        lone_command: (members == 1).then_some(spelling),
    })
}

fn pass_member(value: &mut Reader, key: &str, allowed: &[&str]) -> diagnostic::Result<()> {
    if allowed.contains(&key) {
        value.skip()
    } else {
        Err(Fault::schema("this member has no place in a read"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_server_gets_its_own_wrapping() {
        let request = r#"{"kip":"2.0","operations":[{"command":"LIST TYPES"}],"parameters":{}}"#;
        let brain = r#"{"command":"LIST TYPES","parameters":{}}"#;
        assert_eq!(body(request, Server::Brain).unwrap(), brain);
        let nexus = format!(r#"{{"method":"execute_kip","params":{request}}}"#);
        assert_eq!(body(request, Server::Nexus).unwrap(), nexus);
    }

    #[test]
    fn a_repeated_key_hides_no_write() {
        let (read, write) = (r#""command":"LIST TYPES""#, r#""comm\u0061nd":"PURGE :x""#);
        for operations in [
            format!("[{{{read},{write}}}]"),
            format!("[{{{write},{read}}}]"),
            format!(r#"[{{{write}}}],"operations":[{{{read}}}]"#),
        ] {
            let request = format!(r#"{{"kip":"2.0","operations":{operations}}}"#);
            let failure = body(&request, Server::Nexus).unwrap_err();
            assert!(failure.cause.contains("PURGE"), "{request}");
        }
    }
}
