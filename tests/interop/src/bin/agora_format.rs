//! Lets tests call the witness format of `agora-agentkit`.
//!
//! Each line of input is a request, and gets one line back: `{"Ok": …}`, or `{"Err": why}`.

use std::io::{self, BufRead};

use agora_agentkit::govlog::{
    BatchedQuestion, CouncilDecisionRecord, Testimony, WitnessBatch, split_for_dms,
};
use agora_agentkit::responses::GovernanceEntryResponse;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Request {
    Render {
        round: u32,
        questions: Vec<BatchedQuestion>,
    },
    Parse {
        text: String,
    },
    Split {
        text: String,
        max_bytes: usize,
    },
    /// Loads `text` as that model and writes it again.
    Resave {
        model: Model,
        text: String,
        pretty: bool,
    },
}

#[derive(Deserialize)]
enum Model {
    Testimony,
    Decision,
    ApiEntry,
}

fn resave<T: DeserializeOwned + Serialize>(text: &str, pretty: bool) -> serde_json::Result<String> {
    let model: T = serde_json::from_str(text)?;
    if pretty {
        serde_json::to_string_pretty(&model)
    } else {
        serde_json::to_string(&model)
    }
}

fn answer(request: Request) -> Result<Value, String> {
    Ok(match request {
        Request::Render { round, questions } => json!(WitnessBatch { round, questions }.render()),
        Request::Parse { text } => {
            let batch = WitnessBatch::parse(&text).ok_or("not a batch")?;
            json!({"round": batch.round, "questions": batch.questions})
        }
        Request::Split { text, max_bytes } => json!(split_for_dms(&text, max_bytes)),
        Request::Resave {
            model,
            text,
            pretty,
        } => {
            let resave = match model {
                Model::Testimony => resave::<Testimony>,
                Model::Decision => resave::<CouncilDecisionRecord>,
                Model::ApiEntry => resave::<GovernanceEntryResponse>,
            };
            json!(resave(&text, pretty).map_err(|error| error.to_string())?)
        }
    })
}

fn main() -> io::Result<()> {
    for line in io::stdin().lock().lines() {
        let request = serde_json::from_str(&line?)?;
        println!("{}", json!(answer(request)));
    }
    Ok(())
}
