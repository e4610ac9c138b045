package observe

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/events"
)

// withCopiedLabels adds to the sorted labels of a job or a Workload those of labelKeysToCopy, which reports can be by.
func (ob Observer) withCopiedLabels(values []events.Label, o metav1.Object) []events.Label {
	if ob.CopiedKeys == "" || ob.Format < events.Format2 {
		return values
	}
	for key := range strings.SplitSeq(ob.CopiedKeys, ",") {
		at, taken := slices.BinarySearchFunc(values, key, func(l events.Label, key string) int { return cmp.Compare(l.Key, key) })
		if value := o.GetLabels()[key]; value != "" && !taken {
			values = slices.Insert(values, at, events.Label{Key: key, Value: clip(value)})
		}
	}
	return values
}
