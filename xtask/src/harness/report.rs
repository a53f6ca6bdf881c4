//! Counts results as they come in from several threads, and shows failures briefly.

use std::fmt::Display;
use std::io::{self, IsTerminal};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

/// After this many, a failure gets only one line.
const DETAILED_FAILURES: usize = 10;
const LINE_WIDTH: usize = 400;

pub(crate) struct Report {
    total: usize,
    tally: Mutex<Tally>,
}

struct Tally {
    passed: usize,
    failed: usize,
    last_shown: Instant,
}

impl Report {
    pub(crate) fn new(total: usize) -> Result<Self> {
        ensure!(total > 0, "nothing is selected");
        let tally = Mutex::new(Tally { passed: 0, failed: 0, last_shown: Instant::now() });
        Ok(Self { total, tally })
    }

    pub(crate) fn record(&self, name: impl Display, result: Result<()>) {
        let mut tally = self.tally.lock().expect("counting does not panic");
        match result {
            Ok(()) => tally.passed += 1,
            Err(error) => {
                tally.failed += 1;
                let shown = if tally.failed <= DETAILED_FAILURES { usize::MAX } else { 1 };
                let message = format!("FAIL {name}: {}", format!("{error:#}").trim_start());
                let lines = message.lines().take(shown);
                let lines = lines.map(|line| &line[..line.floor_char_boundary(LINE_WIDTH)]);
                println!("{}", lines.collect::<Vec<_>>().join("\n    "));
            }
        }
        let pause = Duration::from_secs(if io::stderr().is_terminal() { 5 } else { 60 });
        if tally.last_shown.elapsed() > pause {
            tally.last_shown = Instant::now();
            let done = tally.passed + tally.failed;
            eprintln!("{done} of {} done, {} failed", self.total, tally.failed);
        }
    }

    pub(crate) fn finish(self) -> Result<()> {
        let Tally { passed, failed, .. } = self.tally.into_inner()?;
        ensure!(failed == 0, "{failed} failed, {passed} passed");
        println!("all {passed} passed");
        Ok(())
    }
}
