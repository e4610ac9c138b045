package webhook

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1alpha1"
	"github.com/docket-queue/docket/internal/jobs/jobrules"
	"github.com/docket-queue/docket/internal/kube/auth"
	"github.com/docket-queue/docket/internal/kube/certs"
	"github.com/docket-queue/docket/internal/kube/install"
	"github.com/docket-queue/docket/internal/kube/lease"
)

const (
	// secretInterval only has to notice that renewal is due; a watch reports changes.
	secretInterval = 10 * time.Minute
	// folderInterval is well below the minute in which a kubelet updates a volume.
	folderInterval = 10 * time.Second
	// minPause keeps a fight with another writer from becoming a flood, and
	// maxPause is where the backoff after failures ends.
	minPause, maxPause = 100 * time.Millisecond, 2 * time.Second
	// retryInterval is for what Docket can do without, such as a right that it lacks.
	retryInterval = 30 * time.Second
	// After repairBurst repairs in a row, a tool is undoing them, and there is only
	// one every repairInterval.
	repairBurst, repairInterval = 20, 10 * time.Second
	// probeInterval is how often a replica at another address is looked for.
	probeInterval = time.Second
)

// A keeper keeps the certificate, the published CA bundles and the list of
// namespaces with a default queue current, and repairs what was installed. Every
// replica runs one.
type maintainer struct {
	installer *install.Installer
	source    certSource
	interval  time.Duration
	cluster   *lookups
	registrar *registrar // nil without an API
	logger    *slog.Logger
	notReady  func(why string)
	informers []cache.SharedIndexInformer
	crds      cache.SharedIndexInformer

	serving atomic.Pointer[tls.Certificate]
	wake    chan struct{}
	// crdBundle is the one that all CRDs were last given.
	crdBundle []byte
	// unanswered counts the probes in a row that found no replica at another address.
	unanswered int
	// stage is that of a switch, until Docket has taken over.
	stage lease.Stage
}

func newMaintainer(installer *install.Installer, c clients, cluster *lookups, opts Options) *maintainer {
	k := &maintainer{
		installer: installer, cluster: cluster, logger: opts.Logger, notReady: opts.NotReady, wake: make(chan struct{}, 1),
		source: certs.Folder(opts.Config.Webhook.CertDir), interval: folderInterval,
	}
	wake := func(string) { k.poke() }
	if own := opts.Config.InternalCertManagement; own.Enable {
		secret := &certs.Secret{
			Client: c.core.CoreV1(), Namespace: opts.Config.Namespace, Name: cmp.Or(opts.Names.secret, own.WebhookSecretName),
			Hosts: []string{installer.Endpoint.Host()}, Logger: opts.Logger,
		}
		if opts.API != nil && !opts.API.Unregistered {
			secret.Hosts = append(secret.Hosts, installer.APIHost())
		}
		k.source, k.interval = secret, secretInterval
	}
	registration := admissionregistrationv1.SchemeGroupVersion
	k.watch(newInformer(c.metadata, registration.WithResource("mutatingwebhookconfigurations"), "", install.MutatingName), wake)
	k.watch(newInformer(c.metadata, registration.WithResource("validatingwebhookconfigurations"), "", install.ValidatingName), wake)
	k.crds = newInformer(c.metadata, apiextensionsv1.SchemeGroupVersion.WithResource("customresourcedefinitions"), "", "")
	k.watch(k.crds, func(name string) {
		if strings.HasSuffix(name, "."+api.Group) || strings.HasSuffix(name, "."+v1alpha1.GroupVersion.Group) {
			k.poke()
		}
	})
	if opts.API != nil {
		retry := time.AfterFunc(retryInterval, k.poke)
		retry.Stop()
		k.registrar = &registrar{
			Installer: installer,
			api:       opts.API,
			creates:   opts.Install || opts.API.Transient,
			installs:  opts.Install,
			retry:     func() { retry.Reset(retryInterval) },
		}
	}
	if opts.API != nil && !opts.API.Unregistered {
		k.watch(newInformer(c.metadata, corev1.SchemeGroupVersion.WithResource("configmaps"), metav1.NamespaceSystem, auth.ConfigMap), wake)
		for _, a := range install.APIServices {
			k.watch(newInformer(c.metadata, install.APIServiceResource, "", a.Name()), wake)
		}
		if alias, needed := installer.Alias(); needed && k.registrar.creates {
			k.watch(newInformer(c.metadata, corev1.SchemeGroupVersion.WithResource("services"), opts.Config.Namespace, alias), wake)
		}
	}
	// Not on updates: a queue's status changes all the time.
	k.listen(cluster.defaultQueues, cache.ResourceEventHandlerFuncs{
		AddFunc: func(any) { k.poke() }, DeleteFunc: func(any) { k.poke() },
	})
	k.informers = append(k.informers, cluster.localQueues.informer, cluster.clusterQueues.informer, cluster.checks.informer)
	if jobrules.For(opts.Config).DefaultPriorityClass {
		k.informers = append(k.informers, cluster.defaultClass)
	}
	return k
}

// watchSecret comes after the first refresh, which finds out which Secret is Docket's.
func (k *maintainer) watchSecret(c clients) {
	if secret, own := k.source.(*certs.Secret); own {
		secrets := corev1.SchemeGroupVersion.WithResource("secrets")
		k.watch(newInformer(c.metadata, secrets, secret.Namespace, secret.InUse()), func(string) { k.poke() })
	}
}

