//! Reads from a rate limit's message when the limit ends.

use std::sync::LazyLock;
use std::time::Duration;

use jiff::civil::{Date, Time};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Zoned};
use regex::Regex;

const BEFORE_A_LENGTH: [&str; 5] =
    ["try again in ", "retry in ", "retry after ", "retry-after: ", "reset after "];
const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
/// Agents leave the seconds out, so a limit can last until the end of the minute that they name.
const MINUTE: SignedDuration = SignedDuration::from_mins(1);
/// A time that passed less than this long ago is put down to clock skew, and doesn't mean tomorrow.
const CLOCK_ERROR: SignedDuration = SignedDuration::from_mins(10);

/// Claude Code's "resets Jan 3, 2027, 5pm (Europe/Berlin)", and Codex's "try again at Jan 3rd, 2027 5:00 PM".
static MOMENT: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?xi) (?: resets | try\ again\ at ) \s
        (?: (?<month>[a-z]{3}) \s (?<day>\d{1,2}) (?:st|nd|rd|th)? (?: ,\s (?<year>\d{4}) )? (?: , | \s at )? \s )?
        (?<hour>\d{1,2}) (?: : (?<minute>\d\d) )? \s? (?<half>[ap]m)
        (?: \s \( (?<zone>[^)]+) \) )?";
    Regex::new(pattern).expect("the pattern is valid")
});

/// How long to wait from `now`, if the text gives a length of time or a time that is still to come.
pub(crate) fn wait_named_in(text: &str, now: &Zoned) -> Option<Duration> {
    let until_moment = || Duration::try_from(now.duration_until(&moment_in(text, now)?)).ok();
    length_in(&text.to_lowercase()).or_else(until_moment).filter(|wait| !wait.is_zero())
}

/// Reads "20s", "1.5 seconds", "250ms" and "1h 5m".
fn length_in(text: &str) -> Option<Duration> {
    let mut rest = BEFORE_A_LENGTH.iter().find_map(|opening| Some(text.split_once(opening)?.1))?;
    let mut seconds = 0.0;
    while let digits @ 1.. = rest.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(rest.len())
        && let Ok(number) = rest[..digits].parse::<f64>()
    {
        rest = rest[digits..].trim_start();
        let units = [("ms", 0.001), ("milli", 0.001), ("m", 60.0), ("h", 3600.0), ("d", 86_400.0)];
        seconds +=
            number * units.iter().find(|(unit, _)| rest.starts_with(unit)).map_or(1.0, |(_, length)| *length);
        rest = rest.trim_start_matches(char::is_alphabetic).trim_start();
    }
    Duration::try_from_secs_f64(seconds).ok().filter(|wait| !wait.is_zero())
}

/// Reads a time of day. The zone defaults to this machine's, and the date to the time's next occurrence.
fn moment_in(text: &str, now: &Zoned) -> Option<Zoned> {
    let parts = MOMENT.captures(text)?;
    let number = |name: &str| parts.name(name)?.as_str().parse::<i8>().ok();
    let zone = parts.name("zone").and_then(|name| TimeZone::get(name.as_str()).ok());
    let now = now.with_time_zone(zone.unwrap_or_else(|| now.time_zone().clone()));
    let afternoon = if parts["half"].eq_ignore_ascii_case("pm") { 12 } else { 0 };
    let time = Time::new(number("hour")? % 12 + afternoon, number("minute").unwrap_or(0), 0, 0).ok()?;
    let on =
        |date: Date| date.to_datetime(time).to_zoned(now.time_zone().clone()).ok()?.checked_add(MINUTE).ok();

    let Some(month) = parts.name("month") else {
        let days = [now.date().yesterday().ok()?, now.date(), now.date().tomorrow().ok()?];
        return days.into_iter().filter_map(on).find(|moment| moment.duration_until(&now) < CLOCK_ERROR);
    };
    let month = MONTHS.iter().position(|name| name.eq_ignore_ascii_case(month.as_str()))? + 1;
    let year = parts.name("year").map_or(Some(now.year()), |year| year.as_str().parse().ok())?;
    on(Date::new(year, month.try_into().ok()?, number("day")?).ok()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wait(text: &str) -> Option<Duration> {
        wait_named_in(text, &"2026-12-29T16:00[UTC]".parse().unwrap())
    }

    #[test]
    fn a_length_is_read_in_any_unit() {
        for (text, millis) in [
            ("Try again in 1.5s.", 1_500),
            ("retry in 250ms", 250),
            ("try again in 1 hour 5 minutes.", 3_900_000),
            ("Your quota will reset after 2h3m4s.", 7_384_000),
        ] {
            assert_eq!(wait(text), Some(Duration::from_millis(millis)), "{text}");
        }
        assert_eq!(wait("try again in a while"), None);
    }

    #[test]
    fn a_time_is_read_in_its_zone_and_waited_for_to_the_end_of_its_minute() {
        for (text, minutes) in [
            ("You've hit your 5-hour limit · resets 7:56pm (Europe/Berlin)", 2 * 60 + 57),
            ("resets 12am (UTC)", 8 * 60 + 1),
            ("resets 12pm (America/New_York)", 61),
            ("resets 3am (Asia/Tokyo)", 2 * 60 + 1),
            ("resets Dec 31, 5pm (Europe/Berlin)", 48 * 60 + 1),
            ("resets Dec 31 at 4pm (UTC)", 48 * 60 + 1),
            ("resets Jan 3, 2027, 5:30pm (Europe/Berlin)", 120 * 60 + 31),
            ("or try again at 4:00 PM.", 1),
            ("Try again at Jan 1st, 2027 4:05 PM.", 72 * 60 + 6),
        ] {
            assert_eq!(wait(text), Some(Duration::from_secs(minutes * 60)), "{text}");
        }
    }

    #[test]
    fn a_time_that_has_just_passed_or_makes_no_sense_is_no_wait() {
        for text in ["resets 3:55pm (UTC)", "resets Dec 28, 4pm", "resets Feb 31, 4pm", "resets 4:75pm"] {
            assert_eq!(wait(text), None, "{text}");
        }
    }
}
