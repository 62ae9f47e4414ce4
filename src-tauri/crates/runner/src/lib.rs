//! Runs agents and commands on other machines: over SSH, in a container or on Kubernetes.
//!
//! Nothing of Muster is installed there. Each step is a short script for `sh`, so a machine needs only git and the
//! usual tools. From the bottom:
//!
//! - A transport starts a shell on the machine. It is all that differs between the three kinds.
//! - A link is one connection to a site. Its keeper ends the site's processes when the engine falls silent.
//! - A [`Site`] is a folder on a host, a container or a pod. It holds a mirror of one folder of this machine.
//! - A [`Remote`] is one use of a site, and implements [`muster_agent::Runner`].
//!
//! All that comes back is untrusted. This crate knows nothing of tasks or of the database.

mod board;
mod files;
mod inspection;
mod link;
mod mirror;
mod origin;
mod paths;
mod ports;
mod process;
mod remote;
mod script;
mod site;
mod transport;

pub use inspection::inspect;
pub use origin::{Incoming, Origin, RepositorySettings, Version};
pub use remote::{Plan, Remote, Setup};
pub use site::{Site, SiteSpec, random_id};
pub use transport::container::image_in;
pub use transport::kubernetes::current_context;

use std::sync::{Mutex, MutexGuard, PoisonError};

type Result<T> = std::result::Result<T, muster_agent::RunnerError>;

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
