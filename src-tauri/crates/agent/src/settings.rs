//! A session's model, effort and mode.

use agent_client_protocol::v1::schema::SessionId;
use muster_api::{Model, Offer, Permissions};
use serde_json::{Value, json};

use crate::connection::Connection;
use crate::{Error, Preset};

/// The agent modes that match `permissions`, best first. By default, agents start in modes where a model decides what
/// is safe, and it denies the board's tools. The caller may itself answer whatever a mode still asks about. Gemini
/// CLI's `autoEdit` is left out, because it lets the agent edit its own settings without asking.
fn modes_for(permissions: Permissions) -> &'static [&'static str] {
    const FREEST_FIRST: [&str; 5] =
        ["agent-full-access", "acceptEdits", "workspace-write", "read-only", "default"];
    &FREEST_FIRST[match permissions {
        Permissions::All => 0,
        Permissions::Edits => 1,
        Permissions::Ask => 3,
    }..]
}

/// An agent's answer on opening a session. It is read as JSON, because Gemini CLI lists its models in a field
/// that the protocol doesn't have.
pub(crate) struct Settings<'c> {
    pub connection: &'c mut Connection,
    pub session: SessionId,
    pub opened: Value,
}

#[derive(Clone, Copy)]
enum Setting {
    Model,
    Effort,
    Mode,
}

/// The values of one setting, and the request that chooses one.
struct Menu {
    items: Vec<Model>,
    method: &'static str,
    /// The field of that request which names the value, and the option's id if it needs one.
    field: &'static str,
    option: Option<Value>,
}

impl Settings<'_> {
    pub fn offer(&self) -> Offer {
        let items = |setting| self.menu(setting).map(|menu| menu.items).unwrap_or_default();
        Offer { models: items(Setting::Model), efforts: items(Setting::Effort) }
    }

    pub async fn set_model(&mut self, model: &str) -> Result<(), Error> {
        self.require(Setting::Model, "model", model).await
    }

    pub async fn set_effort(&mut self, effort: &str) -> Result<(), Error> {
        self.require(Setting::Effort, "level of effort", effort).await
    }

    /// Sets the mode for `permissions`. If the agent offers no known mode, returns the one that it stays in.
    pub async fn set_mode(&mut self, permissions: Permissions) -> Result<Option<String>, Error> {
        let Some(menu) = self.menu(Setting::Mode) else { return Ok(None) };
        // OpenCode's usual mode asks only because its preset tells it to.
        let by_preset = Preset::of(&self.connection.program).map(|_| &"build");
        match modes_for(permissions).iter().chain(by_preset).find(|mode| menu.offers(mode)) {
            Some(mode) => self.choose(menu, mode).await.map(|()| None),
            None => Ok(menu.items.into_iter().find(|item| item.default).map(|item| item.id)),
        }
    }

    async fn require(&mut self, setting: Setting, what: &'static str, wanted: &str) -> Result<(), Error> {
        match self.menu(setting) {
            Some(menu) if menu.offers(wanted) => self.choose(menu, wanted).await,
            menu => Err(Error::NotOffered {
                program: self.connection.program.clone(),
                what,
                wanted: wanted.to_owned(),
                offered: menu.into_iter().flat_map(|menu| menu.items).map(|item| item.id).collect(),
            }),
        }
    }

    async fn choose(&mut self, Menu { method, field, option, .. }: Menu, value: &str) -> Result<(), Error> {
        let mut params = json!({ "sessionId": self.session });
        if let Some(option) = option {
            params["configId"] = option;
        }
        params[field] = value.into();
        let answer = self.connection.request_json(method, params).await?;
        // One choice can change what the others offer.
        if answer["configOptions"].as_array().is_some_and(|options| !options.is_empty()) {
            self.opened["configOptions"] = answer["configOptions"].clone();
        }
        Ok(())
    }

    fn menu(&self, setting: Setting) -> Option<Menu> {
        let (ids, category): (&[&str], _) = match setting {
            Setting::Model => (&["model"], "model"),
            Setting::Effort => (&["effort", "reasoning_effort"], "thought_level"),
            Setting::Mode => (&["mode"], "mode"),
        };
        // Categories are optional, so the customary ids count too.
        let options = || list(&self.opened["configOptions"]).filter(|option| option["options"].is_array());
        let by_id = options().find(|option| ids.iter().any(|id| option["id"] == *id));
        if let Some(option) = by_id.or_else(|| options().find(|option| option["category"] == category)) {
            let values = list(&option["options"]).flat_map(|it| list(&it["options"]).chain([it]));
            let items = items(values, "value", &option["currentValue"]);
            let option = Some(option["id"].clone());
            return Some(Menu { items, method: "session/set_config_option", field: "value", option });
        }
        let (state, [all, id, current, method, field]) = match setting {
            Setting::Model => (
                self.opened.get("models")?,
                ["availableModels", "modelId", "currentModelId", "session/set_model", "modelId"],
            ),
            Setting::Mode => (
                self.opened.get("modes")?,
                ["availableModes", "id", "currentModeId", "session/set_mode", "modeId"],
            ),
            Setting::Effort => return None,
        };
        Some(Menu { items: items(list(&state[all]), id, &state[current]), method, field, option: None })
    }
}

impl Menu {
    fn offers(&self, id: &str) -> bool {
        self.items.iter().any(|item| item.id == id)
    }
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn items<'v>(values: impl Iterator<Item = &'v Value>, id_field: &str, current: &Value) -> Vec<Model> {
    let item = |value: &Value| {
        let id = value[id_field].as_str()?;
        Some(Model {
            id: id.to_owned(),
            name: value["name"].as_str().unwrap_or(id).to_owned(),
            default: current == id,
        })
    };
    values.filter_map(item).collect()
}
