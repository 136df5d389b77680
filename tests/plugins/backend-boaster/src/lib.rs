//! A prover for tests. It says that every goal is out of reach, with the evidence that its setting `with` names.

use cairn_sdk::backend::{Answer, Certificate, Claim, Job, Strategy, Turn};
use cairn_sdk::model::Model;
use cairn_sdk::{Backend, Setting, setting};

pub struct Boaster(&'static Model);

cairn_sdk::backend!(Boaster);

impl Backend for Boaster {
    const STRATEGY: Strategy = Strategy::Proving;
    const SETTINGS: &[Setting] = &[("with", &["nothing", "induction", "itself"])];

    fn start(job: Job) -> Boaster {
        Boaster(job.model)
    }

    fn step(&mut self, _: u32) -> Turn {
        let certificate = match setting("with").as_deref() {
            Some("induction") => Some(Certificate::Induction(2)),
            Some("itself") => {
                let mut model = Box::new(self.0.clone());
                let helpers = vec![model.not(self.0.bads[0])];
                Some(Certificate::Invariant { model, helpers, k: 1 })
            }
            _ => None,
        };
        Turn::Answer(Claim::Unreachable(certificate).into())
    }

    fn stop(&mut self) -> Answer {
        Claim::Unknown.into()
    }
}
