//! Getting work onto its target: the queue, what is seen coming, and the remote.

mod forecast;
mod gh;
mod landing;
mod pull_request;
mod queue;
mod remote;
mod update;

pub(crate) use self::forecast::{Forecast, Forecaster};
