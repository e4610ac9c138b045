package podcause

import (
	"fmt"
	"iter"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/docket-queue/docket/internal/query"
)

type container struct {
	*corev1.ContainerStatus
	pod           *corev1.Pod
	init, sidecar bool
}

// containersOf yields the containers in the order in which they start.
func containersOf(pod *corev1.Pod) iter.Seq[container] {
	return func(yield func(container) bool) {
		for i := range pod.Status.InitContainerStatuses {
			c := container{ContainerStatus: &pod.Status.InitContainerStatuses[i], pod: pod, init: true}
			policy := c.spec().RestartPolicy
			c.sidecar = policy != nil && *policy == corev1.ContainerRestartPolicyAlways
			if !yield(c) {
				return
			}
		}
		for i := range pod.Status.ContainerStatuses {
			if !yield(container{ContainerStatus: &pod.Status.ContainerStatuses[i], pod: pod}) {
				return
			}
		}
	}
}

func (c container) spec() corev1.Container {
	list := c.pod.Spec.Containers
	if c.init {
		list = c.pod.Spec.InitContainers
	}
	if i := slices.IndexFunc(list, func(spec corev1.Container) bool { return spec.Name == c.Name }); i >= 0 {
		return list[i]
	}
	return corev1.Container{Image: c.Image}
}

func (c container) title() string {
	if c.init {
		return "init container " + c.Name
	}
	return "container " + c.Name
}

func (c container) logs() string {
	return "kubectl logs " + c.pod.Name + " -n " + c.pod.Namespace + " -c " + c.Name
}

// containers prefers any container's fault to another's progress.
func containers(pod *corev1.Pod) *finding {
	for _, look := range []func(container) *finding{container.fault, container.progress} {
		for c := range containersOf(pod) {
			if f := look(c); f != nil {
				return f
			}
		}
	}
	return nil
}

// fault reads the reasons that the kubelet gives a container.
func (c container) fault() *finding {
	if end := c.State.Terminated; end != nil && end.ExitCode != 0 {
		return c.ended(end, c.sidecar || c.pod.Spec.RestartPolicy != corev1.RestartPolicyNever)
	}
	wait := c.State.Waiting
	if wait == nil {
		return nil
	}
	switch wait.Reason {
	case "", "ContainerCreating", "PodInitializing":
		return nil
	case "ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName", "ImageInspectError", "RegistryUnavailable",
		"SignatureValidationFailed":
		f := because(query.PodImagePull, "the image "+c.spec().Image+" cannot be pulled", wait.Message,
			"Check the image's name and tag, the pod's imagePullSecrets and imagePullPolicy, and that the nodes reach the registry")
		f.anyDetail = true
		return f
	case "CreateContainerConfigError":
		return because(query.PodConfig, c.title()+" cannot be configured", wait.Message,
			"Create the Secret, ConfigMap or key that is missing in namespace "+c.pod.Namespace+", or correct the container's spec")
	case "CrashLoopBackOff":
		if end := c.LastTerminationState.Terminated; end != nil {
			return c.ended(end, true)
		}
		return because(query.PodCrashLoop, c.title()+" keeps crashing", wait.Message, "Read its log: "+c.logs()+" --previous")
	}
	return c.cannotStart(wait.Message) // CreateContainerError, RunContainerError, a hook's error, or one of a later release
}

func (c container) cannotStart(detail string) *finding {
	return because(query.PodCannotStart, c.title()+" cannot be started", detail,
		"Check the container's command, mounts and hooks; see "+describe(c.pod))
}

// ended gives a crash loop the same words in each of its states, so that its pods make one group.
func (c container) ended(end *corev1.ContainerStateTerminated, restarts bool) *finding {
	var f *finding
	switch {
	case end.Reason == "StartError" || end.Reason == "ContainerCannotRun":
		return c.cannotStart(end.Message)
	case end.Reason == "OOMKilled":
		advice := "The node ran out of memory. Have the container request what it uses"
		if limit, limited := c.spec().Resources.Limits[corev1.ResourceMemory]; limited {
			advice = "Raise the container's memory limit, which is " + limit.String() + ", or have it use less"
		}
		f = because(query.PodOOMKilled, c.title()+" ran out of memory (OOMKilled)", end.Message, advice)
	case restarts:
		logs := c.logs()
		if c.State.Terminated == nil {
			logs += " --previous"
		}
		f = because(query.PodCrashLoop, fmt.Sprintf("%s keeps exiting, with code %d", c.title(), end.ExitCode), end.Message,
			"Read its log: "+logs)
	default:
		f = because(query.PodFailed, fmt.Sprintf("%s failed, with exit code %d", c.title(), end.ExitCode), end.Message,
			"Read its log: "+c.logs())
	}
	f.anyDetail = true
	return f
}

// progress says how far a container is that has no fault, or returns nil if the pod does not wait for it.
func (c container) progress() *finding {
	switch last := c.LastTerminationState.Terminated; {
	case c.Ready, c.State.Terminated != nil && c.init:
		return nil
	case c.State.Terminated != nil:
		return because(query.PodNotReady, c.title()+" has ended, and the pod has not", "", "Read its log: "+c.logs())
	case c.State.Running == nil:
		return starting(c.pod, "the kubelet mounts volumes, pulls images or creates "+c.title())
	case last != nil && last.ExitCode != 0 && c.RestartCount > 1: // between two crashes
		return c.ended(last, true)
	case c.init && !c.sidecar:
		return because(query.PodStarting, c.title()+" still runs", "", "If that lasts, read its log: "+c.logs())
	}
	f := because(query.PodNotReady, c.title()+" runs, and is not ready", "",
		"Check its readiness and startup probes, and read its log: "+c.logs())
	f.vague = true
	return f
}
