package jobrules

import (
	"reflect"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/jobs"
)

// Patch is a JSON patch. It names only what changes, so fields that this
// version of Docket doesn't know stay as they are.
type Patch []jobs.Op

func (p *Patch) put(path string, value any) {
	*p = append(*p, jobs.Op{Op: "add", Path: path, Value: value})
}

func (p *Patch) remove(path string) { *p = append(*p, jobs.Op{Op: "remove", Path: path}) }

// An editor changes the metadata of an object or template, and records that in
// a patch.
type editor struct {
	patch *Patch
	path  string
	meta  *metav1.ObjectMeta
}

func (p *Patch) edit(parent string, meta *metav1.ObjectMeta) editor {
	return editor{p, parent + "/metadata", meta}
}

var pointerEscaper = strings.NewReplacer("~", "~0", "/", "~1")

func (e editor) label(key, value string)    { e.set("/labels", &e.meta.Labels, key, value) }
func (e editor) annotate(key, value string) { e.set("/annotations", &e.meta.Annotations, key, value) }
func (e editor) unlabel(key string)         { e.unset("/labels", e.meta.Labels, key) }
func (e editor) unannotate(key string)      { e.unset("/annotations", e.meta.Annotations, key) }

// set does nothing for an empty value.
func (e editor) set(name string, entries *map[string]string, key, value string) {
	if value == "" || (*entries)[key] == value {
		return
	}
	if reflect.ValueOf(e.meta).Elem().IsZero() { // a template may lack it
		e.patch.put(e.path, struct{}{})
	}
	if *entries == nil {
		*entries = map[string]string{}
		e.patch.put(e.path+name, struct{}{})
	}
	(*entries)[key] = value
	e.patch.put(e.path+name+"/"+pointerEscaper.Replace(key), value)
}

func (e editor) unset(name string, entries map[string]string, key string) {
	if _, found := entries[key]; found {
		delete(entries, key)
		e.patch.remove(e.path + name + "/" + pointerEscaper.Replace(key))
	}
}

func (e editor) addLabels(d Defaults) {
	e.label(api.QueueLabel, d.Queue)
	e.label(api.PriorityClassLabel, d.PriorityClass)
}

// setAncestor also removes a value that was copied or typed onto a job that nothing covers.
func (e editor) setAncestor(uid types.UID) {
	if uid == "" {
		e.unannotate(api.AncestorAnnotation)
	}
	e.annotate(api.AncestorAnnotation, string(uid))
}
