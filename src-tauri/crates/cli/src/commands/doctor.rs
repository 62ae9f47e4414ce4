//! `muster doctor`.

use muster_api::{Doctor, Problem};

use crate::output::Output;
use crate::page::{Page, bold, dim, good, plain, waiting};
use crate::{Result, scope};

pub fn run(output: Output) -> Result {
    let doctor: Doctor = scope::engine()?.get("/doctor")?;
    let machine = [("git", &doctor.git), ("sandbox", &doctor.sandbox)].into_iter();
    let mut page = Page::default();
    for (name, problem) in machine.chain(doctor.agents.iter().map(|it| (it.agent.name.as_str(), &it.problem)))
    {
        let name = bold(format!("{name:<9} "));
        match problem {
            None => page.line([name, good("ready")]),
            Some(Problem { message, hint, .. }) => {
                let (first, rest) = message.split_once('\n').unwrap_or((message, ""));
                page.line([name, waiting(first)]);
                page.quote(10, dim, rest);
                page.quote(10, plain, hint);
            }
        }
    }
    output.show(&doctor, &page)
}
