# "docker compose up" runs Docket on a small control plane of its own.
# DOCKET_KUBECONFIG points it at your cluster instead: see docs/guides/compose.md.

# Two projects, so that a trial's log never meets a real cluster.
name: docket${DOCKET_KUBECONFIG:+-external}
include:
- project_directory: .
  path:
  - deploy/compose/services.yaml
  - deploy/compose/cluster${DOCKET_KUBECONFIG:+-external}.yaml
