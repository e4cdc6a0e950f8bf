# A registry wants one release for each provider. KUBEMUX_NAME chooses kubernetes or kubectl.
# Two clones of one commit give the same bytes: nothing here depends on a path, the clock or the umask.
# KUBEMUX_DATE and KUBEMUX_TIMESTAMP are the commit's time. GoReleaser's own is empty in a repository without a remote.
version: 2
project_name: terraform-provider-kubemux
dist: dist/work
builds:
  - binary: "terraform-provider-{{ .Env.KUBEMUX_NAME }}_v{{ .Version }}"
    env: [CGO_ENABLED=0]
    flags: [-trimpath, -buildvcs=false]
    tags: [kustomize_disable_go_plugin_support]
    ldflags: ["-s -w -buildid= -X github.com/kubemux/terraform-provider-kubemux/internal/settings/version.Number={{ .Version }}"]
    mod_timestamp: "{{ .Env.KUBEMUX_TIMESTAMP }}"
    # make release PLATFORMS=... rewrites this line.
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64, windows_arm64]
archives:
  - formats: [zip]
    name_template: "terraform-provider-{{ .Env.KUBEMUX_NAME }}_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    builds_info:
      mode: 0755
    # The manual, at the paths that its links expect.
    files:
      - src: "*.md"
        info: &page
          mode: 0644
          mtime: "{{ .Env.KUBEMUX_DATE }}"
      - src: "docs/*.md"
        info: *page
      - src: "docs/**/*"
        info: *page
      - src: "examples/production/*"
        info: *page
checksum:
  name_template: "terraform-provider-{{ .Env.KUBEMUX_NAME }}_{{ .Version }}_SHA256SUMS"
  extra_files: &manifest
    - glob: terraform-registry-manifest.json
      name_template: "terraform-provider-{{ .Env.KUBEMUX_NAME }}_{{ .Version }}_manifest.json"
signs:
  - artifacts: checksum
    args: [--batch, --local-user, "{{ .Env.GPG_FINGERPRINT }}", --output, "${signature}", --detach-sign, "${artifact}"]
release:
  draft: true
  extra_files: *manifest
snapshot:
  # The default has a suffix. That would be a pre-release, which terraform init does not select.
  version_template: "{{ .Env.KUBEMUX_VERSION }}"
changelog:
  disable: true
