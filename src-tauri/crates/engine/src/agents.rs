//! The agent programs that tasks can use: the presets, the person's own, and the demo's.

use muster_agent::{Host, PRESETS, Preset};
use muster_api::{Agent, NewAgent};
use muster_domain::actor::PERSON;
use muster_domain::history::Happening;
use muster_domain::naming;
use muster_store::CustomAgent;

use crate::{Caller, Engine, Error, Result};

pub(crate) const DEMO_AGENT: &str = "demo";

impl Engine {
    /// The demo's agent is listed only once there is a demo.
    pub async fn agents(&self) -> Result<Vec<Agent>> {
        let has_demo = self.store.projects().await?.iter().any(|project| project.demo);
        let mut agents = self.known_agents().await?;
        agents.retain(|agent| has_demo || !agent.scripted);
        Ok(agents)
    }

    /// Replaces the agent or preset of the same name.
    pub async fn add_agent(&self, caller: &Caller, new: NewAgent) -> Result<Agent> {
        caller.require_person("add an agent")?;
        let name = naming::name(&new.name)?;
        if name.eq_ignore_ascii_case(DEMO_AGENT) {
            return Err(Error::NameTaken(name));
        }
        if new.command.first().is_none_or(|program| program.trim().is_empty()) {
            return Err(Error::invalid("the command is empty", "Give the program that speaks ACP."));
        }
        if let Some(path) = new.writable.iter().find(|path| !path.is_absolute()) {
            return Err(Error::invalid(
                format!("{} is not a full path", path.display()),
                "Give it from `/`.",
            ));
        }
        let agent =
            CustomAgent { name, command: new.command, sandbox: !new.no_sandbox, writable: new.writable };

        let mut tx = self.store.begin().await?;
        tx.put_agent(&agent).await?;
        tx.record(None, None, PERSON, &Happening::AgentsChanged).await?;
        tx.commit().await?;
        self.agent(&agent.name).await
    }

    pub async fn remove_agent(&self, caller: &Caller, name: &str) -> Result<()> {
        caller.require_person("remove an agent")?;
        let Agent { name, preset, scripted, .. } = self.agent(name).await?;
        if preset || scripted {
            return Err(Error::invalid(format!("{name} is built in"), "Only added agents can be removed."));
        }
        for project in self.store.projects().await? {
            if let Some(member) = self.store.members(project.id).await?.iter().find(|it| it.agent == name) {
                return Err(Error::InUse { name, user: format!("{} of {}", member.name, project.name) });
            }
        }

        let mut tx = self.store.begin().await?;
        tx.remove_agent(&name).await?;
        tx.record(None, None, PERSON, &Happening::AgentsChanged).await?;
        Ok(tx.commit().await?)
    }

    /// Names ignore case.
    pub(crate) async fn agent(&self, name: &str) -> Result<Agent> {
        let agents = self.known_agents().await?;
        let found = agents.into_iter().find(|agent| agent.name.eq_ignore_ascii_case(name));
        found.ok_or_else(|| Error::UnknownAgent(name.to_owned()))
    }

    async fn known_agents(&self) -> Result<Vec<Agent>> {
        let added = self.store.custom_agents().await?;
        let is_replaced = |preset: &Preset| added.iter().any(|it| it.name.eq_ignore_ascii_case(preset.name));
        let host = &self.found().await.host;
        let presets = PRESETS.iter().filter(|it| !is_replaced(it)).map(|it| self.describe_preset(it, host));
        let mut agents: Vec<_> = presets.collect();
        agents.extend(added.into_iter().map(|agent| describe(agent, host)));

        let demo = built_in(DEMO_AGENT, [&*self.program.to_string_lossy(), "demo-agent"]);
        agents.push(Agent { title: "Demo agent".to_owned(), scripted: true, ..describe(demo, host) });
        Ok(agents)
    }

    fn describe_preset(&self, preset: &Preset, host: &Host) -> Agent {
        let mut agent =
            built_in(preset.name, [preset.program].into_iter().chain(preset.args.iter().copied()));
        // The user's shell won't find one that Muster has installed, so that goes by its path.
        if let Some(path) = host.locate(preset.program).filter(|path| path.starts_with(self.home.installs()))
        {
            agent.command[0] = path.to_string_lossy().into_owned();
        }
        Agent {
            title: preset.title.to_owned(),
            preset: true,
            install_command: Some(preset.install_command()),
            sign_in_command: Some(preset.sign_in_command(&agent.command[0])),
            ..describe(agent, host)
        }
    }
}

pub(crate) fn require_installed(agent: &Agent) -> Result<()> {
    if agent.installed {
        Ok(())
    } else {
        Err(muster_agent::Error::NotInstalled { program: agent.command[0].clone() }.into())
    }
}

fn built_in<'a>(name: &str, command: impl IntoIterator<Item = &'a str>) -> CustomAgent {
    let command = command.into_iter().map(str::to_owned).collect();
    CustomAgent { name: name.to_owned(), command, sandbox: true, writable: Vec::new() }
}

fn describe(CustomAgent { name, command, sandbox, writable }: CustomAgent, host: &Host) -> Agent {
    Agent {
        title: name.clone(),
        name,
        installed: host.locate(&command[0]).is_some(),
        command,
        preset: false,
        scripted: false,
        install_command: None,
        sign_in_command: None,
        sandbox,
        writable,
    }
}
