//! The table, a row at a time, with a line under it that says what is running.

use std::io::{self, IsTerminal, Write};

use super::text::{self, DIM};
use crate::{Scenario, Trial};

const SCENARIO_WIDTH: usize = 18;
const ERASE_LINE: &str = "\r\x1b[K";

pub struct Progress {
    table: Box<dyn Write>,
    /// A log would keep every state of the line that is redrawn, so only a terminal gets it.
    live: bool,
    route_width: usize,
}

impl Progress {
    pub fn new(table: impl Write + 'static) -> Self {
        Self { table: Box::new(table), live: io::stderr().is_terminal(), route_width: 0 }
    }

    pub(crate) fn running(&mut self, scenarios: &[Scenario], done: usize, of: Option<usize>) {
        let count = of.map(|of| format!("{done} of {of} done; ")).unwrap_or_default();
        match scenarios {
            [] => self.status(""),
            [only] => self.status(&format!("{count}running {only}")),
            [first, rest @ ..] => {
                self.status(&format!("{count}running {first} and {} more", rest.len()))
            }
        }
    }

    pub(crate) fn open_table(&mut self, routes: &[String]) {
        self.route_width = routes.iter().map(String::len).max().unwrap_or(0).max("ROUTE".len());
        let (scenario, route, width) = ("SCENARIO", "ROUTE", self.route_width);
        self.row(&format!("{DIM}{scenario:SCENARIO_WIDTH$}  {route:width$}  RESULT{DIM:#}"));
    }

    pub(crate) fn finished(&mut self, trial: &Trial) {
        let (scenario, route) = (trial.scenario, trial.route.as_deref().unwrap_or("-"));
        let (width, result) = (self.route_width, text::result_cell(trial));
        self.row(&format!("{scenario:SCENARIO_WIDTH$}  {route:width$}  {result}"));
    }

    // A reader that has gone, as `head` does, is no reason to stop the check half cleaned up.
    fn row(&mut self, row: &str) {
        self.status("");
        let _ = writeln!(self.table, "{row}");
    }

    /// Replaces the line under the table.
    pub fn status(&self, line: &str) {
        if self.live {
            let _ = write!(io::stderr(), "{ERASE_LINE}{line}");
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.status("");
    }
}
