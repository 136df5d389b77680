//! What came of a change, and how little it then looks like a fix.

/// Counts of runs, unless they are said to be shares.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Score {
    /// Whether no assertion fails in the first counterexample any more.
    pub averts: bool,
    /// The runs in which the target failed, those of them that fail no later now, and those that fail later.
    pub failing: u32,
    pub still_failing: u32,
    pub put_off: u32,
    /// The failing runs in which the target is no longer put to the test, from the cycle of their failure on.
    pub untested: u32,
    /// The runs in which the target held, those of them that fail now, and those whose outputs change.
    pub passing: u32,
    pub broken: u32,
    pub disturbed: u32,
    /// The share of the cycles before any failure by which no output had changed, in failing and in passing runs.
    pub same_until_failure: f64,
    pub same_when_passing: f64,
    /// The share of the cycles for which no legal inputs were found.
    pub illegal: f64,
    /// The mean, over the moving values, of the logarithm of the factor by which they change less often before any
    /// failure. The same over whole runs, and for those that change more often.
    pub early_loss: f64,
    pub loss: f64,
    pub gain: f64,
    /// The moving values that no longer move, and those that only now do.
    pub frozen: u32,
    pub woken: u32,
}

impl Score {
    /// Whether every run passes.
    pub fn is_clean(&self) -> bool {
        self.averts && self.still_failing + self.put_off + self.broken == 0
    }

    /// How unlikely the change is to be a fix, as a negative logarithm. A fix makes all runs pass, leaves alone those
    /// that passed, and keeps the design at work.
    pub fn cost(&self) -> f64 {
        let share = |part: u32, whole: u32| f64::from(part) / f64::from(whole.max(1));
        let failures = self.still_failing + self.put_off + self.broken;
        let unlike = |same: f64| -(same + 0.002).ln();
        1.5 * f64::from(failures).ln_1p()
            + 3.0 * share(self.still_failing, self.failing)
            + 2.0 * share(self.put_off, self.failing)
            + 6.0 * share(self.broken, self.passing)
            + 1.0 * share(self.disturbed, self.passing)
            + 1.5 * unlike(self.same_until_failure)
            + 1.5 * unlike(self.same_when_passing)
            + 4.0 * share(self.untested, self.failing)
            + 10.0 * self.illegal
            + 1.0 * (20.0 * self.early_loss).ln_1p()
            + 1.0 * (10.0 * self.loss).ln_1p()
            + 2.0 * f64::from(self.frozen).ln_1p()
            - 1.0 * f64::from(self.woken).ln_1p()
    }
}
