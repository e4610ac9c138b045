package webhook

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/config"
	"github.com/docket-queue/docket/internal/kube/install"
)

func check(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func failure[T any](_ T, err error) error { return err }

// hooks returns the mutating webhooks, or none.
func (c *cluster) hooks(t *testing.T) []admissionv1.MutatingWebhook {
	live, err := c.core.AdmissionregistrationV1().MutatingWebhookConfigurations().Get(
		t.Context(),
		install.MutatingName,
		metav1.GetOptions{},
	)
	if err != nil {
		return nil
	}
	return live.Webhooks
}

func (c *cluster) deleteHooks(t *testing.T) {
	check(
		t,
		c.core.AdmissionregistrationV1().MutatingWebhookConfigurations().Delete(t.Context(), install.MutatingName, metav1.DeleteOptions{}),
	)
}

func (c *cluster) saysNotReady(t *testing.T, why string) {
	t.Helper()
	eventually(t, "it is not ready since "+why, func() bool { return strings.Contains(c.notReady.Load().(string), why) })
}

func (c *cluster) getsReady(t *testing.T) {
	t.Helper()
	eventually(t, "it is ready", func() bool { return c.notReady.Load() == "" && c.probe(t) == nil })
}

func (c *cluster) putsBack(t *testing.T) {
	c.deleteHooks(t)
	c.saysNotReady(t, "start Docket once with --install")
	c.stop(t)
	c.start(t, true)
	ctx, whole := t.Context(), len(c.hooks(t))

	c.deleteHooks(t)
	eventually(t, "deleted webhooks are back", func() bool { return len(c.hooks(t)) == whole })
	check(t, failure(c.core.AdmissionregistrationV1().MutatingWebhookConfigurations().Patch(ctx, install.MutatingName, types.JSONPatchType,
		[]byte(`[{"op": "remove", "path": "/webhooks/0"}]`), metav1.PatchOptions{})))
	eventually(t, "a removed webhook is back", func() bool { return len(c.hooks(t)) == whole })

	const cohorts, topologies = "cohorts." + api.Group, "topologies." + api.Group
	check(t, failure(c.crds.Patch(ctx, cohorts, types.MergePatchType, toJSON(
		`spec: {conversion: {webhook: {clientConfig: {url: null, service: {namespace: old, name: kueue, path: /convert}}}}}`,
	), metav1.PatchOptions{})))
	eventually(t, "the conversion is Docket's again", func() bool {
		live, err := c.crds.Get(ctx, cohorts, metav1.GetOptions{})
		return err == nil && live.Spec.Conversion.Webhook.ClientConfig.Service == nil
	})
	was, err := c.crds.Get(ctx, topologies, metav1.GetOptions{})
	check(t, err, c.crds.Delete(ctx, topologies, metav1.DeleteOptions{}))
	eventually(t, "the CRD is back", func() bool {
		live, err := c.crds.Get(ctx, topologies, metav1.GetOptions{})
		return err == nil && live.UID != was.UID
	})
	c.getsReady(t)
}

func (c *cluster) holdsBack(t *testing.T) {
	c.held.Store(true)
	c.writes.take()
	c.deleteHooks(t)
	c.saysNotReady(t, errHeld.Error())
	lease := c.must(t)(c.create(`{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: scratch, namespace: old}}`))
	lease.SetName(c.config.LeaderElection.ResourceName)
	c.must(t)(c.patch(lease, `spec: {holderIdentity: kueue-1}`))
	c.saysNotReady(t, "kueue-1")
	c.stop(t)
	c.must(t)(c.patch(lease, `spec: {holderIdentity: ""}`))

	started := make(chan struct{})
	go func() {
		defer close(started)
		c.start(t, true)
	}()
	c.saysNotReady(t, errHeld.Error())
	if writes := c.writes.take(); len(writes) > 0 {
		t.Errorf("wrote %v", writes)
	}
	c.held.Store(false)
	<-started
	c.getsReady(t)
}

// another starts a second server.
func (c *cluster) another(t *testing.T, change func(*Options)) (stop func()) {
	opts := c.options(true)
	opts.Addr, opts.NotReady = "127.0.0.1:0", nil
	change(&opts)
	ctx, cancel := context.WithCancel(t.Context())
	server, err := Start(ctx, opts)
	if err != nil {
		cancel()
		t.Fatal(err)
	}
	return func() {
		cancel()
		check(t, server.Wait())
	}
}

// lookedAgain returns once the servers have published a new default queue, and so have seen all before it.
func (c *cluster) lookedAgain(t *testing.T, namespace string) {
	c.must(t)(c.create(`{apiVersion: v1, kind: Namespace, metadata: {name: %s}}`, namespace))
	c.must(t)(c.create(`{kind: LocalQueue, metadata: {name: default, namespace: %s}, spec: {clusterQueue: q}}`, namespace))
	eventually(t, namespace+" is listed", func() bool {
		return slices.ContainsFunc(c.hooks(t), func(h admissionv1.MutatingWebhook) bool { return strings.Contains(h.String(), namespace) })
	})
}

func (c *cluster) laterPrevails(t *testing.T) {
	few := len(c.hooks(t))
	stop := c.another(t, func(o *Options) {
		o.URL, o.Config = "https://"+c.addr, config.Default("")
		o.Config.Manage(api.PodFramework)
	})
	more := len(c.hooks(t))
	if more <= few {
		t.Fatalf("the later replica has %d webhooks, and the earlier %d", more, few)
	}
	c.deleteHooks(t)
	eventually(t, "the later replica's webhooks are back", func() bool { return len(c.hooks(t)) == more })
	c.lookedAgain(t, "beside-both")
	eventually(t, "the later replica's webhooks are there", func() bool { return len(c.hooks(t)) == more })
	stop()
	c.lookedAgain(t, "beside-one")
	if got := len(c.hooks(t)); got != more {
		t.Errorf("the earlier replica left %d of %d webhooks", got, more)
	}

	stop = c.another(t, func(*Options) {})
	ours := func() bool { return strings.Contains(*c.hooks(t)[0].ClientConfig.URL, c.addr+"/") }
	c.lookedAgain(t, "beside-another")
	if ours() {
		t.Error("it took the place of a replica that answers")
	}
	stop()
	eventually(t, "it takes the place of the replica that has gone", ours)
	c.getsReady(t)
}
