//! Storing a message, and waking whoever is to read it.

use muster_api::Message;
use muster_domain::ProjectId;
use muster_domain::actor::SYSTEM;
use muster_store::{Delivery, OutgoingMessage, Tx};

use super::roster;
use crate::{Engine, Result};

/// Stores a message, and queues a turn at the recipient's desk if its delivery is `Wake`. The goal that it is about may
/// hold it back.
pub(crate) async fn deliver(
    engine: &Engine,
    tx: &mut Tx<'_>,
    project: ProjectId,
    mut message: OutgoingMessage,
) -> Result<Message> {
    if let Some(id) = message.goal.filter(|_| message.delivery == Delivery::Wake) {
        let is_for_the_lead =
            roster::lead(engine, project).await?.is_some_and(|lead| lead.name == message.to);
        let is_held = tx.change_goal(id, SYSTEM, |goal| {
            if is_for_the_lead {
                goal.lead_is_called(&message.from);
            }
            goal.holds_mail_from(&message.from)
        });
        if is_held.await? {
            message.delivery = Delivery::Held;
        }
    }
    let sent = tx.add_message(project, &message).await?;
    if message.delivery == Delivery::Wake {
        tx.change_desk(project, &message.to, |desk| desk.status.wake_for_message(&message.from)).await?;
    }
    Ok(sent)
}
