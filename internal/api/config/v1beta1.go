package config

import (
	"cmp"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// v1beta2Only lists the fields that v1beta1 lacks, without list indexes.
var v1beta2Only = []string{
	"visibilityServer",
	"multiKueue.clusterProfile",
	"multiKueue.incrementalDispatcherConfig",
	"resources.quotaCheckStrategy",
	"resources.deviceClassMappings.sources",
	"metrics.customLabels.sourceKind",
	"metrics.customLabels.trackedValues",
}

// v1beta1Fields holds the fields that v1beta2 dropped.
type v1beta1Fields struct {
	waitForPodsReady, fairSharing bool

	// These two have no effect in Kueue either, but must be well formed.
	queueVisibility struct {
		ClusterQueues struct {
			MaxCount int32 `json:"maxCount"`
		} `json:"clusterQueues"`
		UpdateIntervalSeconds int32 `json:"updateIntervalSeconds"`
	}
	podOptions struct {
		NamespaceSelector metav1.LabelSelector `json:"namespaceSelector"`
		PodSelector       metav1.LabelSelector `json:"podSelector"`
	}
}

// field returns a pointer to the dropped field at path, or nil.
func (f *v1beta1Fields) field(path string) any {
	switch path {
	case "waitForPodsReady.enable":
		return &f.waitForPodsReady
	case "fairSharing.enable":
		return &f.fairSharing
	case "queueVisibility":
		return &f.queueVisibility
	case "integrations.podOptions":
		return &f.podOptions
	}
	return nil
}

// convert applies v1beta1's switches, and its defaults where they differ.
func (c *Configuration) convert(old *v1beta1Fields) {
	if w := c.WaitForPodsReady; old.waitForPodsReady {
		w.Timeout = cmp.Or(w.Timeout, duration(5*time.Minute))
		w.BlockAdmission = w.BlockAdmission || !c.written["waitForPodsReady.blockAdmission"]
	} else {
		c.WaitForPodsReady = nil
		delete(c.written, "waitForPodsReady")
	}
	switch {
	case !old.fairSharing:
		c.FairSharing = nil
		delete(c.written, "fairSharing")
	case len(c.FairSharing.PreemptionStrategies) == 0:
		c.FairSharing.PreemptionStrategies = []PreemptionStrategy{LessThanOrEqualToFinalShare, LessThanInitialShare}
	}
}
