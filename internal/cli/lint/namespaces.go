package lint

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger/requests"
)

// checkNamespaces wants each ClusterQueue to take work from the namespaces of its LocalQueues or, if it has none, from any.
func (l *linter) checkNamespaces() {
	const path = "spec.namespaceSelector"
	namespaces, users := l.byKind[events.KindNamespace], map[string][]*events.Object{}
	for _, o := range l.byKind[events.KindLocalQueue] {
		users[o.LocalQueue.ClusterQueue] = append(users[o.LocalQueue.ClusterQueue], o)
	}
	for _, o := range l.byKind[events.KindClusterQueue] {
		selector := o.ClusterQueue.Namespaces
		if selector == nil {
			l.report(o, "spec", "it has no namespaceSelector, so it takes no namespace; write namespaceSelector: {} to take all")
			continue
		}
		selects := func(namespace *events.Object) bool { return requests.Matches(selector.Requirements, namespace.Labels) }
		refused := slices.DeleteFunc(
			slices.Clone(users[o.Name]),
			func(lq *events.Object) bool { return selects(l.namespace(lq.Namespace)) },
		)
		if len(refused) == len(users[o.Name]) && len(refused)+len(namespaces) > 0 && !slices.ContainsFunc(namespaces, selects) {
			l.report(o, path, "its namespaceSelector matches no namespace in the files; correct it, or add a Namespace with those labels")
			continue
		}
		for _, lq := range refused {
			l.report(lq, "spec.clusterQueue", "the namespaceSelector of ClusterQueue %s does not match namespace %s; "+
				"correct it, or give the Namespace those labels in the files", o.Name, lq.Namespace)
		}
	}
}

// namespace makes up one that is not in the files, with only the label that all have.
func (l *linter) namespace(name string) *events.Object {
	if o := l.s.Named(events.KindNamespace, "", name); o != nil {
		return o.Object
	}
	return &events.Object{Labels: []events.Label{{Key: corev1.LabelMetadataName, Value: name}}}
}
