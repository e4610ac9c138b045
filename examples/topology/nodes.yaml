# Two blocks, with three racks of two nodes. A real cluster has its own; only "docket simulate" needs these.
apiVersion: v1
kind: Node
metadata:
  name: n1
  labels: {pool: gpus, example.com/block: b1, example.com/rack: r1, kubernetes.io/hostname: n1}
status:
  allocatable: {nvidia.com/gpu: 8, pods: 110}
---
apiVersion: v1
kind: Node
metadata:
  name: n2
  labels: {pool: gpus, example.com/block: b1, example.com/rack: r1, kubernetes.io/hostname: n2}
status:
  allocatable: {nvidia.com/gpu: 8, pods: 110}
---
apiVersion: v1
kind: Node
metadata:
  name: n3
  labels: {pool: gpus, example.com/block: b1, example.com/rack: r2, kubernetes.io/hostname: n3}
status:
  allocatable: {nvidia.com/gpu: 8, pods: 110}
---
apiVersion: v1
kind: Node
metadata:
  name: n4
  labels: {pool: gpus, example.com/block: b1, example.com/rack: r2, kubernetes.io/hostname: n4}
status:
  allocatable: {nvidia.com/gpu: 4, pods: 110}
---
apiVersion: v1
kind: Node
metadata:
  name: n5
  labels: {pool: gpus, example.com/block: b2, example.com/rack: r3, kubernetes.io/hostname: n5}
status:
  allocatable: {nvidia.com/gpu: 8, pods: 110}
---
apiVersion: v1
kind: Node
metadata:
  name: n6
  labels: {pool: gpus, example.com/block: b2, example.com/rack: r3, kubernetes.io/hostname: n6}
status:
  allocatable: {nvidia.com/gpu: 8, pods: 110}
