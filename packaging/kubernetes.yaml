# The least that a Kubernetes runner needs. Apply it to the runner's namespace:
#
#   kubectl apply --namespace NAMESPACE --filename kubernetes.yaml
#
# To use your own account in place of the service account, add yourself to the binding's subjects.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: muster
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: muster
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [create, get, delete]
  # A WebSocket begins as a GET, and newer API servers ask for `create` as well.
  - apiGroups: [""]
    resources: [pods/exec]
    verbs: [create, get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: muster
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: muster
subjects:
  - kind: ServiceAccount
    name: muster
