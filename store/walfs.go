package store

import (
	"strings"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// walFS keeps from Pebble that it has failed to write its write-ahead log, as on
// a full disk, since that ends the process in a way that cannot be recovered.
// The database fails instead. Nothing more is written to any such log, so the
// disk has what a crash would have left.
type walFS struct {
	vfs.FS
	db *database
}

func (fs walFS) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	return fs.open(name, func() (vfs.File, error) { return fs.FS.Create(name, category) })
}

func (fs walFS) ReuseForWrite(old, name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	return fs.open(name, func() (vfs.File, error) { return fs.FS.ReuseForWrite(old, name, category) })
}

func (fs walFS) open(name string, open func() (vfs.File, error)) (vfs.File, error) {
	file, err := open()
	if !strings.HasSuffix(name, ".log") {
		return file, err
	}
	if err != nil {
		fs.db.fail(err)
		file, err = vfs.NewMem().Create("lost", vfs.WriteCategoryUnspecified)
	}
	return walFile{file, fs.db}, err
}

type walFile struct {
	vfs.File
	db *database
}

func (f walFile) try(do func() error) error {
	if f.db.failure() != nil {
		return nil
	}
	if err := do(); err != nil {
		f.db.fail(err)
	}
	return nil
}

func (f walFile) Write(data []byte) (int, error) {
	return len(data), f.try(func() error {
		_, err := f.File.Write(data)
		return err
	})
}

func (f walFile) Sync() error     { return f.try(f.File.Sync) }
func (f walFile) SyncData() error { return f.try(f.File.SyncData) }

func (f walFile) SyncTo(length int64) (full bool, err error) {
	err = f.try(func() (err error) {
		full, err = f.File.SyncTo(length)
		return err
	})
	return full, err
}

func (f walFile) Close() error {
	if err := f.File.Close(); err != nil {
		f.db.fail(err)
	}
	return nil
}
