//! One connection to a site: the keeper, and the shells that run beside it.

mod keeper;
mod stream;

use std::sync::Arc;

use muster_agent::RunnerError;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, copy, empty};

pub(crate) use self::keeper::{Call, Keeper};
pub(crate) use self::stream::Stream;
use crate::script::Script;
use crate::transport::{OnWait, Shell, Transport};
use crate::{Result, SiteSpec};

/// The most that a script may send back.
const MOST_BYTES: u64 = 1 << 30;

pub(crate) struct Link {
    transport: Arc<dyn Transport>,
    pub keeper: Keeper,
    /// The folder of all sites on the machine.
    pub root: String,
    /// The site's own folder.
    pub folder: String,
    /// The folder for what lasts only as long as the link.
    pub run: String,
    /// What the marks of the link's processes begin with.
    pub mark: String,
    /// What every script begins with.
    preamble: Script,
}

impl Link {
    pub async fn open(site: &SiteSpec, transport: Arc<dyn Transport>, on_wait: OnWait<'_>) -> Result<Self> {
        let id = crate::site::random_id();
        let (keeper, [root, path, home]) = Keeper::start(site, &id, transport.clone(), on_wait).await?;
        let folder = format!("{root}/{}", site.name);
        let run = format!("{folder}/link-{id}");
        let preamble = Script::default().export("PATH", &path).export("HOME", &home);
        let preamble = preamble.set("run", &run).set("work", format!("{folder}/work"));
        Ok(Self { transport, keeper, root, folder, run, mark: format!("{}/{id}", site.name), preamble })
    }

    /// The mirror's path.
    pub fn work(&self) -> String {
        format!("{}/work", self.folder)
    }

    pub fn script(&self) -> Script {
        self.preamble.clone()
    }

    /// Starts a script whose streams the caller uses.
    pub async fn start(&self, script: &Script) -> Result<Stream> {
        self.unless_lost(async {
            let mut stream = Stream::begin(self.transport.shell().await?, script).await;
            if stream.greeted().await { Ok(stream) } else { Err(RunnerError::Lost(stream.complaint().await)) }
        })
        .await
    }

    /// Runs a script to its end.
    pub async fn run(
        &self,
        script: &Script,
        mut input: impl AsyncRead + Send + Unpin,
        output: &mut (impl AsyncWrite + Send + Unpin),
    ) -> Result<()> {
        self.unless_lost(async {
            let mut stream = self.start(script).await?;
            let mut stdin = stream.take_stdin();
            let feed = async move {
                // If the script stops reading, its exit says why.
                let _ = copy(&mut input, &mut stdin).await;
            };
            let mut limited = (&mut stream.stdout).take(MOST_BYTES);
            let ((), received) = tokio::join!(feed, copy(&mut limited, output));
            if received? == MOST_BYTES {
                let cause = format!("the runner sent back more than {} GiB at once", MOST_BYTES >> 30);
                return Err(RunnerError::unusable(cause, "Have git ignore what is not part of the work."));
            }
            output.flush().await?;
            if stream.succeeded().await {
                return Ok(());
            }
            let cause = format!("a step failed on the runner: {}", stream.complaint().await);
            Err(RunnerError::unusable(
                cause,
                "Mend that, then try again. The work is kept up to its last snapshot.",
            ))
        })
        .await
    }

    /// Runs a script that has no input, and returns its output.
    pub async fn ask(&self, script: &Script) -> Result<String> {
        let mut output = Vec::new();
        self.run(script, empty(), &mut output).await?;
        Ok(String::from_utf8_lossy(&output).into_owned())
    }

    pub fn dial(&self, port: u16) -> Option<Result<Shell>> {
        self.transport.dial(port)
    }

    /// When the link is lost, every shell fails in its own way. Only the keeper knows the cause.
    async fn unless_lost<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let outcome = tokio::select! {
            biased;
            lost = self.keeper.lost() => return Err(lost),
            outcome = work => outcome,
        };
        if outcome.is_err() {
            self.keeper.require_alive().await?;
        }
        outcome
    }
}
