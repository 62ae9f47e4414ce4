//! The pod that Muster asks for, and what its status means.

use k8s_openapi::api::core::v1;
use muster_api::Cluster;
use serde_json::{Map, Value, json};

use crate::SiteSpec;

pub(super) const CONTAINER: &str = "work";
/// The cluster ends a pod after this long, whatever has become of the engine. A turn then goes on in a new one.
const DEADLINE_SECONDS: u32 = 12 * 60 * 60;
const USER: u32 = 1000;
/// The kubelet's reasons for waiting that only the person can mend.
const HOPELESS: [&str; 6] = [
    "ErrImagePull",
    "ErrImageNeverPull",
    "ImagePullBackOff",
    "InvalidImageName",
    "CreateContainerConfigError",
    "CreateContainerError",
];

#[derive(Debug, PartialEq)]
pub(super) enum Progress {
    Ready,
    Waiting(String),
    Ended(String),
    Hopeless(String),
}

/// It meets the `restricted` Pod Security Standard.
pub(super) fn pod(site: &SiteSpec, cluster: &Cluster) -> v1::Pod {
    let quantities = [("cpu", &cluster.cpu), ("memory", &cluster.memory)].into_iter();
    let resources: Map<String, Value> =
        quantities.filter_map(|(name, quantity)| Some((name.into(), quantity.clone()?.into()))).collect();
    let secrets = Vec::from_iter(cluster.secrets.iter().map(|name| json!({ "secretRef": { "name": name } })));
    let pod = json!({
        "metadata": {
            "name": site.name,
            "labels": { "app.kubernetes.io/managed-by": "muster", "app.kubernetes.io/instance": site.board },
        },
        "spec": {
            "activeDeadlineSeconds": DEADLINE_SECONDS,
            "automountServiceAccountToken": false,
            "enableServiceLinks": false,
            "restartPolicy": "Never",
            "securityContext": {
                "runAsNonRoot": true,
                "runAsUser": USER,
                "runAsGroup": USER,
                "seccompProfile": { "type": "RuntimeDefault" },
            },
            "containers": [{
                "name": CONTAINER,
                "image": cluster.image,
                "command": ["/bin/sh", "-c", include_str!("../../../scripts/pod.sh").replace('$', "$$")],
                "envFrom": secrets,
                "resources": { "requests": resources, "limits": resources },
                "securityContext": { "allowPrivilegeEscalation": false, "capabilities": { "drop": ["ALL"] } },
            }],
        },
    });
    serde_json::from_value(pod).expect("the manifest is a pod")
}

pub(super) fn progress_of(pod: Option<&v1::Pod>) -> Progress {
    let Some(pod) = pod else { return Progress::Ended("its pod was deleted".to_owned()) };
    let status = pod.status.clone().unwrap_or_default();
    let conditions = status.conditions.unwrap_or_default();
    let condition =
        |kind: &str, value: &str| conditions.iter().find(|it| it.type_ == kind && it.status == value);
    let state = status.container_statuses.into_iter().flatten().find_map(|it| it.state).unwrap_or_default();
    let ended =
        |reason, message| Progress::Ended(format!("its pod has ended ({})", described(reason, message)));

    if let Some(disruption) = condition("DisruptionTarget", "True").filter(|_| status.reason.is_none()) {
        return ended(&disruption.reason, &disruption.message);
    }
    if pod.metadata.deletion_timestamp.is_some() {
        return Progress::Ended("its pod was deleted".to_owned());
    }
    match (status.phase.as_deref(), &state.terminated, &state.waiting) {
        (Some("Failed"), ..) if status.reason.is_some() => ended(&status.reason, &status.message),
        (_, Some(end), _) if end.reason.as_deref() == Some("StartError") || end.exit_code == 127 => {
            Progress::Hopeless(format!("its pod can't start ({})", described(&end.reason, &end.message)))
        }
        (_, Some(end), _) => ended(&end.reason, &end.message),
        (Some("Failed" | "Succeeded"), ..) => ended(&status.phase, &status.message),
        (Some("Running"), ..) => Progress::Ready,
        (_, _, Some(wait)) if wait.reason.as_deref().is_some_and(|reason| HOPELESS.contains(&reason)) => {
            Progress::Hopeless(format!("its pod can't start ({})", described(&wait.reason, &wait.message)))
        }
        _ => Progress::Waiting(match condition("PodScheduled", "False") {
            Some(unplaced) => {
                format!("Its pod has no node yet ({})", described(&unplaced.reason, &unplaced.message))
            }
            None => "Starting a pod".to_owned(),
        }),
    }
}

fn described(reason: &Option<String>, message: &Option<String>) -> String {
    Vec::from_iter([reason, message].into_iter().flatten().map(|text| text.trim())).join(": ")
}
