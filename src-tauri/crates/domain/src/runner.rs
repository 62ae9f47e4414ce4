//! The other machines on which agents and commands can run.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::config::VariableName;
use crate::{Refusal, naming};

/// Stands for this machine wherever a runner is named.
pub const LOCAL: &str = "local";
/// The code of the problem that a turn waits out when its runner can't be reached.
pub const LOST: &str = "runner_lost";

const DEFAULT_SLOTS: u32 = 4;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Runner {
    pub name: String,
    pub target: RunnerTarget,
    /// How many agents work on it at once. By default four, and on Kubernetes as many as the cluster admits.
    pub slots: Option<u32>,
    /// The variables of this machine that are set there too.
    #[serde(default)]
    pub env: Vec<String>,
    /// Files that are sent there: one from the home folder as `~/PATH`, or an ignored one from the worktree.
    #[serde(default)]
    pub files: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum RunnerTarget {
    Ssh {
        /// As `ssh` takes it: an alias from its config, `user@host` or `ssh://user@host:port`.
        host: String,
        /// The account holds nothing of value, so agents may do there what they may in the sandbox.
        #[serde(default)]
        as_sandbox: bool,
    },
    Container {
        /// An image, or the full path of a `devcontainer.json` that names one.
        image: String,
    },
    Kubernetes(Cluster),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Cluster {
    pub namespace: String,
    pub image: String,
    /// The kubeconfig's context. If it is left out, the one that is current when the runner is added.
    pub context: Option<String>,
    /// What each pod requests and is limited to, such as `2` or `500m`.
    pub cpu: Option<String>,
    /// Likewise, such as `4Gi`.
    pub memory: Option<String>,
    /// The namespace's secrets whose keys become each pod's variables.
    #[serde(default)]
    pub secrets: Vec<String>,
}

impl Runner {
    pub fn agents_at_once(&self) -> usize {
        match (self.slots, &self.target) {
            (None, RunnerTarget::Kubernetes(_)) => usize::MAX,
            (slots, _) => slots.unwrap_or(DEFAULT_SLOTS) as usize,
        }
    }

    /// Whether a command there can harm nothing but its own task.
    pub fn is_sandbox(&self) -> bool {
        !matches!(self.target, RunnerTarget::Ssh { as_sandbox: false, .. })
    }

    /// Whether files stay there once the connection has closed.
    pub fn keeps_files(&self) -> bool {
        matches!(self.target, RunnerTarget::Ssh { .. })
    }

    pub fn without_keys(&self) -> Self {
        let mut runner = Self { env: Vec::new(), files: Vec::new(), ..self.clone() };
        if let RunnerTarget::Kubernetes(cluster) = &mut runner.target {
            cluster.secrets.clear();
        }
        runner
    }

    pub fn validate(&self) -> Result<(), Refusal> {
        if naming::name(&self.name)?.eq_ignore_ascii_case(LOCAL) {
            return Err(Refusal::invalid("`local` stands for this machine", "Choose another name."));
        }
        if self.slots == Some(0) {
            return Err(Refusal::invalid("a runner has at least one slot", "Remove the runner instead."));
        }
        for variable in &self.env {
            VariableName::try_from(variable.clone()).map_err(|flaw| {
                Refusal::invalid(flaw, "Give only the name. The value comes from your environment.")
            })?;
        }
        self.files.iter().try_for_each(|file| self.validate_file(file))?;
        match &self.target {
            RunnerTarget::Ssh { host, .. } => require_word("host", host),
            RunnerTarget::Container { image } if is_devcontainer(image) => {
                if image.starts_with('/') {
                    return Ok(());
                }
                Err(Refusal::invalid(format!("{image} is not a full path"), "Give it from `/`."))
            }
            RunnerTarget::Container { image } => require_word("image", image),
            RunnerTarget::Kubernetes(cluster) => cluster.validate(),
        }
    }

    fn validate_file(&self, file: &str) -> Result<(), Refusal> {
        let in_home = file.strip_prefix("~/");
        if in_home.is_some() && self.keeps_files() {
            return Err(Refusal::invalid(
                format!("{file} would replace the account's own file on that host"),
                "Sign in on the host itself, or send a key with `--env`.",
            ));
        }
        if in_home.unwrap_or(file).split('/').any(|part| ["", ".", "..", ".git"].contains(&part)) {
            return Err(Refusal::invalid(
                format!("`{file}` is neither in the home folder nor in the worktree"),
                "Write it as `~/.codex/auth.json`, or as `.env`.",
            ));
        }
        Ok(())
    }
}

impl Cluster {
    fn validate(&self) -> Result<(), Refusal> {
        require_word("image", &self.image)?;
        let is_allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "-.".contains(c);
        for name in self.secrets.iter().chain([&self.namespace]) {
            if !name.starts_with(char::is_alphanumeric) || !name.chars().all(is_allowed) {
                return Err(Refusal::invalid(
                    format!("`{name}` is not a name in Kubernetes"),
                    "Use lower-case letters, digits and dashes.",
                ));
            }
        }
        const UNITS: [&str; 10] = ["", "m", "k", "M", "G", "T", "Ki", "Mi", "Gi", "Ti"];
        for quantity in self.cpu.iter().chain(&self.memory) {
            let number = quantity.trim_end_matches(char::is_alphabetic);
            if !number.parse().is_ok_and(|it: f64| it > 0.0) || !UNITS.contains(&&quantity[number.len()..]) {
                return Err(Refusal::invalid(
                    format!("`{quantity}` is not a quantity in Kubernetes"),
                    "Write processors as `2` or `500m`, and memory as `4Gi`.",
                ));
            }
        }
        Ok(())
    }
}

pub fn is_devcontainer(image: &str) -> bool {
    image.ends_with(".json")
}

/// It becomes a program's argument, and must not pass for an option.
pub fn require_word(what: &str, word: &str) -> Result<(), Refusal> {
    if word.is_empty()
        || word.starts_with('-')
        || word.contains(|c: char| c.is_whitespace() || c.is_control())
    {
        return Err(Refusal::invalid(
            format!("`{word}` can't be the {what}"),
            "Give one word that does not begin with a dash.",
        ));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn is_valid(target: &Value, more: &Value) -> bool {
        let mut runner = json!({ "name": "big", "target": target });
        runner.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        serde_json::from_value::<Runner>(runner).unwrap().validate().is_ok()
    }

    #[test]
    fn settings_that_could_not_work_are_refused() {
        let ssh = |host| json!({ "kind": "ssh", "host": host });
        let container = |image| json!({ "kind": "container", "image": image });
        let cluster = |namespace, memory| json!({ "kind": "kubernetes", "namespace": namespace, "image": "dev", "memory": memory });
        for (target, more, expected) in [
            (ssh("me@big"), json!({ "env": ["API_KEY"], "files": [".env"] }), true),
            (ssh("-oProxyCommand=id"), json!({}), false),
            (ssh("big -p 22"), json!({}), false),
            (ssh("big"), json!({ "name": "Local" }), false),
            (ssh("big"), json!({ "slots": 0 }), false),
            (ssh("big"), json!({ "env": ["KEY=value"] }), false),
            (ssh("big"), json!({ "files": ["~/.npmrc"] }), false),
            (container("node:22"), json!({ "files": ["~/.npmrc"] }), true),
            (container("node:22"), json!({ "files": ["../.env"] }), false),
            (container("node:22"), json!({ "files": ["/etc/passwd"] }), false),
            (container("--privileged"), json!({}), false),
            (container("/my code/devcontainer.json"), json!({}), true),
            (container("devcontainer.json"), json!({}), false),
            (cluster("agents", "1.5Gi"), json!({}), true),
            (cluster("agents", "4GB"), json!({}), false),
            (cluster("../nodes", "4Gi"), json!({}), false),
        ] {
            assert_eq!(is_valid(&target, &more), expected, "{target} with {more}");
        }
    }
}
