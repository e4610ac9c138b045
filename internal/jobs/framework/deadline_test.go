package framework_test

import "testing"

func TestTheDeadlineOfAWholeJobIsItsLimit(t *testing.T) {
	for _, c := range []struct {
		kind, text string
		want       int32
	}{
		{"PyTorchJob", "spec: {runPolicy: {activeDeadlineSeconds: 90}, pytorchReplicaSpecs: {Master: {template: POD}}}", 90},
		{"PyTorchJob", "spec: {pytorchReplicaSpecs: {Master: {template: POD}}}", 0},
		{"MPIJob", "spec: {runPolicy: {activeDeadlineSeconds: 90}, mpiReplicaSpecs: {Launcher: {template: POD}}}", 90},
		{"RayJob", "spec: {activeDeadlineSeconds: 90, shutdownAfterJobFinishes: true, rayClusterSpec: {headGroupSpec: {template: POD}}}", 90},
		{"TrainJob", "spec: {activeDeadlineSeconds: 90, runtimeRef: {name: torch}}", 90},
		{"JobSet", "spec: {replicatedJobs: [{name: a, template: {spec: {activeDeadlineSeconds: 90, template: POD}}}]}", 0},
	} {
		w := newWorld()
		w.submit(c.kind, c.text)
		if got := w.object().Progress().DeadlineSeconds; got != c.want {
			t.Errorf("a %s has the deadline %d, want %d", c.kind, got, c.want)
		}
	}
}
