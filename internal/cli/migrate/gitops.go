package migrate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/docket-queue/docket/internal/kube/kueue"
)

// A gitOpsKind is a kind of object that keeps others as Git has them.
type gitOpsKind struct {
	tool, kind string
	resource   schema.GroupVersionResource
	managers   []string // its names in managedFields
	// pause says how to stop it.
	pause string
}

var (
	argoApplication = &gitOpsKind{
		"Argo CD", "Application", schema.GroupVersionResource{Group: "argoproj.io", Version: "v1alpha1", Resource: "applications"},
		[]string{"argocd-controller", "argocd-application-controller"}, "remove its spec.syncPolicy.automated",
	}
	fluxKustomization = &gitOpsKind{
		"Flux",
		"Kustomization",
		schema.GroupVersionResource{Group: "kustomize.toolkit.fluxcd.io", Version: "v1", Resource: "kustomizations"},
		[]string{"kustomize-controller"},
		"set its spec.suspend to true",
	}
	fluxHelmRelease = &gitOpsKind{
		"Flux", "HelmRelease", schema.GroupVersionResource{Group: "helm.toolkit.fluxcd.io", Version: "v2", Resource: "helmreleases"},
		[]string{"helm-controller"}, "set its spec.suspend to true",
	}
)

// A syncer is one such object. Its namespace, or its name too, may be unknown.
type syncer struct {
	*gitOpsKind
	namespace, name string
}

func (s syncer) String() string {
	if s.name == "" {
		return fmt.Sprintf("%s's %s", s.tool, s.kind)
	}
	return fmt.Sprintf("%s's %s %s", s.tool, s.kind, strings.TrimPrefix(s.namespace+"/"+s.name, "/"))
}

// syncerOf reads an object's marks. It returns nil if it has none.
func syncerOf(o metav1.Object) *syncer {
	labels := o.GetLabels()
	for _, flux := range []*gitOpsKind{fluxHelmRelease, fluxKustomization} {
		if name := labels[flux.resource.Group+"/name"]; name != "" {
			return &syncer{flux, labels[flux.resource.Group+"/namespace"], name}
		}
	}
	name, _, _ := strings.Cut(o.GetAnnotations()["argocd.argoproj.io/tracking-id"], ":")
	if name == "" {
		name = labels["argocd.argoproj.io/instance"]
	}
	if namespace, application, found := strings.Cut(name, "_"); found {
		return &syncer{argoApplication, namespace, application}
	} else if name != "" {
		return &syncer{argoApplication, "", name}
	}
	for _, kind := range []*gitOpsKind{argoApplication, fluxKustomization, fluxHelmRelease} {
		isKinds := func(f metav1.ManagedFieldsEntry) bool { return slices.Contains(kind.managers, f.Manager) }
		if slices.ContainsFunc(o.GetManagedFields(), isKinds) {
			if kind == argoApplication { // before version 3, it marked with the label that Helm charts use
				name = labels["app.kubernetes.io/instance"]
			}
			return &syncer{kind, "", name}
		}
	}
	return nil
}

// syncState is what a syncer will do. Its marks outlast it, so they alone do not tell.
type syncState int

const (
	// syncUnknown is for one that cannot be read, as when its tool runs in another cluster.
	syncUnknown syncState = iota
	syncActive
	syncPaused
	syncGone
)

func (c *Cluster) stateOf(ctx context.Context, s syncer) syncState {
	list, err := c.objects.Resource(
		s.resource,
	).Namespace(
		s.namespace,
	).List(
		ctx,
		metav1.ListOptions{FieldSelector: "metadata.name=" + s.name},
	)
	switch {
	case err != nil || s.name == "":
		return syncUnknown
	case len(list.Items) == 0:
		return syncGone
	}
	for _, o := range list.Items {
		suspended, _, _ := unstructured.NestedBool(o.Object, "spec", "suspend")
		if s.gitOpsKind == argoApplication {
			automated, found, _ := unstructured.NestedMap(o.Object, "spec", "syncPolicy", "automated")
			suspended = !found || automated["enabled"] == false
		}
		if !suspended {
			return syncActive
		}
	}
	return syncPaused
}

const argoOptions = "argocd.argoproj.io/sync-options"

// syncAdvice says what must change before a switch, and what may stay but needs care.
func syncAdvice(o *object, s syncer, state syncState) (change []string, care string) {
	if state == syncGone || (s.gitOpsKind == fluxKustomization && o.GetAnnotations()[s.resource.Group+"/reconcile"] == "disabled") {
		return nil, ""
	}
	switch state {
	case syncUnknown:
		change = append(
			change,
			fmt.Sprintf("%s has applied it, and may put it back; %s where that is, then pass --ignore-gitops", s, s.pause),
		)
	case syncActive:
		change = append(change, fmt.Sprintf("%s would put it back as Kueue has it; %s, in Git too if that is there", s, s.pause))
	default:
		care = fmt.Sprintf("a sync of %s would bring Kueue back; keep that off while Docket has the cluster", s)
	}
	// Flux prunes nothing while it is suspended, even if it is deleted then.
	options := o.GetAnnotations()[argoOptions]
	kept := strings.Contains(options, "Prune=false") && strings.Contains(options, "Delete=false")
	if o.GetKind() == crdKind && s.gitOpsKind == argoApplication && !kept {
		change = append(change, fmt.Sprintf("removing Kueue from %s would delete it, and with it every object of its kind; "+
			"annotate it with %s=Prune=false,Delete=false", s, argoOptions))
	}
	return change, care
}

// gitOps finds what would undo a switch, or delete the CRDs after it.
func (k *checker) gitOps(ctx context.Context) error {
	namespace := k.config.LeaderElection.ResourceNamespace
	var objects []*object
	if theirs, err := kueue.Find(ctx, k.core); err == nil { // a check may lack the right, and a switch has failed by now
		d := &object{}
		d.SetKind("Deployment")
		d.SetNamespace(theirs.Deployment.Namespace)
		d.SetName(theirs.Deployment.Name)
		d.SetLabels(theirs.Deployment.Labels)
		d.SetAnnotations(theirs.Deployment.Annotations)
		d.SetManagedFields(theirs.Deployment.ManagedFields)
		namespace, objects = d.GetNamespace(), append(objects, d)
		if owner := metav1.GetControllerOf(theirs.Deployment); owner != nil {
			k.undoers = append(k.undoers, about(d, fmt.Sprintf("the operator of %s %s would scale it up again; "+
				"stop that operator without deleting that object, then pass --ignore-gitops", owner.Kind, owner.Name))...)
		}
	}
	registrations, err := k.kueueRegistrations(ctx, namespace)
	if err != nil {
		return err
	}
	definitions, err := k.sharedDefinitions(ctx)
	states := map[syncer]syncState{}
	for _, o := range slices.Concat(objects, registrations, definitions) {
		s := syncerOf(o)
		if s == nil {
			continue
		}
		if _, known := states[*s]; !known {
			states[*s] = k.stateOf(ctx, *s)
		}
		change, care := syncAdvice(o, *s, states[*s])
		k.undoers = append(k.undoers, about(o, change...)...)
		if care != "" {
			k.Notes = append(k.Notes, about(o, care)...)
		}
	}
	return err
}
