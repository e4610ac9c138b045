package migrate

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/docket-queue/docket/deploy/helm"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/kube/kubeconfig"
	"github.com/docket-queue/docket/internal/kube/lease"
)

// Helm says how to run the program helm. Its library would add much to every build, and a site with the chart has the program.
type Helm struct {
	// Off leaves it to the user to start and stop Docket.
	Off     bool
	Cluster kubeconfig.Choice
	// Files and Settings are passed on as --values and --set.
	Files, Settings []string
}

// The chart's name and modes.
const (
	chartName   = "docket"
	manageMode  = "manage"
	observeMode = "observe"
)

// A release is the Helm release that runs Docket.
type release struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// New means that the switch installs it.
	New bool `json:"new,omitempty"`
}

// ingestDeployment returns that of the chart, or nil.
func (s *Switch) ingestDeployment(ctx context.Context) (*appsv1.Deployment, error) {
	const ingest = "app.kubernetes.io/name=docket,app.kubernetes.io/component=ingest"
	list, err := s.core.AppsV1().Deployments("").List(ctx, metav1.ListOptions{LabelSelector: ingest})
	switch {
	case err != nil:
		return nil, fmt.Errorf("cannot look for Docket's Deployments: %w", err)
	case len(list.Items) > 1:
		return nil, fmt.Errorf("both %s and %s look like Docket's ingest; remove one", nameOf(&list.Items[0]), nameOf(&list.Items[1]))
	case len(list.Items) == 0:
		return nil, nil
	}
	return &list.Items[0], nil
}

// chooseRelease settles who starts Docket, and returns Docket's namespace.
func (s *Switch) chooseRelease(ctx context.Context) (namespace string, err error) {
	d, err := s.ingestDeployment(ctx)
	if err != nil {
		return "", err
	}
	earlier := s.record.Release
	namespace, s.record.Release = s.record.Deployment.Namespace, nil
	if d != nil {
		namespace = d.Namespace
	}
	switch {
	case s.Helm.Off || (s.resumed && earlier == nil && d == nil):
	case d == nil:
		s.record.Release = &release{Namespace: namespace, Name: chartName, New: true}
		s.needHelm()
	case earlier != nil && earlier.Namespace == namespace && earlier.Name == d.Annotations[helmReleaseAnnotation] && syncerOf(d) == nil:
		s.record.Release = earlier
		s.needHelm()
	default:
		if s.record.Release, err = s.releaseOf(ctx, d); err != nil {
			return "", err
		}
	}
	if s.record.Release == nil && len(s.Helm.Files)+len(s.Helm.Settings) > 0 {
		return "", errors.New("--values and --set have no effect, since this command does not run Helm here; leave them out")
	}
	return namespace, nil
}

// recheckRelease is for the way back. The release may have gone since, or have come under a GitOps tool.
func (s *Switch) recheckRelease(ctx context.Context) error {
	d, err := s.ingestDeployment(ctx)
	if s.record.Release = nil; err == nil && d != nil && !s.Helm.Off {
		s.record.Release, err = s.releaseOf(ctx, d)
	}
	return err
}

// releaseOf returns nil unless a Deployment is of a release of just Docket's chart, which nothing but Helm changes.
func (s *Switch) releaseOf(ctx context.Context, d *appsv1.Deployment) (*release, error) {
	r := &release{Namespace: d.Namespace, Name: d.Annotations[helmReleaseAnnotation]}
	if r.Name == "" || syncerOf(d) != nil {
		return nil, nil
	}
	if !s.needHelm() {
		return r, nil
	}
	out, err := s.helm(ctx, r, "get", "metadata", r.Name, "--output", "json")
	var metadata struct {
		Chart string `json:"chart"`
	}
	if err := cmp.Or(err, json.Unmarshal(out, &metadata)); err != nil {
		return nil, fmt.Errorf("%w; to change the release yourself, pass --no-helm", err)
	}
	if metadata.Chart != chartName { // an upgrade would replace the chart that includes Docket's
		return nil, nil
	}
	return r, nil
}

func (s *Switch) needHelm() (found bool) {
	_, err := exec.LookPath("helm")
	if err != nil {
		s.block("Program", "", "helm", "it is not in PATH; install Helm 3.14 or later, or pass --no-helm and start Docket yourself")
	}
	return err == nil
}

func (s *Switch) helm(ctx context.Context, r *release, args ...string) ([]byte, error) {
	args = append(args, "--namespace="+r.Namespace)
	if file := s.Helm.Cluster.File; file != "" {
		args = append(args, "--kubeconfig="+file)
	}
	if name := s.Helm.Cluster.ContextName(); name != "" { // the current one may change meanwhile
		args = append(args, "--kube-context="+name)
	}
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "helm", args...)
	cmd.Stderr = &stderr
	// These would lead Helm to another cluster than the one that was named.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(setting string) bool { return strings.HasPrefix(setting, "HELM_KUBE") })
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("helm %s: %w: %s", args[0], err, strings.TrimSpace(stderr.String()))
	}
	return out, nil
}

