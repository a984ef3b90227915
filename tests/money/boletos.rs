//! A boleto is payable to the end of its due date in São Paulo, or of the next business day.

use chrono::{Datelike, NaiveDate, TimeDelta, Weekday};

use crate::harness::body::*;
use crate::harness::*;

/// Issues two boletos on this day, and shows that they are payable to the end of `last_day`.
fn assert_payable_through(app: &TestApp, issued: NaiveDate, last_day: NaiveDate) {
    app.advance_to(issued.and_hms_opt(15, 0, 0).unwrap().and_utc());
    let [early, late] = [(); 2].map(|()| app.create(INTENTS, intent("Boleto", 1_000)));
    assert_eq!(early["boleto"]["dueDate"], (issued + TimeDelta::days(3)).to_string());

    let day_after = last_day.succ_opt().unwrap();
    app.advance_to(day_after.and_hms_opt(2, 59, 59).unwrap().and_utc());
    app.pay_code(&early.string("/boleto/line")).send().expect(200);

    app.advance(1);
    app.pay_code(&late.string("/boleto/line")).send().refused(409);
    assert_eq!(app.operations("payment_intent")[0]["standing"], "expired");
}

fn in_july(app: &TestApp, weekday: Weekday) -> NaiveDate {
    NaiveDate::from_weekday_of_month_opt(app.now().year() + 1, 7, weekday, 1).unwrap()
}

#[test]
fn a_boleto_is_payable_to_the_last_second_of_its_due_date() {
    let app = TestApp::new();
    let monday = in_july(&app, Weekday::Mon);
    assert_payable_through(&app, monday, monday + TimeDelta::days(3));
}

#[test]
fn a_boleto_due_on_a_saturday_is_payable_on_the_monday() {
    let app = TestApp::new();
    let wednesday = in_july(&app, Weekday::Wed);
    assert_payable_through(&app, wednesday, wednesday + TimeDelta::days(5));
}

#[test]
fn a_boleto_due_on_a_holiday_is_payable_on_the_next_day() {
    let app = TestApp::new();
    let mut christmases =
        (app.now().year() + 1..).map(|year| NaiveDate::from_ymd_opt(year, 12, 25).unwrap());
    let christmas = christmases.find(|day| day.weekday() == Weekday::Wed).unwrap();
    assert_payable_through(&app, christmas - TimeDelta::days(3), christmas.succ_opt().unwrap());
}
