//! The arguments of `cairn fix`.

use std::num::NonZeroU16;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;

use super::{Llm, Yosys, budget, name};

#[derive(Args, Default)]
#[command(mut_arg("wait_for_model", |it| it.hide(true)), mut_arg("summarise", |it| it.hide(true)))]
pub struct Fix {
    pub dir: PathBuf,
    /// Mend the failure of this assertion [default: the first that was found]
    #[arg(long, value_name = "LABEL")]
    pub target: Option<String>,
    /// Patch only this module and those in it [default: the design, without its harness]
    #[arg(long = "module", value_name = "MODULE", value_parser = name)]
    pub modules: Vec<String>,
    /// Wall time for the search, without that of waiting for a language model
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = budget)]
    pub budget: Duration,
    /// How many searches of a fresh hunt run at once [default: the number of cores]
    #[arg(long, value_name = "N")]
    pub jobs: Option<NonZeroU16>,
    /// Print the patches as JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub yosys: Yosys,
    #[command(flatten)]
    pub model: Llm,
}
