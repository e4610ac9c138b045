package deploy

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/docket-queue/docket/test/e2e/story"
)

type pod struct {
	corev1.Pod
	process   *container
	emptyDirs map[string]string
}

func (p *pod) port(port intstr.IntOrString) string {
	for _, named := range p.Spec.Containers[0].Ports {
		if port.Type == intstr.String && named.Name == port.StrVal {
			return fmt.Sprint(named.ContainerPort)
		}
	}
	return port.String()
}

func (c *cluster) passes(p *pod, probe *corev1.Probe) error {
	if probe == nil {
		return nil
	}
	return c.probe(p.process, p.port(probe.HTTPGet.Port), probe.HTTPGet.Path)
}

func podOf(namespace, name string, template corev1.PodTemplateSpec) *pod {
	p := &pod{Pod: corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: *template.Spec.DeepCopy()}, process: &container{name: name}}
	p.Namespace, p.Name, p.emptyDirs = namespace, name, map[string]string{}
	return p
}

// startPods runs every replica that the release asks for, and waits until each passes its probes.
func (c *cluster) startPods() {
	c.Helper()
	servers, services := c.wantedPods()
	c.setPods(slices.Concat(servers, services))
	c.publishEndpoints()
	for _, p := range servers {
		c.initialize(p)
	}
	// The services come first, and must wait.
	c.startAll(services)
	for _, p := range services {
		if len(servers) > 0 && p.Labels["app.kubernetes.io/component"] != "dashboard" {
			c.await(p.process, func() error { return story.Contains(p.process.log(), "until NATS is there") })
		}
	}
	c.launch(servers)
	c.awaitAll(services)
	// Ingest checks its webhooks and registers its APIs only once it is ready.
	for _, p := range services {
		if slices.Contains(p.process.argv, "--install") {
			c.await(p.process, func() error { return story.Contains(p.process.log(), "serving webhooks") })
		}
	}
}

// wantedPods returns the replicas that the release asks for.
func (c *cluster) wantedPods() (servers, services []*pod) {
	c.Helper()
	c.settleRights()
	var sets appsv1.StatefulSetList
	var deployments appsv1.DeploymentList
	c.Must(
		cmp.Or(
			c.Client.List(c.Context(), &sets, client.InNamespace(c.home)),
			c.Client.List(c.Context(), &deployments, client.InNamespace(c.home)),
		),
	)
	for _, set := range sets.Items {
		for i := range *set.Spec.Replicas {
			p := podOf(c.home, fmt.Sprint(set.Name, "-", i), set.Spec.Template)
			p.Spec.Hostname, p.Spec.Subdomain = p.Name, set.Spec.ServiceName
			for _, claim := range set.Spec.VolumeClaimTemplates {
				source := corev1.VolumeSource{
					PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim.Name + "-" + p.Name},
				}
				p.Spec.Volumes = append(p.Spec.Volumes, corev1.Volume{Name: claim.Name, VolumeSource: source})
			}
			servers = append(servers, p)
		}
	}
	for _, d := range deployments.Items {
		for i := range *d.Spec.Replicas {
			services = append(services, podOf(c.home, fmt.Sprint(d.Name, "-", i), d.Spec.Template))
		}
	}
	return servers, services
}

// initialize runs a pod's init containers.
func (c *cluster) initialize(p *pod) {
	c.Helper()
	for _, spec := range p.Spec.InitContainers {
		c.run(c.configure(p, spec, &container{name: p.Name + "-" + spec.Name}))
	}
}

// launch runs pods, and waits until each passes its probes.
func (c *cluster) launch(pods []*pod) {
	c.Helper()
	c.startAll(pods)
	c.awaitAll(pods)
}

func (c *cluster) startAll(pods []*pod) {
	c.Helper()
	for _, p := range pods {
		trial := p.DeepCopy()
		trial.Name += "-trial"
		c.Must(c.Client.Create(c.Context(), trial, client.DryRunAll)) // the namespace enforces the restricted standard
		c.start(c.containerOf(p), "")
	}
}

func (c *cluster) awaitAll(pods []*pod) {
	c.Helper()
	for _, p := range pods {
		spec := p.Spec.Containers[0]
		c.Must(story.Want(spec.ReadinessProbe != nil && spec.LivenessProbe != nil, "%s lacks a probe", p.Name))
		c.await(p.process, func() error {
			return cmp.Or(c.passes(p, spec.StartupProbe), c.passes(p, spec.ReadinessProbe), c.passes(p, spec.LivenessProbe))
		})
	}
}

func (c *cluster) setPods(pods []*pod) {
	c.podsMu.Lock()
	defer c.podsMu.Unlock()
	c.pods = pods
}

func (c *cluster) stopPods() {
	c.Helper()
	c.stop(c.running...)
	c.setPods(nil)
}

func (c *cluster) pod(name string) *pod {
	return c.pods[slices.IndexFunc(c.pods, func(p *pod) bool { return p.Name == name })]
}

func (c *cluster) containerOf(p *pod) *container {
	return c.configure(p, p.Spec.Containers[0], p.process)
}

