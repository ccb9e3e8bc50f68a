use crate::{error, session};

fn printed(values: &str) -> String {
    let mut session = session("");
    session.execute(format!("echo({values})")).unwrap();
    session.take_output().trim_end().into()
}

#[test]
fn a_number_prints_with_the_decimals_asked_for() {
    let calls = ["181, 2", "213.5, 2", "1.005, 2", "-0.001, 2", "2.5, 0", "1e20, 1", "0.1, 20", "9007199254740993, 1"];
    assert_eq!(
        printed(&calls.map(|call| format!("with_decimals({call})")).join(", ")),
        "181.00 213.50 1.01 0.00 3 100000000000000000000.0 0.10000000000000000000 9007199254740993.0"
    );
    assert!(error(session("").execute("echo(with_decimals(1, -1))")).contains("from 0 to 100"));
}

#[test]
fn dates_count_leap_days_and_run_backwards() {
    assert_eq!(printed("add_days('2024-02-28', 2), add_days('2000-01-01', -1)"), "2024-03-01 1999-12-31");
    assert_eq!(printed("days_between('1900-02-28', '1900-03-01'), days_between('2025-01-01', '2024-01-01')"), "1 -366");
    assert_eq!(printed("weekday('1970-01-01'), weekday('2026-04-12')"), "thursday sunday");
}

#[test]
fn what_is_no_date_is_refused() {
    for text in ["'2026-02-30'", "'2026-4-6'", "'06/04/2026'", "2026-04-06"] {
        assert!(
            error(session("").execute(format!("echo(weekday({text}))"))).contains("needs a date such as"),
            "{text}"
        );
    }
    for days in [3_000_000, i64::MAX] {
        assert!(error(session("").execute(format!("echo(add_days('2026-04-06', {days}))"))).contains("0 to 9999"));
    }
}
