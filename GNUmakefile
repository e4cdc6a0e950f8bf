BINARY := terraform-provider-kubemux
# The version that the binary reports and that names the archives.
VERSION := $(shell sed -n 's/^var Number = "\(.*\)"$$/\1/p' internal/settings/version/version.go)
UNIT = $(shell go list ./... | grep -v -e /internal/dev/acceptance -e /internal/dev/charts$$)
# Each test mostly waits for Terraform, so more run at once than there are cores.
# Go's cache sees neither the provider's binary nor the choice of CLI.
ACCEPTANCE := go test ./internal/dev/acceptance -count 1 -parallel 4 -timeout 40m
TYPED_MATRIX := (TypedResources|BetaTypes)MatchTheIncumbent
tool = "$$(go run ./internal/dev/cmd/tool $(1))"

.PHONY: build install programs demo test test-typed test-clis test-race test-edits test-removals test-hooks test-charts test-features test-logins test-guides fuzz chaos bench fmt lint docs check-docs cross release

# Terraform hashes the binary for every command. workspace.Build has the same flags, and their reasons.
build:
	go build -tags kustomize_disable_go_plugin_support -ldflags '-s -w -X github.com/kubemux/terraform-provider-kubemux/internal/settings/version.Number=$(VERSION)' .

install: build
	./$(BINARY) install

# Without micromamba or conda this fails in a moment, before anything large is compiled.
programs:
	@go run ./internal/dev/cmd/tool etcd kube-apiserver terraform > /dev/null

demo: programs
	go run ./internal/dev/cmd/demo -manifests "$(MANIFESTS)"

# Many packages start a control plane of their own, so only two run at once.
test: programs
	@go run ./internal/dev/cmd/tool helm > /dev/null
	go test -p 2 -timeout 20m $(UNIT)
	$(ACCEPTANCE) -skip '$(TYPED_MATRIX)'

# Every typed resource, beside hashicorp/kubernetes.
test-typed:
	$(ACCEPTANCE) -run '$(TYPED_MATRIX)'

# The tests that RUN matches, on the oldest Terraform and on OpenTofu.
RUN ?= .
test-clis:
	KUBEMUX_TEST_CLI=oldest $(ACCEPTANCE) -run '$(RUN)'
	KUBEMUX_TEST_CLI=tofu $(ACCEPTANCE) -run '$(RUN)'

# The packages that share state between goroutines, and the tests in which resources meet.
SHARING := ./internal/export ./internal/kube/bundle ./internal/kube/cluster ./internal/kube/engine ./internal/kube/notice ./internal/login ./internal/overlap ./internal/packing/... ./internal/settings
MEETING := RandomOwnership|DoesNotOvertake|BundlesThatComeAndGo|DocumentsMoveBetweenBundles
# The acceptance tests in which the provider does most at once.
CONCURRENT := ABundleAppliesInOrder|ABundlePlansEachObject|TwentyDistantCustomResources|EarlierReleases/./auto
test-race:
	go test -race -p 2 -timeout 20m $(SHARING)
	go test -race -timeout 20m ./internal/lifecycle -run '$(MEETING)'
	KUBEMUX_TEST_RACE=1 $(ACCEPTANCE) -run '$(CONCURRENT)'

FUZZTIME ?= 5m
FUZZ = -fuzztime $(FUZZTIME) -fuzzminimizetime 1s
# Go fuzzes one target at a time.
fuzz:
	for package in $(UNIT); do \
		listed=$$(go test $$package -list '^Fuzz') || { echo "$$listed"; exit 1; }; \
		for target in $$(echo "$$listed" | grep '^Fuzz'); do \
			go test $$package -run '^$$' -fuzz "^$$target\$$" $(FUZZ) || exit; \
		done; \
	done

SEED ?= 1
ROUNDS ?= 100
chaos:
	$(ACCEPTANCE) -v -run TestRandomChanges -chaos.seed $(SEED) -chaos.rounds $(ROUNDS)
	go test ./internal/lifecycle -count 1 -timeout 3h -v -run TestRandomOwnership -ownership.seed $(SEED) -ownership.rounds $(ROUNDS)

