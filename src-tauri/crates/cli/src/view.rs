//! How the API's larger results read in a terminal.

pub mod audit;
pub mod comment;
pub mod diff;
pub mod job;
pub mod log;
pub mod settings;
pub mod task;
pub mod timeline;

use jiff::tz::TimeZone;
use muster_api::Timestamp;

/// In the local time zone.
pub fn time(at: Timestamp) -> String {
    let at = jiff::Timestamp::from_millisecond(at).unwrap_or_default();
    at.to_zoned(TimeZone::system()).strftime("%Y-%m-%d %H:%M").to_string()
}

/// "1 hunk", "2 hunks".
fn count(number: u32, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
