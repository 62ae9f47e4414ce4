//! The engine's side of `keeper.sh`: it sends the pulse, hears the calls, and notices that the link is lost.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use muster_agent::{RunnerError, Writer};
use tokio::io::AsyncWriteExt;
use tokio::sync::{Notify, SetOnce, mpsc};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use super::Stream;
use crate::script::Script;
use crate::transport::{OnWait, Transport};
use crate::{Result, SiteSpec, locked};

const PULSES_PER_PATIENCE: u32 = 4;
/// Long enough to pull a large image.
const FIRST_ANSWER: Duration = Duration::from_secs(30 * 60);
/// The keeper gives its processes three seconds to end.
const FAREWELL: Duration = Duration::from_secs(6);

/// What the other machine says about one of its processes.
pub(crate) enum Call {
    Exited(u8),
    /// The mirror's files or commit have changed.
    Changed,
    /// It has started a relay to the board, whose pipes have this number.
    Board(u32),
}

pub(crate) struct Keeper {
    shared: Arc<Shared>,
    _watch: AbortOnDropHandle<()>,
}

#[derive(Default)]
struct Shared {
    listeners: Mutex<HashMap<String, mpsc::Sender<Call>>>,
    send_a_pulse: Notify,
    pulse_came_back: Notify,
    hang_up: CancellationToken,
    lost: SetOnce<String>,
}

impl Keeper {
    /// Also returns the machine's folder for sites, its `PATH` and its `HOME`.
    pub(super) async fn start(
        site: &SiteSpec,
        link: &str,
        transport: Arc<dyn Transport>,
        on_wait: OnWait<'_>,
    ) -> Result<(Self, [String; 3])> {
        let patience = site.patience();
        let script = Script::default()
            .set("name", &site.name)
            .set("link", link)
            .set("patience", patience.as_secs().to_string())
            .set("keeps_files", if site.runner.keeps_files() { "yes" } else { "" })
            .then(include_str!("../../scripts/processes.sh"))
            .then(include_str!("../../scripts/keeper.sh"));
        let mut stream = Stream::begin(transport.connect(on_wait).await?, &script).await;
        let silent = |_| RunnerError::Lost("it did not answer".to_owned());
        if !timeout(FIRST_ANSWER, stream.greeted()).await.map_err(silent)? {
            return Err(transport.refusal(&stream.complaint().await));
        }
        let facts = timeout(2 * patience, read_facts(&mut stream)).await.map_err(silent)??;

        let shared = Arc::new(Shared::default());
        let watch = tokio::spawn(watch(stream, shared.clone(), transport, patience));
        Ok((Self { shared, _watch: AbortOnDropHandle::new(watch) }, facts))
    }

    /// The calls about `process`, from now on.
    pub fn listen(&self, process: &str) -> mpsc::Receiver<Call> {
        let (sender, calls) = mpsc::channel(64);
        let mut listeners = locked(&self.shared.listeners);
        listeners.retain(|_, sender| !sender.is_closed());
        listeners.insert(process.to_owned(), sender);
        calls
    }

    pub fn has_processes(&self) -> bool {
        locked(&self.shared.listeners).values().any(|listener| !listener.is_closed())
    }

    pub fn is_lost(&self) -> bool {
        self.shared.lost.initialized()
    }

    pub async fn lost(&self) -> RunnerError {
        RunnerError::Lost(self.shared.lost.wait().await.clone())
    }

    /// Sends a pulse, and waits for it to come back.
    pub async fn require_alive(&self) -> Result<()> {
        let answer = self.shared.pulse_came_back.notified();
        self.shared.send_a_pulse.notify_one();
        tokio::select! {
            biased;
            lost = self.lost() => Err(lost),
            () = answer => Ok(()),
        }
    }

    /// Closes the keeper's input, and waits for it to end the link's processes.
    pub async fn hang_up(&self) {
        self.shared.hang_up.cancel();
        let _ = timeout(FAREWELL, self.lost()).await;
    }
}

async fn read_facts(stream: &mut Stream) -> Result<[String; 3]> {
    let status = stream.line().await.unwrap_or_default();
    if let Some(program) = status.strip_prefix("lacks ") {
        let hint = "A runner is Linux with git, coreutils, grep and tar. Install what is missing there.";
        return Err(RunnerError::unusable(format!("the runner lacks {program}"), hint));
    }
    match [stream.line().await, stream.line().await, stream.line().await] {
        [Some(root), Some(path), Some(home)] if status == "ready" => Ok([root, path, home]),
        _ => Err(RunnerError::unusable(
            format!("no folder could be made on the runner: {}", stream.complaint().await),
            "Muster writes to ~/.cache on a host, and to /tmp in a container or a pod.",
        )),
    }
}

async fn watch(mut stream: Stream, shared: Arc<Shared>, transport: Arc<dyn Transport>, patience: Duration) {
    let pulses =
        tokio::spawn(send_pulses(stream.take_stdin(), shared.clone(), patience / PULSES_PER_PATIENCE));
    let _pulses = AbortOnDropHandle::new(pulses);
    let cause = loop {
        match timeout(patience, stream.line()).await {
            Ok(Some(line)) => shared.hear(&line),
            Ok(None) if shared.hang_up.is_cancelled() => break "Muster has closed the connection".to_owned(),
            Ok(None) => match transport.fate().await {
                Some(fate) => break fate,
                None => break stream.complaint().await,
            },
            Err(_) => break format!("it has not answered for {} seconds", patience.as_secs()),
        }
    };
    let _ = shared.lost.set(cause);
}

async fn send_pulses(mut input: Writer, shared: Arc<Shared>, interval: Duration) {
    while input.write_all(b"\n").await.is_ok() {
        tokio::select! {
            () = sleep(interval) => {}
            () = shared.send_a_pulse.notified() => {}
            () = shared.hang_up.cancelled() => return,
        }
    }
}

impl Shared {
    fn hear(&self, line: &str) {
        let (process, call) = match line.split(' ').collect::<Vec<_>>()[..] {
            ["pulse"] => return self.pulse_came_back.notify_waiters(),
            ["exit", process, code] => (process, code.parse().map(Call::Exited)),
            ["changed", process] => (process, Ok(Call::Changed)),
            ["board", process, pipes] => (process, pipes.parse().map(Call::Board)),
            _ => return,
        };
        if let (Some(listener), Ok(call)) = (locked(&self.listeners).get(process), call) {
            // The queue is full only if the machine floods it.
            let _ = listener.try_send(call);
        }
    }
}
