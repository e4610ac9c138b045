# One object of each built-in kind. POD is a template of one CPU, and CONTAINER
# is its container.
apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainingRuntime
metadata: {name: torch}
spec:
  template: {spec: {replicatedJobs: [{name: node, template: {spec: {template: POD}}}]}}
---
apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainJob
metadata: {name: train}
spec: {runtimeRef: {kind: TrainingRuntime, name: torch}}
---
apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata: {name: set}
spec: {replicatedJobs: [{name: workers, replicas: 2, template: {spec: {template: POD}}}]}
---
apiVersion: kubeflow.org/v1
kind: PyTorchJob
metadata: {name: pytorch}
spec: {pytorchReplicaSpecs: {Master: {template: POD}, Worker: {template: POD}}}
---
apiVersion: kubeflow.org/v1
kind: TFJob
metadata: {name: tf}
spec: {tfReplicaSpecs: {PS: {template: POD}}}
---
apiVersion: kubeflow.org/v1
kind: XGBoostJob
metadata: {name: xgboost}
spec: {xgbReplicaSpecs: {Master: {template: POD}}}
---
apiVersion: kubeflow.org/v1
kind: PaddleJob
metadata: {name: paddle}
spec: {paddleReplicaSpecs: {Worker: {template: POD}}}
---
apiVersion: kubeflow.org/v1
kind: JAXJob
metadata: {name: jax}
spec: {jaxReplicaSpecs: {Worker: {template: POD}}}
---
apiVersion: kubeflow.org/v2beta1
kind: MPIJob
metadata: {name: mpi}
spec: {runLauncherAsWorker: true, mpiReplicaSpecs: {Launcher: {template: POD}, Worker: {template: POD}}}
---
apiVersion: ray.io/v1
kind: RayJob
metadata: {name: tune}
spec: {shutdownAfterJobFinishes: true, rayClusterSpec: {headGroupSpec: {template: POD}}}
---
apiVersion: ray.io/v1
kind: RayCluster
metadata: {name: cluster}
spec: {headGroupSpec: {template: POD}, workerGroupSpecs: [{groupName: cpu, replicas: 1, template: POD}]}
---
apiVersion: ray.io/v1
kind: RayService
metadata: {name: serve}
spec: {rayClusterConfig: {headGroupSpec: {template: POD}}}
---
apiVersion: workload.codeflare.dev/v1beta2
kind: AppWrapper
metadata: {name: wrapper}
spec: {components: [{template: {apiVersion: batch/v1, kind: Job, metadata: {name: inner}, spec: {template: POD}}}]}
---
apiVersion: sparkoperator.k8s.io/v1beta2
kind: SparkApplication
metadata: {name: spark}
spec:
  type: Python
  sparkVersion: "4.0.0"
  mainApplicationFile: local:///pi.py
  nodeSelector: {disk: ssd}
  driver: {coreRequest: "0.5", memory: 512m}
  executor: {instances: 1, sidecars: [CONTAINER]}
