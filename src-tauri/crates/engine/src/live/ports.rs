//! Free ports for the names in `[worktree] ports`.

use std::collections::{BTreeMap, HashSet};
use std::net::{Ipv4Addr, TcpListener};
use std::ops::Range;
use std::sync::Mutex;

use muster_domain::config::PortName;

use crate::base::locked;

/// Below the range from which systems give outgoing connections their ports.
const RANGE: Range<u16> = 20_000..30_000;

/// The ports that have been given out. The system can't track them, since nothing may be listening on one yet.
#[derive(Default)]
pub(crate) struct Ports(Mutex<HashSet<u16>>);

impl Ports {
    /// Reserves the ports already in `ports`, and adds a free one for each name that has none.
    pub fn provide(&self, ports: &mut BTreeMap<String, u16>, names: &[PortName]) {
        let mut held = locked(&self.0);
        held.extend(ports.values());
        let first = fastrand::u16(RANGE);
        let mut free = (first..RANGE.end)
            .chain(RANGE.start..first)
            .filter(|port| !held.contains(port) && TcpListener::bind((Ipv4Addr::LOCALHOST, *port)).is_ok());
        for name in names {
            if !ports.contains_key(name.as_str()) {
                ports.extend(free.next().map(|port| (name.to_string(), port)));
            }
        }
        held.extend(ports.values());
    }

    pub fn release(&self, ports: &mut BTreeMap<String, u16>) {
        let ports = std::mem::take(ports);
        locked(&self.0).retain(|held| ports.values().all(|port| port != held));
    }
}
