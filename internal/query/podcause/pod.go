package podcause

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/jobs/podgroup"
	"github.com/docket-queue/docket/internal/query"
)

// notReady follows a pod's way: gates, kube-scheduler, the kubelet, the containers.
func notReady(pod *corev1.Pod) *finding {
	switch {
	case len(pod.Spec.SchedulingGates) > 0:
		return gated(pod)
	case pod.Spec.NodeName == "":
		return unscheduled(pod)
	case nodeLost(pod):
		return because(query.PodNodeLost, "the node does not answer", pod.Status.Message,
			"Ask an administrator to look at node "+pod.Spec.NodeName+"; Kubernetes deletes the pod if the node stays away")
	}
	if f := containers(pod); f != nil {
		return f
	}
	for _, gate := range pod.Spec.ReadinessGates {
		if c := condition(pod, gate.ConditionType); c.Status != corev1.ConditionTrue && pod.Status.Phase == corev1.PodRunning {
			return because(query.PodNotReady, "the readiness gate "+string(gate.ConditionType)+" is not true", c.Message,
				"Check the controller that sets that condition")
		}
	}
	if pod.Status.Phase == corev1.PodRunning {
		// The node controller writes Ready=False, and leaves the containers' statuses as they were.
		return because(query.PodNotReady, "not ready, though no container reports a fault", condition(pod, corev1.PodReady).Message,
			"The node may not be ready; see "+describe(pod))
	}
	return starting(pod, "on a node, whose kubelet has not reported yet")
}

func nodeLost(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodUnknown || pod.Status.Reason == "NodeLost"
}

func starting(pod *corev1.Pod, message string) *finding {
	f := because(query.PodStarting, message, "", "If that lasts, see "+describe(pod))
	f.vague = true
	return f
}

func isDockets(key string) bool { return strings.HasPrefix(key, api.Prefix) }

func gated(pod *corev1.Pod) *finding {
	var own, foreign []string
	for _, gate := range pod.Spec.SchedulingGates {
		if isDockets(gate.Name) {
			own = append(own, gate.Name)
		} else {
			foreign = append(foreign, gate.Name)
		}
	}
	if foreign != nil {
		return because(query.PodGated, "held by the scheduling gate "+strings.Join(foreign, ", ")+", which is not Docket's", "",
			"Check the controller that should remove that gate, or take the gate out of the pod's spec")
	}
	return because(query.PodGated, "held by Docket's scheduling gate "+strings.Join(own, ", "),
		condition(pod, podgroup.ConditionQueued).Message,
		"Docket removes the gate once the pod has quota and a place. If that does not happen, see "+describe(pod))
}

func unscheduled(pod *corev1.Pod) *finding {
	c := condition(pod, corev1.PodScheduled)
	switch {
	case pod.Status.NominatedNodeName != "":
		return because(query.PodUnschedulable, "kube-scheduler has chosen a node, and waits for it", c.Message,
			"The pod starts once the pods that it preempts have gone, or its volumes and devices are bound")
	case c.Status != corev1.ConditionFalse || c.Reason == corev1.PodReasonSchedulingGated: // that reason outlasts the gates
		scheduler := cmp.Or(pod.Spec.SchedulerName, corev1.DefaultSchedulerName)
		return because(query.PodNotScheduled, "not tried yet by the scheduler "+scheduler, "",
			"If that lasts, check spec.schedulerName, and that this scheduler runs")
	case strings.Contains(strings.ToLower(c.Message), "persistentvolumeclaim"):
		return because(query.PodVolume, "a PersistentVolumeClaim is missing or not bound", c.Message,
			"Create the claim, or see why it is not bound: kubectl describe pvc -n "+pod.Namespace)
	}
	advice := "See " + describe(pod)
	switch {
	case strings.Contains(c.Message, "Insufficient "), strings.Contains(c.Message, "Too many pods"):
		advice = "The queue has quota that no node has free. " +
			"Ask for less in each pod, or have an administrator add nodes or lower the quota"
	case strings.Contains(c.Message, "affinity"), strings.Contains(c.Message, "taint"), strings.Contains(c.Message, "topology spread"):
		advice = "Compare the pod's nodeSelector, affinity and tolerations, and its flavor's nodeLabels, with the nodes"
	}
	return because(query.PodUnschedulable, "kube-scheduler finds no node", c.Message, advice)
}

func failed(pod *corev1.Pod) *finding {
	if pod.Status.Reason != "" { // such as Evicted, OutOfcpu, UnexpectedAdmissionError or DeadlineExceeded
		return because(query.PodFailed, "failed with the reason "+pod.Status.Reason, pod.Status.Message, "See "+describe(pod))
	}
	for c := range containersOf(pod) {
		if end := c.State.Terminated; end != nil && end.ExitCode != 0 && !c.sidecar {
			return c.ended(end, false)
		}
	}
	return because(query.PodFailed, "failed", condition(pod, corev1.DisruptionTarget).Message, "See "+describe(pod))
}

func notDeleted(pod *corev1.Pod) *finding {
	return because(query.PodNotDeleted, "not deleted yet", "",
		"If that lasts, check that the job's controller runs, and that no policy or webhook refuses the deletion; see "+describe(pod))
}

// slack is how long a kubelet may take, after the grace period, to kill a pod and report it.
const slack = 30 * events.Second

func terminating(pod *corev1.Pod, now events.Time) *finding {
	// The deletion's time is the end of the grace period. The kubelet sets that period to 0 once it is done with the pod.
	due, grace := events.TimeOf(pod.DeletionTimestamp.Time), *cmp.Or(pod.DeletionGracePeriodSeconds, new(int64))
	switch {
	case grace == 0 && len(pod.Finalizers) > 0 && now > due.Add(slack):
		finalizers := strings.Join(slices.Sorted(slices.Values(pod.Finalizers)), ", ")
		return because(query.PodNotTerminating, "deleted, and kept by the finalizer "+finalizers, "",
			"Check the controller that should remove that finalizer; if it is gone, remove the finalizer from the pod")
	case now > due.Add(slack):
		f := because(query.PodNotTerminating, "still terminating after the grace period", "",
			"Node "+pod.Spec.NodeName+" may be down. Once you know that the pod no longer runs: "+
				"kubectl delete pod "+pod.Name+" -n "+pod.Namespace+" --force")
		f.vague = true
		return f
	case grace == 0:
		return because(query.PodTerminating, "deleted, and about to go", "", "")
	}
	return because(query.PodTerminating, fmt.Sprintf("terminating, with a grace period of %d seconds", grace), "",
		"The kubelet kills the pod at "+due.Std().Format("2006-01-02T15:04:05Z")+". A pod that exits on SIGTERM frees the quota sooner")
}
