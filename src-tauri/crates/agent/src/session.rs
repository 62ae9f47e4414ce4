//! A conversation with an agent, from the start of its process to the end.

use std::path::PathBuf;
use std::pin::pin;
use std::time::Duration;

use agent_client_protocol::schema::ProtocolVersion;
use agent_client_protocol::v1::schema::{
    AgentCapabilities, ClientCapabilities, ClientSessionCapabilities, Implementation, InitializeRequest,
    InitializeResponse, LoadSessionRequest, McpServer, NewSessionRequest, NoticeCapabilities,
    ResumeSessionRequest, SessionId, SessionUpdate,
};
use muster_api::{Attachment, LogEntry, Offer, Permissions};
use serde_json::Value;
use tokio::sync::mpsc;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use crate::connection::Connection;
use crate::inbound::{Inbound, Inbox};
use crate::release::require_recent;
use crate::settings::Settings;
use crate::turn::Turn;
use crate::{Board, Error, Host, Preset, TurnEnd, Update, message};

/// Agents take seconds to start, and many times that when a dozen start at once.
pub(crate) const OPEN_DEADLINE: Duration = Duration::from_secs(90);
const SIGN_IN_DEADLINE: Duration = Duration::from_secs(10);

#[derive(Clone, Default)]
pub struct Launch {
    /// What its errors call it, unless it is a preset. Its program may be only an interpreter, such as `python3`.
    pub name: Option<String>,
    pub command: Vec<String>,
    /// An absolute path.
    pub cwd: PathBuf,
    /// Added to the inherited environment.
    pub env: Vec<(String, String)>,
    pub host: Host,
    pub board: Option<Board>,
    pub model: Option<String>,
    pub effort: Option<String>,
    pub permissions: Permissions,
    /// The id of an earlier session to continue.
    pub resume: Option<String>,
}

impl Launch {
    pub(crate) fn program(&self) -> &str {
        self.command.first().map_or("", String::as_str)
    }

    /// A preset goes by its program, from which an error tells its title and how to sign in.
    pub(crate) fn name_in_errors(&self) -> &str {
        let is_no_preset = |name: &&str| Preset::of(name).or(Preset::of(self.program())).is_none();
        self.name.as_deref().filter(is_no_preset).unwrap_or(self.program())
    }
}

/// Dropping it kills the agent's process and all that it started.
pub struct Session {
    connection: Connection,
    inbox: Inbox,
    updates: mpsc::Sender<Update>,
    launch: Launch,
    opened: Opened,
    early: Early,
}

struct Opened {
    id: SessionId,
    resumed: bool,
    offer: Offer,
    agent: AgentCapabilities,
    notices: Vec<String>,
}

/// Messages that arrived while the session was opening.
#[derive(Default)]
struct Early {
    /// Held for the first turn, so that they are logged inside one.
    strays: Vec<Inbound>,
    commands: Option<Inbound>,
    signed_in: Option<bool>,
}

impl Early {
    /// Keeps what the first turn needs. Other updates replay the conversation, which the log already has.
    fn keep(&mut self, inbound: Inbound) {
        match &inbound {
            Inbound::Stray(_) => self.strays.push(inbound),
            Inbound::SignedIn(is_signed_in) => self.signed_in = Some(*is_signed_in),
            Inbound::Update(update) if matches!(**update, SessionUpdate::AvailableCommandsUpdate(_)) => {
                self.commands = Some(inbound);
            }
            Inbound::Update(_) | Inbound::Permission(_) => {}
        }
    }
}

impl Session {
    /// Starts the agent and readies it for a prompt. Nothing is sent to `updates` outside a turn.
    pub async fn open(launch: Launch, updates: mpsc::Sender<Update>) -> Result<Self, Error> {
        let (mut connection, mut inbox) = Connection::open(&launch).await?;
        let mut early = Early::default();
        let opened = {
            let mut opening = pin!(timeout(OPEN_DEADLINE, handshake(&mut connection, &launch)));
            loop {
                tokio::select! {
                    biased;
                    Some(inbound) = inbox.recv() => early.keep(inbound),
                    opened = &mut opening => break opened,
                }
            }
        };
        let Ok(opened) = opened else {
            let seconds = OPEN_DEADLINE.as_secs();
            return Err(connection.failure(format!("it did not open an ACP session in {seconds} seconds")));
        };
        Ok(Self { connection, inbox, updates, launch, opened: opened?, early })
    }

    pub fn id(&self) -> &str {
        &self.opened.id.0
    }

    /// Whether the agent remembers the session that [`Launch::resume`] named.
    pub fn resumed(&self) -> bool {
        self.opened.resumed
    }

    pub fn offer(&self) -> &Offer {
        &self.opened.offer
    }