func (c *cluster) configure(p *pod, spec corev1.Container, process *container) *container {
	c.Must(
		story.Want(
			len(p.Spec.Containers) == 1 && *spec.SecurityContext.ReadOnlyRootFilesystem,
			"%s should have one container, with a read-only root",
			p.Name,
		),
	)
	process.argv, process.files, process.volumes = slices.Concat(spec.Command, spec.Args), map[string]string{}, map[string]string{}
	var earlier []string
	for _, variable := range spec.Env {
		value := strings.NewReplacer(earlier...).Replace(variable.Value)
		switch from := variable.ValueFrom; {
		case from == nil:
		case from.SecretKeyRef != nil:
			value = c.secret(from.SecretKeyRef.Name)[from.SecretKeyRef.Key]
		case from.FieldRef != nil && from.FieldRef.FieldPath == "metadata.name":
			value = p.Name
		case from.ResourceFieldRef != nil && from.ResourceFieldRef.Resource == "limits.memory":
			value = fmt.Sprint(spec.Resources.Limits.Memory().Value() / max(from.ResourceFieldRef.Divisor.Value(), 1))
		}
		c.Must(story.Want(value != "", "%s of %s has no value", variable.Name, p.Name))
		earlier, process.env = append(earlier, "$("+variable.Name+")", value), append(process.env, variable.Name+"="+value)
	}
	for _, mount := range spec.VolumeMounts {
		c.mount(
			p,
			process,
			mount.MountPath,
			p.Spec.Volumes[slices.IndexFunc(p.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == mount.Name })],
		)
	}
	mountsToken := slices.ContainsFunc(spec.VolumeMounts, func(m corev1.VolumeMount) bool { return m.MountPath == accountPath })
	if automount := p.Spec.AutomountServiceAccountToken; automount == nil || *automount || mountsToken {
		const path = "/var/run/secrets/kubeconfig"
		process.files[path] = c.kubeconfig("https://api.test:6443", c.token(p.Namespace, p.Spec.ServiceAccountName))
		process.env = append(process.env, "KUBECONFIG="+path)
	}
	return process
}

const accountPath = "/var/run/secrets/kubernetes.io/serviceaccount"

func (c *cluster) mount(p *pod, process *container, path string, volume corev1.Volume) {
	var files map[string]string
	switch {
	case volume.EmptyDir != nil:
		if p.emptyDirs[volume.Name] == "" {
			p.emptyDirs[volume.Name] = c.TempDir()
		}
		process.volumes[path] = p.emptyDirs[volume.Name]
	case volume.Projected != nil: // the account, for which a kubeconfig stands in
	case volume.PersistentVolumeClaim != nil:
		process.volumes[path] = filepath.Join(c.dir, p.Namespace, volume.PersistentVolumeClaim.ClaimName)
	case volume.ConfigMap != nil:
		files = get[corev1.ConfigMap](c.Story, p.Namespace, volume.ConfigMap.Name).Data
	case volume.Secret.Items == nil:
		files = c.secret(volume.Secret.SecretName)
	default:
		files = map[string]string{}
		for _, item := range volume.Secret.Items {
			files[item.Path] = c.secret(volume.Secret.SecretName)[item.Key]
		}
	}
	for name, text := range files {
		process.files[filepath.Join(path, name)] = text
	}
}

func (c *cluster) secret(name string) map[string]string {
	text := map[string]string{}
	for key, value := range get[corev1.Secret](c.Story, c.home, name).Data {
		text[key] = string(value)
	}
	return text
}

// uninstall runs helm uninstall and the pods of its hooks, and counts those.
func (c *cluster) uninstall() (hooks int) {
	c.Helper()
	done := make(chan error, 1)
	go func() { done <- c.runHelm("uninstall", "docket") }()
	c.Eventually("helm uninstall ends", func() error {
		var pods corev1.PodList
		c.Must(c.Client.List(c.Context(), &pods, client.InNamespace(c.home), client.HasLabels{batchv1.JobNameLabel}))
		for _, hook := range pods.Items {
			if hook.Status.Phase == corev1.PodRunning {
				c.settleRights()
				c.run(c.containerOf(&pod{Pod: hook, process: &container{name: hook.Name}}))
				hooks++
				if hooks == 1 {
					c.hasWebhooks()
					c.stopPods() // Helm deletes them next
				}
				c.EndPods([]corev1.Pod{hook}, corev1.PodSucceeded)
			}
		}
		return story.Want(len(done) > 0, "it runs")
	})
	c.Must(<-done)
	return hooks
}

// reaches reports whether the one NetworkPolicy lets a pod with these labels connect to a port of another.
func (c *cluster) reaches(from map[string]string, to *pod, port string) bool {
	matches := func(selector *metav1.LabelSelector, set map[string]string) bool {
		return must(metav1.LabelSelectorAsSelector(selector)).Matches(labels.Set(set))
	}
	policy := get[networkingv1.NetworkPolicy](c.Story, c.home, "docket-nats").Spec
	return !matches(&policy.PodSelector, to.Labels) ||
		slices.ContainsFunc(policy.Ingress, func(rule networkingv1.NetworkPolicyIngressRule) bool {
			return (rule.Ports == nil || slices.ContainsFunc(rule.Ports, func(p networkingv1.NetworkPolicyPort) bool { return to.port(*p.Port) == port })) &&
				(rule.From == nil || slices.ContainsFunc(rule.From, func(peer networkingv1.NetworkPolicyPeer) bool { return matches(peer.PodSelector, from) }))
		})
}
