package broker

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/minio/highwayhash"
)

// NATS drops the rest of a block from a damaged message on, and says nothing. If
// it has an index, it believes that instead, and counts messages that it will
// never deliver. So the files are read before it opens them. The layout is that
// of nats-server's filestore.go, and a test fails if it changes.
const (
	indexFile = "index.db"
	// A message has its length (4), sequence (8), time (8) and subject's length (2),
	// the subject, its headers' length (4) if it has any, the rest, and a checksum.
	headBytes, sumBytes = 22, highwayhash.Size64
	hasHeaders          = 1 << 31
	// These bits of a sequence mark what is no message.
	erased, tombstone = 1 << 63, 1 << 62
)

// finding is a file of a stream that is not as NATS wrote it.
type finding struct {
	path, what string
	// torn means that only the stream's last write is incomplete.
	torn bool
}

// inspect checks the blocks of all streams. It removes the index of one that is
// damaged, so that NATS counts only what is left.
func inspect(storeDir string) (all []finding, err error) {
	streams, err := fs.Glob(os.DirFS(storeDir), "jetstream/*/streams/*/msgs")
	for _, dir := range streams {
		dir = filepath.Join(storeDir, dir)
		found, err := inspectStream(dir, filepath.Base(filepath.Dir(dir)))
		if err == nil && len(found) > 0 {
			err = os.RemoveAll(filepath.Join(dir, indexFile))
		}
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, err
}

func inspectStream(dir, stream string) (found []finding, err error) {
	numbers, err := blocks(dir)
	if err != nil {
		return nil, err
	}
	var last uint64
	for i, number := range numbers {
		path := filepath.Join(dir, fmt.Sprint(number, ".blk"))
		block, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		rest, seq := wholeMessages(block, fmt.Sprintf("%s-%d", stream, number))
		last = max(last, seq)
		if len(block) == 0 && i < len(numbers)-1 {
			found = append(found, finding{what: fmt.Sprintf("block %d of the stream %s is empty", number, stream)})
		}
		if len(rest) > 0 {
			what := fmt.Sprintf("block %d of the stream %s has lost its last %d of %d bytes", number, stream, len(rest), len(block))
			if seq > 0 {
				what += fmt.Sprintf(", which follow record %d", seq)
			}
			found = append(found, finding{path, what, len(rest) < headBytes || messageBytes(rest) > len(rest)})
		}
	}
	index, err := os.ReadFile(filepath.Join(dir, indexFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if reached := lastIndexed(index, stream); reached > last {
		found = append(
			found,
			finding{what: fmt.Sprintf("the stream %s has lost its records %d to %d", stream, last+1, reached), torn: reached == last+1},
		)
	}
	return found, nil
}

// blocks returns the numbers of a stream's blocks, oldest first.
func blocks(dir string) (numbers []int, err error) {
	files, err := os.ReadDir(dir)
	for _, file := range files {
		name, isBlock := strings.CutSuffix(file.Name(), ".blk")
		if number, err := strconv.Atoi(name); isBlock && err == nil {
			numbers = append(numbers, number)
		}
	}
	slices.Sort(numbers)
	return numbers, err
}

func messageBytes(message []byte) int { return int(binary.LittleEndian.Uint32(message) &^ hasHeaders) }

// wholeMessages returns what follows a block's whole messages, and the highest sequence that those name.
func wholeMessages(block []byte, key string) (rest []byte, last uint64) {
	for len(block) >= headBytes {
		size := messageBytes(block)
		subjectEnd := headBytes + int(binary.LittleEndian.Uint16(block[20:]))
		body := subjectEnd
		if binary.LittleEndian.Uint32(block)&hasHeaders != 0 {
			body += 4
		}
		if size > len(block) || size < body+sumBytes ||
			!matches(block[size-sumBytes:size], key, block[4:20], block[headBytes:subjectEnd], block[body:size-sumBytes]) {
			break
		}
		last = max(last, binary.LittleEndian.Uint64(block[4:])&^(erased|tombstone))
		block = block[size:]
	}
	return block, last
}

// lastIndexed returns the last sequence that an index knows, or 0 if the index is of no use.
func lastIndexed(index []byte, stream string) (seq uint64) {
	const versionBytes, place = 2, 5 // after the messages, the bytes, and the first sequence and time
	end := len(index) - sumBytes
	if end < versionBytes || !matches(index[end:], stream, index[:end]) {
		return 0
	}
	numbers := bytes.NewReader(index[versionBytes:end])
	for range place {
		seq, _ = binary.ReadUvarint(numbers) // the checksum vouches for them
	}
	return seq
}

func matches(sum []byte, key string, parts ...[]byte) bool {
	hashed := sha256.Sum256([]byte(key))
	h, _ := highwayhash.New64(hashed[:]) // it only refuses a key of another length
	for _, part := range parts {
		_, _ = h.Write(part)
	}
	return bytes.Equal(sum, h.Sum(nil))
}
