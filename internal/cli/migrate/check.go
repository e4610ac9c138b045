package migrate

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/config"
	"github.com/docket-queue/docket/internal/api/decode"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/api/validation"
	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/jobs/framework"
	"github.com/docket-queue/docket/internal/jobs/jobrules"
	"github.com/docket-queue/docket/internal/jobs/podgroup"
	"github.com/docket-queue/docket/internal/kube/kueue"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/observe"
	"github.com/docket-queue/docket/internal/observe/devices"
)

type checker struct {
	*Cluster
	Report
	config *config.Configuration
	rules  jobrules.Rules

	unmanaged   map[string]bool   // namespaces
	controllers map[string]string // of the admission checks
	// undoers are the GitOps tools and operators that would undo a switch.
	undoers []Finding
	// taken is what a switch takes from Kueue.
	taken []Finding
}

// Check says what would not work if Docket took over with this configuration, or if that
// is nil, with Kueue's own. What a switch sees to, such as a Kueue that runs, is only a note.
func (c *Cluster) Check(ctx context.Context, cfg *config.Configuration) (*Report, error) {
	var notes []Finding
	if cfg == nil {
		theirs, err := kueue.Find(ctx, c.core)
		switch {
		case err == nil:
			cfg = theirs.Config
		case apierrors.IsForbidden(err):
			notes = []Finding{
				{Kind: "Configuration", Message: "the defaults were checked, as you may not read Kueue's; give it with --config"},
			}
			fallthrough
		case errors.Is(err, kueue.ErrNotFound):
			cfg = config.Default("")
		default:
			return nil, fmt.Errorf("%w; give Kueue's Configuration with --config", err)
		}
	}
	k, err := c.check(ctx, cfg)
	if err != nil {
		return nil, err
	}
	k.Notes = append(k.Notes, slices.Concat(notes, k.undoers, k.taken)...)
	return &k.Report, nil
}

// check takes what is not honoured from the code that warns of it at run time.
func (c *Cluster) check(ctx context.Context, cfg *config.Configuration) (*checker, error) {
	k := &checker{
		Cluster: c, config: cfg, rules: jobrules.For(cfg), unmanaged: map[string]bool{}, controllers: map[string]string{},
		Report: Report{[]Finding{}, []Finding{}, []Finding{}},
	}
	if err := devices.Check(cfg.Resources.DeviceClassMappings); err != nil {
		return nil, fmt.Errorf("cannot use the configuration: %w", err)
	}
	for _, message := range cfg.Unhonoured() {
		list := &k.Unhonoured
		if config.ChangesNothing(message) {
			list = &k.Notes
		}
		*list = append(*list, Finding{Kind: "Configuration", Message: message})
	}
	for _, do := range []step{
		k.leases, k.webhooks, k.apiServices, k.definitions, k.namespaces, k.ownKinds, k.jobs, k.servers, k.pods, k.unlabelledPods,
		k.policies, k.alphaKinds, k.sidePrograms, k.gitOps,
	} {
		if err := do(ctx); err != nil {
			return nil, err
		}
	}
	return k, nil
}

func (k *checker) warn(o *object, messages ...string) {
	k.Unhonoured = append(k.Unhonoured, about(o, messages...)...)
}

func (k *checker) namespaces(ctx context.Context) error {
	managed, err := metav1.LabelSelectorAsSelector(k.config.ManagedJobsNamespaceSelector)
	if err != nil {
		return fmt.Errorf("managedJobsNamespaceSelector: %w", err)
	}
	return k.each(ctx, corev1.SchemeGroupVersion.WithResource("namespaces"), "", func(o *object) error {
		k.unmanaged[o.GetName()] = !managed.Matches(labels.Set(o.GetLabels()))
		return nil
	})
}

var decoders = map[string]func([]byte) (runtime.Object, error){
	"AdmissionCheck":            decodeOwn[v1beta2.AdmissionCheck],
	"ClusterQueue":              decodeOwn[v1beta2.ClusterQueue],
	"Cohort":                    decodeOwn[v1beta2.Cohort],
	"LocalQueue":                decodeOwn[v1beta2.LocalQueue],
	"MultiKueueCluster":         decodeOwn[v1beta2.MultiKueueCluster],
	"MultiKueueConfig":          decodeOwn[v1beta2.MultiKueueConfig],
	"ProvisioningRequestConfig": decodeOwn[v1beta2.ProvisioningRequestConfig],
	"ResourceFlavor":            decodeOwn[v1beta2.ResourceFlavor],
	"Topology":                  decodeOwn[v1beta2.Topology],
	"Workload":                  decodeOwn[v1beta2.Workload],
	"WorkloadPriorityClass":     decodeOwn[v1beta2.WorkloadPriorityClass],
}

func decodeOwn[T any, P interface {
	*T
	runtime.Object
}](raw []byte) (runtime.Object, error) {
	typed, fault := decode.JSON[T](raw)
	if fault != nil {
		return nil, fault
	}
	return P(typed), nil
}

