// Package kueue finds a cluster's installation of Kueue, and reads its configuration.
package kueue

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	cliflag "k8s.io/component-base/cli/flag"
	"sigs.k8s.io/yaml"

	"github.com/docket-queue/docket/internal/api/config"
)

// ErrNotFound means that no Deployment is Kueue's.
var ErrNotFound = errors.New("the cluster has no Deployment of Kueue")

// Installation is a Kueue that runs in its cluster, or is scaled to zero.
type Installation struct {
	Deployment *appsv1.Deployment
	// ConfigText is its Configuration, with the feature gates of its command line. It is empty if it has neither.
	ConfigText []byte
	Config     *config.Configuration
}

// managers selects the Deployments of Kueue's manifests and of its chart, among those of other controllers.
const managers = "control-plane=controller-manager"

// Find returns the cluster's Kueue.
func Find(ctx context.Context, client kubernetes.Interface) (*Installation, error) {
	list, err := client.AppsV1().Deployments("").List(ctx, metav1.ListOptions{LabelSelector: managers})
	if err != nil {
		return nil, fmt.Errorf("cannot look for Kueue's Deployment: %w", err)
	}
	found := slices.DeleteFunc(list.Items, func(d appsv1.Deployment) bool { return manager(&d) == nil })
	switch {
	case len(found) == 0:
		return nil, ErrNotFound
	case len(found) > 1:
		return nil, fmt.Errorf("both %s and %s look like Kueue's Deployment", nameOf(&found[0]), nameOf(&found[1]))
	}
	in := &Installation{Deployment: &found[0]}
	if err := in.readConfig(ctx, client); err != nil {
		return nil, fmt.Errorf("cannot read the configuration of Deployment %s: %w", nameOf(in.Deployment), err)
	}
	return in, nil
}

func nameOf(d *appsv1.Deployment) string { return d.Namespace + "/" + d.Name }

// manager returns the container that runs Kueue, or nil. A chart may change the Deployment's names, and a mirror the image's.
func manager(d *appsv1.Deployment) *corev1.Container {
	for i, c := range d.Spec.Template.Spec.Containers {
		image, _, _ := strings.Cut(path.Base(c.Image), ":")
		image, _, _ = strings.Cut(image, "@")
		if image == "kueue" || (c.Name == "manager" && d.Labels["app.kubernetes.io/name"] == "kueue") {
			return &d.Spec.Template.Spec.Containers[i]
		}
	}
	return nil
}

func (in *Installation) readConfig(ctx context.Context, client kubernetes.Interface) (err error) {
	container := manager(in.Deployment)
	var gates map[string]bool
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.ParseErrorsAllowlist.UnknownFlags = true
	flags.SetOutput(io.Discard)
	file := flags.String("config", "", "")
	flags.Var(cliflag.NewMapStringBool(&gates), "feature-gates", "")
	if err := flags.Parse(withTwoDashes(slices.Concat(container.Command, container.Args))); err != nil {
		return err
	}
	if *file != "" {
		if in.ConfigText, err = in.mounted(ctx, client, container, *file); err != nil {
			return err
		}
	}
	if len(gates) > 0 {
		if in.ConfigText, err = withGates(in.ConfigText, gates); err != nil {
			return err
		}
	}
	if in.ConfigText == nil {
		in.Config = config.Default(in.Deployment.Namespace)
		return nil
	}
	in.Config, err = config.Parse(in.ConfigText, in.Deployment.Namespace)
	return err
}

// withTwoDashes is needed since Kueue reads its flags with Go's package, which takes one dash too.
func withTwoDashes(args []string) []string {
	for i, arg := range args {
		if strings.HasPrefix(arg, "-") {
			args[i] = "--" + strings.TrimLeft(arg, "-")
		}
	}
	return args
}

// mounted returns a file that a container has from a ConfigMap.
func (in *Installation) mounted(ctx context.Context, client kubernetes.Interface, c *corev1.Container, file string) ([]byte, error) {
	file = path.Join("/", file)
	for _, mount := range c.VolumeMounts {
		rest, beneath := strings.CutPrefix(file+"/", strings.TrimSuffix(mount.MountPath, "/")+"/")
		volumes := in.Deployment.Spec.Template.Spec.Volumes
		i := slices.IndexFunc(volumes, func(v corev1.Volume) bool { return v.Name == mount.Name && v.ConfigMap != nil })
		if !beneath || i < 0 {
			continue
		}
		source, key := volumes[i].ConfigMap, path.Join(mount.SubPath, rest)
		if item := slices.IndexFunc(source.Items, func(item corev1.KeyToPath) bool { return item.Path == key }); item >= 0 {
			key = source.Items[item].Key
		}
		configMap, err := client.CoreV1().ConfigMaps(in.Deployment.Namespace).Get(ctx, source.Name, metav1.GetOptions{})
		if err != nil {
			return nil, err
		}
		if text, found := configMap.Data[key]; found {
			return []byte(text), nil
		}
	}
	return nil, fmt.Errorf("its file %s comes from no ConfigMap", file)
}

// withGates sets a Configuration's featureGates, of which Kueue takes none beside those of its command line.
func withGates(text []byte, gates map[string]bool) ([]byte, error) {
	var fields map[string]json.RawMessage
	if err := yaml.Unmarshal(
		[]byte(cmp.Or(string(text), "{apiVersion: config.kueue.x-k8s.io/v1beta2, kind: Configuration}")),
		&fields,
	); err != nil {
		return nil, err
	}
	fields["featureGates"], _ = json.Marshal(gates) // strings and booleans
	return yaml.Marshal(fields)
}
