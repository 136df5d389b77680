//! What a proposer is told of the hunt.

use cairn_exchange::{self as exchange, Context, Finding, Miss, Occasion, Outcome};

use super::*;

impl Evidence {
    pub fn context(&self, about: About) -> Context {
        let id = |waypoint: WaypointId| self.graph[waypoint].candidate().id.clone();
        let (occasion, start) = match about {
            About::Start => (Occasion::Start, StartId::RESET),
            About::Failure => (Occasion::Failure, StartId::RESET),
            About::Miss { job } => {
                let (mut findings, mut rare, mut events) = (Vec::new(), Vec::new(), Vec::new());
                let tasks = std::iter::once(&job).chain(&self[job].followers);
                for (ending, event) in tasks.filter_map(|&id| self[id].ending.as_ref()) {
                    match ending {
                        Ending::Job(_) => {}
                        Ending::Analysis(found) => found.iter().for_each(|finding| match finding {
                            Finding::Nearest { .. } | Finding::Gap { .. } => findings.push(finding.clone()),
                            Finding::Rare(it) => rare.push(it.clone()),
                            Finding::Stall { .. } => {}
                        }),
                        Ending::Proposal(_) | Ending::Explanation(_) | Ending::Lost => continue,
                    }
                    events.push(*event);
                }
                let (goal, outcome) =
                    (self.job(job).goal().map(id), self[job].outcome().unwrap_or(Outcome::Unknown));
                let miss = Miss { goal, outcome, depth: self[job].depth, findings, rare, events };
                (Occasion::Miss(miss), self.job(job).start)
            }
        };
        let waypoints = self.graph.waypoints().map(|(_, waypoint)| exchange::Waypoint {
            candidate: waypoint.candidate().clone(),
            status: self.status(waypoint),
            rejection: waypoint.refusal().map(|refusal| format!("{refusal:#}")),
            outcomes: waypoint.jobs.iter().filter_map(|&job| self[job].outcome()).collect(),
        });
        let path = self.graph[start].path.iter().map(|&(waypoint, _)| id(waypoint)).collect();
        let current = self.current_counterexample().filter(|_| about == About::Failure);
        let failed = current.map(|it| it.failure.target.unwrap_or(0));
        let mut properties = failed.map_or_else(|| self.open_properties().collect(), |it| vec![it]);
        if properties.is_empty() {
            properties.extend(0..self.properties.len());
        }
        let names = |place: usize| self.design.target[self.properties[place].places.clone()].to_vec();
        let target = properties.into_iter().flat_map(names).collect();
        Context { occasion, target, path, waypoints: waypoints.collect(), briefing: None }
    }
}
