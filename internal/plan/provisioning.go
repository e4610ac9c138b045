package plan

import (
	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/autoscaling"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/ledger"
)

// madeForAnnotation on a PodTemplate is its Workload's UID, which the change of
// its owner would hide.
const madeForAnnotation = "docket-queue.github.io/made-for"

var requestGVK = autoscaling.GroupVersion.WithKind(string(events.KindProvisioningRequest))

// provisioningWrites makes the ProvisioningRequests of the present attempt, and
// deletes all others.
func (u *unit) provisioningWrites(ready bool) (list []*Write) {
	if u.live == nil {
		return nil
	}
	kept := map[Ref]bool{}
	for _, check := range u.State.Checks(u.w) {
		if u.w.KeepsQuota() && u.State.Controller(check) == events.ProvisioningController {
			if write := u.request(check, kept); write != nil && ready {
				list = append(list, write)
			}
		}
	}
	for _, live := range u.Live.Related(u.live.UID()) {
		if !kept[live.Ref()] && !u.fromLater(live) && live.Object.GetDeletionTimestamp() == nil {
			list = append(list, deletion(live, ForCleanUp, "delete a "+string(live.Kind)+" that is no longer needed"))
		}
	}
	return list
}

// fromLater reports whether an object was made from a state beyond this one.
func (p *Planner) fromLater(live *Live) bool {
	stamp := jobs.AttemptOf(live.Object)
	return stamp.Log == p.State.Log && stamp.Cycle > p.State.Cycle
}

func (u *unit) liveRequest(check string) *Live {
	live := u.Live.Get(Ref{events.KindProvisioningRequest, u.w.Namespace, u.w.RequestName(check)})
	if live == nil || !metav1.IsControlledBy(live.Object, u.object) || !u.State.OfAttempt(u.w, jobs.AttemptOf(live.Object)) {
		return nil
	}
	return live
}

// request returns the next write for one check, and notes the objects to keep.
func (u *unit) request(check string, kept map[Ref]bool) *Write {
	var config *v1beta2.ProvisioningRequestConfigSpec
	if o := u.State.Parameters(check, events.KindProvisioningConfig); o != nil && o.Provisioning != nil && u.Planner.live(o) != nil {
		config = &u.Planner.live(o).Object.(*v1beta2.ProvisioningRequestConfig).Spec
	}
	if live := u.liveRequest(check); live != nil {
		request := live.Object.(*autoscaling.ProvisioningRequest)
		if config != nil && u.outdated(request, config) {
			return nil
		}
		kept[live.Ref()] = true
		return u.handOver(request, kept)
	}
	if config == nil || u.State.CheckState(u.w, check).State != "" || u.w.Admitted.True || u.live.Unreadable {
		return nil
	}
	name := u.w.RequestName(check)
	request := &autoscaling.ProvisioningRequest{
		TypeMeta: metav1.TypeMeta{APIVersion: autoscaling.GroupVersion.String(), Kind: requestGVK.Kind}, ObjectMeta: u.madeMeta(name),
		Spec: autoscaling.Spec{Class: config.ProvisioningClassName, Parameters: u.parameters(config)},
	}
	var next *Write
	complete := true
	for _, part := range u.requestParts(u.State.Provisioning(check), config.PodSetMergePolicy) {
		ref := Ref{KindPodTemplate, u.w.Namespace, ledger.Shortened("ppt-" + name + "-" + part.name)}
		request.Spec.PodSets = append(request.Spec.PodSets, autoscaling.PodSet{Template: autoscaling.Reference{Name: ref.Name}, Count: part.count})
		live := u.Live.Get(ref)
		if live == nil && next == nil {
			template := &corev1.PodTemplate{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: string(KindPodTemplate)}, ObjectMeta: u.madeMeta(ref.Name), Template: part.template}
			next = u.provide(check, ref, template)
		}
		// One that a request owns goes with that request.
		kept[ref] = live != nil && metav1.IsControlledBy(live.Object, u.object) && u.State.OfAttempt(u.w, jobs.AttemptOf(live.Object))
		complete = complete && kept[ref]
	}
	ref := Ref{events.KindProvisioningRequest, u.w.Namespace, name}
	if complete && request.Spec.PodSets != nil && u.Live.Get(ref) == nil {
		next = u.provide(check, ref, request)
		next.Events = u.events(false, "ProvisioningRequestCreated", "Created ProvisioningRequest "+name)
	}
	return next
}

func (u *unit) provide(check string, ref Ref, body any) *Write {
	return &Write{
		Class: ClassStart, Purpose: ForRequest + Purpose(check), Goal: ref.Name + jobs.FormatStamp(u.State.AttemptStamp(u.w)),
		Doing: "create the " + string(ref.Kind) + " " + ref.Name, Verb: Create, Target: ref, Body: body,
	}
}

