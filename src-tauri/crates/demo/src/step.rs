//! A step of a workflow. The script knows one fault, which "Retry failed uploads" has.

use std::io;

use serde_json::{Value, json};

use crate::owner::perform;
use crate::script::{Replacement, script_for};
use crate::stage::Stage;

const REPRO_FILE: &str = "test/retries.test.js";
const REPRO: &str = include_str!("../additions/test/retries.test.js");
const FIX: Replacement = Replacement {
    path: "src/config.js",
    old: "retries: Number(env.PARCEL_RETRIES ?? 3),",
    new: "retries: /^\\d+$/.test(env.PARCEL_RETRIES) ? Number(env.PARCEL_RETRIES) : 3,",
};

pub(crate) async fn play(stage: &mut Stage, (step, role): (&str, &str), prompt: &str) -> io::Result<()> {
    let mut report = match step {
        "research" => {
            json!({ "document": "Uploads are made in `src/upload.js`, with the settings of `src/config.js`." })
        }
        "design" => {
            json!({ "document": "```ts\nfunction upload(path: string, config: Config): Promise<Uploaded>;\n```" })
        }
        "implement" => implement(stage).await?,
        "fix" => {
            let result = if mend(stage).await? { "fixed" } else { "declined" };
            rule_on_all(prompt, result, "Anything but digits now means three retries.")
        }
        "verify" => {
            let result = if fault(stage).await.is_none() { "pass" } else { "fail" };
            rule_on_all(prompt, result, "I read the line again.")
        }
        // Report no new findings. Muster keeps those of the two reviewers.
        "consolidate" => json!({ "findings": [] }),
        _ => {
            let is_its_field = ["correctness", "reliability", "critic", "a"].contains(&role);
            let perspectives =
                (1..=12).map(|number| json!({ "number": number, "note": "The script has nothing to add." }));
            let perspectives = Vec::from_iter(perspectives.filter(|_| step == "check"));
            json!({ "findings": Vec::from_iter(fault(stage).await.filter(|_| is_its_field)), "perspectives": perspectives })
        }
    };
    let summary = match (step, report["findings"].as_array().map(Vec::len)) {
        ("consolidate", _) => "The script merges nothing.",
        (_, Some(0)) => "The script found nothing.",
        (_, Some(_)) => "The script found that PARCEL_RETRIES is not checked.",
        ("fix", _) => "The script added a fallback, and the test for it.",
        ("verify", _) => "The script read the fixed line.",
        _ => "The script has played its part.",
    };
    report["summary"] = summary.into();
    stage.use_board("report_submit", report).await.map(drop)
}

async fn implement(stage: &mut Stage) -> io::Result<Value> {
    let task = stage.use_on_task("task_get", json!({})).await?;
    if !mend(stage).await?
        && let Some(script) = task["title"].as_str().and_then(script_for)
    {
        perform(stage, script).await?;
    }
    Ok(json!({}))
}

async fn mend(stage: &mut Stage) -> io::Result<bool> {
    let is_mended = stage.replace(&FIX).await?;
    if is_mended {
        stage.write(REPRO_FILE, REPRO).await?;
    }
    Ok(is_mended)
}

async fn fault(stage: &mut Stage) -> Option<Value> {
    stage.read(FIX.path).await;
    let index = stage.text_of(FIX.path)?.lines().position(|line| line.contains(FIX.old))?;
    Some(json!({
        "severity": "high",
        "category": "reliability",
        "file": FIX.path,
        "line": index + 1,
        "issue": "A PARCEL_RETRIES that is no number makes uploads retry for ever.",
        "why": "It becomes NaN, and `attempt >= NaN` is never true.",
        "fix": "Fall back to three unless the value is all digits.",
        "confidence": 0.9,
        "impact": "low",
        "repro": { "file": REPRO_FILE, "test": REPRO, "command": format!("node --test {REPRO_FILE}") },
    }))
}

fn rule_on_all(prompt: &str, result: &str, note: &str) -> Value {
    let ids = prompt.lines().filter_map(|line| line.trim().strip_prefix("\"findingId\": "));
    let outcomes =
        ids.map(|id| json!({ "findingId": id.trim_end_matches(','), "result": result, "note": note }));
    json!({ "outcomes": Vec::from_iter(outcomes) })
}
