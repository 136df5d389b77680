use super::*;
impl Ranking {
    pub fn dumped(&self, trials: &[Trial]) -> String {
        let mut text = String::new();
        for (line, clue) in &self.study.clues {
            text += &format!(
                "W {}:{} {:.2} 0 0\n",
                line.file.rsplit('/').next().unwrap(),
                line.number,
                clue.weight
            );
        }
        let mut per = std::collections::BTreeMap::new();
        for it in trials
            .iter()
            .filter(|it| {
                let n = per.entry(it.change.line).or_insert(0);
                *n += 1;
                *n <= 5
            })
            .take(400)
        {
            let (c, s) = (&it.change, &it.score);
            text += &format!(
                "T {}:{} {:?} {:.1} {:.1} {} {} {} {} {} {} {:.3} {:.3} {:.2} {:.3} {:.3} {:.2} {} {} {:.1} {:.1} {} {:.1} {} {} {} {}\n",
                c.line.file.rsplit('/').next().unwrap(),
                c.line.number,
                c.mistake,
                c.cost,
                c.hope,
                s.failing,
                s.still_failing,
                s.put_off,
                s.passing,
                s.broken,
                s.disturbed,
                s.same,
                s.depth,
                s.illegal,
                s.early_loss,
                s.loss,
                s.gain,
                s.frozen,
                s.woken,
                c.often,
                0.0,
                s.untested,
                self.study.sites[c.site].delay,
                0,
                c.guard
                    .and_then(|g| self.study.terms.node(g.0, self.study.sites[c.site].uses[0].place))
                    .is_some_and(|n| self.study.checked.contains(&n)) as u8,
                self.flags(c),
                self.brief(c)
            );
        }
        text
    }
    fn flags(&self, c: &Change) -> String {
        let u = self.study.sites[c.site].uses[0];
        let g = &self.study.logic.circuit[u.gate];
        let k = match g.kind {
            crate::circuit::Kind::Assignment => 'A',
            crate::circuit::Kind::Condition => 'C',
            crate::circuit::Kind::Binary(
                cairn_sdk::model::BinaryOp::Eq
                | cairn_sdk::model::BinaryOp::Ult
                | cairn_sdk::model::BinaryOp::Slt,
            ) => 'Q',
            crate::circuit::Kind::Binary(
                cairn_sdk::model::BinaryOp::And | cairn_sdk::model::BinaryOp::Or,
            ) => 'L',
            _ => 'O',
        };
        let p = g.item.is_some_and(|it| it.within(cairn_sdk::model::syntax::Kind::Connection).is_some());
        format!(
            "{k}{}{}{}{}",
            if self.study.found[c.site].term.is_some() && k == 'A' { "y" } else { "" },
            if p { "p" } else { "" },
            if self.study.found[c.site].constant.is_some() { "k" } else { "" },
            if self.study.sites[c.site].cost > 0.0 { "d" } else { "" }
        )
    }

    fn brief(&self, c: &Change) -> String {
        let t = |t: usize| {
            let it = &self.study.terms[t];
            format!("{}@{}", it.name, it.line.number)
        };
        let a = match c.action {
            change::Action::Take(x) => t(x),
            change::Action::Binary { op, is_swapped, is_negated } => {
                format!("{op:?}{}{}", is_swapped as u8, is_negated as u8)
            }
            ref a => format!("{a:?}").replace(' ', ""),
        };
        format!(
            "{a}{}",
            c.guard.map_or(String::new(), |(x, w)| format!("?{}{}", if w { "" } else { "!" }, t(x)))
        )
    }
}
