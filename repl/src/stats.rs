//! What a run cost.

use std::cmp::Reverse;
use std::fs;
use std::time::Duration;

use stagecue_engine::Session;

const COSTLIEST: usize = 10;

pub fn report(session: &Session, loading: Duration, running: Duration) -> String {
    let firings = session.firings();
    let rate = firings as f64 / running.as_secs_f64().max(1e-9);
    let mut text = format!("firings  {firings} ({rate:.0} a second)\n");
    text += &format!("time     {:.1?} ({loading:.1?} loading, {running:.1?} running)\n", loading + running);
    if let Some(kilobytes) = peak_kilobytes() {
        text += &format!("memory   {:.1} MB at the peak\n", kilobytes / 1024.0);
    }
    text + &costliest_rules(session)
}

/// A table of the rules that took longest since profiling started.
pub fn costliest_rules(session: &Session) -> String {
    let mut costs = session.profile();
    costs.sort_by_key(|cost| Reverse(cost.matching + cost.acting));
    costs.truncate(COSTLIEST);
    let Some(width) = costs.iter().map(|cost| cost.rule.chars().count().max(4)).max() else { return String::new() };
    let rows = costs.iter().map(|cost| {
        format!("{:width$} {:>10} {:>10.1?} {:>10.1?}\n", cost.rule, cost.firings, cost.matching, cost.acting)
    });
    format!("\n{:width$} {:>10} {:>10} {:>10}\n{}", "rule", "firings", "matching", "acting", rows.collect::<String>())
}

/// Known on Linux only.
fn peak_kilobytes() -> Option<f64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()
}
