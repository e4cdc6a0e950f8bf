package source

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"
)

const digestPrefix = "sha256:"

func digestOf(data []byte) string {
	return fmt.Sprintf("%s%x", digestPrefix, sha256.Sum256(data))
}

// digestOfFiles depends on nothing but names and contents. States hold it, so a change of its form plans an update of every chart.
func digestOfFiles(files []File) string {
	hash := sha256.New()
	for _, file := range files {
		_, _ = fmt.Fprintf(hash, "%d %s %d\n", len(file.Name), file.Name, len(file.Data))
		hash.Write(file.Data)
	}
	return fmt.Sprintf("%s%x", digestPrefix, hash.Sum(nil))
}

// asDigest takes a SHA-256 with or without its prefix. It returns "" for anything else.
func asDigest(text string) string {
	sum, err := hex.DecodeString(strings.TrimPrefix(text, digestPrefix))
	if err != nil || len(sum) != sha256.Size {
		return ""
	}
	return digestPrefix + hex.EncodeToString(sum)
}

// verify checks a download against a digest, if there is one.
func verify(data []byte, digest, what string) error {
	if digest == "" {
		return nil
	}
	if found := digestOf(data); found != digest {
		return fmt.Errorf("%s has the digest %s, but should have %s. Try again, and tell the chart's publisher if that lasts", what, found, digest)
	}
	return nil
}
