package install

import (
	"bytes"
	"cmp"
	"context"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/internal/kube/lease"
)

// The names of the webhook configurations.
const (
	MutatingName   = "docket-mutating"
	ValidatingName = "docket-validating"
)

type (
	mutating   = admissionv1.MutatingWebhookConfiguration
	validating = admissionv1.ValidatingWebhookConfiguration
)

// validating spells out every default, so that it equals what is stored.
func (h hook) validating(client admissionv1.WebhookClientConfig) admissionv1.ValidatingWebhook {
	w := admissionv1.ValidatingWebhook{
		Name:                    h.name + NameSuffix,
		ClientConfig:            client,
		Rules:                   h.rules,
		FailurePolicy:           new(admissionv1.Fail),
		TimeoutSeconds:          new(closedTimeoutSeconds),
		MatchPolicy:             new(admissionv1.Equivalent),
		NamespaceSelector:       cmp.Or(h.namespaces, &metav1.LabelSelector{}),
		ObjectSelector:          cmp.Or(h.objects, &metav1.LabelSelector{}),
		SideEffects:             new(admissionv1.SideEffectClassNone),
		AdmissionReviewVersions: []string{"v1"},
	}
	if h.failOpen {
		w.FailurePolicy, w.TimeoutSeconds = new(admissionv1.Ignore), new(openTimeoutSeconds)
	}
	if h.when != "" {
		w.MatchConditions = []admissionv1.MatchCondition{{Name: "may-break-a-rule", Expression: h.when}}
	}
	return w
}

func (h hook) mutating(client admissionv1.WebhookClientConfig) admissionv1.MutatingWebhook {
	w, reinvocation := h.validating(client), admissionv1.NeverReinvocationPolicy
	if h.again {
		reinvocation = admissionv1.IfNeededReinvocationPolicy
	}
	return admissionv1.MutatingWebhook{
		Name: w.Name, ClientConfig: w.ClientConfig, Rules: w.Rules, MatchConditions: w.MatchConditions,
		FailurePolicy: w.FailurePolicy, TimeoutSeconds: w.TimeoutSeconds, MatchPolicy: w.MatchPolicy,
		NamespaceSelector: w.NamespaceSelector, ObjectSelector: w.ObjectSelector,
		SideEffects: w.SideEffects, AdmissionReviewVersions: w.AdmissionReviewVersions,
		ReinvocationPolicy: &reinvocation,
	}
}

func (in *Installer) editMutating(change func(*mutating) bool) edit[mutating] {
	return edit[mutating]{
		client: in.Core.AdmissionregistrationV1().MutatingWebhookConfigurations(),
		kind:   "MutatingWebhookConfiguration", name: MutatingName, change: change,
	}
}

func (in *Installer) editValidating(change func(*validating) bool) edit[validating] {
	return edit[validating]{
		client: in.Core.AdmissionregistrationV1().ValidatingWebhookConfigurations(),
		kind:   "ValidatingWebhookConfiguration", name: ValidatingName, change: change,
	}
}

// setMutating keeps the list of namespaces with a default queue if it is given
// none. They can be listed only once the CRDs work.
func (in *Installer) setMutating(live *mutating, caBundle []byte, namespaces []string) (changed bool) {
	var liveBundle []byte
	if len(live.Webhooks) > 0 {
		liveBundle = live.Webhooks[0].ClientConfig.CABundle
	}
	caBundle = in.bundleFor(caBundle, liveBundle)
	if lists := defaultQueueRequirements(live); len(lists) > 0 && namespaces == nil {
		namespaces = lists[0].Values
	}
	var want []admissionv1.MutatingWebhook
	for _, h := range mutatingHooks(in.Config, namespaces) {
		client := in.Endpoint.admission(cmp.Or(h.path, MutatePath))
		client.CABundle = caBundle
		want = append(want, h.mutating(client))
	}
	changed = !equality.Semantic.DeepEqual(live.Webhooks, want)
	live.Webhooks = want
	return changed
}

