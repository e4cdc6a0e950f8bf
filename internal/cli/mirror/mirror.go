// Package mirror lays a provider binary out as a filesystem mirror that Terraform and OpenTofu read.
// It keeps a receipt of what it wrote, and never overwrites or removes anything else.
package mirror

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// hosts complete a source that names none, in Terraform and in OpenTofu.
var hosts = []string{"registry.terraform.io", "registry.opentofu.org"}

// Package is one version of one provider.
type Package struct {
	// Source is a namespace and a type, such as kubemux/kubectl.
	Source  string
	Version string
}

func (p Package) file(host string) string {
	name := "terraform-provider-" + path.Base(p.Source) + "_v" + p.Version
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	return path.Join(host, p.Source, p.Version, runtime.GOOS+"_"+runtime.GOARCH, name)
}

// Addresses returns the full addresses of sources, in both CLIs.
func Addresses(sources []string) []string {
	var addresses []string
	for _, source := range sources {
		for _, host := range hosts {
			addresses = append(addresses, host+"/"+source)
		}
	}
	return addresses
}

const receiptFile = ".kubemux-receipt.json"

// receipt maps each written file to its digest. A file that has changed since is the user's.
type receipt map[string]object.Digest

func readReceipt(root string) (receipt, error) {
	written := receipt{}
	data, err := os.ReadFile(filepath.Join(root, receiptFile))
	if errors.Is(err, fs.ErrNotExist) {
		return written, nil
	}
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(data, &written); err != nil {
		return nil, fmt.Errorf("%s is damaged. Remove it together with the providers that it lists", filepath.Join(root, receiptFile))
	}
	return written, nil
}

func digestOf(file string) (digest object.Digest, exists bool) {
	if _, err := os.Lstat(file); err != nil {
		return "", false
	}
	data, _ := os.ReadFile(file) // What cannot be read matches no receipt.
	return object.Sum(data), true
}

// Install serves an executable as each package, and writes further text files beside them.
func Install(root, executable string, packages []Package, texts map[string]string) error {
	program, err := os.ReadFile(executable)
	if err != nil {
		return err
	}
	written, err := readReceipt(root)
	if err != nil {
		return err
	}
	wanted := receipt{}
	programDigest := object.Sum(program)
	for _, each := range packages {
		for _, host := range hosts {
			wanted[each.file(host)] = programDigest
		}
	}
	for name, text := range texts {
		wanted[name] = object.Sum([]byte(text))
	}
	for name, digest := range wanted {
		found, exists := digestOf(filepath.Join(root, name))
		isOurs := found == digest || found == written[name]
		if exists && !isOurs {
			return fmt.Errorf("%s exists, and is not as this command left it. Nothing was changed. Move it away, or pass -dir", filepath.Join(root, name))
		}
	}
	if err := place(filepath.Join(root, foldersFile), "", listFolders(root, written, wanted), 0o644); err != nil {
		return err
	}
	maps.Copy(written, wanted)
	data, _ := json.MarshalIndent(written, "", "  ")
	firstCopy := ""
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		file := filepath.Join(root, name)
		if text, isText := texts[name]; isText {
			err = place(file, "", []byte(text), 0o600) // Settings may hold tokens.
		} else {
			err = place(file, firstCopy, program, 0o755)
			firstCopy = cmp.Or(firstCopy, file)
		}
		if err != nil {
			return err
		}
	}
	return place(filepath.Join(root, receiptFile), "", data, 0o644)
}

// place writes a file, as a hard link to its twin where it can: the binary is large.
func place(file, twin string, data []byte, mode fs.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		return err
	}
	// Writing in place would change the file's links too, and fail while it runs.
	if err := os.Remove(file); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if twin != "" && os.Link(twin, file) == nil {
		return nil
	}
	return os.WriteFile(file, data, mode)
}

// Remove deletes what Install wrote, with the folders that it made if they are empty, and counts the files.
func Remove(root string) (int, error) {
	written, err := readReceipt(root)
	if err != nil || len(written) == 0 {
		return 0, err
	}
	folders := madeFolders(root, written)
	count := 0
	for name, digest := range written {
		file := filepath.Join(root, name)
		if found, _ := digestOf(file); found != digest || !filepath.IsLocal(name) {
			continue
		}
		if err := os.Remove(file); err != nil {
			return count, err
		}
		count++
	}
	err = os.Remove(filepath.Join(root, receiptFile))
	_ = os.Remove(filepath.Join(root, foldersFile)) // It may be missing.
	removeEmpty(folders)
	return count, err
}
