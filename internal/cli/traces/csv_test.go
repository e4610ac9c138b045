package traces

import (
	"bytes"
	"compress/gzip"
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

const plain = header + "j9,0,90.5,3600,ann,4\nj10,0,30,,bo,8\nj11,86400,5400,7200,ann,1\n"

func TestSavedFormsGiveTheSameResult(t *testing.T) {
	set := queuesFrom(t, oneQueue("nvidia.com/gpu=8", ""))
	want := playWith(t, set, plain, Options{})
	wantRuns(t, want, "j9 0-90.5 Finished; j10 90.5-120.5 Finished; j11 86400-91800 Finished")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	var zipped bytes.Buffer
	zip := gzip.NewWriter(&zipped)
	_, _ = zip.Write([]byte(plain))
	_ = zip.Close()
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(plain) }
	for name, text := range map[string]string{
		"BOM":            "\ufeff" + plain,
		"UTF-16":         utf16,
		"gzip":           zipped.String(),
		"CRLF":           with("\n", "\r\n"),
		"CR":             with("\n", "\r"),
		"tabs":           with(",", "\t"),
		"semicolons":     "sep=;\n" + with(",", ";", "90.5", "90,5") + ";;;;;\n",
		"spaces":         with(",", " , ", "\n", " \n"),
		"quotes":         with("name", `"name"`, "ann", ` "ann"`, "90.5", `"90,5"`),
		"blank lines":    "\n# made by hand\n" + with("\n", "\n\n  \n") + "# the end",
		"comments":       with("j11", "  # from March, by \"hand\nj11"),
		"empty column":   with("\n", ",\n"),
		"joined":         with("j11", header+"j11"),
		"other numbers":  with("3600", "3.6E+03", ",4\n", ",4.0\n", "5400", "1:30:00", "7200", "2h", ",30,,", ",30,0,"),
		"dates":          with("j9,0", "j9,2026-03-01T09:00:00Z", "j10,0", "j10,2026-03-01 10:00:00+01:00", "86400", "2026/03/02 09:00"),
		"rows in turn":   header + "j11,86400,5400,7200,ann,1\nj10,0,30,,bo,8\nj9,0,90.5,3600,ann,4",
		"columns turned": "NVIDIA.com/GPU,User,Limit,Duration,Submit,Name\n4,ann,3600,90.5,0,j9\n8,bo,,30,0,j10\n1,ann,7200,5400,86400,j11\n",
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(want, playWith(t, set, text, Options{})); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestRowsOfOneSecondKeepTheirOrder(t *testing.T) {
	wantRuns(t, play(t, oneQueue("nvidia.com/gpu=1", ""), header+"z,0,1,,,1\na,0,1,,,1\n"), "z 0-1 Finished; a 1-2 Finished")
}

func TestARowThatIsCommentedOutDoesNotRun(t *testing.T) {
	s := play(t, oneQueue("nvidia.com/gpu=1", ""), header+"#a,0,5,,,1\n\"#b\",0,1,,,1\n")
	wantRuns(t, s, "#b 0-1 Finished")
	if len(s.Notes) != 1 || !strings.Contains(s.Notes[0], "begin with #") {
		t.Errorf("the notes are %q", s.Notes)
	}
}

func TestNamesInASpreadsheetsEncodingStayApart(t *testing.T) {
	s := play(t, oneQueue("nvidia.com/gpu=1", ""), header+"m\xfcller,0,1,,,1\nm\xf6ller,0,1,,,1\n")
	wantRuns(t, s, "müller 0-1 Finished; möller 1-2 Finished")
}

func TestQueuesAreNamedInAnyCase(t *testing.T) {
	wantRuns(t, play(t, oneQueue("cpu=1", ""), "name,submit,duration,namespace,queue,cpu\na,0,1,Default,DEFAULT,1\n"), "a 0-1 Finished")
}

func TestWhatIsNotUsedIsNoted(t *testing.T) {
	s := playWith(t, queuesFrom(t, oneQueue("nvidia.com/gpu=8", "")), "March\nname,submit,duration,limt,GPUs,\na,0,1,5,8,x\nb,0,1,5,8,\n",
		Options{Resources: map[string]string{"GPUs": "nvidia.com/gpu", "cards": "nvidia.com/gpu"}})
	wantRuns(t, s, "a 0-1 Finished; b 1-2 Finished")
	wantNotes(t, s.Notes, `The column "limt" is not used`, "Column 6 has no name", "above the header, from line 1", `no effect for "cards"`)
}

func TestMistakesNameTheLineAndTheCause(t *testing.T) {
	set := queuesFrom(t, oneQueue("nvidia.com/gpu=8", ""))
	const swf = "1 0 0 10 1 -1 -1 1 60 -1 1 1 1 -1 -1 -1 -1 -1\n"
	const sacct = "JobID|Submit|Elapsed|Timelimit|AllocTRES\n"
	for _, c := range [][2]string{
		{"", "stdin: found no header"},
		{"\nj1,0,5,,u,1\n", "stdin:2: found no header"},
		{header, "stdin: the trace has no job"},
		{"name,submit,nvidia.com/gpu\n", "stdin:1: there is no column duration"},
		{"name,submit,duration,gpus\n", "stdin:1: no column is a resource; name one as the queues do: nvidia.com/gpu"},
		{"name,submit,duration,cpu,Submit\n", `stdin:1: there are two columns "Submit"`},
		{header + "a,0,1,,u,1\n\na,0,1,,u,1\n", `stdin:4: name is "a"; give each job its own name, as line 2`},
		{header + "a,0,1,5,,u,1\n", "stdin:2: the row has 7 values, and the header 6"},
		{header + "a,0,1\n", "stdin:2: the row has 3 values"},
		{header + "a,0,1,,u,1\n\"b,0,1,,u,1\n", "stdin:3: extraneous or missing \" in quoted-field"},
		{header + "a,,1,,u,1\n", "stdin:2: submit is empty"},
		{header + "a,-1,1,,u,1\n", `submit is "-1"`},
		{header + "a,01/02/2026,1,,u,1\n", "or a date from 1970 on"},
		{header + "a,1772355600000,1,,u,1\n", "not milliseconds"},
		{header + "a,46082.375,1,,u,1\nb,46082.3753472,1,,u,1\n", `stdin:3: submit is "46082.3753472"; that looks like a spreadsheet's`},
		{header + "a,5,1,,u,1\nb,2026-03-01,1,,u,1\n", "write all times as seconds or all as dates, as in line 2"},
		{header + "a,0,NaN,,u,1\n", `duration is "NaN"`},
		{header + "a,0,10:30,,u,1\n", `duration is "10:30"`},
		{header + "a,0,1,1e10,u,1\n", `limit is "1e10"`},
		{header + "a,0,\"1,234\",,u,1\n", `stdin:2: duration is "1,234"; that may be a fraction or have a thousands separator`},
		{"name;submit;duration;cpu\na;0;1.234;1\n", "thousands separator"},
		{header + "a,0,1,,u,0.5\n", "only for a whole number"},
		{header + "a,0,1,,u,1e999999999\n", "write an amount"},
		{header + "a,0,1,,u,\x1b[2J\n", `nvidia.com/gpu is "\x1b[2J"`},
		{"name,submit,duration,pods,cpu\na,0,1,0,1\n", `pods is "0"; write a whole number from 1`},
		{header + strings.Repeat("x", maxLineBytes+1), "stdin:2: the line is longer than 64 KiB"},
		{strings.Repeat("\n", maxLines+1), "more than 5 million lines"},
		{swf + "2 0 0 10 1 -1\n", "stdin:2: the line has 6 fields"},
		{swf + swf, "stdin:2: give each job its own number"},
		{strings.Replace(swf, "60", "soon", 1), `stdin:1: the requested time is "soon"`},
		{"JobID|JobName|State\n", "there is no column Submit; run sacct with --parsable2 --format="},
		{"JobID    JobName  Partition\n----- -----\n", "sacct --parsable2"},
		{sacct + "1|2026-03-01T09:00:00|00:01:00|a|b|cpu=1\n", "stdin:2: the row has 6 values, and the header 5; leave out of sacct's --format"},
		{sacct + "1|Ystday 09:00|00:01:00||cpu=1\n", `stdin:2: Submit is "Ystday 09:00"`},
		{sacct + "1|2026-03-01T09:00:00|00:01:00|90|cpu=1\n", `Timelimit is "90"`},
		{sacct + "1|2026-03-01T09:00:00|00:01:00||cpu=many\n", `AllocTRES is "cpu=many"`},
		{sacct + "1|2026-03-01T09:00:00|00:01:00||cpu=1\n", "ask for nothing that ClusterQueue default covers"},
	} {
		if _, err := read(set, c[0], Options{}); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%.100q: got %v, want %q", c[0], err, c[1])
		}
	}
}

type endless struct{}

func (endless) Read(data []byte) (int, error) { return len(data), nil }

func TestAnEndlessTraceIsRefused(t *testing.T) {
	set := queuesFrom(t, oneQueue("cpu=1", ""))
	_, err := Read("-", io.MultiReader(strings.NewReader(header), endless{}), set.ConfigOrDefault(), set.Objects, Options{})
	if err == nil || !strings.Contains(err.Error(), "more than 256 MiB") {
		t.Errorf("got %v", err)
	}
}
