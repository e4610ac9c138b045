package migrate

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// The ConfigMap of the record, and its keys. The CRDs fit only if they are compressed.
const (
	recordName = "docket-switch"
	recordKey  = "kueue.json.gz"
	configKey  = "config.yaml"
)

// A record is what a switch has taken from Kueue. It lasts until Kueue has the cluster again.
type record struct {
	Deployment types.NamespacedName `json:"deployment"`
	Replicas   int32                `json:"replicas"`
	Lease      types.NamespacedName `json:"lease"`
	// Objects are Kueue's webhook configurations, APIServices and CRDs.
	Objects []*object `json:"objects"`
	// Release is nil if the user starts Docket.
	Release *release `json:"release,omitempty"`

	config []byte // Docket's
}

func (r *record) index(o *object) int {
	return slices.IndexFunc(r.Objects, func(kept *object) bool { return kept.GetKind() == o.GetKind() && kept.GetName() == o.GetName() })
}

// keep adds an object, or replaces the one of its name.
func (r *record) keep(live *object) {
	o := live.DeepCopy()
	delete(o.Object, "status")
	o.SetResourceVersion("")
	o.SetUID("")
	o.SetGeneration(0)
	o.SetCreationTimestamp(metav1.Time{})
	if i := r.index(o); i >= 0 {
		r.Objects[i] = o
	} else {
		r.Objects = append(r.Objects, o)
	}
}

func (r *record) of(kinds ...string) []*object {
	return slices.DeleteFunc(slices.Clone(r.Objects), func(o *object) bool { return !slices.Contains(kinds, o.GetKind()) })
}

// loadRecord returns nil if there is none.
func (s *Switch) loadRecord(ctx context.Context) (*record, error) {
	stored, err := s.core.CoreV1().ConfigMaps(s.RecordNamespace).Get(ctx, recordName, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("cannot read ConfigMap %s/%s: %w", s.RecordNamespace, recordName, err)
	}
	r := &record{config: []byte(stored.Data[configKey])}
	unpacked, err := gzip.NewReader(bytes.NewReader(stored.BinaryData[recordKey]))
	if err == nil {
		err = json.NewDecoder(unpacked).Decode(r)
	}
	if err != nil {
		return nil, fmt.Errorf(
			"ConfigMap %s/%s is damaged: %w; restore it, or delete it and switch by hand",
			s.RecordNamespace,
			recordName,
			err,
		)
	}
	return r, nil
}

func (s *Switch) saveRecord(ctx context.Context) error {
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	if err := errors.Join(json.NewEncoder(packer).Encode(s.record), packer.Close()); err != nil {
		return err
	}
	want := &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Name: recordName},
		Data:       map[string]string{configKey: string(s.record.config)},
		BinaryData: map[string][]byte{recordKey: packed.Bytes()},
	}
	client := s.core.CoreV1().ConfigMaps(s.RecordNamespace)
	live, err := client.Get(ctx, recordName, metav1.GetOptions{})
	switch {
	case apierrors.IsNotFound(err):
		_, err = client.Create(ctx, want, metav1.CreateOptions{})
	case err == nil && (!equality.Semantic.DeepEqual(live.Data, want.Data) || !equality.Semantic.DeepEqual(live.BinaryData, want.BinaryData)):
		live.Data, live.BinaryData = want.Data, want.BinaryData
		_, err = client.Update(ctx, live, metav1.UpdateOptions{})
	}
	if err != nil {
		return fmt.Errorf("cannot write ConfigMap %s/%s: %w", s.RecordNamespace, recordName, err)
	}
	return nil
}

func (s *Switch) deleteRecord(ctx context.Context) error {
	return unlessGone(s.core.CoreV1().ConfigMaps(s.RecordNamespace).Delete(ctx, recordName, metav1.DeleteOptions{}))
}

func unlessGone(err error) error {
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}
