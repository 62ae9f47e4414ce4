//! A shell in a pod, over a WebSocket.

use k8s_openapi::api::core::v1;
use kube::Api;
use kube::api::AttachParams;
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt, copy, duplex};
use tokio_util::task::AbortOnDropHandle;

use crate::script::SHELL;
use crate::transport::Shell;

const BUFFER_BYTES: usize = 32 << 10;

/// The library's streams stay open when the socket fails or their other end is dropped, so each is passed through one
/// that closes.
pub(super) async fn shell(pods: &Api<v1::Pod>, name: &str) -> kube::Result<Shell> {
    let params = AttachParams::default().container(super::manifest::CONTAINER).stdin(true);
    let params = params.max_stdin_buf_size(BUFFER_BYTES).max_stdout_buf_size(BUFFER_BYTES);
    let mut process = pods.exec(name, SHELL, &params).await?;
    let [(stdin, input), (stdout, output), (stderr, errors)] = [(); 3].map(|()| duplex(BUFFER_BYTES));
    let feeding = pass_on(input, process.stdin().expect("it was asked for"));
    let output = pass_on(process.stdout().expect("it was asked for"), output);
    let errors = pass_on(process.stderr().expect("it was asked for"), errors);
    let status = process.take_status().expect("it is taken once");
    let end = tokio::spawn(async move {
        let _alive = (process, feeding);
        let Some(status) = status.await else { return false };
        let _ = tokio::join!(output, errors);
        status.status.as_deref() == Some("Success")
    });
    Ok(Shell {
        stdin: Box::new(stdin),
        stdout: Box::new(stdout),
        stderr: Box::new(stderr),
        end: AbortOnDropHandle::new(end),
    })
}

fn pass_on(
    mut from: impl AsyncRead + Send + Unpin + 'static,
    mut to: impl AsyncWrite + Send + Unpin + 'static,
) -> AbortOnDropHandle<()> {
    AbortOnDropHandle::new(tokio::spawn(async move {
        let _ = copy(&mut from, &mut to).await;
        let _ = to.shutdown().await;
    }))
}
