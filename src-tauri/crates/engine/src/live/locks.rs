//! One lock for each task that is in use.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};

use muster_domain::task::TaskKey;
use tokio::sync::OwnedMutexGuard;

use crate::base::locked;

pub(crate) type Lock = OwnedMutexGuard<()>;

#[derive(Default)]
pub(crate) struct Locks(Mutex<HashMap<TaskKey, Weak<tokio::sync::Mutex<()>>>>);

impl Locks {
    pub async fn take(&self, key: TaskKey) -> Lock {
        let mutex = {
            let mut locks = locked(&self.0);
            locks.retain(|_, lock| lock.strong_count() > 0);
            let mutex = locks.get(&key).and_then(Weak::upgrade).unwrap_or_default();
            locks.insert(key, Arc::downgrade(&mutex));
            mutex
        };
        mutex.lock_owned().await
    }
}
