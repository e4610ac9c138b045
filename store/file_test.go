package store_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"iter"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/uuid"
	"github.com/klauspost/compress/zstd"

	"github.com/docket-queue/docket/store"
)

var sampleLog = uuid.MustParse("00112233-4455-4677-8899-aabbccddeeff")

func sample() []store.Record {
	return []store.Record{
		{Position: store.Position{Log: sampleLog, Seq: 41}, Subject: store.Facts, Data: []byte("seen")},
		{Position: store.Position{Log: sampleLog, Seq: 42}, Subject: store.Cycles},
	}
}

func each(records []store.Record) iter.Seq2[store.Record, error] {
	return func(yield func(store.Record, error) bool) {
		for _, record := range records {
			if !yield(record, nil) {
				return
			}
		}
	}
}

func export(records []store.Record) []byte {
	var file bytes.Buffer
	must(store.Export(&file, each(records)))
	return file.Bytes()
}

func readFile(file []byte) ([]store.Record, error) {
	return collect(store.ReadFile(bytes.NewReader(file)))
}

// forge builds a file with right checksums from frames, each its kind and payload.
func forge(format uint32, frames ...[]byte) []byte {
	var file []byte
	sum := crc32.New(crc32.MakeTable(crc32.Castagnoli))
	add := func(data []byte) {
		sum.Write(data)
		file = sum.Sum(append(file, data...))
	}
	add(binary.BigEndian.AppendUint32([]byte("\x89DKT\r\n\x1a\n"), format))
	for _, frame := range frames {
		add(binary.BigEndian.AppendUint32([]byte{frame[0]}, uint32(len(frame)-1)))
		add(frame[1:])
	}
	return file
}

var compressor = must(zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1)))

func block(first uint64, records []byte) []byte {
	return compressor.EncodeAll(records, binary.BigEndian.AppendUint64(append([]byte("R"), sampleLog[:]...), first))
}

func snapshotPart(data []byte) []byte {
	return compressor.EncodeAll(data, must(binary.Append([]byte("S"), binary.BigEndian, store.Position{Log: sampleLog, Seq: 1})))
}

// manyBlocks each hold one record of the largest size, all zeros.
func manyBlocks(n int) (frames [][]byte) {
	first := block(1, append(binary.AppendUvarint([]byte{1}, store.MaxRecord), make([]byte, store.MaxRecord)...))
	for i := range n {
		frames = append(frames, slices.Clone(first))
		binary.BigEndian.PutUint64(frames[i][1+len(sampleLog):], uint64(i+1))
	}
	return frames
}

func trailer(n uint64) []byte { return binary.BigEndian.AppendUint64([]byte("E"), n) }

// Files of format 1 are out there: never record this one again.
func TestFormatAndHashesArePinned(t *testing.T) {
	const want = `41 facts "seen" 38f7d71715baa95491c91ee866bac178
42 cycles "" 3c2d79eda00f2a7b85ac5a6bb27e9796
`
	for name, file := range map[string][]byte{
		"recorded": must(os.ReadFile("testdata/format1.docket")),
		"forged":   forge(1, block(41, []byte("\x01\x04seen\x02\x00")), trailer(2)),
		"exported": export(sample()),
	} {
		got := ""
		for _, r := range must(readFile(file)) {
			got += fmt.Sprintf("%d %s %q %x\n", r.Seq, r.Subject, r.Data, r.Hash)
		}
		if got != want {
			t.Errorf("the %s file holds\n%swant\n%s", name, got, want)
		}
	}
}

