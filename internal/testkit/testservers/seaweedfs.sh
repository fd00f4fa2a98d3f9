# shellcheck shell=bash disable=SC2154
# SeaweedFS, an Iceberg REST catalog with its own S3 server. PARITY_TEST_SEAWEEDFS is the two
# endpoints, parted by a space. Its table bucket has the default name, and both keys are "parity-test".
conda_install seaweedfs-4.18 seaweedfs=4.18

weed=$installs/seaweedfs-4.18/bin/weed
# Each server also listens 10000 ports higher.
master=$(free_port) volume=$(free_port) filer=$(free_port) objects=$(free_port) port=$(free_port)
mkdir "$state/data"
background env --chdir "$state" AWS_ACCESS_KEY_ID=parity-test AWS_SECRET_ACCESS_KEY=parity-test "$weed" server \
  -ip=127.0.0.1 -ip.bind=127.0.0.1 -dir="$state/data" -master.telemetry=false -master.volumeSizeLimitMB=64 -volume.max=50 \
  -master.port="$master" -volume.port="$volume" -filer.port="$filer" -s3 -s3.port="$objects" -s3.port.iceberg="$port"
export PARITY_TEST_SEAWEEDFS="http://127.0.0.1:$port http://127.0.0.1:$objects"

await 120 curl --silent --show-error --noproxy '*' "http://127.0.0.1:$port/v1/config"
echo 's3tables.bucket -create -name warehouse -account admin' | "$weed" shell -master="127.0.0.1:$master" >>"$state/log" 2>&1