    /// Fails if the agent reports that it is signed out, and passes if it reports nothing. No model is called.
    pub async fn require_signed_in(&mut self) -> Result<(), Error> {
        let tells = self.opened.agent.meta.as_ref().is_some_and(|meta| meta.contains_key("authStatus"));
        let mut overdue = pin!(sleep(SIGN_IN_DEADLINE));
        while tells && self.early.signed_in.is_none() {
            tokio::select! {
                Some(inbound) = self.inbox.recv() => self.early.keep(inbound),
                () = &mut overdue => break,
            }
        }
        if self.early.signed_in == Some(false) {
            return Err(Error::NotSignedIn {
                program: self.connection.program.clone(),
                cause: "it has no account or key".into(),
            });
        }
        Ok(())
    }

    /// Runs one turn, and sends all of its updates before it returns.
    ///
    /// Close the session after a cancelled turn: some agents leave their commands running.
    pub async fn prompt(
        &mut self,
        text: &str,
        attachments: &[Attachment],
        cancel: &CancellationToken,
    ) -> Result<TurnEnd, Error> {
        let mut turn = Turn::new(&self.updates, &self.launch);
        turn.log(self.opened.notices.drain(..).map(|text| LogEntry::Notice { text }).collect()).await;
        for inbound in self.early.strays.drain(..).chain(self.early.commands.take()) {
            turn.receive(inbound).await;
        }
        let prompt = message::blocks(text, attachments, self.opened.agent.prompt_capabilities.image);
        turn.run(&mut self.connection, &mut self.inbox, &self.opened.id, prompt, cancel).await
    }

    /// Ends the process and its descendants, within a few seconds.
    pub async fn close(self) {
        self.connection.close().await;
    }
}

async fn handshake(connection: &mut Connection, launch: &Launch) -> Result<Opened, Error> {
    // Without this capability, an adapter's warnings arrive as if the model had said them.
    let notices = ClientSessionCapabilities::new().notices(NoticeCapabilities::new());
    let agent = initialize(connection, ClientCapabilities::new().session(notices)).await?.agent_capabilities;
    let describe = |board: &Board| board.server_for(&agent.mcp_capabilities, connection.board_relay());
    let servers = Vec::from_iter(launch.board.iter().map(describe));
    let mut notices = Vec::new();

    let mut earlier = None;
    if let Some(id) = launch.resume.clone().map(SessionId::new) {
        earlier = reopen(connection, &agent, &id, launch, &servers).await.map(|opened| (id, opened));
        if earlier.is_none() {
            notices.push("The agent could not continue its conversation, so this is a new one.".to_owned());
        }
    }
    let resumed = earlier.is_some();
    let (id, opened) = match earlier {
        Some(session) => session,
        None => {
            let new = connection
                .request_json("session/new", NewSessionRequest::new(&launch.cwd).mcp_servers(servers))
                .await?;
            let id = new["sessionId"]
                .as_str()
                .ok_or_else(|| connection.failure("it gave its session no id".to_owned()))?;
            (SessionId::new(id), new)
        }
    };

    // The model comes first, because changing it can change the others.
    let mut settings = Settings { connection, session: id.clone(), opened };
    let models = settings.offer().models;
    if let Some(model) = &launch.model {
        settings.set_model(model).await?;
    }
    let offer = Offer { models, ..settings.offer() };
    if let Some(effort) = &launch.effort {
        settings.set_effort(effort).await?;
    }
    if let Some(mode) = settings.set_mode(launch.permissions).await? {
        notices.push(format!("The agent runs in its own mode, \"{mode}\", and may act without asking."));
    }
    Ok(Opened { id, resumed, offer, agent, notices })
}

pub(crate) async fn initialize(
    connection: &mut Connection,
    capabilities: ClientCapabilities,
) -> Result<InitializeResponse, Error> {
    let client = Implementation::new("muster", env!("CARGO_PKG_VERSION"));
    let request =
        InitializeRequest::new(ProtocolVersion::V1).client_info(client).client_capabilities(capabilities);
    let agent = connection.request(request).await?;
    if agent.protocol_version != ProtocolVersion::V1 {
        return Err(connection.failure(format!("it speaks ACP {}, not 1", agent.protocol_version)));
    }
    agent.agent_info.as_ref().map_or(Ok(()), require_recent)?;
    Ok(agent)
}

/// Tries to continue an earlier session. Errors are only logged: a serious one recurs when a new session is opened.
async fn reopen(
    connection: &mut Connection,
    agent: &AgentCapabilities,
    id: &SessionId,
    launch: &Launch,
    servers: &[McpServer],
) -> Option<Value> {
    if agent.session_capabilities.resume.is_some() {
        let resume = ResumeSessionRequest::new(id.clone(), &launch.cwd).mcp_servers(servers.to_vec());
        match connection.request_json("session/resume", resume).await {
            Ok(opened) => return Some(opened),
            Err(error) => tracing::info!(%error, "a session could not be resumed"),
        }
    }
    if agent.load_session {
        let load = LoadSessionRequest::new(id.clone(), &launch.cwd).mcp_servers(servers.to_vec());
        match connection.request_json("session/load", load).await {
            Ok(opened) => return Some(opened),
            Err(error) => tracing::info!(%error, "a session could not be loaded"),
        }
    }
    None
}
