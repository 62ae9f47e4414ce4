//! Forwards a preview's ports from this machine's loopback address to the site's.

use std::net::Ipv4Addr;
use std::sync::Arc;

use muster_agent::{Reader, RunnerError};
use tokio::io::{AsyncWriteExt, copy};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;

use crate::link::{Link, Stream};
use crate::transport::Shell;
use crate::{Result, Site};

/// `sh` can't open a socket, and bash is in nearly every image for developers.
const DIAL: &str = r#"exec bash -c 'exec 3<>"/dev/tcp/localhost/$0" 4<&0 || exit; { cat <&4 >&3; kill $$; } >/dev/null 2>&1 & exec cat <&3' "$port""#;

/// The ports stay open for as long as any of a site's previews holds this.
pub(crate) type Forwards = JoinSet<()>;

pub(crate) async fn open(site: &Site, link: &Arc<Link>, ports: &[u16]) -> Result<Arc<Forwards>> {
    let mut shared = site.forwards.lock().await;
    if let Some(forwards) = shared.upgrade() {
        return Ok(forwards);
    }
    let mut forwards = Forwards::new();
    for &port in ports {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await.map_err(|error| {
            RunnerError::unusable(
                format!("port {port} can't be forwarded: {error}"),
                "Stop what is using it.",
            )
        })?;
        forwards.spawn(forward(listener, link.clone()));
    }
    let forwards = Arc::new(forwards);
    *shared = Arc::downgrade(&forwards);
    Ok(forwards)
}

async fn forward(listener: TcpListener, link: Arc<Link>) {
    let Ok(address) = listener.local_addr() else { return };
    let mut connections = JoinSet::new();
    while let Ok((socket, _)) = listener.accept().await {
        while connections.try_join_next().is_some() {}
        let link = link.clone();
        connections.spawn(async move { carry(socket, &link, address.port()).await });
    }
}

async fn carry(mut socket: TcpStream, link: &Link, port: u16) -> Result<()> {
    let (mut there_in, mut there_out, _alive): (_, Reader, _) = match link.dial(port).transpose()? {
        Some(Shell { stdin, stdout, stderr, end }) => (stdin, stdout, (stderr, end)),
        None => {
            let script = link.script().export("MUSTER_PROCESS", &format!("{}/port", link.mark));
            let Stream { stdin, stdout, stderr, end, .. } =
                link.start(&script.set("port", port.to_string()).then(DIAL)).await?;
            (stdin, Box::new(stdout), (stderr, end))
        }
    };
    let (mut here_out, mut here_in) = socket.split();
    // Browsers never close half of a connection, so the end of either direction is the end of both.
    tokio::select! {
        _ = copy(&mut here_out, &mut there_in) => {}
        _ = copy(&mut there_out, &mut here_in) => here_in.shutdown().await?,
    }
    Ok(())
}
