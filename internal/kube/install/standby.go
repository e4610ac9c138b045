package install

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/docket-queue/docket/internal/kube/lease"
)

// StandbyPath is that of the webhook which answers with a Standing.
const StandbyPath = "/docket/standby"

const standbyLabel = "docket-queue.github.io/standby"

// standbyHook sees nothing but the dry runs of AskStandby, so it does no harm if it cannot be reached.
var standbyHook = hook{
	name:    "standby",
	rules:   rule([]admissionv1.OperationType{admissionv1.Create}, "", "v1", "configmaps"),
	objects: &metav1.LabelSelector{MatchLabels: map[string]string{standbyLabel: "true"}},
}

// Standing is what a Docket that stands by says of itself.
type Standing struct {
	// Obstacle is why it could not take over now.
	Obstacle   string   `json:"obstacle,omitempty"`
	Frameworks []string `json:"frameworks"`
}

// Switching returns the stage of a switch while the cluster is Kueue's, and else "".
func (in *Installer) Switching(ctx context.Context) (lease.Stage, error) {
	theirs, err := kueueLease(ctx, in.Core.CoordinationV1(), in.Config.LeaderElection)
	if stage := lease.StageOf(theirs); stage != lease.Draining && lease.ReadKueue(theirs, time.Now()).Running {
		return stage, nil
	}
	return "", err
}

// permittedDuring is Permitted for a write that some stages of a switch allow beside Kueue.
func (in *Installer) permittedDuring(ctx context.Context, stages ...lease.Stage) error {
	if len(stages) == 0 {
		return in.Permitted(ctx)
	}
	stage, err := in.Switching(ctx)
	switch {
	case err != nil:
		return err
	case slices.Contains(stages, stage):
		return in.mayInstall(ctx)
	}
	return in.Permitted(ctx)
}

// StandBy leaves the validating webhook configuration with only the webhook that AskStandby calls.
func (in *Installer) StandBy(ctx context.Context, caBundle []byte) error {
	e := in.editValidating(func(live *validating) bool {
		client := in.Endpoint.admission(StandbyPath)
		client.CABundle = caBundle
		if len(caBundle) == 0 && len(live.Webhooks) > 0 {
			client.CABundle = live.Webhooks[0].ClientConfig.CABundle
		}
		want := []admissionv1.ValidatingWebhook{standbyHook.validating(client)}
		changed := !equality.Semantic.DeepEqual(live.Webhooks, want)
		live.Webhooks = want
		return changed
	})
	e.during = []lease.Stage{lease.Standby}
	e.blank = func() *validating { return &validating{ObjectMeta: metav1.ObjectMeta{Name: ValidatingName}} }
	_, err := e.run(ctx, in)
	return err
}

// StandsBy reports whether Docket's validating webhook configuration is as StandBy left it.
func StandsBy(hooks *admissionv1.ValidatingWebhookConfiguration) bool {
	return len(hooks.Webhooks) == 1 && hooks.Webhooks[0].Name == standbyHook.name+NameSuffix
}

// AskStandby has the API server call a Docket that stands by. It stores nothing.
func AskStandby(ctx context.Context, client corev1client.ConfigMapInterface) (Standing, error) {
	probe := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{GenerateName: "docket-probe-", Labels: standbyHook.objects.MatchLabels}}
	_, err := client.Create(ctx, probe, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
	if err == nil {
		return Standing{}, errors.New("no Docket with --install has shown itself")
	}
	var standing Standing
	_, answer, found := strings.Cut(err.Error(), NameSuffix+`" denied the request: `)
	if !found || json.Unmarshal([]byte(answer), &standing) != nil {
		return Standing{}, err
	}
	return standing, nil
}

// Unmark takes Docket's mark off a CRD, and reports whether it had one.
func Unmark(definition metav1.Object) (marked bool) {
	annotations := definition.GetAnnotations()
	_, marked = annotations[markAnnotation]
	delete(annotations, markAnnotation)
	definition.SetAnnotations(annotations)
	return marked
}
