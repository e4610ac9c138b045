// Package multikueue plans the writes that send Workloads and jobs to worker clusters,
// and what the manager cluster shows of them.
//
// The log nominates workers and assigns one. A Worker makes one cluster agree with that:
// it has a remote Workload while it is nominated or assigned, and the remote job once it
// is assigned and has admitted the Workload. The remote job is deleted before the remote
// Workload, since quota is released when that goes. The Manager copies the remote job's
// status back, and words the state of the admission check.
//
// A worker that is not connected gets no writes, and nothing is concluded from its absence.
package multikueue

import (
	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/utils/ptr"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/observe"
	"github.com/docket-queue/docket/internal/plan/cache"
	"github.com/docket-queue/docket/internal/plan/notice"
	"github.com/docket-queue/docket/internal/plan/patch"
	"github.com/docket-queue/docket/internal/plan/reconcile"
)

// Manager plans for the local cluster, from what the workers' caches hold.
type Manager struct {
	*reconcile.Env
	// Workers has the connected workers, by the UIDs of their MultiKueueClusters.
	Workers map[events.UID]*Worker
	// Unreachable says why the actuator is not connected to others. The log tells only of ingest's connections.
	Unreachable map[events.UID]events.Connection

	quotas workerQuotas
}

// NewManager returns a Manager that has no workers yet.
func NewManager(env *reconcile.Env) *Manager {
	return &Manager{Env: env, Workers: map[events.UID]*Worker{}, Unreachable: map[events.UID]events.Connection{}}
}

// NewWorker returns a Worker. Add it to Workers once its cache has listed every kind.
func (m *Manager) NewWorker(uid events.UID, env *reconcile.Env) *Worker {
	return &Worker{Env: env, UID: uid, Notices: notice.NewMarker(env, true), manager: m}
}

// NewWorkerCache returns an empty cache for a worker's Env.
func NewWorkerCache(config *events.Config) *cache.Cache {
	return cache.NewForWorker(config, func(live *cache.Object) []events.UID { return keysOfObject(live, config.ShortNames) })
}

// Dispatch tells what the workers do with one of the manager's Workloads.
type Dispatch struct {
	*reconcile.Workload
	manager *Manager
}

// Dispatch returns the Dispatch of a Workload.
func (m *Manager) Dispatch(wl *reconcile.Workload) Dispatch { return Dispatch{wl, m} }

// worker returns a worker, or nil while the actuator has no connection.
func (m *Manager) worker(name string) *Worker {
	if o := m.State.Worker(name); o != nil {
		return m.Workers[o.UID]
	}
	return nil
}

const onlyActuator = "ingest reaches it, but the actuator does not: "

// connection returns ingest's, unless that works and the actuator's does not. It is nil until ingest has tried.
func (m *Manager) connection(worker *ledger.Object) *events.Connection {
	if own := m.Unreachable[worker.UID]; own.Problem != "" && worker.Connected() {
		return &events.Connection{Problem: own.Problem, Detail: onlyActuator + own.Detail}
	}
	return worker.Connection
}

// untried reports whether the actuator has yet to find out if it reaches a worker that ingest does.
func (m *Manager) untried(worker *ledger.Object) bool {
	return m.connection(worker).Problem == "" && m.Workers[worker.UID] == nil
}

// ClusterStatus shows whether a worker is connected.
func (m *Manager) ClusterStatus(o *ledger.Object) *apiwrite.Write {
	live := m.LiveObject(o)
	if live == nil || o.Connection == nil {
		return nil
	}
	cluster := live.Object.(*v1beta2.MultiKueueCluster)
	of := func(l observe.Seen) *patch.Conditions {
		return &patch.Conditions{Conditions: l.Object.(*v1beta2.MultiKueueCluster).Status.Conditions}
	}
	shown := meta.FindStatusCondition(cluster.Status.Conditions, api.ConditionActive)
	if shown != nil && strings.Contains(shown.Message, onlyActuator) && m.untried(o) {
		return nil // a restart alone mends nothing
	}
	connection := m.connection(o)
	reason := cmp.Or(string(connection.Problem), api.ConditionActive)
	write := patch.StatusIfChanged(
		live,
		&patch.Conditions{
			Conditions: m.WithActiveCondition(
				cluster.Status.Conditions,
				cluster.Generation,
				connection.Problem == "",
				reason,
				explain.Connection(connection),
			),
		},
		of,
	)
	if write != nil && ptr.Deref(cluster.Spec.ClusterSource.KubeConfig, v1beta2.KubeConfig{}).LocationType == v1beta2.LocationTypePath &&
		!m.State.Config.MultiKueue.ConfinePaths {
		write.Events = []apiwrite.Event{{
			About:  corev1.ObjectReference{APIVersion: v1beta2.GroupVersion.String(), Kind: string(o.Kind), Name: o.Name, UID: cluster.UID},
			Source: reconcile.WorkloadSource, Warning: true, Reason: "DeprecatedPathUsage",
			Message: "Any file may be read as a kubeconfig; use a Secret, or turn on the feature gate MultiKueueKubeConfigPathValidation",
		}}
	}
	return write
}
