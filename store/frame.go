package store

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
)

// An exported file is a header and then frames. Numbers are big-endian.
//
//	header  magic[8] format:u32 sum:u32
//	frame   kind:u8 length:u32 sum:u32 payload[length] sum:u32
//
// Each sum is the CRC-32C of all bytes before it, earlier sums excepted. So a
// frame that is moved or left out counts as damage, and no length or format
// number is believed before it is checked.
const (
	// fileMagic is built like PNG's, to catch a transfer in text mode.
	fileMagic  = "\x89DKT\r\n\x1a\n"
	fileFormat = 1

	// maxFrame bounds a payload, before and after decompression. A block is
	// closed at blockBytes, so it stays below blockBytes plus one record.
	maxFrame = 4 << 20
)

// Kinds of frame. A reader refuses a kind that it doesn't know.
const (
	// snapshotFrame holds log[16] seq:u64 hash[16] zstd(part). The parts of one
	// snapshot come in order, before all records. It counts as one of them.
	snapshotFrame = 'S'
	// recordsFrame holds log[16] first:u64 zstd((subject:u8 length:uvarint data)+).
	recordsFrame = 'R'
	// endFrame holds the number of records as a u64, and ends the file.
	endFrame = 'E'
)

var errNewer = errors.New("upgrade to the release that wrote it")

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

type frameWriter struct {
	w   io.Writer
	sum uint32
}

func (f *frameWriter) header() error {
	return f.checked(binary.BigEndian.AppendUint32([]byte(fileMagic), fileFormat))
}

func (f *frameWriter) frame(kind byte, payload []byte) error {
	if err := f.checked(binary.BigEndian.AppendUint32([]byte{kind}, uint32(len(payload)))); err != nil {
		return err
	}
	return f.checked(payload)
}

// checked writes data and then the sum, using data's spare capacity.
func (f *frameWriter) checked(data []byte) error {
	f.sum = crc32.Update(f.sum, castagnoli, data)
	if _, err := f.w.Write(binary.BigEndian.AppendUint32(data, f.sum)); err != nil {
		return fmt.Errorf("cannot write the log file: %w", err)
	}
	return nil
}

type frameReader struct {
	r      io.Reader
	sum    uint32
	offset int64 // the end of what was found whole
}

func (f *frameReader) header() error {
	magic := make([]byte, len(fileMagic))
	n, err := io.ReadFull(f.r, magic)
	switch {
	case errors.Is(err, io.EOF):
		return errors.New("the log file is empty; export the log again")
	case !bytes.HasPrefix([]byte(fileMagic), magic[:n]):
		return errors.New(`this is not a Docket log file; make one with "docket log export"`)
	case err != nil:
		return f.readError(err)
	}
	f.sum, f.offset = crc32.Checksum(magic, castagnoli), int64(n)
	data, err := f.checked(4)
	if err != nil {
		return err
	}
	if format := binary.BigEndian.Uint32(data); format != fileFormat {
		return fmt.Errorf("the log file has format %d and this Docket reads up to %d; %w", format, fileFormat, errNewer)
	}
	return nil
}

func (f *frameReader) frame() (kind byte, payload []byte, err error) {
	head, err := f.checked(5)
	if err != nil {
		return 0, nil, err
	}
	length := binary.BigEndian.Uint32(head[1:])
	if length > maxFrame {
		return 0, nil, f.damaged("a block is too long")
	}
	payload, err = f.checked(int(length))
	return head[0], payload, err
}

// checked reads n bytes and compares the sum that follows them.
func (f *frameReader) checked(n int) ([]byte, error) {
	data := make([]byte, n+crc32.Size)
	if _, err := io.ReadFull(f.r, data); err != nil {
		return nil, f.readError(err)
	}
	f.sum = crc32.Update(f.sum, castagnoli, data[:n])
	if f.sum != binary.BigEndian.Uint32(data[n:]) {
		return nil, f.damaged("a checksum is wrong")
	}
	f.offset += int64(len(data))
	return data[:n], nil
}

// end checks that nothing follows.
func (f *frameReader) end() error {
	switch _, err := io.ReadFull(f.r, make([]byte, 1)); {
	case err == nil:
		return f.damaged("data follows its end")
	case !errors.Is(err, io.EOF):
		return f.readError(err)
	}
	return nil
}

func (f *frameReader) readError(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the log file is cut off before its end; copy or export it again")
	}
	return fmt.Errorf("cannot read the log file: %w", err)
}

func (f *frameReader) damaged(how string) error {
	return fmt.Errorf("the log file is damaged near byte %d (%s); copy or export it again", f.offset, how)
}
