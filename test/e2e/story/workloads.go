package story

import (
	"fmt"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/internal/api/v1beta2"
)

// Workloads reads all the story's Workloads.
func (s *Story) Workloads() []v1beta2.Workload {
	s.Helper()
	var list v1beta2.WorkloadList
	s.List(&list)
	return list.Items
}

// find returns the one Workload that has this name, or whose job has or had it.
func (s *Story) find(name string) (*v1beta2.Workload, error) {
	s.Helper()
	generated := regexp.MustCompile(`^[a-z]+-` + regexp.QuoteMeta(name) + `-[0-9a-f]{5}$`)
	var found []*v1beta2.Workload
	for _, w := range s.Workloads() {
		if w.Name == name || generated.MatchString(w.Name) || (len(w.OwnerReferences) > 0 && w.OwnerReferences[0].Name == name) {
			found = append(found, &w)
		}
	}
	if len(found) != 1 {
		return nil, fmt.Errorf("it has %d Workloads", len(found))
	}
	return found[0], nil
}

// Workload waits for the Workload of this name, or of the job of this name.
func (s *Story) Workload(name string) *v1beta2.Workload {
	s.Helper()
	return s.WorkloadWhen(name, "exists", func(*v1beta2.Workload) error { return nil })
}

// WorkloadWhen is Workload, once check accepts it.
func (s *Story) WorkloadWhen(name, what string, check func(*v1beta2.Workload) error) (w *v1beta2.Workload) {
	s.Helper()
	s.Eventually("the Workload of "+name+" "+what, func() (err error) {
		if w, err = s.find(name); err != nil {
			return err
		}
		return check(w)
	})
	return w
}

// Shows is Workload, once that has a condition "Type=Status" or
// "Type=Status/Reason" with these words in its message.
func (s *Story) Shows(name, condition string, words ...string) *v1beta2.Workload {
	s.Helper()
	return s.WorkloadWhen(name, fmt.Sprintf("shows %s %q", condition, words), func(w *v1beta2.Workload) error {
		var others []string
		for _, c := range w.Status.Conditions {
			text := fmt.Sprintf("%s=%s/%s", c.Type, c.Status, c.Reason)
			if strings.HasPrefix(text+"/", condition+"/") && Contains(c.Message, words...) == nil {
				return nil
			}
			others = append(others, text+": "+c.Message)
		}
		return fmt.Errorf("it shows %q", others)
	})
}

// Is reports whether a Workload's condition is true.
func Is(w *v1beta2.Workload, condition string) bool {
	return meta.IsStatusConditionTrue(w.Status.Conditions, condition)
}

// SetCondition sets a Workload's condition, as another controller would.
func (s *Story) SetCondition(w *v1beta2.Workload, condition metav1.Condition) {
	s.Helper()
	s.Eventually("the condition is written", func() error {
		w := get[v1beta2.Workload](s, w.ObjectMeta)
		meta.SetStatusCondition(&w.Status.Conditions, condition)
		return s.Client.Status().Update(s.Context(), w)
	})
}
