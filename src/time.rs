//! Instants, in UTC to the millisecond, and the ways people type them.

use std::time::Duration;

use chrono::{
    DateTime, Datelike, NaiveDate, NaiveDateTime, NaiveTime, SecondsFormat, SubsecRound, TimeDelta,
    Utc,
};

pub type Time = DateTime<Utc>;

pub fn now() -> Time {
    Utc::now().trunc_subsecs(3)
}

pub fn from_millis(millis: i64) -> Time {
    Time::from_timestamp_millis(millis).unwrap_or_default()
}

pub fn format(time: Time) -> String {
    time.to_rfc3339_opts(SecondsFormat::Millis, true)
}

/// To the minute, on the user's own clock.
pub fn local(time: Time) -> String {
    time.with_timezone(&chrono::Local).format("%Y-%m-%d %H:%M").to_string()
}

/// The date on the user's own clock.
pub fn day(time: Time) -> NaiveDate {
    time.with_timezone(&chrono::Local).date_naive()
}

/// Reads a file's timestamp, or a bare date that starts with its year. Without a zone it is UTC,
/// so that it means the same on every machine.
pub fn parse(text: &str) -> Result<Time, String> {
    parse_with(text, |time| time.and_utc())
}

/// Reads what the user types, on their own clock.
fn parse_typed(text: &str) -> Result<Time, String> {
    parse_with(text, |time| {
        // A change of the clocks may leave out an hour.
        let mut tries = (0..2).map(|hours| time + TimeDelta::hours(hours));
        let local = tries.find_map(|time| time.and_local_timezone(chrono::Local).earliest());
        local.map_or(time.and_utc(), |time| time.to_utc())
    })
}

fn parse_with(text: &str, in_zone: fn(NaiveDateTime) -> Time) -> Result<Time, String> {
    let text = text.trim();
    if let Ok(time) = text.parse() {
        return Ok(time);
    }
    // With the month as a word, the order leaves no doubt.
    let spelt = ["%d %B %Y", "%B %d, %Y", "%B %d %Y", "%d-%B-%Y"]
        .iter()
        .find_map(|it| NaiveDate::parse_from_str(text, it).ok());
    if let Some(date) = spelt.filter(|date| date.year() > 999) {
        return Ok(in_zone(date.and_time(NaiveTime::MIN)));
    }
    let (date, clock) = text.split_once(['T', ' ']).unwrap_or((text, "00:00"));
    let date = date.trim_end_matches('日').replace(['/', '.', '年', '月'], "-");
    let has_year_first = date.find('-') == Some(4);
    match (date.parse::<NaiveDate>(), clock.trim().trim_end_matches('Z').parse::<NaiveTime>()) {
        (Ok(date), Ok(clock)) if has_year_first && text.ends_with('Z') => {
            Ok(date.and_time(clock).and_utc())
        }
        (Ok(date), Ok(clock)) if has_year_first => Ok(in_zone(date.and_time(clock))),
        _ => Err("expected a date with the year first, such as 2027-01-31".to_owned()),
    }
}

/// Reads a date, or a span such as `30d` counted back from now.
pub fn parse_past(text: &str) -> Result<Time, String> {
    parse_relative(text, Time::checked_sub_signed)
}

/// Reads a date, or a span such as `30d` counted on from now. One that has passed is refused.
pub fn parse_future(text: &str) -> Result<Time, String> {
    let time = parse_relative(text, Time::checked_add_signed)?;
    if time > now() { Ok(time) } else { Err(format!("{} is in the past", local(time))) }
}

fn parse_relative(text: &str, shift: fn(Time, TimeDelta) -> Option<Time>) -> Result<Time, String> {
    let shifted = || shift(now(), TimeDelta::from_std(parse_span(text).ok()?).ok()?);
    parse_typed(text).or_else(|fault| shifted().ok_or(format!("{fault}, or a span such as 30d")))
}

/// Reads a span in any letter case, so `10M` is ten minutes.
pub fn parse_span(text: &str) -> Result<Duration, String> {
    humantime::parse_duration(&text.trim().to_lowercase())
        .map_err(|_| "expected a span such as 90s, 10m or 2h, or 0".to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dates_are_read_as_people_type_them() {
        for typed in [
            "2027-01-31",
            "2027/1/31",
            " 2027.1.31 ",
            "2027年1月31日",
            "31 Jan 2027",
            "2027-01-31T08:00:00+08:00",
        ] {
            assert_eq!(
                parse(typed).map(format).as_deref(),
                Ok("2027-01-31T00:00:00.000Z"),
                "{typed}"
            );
        }
        assert_eq!(
            parse("2027-01-31 09:30").map(format).as_deref(),
            Ok("2027-01-31T09:30:00.000Z")
        );
    }

    #[test]
    fn ambiguous_dates_are_refused() {
        for typed in ["01/02/2027", "1/2/27", "2027-02-30", "soon"] {
            assert!(parse_past(typed).is_err(), "{typed}");
        }
    }

    #[test]
    fn spans_count_from_now() {
        let month_ago = parse_past("30D").unwrap();
        assert_eq!((now() - month_ago).num_days(), 30);
        assert!(parse_future("1h").unwrap() > now());
    }
}
