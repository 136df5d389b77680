//! The designs of the conformance suite, with what is true of each.

use cairn_exchange::Candidate;
use cairn_hunt::PluginKind;

pub struct Case {
    pub name: &'static str,
    /// BTOR2 that goes on from [`COMMON`].
    lines: &'static str,
    /// The cycles of the shortest failing run, if there is one.
    pub shortest: Option<u32>,
    /// No search gets to the failure, so the hunt goes on to waypoints, misses and proposals.
    pub is_out_of_reach: bool,
}

/// The BTOR2 of every case. `count` rises by `step`, and an assumption rules out the jump that `poison` would make.
const COMMON: &str = "\
1 sort bitvec 1
2 sort bitvec 32
3 input 1 step
4 input 1 poison
5 state 2 count
6 zero 2
7 init 2 5 6
8 uext 2 3 31
9 add 2 5 8
10 constd 2 5
11 ite 2 4 10 9
12 next 2 5 11
13 constraint -4 no_poison
";

/// A test case whose failure, if it has one, is easy to find.
const fn case(name: &'static str, shortest: Option<u32>, lines: &'static str) -> Case {
    Case { name, lines, shortest, is_out_of_reach: false }
}

pub const CASES: [Case; 10] = [
    case("first-cycle", Some(1), "20 bad 3"),
    case("assumption", Some(6), "20 eq 1 5 10; 21 bad 20"),
    case("deep", Some(41), "20 constd 2 40; 21 eq 1 5 20; 22 bad 21"),
    case(
        "no-initial-value",
        Some(6),
        "20 state 1 unset; 21 next 1 20 20; 22 eq 1 5 10; 23 and 1 20 22; 24 bad 23",
    ),
    case(
        "wide-words",
        Some(2),
        "20 sort bitvec 100; 21 input 20 data; 22 state 20 held; 23 zero 20; 24 init 20 22 23; 25 next 20 22 21;
         26 slice 1 22 99 99; 27 bad 26",
    ),
    case(
        "memory",
        Some(3),
        "20 sort bitvec 2; 21 sort array 20 2; 22 input 20 address; 23 state 21 words; 24 init 21 23 6;
         25 write 21 23 22 5; 26 next 21 23 25; 27 read 2 23 22; 28 redor 1 27; 29 bad 28",
    ),
    case("safe", None, "20 state 1 stuck; 21 zero 1; 22 init 1 20 21; 23 and 1 20 3; 24 next 1 20 23; 25 bad 20"),
    case("safe-by-assumption", None, "20 bad 4"),
    case(
        "every-run-ends",
        None,
        "20 eq 1 5 10; 21 constraint 3 hurry; 22 constraint -20 short; 23 ugt 1 5 10; 24 bad 23",
    ),
    Case { is_out_of_reach: true, ..case("out-of-reach", Some(1 << 30), "20 constd 2 1073741823; 21 eq 1 5 20; 22 bad 21") },
];

impl Case {
    pub fn model(&self) -> String {
        COMMON.to_string()
            + &self.lines.split(';').map(|line| format!("{}\n", line.trim())).collect::<String>()
    }

    /// Whether a plugin of this kind gets any work in a hunt on this design.
    pub fn suits(&self, kind: PluginKind) -> bool {
        match kind {
            PluginKind::Shortening | PluginKind::Explainer => {
                self.shortest.is_some() && !self.is_out_of_reach
            }
            PluginKind::Analyser => self.is_out_of_reach,
            PluginKind::Proposer | PluginKind::Adviser => self.shortest.is_some(),
            _ => true,
        }
    }

    /// Hints that give jobs a measure, something held and a bound. Each comes with the cycles of its shortest run.
    pub fn hints(&self) -> Vec<(Candidate, u32)> {
        let hint = |id: &str, value: u32| Candidate {
            id: id.into(),
            predicate: format!("count == {value}"),
            measure: vec![format!("{value} - count")],
            ..Candidate::default()
        };
        let hints = [
            (Candidate { holding: vec!["count < 4".into()], ..hint("near", 3) }, 4),
            (Candidate { within: Some(2), ..hint("too-soon", 4) }, 5),
            (Candidate { within: Some(7), ..hint("just-in-time", 7) }, 8),
        ];
        hints.into_iter().filter(|_| self.is_out_of_reach).collect()
    }
}