func TestExportedLogReadsBack(t *testing.T) {
	ctx := begin(t)
	log := startServer(t).create(ctx)
	random := rand.NewChaCha8([32]byte{})
	// The largest block is one just short of closing, plus the largest record.
	for i, size := range []int{0, store.MaxRecord, store.MaxRecord, 10, store.MaxRecord, 1} {
		data := make([]byte, size)
		must(random.Read(data))
		must(log.Append(ctx, store.Facts, uint64(i), data))
	}
	var file bytes.Buffer
	if n := must(store.Export(&file, log.Read(ctx))); n != 6 {
		t.Errorf("exported %d records", n)
	}
	wantRecords(t, must(readFile(file.Bytes())), must(collect(log.Read(ctx))))
	wantRecords(t, must(readFile(export(nil))), nil)
	for _, err := range store.ReadFile(&file) {
		if err != nil {
			t.Error(err)
		}
		break
	}
}

func TestEveryCutAndFlipIsFound(t *testing.T) {
	file := export(sample())
	whole := must(readFile(file))
	wantRefused := func(bad []byte, want string) {
		t.Helper()
		got, err := readFile(bad)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Fatalf("%x: got error %v, want one with %q", bad, err, want)
		}
		wantRecords(t, got, whole[:len(got)])
	}
	for i := range file {
		if i > 0 {
			wantRefused(file[:i], "cut off")
		}
		for bit := range 8 {
			flipped := slices.Clone(file)
			flipped[i] ^= 1 << bit
			if i < 8 {
				wantRefused(flipped, "not a Docket log")
			} else {
				wantRefused(flipped, "damaged")
			}
		}
	}
}

func TestBadFilesGetTheirOwnError(t *testing.T) {
	one := []byte("\x01\x01x")
	for _, bad := range []struct {
		file []byte
		want string
	}{
		{nil, "is empty"},
		{[]byte("{}"), "not a Docket log"},
		{forge(2), "has format 2"},
		{forge(1, []byte("X unknown")), "newer format"},
		{forge(1, []byte("S short")), "snapshot is malformed"},
		{append(export(nil), 0), "data follows"},
		{forge(1, block(1, one), trailer(2)), "number of records"},
		{forge(1, block(1, one), block(3, one), trailer(2)), "not consecutive"},
		{forge(1, block(1, []byte("\x01\x09x"))), "malformed"},
		{forge(1, block(1, make([]byte, 16<<20))), "decompressed within 4 MiB"},
		{forge(1, slices.Repeat([][]byte{snapshotPart(make([]byte, 4<<20))}, 10_000)...), "unpacks to more than 64 MiB"},
		{forge(1, manyBlocks(1000)...), "unpacks to more than 64 MiB"},
		{forge(1, make([]byte, 5<<20)), "too long"},
	} {
		if _, err := readFile(bad.file); err == nil || !strings.Contains(err.Error(), bad.want) {
			t.Errorf("got error %v, want one with %q", err, bad.want)
		}
	}
	_, err := collect(store.ReadFile(iotest.ErrReader(os.ErrPermission)))
	wantError(t, err, os.ErrPermission)
}

func TestFailedExportLeavesNoWholeFile(t *testing.T) {
	gap := sample()
	gap[1].Seq++
	for _, records := range []iter.Seq2[store.Record, error]{
		each(gap),
		func(yield func(store.Record, error) bool) { yield(store.Record{}, errors.New("lost")) },
	} {
		var file bytes.Buffer
		_, exportErr := store.Export(&file, records)
		if _, readErr := readFile(file.Bytes()); exportErr == nil || readErr == nil {
			t.Errorf("export: %v, read: %v", exportErr, readErr)
		}
	}
	r, w := io.Pipe()
	check(r.Close())
	_, err := store.Export(w, each(sample()))
	wantError(t, err, io.ErrClosedPipe)
}

// FuzzReadFile also wraps its input in right checksums, to get past them.
// Whatever is read must survive another export.
func FuzzReadFile(f *testing.F) {
	f.Add(export(sample()))
	f.Add([]byte("\x01\x04seen\x02\x00"))
	f.Add(block(1, []byte("\x01\x01x"))[1:])
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, file := range [][]byte{data, forge(1, append([]byte("R"), data...)), forge(1, block(1, data))} {
			records, _ := readFile(file)
			wantRecords(t, must(readFile(export(records))), records)
		}
	})
}
