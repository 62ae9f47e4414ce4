//! How the API's larger results read in a terminal.

pub mod aids;
pub mod attempts;
pub mod audit;
pub mod comment;
pub mod diff;
pub mod digest;
pub mod evidence;
pub mod forge;
pub mod job;
pub mod log;
pub mod packages;
pub mod runner;
pub mod sandbox;
pub mod settings;
pub mod task;
pub mod team;
pub mod timeline;
pub mod workflow;

use jiff::tz::TimeZone;
use muster_api::{Timestamp, Usage};
use muster_domain::naming::count;

/// Formats a time in the local time zone.
pub fn time(at: Timestamp) -> String {
    let at = jiff::Timestamp::from_millisecond(at).unwrap_or_default();
    at.to_zoned(TimeZone::system()).strftime("%Y-%m-%d %H:%M").to_string()
}

/// Formats a cost. An unknown cost is never shown as zero.
pub fn cost(usage: &Usage) -> String {
    match usage.dollars {
        None => "unknown".to_owned(),
        Some(dollars) if usage.unpriced_turns > 0 => format!("at least ${dollars:.2}"),
        Some(dollars) if dollars > 0.0 && dollars < 0.005 => "under $0.01".to_owned(),
        Some(dollars) => format!("${dollars:.2}"),
    }
}
