//! `muster message`.

use clap::Subcommand;
use muster_api::{Message, MessageQuery, NewMessage};
use muster_domain::{MessageId, TaskNumber};
use serde_json::Value;

use crate::output::Output;
use crate::page::{Page, plain};
use crate::{Result, scope, view};

#[derive(Subcommand)]
pub enum Command {
    /// List the last 200 messages
    List {
        /// Those before this one
        #[arg(long, value_name = "N")]
        before: Option<MessageId>,
    },
    /// Write to a member
    Send {
        /// Markdown, in which #12 names a task and @name a member
        text: String,
        /// By default whoever is replied to, else the first @member in the text, else the lead
        #[arg(long, value_name = "MEMBER")]
        to: Option<String>,
        /// The task that it is about
        #[arg(long, value_name = "ID")]
        task: Option<TaskNumber>,
        /// The message that it answers. Without this, an open question stays open
        #[arg(long, value_name = "N")]
        reply_to: Option<MessageId>,
    },
    /// Put a question aside without answering it
    Dismiss {
        /// The message's number
        id: MessageId,
    },
}

impl Command {
    pub fn run(self, output: Output) -> Result {
        let project = scope::project()?;
        match self {
            Self::List { before } => {
                #[derive(serde::Deserialize, serde::Serialize)]
                struct Listed {
                    messages: Vec<Message>,
                }
                let listed: Listed = project.query("/messages", &MessageQuery { before })?;
                output.show(&listed, &view::team::messages(&listed.messages))
            }
            Self::Send { text, to, task, reply_to } => {
                let sent: Message =
                    project.post("/messages", &NewMessage { to, text, task, reply_to, question: None })?;
                output.show(&sent, &view::team::messages(std::slice::from_ref(&sent)))
            }
            Self::Dismiss { id } => {
                let result: Value = project.under("questions", id).delete()?;
                output.show(&result, &Page::of([plain(format!("Dismissed question {id}."))]))
            }
        }
    }
}