// ownKinds goes by name, so it meets the admission checks before the queues.
func (k *checker) ownKinds(ctx context.Context) error {
	for _, definition := range k.shipped {
		shipped, err := storedSchema(definition)
		if err != nil {
			return err
		}
		err = k.each(ctx, resourceOf(definition), "", func(o *object) error {
			raw, err := o.MarshalJSON()
			if err != nil || is(o, api.ConditionFinished) {
				return err
			}
			k.Blockers = append(k.Blockers, about(o, lostFields(o, shipped)...)...)
			if typed, fault := decoders[definition.Spec.Names.Kind](raw); fault != nil {
				k.warn(o, fault.Error())
			} else {
				k.warn(o, slices.Concat(validation.Unhonoured(typed, validation.FeaturesOf(k.config.Gate)), k.advice(typed))...)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// advice is what depends on more than the object.
func (k *checker) advice(typed runtime.Object) []string {
	switch o := typed.(type) {
	case *v1beta2.AdmissionCheck:
		k.controllers[o.Name] = o.Spec.ControllerName
	case *v1beta2.ClusterQueue:
		fact := observe.Observer{}.Object(observe.Seen{Kind: events.KindClusterQueue, Object: o})
		if faults := ledger.CheckFaults(fact.ClusterQueue, func(check string) string { return k.controllers[check] }); len(faults) > 0 {
			return []string{"spec.admissionChecksStrategy: " + explain.Inactive(o.Name, faults)}
		}
	case *v1beta2.Workload:
		return k.workloadAdvice(o)
	}
	return nil
}

func (k *checker) workloadAdvice(w *v1beta2.Workload) []string {
	advice := k.rules.Workloads.BoostWarnings(w.Annotations, false)
	if len(w.OwnerReferences) > 0 {
		owner := schema.FromAPIVersionAndKind(w.OwnerReferences[0].APIVersion, w.OwnerReferences[0].Kind)
		switch kind := k.rules.Kind(owner.Group, owner.Kind); {
		case kind.Framework == "": // another controller starts and stops it
		case !kind.Enabled:
			advice = append(
				advice,
				fmt.Sprintf("nothing would start or stop its %s; add %s to integrations.frameworks", owner.Kind, kind.Framework),
			)
		case k.unmanaged[w.Namespace]:
			advice = append(advice, "managedJobsNamespaceSelector leaves out its namespace, so its job would not be queued")
		}
	}
	return advice
}

func (k *checker) jobs(ctx context.Context) error {
	for _, kind := range suspendable(k.rules) {
		if !kind.Enabled {
			continue
		}
		err := k.each(ctx, resourceOfKind(kind), "", func(o *object) error {
			job, err := asJob(kind, o)
			if err != nil || k.unmanaged[o.GetNamespace()] || job.Progress().Outcome != "" {
				return err
			}
			if neverUngated(job) {
				k.Blockers = append(k.Blockers, about(o, neverUngatedAdvice)...)
			}
			warnings, err := k.jobWarnings(o, job)
			k.warn(o, warnings...)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (k *checker) jobWarnings(o *object, job jobs.Job) ([]string, error) {
	if framework, ok := job.(*framework.Object); ok {
		_, warnings, err := k.rules.ValidateFramework(framework, nil, alone{})
		return warnings, err
	}
	batch, err := as[jobrules.Job](o)
	if err != nil {
		return nil, err
	}
	return k.rules.JobWarnings(batch, nil), nil
}

// alone is a cluster with nothing around a job, so that each is judged by itself.
type alone struct{}

func (alone) HasDefaultQueue() (bool, error)                       { return false, nil }
func (alone) HasDefaultPriorityClass() (bool, error)               { return false, nil }
func (alone) OwnersQueue(*metav1.ObjectMeta) (string, error)       { return "", nil }
func (alone) QueuedAncestor(*metav1.ObjectMeta) (types.UID, error) { return "", nil }
func (alone) Dispatches(string) (bool, error)                      { return false, nil }

func (k *checker) servers(ctx context.Context) error {
	for _, framework := range []string{api.DeploymentFramework, api.StatefulSetFramework, api.LeaderWorkerSetFramework} {
		kind, enabled := k.rules.Integration(framework)
		if !enabled {
			continue
		}
		err := k.each(ctx, resourceOfKind(kind), "", func(o *object) error {
			raw, err := o.MarshalJSON()
			if err != nil || k.unmanaged[o.GetNamespace()] {
				return err
			}
			if server, fault := jobrules.DecodeServer(framework, raw); fault != nil {
				k.warn(o, fault.Error())
			} else {
				k.warn(o, k.rules.ServerWarnings(server, nil)...)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (k *checker) pods(ctx context.Context) error {
	return k.eachPod(ctx, func(pod *corev1.Pod) {
		for _, message := range k.rules.PodWarnings(pod, nil) {
			k.Unhonoured = append(k.Unhonoured, Finding{"Pod", pod.Namespace, pod.Name, message})
		}
	})
}

// unlabelledPods finds those that Docket would never see. Kueue labels a set's
// pod only after its webhook has gated it, and may stop in between.
func (k *checker) unlabelledPods(ctx context.Context) error {
	which := metav1.ListOptions{LabelSelector: "!" + api.ManagedKey, FieldSelector: "status.phase=" + string(corev1.PodPending)}
	return k.eachOf(ctx, podResource, which, func(o *object) error {
		pod, err := as[corev1.Pod](o)
		if err == nil && podgroup.IsGated(pod) && pod.DeletionTimestamp == nil {
			k.Blockers = append(
				k.Blockers,
				about(
					o,
					"it is gated but lacks the label "+api.ManagedKey+", so Docket would never start it; delete it, and its controller makes another",
				)...)
		}
		return err
	})
}
