# shellcheck shell=bash disable=SC2154
# moto, a stand-in for the Glue Data Catalog. PARITY_TEST_GLUE is its endpoint; it takes any keys.
conda_install moto-5.1.22 python=3.12 moto=5.1.22

port=$(free_port)
background "$installs/moto-5.1.22/bin/moto_server" --host 127.0.0.1 --port "$port"
export PARITY_TEST_GLUE=http://127.0.0.1:$port

# moto picks the service from the signature's scope.
await 120 curl --silent --show-error --fail --noproxy '*' --aws-sigv4 aws:amz:us-east-1:glue --user parity-test:parity-test \
  --header 'X-Amz-Target: AWSGlue.GetDatabases' --header 'Content-Type: application/x-amz-json-1.1' --data '{}' "$PARITY_TEST_GLUE/"
