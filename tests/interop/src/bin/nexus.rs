//! `nexus TOKEN`: the published KIP engine with an empty memory, on a free loopback port.
//!
//! It prints its address, and ends when its standard input does. The engine and the parser are
//! upstream's. The HTTP layer is ours, and takes the bodies that the two upstream servers take.

use std::sync::Arc;

use anda_cognitive_nexus::CognitiveNexus;
use anda_cognitive_nexus::nexus::DEFAULT_SPACE;
use anda_cognitive_nexus::profiles::{COGNITIVE_MEMORY, GENERAL_DOMAIN};
use anda_db::database::{AndaDB, DBConfig};
use anda_kip::{Request, Response, TopLevelStatus};
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, header};
use axum::routing::post;
use axum::{Json, Router};
use object_store::memory::InMemory;
use serde::Deserialize;
use serde_json::{Map, Value, json};

type Failure = Box<dyn std::error::Error>;
type Reply = Result<(StatusCode, Json<Response>), (StatusCode, Json<Value>)>;

/// Unoptimised, the engine's futures outgrow a thread's usual stack.
const STACK_BYTES: usize = 16 << 20;

struct Host {
    nexus: CognitiveNexus,
    authorization: String,
}

impl Host {
    fn admit(&self, headers: &HeaderMap) -> Result<(), (StatusCode, Json<Value>)> {
        match headers.get(header::AUTHORIZATION) {
            Some(given) if *given == self.authorization => Ok(()),
            _ => Err(refusal(StatusCode::UNAUTHORIZED, "wrong or missing token")),
        }
    }
}

fn refusal(status: StatusCode, message: impl ToString) -> (StatusCode, Json<Value>) {
    (status, Json(json!({"message": message.to_string()})))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct BrainBody {
    command: Option<String>,
    operations: Option<Value>,
    execution: Option<Value>,
    #[serde(default)]
    parameters: Map<String, Value>,
}

async fn brain(host: State<Arc<Host>>, headers: HeaderMap, body: Json<BrainBody>) -> Reply {
    host.admit(&headers)?;
    let lone = json!([{"command": body.command}]);
    let request = json!({
        "kip": "2.0",
        "operations": body.operations.as_ref().unwrap_or(&lone),
        "execution": body.execution,
        "parameters": body.parameters,
    });
    let request: Request =
        serde_json::from_value(request).map_err(|error| refusal(StatusCode::BAD_REQUEST, error))?;
    let response = anda_kip::execute_request_readonly(&host.nexus, &request).await;
    Ok((StatusCode::OK, Json(response)))
}

#[derive(Deserialize)]
struct NexusBody {
    method: String,
    params: Request,
}

async fn nexus(host: State<Arc<Host>>, headers: HeaderMap, body: Json<NexusBody>) -> Reply {
    host.admit(&headers)?;
    if body.method != "execute_kip" {
        return Err(refusal(StatusCode::BAD_REQUEST, "unknown method"));
    }
    let response = anda_kip::execute_request(&host.nexus, &body.params).await;
    let status = match response.status {
        TopLevelStatus::Succeeded => StatusCode::OK,
        TopLevelStatus::Partial => StatusCode::MULTI_STATUS,
        _ => StatusCode::BAD_REQUEST,
    };
    Ok((status, Json(response)))
}

/// The upstream parser's syntax tree for a command, or null where it refuses the text.
async fn parse(Json(command): Json<String>) -> Json<Value> {
    Json(json!(anda_kip::parse_kip(&command).ok()))
}

async fn serve(token: String) -> Result<(), Failure> {
    let config = DBConfig {
        name: "onrecord".into(),
        ..DBConfig::default()
    };
    let database = AndaDB::connect(Arc::new(InMemory::new()), config).await?;
    let host = Host {
        nexus: CognitiveNexus::connect(Arc::new(database)).await?,
        authorization: format!("Bearer {token}"),
    };
    let profiles = [COGNITIVE_MEMORY, GENERAL_DOMAIN].map(|profile| ("bundled", profile));
    host.nexus
        .install_and_activate(&profiles, DEFAULT_SPACE)
        .await?;

    let routes = Router::new()
        .route("/v1/{space}/execute_kip_readonly", post(brain))
        .route("/kip", post(nexus))
        .route("/parse", post(parse))
        .with_state(Arc::new(host));
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
    println!("http://{}", listener.local_addr()?);
    Ok(axum::serve(listener, routes).await?)
}

fn main() -> Result<(), Failure> {
    let token = std::env::args().nth(1).ok_or("usage: nexus TOKEN")?;
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .thread_stack_size(STACK_BYTES)
        .enable_all()
        .build()?;
    runtime.spawn(async {
        if let Err(error) = serve(token).await {
            eprintln!("nexus: {error}");
            std::process::exit(1);
        }
    });
    std::io::copy(&mut std::io::stdin(), &mut std::io::sink())?;
    Ok(())
}
