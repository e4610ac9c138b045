# The resource of each built-in integration. "serving" kinds are queued through
# their pods; the batch roles may edit those with "batch". The actuator keeps the elastic gate on the children in "gates".
batch/job: {group: batch, resource: jobs, batch: true}
pod: {group: "", resource: pods}
deployment: {group: apps, resource: deployments, serving: true, unwatched: true}
statefulset: {group: apps, resource: statefulsets, serving: true}
leaderworkerset.x-k8s.io/leaderworkerset: {group: leaderworkerset.x-k8s.io, resource: leaderworkersets, serving: true, batch: true}
jobset.x-k8s.io/jobset: {group: jobset.x-k8s.io, resource: jobsets, batch: true}
ray.io/rayjob: {group: ray.io, resource: rayjobs, batch: true, reads: {ray.io: [rayclusters]}, gates: {ray.io: [rayclusters]}}
ray.io/raycluster: {group: ray.io, resource: rayclusters, batch: true}
ray.io/rayservice: {group: ray.io, resource: rayservices, batch: true, reads: {ray.io: [rayclusters]}, gates: {ray.io: [rayclusters]}}
workload.codeflare.dev/appwrapper: {group: workload.codeflare.dev, resource: appwrappers}
trainer.kubeflow.org/trainjob:
  group: trainer.kubeflow.org
  resource: trainjobs
  batch: true
  reads: {trainer.kubeflow.org: [trainingruntimes, clustertrainingruntimes], jobset.x-k8s.io: [jobsets]}
kubeflow.org/mpijob: {group: kubeflow.org, resource: mpijobs, batch: true}
kubeflow.org/paddlejob: {group: kubeflow.org, resource: paddlejobs, batch: true}
kubeflow.org/pytorchjob: {group: kubeflow.org, resource: pytorchjobs, batch: true}
kubeflow.org/tfjob: {group: kubeflow.org, resource: tfjobs, batch: true}
kubeflow.org/xgboostjob: {group: kubeflow.org, resource: xgboostjobs, batch: true}
kubeflow.org/jaxjob: {group: kubeflow.org, resource: jaxjobs, batch: true}
sparkoperator.k8s.io/sparkapplication: {group: sparkoperator.k8s.io, resource: sparkapplications, batch: true}
