package source

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"helm.sh/helm/v4/pkg/helmpath"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"
	"sigs.k8s.io/yaml"
)

// helmRepository is what helm repo add has stored.
type helmRepository struct {
	Name               string `json:"name"`
	URL                string `json:"url"`
	Username           string `json:"username"`
	Password           string `json:"password"`
	CertFile           string `json:"certFile"`
	KeyFile            string `json:"keyFile"`
	CAFile             string `json:"caFile"`
	Insecure           bool   `json:"insecure_skip_tls_verify"`
	PassCredentialsAll bool   `json:"pass_credentials_all"`
}

func repositoriesPath() string {
	return cmp.Or(os.Getenv("HELM_REPOSITORY_CONFIG"), helmpath.ConfigPath("repositories.yaml"))
}

// helmRepositories reads Helm's repositories.yaml, which need not exist.
func helmRepositories() ([]helmRepository, error) {
	path := repositoriesPath()
	text, err := readFile(path, maxMetadata)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var file struct {
		Repositories []helmRepository `json:"repositories"`
	}
	if yaml.Unmarshal(text, &file) != nil {
		// The parser's error could quote a password.
		return nil, fmt.Errorf("%s is not a valid list of repositories. Run helm repo list to see why", path)
	}
	return file.Repositories, nil
}

// login returns nil if the repository is nil or has no login.
func (r *helmRepository) login() *Login {
	if r == nil || r.Username+r.Password == "" {
		return nil
	}
	return &Login{URL: r.URL, Username: r.Username, Password: r.Password}
}

// tlsConfigs returns the settings for the repository's own host, and for the others that it names.
// Those get no client certificate and are always verified, but may have the same authority.
func (r *helmRepository) tlsConfigs() (own, others *tls.Config, err error) {
	own, others = &tls.Config{InsecureSkipVerify: r.Insecure}, &tls.Config{}
	if r.CertFile != "" && r.KeyFile != "" {
		certificate, err := tls.LoadX509KeyPair(r.CertFile, r.KeyFile)
		if err != nil {
			return nil, nil, r.settingError("certFile or keyFile", err)
		}
		own.Certificates = []tls.Certificate{certificate}
	}
	if r.CAFile == "" {
		return own, others, nil
	}
	authorities, err := os.ReadFile(r.CAFile)
	if err != nil {
		return nil, nil, r.settingError("caFile", err)
	}
	own.RootCAs = x509.NewCertPool()
	if !own.RootCAs.AppendCertsFromPEM(authorities) {
		return nil, nil, r.settingError("caFile", errors.New("it holds no certificate in PEM"))
	}
	system, _ := x509.SystemCertPool()
	others.RootCAs = cmp.Or(system, x509.NewCertPool())
	others.RootCAs.AppendCertsFromPEM(authorities)
	return own, others, nil
}

func (r *helmRepository) settingError(setting string, err error) error {
	return fmt.Errorf("cannot use the %s of Helm's repository %q: %w. Correct it in %s", setting, r.Name, err, repositoriesPath())
}

// storedCredential returns what helm registry login, or else docker login, has stored for a host.
// It runs the credential helper that their files name. If it finds none, the error says which file has failed.
func storedCredential(ctx context.Context, host string) (auth.Credential, error) {
	var failure error
	for _, path := range credentialFiles() {
		credential, err := credentialIn(ctx, path, host)
		if err != nil {
			// The cause could quote a password.
			failure = fmt.Errorf("%s or its credential helper has failed", path)
			continue
		}
		if credential != auth.EmptyCredential {
			return credential, nil
		}
	}
	return auth.EmptyCredential, failure
}

func credentialFiles() []string {
	files := []string{cmp.Or(os.Getenv("HELM_REGISTRY_CONFIG"), helmpath.ConfigPath("registry", "config.json"))}
	if folder := os.Getenv("DOCKER_CONFIG"); folder != "" {
		return append(files, filepath.Join(folder, "config.json"))
	}
	if home, err := os.UserHomeDir(); err == nil {
		return append(files, filepath.Join(home, ".docker", "config.json"))
	}
	return files
}

func credentialIn(ctx context.Context, path, host string) (auth.Credential, error) {
	store, err := credentials.NewStore(path, credentials.StoreOptions{})
	if err != nil {
		return auth.EmptyCredential, err
	}
	return credentials.Credential(store)(ctx, host)
}