// upgrade installs or upgrades the release with the chart that is built in. It keeps the release's other values.
func (s *Switch) upgrade(ctx context.Context, mode string, values chartValues, more ...string) error {
	dir, err := os.MkdirTemp("", "docket-chart-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	file := filepath.Join(dir, "values.json")
	text, _ := json.Marshal(values) // strings and booleans
	if err := cmp.Or(os.CopyFS(dir, helm.Chart), os.WriteFile(file, text, 0o600)); err != nil {
		return err
	}
	r := s.record.Release
	args := []string{"upgrade", "--install", r.Name, filepath.Join(dir, chartName), "--reset-then-reuse-values", "--values=" + file}
	_, err = s.helm(ctx, r, slices.Concat(args, more, []string{"--set=mode=" + mode})...)
	return err
}

// chartValues are those that follow from the cluster.
type chartValues struct {
	ManagerConfig struct {
		Text string `json:"controllerManagerConfigYaml"`
	} `json:"managerConfig,omitzero"`
	MultiKueue struct {
		Secrets []string `json:"kubeconfigSecrets"`
	} `json:"multiKueue,omitzero"`
	LeaseNamespace string `json:"leaseNamespace,omitempty"`
	CertManager    bool   `json:"enableCertManager,omitempty"`
}

func (s *Switch) manageRelease(ctx context.Context) error {
	if err := s.forgetInterruptedHelm(ctx); err != nil {
		return err
	}
	return s.upgradeToManage(ctx)
}

func (s *Switch) upgradeToManage(ctx context.Context, more ...string) error {
	values := chartValues{CertManager: !s.config.InternalCertManagement.Enable}
	values.ManagerConfig.Text = string(s.record.config)
	if s.RecordNamespace != lease.DefaultNamespace {
		values.LeaseNamespace = s.RecordNamespace
	}
	err := s.each(ctx, v1beta2.GroupVersion.WithResource("multikueueclusters"), "", func(o *object) error {
		at, _, _ := unstructured.NestedStringMap(o.Object, "spec", "clusterSource", "kubeConfig")
		if at["location"] != "" && at["locationType"] != "Path" && !slices.Contains(values.MultiKueue.Secrets, at["location"]) {
			values.MultiKueue.Secrets = append(values.MultiKueue.Secrets, at["location"])
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, file := range s.Helm.Files {
		more = append(more, "--values="+file)
	}
	for _, setting := range s.Helm.Settings {
		more = append(more, "--set="+setting)
	}
	return s.upgrade(ctx, manageMode, values, more...)
}

// checkRelease has Helm try the values, so that a dry run finds what it would refuse.
func (s *Switch) checkRelease(ctx context.Context) {
	r := s.record.Release
	if r == nil || s.resumed || len(s.Report.Blockers) > 0 {
		return
	}
	if err := s.upgradeToManage(ctx, "--dry-run=server"); err != nil {
		s.block("Helm release", r.Namespace, r.Name, "%v", err)
	}
}

func (s *Switch) observeRelease(ctx context.Context) error {
	if err := s.forgetInterruptedHelm(ctx); err != nil {
		return err
	}
	return s.upgrade(ctx, observeMode, chartValues{})
}

// uninstallRelease runs no hook, since the webhooks are gone, and the image may be what failed.
func (s *Switch) uninstallRelease(ctx context.Context) error {
	_, err := s.helm(ctx, s.record.Release, "uninstall", s.record.Release.Name, "--no-hooks", "--ignore-not-found")
	return err
}

// forgetInterruptedHelm deletes the revision that an interrupted switch has left pending. Helm refuses to go on after one.
func (s *Switch) forgetInterruptedHelm(ctx context.Context) error {
	if !s.resumed {
		return nil
	}
	r := s.record.Release
	pending := metav1.ListOptions{LabelSelector: "owner=helm,name=" + r.Name + ",status in (pending-install,pending-upgrade)"}
	return s.core.CoreV1().Secrets(r.Namespace).DeleteCollection(ctx, metav1.DeleteOptions{}, pending)
}

// ingestRolledOut passes once no pod of an observer is left in the webhooks' Service.
func (s *Switch) ingestRolledOut(ctx context.Context) error {
	d, err := s.ingestDeployment(ctx)
	if err != nil || d == nil {
		return err
	}
	status, want := d.Status, replicasOf(d)
	current := status.ObservedGeneration >= d.Generation && status.Replicas == want && status.UpdatedReplicas == want
	if !current || status.AvailableReplicas != want {
		return fmt.Errorf("of the %d pods of Deployment %s, %d are up to date and %d ready; see their events, and check the image",
			want, nameOf(d), status.UpdatedReplicas, status.AvailableReplicas)
	}
	return nil
}
