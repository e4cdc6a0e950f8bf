package source

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
)

// unpack returns the files of an archive, by their names within the chart's folder.
//
// Helm's own reader does not count a tar's headers, which can be of any size, and takes "/etc/x" for "etc/x".
func unpack(archive []byte, room *budget) ([]File, error) {
	unzipped, err := gzip.NewReader(bytes.NewReader(archive))
	if err != nil {
		return nil, notAnArchive(archive)
	}
	stream := &meteredReader{source: unzipped, room: room}
	entries := tar.NewReader(stream)
	var files []File
	for {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return files, nil
		}
		if err != nil {
			return nil, damaged(err)
		}
		if err := room.takeEntry(); err != nil {
			return nil, err
		}
		if header.FileInfo().IsDir() || header.Typeflag == tar.TypeXGlobalHeader {
			continue
		}
		name, err := nameWithinChart(header.Name)
		if err != nil {
			return nil, err
		}
		data, err := stream.readPrepaid(entries, header.Size)
		if err != nil {
			return nil, damaged(err)
		}
		files = append(files, File{Name: name, Data: withoutBOM(data)})
	}
}

// meteredReader charges a budget for all that is read through it.
type meteredReader struct {
	source  io.Reader
	room    *budget
	prepaid bool
}

func (m *meteredReader) Read(buffer []byte) (int, error) {
	size, err := m.source.Read(buffer)
	if m.prepaid {
		return size, err
	}
	if err := m.room.takeBytes(int64(size)); err != nil {
		return 0, err
	}
	return size, err
}

// readPrepaid charges for an entry before it reads it. So a large one is refused at once, and a sparse one pays for its holes.
func (m *meteredReader) readPrepaid(entry io.Reader, size int64) ([]byte, error) {
	if err := m.room.takeBytes(max(size, 0)); err != nil {
		return nil, err
	}
	m.prepaid = true
	defer func() { m.prepaid = false }()
	data := make([]byte, max(size, 0))
	_, err := io.ReadFull(entry, data)
	return data, err
}

// nameWithinChart takes the chart's folder off the name of an entry.
func nameWithinChart(entry string) (string, error) {
	// An archive that was made on Windows may have backslashes.
	slashed := strings.ReplaceAll(entry, `\`, "/")
	folder, name, _ := strings.Cut(slashed, "/")
	name = path.Clean(name)
	first, _, _ := strings.Cut(name, "/")
	if name == "." || leadsOutside(folder) || leadsOutside(first) {
		return "", fmt.Errorf("the archive's entry %.200q is outside the chart's folder. Pack the chart with helm package", entry)
	}
	return name, nil
}

// leadsOutside judges the first element of a path. It is empty in an absolute path, and a drive on Windows.
func leadsOutside(element string) bool {
	isDrive := len(element) == 2 && element[1] == ':'
	return element == "" || element == ".." || isDrive
}

func notAnArchive(data []byte) error {
	if isHTML(data) {
		return errors.New("it is an HTML page, not a chart's archive. Check the address, and whether the server wants a login")
	}
	return errors.New("it is not a gzipped archive. Name the chart's folder, or what helm package makes of it")
}

func damaged(err error) error {
	if errors.Is(err, errTooLarge) {
		return err
	}
	return fmt.Errorf("the archive is damaged: %w. Pack or download it again", err)
}

func isHTML(data []byte) bool {
	return bytes.HasPrefix(bytes.TrimSpace(withoutBOM(data)), []byte("<"))
}

func withoutBOM(data []byte) []byte { return bytes.TrimPrefix(data, []byte("\uFEFF")) }
