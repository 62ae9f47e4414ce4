//! A session's model and mode.

use agent_client_protocol::v1::schema::{
    SessionConfigKind, SessionConfigOption, SessionConfigOptionCategory as Category,
    SessionConfigSelectOptions, SessionId, SessionModeState, SetSessionConfigOptionRequest,
    SetSessionModeRequest,
};
use muster_api::Model;

use crate::Error;
use crate::connection::Connection;

/// Modes that ask the person, best first. Claude Code's and Codex's let edits in the worktree through,
/// since those are reviewed anyway. Left alone, agents start in modes where a model decides what is
/// safe, and it denies the board's tools.
const ASKING_MODES: [&str; 3] = ["acceptEdits", "workspace-write", "default"];

/// What an agent offers when a session opens. Older agents list modes apart from the options.
pub(crate) struct Settings {
    modes: Option<SessionModeState>,
    options: Vec<SessionConfigOption>,
}

/// An option with a list of values.
struct Menu {
    option: String,
    current: String,
    items: Vec<Item>,
}

struct Item {
    id: String,
    name: String,
}

impl Settings {
    pub fn new(modes: Option<SessionModeState>, options: Option<Vec<SessionConfigOption>>) -> Self {
        Self { modes, options: options.unwrap_or_default() }
    }

    pub fn models(&self) -> Vec<Model> {
        let Some(Menu { current, items, .. }) = self.menu(&Category::Model, "model") else { return vec![] };
        items.into_iter().map(|Item { id, name }| Model { default: id == current, id, name }).collect()
    }

    pub async fn set_model(
        &self,
        connection: &mut Connection,
        session: &SessionId,
        model: &str,
    ) -> Result<(), Error> {
        match self.menu(&Category::Model, "model") {
            Some(menu) if menu.offers(model) => menu.choose(connection, session, model).await,
            _ => Err(Error::UnknownModel {
                program: connection.program.clone(),
                model: model.to_owned(),
                offered: self.models().into_iter().map(|model| model.id).collect(),
            }),
        }
    }

    /// Returns the agent's own mode if it has to stay in that, for want of one that is known to ask.
    pub async fn set_asking_mode(
        &self,
        connection: &mut Connection,
        session: &SessionId,
    ) -> Result<Option<String>, Error> {
        if let Some(menu) = self.menu(&Category::Mode, "mode") {
            let Some(mode) = ASKING_MODES.into_iter().find(|mode| menu.offers(mode)) else {
                return Ok(Some(menu.current));
            };
            menu.choose(connection, session, mode).await?;
        } else if let Some(modes) = &self.modes {
            let is_offered = |mode: &&str| modes.available_modes.iter().any(|offer| &*offer.id.0 == *mode);
            let Some(mode) = ASKING_MODES.into_iter().find(is_offered) else {
                return Ok(Some(modes.current_mode_id.to_string()));
            };
            connection.request(SetSessionModeRequest::new(session.clone(), mode)).await?;
        }
        Ok(None)
    }

    /// Categories are optional, so the customary id counts too.
    fn menu(&self, category: &Category, id: &str) -> Option<Menu> {
        let option = (self.options.iter().find(|option| &*option.id.0 == id))
            .or_else(|| self.options.iter().find(|option| option.category.as_ref() == Some(category)))?;
        let SessionConfigKind::Select(select) = &option.kind else { return None };
        let values: Vec<_> = match &select.options {
            SessionConfigSelectOptions::Ungrouped(values) => values.iter().collect(),
            SessionConfigSelectOptions::Grouped(groups) => {
                groups.iter().flat_map(|group| &group.options).collect()
            }
            _ => return None,
        };
        let items = values.iter().map(|value| Item { id: value.value.to_string(), name: value.name.clone() });
        Some(Menu {
            option: option.id.to_string(),
            current: select.current_value.to_string(),
            items: items.collect(),
        })
    }
}

impl Menu {
    fn offers(&self, id: &str) -> bool {
        self.items.iter().any(|item| item.id == id)
    }

    async fn choose(self, connection: &mut Connection, session: &SessionId, id: &str) -> Result<(), Error> {
        connection.request(SetSessionConfigOptionRequest::new(session.clone(), self.option, id)).await?;
        Ok(())
    }
}
