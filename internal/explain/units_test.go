package explain

import (
	"testing"

	"k8s.io/apimachinery/pkg/api/resource"
)

func TestReadable(t *testing.T) {
	for exact, want := range map[string]string{
		"0": "0", "512Mi": "512Mi", "1536Mi": "1536Mi", "500G": "500G", "12800Mi": "12.5Gi", "65536000k": "~61.04Gi",
		"68719476737": "~64Gi", "263856792Ki": "~251.63Gi", "10752Gi": "10.5Ti", "9223372036854775807": "8Ei",
	} {
		if got := Readable("memory", resource.MustParse(exact)); got != want {
			t.Errorf("%s of memory reads %s, want %s", exact, got, want)
		}
	}
	if got := Readable("cpu", resource.MustParse("123456m")); got != "123456m" {
		t.Errorf("cores read %s", got)
	}
}
