# Cloud SDKs would otherwise ask metadata addresses who they are.
export SNOWFLAKE_DISABLE_PLATFORM_DETECTION = true
export AWS_EC2_METADATA_DISABLED = true

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo unknown)
RELEASE = parity-$(VERSION)-$(shell go env GOOS)-$(shell go env GOARCH)
LINTER = github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
WITH = internal/testkit/testservers/with
TEST = go test -count=1 -timeout 30m
FUZZTIME ?= 10s
FAULTS ?= 100000

.PHONY: demo bin/parity test test-servers test-engines test-race lint fuzz mutants soak bench dist installs

# The example holds a fault, so the run must end with status 1.
demo: bin/parity
	bin/parity run features/shop --tags @caught; test $$? = 1

bin/parity:
	go build -ldflags "-X main.version=$(VERSION)" -o $@ ./cmd/parity

test:
	go test -timeout 30m ./...

test-servers:
	$(WITH) postgres mysql9 s3 glue chromium -- $(MAKE) test

# The clusters run in turn, since each keeps a small machine busy.
test-engines:
	$(WITH) postgres mysql8 mysql9 mariadb -- $(TEST) ./warehouses/mysql ./internal/testkit/soak -skip NearMissesInLarge
	$(WITH) s3 glue azurite seaweedfs deltalake pyiceberg -- $(TEST) ./fixtures/... ./warehouses/abfss ./warehouses/iceberg ./warehouses/glue
	$(WITH) postgres -- $(TEST) ./cmd/parity -run TestAnEstate -tables-per-schema 60
	$(WITH) zetasql -- $(TEST) -run ZetaSQL ./warehouses/bigquery
	$(WITH) spark -- $(TEST) -p 1 ./warehouses/spark ./warehouses/databricks
	PARITY_TEST_SPARK_WORKERS=2 $(WITH) spark -- $(TEST) -run FloatNoise ./warehouses/spark
	$(WITH) postgres hive -- sh -c '$(TEST) ./warehouses/hive && $(TEST) -run Hive ./warehouses/bigquery'
	$(WITH) s3 glue trino -- sh -c '$(TEST) -p 1 ./warehouses/trino ./warehouses/athena && $(TEST) -run Trino ./warehouses/glue'

test-race:
	$(WITH) postgres -- $(TEST) -race -run TestManyScenarios ./internal/runner

lint:
	go vet ./...
	go run $(LINTER) run ./...

fuzz:
	grep -rE --include='*_test.go' -o '^func Fuzz\w+' . | sed 's/:func / /' | while read -r file target; do \
		go test -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) "$$(dirname "$$file")" || exit 1; \
	done

mutants:
	$(WITH) postgres -- internal/testkit/soak/mutate

soak: mutants
	$(WITH) postgres mysql8 mysql9 mariadb -- go test -count=1 -timeout 0 -v ./internal/testkit/soak -faults $(FAULTS)

bench: bin/parity
	$(WITH) postgres mysql8 peers -- go run ./internal/testkit/bench $(BENCH)
	go test -run '^$$' -bench ArrowAgainstRows ./warehouses/snowflake

dist: bin/parity
	mkdir -p dist/$(RELEASE)
	cp bin/parity LICENSE README.md dist/$(RELEASE)
	strip dist/$(RELEASE)/parity
	tar -C dist -czf dist/$(RELEASE).tar.gz $(RELEASE)
	rm -r dist/$(RELEASE)

installs:
	internal/testkit/installs/check