# Every generated edit, or a SAMPLE of so many, or those whose names hold MATCH.
SAMPLE ?= 0
test-edits:
	go test ./internal/lifecycle -count 1 -timeout 3h -run TestHistoryDoesNotShow -edits.seed $(SEED) -edits.sample $(SAMPLE) -edits.match '$(MATCH)'

# Sets and removes each optional argument of the typed resources. SAMPLE and MATCH narrow it.
test-removals:
	go test ./legacy/internal/removals -count 1 -timeout 3h -removals.seed $(SEED) -removals.sample $(SAMPLE) -removals.match '$(MATCH)'

# Compares generated charts with Helm, and stops each kind of run at each of its writes, or at STOPS of them.
GENERATED ?= 100
STOPS ?= 0
test-hooks:
	go test ./kubectl -count 1 -timeout 3h -parallel 8 -run 'TestGeneratedCharts|TestARunThatIsStopped' -hooks.seed $(SEED) -hooks.charts $(GENERATED) -hooks.stops $(STOPS)

# Takes the charts in the folder CHARTS, or else our own, through their life beside Helm. MATCH narrows them by name.
test-charts:
	go test ./internal/dev/charts -count 1 -parallel 4 -timeout 3h -v $(if $(CHARTS)$(MATCH),-run 'TestTheLifeOfAChart/$(MATCH)') -charts '$(abspath $(CHARTS))'

# Terraform's own features, in every family and beside the incumbents.
test-features:
	$(ACCEPTANCE) -run TestTerraformsOwnFeatures -features.all

# The eks, gke and aks blocks, against stand-ins for the clouds.
test-logins:
	$(ACCEPTANCE) -run TestLogins -logins.all

# Validates and applies the Terraform examples of the README and the guides.
test-guides:
	$(ACCEPTANCE) -run TestTheGuides -guides.run

bench:
	go run ./internal/dev/cmd/bench -manifests "$(MANIFESTS)" -chart "$(abspath $(CHART))" -baseline "$(abspath $(BASELINE))" -only "$(ONLY)"

fmt:
	gofmt -w .

lint:
	test -z "$$(gofmt -l . | tee /dev/stderr)"
	go vet ./...
	$(call tool,golangci-lint) run

docs:
	TF_LOG_SDK=off go run ./internal/dev/cmd/schema
	go run ./internal/dev/cmd/docs

# Fails on an outdated page or a broken link, and runs tfplugindocs validate on both trees and terraform validate on examples.
check-docs:
	go run ./internal/dev/cmd/docs -check

cross:
	CGO_ENABLED=0 GOOS=darwin GOARCH=arm64 go build -o /dev/null .
	CGO_ENABLED=0 GOOS=windows GOARCH=amd64 go build -o /dev/null .

# Archives for both names, in dist. Nothing is published.
# PLATFORMS narrows the build: host for this machine, or a list such as linux_amd64,darwin_arm64.
# The free GoReleaser has no such flag for a release, so it gets an edited copy of its settings.
TARGETS = $(patsubst host,$(shell go env GOHOSTOS)_$(shell go env GOHOSTARCH),$(PLATFORMS))
release:
	mkdir -p dist
	sed '$(if $(TARGETS),s/targets: .*/targets: [$(TARGETS)]/)' .goreleaser.yml > dist/goreleaser.yml
	for name in kubernetes kubectl; do \
		TZ=UTC KUBEMUX_NAME=$$name KUBEMUX_VERSION=$(VERSION) \
			KUBEMUX_DATE=$$(git log -1 --format=%cI) KUBEMUX_TIMESTAMP=$$(git log -1 --format=%ct) \
			$(call tool,goreleaser) release --config dist/goreleaser.yml --snapshot --clean --skip=sign && \
		rm -rf dist/$$name && mkdir dist/$$name && \
		mv dist/work/*.zip dist/work/*_SHA256SUMS dist/$$name && \
		cp terraform-registry-manifest.json dist/$$name/terraform-provider-$${name}_$(VERSION)_manifest.json || exit; \
	done
	rm -rf dist/work dist/goreleaser.yml