func (in *Installer) setValidating(live *validating, caBundle []byte) (changed bool) {
	var liveBundle []byte
	if len(live.Webhooks) > 0 {
		liveBundle = live.Webhooks[0].ClientConfig.CABundle
	}
	caBundle = in.bundleFor(caBundle, liveBundle)
	var want []admissionv1.ValidatingWebhook
	for _, h := range validatingHooks(in.Config) {
		client := in.Endpoint.admission(cmp.Or(h.path, ValidatePath))
		client.CABundle = caBundle
		want = append(want, h.validating(client))
	}
	changed = !equality.Semantic.DeepEqual(live.Webhooks, want)
	live.Webhooks = want
	return changed
}

func (in *Installer) checkWebhooks(ctx context.Context) error {
	m, err := in.editMutating(unchanged).run(ctx, in)
	if err != nil {
		return err
	}
	v, err := in.editValidating(unchanged).run(ctx, in)
	if err != nil {
		return err
	}
	if in.setMutating(m, nil, nil) || in.setValidating(v, nil) {
		in.Logger.Warn("the installed webhooks differ from what this address and configuration need, "+
			"so some work may not be held or checked; "+runInstall, "webhooks", MutatingName+", "+ValidatingName)
	}
	return nil
}

// KeepWebhooks repairs the webhook configurations. It also publishes the CA bundle
// and, unless defaultQueueNamespaces is nil, the namespaces in which jobs without
// a queue label fail closed.
func (in *Installer) KeepWebhooks(ctx context.Context, caBundle []byte, defaultQueueNamespaces []string) error {
	trust := func(client *admissionv1.WebhookClientConfig) bool {
		if len(caBundle) == 0 || bytes.Equal(caBundle, client.CABundle) {
			return false
		}
		client.CABundle = caBundle
		return true
	}
	m := in.editMutating(func(live *mutating) bool {
		return in.settle(live, func() bool {
			changed := listDefaultQueues(live, defaultQueueNamespaces)
			for i := range live.Webhooks {
				changed = trust(&live.Webhooks[i].ClientConfig) || changed
			}
			return changed
		}, func() bool { return in.setMutating(live, caBundle, defaultQueueNamespaces) })
	})
	v := in.editValidating(func(live *validating) bool {
		return in.settle(live, func() (changed bool) {
			for i := range live.Webhooks {
				changed = trust(&live.Webhooks[i].ClientConfig) || changed
			}
			return changed
		}, func() bool { return in.setValidating(live, caBundle) })
	})
	if in.Owns {
		m.during, v.during = []lease.Stage{lease.Joining}, []lease.Stage{lease.Joining}
		m.blank = func() *mutating { return &mutating{ObjectMeta: metav1.ObjectMeta{Name: MutatingName}} }
		v.blank = func() *validating { return &validating{ObjectMeta: metav1.ObjectMeta{Name: ValidatingName}} }
	}
	storedMutating, mutatingErr := m.run(ctx, in)
	if mutatingErr == nil {
		in.marks.accept(storedMutating)
	}
	storedValidating, validatingErr := v.run(ctx, in)
	if validatingErr == nil {
		in.marks.accept(storedValidating)
	}
	return cmp.Or(mutatingErr, validatingErr)
}

func listDefaultQueues(live *mutating, namespaces []string) (changed bool) {
	want := namedIn(namespaces)
	for _, listed := range defaultQueueRequirements(live) {
		if namespaces != nil && !equality.Semantic.DeepEqual(*listed, want) {
			*listed, changed = want, true
		}
	}
	return changed
}

// defaultQueueRequirements finds the lists of namespaces with a default queue.
func defaultQueueRequirements(live *mutating) (lists []*metav1.LabelSelectorRequirement) {
	for _, w := range live.Webhooks {
		if !strings.HasPrefix(w.Name, defaultQueuePrefix) || w.NamespaceSelector == nil {
			continue
		}
		if all := w.NamespaceSelector.MatchExpressions; len(all) > 0 && all[0].Key == corev1.LabelMetadataName {
			lists = append(lists, &all[0])
		}
	}
	return lists
}