func (u *unit) madeMeta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Namespace: u.w.Namespace, Name: name, Labels: map[string]string{api.ManagedKey: "true"},
		Annotations:     map[string]string{jobs.AttemptAnnotation: jobs.FormatStamp(u.State.AttemptStamp(u.w)), madeForAnnotation: string(u.object.UID)},
		OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(u.object, workloadType.GroupVersionKind())},
	}
}

func (u *unit) parameters(config *v1beta2.ProvisioningRequestConfigSpec) map[string]string {
	parameters := map[string]string{}
	for key, value := range config.Parameters {
		parameters[key] = string(value)
	}
	for key, value := range u.object.Annotations {
		if name, found := strings.CutPrefix(key, api.ProvReqAnnotationPrefix); found {
			parameters[name] = value
		}
	}
	return parameters
}

// outdated allows for the Workload's own parameters, which override the configured ones.
func (u *unit) outdated(request *autoscaling.ProvisioningRequest, config *v1beta2.ProvisioningRequestConfigSpec) bool {
	for key, value := range config.Parameters {
		if _, own := u.object.Annotations[api.ProvReqAnnotationPrefix+key]; !own && request.Spec.Parameters[key] != string(value) {
			return true
		}
	}
	return request.Spec.Class != config.ProvisioningClassName
}

// handOver makes a request the owner of its templates.
func (u *unit) handOver(request *autoscaling.ProvisioningRequest, kept map[Ref]bool) (next *Write) {
	for _, podSet := range request.Spec.PodSets {
		ref := Ref{KindPodTemplate, u.w.Namespace, podSet.Template.Name}
		kept[ref] = true
		if live := u.Live.Get(ref); live != nil && next == nil && metav1.IsControlledBy(live.Object, u.object) {
			metadata := guard(live.Object)
			metadata.OwnerReferences = &[]metav1.OwnerReference{*metav1.NewControllerRef(request, requestGVK)}
			next = &Write{
				Class: ClassWorkload, Purpose: ForCleanUp, Doing: "update a PodTemplate's owner", Verb: MergePatch, Target: ref, Body: patch[none, none]{Metadata: metadata},
				Took: func(reply *Live) bool { return metav1.IsControlledBy(reply.Object, request) },
			}
		}
	}
	return next
}

// provisioningNews is the message of a pending provisioning check.
func (u *unit) provisioningNews(check string) string {
	if live := u.liveRequest(check); live != nil {
		news := "Waiting for the autoscaler to answer ProvisioningRequest " + live.Object.GetName()
		if c := meta.FindStatusCondition(live.Object.(*autoscaling.ProvisioningRequest).Status.Conditions, string(events.Provisioned)); c != nil && c.Message != "" {
			return news + ": " + c.Message
		}
		return news
	}
	switch block := u.blockage(UnitOf(u.w), u.request(check, map[Ref]bool{})); {
	case u.w.Admitted.True:
		return "The Workload was admitted before this check applied"
	case u.State.Provisioning(check) == nil:
		return "Waiting for the check's ProvisioningRequestConfig; see the AdmissionCheck's conditions"
	case block.message != "":
		return block.message
	}
	return "Waiting for the autoscaler to answer ProvisioningRequest " + u.w.RequestName(check)
}

// autoscalerSaid returns the autoscaler's words on the request that ended an attempt.
func (u *unit) autoscalerSaid(v events.AdmissionCheckState) string {
	for _, live := range u.Live.Related(u.live.UID()) {
		if request, ok := live.Object.(*autoscaling.ProvisioningRequest); ok {
			if c := meta.FindStatusCondition(request.Status.Conditions, string(v.Cause)); c != nil && c.Status == metav1.ConditionTrue && c.Message != "" {
				return ": " + c.Message
			}
		}
	}
	return ""
}

// provisionedUpdates steers every covered pod set to its nodes, merged or not.
func (u *unit) provisionedUpdates(v events.AdmissionCheckState) (updates []v1beta2.PodSetUpdate) {
	if v.Cause != events.Provisioned {
		return nil
	}
	update := v1beta2.PodSetUpdate{Annotations: map[string]string{api.ConsumeRequestAnnotation: u.w.RequestName(v.Check), api.ProvisioningClassAnnotation: v.Name}}
	for _, selector := range v.NodeSelectors {
		update.NodeSelector = labelMap(selector.Labels)
	}
	for _, i := range u.w.Covered(cmp.Or(u.State.Provisioning(v.Check), &events.Provisioning{})) {
		update.Name = u.w.Spec.PodSets[i].Name
		updates = append(updates, update)
	}
	return updates
}

func labelMap(labels []events.Label) map[string]string {
	entries := make(map[string]string, len(labels))
	for _, l := range labels {
		entries[l.Key] = l.Value
	}
	return entries
}
