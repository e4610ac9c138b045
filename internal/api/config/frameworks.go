package config

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

const (
	sparkFramework = "sparkoperator.k8s.io/sparkapplication"
	sparkGate      = "SparkApplicationIntegration"
)

var (
	// podFrameworks are queued pod by pod, so each implies "pod".
	podFrameworks = []string{"deployment", "statefulset", "leaderworkerset.x-k8s.io/leaderworkerset"}

	frameworks = slices.Concat([]string{"batch/job", "pod"}, podFrameworks, strings.Fields(`
		jobset.x-k8s.io/jobset ray.io/rayjob ray.io/raycluster ray.io/rayservice
		workload.codeflare.dev/appwrapper trainer.kubeflow.org/trainjob kubeflow.org/mpijob
		kubeflow.org/paddlejob kubeflow.org/pytorchjob kubeflow.org/tfjob kubeflow.org/xgboostjob
		kubeflow.org/jaxjob`), []string{sparkFramework})
)

// NativeFramework returns the framework of a kind that no description can stand
// in for, or "" for any other.
func NativeFramework(kind schema.GroupKind) string {
	return map[string]string{
		"Job.batch": "batch/job", "Deployment.apps": "deployment", "StatefulSet.apps": "statefulset",
		"LeaderWorkerSet.leaderworkerset.x-k8s.io": "leaderworkerset.x-k8s.io/leaderworkerset",
	}[kind.String()]
}

// Manages reports whether the configuration asks to queue a framework, such
// as "batch/job", by naming it or one that implies it, or by describing it.
func (c *Configuration) Manages(framework string) bool {
	if framework == sparkFramework && !c.Gate(sparkGate) {
		return false
	}
	if slices.Contains(c.Integrations.customFrameworks(), framework) {
		return true
	}
	return slices.ContainsFunc(c.Integrations.Frameworks, func(listed string) bool {
		return listed == framework || framework == "pod" && slices.Contains(podFrameworks, listed)
	})
}

// Manage turns on a built-in framework, and the feature gate that it needs.
func (c *Configuration) Manage(framework string) {
	c.Integrations.Frameworks = append(c.Integrations.Frameworks, framework)
	if framework == sparkFramework {
		if c.FeatureGates == nil {
			c.FeatureGates = map[string]bool{}
		}
		c.FeatureGates[sparkGate] = true
	}
}

func (i Integrations) validate(p *problems) {
	for n, name := range i.Frameworks {
		path := fmt.Sprintf("integrations.frameworks[%d]", n)
		choice(p, path, name, slices.Concat(frameworks, i.customFrameworks())...)
		p.unique("frameworks", path, name)
	}
	for n, name := range i.ExternalFrameworks {
		p.externalFramework("externalFrameworks", fmt.Sprintf("integrations.externalFrameworks[%d]", n), name)
	}
	for n := range i.CustomKinds {
		i.CustomKinds[n].validate(p, fmt.Sprintf("integrations.customKinds[%d]", n))
	}
	if i.UserLabel != "" && len(validation.IsQualifiedName(i.UserLabel)) > 0 {
		p.add("integrations.userLabel", "found %q; write the key of a label, such as example.com/submitted-by", i.UserLabel)
	}
}

func (i Integrations) customFrameworks() (names []string) {
	for n := range i.CustomKinds {
		names = append(names, i.CustomKinds[n].Framework())
	}
	return names
}

func (p *problems) externalFramework(list, path, name string) {
	if parts := strings.SplitN(name, ".", 3); len(parts) < 3 || slices.Contains(parts, "") {
		p.add(path, "found %q; write Kind.version.group, such as Foo.v1.example.com", name)
	}
	p.unique(list, path, name)
}
