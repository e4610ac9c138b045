package framework

import (
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/config"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/jobs"
)

// The pods of a RayJob or RayService are in RayClusters that KubeRay makes for it. The autoscaler edits
// those, and KubeRay does not pass later counts of the parent on. So the actuator copies an elastic parent's
// real counts into two annotations, as Kueue does, and whoever reads the parent finds them there.

// podSetSize is an entry of [api.RayClusterSizesAnnotation].
type podSetSize struct {
	Name  string `json:"name"`
	Count int32  `json:"count"`
}

func sizeIndex(sizes []podSetSize, name string) int {
	return slices.IndexFunc(sizes, func(size podSetSize) bool { return size.Name == name })
}

// ChildCluster is what Docket uses of a RayCluster as its parent's part. It is never changed.
type ChildCluster struct {
	metav1.ObjectMeta
	sizes []podSetSize
	// templates are in the order of sizes. They are nil unless it has or has had a parent.
	templates     slots
	madeForParent bool
	podSets       []v1beta2.PodSet
}

// PodSets is nil unless it is a RayService's, whose clusters may have pods of different sizes.
func (c *ChildCluster) PodSets() []v1beta2.PodSet { return c.podSets }

// DecodeChildCluster reads a RayCluster from JSON. It fails only if the metadata cannot be read.
func DecodeChildCluster(raw []byte) (*ChildCluster, error) {
	root, metadata, err := open(raw, "RayCluster")
	if err != nil {
		return nil, err
	}
	origin := metadata.Labels[rayOriginLabel]
	metadata.Labels, metadata.Annotations = nil, nil
	child := &ChildCluster{ObjectMeta: metadata, sizes: []podSetSize{{rayHead, 1}}}
	child.madeForParent = origin == "RayJob" || origin == "RayService"
	if child.madeForParent || len(child.OwnerReferences) > 0 {
		for _, group := range append([]node{root.at("spec.headGroupSpec")}, root.all("spec.workerGroupSpecs[*]")...) {
			child.templates = append(child.templates, marksOf(group))
		}
	}
	if owner := metav1.GetControllerOfNoCopy(child); owner != nil && owner.Kind == "RayService" {
		kind := withTemplates[slices.IndexFunc(withTemplates, func(k *Kind) bool { return k.Name() == jobs.RayCluster })]
		if whole, err := kind.Decode(raw); err == nil {
			child.podSets = whole.PodSets()
		}
	}
	for _, at := range root.all("spec.workerGroupSpecs[*]") {
		group := &part{at: at}
		pods := int64(workersOf(group)) * int64(max(at.key("numOfHosts").count(1), 1))
		child.sizes = append(child.sizes, podSetSize{clip(strings.ToLower(at.key("groupName").text()), maxName), atMostInt32(pods)})
	}
	return child, nil
}

func atMostInt32(n int64) int32 { return int32(min(n, math.MaxInt32)) }

// followClusters gives an elastic parent the counts of its clusters. current is the field that names the one in use.
// The next run of a parent that is at rest begins with a new cluster, of the size in its own spec.
func (r *reading) followClusters(current config.Path) {
	if r.wrapped || !jobs.MarkedElastic(r) {
		return
	}
	r.clusterName = r.root.lenient().at(current).text()
	if r.Annotations[api.RayClusterGenerationAnnotation] == "" || (r.progress.Suspended && !r.progress.Active) {
		return
	}
	sizes := r.copiedSizes()
	for i := range r.parts {
		p := &r.parts[i]
		at := sizeIndex(sizes, strings.ToLower(p.name))
		if at < 0 || sizes[at].Count < 0 {
			continue
		}
		if sizes[at].Count%p.perReplica != 0 { // an upgrade has changed numOfHosts
			p.perReplica = 1
		}
		p.replicas = sizes[at].Count / p.perReplica
	}
}

// copiedSizes returns nil if the annotation cannot be read. The actuator then writes it again.
func (o *Object) copiedSizes() (sizes []podSetSize) {
	if json.Unmarshal([]byte(o.Annotations[api.RayClusterSizesAnnotation]), &sizes) != nil {
		return nil
	}
	return sizes
}

// CopySizes returns the patch that brings an elastic parent's annotations up to date with all the clusters that it
// controls, or false. During a RayService's upgrade there are several. strays are the worker groups that
// the parent lacks and the annotation did not list yet. Their pods get no quota.
func (o *Object) CopySizes(children []*ChildCluster) (_ jobs.Patch, strays []string, needed bool) {
	p := o.newPatch(jobs.StepMark)
	switch {
	case !jobs.MarkedElastic(o) || !jobs.OwnsRayClusters(o.kind.Name()) || !o.known() || o.progress.Outcome != "":
	case len(children) > 0 && o.podSets[0].Template.Annotations[api.SliceNameAnnotation] != "":
		sizes, had := o.summed(children), o.copiedSizes()
		for _, size := range sizes[len(o.podSets):] {
			if sizeIndex(had, size.Name) < 0 {
				strays = append(strays, size.Name)
			}
		}
		current := children[max(slices.IndexFunc(children, func(c *ChildCluster) bool { return c.Name == o.clusterName }), 0)]
		generation := strconv.FormatInt(current.Generation, 10)
		needed = !slices.Equal(sizes, had) || o.Annotations[api.RayClusterGenerationAnnotation] != generation
		text, _ := json.Marshal(sizes) // names and numbers
		p.Ops = append(p.Ops,
			jobs.Op{Op: "add", Path: annotationPointer(api.RayClusterSizesAnnotation), Value: string(text)},
			jobs.Op{Op: "add", Path: annotationPointer(api.RayClusterGenerationAnnotation), Value: generation})
	case o.Annotations[api.RayClusterGenerationAnnotation] != "" && (len(children) == 0 || !o.progress.Active):
		needed = true
		for _, key := range ClusterAnnotations {
			if _, found := o.Annotations[key]; found {
				p.Ops = append(p.Ops, jobs.Op{Op: "remove", Path: annotationPointer(key)})
			}
		}
	}
	return p.Patch, strays, needed
}

// ClusterAnnotations are the keys that CopySizes writes.
var ClusterAnnotations = []string{api.RayClusterSizesAnnotation, api.RayClusterGenerationAnnotation}

func annotationPointer(key string) string { return jobs.KeyPath("/metadata/annotations", key) }

// summed lists the parent's pod sets in their order, and then any others.
func (o *Object) summed(children []*ChildCluster) (sizes []podSetSize) {
	for i, set := range o.podSets {
		size := podSetSize{Name: set.Name}
		if i >= o.clusterPodSets { // a RayJob's submitter
			size.Count = 1
		}
		sizes = append(sizes, size)
	}
	for _, child := range children {
		for _, size := range child.sizes {
			at := sizeIndex(sizes, size.Name)
			switch {
			case at >= 0:
				sizes[at].Count = atMostInt32(int64(sizes[at].Count) + int64(size.Count))
			case len(sizes) < 2*config.MaxPodSets: // keeps the annotation small
				sizes = append(sizes, size)
			}
		}
	}
	return sizes
}
