//! A conversation with an agent, from the start of its process to the end.

use std::path::PathBuf;
use std::time::Duration;

use agent_client_protocol::schema::ProtocolVersion;
use agent_client_protocol::v1::schema::{
    AgentCapabilities, ClientCapabilities, ClientSessionCapabilities, Implementation, InitializeRequest,
    LoadSessionRequest, McpServer, NewSessionRequest, NoticeCapabilities, ResumeSessionRequest, SessionId,
};
use muster_api::{LogEntry, Model};
use tokio::sync::mpsc;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use crate::connection::{Connection, Inbox};
use crate::settings::Settings;
use crate::turn::Turn;
use crate::{Board, Error, TurnEnd, Update};

/// Agents take seconds to start, and many times that when a dozen start at once.
const OPEN_DEADLINE: Duration = Duration::from_secs(90);

#[derive(Clone)]
pub struct Launch {
    pub command: Vec<String>,
    /// An absolute path.
    pub cwd: PathBuf,
    /// Added to the inherited environment.
    pub env: Vec<(String, String)>,
    pub board: Option<Board>,
    pub model: Option<String>,
    /// The id of an earlier session to continue.
    pub resume: Option<String>,
}

impl Launch {
    pub(crate) fn program(&self) -> &str {
        self.command.first().map_or("", String::as_str)
    }
}

/// Dropping it kills the agent's process and all that it started.
pub struct Session {
    connection: Connection,
    inbox: Inbox,
    updates: mpsc::Sender<Update>,
    launch: Launch,
    opened: Opened,
}

struct Opened {
    id: SessionId,
    resumed: bool,
    models: Vec<Model>,
    /// Held for the first turn, so that they are logged inside one.
    notices: Vec<String>,
}

impl Session {
    /// Starts the agent and readies it for a prompt. Nothing is sent to `updates` outside a turn.
    pub async fn open(launch: Launch, updates: mpsc::Sender<Update>) -> Result<Self, Error> {
        let (mut connection, mut inbox) = Connection::open(&launch).await?;
        let Ok(opened) = timeout(OPEN_DEADLINE, handshake(&mut connection, &mut inbox, &launch)).await else {
            let seconds = OPEN_DEADLINE.as_secs();
            return Err(connection.failure(format!("it did not open an ACP session in {seconds} seconds")));
        };
        Ok(Self { connection, inbox, updates, launch, opened: opened? })
    }

    pub fn id(&self) -> &str {
        &self.opened.id.0
    }

    /// Whether the agent remembers the session that [`Launch::resume`] named.
    pub fn resumed(&self) -> bool {
        self.opened.resumed
    }

    pub fn models(&self) -> &[Model] {
        &self.opened.models
    }

    /// Runs one turn, and sends all of its updates before it returns.
    ///
    /// Close the session after a cancelled turn: some agents leave their commands running.
    pub async fn prompt(&mut self, text: &str, cancel: &CancellationToken) -> Result<TurnEnd, Error> {
        let mut turn = Turn::new(&self.updates, &self.launch);
        turn.log(self.opened.notices.drain(..).map(|text| LogEntry::Notice { text }).collect()).await;
        turn.run(&mut self.connection, &mut self.inbox, &self.opened.id, text, cancel).await
    }

    /// Ends the process and its descendants, within about a second.
    pub async fn close(self) {
        self.connection.close().await;
    }
}

async fn handshake(connection: &mut Connection, inbox: &mut Inbox, launch: &Launch) -> Result<Opened, Error> {
    let agent = initialize(connection).await?;
    let servers: Vec<_> =
        launch.board.iter().map(|board| board.server_for(&agent.mcp_capabilities)).collect();
    let mut notices = Vec::new();

    let mut earlier = None;
    if let Some(id) = launch.resume.clone().map(SessionId::new) {
        earlier = reopen(connection, &agent, &id, launch, &servers).await.map(|settings| (id, settings));
        // Loading replays the conversation, which the log already has.
        while inbox.try_recv().is_ok() {}
        if earlier.is_none() {
            notices.push("The agent could not continue its conversation, so this is a new one.".to_owned());
        }
    }
    let resumed = earlier.is_some();
    let (id, settings) = match earlier {
        Some(session) => session,
        None => {
            let new = connection.request(NewSessionRequest::new(&launch.cwd).mcp_servers(servers)).await?;
            (new.session_id, Settings::new(new.modes, new.config_options))
        }
    };

    // The model comes first, because changing it can change the mode.
    if let Some(model) = &launch.model {
        settings.set_model(connection, &id, model).await?;
    }
    if let Some(mode) = settings.set_asking_mode(connection, &id).await? {
        notices.push(format!("The agent runs in its own mode, \"{mode}\", and may act without asking."));
    }
    Ok(Opened { id, resumed, models: settings.models(), notices })
}

async fn initialize(connection: &mut Connection) -> Result<AgentCapabilities, Error> {
    let client = Implementation::new("muster", env!("CARGO_PKG_VERSION"));
    // Without this, an adapter's warnings come as if the model had said them.
    let notices = ClientSessionCapabilities::new().notices(NoticeCapabilities::new());
    let request = InitializeRequest::new(ProtocolVersion::V1)
        .client_info(client)
        .client_capabilities(ClientCapabilities::new().session(notices));
    let agent = connection.request(request).await?;
    if agent.protocol_version != ProtocolVersion::V1 {
        return Err(connection.failure(format!("it speaks ACP {}, not 1", agent.protocol_version)));
    }
    Ok(agent.agent_capabilities)
}

/// A cause that is more than a forgotten session will show again when a new one is opened.
async fn reopen(
    connection: &mut Connection,
    agent: &AgentCapabilities,
    id: &SessionId,
    launch: &Launch,
    servers: &[McpServer],
) -> Option<Settings> {
    if agent.session_capabilities.resume.is_some() {
        let resume = ResumeSessionRequest::new(id.clone(), &launch.cwd).mcp_servers(servers.to_vec());
        match connection.request(resume).await {
            Ok(session) => return Some(Settings::new(session.modes, session.config_options)),
            Err(error) => tracing::info!(%error, "a session could not be resumed"),
        }
    }
    if agent.load_session {
        let load = LoadSessionRequest::new(id.clone(), &launch.cwd).mcp_servers(servers.to_vec());
        match connection.request(load).await {
            Ok(session) => return Some(Settings::new(session.modes, session.config_options)),
            Err(error) => tracing::info!(%error, "a session could not be loaded"),
        }
    }
    None
}
