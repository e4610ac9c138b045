package query

import "testing"

func TestNoCellIsAFormula(t *testing.T) {
	for text, want := range map[string]string{
		"=1+1": "'=1+1", "+1": "'+1", "-1": "'-1", "@SUM(A1)": "'@SUM(A1)", "  =1": "  '=1", "＝1": "'＝1", `"=1`: `"'=1`,
		"\t=1": `\t=1`, "\r=1": `\r=1`, "a\n=1": `a\n=1`, "a;=1": "a;'=1", "\x1b[2J": `\x1b[2J`,
		"ann-lee@example.com": "ann-lee@example.com", "CN=ann,O=lab": "CN=ann,O=lab",
	} {
		if got := textCell(text); got != want {
			t.Errorf("%q becomes %q, want %q", text, got, want)
		}
	}
}