func (k *maintainer) watch(informer cache.SharedIndexInformer, changed func(name string)) {
	notify := func(obj any) {
		if name, err := cache.DeletionHandlingObjectToName(obj); err == nil {
			changed(name.Name)
		}
	}
	k.listen(informer, cache.ResourceEventHandlerFuncs{
		AddFunc: notify, DeleteFunc: notify, UpdateFunc: func(_, obj any) { notify(obj) },
	})
}

func (k *maintainer) listen(informer cache.SharedIndexInformer, handler cache.ResourceEventHandler) {
	_, _ = informer.AddEventHandler(handler) // fails only once the informer has stopped
	k.informers = append(k.informers, informer)
}

func (k *maintainer) poke() {
	select {
	case k.wake <- struct{}{}:
	default:
	}
}

func (k *maintainer) run(ctx context.Context) {
	var tasks sync.WaitGroup
	defer tasks.Wait()
	for _, informer := range k.informers {
		_ = informer.SetWatchErrorHandler(func(_ *cache.Reflector, err error) { // fails only once it runs
			if ctx.Err() == nil {
				k.logger.Warn("a watch of the webhook server failed; trying again", "error", err)
			}
		})
		tasks.Go(func() { informer.RunWithContext(ctx) })
	}
	tasks.Go(func() {
		// An empty list of queues causes no event, yet may be news.
		if cache.WaitForCacheSync(ctx.Done(), k.cluster.defaultQueues.HasSynced) {
			k.poke()
		}
	})
	tasks.Go(func() {
		if cache.WaitForCacheSync(ctx.Done(), k.crds.HasSynced) {
			k.poke()
		}
	})
	k.keep(ctx)
}

func (k *maintainer) keep(ctx context.Context) {
	ticker := time.NewTicker(k.interval)
	defer ticker.Stop()
	repairs, reported := rate.NewLimiter(rate.Every(repairInterval), repairBurst), ""
	for pause := minPause; sleep(ctx, pause) && k.await(ctx, ticker.C); {
		err := k.refresh(ctx)
		repaired := k.installer.Repaired()
		if ctx.Err() != nil {
			return
		}
		if err == nil {
			pause, reported = minPause, ""
			k.notReady("")
			if repaired && !repairs.Allow() {
				k.logger.Warn(
					"something keeps changing what Docket has installed; find it in the managedFields of the objects that were just installed, and stop it",
				)
				pause = repairInterval
			}
			continue
		}
		// One failure may be a lost race. During a switch, Kueue's webhooks may be gone, so these must stay in their Service.
		if pause > minPause && k.stage == "" {
			k.notReady("cannot repair the installation: " + err.Error())
		}
		if err.Error() != reported {
			reported = err.Error()
			k.logger.Warn("cannot keep the webhooks current; trying again", "error", err)
		}
		pause = min(2*pause, maxPause)
		k.poke()
	}
}

// await returns once there may be something to do, or false once ctx has ended.
// No watch tells that a replica at another address has gone, so it asks.
func (k *maintainer) await(ctx context.Context, tick <-chan time.Time) bool {
	if k.stage != "" {
		return sleep(ctx, stageInterval)
	}
	for {
		var probe <-chan time.Time
		if k.installer.Elsewhere() == "" {
			k.unanswered = 0
		} else {
			probe = time.After(probeInterval)
		}
		select {
		case <-ctx.Done():
			return false
		case <-k.wake:
			return true
		case <-tick:
			return true
		case <-probe:
		}
		k.unanswered++
		if !(prober{client: k.installer.Objects}).unreachable(ctx) {
			k.unanswered = 0
		}
		if k.abandoned() {
			k.logger.Warn("the Docket that the API server calls does not answer; taking its place", "endpoint", k.installer.Elsewhere())
			return true
		}
	}
}

// abandoned takes two probes, as a new certificate can fail one.
func (k *maintainer) abandoned() bool { return k.unanswered > 1 }

func (k *maintainer) refresh(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	if k.stage == lease.Yielded { // not even the Secret is kept, which Helm may be removing
		if stage, err := k.installer.Switching(ctx); err != nil || stage == lease.Yielded {
			return err
		}
	}
	material, err := k.source.Refresh(ctx, time.Now())
	if err != nil {
		return err
	}
	kueues, err := k.standBy(ctx, material.CABundle)
	switch {
	case kueues:
		k.serving.Store(&material.Serving)
		return err
	case err != nil:
	case k.stage != "":
		err = k.takeOver(ctx, material)
	case k.abandoned():
		err = k.installer.Apply(ctx, material.CABundle)
	}
	if err == nil {
		k.unanswered = 0
		err = k.publish(ctx, material.CABundle)
	}
	// Serve it even if publishing fails: others may have published it, and
	// the certificate before it is about to expire.
	k.serving.Store(&material.Serving)
	return cmp.Or(err, k.register(ctx, material))
}

func (k *maintainer) register(ctx context.Context, material certs.Material) error {
	if k.registrar == nil {
		return nil
	}
	return k.registrar.update(ctx, material)
}

func (k *maintainer) publish(ctx context.Context, caBundle []byte) error {
	webhooksErr := k.installer.KeepWebhooks(ctx, caBundle, k.cluster.defaultQueueNamespaces())
	cached := k.cachedCRD
	if !bytes.Equal(caBundle, k.crdBundle) {
		cached = nil
	} else if !k.crds.HasSynced() {
		return webhooksErr
	}
	err := k.installer.KeepCRDs(ctx, caBundle, cached)
	if err == nil {
		k.crdBundle = caBundle
	}
	return cmp.Or(webhooksErr, err)
}

func (k *maintainer) cachedCRD(name string) metav1.Object {
	found, _, _ := k.crds.GetStore().GetByKey(name) // it cannot fail
	o, _ := found.(metav1.Object)
	return o
}

// sleep reports false if ctx ended first.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
