package e2e

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1alpha1"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/test/e2e/story"
)

func TestLargeJobIsBookedAroundAReservation(t *testing.T) {
	s := story.Shared(t)
	s.Queue("q", 4, func(spec *v1beta2.ClusterQueueSpec) { spec.CohortName = s.Global("lab") })
	policy := &v1alpha1.QueuePolicy{ObjectMeta: s.GlobalMeta("backfill"), Spec: v1alpha1.QueuePolicySpec{
		Cohorts:  []string{s.Global("lab")},
		Backfill: &v1alpha1.Backfill{BookAfter: "0s"},
	}}
	s.Create(policy)
	policyInForce(s, policy)
	hour, day := story.Label(api.MaxExecTimeLabel, "3600"), story.Label(api.MaxExecTimeLabel, "86400")

	s.Submit("first", "q", 2, hour)
	s.Runs("first")
	s.Submit("large", "q", 4, day)
	s.Waits("large", "Booked to start by")
	s.Submit("long", "q", 1, day)
	s.Waits("long", "booked for "+s.Namespace+"/large")
	s.Submit("short", "q", 2, story.Label(api.MaxExecTimeLabel, "600"))
	s.Runs("short")

	start := time.Now().Add(2 * time.Hour).UTC().Truncate(time.Second)
	end := start.Add(time.Hour)
	quota := s.ClusterQueue("q").Spec.ResourceGroups[0].Flavors[0]
	maintenance := &v1alpha1.Reservation{ObjectMeta: s.GlobalMeta("maintenance"), Spec: v1alpha1.ReservationSpec{
		Cohort: s.Global("lab"), Flavor: quota.Name, Start: metav1.NewTime(start), End: metav1.NewTime(end),
		Resources: corev1.ResourceList{corev1.ResourceCPU: quota.Resources[0].NominalQuota},
	}}
	s.Create(maintenance)
	s.Waits("large", "Booked to start by "+end.Format(time.RFC3339))
	s.Succeed("first")
	s.Succeed("short")
	s.Waits("large", "Reservation "+maintenance.Name)

	s.Delete(maintenance)
	s.Runs("large")
	s.Waits("long", "Booked to start by")
}
