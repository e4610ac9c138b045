package story

import (
	"cmp"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
)

// Check creates the AdmissionCheck Global(name). Unless configKind is empty, its
// parameters are the object of that kind and the same name.
func (s *Story) Check(name, controller string, configKind string) *v1beta2.AdmissionCheck {
	s.Helper()
	check := &v1beta2.AdmissionCheck{ObjectMeta: s.GlobalMeta(name), Spec: v1beta2.AdmissionCheckSpec{ControllerName: controller}}
	if configKind != "" {
		check.Spec.Parameters = &v1beta2.AdmissionCheckParameters{APIGroup: api.Group, Kind: configKind, Name: check.Name}
	}
	s.Create(check)
	return check
}

// Checked is an edit for Queue, which gives it the checks Global(name).
func (s *Story) Checked(names ...string) func(*v1beta2.ClusterQueueSpec) {
	return func(spec *v1beta2.ClusterQueueSpec) {
		spec.AdmissionChecksStrategy = &v1beta2.AdmissionChecksStrategy{}
		for _, name := range names {
			spec.AdmissionChecksStrategy.AdmissionChecks = append(
				spec.AdmissionChecksStrategy.AdmissionChecks,
				v1beta2.AdmissionCheckStrategyRule{Name: s.Global(name)},
			)
		}
	}
}

// Entry waits until the only check of a Workload has this state and these words.
func (s *Story) Entry(name string, state v1beta2.CheckState, words ...string) v1beta2.AdmissionCheckState {
	s.Helper()
	return s.WorkloadWhen(name, fmt.Sprintf("has a check that is %s %q", state, words), func(w *v1beta2.Workload) error {
		entries := w.Status.AdmissionChecks
		if len(entries) != 1 {
			return fmt.Errorf("it has %d entries", len(entries))
		}
		return cmp.Or(Contains(entries[0].Message, words...), Equal("its state", entries[0].State, state))
	}).Status.AdmissionChecks[0]
}

// Active waits until an AdmissionCheck, a MultiKueueCluster or a ClusterQueue has
// the condition Active as "Status/Reason", with these words.
func (s *Story) Active(o client.Object, want string, words ...string) {
	s.Helper()
	s.Eventually(fmt.Sprintf("%s shows Active=%s", o.GetName(), want), func() error {
		s.Must(s.Client.Get(s.Context(), client.ObjectKeyFromObject(o), o))
		var conditions []metav1.Condition
		switch o := o.(type) {
		case *v1beta2.AdmissionCheck:
			conditions = o.Status.Conditions
		case *v1beta2.MultiKueueCluster:
			conditions = o.Status.Conditions
		case *v1beta2.ClusterQueue:
			conditions = o.Status.Conditions
		}
		c := cmp.Or(meta.FindStatusCondition(conditions, api.ConditionActive), &metav1.Condition{})
		return cmp.Or(
			Want(string(c.Status)+"/"+c.Reason == want, "it shows %s/%s: %s", c.Status, c.Reason, c.Message),
			Contains(c.Message, words...),
		)
	})
}

type warnings struct{ strings.Builder }

func (w *warnings) HandleWarningHeader(_ int, _, text string) { w.WriteString(text + "\n") }

// Warnings returns what kubectl would print for the requests that do makes.
func (s *Story) Warnings(do func()) string {
	s.Helper()
	config, seen, quiet := rest.CopyConfig(s.cluster.Config), &warnings{}, s.Client
	config.WarningHandler = seen
	listening, err := client.NewWithWatch(config, client.Options{Scheme: quiet.Scheme(), Mapper: quiet.RESTMapper()})
	s.Must(err)
	s.Client = listening
	defer func() { s.Client = quiet }()
	do()
	return seen.String()
}
