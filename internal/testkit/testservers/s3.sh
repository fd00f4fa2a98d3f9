# shellcheck shell=bash disable=SC2154
# MinIO, an S3 server. PARITY_TEST_S3 is its endpoint; both keys are "parity-test".
conda_install minio-2025.01.20 minio-server=2025.01.20

port=$(free_port)
background env MINIO_ROOT_USER=parity-test MINIO_ROOT_PASSWORD=parity-test \
  MINIO_UPDATE=off MINIO_CALLHOME_ENABLE=off MINIO_BROWSER=off \
  "$installs/minio-2025.01.20/bin/minio" server --quiet --address "127.0.0.1:$port" --certs-dir "$state/certs" "$state/data"
export PARITY_TEST_S3=http://127.0.0.1:$port

# create_bucket NAME
create_bucket() {
  curl --silent --show-error --fail --noproxy '*' --request PUT --aws-sigv4 aws:amz:us-east-1:s3 \
    --user parity-test:parity-test --header 'x-amz-content-sha256: UNSIGNED-PAYLOAD' "$PARITY_TEST_S3/$1"
}
await 60 create_bucket ready
